//! Lines around the silhouettes of the nodes that ask for one, over the finished picture.

use super::objects::{Objects, Packets, Technique};
use super::resolve::{multisampled, resolve};
use super::{FrameInputs, HDR};
use crate::backend::{Blend, DepthMode, ImageDesc};
use crate::render::graph::{Graph, Image};
use crate::render::programs::{NearestInRow, Outlines, Silhouettes, SilhouettesVariant};
use crate::render::visibility::List;
use crate::{AlphaMode, Topology};

/// Draws around all that the view in `row` sees, hidden or not. `layer` is the overlay's.
pub(super) fn outlines<'g>(
    graph: &mut Graph<'g>,
    frame: &FrameInputs<'_>,
    objects: &Objects<'_, 'g>,
    row: usize,
    layer: &mut Image<'g>,
) {
    let (desc, view, width) =
        (ImageDesc::new(frame.extent, HDR), row as u32, frame.view.outline_width);
    let mut silhouettes = graph.image("silhouettes", desc);
    let mut multisampled = multisampled(graph, frame, desc);
    let drawn = multisampled.as_mut().unwrap_or(&mut silhouettes);
    let samples = drawn.desc().samples.min(u32::BITS);
    objects.draw(
        graph.render("outline", [drawn.into()]),
        Silhouettes { objects: &objects.tables, view, samples, width },
        Packets::of(&[List::View(row)]),
        |class| {
            let variant = SilhouettesVariant {
                deformed: class.deformed,
                thin: class.topology != Topology::Triangles,
                cut: class.material.alpha_mode == AlphaMode::Mask,
            };
            let mut technique = Technique::new(variant, Blend::Replace, DepthMode::Ignore);
            technique.culls = false;
            Some(technique)
        },
    );
    if let Some(samples) = &multisampled {
        resolve(graph, samples, &mut silhouettes);
    }
    let (silhouettes, mut nearest) = (&silhouettes, graph.image("nearest silhouette", desc));
    let program = NearestInRow { silhouettes, view, samples, width };
    graph.fullscreen("outline", program, &mut nearest);
    let program = Outlines { silhouettes, nearest: &nearest, view, samples, width };
    graph.blend_fullscreen("outline", program, layer, Blend::Premultiplied);
}
