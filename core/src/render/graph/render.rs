//! Render passes: their attachments, and the draws or lists of packets inside them.

use super::program::Inputs;
use super::script::{AttachmentAccess, Call, DirectDraw, Draws, PacketList, RenderStep, Step};
use super::shape::{ImageAccess, ImageUse};
use super::{Attachment, Bindable, Buffer, Condition, Draw, Graph, Image, Program};
use crate::Topology;
use crate::backend::*;
use crate::render::device::{self, Geometry, PipelineState};
use crate::render::shader::Variant;
use arrayvec::ArrayVec;
use fire_shaders::constants::{DEFORM_GROUP, MATERIAL_GROUP};
use std::borrow::Borrow;

/// The fixed-function state of a draw. The default replaces colours with triangles, and ignores depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Raster {
    /// What the vertices make.
    pub topology: Topology,
    /// How colour is combined.
    pub blend: Blend,
    /// How depth is used.
    pub depth: DepthMode,
    /// Whether triangles win over a face that they lie in.
    pub depth_bias: bool,
    /// Whether the fragment shader's `centroid` inputs are taken there.
    pub centroid: bool,
}

impl Default for Raster {
    fn default() -> Self {
        Self {
            topology: Topology::Triangles,
            blend: Blend::Replace,
            depth: DepthMode::Ignore,
            depth_bias: false,
            centroid: false,
        }
    }
}

/// How one pass draws the packets of one kind of mesh and material.
pub(crate) struct MeshState {
    pub(crate) variant: &'static Variant,
    pub(crate) raster: Raster,
    /// Steps of depth bias, besides the one that `raster` may ask for.
    pub(crate) label_bias: u8,
    /// As in `features.wesl`.
    pub(crate) features: u32,
    /// Whether back faces are dropped where the material is not double-sided.
    pub(crate) culls: bool,
    pub(crate) geometry: Geometry,
    /// Each is bound only if the variant uses it.
    pub(crate) mesh_group: (BindLayout, BindGroupHandle),
    pub(crate) material_layout: BindLayout,
}

/// How many vertices a shader makes up, and how many times.
pub(crate) enum Instances<'a, 'g> {
    Direct {
        vertices: u32,
        instances: u32,
    },
    /// The buffer starts with those two words, and two zeros.
    Indirect(&'a Buffer<'g>),
}

/// A pass that is taking draws. It borrows its attachments, so none of its programs can read them.
pub struct RenderPass<'a, 'g> {
    graph: &'a mut Graph<'g>,
}

impl<'g> Graph<'g> {
    /// Starts a pass that draws into colour attachments, by location, and at most one of depth.
    pub fn render<'a, const N: usize>(
        &'a mut self,
        name: &'static str,
        attachments: [Attachment<'a, 'g>; N],
    ) -> RenderPass<'a, 'g> {
        self.begin_render(name, &attachments, ImageUse::Attachment)
    }

    pub(super) fn begin_render(
        &mut self,
        name: &'static str,
        attachments: &[Attachment<'_, 'g>],
        kind: ImageUse,
    ) -> RenderPass<'_, 'g> {
        let first = &attachments[0];
        let (extent, samples) =
            (first.image.desc.extent.mip(first.level), first.image.desc.samples);
        let mut formats = AttachmentFormats { colors: ArrayVec::new(), depth: None, samples };
        self.script.shape.begin_pass(name);
        let accesses = attachments.iter().map(|&Attachment { ref image, level, layer }| {
            let suits = (image.desc.extent.mip(level), image.desc.samples) == (extent, samples);
            assert!(suits, "the attachments of {name:?} differ in size or samples");
            match image.desc.format {
                depth if depth.is_depth() => formats.depth = Some(depth),
                color => formats.colors.push(color),
            }
            let access = ImageAccess {
                image: image.index,
                levels: level..level + 1,
                layers: layer..layer + 1,
                kind,
            };
            AttachmentAccess { access: self.script.shape.access_image(access), resolve: None }
        });
        let (attachments, next) = (accesses.collect(), self.script.draws.len());
        self.script.steps.push(Step::Render(RenderStep {
            extent,
            formats,
            attachments,
            draws: Draws::Direct(next..next),
        }));
        RenderPass { graph: self }
    }

    /// Whether the image is an attachment of the last pass.
    pub(crate) fn was_last_drawn(&self, image: &Image<'g>) -> bool {
        let Some(Step::Render(step)) = self.script.steps.last() else { return false };
        let accesses = &self.script.shape.image_accesses;
        step.attachments.iter().any(|it| accesses[it.access].image == image.index)
    }

    /// Replaces `destination` by the mean of each pixel's samples in `source`. That is an attachment
    /// of the last pass, which does this as it ends.
    pub fn resolve(&mut self, source: &Image<'g>, destination: &mut Image<'g>) {
        let (shape, steps) = (&mut self.script.shape, &mut self.script.steps);
        let drawn = match steps.last_mut() {
            Some(Step::Render(step)) => step
                .attachments
                .iter_mut()
                .find(|it| shape.image_accesses[it.access].image == source.index),
            _ => None,
        };
        let drawn =
            drawn.filter(|it| it.resolve.is_none()).expect("the last pass drew what is resolved");
        let access = ImageAccess {
            image: destination.index,
            levels: 0..1,
            layers: 0..1,
            kind: ImageUse::Resolve,
        };
        drawn.resolve = Some(shape.access_image(access));
    }
}

impl<'g> RenderPass<'_, 'g> {
    /// As [`Graph::import`].
    pub(crate) fn import(&mut self, image: &device::Image) -> Image<'g> {
        self.graph.import(image)
    }

    /// Draws from `geometry`, which holds 32-bit indices and the vertex streams, inside `scissor`.
    pub fn draw_indexed<P: Draw<'g>>(
        &mut self,
        program: P,
        key: P::Key,
        raster: Raster,
        geometry: (&Buffer<'g>, &[VertexStream]),
        scissor: Rect,
        draw: DrawIndexed,
    ) {
        let inputs = self.graph.script.take_inputs(&program);
        self.draw(inputs, P::variant(key), raster, Some(geometry), scissor, Call::Indexed(draw));
    }

    /// Draws the first `count` [`DrawIndexed`] records of `arguments`.
    #[cfg(feature = "unstable-graph")]
    pub fn draw_indirect<P: Draw<'g>>(
        &mut self,
        program: P,
        key: P::Key,
        raster: Raster,
        geometry: (&Buffer<'g>, &[VertexStream]),
        arguments: &Buffer<'g>,
        count: u32,
    ) {
        let most = self.graph.device().max_indirect_draws;
        self.graph.check_limit(
            "the number of draws in an indirect command",
            count.into(),
            most.into(),
        );
        let (inputs, scissor) =
            (self.graph.script.take_inputs(&program), self.step().extent.into());
        self.graph.script.shape.access_buffer(arguments.index, Stages::DRAW, false);
        let call = Call::Indirect { buffer: arguments.index, records: 0..count };
        self.draw(inputs, P::variant(key), raster, Some(geometry), scissor, call);
    }

    /// Draws vertices that the program makes up from their numbers.
    pub(crate) fn draw_instances(
        &mut self,
        program: &impl Program<'g>,
        variant: &'static Variant,
        raster: Raster,
        instances: Instances<'_, 'g>,
    ) {
        let (inputs, scissor) = (self.graph.script.take_inputs(program), self.area());
        let call = match instances {
            Instances::Direct { vertices, instances } => Call::Instances { vertices, instances },
            Instances::Indirect(buffer) => {
                self.graph.script.shape.access_buffer(buffer.index, Stages::DRAW, false);
                Call::IndirectInstances { buffer: buffer.index }
            }
        };
        self.draw(inputs, variant, raster, None, scissor, call);
    }

    pub(super) fn draw_triangle(
        &mut self,
        inputs: Inputs,
        variant: &'static Variant,
        raster: Raster,
        condition: Option<Condition<'_, 'g>>,
    ) {
        let call = condition.map_or(Call::Vertices(0..3), |Condition { buffer, record }| {
            Call::Indirect { buffer: buffer.index, records: record..record + 1 }
        });
        let (indices, scissor) =
            (condition.map(|it| (it.buffer, &[][..])), self.step().extent.into());
        self.draw(inputs, variant, raster, indices, scissor, call);
    }

    fn draw(
        &mut self,
        inputs: Inputs,
        variant: &'static Variant,
        raster: Raster,
        geometry: Option<(&Buffer<'g>, &[VertexStream])>,
        scissor: Rect,
        call: Call,
    ) {
        let streams = geometry.map_or(&[][..], |(_, streams)| streams);
        let Some(pipeline) = self.pipeline(variant, (raster, 0, 0), [&[], &[]], streams) else {
            return;
        };
        let script = &mut *self.graph.script;
        let geometry = geometry.map(|(buffer, _)| {
            script.shape.access_buffer(buffer.index, Stages::DRAW, false);
            (buffer.index, streams.iter().copied().collect())
        });
        let group = script.request_group(&inputs, variant, Stages::DRAW);
        script.draws.push(DirectDraw {
            pipeline,
            group,
            constants: inputs.constants,
            geometry,
            scissor,
            call,
        });
        if let Draws::Direct(draws) = &mut self.step().draws {
            draws.end += 1;
        }
    }

    /// The whole of its attachments.
    pub(crate) fn area(&mut self) -> Rect {
        self.step().extent.into()
    }

    /// Makes this a pass of packets, which participants record. Each of `lists` is an index into what
    /// will be lent with the script, with its viewport and its program. The programs differ at most
    /// in their constants. `states` has one entry for each pipeline state that the groups name.
    /// Their variants may bind `more`, which follows the resources of the program.
    pub(crate) fn draw_packets<P: Draw<'g>>(
        mut self,
        lists: impl Iterator<Item = (super::ListIndex, Rect, impl Borrow<P>)>,
        (indirect, first_record): (&Buffer<'g>, u32),
        more: &[Bindable<'g>],
        states: impl Iterator<Item = Option<MeshState>>,
    ) {
        let script = &mut *self.graph.script;
        let (first, mut shared) = (script.packet_lists.len(), None);
        for (index, viewport, program) in lists {
            let inputs = script.take_inputs(program.borrow());
            script.add_inputs(more);
            let constants = inputs.constants.clone();
            script.packet_lists.push(PacketList { index, viewport, constants });
            shared.get_or_insert(inputs);
        }
        let (lists, inputs) = (first..script.packet_lists.len(), shared.expect("there is a list"));
        script.shape.access_buffer(indirect.index, Stages::DRAW, false);
        let start = script.pipeline_states.len();
        for state in states {
            let state = state.and_then(|state| self.pipeline_state(&inputs, state));
            self.graph.script.pipeline_states.push(state);
        }
        let states = start..self.graph.script.pipeline_states.len();
        self.step().draws =
            Draws::Packets { lists, states, indirect: (indirect.index, first_record) };
    }

    fn pipeline_state(&mut self, inputs: &Inputs, state: MeshState) -> Option<PipelineState> {
        let MeshState {
            variant,
            raster,
            label_bias,
            features,
            culls,
            geometry,
            mesh_group,
            material_layout,
        } = state;
        let [mesh, material] = [(DEFORM_GROUP, mesh_group.0), (MATERIAL_GROUP, material_layout)]
            .map(|(group, layout)| if variant.uses_group(group) { layout } else { &[] });
        let pipeline = self.pipeline(
            variant,
            (raster, features, label_bias),
            [mesh, material],
            &geometry.streams,
        )?;
        Some(PipelineState {
            pipeline,
            pass_group: self.graph.script.request_group(inputs, variant, Stages::DRAW),
            mesh_group: (!mesh.is_empty()).then_some(mesh_group.1),
            binds_material: !material.is_empty(),
            culls,
            geometry,
        })
    }

    fn pipeline(
        &mut self,
        variant: &Variant,
        (Raster { topology, blend, depth, depth_bias, centroid }, features, label_bias): (
            Raster,
            u32,
            u8,
        ),
        [mesh, material]: [BindLayout; 2],
        streams: &[VertexStream],
    ) -> Option<PipelineHandle> {
        let has_fixed_strides = !self.graph.device().dynamic_strides;
        let desc = PipelineDesc {
            vertex: variant.stages[0],
            fragment: variant.stages.get(1).copied(),
            groups: [variant.layout, mesh, material],
            strides: has_fixed_strides
                .then(|| streams.iter().map(|stream| stream.stride).collect()),
            topology,
            formats: self.step().formats.clone(),
            blend,
            depth,
            depth_bias: u8::from(depth_bias) + label_bias,
            centroid,
            features,
        };
        self.graph.create(|gpu, pipelines| pipelines.graphics(gpu, desc))
    }

    fn step(&mut self) -> &mut RenderStep {
        match self.graph.script.steps.last_mut() {
            Some(Step::Render(step)) => step,
            _ => unreachable!("no other pass can begin while this one borrows the graph"),
        }
    }
}
