//! Ambient occlusion: how much of the sky each opaque surface sees, judged from the camera's depth.
//!
//! It runs before the forward pass, so that it dims the environment's light and nothing else.

use super::PassContext;
use super::attachment::{SlotGroups, SlotImages};
use super::depth::{Casters, DepthMaps};
use super::fullscreen::Fullscreen;
use crate::backend::*;
use crate::render::device::Gpu;
use arrayvec::ArrayVec;
use glam::{Mat4, Vec2, Vec3};

const NAME: &str = "occlusion";

/// The default radius, as a share of the picture's height.
const RADIUS: f32 = 1.0 / 8.0;

/// `Constants` in `occlusion.wesl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Constants {
    to_view: Mat4,
    pixel_size: Vec2,
    radius: f32,
    strength: f32,
}

#[derive(Default)]
pub(super) struct Occlusion {
    depth: DepthMaps,
    /// The noisy estimate, and its average.
    stages: [(SlotImages, SlotGroups); 2],
}

impl Occlusion {
    /// Returns an image of the output's size, ready to be sampled.
    pub(super) fn compile(
        &mut self,
        context: &mut PassContext<'_>,
    ) -> DeviceResult<Option<ViewHandle>> {
        let Some(settings) = context.view.ambient_occlusion else {
            self.release(context.gpu);
            return Ok(None);
        };
        let (extent, lens) = (context.output.extent, context.lens());
        let depth = self.depth.draw(context, NAME, 0..1, extent, Casters::Visible)?;

        let size = Vec2::new(extent.width as f32, extent.height as f32);
        let to_clip = Mat4::from_translation(Vec3::new(-1.0, 1.0, 0.0))
            * Mat4::from_scale((Vec2::new(2.0, -2.0) / size).extend(1.0));
        let projection = context.view.camera.projection().matrix(extent.aspect_ratio());
        let pixel = 2.0 * lens.half_size.y / size.y;
        let constants = Constants {
            to_view: projection.as_dmat4().inverse().as_mat4() * to_clip,
            pixel_size: pixel * if lens.perspective { Vec2::Y } else { Vec2::X },
            radius: settings.radius.unwrap_or(-RADIUS * size.y),
            strength: settings.strength,
        };
        let constants = bytemuck::bytes_of(&constants);

        // Each stage reads the depth and the stages before it.
        const LAYOUT: BindLayout = &[BindingKind::Texture; 2];
        let (mut inputs, mut last) = (ArrayVec::<_, 2>::new(), depth);
        for ((images, groups), fragment) in
            self.stages.iter_mut().zip(["occlusion.estimate", "occlusion.average"])
        {
            inputs.push(Binding::Texture(last));
            let desc =
                ImageDesc::flat(NAME, extent, Format::R8Unorm, ImageUsage::DRAWN_AND_SAMPLED);
            let image = images.get(context.gpu, context.slot, desc)?;
            let group = groups.get(context.gpu, context.slot, &LAYOUT[..inputs.len()], &inputs)?;
            let draw = Fullscreen { name: NAME, fragment, group, constants, blend: Blend::Replace };
            let pass = draw.onto(context.gpu, image.into())?;
            context.script.draw_to_sample(pass, image, ImageState::Unused);
            last = image.view;
        }
        Ok(Some(last))
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        for (images, groups) in &mut self.stages {
            groups.release(gpu);
            images.release(gpu);
        }
        self.depth.release(gpu);
    }
}
