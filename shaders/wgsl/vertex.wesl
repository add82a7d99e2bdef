// Fetches, morphs, skins and places a vertex. Every pass that draws objects goes through `place`,
// so they cannot disagree about where a surface is.
//
// The flags COLOR, UV, NORMAL, TANGENT and WIDE say which attributes a pass reads. TANGENT brings
// the second UV set too, and WIDE the other six. THIN is for points and lines.

import package::common::{greatest, unit};
import package::deform::{COLORS, FIRST_UV_SET, NORMALS, POSITIONS, Pose, TANGENTS, morph, pose_of, posed_world};
import package::material::material;
import package::objects::{instances, to_clip, views, worlds};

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
}

// Directions are in world space.
struct Placed {
    clip: vec4f,
    from_eye: vec3f,
    // The drawable's index in the scene's tables.
    node: u32,
    // From 0 to 1, at random by where the vertex is.
    seed: f32,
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
    let origin = vec3f(world[0].w, world[1].w, world[2].w) - views[view].eye.xyz;
    return vec4f(position, 0.0) * world + origin;
}

fn random_at(position: vec3f, world: mat3x4f) -> f32 {
    let bits = bitcast<vec3u>(position) * vec3u(0x9e3779b9u, 0x85ebca6bu, 0xc2b2ae35u)
        + bitcast<vec3u>(vec3f(world[0].w, world[1].w, world[2].w)) * vec3u(0x27d4eb2fu, 0x165667b1u, 0xd3a2646du);
    let mixed = bits.x ^ (bits.y >> 7u) ^ (bits.z >> 13u) ^ (bits.y + bits.z);
    return f32(((mixed ^ (mixed >> 16u)) * 0x7feb352du) >> 8u) / 16777216.0;
}

// A line is a pixel wide and has the depth of its middle, so a face that it lies in would hide half
// of it. Only its depth moves, and never past the near plane.
fn lifted(view: u32, from_eye: vec3f, clip: vec4f) -> vec4f {
    let lift = views[view].lift;
    let nearer = to_clip(view, from_eye * (1.0 - lift.w) + lift.xyz).z / (1.0 - lift.w);
    return vec4f(clip.xy, min(nearer, max(clip.z, clip.w)), clip.w);
}

// The vertex as the view in row `view` of the table sees it.
fn place(vertex: Vertex, view: u32) -> Placed {
    var out: Placed;
    @if(!DEFORMED) let in = vertex;
    @if(!DEFORMED) let node = instances[vertex.instance];
    @if(!DEFORMED) let world = worlds[node];
    @if(DEFORMED) let pose = pose_of(instances[vertex.instance], vertex.index);
    @if(DEFORMED) let in = morphed(vertex, pose);
    @if(DEFORMED) let node = pose.node_index;
    @if(DEFORMED) let world = posed_world(pose);
    out.node = node;
    out.from_eye = eye_relative(view, world, in.position);
    out.clip = to_clip(view, out.from_eye);
    @if(THIN) { out.clip = lifted(view, out.from_eye, out.clip); }
    out.seed = random_at(vertex.position, world);
    @if(COLOR) { out.color = in.color; }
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
    return out;
}
