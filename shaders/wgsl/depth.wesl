// Depth alone. A masked or blended surface is absent where its base colour's alpha is low. With
// CUT, section planes cut it too.
//
// @program DepthOnly vertex
// @switch deformed
// @switch cut fragment COLOR UV

import package::coverage::{alpha_at, is_cut_out};
import package::material::{base_color_uv, material};
import package::objects::in_noise;
import package::section::uncut_samples;
import package::vertex::{Vertex, place};

struct Constants {
    view: u32,
}

var<immediate> constants: Constants;

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    @if(UV) @location(0) uv_and_alpha: vec3f,
    @if(UV) @location(1) @interpolate(flat) seed: f32,
    @if(UV) @location(2) from_eye: vec3f,
    @if(UV) @location(3) @interpolate(flat) node: u32,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let placed = place(in, constants.view);
    @if(!UV) return Varyings(placed.clip);
    @if(UV) return Varyings(placed.clip, vec3f(base_color_uv(placed.uv0), placed.color.a * material.base_color.a), placed.seed, placed.from_eye, placed.node);
}

@if(UV)
@fragment
fn fragment(in: Varyings) {
    let samples = uncut_samples(constants.view, in.node, in.from_eye, 1u);
    if is_cut_out(alpha_at(in.uv_and_alpha, in.seed), in_noise(constants.view, in.clip.xy)) || samples == 0u {
        discard;
    }
}
