//! From a user's call to a program of the graph's, with all that fire binds for it.

use super::scene::upload_camera;
use super::{Blending, Call, Graph, Pass, UserPasses};
use crate::backend::SamplerDesc;
use crate::render::graph::{self, Bindable, Binder, Buffer};
use crate::render::programs::CallData;
use crate::render::shader::Variant;
use crate::{Background, Extent, Filter, Sampler, Wrap};
use fire_shaders::user::{BUILT_INS, MAX_RESOURCES, UserProgram};
use glam::Vec3;

/// In the order of [`BUILT_INS`].
#[derive(Clone, Copy)]
pub(super) enum BuiltIn {
    Camera,
    Call,
    Parameters,
    Faults,
    SceneColor,
    SceneDepth,
    LinearSampler,
    NearestSampler,
    RepeatSampler,
}

impl BuiltIn {
    const ALL: [Self; BUILT_INS.len()] = {
        use BuiltIn::*;
        [
            Camera,
            Call,
            Parameters,
            Faults,
            SceneColor,
            SceneDepth,
            LinearSampler,
            NearestSampler,
            RepeatSampler,
        ]
    };

    /// Absent unless it is one.
    fn sampler<'g>(self) -> Bindable<'g> {
        let (filter, wrap) = match self {
            Self::LinearSampler => (Filter::Linear, Wrap::ClampToEdge),
            Self::NearestSampler => (Filter::Nearest, Wrap::ClampToEdge),
            Self::RepeatSampler => (Filter::Linear, Wrap::Repeat),
            _ => return Bindable::ABSENT,
        };
        let sampler = Sampler::new(filter, Some(filter), wrap);
        SamplerDesc { sampler, anisotropy: 1, compare: false }.into()
    }

    pub(super) fn is_used_by(self, program: &UserProgram) -> bool {
        program.variants[0].fields.contains(&(self as u8))
    }
}

/// What becomes of a fragment function's result.
#[derive(Clone, Copy)]
pub(super) enum Output {
    /// It is stored as it is.
    Data,
    Light(Blending),
}

pub(super) struct Bound<'g> {
    pub(super) variant: &'static Variant,
    built_in: [Bindable<'g>; BUILT_INS.len()],
    pub(super) own: [Bindable<'g>; MAX_RESOURCES],
}

/// What the shaders of users' materials may use, besides all that their pass binds.
pub(crate) type MaterialBindings<'g> = [Bindable<'g>; BUILT_INS.len()];

impl UserPasses<'_> {
    /// `None` if the scene has no such material, or if the graph has failed.
    pub(crate) fn bind_materials<'g>(
        &mut self,
        graph: &mut graph::Graph<'g>,
        extent: Extent,
        programs: impl Iterator<Item = &'static UserProgram>,
    ) -> Option<MaterialBindings<'g>> {
        let mut programs = programs.peekable();
        programs.peek()?;
        let (faults, fault) = self.faults.add(graph, programs.filter(|it| !it.loops.is_empty()))?;
        let (time, loop_budget) = (self.view.time, Pass::DEFAULT_LOOP_BUDGET);
        let data = CallData { time, loop_budget, fault, ..bytemuck::Zeroable::zeroed() };
        Some(BuiltIn::ALL.map(|which| match which {
            BuiltIn::Camera => (&upload_camera(graph, self.view, extent)).into(),
            BuiltIn::Call => (&graph.upload("a call's data", 1, |rows| rows[0] = data)).into(),
            BuiltIn::Faults => (&faults).into(),
            other => other.sampler(),
        }))
    }
}

impl<'g> Graph<'_, 'g> {
    /// `None` if the graph has failed. `program` is what [`Call::checked`] gave.
    pub(super) fn bind(
        &mut self,
        program: &'static UserProgram,
        call: &Call<'g>,
        output: Output,
    ) -> Option<Bound<'g>> {
        let faults = match BuiltIn::Faults.is_used_by(program) {
            true => Some(self.faults.add(self.graph, [program])?),
            false => None,
        };
        let built_in = BuiltIn::ALL.map(|which| match which {
            _ if !which.is_used_by(program) => Bindable::ABSENT,
            BuiltIn::Camera => (&self.scene.camera.camera).into(),
            BuiltIn::Call => (&self.call_data(output, faults.as_ref().map_or(0, |it| it.1))).into(),
            BuiltIn::Parameters => {
                let bytes = &call.parameters[..program.parameter_bytes as usize];
                (&self.graph.upload("parameters", bytes.len(), |to| to.copy_from_slice(bytes)))
                    .into()
            }
            BuiltIn::Faults => faults.as_ref().map_or(Bindable::ABSENT, |it| (&it.0).into()),
            BuiltIn::SceneColor => self.scene.color_copy(self.graph).into(),
            BuiltIn::SceneDepth => self.scene.depth_copy(self.graph),
            sampler => sampler.sampler(),
        });
        Some(Bound { variant: &program.variants[0], built_in, own: call.resources })
    }

    pub(super) fn call_data(&mut self, output: Output, fault: u32) -> Buffer<'g> {
        // Added light covers the background as far as it is bright, so that it is tone-mapped and
        // blooms. Over nothing, an alpha above 1 would be taken for the mark of an unlit surface.
        let is_over_nothing =
            self.view.background == Background::Transparent && self.scene.unlit_alpha > 1.0;
        let alpha_weights = match output {
            Output::Data | Output::Light(Blending::Alpha) => Vec3::X,
            Output::Light(Blending::Additive) if is_over_nothing => Vec3::Y / 8192.0,
            Output::Light(Blending::Additive) => Vec3::Y,
            Output::Light(Blending::Opaque) => Vec3::Z,
        };
        let data = CallData {
            alpha_weights,
            premultiply: matches!(output, Output::Light(Blending::Alpha | Blending::Additive))
                .into(),
            time: self.view.time,
            delta_time: self.step.delta_time,
            step_count: self.step.count,
            loop_budget: self.loop_budget,
            fault,
            unlit_alpha: self.scene.unlit_alpha,
            ..bytemuck::Zeroable::zeroed()
        };
        self.graph.upload("a call's data", 1, |rows| rows[0] = data)
    }
}

impl<'g> graph::Program<'g> for Bound<'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        self.built_in.iter().chain(&self.own).for_each(|resource| to.any(*resource));
    }
}

impl<'g> graph::Fullscreen<'g> for Bound<'g> {
    fn variant(&self) -> &'static Variant {
        self.variant
    }
}

impl<'g> graph::Compute<'g> for Bound<'g> {
    fn key(&self) -> (&'static str, usize) {
        (self.variant.stages[0].name, 0)
    }

    fn variant(&self) -> &'static Variant {
        self.variant
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_ins_are_in_the_order_of_their_names() {
        let names = [
            "camera",
            "call",
            "parameters",
            "faults",
            "color",
            "depth",
            "linear",
            "nearest",
            "repeat",
        ];
        for (which, name) in BuiltIn::ALL.into_iter().zip(names) {
            assert!(BUILT_INS[which as usize].contains(name), "{name}");
        }
    }
}
