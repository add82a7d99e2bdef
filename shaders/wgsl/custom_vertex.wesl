// Runs a user's `vertex` function, for `place`. Only materials' shaders have the flag MATERIAL, and
// with DISPLACED the compiler links the user's function as `root_0_vertex`.
//
// Each material is compiled for every pass, so what is a variant elsewhere is a feature here.

import package::common::{greatest, perpendicular, unit, unit_of_any_size};
import package::deform::{pose_of, posed_world};
@if(COMPUTE) import package::drawables::is_deformed;
import package::features::{POSED, has};
import package::guards::{bounded, is_finite, renew_budget};
import package::material::material;
import package::objects::{BILLBOARD, UPRIGHT_BILLBOARD, appearance_of, instances, world_of};
import package::v1::Vertex as UserVertex;
import package::vertex::{Vertex, morphed, turned_to_camera};

// A vertex in the space that `world` starts from. Its `other_end` is a point of that space too.
struct Customized {
    vertex: Vertex,
    node: u32,
    world: mat3x4f,
    // How far the user's function may move it.
    reach: f32,
}

// Its columns are the rows of the matrix, as those of `world` are.
fn rows_of(world: mat3x4f) -> mat3x3f {
    return mat3x3f(world[0].xyz, world[1].xyz, world[2].xyz);
}

fn cofactors(rows: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
}

// Applies a skin's matrix and takes the node's off again, so that bounds can grow by the node's scale.
fn in_node_space(given: Customized, node: mat3x4f) -> Customized {
    let skin = rows_of(given.world);
    let inverse = cofactors(rows_of(node)) * (1.0 / determinant(rows_of(node)));
    let offset = vec4f(0.0, 0.0, 0.0, 1.0) * (given.world - node);
    var out = given;
    out.world = node;
    out.vertex.position = inverse * (given.vertex.position * skin + offset);
    out.vertex.other_end = inverse * (given.vertex.other_end * skin + offset);
    let normal = unit_of_any_size(given.vertex.normal * cofactors(skin)) * sign(determinant(skin));
    out.vertex.normal = unit_of_any_size(rows_of(node) * normal);
    let handedness = given.vertex.tangent.w * sign(determinant(skin)) * sign(determinant(rows_of(node)));
    out.vertex.tangent = vec4f(unit_of_any_size(inverse * (given.vertex.tangent.xyz * skin)), handedness);
    // A node of no size has no space of its own, though its skin still shows.
    if all(is_finite(vec4f(out.vertex.position, 0.0))) {
        return out;
    }
    return Customized(given.vertex, given.node, given.world, 0.0);
}

// The user's result for the vertex as if it were at `position`, within reach of that.
@if(DISPLACED)
fn displaced_at(given: Customized, user: UserVertex, position: vec3f) -> UserVertex {
    var moved = user;
    moved.position = position;
    moved.world_position = vec4f(position, 1.0) * given.world;
    renew_budget();
    var out = root_0_vertex(moved);
    let way = select(vec3f(), out.position - position, all(is_finite(vec4f(out.position - position, 0.0))));
    if greatest(abs(way)) > given.reach || length(way) > given.reach {
        // A device need not divide by more than 2^126, and NVIDIA's gives zero.
        let shorter = way * select(1.0, 1e-10, greatest(abs(way)) > 1e30);
        out.position = position + unit_of_any_size(shorter) * given.reach;
    } else {
        out.position = position + way;
    }
    return out;
}

@if(DISPLACED)
fn displaced(given: Customized, data: vec4f) -> Vertex {
    let in = given.vertex;
    let is_first = material.mesh_uv_sets[0].x == 0u;
    let normal = unit(in.normal);
    let user = UserVertex(in.position, normal, in.tangent, select(in.uv1, in.uv0, is_first), in.color, vec3f(), data);
    let result = displaced_at(given, user, in.position);
    var out = in;
    out.position = result.position;
    out.normal = bounded(vec4f(result.normal, 0.0)).xyz;
    out.tangent = bounded(result.tangent);
    out.color = bounded(result.color);
    let uv = select(vec2f(), result.uv, is_finite(result.uv.xyxy).xy);
    out.uv0 = select(in.uv0, uv, is_first);
    out.uv1 = select(uv, in.uv1, is_first);
    // A normal that the function left alone is turned as two nearby points of the surface are.
    if all(result.normal == normal) && any(normal != vec3f()) && given.reach > 0.0 {
        let step = max(given.reach / 64.0, greatest(abs(in.position)) / 16384.0);
        let u = perpendicular(normal);
        let along_u = displaced_at(given, user, in.position + step * u).position - result.position;
        let along_v = displaced_at(given, user, in.position + step * cross(normal, u)).position - result.position;
        let turned = cross(along_u / step, along_v / step);
        out.normal = select(normal, unit(turned), dot(turned, turned) > 1e-12);
    }
    if in.corner.x != 0.0 {
        out.other_end = displaced_at(given, user, in.other_end).position;
    }
    return out;
}

fn customized(vertex: Vertex) -> Customized {
    @if(COMPUTE) let node = vertex.instance;
    @if(COMPUTE) let is_posed = is_deformed();
    @if(!COMPUTE) let node = instances[vertex.instance];
    @if(!COMPUTE) let is_posed = has(POSED);
    var out = Customized(vertex, node, mat3x4f(), material.max_displacement);
    if is_posed {
        let pose = pose_of(instances[vertex.instance], vertex.index);
        out = Customized(morphed(vertex, pose), pose.node_index, posed_world(pose), out.reach);
        out.vertex.other_end += out.vertex.position - vertex.position;
        if pose.joint_sets > 0u {
            out = in_node_space(out, world_of(out.node));
        }
    } else {
        out.world = world_of(out.node);
        let flags = appearance_of(out.node).flags;
        if (flags & (BILLBOARD | UPRIGHT_BILLBOARD)) != 0u {
            out.world = turned_to_camera(out.world, (flags & UPRIGHT_BILLBOARD) != 0u);
        }
    }
    @if(DISPLACED) { out.vertex = displaced(out, appearance_of(out.node).data); }
    return out;
}
