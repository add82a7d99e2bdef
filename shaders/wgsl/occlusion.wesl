// Ambient occlusion from the camera's depth, after Jimenez, Wu, Pesce and Jarabo, "Practical
// Real-Time Strategies for Accurate Indirect Occlusion" (2016).

import package::common::{unit, unit_of_any_size};
import package::interleave::{TAU, heading, interleaved};
import package::on_top::true_depth;

struct Constants {
    // From (pixel, depth, 1) to view space.
    to_view: mat4x4f,
    // A pixel is `pixel_size.x + depth * pixel_size.y` wide.
    pixel_size: vec2f,
    // In world units, or in pixels if negative.
    radius: f32,
    strength: f32,
    top_share: f32,
}

var<immediate> constants: Constants;
var depths: texture_depth_2d_array;
var estimates: texture_2d<f32>;

// What the camera sees at a pixel, and in w whether that is anything.
fn seen_at(pixel: vec2f) -> vec4f {
    let whole = floor(pixel);
    let depth = true_depth(textureLoad(depths, vec2i(max(whole, vec2f())), 0, 0), constants.top_share);
    let inside = all(whole >= vec2f()) && all(whole < vec2f(textureDimensions(depths)));
    if depth == 0.0 || !inside {
        return vec4f();
    }
    let point = constants.to_view * vec4f(whole + 0.5, depth, 1.0);
    return vec4f(point.xyz / point.w, 1.0);
}

// The surface's change over one pixel, from the side on which it goes on straighter.
fn tangent(pixel: vec2f, here: vec3f, step: vec2f) -> vec3f {
    var best = vec4f(0.0, 0.0, 0.0, 3e38);
    for (var side = -1.0; side < 2.0; side += 2.0) {
        let next = seen_at(pixel + side * step);
        let bend = abs(2.0 * next.z - here.z - seen_at(pixel + 2.0 * side * step).z);
        if next.w != 0.0 && bend < best.w {
            best = vec4f(side * (next.xyz - here), bend);
        }
    }
    return best.xyz;
}

fn pixel_size(point: vec3f) -> f32 {
    return constants.pixel_size.x - point.z * constants.pixel_size.y;
}

fn radius_in_pixels(point: vec3f) -> f32 {
    return select(constants.radius / pixel_size(point), -constants.radius, constants.radius < 0.0);
}

// The cosine-weighted sky between the eye's direction and the angle with this cosine, in a
// half-plane in which the normal is `facing`. Its mean over all of an open surface's is 1.
fn sky_up_to(cosine: f32, facing: vec2f) -> f32 {
    let sine = sqrt(saturate(1.0 - cosine * cosine));
    return facing.x * sine * sine + facing.y * (acos(clamp(cosine, -1.0, 1.0)) - sine * cosine);
}

// @program OcclusionEstimate estimate
@fragment
fn estimate(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    const WAYS = 4.0;
    const STEPS = 4.0;
    // Keeps the facets of a curved surface from shading each other.
    const LOWEST_SINE = 0.1;
    let here = seen_at(pixel.xy);
    if here.w == 0.0 {
        return vec4f(1.0);
    }
    // Measured in pixels, the numbers are alike for a scene of any size.
    let scale = 1.0 / pixel_size(here.xyz);
    let down = scale * tangent(pixel.xy, here.xyz, vec2f(0.0, 1.0));
    let normal = unit(cross(down, scale * tangent(pixel.xy, here.xyz, vec2f(1.0, 0.0))));
    let radius = radius_in_pixels(here.xyz);
    let reach = min(radius, 0.25 * f32(textureDimensions(depths).y));
    let jitter = interleaved(pixel.xy);
    let to_eye = select(unit_of_any_size(-here.xyz), vec3f(0.0, 0.0, 1.0), constants.pixel_size.y == 0.0);
    var hidden = 0.0;
    for (var turn = jitter.x; turn < WAYS; turn += 1.0) {
        let way = heading(TAU * turn / WAYS);
        // Angles are measured from the eye's direction towards `aside`.
        let on_screen = vec3f(way.x, -way.y, 0.0);
        let aside = normalize(on_screen - to_eye * dot(on_screen, to_eye));
        let facing = vec2f(dot(normal, to_eye), dot(normal, aside));
        let open = -facing.y / max(length(facing), 1e-6);
        var horizon = open;
        for (var step = fract(jitter.y + 0.25 * floor(turn)); step < STEPS; step += 1.0) {
            let there = seen_at(pixel.xy + way * mix(1.0, reach, (step / STEPS) * (step / STEPS)));
            let offset = (there.xyz - here.xyz) * scale;
            let distance = max(length(offset), 1e-3);
            let rise = saturate(dot(normal, offset) / (distance * LOWEST_SINE) - 1.0);
            let weight = there.w * rise * saturate(2.0 - 2.0 * distance / radius);
            horizon = max(horizon, mix(open, dot(to_eye, offset) / distance, weight));
        }
        hidden += max(sky_up_to(open, facing) - sky_up_to(horizon, facing), 0.0);
    }
    return vec4f(1.0 - hidden / WAYS);
}

// Averages the estimates of the four by four pixels around, as far as they are on one surface.
// @program OcclusionAverage average
@fragment
fn average(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let here = seen_at(pixel.xy);
    if here.w == 0.0 {
        return vec4f(1.0);
    }
    let tolerance = 24.0 * pixel_size(here.xyz);
    var sum = vec2f();
    for (var tap = 0u; tap < 16u; tap++) {
        let at = pixel.xy + vec2f(vec2u(tap % 4u, tap / 4u)) - 2.0;
        let there = seen_at(at);
        let weight = there.w * saturate(2.0 - 2.0 * abs(there.z - here.z) / tolerance);
        sum += weight * vec2f(textureLoad(estimates, vec2i(max(at, vec2f())), 0).r, 1.0);
    }
    return vec4f(pow(max(sum.x / sum.y, 1e-3), constants.strength));
}
