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
import package::material::{base_color_uv, material};
import package::section::uncut_samples;
import package::transparency::SOLID_ALPHA;
import package::vertex::{Vertex, place};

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

fn is_kept(in: Varyings, sample: i32) -> bool {
    let at = vec2i(in.clip.xy);
    @if(!MULTISAMPLED) let stored = vec2f(textureLoad(opaque, at, 0), textureLoad(last, at, 0));
    @if(MULTISAMPLED) let stored = vec2f(textureLoad(opaque_samples, at, sample), textureLoad(last_samples, at, sample));
    @if(!MULTISAMPLED || THIN) let depth = in.clip.z;
    @if(MULTISAMPLED && !THIN) let depth = in.depth.x / in.depth.y;
    // How far the depth that the device stored for this very surface may lie from that.
    @if(!MULTISAMPLED) let rounding = depth / 4194304.0;
    @if(MULTISAMPLED && THIN) let rounding = depth / 1048576.0 + fwidth(depth);
    @if(MULTISAMPLED && !THIN) let rounding = depth / 1048576.0 + fwidth(depth) / 128.0;
    // A label that lies in a face differs from it by the rounding of their corners, and a masked
    // face has been moved forward by half of this.
    let slack = fwidth(depth) / 16.0 + depth / 131072.0;
    var is_layer = depth + slack >= stored.x;
    // Shading cuts the edge of a section exactly. Any of 16 places in the pixel will do here.
    is_layer &= uncut_samples(constants.view, in.node, in.from_eye, 16u) != 0u;
    @if(BLENDED) {
        let parts = alpha_at(in.uv_and_alpha, 0.0);
        let alpha = parts.texel * parts.factor;
        is_layer &= alpha > 0.0 && (alpha < SOLID_ALPHA || depth > stored.x);
    }
    return is_layer && dot(constants.bound, vec3f(depth, stored.y, rounding)) >= 0.0;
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
