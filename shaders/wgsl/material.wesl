// A material's factors and textures. `gpu_scene` in the core writes them.
//
// @group 2

@if(COMPUTE) import package::bindless::{map_size, sample_level, sample_map};
@if(COMPUTE) import package::interpolation::derivatives;

const ALPHA_MASK = 1u;
const ALPHA_BLEND = 2u;
const ALPHA_ADD = 3u;

// The textures of core glTF, those that the extensions' layers can have, and how many of the latter
// a shader without ALL_MAPS reads. That is also how many samplers they have with SHARED_SAMPLERS.
const CORE_MAP_COUNT = 5u;
const LAYER_MAP_COUNT = 14u;
const FEW_LAYER_MAP_COUNT = 4u;
const MAX_UV_SETS = 8u;

@if(!CORE_MAPS && !COMPUTE) alias Maps = array<mat2x4f, 1>;
@if(CORE_MAPS && !LAYERS && !COMPUTE) alias Maps = array<mat2x4f, CORE_MAP_COUNT>;
@if((LAYERS && !ALL_MAPS) || COMPUTE) alias Maps = array<mat2x4f, CORE_MAP_COUNT + FEW_LAYER_MAP_COUNT>;
@if(ALL_MAPS) alias Maps = array<mat2x4f, CORE_MAP_COUNT + LAYER_MAP_COUNT>;

struct MaterialFactors {
    base_color: vec4f,
    alpha_cutoff: f32,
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
    // How far a user's `vertex` function may move a vertex.
    max_displacement: f32,
    // The mesh's UV set for each of the shader's.
    mesh_uv_sets: array<vec4u, MAX_UV_SETS / 4u>,
    // For each of `LayerTexels`, a 1 at the one of four layer textures that fills it.
    sources: array<vec4f, LAYER_MAP_COUNT>,
    // For each texture, the rows of its UV transform, and in their w its UV set and shared sampler.
    // In compute, the second is its binding in `bindless.wesl`.
    maps: Maps,
}

@if(!COMPUTE) var<uniform> material: MaterialFactors;
// The finish is metallic-roughness or specular-glossiness.
var base_color_texture: texture_2d<f32>;
var base_color_sampler: sampler;
var finish_texture: texture_2d<f32>;
var finish_sampler: sampler;
var normal_texture: texture_2d<f32>;
var normal_sampler: sampler;
var occlusion_texture: texture_2d<f32>;
var occlusion_sampler: sampler;
var emissive_texture: texture_2d<f32>;
var emissive_sampler: sampler;
var layer_0_texture: texture_2d<f32>;
var layer_0_sampler: sampler;
var layer_1_texture: texture_2d<f32>;
var layer_1_sampler: sampler;
var layer_2_texture: texture_2d<f32>;
var layer_2_sampler: sampler;
var layer_3_texture: texture_2d<f32>;
var layer_3_sampler: sampler;
var layer_4_texture: texture_2d<f32>;
var layer_5_texture: texture_2d<f32>;
var layer_6_texture: texture_2d<f32>;
var layer_7_texture: texture_2d<f32>;
var layer_8_texture: texture_2d<f32>;
var layer_9_texture: texture_2d<f32>;
var layer_10_texture: texture_2d<f32>;
var layer_11_texture: texture_2d<f32>;
var layer_12_texture: texture_2d<f32>;
var layer_13_texture: texture_2d<f32>;
// Last, so that a layout without them is the front of the whole one, as every other is.
var layer_4_sampler: sampler;
var layer_5_sampler: sampler;
var layer_6_sampler: sampler;
var layer_7_sampler: sampler;
var layer_8_sampler: sampler;
var layer_9_sampler: sampler;
var layer_10_sampler: sampler;
var layer_11_sampler: sampler;
var layer_12_sampler: sampler;
var layer_13_sampler: sampler;
// `drawables.wesl` fills it.
@if(COMPUTE) var<private> material: MaterialFactors;

// The shader's UV sets, two in each.
struct Uvs {
    first: vec4f,
    @if(WIDE) second: vec4f,
    @if(WIDE) third: vec4f,
    @if(WIDE) fourth: vec4f,
}

fn uv_set(uvs: Uvs, index: u32) -> vec2f {
    @if(!WIDE) let pair = uvs.first;
    @if(WIDE) let later = (index & 2u) != 0u;
    @if(WIDE) let pair =
        select(select(uvs.first, uvs.second, later), select(uvs.third, uvs.fourth, later), index >= 4u);
    return select(pair.xy, pair.zw, (index & 1u) != 0u);
}

fn map_uv(uvs: Uvs, map: u32) -> vec2f {
    let rows = material.maps[map];
    return vec4f(uv_set(uvs, u32(rows[0].w)), 1.0, 0.0) * rows;
}

// For a shader that reads only the base colour, whose UV set is then the first.
fn base_color_uv(uv: vec2f) -> vec2f {
    return vec4f(uv, 1.0, 0.0) * material.maps[0];
}

// What masking reads of the base colour's texture. `footprint` is how `uv` changes from pixel to pixel.
fn base_color_alpha(uv: vec2f, footprint: mat2x2f) -> f32 {
    @if(COMPUTE) return sample_map(material.maps[0][1].w, uv, footprint).a;
    @if(!COMPUTE) return textureSampleGrad(base_color_texture, base_color_sampler, uv, footprint[0], footprint[1]).a;
}

fn sharpest_alpha(uv: vec2f) -> f32 {
    @if(COMPUTE) return sample_level(material.maps[0][1].w, uv, 0.0).a;
    @if(!COMPUTE) return textureSampleLevel(base_color_texture, base_color_sampler, uv, 0.0).a;
}

fn base_color_size() -> vec2f {
    @if(COMPUTE) return map_size(material.maps[0][1].w);
    @if(!COMPUTE) return vec2f(textureDimensions(base_color_texture));
}

// How the UV set with this index changes to the next pixel across and down.
fn uv_steps(uvs: Uvs, index: u32) -> mat2x2f {
    @if(COMPUTE) return mat2x2f(uv_set(Uvs(derivatives.uv01[0]), index), uv_set(Uvs(derivatives.uv01[1]), index));
    @if(!COMPUTE) return mat2x2f(dpdx(uv_set(uvs, index)), dpdy(uv_set(uvs, index)));
}

@if(COMPUTE)
fn texel_of(uvs: Uvs, map: u32) -> vec4f {
    let rows = material.maps[map];
    let footprint = transpose(mat2x2f(rows[0].xy, rows[1].xy)) * uv_steps(uvs, u32(rows[0].w));
    return sample_map(rows[1].w, map_uv(uvs, map), footprint);
}

// White for a texture that the material lacks.
struct CoreTexels {
    base_color: vec4f,
    finish: vec4f,
    normal: vec4f,
    occlusion: vec4f,
    emissive: vec4f,
}

@if(COMPUTE)
fn core_texels(uvs: Uvs) -> CoreTexels {
    @if(!CORE_MAPS) return CoreTexels(texel_of(uvs, 0u), vec4f(1.0), vec4f(1.0), vec4f(1.0), vec4f(1.0));
    @if(CORE_MAPS) return CoreTexels(texel_of(uvs, 0u), texel_of(uvs, 1u), texel_of(uvs, 2u), texel_of(uvs, 3u), texel_of(uvs, 4u));
}

@if(!COMPUTE)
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

// For a device with too few samplers. The oldest drivers cannot index an array of them.
fn through_shared_sampler(image: texture_2d<f32>, uvs: Uvs, map: u32) -> vec4f {
    let uv = map_uv(uvs, map);
    switch u32(material.maps[map][1].w) {
        case 0u: { return textureSample(image, layer_0_sampler, uv); }
        case 1u: { return textureSample(image, layer_1_sampler, uv); }
        case 2u: { return textureSample(image, layer_2_sampler, uv); }
        default: { return textureSample(image, layer_3_sampler, uv); }
    }
}

@if(SHARED_SAMPLERS)
fn layer_texels(uvs: Uvs) -> LayerTexels {
    return LayerTexels(
        through_shared_sampler(layer_0_texture, uvs, 5u),
        through_shared_sampler(layer_1_texture, uvs, 6u),
        through_shared_sampler(layer_2_texture, uvs, 7u),
        through_shared_sampler(layer_3_texture, uvs, 8u),
        through_shared_sampler(layer_4_texture, uvs, 9u),
        through_shared_sampler(layer_5_texture, uvs, 10u),
        through_shared_sampler(layer_6_texture, uvs, 11u),
        through_shared_sampler(layer_7_texture, uvs, 12u),
        through_shared_sampler(layer_8_texture, uvs, 13u),
        through_shared_sampler(layer_9_texture, uvs, 14u),
        through_shared_sampler(layer_10_texture, uvs, 15u),
        through_shared_sampler(layer_11_texture, uvs, 16u),
        through_shared_sampler(layer_12_texture, uvs, 17u),
        through_shared_sampler(layer_13_texture, uvs, 18u),
    );
}

@if(ALL_MAPS && !SHARED_SAMPLERS)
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
    @if(COMPUTE) let few = mat4x4f(texel_of(uvs, 5u) - 1.0, texel_of(uvs, 6u) - 1.0, texel_of(uvs, 7u) - 1.0, texel_of(uvs, 8u) - 1.0);
    @if(!COMPUTE) let few = mat4x4f(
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
