//! Samplers, bind groups and pipelines.

use super::Device;
use crate::{BindGroup, CallKind, Limit};
use fire_core::backend::*;
use std::sync::Arc;

const MAX_UNIFORM_RANGE: u64 = 16 << 10;

#[derive(Debug)]
pub(crate) struct Group {
    pub(crate) desc: Arc<BindGroup>,
    /// The last pass that drew with it. Nothing that it holds can change during a pass.
    pub(crate) checked_in_pass: u64,
}

impl Device {
    pub(crate) fn create_sampler(&mut self, desc: &SamplerDesc) -> SamplerHandle {
        let allowed = (1..=self.info.max_anisotropy).contains(&desc.anisotropy);
        self.violations.limit(allowed, Limit::Anisotropy);
        self.add(SamplerHandle::from_raw, "", 0)
    }

    pub(crate) fn create_group(&mut self, group: BindGroup) -> BindGroupHandle {
        let complete = !group.layout.is_empty() && group.layout.len() == group.bindings.len();
        let rule = "a group has one binding for each entry of a layout that is not empty";
        self.violations.require(complete, CallKind::CreateBindGroup, rule);
        for (kind, binding) in group.layout.iter().zip(&group.bindings) {
            self.check_binding(*kind, binding);
        }
        let handle = self.add(BindGroupHandle::from_raw, group.label, 0);
        self.groups.insert(handle, Group { desc: Arc::new(group), checked_in_pass: 0 });
        handle
    }

    fn check_binding(&mut self, kind: BindingKind, binding: &Binding) {
        let call = CallKind::CreateBindGroup;
        match (kind, binding) {
            (BindingKind::Uniform | BindingKind::Storage, Binding::Buffer(buffer, range)) => {
                self.holds(*buffer, range, call);
                let aligned = !range.is_empty() && range.start.is_multiple_of(BINDING_ALIGNMENT);
                self.violations.require(aligned, call, "a buffer range is aligned and not empty");
                let (most, limit) = match kind {
                    BindingKind::Uniform => (MAX_UNIFORM_RANGE, Limit::UniformRange),
                    _ => (self.info.max_storage_range, Limit::StorageRange),
                };
                self.violations.limit(range.end.saturating_sub(range.start) <= most, limit);
            }
            (BindingKind::Texture, Binding::Texture(view)) => {
                if self.exists(*view) && self.exists(self.views[view].image) {
                    let sampled = self.images[&self.views[view].image].usage.sampled;
                    self.violations.require(sampled, call, "a texture's image can be sampled");
                }
            }
            (BindingKind::Sampler, Binding::Sampler(sampler)) => _ = self.exists(*sampler),
            _ => _ = self.violations.require(false, call, "each binding is of its layout's kind"),
        }
    }

    pub(crate) fn create_pipeline(&mut self, desc: &PipelineDesc) -> PipelineHandle {
        let (info, rules, call) = (&self.info, &mut self.violations, CallKind::CreatePipeline);
        let count = |kind| desc.groups.iter().copied().flatten().filter(|it| **it == kind).count();
        let most = count(BindingKind::Texture).max(count(BindingKind::Sampler));
        rules.limit(most <= info.max_shader_textures as usize, Limit::ShaderTextures);
        rules.limit(!desc.depth_clamp || info.depth_clamp, Limit::DepthClamp);
        rules.limit(info.sample_counts & desc.formats.samples() != 0, Limit::SampleCount);
        let shaded = desc.fragment.is_some() || desc.formats.colors().is_empty();
        rules.require(shaded, call, "a pipeline that draws colour has a fragment shader");
        let testable = desc.depth == DepthMode::Ignore || desc.formats.depth().is_some();
        rules.require(testable, call, "a pipeline that tests depth has a depth attachment");
        let handle = self.add(PipelineHandle::from_raw, desc.vertex, 0);
        self.pipelines.insert(handle, Arc::new(desc.clone()));
        handle
    }
}
