//! Debug views, which take the place of all shading and draw straight into the output.

use super::objects::{Objects, Packets, SEEN, Technique};
use super::resolve::{multisampled, resolve};
use super::transparency::{Phase, Shading, transparent_layers};
use super::{DEPTH, FrameInputs, HDR};
use crate::backend::{Blend, Extent, ImageDesc};
use crate::render::gpu_scene::{Maps, ShaderKey};
use crate::render::graph::{Graph, Image, RenderPass};
use crate::render::programs::{Debug, DebugMaps, DebugVariant, Edges, Slopes, SlopesVariant};
use crate::render::visibility::{CAMERA, List};
use crate::render::{DebugView, View};
use crate::{AlphaMode, Topology};
use fire_shaders::constants::debug::{BASE_COLOR, NORMALS, ROUGHNESS, WIREFRAME};

/// Above this, a wireframe's pixels are small enough to need no smoothing.
const MOST_SMOOTHED_PIXELS: u64 = 4 << 20;

struct Property<'a, 'g> {
    view: &'a View,
    objects: &'a Objects<'a, 'g>,
    shown: DebugView,
    /// Of the colour attachment.
    target: ImageDesc,
}

pub(super) fn debug_view<'g>(
    graph: &mut Graph<'g>,
    frame: &FrameInputs<'_>,
    objects: &Objects<'_, 'g>,
    shown: DebugView,
    output: &mut Image<'g>,
) {
    let mut samples = multisampled(graph, frame, output.desc());
    let color = samples.as_mut().unwrap_or(output);
    let mut property = Property { view: frame.view, objects, shown, target: color.desc() };
    graph.set_clear_value(
        color,
        frame.view.background.stored_as(property.target.format).extend(1.0).into(),
    );
    let mut depth = graph.image("depth", ImageDesc { format: DEPTH, ..color.desc() });
    property.draw(
        graph.render("debug", [color.into(), (&mut depth).into()]),
        Phase::Solid,
        Packets::of(&SEEN),
    );
    let has_layers = frame.scene.batches.kinds.iter().any(|kind| property.is_layer(kind.class));
    if has_layers && !frame.lists.packets(List::Transparent).is_empty() {
        transparent_layers(graph, frame, objects, &mut property, &mut depth, color);
    }
    if let Some(samples) = &samples {
        resolve(graph, samples, output);
    }
    if shown == DebugView::Wireframe {
        edges(graph, objects, output);
    }
}

impl<'g> Shading<'g> for Property<'_, 'g> {
    fn is_layer(&self, class: ShaderKey) -> bool {
        class.is_blended() && self.shown != DebugView::Wireframe
    }

    fn draw(&self, pass: RenderPass<'_, 'g>, phase: Phase, packets: Packets<'_, 'g>) {
        let program = Debug {
            objects: &self.objects.tables,
            parallel_view: self.view.parallel_view(),
            view: CAMERA as u32,
            phase: phase as u32,
            samples: self.target.samples.min(u32::BITS),
            shown: match self.shown {
                DebugView::Normals => NORMALS,
                DebugView::BaseColor => BASE_COLOR,
                DebugView::Roughness => ROUGHNESS,
                DebugView::Wireframe => WIREFRAME,
            },
            encode_srgb: (!self.target.format.is_srgb()).into(),
        };
        self.objects.draw(pass, program, packets, |class| {
            let maps = match class.material.maps {
                Maps::BaseColor => DebugMaps::BaseColor,
                wide if wide.is_wide() => DebugMaps::Wide,
                _ => DebugMaps::Core,
            };
            let variant = DebugVariant {
                deformed: class.deformed,
                thin: class.topology != Topology::Triangles,
                maps,
            };
            let is_never_solid = class.faded || class.material.alpha_mode == AlphaMode::Add;
            let is_drawn = match phase {
                Phase::Solid => !(self.is_layer(class) && is_never_solid),
                _ => self.is_layer(class),
            };
            is_drawn.then(|| phase.technique(variant, class))
        });
    }
}

/// Drawing triangles as lines is an optional feature. Instead each is filled with values that no
/// neighbour shares, and a line is drawn wherever those change.
fn edges<'g>(graph: &mut Graph<'g>, objects: &Objects<'_, 'g>, output: &mut Image<'g>) {
    let Extent { width, height } = output.extent();
    let smoothed = u64::from(width) * u64::from(height) <= MOST_SMOOTHED_PIXELS
        && 2 * width.max(height) <= graph.device().max_image_side;
    let scale = 1 + u32::from(smoothed);
    let extent = Extent::new(scale * width, scale * height);
    let mut slopes = graph.image("slopes", ImageDesc::new(extent, HDR));
    let mut depth = graph.image("slope depth", ImageDesc::new(extent, DEPTH));
    let pass = graph.render("slopes", [(&mut slopes).into(), (&mut depth).into()]);
    objects.draw(
        pass,
        Slopes { objects: &objects.tables, view: CAMERA as u32 },
        Packets::of(&SEEN),
        |class| {
            (class.topology == Topology::Triangles)
                .then_some(Technique::solid(SlopesVariant { deformed: class.deformed }, class))
        },
    );
    let edges = Edges {
        slopes: &slopes,
        scale: scale as i32,
        encode_srgb: (!output.desc().format.is_srgb()).into(),
    };
    graph.blend_fullscreen("edges", edges, output, Blend::Premultiplied);
}
