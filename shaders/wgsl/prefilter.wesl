// Draws one face of one level of an environment's cube.

import package::common::{PI, panorama_uv, perpendicular};

struct Constants {
    face: u32,
    samples: u32,
    alpha: f32,
    // The panorama's level to project.
    level: f32,
}

var<immediate> constants: Constants;
var panorama: texture_2d<f32>;
var sharp: texture_cube<f32>;
var source_sampler: sampler;

fn direction_at(uv: vec2f) -> vec3f {
    let at = 2.0 * uv - 1.0;
    let sign = 1.0 - 2.0 * f32(constants.face & 1u);
    var direction = vec3f(sign * at.x, -at.y, sign);
    if constants.face < 2u {
        direction = vec3f(sign, -at.y, -sign * at.x);
    } else if constants.face < 4u {
        direction = vec3f(at.x, sign, sign * at.y);
    }
    return normalize(direction);
}

// @program ProjectPanorama project
@fragment
fn project(@location(0) uv: vec2f) -> @location(0) vec4f {
    return textureSampleLevel(panorama, source_sampler, panorama_uv(direction_at(uv)), constants.level);
}

// The mean over the GGX lobe as it is seen head-on, weighted by the cosine.
// @program BlurCube blur
@fragment
fn blur(@location(0) uv: vec2f) -> @location(0) vec4f {
    const GOLDEN_TURN = vec2f(-0.73736888, 0.67549029);
    let normal = direction_at(uv);
    var across = perpendicular(normal);
    var along = cross(normal, across);
    let squared = constants.alpha * constants.alpha;
    // Beyond this share of the lobe, light comes from below the horizon.
    let step = 1.0 / ((1.0 + squared) * f32(constants.samples));
    let side = f32(textureDimensions(sharp).x);
    let texels_per_steradian = 6.0 * side * side / (4.0 * PI);
    var sum = vec4f();
    for (var i = 0u; i < constants.samples; i++) {
        let share = (f32(i) + 0.5) * step;
        let half_squared = (1.0 - share) / (1.0 + (squared - 1.0) * share);
        let cosine = 2.0 * half_squared - 1.0;
        let direction = cosine * normal + sqrt(1.0 - cosine * cosine) * across;
        let spread = half_squared * (squared - 1.0) + 1.0;
        let solid_angle = step * 4.0 * PI * spread * spread / squared;
        let level = 0.5 * log2(solid_angle * texels_per_steradian);
        sum += cosine * vec4f(textureSampleLevel(sharp, source_sampler, direction, level).rgb, 1.0);
        // The samples lie on a sunflower's spiral.
        let turned = GOLDEN_TURN.x * across + GOLDEN_TURN.y * along;
        along = GOLDEN_TURN.x * along - GOLDEN_TURN.y * across;
        across = turned;
    }
    return sum / sum.a;
}
