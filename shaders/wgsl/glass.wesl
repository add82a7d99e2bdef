// What a transmissive surface shows of the scene behind it.

import package::environment::smooth_sampler;
import package::forward::frame;
import package::material::material;
import package::objects::to_clip;

var sharp_backdrop: texture_2d<f32>;
var blurred_backdrop: texture_2d<f32>;

// How much of its roughness a surface shows in what passes through: none if it does not refract.
fn refractive_share() -> f32 {
    return saturate(2.0 * material.ior - 2.0);
}

// The way through the volume, whose depth along each of the world's axes is `depth`.
fn path_through(normal: vec3f, view: vec3f, ior: f32, depth: vec3f) -> vec3f {
    return refract(-view, normal, 1.0 / ior) * depth;
}

fn backdrop_at(from_eye: vec3f, level: f32) -> vec4f {
    let clip = to_clip(frame.view, from_eye);
    let uv = saturate(vec2f(0.5, -0.5) * clip.xy / max(clip.w, 1e-20) + 0.5);
    let sharp = textureSampleLevel(sharp_backdrop, smooth_sampler, uv, 0.0);
    let blurred = textureSampleLevel(blurred_backdrop, smooth_sampler, uv, level);
    return mix(sharp, blurred, saturate(level + 1.0));
}

// The exposed light behind the surface, and in alpha how much of the background is covered there.
fn behind(from_eye: vec3f, normal: vec3f, view: vec3f, roughness: f32, depth: vec3f) -> vec4f {
    let level = dot(frame.backdrop_level, vec2f(roughness * refractive_share(), 1.0));
    // Red bends least, and blue most.
    let spread = (material.ior - 1.0) * 0.025 * material.dispersion;
    let rays = select(1u, 3u, spread > 0.0);
    var seen = vec4f();
    var ray = 0u;
    loop {
        let bend = select(0.0, 2.0 * f32(ray) - 3.0, ray > 0u);
        let path = path_through(normal, view, max(material.ior + bend * spread, 1.0), depth);
        let channels = vec4<bool>(ray < 2u, ray == 0u, ray != 1u, ray == 0u);
        seen = select(seen, backdrop_at(from_eye + path, level), channels);
        ray++;
        continuing { break if ray == rays; }
    }
    return seen;
}
