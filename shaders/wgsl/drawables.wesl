// What each node draws, for the compute path, which has no draw call to say so.

import package::bindless::{current_page, last_word, word_of_mesh};
import package::features::{BODIES, POSED, USER_BATCHES, has};
import package::material::{MaterialFactors, material};
import package::objects::worlds;
import package::vertex::Vertex;
import package::visibility::raster_views;

const MAX_LEVELS = 16u;

// The flags of a batch.
const DOUBLE_SIDED = 1u;
const IS_DEFORMED = 2u;
const IS_MASKED = 4u;
const IS_UNLIT = 8u;
const SHARP_TEXELS = 16u;
const IS_LABEL = 32u;
// A user's shader colours it, and perhaps also moves its vertices or cuts its holes.
const USER_SHADES = 64u;
const USER_PLACES = 128u;

// Stands for all batches that a dispatch of fire's own code takes. Each of the others has its own.
const BUILT_IN = 0xffffffffu;

struct BatchRecord {
    page: u32,
    last_word: u32,
    // In words. An attribute at 0 is absent.
    stride: u32,
    flags: u32,
    // The steps by which the camera's depths are biased.
    bias: f32,
    normal: u32,
    tangent: u32,
    color: u32,
    // How far a user's shader may move a vertex.
    reach: f32,
    uv: vec2u,
}

struct LevelRecord {
    // Counted in triangles from the mesh's first. A level starts where the one before it ends.
    end: u32,
    // In the mesh's units: for a map of depths, and for the camera.
    error: f32,
    shaded_error: f32,
}

struct MeshRecord {
    center: vec3f,
    first_index: u32,
    half: vec3f,
    first_vertex: u32,
    level_count: u32,
    levels: array<LevelRecord, MAX_LEVELS>,
}

// What one world of a batch does to all that follows one body.
struct Motion {
    // From the scene's space to the world's.
    rows: mat3x4f,
    tint: vec3f,
    is_shown: u32,
}

// By node index, its batch and its mesh.
var<storage> placements: array<vec2u>;
var<storage> batches: array<BatchRecord>;
var<storage> meshes: array<MeshRecord>;
// By batch.
var<storage> materials: array<MaterialFactors>;

// These two are read only with the feature BODIES. By world and then by body, with one more that stays still.
var<storage> motions: array<Motion>;
// The body that a node follows at twice its index, and that of a joint one after twice its first record.
var<storage> followed: array<u32>;

// The world and the node that this invocation works on.
var<private> first_motion: u32;
var<private> current_node: u32;
var<private> placement: vec2u;

fn choose_world(view: u32) {
    if has(BODIES) {
        first_motion = raster_views[view].first_motion;
    }
}

fn motion_of_node(node: u32) -> Motion {
    return motions[first_motion + followed[2u * node]];
}

fn motion_of_joint(record: u32) -> Motion {
    return motions[first_motion + followed[2u * record + 1u]];
}

fn choose_node(node: u32) {
    current_node = node;
    placement = placements[node];
    current_page = batches[placement.x].page;
    last_word = batches[placement.x].last_word;
}

fn choose_material() {
    material = materials[placement.x];
}

fn batch_is(flag: u32) -> bool {
    return (batches[placement.x].flags & flag) != 0u;
}

// Whether `batch` is the chosen node's, or `BUILT_IN` if that lacks the flag.
fn is_taken_by(batch: u32, flag: u32) -> bool {
    return !has(USER_BATCHES) || batch == select(BUILT_IN, placement.x, batch_is(flag));
}

fn is_deformed() -> bool {
    return has(POSED) && batch_is(IS_DEFORMED);
}

fn is_mirrored() -> bool {
    let world = worlds[current_node];
    return dot(world[0].xyz, cross(world[1].xyz, world[2].xyz)) < 0.0;
}

fn pair_at(at: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(word_of_mesh(at), word_of_mesh(at + 1u)));
}

fn triple_at(at: u32) -> vec3f {
    return vec3f(pair_at(at), bitcast<f32>(word_of_mesh(at + 2u)));
}

// What a vertex shader would be given. Its instance is the node.
fn fetch(triangle: u32, corner: u32) -> Vertex {
    let batch = batches[placement.x];
    var vertex: Vertex;
    vertex.instance = current_node;
    vertex.index = meshes[placement.y].first_vertex + word_of_mesh(meshes[placement.y].first_index + 3u * triangle + corner);
    let at = vertex.index * batch.stride;
    vertex.position = triple_at(at);
    @if(COLOR) { vertex.color = vec4f(1.0); }
    @if(COLOR) if batch.color != 0u {
        vertex.color = vec4f(pair_at(at + batch.color), pair_at(at + batch.color + 2u));
    }
    @if(UV) if batch.uv.x != 0u {
        vertex.uv0 = pair_at(at + batch.uv.x);
    }
    @if(NORMAL) if batch.normal != 0u {
        vertex.normal = triple_at(at + batch.normal);
    }
    @if(TANGENT) if batch.tangent != 0u {
        vertex.tangent = vec4f(pair_at(at + batch.tangent), pair_at(at + batch.tangent + 2u));
    }
    @if(TANGENT) if batch.uv.y != 0u {
        vertex.uv1 = pair_at(at + batch.uv.y);
    }
    return vertex;
}
