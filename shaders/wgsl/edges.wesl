// Draws a line wherever the values that `wire.wesl` wrote change.
//
// @program Edges fragment

import package::common::encode_srgb;

struct Constants {
    // Linear, with its opacity.
    color: vec4f,
    // The texels along each side of a pixel: 1 or 2.
    scale: i32,
    encode_srgb: u32,
}

var<immediate> constants: Constants;
var slopes: texture_2d<f32>;

// Whether the texels on either side of this one are of two triangles, allowing for rounding.
fn is_between(texel: vec2i, step: vec2i) -> bool {
    let last = vec2i(textureDimensions(slopes)) - 1;
    let before = textureLoad(slopes, max(texel - step, vec2i()), 0);
    let after = textureLoad(slopes, min(texel + step, last), 0);
    return length(before - after) > 0.004 * length(before) + 0.004;
}

@fragment
fn fragment(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    var covered = 0.0;
    for (var i = 0; i < 4; i++) {
        let texel = vec2i(pixel.xy) * constants.scale + vec2i(i & 1, i >> 1u) * (constants.scale - 1);
        covered += 0.25 * f32(is_between(texel, vec2i(1, 0)) || is_between(texel, vec2i(0, 1)));
    }
    let line = constants.color;
    return vec4f(select(line.rgb, encode_srgb(line.rgb), constants.encode_srgb != 0u), 1.0) * line.a * covered;
}
