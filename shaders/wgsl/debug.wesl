// One property of a surface, with no lighting.
//
// @program Debug vertex fragment COLOR UV NORMAL TANGENT
// @switch deformed
// @switch thin
// @choice maps
// | BaseColor
// | Core   CORE_MAPS
// | Few    CORE_MAPS LAYERS
// | Wide   CORE_MAPS LAYERS WIDE
// | Shared CORE_MAPS LAYERS WIDE ALL_MAPS SHARED_SAMPLERS
// | All    CORE_MAPS LAYERS WIDE ALL_MAPS

import package::common::{decode_srgb, encode_srgb, unit_of_any_size};
import package::custom_surface::shaded;
import package::material::{LayerTexels, core_texels, layer_texels, material};
import package::objects::{UNDEBUGGED, appearance_of, in_noise};
import package::section::uncut_samples;
import package::surface::{Varyings, alpha_of, facing_normal, mapped_normal, tangent_frame, uvs_of, varyings_of};
import package::transparency::{Masked, drawn_samples, for_phase, opacity};
import package::vertex::{Vertex, place};

// What can be shown.
const NORMALS = 0u;
const BASE_COLOR = 1u;
const ROUGHNESS = 2u;
const WIREFRAME = 3u;
const COORDINATES = 4u;
const GEOMETRY_NORMALS = 5u;
const NORMAL_MAP = 6u;
const TANGENTS = 7u;
const BITANGENTS = 8u;
const ALPHA = 9u;
const METALLIC = 10u;
const OCCLUSION = 11u;
const EMISSION = 12u;
const SPECULAR = 13u;
const SPECULAR_COLOR = 14u;
const CLEARCOAT = 15u;
const CLEARCOAT_ROUGHNESS = 16u;
const CLEARCOAT_NORMALS = 17u;
const SHEEN_COLOR = 18u;
const SHEEN_ROUGHNESS = 19u;
const TRANSMISSION = 20u;
const THICKNESS = 21u;
const DIFFUSE_TRANSMISSION = 22u;
const DIFFUSE_TRANSMISSION_COLOR = 23u;
const IRIDESCENCE = 24u;
const IRIDESCENCE_THICKNESS = 25u;
const ANISOTROPY = 26u;
const ANISOTROPY_DIRECTION = 27u;
const VERTEX_COLORS = 28u;

struct Constants {
    // For an orthographic camera, the direction towards it and then 1. Otherwise zero.
    parallel_view: vec4f,
    view: u32,
    phase: u32,
    samples: u32,
    shown: u32,
    encode_srgb: u32,
}

var<immediate> constants: Constants;

fn shown_of(node: u32) -> u32 {
    return select(constants.shown, BASE_COLOR, (appearance_of(node).flags & UNDEBUGGED) != 0u);
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let placed = place(in, constants.view);
    var out = varyings_of(placed);
    // The material's factor is in the varying, and could not be divided out where it is zero.
    if shown_of(placed.node) == VERTEX_COLORS {
        out.color = vec4f(placed.color.rgb, out.color.a);
    }
    return out;
}

fn color_bytes(color: vec3f) -> vec3f {
    return encode_srgb(saturate(color));
}

fn direction_bytes(direction: vec3f) -> vec3f {
    return 0.5 * direction + 0.5;
}

// The properties of glTF's extensions, as `lit.wesl` reads them. `f0` is the dielectric's.
fn layer_property(texels: LayerTexels, axes: mat3x3f, f0: vec3f) -> vec3f {
    switch constants.shown {
        case SPECULAR: { return vec3f(material.specular * texels.specular.a); }
        case SPECULAR_COLOR: { return color_bytes(f0 * texels.specular_color.rgb); }
        case CLEARCOAT: { return vec3f(material.clearcoat * texels.clearcoat.r); }
        case CLEARCOAT_ROUGHNESS: { return vec3f(material.clearcoat_roughness * texels.clearcoat_roughness.g); }
        case CLEARCOAT_NORMALS: {
            return direction_bytes(mapped_normal(axes, texels.clearcoat_normal, material.clearcoat_normal_scale));
        }
        case SHEEN_COLOR: { return color_bytes(material.sheen_color * texels.sheen_color.rgb); }
        case SHEEN_ROUGHNESS: { return vec3f(material.sheen_roughness * texels.sheen_roughness.a); }
        case TRANSMISSION: { return vec3f(material.transmission * texels.transmission.r); }
        case THICKNESS: { return vec3f(f32(material.thickness > 0.0) * texels.thickness.g); }
        case DIFFUSE_TRANSMISSION: { return vec3f(material.diffuse_transmission * texels.diffuse_transmission.a); }
        case DIFFUSE_TRANSMISSION_COLOR: {
            return color_bytes(material.diffuse_transmission_color * texels.diffuse_transmission_color.rgb);
        }
        case IRIDESCENCE: { return vec3f(material.iridescence * texels.iridescence.r); }
        case IRIDESCENCE_THICKNESS: {
            let range = material.iridescence_thickness;
            return vec3f(f32(material.iridescence > 0.0) * mix(range.x, range.y, texels.iridescence_thickness.g) / 1200.0);
        }
        case ANISOTROPY: { return vec3f(material.anisotropy * texels.anisotropy.b); }
        case ANISOTROPY_DIRECTION: {
            let mapped = select(vec2f(1.0, 0.0), 2.0 * texels.anisotropy.rg - 1.0, material.has_anisotropy_map != 0u);
            let turn = material.anisotropy_turn;
            return direction_bytes(vec3f(mat2x2f(turn, vec2f(-turn.y, turn.x)) * mapped, -1.0));
        }
        default: { return vec3f(); }
    }
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> Masked {
    let uvs = uvs_of(in);
    let texels = core_texels(uvs);
    @if(LAYERS) let layers = layer_texels(uvs);
    @if(!LAYERS) let one = vec4f(1.0);
    @if(!LAYERS) let layers = LayerTexels(one, one, one, one, one, one, one, one, one, one, one, one, one, one);
    @if(SURFACE) let custom = shaded(in, front);
    @if(SURFACE) let base = custom.base_color;
    @if(!SURFACE) let base = in.color * texels.base_color;
    let view = unit_of_any_size(constants.parallel_view.xyz - in.from_eye * (1.0 - constants.parallel_view.w));
    let facing = facing_normal(in, front, view);
    let axes = tangent_frame(in, front, facing);
    let is_glossy = material.glossy != 0u;
    @if(!CORE_MAPS) let normal = facing;
    @if(CORE_MAPS && !SURFACE) let normal = mapped_normal(axes, texels.normal, material.normal_scale);
    @if(SURFACE) let normal = custom.normal;
    @if(SURFACE) let roughness = custom.roughness;
    @if(!SURFACE) let roughness = select(material.roughness * texels.finish.g, 1.0 - material.roughness * texels.finish.a, is_glossy);
    @if(SURFACE) let metallic = custom.metallic;
    @if(!SURFACE) let metallic = material.metallic * texels.finish.b;
    @if(SURFACE) let occlusion = custom.occlusion;
    @if(!SURFACE) let occlusion = mix(1.0, texels.occlusion.r, material.occlusion_strength);
    @if(SURFACE) let emission = custom.emission;
    @if(!SURFACE) let emission = material.emissive * texels.emissive.rgb;

    let drawn = drawn_samples(alpha_of(in, texels, base), constants.phase, constants.samples, in_noise(constants.view, in.clip.xy));
    let samples = select(drawn, 0xffffffffu, constants.shown == WIREFRAME || constants.shown == ALPHA)
        & uncut_samples(constants.view, in.node, in.from_eye, constants.samples);
    if samples == 0u {
        discard;
    }
    var stored: vec3f;
    switch shown_of(in.node) {
        case WIREFRAME: { stored = vec3f(0.27, 0.30, 0.35) * (0.6 + 0.4 * abs(dot(facing, view))); }
        case NORMALS: { stored = direction_bytes(normal); }
        case GEOMETRY_NORMALS: { stored = direction_bytes(facing); }
        case NORMAL_MAP: { stored = direction_bytes(normal * axes); }
        case TANGENTS: { stored = direction_bytes(axes[0]); }
        case BITANGENTS: { stored = direction_bytes(axes[1]); }
        // The host binds the set that is asked for as the second.
        case COORDINATES: { stored = vec3f(select(fract(in.uv01.zw), in.uv01.zw, in.uv01.zw == vec2f(1.0)), 0.0); }
        case BASE_COLOR: { stored = color_bytes(base.rgb); }
        case VERTEX_COLORS: { stored = color_bytes(in.color.rgb); }
        case ALPHA: { stored = vec3f(select(base.a, 1.0, material.alpha_mode == 0u)); }
        case ROUGHNESS: { stored = vec3f(roughness); }
        case METALLIC: { stored = vec3f(metallic); }
        case OCCLUSION: { stored = vec3f(occlusion); }
        case EMISSION: { stored = color_bytes(emission); }
        default: { stored = layer_property(layers, axes, material.f0 * select(vec3f(25.0), texels.finish.rgb, is_glossy)); }
    }
    stored = saturate(stored);
    let alpha = opacity(base.a, in.node, constants.phase);
    let color = select(decode_srgb(stored), stored, constants.encode_srgb != 0u);
    return Masked(for_phase(color, alpha, alpha, 0.0, constants.phase), samples);
}
