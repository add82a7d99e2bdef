// The tables of every pass that draws objects.

@if(COMPUTE) import package::common::chained;
@if(COMPUTE) import package::drawables::motion_of_node;
import package::features::{APPEARANCES, BODIES, has};

const MAX_SECTIONS = 6u;

// Somewhere that objects are drawn from: the camera, a cascade, a spot light.
struct ViewRow {
    // From world space, less the eye, to clip space.
    projection: mat4x4f,
    eye: vec3f,
    // The nearest share of the range of depth, into which nodes on top are squeezed.
    top_share: f32,
}

// What all rows share.
struct CameraSettings {
    // `from_eye * (1 - w) + xyz` lies a few pixels' widths nearer, on the same line of sight.
    lift: vec4f,
    // Its axes, each with the size of a pixel along it in clip space.
    right: vec4f,
    up: vec4f,
    // What lies on their negative side, from `eye`, is cut away.
    sections: array<vec4f, MAX_SECTIONS>,
    eye: vec3f,
    // Where a tile's first pixel is in the whole picture's noise.
    noise_origin: vec2f,
}

// The flags of an appearance.
const ON_TOP = 1u;
const UNSECTIONED = 2u;
const BILLBOARD = 4u;
const UPRIGHT_BILLBOARD = 8u;
const UNDEBUGGED = 16u;

// A node's `Appearance`, with what it inherits.
struct NodeAppearance {
    tint: vec3f,
    opacity: f32,
    emission: vec3f,
    flags: u32,
    data: vec4f,
    outline: vec3f,
}

var<storage> views: array<ViewRow>;
var<uniform> camera: CameraSettings;
// By node index. It is empty in a scene without appearances.
var<storage> appearances: array<NodeAppearance>;
// By node index, the top three rows of the world matrix.
var<storage> worlds: array<mat3x4f>;
// By instance, a node index, or for a deformed drawable the start of its pose. In compute, an instance is
// a node, and only the deformed ones are filled in.
var<storage> instances: array<u32>;
var<storage> poses: array<vec4u>;

fn world_of(node: u32) -> mat3x4f {
    @if(COMPUTE) if has(BODIES) {
        return chained(motion_of_node(node).rows, worlds[node]);
    }
    return worlds[node];
}

fn appearance_of(node: u32) -> NodeAppearance {
    var appearance = NodeAppearance(vec3f(1.0), 1.0, vec3f(), 0u, vec4f(), vec3f());
    if has(APPEARANCES) {
        appearance = appearances[node];
    }
    @if(COMPUTE) if has(BODIES) {
        appearance.tint *= motion_of_node(node).tint;
    }
    return appearance;
}

// A pixel's place in patterns of noise. The camera is the first view, and the others are maps.
fn in_noise(view: u32, pixel: vec2f) -> vec2f {
    return pixel + select(vec2f(), camera.noise_origin, view == 0u);
}

fn to_clip(view: u32, from_eye: vec3f) -> vec4f {
    return views[view].projection * vec4f(from_eye, 1.0);
}
