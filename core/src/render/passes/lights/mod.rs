//! Punctual lights, as the first bindings of the forward pass's group.

use super::PassContext;
use super::attachment::SlotImages;
use crate::backend::*;
use crate::render::Error;
use crate::render::device::{Gpu, HostBuffer};
use crate::render::input::Step;
use crate::render::target::SLOTS;
use crate::{Filter, LightKind, Sampler, Wrap};
use glam::{Vec3, Vec4};

/// What `lights.wesl` declares.
pub(super) const LIGHT_BINDINGS: [BindingKind; 6] = {
    use BindingKind::*;
    [Uniform, Storage, Storage, Texture, Sampler, Texture]
};

/// `Light` in `lights.wesl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct LightRecord {
    position: Vec4,
    color: Vec4,
    cone: Vec4,
    shadows: [u32; 4],
}

#[derive(Default)]
pub(super) struct Lights {
    records: Vec<LightRecord>,
    buffers: [[HostBuffer; 3]; SLOTS],
    no_shadows: SlotImages,
    no_occlusion: SlotImages,
}

impl Lights {
    /// Call it before the forward pass, and only if that draws something lit. The bindings stay
    /// equal from one use of a slot to the next, until something grows.
    pub(super) fn compile(
        &mut self,
        context: &mut PassContext<'_>,
    ) -> Result<[Binding; LIGHT_BINDINGS.len()], Error> {
        let (gpu, eye) = (&mut *context.gpu, context.view.camera.position());
        self.records.clear();
        for (slot, light) in context.draws.scene().shining_lights() {
            let world = context.draws.world_at(slot);
            let back = Vec3::from(world.z_axis).normalize_or(Vec3::Z);
            let from_eye = (Vec3::from(world.translation) - eye).extend(1.0);
            let range = light.range.map_or(0.0, |range| range.powi(-2));
            let (position, range, cone) = match light.kind {
                LightKind::Directional => (back.extend(0.0), 0.0, Vec4::W),
                LightKind::Point => (from_eye, range, Vec4::W),
                LightKind::Spot { inner_angle, outer_angle } => {
                    let width = (inner_angle.cos() - outer_angle.cos()).max(0.001);
                    (from_eye, range, back.extend(-outer_angle.cos()) / width)
                }
            };
            let color = (light.color * light.intensity).extend(range);
            self.records.push(LightRecord { position, color, cone, shadows: [0; 4] });
        }
        let [lighting, lights, clusters] = &mut self.buffers[context.slot];
        lighting.reserve(gpu, "lighting", 16)?;
        lights.reserve(gpu, "lights", size_of_val(&self.records[..]) as u64)?;
        clusters.reserve(gpu, "light clusters", 4)?;
        lighting.map(gpu, 4).copy_from_slice(&[self.records.len() as u32, 0, 0, 0]);
        lights.map(gpu, self.records.len()).copy_from_slice(&self.records);

        let mut stand_in = |images: &mut SlotImages, format, layers| {
            let desc = ImageDesc::flat("stand-in", Extent::new(1, 1), format, ImageUsage::TEXTURE);
            let image = images.get(gpu, context.slot, ImageDesc { layers, ..desc })?;
            let transition = image.whole().transition(ImageState::Unused, ImageState::Sampled);
            context.script.steps.push(Step::Transition(transition));
            DeviceResult::Ok(Binding::Texture(image.view))
        };
        let shadows = stand_in(&mut self.no_shadows, Format::Depth16, 2)?;
        let occlusion = stand_in(&mut self.no_occlusion, Format::R8Unorm, 1)?;
        let sampler = Sampler::new(Filter::Linear, None, Wrap::ClampToEdge);
        Ok([
            Binding::Buffer(lighting.handle(), 0..16),
            lights.storage_binding(gpu),
            clusters.storage_binding(gpu),
            shadows,
            Binding::Sampler(gpu.sampler(SamplerDesc { sampler, anisotropy: 1, compare: true })?),
            occlusion,
        ])
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.buffers.iter_mut().flatten().for_each(|buffer| buffer.release(gpu));
        self.no_shadows.release(gpu);
        self.no_occlusion.release(gpu);
    }
}
