// Depth alone. A masked or blended surface is absent where its base colour's alpha is low.
//
// @program DepthOnly vertex TRIANGLES
// @switch deformed
// @choice alpha
// | Opaque
// | Mask   fragment COLOR UV
// | Blend  fragment COLOR UV BLEND

import package::material::{base_color_uv, is_cut_out, material};
import package::vertex::{Vertex, place};

struct Constants {
    view: u32,
}

var<immediate> constants: Constants;

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    @if(UV) @location(0) uv_and_alpha: vec3f,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let placed = place(in, constants.view);
    @if(!UV) return Varyings(placed.clip);
    @if(UV) return Varyings(placed.clip, vec3f(base_color_uv(placed.uv0), placed.color.a * material.base_color.a));
}

@if(UV)
@fragment
fn fragment(in: Varyings) {
    if is_cut_out(in.uv_and_alpha) {
        discard;
    }
}
