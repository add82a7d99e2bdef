//! Samplers and bind groups.

use super::Device;
use crate::{BindGroup, CallKind, Limit};
use fire_core::backend::*;
use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct Group {
    pub(crate) desc: Arc<BindGroup>,
    /// The step, pipeline and index of its last use. Nothing that it holds changes during a step.
    pub(crate) last_checked: Option<(u64, PipelineHandle, u32)>,
}

impl Device {
    pub(crate) fn create_sampler(&mut self, desc: &SamplerDesc) -> SamplerHandle {
        let allowed = (1..=self.info.max_anisotropy).contains(&desc.anisotropy);
        self.violations.limit(allowed, Limit::Anisotropy);
        let handle = self.add(SamplerHandle::from_raw, "", 0);
        self.samplers.insert(handle, *desc);
        handle
    }

    pub(crate) fn create_group(&mut self, group: BindGroup) -> BindGroupHandle {
        let complete = !group.layout.is_empty() && group.layout.len() == group.bindings.len();
        let rule = "a group has one binding for each entry of a layout that is not empty";
        self.violations.require(complete, CallKind::CreateBindGroup, rule);
        for (kind, binding) in group.layout.iter().zip(&group.bindings) {
            self.check_binding(*kind, binding);
        }
        let handle = self.add(BindGroupHandle::from_raw, group.label, 0);
        self.groups.insert(handle, Group { desc: Arc::new(group), last_checked: None });
        handle
    }

    fn check_binding(&mut self, kind: BindingKind, binding: &Binding) {
        use BindingKind::*;
        let call = CallKind::CreateBindGroup;
        match (kind, binding) {
            (Uniform | Storage | WritableStorage, Binding::Buffer(buffer, range)) => {
                self.holds(*buffer, range, call);
                let aligned = !range.is_empty() && range.start.is_multiple_of(BINDING_ALIGNMENT);
                self.violations.require(aligned, call, "a buffer range is aligned and not empty");
                let (most, limit) = match kind {
                    Uniform => (MAX_UNIFORM_RANGE, Limit::UniformRange),
                    _ => (self.info.max_storage_range, Limit::StorageRange),
                };
                self.violations.limit(range.end.saturating_sub(range.start) <= most, limit);
            }
            (Texture(_) | StorageTexture, Binding::Texture(view)) => {
                if self.exists(*view) && self.exists(self.views[view].range.image) {
                    let usage = self.images[&self.views[view].range.image].usage;
                    let allowed =
                        if kind == StorageTexture { usage.storage } else { usage.sampled };
                    self.violations.require(allowed, call, "an image's usage allows its binding");
                }
            }
            (Sampler | ComparisonSampler, Binding::Sampler(sampler)) => _ = self.exists(*sampler),
            (StorageArray | TextureArray | SamplerArray, Binding::Array(elements)) => {
                let (kind, room) = kind.elements();
                self.violations.limit(self.info.bindless, Limit::Bindless);
                self.violations.require(elements.len() <= room as usize, call, "an array has room");
                elements.iter().for_each(|element| self.check_binding(kind, element));
            }
            _ => _ = self.violations.require(false, call, "each binding is of its layout's kind"),
        }
    }
}
