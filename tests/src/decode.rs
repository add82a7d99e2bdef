//! Reads a submitted frame as its shaders would. Only this file knows how they are bound.

use crate::model::{Expected, is_close};
use fire_backend_mock::{Draw, DrawRange, SubmissionRecord};
use fire_core::backend::{Attribute, Binding, BindingKind, Faces, VertexStream};
use fire_core::glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use fire_core::{DrawMode, RenderAssets};

/// The group that only a deformed draw has.
const PAGE: usize = 1;

/// The pass's group ends in the tables of objects, and these count back from its end.
const WORLDS: Bound = Bound::Objects(3);
const INSTANCES: Bound = Bound::Objects(2);
const MATERIAL: usize = 2;
const FACTORS: Bound = Bound::Factors;

#[derive(Clone, Copy, Debug)]
enum Bound {
    Objects(usize),
    Factors,
}

/// One instance of one draw of a mesh that is neither skinned nor morphed.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// Its transform to world space.
    pub world: Affine3A,
    /// The position of each corner, before that.
    pub corners: Vec<Vec3>,
    /// The first corner's texture coordinates, or zero if its material reads none.
    pub first_uv: Vec2,
    /// Its material's base colour.
    pub color: Vec4,
    /// Which of its triangles are drawn.
    pub faces: Faces,
}

/// Every instance of the forward pass, in the order of drawing.
pub fn instances(frame: &SubmissionRecord) -> Vec<Instance> {
    let mut all = Vec::new();
    for draw in frame.draws().iter().filter(|draw| draw.pass == "forward") {
        let DrawRange::Indexed(range) = draw.range else { continue };
        let word = |at: u64| u32::from_le_bytes(frame.read(draw.geometry.unwrap(), at).unwrap());
        let attribute = |name: Attribute, index: u32, axis: u64| {
            let VertexStream { offset, stride, .. } = stream(draw, name);
            let vertex = word(4 * u64::from(index)).strict_add_signed(range.vertex_offset);
            f32::from_bits(word(
                u64::from(offset) + u64::from(vertex) * u64::from(stride) + 4 * axis,
            ))
        };
        let corner =
            |index| Vec3::from([0, 1, 2].map(|axis| attribute(Attribute::Position, index, axis)));
        let first_uv =
            Vec2::from([0, 1].map(|axis| attribute(Attribute::Uv0, range.first_index, axis)));
        let corners: Vec<_> =
            (range.first_index..).take(range.index_count as usize).map(corner).collect();
        let vector = |binding, index: u32| {
            Vec4::from(
                [0, 1, 2, 3].map(|i| f32::from_bits(bound(frame, draw, binding, 4 * index + i))),
            )
        };
        for instance in (range.first_instance..).take(range.instance_count as usize) {
            let slot = bound(frame, draw, INSTANCES, instance);
            let [x, y, z] = [0, 1, 2].map(|row| vector(WORLDS, 3 * slot + row));
            let world = Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose());
            let (corners, color) = (corners.clone(), vector(FACTORS, 0));
            all.push(Instance { world, corners, first_uv, color, faces: draw.faces });
        }
    }
    all
}

/// Where each instance is, in the order of drawing.
pub fn positions(frame: &SubmissionRecord) -> Vec<Vec3> {
    instances(frame).iter().map(|instance| instance.world.translation.into()).collect()
}

/// Where each instance of the shadow passes is, in the order of drawing.
pub fn caster_positions(frame: &SubmissionRecord) -> Vec<Vec3> {
    let mut all = Vec::new();
    for draw in frame.draws().iter().filter(|draw| draw.pass == "shadow") {
        let DrawRange::Indexed(range) = draw.range else { continue };
        for instance in (range.first_instance..).take(range.instance_count as usize) {
            let slot = bound(frame, draw, INSTANCES, instance);
            let words = [3, 7, 11].map(|at| bound(frame, draw, WORLDS, 12 * slot + at));
            all.push(Vec3::from(words.map(f32::from_bits)));
        }
    }
    all
}

/// A line for each pass, and for each instance of each draw, that tells what it shows and names no
/// handle. They are sorted, so frames that draw the same give the same lines on any renderer.
pub fn summary(frame: &SubmissionRecord) -> Vec<String> {
    let passes = frame.passes().map(|it| format!("{} {:?} {:?}", it.label, it.extent, it.formats));
    let mut lines: Vec<_> = passes.collect();
    for draw in frame.draws() {
        let Draw { pass, pipeline, push_constants, faces, .. } = draw;
        let (vertex, fragment) = (pipeline.vertex, pipeline.fragment);
        let state = format!("{pass} {vertex:?} {fragment:?} {faces:?} {push_constants:?}");
        let range = match draw.range {
            // The device writes the draws of transparent layers, and the mock runs no shader.
            _ if draw.indirect && ["peel", "merge", "backdrop", "transparent"].contains(pass) => {
                continue;
            }
            DrawRange::Indexed(range) if *pass != "overlay" && !vertex.attributes.is_empty() => {
                range
            }
            _ => {
                lines.push(state);
                continue;
            }
        };
        let word = |at: u64| u32::from_le_bytes(frame.read(draw.geometry.unwrap(), at).unwrap());
        let first = word(4 * u64::from(range.first_index)).strict_add_signed(range.vertex_offset);
        let corner = word(u64::from(first) * u64::from(stream(draw, Attribute::Position).stride));
        let color = (!pipeline.groups[MATERIAL].is_empty())
            .then(|| [0, 1, 2, 3].map(|index| bound(frame, draw, FACTORS, index)));
        for instance in (range.first_instance..).take(range.instance_count as usize) {
            // A deformed instance is numbered by its pose instead, and a user's shader binds elsewhere.
            let is_plain =
                pipeline.groups[MATERIAL].first().is_none_or(|it| *it == BindingKind::Uniform);
            let slot = if is_plain { bound(frame, draw, INSTANCES, instance) } else { 0 };
            let rows = (0..12).filter(|_| is_plain && pipeline.groups[PAGE].is_empty());
            let world: Vec<_> = rows.map(|at| bound(frame, draw, WORLDS, 12 * slot + at)).collect();
            // The signs of NaNs and zeros depend on the order of the arithmetic.
            let world: Vec<_> = world.into_iter().map(|bits| f32::from_bits(bits) + 0.0).collect();
            lines.push(format!("{state} {} {corner} {color:?} {world:?}", range.index_count));
        }
    }
    lines.sort_unstable();
    lines
}

/// The lines of [`summary`] for the camera's solid surfaces, which are the same whichever shadow maps
/// are kept. Those of other passes name rows of the table of views, where a kept map has none.
pub fn forward_summary(frame: &SubmissionRecord) -> Vec<String> {
    summary(frame).into_iter().filter(|line| line.starts_with("forward ")).collect()
}

fn stream(draw: &Draw, name: Attribute) -> VertexStream {
    draw.streams[draw.pipeline.vertex.attributes.iter().position(|it| it.name == name).unwrap()]
}

/// The word with this index in a bound buffer.
fn bound(frame: &SubmissionRecord, draw: &Draw, which: Bound, index: u32) -> u32 {
    let (group, binding) = match which {
        Bound::Objects(from_end) => (0, draw.pipeline.groups[0].len() - from_end),
        // A user's parameters come before them.
        Bound::Factors => {
            let kinds = draw.pipeline.groups[MATERIAL];
            (MATERIAL, kinds.iter().rposition(|it| *it == BindingKind::Uniform).unwrap())
        }
    };
    let Binding::Buffer(buffer, range) = &draw.groups[group].as_ref().unwrap().bindings[binding]
    else {
        panic!("binding {binding} of group {group} is no buffer");
    };
    let at = range.start + 4 * u64::from(index);
    assert!(at < range.end, "a shader would read beyond binding {binding} of group {group}");
    u32::from_le_bytes(frame.read(*buffer, at).unwrap())
}

/// Checks that the frame draws just what is expected: in that order too, if it is drawn per draw.
#[track_caller]
pub fn assert_draws(
    frame: &SubmissionRecord,
    expected: &[Expected],
    assets: &RenderAssets,
    mode: DrawMode,
) {
    let mut drawn = instances(frame);
    assert_eq!(drawn.len(), expected.len());
    let wanted = expected.iter().map(|&Expected { drawable, world, .. }| {
        let (mesh, material) = (assets.mesh(drawable.mesh), assets.material(drawable.material));
        let (data, material) = (mesh.unwrap().data(), material.unwrap());
        let corners = data.indices.iter().map(|&index| data.positions[index as usize]).collect();
        let mirrored = world.matrix3.determinant() < 0.0;
        let mut faces = Faces::default();
        (faces.cull_back, faces.mirrored) = (!material.double_sided, mirrored);
        let first_uv = material.textures().next().map_or(Vec2::ZERO, |_| data.uv_sets[0][0]);
        Instance { world, corners, first_uv, color: material.base_color, faces }
    });
    let same = |a: &Instance, b: &Instance| {
        (a.color, a.faces, a.first_uv, &a.corners) == (b.color, b.faces, b.first_uv, &b.corners)
            && is_close(a.world, b.world)
    };
    if mode == DrawMode::PerDraw {
        return wanted.zip(drawn).for_each(|(a, b)| assert!(same(&a, &b), "{b:?} is not {a:?}"));
    }
    // Sorted, so that only near neighbours are compared.
    let key = |instance: &Instance| instance.world.translation.x;
    drawn.sort_by(|a, b| key(a).total_cmp(&key(b)));
    let mut taken = vec![false; drawn.len()];
    for wanted in wanted {
        let first = drawn.partition_point(|instance| key(instance) < key(&wanted) - 1e-3);
        let found = (first..drawn.len()).find(|&at| !taken[at] && same(&drawn[at], &wanted));
        taken[found.unwrap_or_else(|| panic!("{wanted:?} is not drawn"))] = true;
    }
}
