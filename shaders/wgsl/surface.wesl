// The geometry of a lit surface: what its vertices pass on, and the frame of reference at a fragment.

import package::common::{perpendicular, unit, unit_of_any_size};
import package::coverage::Alpha;
@if(COMPUTE) import package::interpolation::derivatives;
import package::material::{CoreTexels, Uvs, map_uv, material, uv_steps};
import package::vertex::Placed;

// Directions are in world space. A normal or tangent that the mesh lacks is zero.
//
// The middle of a pixel on an edge may lie outside the triangle, and its UV in another part of an
// atlas. So a material with sharp texels takes UVs at the centroid, with the position that their
// derivatives are set against.
struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    @if(!CORE_MAPS) @location(0) from_eye: vec3f,
    @if(CORE_MAPS) @location(0) @interpolate(perspective, centroid) from_eye: vec3f,
    @location(1) @interpolate(perspective, centroid) color: vec4f,
    @location(2) normal: vec3f,
    @location(3) tangent: vec4f,
    // As `Placed` has them. The last of `scale` is the triangle's seed.
    @if(LAYERS) @location(9) @interpolate(flat) skew: vec3f,
    @location(4) @interpolate(flat) scale: vec4f,
    @location(10) @interpolate(flat) node: u32,
    @location(5) @interpolate(perspective, centroid) uv01: vec4f,
    @if(SURFACE) @location(11) model_position: vec3f,
    @if(WIDE) @location(6) @interpolate(perspective, centroid) uv23: vec4f,
    @if(WIDE) @location(7) @interpolate(perspective, centroid) uv45: vec4f,
    @if(WIDE) @location(8) @interpolate(perspective, centroid) uv67: vec4f,
}

fn uvs_of(in: Varyings) -> Uvs {
    @if(!WIDE) return Uvs(in.uv01);
    @if(WIDE) return Uvs(in.uv01, in.uv23, in.uv45, in.uv67);
}

// `base_color` is the finished one, which a user's function may have changed.
fn alpha_of(in: Varyings, texels: CoreTexels, base_color: vec4f) -> Alpha {
    @if(SURFACE) return Alpha(vec2f(), 1.0, base_color.a, in.scale.w);
    @if(!SURFACE) return Alpha(map_uv(uvs_of(in), 0u), texels.base_color.a, in.color.a, in.scale.w);
}

fn varyings_of(placed: Placed) -> Varyings {
    var out: Varyings;
    out.clip = placed.clip;
    out.from_eye = placed.from_eye;
    out.color = placed.color * material.base_color;
    out.node = placed.node;
    @if(SURFACE) { out.model_position = placed.model_position; }
    out.normal = placed.normal;
    out.tangent = placed.tangent;
    out.scale = vec4f(placed.scale, placed.seed);
    @if(LAYERS) { out.skew = placed.skew; }
    out.uv01 = vec4f(placed.uv0, placed.uv1);
    @if(WIDE) {
        out.uv23 = placed.uv23;
        out.uv45 = placed.uv45;
        out.uv67 = placed.uv67;
    }
    return out;
}

// How the position changes to the next pixel across and down.
fn position_steps(in: Varyings) -> mat2x3f {
    @if(COMPUTE) return derivatives.from_eye;
    @if(!COMPUTE) return mat2x3f(dpdx(in.from_eye), dpdy(in.from_eye));
}

// The normal of the side that is seen. Without one from the mesh, it is the triangle's own.
fn facing_normal(in: Varyings, front: bool, view: vec3f) -> vec3f {
    let steps = position_steps(in);
    let across = cross(unit_of_any_size(steps[0]), unit_of_any_size(steps[1]));
    let flat = unit(across * sign(dot(across, view)) + 1e-12 * view);
    let given = select(-in.normal, in.normal, front);
    return select(flat, unit(given), dot(given, given) > 1e-12);
}

// How thick in the world a slab with this normal is, for each unit that it has in the mesh.
@if(LAYERS)
fn scale_along(in: Varyings, normal: vec3f) -> f32 {
    let scaled = normal * in.scale.xyz;
    return sqrt(max(dot(scaled, scaled) + 2.0 * dot(normal * normal.yzx, in.skew), 0.0));
}

// From tangent space to world space. On a back face all three axes are reversed.
fn tangent_frame(in: Varyings, front: bool, normal: vec3f) -> mat3x3f {
    // Without tangents from the mesh: x follows u, and y runs against v.
    let steps = position_steps(in);
    let x = steps[0];
    let y = steps[1];
    let uv = uv_steps(uvs_of(in), material.tangent_uv);
    let uv_x = uv[0];
    let uv_y = uv[1];
    let winding = sign(uv_x.x * uv_y.y - uv_x.y * uv_y.x);
    let along_u = unit_of_any_size(x * uv_y.y - y * uv_x.y) * winding;
    let against_v = unit_of_any_size(x * uv_y.x - y * uv_x.x) * winding;

    let side = select(-1.0, 1.0, front);
    let given = dot(in.tangent.xyz, in.tangent.xyz) > 1e-12;
    let rough = select(along_u, in.tangent.xyz, given);
    let level = rough - normal * dot(normal, rough);
    let tangent = select(perpendicular(normal), unit(level), dot(level, level) > 1e-12);
    let bitangent = cross(normal * side, tangent);
    let mirrored = select(dot(bitangent, against_v), in.tangent.w, given) < 0.0;
    // Points and lines span no plane, so without tangents they ignore normal maps.
    let area = cross(unit_of_any_size(x), unit_of_any_size(y));
    let reach = select(0.0, side, given || dot(area, area) > 1e-4);
    return mat3x3f(tangent * reach, select(bitangent, -bitangent, mirrored) * reach, normal);
}

fn mapped_normal(axes: mat3x3f, texel: vec4f, scale: f32) -> vec3f {
    // The last term keeps a direction where the scale and the texel's z are both zero.
    return unit(axes * ((2.0 * texel.xyz - 1.0) * vec3f(scale, scale, 1.0) + vec3f(0.0, 0.0, 1e-6)));
}
