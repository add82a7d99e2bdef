//! Bloom: the light above a threshold, blurred at every scale and added back.
//!
//! It is halved down a chain of images and blended up again, after Jimenez, "Next Generation Post
//! Processing in Call of Duty: Advanced Warfare" (2014).

use super::blur::four_taps;
use crate::backend::{Blend, ImageDesc};
use crate::render::View;
use crate::render::graph::{Graph, Image};
use crate::render::programs::Blur;
use glam::Vec3;

const NAME: &str = "bloom";
const MAX_LEVELS: u32 = 10;

/// The chain ends at about this many rows, so the glow has the same shape at any resolution.
const LAST_HEIGHT: u32 = 8;

/// The share of each level that comes from the blurrier ones.
const SCATTER: f32 = 0.7;

/// Adds the glow of `light` to it, and to the `samples` that it is the mean of.
pub(super) fn bloom<'g>(
    graph: &mut Graph<'g>,
    view: &View,
    light: &mut Image<'g>,
    samples: Option<&mut Image<'g>>,
) {
    let Some(settings) = &view.bloom else { return };
    let mut glow = halved(graph, light);
    // Each tap is one pixel, which is what the threshold applies to.
    let excess = Blur {
        excess: true,
        threshold: settings.threshold,
        ..four_taps(light, glow.extent(), 0.5, 0.0)
    };
    graph.fullscreen(NAME, excess, &mut glow);
    scatter(
        graph,
        &mut glow,
        (light.extent().height / LAST_HEIGHT).max(2).ilog2().min(MAX_LEVELS) - 1,
    );
    let gain = Vec3::splat(settings.strength).extend(0.0);
    for image in samples.into_iter().chain([light]) {
        graph.blend_fullscreen(
            NAME,
            Blur { gain, ..four_taps(&glow, image.extent(), 0.75, 0.0) },
            image,
            Blend::Add,
        );
    }
}

/// Mixes `image` with this many ever smaller and blurrier copies of itself.
fn scatter<'g>(graph: &mut Graph<'g>, image: &mut Image<'g>, levels: u32) {
    if levels == 0 {
        return;
    }
    let mut smaller = halved(graph, image);
    graph.fullscreen(NAME, four_taps(image, smaller.extent(), 0.75, 0.0), &mut smaller);
    scatter(graph, &mut smaller, levels - 1);
    let gain = Vec3::splat(SCATTER).extend(0.0);
    let blur = Blur { gain, alpha: SCATTER, ..four_taps(&smaller, image.extent(), 0.75, 0.0) };
    graph.blend_fullscreen(NAME, blur, image, Blend::Premultiplied);
}

fn halved<'g>(graph: &mut Graph<'g>, image: &Image<'g>) -> Image<'g> {
    graph.image("glow", ImageDesc { extent: image.extent().mip(1), ..image.desc() })
}
