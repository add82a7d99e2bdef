// Lists what each view sees of the scene, at its level of detail. A workgroup takes one chunk of nodes.
//
// With occlusion it runs twice. First it lists what was seen last time, or is large. Once that is
// drawn, it lists whatever else the depth pyramid does not hide. History only decides when a node is
// drawn, so no pixel depends on it.
//
// @program Cull cull COMPUTE
// @switch occlusion

import package::deform::posed_box;
import package::draw_list::{DRAW_BITS, GROUPS_ACROSS, ListedDraw, MAX_GROUPS_DOWN, RASTER_LANES, low_part};
import package::drawables::{IS_LABEL, USER_PLACES, batch_is, batches, choose_world, is_deformed, is_taken_by, meshes, motion_of_node, placement, placements};
import package::features::{BODIES, DEPTHS_ONLY, has};
import package::objects::{BILLBOARD, ON_TOP, UPRIGHT_BILLBOARD, appearance_of, instances, views, world_of};
import package::pyramid::{FIRST_CELL, REDUCTION};
import package::visibility::{depth_word, raster_views};

const CHUNK = 64u;
// Keeps what rounding could move across a plane, as the host's culling does.
const MARGIN = 1e-6;
// A node is tested against at most this many cells of the pyramid along each side.
const MAX_CELLS = 8u;
// The share of the picture from which a node is taken for an occluder, even after a cut.
const LARGE = 1.0 / 16.0;

const TALLY_NOTHING = 0u;
const TALLY_CAMERA = 1u;

struct Constants {
    first_view: u32,
    first_mask: u32,
    batch: u32,
    chunk_count: u32,
    // The triangles that each invocation of the rasteriser takes.
    turns: u32,
    is_late: u32,
    // `TALLY_NOTHING`, `TALLY_CAMERA`, or anything else for shadow maps.
    tallies: u32,
}

struct ListHead {
    workgroups: array<atomic<u32>, 3>,
    total: atomic<u64>,
}

// Triangles are counted at full detail, but for those that are drawn.
struct TriangleTally {
    objects_in_view: atomic<u64>,
    in_view: atomic<u64>,
    unoccluded: atomic<u64>,
    drawn: atomic<u64>,
    in_shadow_maps: atomic<u64>,
}

var<immediate> constants: Constants;
// By chunk, a bit for each node that the views may show, and for each that was seen last.
var<storage> masks: array<vec2u>;
var<storage, read_write> history: array<vec2u>;
var<storage> cells: array<u32>;
var<storage, read_write> head: ListHead;
var<storage, read_write> draws: array<ListedDraw>;
var<storage, read_write> tally: TriangleTally;

// By lane: the triangles of a node in view, those to draw, and the chunk's total before them.
var<workgroup> full_counts: array<u32, CHUNK>;
var<workgroup> drawn_counts: array<u32, CHUNK>;
var<workgroup> totals: array<u64, CHUNK>;
var<workgroup> list_start: u64;
var<workgroup> seen: array<atomic<u32>, 2>;
var<workgroup> any_in_view: atomic<u32>;

// A box that need not be upright.
struct Extent {
    from_eye: vec3f,
    axes: mat3x3f,
    // World units for each of the mesh's.
    scale: f32,
}

fn upright(half: vec3f) -> mat3x3f {
    return mat3x3f(vec3f(half.x, 0.0, 0.0), vec3f(0.0, half.y, 0.0), vec3f(0.0, 0.0, half.z));
}

fn extent_of(node: u32, eye: vec3f) -> Extent {
    let center = meshes[placement.y].center;
    let reach = batches[placement.x].reach;
    let half = meshes[placement.y].half + reach;
    let world = transpose(world_of(node));
    let scale = max(length(world[0]), max(length(world[1]), length(world[2])));
    if is_deformed() {
        let posed = posed_box(instances[node]);
        let grown = posed[1] + (abs(world[0]) + abs(world[1]) + abs(world[2])) * reach;
        return Extent(posed[0] - eye, upright(grown), length(posed[1]) / max(length(half), 1e-36));
    }
    if (appearance_of(node).flags & (BILLBOARD | UPRIGHT_BILLBOARD)) != 0u {
        return Extent(world[3] - eye, upright(vec3f(scale * length(abs(center) + half))), scale);
    }
    let axes = mat3x3f(world[0] * half.x, world[1] * half.y, world[2] * half.z);
    return Extent(world * vec4f(center, 0.0) + (world[3] - eye), axes, scale);
}

// The box in clip space, grown by `slack` all round.
struct Projected {
    center: vec4f,
    axes: mat3x4f,
    slack: mat3x4f,
}

// The least and the greatest product of `plane` with a point of the box.
fn range_along(box: Projected, plane: vec4f) -> vec2f {
    let reach = dot(abs(plane * box.axes) + abs(plane * box.slack), vec3f(1.0));
    return dot(plane, box.center) + vec2f(-reach, reach);
}

fn is_in_frustum(box: Projected) -> bool {
    let across = min(range_along(box, vec4f(1.0, 0.0, 0.0, 1.0)).y, range_along(box, vec4f(-1.0, 0.0, 0.0, 1.0)).y);
    let down = min(range_along(box, vec4f(0.0, 1.0, 0.0, 1.0)).y, range_along(box, vec4f(0.0, -1.0, 0.0, 1.0)).y);
    let deep = min(range_along(box, vec4f(0.0, 0.0, 1.0, 0.0)).y, range_along(box, vec4f(0.0, 0.0, -1.0, 1.0)).y);
    return !(min(across, min(down, deep)) < 0.0);
}

// The pixels that the box may touch, and its nearest depth. One that reaches the near plane has them all.
struct Footprint {
    low: vec2f,
    high: vec2f,
    depth: f32,
}

fn footprint_of(box: Projected, size: vec2f) -> Footprint {
    if !(range_along(box, vec4f(0.0, 0.0, -1.0, 1.0)).x > 0.0) {
        return Footprint(vec2f(), size - 1.0, 1.0);
    }
    let slack = abs(box.slack[0]) + abs(box.slack[1]) + abs(box.slack[2]);
    var low = vec3f(1e30);
    var high = vec3f(-1e30);
    for (var corner = 0u; corner < 8u; corner++) {
        let clip = box.center + box.axes * (vec3f((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u)) * 2.0 - 1.0);
        let inverse = 1.0 / max(vec2f(clip.w - slack.w, clip.w + slack.w), vec2f(1e-30));
        low = min(low, min((clip.xyz - slack.xyz) * inverse.x, (clip.xyz - slack.xyz) * inverse.y));
        high = max(high, max((clip.xyz + slack.xyz) * inverse.x, (clip.xyz + slack.xyz) * inverse.y));
    }
    // Corners are snapped to a 256th of a pixel, and no sample is that near a pixel's edge.
    let first = (vec2f(low.x, -high.y) * 0.5 + 0.5) * size;
    let last = (vec2f(high.x, -low.y) * 0.5 + 0.5) * size;
    return Footprint(clamp(first, vec2f(), size - 1.0), clamp(last, vec2f(), size - 1.0), high.z);
}

@if(OCCLUSION)
fn is_occluded(footprint: Footprint, size: vec2u) -> bool {
    var low = vec2u(footprint.low) / FIRST_CELL;
    var high = vec2u(footprint.high) / FIRST_CELL;
    var level = (size + FIRST_CELL - 1u) / FIRST_CELL;
    var start = 0u;
    while any(high - low >= vec2u(MAX_CELLS)) {
        start += level.x * level.y;
        level = (level + REDUCTION - 1u) / REDUCTION;
        low /= REDUCTION;
        high /= REDUCTION;
    }
    // The margin covers the bias of masked surfaces, and the bits that ids take from depths.
    let nearest = depth_word(footprint.depth * (1.0 + 1.0 / 512.0));
    var cell = low;
    var is_behind = true;
    loop {
        is_behind = nearest < cells[start + cell.y * level.x + cell.x];
        cell = select(cell + vec2u(1u, 0u), vec2u(low.x, cell.y + 1u), cell.x == high.x);
        continuing { break if !is_behind || cell.y > high.y; }
    }
    return is_behind;
}

fn error_of(level: u32) -> f32 {
    let record = meshes[placement.y].levels[level];
    return select(record.shaded_error, record.error, has(DEPTHS_ONLY));
}

// The coarsest level that is out by no more than the view allows. `visibility/` chooses alike on the host.
fn level_for(extent: Extent, half: vec3f, view: u32) -> u32 {
    let to_w = transpose(views[view].projection)[3];
    let w = max(dot(to_w, vec4f(extent.from_eye, 1.0)) - dot(abs(to_w.xyz), half), 0.0);
    let pixels = extent.scale * raster_views[view].detail;
    let count = select(1u, meshes[placement.y].level_count, pixels < 1e37 && batches[placement.x].reach == 0.0);
    var level = 0u;
    while level + 1u < count && error_of(level + 1u) * pixels <= w {
        level++;
    }
    return level;
}

struct Verdict {
    // Both are zero for a node that is out of view, or another dispatch's.
    full_count: u32,
    drawn_count: u32,
    first_triangle: u32,
    is_seen: bool,
}

fn judge(node: u32, view: u32, was_seen: bool) -> Verdict {
    placement = placements[node];
    if !is_taken_by(constants.batch, USER_PLACES) {
        return Verdict(0u, 0u, 0u, was_seen);
    }
    choose_world(view);
    if has(BODIES) {
        // A map that the batch has no use for has no pixels.
        if raster_views[view].size.x == 0u || motion_of_node(node).is_shown == 0u {
            return Verdict();
        }
        // Its box is known only for the scene's own pose.
        if is_deformed() {
            return Verdict(meshes[placement.y].levels[0].end, meshes[placement.y].levels[0].end, 0u, true);
        }
    }
    let eye = views[view].eye;
    let extent = extent_of(node, eye);
    let half = abs(extent.axes[0]) + abs(extent.axes[1]) + abs(extent.axes[2]);
    let projection = views[view].projection;
    let linear = mat3x4f(projection[0], projection[1], projection[2]);
    let margin = (abs(extent.from_eye) + abs(eye) + half) * MARGIN;
    let box = Projected(projection * vec4f(extent.from_eye, 1.0), linear * extent.axes, linear * upright(margin));
    let ignored = raster_views[view].ignored;
    if !is_in_frustum(box) || any(ignored[0] == vec4u(node)) || any(ignored[1] == vec4u(node)) {
        return Verdict();
    }
    let level = level_for(extent, half, view);
    let first = select(0u, meshes[placement.y].levels[max(level, 1u) - 1u].end, level > 0u);
    var is_seen = true;
    var is_drawn = true;
    @if(OCCLUSION) {
        let size = vec2f(raster_views[view].size);
        let footprint = footprint_of(box, size);
        let is_moved_nearer = batch_is(IS_LABEL) || (appearance_of(node).flags & ON_TOP) != 0u;
        if constants.is_late != 0u {
            is_seen = is_moved_nearer || !is_occluded(footprint, raster_views[view].size);
            is_drawn = is_seen && !was_seen;
        } else {
            let share = (footprint.high - footprint.low) / size;
            is_seen = was_seen || share.x * share.y > LARGE;
            is_drawn = is_seen;
        }
    }
    let count = select(0u, meshes[placement.y].levels[level].end - first, is_drawn);
    return Verdict(meshes[placement.y].levels[0].end, count, first, is_seen);
}

// Takes room in the list for the whole chunk, with one atomic.
fn reserve() {
    var total = u64();
    var in_view = u64();
    var unoccluded = u64();
    var objects = 0u;
    for (var lane = 0u; lane < CHUNK; lane++) {
        let full = full_counts[lane];
        let drawn = drawn_counts[lane];
        totals[lane] = total;
        total += (u64(drawn) << DRAW_BITS) | u64(drawn > 0u);
        in_view += u64(full);
        unoccluded += u64(select(0u, full, drawn > 0u));
        objects += u32(full > 0u);
    }
    if constants.tallies == TALLY_CAMERA && constants.is_late == 0u {
        atomicAdd(&tally.objects_in_view, u64(objects));
        atomicAdd(&tally.in_view, in_view);
    }
    if total == u64() {
        return;
    }
    if constants.tallies == TALLY_CAMERA {
        atomicAdd(&tally.unoccluded, unoccluded);
        atomicAdd(&tally.drawn, total >> DRAW_BITS);
    } else if constants.tallies != TALLY_NOTHING {
        atomicAdd(&tally.in_shadow_maps, total >> DRAW_BITS);
    }
    let before = atomicAdd(&head.total, total);
    list_start = before;
    // Whoever starts a row of workgroups asks for it.
    let shift = DRAW_BITS + firstTrailingBit(GROUPS_ACROSS * RASTER_LANES * constants.turns);
    let round_up = (u64(1u) << shift) - (u64(1u) << DRAW_BITS);
    let rows = u32((before + total + round_up) >> shift);
    if rows > u32((before + round_up) >> shift) {
        atomicMax(&head.workgroups[0], GROUPS_ACROSS);
        atomicMax(&head.workgroups[1], min(rows, MAX_GROUPS_DOWN));
        atomicMax(&head.workgroups[2], 1u);
    }
}

fn has_bit(mask: vec2u, lane: u32) -> bool {
    return ((select(mask.x, mask.y, lane >= 32u) >> (lane % 32u)) & 1u) != 0u;
}

@compute @workgroup_size(CHUNK)
fn cull(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let chunk = group.y * groups.x + group.x;
    let view = constants.first_view + group.z;
    let node = chunk * CHUNK + lane;
    if lane < 2u {
        atomicStore(&any_in_view, 0u);
        @if(OCCLUSION) { atomicStore(&seen[lane], 0u); }
    }
    workgroupBarrier();
    var verdict: Verdict;
    if chunk < constants.chunk_count && has_bit(masks[constants.first_mask + chunk], lane) {
        @if(OCCLUSION) let was_seen = has_bit(history[chunk], lane);
        @if(!OCCLUSION) let was_seen = false;
        verdict = judge(node, view, was_seen);
    }
    full_counts[lane] = verdict.full_count;
    drawn_counts[lane] = verdict.drawn_count;
    if verdict.full_count > 0u {
        atomicStore(&any_in_view, 1u);
    }
    @if(OCCLUSION) if verdict.is_seen {
        atomicOr(&seen[lane / 32u], 1u << (lane % 32u));
    }
    workgroupBarrier();
    @if(OCCLUSION) if lane == 0u && chunk < constants.chunk_count {
        history[chunk] = vec2u(atomicLoad(&seen[0]), atomicLoad(&seen[1]));
    }
    if lane == 0u && atomicLoad(&any_in_view) != 0u {
        reserve();
    }
    workgroupBarrier();
    if verdict.drawn_count > 0u {
        let before = list_start + totals[lane];
        draws[low_part(before)] = ListedDraw(((before >> DRAW_BITS) << DRAW_BITS) | u64(view), node, verdict.first_triangle);
    }
}
