// Punctual lights, as `KHR_lights_punctual` defines them, and their shadows. `passes/lights` and
// `passes/shadow` in the core write the data. Every position is relative to the camera's eye.

// The grid of clusters: tiles across and down the picture, and slices in depth.
const TILES_ACROSS = 16u;
const TILES_DOWN = 12u;
const TILES = vec2u(TILES_ACROSS, TILES_DOWN);
const SLICES = 16u;
const MAX_SHADOW_MAPS = 16u;
// The share of a shadow map's side over which it gives way to the next.
const SHADOW_FADE = 1.0f / 32.0;

struct ShadowLookup {
    // From the camera's eye to the light's space: right, down, and away from the light. All three
    // have the same scale.
    rows: mat3x4f,
    // A texel is `z * spread` wide, or 1 if this is 0.
    spread: f32,
    // The stored depth is `(depth_offset + depth_scale * z)` over the width of a texel.
    depth_offset: f32,
    depth_scale: f32,
    // The z at which the map has nothing more to say.
    end: f32,
}

struct Lighting {
    // A point's slice is `log2(dot(slicing, point)) * slice_density`.
    slicing: vec4f,
    tiles_per_pixel: vec2f,
    // 0 if there are no clusters.
    slice_density: f32,
    // The lights at the front of `lights`, which are in every list.
    global_count: u32,
    has_occlusion: u32,
    // In texels: the filter's radius, a map's side, and how far from its middle it can be read.
    shadow_filter_radius: u32,
    shadow_side: f32,
    shadow_edge: f32,
    shadows: array<ShadowLookup, MAX_SHADOW_MAPS>,
}

struct Light {
    // For a directional light, the direction towards it.
    position: vec3f,
    // 0 for a directional light, 1 for the others.
    is_local: f32,
    color: vec3f,
    inverse_range_squared: f32,
    // Dotted with (direction towards the light, 1), the root of the cone's attenuation.
    cone: vec4f,
    // The first of its shadow maps, and one past the last.
    shadow_layers: vec2u,
}

var<uniform> lighting: Lighting;
var<storage> lights: array<Light>;
// Where each cell's list starts, where the last one ends, and then the lists.
var<storage> clusters: array<u32>;
var shadow_map: texture_depth_2d_array;
var shadow_sampler: sampler_comparison;
var occlusion_map: texture_2d<f32>;

// The lights that may reach one point.
struct LightList {
    count: u32,
    start: u32,
}

struct Incident {
    // Towards the light.
    direction: vec3f,
    // Attenuated and shadowed.
    radiance: vec3f,
}

fn lights_at(pixel: vec2f, from_eye: vec3f) -> LightList {
    if lighting.slice_density == 0.0 {
        return LightList(lighting.global_count, 0u);
    }
    let slice = log2(max(dot(lighting.slicing, vec4f(from_eye, 1.0)), 1.0)) * lighting.slice_density;
    let tile = min(vec2u(pixel * lighting.tiles_per_pixel), TILES - 1u);
    let cell = (min(u32(slice), SLICES - 1u) * TILES.y + tile.y) * TILES.x + tile.x;
    let start = clusters[cell];
    return LightList(lighting.global_count + clusters[cell + 1u] - start, start);
}

fn incident(list: LightList, index: u32, from_eye: vec3f, geometric_normal: vec3f) -> Incident {
    var number = index;
    if index >= lighting.global_count {
        number = lighting.global_count + clusters[list.start + index - lighting.global_count];
    }
    let light = lights[number];
    let to_light = light.position - from_eye * light.is_local;
    let distance_squared = max(dot(to_light, to_light), 1e-20);
    let direction = to_light * inverseSqrt(distance_squared);
    let reach = distance_squared * light.inverse_range_squared;
    let cone = saturate(dot(light.cone, vec4f(direction, 1.0)));
    var strength = saturate(1.0 - reach * reach) * cone * cone / distance_squared;
    if strength > 0.0 && light.shadow_layers.x < light.shadow_layers.y {
        strength *= unshadowed(light.shadow_layers, from_eye, geometric_normal, direction);
    }
    return Incident(direction, light.color * strength);
}

// The share of a light that arrives, by the sharpest of its maps that hold the point. It has
// at least one. `lit.wesl` says why these loops test at their end.
fn unshadowed(layers: vec2u, from_eye: vec3f, normal: vec3f, to_light: vec3f) -> f32 {
    // Light that passes through a thin surface is judged on the side where it arrives.
    let cosine = dot(normal, to_light);
    let facing = select(normal, -normal, cosine < 0.0);
    // In texels: what clears a plane of the texels around a tap, and a margin for curves.
    let lift = 1.5 * sqrt(saturate(1.0 - cosine * cosine)) + 0.25 * f32(lighting.shadow_filter_radius);
    var lit = 0.0;
    var undecided = 1.0;
    var layer = layers.x;
    loop {
        let map = lighting.shadows[layer];
        let n = normalize(vec4f(facing, 0.0) * map.rows);
        var p = vec4f(from_eye, 1.0) * map.rows;
        let parallel = f32(map.spread == 0.0);
        p += n * (lift * (p.z * map.spread + parallel));
        let texel = max(p.z * map.spread + parallel, 1e-20);
        let at = p.xy / texel;
        let inside = min(lighting.shadow_edge - max(abs(at.x), abs(at.y)), map.end - p.z);
        let weight = undecided * saturate(inside / (SHADOW_FADE * lighting.shadow_side));
        if weight > 0.0 {
            // How the depth of the surface's own plane changes from texel to texel.
            let slope = n.xy * select(
                map.depth_offset / min(dot(n, p), -0.01 * p.z),
                -map.depth_scale / min(n.z, -0.01),
                map.spread == 0.0,
            );
            let depth = max((map.depth_offset + map.depth_scale * p.z) / texel, 0.0);
            lit += weight * filter_shadow(layer, at + 0.5 * lighting.shadow_side, depth, slope);
            undecided -= weight;
        }
        layer++;
        continuing { break if layer >= layers.y || !(undecided > 0.0); }
    }
    return lit + undecided;
}

// A tent filter over the comparisons around `at`. Each tap weighs two by two texels.
fn filter_shadow(layer: u32, at: vec2f, depth: f32, slope: vec2f) -> f32 {
    let radius = f32(lighting.shadow_filter_radius);
    let first = floor(at - 0.5) + 1.5 - radius - at;
    var pair = first;
    var sum = 0.0;
    var left = i32(lighting.shadow_filter_radius * lighting.shadow_filter_radius);
    loop {
        let second = radius - abs(pair + 1.0);
        let weight = radius - abs(pair) + second;
        let offset = pair + second / weight;
        // Following the plane away from the light would let a curved surface shadow itself.
        let reference = depth + max(dot(slope, offset), 0.0);
        let uv = (at + offset) / lighting.shadow_side;
        sum += weight.x * weight.y
            * textureSampleCompareLevel(shadow_map, shadow_sampler, uv, layer, reference);
        pair = select(pair + vec2f(2.0, 0.0), vec2f(first.x, pair.y + 2.0), pair.x > first.x + 2.0 * radius - 3.0);
        left--;
        continuing { break if left <= 0; }
    }
    return sum / (radius * radius * radius * radius);
}

// How much of the environment's light reaches the opaque surface at a pixel, from 0 to 1.
fn ambient_visibility(pixel: vec2f) -> f32 {
    if lighting.has_occlusion == 0u {
        return 1.0;
    }
    return textureLoad(occlusion_map, vec2i(pixel), 0).r;
}
