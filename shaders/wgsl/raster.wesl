// Draws the list of `cull.wesl`, with an invocation for each triangle. A small triangle is drawn on the
// spot. A large one is queued for `tiles.wesl`, in as many slices as its size deserves.
//
// If the queue overflows, the variant `overflow` goes through the list again, and each workgroup draws
// the large triangles that it finds. That is slower, but drawing a triangle twice changes nothing.
//
// @program Rasterize rasterize COMPUTE PLACES
// @switch cut COLOR UV
// @switch overflow

import package::draw_list::{DRAW_BITS, GROUPS_ACROSS, ListedDraw, MAX_GROUPS_DOWN, RASTER_LANES, low_part};
import package::drawables::current_node;
import package::features::{BODIES, has};
import package::tiles::{TILE, TILE_LANES, draw_slice};
import package::triangle::{SUBPIXELS, Snapped, choose_triangle, doubled_area, edges_of, is_dropped, is_outside, needs_clipping, place_of_sample, plainly_faces_away, snapped, triangle, without_holes, write_sample};
import package::visibility::sample_count;

// Up to this many pixels along each side, edge functions fit in 32 bits.
const MAX_SMALL_SIDE = 64i;
const MAX_SMALL_PIXELS = 128i;
// A batch has triangles enough to keep the device busy while one invocation takes longer.
const MAX_SMALL_PIXELS_IN_BATCH = 256i;
const MAX_SLICES = 4096u;
// The size of a triangle is not known until it is clipped, so it gets a slice for so many tiles of the view.
const TILES_A_CLIPPED_SLICE = 4u;
// After an overflow, a workgroup for so many tiles of the view looks at each triangle.
const TILES_A_WORKGROUP = 32u;

struct Constants {
    turns: u32,
    queue_capacity: u32,
    // Of the largest view.
    view_tiles: u32,
}

struct ListSize {
    workgroups: vec3u,
    total: u64,
}

struct QueueHead {
    tile_workgroups: array<atomic<u32>, 3>,
    length: atomic<u32>,
    overflow_workgroups: array<atomic<u32>, 3>,
}

var<immediate> constants: Constants;
var<storage> size: ListSize;
var<storage> draws: array<ListedDraw>;
var<storage, read_write> head: QueueHead;
var<storage, read_write> queue: array<vec4u>;

// After an overflow, by lane: a view, a node, a triangle, and its slices, which are 0 unless it is large.
var<workgroup> found: array<vec4u, RASTER_LANES>;

fn is_small(it: Snapped) -> bool {
    let sides = max(abs(it.x - it.x.yzx), abs(it.y - it.y.yzx));
    let pixels = it.high - it.low + 1;
    return all(sides <= vec3i(MAX_SMALL_SIDE * SUBPIXELS)) && pixels.x * pixels.y <= select(MAX_SMALL_PIXELS, MAX_SMALL_PIXELS_IN_BATCH, has(BODIES));
}

fn draw_small(it: Snapped) {
    let edges = edges_of(it);
    var pixel = it.low;
    loop {
        let middle = pixel * SUBPIXELS + SUBPIXELS / 2;
        let values = edges.across * (middle.x - it.x.yzx) + edges.down * (middle.y - it.y.yzx);
        var covered = 0u;
        for (var sample = 0u; sample < sample_count(); sample++) {
            let place = place_of_sample(sample);
            let margins = values + (edges.across * place.x + edges.down * place.y - edges.least);
            covered |= u32((margins.x | margins.y | margins.z) >= 0) << sample;
        }
        covered = without_holes(covered, pixel);
        while covered != 0u {
            let sample = firstTrailingBit(covered);
            let place = place_of_sample(sample);
            write_sample(edges, vec3f(values + edges.across * place.x + edges.down * place.y), pixel, sample);
            covered &= covered - 1u;
        }
        pixel = select(pixel + vec2i(1, 0), vec2i(it.low.x, pixel.y + 1), pixel.x == it.high.x);
        continuing { break if pixel.y > it.high.y; }
    }
}

// About one for each tile that it touches.
fn slices_of(it: Snapped) -> u32 {
    let tiles = vec2u(it.high - it.low) / TILE + 1u;
    let by_area = abs(f32(doubled_area(it))) / (2.0 * f32(TILE * TILE) * f32(SUBPIXELS * SUBPIXELS));
    return min(u32(min(by_area, f32(MAX_SLICES))) + (tiles.x + tiles.y) / 2u, min(tiles.x * tiles.y, MAX_SLICES));
}

fn enqueue(index: u32, slices: u32, workgroups: vec3u) {
    let start = atomicAdd(&head.length, slices);
    let end = min(start + slices, constants.queue_capacity);
    for (var at = start; at < end; at++) {
        queue[at] = vec4u(triangle.view, current_node, index, (at - start) | (slices << 16u));
    }
    // Whoever starts a row of workgroups asks for it.
    let rows = (end + GROUPS_ACROSS - 1u) / GROUPS_ACROSS;
    if rows > (start + GROUPS_ACROSS - 1u) / GROUPS_ACROSS {
        atomicMax(&head.tile_workgroups[0], GROUPS_ACROSS);
        atomicMax(&head.tile_workgroups[1], rows);
        atomicMax(&head.tile_workgroups[2], 1u);
    }
    if start <= end && end < start + slices {
        atomicMax(&head.overflow_workgroups[0], workgroups.x);
        atomicMax(&head.overflow_workgroups[1], min(workgroups.y * constants.turns, MAX_GROUPS_DOWN));
        atomicMax(&head.overflow_workgroups[2], constants.view_tiles / TILES_A_WORKGROUP + 1u);
    }
}

fn triangle_of(listed: ListedDraw, number: u64) -> u32 {
    return listed.first_triangle + u32(number - (listed.start >> DRAW_BITS));
}

// Draws the triangle if it is small. Returns its slices if it is large, and otherwise 0.
fn sort_out(listed: ListedDraw, index: u32) -> u32 {
    choose_triangle(low_part(listed.start), listed.node, index);
    if is_outside() {
        return 0u;
    }
    if needs_clipping() {
        return select(min(constants.view_tiles / TILES_A_CLIPPED_SLICE + 1u, MAX_SLICES), 0u, plainly_faces_away());
    }
    let it = snapped(triangle.clip);
    if is_dropped(it) {
        return 0u;
    }
    if !is_small(it) {
        return slices_of(it);
    }
    @if(!OVERFLOW) { draw_small(it); }
    return 0u;
}

fn starts_by(draw: u32, number: u64) -> bool {
    return (draws[draw].start >> DRAW_BITS) <= number;
}

// Of `count` draws from `first` on, the one that holds the triangle with this number.
fn search(first: u32, count: u32, number: u64) -> u32 {
    var draw = first;
    var left = count;
    while left > 1u {
        let half = left / 2u;
        draw += select(0u, half, starts_by(draw + half, number));
        left -= half;
    }
    return draw;
}

@if(!OVERFLOW)
@compute @workgroup_size(RASTER_LANES)
fn rasterize(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let draw_count = low_part(size.total);
    let span = RASTER_LANES * constants.turns;
    var number = u64(group.y * groups.x + group.x) * u64(span) + u64(lane);
    var draw = 0u;
    var window = draw_count;
    var turn = 0u;
    while number < (size.total >> DRAW_BITS) {
        if draw + 1u < draw_count && starts_by(draw + 1u, number) {
            draw = search(draw, min(window, draw_count - draw), number);
        }
        let index = triangle_of(draws[draw], number);
        let slices = sort_out(draws[draw], index);
        if slices > 0u {
            enqueue(index, slices, groups);
        }
        // Every draw has a triangle, so the next is near, but for the leap over all other workgroups.
        number += u64(RASTER_LANES);
        window = RASTER_LANES + 1u;
        turn++;
        if turn == constants.turns {
            number += u64(groups.x * groups.y - 1u) * u64(span);
            window = draw_count;
            turn = 0u;
        }
    }
}

@if(OVERFLOW)
@compute @workgroup_size(RASTER_LANES)
fn rasterize(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    const SLICES_AT_ONCE = RASTER_LANES / TILE_LANES;
    let total = size.total >> DRAW_BITS;
    let leap = u64(groups.x * groups.y) * u64(RASTER_LANES);
    for (var first = u64(group.y * groups.x + group.x) * u64(RASTER_LANES); first < total; first += leap) {
        let number = min(first + u64(lane), total - u64(1u));
        let listed = draws[search(0u, low_part(size.total), number)];
        let index = triangle_of(listed, number);
        let slices = select(0u, sort_out(listed, index), number == first + u64(lane));
        found[lane] = vec4u(low_part(listed.start), listed.node, index, slices);
        workgroupBarrier();
        for (var other = 0u; other < RASTER_LANES; other++) {
            let entry = found[other];
            let count = min(entry.w, groups.z * SLICES_AT_ONCE);
            let slice = group.z * SLICES_AT_ONCE + lane / TILE_LANES;
            if slice < count {
                choose_triangle(entry.x, entry.y, entry.z);
                draw_slice(slice, count, lane % TILE_LANES);
            }
        }
        workgroupBarrier();
    }
}
