//! The environment, drawn as the background.

use super::PassContext;
use super::attachment::SlotGroups;
use super::environment::{SOURCE_LAYOUT, panorama_sampler};
use super::fullscreen::{Fullscreen, Surface};
use crate::Projection;
use crate::backend::*;
use crate::camera::ViewVolume;
use crate::render::device::Gpu;
use crate::render::input::Step;
use glam::{Quat, Vec3};

/// Parallel rays would all show one texel, so an orthographic camera sees the sky with this angle.
const ORTHOGRAPHIC_FOV: f32 = std::f32::consts::FRAC_PI_4;

#[derive(Default)]
pub(super) struct Sky {
    groups: SlotGroups,
}

impl Sky {
    /// Covers `surface`, which is in the state `Attachment` and stays so.
    pub(super) fn compile(
        &mut self,
        context: &mut PassContext<'_>,
        surface: Surface,
    ) -> DeviceResult<()> {
        let (view, environment) = (context.view, context.environment()?);
        let (fragment, image) = match environment.panorama {
            Some(panorama) => ("sky.panorama", panorama),
            None => ("sky.cube", environment.filtered),
        };
        let sampler = context.gpu.sampler(panorama_sampler())?;
        let bindings = [Binding::Texture(image.view), Binding::Sampler(sampler)];
        let group = self.groups.get(context.gpu, context.slot, SOURCE_LAYOUT, &bindings)?;

        let projection = match view.camera.projection() {
            Projection::Orthographic { .. } => Projection::perspective(ORTHOGRAPHIC_FOV, 1.0),
            converging => converging,
        };
        let extent = surface.desc.extent;
        let ViewVolume { middle, half_size, .. } = projection.volume(extent.aspect_ratio());
        let turn = Quat::from_rotation_y(-view.environment_rotation) * view.camera.rotation();
        let pixel_angle = 2.0 * half_size.y / extent.height as f32;
        let level = (pixel_angle * image.desc.extent.height as f32 / std::f32::consts::PI).log2();
        // `Constants` in `sky.wesl`.
        let constants = [
            (turn * middle.extend(-1.0)).extend(environment.scale * view.environment_gain()),
            (turn * Vec3::X * half_size.x).extend(level.max(0.0)),
            (turn * Vec3::NEG_Y * half_size.y).extend(0.0),
        ];
        let constants = bytemuck::bytes_of(&constants);
        let draw = Fullscreen { name: "sky", fragment, group, constants, blend: Blend::Replace };
        context.script.steps.push(Step::Fullscreen(draw.onto(context.gpu, surface)?));
        Ok(())
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.groups.release(gpu);
    }
}
