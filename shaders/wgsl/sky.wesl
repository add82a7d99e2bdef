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
    // The panorama's level whose texels are the size of a pixel, or the cube's that is blurred enough.
    level: f32,
    down: vec3f,
}

var<immediate> constants: Constants;
var panorama: texture_2d<f32>;
var cube: texture_cube<f32>;
var source_sampler: sampler;

const BLUR_TAPS = 12.0f;
const GOLDEN_ANGLE = 2.399963f;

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
    let middle = ray(uv);
    var texel = textureSampleLevel(cube, source_sampler, middle, constants.level);
    if constants.level > 0.0 {
        // Blurred levels are small. A spiral of taps hides their texels, and blurs less than they do.
        let reach = 3.0 * min(constants.level, 1.0) * exp2(constants.level) / f32(textureDimensions(cube).x);
        let across = normalize(constants.right - middle * dot(middle, constants.right)) * reach;
        for (var tap = 1.0; tap < BLUR_TAPS; tap += 1.0) {
            let offset = across * cos(GOLDEN_ANGLE * tap) + cross(middle, across) * sin(GOLDEN_ANGLE * tap);
            texel += textureSampleLevel(cube, source_sampler, middle + offset * sqrt(tap / BLUR_TAPS), constants.level);
        }
        texel /= BLUR_TAPS;
    }
    return vec4f(storable(texel.rgb * constants.gain), 1.0);
}
