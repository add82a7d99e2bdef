// The lights and shadow maps of a batch, which `lights.wesl` reads in place of its own with the flag BATCH.
//
// The maps stay in the buffer that they were drawn into. A sampler would round by their place in an
// atlas, and a view's bytes would depend on its place in the batch.

import package::lights::{Light, LightList, ShadowLookup};

// Both by camera, and relative to its eye.
var<storage> view_lights: array<Light>;
var<storage> lookups: array<ShadowLookup>;
var<storage> map_depths: array<f32>;

// Of the camera that this invocation shades for.
var<private> view_list: LightList;
var<private> map_side: u32;

// Of the two by two texels whose first has its middle at `place`, the summed weights of those that light
// reaches. `weights` has the first's along each axis, and then the second's.
fn lit_weight(first_texel: u32, place: vec2f, weights: mat2x2f, depth: f32) -> f32 {
    let texel = min(vec2u(place), vec2u(map_side - 2u));
    let at = first_texel + texel.y * map_side + texel.x;
    let stored = vec4f(map_depths[at], map_depths[at + 1u], map_depths[at + map_side], map_depths[at + map_side + 1u]);
    let across = vec2f(weights[0].x, weights[1].x);
    return dot(step(stored, vec4f(depth)), vec4f(across * weights[0].y, across * weights[1].y));
}
