//! The cameras that the flags place around a model.

use super::{CameraArgs, sphere};
use crate::framing;
use crate::render::lens::{self, Lens};
use crate::render::world::World;
use anyhow::{Context, Result, ensure};
use fire_core::glam::{Quat, Vec3};
use fire_core::{Bounds, Camera, Extent, Hull, Projection};
use std::f32::consts::TAU;

/// The share of the picture that [`Camera::framing`] fills.
const FILL: f32 = 1.0 / 1.14;
/// The margin has room for what lies between more sides of a turntable than these.
const MOST_SIDES: usize = 120;

/// What the cameras of one model and one size are fitted to.
pub struct Rig<'a> {
    pub args: &'a CameraArgs,
    pub hull: &'a Hull,
    pub bounds: Bounds,
    pub world: &'a World,
    pub extent: Extent,
    /// What `--intrinsics` gives.
    pub pinhole: Option<Lens>,
    /// How near the target a camera may come that no flag places.
    pub least_distance: Option<f32>,
}

impl Rig<'_> {
    /// Cameras on the circle of a turntable with `count` steps, counter-clockwise as seen from
    /// above. `steps` say where, and need not be whole.
    pub fn circle(&self, count: usize, steps: impl Iterator<Item = f32>) -> Result<Vec<Camera>> {
        let (target, first) = (self.target(), self.first(count)?);
        let turned = |step: f32| {
            let turn = Quat::from_rotation_y(TAU * step / count as f32);
            let position = target + turn * (first.position() - target);
            match step {
                0.0 => Ok(first),
                _ => Ok(Camera::new(position, turn * first.rotation(), first.projection())?),
            }
        };
        steps.map(turned).collect()
    }

    /// Cameras on a sphere. Its radius shows the whole model from anywhere, so that it depends on
    /// neither their number nor the seed.
    pub fn sphere(&self, count: usize, seed: u64, stream: u8) -> Result<Vec<Camera>> {
        let target = self.target();
        let reach = self.hull.points().iter().map(|point| point.distance(target));
        let radius = Some(reach.fold(0.0, f32::max)).filter(|&it| it > 0.0).unwrap_or(1.0);
        let distance = match self.args.distance {
            Some(distance) => distance,
            None => {
                let (fov, aspect_ratio) = self.opening()?;
                let angle = ((fov / 2.0).tan() * aspect_ratio.min(1.0) * FILL).atan();
                (radius / angle.sin()).max(self.least_distance.unwrap_or(0.0))
            }
        };
        let half_height = || radius / self.extent.aspect_ratio().min(1.0);
        let projection = self.projection(radius.min(distance) / 100.0, distance, half_height);
        let distance = distance + self.retreat(distance);
        let elevations = self.args.elevation.unwrap_or([-90.0, 90.0]);
        let camera =
            |turn: Quat| Ok(Camera::new(target + turn * Vec3::Z * distance, turn, projection)?);
        sphere::rotations(count, elevations, seed, stream).into_iter().map(camera).collect()
    }

    pub fn target(&self) -> Vec3 {
        let middle = if self.bounds.is_empty() { Vec3::ZERO } else { self.bounds.center() };
        self.args.target.map_or(middle, |target| self.world.point_to_scene(target))
    }

    /// The first of `count` cameras on a circle.
    pub fn first(&self, count: usize) -> Result<Camera> {
        let (args, target) = (self.args, self.target());
        let facing =
            |eye, up| Camera::facing(eye, Some(target), up, args.fov.to_radians(), self.bounds);
        // The outline is centred, and not the box, where nothing turns and nothing is asked for.
        let is_free =
            count == 1 && args.target.is_none() && args.distance.or(self.least_distance).is_none();
        let (swing, direction) = self.direction();
        let mut camera = match (args.eye, args.distance) {
            (Some(eye), _) => {
                let eye = self.world.point_to_scene(eye);
                ensure!(
                    eye != target,
                    "--eye is at the point that it looks at; move it or --target"
                );
                facing(eye, Vec3::Y)?
            }
            (None, Some(distance)) => {
                let camera = facing(target - direction.normalize() * distance, Vec3::Y)
                    .with_context(|| format!("--distance {distance:e} is out of range"))?;
                swung(camera, swing, target)?
            }
            (None, None) => {
                // Framing knows only +y for up, which from straight above would lose the azimuth.
                let back = |point: &Vec3| target + swing.inverse() * (*point - target);
                let hull = (swing != Quat::IDENTITY)
                    .then(|| self.hull.points().iter().map(back).collect::<Hull>());
                let hull = hull.as_ref().unwrap_or(self.hull);
                swung(self.framed(hull, direction, count, is_free)?, swing, target)?
            }
        };
        if args.orthographic.is_some() && is_free && args.eye.is_none() {
            let parallel = Projection::Orthographic { half_height: 1.0, near: 0.0, far: 1.0 };
            camera = Camera::new(camera.position(), camera.rotation(), parallel)?
                .framed(self.hull, self.extent.aspect_ratio())?;
        }
        let half_height = || {
            let (to_view, shape) = (camera.rotation().inverse(), self.extent.aspect_ratio());
            let seen = turns(count).flat_map(|turn| {
                let points = self.hull.points().iter();
                points.map(move |point| target + turn.inverse() * (*point - target))
            });
            let aside = seen.map(|point| (to_view * (point - camera.position())).abs());
            let half_height = aside.map(|it| it.y.max(it.x / shape)).fold(0.0, f32::max);
            if half_height > 0.0 { half_height } else { 1.0 }
        };
        let (near, _) = lens::depth_range(camera.projection());
        let projection = self.projection(near, camera.position().distance(target), half_height);
        if projection == camera.projection() {
            return Ok(camera);
        }
        let retreat = self.retreat(camera.position().distance(target));
        let position = camera.position() + camera.rotation() * Vec3::Z * retreat;
        Ok(Camera::new(position, camera.rotation(), projection)?)
    }

    /// How much further back than `distance` a camera stands. Without perspective or a height, the
    /// flags that place it say only how large things are, so it must not cut the model.
    fn retreat(&self, distance: f32) -> f32 {
        let is_zoom = self.args.orthographic == Some(None) && self.has_distance();
        if is_zoom { (1.01 * self.reach() - distance).max(0.0) } else { 0.0 }
    }

    fn has_distance(&self) -> bool {
        self.args.eye.is_some() || self.args.distance.is_some()
    }

    /// How far from the target the model's box may lie.
    fn reach(&self) -> f32 {
        match self.bounds.is_empty() {
            true => 1.0,
            false => {
                self.bounds.center().distance(self.target()) + self.bounds.half_extents().length()
            }
        }
    }

    /// The turn about +y, and the direction of view before it.
    fn direction(&self) -> (Quat, Vec3) {
        let (CameraArgs { azimuth, elevation, .. }, usual) = (self.args, framing::DIRECTION);
        if azimuth.is_none() && elevation.is_none() {
            return (Quat::IDENTITY, usual);
        }
        let azimuth = azimuth.map_or((-usual.x).atan2(-usual.z), f32::to_radians);
        let elevation = elevation.map_or(-usual.normalize().y.asin(), |it| it[0].to_radians());
        (Quat::from_rotation_y(azimuth), Vec3::new(0.0, -elevation.sin(), -elevation.cos()))
    }

    fn framed(&self, hull: &Hull, direction: Vec3, count: usize, is_free: bool) -> Result<Camera> {
        let (target, (fov, aspect_ratio)) = (self.target(), self.opening()?);
        if is_free {
            return Ok(Camera::framing(hull, direction, fov, aspect_ratio)?);
        }
        let framed =
            |turn: Quat| Camera::framing_around(hull, target, turn * direction, fov, aspect_ratio);
        let mut all = turns(count).map(framed).collect::<Result<Vec<_>, _>>()?;
        if count > 1 && direction.x.hypot(direction.z) < 1e-4 {
            // From a pole every side has one direction, but the picture turns.
            let side = fov_of((fov / 2.0).tan() * aspect_ratio.min(1.0));
            let ring =
                |turn: Quat| hull.points().iter().map(move |it| target + turn * (*it - target));
            let swept: Hull = turns(count).flat_map(ring).collect();
            all.push(Camera::framing_around(&swept, target, direction, side, 1.0)?);
        }
        // One distance must show the whole model from every side.
        let distance = |camera: &Camera| camera.position().distance(target);
        let least = self.least_distance.unwrap_or(0.0);
        let further = all.iter().map(distance).fold(least, f32::max) - distance(&all[0]);
        let position = all[0].position() - further * direction.normalize();
        Ok(Camera::new(position, all[0].rotation(), all[0].projection())?)
    }

    /// The field of view and shape of a centred camera whose usual margin leaves the one asked for.
    fn opening(&self) -> Result<(f32, f32)> {
        let (fov, extent) = (self.args.fov.to_radians(), self.extent);
        if self.pinhole.is_none() && self.args.margin.is_none() {
            return Ok((fov, extent.aspect_ratio()));
        }
        let Lens { focal, center, .. } = Lens::of(self.perspective(1.0), extent);
        let size = lens::size(extent);
        let room = (center.min(size - center) - size * (1.0 - self.fill()) / 2.0) / focal / FILL;
        ensure!(
            room.min_element() > 0.0,
            "the principal point is too near the picture's edge to frame the model around it; give \
             --eye or --distance"
        );
        Ok((fov_of(room.y), room.x / room.y))
    }

    fn fill(&self) -> f32 {
        self.args.margin.map_or(FILL, |percent| 1.0 - percent / 50.0)
    }

    fn perspective(&self, near: f32) -> Projection {
        let plain = Projection::perspective(self.args.fov.to_radians(), near);
        self.pinhole.map_or(plain, |lens| lens.pinhole(near, None))
    }

    /// For a camera at `distance` from the target. `half_height` is that of the model.
    fn projection(&self, near: f32, distance: f32, half_height: impl Fn() -> f32) -> Projection {
        let Some(height) = self.args.orthographic else { return self.perspective(near) };
        let half_height = match height {
            Some(height) => height / 2.0,
            // As the viewer has it: what lies at the target keeps its size.
            None if self.has_distance() => distance * (self.args.fov.to_radians() / 2.0).tan(),
            None => half_height() / self.fill(),
        };
        Projection::Orthographic { half_height, near: 0.0, far: 2.1 * (distance + self.reach()) }
    }
}

fn turns(count: usize) -> impl Iterator<Item = Quat> {
    let count = count.min(MOST_SIDES);
    (0..count).map(move |step| Quat::from_rotation_y(TAU * step as f32 / count as f32))
}

fn swung(camera: Camera, turn: Quat, target: Vec3) -> Result<Camera> {
    if turn == Quat::IDENTITY {
        return Ok(camera);
    }
    let position = target + turn * (camera.position() - target);
    Ok(Camera::new(position, turn * camera.rotation(), camera.projection())?)
}

fn fov_of(slope: f32) -> f32 {
    2.0 * slope.atan()
}
