//! `transforms.json`: the cameras of a sequence, as NeRF and its descendants read them.

use super::destination::{Files, absolute};
use super::encode::Content;
use super::shots::Shot;
use anyhow::{Result, bail};
use fire_core::glam::{Mat4, Vec2, Vec4};
use fire_core::{Camera, Extent};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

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
    /// From the camera to the world, by rows.
    transform_matrix: [[f32; 4]; 4],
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
    extent: Extent,
    duration: f32,
) -> Result<Vec<u8>> {
    let mut folder = absolute(path)?;
    folder.pop();
    let lens = |shot: &Shot| Lens::of(&shot.camera, extent);
    let first = lens(&shots[0]);
    // Readers take a lens at the top for that of every frame.
    let zooms = shots.iter().any(|shot| lens(shot) != first);
    let entry = |(content, path): (Content, PathBuf)| {
        let key = match content {
            Content::Picture(_) => "file_path",
            Content::Depth => "depth_file_path",
            Content::Normals => "normal_file_path",
            Content::Ids => "id_file_path",
        };
        let path = absolute(&path)?;
        let path = pathdiff::diff_paths(&path, &folder).unwrap_or(path);
        Ok((key, path.to_string_lossy().replace(MAIN_SEPARATOR, "/")))
    };
    let frame = |(index, shot): (usize, &Shot)| {
        let Shot { camera, seconds } = *shot;
        let to_world = Mat4::from_rotation_translation(camera.rotation(), camera.position());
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

/// The picture of each frame that the file at `path` lists.
pub fn pictures(path: &Path) -> Option<Vec<PathBuf>> {
    #[derive(Deserialize)]
    struct Listed {
        frames: Vec<Named>,
    }
    #[derive(Deserialize)]
    struct Named {
        file_path: PathBuf,
    }
    let listed: Listed = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
    Some(listed.frames.into_iter().map(|frame| frame.file_path).collect())
}

/// How many frames an earlier run listed at `path`.
pub fn frame_count(path: &Path) -> Option<usize> {
    pictures(path).map(|all| all.len())
}

/// Fails if writing these files would replace the cameras of other pictures.
pub fn check_is_ours(files: &Files) -> Result<()> {
    let Some(path) = &files.transforms else { return Ok(()) };
    match pictures(path).unwrap_or_default().first() {
        Some(theirs) if theirs.file_stem() != files.all(1)[0].file_stem() => bail!(
            "{} holds the cameras of {theirs:?}; give each sequence a folder of its own",
            path.display()
        ),
        _ => Ok(()),
    }
}
