//! Reads a `transforms.json` of fire, NeRF, D-NeRF, instant-ngp or nerfstudio.

use super::file::{CameraFile, Listed, Moment};
use crate::output;
use crate::render::lens::{self, Lens};
use crate::render::shots::{MAX_FRAMES, Split};
use crate::render::world::Up;
use anyhow::{Context, Result, bail, ensure};
use fire_core::Extent;
use fire_core::glam::{DMat3, DMat4, DVec3, DVec4, Vec2};
use serde::Deserialize;
use serde_json::Value;
use std::path::Path;

/// A frame's keys, over those at the top of the file.
struct Keys<'a>([&'a Value; 2]);

pub fn read(
    path: &Path,
    split: Option<Split>,
    size: Option<Extent>,
    file: &mut CameraFile,
) -> Result<()> {
    let top: Value = serde_json::from_str(&file.text(path)?).context("it is not JSON")?;
    let frames = top["frames"].as_array().context("it has no list of `frames`")?;
    ensure!(frames.len() <= MAX_FRAMES as usize, "it lists over {MAX_FRAMES} cameras");
    let to_model = match top.get("model_to_world") {
        Some(rows) => matrix(rows).context("`model_to_world` is no 4x4 matrix")?.inverse(),
        None => DMat4::IDENTITY,
    };
    // Another tool's `up` is a hint for its viewer, and says nothing of the model.
    if top["frames"][0].get("exact").is_some() {
        let up = <[f64; 3]>::deserialize(&top["up"]).ok();
        let up = up.map(|up| to_model.transform_vector3(up.into()).normalize().round());
        file.up = up.and_then(Up::along);
        file.animation = usize::deserialize(&top["animation"]).ok();
    }
    for (index, frame) in frames.iter().enumerate() {
        let keys = Keys([frame, &top]);
        let mut add = || {
            let pose = matrix(&frame["transform_matrix"]);
            let pose = to_model * pose.context("`transform_matrix` is no 3x4 or 4x4 matrix")?;
            let exact = Deserialize::deserialize(&frame["exact"]).ok();
            // fire gives even a still model a `time`, for the readers that need one.
            let share = keys.number("time")?.filter(|_| exact.is_none());
            let moment = keys.number("seconds")?.map(|it| Moment::Seconds(it as f32));
            let moment = moment.or(share.map(|it| Moment::Share(it as f32)));
            if let (None, Some(lens)) = (&file.distortion, keys.distortion()?) {
                file.distortion = Some(format!("frame {index} has {lens}"));
            }
            let lens = keys.lens(output::folder(path), size)?;
            let (position, axes) = (pose.w_axis.truncate(), axes(pose)?);
            file.push(Listed { position, axes, lens, moment, split, exact })
        };
        add().with_context(|| format!("frame {index}"))?;
    }
    Ok(())
}

fn matrix(rows: &Value) -> Option<DMat4> {
    let (x, y, z) = match Vec::<[f64; 4]>::deserialize(rows).ok()?[..] {
        [x, y, z] => (x, y, z),
        [x, y, z, w] if DVec4::from(w).abs_diff_eq(DVec4::W, 1e-4) => (x, y, z),
        _ => return None,
    };
    Some(DMat4::from_cols_array_2d(&[x, y, z, DVec4::W.into()]).transpose())
}

/// Blender's exports keep the camera's scale.
fn axes(pose: DMat4) -> Result<DMat3> {
    let [x, y, z] = [pose.x_axis, pose.y_axis, pose.z_axis].map(|it| it.truncate().normalize());
    ensure!(
        x.cross(y).abs_diff_eq(z, 5e-3) && DVec3::dot(x, y).abs() < 5e-3,
        "`transform_matrix` mirrors or shears, as no camera's pose does"
    );
    Ok(DMat3::from_cols(x, y, z))
}

impl Keys<'_> {
    fn get(&self, key: &str) -> Option<&Value> {
        self.0.iter().find_map(|keys| keys.get(key).filter(|value| !value.is_null()))
    }

    fn number(&self, key: &str) -> Result<Option<f64>> {
        let number =
            |value: &Value| value.as_f64().with_context(|| format!("`{key}` is no number"));
        self.get(key).map(number).transpose()
    }

    fn model(&self) -> &str {
        self.get("camera_model").and_then(Value::as_str).unwrap_or("PINHOLE")
    }

    fn distortion(&self) -> Result<Option<String>> {
        let is_set = |key| self.get(key).is_some_and(|value| *value != false);
        let model = self.model();
        if model.contains("FISHEYE") || is_set("is_fisheye") {
            return Ok(Some("a fisheye lens".into()));
        }
        const PINHOLES: [&str; 7] = [
            "PINHOLE",
            "SIMPLE_PINHOLE",
            "ORTHOGRAPHIC",
            "SIMPLE_RADIAL",
            "RADIAL",
            "OPENCV",
            "FULL_OPENCV",
        ];
        ensure!(PINHOLES.contains(&model), "fire cannot draw the camera model {model:?}");
        for key in ["latlong", "equirectangular", "orthographic", "ftheta_p0"] {
            ensure!(!is_set(key), "fire cannot draw a camera with `{key}`");
        }
        for key in ["k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2"] {
            if let Some(value) = self.number(key)?.filter(|&value| value != 0.0) {
                return Ok(Some(format!("`{key}` = {value}")));
            }
        }
        let listed = self.get("distortion_params").and_then(Value::as_array);
        let is_distorted = listed.is_some_and(|all| all.iter().any(|it| it.as_f64() != Some(0.0)));
        Ok(is_distorted.then(|| "`distortion_params`".into()))
    }

    fn lens(&self, folder: &Path, size: Option<Extent>) -> Result<Lens> {
        let extent = match (self.number("w")?, self.number("h")?) {
            (Some(width), Some(height)) => Extent::new(width as u32, height as u32),
            _ => self.picture_size(folder).or(size).context(
                "it has no `w` and `h`, and its picture cannot be read for them; give --size",
            )?,
        };
        let middle = lens::size(extent) / 2.0;
        let focal = |axis: &str, half: f32| -> Result<_> {
            let degrees = self.number(&format!("{axis}_fov"))?.map(f64::to_radians);
            let angle = self.number(&format!("camera_angle_{axis}"))?.or(degrees);
            let by_angle = angle.map(|angle| f64::from(half) / (angle / 2.0).tan());
            Ok(self.number(&format!("fl_{axis}"))?.or(by_angle).map(|it| it as f32))
        };
        let focal = match (focal("x", middle.x)?, focal("y", middle.y)?) {
            (Some(x), Some(y)) => Vec2::new(x, y),
            (Some(both), None) | (None, Some(both)) => Vec2::splat(both),
            (None, None) => bail!("it has neither `fl_x` nor `camera_angle_x`"),
        };
        let center = |key, usual| anyhow::Ok(self.number(key)?.map_or(usual, |it| it as f32));
        let center = Vec2::new(center("cx", middle.x)?, center("cy", middle.y)?);
        Ok(Lens { focal, center, is_perspective: self.model() != "ORTHOGRAPHIC", extent })
    }

    /// NeRF's own files name their pictures without the extension.
    fn picture_size(&self, folder: &Path) -> Option<Extent> {
        let path = folder.join(self.get("file_path")?.as_str()?.replace('\\', "/"));
        let found = [path.with_added_extension("png"), path].into_iter().find(|it| it.is_file());
        let (width, height) = image::image_dimensions(found?).ok()?;
        Some(Extent::new(width, height))
    }
}
