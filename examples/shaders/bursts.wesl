import fire::v1::{billboard, delta_time, quad_corner, random, step_count};

struct Spark { position: vec3f, life: f32, velocity: vec3f }
struct Corner { @builtin(position) clip: vec4f, @location(0) offset: vec2f, @location(1) life: f32 }

var<storage, read_write> sparks: array<Spark>;
// Where each new burst is, and in w the first of the 64 sparks that it takes over.
var<storage> hits: array<vec4f>;

@compute @workgroup_size(64)
fn burst(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    let hit = hits[group.x];
    let dice = random(u32(hit.w) + index + 7919u * step_count());
    sparks[u32(hit.w) + index] = Spark(hit.xyz, 0.4 + 0.5 * dice.w, 7.0 * (dice.xyz - vec3f(0.5, 0.2, 0.5)));
}

@compute @workgroup_size(64)
fn fall(@builtin(global_invocation_id) id: vec3u) {
    let it = sparks[id.x];
    sparks[id.x] = Spark(it.position + it.velocity * delta_time(), it.life - delta_time(), it.velocity - vec3f(0.0, 9.8 * delta_time(), 0.0));
}

@vertex
fn show(@builtin(vertex_index) corner: u32, @builtin(instance_index) index: u32) -> Corner {
    let it = sparks[index];
    return Corner(billboard(it.position, 0.05 * f32(it.life > 0.0) * quad_corner(corner)), quad_corner(corner), it.life);
}

@fragment
fn glow(in: Corner) -> @location(0) vec4f {
    return vec4f(vec3f(8.0, 3.5, 0.5) * in.life, 1.0 - length(in.offset));
}
