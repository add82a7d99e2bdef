//! A small blur from one image to another of any size, for the passes that need one.

use super::smooth_sampler;
use crate::backend::Extent;
use crate::render::graph::Image;
use crate::render::programs::Blur;
use glam::Vec4;

/// The mean of four bilinear taps of `source`, for a target of this size. The taps lie `spacing`
/// texels each way from their middle, which is `shift` texels right and down from the pixel's.
pub(super) fn four_taps<'a, 'g>(
    source: &'a Image<'g>,
    target: Extent,
    spacing: f32,
    shift: f32,
) -> Blur<'a, 'g> {
    let [texel, pixel] = [source.extent(), target].map(|extent| extent.as_vec2().recip());
    Blur {
        source,
        bilinear: smooth_sampler(),
        to_uv: (pixel, shift * texel).into(),
        gain: Vec4::ONE,
        spacing: spacing * texel,
        alpha: 0.0,
        threshold: 0.0,
        excess: false,
    }
}
