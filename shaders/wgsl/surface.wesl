// The geometry of a lit surface: its vertex shader, and the frame of reference at a fragment.

import package::common::{greatest, perpendicular, unit, unit_of_any_size};
import package::deform::{COLORS, FIRST_UV_SET, NORMALS, POSITIONS, Pose, TANGENTS, morph, pose_of, posed_world};
import package::material::{Uvs, material};
import package::objects::{from_eye, instances, viewpoint, worlds};

struct Vertex {
    @builtin(instance_index) instance: u32,
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) color: vec4f,
    @location(2) uv0: vec2f,
    @location(3) uv1: vec2f,
    @location(4) normal: vec3f,
    @location(5) tangent: vec4f,
    @if(ALL_MAPS) @location(6) uv2: vec2f,
    @if(ALL_MAPS) @location(7) uv3: vec2f,
    @if(ALL_MAPS) @location(8) uv4: vec2f,
    @if(ALL_MAPS) @location(9) uv5: vec2f,
    @if(ALL_MAPS) @location(10) uv6: vec2f,
    @if(ALL_MAPS) @location(11) uv7: vec2f,
}

// Directions are in world space. A normal or tangent that the mesh lacks is zero.
struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) color: vec4f,
    @location(2) normal: vec3f,
    @location(3) tangent: vec4f,
    // The world's length of each of the mesh's axes.
    @location(4) @interpolate(flat) scale: vec3f,
    @location(5) uv01: vec4f,
    @if(ALL_MAPS) @location(6) uv23: vec4f,
    @if(ALL_MAPS) @location(7) uv45: vec4f,
    @if(ALL_MAPS) @location(8) uv67: vec4f,
}

fn uvs_of(in: Varyings) -> Uvs {
    @if(!ALL_MAPS) return Uvs(in.uv01);
    @if(ALL_MAPS) return Uvs(in.uv01, in.uv23, in.uv45, in.uv67);
}

fn morph_uvs(pose: Pose, mesh_sets: vec2u) -> vec4f {
    let columns = FIRST_UV_SET + mesh_sets;
    return vec4f(morph(pose, columns.x, 2u).xy, morph(pose, columns.y, 2u).xy);
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    var out: Varyings;
    var position = in.position;
    var normal = in.normal;
    var tangent = in.tangent.xyz;
    out.color = in.color;
    out.uv01 = vec4f(in.uv0, in.uv1);
    @if(ALL_MAPS) {
        out.uv23 = vec4f(in.uv2, in.uv3);
        out.uv45 = vec4f(in.uv4, in.uv5);
        out.uv67 = vec4f(in.uv6, in.uv7);
    }
    @if(!DEFORMED) let world = worlds[instances[in.instance]];
    @if(DEFORMED) let pose = pose_of(instances[in.instance], in.index);
    @if(DEFORMED) let world = posed_world(pose);
    @if(DEFORMED) {
        position += morph(pose, POSITIONS, 3u).xyz;
        normal += morph(pose, NORMALS, 3u).xyz * f32(any(normal != vec3f()));
        tangent += morph(pose, TANGENTS, 3u).xyz * f32(any(tangent != vec3f()));
        out.color += morph(pose, COLORS, 4u);
        out.uv01 += morph_uvs(pose, material.mesh_uv_sets[0].xy);
    }
    @if(DEFORMED && ALL_MAPS) {
        out.uv23 += morph_uvs(pose, material.mesh_uv_sets[0].zw);
        out.uv45 += morph_uvs(pose, material.mesh_uv_sets[1].xy);
        out.uv67 += morph_uvs(pose, material.mesh_uv_sets[1].zw);
    }
    out.from_eye = from_eye(world, position);
    out.clip = viewpoint.projection * vec4f(out.from_eye, 1.0);
    out.color *= material.base_color;

    let squares = world[0].xyz * world[0].xyz + world[1].xyz * world[1].xyz + world[2].xyz * world[2].xyz;
    out.scale = sqrt(squares);
    // Normals go by the cofactors, which need no inverse, and so survive a flattened axis.
    let rows = mat3x3f(world[0].xyz, world[1].xyz, world[2].xyz) * (1.0 / max(greatest(out.scale), 1e-18));
    let cofactors = mat3x3f(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    let handedness = select(1.0, -1.0, dot(rows[0], cofactors[0]) < 0.0);
    out.normal = unit(normal * cofactors) * handedness;
    out.tangent = vec4f(unit(tangent * rows), in.tangent.w * handedness);
    return out;
}

// The normal of the side that is seen. Without one from the mesh, it is the triangle's own.
fn facing_normal(in: Varyings, front: bool, view: vec3f) -> vec3f {
    let across = cross(unit_of_any_size(dpdx(in.from_eye)), unit_of_any_size(dpdy(in.from_eye)));
    let flat = unit(across * sign(dot(across, view)) + 1e-12 * view);
    let given = select(-in.normal, in.normal, front);
    return select(flat, unit(given), dot(given, given) > 1e-12);
}

// From tangent space to world space. On a back face all three axes are reversed.
fn tangent_frame(in: Varyings, front: bool, normal: vec3f, uv: vec2f) -> mat3x3f {
    // Without tangents from the mesh: x follows u, and y runs against v.
    let x = dpdx(in.from_eye);
    let y = dpdy(in.from_eye);
    let uv_x = dpdx(uv);
    let uv_y = dpdy(uv);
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
    return mat3x3f(tangent * side, select(bitangent, -bitangent, mirrored) * side, normal);
}

fn mapped_normal(axes: mat3x3f, texel: vec4f, scale: f32) -> vec3f {
    // The last term keeps a direction where the scale and the texel's z are both zero.
    return unit(axes * ((2.0 * texel.xyz - 1.0) * vec3f(scale, scale, 1.0) + vec3f(0.0, 0.0, 1e-6)));
}
