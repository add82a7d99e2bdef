// Surfaces that show their base colour, whatever the light. Meshes without vertex colours go
// without COLOR: with small triangles, passing a colour on takes a quarter of the device's time.

import package::forward::{for_target, frame};
import package::material::{base_color_sampler, base_color_texture, base_color_uv, material};
import package::vertex::{Vertex, place};

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    @location(0) uv: vec2f,
    @if(COLOR) @location(1) color: vec4f,
}

fn tint() -> vec4f {
    return material.base_color * vec4f(vec3f(frame.exposure), 1.0);
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let placed = place(in, frame.view);
    @if(!COLOR) return Varyings(placed.clip, base_color_uv(placed.uv0));
    @if(COLOR) return Varyings(placed.clip, base_color_uv(placed.uv0), placed.color * tint());
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    @if(!COLOR) let factor = tint();
    @if(COLOR) let factor = in.color;
    let texel = factor * textureSample(base_color_texture, base_color_sampler, in.uv);
    @if(MASK) if texel.a < material.alpha_cutoff {
        discard;
    }
    let color = for_target(texel.rgb);
    @if(BLEND) let alpha = saturate(texel.a);
    @if(!BLEND) let alpha = 1.0;
    return vec4f(color * alpha, alpha);
}
