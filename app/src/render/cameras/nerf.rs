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
use std::f64::consts::PI;
use std::path::Path;

/// A frame's keys, over those at the top of the file.
struct Keys<'a>([&'a Value; 2]);

pub fn read(
    path: &Path,
    split: Option<Split>,
    size: Option<Extent>,
    file: &mut CameraFile,
) -> Result<()> {
    let fault = match output::has_extension(path, "json") {
        true => "it is not JSON",
        false => "it is not JSON, nor a COLMAP model's cameras or images in .bin or .txt",
    };
    let top: Value = serde_json::from_slice(&without_comments(file.text(path)?)).context(fault)?;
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
            let seconds = keys.number("seconds")?.map(|it| it as f32);
            ensure!(seconds.is_none_or(f32::is_finite), "`seconds` is too large");
            let moment = seconds.map(Moment::Seconds);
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

/// instant-ngp allows `//` and `/* */`. They become spaces, so that errors name the right place.
fn without_comments(text: String) -> Vec<u8> {
    let (mut bytes, mut at, mut is_quoted) = (text.into_bytes(), 0, false);
    while at < bytes.len() {
        let rest = &mut bytes[at..];
        let length = match (is_quoted, &*rest) {
            (_, [b'"', ..]) => {
                is_quoted = !is_quoted;
                None
            }
            (true, [b'\\', ..]) => {
                at += 1;
                None
            }
            (false, [b'/', b'/', ..]) => {
                Some(rest.iter().position(|&it| it == b'\n').unwrap_or(rest.len()))
            }
            (false, [b'/', b'*', inside @ ..]) => {
                let Some(end) = inside.windows(2).position(|it| it == b"*/") else { break };
                Some(end + 4)
            }
            _ => None,
        };
        let comment = rest[..length.unwrap_or(0)].iter_mut();
        comment.filter(|it| **it != b'\n').for_each(|it| *it = b' ');
        at += length.unwrap_or(1);
    }
    bytes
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
        let [own, shared] = self.0.map(|keys| Keys([keys; 2]).focal_lengths(middle));
        let focal = match (own?, shared?) {
            // A frame that gives one focal length keeps the shape of the file's pixels.
            ([Some(x), None], [Some(all_x), Some(all_y)]) => Vec2::new(x, x * (all_y / all_x)),
            ([None, Some(y)], [Some(all_x), Some(all_y)]) => Vec2::new(y * (all_x / all_y), y),
            ([None, None], given) | (given, _) => match given {
                [Some(x), Some(y)] => Vec2::new(x, y),
                [Some(both), None] | [None, Some(both)] => Vec2::splat(both),
                [None, None] => bail!("it has neither `fl_x` nor `camera_angle_x`"),
            },
        };
        let center = |key, usual| anyhow::Ok(self.number(key)?.map_or(usual, |it| it as f32));
        let center = Vec2::new(center("cx", middle.x)?, center("cy", middle.y)?);
        Ok(Lens { focal, center, is_perspective: self.model() != "ORTHOGRAPHIC", extent })
    }

    /// Along x and y, for a picture with this middle.
    fn focal_lengths(&self, middle: Vec2) -> Result<[Option<f32>; 2]> {
        let along = |axis: &str, half: f32| {
            if let Some(length) = self.number(&format!("fl_{axis}"))? {
                return Ok(Some(length as f32));
            }
            let radians = (format!("camera_angle_{axis}"), PI, "pi radians");
            for (key, straight, limit) in [radians, (format!("{axis}_fov"), 180.0, "180 degrees")] {
                let Some(angle) = self.number(&key)? else { continue };
                ensure!(
                    angle > 0.0 && angle < straight,
                    "`{key}` is {angle}, but must be above 0 and below {limit}"
                );
                let slope = (angle * (PI / straight) / 2.0).tan();
                return Ok(Some((f64::from(half) / slope) as f32));
            }
            Ok(None)
        };
        Ok([along("x", middle.x)?, along("y", middle.y)?])
    }

    /// NeRF's own files name their pictures without the extension.
    fn picture_size(&self, folder: &Path) -> Option<Extent> {
        let path = folder.join(self.get("file_path")?.as_str()?.replace('\\', "/"));
        let found = [path.with_added_extension("png"), path].into_iter().find(|it| it.is_file());
        let (width, height) = image::image_dimensions(found?).ok()?;
        Some(Extent::new(width, height))
    }
}
