// The depth, normal and id of the nearest surface in each pixel.

import package::common::{greatest, unit, unit_of_any_size};
import package::deform::{COLORS, FIRST_UV_SET, NORMALS, POSITIONS, morph, pose_of, posed_world};
import package::objects::{from_eye, instances, viewpoint, worlds};
import package::unlit::{base_color_sampler, base_color_texture, material};

struct Constants {
    // Where the camera looks.
    forward: vec3f,
    // 1 if all its rays go that way.
    parallel: f32,
}

var<immediate> constants: Constants;
// By scene slot.
@group(1) @binding(0) var<storage> ids: array<u32>;

struct Vertex {
    @builtin(instance_index) instance: u32,
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) color: vec4f,
    @location(2) uv: vec2f,
    // Unread, but streams have fixed locations.
    @location(3) second_uv: vec2f,
    @location(4) normal: vec3f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    // Zero if the mesh has none.
    @location(1) normal: vec3f,
    @location(2) uv_and_alpha: vec3f,
    @location(3) @interpolate(flat) id: u32,
}

struct Outputs {
    @location(0) depth: f32,
    @location(1) normal: vec4f,
    @location(2) id: u32,
}

// By the cofactors, which need no inverse.
fn world_normal(world: mat3x4f, normal: vec3f) -> vec3f {
    let size = max(greatest(max(abs(world[0].xyz), max(abs(world[1].xyz), abs(world[2].xyz)))), 1e-18);
    let x = world[0].xyz / size;
    let y = world[1].xyz / size;
    let z = world[2].xyz / size;
    let turned = unit(normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y)));
    return select(turned, -turned, dot(x, cross(y, z)) < 0.0);
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    var posed = in;
    @if(!DEFORMED) let slot = instances[in.instance];
    @if(!DEFORMED) let world = worlds[slot];
    @if(DEFORMED) let pose = pose_of(instances[in.instance], in.index);
    @if(DEFORMED) let slot = pose.slot;
    @if(DEFORMED) let world = posed_world(pose);
    @if(DEFORMED) {
        posed.position += morph(pose, POSITIONS, 3u).xyz;
        posed.normal += morph(pose, NORMALS, 3u).xyz * f32(any(in.normal != vec3f()));
        posed.color += morph(pose, COLORS, 4u);
        posed.uv += morph(pose, FIRST_UV_SET + material.uv_set, 2u).xy;
    }
    let place = from_eye(world, posed.position);
    return Varyings(
        viewpoint.projection * vec4f(place, 1.0),
        place,
        world_normal(world, posed.normal),
        vec3f(vec3f(posed.uv, 1.0) * material.uv_rows, posed.color.a * material.base_color.a),
        ids[slot],
    );
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> Outputs {
    let back = -unit_of_any_size(mix(in.from_eye, constants.forward, constants.parallel));
    // A point or a line has no plane, and faces the camera.
    let across = cross(unit_of_any_size(dpdx(in.from_eye)), unit_of_any_size(dpdy(in.from_eye)));
    let flat = select(back, across * sign(dot(across, back)), abs(dot(across, back)) > 1e-9);
    let given = select(-in.normal, in.normal, front);
    let normal = unit(select(flat, given, dot(given, given) > 1e-12));

    @if(MASK) let cutoff = material.alpha_cutoff;
    @if(BLEND) let cutoff = 0.5;
    @if(MASK || BLEND) {
        let texel = textureSample(base_color_texture, base_color_sampler, in.uv_and_alpha.xy);
        if texel.a * in.uv_and_alpha.z < cutoff {
            discard;
        }
    }
    return Outputs(dot(in.from_eye, constants.forward), vec4f(normal, 1.0), in.id);
}
