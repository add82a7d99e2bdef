// One property of a surface, with no lighting.
//
// @program Debug vertex fragment COLOR UV NORMAL TANGENT
// @switch deformed
// @switch thin
// @choice maps
// | BaseColor
// | Core  CORE_MAPS
// | Wide  CORE_MAPS WIDE

import package::common::{decode_srgb, encode_srgb, unit_of_any_size};
import package::custom_surface::shaded;
import package::material::{core_texels, material};
import package::section::uncut_samples;
import package::surface::{Varyings, alpha_of, facing_normal, mapped_normal, tangent_frame, uvs_of, varyings_of};
import package::transparency::{Masked, drawn_samples, for_phase, opacity};
import package::vertex::{Vertex, place};

// What can be shown.
const NORMALS = 0u;
const BASE_COLOR = 1u;
const ROUGHNESS = 2u;
const WIREFRAME = 3u;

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

@vertex
fn vertex(in: Vertex) -> Varyings {
    return varyings_of(place(in, constants.view));
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> Masked {
    let uvs = uvs_of(in);
    let texels = core_texels(uvs);
    @if(SURFACE) let custom = shaded(in, front);
    @if(SURFACE) let base = custom.base_color;
    @if(!SURFACE) let base = in.color * texels.base_color;
    let view = unit_of_any_size(constants.parallel_view.xyz - in.from_eye * (1.0 - constants.parallel_view.w));
    let facing = facing_normal(in, front, view);
    @if(!CORE_MAPS) let normal = facing;
    @if(CORE_MAPS) let axes = tangent_frame(in, front, facing);
    @if(CORE_MAPS && !SURFACE) let normal = mapped_normal(axes, texels.normal, material.normal_scale);
    @if(SURFACE) let normal = custom.normal;
    let glossiness = material.roughness * texels.finish.a;
    @if(SURFACE) let roughness = custom.roughness;
    @if(!SURFACE) let roughness = select(material.roughness * texels.finish.g, 1.0 - glossiness, material.glossy != 0u);

    let drawn = drawn_samples(alpha_of(in, texels, base), constants.phase, constants.samples, in.clip.xy);
    let samples = select(drawn, 0xffffffffu, constants.shown == WIREFRAME)
        & uncut_samples(constants.view, in.node, in.from_eye, constants.samples);
    if samples == 0u {
        discard;
    }
    var stored = vec3f(0.27, 0.30, 0.35) * (0.6 + 0.4 * abs(dot(facing, view)));
    if constants.shown == NORMALS {
        stored = 0.5 * normal + 0.5;
    } else if constants.shown == BASE_COLOR {
        stored = encode_srgb(saturate(base.rgb));
    } else if constants.shown == ROUGHNESS {
        stored = vec3f(saturate(roughness));
    }
    let alpha = opacity(base.a, in.node, constants.phase);
    let color = select(decode_srgb(stored), stored, constants.encode_srgb != 0u);
    return Masked(for_phase(color, alpha, alpha, 0.0, constants.phase), samples);
}
