//! The camera flags of `render`: the view that they start the viewer with, and its view as such flags.

use super::axis::Axis;
use super::document::Document;
use crate::{framing, model, origin, values};
use anyhow::{Context, Result, ensure};
use clap::Args;
use fire_core::glam::{DVec3, Vec3};
use fire_core::{Camera, Extent, ItemKind, NodeId, Orbit, Projection};
use std::f32::consts::FRAC_PI_2;

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Camera")]
pub struct CameraArgs {
    /// Look through one of the file's cameras; the name may be its node's
    #[arg(long, value_name = "INDEX|NAME", conflicts_with_all = ["eye", "target", "fov"])]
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

impl Default for CameraArgs {
    fn default() -> Self {
        Self { camera: None, eye: None, target: None, fov: framing::FOV_DEGREES }
    }
}

/// What stays of the free camera from one model to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// In degrees.
    pub fov: f32,
    pub orthographic: bool,
    pub up: Axis,
}

impl Lens {
    pub fn apply(self, orbit: &mut Orbit) {
        orbit.set_fov_y(self.fov.to_radians());
        orbit.set_orthographic(self.orthographic);
        orbit.set_up(self.up.direction());
    }
}

/// The first view of a model. Its points are in the file's coordinates, which outlast a reload.
#[derive(Clone, Copy, Default)]
pub struct Home {
    pub camera: Option<NodeId>,
    eye: Option<DVec3>,
    target: Option<DVec3>,
}

impl CameraArgs {
    pub fn lens(&self) -> Lens {
        Lens { fov: self.fov, orthographic: false, up: Axis::Y }
    }

    pub fn home(&self, document: &Document) -> Result<Home> {
        let camera = self.camera.as_deref().map(|wanted| carrier(document, wanted)).transpose()?;
        let home = Home { camera, eye: self.eye, target: self.target };
        let (eye, target) = home.in_scene(document);
        ensure!(eye != Some(target), "--eye is at the point that it looks at; move it or --target");
        Ok(home)
    }
}

/// The node that carries the camera which `--camera` names.
fn carrier(document: &Document, wanted: &str) -> Result<NodeId> {
    let mut cameras = document.instance().cameras();
    match model::choose(document.model(), ItemKind::Camera, "camera", wanted) {
        Ok(chosen) => {
            let found = cameras.find(|(camera, _)| *camera == chosen);
            Ok(found.with_context(|| format!("no node of this scene carries camera {chosen}"))?.1)
        }
        Err(unknown) => {
            let is_named = |node: &NodeId| document.scene().name(*node) == Ok(Some(wanted));
            cameras.map(|(_, node)| node).find(is_named).ok_or(unknown)
        }
    }
}

impl Home {
    pub fn orbit(&self, document: &Document, lens: Lens, extent: Extent) -> Orbit {
        let mut orbit = Orbit::default();
        lens.apply(&mut orbit);
        orbit.frame(document.hull(), extent);
        let (eye, target) = self.in_scene(document);
        let around_target = || {
            let (direction, hull) = (lens.up.upright() * framing::DIRECTION, document.hull());
            let (fov, aspect_ratio) = (orbit.fov_y(), extent.aspect_ratio());
            Camera::framing_around(hull, self.target.map(|_| target)?, direction, fov, aspect_ratio)
                .ok()
        };
        if let Some(eye) = eye.or_else(|| Some(around_target()?.position())) {
            orbit.look_at(eye, target);
        }
        orbit
    }

    fn in_scene(&self, document: &Document) -> (Option<Vec3>, Vec3) {
        let (bounds, place) = (document.bounds(), |at| origin::to_scene(at, document.origin()));
        let middle = if bounds.is_empty() { Vec3::ZERO } else { bounds.center() };
        (self.eye.map(place), self.target.map_or(middle, place))
    }
}

/// The flags that draw this view again. They hold only numbers, so no file's text reaches a shell.
pub fn flags(document: &Document, orbit: Orbit, lens: Lens) -> String {
    let first_with = |index| document.instance().cameras().find(|it| it.0 == index);
    let own = document.instance().cameras().find(|it| Some(it.1) == document.camera);
    let mut flags = match own.filter(|&own| first_with(own.0) == Some(own)) {
        Some((index, _)) => format!("--camera {index}"),
        None => free_flags(document, orbit, lens),
    };
    match document.clip() {
        Some(clip) => flags += &format!(" --animation {clip} --time {}", document.time()),
        None if document.has_clips() => flags += " --animation none",
        None => {}
    }
    flags
}

fn free_flags(document: &Document, mut orbit: Orbit, mut lens: Lens) -> String {
    // An eye straight above its target does not say which way the picture is turned.
    const STEEPEST: f32 = FRAC_PI_2 - 1e-3;
    if orbit.azimuth() != 0.0 {
        orbit.set_angles(orbit.azimuth(), orbit.elevation().clamp(-STEEPEST, STEEPEST));
    }
    // `--camera` cannot name the second node with the same camera.
    let own = document.camera.and_then(|node| document.scene().projection(node).ok().flatten());
    if let Some(Projection::Perspective { fov_y, .. }) = own {
        (lens.fov, lens.orthographic) = (fov_y.to_degrees(), false);
    }
    // Framing moves the eye aside, so the camera's axis need not meet the orbit's target.
    let (eye, forward) = (orbit.camera().position(), orbit.camera().rotation() * Vec3::NEG_Z);
    let [eye, target] = [eye, eye + forward * orbit.distance()].map(|point| {
        let DVec3 { x, y, z } = origin::to_file(point, document.origin());
        format!("{x},{y},{z}")
    });
    let mut flags = format!("--eye {eye} --target {target} --fov {}", lens.fov);
    if lens.up != Axis::Y {
        flags += &format!(" --up {}", lens.up.name().to_lowercase());
    }
    if lens.orthographic {
        flags += " --orthographic";
    }
    flags
}
