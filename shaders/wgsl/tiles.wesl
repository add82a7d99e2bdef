// Draws the large triangles that `raster.wesl` queued. A workgroup takes one slice: every so many of the
// tiles around a triangle, block by block, with an invocation for each pixel of a block.
//
// @program RasterizeTiles tiles COMPUTE PLACES
// @switch cut COLOR UV

import package::triangle::{Edges, SUBPIXELS, Snapped, choose_triangle, edges_of, guard_band, is_dropped, needs_clipping, place_of_sample, snapped, triangle, without_holes, write_sample};
import package::visibility::sample_count;

// Sides in pixels.
const TILE = 64u;
const BLOCK = 8u;
const TILE_LANES = BLOCK * BLOCK;
// The near plane and the four sides of the guard band each add at most one corner.
const CLIP_PLANES = 5u;
const MAX_CORNERS = 3u + CLIP_PLANES;

struct Constants {
    queue_capacity: u32,
}

struct QueueSize {
    workgroups: vec3u,
    length: u32,
}

var<immediate> constants: Constants;
var<storage> size: QueueSize;
// A view, a node, a triangle, and a slice with in its upper half how many there are.
var<storage> queue: array<vec4u>;

struct Polygon {
    corners: array<vec4f, MAX_CORNERS>,
    count: u32,
}

fn clipped() -> Polygon {
    var polygon: Polygon;
    polygon.corners[0] = triangle.clip[0];
    polygon.corners[1] = triangle.clip[1];
    polygon.corners[2] = triangle.clip[2];
    polygon.count = 3u;
    for (var index = 0u; index < CLIP_PLANES; index++) {
        let side = select(vec2f(), vec2f(select(-1.0, 1.0, index > 2u)), vec2u(index % 2u) == vec2u(0u, 1u));
        let plane = select(vec4f(side, 0.0, guard_band()), vec4f(0.0, 0.0, -1.0, 1.0), index == 0u);
        if all(plane * triangle.clip >= vec3f()) {
            continue;
        }
        var kept: Polygon;
        for (var corner = 0u; corner < polygon.count; corner++) {
            let here = polygon.corners[corner];
            let next = polygon.corners[(corner + 1u) % polygon.count];
            let is_inside = dot(plane, here) >= 0.0;
            if is_inside && kept.count < MAX_CORNERS {
                kept.corners[kept.count] = here;
                kept.count++;
            }
            if is_inside != (dot(plane, next) >= 0.0) && kept.count < MAX_CORNERS {
                // Always from the inside, so that both triangles at an edge get the same point.
                let inner = select(next, here, is_inside);
                let outer = select(here, next, is_inside);
                let point = inner + (outer - inner) * (dot(plane, inner) / (dot(plane, inner) - dot(plane, outer)));
                kept.corners[kept.count] = vec4f(point.xyz, max(point.w, point.z));
                kept.count++;
            }
        }
        polygon = kept;
    }
    return polygon;
}

fn values_at(it: Snapped, edges: Edges, place: vec2i) -> vec3<i64> {
    return vec3<i64>(edges.across) * vec3<i64>(place.x - it.x.yzx) + vec3<i64>(edges.down) * vec3<i64>(place.y - it.y.yzx);
}

// Whether the tile lies wholly outside one edge.
fn misses(it: Snapped, edges: Edges, corner: vec2i) -> bool {
    const SIDE = vec3i(i32(TILE) * SUBPIXELS);
    let x = corner.x * SUBPIXELS + select(vec3i(), SIDE, edges.across > vec3i());
    let y = corner.y * SUBPIXELS + select(vec3i(), SIDE, edges.down > vec3i());
    let best = vec3<i64>(edges.across) * vec3<i64>(x - it.x.yzx) + vec3<i64>(edges.down) * vec3<i64>(y - it.y.yzx);
    return (best.x | best.y | best.z) < i64();
}

// How the edge functions change from the middle of a pixel to one of its samples.
fn to_sample(edges: Edges, sample: u32) -> vec3<i64> {
    let place = place_of_sample(sample);
    return vec3<i64>(edges.across) * i64(place.x) + vec3<i64>(edges.down) * i64(place.y);
}

// `values` are those at its middle.
fn draw_pixel(edges: Edges, values: vec3<i64>, pixel: vec2i) {
    var covered = 0u;
    for (var sample = 0u; sample < sample_count(); sample++) {
        let margins = values + (to_sample(edges, sample) - vec3<i64>(edges.least));
        covered |= u32((margins.x | margins.y | margins.z) >= i64()) << sample;
    }
    covered = without_holes(covered, pixel);
    for (var sample = 0u; sample < sample_count(); sample++) {
        if ((covered >> sample) & 1u) != 0u {
            write_sample(edges, vec3f(values + to_sample(edges, sample)), pixel, sample);
        }
    }
}

// Each lane steps from block to block by itself, so the edge functions need only be added to.
fn draw_tile(it: Snapped, edges: Edges, first: vec2i, lane: u32) {
    const STEP = i32(BLOCK);
    let last = min(first + i32(TILE - 1u), it.high);
    let start = first + vec2i(vec2u(lane % BLOCK, lane / BLOCK));
    var row = values_at(it, edges, start * SUBPIXELS + SUBPIXELS / 2);
    var values = row;
    var pixel = start;
    while pixel.y <= last.y && start.x <= last.x {
        draw_pixel(edges, values, pixel);
        values += vec3<i64>(edges.across) * i64(STEP * SUBPIXELS);
        pixel.x += STEP;
        if pixel.x > last.x {
            row += vec3<i64>(edges.down) * i64(STEP * SUBPIXELS);
            values = row;
            pixel = vec2i(start.x, pixel.y + STEP);
        }
    }
}

fn draw_part(clip: mat3x4f, slice: u32, slices: u32, lane: u32) {
    let it = snapped(clip);
    if is_dropped(it) {
        return;
    }
    let edges = edges_of(it);
    let tiles = vec2u(it.high - it.low) / TILE + 1u;
    for (var tile = slice; tile < tiles.x * tiles.y; tile += slices) {
        let first = it.low + vec2i(vec2u(tile % tiles.x, tile / tiles.x) * TILE);
        if !misses(it, edges, first) {
            draw_tile(it, edges, first, lane);
        }
    }
}

// Draws one lane's pixels of one slice of the chosen triangle.
fn draw_slice(slice: u32, slices: u32, lane: u32) {
    // A polygon does not fit in registers, so only what needs one pays for it.
    if !needs_clipping() {
        draw_part(triangle.clip, slice, slices, lane);
        return;
    }
    var polygon = clipped();
    for (var corner = 2u; corner < polygon.count; corner++) {
        draw_part(mat3x4f(polygon.corners[0], polygon.corners[corner - 1u], polygon.corners[corner]), slice, slices, lane);
    }
}

@compute @workgroup_size(TILE_LANES)
fn tiles(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let at = group.y * groups.x + group.x;
    if at < min(size.length, constants.queue_capacity) {
        let entry = queue[at];
        choose_triangle(entry.x, entry.y, entry.z);
        draw_slice(entry.w & 0xffffu, max(entry.w >> 16u, 1u), lane);
    }
}
