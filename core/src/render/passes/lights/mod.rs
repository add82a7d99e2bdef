//! Punctual lights, as the first bindings of the forward pass's group.

mod clusters;

use super::PassContext;
use super::attachment::SlotImages;
use super::shadow::{Lookup, MAX_MAPS, ShadowMaps};
use super::sources::Source;
use crate::backend::*;
use crate::render::device::{Gpu, HostBuffer};
use crate::render::input::Step;
use crate::render::target::SLOTS;
use crate::render::{Error, InputError};
use crate::{Bounds, Filter, LightKind, Sampler, Wrap};
use bytemuck::Zeroable;
use clusters::{Clusters, TILES};
use glam::{Vec2, Vec4};

/// What `lights.wesl` declares.
pub(super) const LIGHT_BINDINGS: [BindingKind; 6] = {
    use BindingKind::*;
    [Uniform, Storage, Storage, Texture, Sampler, Texture]
};

/// With no more lights than this, looking up a cell would cost more than it saves.
const FEW_LIGHTS: usize = 3;

/// `Lighting` in `lights.wesl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Lighting {
    slicing: Vec4,
    tiles_per_pixel: Vec2,
    slice_density: f32,
    global_count: u32,
    has_occlusion: u32,
    shadow_filter_radius: u32,
    shadow_side: f32,
    shadow_edge: f32,
    shadows: [Lookup; MAX_MAPS],
}

/// `Light` in `lights.wesl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct LightRecord {
    position: Vec4,
    color: Vec4,
    cone: Vec4,
    shadows: [u32; 4],
}

impl LightRecord {
    fn new(source: &Source, shadows: std::ops::Range<u32>) -> Self {
        let position = if source.is_directional() {
            source.back.extend(0.0)
        } else {
            source.from_eye.extend(1.0)
        };
        let cone = match source.kind {
            LightKind::Spot { inner_angle, outer_angle } => {
                let width = (inner_angle.cos() - outer_angle.cos()).max(1e-6);
                source.back.extend(-outer_angle.cos()) / width
            }
            _ => Vec4::W,
        };
        let color = source.strength.extend(source.range.powi(-2));
        Self { position, color, cone, shadows: [shadows.start, shadows.end, 0, 0] }
    }
}

#[derive(Default)]
pub(super) struct Lights {
    /// The lights that are in every list, and those that the clusters number.
    global: Vec<LightRecord>,
    local: Vec<LightRecord>,
    clusters: Clusters,
    buffers: [[HostBuffer; 3]; SLOTS],
    no_shadows: SlotImages,
    no_occlusion: SlotImages,
}

impl Lights {
    /// The bindings stay equal from one use of a slot to the next, until something grows.
    pub(super) fn compile(
        &mut self,
        context: &mut PassContext<'_>,
        (sources, bounds): (&[Source], Bounds),
        shadows: Option<ShadowMaps<'_>>,
        occlusion: Option<ViewHandle>,
    ) -> Result<[Binding; LIGHT_BINDINGS.len()], Error> {
        let mut lighting = self.sort(context, (sources, bounds), shadows.as_ref());
        lighting.has_occlusion = occlusion.is_some().into();
        if let Some(maps) = &shadows {
            lighting.shadow_filter_radius = maps.layout.filter_radius;
            lighting.shadow_side = maps.layout.side as f32;
            lighting.shadow_edge = maps.layout.edge();
            lighting.shadows[..maps.lookups.len()].copy_from_slice(maps.lookups);
        }

        let gpu = &mut *context.gpu;
        let [uniform, lights, clusters] = &mut self.buffers[context.slot];
        let count = self.global.len() + self.local.len();
        for (buffer, label, size) in [
            (&mut *uniform, "the lighting", size_of::<Lighting>()),
            (&mut *lights, "the light table", count * size_of::<LightRecord>()),
            (&mut *clusters, "the table of light clusters", 4 * self.clusters.table_length()),
        ] {
            InputError::check_limit(label, size as u64, gpu.info().max_storage_range)?;
            buffer.reserve(gpu, label, size as u64)?;
        }
        uniform.map(gpu, 1)[0] = lighting;
        let (global, local) = lights.map(gpu, count).split_at_mut(self.global.len());
        global.copy_from_slice(&self.global);
        local.copy_from_slice(&self.local);
        let table = self.clusters.table();
        clusters.map(gpu, table.len()).copy_from_slice(table);

        // What the shader declares must be bound, although it is never read.
        let mut or_stand_in =
            |view: Option<ViewHandle>, images: &mut SlotImages, format, layers| {
                if let Some(view) = view {
                    return Ok(Binding::Texture(view));
                }
                let desc =
                    ImageDesc::flat("stand-in", Extent::new(1, 1), format, ImageUsage::TEXTURE);
                let image = images.get(gpu, context.slot, ImageDesc { layers, ..desc })?;
                let transition = image.whole().transition(ImageState::Unused, ImageState::Sampled);
                context.script.steps.push(Step::Transition(transition));
                DeviceResult::Ok(Binding::Texture(image.view))
            };
        let shadows = shadows.map(|maps| maps.view);
        let shadows = or_stand_in(shadows, &mut self.no_shadows, Format::Depth32Float, 2)?;
        let occlusion = or_stand_in(occlusion, &mut self.no_occlusion, Format::R8Unorm, 1)?;
        let sampler = Sampler::new(Filter::Linear, None, Wrap::ClampToEdge);
        Ok([
            Binding::Buffer(uniform.handle(), 0..size_of::<Lighting>() as u64),
            lights.storage_binding(gpu),
            clusters.storage_binding(gpu),
            shadows,
            Binding::Sampler(gpu.sampler(SamplerDesc { sampler, anisotropy: 1, compare: true })?),
            occlusion,
        ])
    }

    /// Puts each light in the clusters or in every list, and returns how the shader finds them.
    fn sort(
        &mut self,
        context: &PassContext<'_>,
        (sources, bounds): (&[Source], Bounds),
        shadows: Option<&ShadowMaps<'_>>,
    ) -> Lighting {
        let lens = context.lens();
        let depths = lens.depths(bounds);
        self.clusters.restart(&lens, depths.unwrap_or((1.0, 2.0)));
        self.global.clear();
        self.local.clear();
        for (index, source) in sources.iter().enumerate() {
            let (center, radius) = source.sphere();
            let clustered = sources.len() > FEW_LIGHTS
                && radius.is_finite()
                && self.clusters.add(&lens, self.local.len() as u32, lens.locate(center), radius);
            let records = if clustered { &mut self.local } else { &mut self.global };
            records.push(LightRecord::new(source, shadows.map_or(0..0, |maps| maps.layers(index))));
        }
        let (slicing, Extent { width, height }) = (self.clusters.slicing, context.output.extent);
        Lighting {
            slicing: (lens.axes.z_axis * slicing.scale).extend(slicing.offset),
            tiles_per_pixel: TILES.as_vec2() / Vec2::new(width as f32, height as f32),
            slice_density: if self.clusters.table_length() == 0 { 0.0 } else { slicing.density },
            global_count: self.global.len() as u32,
            ..Lighting::zeroed()
        }
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.buffers.iter_mut().flatten().for_each(|buffer| buffer.release(gpu));
        self.no_shadows.release(gpu);
        self.no_occlusion.release(gpu);
    }
}
