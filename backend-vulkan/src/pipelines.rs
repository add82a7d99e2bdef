//! Graphics pipelines, with their layouts and shader modules.

use crate::bindings::Bindings;
use crate::convert::{PassFormats, SHADER_STAGES};
use crate::device::Device;
use crate::error::{failure, unsupported};
use crate::pinned_branches::pin_branches;
use ash::vk;
use fire_core::Topology;
use fire_core::backend::*;
use rustc_hash::FxHashMap;
use std::ptr;
use std::sync::Arc;

/// What a [`PipelineHandle`] points to, so that a recorder needs no table.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pipeline {
    pub(crate) raw: vk::Pipeline,
    pub(crate) layout: vk::PipelineLayout,
    /// Whether it reads vertex streams, and so takes their strides as dynamic state.
    pub(crate) reads_streams: bool,
}

impl Pipeline {
    fn into_handle(self) -> PipelineHandle {
        PipelineHandle::from_raw(Box::into_raw(Box::new(self)).expose_provenance() as u64)
    }

    pub(crate) fn pointer(handle: PipelineHandle) -> *mut Self {
        ptr::with_exposed_provenance_mut(handle.raw() as usize)
    }
}

pub(crate) struct Pipelines {
    layouts: FxHashMap<[BindLayout; MAX_BIND_GROUPS], vk::PipelineLayout>,
    modules: FxHashMap<ShaderName, vk::ShaderModule>,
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
        let mut stages = vec![self.stage(vk::ShaderStageFlags::VERTEX, desc.vertex)?];
        if let Some(fragment) = desc.fragment {
            stages.push(self.stage(vk::ShaderStageFlags::FRAGMENT, fragment)?);
        }
        let (streams, attributes) = vertex_input(desc.attributes)?;
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&streams)
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology(desc.topology)?);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .depth_clamp_enable(desc.depth_clamp)
            .line_width(1.0);
        let formats = PassFormats::new(&desc.formats)?;
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(formats.samples);
        let depth = depth_state(desc.depth)?;
        let blends = vec![blend_state(desc.blend)?; formats.colors.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);

        use vk::DynamicState as State;
        let reads_streams = !streams.is_empty();
        let mut states = vec![State::VIEWPORT, State::SCISSOR, State::CULL_MODE, State::FRONT_FACE];
        // Dynamic strides must be set before a draw, even one that reads no stream.
        states.extend(reads_streams.then_some(State::VERTEX_INPUT_BINDING_STRIDE));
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
        self.device.name(raw, desc.fragment.unwrap_or(desc.vertex));
        Ok(Pipeline { raw, layout, reads_streams }.into_handle())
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
        check_storage_buffers(&groups, self.device.adapter.max_storage_buffers)?;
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
        stage: vk::ShaderStageFlags,
        name: ShaderName,
    ) -> DeviceResult<vk::PipelineShaderStageCreateInfo<'static>> {
        let module = self.module(name)?;
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    }

    fn module(&mut self, name: ShaderName) -> DeviceResult<vk::ShaderModule> {
        if let Some(&module) = self.modules.get(name) {
            return Ok(module);
        }
        let code = fire_shaders::spirv(name)
            .ok_or_else(|| DeviceError::Unsupported(format!("the shader {name:?}")))?;
        let pinned = self.device.adapter.is_old_lavapipe.then(|| pin_branches(code)).flatten();
        let info = vk::ShaderModuleCreateInfo::default().code(pinned.as_deref().unwrap_or(code));
        // SAFETY: the code was validated when it was built, stays valid when pinned, and needs no
        // optional feature.
        let module =
            unsafe { self.device.raw.create_shader_module(&info, None) }.map_err(failure)?;
        self.device.name(module, name);
        self.modules.insert(name, module);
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

/// Vulkan guarantees only four, and a lit, skinned mesh takes six. Every stage sees every binding.
fn check_storage_buffers(groups: &[BindLayout], limit: u32) -> DeviceResult<()> {
    let count = groups.iter().copied().flatten().filter(|&&kind| kind == BindingKind::Storage);
    match count.count() {
        count if count <= limit as usize => Ok(()),
        count => Err(DeviceError::Unsupported(format!("{count} storage buffers in one shader"))),
    }
}

fn vertex_input(
    formats: &[VertexFormat],
) -> DeviceResult<(Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>)>
{
    let describe = |(binding, format): (u32, &VertexFormat)| {
        let (format, stride) = match format {
            VertexFormat::Float2 => (vk::Format::R32G32_SFLOAT, 8),
            VertexFormat::Float3 => (vk::Format::R32G32B32_SFLOAT, 12),
            VertexFormat::Float4 => (vk::Format::R32G32B32A32_SFLOAT, 16),
            other => return Err(unsupported(other)),
        };
        let input_rate = vk::VertexInputRate::VERTEX;
        Ok((
            vk::VertexInputBindingDescription { binding, stride, input_rate },
            vk::VertexInputAttributeDescription { location: binding, binding, format, offset: 0 },
        ))
    };
    (0..).zip(formats).map(describe).collect()
}

fn topology(topology: Topology) -> DeviceResult<vk::PrimitiveTopology> {
    Ok(match topology {
        Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
        Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
        Topology::Points => vk::PrimitiveTopology::POINT_LIST,
        other => return Err(unsupported(other)),
    })
}

fn depth_state(mode: DepthMode) -> DeviceResult<vk::PipelineDepthStencilStateCreateInfo<'static>> {
    let (test, write) = match mode {
        DepthMode::Ignore => (false, false),
        DepthMode::Test => (true, false),
        DepthMode::TestAndWrite => (true, true),
        other => return Err(unsupported(other)),
    };
    Ok(vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(test)
        .depth_write_enable(write)
        .depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL))
}

fn blend_state(blend: Blend) -> DeviceResult<vk::PipelineColorBlendAttachmentState> {
    let destination = match blend {
        Blend::Replace => vk::BlendFactor::ZERO,
        Blend::Premultiplied => vk::BlendFactor::ONE_MINUS_SRC_ALPHA,
        Blend::Add => vk::BlendFactor::ONE,
        other => return Err(unsupported(other)),
    };
    Ok(vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(blend != Blend::Replace)
        .src_color_blend_factor(vk::BlendFactor::ONE)
        .dst_color_blend_factor(destination)
        .color_blend_op(vk::BlendOp::ADD)
        .src_alpha_blend_factor(vk::BlendFactor::ONE)
        .dst_alpha_blend_factor(destination)
        .alpha_blend_op(vk::BlendOp::ADD)
        .color_write_mask(vk::ColorComponentFlags::RGBA))
}

#[cfg(test)]
mod tests {
    use super::*;
    use BindingKind::{Storage, Uniform};

    #[test]
    fn storage_buffers_count_across_groups() {
        let groups: [BindLayout; 3] = [&[Uniform, Storage, Storage, Storage], &[], &[Storage; 2]];
        assert_eq!(check_storage_buffers(&groups, 5), Ok(()));
        assert!(matches!(check_storage_buffers(&groups, 4), Err(DeviceError::Unsupported(_))));
    }
}
