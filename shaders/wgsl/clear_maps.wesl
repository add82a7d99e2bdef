// Clears the shadow maps of a batch. Only the device knows which of them are drawn.
//
// @program ClearMaps clear COMPUTE

import package::visibility::raster_views;

struct Constants {
    first_view: u32,
}

var<immediate> constants: Constants;
// A map's side is even.
var<storage, read_write> texels: array<vec4u>;

@compute @workgroup_size(128)
fn clear(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let map = raster_views[constants.first_view + id.y];
    for (var at = id.x; at < map.size.x * map.size.y / 4u; at += 128u * groups.x) {
        texels[map.origin / 4u + at] = vec4u();
    }
}
