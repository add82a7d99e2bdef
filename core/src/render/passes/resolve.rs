//! Multisample anti-aliasing: drawing with several samples a pixel, and averaging them.

use crate::backend::ImageDesc;
use crate::render::graph::{Graph, Image};
use crate::render::programs::Resolve;

/// Has `draw` fill an image with `wanted` samples a pixel, or the most below that which the device
/// has, and averages that into `target`. The last pass of `draw` must be one that draws into it.
pub(super) fn multisampled<'g>(
    graph: &mut Graph<'g>,
    wanted: u32,
    target: &mut Image<'g>,
    draw: impl FnOnce(&mut Graph<'g>, &mut Image<'g>),
) {
    let count = 1 << (graph.device().sample_counts & (2 * wanted - 1)).max(1).ilog2();
    if count == 1 {
        return draw(graph, target);
    }
    let mut samples = graph.image("samples", ImageDesc { samples: count, ..target.desc() });
    draw(graph, &mut samples);
    if graph.tuning().resolve_in_shader {
        graph.fullscreen("resolve", Resolve { samples: &samples, count: count as i32 }, target);
    } else {
        graph.resolve(&samples, target);
    }
}
