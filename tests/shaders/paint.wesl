// One material for all tests, as each is compiled for every pass. Tests name the line of the loop.

import fire::v1::{Surface, Vertex, nearest_sampler, time};

// The displacement is `shift + velocity * time + the node's data`, and along z `slope * x + height`.
var<uniform> shift: vec3f;
var<uniform> velocity: vec3f;
var<uniform> slope: f32;
var<uniform> color: vec4f;
var<uniform> glow: vec3f;
var<uniform> roughness: f32;
// Alpha is zero left of this x in the world.
var<uniform> edge: f32;
var<uniform> turns: u32;
var heights: texture_2d<f32>;
var pattern: texture_2d<f32>;

fn vertex(v: Vertex) -> Vertex {
    var out = v;
    out.position += shift + velocity * time() + v.data.xyz;
    out.position.z += slope * v.position.x + 8.0 * textureSampleLevel(heights, nearest_sampler, v.uv, 0.0).r;
    return out;
}

fn surface(s: Surface) -> Surface {
    var out = s;
    out.base_color *= color * textureSample(pattern, nearest_sampler, s.uv);
    out.base_color.a *= f32(s.position.x >= edge);
    out.emission += glow + vec3f(0.0, 0.0, s.data.w);
    out.roughness += roughness;
    for (var turn = 0u; turn != turns; turn += 2u) {}
    return out;
}
