// Punctual lights, as `KHR_lights_punctual` defines them, and their shadows. `passes/lights` and
// `passes/shadow` in the core write the data. Every position is relative to the camera's eye.

@if(BATCH) import package::batch_lights::{lit_weight, lookups, map_side, view_lights, view_list};
import package::common::unit;

// The grid of clusters: tiles across and down the picture, and slices in depth.
const TILES_ACROSS = 16u;
const TILES_DOWN = 12u;
const TILES = vec2u(TILES_ACROSS, TILES_DOWN);
const SLICES = 16u;
const CUBE_FACES = 6u;
// Of all directional lights together. They must fit in the 16 KiB that a uniform is sure to have.
const MAX_CASCADES = 192u;
// Where the map of a point or spot light starts, as a share of where it ends.
const LAMP_NEAR = 1.0f / 16384.0;
// A direction whose level part has a smaller square than this counts as straight up or down.
const UPRIGHT = 1.0f / 1099511627776.0;
const DEFAULT_FILTER_RADIUS = 3u;
// The share of a shadow map's side over which a cascade gives way to the next.
const SHADOW_FADE = 1.0f / 32.0;
// How near a caster must be to count as the other side of a crease, in lengths of the way out of that.
const CREASE_REACH = 2.0;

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
    // Its place in the atlas: the left and top edges in 12 bits each, and then the layer. In a
    // batch, its first texel.
    tile: u32,
}

// What differs between the lookups of directional lights.
struct Cascade {
    rows: mat3x4f,
    end: f32,
    tile: u32,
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
    // One over the side of the atlas of shadow maps.
    atlas_texel: f32,
    lamp_maps_start: u32,
    cascades: array<Cascade, MAX_CASCADES>,
}

// In whole vectors, as lavapipe pays dearly for each load from storage.
struct Light {
    // For a directional light, the direction towards it and 0. For the others, the place and 1.
    position: vec4f,
    // With one over the square of the range.
    color: vec4f,
    // Dotted with (direction towards the light, 1), the root of the cone's attenuation.
    cone: vec4f,
    // The first of its maps. Then, from the lowest bits: their number in 8, of which six are the
    // faces of a cube; the filter's radius in 8; and their side.
    shadow_maps: vec2u,
}

var<uniform> lighting: Lighting;
var<storage> lights: array<Light>;
// Where each cell's list starts, where the last one ends, and then the lists. From `lamp_maps_start`
// on, three words for each map of a point or spot light: the bits of `spread` and of one over the
// depth at which the map ends, and `tile`. They are zero for a face that is not drawn. One buffer
// holds both, since some devices bind no more than eight.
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

@if(BATCH)
fn lights_at(pixel: vec2f, from_eye: vec3f) -> LightList {
    return view_list;
}

@if(!BATCH)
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

// With MSAA a surface's plane may be hidden at the pixel's middle, by the other side of a crease. This
// is the way back into the open along the line of sight: as far as the surface's own slope needs, and
// another's of up to 68 degrees. `steps` is how the position changes to the next pixel across and down.
fn way_out_of_crease(view: vec3f, steps: mat2x3f, samples: u32) -> vec3f {
    let slope = view * steps;
    let width = length(steps[0] - view * slope.x);
    return view * select(0.0, 0.4 * min(length(slope), 4.0 * width) + width, samples > 1u);
}

// A light behind `lit_side`, which may be zero, gives nothing.
fn incident(list: LightList, index: u32, from_eye: vec3f, way_out: vec3f, geometric_normal: vec3f, lit_side: vec3f) -> Incident {
    @if(BATCH) let light = view_lights[list.start + index];
    @if(!BATCH) var number = index;
    @if(!BATCH) if index >= lighting.global_count {
        number = lighting.global_count + clusters[list.start + index - lighting.global_count];
    }
    @if(!BATCH) let light = lights[number];
    let to_light = light.position.xyz - from_eye * light.position.w;
    let distance_squared = max(dot(to_light, to_light), 1e-20);
    let direction = to_light * inverseSqrt(distance_squared);
    let reach = distance_squared * light.color.w;
    let cone = saturate(dot(light.cone, vec4f(direction, 1.0)));
    var strength = saturate(1.0 - reach * reach) * cone * cone / distance_squared;
    strength = select(strength, 0.0, dot(lit_side, direction) < 0.0);
    if strength > 0.0 && light.shadow_maps.y != 0u {
        strength *= unshadowed(light, from_eye, way_out, geometric_normal, direction);
    }
    return Incident(direction, light.color.rgb * strength);
}

struct CubeFace {
    // In the order +x, -x, +y, -y, +z, -z.
    index: u32,
    axis: vec3f,
}

fn cube_face(direction: vec3f) -> CubeFace {
    let size = abs(direction);
    let major = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    let axis = select(vec3f(), sign(direction), vec3u(major) == vec3u(0u, 1u, 2u));
    return CubeFace(2u * major + u32(axis.x + axis.y + axis.z < 0.0), axis);
}

// Right, down and away, for a light that shines along `axis`, as `light_space` in `passes/shadow/fit.rs` has them.
fn light_axes(axis: vec3f) -> mat3x3f {
    let away = normalize(axis);
    let level = dot(away.xz, away.xz);
    let right = select(vec3f(1.0, 0.0, 0.0), vec3f(-away.z, 0.0, away.x) * inverseSqrt(level), level > UPRIGHT);
    return mat3x3f(right, cross(away, right), away);
}

// The lookup of a map that looks from `origin` along `axis`.
fn lamp_lookup(index: u32, origin: vec3f, axis: vec3f) -> ShadowLookup {
    let at = lighting.lamp_maps_start + 3u * index;
    let stored = vec3u(clusters[at], clusters[at + 1u], clusters[at + 2u]);
    let is_drawn = stored.x != 0u;
    let spread = bitcast<f32>(stored.x);
    let scale = select(1.0, bitcast<f32>(stored.y), is_drawn);
    let axes = light_axes(axis);
    let offset = -(origin * axes);
    let rows = mat3x4f(vec4f(axes[0], offset.x), vec4f(axes[1], offset.y), vec4f(axes[2], offset.z));
    let depth = spread * (LAMP_NEAR / (1.0 - LAMP_NEAR));
    return ShadowLookup(rows * scale, spread, depth, -depth, select(-1e30, 1e30, is_drawn), stored.z);
}

// The share of a light that arrives, by the sharpest of its maps that hold the point. It has
// at least one. `lit.wesl` says why these loops test at their end.
fn unshadowed(light: Light, from_eye: vec3f, way_out: vec3f, normal: vec3f, to_light: vec3f) -> f32 {
    // Light that passes through a thin surface is judged on the side where it arrives.
    let cosine = dot(normal, to_light);
    let facing = select(normal, -normal, cosine < 0.0);
    let count = light.shadow_maps.y & 0xffu;
    let radius = f32((light.shadow_maps.y >> 8u) & 0xffu);
    let side = f32(light.shadow_maps.y >> 16u);
    let sine_squared = saturate(1.0 - cosine * cosine);
    var lit = 0.0;
    var undecided = 1.0;
    // How far from its middle a map can be read.
    let edge = 0.5 * side - radius - 1.0;
    var index = light.shadow_maps.x;
    var end = index + count;
    var map: ShadowLookup;
    @if(BATCH) { map_side = light.shadow_maps.y >> 16u; }
    if light.position.w != 0.0 {
        let is_cube = count == CUBE_FACES;
        let face = cube_face(-to_light);
        index += select(0u, face.index, is_cube);
        @if(!BATCH) { map = lamp_lookup(index, light.position.xyz, select(-light.cone.xyz, face.axis, is_cube)); }
        end = index + 1u;
    }
    loop {
        @if(BATCH) { map = lookups[index]; }
        @if(!BATCH) if light.position.w == 0.0 {
            let cascade = lighting.cascades[index];
            map = ShadowLookup(cascade.rows, 0.0, 1.0, -1.0 / cascade.end, cascade.end, cascade.tile);
        }
        let n = normalize(vec4f(facing, 0.0) * map.rows);
        // In texels: what clears a plane of the texels around a tap, and a margin for curves. Off a
        // lamp's axis, even a plane that faces the lamp slopes in the map.
        let lift = 1.5 * sqrt(max(sine_squared, dot(n.xy, n.xy))) + 0.25 * radius;
        var p = vec4f(from_eye, 1.0) * map.rows;
        let parallel = f32(map.spread == 0.0);
        p += n * (lift * (p.z * map.spread + parallel));
        var at = in_map(map, p);
        let inside = min(edge - max(abs(at.x), abs(at.y)), map.end - p.z);
        let weight = undecided * saturate(inside / max(parallel * SHADOW_FADE * side, 0.5));
        if weight > 0.0 {
            // How the depth of the surface's own plane changes from texel to texel.
            let slope = n.xy * select(
                map.depth_offset / min(dot(n, p), -0.01 * p.z),
                -map.depth_scale / min(n.z, -0.01),
                map.spread == 0.0,
            );
            if any(way_out != vec3f()) {
                let limit = vec3f(edge, edge, 1e30);
                let open = clamp(in_map(map, p + vec4f(way_out, 0.0) * map.rows), -limit, limit);
                let nearer = p + vec4f(to_light * (CREASE_REACH * length(way_out)), 0.0) * map.rows;
                at = out_of_crease(map.tile, at, open, in_map(map, nearer).z - at.z, slope, radius, side);
            }
            lit += weight * filter_shadow(map.tile, at.xy + 0.5 * side, at.z, slope, radius);
            undecided -= weight;
        }
        index++;
        continuing { break if index >= end || !(undecided > 0.0); }
    }
    return lit + undecided;
}

// A point of the light's space in texels from the middle of the map, and its depth.
fn in_map(map: ShadowLookup, p: vec3f) -> vec3f {
    let texel = max(p.z * map.spread + f32(map.spread == 0.0), 1e-20);
    return vec3f(p.xy, max(map.depth_offset + map.depth_scale * p.z, 0.0)) / texel;
}

// Where to read the map: `here`, or in the `open` at the end of the way out of a crease. Going there would
// move the edges of shadows, so it stays wherever a caster that is over `reach` nearer the light shadows the way.
fn out_of_crease(tile: u32, here: vec3f, open: vec3f, reach: f32, slope: vec2f, radius: f32, side: f32) -> vec3f {
    let rim = unit(vec3f(open.xy - here.xy, 0.0)).xy * radius;
    let nearer = reach + abs(dot(slope, rim));
    let before = lit_share(tile, here + vec3f(-rim, nearer), side);
    let middle = lit_share(tile, mix(here, open, 0.5) + vec3f(0.0, 0.0, nearer), side);
    let after = lit_share(tile, open + vec3f(rim, nearer), side);
    return mix(here, open, saturate(4.0 * min(middle, min(before, after)) - 3.0));
}

// Of the two by two texels around a place from `in_map`.
fn lit_share(tile: u32, place: vec3f, side: f32) -> f32 {
    let at = place.xy + 0.5 * side;
    @if(BATCH) let second = fract(at - 0.5);
    @if(BATCH) return lit_weight(tile, at - second, mat2x2f(1.0 - second, second), place.z);
    @if(!BATCH) return textureSampleCompareLevel(shadow_map, shadow_sampler, in_atlas(tile, at), tile >> 24u, place.z);
}

@if(!BATCH)
fn in_atlas(tile: u32, at: vec2f) -> vec2f {
    return (at + vec2f(vec2u(tile, tile >> 12u) & vec2u(0xfffu))) * lighting.atlas_texel;
}

// One tap of a tent filter, which weighs the two by two texels whose first is `pair` from the middle.
fn shadow_tap(middle: vec2f, layer: u32, pair: vec2f, depth: f32, slope: vec2f, radius: f32) -> f32 {
    let second = radius - abs(pair + 1.0);
    let weight = radius - abs(pair) + second;
    let offset = pair + second / weight;
    // Following the plane away from the light would let a curved surface shadow itself.
    let reference = depth + max(dot(slope, offset), 0.0);
    @if(BATCH) return lit_weight(layer, middle + pair, mat2x2f(weight - second, second), reference);
    @if(!BATCH) let uv = middle + offset * lighting.atlas_texel;
    @if(!BATCH) return weight.x * weight.y * textureSampleCompareLevel(shadow_map, shadow_sampler, uv, layer, reference);
}

// A tent filter over the comparisons around `at`.
fn filter_shadow(tile: u32, at: vec2f, depth: f32, slope: vec2f, radius: f32) -> f32 {
    @if(BATCH) let middle = at;
    @if(BATCH) let layer = tile;
    @if(!BATCH) let middle = in_atlas(tile, at);
    @if(!BATCH) let layer = tile >> 24u;
    let first = floor(at - 0.5) + 1.5 - radius - at;
    var sum = 0.0;
    if radius == f32(DEFAULT_FILTER_RADIUS) {
        // Drivers unroll these loops, and the taps then overlap and share their weights.
        for (var y = 0u; y < DEFAULT_FILTER_RADIUS; y++) {
            for (var x = 0u; x < DEFAULT_FILTER_RADIUS; x++) {
                sum += shadow_tap(middle, layer, first + vec2f(2u * vec2u(x, y)), depth, slope, f32(DEFAULT_FILTER_RADIUS));
            }
        }
    } else {
        var pair = first;
        var left = i32(radius * radius);
        loop {
            sum += shadow_tap(middle, layer, pair, depth, slope, radius);
            pair = select(pair + vec2f(2.0, 0.0), vec2f(first.x, pair.y + 2.0), pair.x > first.x + 2.0 * radius - 3.0);
            left--;
            continuing { break if left <= 0; }
        }
    }
    return sum / (radius * radius * radius * radius);
}

// How much of the environment's light reaches the opaque surface at a pixel, from 0 to 1.
fn ambient_visibility(pixel: vec2f) -> f32 {
    @if(!BATCH) if lighting.has_occlusion != 0u {
        return textureLoad(occlusion_map, vec2i(pixel), 0).r;
    }
    return 1.0;
}
