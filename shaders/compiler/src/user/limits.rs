//! Refuses a program that some Vulkan 1.3 device could not take, or that would stall its compiler.

use super::Result;
use super::link::{Linked, is_users};
use super::walk::{callees, functions};
use naga::valid::ModuleInfo;
use naga::{AddressSpace, Binding, BuiltIn, Handle, Interpolation, Sampling, ShaderStage, Span};
use naga::{Type, TypeInner, VectorSize};

const MAX_WORKGROUP_BYTES: u64 = 16 << 10;
const MAX_WORKGROUP_SIZE: [u32; 3] = [1024, 1024, 64];
/// Of one invocation's variables, and of any one value.
const MAX_LOCAL_BYTES: u64 = 32 << 10;
/// Drivers inline every call, so a few lines of calls can ask for billions.
const MAX_INLINED_EXPRESSIONS: u64 = 100_000;
/// Vulkan guarantees 16, and the position takes one.
const MAX_LOCATIONS: u32 = 15;

impl Linked {
    fn size_of(&self, ty: Handle<Type>) -> u64 {
        self.module.types[ty].inner.size(self.module.to_ctx()).into()
    }

    pub(super) fn check_sizes(&self, info: &ModuleInfo) -> Result<()> {
        let (mut private, mut workgroup) = (0, 0);
        for (handle, global) in self.module.global_variables.iter() {
            let refuse =
                |text| Err(self.error(self.module.global_variables.get_span(handle), text));
            match global.space {
                AddressSpace::Private => private += self.size_of(global.ty),
                AddressSpace::WorkGroup => {
                    workgroup += self.size_of(global.ty).next_multiple_of(16)
                }
                AddressSpace::Immediate if is_users(global.name.as_ref()) => {
                    return refuse("make this a parameter: `var<uniform>`");
                }
                _ => {}
            }
            if workgroup > MAX_WORKGROUP_BYTES {
                return refuse("a workgroup may have 16 KiB of memory");
            } else if private > MAX_LOCAL_BYTES {
                return refuse("an invocation may have 32 KiB of variables; use a buffer");
            }
        }
        let entries = (0..self.module.entry_points.len()).map(|at| info.get_entry_point(at));
        let infos = self.module.functions.iter().map(|(handle, _)| &info[handle]).chain(entries);
        // By function, with all that it calls: its expressions, and the bytes of its variables.
        let mut totals: Vec<(u64, u64)> = Vec::new();
        for (function, info) in functions(&self.module).zip(infos) {
            let spans =
                || function.expressions.iter().map(|it| function.expressions.get_span(it.0));
            for ((handle, _), span) in function.expressions.iter().zip(spans()) {
                let size =
                    info[handle].ty.inner_with(&self.module.types).size(self.module.to_ctx());
                if u64::from(size) > MAX_LOCAL_BYTES {
                    return Err(self.error(span, "a value may have 32 KiB; index the buffer"));
                }
            }
            let locals = function.local_variables.iter().map(|(_, it)| self.size_of(it.ty)).sum();
            let own = (function.expressions.len() as u64 + 1, locals);
            let total = callees(&function.body)
                .fold(own, |sum, callee| (sum.0 + totals[callee].0, sum.1 + totals[callee].1));
            let variables = &function.local_variables;
            let largest = variables.iter().max_by_key(|(_, it)| self.size_of(it.ty));
            let largest = largest.map(|(handle, _)| variables.get_span(handle));
            let refuse =
                |text| Err(self.first_place(largest.into_iter().chain(spans())).error(text));
            if total.0 > MAX_INLINED_EXPRESSIONS {
                return refuse("with its calls inlined, this function is too large; use a loop");
            } else if total.1 + private > MAX_LOCAL_BYTES {
                return refuse("an invocation may have 32 KiB of variables; use a buffer");
            }
            totals.push(total);
        }
        Ok(())
    }

    /// What the user's entry points take and give.
    pub(super) fn check_entry_points(&self) -> Result<()> {
        for entry in &self.module.entry_points {
            let refuse = |text: &str| Err(self.fallback.error(text));
            let function = &entry.function;
            let size = entry.workgroup_size;
            if size.iter().zip(MAX_WORKGROUP_SIZE).any(|(size, most)| *size > most) {
                return refuse("a workgroup may be 1024 by 1024 by 64 at most");
            } else if entry.early_depth_test.is_some() {
                return refuse("`@early_depth_test` is not available");
            }
            let inputs = function.arguments.iter().flat_map(|it| self.bound(&it.binding, it.ty));
            let inputs: Vec<_> = inputs.collect();
            let outputs = function.result.iter().flat_map(|it| self.bound(&it.binding, it.ty));
            let outputs: Vec<_> = outputs.collect();
            for (binding, _, span) in inputs.iter().chain(&outputs) {
                check_binding(binding).map_err(|text| self.error(*span, text))?;
            }
            let is_located = |it: &(&Binding, _, _)| matches!(it.0, Binding::Location { .. });
            let is_color = |ty: &TypeInner| {
                *ty == TypeInner::Vector { size: VectorSize::Quad, scalar: naga::Scalar::F32 }
            };
            match (entry.stage, function.result.as_ref()) {
                (ShaderStage::Vertex, _) if inputs.iter().any(is_located) => {
                    return refuse("there are no vertex buffers: index a storage buffer instead");
                }
                (ShaderStage::Fragment, result) => {
                    let at_zero = |it| matches!(it, &Some(Binding::Location { location: 0, .. }));
                    if !result.is_some_and(|it| at_zero(&it.binding) && is_color(outputs[0].1)) {
                        return refuse("a fragment function returns `@location(0) vec4f`");
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The binding and type of an argument or result, or of each member of one.
    fn bound<'a>(
        &'a self,
        binding: &'a Option<Binding>,
        ty: Handle<Type>,
    ) -> Vec<(&'a Binding, &'a TypeInner, Span)> {
        let (types, span) = (&self.module.types, self.module.types.get_span(ty));
        match (binding, &types[ty].inner) {
            (Some(binding), inner) => vec![(binding, inner, Span::UNDEFINED)],
            (None, TypeInner::Struct { members, .. }) => (members.iter())
                .filter_map(|it| Some((it.binding.as_ref()?, &types[it.ty].inner, span)))
                .collect(),
            _ => Vec::new(),
        }
    }
}

fn check_binding(binding: &Binding) -> std::result::Result<(), String> {
    use BuiltIn::*;
    match *binding {
        Binding::BuiltIn(
            Position { .. }
            | VertexIndex
            | InstanceIndex
            | FrontFacing
            | GlobalInvocationId
            | LocalInvocationId
            | LocalInvocationIndex
            | WorkGroupId
            | NumWorkGroups,
        ) => Ok(()),
        Binding::BuiltIn(other) => Err(format!("the built-in {other:?} is not available")),
        Binding::Location { location: MAX_LOCATIONS.., .. } => {
            Err(format!("locations go from 0 to {}", MAX_LOCATIONS - 1))
        }
        Binding::Location { sampling: Some(Sampling::Sample), .. }
        | Binding::Location { interpolation: Some(Interpolation::PerVertex), .. } => {
            Err("this interpolation is not available".to_owned())
        }
        Binding::Location { .. } => Ok(()),
    }
}
