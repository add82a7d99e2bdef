// How much of a pixel a masked surface covers, at any distance.
//
// A mip level's alpha is a mean, and comparing that with the cutoff would make leaves and wires
// vanish or swell. For alphas of 0 and 1 the mean is the coverage itself. A few taps of the first
// level, spread over the pixel, correct it for all other alphas and cutoffs: the mean is their
// control variate. The coverage is then dithered over the pixel's samples.
//
// But a mip level also blurs the edge of a solid area over several pixels, and dithering that would
// fray it. There the mean differs from that of a wider area, and each sample tests its own texel.

import package::custom_surface::{carried, carried_front, shaded};
import package::material::{ALPHA_MASK, base_color_alpha, base_color_sampler, base_color_size, base_color_texture, material, sharpest_alpha};
import package::samples::sample_offset;

// What a fragment knows of its base colour's alpha.
struct Alpha {
    // Zero where a user's function gave the alpha, which then counts as never minified.
    uv: vec2f,
    // The texture's, as it was sampled there.
    texel: f32,
    // All that multiplies it.
    factor: f32,
    // From 0 to 1. It differs between triangles, so that overlapping ones leave different holes.
    seed: f32,
    // The derivatives of `uv`, where the device has none to give.
    @if(COMPUTE) footprint: mat2x2f,
}

fn alpha_at(uv_and_factor: vec3f, seed: f32) -> Alpha {
    @if(SURFACE) return Alpha(vec2f(), 1.0, shaded(carried, carried_front).base_color.a, seed);
    @if(!SURFACE) let texel = textureSample(base_color_texture, base_color_sampler, uv_and_factor.xy).a;
    @if(!SURFACE) return Alpha(uv_and_factor.xy, texel, uv_and_factor.z, seed);
}

// Jimenez's interleaved gradient noise, from 0 to 1. Neighbouring pixels get very different values.
fn dither(pixel: vec2f, seed: f32) -> f32 {
    return fract(52.9829189 * fract(dot(floor(pixel), vec2f(0.06711056, 0.00583715))) + seed);
}

// A bit for each of the pixel's `count` samples at which the alpha reaches `cutoff`. It takes derivatives.
fn unmasked_samples(alpha: Alpha, cutoff: f32, count: u32, pixel: vec2f) -> u32 {
    const TAPS = 4u;
    @if(COMPUTE) let footprint = alpha.footprint;
    @if(!COMPUTE) let footprint = mat2x2f(dpdx(alpha.uv), dpdy(alpha.uv));
    let size = base_color_size();
    let is_minified = max(length(footprint[0] * size), length(footprint[1] * size)) > 1.05;
    if !is_minified || cutoff <= 0.0 || alpha.factor < cutoff {
        return select(0u, 0xffffffffu, alpha.texel * alpha.factor >= cutoff);
    }
    let around = base_color_alpha(alpha.uv, 4.0 * footprint);
    // Sparse wires keep to the mean, since they could fall between the samples of every pixel.
    let is_edge = around > 0.22 && abs(around - alpha.texel) > 0.02;
    // Roberts's R2 sequence, which goes on from pixel to pixel, so that no grating escapes every tap.
    let first = (u32(pixel.x) * 73u + u32(pixel.y) * 1009u) * TAPS;
    var passed = 0u;
    var sum = 0.0;
    var soft_taps = 0u;
    var tap = 0u;
    loop {
        let scattered = vec2f((first + tap) * vec2u(3242174889u, 2447445414u)) / 4294967296.0 - 0.5;
        let place = select(scattered, sample_offset(tap, count), is_edge);
        let texel = sharpest_alpha(alpha.uv + footprint * place);
        passed |= u32(texel * alpha.factor >= cutoff) << tap;
        sum += texel;
        soft_taps += u32(abs(texel - 0.5) < 0.48);
        tap++;
        continuing { break if tap >= select(TAPS, count, is_edge); }
    }
    // Where a soft alpha lies all on one side of the cutoff, its variation must not open holes. One soft
    // tap alone is more likely the filtered edge of a wire.
    let is_settled = soft_taps > 1u && countOneBits(passed) == TAPS * u32(alpha.texel * alpha.factor >= cutoff);
    let share = saturate(f32(countOneBits(passed)) / f32(TAPS) + select(alpha.texel - sum / f32(TAPS), 0.0, is_settled));
    return select(dithered_samples(share, count, pixel, alpha.seed), passed, is_edge);
}

// A bit for each of about this share of the pixel's `count` samples.
fn dithered_samples(share: f32, count: u32, pixel: vec2f, seed: f32) -> u32 {
    let covered = u32(share * f32(count) + 0.999 * dither(pixel, seed));
    let run = extractBits(0xffffffffu, 0u, covered);
    let turn = u32(fract(seed * 61.0) * f32(count));
    return select((run << turn) | (run >> ((count - turn) % 32u)), 0xffffffffu, covered >= count);
}

// Whether a pass with one sample a pixel and no blending leaves the fragment out.
fn is_cut_out(alpha: Alpha, pixel: vec2f) -> bool {
    let cutoff = select(0.5, material.alpha_cutoff, material.alpha_mode == ALPHA_MASK);
    // An opaque material comes this way only to be cut by a section.
    return unmasked_samples(alpha, select(cutoff, 0.0, material.alpha_mode == 0u), 1u, pixel) == 0u;
}
