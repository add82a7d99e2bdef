//! `--cameras`: the cameras that a file or a dataset lists.

use super::{Exact, colmap, nerf};
use crate::render::lens::Lens;
use crate::render::shots::{MAX_FRAMES, Split};
use crate::render::world::{Up, World};
use crate::terminal;
use anyhow::{Context, Result, bail, ensure};
use fire_core::glam::{DMat3, DQuat, DVec3};
use fire_core::{Bounds, Camera, Extent, Projection};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

const MAX_TEXT_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub struct CameraFile {
    pub cameras: Vec<Listed>,
    /// What fire recorded of `--up` and `--animation`.
    pub up: Option<Up>,
    pub animation: Option<usize>,
    /// The files that were read.
    pub sources: Vec<PathBuf>,
    /// The first lens that is no pinhole.
    pub(super) distortion: Option<String>,
}

/// In the model's coordinates.
pub struct Listed {
    pub(super) position: DVec3,
    /// Right, up and back.
    pub(super) axes: DMat3,
    pub lens: Lens,
    pub moment: Option<Moment>,
    pub split: Option<Split>,
    pub(super) exact: Option<Exact>,
}

#[derive(Clone, Copy)]
pub enum Moment {
    Seconds(f32),
    /// From 0 to 1.
    Share(f32),
}

impl CameraFile {
    /// `size` serves cameras that do not say theirs.
    pub fn read(path: &Path, size: Option<Extent>, ignores_distortion: bool) -> Result<Self> {
        let read = || {
            let mut file = Self::default();
            file.add(path, size)?;
            ensure!(!file.cameras.is_empty(), "it lists no camera");
            match file.distortion.take().filter(|_| !ignores_distortion) {
                Some(lens) => bail!(
                    "{lens}, and fire draws no lens distortion; undistort the dataset, or give \
                     --ignore-distortion to draw pinhole pictures that will not match its own"
                ),
                None => Ok(file),
            }
        };
        read().with_context(|| format!("cannot use {} as the cameras", terminal::path(path)))
    }

    fn add(&mut self, path: &Path, size: Option<Extent>) -> Result<()> {
        if !path.is_dir() {
            return match colmap::encoding_of(path) {
                Some(ending) => colmap::read(crate::output::folder(path), ending, self),
                None => nerf::read(path, None, size, self),
            };
        }
        if path.join("transforms.json").is_file() {
            return nerf::read(&path.join("transforms.json"), None, size, self);
        }
        let splits = Split::ALL.map(|split| (path.join(split.transforms()), split));
        if splits[0].0.is_file() {
            let mut found = splits.iter().filter(|(file, _)| file.is_file());
            return found.try_for_each(|(file, split)| {
                nerf::read(file, Some(*split), size, self).with_context(|| split.transforms())
            });
        }
        for folder in ["", "0", "sparse/0", "sparse", "colmap/sparse/0"].map(|it| path.join(it)) {
            let has = |ending: &&str| folder.join("cameras").with_extension(ending).is_file();
            if let Some(ending) = ["bin", "txt"].into_iter().find(has) {
                return colmap::read(&folder, ending, self);
            }
        }
        bail!("the folder holds no transforms.json, transforms_train.json or COLMAP model")
    }

    pub(super) fn push(&mut self, camera: Listed) -> Result<()> {
        ensure!(self.cameras.len() < MAX_FRAMES as usize, "it lists over {MAX_FRAMES} cameras");
        let Lens { focal, center, extent, .. } = camera.lens;
        ensure!(
            focal.is_finite() && focal.min_element() > 0.0 && center.is_finite(),
            "the focal lengths must be above 0, and the principal point finite"
        );
        ensure!(!extent.is_empty(), "the width and height must be above 0");
        ensure!(camera.position.is_finite(), "the position is not finite");
        self.cameras.push(camera);
        Ok(())
    }

    /// In UTF-8, or in UTF-16 with a byte order mark.
    pub(super) fn text(&mut self, path: &Path) -> Result<String> {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        let limit = || format!("it is over the limit of {} GiB", MAX_TEXT_BYTES >> 30);
        ensure!(file.metadata()?.len() <= MAX_TEXT_BYTES, limit());
        ensure!(
            file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_TEXT_BYTES,
            limit()
        );
        self.sources.push(path.into());
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }
}

impl Listed {
    /// With near and far planes that suit a model within `bounds`.
    pub fn camera(&self, world: &World, bounds: Bounds) -> Result<Camera> {
        let (position, lens) = (world.point_to_scene(self.position), self.lens);
        let rotation = DQuat::from_mat3(&world.axes_to_scene(self.axes)).as_quat();
        let radius =
            Some(bounds.half_extents().length()).filter(|it| !bounds.is_empty() && *it > 0.0);
        let near = radius.unwrap_or(1.0) / 1000.0;
        let projection = if !lens.is_perspective {
            ensure!(lens.is_plain(), "an orthographic camera must be centred, with square pixels");
            let far = radius.map_or(1.0, |it| 2.0 * (position.distance(bounds.center()) + it));
            let half_height = lens.extent.height as f32 / 2.0 / lens.focal.y;
            Projection::Orthographic { half_height, near: 0.0, far }
        } else if lens.is_plain() {
            Projection::perspective(lens.angles().y, near)
        } else {
            lens.pinhole(near, None)
        };
        let listed = Camera::new(position, rotation, projection)?;
        Ok(self.exact.and_then(|exact| exact.agreeing_with(&listed, lens)).unwrap_or(listed))
    }
}
