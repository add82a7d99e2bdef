//! `transforms.json`: the cameras of a sequence, as NeRF and its descendants read them.

use super::destination::absolute;
use super::encode::Content;
use super::files::{Files, Series};
use super::shots::Shot;
use super::side_file::has_keys;
use crate::{origin, terminal};
use anyhow::{Context, Result};
use fire_core::glam::{DMat4, DVec3, Mat4, Vec2, Vec4};
use fire_core::{Camera, Extent};
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

const PATH_KEYS: [&str; 4] = ["file_path", "depth_file_path", "normal_file_path", "id_file_path"];

#[derive(Serialize)]
struct Transforms {
    camera_model: &'static str,
    w: u32,
    h: u32,
    #[serde(flatten)]
    lens: Option<Lens>,
    frames: Vec<Frame>,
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
struct Frame {
    #[serde(flatten)]
    paths: BTreeMap<&'static str, String>,
    #[serde(flatten)]
    moment: Option<Moment>,
    #[serde(flatten)]
    lens: Option<Lens>,
    /// From the camera to the file's coordinates, by rows.
    transform_matrix: [[f64; 4]; 4],
}

#[derive(Serialize)]
struct Moment {
    /// The share of the clip that has passed, as D-NeRF has it.
    time: f32,
    seconds: f32,
}

impl Lens {
    /// Neither glTF's cameras nor those of the flags are off centre.
    fn of(camera: &Camera, extent: Extent) -> Self {
        let matrix = camera.projection().matrix(extent.aspect_ratio());
        let middle = Vec2::new(extent.width as f32, extent.height as f32) / 2.0;
        let focal = matrix.y_axis.y * middle.y;
        let is_perspective = matrix.row(3) != Vec4::W;
        let angle = |half: f32| is_perspective.then(|| 2.0 * (half / focal).atan());
        let (camera_angle_x, camera_angle_y) = (angle(middle.x), angle(middle.y));
        Self {
            camera_angle_x,
            camera_angle_y,
            fl_x: focal,
            fl_y: focal,
            cx: middle.x,
            cy: middle.y,
        }
    }
}

/// The text of the file at `path`. `duration` is that of the clip, or 0 without one.
pub fn json(
    path: &Path,
    files: &Files,
    shots: &[Shot],
    origin: DVec3,
    extent: Extent,
    duration: f32,
) -> Result<Vec<u8>> {
    let lens = |shot: &Shot| Lens::of(&shot.camera, extent);
    let first = lens(&shots[0]);
    // Readers take a lens at the top for that of every frame.
    let zooms = shots.iter().any(|shot| lens(shot) != first);
    let entry =
        |(content, image): (Content, PathBuf)| Ok((path_key(content), listed_name(path, &image)?));
    let frame = |(index, shot): (usize, &Shot)| {
        let Shot { camera, seconds } = *shot;
        let turn = Mat4::from_quat(camera.rotation()).to_cols_array().map(origin::widened);
        let mut to_world = DMat4::from_cols_array(&turn);
        to_world.w_axis = origin::to_file(camera.position(), origin).extend(1.0);
        Ok(Frame {
            paths: files.frame(index).map(entry).collect::<Result<_>>()?,
            moment: (duration > 0.0).then(|| Moment { time: seconds / duration, seconds }),
            lens: zooms.then(|| lens(shot)),
            transform_matrix: to_world.transpose().to_cols_array_2d(),
        })
    };
    Ok(serde_json::to_vec_pretty(&Transforms {
        camera_model: if first.camera_angle_x.is_some() { "PINHOLE" } else { "ORTHOGRAPHIC" },
        w: extent.width,
        h: extent.height,
        lens: (!zooms).then_some(first),
        frames: shots.iter().enumerate().map(frame).collect::<Result<_>>()?,
    })?)
}

/// The key under which a frame names an image.
pub fn path_key(content: Content) -> &'static str {
    PATH_KEYS[match content {
        Content::Picture(_) => 0,
        Content::Depth => 1,
        Content::Normals => 2,
        Content::Ids => 3,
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
    let (at_top, in_frames) =
        if json.get("fl_x").is_some() { (lens, &[][..]) } else { (&[][..], lens) };
    let required = [&["file_path", "transform_matrix"], in_frames].concat();
    let optional = [&PATH_KEYS[1..], &["time", "seconds"]].concat();
    has_keys(json, &[&["camera_model", "w", "h", "frames"], at_top].concat(), &[])
        && !frames(json).is_empty()
        && frames(json).iter().all(|frame| has_keys(frame, &required, &optional))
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
    let first = &json["frames"][0][path_key(series.content)];
    listed_name(path, &series.frame(0)).is_ok_and(|name| *first == name)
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
        assert!(!is_ours_after(|it| it["ply_file_path"] = json!("points.ply")));
        assert!(!is_ours_after(|it| it["frames"][1]["sharpness"] = json!(3)));
        assert!(!is_ours_after(|it| it["camera_model"] = json!("OPENCV")));
        assert!(!is_ours_after(|it| _ = it.as_object_mut().unwrap().remove("camera_angle_y")));
        assert!(!is_ours_after(|it| it["frames"] = json!([])));
        assert!(!is_ours_after(|it| *it = json!([1])));
    }
}
