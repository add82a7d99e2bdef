// From a buffer of sRGB bytes to a target that nothing can be copied into, such as a window.
//
// @program ShowPixels fragment

import package::common::decode_srgb;

struct Constants {
    width: u32,
    encode_srgb: u32,
}

var<immediate> constants: Constants;
var<storage> pixels: array<u32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let encoded = unpack4x8unorm(pixels[u32(pixel.y) * constants.width + u32(pixel.x)]);
    return vec4f(select(decode_srgb(encoded.rgb), encoded.rgb, constants.encode_srgb != 0u), encoded.a);
}
