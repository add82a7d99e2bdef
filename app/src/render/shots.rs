//! When and from where each frame of a model is seen.

use super::RenderArgs;
use super::cameras::{CameraFile, Moment, PLACING, Rig};
use super::layout::{self, Layout};
use super::lens::Lens;
use super::world::World;
use crate::model::Posed;
use crate::values;
use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use fire_core::glam::{BVec3, Vec3};
use fire_core::{Bounds, Camera, DrawListArena, Extent, Hull, Workers};
use std::path::PathBuf;

/// A file can claim a clip of any length.
pub const MAX_FRAMES: u32 = 100_000;

#[derive(Debug, Args)]
#[command(next_help_heading = "Sequence")]
pub struct SequenceArgs {
    /// Write N numbered frames from a circle around the model, and transforms.json
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_FRAMES)))]
    #[arg(conflicts_with = "camera")]
    pub turntable: Option<u32>,
    /// Write N numbered frames from cameras spread evenly over a sphere, and transforms.json
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_FRAMES)))]
    #[arg(conflicts_with_all = ["turntable", "camera", "eye", "azimuth"])]
    pub views: Option<u32>,
    /// Chooses another set of --views
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write a frame for each camera of a transforms.json, a COLMAP model or a dataset's folder
    #[arg(long, value_name = "FILE|DIR", conflicts_with_all = PLACING)]
    #[arg(conflicts_with_all = ["camera", "intrinsics", "turntable", "views"])]
    pub cameras: Option<PathBuf>,
    /// Draw --cameras that have lens distortion as pinholes
    #[arg(long, requires = "cameras")]
    pub ignore_distortion: bool,
    /// Write numbered frames of the clip, F to a second, and transforms.json
    #[arg(long, value_name = "F", value_parser = values::factor, allow_negative_numbers = true)]
    pub fps: Option<f32>,
}

impl SequenceArgs {
    pub fn is_wanted(&self) -> bool {
        self.turntable.or(self.views).is_some() || self.fps.is_some() || self.cameras.is_some()
    }
}

/// The time of each frame. The clip's end is left out, since a loop starts again there.
fn times(count: Option<u32>, fps: Option<f32>, start: f32, duration: f32) -> Result<Vec<f32>> {
    // Key times are rounded, so a clip may end a hair after a frame.
    const SLACK: f32 = 0.01;
    let count = match (count, fps) {
        (Some(count), _) => count,
        (None, Some(fps)) => (((duration - start) * fps - SLACK).ceil() as u32).max(1),
        (None, None) => 1,
    };
    ensure!(count <= MAX_FRAMES, "the clip has over {MAX_FRAMES} frames; lower --fps");
    let time = |frame| fps.map_or(start, |fps| start + frame as f32 / fps);
    Ok((0..count).map(time).collect())
}

/// What a frame of NeRF's layout is for. In any other, all are for training.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Split {
    Train,
    Val,
    Test,
}

impl Split {
    pub const ALL: [Self; 3] = [Self::Train, Self::Val, Self::Test];

    pub fn name(self) -> &'static str {
        ["train", "val", "test"][self as usize]
    }

    pub fn transforms(self) -> String {
        format!("transforms_{}.json", self.name())
    }
}

/// One frame.
#[derive(Clone, Copy)]
pub struct Shot {
    pub camera: Camera,
    pub extent: Extent,
    /// The time in the clip.
    pub seconds: f32,
    pub split: Split,
}

impl Shot {
    pub fn lens(&self) -> Lens {
        Lens::of(self.camera.projection(), self.extent)
    }

    /// Whether all of the box is behind the camera, or beyond one edge of the picture.
    pub fn misses(&self, bounds: Bounds) -> bool {
        let (camera, lens) = (self.camera, self.lens());
        let corners = (0..8).map(|bits| {
            let is_far = BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
            let corner = Vec3::select(is_far, bounds.max, bounds.min);
            lens.sides_outside(camera.rotation().inverse() * (corner - camera.position()))
        });
        corners.fold(u32::MAX, |all, sides| all & sides) != 0
    }
}

/// A model's frames from its present time on, before they have a size.
pub struct Schedule<'a> {
    args: &'a RenderArgs,
    file: Option<&'a CameraFile>,
    frames: Vec<(Split, f32)>,
    /// For each frame, the camera that `--camera` names.
    carried: Vec<Camera>,
    hull: Hull,
    /// The box around the model in all of them.
    pub bounds: Bounds,
}

impl<'a> Schedule<'a> {
    pub fn new(
        posed: &mut Posed,
        args: &'a RenderArgs,
        file: Option<&'a CameraFile>,
    ) -> Result<Self> {
        let carrier = args.camera.carrier(&posed.instance, &posed.content.scene)?;
        let mut frames = moments(posed, args, file)?;
        // The shared workers are busy with the model before this one.
        let mut arena = DrawListArena::with_workers(Workers::new(1));
        let (mut bounds, mut hull, mut carried) = (Bounds::EMPTY, Hull::default(), Vec::new());
        let mut before = None;
        for (_, seconds) in &mut frames {
            posed.seek(*seconds);
            *seconds = posed.time();
            let draws = arena.freeze(&mut posed.content);
            if before.replace(*seconds) != Some(*seconds) {
                // A clip can show nodes that were hidden.
                args.triangles.check(&draws)?;
                bounds = bounds.union(draws.exact_bounds());
                if file.is_none() && args.camera.needs_hull() {
                    hull.extend(draws.hull().points().iter().copied());
                }
            }
            if let Some(node) = carrier {
                carried.extend(draws.scene().camera(node)?);
            }
        }
        Ok(Self { args, file, frames, carried, hull, bounds })
    }

    /// Without a size, each camera of a file has its own.
    pub fn shots(&self, size: Option<Extent>, world: &World) -> Result<Vec<Shot>> {
        let extent = size.unwrap_or(self.args.extent());
        let cameras: Vec<_> = match self.file {
            Some(file) => {
                let listed = file.cameras.iter();
                let sized = listed
                    .map(|it| Ok((it.camera(world, self.bounds)?, size.unwrap_or(it.lens.extent))));
                sized.collect::<Result<_>>()?
            }
            None => self.placed(extent, world)?.into_iter().map(|it| (it, extent)).collect(),
        };
        let shots = cameras.iter().cycle().zip(&self.frames);
        let mut shots: Vec<_> = shots
            .map(|(&(camera, extent), &(split, seconds))| Shot { camera, extent, seconds, split })
            .collect();
        if self.args.layout.layout == Layout::Nerf {
            // D-NeRF wants each split in the order of time.
            shots.sort_by(|a, b| a.split.cmp(&b.split).then(a.seconds.total_cmp(&b.seconds)));
        }
        Ok(shots)
    }

    /// One for each frame, or one for all.
    fn placed(&self, extent: Extent, world: &World) -> Result<Vec<Camera>> {
        let (args, sequence) = (&self.args.camera, &self.args.sequence);
        if args.camera.is_some() {
            return Ok(self.carried.iter().map(|it| it.fitted(extent.aspect_ratio())).collect());
        }
        let (hull, bounds, pinhole) = (&self.hull, self.bounds, self.args.pinhole());
        let is_nerf = self.args.layout.layout == Layout::Nerf;
        let least_distance = is_nerf.then(|| layout::least_distance(bounds));
        let rig = Rig { args, hull, bounds, world, extent, pinhole, least_distance };
        if sequence.turntable.or(sequence.views).is_none() {
            return rig.circle(1, [0.0].into_iter());
        }
        let mut cameras = Vec::new();
        for frames in self.frames.chunk_by(|a, b| a.0 == b.0) {
            let (count, split) = (frames.len() as u64, frames[0].0 as u8);
            cameras.extend(match sequence.turntable {
                // Held-out cameras lie a third and two thirds of a step past those for training.
                Some(steps) => {
                    let step = |index| (index * u64::from(steps) / count) as f32;
                    let at = (0..count).map(|index| step(index) + f32::from(split) / 3.0);
                    rig.circle(steps as usize, at)?
                }
                None => rig.sphere(frames.len(), sequence.seed, split)?,
            });
        }
        Ok(cameras)
    }
}

/// The split and the time of each frame.
fn moments(
    posed: &mut Posed,
    args: &RenderArgs,
    file: Option<&CameraFile>,
) -> Result<Vec<(Split, f32)>> {
    let (sequence, duration) = (&args.sequence, posed.duration());
    let count = sequence.turntable.or(sequence.views).or(file.map(|it| it.cameras.len() as u32));
    let times = times(count, sequence.fps, posed.time(), duration)?;
    let mut frames: Vec<_> = times.into_iter().map(|time| (Split::Train, time)).collect();
    let listed = file.iter().flat_map(|file| &file.cameras);
    for ((_, time), listed) in frames.iter_mut().zip(listed).filter(|_| sequence.fps.is_none()) {
        *time = match listed.moment {
            Some(Moment::Seconds(seconds)) => seconds,
            Some(Moment::Share(share)) => {
                ensure!(
                    (-1e-4..=1.0001).contains(&share) || !posed.is_moving(),
                    "a camera's `time` is {share}, but must be a share of the clip from 0 to 1; give \
                     --fps to time the frames, or --animation none"
                );
                // The end itself would wrap round to the start.
                share.clamp(0.0, 1.0 - 1e-6) * duration
            }
            None => *time,
        };
    }
    if args.layout.layout != Layout::Nerf {
        return Ok(frames);
    }
    if let Some(file) = file {
        let is_listed =
            Split::ALL.map(|split| file.cameras.iter().any(|it| it.split == Some(split)));
        for (index, ((split, _), listed)) in frames.iter_mut().zip(&file.cameras).enumerate() {
            // A split that the cameras lack takes every tenth of those for training.
            let dealt = Split::ALL.get(index % 10).filter(|&&it| !is_listed[it as usize]);
            let own = listed.split.filter(|&it| it != Split::Train);
            *split = own.or(dealt.copied()).unwrap_or(Split::Train);
        }
        ensure!(
            Split::ALL.iter().all(|split| frames.iter().any(|it| it.0 == *split)),
            "there are too few cameras for the three splits of --layout nerf"
        );
        return Ok(frames);
    }
    let (mut first, mut last) = (f32::MAX, 0.0_f32);
    for &(_, time) in &frames {
        posed.seek(time);
        (first, last) = (first.min(posed.time()), last.max(posed.time()));
    }
    for (split, count) in args.layout.held_out(frames.len()) {
        let share = |index| index as f32 / (count - 1).max(1) as f32;
        frames.extend((0..count).map(|it| (split, (first + (last - first) * share(it)).min(last))));
    }
    ensure!(frames.len() <= MAX_FRAMES as usize, "the three splits have over {MAX_FRAMES} frames");
    Ok(frames)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clip_gives_the_frames_before_its_end() {
        assert_eq!(times(None, Some(2.0), 0.0, 2.0).unwrap(), [0.0, 0.5, 1.0, 1.5]);
        assert_eq!(times(None, Some(2.0), 1.0, 2.1).unwrap(), [1.0, 1.5, 2.0]);
        assert_eq!(times(None, Some(24.0), 0.0, 0.708_334).unwrap().len(), 17);
        assert_eq!(times(None, Some(24.0), 0.0, 0.0).unwrap(), [0.0]);
        assert_eq!(times(Some(3), None, 1.0, 2.0).unwrap(), [1.0; 3]);
        assert_eq!(times(Some(2), Some(4.0), 0.0, 2.0).unwrap(), [0.0, 0.25]);
        assert!(times(None, Some(24.0), 0.0, 1e30).is_err());
    }
}
