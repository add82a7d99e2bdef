import fire::v1::{Surface, Vertex, time};

// The radius of the island.
var<uniform> shore: f32;

// The height of three crossing waves, and its slope along x and z.
fn waves(at: vec2f) -> vec3f {
    let x = vec3f(0.9, -0.5, 2.3);
    let z = vec3f(0.4, 1.3, -1.9);
    let heights = vec3f(0.09, 0.06, 0.025);
    let phases = x * at.x + z * at.y + vec3f(1.3, 1.7, 2.9) * time();
    return vec3f(dot(heights, sin(phases)), dot(heights * x, cos(phases)), dot(heights * z, cos(phases)));
}

fn vertex(v: Vertex) -> Vertex {
    var out = v;
    out.position.y += waves(v.position.xz).x;
    return out;
}

fn surface(s: Surface) -> Surface {
    var out = s;
    let wave = waves(s.position.xz);
    let offshore = length(s.position.xz) - shore;
    let foam = 1.0 - smoothstep(0.3, 0.6, offshore + 3.0 * wave.x);
    let shallows = mix(s.base_color, vec4f(0.05, 0.45, 0.45, 1.0), exp(-0.3 * max(offshore, 0.0)));
    out.base_color = mix(shallows * (1.0 + 2.0 * wave.x), vec4f(0.9), foam);
    out.normal = normalize(vec3f(-wave.y, 1.0, -wave.z));
    return out;
}
