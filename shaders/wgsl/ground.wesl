// The shadow on the ground. Lengths are in radii of the scene, from the point under its middle.
//
// The sun's shadow widens with the height of what casts it, after Fernando, "Percentage-Closer Soft
// Shadows" (2005). The sky's comes from the elevations that the scene hides each way, after
// Therrien, Levesque and Gilet, "Screen Space Indirect Lighting with Visibility Bitmask" (2023).
//
// @program GroundShadow estimate

import package::interleave::{TAU, heading, interleaved};

// The layers of `heights`: the lowest surface towards the sun, and the lowest and highest above.
const TOWARDS_SUN = 0;
const LOWEST = 1;
const HIGHEST = 2;

// How much of the ground's light the sun gives, and how much of the rest the scene can hide.
const SUN_SHARE = 0.5;
const SKY_SHARE = 0.95;

struct Constants {
    // From (pixel, 1) to the ground, as (x, z, 1) times a number that is positive where it is seen.
    to_ground: mat3x3f,
    // From the ground to the texels of the sun's map and of the other two: scale, then offset.
    to_sun_map: vec4f,
    to_sky_map: vec4f,
    // The heights at which the maps end. The sun's starts at the ground instead of `bottom`.
    top: f32,
    bottom: f32,
    // The radius of the sun's penumbra for each unit of height.
    spread: f32,
    // How far the sky's shadow reaches from what casts it.
    reach: f32,
    // Of the image that is drawn, in pixels.
    size: vec2f,
}

var<immediate> constants: Constants;
var heights: texture_depth_2d_array;

// 0 where there is nothing, as there is all round the border.
fn stored(layer: i32, to_map: vec4f, at: vec2f) -> f32 {
    return textureLoad(heights, vec2i(max(at * to_map.xy + to_map.zw, vec2f())), layer, 0);
}

// How near to `at` a map's area comes.
fn distance_to(to_map: vec4f, at: vec2f) -> f32 {
    let half = 0.5 * vec2f(textureDimensions(heights));
    return length(max(abs(at * to_map.xy + to_map.zw - half) - half, vec2f()) / to_map.xy);
}

const GOLDEN_TURN = mat2x2f(-0.7373689, 0.6754903, -0.6754903, -0.7373689);

fn sun_shadow(at: vec2f, jitter: vec2f) -> f32 {
    const TAPS = 12.0;
    let widest = constants.spread * constants.top;
    if distance_to(constants.to_sun_map, at) >= widest {
        return 0.0;
    }
    var way = heading(TAU * jitter.x);
    var heights_found = vec2f();
    for (var tap = jitter.y; tap < TAPS; tap += 1.0) {
        // Crowded towards the middle, where even low things can be in the way.
        let radius = widest * (tap / TAPS) * (tap / TAPS);
        let depth = stored(TOWARDS_SUN, constants.to_sun_map, at + radius * way);
        let height = (1.0 - depth) * constants.top;
        if depth > 0.0 && height * constants.spread >= radius {
            heights_found += vec2f(height, 1.0);
        }
        way = GOLDEN_TURN * way;
    }
    let penumbra = constants.spread * heights_found.x / max(heights_found.y, 1.0);
    var hidden = 0.0;
    for (var tap = jitter.y; tap < TAPS; tap += 1.0) {
        // Denser than even in the middle, so that the penumbra has no rim.
        let offset = penumbra * pow(tap / TAPS, 0.7) * way;
        hidden += f32(stored(TOWARDS_SUN, constants.to_sun_map, at + offset) > 0.0);
        way = GOLDEN_TURN * way;
    }
    return hidden / TAPS;
}

fn sky_shadow(at: vec2f, jitter: vec2f) -> f32 {
    const WAYS = 4.0;
    const STEPS = 8.0;
    let start = distance_to(constants.to_sky_map, at);
    if start >= constants.reach {
        return 0.0;
    }
    var hidden = 0.0;
    for (var turn = jitter.x; turn < WAYS; turn += 1.0) {
        let way = heading(TAU * turn / WAYS);
        // A bit for each of 32 bands of elevation that give the ground equal light.
        var bands = 0u;
        let phase = fract(jitter.y + 0.25 * floor(turn));
        for (var step = 0.0; step < STEPS; step += 1.0) {
            // Where the step starts and ends, and the point that stands for all of it.
            let shares = (step + vec3f(0.0, 1.0, phase)) / STEPS;
            let distance = start + (constants.reach - start) * shares * shares;
            let lowest = stored(LOWEST, constants.to_sky_map, at + distance.z * way);
            if lowest > 0.0 {
                let highest = stored(HIGHEST, constants.to_sky_map, at + distance.z * way);
                let ends = mix(vec2f(constants.bottom), vec2f(constants.top), vec2f(1.0 - lowest, highest));
                let span = max(ends, vec2f());
                let squared_sines = span * span / (span * span + distance.yx * distance.yx + 1e-12);
                let bits = vec2u(32.0 * squared_sines + 0.999 * jitter.x);
                let more = insertBits(bands, 0xffffffffu, bits.x, max(bits.y, bits.x) - bits.x);
                hidden += f32(countOneBits(more ^ bands)) * (1.0 - smoothstep(0.0, constants.reach, distance.z));
                bands = more;
            }
        }
    }
    return hidden / (32.0 * WAYS);
}

// The shadow fades out before the picture ends, or that would cut it off on a page. Where it is
// darkest it stays longest, so that what stands near the edge still touches the ground. With a size
// of zero it does not fade.
fn inside_picture(shadow: f32, pixel: vec2f) -> f32 {
    // How far the blur that follows reaches.
    const BLUR = 3.0;
    let room = (min(pixel, constants.size - pixel) - BLUR) / min(constants.size.x, constants.size.y);
    let fade = smoothstep(vec2f(), vec2f(mix(0.2, 0.05, shadow * shadow)), room);
    return shadow * select(1.0, fade.x * fade.y, constants.size.x > 0.0);
}

@fragment
fn estimate(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let ground = constants.to_ground * vec3f(pixel.xy, 1.0);
    if ground.z <= 0.0 {
        return vec4f();
    }
    let at = ground.xy / ground.z;
    let jitter = interleaved(pixel.xy);
    let light = (1.0 - SUN_SHARE * sun_shadow(at, jitter)) * (1.0 - SKY_SHARE * sky_shadow(at, jitter));
    return vec4f(0.0, 0.0, 0.0, inside_picture(1.0 - light, pixel.xy));
}
