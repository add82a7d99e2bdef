// From the compute path's buffers to attachments, for the passes that go on from there on the rasteriser.
//
// @program HandOver fullscreen::vertex samples
// @program HandOverDepth fullscreen::vertex depths

import package::visibility::depth_of;

struct Constants {
    width: u32,
    count: u32,
    id_bits: u32,
}

var<immediate> constants: Constants;
var<storage> keys: array<vec2u>;
var<storage> light: array<vec2u>;

struct Sample {
    @location(0) light: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn samples(@builtin(position) pixel: vec4f, @builtin(sample_index) sample: u32) -> Sample {
    let at = (u32(pixel.y) * constants.width + u32(pixel.x)) * constants.count + sample;
    return Sample(vec4f(unpack2x16float(light[at].x), unpack2x16float(light[at].y)), depth_of(keys[at], constants.id_bits));
}

@fragment
fn depths(@builtin(position) pixel: vec4f) -> @builtin(frag_depth) f32 {
    return depth_of(keys[u32(pixel.y) * constants.width + u32(pixel.x)], constants.id_bits);
}
