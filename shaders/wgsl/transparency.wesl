// How a shader of surfaces takes part in `passes/transparency.rs`.

import package::common::greatest;
import package::coverage::{Alpha, unmasked_samples};
import package::features::{FADED, has};
import package::material::{ALPHA_ADD, ALPHA_BLEND, ALPHA_MASK, material};
import package::objects::appearance_of;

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
    let unmasked = unmasked_samples(alpha, select(0.0, material.alpha_cutoff, is_masked), count, pixel);
    let is_drawn = material.alpha_mode != ALPHA_BLEND || phase != SOLID || alpha.texel * alpha.factor >= SOLID_ALPHA;
    return select(select(0u, 0xffffffffu, is_drawn), unmasked, is_masked);
}

// Whether the fragment is blended with what is behind it.
fn is_blended(phase: u32) -> bool {
    return (material.alpha_mode >= ALPHA_BLEND || has(FADED)) && phase != SOLID;
}

// The share of the fragment's light that is seen. Unless it is additive, it hides as much.
fn opacity(alpha: f32, node: u32, phase: u32) -> f32 {
    let own = select(1.0, saturate(alpha), material.alpha_mode >= ALPHA_BLEND && phase != SOLID);
    if has(FADED) && phase != SOLID {
        return own * appearance_of(node).opacity;
    }
    return own;
}

// What the phase's blending takes. Merging sums colours weighted by optical depth, in any order.
// An additive surface stores its brightness, times `added_alpha`.
fn for_phase(color: vec3f, opacity: f32, stored_alpha: f32, added_alpha: f32, phase: u32) -> vec4f {
    let hides = material.alpha_mode != ALPHA_ADD;
    if phase == SOLID || phase == LAYER {
        return vec4f(color * opacity, select(saturate(greatest(color) * opacity) * added_alpha, stored_alpha, hides));
    }
    let optical_depth = select(opacity, -log(1.0 - min(opacity, SOLID_ALPHA)), hides);
    return vec4f(min(color, vec3f(64.0)), f32(hides)) * optical_depth * (f32(phase == MERGE) - f32(phase == UNMERGE));
}
