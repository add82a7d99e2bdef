//! When and from where each frame of a model is seen.

use super::RenderArgs;
use super::transforms::Leeway;
use crate::model::{self, Posed};
use crate::{framing, origin, values};
use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use fire_core::glam::{DVec3, Quat, Vec3};
use fire_core::{Bounds, Camera, DrawListArena, Extent, Hull, ItemKind, NodeId, Workers};
use std::f32::consts::TAU;

/// A file can claim a clip of any length.
pub const MAX_FRAMES: u32 = 100_000;

#[derive(Debug, Args)]
#[command(next_help_heading = "Camera")]
pub struct CameraArgs {
    /// Look through one of the file's cameras; the name may be its node's
    #[arg(long, value_name = "INDEX|NAME", conflicts_with_all = ["eye", "target", "fov", "turntable"])]
    camera: Option<String>,
    /// Where the camera is, in the file's coordinates [default: as close as shows the whole model]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// What it looks at [default: the middle of the model]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    target: Option<DVec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = values::field_of_view)]
    #[arg(default_value_t = framing::FOV_DEGREES, allow_negative_numbers = true)]
    fov: f32,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Sequence")]
pub struct SequenceArgs {
    /// Write N numbered frames from a circle around the model, and transforms.json
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_FRAMES)))]
    pub turntable: Option<u32>,
    /// Write numbered frames of the clip, F to a second, and transforms.json
    #[arg(long, value_name = "F", value_parser = values::factor, allow_negative_numbers = true)]
    pub fps: Option<f32>,
}

impl SequenceArgs {
    pub fn is_wanted(&self) -> bool {
        self.turntable.is_some() || self.fps.is_some()
    }

    /// The time of each frame. The clip's end is left out, since a loop starts again there.
    fn times(&self, start: f32, duration: f32) -> Result<Vec<f32>> {
        // Key times are rounded, so a clip may end a hair after a frame.
        const SLACK: f32 = 0.01;
        let count = match (self.turntable, self.fps) {
            (Some(count), _) => count,
            (None, Some(fps)) => (((duration - start) * fps - SLACK).ceil() as u32).max(1),
            (None, None) => 1,
        };
        ensure!(count <= MAX_FRAMES, "the clip has over {MAX_FRAMES} frames; lower --fps");
        let time = |frame| self.fps.map_or(start, |fps| start + frame as f32 / fps);
        Ok((0..count).map(time).collect())
    }
}

/// One frame.
#[derive(Clone, Copy)]
pub struct Shot {
    pub camera: Camera,
    /// The time in the clip.
    pub seconds: f32,
}

/// Returns the frames from the model's present time on, and the box around the model in all of them.
pub fn plan(posed: &mut Posed, args: &RenderArgs) -> Result<(Vec<Shot>, Bounds)> {
    let (camera, sequence, extent) = (&args.camera, &args.sequence, args.extent());
    let carrier = camera.camera.as_deref().map(|wanted| carrier(posed, wanted)).transpose()?;
    let times = sequence.times(posed.time(), posed.duration())?;
    // The shared workers are busy with the model before this one.
    let mut arena = DrawListArena::with_workers(Workers::new(1));
    let (mut bounds, mut seconds, mut cameras) = (Bounds::EMPTY, Vec::new(), Vec::new());
    let mut hull = Hull::default();
    for time in times {
        posed.seek(time);
        let has_moved = seconds.last() != Some(&posed.time());
        seconds.push(posed.time());
        let draws = arena.freeze(&mut posed.content);
        if has_moved {
            // A clip can show nodes that were hidden.
            args.triangles.check(&draws)?;
            bounds = bounds.union(draws.exact_bounds());
            if carrier.is_none() && camera.eye.is_none() {
                hull.extend(draws.hull().points().iter().copied());
            }
        }
        if let Some(node) = carrier {
            cameras.extend(draws.scene().camera(node)?.map(|it| it.fitted(extent.aspect_ratio())));
        }
    }
    if carrier.is_none() {
        let (origin, count) = (posed.content.origin(), sequence.turntable.unwrap_or(1));
        cameras = camera.circle(&hull, bounds, origin, extent, count)?;
    }
    let shots =
        cameras.iter().cycle().zip(seconds).map(|(&camera, seconds)| Shot { camera, seconds });
    Ok((shots.collect(), bounds))
}

/// The node that carries the camera which `--camera` names.
fn carrier(posed: &Posed, wanted: &str) -> Result<NodeId> {
    let (instance, scene) = (&posed.instance, &posed.content.scene);
    match model::choose(instance.model(), ItemKind::Camera, "camera", wanted) {
        Ok(chosen) => {
            let found = instance.cameras().find(|(camera, _)| *camera == chosen);
            Ok(found.with_context(|| format!("no node of this scene carries camera {chosen}"))?.1)
        }
        Err(unknown) => {
            let mut nodes = instance.cameras().map(|(_, node)| node);
            nodes.find(|&node| scene.name(node) == Ok(Some(wanted))).ok_or(unknown)
        }
    }
}

impl CameraArgs {
    /// What the flags leave to fire.
    pub fn leeway(&self) -> Leeway {
        match self {
            Self { camera: Some(_), .. } => Leeway::Zoom,
            Self { eye: Some(_), .. } => Leeway::None,
            Self { target: Some(_), .. } => Leeway::Distance,
            _ => Leeway::Position,
        }
    }

    /// `count` cameras at equal steps around the target, counter-clockwise as seen from above.
    fn circle(
        &self,
        hull: &Hull,
        bounds: Bounds,
        origin: DVec3,
        extent: Extent,
        count: u32,
    ) -> Result<Vec<Camera>> {
        /// The margin has room for what lies between more sides than these.
        const MOST_SIDES: u32 = 120;
        let middle = if bounds.is_empty() { Vec3::ZERO } else { bounds.center() };
        let target = self.target.map_or(middle, |target| origin::to_scene(target, origin));
        let turns = |count: u32| {
            (0..count).map(move |step| Quat::from_rotation_y(TAU * step as f32 / count as f32))
        };
        let (fov, aspect_ratio) = (self.fov.to_radians(), extent.aspect_ratio());
        let first = match self.eye {
            Some(eye) => {
                Camera::facing(origin::to_scene(eye, origin), Some(target), Vec3::Y, fov, bounds)?
            }
            None if count == 1 && self.target.is_none() => {
                Camera::framing(hull, framing::DIRECTION, fov, aspect_ratio)?
            }
            None => {
                let framed = |turn: Quat| {
                    Camera::framing_around(
                        hull,
                        target,
                        turn * framing::DIRECTION,
                        fov,
                        aspect_ratio,
                    )
                };
                let all =
                    turns(count.min(MOST_SIDES)).map(framed).collect::<Result<Vec<_>, _>>()?;
                // One distance must show the whole model from every side.
                let distance = |camera: &Camera| camera.position().distance(target);
                let further = all.iter().map(distance).fold(0.0, f32::max) - distance(&all[0]);
                let position = all[0].position() - further * framing::DIRECTION.normalize();
                Camera::new(position, all[0].rotation(), all[0].projection())?
            }
        };
        let turned = |turn: Quat| {
            let position = target + turn * (first.position() - target);
            Ok(Camera::new(position, turn * first.rotation(), first.projection())?)
        };
        std::iter::once(Ok(first)).chain(turns(count).skip(1).map(turned)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clip_gives_the_frames_before_its_end() {
        let times = |turntable, fps, start, duration| {
            SequenceArgs { turntable, fps }.times(start, duration)
        };
        assert_eq!(times(None, Some(2.0), 0.0, 2.0).unwrap(), [0.0, 0.5, 1.0, 1.5]);
        assert_eq!(times(None, Some(2.0), 1.0, 2.1).unwrap(), [1.0, 1.5, 2.0]);
        assert_eq!(times(None, Some(24.0), 0.0, 0.708_334).unwrap().len(), 17);
        assert_eq!(times(None, Some(24.0), 0.0, 0.0).unwrap(), [0.0]);
        assert_eq!(times(Some(3), None, 1.0, 2.0).unwrap(), [1.0; 3]);
        assert_eq!(times(Some(2), Some(4.0), 0.0, 2.0).unwrap(), [0.0, 0.25]);
        assert!(times(None, Some(24.0), 0.0, 1e30).is_err());
    }
}
