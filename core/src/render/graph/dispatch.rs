//! Compute passes.

use super::script::{Step, Workgroups};
use super::{Bindable, Buffer, Compute, Graph};
use crate::backend::{BindGroupHandle, BindLayout, ComputePipelineDesc, Stages};
use fire_shaders::constants::{BINDLESS_GROUP, MATERIAL_GROUP};
use fire_shaders::user::UserProgram;

/// What a compute shader that works on the scene needs besides its program's inputs.
#[derive(Clone, Copy, Default)]
pub(crate) struct SceneState<'a, 'g> {
    /// As in `features.wesl`.
    pub(crate) features: u32,
    /// The scene's meshes and textures. They are bound only if the variant uses them.
    pub(crate) bindless: Option<(BindLayout, BindGroupHandle)>,
    pub(crate) user: Option<UserMaterial<'a, 'g>>,
}

/// A material whose own form of the program runs in place of fire's.
#[derive(Clone, Copy)]
pub(crate) struct UserMaterial<'a, 'g> {
    pub(crate) program: &'static UserProgram,
    pub(crate) group: (BindLayout, BindGroupHandle),
    /// What it may bind after the resources of the program.
    pub(crate) more: &'a [Bindable<'g>],
}

/// How much a compute pass runs.
#[derive(Clone, Copy)]
pub(crate) enum Launch<'a, 'g> {
    /// At least this many invocations along each axis.
    Invocations([u32; 3]),
    /// As many workgroups as the three words at this byte of the buffer say.
    Indirect(&'a Buffer<'g>, u64),
}

impl<'g> Graph<'g> {
    /// Runs at least this many invocations of the program along each axis.
    pub fn dispatch(
        &mut self,
        name: &'static str,
        program: impl Compute<'g>,
        invocations: [u32; 3],
    ) {
        self.compute(name, &program, SceneState::default(), Launch::Invocations(invocations));
    }

    /// Runs as many workgroups as the three words at byte `offset` of `arguments` say.
    pub fn dispatch_indirect(
        &mut self,
        name: &'static str,
        program: impl Compute<'g>,
        arguments: &Buffer<'g>,
        offset: u64,
    ) {
        self.compute(name, &program, SceneState::default(), Launch::Indirect(arguments, offset));
    }

    pub(crate) fn compute(
        &mut self,
        name: &'static str,
        program: &dyn Compute<'g>,
        SceneState { features, bindless, user }: SceneState<'_, 'g>,
        launch: Launch<'_, 'g>,
    ) {
        let (program_name, index) = program.key();
        let variant = user.map_or(program.variant(), |user| {
            let variant = user.program.variant_for(program_name, index);
            variant.expect("a material is compiled for each variant of its class")
        });
        let shader = variant.stages[0];
        let workgroups = match launch {
            Launch::Indirect(buffer, offset) => {
                Workgroups::Indirect { buffer: buffer.index, offset }
            }
            Launch::Invocations(invocations) => {
                let count =
                    [0, 1, 2].map(|axis| invocations[axis].div_ceil(shader.workgroup[axis]));
                let (most, limit) = (count.into_iter().max(), self.device().max_workgroups);
                let what = "a dispatch's number of workgroups";
                self.check_limit(what, most.unwrap_or(0).into(), limit.into());
                Workgroups::Direct(count)
            }
        };
        let inputs = self.script.take_inputs(program);
        self.script.add_inputs(user.map_or(&[], |it| it.more));
        let [bindless, material] =
            [(BINDLESS_GROUP, bindless), (MATERIAL_GROUP, user.map(|it| it.group))]
                .map(|(index, group)| group.filter(|_| variant.uses_group(index)).unzip());
        let groups =
            [variant.layout, bindless.0.unwrap_or_default(), material.0.unwrap_or_default()];
        let others = [bindless.1, material.1];
        let desc = ComputePipelineDesc { shader, groups, features };
        let Some(pipeline) = self.create(|gpu, pipelines| pipelines.compute(gpu, desc)) else {
            return;
        };
        // Its inputs are new, so its group will be the next.
        let (group, constants) =
            (self.script.group_requests.len() as u32, inputs.constants.clone());
        self.add_pass(name, Step::Dispatch { pipeline, group, others, constants, workgroups });
        self.script.request_group(&inputs, variant, Stages::COMPUTE);
        if let Launch::Indirect(buffer, _) = launch {
            self.script.shape.access_buffer(buffer.index, Stages::COMPUTE, false);
        }
    }
}
