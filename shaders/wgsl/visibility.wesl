// The visibility buffer, and the views that compute shaders draw.
//
// Each sample is one 64-bit key: its depth, then its node, then its triangle. The greatest key is the
// nearest surface, and of two at one depth the later in the scene, in whatever order they arrive.

import package::features::{TWO_SAMPLES, has};

// The fewest low bits of a key that name the triangle. The depth in the rest then loses nothing.
const MIN_ID_BITS = 35u;
// The bits of the least depth that a key can hold, with which its exponent starts.
const DEPTH_ORIGIN = 0x20000000u;

// What the table of views lacks of each row, as the rasteriser has it in its viewport.
struct RasterView {
    size: vec2u,
    // Where its top left pixel is in the buffer, and how far apart its rows are.
    origin: u32,
    pitch: u32,
    // Nodes that it looks through.
    ignored: array<vec4u, 2>,
    // Pixels for each world unit at a clip w of 1, over the pixels that a level of detail may be out.
    detail: f32,
    triangle_bits: u32,
    id_bits: u32,
    // In a batch, where its world starts in `motions`.
    first_motion: u32,
}

var<storage> raster_views: array<RasterView>;

fn sample_count() -> u32 {
    return 1u << (u32(has(TWO_SAMPLES)) + 2u * u32(has(2u * TWO_SAMPLES)));
}

fn first_sample(view: u32, pixel: vec2u) -> u32 {
    return (raster_views[view].origin + pixel.y * raster_views[view].pitch + pixel.x) * sample_count();
}

fn id_mask(view: u32) -> u64 {
    return (u64(1u) << raster_views[view].id_bits) - u64(1u);
}

fn id_of(view: u32, node: u32, triangle: u32) -> u64 {
    return (u64(node) << raster_views[view].triangle_bits) | u64(triangle);
}

// The node and the triangle.
fn split_id(view: u32, id: u64) -> vec2u {
    let bits = raster_views[view].triangle_bits;
    return vec2u(u32(id >> bits), u32(id) & ((1u << bits) - 1u));
}

// The upper word of a key at this depth. It is never zero, which is the key of no surface.
fn depth_word(depth: f32) -> u32 {
    return (bitcast<u32>(clamp(depth, 2.2e-19, 1.0)) - DEPTH_ORIGIN) << (MIN_ID_BITS - 32u);
}

fn key_of(view: u32, depth: f32, id: u64) -> u64 {
    return ((u64(depth_word(depth)) << 32u) & ~id_mask(view)) | id;
}

// Of a key as two words, which a shader needs no 64-bit integers to read.
fn depth_of(key: vec2u, id_bits: u32) -> f32 {
    let bits = (key.y >> (id_bits - 32u)) << (id_bits - MIN_ID_BITS);
    return select(0.0, bitcast<f32>(bits + DEPTH_ORIGIN), key.y != 0u);
}
