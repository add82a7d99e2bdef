// A lit material's factors and textures. `resources/factors.rs` in the core writes them.

const ALPHA_MASK = 1u;
const ALPHA_BLEND = 2u;

@if(!CORE_MAPS && !ALL_MAPS) const MAPS = 1;
@if(CORE_MAPS && !LAYERS) const MAPS = 5;
@if(LAYERS && !ALL_MAPS) const MAPS = 9;
@if(ALL_MAPS) const MAPS = 19;

struct Material {
    base_color: vec4f,
    uv_rows: mat2x3f,
    alpha_cutoff: f32,
    uv_set: u32,
    metallic: f32,
    // The glossiness, if `glossy`.
    roughness: f32,
    emissive: vec3f,
    normal_scale: f32,
    // A dielectric's reflectance head-on.
    f0: vec3f,
    specular: f32,
    occlusion_strength: f32,
    // Whether the model is specular-glossiness.
    glossy: u32,
    alpha_mode: u32,
    // The UV set that gives the tangents if the mesh has none.
    tangent_uv: u32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    ior: f32,
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness: vec2f,
    anisotropy_turn: vec2f,
    anisotropy: f32,
    has_anisotropy_map: u32,
    diffuse_transmission_color: vec3f,
    diffuse_transmission: f32,
    // Per world unit.
    absorption: vec3f,
    thickness: f32,
    transmission: f32,
    dispersion: f32,
    // The mesh's UV set for each of the shader's.
    mesh_uv_sets: array<vec4u, 2>,
    // For each of `LayerTexels`, a 1 at the one of four layer textures that fills it.
    sources: array<vec4f, 14>,
    // For each texture, the rows of its UV transform, and in w its UV set.
    maps: array<mat2x4f, MAPS>,
}

@group(3) @binding(0) var<uniform> material: Material;
// The finish is metallic-roughness or specular-glossiness.
@group(3) @binding(1) var base_color_texture: texture_2d<f32>;
@group(3) @binding(2) var base_color_sampler: sampler;
@group(3) @binding(3) var finish_texture: texture_2d<f32>;
@group(3) @binding(4) var finish_sampler: sampler;
@group(3) @binding(5) var normal_texture: texture_2d<f32>;
@group(3) @binding(6) var normal_sampler: sampler;
@group(3) @binding(7) var occlusion_texture: texture_2d<f32>;
@group(3) @binding(8) var occlusion_sampler: sampler;
@group(3) @binding(9) var emissive_texture: texture_2d<f32>;
@group(3) @binding(10) var emissive_sampler: sampler;
@group(3) @binding(11) var layer_0_texture: texture_2d<f32>;
@group(3) @binding(12) var layer_0_sampler: sampler;
@group(3) @binding(13) var layer_1_texture: texture_2d<f32>;
@group(3) @binding(14) var layer_1_sampler: sampler;
@group(3) @binding(15) var layer_2_texture: texture_2d<f32>;
@group(3) @binding(16) var layer_2_sampler: sampler;
@group(3) @binding(17) var layer_3_texture: texture_2d<f32>;
@group(3) @binding(18) var layer_3_sampler: sampler;
@group(3) @binding(19) var layer_4_texture: texture_2d<f32>;
@group(3) @binding(20) var layer_4_sampler: sampler;
@group(3) @binding(21) var layer_5_texture: texture_2d<f32>;
@group(3) @binding(22) var layer_5_sampler: sampler;
@group(3) @binding(23) var layer_6_texture: texture_2d<f32>;
@group(3) @binding(24) var layer_6_sampler: sampler;
@group(3) @binding(25) var layer_7_texture: texture_2d<f32>;
@group(3) @binding(26) var layer_7_sampler: sampler;
@group(3) @binding(27) var layer_8_texture: texture_2d<f32>;
@group(3) @binding(28) var layer_8_sampler: sampler;
@group(3) @binding(29) var layer_9_texture: texture_2d<f32>;
@group(3) @binding(30) var layer_9_sampler: sampler;
@group(3) @binding(31) var layer_10_texture: texture_2d<f32>;
@group(3) @binding(32) var layer_10_sampler: sampler;
@group(3) @binding(33) var layer_11_texture: texture_2d<f32>;
@group(3) @binding(34) var layer_11_sampler: sampler;
@group(3) @binding(35) var layer_12_texture: texture_2d<f32>;
@group(3) @binding(36) var layer_12_sampler: sampler;
@group(3) @binding(37) var layer_13_texture: texture_2d<f32>;
@group(3) @binding(38) var layer_13_sampler: sampler;

// The shader's UV sets, two in each.
struct Uvs {
    first: vec4f,
    @if(ALL_MAPS) second: vec4f,
    @if(ALL_MAPS) third: vec4f,
    @if(ALL_MAPS) fourth: vec4f,
}

fn uv_set(uvs: Uvs, index: u32) -> vec2f {
    @if(!ALL_MAPS) let pair = uvs.first;
    @if(ALL_MAPS) let later = (index & 2u) != 0u;
    @if(ALL_MAPS) let pair =
        select(select(uvs.first, uvs.second, later), select(uvs.third, uvs.fourth, later), index >= 4u);
    return select(pair.xy, pair.zw, (index & 1u) != 0u);
}

fn map_uv(uvs: Uvs, map: u32) -> vec2f {
    let rows = material.maps[map];
    return vec4f(uv_set(uvs, u32(rows[0].w)), 1.0, 0.0) * rows;
}

// White for a texture that the material lacks.
struct CoreTexels {
    base_color: vec4f,
    finish: vec4f,
    normal: vec4f,
    occlusion: vec4f,
    emissive: vec4f,
}

fn core_texels(uvs: Uvs) -> CoreTexels {
    let base_color = textureSample(base_color_texture, base_color_sampler, map_uv(uvs, 0u));
    @if(!CORE_MAPS) return CoreTexels(base_color, vec4f(1.0), vec4f(1.0), vec4f(1.0), vec4f(1.0));
    @if(CORE_MAPS) return CoreTexels(
        base_color,
        textureSample(finish_texture, finish_sampler, map_uv(uvs, 1u)),
        textureSample(normal_texture, normal_sampler, map_uv(uvs, 2u)),
        textureSample(occlusion_texture, occlusion_sampler, map_uv(uvs, 3u)),
        textureSample(emissive_texture, emissive_sampler, map_uv(uvs, 4u)),
    );
}

struct LayerTexels {
    specular: vec4f,
    specular_color: vec4f,
    clearcoat: vec4f,
    clearcoat_roughness: vec4f,
    clearcoat_normal: vec4f,
    sheen_color: vec4f,
    sheen_roughness: vec4f,
    transmission: vec4f,
    thickness: vec4f,
    iridescence: vec4f,
    iridescence_thickness: vec4f,
    anisotropy: vec4f,
    diffuse_transmission: vec4f,
    diffuse_transmission_color: vec4f,
}

@if(ALL_MAPS)
fn layer_texels(uvs: Uvs) -> LayerTexels {
    return LayerTexels(
        textureSample(layer_0_texture, layer_0_sampler, map_uv(uvs, 5u)),
        textureSample(layer_1_texture, layer_1_sampler, map_uv(uvs, 6u)),
        textureSample(layer_2_texture, layer_2_sampler, map_uv(uvs, 7u)),
        textureSample(layer_3_texture, layer_3_sampler, map_uv(uvs, 8u)),
        textureSample(layer_4_texture, layer_4_sampler, map_uv(uvs, 9u)),
        textureSample(layer_5_texture, layer_5_sampler, map_uv(uvs, 10u)),
        textureSample(layer_6_texture, layer_6_sampler, map_uv(uvs, 11u)),
        textureSample(layer_7_texture, layer_7_sampler, map_uv(uvs, 12u)),
        textureSample(layer_8_texture, layer_8_sampler, map_uv(uvs, 13u)),
        textureSample(layer_9_texture, layer_9_sampler, map_uv(uvs, 14u)),
        textureSample(layer_10_texture, layer_10_sampler, map_uv(uvs, 15u)),
        textureSample(layer_11_texture, layer_11_sampler, map_uv(uvs, 16u)),
        textureSample(layer_12_texture, layer_12_sampler, map_uv(uvs, 17u)),
        textureSample(layer_13_texture, layer_13_sampler, map_uv(uvs, 18u)),
    );
}

@if(!ALL_MAPS)
fn layer_texels(uvs: Uvs) -> LayerTexels {
    let few = mat4x4f(
        textureSample(layer_0_texture, layer_0_sampler, map_uv(uvs, 5u)) - 1.0,
        textureSample(layer_1_texture, layer_1_sampler, map_uv(uvs, 6u)) - 1.0,
        textureSample(layer_2_texture, layer_2_sampler, map_uv(uvs, 7u)) - 1.0,
        textureSample(layer_3_texture, layer_3_sampler, map_uv(uvs, 8u)) - 1.0,
    );
    return LayerTexels(
        1.0 + few * material.sources[0],
        1.0 + few * material.sources[1],
        1.0 + few * material.sources[2],
        1.0 + few * material.sources[3],
        1.0 + few * material.sources[4],
        1.0 + few * material.sources[5],
        1.0 + few * material.sources[6],
        1.0 + few * material.sources[7],
        1.0 + few * material.sources[8],
        1.0 + few * material.sources[9],
        1.0 + few * material.sources[10],
        1.0 + few * material.sources[11],
        1.0 + few * material.sources[12],
        1.0 + few * material.sources[13],
    );
}
