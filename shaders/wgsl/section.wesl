// Section planes, which cut surfaces away sample by sample.

import package::features::{SECTIONS, has};
import package::objects::{MAX_SECTIONS, UNSECTIONED, appearance_of, camera, views};
import package::samples::sample_offset;

// A bit for each of the pixel's `count` samples that none of the view's planes in `planes`, which
// has a bit for each, cuts away. It takes derivatives.
fn samples_inside(view: u32, planes: u32, from_eye: vec3f, count: u32) -> u32 {
    let across = dpdx(from_eye);
    let down = dpdy(from_eye);
    let from_camera = vec4f(from_eye + (views[view].eye - camera.eye), 1.0);
    var inside = 0xffffffffu;
    for (var index = 0u; index < MAX_SECTIONS; index++) {
        let plane = camera.sections[index];
        let distance = dot(plane, from_camera);
        let slope = vec2f(dot(plane.xyz, across), dot(plane.xyz, down));
        if ((planes >> index) & 1u) == 0u || distance >= 0.5 * (abs(slope.x) + abs(slope.y)) {
            continue;
        }
        for (var sample = 0u; sample < count; sample++) {
            inside &= ~(u32(distance + dot(slope, sample_offset(sample, count)) < 0.0) << sample);
        }
    }
    return inside & extractBits(0xffffffffu, 0u, count);
}

// The same for a surface of this node, and all planes. It is not zero where there are none.
fn uncut_samples(view: u32, node: u32, from_eye: vec3f, count: u32) -> u32 {
    if !has(SECTIONS) {
        return 0xffffffffu;
    }
    let is_cut = (appearance_of(node).flags & UNSECTIONED) == 0u;
    return samples_inside(view, select(0u, 0xffffffffu, is_cut), from_eye, count);
}
