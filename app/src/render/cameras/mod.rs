//! Where cameras come from: the flags that place them, and the files that list them.

mod colmap;
mod exact;
mod file;
mod nerf;
mod placement;
mod sphere;

pub use exact::Exact;
pub use file::{CameraFile, Moment};
pub use placement::Rig;

use super::transforms::Leeway;
use super::world::Up;
use crate::cli::Ineffective;
use crate::{framing, model, values};
use anyhow::{Context, Result};
use clap::Args;
use fire_core::glam::DVec3;
use fire_core::{ItemKind, ModelInstance, NodeId, Scene};

/// The flags of [`CameraArgs`] that place a camera, which one from a file leaves no room for.
pub const PLACING: [&str; 8] =
    ["eye", "target", "fov", "azimuth", "elevation", "distance", "margin", "orthographic"];

// The viewer takes these too, so they name no flag that only `render` has.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Camera")]
pub struct CameraArgs {
    /// Look through one of the file's cameras; the name may be its node's
    #[arg(long, value_name = "INDEX|NAME", conflicts_with_all = PLACING)]
    pub camera: Option<String>,
    /// Where the camera is, in the file's coordinates [default: as close as shows the whole model]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["azimuth", "elevation", "distance", "margin"])]
    pub eye: Option<DVec3>,
    /// What it looks at [default: the middle of the model]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub target: Option<DVec3>,
    /// How far the camera is round from the front, counter-clockwise from above [default: 28.8]
    #[arg(long, value_name = "DEGREES", value_parser = values::number)]
    #[arg(allow_negative_numbers = true)]
    azimuth: Option<f32>,
    /// How far it is above the horizon, or a range for --views [default: 19.3, or -90,90]
    #[arg(long, value_name = "DEGREES|MIN,MAX", value_parser = values::elevations)]
    #[arg(allow_hyphen_values = true)]
    elevation: Option<[f32; 2]>,
    /// How far it is from the target [default: as close as shows the whole model]
    #[arg(long, value_name = "METRES", value_parser = values::factor, conflicts_with = "margin")]
    #[arg(allow_negative_numbers = true)]
    distance: Option<f32>,
    /// The share of the picture that stays free on each side of the model [default: 6.1]
    #[arg(long, value_name = "PERCENT", value_parser = values::margin)]
    #[arg(allow_negative_numbers = true)]
    margin: Option<f32>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = values::field_of_view)]
    #[arg(default_value_t = framing::FOV_DEGREES, allow_negative_numbers = true)]
    pub fov: f32,
    /// Draw without perspective, HEIGHT metres from bottom to top [default: the whole model, or
    /// from --eye or --distance what --fov spans at the target]
    #[arg(long, value_name = "HEIGHT", value_parser = values::factor, require_equals = true)]
    pub orthographic: Option<Option<f32>>,
    /// The model's axis that points up, for the camera, the light and the ground [default: y]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, ignore_case = true)]
    pub up: Option<Up>,
}

impl Default for CameraArgs {
    fn default() -> Self {
        Self {
            camera: None,
            eye: None,
            target: None,
            azimuth: None,
            elevation: None,
            distance: None,
            margin: None,
            fov: framing::FOV_DEGREES,
            orthographic: None,
            up: None,
        }
    }
}

impl CameraArgs {
    /// The node that carries the camera which `--camera` names.
    pub fn carrier(&self, instance: &ModelInstance, scene: &Scene) -> Result<Option<NodeId>> {
        let Some(wanted) = self.camera.as_deref() else { return Ok(None) };
        let mut cameras = instance.cameras();
        let (_, node) = match model::choose(instance.model(), ItemKind::Camera, "camera", wanted) {
            Ok(chosen) => cameras
                .find(|(camera, _)| *camera == chosen)
                .with_context(|| format!("no node of this scene carries camera {chosen}"))?,
            Err(unknown) => {
                cameras.find(|&(_, node)| scene.name(node) == Ok(Some(wanted))).ok_or(unknown)?
            }
        };
        Ok(Some(node))
    }

    pub fn ineffective(&self) -> Option<Ineffective> {
        self.orthographic.flatten().map(|_| ("margin", "--orthographic has a height"))
    }

    /// Whether the flags ask for more than the whole model from the usual side.
    pub fn is_placed(&self) -> bool {
        !matches!(self.leeway(), Leeway::Position | Leeway::Zoom)
            || self.azimuth.is_some()
            || self.elevation.is_some()
            || self.orthographic.flatten().is_some()
    }

    /// What the flags leave to fire.
    pub fn leeway(&self) -> Leeway {
        match self {
            Self { camera: Some(_), .. } => Leeway::Zoom,
            Self { eye: Some(_), .. }
            | Self { distance: Some(_), .. }
            | Self { margin: Some(_), .. } => Leeway::None,
            Self { target: Some(_), .. } => Leeway::Distance,
            _ => Leeway::Position,
        }
    }

    pub fn has_elevation_range(&self) -> bool {
        self.elevation.is_some_and(|[low, high]| low != high)
    }

    /// Whether the cameras depend on the model's outline.
    pub fn needs_hull(&self) -> bool {
        self.camera.is_none() && self.eye.is_none()
    }
}
