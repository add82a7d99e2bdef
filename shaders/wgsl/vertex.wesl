// Fetches, morphs, skins and places a vertex. Every pass that draws objects goes through `place`,
// so they cannot disagree about where a surface is.
//
// The flags COLOR, UV, NORMAL, TANGENT and WIDE say which attributes a pass reads. TANGENT brings
// the second UV set too, and WIDE the other six. THIN is for points and lines, and MATERIAL for a
// user's material. With COMPUTE, one shader places vertices that are deformed and those that are not.

import package::common::{greatest, unit, unit_of_any_size};
import package::custom_surface::carried;
import package::custom_vertex::customized;
import package::deform::{COLORS, FIRST_UV_SET, NORMALS, POSITIONS, Pose, TANGENTS, morph, pose_of, posed_world};
@if(COMPUTE) import package::drawables::is_deformed;
import package::features::{STROKED, has};
import package::material::material;
import package::objects::{BILLBOARD, ON_TOP, UPRIGHT_BILLBOARD, appearance_of, camera, instances, to_clip, views, world_of};
import package::surface::varyings_of;

// An attribute that the mesh lacks is zero, or white for the colour.
struct Vertex {
    @builtin(instance_index) instance: u32,
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @if(COLOR) @location(1) color: vec4f,
    @if(UV) @location(2) uv0: vec2f,
    @if(TANGENT) @location(3) uv1: vec2f,
    @if(NORMAL) @location(4) normal: vec3f,
    @if(TANGENT) @location(5) tangent: vec4f,
    @if(WIDE) @location(6) uv2: vec2f,
    @if(WIDE) @location(7) uv3: vec2f,
    @if(WIDE) @location(8) uv4: vec2f,
    @if(WIDE) @location(9) uv5: vec2f,
    @if(WIDE) @location(10) uv6: vec2f,
    @if(WIDE) @location(11) uv7: vec2f,
    // Of a wide line or point: the line's other end, and the pixels along and across it to this corner.
    @if(THIN || MATERIAL) @location(12) other_end: vec3f,
    @if(THIN || MATERIAL) @location(13) corner: vec2f,
}

// Directions are in world space.
struct Placed {
    clip: vec4f,
    from_eye: vec3f,
    // The drawable's index in the scene's tables.
    node: u32,
    // From 0 to 1, at random by where the vertex is.
    seed: f32,
    @if(SURFACE) model_position: vec3f,
    @if(COLOR) color: vec4f,
    @if(UV) uv0: vec2f,
    @if(NORMAL) normal: vec3f,
    // The length of each row of the world matrix, and its dot product with the next.
    @if(NORMAL) scale: vec3f,
    @if(LAYERS) skew: vec3f,
    @if(TANGENT) uv1: vec2f,
    @if(TANGENT) tangent: vec4f,
    @if(WIDE) uv23: vec4f,
    @if(WIDE) uv45: vec4f,
    @if(WIDE) uv67: vec4f,
}

// What the morph targets add to the material's UV set with this index.
fn morph_uv(pose: Pose, index: u32) -> vec2f {
    return morph(pose, FIRST_UV_SET + material.mesh_uv_sets[index / 4u][index % 4u], 2u).xy;
}

fn morphed(vertex: Vertex, pose: Pose) -> Vertex {
    var out = vertex;
    out.position += morph(pose, POSITIONS, 3u).xyz;
    @if(COLOR) { out.color = clamp(out.color + morph(pose, COLORS, 4u), vec4f(), max(out.color, vec4f(1.0))); }
    @if(UV) { out.uv0 += morph_uv(pose, 0u); }
    @if(NORMAL) { out.normal += morph(pose, NORMALS, 3u).xyz * f32(any(vertex.normal != vec3f())); }
    @if(TANGENT) {
        out.tangent += vec4f(morph(pose, TANGENTS, 3u).xyz * f32(any(vertex.tangent.xyz != vec3f())), 0.0);
        out.uv1 += morph_uv(pose, 1u);
    }
    @if(WIDE) {
        out.uv2 += morph_uv(pose, 2u);
        out.uv3 += morph_uv(pose, 3u);
        out.uv4 += morph_uv(pose, 4u);
        out.uv5 += morph_uv(pose, 5u);
        out.uv6 += morph_uv(pose, 6u);
        out.uv7 += morph_uv(pose, 7u);
    }
    return out;
}

// The eye is taken from the translation first, so that models far from the origin do not shake.
fn eye_relative(view: u32, world: mat3x4f, position: vec3f) -> vec3f {
    let origin = vec3f(world[0].w, world[1].w, world[2].w) - views[view].eye;
    return vec4f(position, 0.0) * world + origin;
}

fn random_at(position: vec3f, world: mat3x4f) -> f32 {
    let bits = bitcast<vec3u>(position) * vec3u(0x9e3779b9u, 0x85ebca6bu, 0xc2b2ae35u)
        + bitcast<vec3u>(vec3f(world[0].w, world[1].w, world[2].w)) * vec3u(0x27d4eb2fu, 0x165667b1u, 0xd3a2646du);
    let mixed = bits.x ^ (bits.y >> 7u) ^ (bits.z >> 13u) ^ (bits.y + bits.z);
    return f32(((mixed ^ (mixed >> 16u)) * 0x7feb352du) >> 8u) / 16777216.0;
}

// A line has the depth of its middle, so a face that it lies in would hide half of it. Only its
// depth moves, and never past the near plane.
fn lifted(view: u32, from_eye: vec3f, clip: vec4f, half_width: f32) -> vec4f {
    let row = camera.lift * max(1.0, (2.0 + 2.0 * half_width) / 3.0);
    let lift = vec4f(row.xyz, min(row.w, 0.5));
    let nearer = to_clip(view, from_eye * (1.0 - lift.w) + lift.xyz).z / (1.0 - lift.w);
    return vec4f(clip.xy, min(nearer, max(clip.z, clip.w)), clip.w);
}

// Moves a corner of a wide line out from its end. The other end may be behind the eye.
fn widened(clip: vec4f, other_end: vec4f, corner: vec2f) -> vec4f {
    let pixel = vec2f(camera.right.w, camera.up.w);
    let away = unit_of_any_size(vec3f((clip.xy * other_end.w - other_end.xy * clip.w) / pixel, 0.0)).xy;
    let along = select(vec2f(1.0, 0.0), away, any(away != vec2f()));
    // Ends that fall on one spot have the same direction, so the sign of `corner.x` tells them apart.
    let outwards = along * select(sign(corner.x), 1.0, any(away != vec2f()));
    let offset = outwards * abs(corner.x) + vec2f(-outwards.y, outwards.x) * corner.y;
    return vec4f(clip.xy + offset * pixel * clip.w, clip.zw);
}

// The matrix of a billboard: its place and scale, turned so that +z faces the camera.
fn turned_to_camera(world: mat3x4f, is_upright: bool) -> mat3x4f {
    let axes = transpose(mat3x3f(world[0].xyz, world[1].xyz, world[2].xyz));
    var right = camera.right.xyz;
    var up = camera.up.xyz;
    if is_upright {
        let own = unit_of_any_size(axes[1]);
        let level = cross(own, cross(right, up));
        right = select(right, unit(level), dot(level, level) > 1e-12);
        up = own;
    }
    let mirror = select(1.0, -1.0, determinant(axes) < 0.0);
    let rows = transpose(mat3x3f(right * mirror * length(axes[0]), up * length(axes[1]), cross(right, up) * length(axes[2])));
    return mat3x4f(vec4f(rows[0], world[0].w), vec4f(rows[1], world[1].w), vec4f(rows[2], world[2].w));
}

// The vertex as the view in row `view` of the table sees it.
fn place(vertex: Vertex, view: u32) -> Placed {
    var out: Placed;
    @if(!DEFORMED && !MATERIAL) var in = vertex;
    @if(!DEFORMED && !MATERIAL && !COMPUTE) let node = instances[vertex.instance];
    @if(COMPUTE && !MATERIAL) let node = vertex.instance;
    @if(!DEFORMED && !MATERIAL) var world = world_of(node);
    @if(DEFORMED) let pose = pose_of(instances[vertex.instance], vertex.index);
    @if(DEFORMED) let in = morphed(vertex, pose);
    @if(DEFORMED) let node = pose.node_index;
    @if(DEFORMED) let world = posed_world(pose);
    @if(MATERIAL) let custom = customized(vertex);
    @if(MATERIAL) let in = custom.vertex;
    @if(MATERIAL) let node = custom.node;
    @if(MATERIAL) let world = custom.world;
    let appearance = appearance_of(node);
    @if(!DEFORMED && !MATERIAL) if (appearance.flags & (BILLBOARD | UPRIGHT_BILLBOARD)) != 0u {
        world = turned_to_camera(world, (appearance.flags & UPRIGHT_BILLBOARD) != 0u);
    }
    @if(COMPUTE && !MATERIAL) if is_deformed() {
        let pose = pose_of(instances[node], vertex.index);
        in = morphed(vertex, pose);
        world = posed_world(pose);
    }
    out.node = node;
    out.from_eye = eye_relative(view, world, in.position);
    out.clip = to_clip(view, out.from_eye);
    @if(MATERIAL) let is_thin = has(STROKED);
    @if(THIN && !MATERIAL) let is_thin = true;
    @if(THIN || MATERIAL) if is_thin {
        @if(!MATERIAL) let other_end = eye_relative(view, world, in.other_end + in.position - vertex.position);
        @if(MATERIAL) let other_end = eye_relative(view, world, in.other_end);
        let other_clip = to_clip(view, other_end);
        // Pixels have no size behind the eye, so a wide line ends at the near plane.
        let clearance = vec2f(out.clip.w - out.clip.z, other_clip.w - other_clip.z);
        if clearance.x < 0.0 && clearance.y > 0.0 && in.corner.x != 0.0 {
            out.from_eye = mix(out.from_eye, other_end, clearance.x / (clearance.x - clearance.y));
            out.clip = to_clip(view, out.from_eye);
        }
        out.clip = widened(lifted(view, out.from_eye, out.clip, length(in.corner)), other_clip, in.corner);
    }
    if (appearance.flags & ON_TOP) != 0u {
        out.clip.z = mix(out.clip.w, out.clip.z, views[view].top_share);
    }
    out.seed = random_at(vertex.position, world);
    @if(COLOR) { out.color = in.color * vec4f(appearance.tint, 1.0); }
    @if(UV) { out.uv0 = in.uv0; }
    @if(NORMAL) {
        out.scale = vec3f(length(world[0].xyz), length(world[1].xyz), length(world[2].xyz));
        // Normals go by the cofactors, which need no inverse, and so survive a flattened axis.
        let rows = mat3x3f(world[0].xyz, world[1].xyz, world[2].xyz) * (1.0 / max(greatest(out.scale), 1e-18));
        let cofactors = mat3x3f(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
        let handedness = select(1.0, -1.0, dot(rows[0], cofactors[0]) < 0.0);
        out.normal = unit(in.normal * cofactors) * handedness;
        @if(TANGENT) {
            out.tangent = vec4f(unit(in.tangent.xyz * rows), in.tangent.w * handedness);
            out.uv1 = in.uv1;
        }
    }
    @if(LAYERS) {
        out.skew = vec3f(dot(world[0].xyz, world[1].xyz), dot(world[1].xyz, world[2].xyz), dot(world[2].xyz, world[0].xyz));
    }
    @if(WIDE) {
        out.uv23 = vec4f(in.uv2, in.uv3);
        out.uv45 = vec4f(in.uv4, in.uv5);
        out.uv67 = vec4f(in.uv6, in.uv7);
    }
    @if(SURFACE) {
        out.model_position = in.position;
        carried = varyings_of(out);
        carried.from_eye += views[view].eye - camera.eye;
    }
    return out;
}
