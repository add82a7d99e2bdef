//! The camera flags of `render`: the view that they start the viewer with, and its view as such flags.

use super::document::Document;
use crate::gpu::flag_value;
use crate::render::{CameraArgs, Rig, Up, World};
use crate::{framing, origin};
use anyhow::Result;
use fire_core::glam::{DVec3, Vec3};
use fire_core::{Camera, Extent, Hull, NodeId, Orbit, Projection};
use std::f32::consts::FRAC_PI_2;

/// What stays of the free camera from one model to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// In degrees.
    pub fov: f32,
    pub orthographic: bool,
    pub up: Up,
}

impl Lens {
    pub fn of(flags: &CameraArgs) -> Self {
        let (orthographic, up) = (flags.orthographic.is_some(), flags.up.unwrap_or_default());
        Self { fov: flags.fov, orthographic, up }
    }

    pub fn apply(self, orbit: &mut Orbit) {
        orbit.set_fov_y(self.fov.to_radians());
        orbit.set_orthographic(self.orthographic);
        orbit.set_up(self.up.direction());
    }
}

/// The first view of a model. Its points are in the file's coordinates, which outlast a reload.
#[derive(Clone, Default)]
pub struct Home {
    pub camera: Option<NodeId>,
    flags: CameraArgs,
}

impl Home {
    pub fn new(flags: &CameraArgs, document: &Document) -> Result<Self> {
        let camera = flags.carrier(document.instance(), document.scene())?;
        let home = Self { camera, flags: flags.clone() };
        if flags.is_placed() {
            home.placed(document, Lens::of(flags), framing::SIZE)?;
        }
        Ok(home)
    }

    pub fn orbit(&self, document: &Document, lens: Lens, extent: Extent) -> Orbit {
        let mut orbit = Orbit::default();
        lens.apply(&mut orbit);
        orbit.frame(document.hull(), extent);
        let placed = self.flags.is_placed().then(|| self.placed(document, lens, extent));
        let Some(Ok((camera, target))) = placed else { return orbit };

        let [right, above, back] = Vec3::AXES.map(|axis| camera.rotation() * axis);
        let depth = (camera.position() - target).dot(back);
        let ahead = camera.position() - back * depth;
        // Without perspective, an orbit's distance is its zoom.
        let eye = match camera.projection() {
            Projection::Orthographic { half_height, .. } => {
                ahead + back * half_height / (orbit.fov_y() / 2.0).tan()
            }
            _ => camera.position(),
        };
        let turn = lens.up.turn();
        orbit.look_at(turn * eye, turn * ahead);
        // From straight above, only the camera's own axes say which way the picture is turned.
        orbit.set_angles((-right.z).atan2(right.x), back.y.atan2(above.y));
        orbit.pivot_on(turn * target);
        orbit
    }

    /// The camera that `render` would take, and its target, with the model turned so that +y is up.
    fn placed(&self, document: &Document, lens: Lens, extent: Extent) -> Result<(Camera, Vec3)> {
        let mut args = self.flags.clone();
        (args.fov, args.orthographic) =
            (lens.fov, lens.orthographic.then_some(args.orthographic.flatten()));
        let (world, to_y) = (World::new(document.origin(), lens.up), lens.up.turn().inverse());
        let turned: Option<Hull> = (lens.up != Up::Y)
            .then(|| document.hull().points().iter().map(|&point| to_y * point).collect());
        let hull = turned.as_ref().unwrap_or(document.hull());
        let (args, world, bounds) = (&args, &world, hull.bounds());
        let rig = Rig { args, hull, bounds, world, extent, pinhole: None, least_distance: None };
        Ok((rig.first(1)?, rig.target()))
    }
}

/// The flags that draw this view again. They hold only numbers, so no file's text reaches a shell.
pub fn flags(document: &Document, orbit: Orbit, lens: Lens) -> String {
    // `--camera` cannot name the second node with the same camera.
    let first_with = |index| document.instance().cameras().find(|it| it.0 == index);
    let own = document.instance().cameras().find(|it| Some(it.1) == document.camera);
    let mut flags = match own.filter(|&own| first_with(own.0) == Some(own)) {
        Some((index, _)) => format!("--camera {index}"),
        None => free_flags(document, orbit, lens),
    };
    // Even under a camera of the file's, it turns the light and the ground.
    if lens.up != Up::Y {
        flags += &format!(" --up {}", flag_value(&lens.up));
    }
    match document.clip() {
        Some(clip) => flags += &format!(" --animation {clip} --time {}", document.time()),
        None if document.has_clips() => flags += " --animation none",
        None => {}
    }
    flags
}

fn free_flags(document: &Document, mut orbit: Orbit, lens: Lens) -> String {
    // An eye straight above its target does not say which way the picture is turned.
    const STEEPEST: f32 = FRAC_PI_2 - 1e-3;
    if orbit.azimuth() != 0.0 {
        orbit.set_angles(orbit.azimuth(), orbit.elevation().clamp(-STEEPEST, STEEPEST));
    }
    // Framing moves the eye aside, so the camera's axis need not meet the orbit's target.
    let (eye, forward) = (orbit.camera().position(), orbit.camera().rotation() * Vec3::NEG_Z);
    let [eye, target] = [eye, eye + forward * orbit.distance()].map(|point| {
        let DVec3 { x, y, z } = origin::to_file(point, document.origin());
        format!("{x},{y},{z}")
    });
    let mut flags = format!("--eye {eye} --target {target} --fov {}", lens.fov);
    if lens.orthographic {
        flags += " --orthographic";
    }
    flags
}
