// The environment as the background.
//
// @program Sky
// @choice source
// | Panorama  from_panorama
// | Cube      from_cube

import package::common::{panorama_uv, storable};

// The directions are in the environment's own space, and reach the edges of the picture.
struct Constants {
    forward: vec3f,
    gain: f32,
    right: vec3f,
    // The panorama's level whose texels are the size of a pixel.
    level: f32,
    down: vec3f,
}

var<immediate> constants: Constants;
var panorama: texture_2d<f32>;
var cube: texture_cube<f32>;
var source_sampler: sampler;

fn ray(uv: vec2f) -> vec3f {
    let at = 2.0 * uv - 1.0;
    return normalize(constants.forward + at.x * constants.right + at.y * constants.down);
}

@fragment
fn from_panorama(@location(0) uv: vec2f) -> @location(0) vec4f {
    let texel = textureSampleLevel(panorama, source_sampler, panorama_uv(ray(uv)), constants.level);
    return vec4f(storable(texel.rgb * constants.gain), 1.0);
}

@fragment
fn from_cube(@location(0) uv: vec2f) -> @location(0) vec4f {
    let texel = textureSampleLevel(cube, source_sampler, ray(uv), 0.0);
    return vec4f(storable(texel.rgb * constants.gain), 1.0);
}
