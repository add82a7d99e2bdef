// One level of the depth pyramid: for each cell, the upper word of the farthest key in it. The levels
// lie one after the other in one buffer.
//
// @program DepthPyramid reduce
// @switch first

import package::visibility::sample_count;

// The side of a cell of the first level in pixels, and of any other in cells of the level before.
const FIRST_CELL = 2u;
const REDUCTION = 4u;

struct Constants {
    // Of what is reduced.
    size: vec2u,
    start: u32,
}

var<immediate> constants: Constants;
var<storage> keys: array<vec2u>;
var<storage, read_write> levels: array<u32>;

@compute @workgroup_size(16, 8)
fn reduce(@builtin(global_invocation_id) cell: vec3u) {
    @if(FIRST) const SIDE = FIRST_CELL;
    @if(!FIRST) const SIDE = REDUCTION;
    let size = (constants.size + SIDE - 1u) / SIDE;
    if any(cell.xy >= size) {
        return;
    }
    var farthest = 0xffffffffu;
    for (var part = 0u; part < SIDE * SIDE; part++) {
        let at = min(cell.xy * SIDE + vec2u(part % SIDE, part / SIDE), constants.size - 1u);
        let index = at.y * constants.size.x + at.x;
        @if(FIRST) for (var sample = 0u; sample < sample_count(); sample++) {
            farthest = min(farthest, keys[index * sample_count() + sample].y);
        }
        @if(!FIRST) { farthest = min(farthest, levels[constants.start + index]); }
    }
    @if(FIRST) let start = 0u;
    @if(!FIRST) let start = constants.start + constants.size.x * constants.size.y;
    levels[start + cell.y * size.x + cell.x] = farthest;
}
