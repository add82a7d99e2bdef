// Surfaces that show their base colour, whatever the light. Meshes without vertex colours go
// without COLOR: with small triangles, passing a colour on takes a quarter of the device's time.

import package::coverage::Alpha;
import package::forward::{for_target, frame};
import package::material::{base_color_sampler, base_color_texture, base_color_uv, material};
import package::transparency::{Masked, drawn_samples, for_phase};
import package::vertex::{Vertex, place};

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    // `surface.wesl` says why at the centroid.
    @location(0) @interpolate(perspective, centroid) uv: vec2f,
    @if(COLOR) @location(1) @interpolate(perspective, centroid) color: vec4f,
    @if(MASK) @location(2) @interpolate(flat) seed: f32,
}

fn tint() -> vec4f {
    return material.base_color * vec4f(vec3f(frame.exposure), 1.0);
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let placed = place(in, frame.view);
    var out: Varyings;
    out.clip = placed.clip;
    out.uv = base_color_uv(placed.uv0);
    @if(COLOR) { out.color = placed.color * tint(); }
    @if(MASK) { out.seed = placed.seed; }
    return out;
}

@if(MASK) alias Output = Masked;
@if(!MASK)
struct Output {
    @location(0) color: vec4f,
}

@fragment
fn fragment(in: Varyings) -> Output {
    @if(!COLOR) let factor = tint();
    @if(COLOR) let factor = in.color;
    let texel = textureSample(base_color_texture, base_color_sampler, in.uv);
    let color = for_target((factor * texel).rgb);
    @if(MASK) {
        let samples = drawn_samples(Alpha(in.uv, texel.a, factor.a, in.seed), frame.phase, frame.samples, in.clip.xy);
        if samples == 0u {
            discard;
        }
        return Output(vec4f(color, frame.unlit_alpha), samples);
    }
    @if(BLEND) let alpha = saturate(factor.a * texel.a);
    @if(BLEND) return Output(for_phase(color, alpha, alpha, frame.phase));
    @if(!MASK && !BLEND) return Output(vec4f(color, frame.unlit_alpha));
}
