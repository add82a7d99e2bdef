// Small programs with which the tests run every kind of pass that the graph has.

struct Constants {
    value: u32,
}

var<immediate> constants: Constants;
var<storage, read_write> words: array<atomic<u32>>;
var<storage> counts: array<u32>;
var canvas: texture_storage_2d<rgba8unorm, write>;

// Each invocation adds the value to the word with its number.
// @program TestAdd add
@compute @workgroup_size(4)
fn add(@builtin(global_invocation_id) id: vec3u) {
    atomicAdd(&words[id.x], constants.value);
}

// Each column's red is the count with its number.
// @program TestPaint paint
@compute @workgroup_size(4, 4)
fn paint(@builtin(global_invocation_id) id: vec3u) {
    textureStore(canvas, id.xy, vec4f(f32(counts[id.x]) / 255.0, 0.0, 0.0, 1.0));
}

// Each instance covers the viewport, and its green is the first count.
// @program TestCover cover tint
@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 2u) * 2.0 - 1.0, f32(index & 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn tint() -> @location(0) vec4f {
    return vec4f(0.0, f32(counts[0]) / 255.0, 0.0, 0.0);
}
