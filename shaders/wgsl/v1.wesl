// All that users' shaders see of fire, as `fire::v1`. `docs/extending.md` is its manual.
//
// Names may be added here. None may change or go.

import package::call::{call, coverage_of, scene_color_image, scene_depth_image};

// What `scene_depth` gives where there is no surface.
const BACKGROUND_DEPTH = 1e9;

struct Camera {
    // From world space to view space: x right, y up, and -z ahead.
    view: mat4x4f,
    inverse_view: mat4x4f,
    // From view space to clip space.
    projection: mat4x4f,
    inverse_projection: mat4x4f,
    position: vec3f,
    exposure: f32,
    // Of the picture, in pixels.
    size: vec2f,
}

var<uniform> camera: Camera;
var linear_sampler: sampler;
var nearest_sampler: sampler;
var repeat_sampler: sampler;

// What a full-screen program takes.
struct Pixel {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// What a material's `vertex` function takes and returns.
struct Vertex {
    // In model space, after morphs and skin.
    position: vec3f,
    normal: vec3f,
    tangent: vec4f,
    uv: vec2f,
    color: vec4f,
    // Changes to the rest are ignored.
    world_position: vec3f,
    data: vec4f,
}

// What a material's `surface` function takes and returns.
struct Surface {
    base_color: vec4f,
    metallic: f32,
    roughness: f32,
    emission: vec3f,
    occlusion: f32,
    // In world space.
    normal: vec3f,
    // Changes to the rest are ignored.
    position: vec3f,
    model_position: vec3f,
    uv: vec2f,
    view: vec3f,
    is_front: bool,
    data: vec4f,
}

fn time() -> f32 {
    return call.time;
}

fn delta_time() -> f32 {
    return call.delta_time;
}

fn step_count() -> u32 {
    return call.step_count;
}

fn scene_color(uv: vec2f) -> vec4f {
    let texel = textureSampleLevel(scene_color_image, linear_sampler, uv, 0.0);
    return vec4f(texel.rgb, coverage_of(texel.a, call.unlit_alpha));
}

fn scene_depth(uv: vec2f) -> f32 {
    return textureLoad(scene_depth_image, vec2i(clamp(uv * camera.size, vec2f(), camera.size - 1.0)), 0).r;
}

fn scene_position(uv: vec2f) -> vec3f {
    // Two points of the line of sight, which serve any kind of projection.
    let xy = vec2f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y);
    let near = camera.inverse_projection * vec4f(xy, 1.0, 1.0);
    let far = camera.inverse_projection * vec4f(xy, 0.5, 1.0);
    let start = near.xyz / near.w;
    let way = far.xyz / far.w - start;
    return (camera.inverse_view * vec4f(start - way * ((scene_depth(uv) + start.z) / way.z), 1.0)).xyz;
}

fn screen_uv(position: vec4f) -> vec2f {
    return position.xy / camera.size;
}

fn to_view(world: vec3f) -> vec3f {
    // The eye is taken away first, so that what is far from the origin does not shake.
    return (camera.view * vec4f(world - camera.position, 0.0)).xyz;
}

fn to_clip(world: vec3f) -> vec4f {
    return camera.projection * vec4f(to_view(world), 1.0);
}

fn quad_corner(vertex_index: u32) -> vec2f {
    return 2.0 * vec2f((vec2u(0x16u, 0x34u) >> vec2u(vertex_index % 6u)) & vec2u(1u)) - 1.0;
}

fn billboard(center: vec3f, offset: vec2f) -> vec4f {
    return camera.projection * vec4f(to_view(center) + vec3f(offset, 0.0), 1.0);
}

fn random(seed: u32) -> vec4f {
    var bits = (vec4u(seed) + vec4u(1u, 0x3c6ef372u, 0x78dde6e4u, 0xb54cda56u)) * 0x9e3779b9u;
    bits = (bits ^ (bits >> vec4u(16u))) * 0x85ebca6bu;
    bits = (bits ^ (bits >> vec4u(13u))) * 0xc2b2ae35u;
    return vec4f((bits ^ (bits >> vec4u(16u))) >> vec4u(8u)) / 16777216.0;
}
