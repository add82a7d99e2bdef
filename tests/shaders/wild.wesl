// Programs that would break a frame if they could. Tests name the lines of the loops.

import fire::v1::{Pixel, quad_corner, to_clip};

var<uniform> far: u32;
var<uniform> bits: u32;
var<storage, read_write> words: array<u32>;
var<storage, read_write> bins: array<atomic<u32>>;
var source: texture_2d<f32>;
var canvas: texture_storage_2d<rgba16float, write>;
var<workgroup> common_words: array<u32, 64>;

fn spin() -> u32 {
    var turns = 0u;
    while turns != far {
        turns += 2u;
    }
    return turns;
}

@compute @workgroup_size(1)
fn endless() {
    words[0] = spin();
}

// No loop is long, but together they take `far` cubed turns.
fn inner(count: ptr<function, u32>) {
    for (var k = 0u; k < far; k++) { *count += 1u; }
}

@compute @workgroup_size(1)
fn nested() {
    var count = 0u;
    for (var i = 0u; i < far; i++) {
        for (var j = 0u; j < far; j++) {
            inner(&count);
        }
    }
    words[0] = count;
}

// One invocation runs out of turns while the others wait for it.
@compute @workgroup_size(64)
fn waiting(@builtin(local_invocation_index) index: u32) {
    for (var round = 0u; round < 4u; round++) {
        if index == 0u { common_words[1] = spin(); }
        workgroupBarrier();
        words[index] += 1u;
    }
}

@fragment
fn endless_pixel(pixel: Pixel) -> @location(0) vec4f {
    return vec4f(0.0, f32(spin() > 0u), 0.0, 1.0);
}

@compute @workgroup_size(64)
fn dirty(@builtin(local_invocation_index) index: u32) {
    var own: array<u32, 8>;
    words[index] += common_words[63u - index] + own[index % 8u];
    workgroupBarrier();
    common_words[index] = 7u;
    own[far % 8u] = 7u;
    workgroupBarrier();
    words[64u + index] = common_words[63u - index] + own[far % 8u];
}

@compute @workgroup_size(1)
fn stray() {
    var own = array(1u, 2u, 3u);
    own[far] = 9u;
    common_words[far] = 9u;
    words[far] = 9u;
    textureStore(canvas, vec2u(far), vec4f(1.0));
    words[0] = 100u + words[far] + u32(textureLoad(source, vec2u(far), far).a) + 1u / words[1];
    words[2] = own[far];
}

@compute @workgroup_size(1)
fn stray_atomic() {
    atomicAdd(&bins[far], 5u);
}

@fragment
fn not_a_color(pixel: Pixel) -> @location(0) vec4f {
    return vec4f(bitcast<f32>(bits), 1.0, 0.0, 1.0);
}

struct Corner {
    @builtin(position) clip: vec4f,
}

// A square from 8 to 24, whose bottom right corner has `bits` added.
@vertex
fn torn(@builtin(vertex_index) index: u32) -> Corner {
    let corner = quad_corner(index);
    let off = select(0.0, bitcast<f32>(bits), corner.x > corner.y);
    return Corner(to_clip(vec3f(16.0 + 8.0 * corner + off, f32(spin() == 1u))));
}

@fragment
fn white(corner: Corner) -> @location(0) vec4f {
    return vec4f(1.0);
}

struct Pair {
    first: u32,
    rest: array<u32, 3>,
}

var<storage, read_write> pairs: array<Pair>;
var<workgroup> tile: array<Pair, 2>;

// Whole structs go between a buffer, which has a layout, and workgroup memory, which may have none.
@compute @workgroup_size(2)
fn swap(@builtin(local_invocation_index) index: u32) {
    tile[index] = pairs[index];
    pairs[index] = workgroupUniformLoad(&tile)[1u - index];
}

// A device may have instructions for these, but the backend does not enable them.
@compute @workgroup_size(1)
fn packed() {
    words[0] = dot4U8Packed(bits, bits);
    words[1] = u32(dot4I8Packed(bits, 0x01010101u));
    words[2] = pack4xU8(unpack4xU8(bits).wzyx);
    words[3] = pack4xI8(unpack4xI8(bits).wzyx);
    words[4] = pack4xU8Clamp(unpack4xU8(bits) * 100u);
    words[5] = pack4xI8Clamp(unpack4xI8(bits) * 200);
}

fn first_multiple(factor: u32) -> u32 {
    var value = 10u;
    loop {
        if value == factor * (value / max(factor, 1u)) { return value; }
        value++;
    }
}

@compute @workgroup_size(1)
fn search() {
    words[0] = 100u + first_multiple(far);
}
