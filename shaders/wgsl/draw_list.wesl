// The list that `cull.wesl` fills and `raster.wesl` draws: its triangles are numbered straight through,
// so that every invocation has one, whether a mesh has four or four million.

// A list's total is its triangles, and below them in this many bits its draws.
const DRAW_BITS = 26u;
// The invocations of a workgroup that draws, and the workgroups in one row of its dispatch.
const RASTER_LANES = 128u;
const GROUPS_ACROSS = 64u;
const MAX_GROUPS_DOWN = 65535u;

struct ListedDraw {
    // The number of its first triangle in the list, and in the low `DRAW_BITS` its view.
    start: u64,
    node: u32,
    // Where its level of detail starts in its mesh.
    first_triangle: u32,
}

fn low_part(packed: u64) -> u32 {
    return u32(packed) & ((1u << DRAW_BITS) - 1u);
}
