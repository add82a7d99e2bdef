// Draws the list of `cull.wesl`, with an invocation for each triangle. A small triangle is drawn on the
// spot. A large one is queued for `tiles.wesl`, in as many slices as its size deserves.
//
// If the queue overflows, the variant `overflow` goes through the list again and draws every large
// triangle alone. That is slow, but drawing a triangle twice changes nothing.
//
// @program Rasterize rasterize COMPUTE PLACES
// @switch cut COLOR UV
// @switch overflow

import package::draw_list::{DRAW_BITS, GROUPS_ACROSS, ListedDraw, RASTER_LANES, low_part};
import package::drawables::current_node;
import package::tiles::{TILE, TILE_LANES, draw_slice};
import package::triangle::{SUBPIXELS, Snapped, choose_triangle, doubled_area, edges_of, is_dropped, is_outside, needs_clipping, place_of_sample, snapped, triangle, without_holes, write_sample};
import package::visibility::sample_count;

// Up to this many pixels along each side, edge functions fit in 32 bits.
const MAX_SMALL_SIDE = 64i;
const MAX_SMALL_PIXELS = 128i;
const MAX_SLICES = 512u;
// The size of a triangle is not known until it is clipped.
const CLIPPED_SLICES = 128u;

struct Constants {
    turns: u32,
    queue_capacity: u32,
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

fn is_small(it: Snapped) -> bool {
    let sides = max(abs(it.x - it.x.yzx), abs(it.y - it.y.yzx));
    let pixels = it.high - it.low + 1;
    return all(sides <= vec3i(MAX_SMALL_SIDE * SUBPIXELS)) && pixels.x * pixels.y <= MAX_SMALL_PIXELS;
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

@if(!OVERFLOW)
fn draw_large(index: u32, slices: u32, workgroups: vec3u) {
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
        atomicMax(&head.overflow_workgroups[1], workgroups.y);
        atomicMax(&head.overflow_workgroups[2], 1u);
    }
}

@if(OVERFLOW)
fn draw_large(index: u32, slices: u32, workgroups: vec3u) {
    for (var lane = 0u; lane < TILE_LANES; lane++) {
        draw_slice(0u, 1u, lane);
    }
}

fn draw(listed: ListedDraw, number: u64, workgroups: vec3u) {
    let index = listed.first_triangle + u32(number - (listed.start >> DRAW_BITS));
    choose_triangle(low_part(listed.start), listed.node, index);
    if is_outside() {
        return;
    }
    var slices = CLIPPED_SLICES;
    if !needs_clipping() {
        let it = snapped(triangle.clip);
        if is_dropped(it) {
            return;
        }
        if is_small(it) {
            @if(!OVERFLOW) { draw_small(it); }
            return;
        }
        slices = slices_of(it);
    }
    draw_large(index, slices, workgroups);
}

fn starts_by(draw: u32, number: u64) -> bool {
    return (draws[draw].start >> DRAW_BITS) <= number;
}

// Of `count` draws from `first` on, the one that holds the triangle with this number.
fn search(first: u32, count: u32, number: u64) -> u32 {
    var found = first;
    var left = count;
    while left > 1u {
        let half = left / 2u;
        found += select(0u, half, starts_by(found + half, number));
        left -= half;
    }
    return found;
}

@compute @workgroup_size(RASTER_LANES)
fn rasterize(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let draw_count = low_part(size.total);
    let total = size.total >> DRAW_BITS;
    let span = RASTER_LANES * constants.turns;
    var number = u64(group.y * groups.x + group.x) * u64(span) + u64(lane);
    var found = 0u;
    var window = draw_count;
    var turn = 0u;
    while number < total {
        if found + 1u < draw_count && starts_by(found + 1u, number) {
            found = search(found, min(window, draw_count - found), number);
        }
        draw(draws[found], number, groups);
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
