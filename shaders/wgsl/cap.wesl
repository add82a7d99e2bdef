// The caps that close solids where a section plane cuts them.
//
// A line of sight that is inside a solid at the plane leaves it once more than it enters. So adding
// a value for each back face beyond the plane, and taking it away for each front face, leaves the
// values of the solids that hold that point.

import package::common::{decode_srgb, encode_srgb};
import package::section::samples_inside;
import package::vertex::{Vertex, place};

// In `values`, marks a node that is a solid.
const SOLID = 0x1000000u;

struct Constants {
    // Its rows take clip space's x, y and 1 to a point of the plane, from the eye, and to its depth.
    // The point is still to be divided by the fourth.
    to_plane: mat3x4f,
    depth: vec3f,
    view: u32,
    // The plane's normal, towards the camera.
    normal: vec3f,
    plane: u32,
    forward: vec3f,
    samples: u32,
    // What a cap's colour is multiplied by, and the alpha that it stores.
    shade: f32,
    alpha: f32,
    // The distance between the lines of the hatching in pixels, or 0 for none.
    hatching: f32,
    encode_srgb: u32,
}

var<immediate> constants: Constants;
// By node index, three bytes and `SOLID`: an sRGB colour, or for the outputs a node index.
var<storage> values: array<u32>;
var<storage> ids: array<u32>;
var sums: texture_2d<f32>;
var sum_samples: texture_multisampled_2d<f32>;

struct Crossing {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) @interpolate(flat) value: u32,
}

struct Samples {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

// @program CapCrossings crossing_vertex crossing
// @switch deformed
@vertex
fn crossing_vertex(in: Vertex) -> Crossing {
    let placed = place(in, constants.view);
    let value = values[placed.node];
    // Faces count even beyond the far plane. Other meshes than solids collapse.
    let clip = vec4f(placed.clip.xy, 0.5 * placed.clip.w, placed.clip.w);
    return Crossing(select(vec4f(2.0, 0.0, 0.0, 1.0), clip, value >= SOLID), placed.from_eye, value);
}

@fragment
fn crossing(in: Crossing, @builtin(front_facing) front: bool) -> Samples {
    let samples = samples_inside(constants.view, 1u << constants.plane, in.from_eye, constants.samples);
    // Half precision adds whole numbers exactly up to 2048, so they are kept small.
    let bytes = round(255.0 * unpack4x8unorm(in.value).rgb) - 128.0;
    return Samples(vec4f(bytes, 1.0) * select(1.0, -1.0, front), samples);
}

struct OnPlane {
    @builtin(position) clip: vec4f,
    @location(0) point: vec4f,
}

// One triangle over the whole picture, at the plane's depth.
@vertex
fn plane_vertex(@builtin(vertex_index) index: u32) -> OnPlane {
    let at = vec3f(f32(index & 2u) * 2.0 - 1.0, 1.0 - f32(index & 1u) * 4.0, 1.0);
    return OnPlane(vec4f(at.xy, dot(constants.depth, at), 1.0), constants.to_plane * at);
}

fn sum_at(pixel: vec2f, sample: u32) -> vec4f {
    @if(!MULTISAMPLED) return textureLoad(sums, vec2i(pixel), 0);
    @if(MULTISAMPLED) return textureLoad(sum_samples, vec2i(pixel), i32(sample));
}

// The share of the pixel's samples that lie a pixel from another solid, or from none.
fn on_contour(pixel: vec2f) -> f32 {
    var found = 0.0;
    for (var sample = 0u; sample < constants.samples; sample++) {
        let across = sum_at(pixel + vec2f(1.0, 0.0), sample) - sum_at(max(pixel - vec2f(1.0, 0.0), vec2f()), sample);
        let down = sum_at(pixel + vec2f(0.0, 1.0), sample) - sum_at(max(pixel - vec2f(0.0, 1.0), vec2f()), sample);
        found += f32(any(across != vec4f()) || any(down != vec4f()));
    }
    return found / f32(constants.samples);
}

// @program Cap plane_vertex cap
// @switch multisampled
@fragment
fn cap(in: OnPlane) -> Samples {
    var samples = samples_inside(constants.view, ~(1u << constants.plane), in.point.xyz / in.point.w, constants.samples);
    var total = vec4f();
    for (var sample = 0u; sample < constants.samples; sample++) {
        let sum = sum_at(in.clip.xy, sample);
        total += select(vec4f(), sum, sum.a > 0.5);
        samples &= ~(u32(sum.a <= 0.5) << sample);
    }
    if samples == 0u {
        discard;
    }
    var color = decode_srgb(saturate((total.rgb / total.a + 128.0) / 255.0)) * constants.shade;
    if constants.hatching > 0.0 {
        // Parts of different colours are mostly hatched in different directions, as in a drawing.
        let lean = select(1.0, -1.0, (i32(round(dot(total.rgb, vec3f(1.0)) / total.a)) & 1) == 0);
        let along = (in.clip.x + lean * in.clip.y) * 0.7071 / constants.hatching;
        color *= mix(0.35, 1.0, saturate(abs(fract(along) - 0.5) * constants.hatching));
        color *= 1.0 - 0.95 * on_contour(in.clip.xy);
    }
    return Samples(vec4f(select(color, encode_srgb(color), constants.encode_srgb != 0u), constants.alpha), samples);
}

struct Outputs {
    @location(0) depth: f32,
    @location(1) normal: vec4f,
    @location(2) id: u32,
}

// @program CapOutputs plane_vertex outputs
@fragment
fn outputs(in: OnPlane) -> Outputs {
    let from_eye = in.point.xyz / in.point.w;
    let sum = textureLoad(sums, vec2i(in.clip.xy), 0);
    if samples_inside(constants.view, ~(1u << constants.plane), from_eye, 1u) == 0u || sum.a <= 0.5 {
        discard;
    }
    // Where solids overlap, their indices are mixed up.
    let id = select(0u, ids[pack4x8unorm(vec4f(sum.rgb + 128.0, 0.0) / 255.0)], sum.a < 1.5);
    return Outputs(dot(from_eye, constants.forward), vec4f(constants.normal, 1.0), id);
}
