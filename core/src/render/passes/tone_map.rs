//! From the scene's linear light to the target's colours.

use super::compute::Samples;
use crate::backend::{Extent, Format};
use crate::render::graph::{Buffer, Graph, Image};
use crate::render::programs::{
    ShowPixels, ToneMap, ToneMapCurve, ToneMapSamples, ToneMapSamplesCurve,
};
use crate::render::{Background, ToneMapping, View};
use fire_shaders::constants::forward::{UNLIT_OVER_BACKGROUND, UNLIT_OVER_NOTHING};
use glam::Vec3;
use half::f16;

/// The alpha of `scene` is how much of the background is covered. With `transparent`, `target` gets
/// straight alpha instead of the background. `is_lit` says whether any light is in the picture.
pub(super) fn tone_map<'g>(
    graph: &mut Graph<'g>,
    view: &View,
    scene: &Image<'g>,
    is_lit: bool,
    transparent: bool,
    target: &mut Image<'g>,
) {
    let program = ToneMap {
        scene: Some(scene),
        samples: Some(scene),
        count: scene.desc().samples as i32,
        multisampled: scene.desc().samples > 1,
        unlit_alpha: unlit_alpha(view),
        background: view.background.color(),
        encode_srgb: (!target.desc().format.is_srgb()).into(),
        background_light: background_light(view),
        transparency: transparent.into(),
        curve: match curve(view, is_lit) {
            ToneMapping::Auto => ToneMapCurve::Auto,
            ToneMapping::Neutral => ToneMapCurve::Neutral,
            ToneMapping::Agx => ToneMapCurve::Agx,
            ToneMapping::Aces => ToneMapCurve::Aces,
            ToneMapping::None => ToneMapCurve::None,
        },
    };
    graph.fullscreen("tone_map", program, target);
}

/// The same for the compute path's samples. `can_copy` says whether `target` takes bytes as they are.
pub(super) fn tone_map_samples<'g>(
    graph: &mut Graph<'g>,
    view: &View,
    samples: &Samples<'g>,
    (is_lit, transparent): (bool, bool),
    (target, can_copy): (&mut Image<'g>, bool),
) {
    let width = target.extent().width;
    let mut pixels = graph.buffer("pixels", Format::Rgba8Srgb.byte_length(target.extent()));
    let bytes = (&mut pixels, 0, target.extent());
    to_bytes(graph, view, (&samples.light, samples.count), (is_lit, transparent), bytes);
    if can_copy && target.desc().format == Format::Rgba8Srgb {
        return graph.copy_to_image(&pixels, target, 0);
    }
    let encode_srgb = (!target.desc().format.is_srgb()).into();
    graph.fullscreen("tone_map", ShowPixels { pixels: &pixels, width, encode_srgb }, target);
}

/// Writes the sRGB bytes of a picture's samples into a buffer, from one of its pixels on.
pub(super) fn to_bytes<'g>(
    graph: &mut Graph<'g>,
    view: &View,
    (sample_light, count): (&Buffer<'g>, u32),
    (is_lit, transparent): (bool, bool),
    (pixels, first_pixel, Extent { width, height }): (&mut Buffer<'g>, u32, Extent),
) {
    let program = ToneMapSamples {
        sample_light,
        pixels,
        first_pixel,
        count: count as i32,
        multisampled: count > 1,
        size: [width, height].into(),
        unlit_alpha: unlit_alpha(view),
        background: view.background.color(),
        encode_srgb: 1,
        background_light: background_light(view),
        transparency: transparent.into(),
        curve: match curve(view, is_lit) {
            ToneMapping::Auto => ToneMapSamplesCurve::Auto,
            ToneMapping::Neutral => ToneMapSamplesCurve::Neutral,
            ToneMapping::Agx => ToneMapSamplesCurve::Agx,
            ToneMapping::Aces => ToneMapSamplesCurve::Aces,
            ToneMapping::None => ToneMapSamplesCurve::None,
        },
    };
    graph.dispatch("tone_map", program, [width, height, 1]);
}

/// The automatic curve leaves a picture without light alone.
fn curve(view: &View, is_lit: bool) -> ToneMapping {
    match view.tone_mapping {
        ToneMapping::Auto if !is_lit => ToneMapping::None,
        chosen => chosen,
    }
}

/// The alpha that an opaque unlit surface stores, by which the automatic curve knows it.
pub(super) fn unlit_alpha(view: &View) -> f32 {
    match (view.tone_mapping, &view.background) {
        (ToneMapping::Auto, Background::Transparent) => UNLIT_OVER_NOTHING,
        (ToneMapping::Auto, _) => UNLIT_OVER_BACKGROUND,
        _ => 1.0,
    }
}

/// The light that edges, blended surfaces and glass see where the background is a colour.
///
/// It undoes the toe of PBR Neutral, but no shoulder: white would need endless light, which would
/// swallow every edge. The shader adds what is then missing, in proportion to what is uncovered.
pub(super) fn background_light(view: &View) -> Vec3 {
    let color = view.background.color();
    let offset = match (view.tone_mapping, color.min_element()) {
        (ToneMapping::Neutral, least) if least < 0.04 => (least / 6.25).sqrt() - least,
        (ToneMapping::Neutral, _) => 0.04,
        _ => 0.0,
    };
    // Exactly as the image will store it.
    (color + offset).map(|value| f16::from_f32(value).to_f32())
}
