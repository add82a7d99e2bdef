//! Multisample anti-aliasing: drawing with several samples a pixel, and averaging them.

use super::FrameInputs;
use crate::backend::{DeviceInfo, ImageDesc};
use crate::render::View;
use crate::render::gpu_scene::RenderQueue;
use crate::render::graph::{Graph, Image};
use crate::render::programs::Resolve;

/// The view's samples a pixel, or the most below that which the device has.
pub(super) fn sample_count(device: &DeviceInfo, view: &View) -> u32 {
    1 << (device.sample_counts & (2 * view.samples - 1)).max(1).ilog2()
}

/// An image like `target` with so many samples. `None` if that is one.
pub(super) fn multisampled<'g>(
    graph: &mut Graph<'g>,
    frame: &FrameInputs<'_>,
    target: ImageDesc,
) -> Option<Image<'g>> {
    let samples = sample_count(graph.device(), frame.view);
    // Transparent layers are peeled sample by sample.
    let mut kinds = frame.scene.batches.kinds.iter();
    let can_peel = graph.device().sample_shading
        || kinds.all(|kind| kind.class.queue() == RenderQueue::Opaque);
    (samples > 1 && can_peel).then(|| graph.image("samples", ImageDesc { samples, ..target }))
}

/// Averages `samples`, which the last pass drew into.
pub(super) fn resolve<'g>(graph: &mut Graph<'g>, samples: &Image<'g>, target: &mut Image<'g>) {
    match graph.tuning().resolve_in_shader {
        true => graph.fullscreen("resolve", mean_of(samples), target),
        false => graph.resolve(samples, target),
    }
}

/// The program that gives the mean of each pixel's samples, of which there may be only one.
pub(super) fn mean_of<'a, 'g>(image: &'a Image<'g>) -> Resolve<'a, 'g> {
    let count = image.desc().samples as i32;
    Resolve { single: Some(image), samples: Some(image), count, multisampled: count > 1 }
}
