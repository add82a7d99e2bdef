import fire::v1::{billboard, delta_time, quad_corner, random, step_count};

struct Particle { position: vec3f, life: f32, velocity: vec3f }
struct Corner { @builtin(position) clip: vec4f, @location(0) offset: vec2f, @location(1) life: f32 }

var<storage, read_write> particles: array<Particle>;

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    var p = particles[id.x];
    let dice = random(id.x + step_count() * arrayLength(&particles));
    if p.life <= 0.0 && dice.w < 2.0 * delta_time() {
        p = Particle(vec3f(0.0, 1.0, 0.0), 2.0, normalize(dice.xyz - 0.5) * 1.5 + vec3f(0.0, 4.5, 0.0));
    }
    p.velocity.y = select(p.velocity.y - 9.8 * delta_time(), 0.5 * abs(p.velocity.y), p.position.y < 0.0);
    particles[id.x] = Particle(p.position + p.velocity * delta_time(), p.life - delta_time(), p.velocity);
}

@vertex
fn spark(@builtin(vertex_index) corner: u32, @builtin(instance_index) index: u32) -> Corner {
    let p = particles[index];
    return Corner(billboard(p.position, 0.02 * quad_corner(corner)), quad_corner(corner), max(p.life, 0.0));
}

@fragment
fn glow(in: Corner) -> @location(0) vec4f {
    return vec4f(vec3f(2.0, 0.5 * in.life, 0.1) * in.life, 1.0 - length(in.offset));
}
