// Surfaces that show their base colour, whatever the light. Meshes without vertex colours go
// without COLOR: with small triangles, passing a colour on takes a quarter of the device's time.

import package::coverage::Alpha;
import package::forward::{added_alpha, for_target, frame};
import package::material::{base_color_sampler, base_color_texture, base_color_uv, material};
import package::objects::{appearance_of, in_noise};
import package::section::uncut_samples;
import package::transparency::{Masked, drawn_samples, for_phase, opacity};
import package::vertex::{Vertex, place};

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    // `surface.wesl` says why at the centroid.
    @location(0) @interpolate(perspective, centroid) uv: vec2f,
    @if(COLOR) @location(1) @interpolate(perspective, centroid) color: vec4f,
    @if(MASK) @location(2) @interpolate(flat) seed: f32,
    @if(MASK) @location(3) from_eye: vec3f,
    @if(COLOR) @location(4) @interpolate(flat) node: u32,
}

// The light of a surface with this base colour.
fn unlit(base_color: vec4f, node: u32) -> vec3f {
    return (base_color.rgb + appearance_of(node).emission) * frame.exposure;
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let placed = place(in, frame.view);
    var out: Varyings;
    out.clip = placed.clip;
    out.uv = base_color_uv(placed.uv0);
    @if(COLOR) {
        out.color = placed.color * material.base_color;
        out.node = placed.node;
    }
    @if(MASK) {
        out.seed = placed.seed;
        out.from_eye = placed.from_eye;
    }
    return out;
}

@if(MASK) alias Output = Masked;
@if(!MASK)
struct Output {
    @location(0) color: vec4f,
}

@fragment
fn fragment(in: Varyings) -> Output {
    @if(!COLOR) let factor = material.base_color;
    @if(COLOR) let factor = in.color;
    let texel = textureSample(base_color_texture, base_color_sampler, in.uv);
    // Without COLOR no node has an appearance.
    @if(!COLOR) let light = unlit(factor * texel, 0u);
    @if(COLOR) let light = unlit(factor * texel, in.node);
    @if(!BLEND) let stored = vec4f(for_target(light), frame.unlit_alpha);
    @if(BLEND) let alpha = opacity(factor.a * texel.a, in.node, frame.phase);
    @if(BLEND) let stored = for_phase(for_target(light), alpha, alpha, added_alpha(), frame.phase);
    @if(MASK) {
        let samples = drawn_samples(Alpha(in.uv, texel.a, factor.a, in.seed), frame.phase, frame.samples, in_noise(frame.view, in.clip.xy))
            & uncut_samples(frame.view, in.node, in.from_eye, frame.samples);
        if samples == 0u {
            discard;
        }
        return Output(stored, samples);
    }
    @if(!MASK) return Output(stored);
}
