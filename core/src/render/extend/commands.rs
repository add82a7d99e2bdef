//! The calls of a user's pass that run a program.
//!
//! A draw or dispatch of zero is declared like any other, and left out only when it is recorded. So
//! frames with and without such work share one plan, and its pipeline is ready when it is needed.

use super::binding::{BuiltIn, Output};
use super::graph::FORMAT;
use super::{Blending, Buffer, Call, Draw, Graph, Image, Point};
use super::{ComputeProgram, DrawProgram, FullscreenProgram};
use crate::backend::{Blend, DepthMode, ImageDesc};
use crate::render::InputError;
use crate::render::graph::{self, Instances, Raster};
use crate::render::programs::{
    CallBindings, ClampIndirect, GuardsBindings, IndirectRule, StoreEffect,
};
use fire_shaders::user::{ProgramKind, UserProgram};
use glam::{UVec3, UVec4};

/// Of one dispatch, and the vertices of one draw. With the loop budget, this bounds its work.
const MAX_INVOCATIONS: u64 = 1 << 26;
const NO_COUNT: u32 = u32::MAX;

impl<'g> Graph<'_, 'g> {
    /// Replaces the scene's colour by what the program gives for each pixel.
    ///
    /// One that reads `scene_color` or `scene_depth` runs once for each sample of a multisampled
    /// scene, so that the edges of objects stay smooth.
    pub fn effect(&mut self, program: impl FullscreenProgram<'g>) {
        self.run_effect(&program.call());
    }

    /// Replaces each pixel of `target` by what the program gives.
    pub fn fullscreen(&mut self, program: impl FullscreenProgram<'g>, target: &mut Image<'g>) {
        self.run_fullscreen(&program.call(), target);
    }

    /// Draws into the scene's colour and depth.
    pub fn draw(&mut self, program: impl DrawProgram<'g>, draw: Draw) {
        self.run_draw(&program.call(), draw, None, None);
    }

    /// The same, with as many instances as the first element of `count` says, up to those of `draw`.
    pub fn draw_indirect(
        &mut self,
        program: impl DrawProgram<'g>,
        draw: Draw,
        count: &Buffer<'g, u32>,
    ) {
        self.run_draw(&program.call(), draw, Some(count), None);
    }

    /// Draws over what `target` holds, with no depth.
    pub fn draw_into(&mut self, program: impl DrawProgram<'g>, draw: Draw, target: &mut Image<'g>) {
        self.run_draw(&program.call(), draw, None, Some(target));
    }

    /// Runs the program this many times along each axis, rounded up to whole workgroups.
    pub fn dispatch(&mut self, program: impl ComputeProgram<'g>, invocations: [u32; 3]) {
        self.run_compute(&program.call(), invocations, None);
    }

    /// The same, as many times as the first three elements of `counts` say, up to `most`. An axis for
    /// which a shorter buffer has no element takes 1.
    pub fn dispatch_indirect(
        &mut self,
        program: impl ComputeProgram<'g>,
        most: [u32; 3],
        counts: &Buffer<'g, u32>,
    ) {
        self.run_compute(&program.call(), most, Some(counts));
    }

    fn run_effect(&mut self, call: &Call<'g>) -> Option<()> {
        let program = self.or_fail(call.checked(ProgramKind::Fullscreen, None))?;
        let samples = self.scene.color.desc().samples;
        // Tone mapping comes before the samples are averaged, so their mean cannot stand for them.
        let scene = [BuiltIn::SceneColor, BuiltIn::SceneDepth];
        let by_sample = samples > 1 && scene.iter().any(|it| it.is_used_by(program));
        let data = CallBindings { call: self.call_data(Output::Data, 0) };
        for sample in 0..if by_sample { samples } else { 1 } {
            self.scene.look_at_sample(by_sample.then_some(sample));
            let bound = self.bind(program, call, Output::Data)?;
            let mut result = self.graph.image("effect", ImageDesc::new(self.extent(), FORMAT));
            self.graph.fullscreen(program.name, bound, &mut result);
            let stored = self.scene.samples_of(self.scene.color);
            let before = self.scene.take_color_copy(self.graph);
            let (first, count) = (stored.start, stored.end - stored.start);
            let store = StoreEffect { color: &result, before: &before, call: &data, first, count };
            self.graph.fullscreen_in_part("store_effect", store, self.scene.color.part(0, 0));
        }
        self.scene.look_at_sample(None);
        Some(())
    }

    fn run_fullscreen(&mut self, call: &Call<'g>, target: &mut Image<'g>) -> Option<()> {
        let program = self.or_fail(call.checked(ProgramKind::Fullscreen, Some(target)))?;
        let bound = self.bind(program, call, Output::Data)?;
        self.graph.fullscreen(program.name, bound, &mut target.inner);
        Some(())
    }

    fn run_draw(
        &mut self,
        call: &Call<'g>,
        Draw { topology, vertices, instances, blending, tests_depth }: Draw,
        count: Option<&Buffer<'g, u32>>,
        target: Option<&mut Image<'g>>,
    ) -> Option<()> {
        let program = self.or_fail(call.checked(ProgramKind::Draw, target.as_deref()))?;
        let total = u64::from(vertices) * u64::from(instances);
        self.or_fail(InputError::check_limit(
            "a draw's number of vertices",
            total,
            MAX_INVOCATIONS,
        ))?;
        let rule = IndirectRule {
            sources: UVec4::new(NO_COUNT, 0, NO_COUNT, NO_COUNT),
            most: UVec4::new(vertices, instances, 0, 0),
            divisors: UVec4::ONE,
            otherwise: UVec4::new(vertices, 0, 0, 0),
        };
        let command = match count {
            Some(count) => Some(self.clamp(program, count, rule)?),
            None => None,
        };
        let instances =
            command.as_ref().map_or(Instances::Direct { vertices, instances }, Instances::Indirect);
        let has_depth =
            tests_depth && target.is_none() && self.scene.point != Point::AfterToneMapping;
        let (blend, depth) = match blending {
            Blending::Opaque => (Blend::Replace, DepthMode::TestAndWrite),
            Blending::Alpha => (Blend::Premultiplied, DepthMode::Test),
            Blending::Additive => (Blend::Add, DepthMode::Test),
        };
        let depth = if has_depth { depth } else { DepthMode::Ignore };
        let is_data = target.is_some() && blending == Blending::Opaque;
        let bound =
            self.bind(program, call, if is_data { Output::Data } else { Output::Light(blending) })?;
        if target.is_none() {
            self.scene.note_written(depth == DepthMode::TestAndWrite);
        }
        let color = target.map_or(&mut *self.scene.color, |image| &mut image.inner);
        let mut pass = match has_depth {
            true => self.graph.render(program.name, [color.into(), self.scene.depth.part(0, 0)]),
            false => self.graph.render(program.name, [color.into()]),
        };
        let raster = Raster { topology, blend, depth, depth_bias: false, centroid: true };
        pass.draw_instances(&bound, bound.variant, raster, instances);
        Some(())
    }

    fn run_compute(
        &mut self,
        call: &Call<'g>,
        most: [u32; 3],
        counts: Option<&Buffer<'g, u32>>,
    ) -> Option<()> {
        let program = self.or_fail(call.checked(ProgramKind::Compute, None))?;
        let (size, device) = (program.variants[0].stages[0].workgroup, self.graph.device());
        let groups = [0, 1, 2].map(|axis| u64::from(most[axis].div_ceil(size[axis])));
        let group_size = size.into_iter().map(u64::from).product();
        let limits = [
            ("a workgroup's number of invocations", group_size, device.max_workgroup_size.into()),
            (
                "a dispatch's number of workgroups",
                groups.into_iter().fold(0, u64::max),
                device.max_workgroups.into(),
            ),
            (
                "a dispatch's number of invocations",
                groups.into_iter().fold(group_size, u64::saturating_mul),
                MAX_INVOCATIONS,
            ),
        ];
        for (what, size, limit) in limits {
            self.or_fail(InputError::check_limit(what, size, limit))?;
        }
        let mut bound = self.bind(program, call, Output::Data)?;
        // An empty buffer's one element must stay zero, so what would be written to it goes elsewhere.
        for (index, input) in program.inputs.iter().enumerate() {
            if call.written_empty & 1 << index != 0 && !most.contains(&0) {
                bound.own[index] = (&self.zeroed_buffer(input.size.into())).into();
            }
        }
        let Some(counts) = counts else {
            self.graph.dispatch(program.name, bound, most);
            return Some(());
        };
        let rule = IndirectRule {
            sources: UVec4::new(0, 1, 2, NO_COUNT),
            most: UVec3::from(most).extend(0),
            divisors: UVec3::from(size).extend(1),
            otherwise: UVec3::ONE.extend(0),
        };
        let command = self.clamp(program, counts, rule)?;
        self.graph.dispatch_indirect(program.name, bound, &command, 0);
        Some(())
    }

    /// An indirect command that keeps to `rule`, whatever `counts` holds.
    fn clamp(
        &mut self,
        program: &'static UserProgram,
        counts: &Buffer<'g, u32>,
        rule: IndirectRule,
    ) -> Option<graph::Buffer<'g>> {
        let (faults, fault) = self.faults.add(self.graph, [program])?;
        let call = CallBindings { call: self.call_data(Output::Data, fault) };
        let rule = self.graph.upload("an indirect call's limits", 1, |rows| rows[0] = rule);
        let mut command = self.graph.buffer("an indirect command", size_of::<UVec4>() as u64);
        let clamp = ClampIndirect {
            rule: &rule,
            counts: &counts.inner,
            command: &mut command,
            call: &call,
            guards: &mut GuardsBindings { faults },
        };
        self.graph.dispatch("clamp_indirect", clamp, [4, 1, 1]);
        Some(command)
    }
}
