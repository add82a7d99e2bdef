// Depth peeling, sample by sample: keeps what is in front of the opaque surfaces and beyond the last
// layer. With COUNT it adds one to each sample that it keeps.
//
// @program Peel vertex fragment
// @switch deformed
// @switch thin
// @switch multisampled
// @switch blended COLOR UV
// @switch count

import package::coverage::alpha_at;
import package::features::has;
import package::material::{base_color_uv, material};
import package::section::uncut_samples;
import package::transparency::SOLID_ALPHA;
import package::vertex::{Vertex, place};

// The pipeline's features hold its label layer in three bits, of which this is the lowest.
const LABEL_LAYER = 256u;
// The steps of depth bias from one label layer to the next. A mask's one step and the slack of
// `is_kept` fit between them.
const LAYER_STEPS = 6u;
// One step is this many of the smallest steps of depth, and the slope over a pixel divided by this.
const STEP_UNITS = 16u;
const STEPS_PER_SLOPE = 32u;

struct Constants {
    view: u32,
    // A depth is kept where this, times it, the last layer's and the rounding, is not negative.
    bound: vec3f,
}

var<immediate> constants: Constants;
var opaque: texture_depth_2d;
var last: texture_depth_2d;
var opaque_samples: texture_depth_multisampled_2d;
var last_samples: texture_depth_multisampled_2d;

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    @if(BLENDED) @location(0) uv_and_alpha: vec3f,
    // NVIDIA's `clip.z` is that of the pixel's middle, even where each sample is shaded.
    @if(MULTISAMPLED && !THIN) @location(1) @interpolate(perspective, sample) depth: vec2f,
    @location(2) from_eye: vec3f,
    @location(3) @interpolate(flat) node: u32,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let placed = place(in, constants.view);
    var out: Varyings;
    out.clip = placed.clip;
    out.from_eye = placed.from_eye;
    out.node = placed.node;
    @if(BLENDED) { out.uv_and_alpha = vec3f(base_color_uv(placed.uv0), placed.color.a * material.base_color.a); }
    @if(MULTISAMPLED && !THIN) { out.depth = placed.clip.zw; }
    return out;
}

// From `depth` to the next float.
fn unit_at(depth: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(depth) & 0x7f800000u) / 8388608.0;
}

// The least and the most that the device adds to a label's depth. It takes the unit at the triangle's
// nearest corner, which may be across the picture.
fn label_bias(depth: f32) -> vec2f {
    let layer = u32(has(LABEL_LAYER)) + 2u * u32(has(2u * LABEL_LAYER)) + 4u * u32(has(4u * LABEL_LAYER));
    let slope = abs(vec2f(dpdx(depth), dpdy(depth)));
    let nearest = depth + dot(slope, vec2f(textureDimensions(last_samples)));
    let units = vec2f(unit_at(depth), unit_at(nearest));
    let step = max(slope.x, slope.y) / f32(STEPS_PER_SLOPE) + units * f32(STEP_UNITS);
    return select(vec2f(), step * f32(layer * LAYER_STEPS), layer != 0u);
}

fn is_kept(in: Varyings, sample: i32) -> bool {
    let at = vec2i(in.clip.xy);
    @if(!MULTISAMPLED) let stored = vec2f(textureLoad(opaque, at, 0), textureLoad(last, at, 0));
    @if(MULTISAMPLED) let stored = vec2f(textureLoad(opaque_samples, at, sample), textureLoad(last_samples, at, sample));
    @if(!MULTISAMPLED || THIN) let depth = in.clip.z;
    @if(MULTISAMPLED && !THIN) let depth = in.depth.x / in.depth.y;
    // `clip.z` has the bias already.
    @if(!MULTISAMPLED || THIN) let biased = vec2f(depth);
    @if(MULTISAMPLED && !THIN) let biased = depth + label_bias(depth);
    // How far the depth that the device stored for this very surface may lie from that.
    @if(!MULTISAMPLED) let rounding = depth / 4194304.0;
    @if(MULTISAMPLED && THIN) let rounding = depth / 1048576.0 + fwidth(depth);
    @if(MULTISAMPLED && !THIN) let rounding = depth / 1048576.0 + fwidth(depth) / 128.0;
    // A label that lies in a face differs from it by the rounding of their corners, and a masked
    // face has been moved forward by one step. This is two to four.
    let slack = fwidth(depth) / 16.0 + 64.0 * unit_at(depth);
    var is_layer = biased.x + slack >= stored.x;
    // Shading cuts the edge of a section exactly. Any of 16 places in the pixel will do here.
    is_layer &= uncut_samples(constants.view, in.node, in.from_eye, 16u) != 0u;
    @if(BLENDED) {
        let parts = alpha_at(in.uv_and_alpha, 0.0);
        let alpha = parts.texel * parts.factor;
        is_layer &= alpha > 0.0 && (alpha < SOLID_ALPHA || biased.x > stored.x);
    }
    // Take the end of the range by which the last layer is neither in front of itself nor behind.
    let compared = select(biased.y, biased.x, constants.bound.x * constants.bound.z < 0.0);
    return is_layer && dot(constants.bound, vec3f(compared, stored.y, rounding)) >= 0.0;
}

@if(!COUNT)
@fragment
fn fragment(in: Varyings, @if(MULTISAMPLED) @builtin(sample_index) sample: u32) {
    @if(!MULTISAMPLED) let sample = 0;
    if !is_kept(in, i32(sample)) {
        discard;
    }
}

@if(COUNT)
@fragment
fn fragment(in: Varyings, @if(MULTISAMPLED) @builtin(sample_index) sample: u32) -> @location(0) vec4f {
    @if(!MULTISAMPLED) let sample = 0;
    return vec4f(f32(is_kept(in, i32(sample))) / 255.0);
}
