//! Blended surfaces and glass, in the right order at every sample, by depth peeling: Everitt,
//! "Interactive Order-Independent Transparency" (2001).
//!
//! The nearest layers are found one by one from the back, and each is shaded where its depth is the
//! one that was found. So nothing is sorted, memory does not grow with the layers, and glass can be
//! shown all that is behind it. Layers beyond those are merged first, by their mean colour.
//!
//! The device counts the layers, and empties the draws of every pass that no sample needs.

use super::objects::{Objects, Packets, Technique};
use super::{DEPTH, FrameInputs, HDR};
use crate::Topology;
use crate::backend::{Blend, DepthMode, DrawIndexed, Format, ImageDesc};
use crate::render::gpu_scene::{RenderQueue, ShaderKey};
use crate::render::graph::{Buffer, Condition, Graph, Image, RenderPass};
use crate::render::programs::{GateLayers, MergedLayer, MostLayers, Peel, PeelVariant};
use crate::render::visibility::{CAMERA, List};
use fire_shaders::constants::transparency::{LAYER, MERGE, SOLID, UNMERGE};
use glam::Vec3;

/// Which depths a pass keeps: the weights of a depth, of the last layer's, and of the rounding within
/// which the two are one layer's. Depth is reversed: greater is nearer.
const ANY: Vec3 = Vec3::ZERO;
const BEHIND: Vec3 = Vec3::new(-1.0, 1.0, -1.0);
const NOT_BEHIND: Vec3 = Vec3::new(1.0, -1.0, 1.0);
const IN_FRONT: Vec3 = Vec3::new(1.0, -1.0, -1.0);

/// Which of a scene's surfaces a pass shades.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub(super) enum Phase {
    /// Opaque and masked ones, and blended ones where their alpha is 1.
    Solid = SOLID,
    /// Those at the depth that the pass's attachment holds.
    Layer = LAYER,
    /// Adds those in front of that depth to the merged layer, or takes them out again.
    Merge = MERGE,
    Unmerge = UNMERGE,
}

impl Phase {
    pub(super) fn technique<Key>(self, variant: Key, class: ShaderKey) -> Technique<Key> {
        let (blend, depth) = match (self, class.is_blended()) {
            (Self::Solid, _) => return Technique::solid(variant, class),
            (Self::Layer, true) => (Blend::Premultiplied, DepthMode::Equal),
            (Self::Layer, false) => (Blend::Replace, DepthMode::Equal),
            (Self::Merge | Self::Unmerge, _) => (Blend::Add, DepthMode::Test),
        };
        Technique::new(variant, blend, depth).with_labels(class)
    }
}

/// What gives the transparent surfaces their colour.
pub(super) trait Shading<'g> {
    /// Whether surfaces of this class are layers.
    fn is_layer(&self, class: ShaderKey) -> bool;

    /// Fills the pass with the packets of those classes.
    fn draw(&self, pass: RenderPass<'_, 'g>, phase: Phase, packets: Packets<'_, 'g>);

    /// Called before each layer is drawn, with all that is behind it, unless `condition` fails.
    fn before_layer(
        &mut self,
        _: &mut Graph<'g>,
        _behind: &Image<'g>,
        _: Option<Condition<'_, 'g>>,
    ) {
    }
}

/// Draws the layers over `color`, in front of the depths in `opaque`. The last pass that this
/// declares draws into `color`.
pub(super) fn transparent_layers<'g>(
    graph: &mut Graph<'g>,
    frame: &FrameInputs<'_>,
    objects: &Objects<'_, 'g>,
    shading: &mut impl Shading<'g>,
    opaque: &mut Image<'g>,
    color: &mut Image<'g>,
) {
    let (desc, layers) = (color.desc(), frame.view.transparent_layers);
    let (multisampled, samples) = (desc.samples > 1, desc.samples as i32);
    let mut counts = graph.image("layer counts", ImageDesc { format: Format::R8Unorm, ..desc });
    let mut sums = graph.image("merged layers", ImageDesc { format: HDR, ..desc });
    // Each peel gets a new image, which starts empty. The graph gives them the memory of two.
    let next_depths = |graph: &mut Graph<'g>, empty: f32| {
        let mut depths = graph.image("layer depth", ImageDesc { format: DEPTH, ..desc });
        graph.set_clear_value(&mut depths, [empty; 4]);
        depths
    };
    let peeler = Peeler { objects, multisampled };

    let pass = graph.render("count_layers", [(&mut counts).into()]);
    peeler.peel(
        pass,
        shading,
        (opaque, opaque, ANY),
        DepthMode::Ignore,
        Packets::of(&[List::Transparent]),
    );
    let gates = Gates::new(graph, frame, &counts);

    // The depth of the farthest exact layer, where there are more. Elsewhere it stays infinitely far.
    let (beyond, mut last) = (gates.packets(layers), None);
    for _ in 0..layers {
        let mut depths = next_depths(graph, 0.0);
        let bound =
            last.as_ref().map_or((&*opaque, &*opaque, ANY), |last| (&*opaque, last, BEHIND));
        peeler.peel(
            graph.render("peel", [(&mut depths).into()]),
            shading,
            bound,
            DepthMode::TestAndWrite,
            beyond,
        );
        last = Some(depths);
    }
    let mut last = last.expect("a view has at least one layer");

    // A depth test has one side, so the exact layers are added to the sum and taken out again.
    shading.before_layer(graph, color, None);
    shading.draw(graph.render("merge", [(&mut sums).into(), opaque.into()]), Phase::Merge, beyond);
    shading.draw(
        graph.render("merge", [(&mut sums).into(), (&mut last).into()]),
        Phase::Unmerge,
        beyond,
    );
    let (counts, sums) = (Some(&counts), Some(&sums));
    let merged = MergedLayer {
        counts,
        count_samples: counts,
        sums,
        sum_samples: sums,
        samples,
        layers,
        draws: 0,
        multisampled,
    };
    graph.fullscreen_if(
        "merge",
        merged,
        color.into(),
        Blend::Premultiplied,
        gates.condition(layers),
    );

    for layer in 0..layers {
        let mut depths = next_depths(graph, 1.0);
        let bound = (&*opaque, &last, if layer == 0 { NOT_BEHIND } else { IN_FRONT });
        let pass = graph.render("peel", [(&mut depths).into()]);
        peeler.peel(pass, shading, bound, DepthMode::KeepFarthest, gates.packets(layer));
        // Only the merged layer can have been drawn before the first.
        shading.before_layer(
            graph,
            color,
            gates.condition(if layer == 0 { layers } else { layer }),
        );
        let pass = graph.render("transparent", [color.into(), (&mut depths).into()]);
        shading.draw(pass, Phase::Layer, gates.packets(layer));
        last = depths;
    }
}

struct Peeler<'a, 'g> {
    objects: &'a Objects<'a, 'g>,
    multisampled: bool,
}

impl<'g> Peeler<'_, 'g> {
    /// Finds one layer's depths, or counts the layers if the pass ignores depth.
    fn peel(
        &self,
        pass: RenderPass<'_, 'g>,
        shading: &impl Shading<'g>,
        (opaque, last, bound): (&Image<'g>, &Image<'g>, Vec3),
        depth: DepthMode,
        packets: Packets<'_, 'g>,
    ) {
        let (opaque, last, count) = (Some(opaque), Some(last), depth == DepthMode::Ignore);
        let (objects, view) = (&self.objects.tables, CAMERA as u32);
        let program =
            Peel { opaque, last, opaque_samples: opaque, last_samples: last, objects, view, bound };
        self.objects.draw(pass, program, packets, |class| {
            let variant = PeelVariant {
                deformed: class.deformed,
                thin: class.topology != Topology::Triangles,
                multisampled: self.multisampled,
                blended: class.material.queue >= RenderQueue::Blended,
                count,
            };
            let blend = if count { Blend::Add } else { Blend::Replace };
            shading
                .is_layer(class)
                .then(|| Technique::new(variant, blend, depth).with_labels(class))
        });
    }
}

/// Indirect draws for each layer, and last for all beyond the exact ones, which have instances only
/// if some sample has that layer. Without them every pass runs in full, to the same effect.
struct Gates<'g> {
    records: Option<Buffer<'g>>,
    /// One for a full-screen triangle, and one for each transparent draw.
    per_layer: u32,
}

impl<'g> Gates<'g> {
    fn new(graph: &mut Graph<'g>, frame: &FrameInputs<'_>, counts: &Image<'g>) -> Self {
        let Some((list, most_so_far)) = frame.lists.transparent_draws() else {
            return Self { records: None, per_layer: 0 };
        };
        let (desc, layers, draws) =
            (counts.desc(), frame.view.transparent_layers, list.len() as u32);
        let (samples, counts) = (desc.samples as i32, Some(counts));
        let mut most = graph.buffer("the most layers", 4);
        graph.fill(&mut most, 0);
        let program = MostLayers {
            counts,
            count_samples: counts,
            most: &mut most,
            samples,
            layers,
            draws,
            multisampled: samples > 1,
        };
        graph.dispatch("count_layers", program, [desc.extent.width, desc.extent.height, 1]);

        let list = graph
            .upload("the transparent draws", list.len(), |records| records.copy_from_slice(list));
        // Its size changes the graph's shape, so it does not follow what is in view.
        let size = size_of::<DrawIndexed>() * (1 + (layers as usize + 1) * (most_so_far + 1));
        let mut records = graph.buffer("the draws of all layers", size as u64);
        let program = GateLayers {
            found: &most,
            draws_of_a_layer: &list,
            gated: &mut records,
            samples,
            layers,
            draws,
        };
        graph.dispatch("count_layers", program, [draws + 1, layers + 1, 1]);
        Self { records: Some(records), per_layer: draws + 1 }
    }

    fn condition(&self, layer: u32) -> Option<Condition<'_, 'g>> {
        Some(Condition { buffer: self.records.as_ref()?, record: 1 + layer * self.per_layer })
    }

    fn packets(&self, layer: u32) -> Packets<'_, 'g> {
        match self.condition(layer) {
            Some(Condition { buffer, record }) => Packets {
                lists: &[List::TransparentIndirect],
                indirect: Some((buffer, record + 1)),
            },
            None => Packets::of(&[List::Transparent]),
        }
    }
}
