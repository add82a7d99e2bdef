// Programs that between them use all that a pass can.

import fire::v1::{BACKGROUND_DEPTH, Pixel, delta_time, nearest_sampler, quad_corner, scene_color};
import fire::v1::{scene_depth, scene_position, step_count, time, to_clip};

struct Clock {
    steps: u32,
    seconds: f32,
    last: vec3f,
    turn: mat3x3f,
    flags: array<i32, 2>,
}

var<uniform> amount: u32;
var<uniform> color: vec4f;
var<uniform> center: vec3f;
var<uniform> radius: f32;
var<storage, read_write> words: array<u32>;
var<storage, read_write> clock: Clock;
var<storage, read_write> table: array<u32, 8>;
var<storage> counts: array<u32>;
var source: texture_2d<f32>;
var canvas: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(4)
fn add(@builtin(global_invocation_id) id: vec3u) {
    words[id.x] += amount;
}

@compute @workgroup_size(4)
fn add_counts(@builtin(global_invocation_id) id: vec3u) {
    words[id.x] += counts[id.x];
}

@compute @workgroup_size(1)
fn fill_table() {
    table[7] = 1u;
}

// WGSL has a function of this name, which fire's own code must still find.
@compute @workgroup_size(1)
fn min() {
    clock.steps += 1u;
    clock.seconds += delta_time();
    clock.last = vec3f(time(), delta_time(), f32(step_count()));
    clock.turn[1] = vec3f(1.0, 2.0, 3.0);
    clock.flags[1] = -1;
}

// Each column's red is a quarter of the count with its number.
@compute @workgroup_size(4, 4)
fn paint(@builtin(global_invocation_id) id: vec3u) {
    textureStore(canvas, id.xy, vec4f(f32(counts[id.x]) / 4.0, 0.0, 0.0, 1.0));
}

@fragment
fn keep(pixel: Pixel) -> @location(0) vec4f {
    return scene_color(pixel.uv);
}

@fragment
fn keep_by_sample(pixel: Pixel) -> @location(0) vec4f {
    return scene_color(pixel.uv) * f32(scene_depth(pixel.uv) > 0.0);
}

@fragment
fn tint(pixel: Pixel) -> @location(0) vec4f {
    return scene_color(pixel.uv) * color;
}

@fragment
fn show(pixel: Pixel) -> @location(0) vec4f {
    return textureSample(source, nearest_sampler, pixel.uv);
}

// Red is the depth and green is the world's y, over 128. The background is blue.
@fragment
fn measure(pixel: Pixel) -> @location(0) vec4f {
    let depth = scene_depth(pixel.uv);
    return select(vec4f(depth, scene_position(pixel.uv).y, 0.0, 128.0) / 128.0, vec4f(0.0, 0.0, 1.0, 1.0), depth == BACKGROUND_DEPTH);
}

struct Corner {
    @builtin(position) clip: vec4f,
}

// Squares in a row along x, each two radii after the last.
@vertex
fn square(@builtin(vertex_index) corner: u32, @builtin(instance_index) index: u32) -> Corner {
    return Corner(to_clip(center + radius * vec3f(quad_corner(corner) + vec2f(2.0 * f32(index), 0.0), 0.0)));
}

@fragment
fn plain(corner: Corner) -> @location(0) vec4f {
    return color;
}
