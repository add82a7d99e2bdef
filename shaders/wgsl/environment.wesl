// Image-based light, by the split sum.

import package::brdf::grazing;
import package::common::rotated;
import package::forward::frame;

var environment: texture_cube<f32>;
var reflectance_table: texture_2d<f32>;
var smooth_sampler: sampler;

// The cube has a mip level for each of this many even steps of roughness from 0 to 1.
const ROUGHNESS_LEVELS = 5u;
const REFLECTANCE_SIDE = 64u;

// The environment around `direction`, as blurred as `roughness` asks, and exposed.
fn radiance(direction: vec3f, roughness: f32) -> vec3f {
    let turned = rotated(direction, frame.environment_turn);
    let level = roughness * f32(ROUGHNESS_LEVELS - 1u);
    return textureSampleLevel(environment, smooth_sampler, turned, level).rgb * frame.environment_gain;
}

// What a white matt surface gives back. At roughness 1 the filter is exactly the cosine.
fn diffuse_radiance(normal: vec3f) -> vec3f {
    return radiance(normal, 1.0);
}

// Of a uniform environment: what GGX reflects for each unit of F0 and of F90, and what sheen does.
fn reflectances(cos_view: f32, roughness: f32) -> vec3f {
    let uv = (vec2f(cos_view, roughness) * f32(REFLECTANCE_SIDE - 1u) + 0.5) / f32(REFLECTANCE_SIDE);
    return textureSampleLevel(reflectance_table, smooth_sampler, uv, 0.0).rgb;
}

// What a rough surface reflects over all its bounces: Fdez-Agüera, "A Multiple-Scattering
// Microfacet Model for Real-Time Image-Based Lighting" (2019).
fn specular_albedo(table: vec2f, cos_view: f32, roughness: f32, f0: vec3f, strength: f32) -> vec3f {
    let fresnel = mix(f0, max(f0, vec3f(1.0 - roughness)), grazing(cos_view));
    let first_bounce = strength * (fresnel * table.x + table.y);
    let mean_fresnel = strength * mix(f0, vec3f(1.0), 1.0 / 21.0);
    return first_bounce / (1.0 - mean_fresnel * (1.0 - table.x - table.y));
}
