//! A still, square field under a camera that circles above it.

use super::Workload;
use super::kit::{FOV_Y, Kit, SPACING};
use anyhow::Result;
use fire_core::glam::{Quat, Vec3};
use fire_core::{Camera, Projection, SceneContent, Transform, View, Workers};

/// From this height, as a share of the field's width, and this far below the horizon, the camera
/// sees 5% of the field.
const HEIGHT: f32 = 0.158;
const PITCH_DEGREES: f32 = 55.0;

pub struct Flyover {
    width: f32,
    view: View,
}

impl Flyover {
    pub fn new(content: &mut SceneContent, kit: &Kit, count: u32) -> Result<Self> {
        let side = (count - 1).isqrt() + 1;
        let width = SPACING * side as f32;
        let corner = Transform::from_translation(Vec3::new(-width, 0.0, -width) / 2.0);
        let root = content.scene.add_node(None, corner)?;
        for i in 0..count {
            let place = SPACING * Vec3::new((i % side) as f32, 0.0, (i / side) as f32);
            kit.add(&mut content.scene, root, place, i)?;
        }
        Ok(Self { width, view: kit.view(camera(width, 0)?) })
    }
}

fn camera(width: f32, frame: u32) -> Result<Camera> {
    let heading = Quat::from_rotation_y(0.01 * frame as f32);
    let position = heading * Vec3::new(0.2, HEIGHT, 0.0) * width;
    let rotation = heading * Quat::from_rotation_x(-PITCH_DEGREES.to_radians());
    Ok(Camera::new(position, rotation, Projection::perspective(FOV_Y, width / 100.0))?)
}

impl Workload for Flyover {
    fn mutate(&mut self, _: &mut SceneContent, frame: u32, _: &Workers) -> Result<()> {
        self.view.camera = camera(self.width, frame + 1)?;
        Ok(())
    }

    fn view(&self) -> &View {
        &self.view
    }
}
