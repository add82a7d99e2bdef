// The depth, normal and id of the nearest surface in each pixel.
//
// @program SurfaceOutputs vertex fragment COLOR UV NORMAL
// @switch deformed
// @switch thin
// @switch cut

import package::common::{unit, unit_of_any_size};
import package::coverage::{alpha_at, is_cut_out};
import package::material::{base_color_uv, material};
import package::objects::appearance_of;
import package::section::uncut_samples;
import package::vertex::{Vertex, place};

struct Constants {
    // Where the camera looks.
    forward: vec3f,
    // 1 if all its rays go that way.
    parallel: f32,
    view: u32,
}

var<immediate> constants: Constants;
// By node index.
var<storage> ids: array<u32>;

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

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> Outputs {
    let back = -unit_of_any_size(mix(in.from_eye, constants.forward, constants.parallel));
    // A point or a line has no plane, and faces the camera.
    let across = cross(unit_of_any_size(dpdx(in.from_eye)), unit_of_any_size(dpdy(in.from_eye)));
    let flat = select(back, across * sign(dot(across, back)), abs(dot(across, back)) > 1e-9);
    let given = select(-in.normal, in.normal, front);
    let normal = unit(select(flat, given, dot(given, given) > 1e-12));

    @if(CUT) let is_absent = uncut_samples(constants.view, in.node, in.from_eye, 1u) == 0u || appearance_of(in.node).opacity < 0.5;
    @if(CUT) if is_cut_out(alpha_at(in.uv_and_alpha, in.seed), in.clip.xy) || is_absent {
        discard;
    }
    return Outputs(dot(in.from_eye, constants.forward), vec4f(normal, 1.0), in.id);
}
