// The push constants of the forward pass.

import package::common::encode_srgb;

struct Frame {
    // Whether the target stores what it is given, and so needs sRGB values.
    encode_srgb: u32,
    exposure: f32,
    // Turns a texel of the environment into exposed light.
    environment_gain: f32,
    // What glass takes to lie behind it where the backdrop is transparent.
    unseen_light: f32,
    // The cosine and sine of the environment's rotation about y.
    environment_turn: vec2f,
    // The blurred backdrop's level is x * roughness + y.
    backdrop_level: vec2f,
    // For an orthographic camera, the direction towards it and then 1. Otherwise zero.
    parallel_view: vec4f,
}

var<immediate> frame: Frame;

// Exposed light, as the target wants it.
fn for_target(color: vec3f) -> vec3f {
    if frame.encode_srgb != 0u {
        return encode_srgb(color);
    }
    return color;
}
