// Morph targets and skins. `gpu_scene` in the core writes the data.
//
// @group 1

@if(COMPUTE) import package::bindless::word_of_mesh;
@if(COMPUTE) import package::common::chained;
@if(COMPUTE) import package::drawables::motion_of_joint;
import package::features::{BODIES, has};
import package::objects::{poses, world_of};

var<storage> page: array<u32>;

fn word(at: u32) -> u32 {
    @if(COMPUTE) return word_of_mesh(at);
    @if(!COMPUTE) return page[at];
}

// The records before a pose's morph targets: two that `pose_of` reads, and its box in the world.
const POSE_HEADER = 4u;

// The columns of a mesh's table of morph targets.
const POSITIONS = 0u;
const NORMALS = 1u;
const TANGENTS = 2u;
const COLORS = 3u;
const FIRST_UV_SET = 4u;

// The first word of a joint that was removed from the scene.
const REMOVED = 0xffffffffu;

// One vertex of one deformed drawable.
struct Pose {
    node_index: u32,
    // Counted from the start of the mesh.
    vertex: u32,
    table: u32,
    row_length: u32,
    targets: u32,
    // How many dense targets are in use.
    dense_count: u32,
    influences: u32,
    joint_sets: u32,
    palette: u32,
}

fn pose_of(start: u32, vertex_index: u32) -> Pose {
    let a = poses[start];
    let b = poses[start + 1u];
    return Pose(a.x, vertex_index - a.y, a.z, b.w, start + POSE_HEADER, a.w, b.y, b.x, b.z);
}

// The middle and the half extents.
fn posed_box(start: u32) -> mat2x3f {
    return mat2x3f(bitcast<vec3f>(poses[start + 2u].xyz), bitcast<vec3f>(poses[start + 3u].xyz));
}

// What the morph targets add to the attribute in `column`, which has `size` numbers.
fn morph(pose: Pose, column: u32, size: u32) -> vec4f {
    var sum = vec4f();
    // The entries of the sparse targets that move this vertex.
    var entries = vec2u();
    let index = word(pose.table);
    if index != 0u {
        let at = pose.table + index + pose.vertex;
        entries = pose.table + vec2u(word(at), word(at + 1u));
    }
    let count = pose.dense_count + (entries.y - entries.x) / 2u;
    for (var i = 0u; i < count && column < pose.row_length; i++) {
        var row: u32;
        var element = pose.vertex;
        if i < pose.dense_count {
            row = poses[pose.targets + i].x;
        } else {
            let entry = entries.x + 2u * (i - pose.dense_count);
            row = word(entry);
            element = word(entry + 1u);
        }
        let deltas = word(pose.table + 1u + row * pose.row_length + column);
        if deltas != 0u {
            let at = pose.table + deltas + element * size;
            let last = at + size - 1u;
            let delta = vec4u(word(at), word(at + 1u), word(min(at + 2u, last)), word(last));
            sum += bitcast<f32>(poses[pose.targets + row].y) * bitcast<vec4f>(delta);
        }
    }
    return sum;
}

fn joint_matrix(record: u32) -> mat3x4f {
    let rows = mat3x4f(bitcast<vec4f>(poses[record]), bitcast<vec4f>(poses[record + 1u]), bitcast<vec4f>(poses[record + 2u]));
    @if(COMPUTE) if has(BODIES) {
        return chained(motion_of_joint(record).rows, rows);
    }
    return rows;
}

// The vertex's matrix to world space: its joints' weighted mean, or without a skin its node's.
fn posed_world(pose: Pose) -> mat3x4f {
    var sum = mat3x4f();
    var total = 0.0;
    for (var i = 0u; i < 4u * pose.joint_sets; i++) {
        let at = pose.influences + 6u * (pose.vertex * pose.joint_sets + i / 4u);
        let weight = bitcast<f32>(word(at + 2u + i % 4u));
        if weight > 0.0 {
            let joint = (word(at + i % 4u / 2u) >> (16u * (i % 2u))) & 0xffffu;
            let rows = pose.palette + 3u * joint;
            if poses[rows].x == REMOVED {
                sum += weight * world_of(pose.node_index);
            } else {
                sum += weight * joint_matrix(rows);
            }
            total += weight;
        }
    }
    if total > 0.0 {
        return sum * (1.0 / total);
    }
    return world_of(pose.node_index);
}
