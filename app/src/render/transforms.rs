//! `transforms.json`: the cameras of a sequence, as NeRF and its descendants read them.

use super::cameras::Exact;
use super::destination::absolute;
use super::encode::{Content, Encoder};
use super::files::{Files, Series};
use super::shots::Shot;
use super::side_file::has_keys;
use super::world::World;
use crate::gpu::flag_value;
use crate::terminal;
use anyhow::{Context, Result};
use fire_core::glam::DVec3;
use fire_core::{Bounds, Extent};
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

const PATH_KEYS: [&str; 6] =
    ["file_path", "depth_file_path", "normal_file_path", "id_file_path", "mask_path", "depth_path"];
/// The keys at the top that describe the scene. A file has them if its frames have `exact`.
const SCENE_KEYS: [&str; 4] = ["bounds", "up", "scale", "offset"];
/// Those that it may have besides.
const MORE_KEYS: [&str; 4] =
    ["animation", "depth_unit_scale_factor", "integer_depth_scale", "normal_space"];

/// All that is said of a model's frames.
pub struct Listing<'a> {
    pub files: &'a Files,
    pub shots: &'a [Shot],
    pub world: &'a World,
    pub encoder: &'a Encoder,
    pub bounds: Bounds,
    /// The index and length of the clip that moves the model.
    pub clip: Option<(usize, f32)>,
}

#[derive(Serialize)]
pub struct Transforms {
    camera_model: &'static str,
    #[serde(flatten)]
    size: Option<Size>,
    #[serde(flatten)]
    lens: Option<Lens>,
    bounds: [[f64; 3]; 2],
    up: [f64; 3],
    /// With `offset`, it takes the model into instant-ngp's unit cube.
    scale: f64,
    offset: [f64; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    model_to_world: Option<[[f64; 4]; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    animation: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth_unit_scale_factor: Option<f64>,
    /// The same for instant-ngp, which reads only 16-bit depths.
    #[serde(skip_serializing_if = "Option::is_none")]
    integer_depth_scale: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    normal_space: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ply_file_path: Option<&'static str>,
    pub frames: Vec<Frame>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
struct Size {
    w: u32,
    h: u32,
}

/// In pixels from the picture's top left corner.
#[derive(Clone, Copy, PartialEq, Serialize)]
struct Lens {
    #[serde(skip_serializing_if = "Option::is_none")]
    camera_angle_x: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    camera_angle_y: Option<f32>,
    fl_x: f32,
    fl_y: f32,
    cx: f32,
    cy: f32,
}

#[derive(Serialize)]
pub struct Frame {
    #[serde(flatten)]
    pub paths: BTreeMap<&'static str, String>,
    /// The share of the clip that has passed, as D-NeRF has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<f32>,
    #[serde(flatten)]
    size: Option<Size>,
    #[serde(flatten)]
    lens: Option<Lens>,
    /// From the camera to the world, by rows.
    transform_matrix: [[f64; 4]; 4],
    exact: Exact,
}

impl Lens {
    fn of(shot: &Shot) -> Self {
        let lens = shot.lens();
        let [camera_angle_x, camera_angle_y] =
            lens.angles().to_array().map(|angle| lens.is_perspective.then_some(angle));
        let ([fl_x, fl_y], [cx, cy]) = (lens.focal.into(), lens.center.into());
        Self { camera_angle_x, camera_angle_y, fl_x, fl_y, cx, cy }
    }
}

impl Listing<'_> {
    /// The file at `path`, which lists these frames.
    pub fn of(&self, path: &Path, frames: impl Iterator<Item = usize>) -> Result<Transforms> {
        /// The share of instant-ngp's cube that the model's longest side fills.
        const FILL: f64 = 0.8;
        let Self { files, shots, world, encoder, bounds, clip } = *self;
        let size = |shot: &Shot| Size { w: shot.extent.width, h: shot.extent.height };
        let (first_size, first_lens) = (size(&shots[0]), Lens::of(&shots[0]));
        // Readers take what is at the top for that of every frame.
        let resizes = shots.iter().any(|shot| size(shot) != first_size);
        let zooms = shots.iter().any(|shot| Lens::of(shot) != first_lens);
        let entry = |(content, image): (Content, PathBuf)| {
            Ok((path_key(content), listed_name(path, &image)?))
        };
        let has_integer_depth = files.has(|content| content == Content::DepthPng);
        let has_exr_depth = files.has(|content| content == Content::DepthExr);
        // nerfstudio takes whatever `depth_file_path` names for millimetres. It stops at an EXR, which
        // format 1 lists there, and its own layouts warn of another unit.
        let is_for_nerfstudio = files.layout().is_some_and(|(layout, _)| layout.has_millimetres());
        let would_mislead = !(has_exr_depth || encoder.has_millimetres() || is_for_nerfstudio);
        let frame = |index: usize| {
            let shot = &shots[index];
            let mut paths = files.frame(index).map(entry).collect::<Result<BTreeMap<_, _>>>()?;
            if let Some(depth) = paths.get("depth_file_path").filter(|_| !has_exr_depth).cloned() {
                paths.insert("depth_path", depth);
            }
            if would_mislead {
                paths.remove("depth_file_path");
            }
            Ok(Frame {
                paths,
                time: clip.map(|(_, duration)| shot.seconds / duration),
                seconds: clip.map(|_| shot.seconds),
                size: resizes.then(|| size(shot)),
                lens: zooms.then(|| Lens::of(shot)),
                transform_matrix: world.pose(&shot.camera).transpose().to_cols_array_2d(),
                exact: Exact::of(&shot.camera),
            })
        };
        let [min, max] = world.corners(bounds);
        let scale = if min == max { 1.0 } else { FILL / (max - min).max_element() };
        Ok(Transforms {
            camera_model: if shots[0].lens().is_perspective { "PINHOLE" } else { "ORTHOGRAPHIC" },
            size: (!resizes).then_some(first_size),
            lens: (!zooms).then_some(first_lens),
            bounds: [min.into(), max.into()],
            up: (world.turn().y_axis + 0.0).into(),
            scale,
            offset: (0.5 - min.midpoint(max) * scale).into(),
            model_to_world: world.model_to_world.map(|it| it.transpose().to_cols_array_2d()),
            animation: clip.map(|(index, _)| index),
            depth_unit_scale_factor: files.has(Content::is_depth).then_some(encoder.depth_unit),
            integer_depth_scale: has_integer_depth.then_some(encoder.depth_unit),
            normal_space: files.has(Content::is_normals).then(|| flag_value(&encoder.normal_space)),
            ply_file_path: None,
            frames: frames.map(frame).collect::<Result<_>>()?,
        })
    }
}

impl Transforms {
    pub fn text(&self) -> Result<Vec<u8>> {
        Ok(format!("{}\n", serde_json::to_string_pretty(self)?).into())
    }
}

/// The key under which a frame names an image.
pub fn path_key(content: Content) -> &'static str {
    PATH_KEYS[match content {
        Content::Picture(_) => 0,
        Content::DepthExr | Content::DepthNpy | Content::DepthPng => 1,
        Content::NormalsPng | Content::NormalsNpy => 2,
        Content::Ids => 3,
        Content::Mask => 4,
    }]
}

/// What the file at `path` calls `image`.
fn listed_name(path: &Path, image: &Path) -> Result<String> {
    let (mut folder, image) = (absolute(path)?, absolute(image)?);
    folder.pop();
    let name = pathdiff::diff_paths(&image, &folder).unwrap_or(image);
    let text = name.to_str().with_context(|| {
        format!(
            "transforms.json cannot name {}, which is not Unicode; choose another name",
            terminal::path(&name)
        )
    })?;
    Ok(text.replace(MAIN_SEPARATOR, "/"))
}

/// Whether the keys are exactly those that fire writes. Other tools use most of them too.
pub fn is_ours(json: &Value) -> bool {
    const LENS: [&str; 6] = ["fl_x", "fl_y", "cx", "cy", "camera_angle_x", "camera_angle_y"];
    let lens = match json["camera_model"].as_str() {
        Some("PINHOLE") => &LENS[..],
        Some("ORTHOGRAPHIC") => &LENS[..4],
        _ => return false,
    };
    let (mut at_top, mut in_frames) =
        (vec!["camera_model", "frames"], vec!["file_path", "transform_matrix"]);
    for keys in [lens, &["w", "h"]] {
        if json.get(keys[0]).is_some() { &mut at_top } else { &mut in_frames }.extend(keys);
    }
    // Someone who added `scale` to a file without `exact` has made it theirs.
    let is_described = json["frames"][0].get("exact").is_some();
    if is_described {
        at_top.extend(SCENE_KEYS);
        in_frames.push("exact");
    }
    let (more, paths) =
        if is_described { (&MORE_KEYS[..], &PATH_KEYS[..]) } else { (&[][..], &PATH_KEYS[..4]) };
    let optional = [paths, &["time", "seconds"]].concat();
    has_keys(json, &at_top, more)
        && !frames(json).is_empty()
        && frames(json).iter().all(|frame| has_keys(frame, &in_frames, &optional))
}

fn frames(json: &Value) -> &[Value] {
    json["frames"].as_array().map_or(&[], Vec::as_slice)
}

pub fn frame_count(json: &Value) -> usize {
    frames(json).len()
}

pub fn has_size(json: &Value, extent: Extent) -> bool {
    json["w"] == extent.width && json["h"] == extent.height
}

pub fn first_picture(json: &Value) -> &Path {
    json["frames"][0]["file_path"].as_str().unwrap_or_default().as_ref()
}

/// Whether `json`, which lies at `path`, speaks of this series.
pub fn lists(json: &Value, path: &Path, series: Series<'_>) -> bool {
    let alias = series.content.is_depth().then_some("depth_path");
    has_under(alias.into_iter().chain([path_key(series.content)]), json, path, series)
}

/// Whether it names the series' files, as any kind of image.
pub fn names(json: &Value, path: &Path, series: Series<'_>) -> bool {
    has_under(PATH_KEYS.into_iter(), json, path, series)
}

fn has_under(
    mut keys: impl Iterator<Item = &'static str>,
    json: &Value,
    path: &Path,
    series: Series<'_>,
) -> bool {
    listed_name(path, &series.frame(0))
        .is_ok_and(|name| keys.any(|key| json["frames"][0][key] == name))
}

/// The part of a camera that no flag fixes, and that another version may have chosen otherwise.
#[derive(Clone, Copy, PartialEq)]
pub enum Leeway {
    None,
    /// Of a file's camera, to fit the picture's shape.
    Zoom,
    /// From the target.
    Distance,
    Position,
}

/// `ours`, with the choices that `theirs` made within `leeway`.
pub fn framed_like(mut ours: Value, theirs: &Value, leeway: Leeway) -> Value {
    let widen = |ours: &mut Value, theirs: &Value| {
        if ours["fl_y"].as_f64().zip(theirs["fl_y"].as_f64()).is_some_and(|(a, b)| a < b) {
            for key in ["fl_x", "fl_y", "camera_angle_x", "camera_angle_y"] {
                if let Some(value) = ours.get_mut(key) {
                    *value = theirs[key].clone();
                }
            }
        }
    };
    let column = |frame: &Value, column: usize| {
        DVec3::from(
            [0, 1, 2]
                .map(|row| frame["transform_matrix"][row][column].as_f64().unwrap_or_default()),
        )
    };
    if leeway == Leeway::Zoom {
        widen(&mut ours, theirs);
    }
    for (ours, theirs) in ours["frames"].as_array_mut().into_iter().flatten().zip(frames(theirs)) {
        let (back, from, to) = (column(ours, 2), column(ours, 3), column(theirs, 3));
        let position = match leeway {
            Leeway::None => continue,
            Leeway::Zoom => {
                widen(ours, theirs);
                continue;
            }
            Leeway::Distance
                if (to - from).reject_from(back).length()
                    > 1e-4 * to.length().max(from.length()) =>
            {
                continue;
            }
            Leeway::Distance | Leeway::Position => to,
        };
        (0..3).for_each(|row| ours["transform_matrix"][row][3] = position[row].into());
    }
    ours
}

/// Only the cameras, times and paths. The rest follows from those or may be tuned by hand, and
/// format 1 lacks it.
pub fn essentials(mut json: Value) -> Value {
    if let Some(top) = json.as_object_mut() {
        top.retain(|key, _| !SCENE_KEYS.iter().chain(&MORE_KEYS).any(|it| it == key));
    }
    let frames = json["frames"].as_array_mut().into_iter().flatten();
    frames.filter_map(Value::as_object_mut).for_each(|frame| _ = frame.remove("exact"));
    json
}

/// Only the cameras and times.
pub fn without_paths(mut json: Value) -> Value {
    let frames = json["frames"].as_array_mut().into_iter().flatten();
    for frame in frames.filter_map(Value::as_object_mut) {
        frame.retain(|key, _| !PATH_KEYS.contains(&key.as_str()));
    }
    json
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_the_keys_that_fire_writes_make_a_file_ours() {
        let frame = json!({"file_path": "a.png", "transform_matrix": []});
        let ours = json!({
            "camera_model": "PINHOLE", "w": 1, "h": 1, "fl_x": 1, "fl_y": 1, "cx": 1, "cy": 1,
            "camera_angle_x": 1, "camera_angle_y": 1, "frames": [frame, frame],
        });
        let is_ours_after = |edit: fn(&mut Value)| {
            let mut json = ours.clone();
            edit(&mut json);
            is_ours(&json)
        };
        assert!(is_ours_after(|_| {}));
        assert!(is_ours_after(|it| it["frames"][0]["depth_file_path"] = json!("a.exr")));
        assert!(!is_ours_after(|it| it["scale"] = json!(0.5)));
        assert!(!is_ours_after(|it| it["ply_file_path"] = json!("points.ply")));
        assert!(!is_ours_after(|it| it["frames"][1]["sharpness"] = json!(3)));
        assert!(!is_ours_after(|it| it["camera_model"] = json!("OPENCV")));
        assert!(!is_ours_after(|it| _ = it.as_object_mut().unwrap().remove("camera_angle_y")));
        assert!(!is_ours_after(|it| it["frames"] = json!([])));
        assert!(!is_ours_after(|it| *it = json!([1])));
    }
}
