//! Pipelines, checked against their shaders' interfaces and the device's limits.

use super::Device;
use crate::{CallKind, Limit, ShaderMismatch};
use fire_core::backend::*;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) enum Pipeline {
    Graphics(Arc<PipelineDesc>),
    Compute(Arc<ComputePipelineDesc>),
}

impl Pipeline {
    pub(crate) fn shaders(&self) -> impl Iterator<Item = &'static Shader> + use<> {
        let (first, second) = match self {
            Self::Graphics(desc) => (desc.vertex, desc.fragment),
            Self::Compute(desc) => (desc.shader, None),
        };
        std::iter::once(first).chain(second)
    }

    pub(crate) fn layouts(&self) -> &[BindLayout] {
        match self {
            Self::Graphics(desc) => &desc.groups,
            Self::Compute(desc) => &desc.groups,
        }
    }
}

fn is_writable(binding: &ShaderBinding) -> bool {
    matches!(binding.kind, BindingKind::WritableStorage | BindingKind::StorageTexture)
}

/// Whether the module declares the capability `Int64`. Capabilities come first, after a header of five words.
fn has_wide_integers(shader: &Shader) -> bool {
    const CAPABILITY: u32 = 2 << 16 | 17;
    const INT64: u32 = 11;
    let words: &[u32] = bytemuck::cast_slice(shader.code);
    let declared = words[5..].as_chunks().0.iter().take_while(|[first, _]| *first == CAPABILITY);
    declared.into_iter().any(|[_, capability]| *capability == INT64)
}

/// Whether the shader writes each attachment and no other, and integers to just those that hold them.
fn outputs_fit(fragment: &Shader, colors: &[Format]) -> bool {
    let integers = (0..).zip(colors).map(|(at, &it)| u32::from(it == Format::R32Uint) << at);
    (fragment.outputs, fragment.integer_outputs) == ((1 << colors.len()) - 1, integers.sum())
}

impl Device {
    pub(crate) fn create_pipeline(&mut self, desc: &PipelineDesc) -> PipelineHandle {
        let (info, rules, call) = (&self.info, &mut self.violations, CallKind::CreatePipeline);
        let PipelineDesc { vertex, formats, strides, .. } = desc;
        rules.limit(info.sample_counts & formats.samples() != 0, Limit::SampleCount);
        let shaded = desc.fragment.is_some() || formats.colors().is_empty();
        rules.require(shaded, call, "a pipeline that draws colour has a fragment shader");
        let testable = desc.depth == DepthMode::Ignore || formats.depth().is_some();
        rules.require(testable, call, "a pipeline that tests depth has a depth attachment");
        let blendable =
            desc.blend == Blend::Replace || !formats.colors().contains(&Format::R32Uint);
        rules.require(blendable, call, "integers are not blended");

        let streams = vertex.attributes.len();
        let has_strides = strides.is_some() || streams == 0;
        rules.limit(has_strides || info.dynamic_strides, Limit::DynamicStrides);
        let complete = strides.as_ref().is_none_or(|strides| strides.len() == streams);
        rules.require(complete, call, "fixed strides are one for each attribute");

        rules.interface(vertex.stage == ShaderStage::Vertex, vertex, ShaderMismatch::Stage);
        // The state `Storage` does not cover vertex shaders.
        let writes_image = vertex.bindings.iter().any(|it| it.kind == BindingKind::StorageTexture);
        rules.require(!writes_image, call, "a vertex shader writes no image");
        let stores = vertex.bindings.iter().any(is_writable);
        rules.limit(!stores || info.vertex_stores, Limit::VertexStores);
        if let Some(fragment) = desc.fragment {
            rules.interface(
                fragment.stage == ShaderStage::Fragment,
                fragment,
                ShaderMismatch::Stage,
            );
            rules.interface(
                fragment.inputs & !vertex.outputs == 0,
                fragment,
                ShaderMismatch::Inputs,
            );
            rules.interface(
                outputs_fit(fragment, formats.colors()),
                fragment,
                ShaderMismatch::Outputs,
            );
            let stores = fragment.bindings.iter().any(is_writable);
            rules.limit(!stores || info.fragment_stores, Limit::FragmentStores);
            rules.limit(!fragment.by_sample || info.sample_shading, Limit::SampleShading);
        }
        self.add_pipeline(Pipeline::Graphics(Arc::new(desc.clone())), vertex.name)
    }

    pub(crate) fn create_compute_pipeline(&mut self, desc: &ComputePipelineDesc) -> PipelineHandle {
        let shader = desc.shader;
        self.violations.interface(
            shader.stage == ShaderStage::Compute,
            shader,
            ShaderMismatch::Stage,
        );
        let size = shader.workgroup.into_iter().fold(1, u32::saturating_mul);
        self.violations.limit(size <= self.info.max_workgroup_size, Limit::WorkgroupSize);
        self.violations
            .limit(self.info.wide_atomics || !has_wide_integers(shader), Limit::WideAtomics);
        self.add_pipeline(Pipeline::Compute(Arc::new(desc.clone())), shader.name)
    }

    fn add_pipeline(&mut self, pipeline: Pipeline, label: &'static str) -> PipelineHandle {
        self.check_layouts(&pipeline);
        let handle = self.add(PipelineHandle::from_raw, label, 0);
        self.pipelines.insert(handle, pipeline);
        handle
    }

    fn check_layouts(&mut self, pipeline: &Pipeline) {
        use BindingKind::*;
        let (info, rules, layouts) = (&self.info, &mut self.violations, pipeline.layouts());
        // Every stage sees every binding, so all of them count, whether a shader uses them or not.
        let mut limit = |counted: fn(BindingKind) -> bool, most: u32, limit| {
            let all = layouts.iter().copied().flatten().map(|kind| kind.elements());
            let count: u32 = all.filter(|it| counted(it.0)).map(|it| it.1).sum();
            rules.limit(count <= most, limit);
        };
        limit(|it| matches!(it, Texture(_)), info.max_shader_textures, Limit::ShaderTextures);
        let samplers = info.max_shader_samplers;
        limit(|it| matches!(it, Sampler | ComparisonSampler), samplers, Limit::ShaderSamplers);
        let buffers = info.max_shader_storage_buffers;
        limit(|it| matches!(it, Storage | WritableStorage), buffers, Limit::ShaderStorageBuffers);
        for shader in pipeline.shaders() {
            for &ShaderBinding { group, binding, kind, .. } in shader.bindings {
                let declared = layouts.get(group as usize).and_then(|it| it.get(binding as usize));
                rules.interface(
                    declared == Some(&kind),
                    shader,
                    ShaderMismatch::Layout(group, binding),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Format::{R32Uint, Rgba8Unorm};

    #[test]
    fn outputs_match_their_attachments_in_number_and_in_being_integers() {
        let tint = &fire_shaders::modules::GRAPH_TEST_TINT;
        assert!(outputs_fit(tint, &[Rgba8Unorm]));
        for colors in [&[][..], &[R32Uint], &[Rgba8Unorm; 2]] {
            assert!(!outputs_fit(tint, colors), "{colors:?}");
        }
    }
}
