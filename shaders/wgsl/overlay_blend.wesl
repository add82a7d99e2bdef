// Lays the overlay's layer of premultiplied sRGB values over the picture.

import package::common::decode_srgb;

var layer: texture_2d<f32>;
var picture: texture_2d<f32>;

// For an offscreen target with straight alpha, as `picture` has.
// @program OverlayStraight straight
@fragment
fn straight(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let above = textureLoad(layer, vec2i(pixel.xy), 0);
    let below = textureLoad(picture, vec2i(pixel.xy), 0);
    let sum = above + (1.0 - above.a) * below.a * vec4f(below.rgb, 1.0);
    return vec4f(decode_srgb(saturate(sum.rgb / max(sum.a, 1e-6))), sum.a);
}

// @program OverlayBlend fragment
// @switch srgb
@fragment
fn fragment(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let texel = textureLoad(layer, vec2i(pixel.xy), 0);
    if all(texel == vec4f()) {
        discard;
    }
    @if(!SRGB) return texel;
    // The device blends linear values. This gives what blending sRGB values would over black, and
    // for greys over white too.
    @if(SRGB) let over_black = decode_srgb(texel.rgb);
    @if(SRGB) let over_white = decode_srgb(min(texel.rgb + (1.0 - texel.a), vec3f(1.0)));
    @if(SRGB) return vec4f(over_black, 1.0 - dot(over_white - over_black, vec3f(1.0 / 3.0)));
}
