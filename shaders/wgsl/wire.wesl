// Fills each triangle with values of its own, from which `edges.wesl` finds the wireframe.
//
// Each vertex gets two random heights. Their slopes across the screen are constant within a
// triangle, and differ between any two.
//
// @program Slopes vertex slopes
// @switch deformed

import package::section::uncut_samples;
import package::vertex::{Vertex, place};

struct Constants {
    view: u32,
}

var<immediate> constants: Constants;

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    @location(0) @interpolate(linear) heights: vec2f,
    @location(1) from_eye: vec3f,
    @location(2) @interpolate(flat) node: u32,
}

fn random_pair(seed: u32) -> vec2f {
    var bits = (seed + 1u) * 0x9e3779b9u;
    bits = (bits ^ (bits >> 16u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return unpack2x16snorm(bits ^ (bits >> 16u));
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let placed = place(in, constants.view);
    return Varyings(placed.clip, random_pair(in.index + placed.node * 1000003u), placed.from_eye, placed.node);
}

@fragment
fn slopes(in: Varyings) -> @location(0) vec4f {
    // Scaled into the range where half precision is best.
    let scaled = 1024.0 * vec4f(dpdx(in.heights), dpdy(in.heights));
    if uncut_samples(constants.view, in.node, in.from_eye, 1u) == 0u {
        discard;
    }
    return clamp(scaled, vec4f(-60000.0), vec4f(60000.0));
}
