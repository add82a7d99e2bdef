// The overlay's triangles. All colours here are sRGB values, multiplied by their alpha.
//
// @program OverlayTriangles vertex fragment

import package::common::encode_srgb;

struct Constants {
    // Whether reading the texture turns its sRGB values into linear ones.
    decoded: u32,
    premultiplied: u32,
}

var<immediate> constants: Constants;
var image: texture_2d<f32>;
var image_sampler: sampler;

struct Vertex {
    @location(0) position: vec2f,
    @location(1) uv0: vec2f,
    @location(2) color: vec4f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    return Varyings(vec4f(in.position, 0.0, 1.0), in.uv0, in.color);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let texel = textureSample(image, image_sampler, in.uv);
    var color = texel.rgb;
    if constants.decoded != 0u {
        color = encode_srgb(color);
    }
    return in.color * vec4f(color * select(texel.a, 1.0, constants.premultiplied != 0u), texel.a);
}
