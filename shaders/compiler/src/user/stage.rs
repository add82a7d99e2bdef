//! From one entry point of a guarded module to SPIR-V.

use super::Result;
use super::link::{Linked, PARAMETERS, is_users};
use super::words::{SEPARATOR, written};
use crate::reflect::{Entry, Locations, binding_of, is_resource};
use crate::workgroup;
use crate::{sample_mask, spirv};
use naga::back::spv;
use naga::compact::{KeepUnused, compact};
use naga::proc::BoundsCheckPolicy;
use naga::valid::{ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, EntryPoint, GlobalVariable, Handle, Module, ResourceBinding};
use naga::{ShaderStage, TypeInner};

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

/// What becomes of an index that is out of range.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Checks {
    Pass,
    /// fire's own code counts on clamping. But naga's is unsound for an image's unsigned coordinates,
    /// which only a user may have.
    Material {
        loads_texels: bool,
    },
}

/// With its fewest bytes.
fn kind_of(module: &Module, global: &GlobalVariable) -> (&'static str, u32) {
    binding_of(module, global).expect("inputs were checked")
}

/// Without the padding after their last member.
fn constant_bytes(module: &Module, constants: &GlobalVariable) -> u32 {
    let TypeInner::Struct { members, .. } = &module.types[constants.ty].inner else { return 0 };
    members.last().map_or(0, |it| it.offset + module.types[it.ty].inner.size(module.to_ctx()))
}

impl Linked {
    /// The name by which `fire-shaders` knows a resource of group 0, and its kind.
    pub(super) fn describe(&self, handle: Handle<GlobalVariable>) -> (String, &'static str) {
        let name = self.module.global_variables[handle].name.as_ref();
        let known = match name.map_or("", String::as_str) {
            PARAMETERS => "::parameters".to_owned(),
            own if is_users(name) => written(own).to_owned(),
            ours => ours.trim_start_matches("fire_0_").replace(SEPARATOR, "::"),
        };
        (known, kind_of(&self.module, &self.module.global_variables[handle]).0)
    }

    /// The buffers, images and samplers that any entry point uses. The first one's come first, so
    /// that a vertex shader is the same whichever fragment shader follows it.
    pub(super) fn used_resources(&self, info: &ModuleInfo) -> Vec<Handle<GlobalVariable>> {
        let entries = 0..self.module.entry_points.len();
        let is_used = |it: Handle<GlobalVariable>| {
            entries.clone().any(|at| !info.get_entry_point(at)[it].is_empty())
        };
        let globals = self.module.global_variables.iter();
        let used = globals.filter(|(it, global)| is_resource(global.space) && is_used(*it));
        let mut used: Vec<_> = used.map(|it| it.0).collect();
        used.sort_by_key(|&it| info.get_entry_point(0)[it].is_empty());
        used
    }

    /// Gives these resources their numbers, and writes each entry point.
    pub(super) fn stages(
        &mut self,
        numbers: &[(Handle<GlobalVariable>, ResourceBinding)],
        checks: Checks,
    ) -> Result<Vec<Stage>> {
        for &(handle, number) in numbers {
            self.module.global_variables.get_mut(handle).binding = Some(number);
        }
        let entries = std::mem::take(&mut self.module.entry_points);
        entries.into_iter().map(|entry| self.stage(entry, checks)).collect()
    }

    fn stage(&self, entry: EntryPoint, checks: Checks) -> Result<Stage> {
        // What only the other stage uses would make this one larger, and differ between pipelines.
        let mut module = self.module.clone();
        module.entry_points.push(EntryPoint { name: "main".to_owned(), ..entry });
        compact(&mut module, KeepUnused::No);
        let (module, entry) = (&module, &module.entry_points[0]);
        // A resource that is named but never used has no number.
        let flags = ValidationFlags::all() - ValidationFlags::BINDINGS;
        let info = Validator::new(flags, self.capabilities()).validate(module);
        let info = &info.map_err(|error| self.invalid(&error))?;
        let only =
            spv::PipelineOptions { shader_stage: entry.stage, entry_point: "main".to_owned() };
        let write = |policy| {
            let mut options = spirv::writer_options();
            options.flags |= spv::WriterFlags::FORCE_POINT_SIZE;
            if entry.stage == ShaderStage::Compute {
                options.lang_version = workgroup::SPIRV_VERSION;
            }
            if self.is_our_compute {
                spirv::for_our_compute(&mut options, module);
            }
            if checks == Checks::Pass {
                options.bounds_check_policies.buffer = policy;
            }
            if checks != (Checks::Material { loads_texels: false }) {
                options.bounds_check_policies.image_load = BoundsCheckPolicy::ReadZeroSkipWrite;
            }
            spv::write_vec(module, info, &options, Some(&only))
        };
        // A dispatch is rounded up to whole workgroups, so clamping would have the last element
        // written twice. But naga can only clamp the index of an atomic operation.
        let words = match write(BoundsCheckPolicy::ReadZeroSkipWrite) {
            Err(spv::Error::FeatureNotImplemented(_)) => write(BoundsCheckPolicy::Restrict),
            written => written,
        };
        let words = words.map_err(|error| self.fallback.error(error.to_string()))?;

        let (mut bindings, mut constants) = (Vec::new(), 0);
        for (handle, global) in module.global_variables.iter() {
            match (global.space, global.binding) {
                _ if info.get_entry_point(0)[handle].is_empty() => {}
                (AddressSpace::Immediate, _) => constants = constant_bytes(module, global),
                (_, Some(at)) => {
                    let (kind, size) = kind_of(module, global);
                    bindings.push((at, kind, size));
                }
                _ => {}
            }
        }
        let reflected = Entry { module, entry };
        Ok(Stage {
            stage: entry.stage,
            words: workgroup::without_layouts(&sample_mask::as_array(&words)),
            bindings,
            constant_bytes: constants,
            locations: reflected.locations().map_err(|it| self.fallback.error(it.to_string()))?,
            by_sample: reflected.runs_by_sample(),
            workgroup: entry.workgroup_size,
        })
    }
}
