// The depth, normal and id of the nearest surface in each pixel.
//
// @program SurfaceOutputs vertex fragment COLOR UV NORMAL
// @switch deformed
// @switch thin
// @switch cut
//
// @program OutputsFromKeys from_keys COMPUTE PLACES COLOR UV NORMAL TANGENT

import package::common::{unit, unit_of_any_size};
import package::coverage::{alpha_at, is_cut_out};
@if(COMPUTE) import package::drawables::{BUILT_IN, USER_SHADES, is_taken_by};
@if(COMPUTE) import package::fragment::{choose_key, fragment_of};
@if(COMPUTE) import package::interpolation::derivatives;
import package::material::{base_color_uv, material};
import package::objects::{appearance_of, in_noise};
import package::section::uncut_samples;
import package::vertex::{Vertex, place};
@if(COMPUTE) import package::visibility::{first_sample, raster_views};

struct Constants {
    // Where the camera looks.
    forward: vec3f,
    // 1 if all its rays go that way.
    parallel: f32,
    view: u32,
    @if(COMPUTE) batch: u32,
}

var<immediate> constants: Constants;
// By node index.
var<storage> ids: array<u32>;
// In compute, by pixel. A normal is four half floats.
@if(COMPUTE) var<storage> keys: array<u64>;
var<storage, read_write> pixel_depths: array<f32>;
var<storage, read_write> pixel_normals: array<vec2u>;
var<storage, read_write> pixel_ids: array<u32>;

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    @location(0) from_eye: vec3f,
    // Zero if the mesh has none.
    @location(1) normal: vec3f,
    @location(2) uv_and_alpha: vec3f,
    @location(3) @interpolate(flat) id: u32,
    @location(4) @interpolate(flat) seed: f32,
    @location(5) @interpolate(flat) node: u32,
}

struct Outputs {
    @location(0) depth: f32,
    @location(1) normal: vec4f,
    @location(2) id: u32,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let placed = place(in, constants.view);
    let uv_and_alpha = vec3f(base_color_uv(placed.uv0), placed.color.a * material.base_color.a);
    return Varyings(placed.clip, placed.from_eye, placed.normal, uv_and_alpha, ids[placed.node], placed.seed, placed.node);
}

// `steps` is how `from_eye` changes to the next pixel across and down. `gaze` is `forward`, and then `parallel`.
fn outputs_at(from_eye: vec3f, steps: mat2x3f, normal: vec3f, front: bool, id: u32, gaze: vec4f) -> Outputs {
    let back = -unit_of_any_size(mix(from_eye, gaze.xyz, gaze.w));
    // A point or a line has no plane, and faces the camera.
    let across = cross(unit_of_any_size(steps[0]), unit_of_any_size(steps[1]));
    let flat = select(back, across * sign(dot(across, back)), abs(dot(across, back)) > 1e-9);
    let given = select(-normal, normal, front);
    return Outputs(dot(from_eye, gaze.xyz), vec4f(unit(select(flat, given, dot(given, given) > 1e-12)), 1.0), id);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> Outputs {
    let outputs = outputs_at(in.from_eye, mat2x3f(dpdx(in.from_eye), dpdy(in.from_eye)), in.normal, front, in.id, vec4f(constants.forward, constants.parallel));
    @if(CUT) let is_absent = uncut_samples(constants.view, in.node, in.from_eye, 1u) == 0u || appearance_of(in.node).opacity < 0.5;
    @if(CUT) if is_cut_out(alpha_at(in.uv_and_alpha, in.seed), in_noise(constants.view, in.clip.xy)) || is_absent {
        discard;
    }
    return outputs;
}

@if(COMPUTE)
@compute @workgroup_size(16, 8)
fn from_keys(@builtin(global_invocation_id) pixel: vec3u) {
    if any(pixel.xy >= raster_views[constants.view].size) {
        return;
    }
    let at = first_sample(constants.view, pixel.xy);
    var outputs: Outputs;
    if keys[at] != u64() {
        let triangle = choose_key(constants.view, keys[at]);
        if !is_taken_by(constants.batch, USER_SHADES) {
            return;
        }
        let seen = fragment_of(constants.view, triangle, pixel.xy, 1u);
        outputs = outputs_at(seen.in.from_eye, derivatives.from_eye, seen.in.normal, seen.front, ids[seen.in.node], vec4f(constants.forward, constants.parallel));
    } else if constants.batch != BUILT_IN {
        return;
    }
    pixel_depths[at] = outputs.depth;
    pixel_normals[at] = vec2u(pack2x16float(outputs.normal.xy), pack2x16float(outputs.normal.zw));
    pixel_ids[at] = outputs.id;
}
