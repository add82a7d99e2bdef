//! Graphics and compute pipelines, with their layouts and shader modules.

use crate::bindings::Bindings;
use crate::convert::{self, PassFormats, SHADER_STAGES};
use crate::device::Device;
use crate::error::failure;
use crate::spirv::without_centroid;
use ash::vk;
use fire_core::backend::*;
use rustc_hash::FxHashMap;
use std::ptr;
use std::sync::Arc;

/// What a [`PipelineHandle`] points to, so that a recorder needs no table.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pipeline {
    pub(crate) raw: vk::Pipeline,
    pub(crate) layout: vk::PipelineLayout,
    pub(crate) bind_point: vk::PipelineBindPoint,
    pub(crate) strides: Strides,
}

/// Where a pipeline gets the strides of its vertex streams.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Strides {
    /// It reads no stream.
    #[default]
    None,
    /// They are part of it.
    Fixed,
    /// They are set while recording.
    Dynamic,
}

impl Pipeline {
    fn into_handle(self) -> PipelineHandle {
        PipelineHandle::from_raw(Box::into_raw(Box::new(self)).expose_provenance() as u64)
    }

    #[inline]
    pub(crate) fn pointer(handle: PipelineHandle) -> *mut Self {
        ptr::with_exposed_provenance_mut(handle.raw() as usize)
    }
}

pub(crate) struct Pipelines {
    layouts: FxHashMap<[BindLayout; MAX_BIND_GROUPS], vk::PipelineLayout>,
    modules: FxHashMap<(&'static Shader, bool), vk::ShaderModule>,
    device: Arc<Device>,
}

impl Pipelines {
    pub(crate) fn new(device: &Arc<Device>) -> Self {
        Self {
            layouts: FxHashMap::default(),
            modules: FxHashMap::default(),
            device: device.clone(),
        }
    }

    pub(crate) fn create(
        &mut self,
        bindings: &mut Bindings,
        desc: &PipelineDesc,
    ) -> DeviceResult<PipelineHandle> {
        let layout = self.layout(bindings, desc.groups)?;
        let mut stages = vec![self.stage(desc.vertex, desc.centroid)?];
        if let Some(fragment) = desc.fragment {
            stages.push(self.stage(fragment, desc.centroid)?);
        }
        let features = desc.features.to_ne_bytes();
        let constants = specialization(&features);
        let stages: Vec<_> = stages.iter().map(|it| it.specialization_info(&constants)).collect();
        let (streams, attributes) = vertex_input(desc);
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&streams)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(convert::topology(desc.topology));
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .depth_bias_enable(desc.depth_bias > 0)
            .depth_bias_constant_factor(DEPTH_BIAS.0 * f32::from(desc.depth_bias))
            .depth_bias_slope_factor(DEPTH_BIAS.1 * f32::from(desc.depth_bias))
            .line_width(1.0);
        let formats = PassFormats::new(&desc.formats);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(formats.samples);
        let depth = depth_state(desc.depth);
        let blends = vec![blend_state(desc.blend); formats.colors.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);

        use vk::DynamicState as State;
        let strides = match desc.strides {
            // Dynamic strides must be set before a draw, even one that reads no stream.
            _ if streams.is_empty() => Strides::None,
            Some(_) => Strides::Fixed,
            None => Strides::Dynamic,
        };
        let mut states = vec![State::VIEWPORT, State::SCISSOR, State::CULL_MODE, State::FRONT_FACE];
        states.extend((strides == Strides::Dynamic).then_some(State::VERTEX_INPUT_BINDING_STRIDE));
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&states);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats.colors)
            .depth_attachment_format(formats.depth);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout)
            .push_next(&mut rendering);

        let no_cache = vk::PipelineCache::null();
        // SAFETY: all that `info` points to is alive, and by the contract it suits the shaders.
        let created = unsafe { self.device.raw.create_graphics_pipelines(no_cache, &[info], None) };
        let raw = created.map_err(|(_, result)| failure(result))?[0];
        self.device.name(raw, desc.fragment.unwrap_or(desc.vertex).name);
        let bind_point = vk::PipelineBindPoint::GRAPHICS;
        Ok(Pipeline { raw, layout, bind_point, strides }.into_handle())
    }

    pub(crate) fn create_compute(
        &mut self,
        bindings: &mut Bindings,
        desc: &ComputePipelineDesc,
    ) -> DeviceResult<PipelineHandle> {
        let layout = self.layout(bindings, desc.groups)?;
        let features = desc.features.to_ne_bytes();
        let constants = specialization(&features);
        let stage = self.stage(desc.shader, false)?.specialization_info(&constants);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        let no_cache = vk::PipelineCache::null();
        // SAFETY: the module and layout are live, and by the contract the layout suits the shader.
        let created = unsafe { self.device.raw.create_compute_pipelines(no_cache, &[info], None) };
        let raw = created.map_err(|(_, result)| failure(result))?[0];
        self.device.name(raw, desc.shader.name);
        let bind_point = vk::PipelineBindPoint::COMPUTE;
        Ok(Pipeline { raw, layout, bind_point, strides: Strides::None }.into_handle())
    }

    pub(crate) fn destroy(&mut self, handle: PipelineHandle) {
        // SAFETY: by the contract, the handle came from `into_handle` and is never used again, and
        // nothing that uses the pipeline is running.
        unsafe {
            let pipeline = Box::from_raw(Pipeline::pointer(handle));
            self.device.raw.destroy_pipeline(pipeline.raw, None);
        }
    }

    fn layout(
        &mut self,
        bindings: &mut Bindings,
        groups: [BindLayout; MAX_BIND_GROUPS],
    ) -> DeviceResult<vk::PipelineLayout> {
        if let Some(&layout) = self.layouts.get(&groups) {
            return Ok(layout);
        }
        let count = groups.iter().rposition(|group| !group.is_empty()).map_or(0, |last| last + 1);
        let sets = groups[..count].iter().map(|group| bindings.set_layout(group));
        let sets: Vec<_> = sets.collect::<Result<_, _>>()?;
        let constants = [vk::PushConstantRange::default()
            .stage_flags(SHADER_STAGES)
            .size(PUSH_CONSTANT_BYTES as u32)];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(&constants);
        // SAFETY: the set layouts are live, and every device has room for these sets and constants.
        let layout =
            unsafe { self.device.raw.create_pipeline_layout(&info, None) }.map_err(failure)?;
        self.layouts.insert(groups, layout);
        Ok(layout)
    }

    fn stage(
        &mut self,
        shader: &'static Shader,
        centroid: bool,
    ) -> DeviceResult<vk::PipelineShaderStageCreateInfo<'static>> {
        let stage = match shader.stage {
            ShaderStage::Vertex => vk::ShaderStageFlags::VERTEX,
            ShaderStage::Fragment => vk::ShaderStageFlags::FRAGMENT,
            ShaderStage::Compute => vk::ShaderStageFlags::COMPUTE,
        };
        let module = self.module(shader, centroid)?;
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    }

    fn module(
        &mut self,
        shader: &'static Shader,
        centroid: bool,
    ) -> DeviceResult<vk::ShaderModule> {
        if let Some(&module) = self.modules.get(&(shader, centroid)) {
            return Ok(module);
        }
        let code = self.device.adapter.quirks.patch_shader(shader);
        let code = if centroid { code } else { without_centroid(&code) };
        let info = vk::ShaderModuleCreateInfo::default().code(&code);
        // SAFETY: the code was validated when it was built, stays valid when patched, and by the contract
        // needs no capability that the device lacks.
        let module =
            unsafe { self.device.raw.create_shader_module(&info, None) }.map_err(failure)?;
        self.device.name(module, shader.name);
        self.modules.insert((shader, centroid), module);
        Ok(module)
    }
}

impl Drop for Pipelines {
    fn drop(&mut self) {
        // SAFETY: by the contract, every pipeline and command buffer has been destroyed.
        unsafe {
            for &layout in self.layouts.values() {
                self.device.raw.destroy_pipeline_layout(layout, None);
            }
            for &module in self.modules.values() {
                self.device.raw.destroy_shader_module(module, None);
            }
        }
    }
}

fn specialization(features: &[u8; 4]) -> vk::SpecializationInfo<'_> {
    const ENTRIES: &[vk::SpecializationMapEntry] =
        &[vk::SpecializationMapEntry { constant_id: 0, offset: 0, size: 4 }];
    vk::SpecializationInfo::default().map_entries(ENTRIES).data(features)
}

/// Each attribute has a stream of its own, numbered by its place in the shader's list.
fn vertex_input(
    desc: &PipelineDesc,
) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
    let describe = |(binding, &VertexAttribute { location, components, .. })| {
        let format = match components {
            2 => vk::Format::R32G32_SFLOAT,
            3 => vk::Format::R32G32B32_SFLOAT,
            _ => vk::Format::R32G32B32A32_SFLOAT,
        };
        let stride = desc.strides.as_ref().map_or(4 * components, |all| all[binding as usize]);
        let input_rate = vk::VertexInputRate::VERTEX;
        (
            vk::VertexInputBindingDescription { binding, stride, input_rate },
            vk::VertexInputAttributeDescription { location, binding, format, offset: 0 },
        )
    };
    (0_u32..).zip(desc.vertex.attributes).map(describe).unzip()
}

fn depth_state(mode: DepthMode) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    use vk::CompareOp as Op;
    let (test, write, compare) = match mode {
        DepthMode::Ignore => (false, false, Op::ALWAYS),
        DepthMode::Test => (true, false, Op::GREATER_OR_EQUAL),
        DepthMode::TestAndWrite => (true, true, Op::GREATER_OR_EQUAL),
        DepthMode::Equal => (true, false, Op::EQUAL),
        DepthMode::KeepFarthest => (true, true, Op::LESS),
    };
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(test)
        .depth_write_enable(write)
        .depth_compare_op(compare)
}

fn blend_state(blend: Blend) -> vk::PipelineColorBlendAttachmentState {
    let destination = match blend {
        Blend::Replace => vk::BlendFactor::ZERO,
        Blend::Premultiplied | Blend::PremultipliedErasing => vk::BlendFactor::ONE_MINUS_SRC_ALPHA,
        Blend::Add => vk::BlendFactor::ONE,
    };
    vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(blend != Blend::Replace)
        .src_color_blend_factor(vk::BlendFactor::ONE)
        .dst_color_blend_factor(destination)
        .color_blend_op(vk::BlendOp::ADD)
        .src_alpha_blend_factor(if blend == Blend::PremultipliedErasing {
            vk::BlendFactor::ZERO
        } else {
            vk::BlendFactor::ONE
        })
        .dst_alpha_blend_factor(destination)
        .alpha_blend_op(vk::BlendOp::ADD)
        .color_write_mask(vk::ColorComponentFlags::RGBA)
}
