// Where the shadow maps of a batch look. Only the device knows where its bodies are, so this does there
// what `passes/shadow/fit.rs` does on the host.

import package::common::greatest;
import package::lights::{LAMP_NEAR, SHADOW_FADE, ShadowLookup, light_axes};
import package::objects::ViewRow;

// The most that one cascade reaches further than the one before, as a ratio.
const MAX_SPLIT_RATIO = 4.0f;

// It is empty if `half` is negative.
struct WorldBox {
    center: vec3f,
    half: vec3f,
}

struct WorldBounds {
    all: WorldBox,
    // Without the floor. That is flat, so each shadow falls from or on one of these.
    objects: WorldBox,
}

struct MapLayout {
    side: f32,
    filter_radius: f32,
}

struct MapFit {
    // From `anchor`, the point that the map is drawn from.
    lookup: ShadowLookup,
    anchor: vec3f,
    // The width of a texel of a directional light. It is 0 for a map that is not drawn.
    texel: f32,
}

fn edge_of(maps: MapLayout) -> f32 {
    return maps.side / 2.0 - maps.filter_radius - 1.0;
}

// The half extents along the axes, with a margin that gives a flat world some depth.
fn reach_along(axes: mat3x3f, box: WorldBox) -> vec3f {
    let half = box.half * mat3x3f(abs(axes[0]), abs(axes[1]), abs(axes[2]));
    return half + 1e-3 * greatest(half);
}

// The box around both ends of every shadow of a light that shines along `axis`.
fn shadowed_box(bounds: WorldBounds, axis: vec3f) -> WorldBox {
    let all = bounds.all;
    let objects = bounds.objects;
    if !(objects.half.x >= 0.0) {
        return objects;
    }
    // How far the objects can slide with the light and against it before they have left the world.
    let pace = max(abs(axis), vec3f(1e-6));
    let ahead = sign(axis) * (all.center - objects.center);
    let down = axis * -greatest(-(all.half + objects.half + ahead) / pace);
    let up = axis * greatest(-(all.half + objects.half - ahead) / pace);
    let low = max(objects.center - objects.half + min(down, up), all.center - all.half);
    let high = min(objects.center + objects.half + max(down, up), all.center + all.half);
    return WorldBox((low + high) / 2.0, max(high - low, vec3f()) / 2.0);
}

// The map of a light that shines along `axis`, for the part of the box inside the sphere.
fn parallel_fit(axis: vec3f, box: WorldBox, sphere: vec4f, maps: MapLayout) -> MapFit {
    let axes = light_axes(axis);
    let half = reach_along(axes, box);
    let fade = SHADOW_FADE * maps.side;
    let needed = min(sphere.w, max(half.x, half.y)) / (edge_of(maps) - fade - 5.0);
    if !(needed > 1e-30 && needed < 1e30) {
        return MapFit();
    }
    // A ladder of sizes and a grid that is fixed in the world keep edges still while things move.
    let texel = exp2(ceil(2.0 * log2(needed)) / 2.0);
    let center = sphere.xyz * axes;
    let depth = dot(box.center, axes[2]);
    let first = depth - half.z;
    let last = max(min(center.z + sphere.w, depth + half.z), first);
    let deep = (last - first) / texel;
    let rows = mat3x4f(vec4f(axes[0] / texel, 0.0), vec4f(axes[1] / texel, 0.0), vec4f(axes[2] / texel, deep));
    let end = deep + 2.0 * fade;
    return MapFit(ShadowLookup(rows, 0.0, 1.0, -1.0 / end, end, 0u), axes * vec3f(round(center.xy / texel) * texel, last), texel);
}

// The map from a lamp along `axis`, and at most `tangent` times as far to each side. A cone narrows to the box.
fn lamp_fit(origin: vec3f, axis: vec3f, tangent: f32, is_cone: bool, range: f32, box: WorldBox, maps: MapLayout) -> MapFit {
    let axes = light_axes(axis);
    let half = reach_along(axes, box);
    let center = (box.center - origin) * axes;
    if !(box.half.x >= 0.0 && center.z + half.z > 1e-30) {
        return MapFit();
    }
    var opening = tangent;
    if is_cone && center.z > half.z {
        let aside = abs(center.xy) + half.xy;
        opening = min(tangent, exp2(ceil(log2(max(aside.x, aside.y) / (center.z - half.z)))));
    }
    let far = min(exp2(ceil(4.0 * log2(center.z + half.z)) / 4.0), range);
    let spread = opening / (edge_of(maps) - 1.5 * (1.5 + 0.25 * maps.filter_radius) - 0.5);
    let depth = spread * (LAMP_NEAR / (1.0 - LAMP_NEAR));
    let rows = mat3x4f(vec4f(axes[0] / far, 0.0), vec4f(axes[1] / far, 0.0), vec4f(axes[2] / far, 0.0));
    return MapFit(ShadowLookup(rows, spread, depth, -depth, 1e30, 0u), origin, 1.0);
}

// What draws the map.
fn viewpoint_of(fit: MapFit, maps: MapLayout) -> ViewRow {
    const W = vec4f(0.0, 0.0, 0.0, 1.0);
    let map = fit.lookup;
    let w = select(map.rows[2] * map.spread, W, map.spread == 0.0);
    let depth = W * map.depth_offset + map.rows[2] * map.depth_scale;
    let half = maps.side / 2.0;
    return ViewRow(transpose(mat4x4f(map.rows[0] / half, -map.rows[1] / half, depth, w)), fit.anchor, 1.0);
}

// How a camera at `eye` reads the map. One that is not drawn holds no point.
fn lookup_from(fit: MapFit, eye: vec3f, first_texel: u32) -> ShadowLookup {
    if fit.texel == 0.0 {
        return ShadowLookup(mat3x4f(vec4f(1.0, 0.0, 0.0, 0.0), vec4f(0.0, 1.0, 0.0, 0.0), vec4f(0.0, 0.0, 1.0, 0.0)), 0.0, 0.0, 0.0, -1e30, 0u);
    }
    var map = fit.lookup;
    let offset = vec4f(eye - fit.anchor, 1.0) * map.rows;
    map.rows = mat3x4f(vec4f(map.rows[0].xyz, offset.x), vec4f(map.rows[1].xyz, offset.y), vec4f(map.rows[2].xyz, offset.z));
    map.tile = first_texel;
    return map;
}

// What a camera sees, as `passes/lens.rs` has it.
struct Lens {
    eye: vec3f,
    // Right, up and forwards.
    axes: mat3x3f,
    middle: vec2f,
    half_size: vec2f,
    is_perspective: bool,
    near: f32,
    far: f32,
}

// Depths between which lies all that the lens sees of the box.
fn depths_seen(lens: Lens, box: WorldBox) -> vec2f {
    let to_center = box.center - lens.eye;
    let middle = dot(to_center, lens.axes[2]);
    let reach = reach_along(lens.axes, box).z;
    var far = min(lens.far, middle + reach);
    if lens.is_perspective {
        // Where every ray goes one way along an axis, none gets further than the slowest of them.
        let ray = lens.axes * vec3f(lens.middle, 1.0);
        let least = abs(ray) - abs(lens.axes[0]) * lens.half_size.x - abs(lens.axes[1]) * lens.half_size.y;
        let exits = select(vec3f(far), (to_center * sign(ray) + box.half) / max(least, vec3f(1e-20)), least > vec3f());
        far = min(far, -greatest(-exits));
    }
    return vec2f(max(lens.near, middle - reach), far);
}

// Where the cascade with this index ends, of `count`.
fn split_at(lens: Lens, depths: vec2f, index: u32, count: u32) -> f32 {
    let later = f32(count - 1u - index);
    if lens.is_perspective {
        return depths.y / pow(min(pow(depths.y / depths.x, 1.0 / f32(count)), MAX_SPLIT_RATIO), later);
    }
    return depths.y - (depths.y - depths.x) * later / f32(count);
}

// The smallest sphere around the view between two depths.
fn sphere_around(lens: Lens, start: f32, end: f32) -> vec4f {
    let corner = dot(lens.half_size + abs(lens.middle), lens.half_size + abs(lens.middle));
    let squares = corner * select(vec2f(1.0), vec2f(start * start, end * end), lens.is_perspective);
    let depth = min((start + end) / 2.0 + (squares.y - squares.x) / max(2.0 * (end - start), 1e-30), end);
    return vec4f(lens.eye + lens.axes[2] * depth, sqrt(squares.y + (end - depth) * (end - depth)));
}
