// Rasterising one triangle by Vulkan's rules: corners snapped to a 256th of a pixel, exact edge
// functions, and the top-left rule. So triangles that share an edge leave no crack, whatever their sizes.
//
// It writes the keys of `visibility.wesl`, or with the feature DEPTHS_ONLY a map of depths. CUT is for masked surfaces.

import package::coverage::{Alpha, unmasked_samples};
@if(SURFACE) import package::custom_surface::{carried, shaded};
import package::drawables::{DOUBLE_SIDED, IS_LABEL, IS_MASKED, batch_is, batches, choose_material, choose_node, choose_world, fetch, is_mirrored, placement};
import package::features::{DEPTHS_ONLY, has};
@if(SURFACE) import package::fragment::interpolated;
import package::interpolation::{on_screen, weight_steps, weights_at};
import package::material::{base_color_alpha, base_color_uv, material};
import package::objects::in_noise;
import package::peel::{STEPS_PER_SLOPE, STEP_UNITS};
import package::samples::sample_offset;
@if(SURFACE) import package::surface::Varyings;
import package::vertex::place;
import package::visibility::{first_sample, id_of, key_of, raster_views, sample_count};

const SUBPIXELS = 256i;
// Corners farther out than half this many pixels are clipped, which keeps their places exact.
const GUARD_BAND = 32768.0f;

// One buffer, taken in either way.
var<storage, read_write> keys: array<atomic<u64>>;
var<storage, read_write> depths: array<atomic<u32>>;

struct Triangle {
    view: u32,
    size: vec2f,
    id: u64,
    clip: mat3x4f,
    @if(CUT) uv_and_alpha: mat3x3f,
    @if(CUT) seed: f32,
}

var<private> triangle: Triangle;
@if(SURFACE) var<private> corners: array<Varyings, 3>;

fn choose_triangle(view: u32, node: u32, index: u32) {
    choose_world(view);
    choose_node(node);
    @if(CUT) { choose_material(); }
    let a = place(fetch(index, 0u), view);
    @if(SURFACE) { corners[0] = carried; }
    let b = place(fetch(index, 1u), view);
    @if(SURFACE) { corners[1] = carried; }
    let c = place(fetch(index, 2u), view);
    @if(SURFACE) { corners[2] = carried; }
    triangle.view = view;
    triangle.size = vec2f(raster_views[view].size);
    triangle.id = id_of(view, node, index);
    triangle.clip = mat3x4f(a.clip, b.clip, c.clip);
    @if(CUT) {
        triangle.uv_and_alpha = mat3x3f(vec3f(a.uv0, a.color.a), vec3f(b.uv0, b.color.a), vec3f(c.uv0, c.color.a));
        triangle.seed = a.seed;
    }
}

// Whether all three corners are beyond one side of the view.
fn is_outside() -> bool {
    let rows = transpose(triangle.clip);
    return all(rows[0] > rows[3]) || all(rows[0] < -rows[3]) || all(rows[1] > rows[3]) || all(rows[1] < -rows[3])
        || all(rows[2] > rows[3]) || all(rows[2] < vec3f());
}

// In clip space, where w is 1.
fn guard_band() -> f32 {
    return GUARD_BAND / max(triangle.size.x, triangle.size.y);
}

fn needs_clipping() -> bool {
    let rows = transpose(triangle.clip);
    return !all((max(abs(rows[0]), abs(rows[1])) < guard_band() * rows[3]) & (rows[2] <= rows[3]));
}

// Whether `is_dropped` would drop all that clipping leaves of it.
fn plainly_faces_away() -> bool {
    let corners = mat3x3f(triangle.clip[0].xyw, triangle.clip[1].xyw, triangle.clip[2].xyw);
    let volume = determinant(corners) * select(1.0, -1.0, is_mirrored());
    let doubt = 1e-3 * length(corners[0]) * length(corners[1]) * length(corners[2]);
    return !has(DEPTHS_ONLY) && volume < -doubt && !batch_is(DOUBLE_SIDED);
}

// A triangle on the grid of subpixels, or one of those that clipping made of it.
struct Snapped {
    x: vec3i,
    y: vec3i,
    depth: vec3f,
    // The first and last pixel in which it may cover a sample.
    low: vec2i,
    high: vec2i,
}

fn snapped(clip: mat3x4f) -> Snapped {
    let rows = transpose(clip);
    let inverse = 1.0 / rows[3];
    let half = triangle.size * f32(SUBPIXELS / 2);
    let x = vec3i(round(fma(rows[0] * inverse, vec3f(half.x), vec3f(half.x))));
    let y = vec3i(round(fma(rows[1] * inverse, vec3f(-half.y), vec3f(half.y))));
    // How far samples lie from the middle of their pixel.
    let reach = SUBPIXELS / 2 - SUBPIXELS / 2 / i32(sample_count());
    let low = vec2i(min(x.x, min(x.y, x.z)), min(y.x, min(y.y, y.z))) + (SUBPIXELS / 2 - 1 - reach);
    let high = vec2i(max(x.x, max(x.y, x.z)), max(y.x, max(y.y, y.z))) - (SUBPIXELS / 2 - reach);
    return Snapped(x, y, rows[2] * inverse, max(low >> vec2u(8u), vec2i()), min(high >> vec2u(8u), vec2i(triangle.size) - 1));
}

// Twice the area, which is positive where the corners run clockwise.
fn doubled_area(it: Snapped) -> i64 {
    return i64(it.x.y - it.x.x) * i64(it.y.z - it.y.x) - i64(it.y.y - it.y.x) * i64(it.x.z - it.x.x);
}

// Whether it faces away, has no area, or falls between the pixels.
fn is_dropped(it: Snapped) -> bool {
    let area = doubled_area(it);
    if area == i64() || any(it.low > it.high) {
        return true;
    }
    return !has(DEPTHS_ONLY) && (area > i64()) != is_mirrored() && !batch_is(DOUBLE_SIDED);
}

// For the edge opposite each corner, a function that is positive inside.
struct Edges {
    // How it grows with each subpixel.
    across: vec3i,
    down: vec3i,
    // The least value at which a sample is covered: 0 on a top or left edge, and otherwise 1.
    least: vec3i,
    // From the three values to the depth, and the most that this may be.
    to_depth: vec3f,
    ceiling: f32,
}

fn edges_of(it: Snapped) -> Edges {
    let area = f32(doubled_area(it));
    let side = select(-1, 1, area > 0.0);
    let across = (it.y.yzx - it.y.zxy) * side;
    let down = (it.x.zxy - it.x.yzx) * side;
    let least = select(vec3i(1), vec3i(), (across > vec3i()) | ((across == vec3i()) & (down > vec3i())));
    var depth = it.depth;
    var ceiling = 1.0;
    if !has(DEPTHS_ONLY) && batches[placement.x].bias > 0.0 {
        let peak = max(depth.x, max(depth.y, depth.z));
        let rises = depth - peak;
        let slope = max(abs(dot(vec3f(across), rises)), abs(dot(vec3f(down), rises))) * f32(SUBPIXELS) / abs(area);
        let unit = bitcast<f32>(bitcast<u32>(peak) & 0x7f800000u) / 8388608.0;
        depth += batches[placement.x].bias * (slope / f32(STEPS_PER_SLOPE) + unit * f32(STEP_UNITS));
        // Occlusion culling must know how near a node can come.
        ceiling = select(peak * (1.0 + 1.0 / 1024.0), 1.0, batch_is(IS_LABEL));
    }
    return Edges(across, down, least, depth / abs(area), ceiling);
}

// In subpixels, from the middle of its pixel.
fn place_of_sample(sample: u32) -> vec2i {
    return vec2i(sample_offset(sample, sample_count()) * f32(SUBPIXELS));
}

// Takes from `covered` the samples that a masked surface leaves open.
fn without_holes(covered: u32, pixel: vec2i) -> u32 {
    @if(SURFACE) if covered != 0u && batch_is(IS_MASKED) {
        let fragment = interpolated(corners[0], corners[1], corners[2], triangle.size, vec2f(pixel) + 0.5, vec2f());
        return select(0u, covered, shaded(fragment.in, fragment.front).base_color.a >= material.alpha_cutoff);
    }
    @if(CUT && !SURFACE) if covered != 0u && batch_is(IS_MASKED) {
        let middle = vec2f(pixel) + 0.5;
        let places = on_screen(triangle.clip[0], triangle.clip[1], triangle.clip[2], triangle.size);
        let weights = weights_at(places, middle);
        let here = triangle.uv_and_alpha * weights;
        let steps = triangle.uv_and_alpha * weight_steps(places, middle, weights);
        let uv = base_color_uv(here.xy);
        let footprint = mat2x2f(vec4f(steps[0].xy, 0.0, 0.0) * material.maps[0], vec4f(steps[1].xy, 0.0, 0.0) * material.maps[0]);
        let alpha = Alpha(uv, base_color_alpha(uv, footprint), here.z * material.base_color.a, triangle.seed, footprint);
        return covered & unmasked_samples(alpha, material.alpha_cutoff, sample_count(), in_noise(triangle.view, middle));
    }
    return covered;
}

fn write_sample(edges: Edges, values: vec3f, pixel: vec2i, sample: u32) {
    let depth = min(dot(values, edges.to_depth), edges.ceiling);
    let at = first_sample(triangle.view, vec2u(pixel)) + sample;
    if depth >= 0.0 && has(DEPTHS_ONLY) {
        atomicMax(&depths[at], bitcast<u32>(abs(depth)));
    } else if depth >= 0.0 {
        atomicMax(&keys[at], key_of(triangle.view, depth, triangle.id));
    }
}
