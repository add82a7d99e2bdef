// Section planes, which cut surfaces away sample by sample.

import package::features::{SECTIONS, has};
import package::objects::{MAX_SECTIONS, UNSECTIONED, appearance_of, camera, views};

// Vulkan's standard sample locations in 16ths of a pixel, with x in the high digit, for 1, 2, 4, 8
// and 16 samples in turn.
const SAMPLE_PLACES = array(
    0x88u,
    0xccu, 0x44u,
    0x62u, 0xe6u, 0x2au, 0xaeu,
    0x95u, 0x7bu, 0xd9u, 0x53u, 0x3du, 0x17u, 0xbfu, 0xf1u,
    0x99u, 0x75u, 0x5au, 0xc7u, 0x36u, 0xadu, 0xdbu, 0xb3u, 0x6eu, 0x81u, 0x42u, 0x2cu, 0x08u, 0xf4u, 0xefu, 0x10u,
);

// A bit for each of the pixel's `count` samples that none of the view's planes in `planes`, which
// has a bit for each, cuts away. It takes derivatives.
fn samples_inside(view: u32, planes: u32, from_eye: vec3f, count: u32) -> u32 {
    let across = dpdx(from_eye) / 16.0;
    let down = dpdy(from_eye) / 16.0;
    let from_camera = vec4f(from_eye + (views[view].eye - camera.eye), 1.0);
    var places = SAMPLE_PLACES;
    var inside = 0xffffffffu;
    for (var index = 0u; index < MAX_SECTIONS; index++) {
        let plane = camera.sections[index];
        let distance = dot(plane, from_camera);
        let slope = vec2f(dot(plane.xyz, across), dot(plane.xyz, down));
        if ((planes >> index) & 1u) == 0u || distance >= 8.0 * (abs(slope.x) + abs(slope.y)) {
            continue;
        }
        for (var sample = 0u; sample < count; sample++) {
            let place = places[min(count, 16u) - 1u + sample % 16u];
            let offset = vec2f(vec2u(place >> 4u, place & 15u)) - 8.0;
            inside &= ~(u32(distance + dot(slope, offset) < 0.0) << sample);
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
