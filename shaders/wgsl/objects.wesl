// The tables of every pass that draws objects.

// Somewhere that objects are drawn from: the camera, a cascade, a spot light.
struct ViewRow {
    // From world space, less the eye, to clip space.
    projection: mat4x4f,
    eye: vec4f,
    // `from_eye * (1 - w) + xyz` lies a few pixels' widths nearer, on the same line of sight.
    lift: vec4f,
}

var<storage> views: array<ViewRow>;
// By node index, the top three rows of the world matrix.
var<storage> worlds: array<mat3x4f>;
// By instance, a node index, or for a deformed drawable the start of its pose.
var<storage> instances: array<u32>;
var<storage> poses: array<vec4u>;

fn to_clip(view: u32, from_eye: vec3f) -> vec4f {
    return views[view].projection * vec4f(from_eye, 1.0);
}
