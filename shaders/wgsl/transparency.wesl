// How a shader of surfaces takes part in `passes/transparency.rs`.

import package::coverage::{Alpha, coverage, covered_samples};
import package::material::{ALPHA_BLEND, ALPHA_MASK, material};

// Where a blended surface has at least this alpha, it is drawn as an opaque one.
const SOLID_ALPHA = 0.998;

// What a pass draws: opaque surfaces, one layer of the others, or the farthest layers merged.
const SOLID = 0u;
const LAYER = 1u;
const MERGE = 2u;
const UNMERGE = 3u;

// For a shader that may leave samples out.
struct Masked {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

// A bit for each of the pixel's `count` samples that the phase draws. It takes derivatives.
fn drawn_samples(alpha: Alpha, phase: u32, count: u32, pixel: vec2f) -> u32 {
    let is_masked = material.alpha_mode == ALPHA_MASK;
    var share = coverage(alpha, select(0.0, material.alpha_cutoff, is_masked), pixel);
    if !is_masked {
        share = f32(material.alpha_mode != ALPHA_BLEND || phase != SOLID || alpha.texel * alpha.factor >= SOLID_ALPHA);
    }
    return covered_samples(share, count, pixel, alpha.seed);
}

// The share of what is behind it that the fragment hides.
fn opacity(alpha: f32, phase: u32) -> f32 {
    return select(1.0, saturate(alpha), material.alpha_mode == ALPHA_BLEND && phase != SOLID);
}

// What the phase's blending takes. Merging sums colours weighted by optical depth, in any order.
fn for_phase(color: vec3f, opacity: f32, stored_alpha: f32, phase: u32) -> vec4f {
    if phase == SOLID || phase == LAYER {
        return vec4f(color * opacity, stored_alpha);
    }
    let optical_depth = -log(1.0 - min(opacity, SOLID_ALPHA));
    return vec4f(min(color, vec3f(64.0)), 1.0) * optical_depth * (f32(phase == MERGE) - f32(phase == UNMERGE));
}
