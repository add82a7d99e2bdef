// Punctual lights, as `KHR_lights_punctual` defines them. `passes/lights` in the core writes the
// data. Every position is relative to the camera's eye.

struct Lighting {
    // The lights at the front of `lights`, which are in every list.
    global_count: u32,
    has_occlusion: u32,
}

struct Light {
    // For a directional light, the direction towards it.
    position: vec3f,
    // 0 for a directional light, 1 for the others.
    is_local: f32,
    color: vec3f,
    inverse_range_squared: f32,
    // Dotted with (direction towards the light, 1), the root of the cone's attenuation.
    cone: vec4f,
    first_shadow: u32,
    shadow_count: u32,
}

@group(1) @binding(0) var<uniform> lighting: Lighting;
@group(1) @binding(1) var<storage> lights: array<Light>;
@group(1) @binding(2) var<storage> clusters: array<u32>;
@group(1) @binding(3) var shadow_map: texture_depth_2d_array;
@group(1) @binding(4) var shadow_sampler: sampler_comparison;
@group(1) @binding(5) var occlusion_map: texture_2d<f32>;

// The lights that may reach one point.
struct LightList {
    count: u32,
    start: u32,
}

struct Incident {
    // Towards the light.
    direction: vec3f,
    // Attenuated and shadowed.
    radiance: vec3f,
}

fn lights_at(pixel: vec2f, from_eye: vec3f) -> LightList {
    return LightList(lighting.global_count, 0u);
}

fn incident(list: LightList, index: u32, from_eye: vec3f, geometric_normal: vec3f) -> Incident {
    let light = lights[index];
    let to_light = light.position - from_eye * light.is_local;
    let distance_squared = max(dot(to_light, to_light), 1e-20);
    let direction = to_light * inverseSqrt(distance_squared);
    let reach = distance_squared * light.inverse_range_squared;
    let cone = saturate(dot(light.cone, vec4f(direction, 1.0)));
    let strength = saturate(1.0 - reach * reach) * cone * cone / distance_squared;
    return Incident(direction, light.color * strength);
}

// How much of the environment's light reaches the opaque surface at a pixel, from 0 to 1.
fn ambient_visibility(pixel: vec2f) -> f32 {
    if lighting.has_occlusion == 0u {
        return 1.0;
    }
    return textureLoad(occlusion_map, vec2u(pixel), 0).r;
}
