// Fills each triangle with values of its own, from which `edges.wesl` finds the wireframe.
//
// Each vertex gets two random heights. Their slopes across the screen are constant within a
// triangle, and differ between any two.

import package::objects::{from_eye, instances, viewpoint, worlds};
import package::deform::{POSITIONS, morph, pose_of, posed_world};

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(linear) heights: vec2f,
}

fn random_pair(seed: u32) -> vec2f {
    var bits = (seed + 1u) * 0x9e3779b9u;
    bits = (bits ^ (bits >> 16u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return unpack2x16snorm(bits ^ (bits >> 16u));
}

@vertex
fn vertex(
    @builtin(instance_index) instance: u32,
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
) -> Varyings {
    let drawable = instances[instance];
    @if(!DEFORMED) let place = from_eye(worlds[drawable], position);
    @if(DEFORMED) let pose = pose_of(drawable, index);
    @if(DEFORMED) let place = from_eye(posed_world(pose), position + morph(pose, POSITIONS, 3u).xyz);
    return Varyings(viewpoint.projection * vec4f(place, 1.0), random_pair(index + drawable * 1000003u));
}

@fragment
fn slopes(in: Varyings) -> @location(0) vec4f {
    // Scaled into the range where half precision is best.
    return clamp(1024.0 * vec4f(dpdx(in.heights), dpdy(in.heights)), vec4f(-60000.0), vec4f(60000.0));
}
