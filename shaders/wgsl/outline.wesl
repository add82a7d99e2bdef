// Outlines around nodes: their silhouettes in their outline's colour, spread by a separable distance
// transform.

import package::common::encode_srgb;
import package::coverage::{alpha_at, is_cut_out};
import package::material::{base_color_uv, material};
import package::objects::appearance_of;
import package::section::uncut_samples;
import package::vertex::{Vertex, place};

struct Constants {
    view: u32,
    samples: u32,
    // In pixels.
    width: f32,
}

var<immediate> constants: Constants;
// Colours, multiplied by how much of the pixel they cover.
var silhouettes: texture_2d<f32>;
// The nearest silhouette in the pixel's row: its colour, and how far off it is.
var nearest: texture_2d<f32>;

const FAR = 64.0;

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) @interpolate(flat) node: u32,
    @if(UV) @location(2) uv_and_alpha: vec3f,
}

struct Samples {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

// @program Silhouettes vertex silhouette
// @switch deformed
// @switch thin
// @switch cut COLOR UV
@vertex
fn vertex(in: Vertex) -> Varyings {
    let placed = place(in, constants.view);
    @if(!UV) return Varyings(placed.clip, placed.from_eye, placed.node);
    @if(UV) return Varyings(placed.clip, placed.from_eye, placed.node, vec3f(base_color_uv(placed.uv0), placed.color.a * material.base_color.a));
}

@fragment
fn silhouette(in: Varyings) -> Samples {
    let samples = uncut_samples(constants.view, in.node, in.from_eye, constants.samples);
    @if(UV) if is_cut_out(alpha_at(in.uv_and_alpha, 0.0), in.clip.xy) {
        discard;
    }
    return Samples(vec4f(appearance_of(in.node).outline, 1.0), samples);
}

// @program NearestInRow in_row
@fragment
fn in_row(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let reach = i32(constants.width) + 1;
    var best = vec4f(0.0, 0.0, 0.0, FAR);
    for (var step = -reach; step <= reach; step++) {
        let texel = textureLoad(silhouettes, max(vec2i(pixel.xy) + vec2i(step, 0), vec2i()), 0);
        // A pixel that is partly covered counts as that much farther. The fraction stays apart, for the columns.
        let distance = f32(abs(step)) + 0.97 * (1.0 - texel.a);
        if texel.a > 0.0 && distance < best.a {
            best = vec4f(texel.rgb / texel.a, distance);
        }
    }
    return best;
}

// @program Outlines outlines
@fragment
fn outlines(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let reach = i32(constants.width) + 1;
    var best = vec4f(0.0, 0.0, 0.0, FAR);
    for (var step = -reach; step <= reach; step++) {
        let found = textureLoad(nearest, max(vec2i(pixel.xy) + vec2i(0, step), vec2i()), 0);
        let distance = length(vec2f(floor(found.a), f32(step))) + fract(found.a);
        if distance < best.a {
            best = vec4f(found.rgb, distance);
        }
    }
    let alpha = saturate(constants.width + 1.0 - best.a) - textureLoad(silhouettes, vec2i(pixel.xy), 0).a;
    return vec4f(encode_srgb(best.rgb), 1.0) * saturate(alpha);
}
