// Puts a viewport's picture, which has straight alpha, into the layer that is laid over the frame.
//
// @program PlaceViewport fullscreen::vertex fragment

import package::common::encode_srgb;

struct Constants {
    // The picture's top left pixel in the frame.
    corner: vec2f,
}

var<immediate> constants: Constants;
var picture: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let texel = textureLoad(picture, vec2i(pixel.xy - constants.corner), 0);
    return vec4f(round(255.0 * encode_srgb(texel.rgb)) / 255.0, 1.0) * texel.a;
}
