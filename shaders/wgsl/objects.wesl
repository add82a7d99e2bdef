// Group 0 of every pass that draws objects.

struct Viewpoint {
    // From world space, less the eye, to clip space.
    projection: mat4x4f,
    eye: vec4f,
}

@group(0) @binding(0) var<uniform> viewpoint: Viewpoint;
// By scene slot, the top three rows of the world matrix.
@group(0) @binding(1) var<storage> worlds: array<mat3x4f>;
// By instance, a scene slot, or for a deformed drawable the start of its pose.
@group(0) @binding(2) var<storage> instances: array<u32>;
@group(0) @binding(3) var<storage> poses: array<vec4u>;

// The eye is taken from the translation first, so that models far from the origin do not shake.
fn from_eye(world: mat3x4f, position: vec3f) -> vec3f {
    let origin = vec3f(world[0].w, world[1].w, world[2].w) - viewpoint.eye.xyz;
    return vec4f(position, 0.0) * world + origin;
}
