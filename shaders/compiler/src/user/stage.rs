//! From one entry point of a guarded module to SPIR-V.

use super::Result;
use super::link::Linked;
use crate::reflect::{Entry, Locations, binding_kind, is_resource};
use crate::{sample_mask, spirv};
use naga::back::spv;
use naga::proc::BoundsCheckPolicy;
use naga::valid::{ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, GlobalVariable, Handle, ResourceBinding, ShaderStage};

#[derive(PartialEq)]
pub(super) struct Stage {
    pub(super) stage: ShaderStage,
    pub(super) words: Vec<u32>,
    /// With its kind and its fewest bytes.
    pub(super) bindings: Vec<(ResourceBinding, &'static str, u32)>,
    pub(super) constant_bytes: u32,
    pub(super) locations: Locations,
    pub(super) by_sample: bool,
    pub(super) workgroup: [u32; 3],
}

impl Linked {
    /// The buffers, images and samplers that any entry point uses.
    pub(super) fn used_resources(&self, info: &ModuleInfo) -> Vec<Handle<GlobalVariable>> {
        let entries = 0..self.module.entry_points.len();
        let is_used = |it: Handle<GlobalVariable>| {
            entries.clone().any(|at| !info.get_entry_point(at)[it].is_empty())
        };
        let globals = self.module.global_variables.iter();
        globals
            .filter(|(it, global)| is_resource(global.space) && is_used(*it))
            .map(|it| it.0)
            .collect()
    }

    pub(super) fn kind_of(&self, handle: Handle<GlobalVariable>) -> &'static str {
        let global = &self.module.global_variables[handle];
        binding_kind(global.space, &self.module.types[global.ty].inner)
            .expect("inputs were checked")
    }

    /// Gives these resources their numbers, and writes each entry point.
    pub(super) fn stages(
        &mut self,
        numbers: &[(Handle<GlobalVariable>, ResourceBinding)],
    ) -> Result<Vec<Stage>> {
        for (handle, global) in self.module.global_variables.iter_mut() {
            // The validator wants a number even for what the writer leaves out.
            let unused = ResourceBinding { group: 3, binding: handle.index() as u32 };
            let number = numbers.iter().find(|it| it.0 == handle).map_or(unused, |it| it.1);
            global.binding = is_resource(global.space).then_some(number);
        }
        self.module.entry_points.iter_mut().for_each(|entry| entry.name = "main".to_owned());
        let mut validator = Validator::new(ValidationFlags::all(), spirv::CAPABILITIES);
        let info = validator.validate(&self.module).map_err(|error| self.invalid(&error))?;
        (0..self.module.entry_points.len()).map(|at| self.stage(at, &info)).collect()
    }

    fn stage(&self, index: usize, info: &ModuleInfo) -> Result<Stage> {
        let (module, entry) = (&self.module, &self.module.entry_points[index]);
        let only =
            spv::PipelineOptions { shader_stage: entry.stage, entry_point: "main".to_owned() };
        let write = |policy| {
            let mut options = spirv::writer_options();
            options.flags |= spv::WriterFlags::FORCE_POINT_SIZE;
            options.bounds_check_policies.buffer = policy;
            options.bounds_check_policies.image_load = BoundsCheckPolicy::ReadZeroSkipWrite;
            spv::write_vec(module, info, &options, Some(&only))
        };
        // A dispatch is rounded up to whole workgroups, so clamping would have the last element
        // written twice. But naga can only clamp the index of an atomic operation.
        let words = match write(BoundsCheckPolicy::ReadZeroSkipWrite) {
            Err(spv::Error::FeatureNotImplemented(_)) => write(BoundsCheckPolicy::Restrict),
            written => written,
        };
        let words = words.map_err(|error| self.fallback.error(error.to_string()))?;

        let (mut bindings, mut constant_bytes) = (Vec::new(), 0);
        for (handle, global) in module.global_variables.iter() {
            let size = || module.types[global.ty].inner.size(module.to_ctx());
            match (global.space, global.binding) {
                _ if info.get_entry_point(index)[handle].is_empty() => {}
                (AddressSpace::Immediate, _) => constant_bytes = size(),
                (AddressSpace::Handle, Some(at)) => bindings.push((at, self.kind_of(handle), 0)),
                (_, Some(at)) => bindings.push((at, self.kind_of(handle), size())),
                _ => {}
            }
        }
        let reflected = Entry { module, entry };
        Ok(Stage {
            stage: entry.stage,
            words: sample_mask::as_array(&words),
            bindings,
            constant_bytes,
            locations: reflected.locations().map_err(|it| self.fallback.error(it.to_string()))?,
            by_sample: reflected.runs_by_sample(),
            workgroup: entry.workgroup_size,
        })
    }
}
