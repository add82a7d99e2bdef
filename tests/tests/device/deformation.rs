//! Skinning and morphing on the device, against meshes posed here by glTF's formulas.

use fastrand::Rng;
use fire_core::glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;

const JOINTS: u16 = 300;
const TARGETS: usize = 24;

/// The vertices along each side of the grid.
const GRID: u32 = 5;

fn signed(rng: &mut Rng) -> f32 {
    rng.f32() * 2.0 - 1.0
}

fn offset(rng: &mut Rng, reach: f32) -> Vec3 {
    Vec3::new(signed(rng), signed(rng), 0.0) * reach
}

/// A sheet in the middle of the picture, whose colours show where each vertex has gone.
fn sheet(rng: &mut Rng) -> MeshData {
    let at = |index| Vec2::new((index % GRID) as f32, (index / GRID) as f32) * 5.0 + 6.0;
    let positions = (0..GRID * GRID).map(|index| at(index).extend(0.0)).collect();
    let cells = (0..GRID * (GRID - 1)).filter(|index| index % GRID != GRID - 1);
    let indices =
        cells.flat_map(|cell| [0, 1, GRID + 1, 0, GRID + 1, GRID].map(|step| cell + step));
    let mut mesh = MeshData::new(positions, indices.collect());
    let color = |_| (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 0.4 + 0.3).extend(1.0);
    mesh.colors = (0..GRID * GRID).map(color).collect();
    mesh
}

/// Twelve influences for each vertex, from all of the joints.
fn add_influences(mesh: &mut MeshData, rng: &mut Rng) {
    mesh.joint_sets = vec![JointSet::default(); 3];
    for _ in 0..mesh.positions.len() {
        let weights = [(); 3].map(|()| Vec4::from([(); 4].map(|()| rng.f32().powi(3))));
        let total: f32 = weights.iter().map(|set| set.element_sum()).sum();
        for (set, weights) in mesh.joint_sets.iter_mut().zip(weights) {
            set.joints.push([(); 4].map(|()| rng.u16(..JOINTS)));
            set.weights.push(weights / total);
        }
    }
}

fn add_targets(mesh: &mut MeshData, rng: &mut Rng) {
    for index in 0..TARGETS {
        let mut target = MorphTarget::default();
        target.positions = mesh.positions.iter().map(|_| offset(rng, 0.6)).collect();
        if index % 3 == 0 {
            target.colors = mesh.colors.iter().map(|_| offset(rng, 0.03).extend(0.0)).collect();
        }
        mesh.morph_targets.push(target);
    }
}

/// Two in three targets then move only some of the vertices.
fn thin_out_targets(mesh: &mut MeshData, rng: &mut Rng) {
    for (_, target) in mesh.morph_targets.iter_mut().enumerate().filter(|(at, _)| at % 3 != 1) {
        let always = rng.u32(..GRID * GRID);
        target.vertices = (0..GRID * GRID).filter(|&it| it == always || rng.bool()).collect();
        target.positions.truncate(target.vertices.len());
        target.colors.truncate(target.vertices.len());
    }
}

/// A figure whose joints are bound far from where they end up, so a missing matrix shows.
struct Figure {
    content: SceneContent,
    node: NodeId,
    mesh: MeshData,
    joints: Vec<(NodeId, Vec3)>,
}

impl Figure {
    fn new(mesh: MeshData, rng: &mut Rng) -> Self {
        let mut content = SceneContent::new();
        let node = place(&mut content, mesh.clone(), flat(WHITE), 0.0);
        let mut joints = Vec::new();
        if !mesh.joint_sets.is_empty() {
            let mut joint = || content.scene.add_node(None, Transform::IDENTITY).unwrap();
            joints.extend((0..JOINTS).map(|_| (joint(), offset(rng, 16.0) + 16.0)));
            let binds: Vec<_> =
                joints.iter().map(|(_, at)| Affine3A::from_translation(-*at)).collect();
            let skin = Skin::new(joints.iter().map(|(joint, _)| *joint).collect(), binds).unwrap();
            content.scene.set_skin(node, Some(skin)).unwrap();
            // A skinned node's own transform has no effect.
            content.scene.set_translation(node, Vec3::X * 500.0).unwrap();
        }
        Self { content, node, mesh, joints }
    }

    /// Strikes a random pose, and returns a rigid mesh of the same shape.
    fn pose(&mut self, rng: &mut Rng) -> MeshData {
        let mut rigid = MeshData::new(self.mesh.positions.clone(), self.mesh.indices.clone());
        rigid.colors = self.mesh.colors.clone();

        let weights: Vec<_> = self.mesh.morph_targets.iter().map(|_| signed(rng)).collect();
        self.content.scene.set_morph_weights(self.node, &weights).unwrap();
        for (target, &weight) in self.mesh.morph_targets.iter().zip(&weights) {
            for vertex in 0..rigid.positions.len() {
                let Some(index) = target.index_of(vertex) else { continue };
                rigid.positions[vertex] += target.positions[index] * weight;
                rigid.colors[vertex] += target.colors.get(index).unwrap_or(&Vec4::ZERO) * weight;
            }
        }

        let mut moves = Vec::new();
        for &(joint, bound_at) in &self.joints {
            let rotation = Quat::from_rotation_z(signed(rng) * 0.1 + 0.1);
            let (translation, scale) = (bound_at + offset(rng, 2.0), 1.0 + signed(rng) * 0.1);
            let transform = Transform { translation, rotation, scale: Vec3::splat(scale) };
            self.content.scene.set_transform(joint, transform).unwrap();
            moves.push(move |point: Vec3| translation + rotation * ((point - bound_at) * scale));
        }
        if !moves.is_empty() {
            for (vertex, position) in rigid.positions.iter_mut().enumerate() {
                let sets = self.mesh.joint_sets.iter();
                let influences = sets.flat_map(|set| {
                    set.joints[vertex].into_iter().zip(set.weights[vertex].to_array())
                });
                *position = influences
                    .map(|(joint, weight)| moves[usize::from(joint)](*position) * weight)
                    .sum();
            }
        }
        rigid
    }
}

/// The pixels that differ by more than rounding.
fn differences(a: &Picture, b: &Picture) -> usize {
    let pixels = a.rgba8().chunks(4).zip(b.rgba8().chunks(4));
    pixels.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 2)).count()
}

fn assert_poses_match(deform: impl FnOnce(&mut MeshData, &mut Rng)) {
    let rng = &mut Rng::with_seed(7);
    let mut mesh = sheet(rng);
    deform(&mut mesh, rng);
    let mut figure = Figure::new(mesh, rng);
    on_device(|rig| {
        let mut before = rig.picture(&mut SceneContent::new());
        // More poses than frame slots, so that each slot is written again.
        for _ in 0..4 {
            let mut rigid = SceneContent::new();
            place(&mut rigid, figure.pose(rng), flat(WHITE), 0.0);
            let (found, expected) = (rig.picture(&mut figure.content), rig.picture(&mut rigid));
            // Sums in another order can move an edge across a pixel's centre.
            assert!(differences(&found, &expected) <= 2, "{}", differences(&found, &expected));
            assert!(differences(&found, &before) > 100, "each pose must look different");
            before = found;
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn skinning_sums_twelve_influences_from_300_joints() {
    assert_poses_match(add_influences);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn morphing_sums_24_targets_of_positions_and_colors() {
    assert_poses_match(add_targets);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn sparse_targets_add_up_with_dense_ones_and_a_skin() {
    assert_poses_match(|mesh, rng| {
        add_targets(mesh, rng);
        thin_out_targets(mesh, rng);
        add_influences(mesh, rng);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn parts_on_one_skin_follow_their_own_joints_or_their_own_nodes_once_those_are_gone() {
    let mut content = SceneContent::new();
    let joints = [(); 2].map(|()| content.scene.add_node(None, Transform::IDENTITY).unwrap());
    let skin = Skin::new(joints.into(), [Affine3A::IDENTITY; 2]).unwrap();
    for (joint, color, x) in [(0, RED, 0.0), (1, GREEN, 10.0), (1, WHITE, 20.0)] {
        let mut mesh = if color == WHITE { rectangle(0..4, 4..8) } else { rectangle(0..4, 0..4) };
        mesh.joint_sets = vec![JointSet { joints: vec![[joint; 4]; 4], weights: vec![Vec4::X; 4] }];
        let node = place(&mut content, mesh, flat(color), 0.0);
        content.scene.set_translation(node, Vec3::X * x).unwrap();
        content.scene.set_skin(node, Some(skin.clone())).unwrap();
    }
    on_device(|rig| {
        content.scene.set_translation(joints[1], Vec3::Y * 12.0).unwrap();
        let apart = [(0..4, 0..4, RED), (0..4, 12..16, GREEN), (0..4, 16..20, WHITE)];
        assert_rectangles(&rig.picture(&mut content), &apart);
        content.scene.remove_node(joints[1]).unwrap();
        let by_nodes = [(0..4, 0..4, RED), (10..14, 0..4, GREEN), (20..24, 4..8, WHITE)];
        assert_rectangles(&rig.picture(&mut content), &by_nodes);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_mesh_is_morphed_and_then_skinned() {
    assert_poses_match(|mesh, rng| {
        add_targets(mesh, rng);
        add_influences(mesh, rng);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn nodes_that_share_a_mesh_have_their_own_weights_and_are_not_culled_by_its_rest_pose() {
    let mut mesh = rectangle(100..104, 0..4);
    let targets = [Vec3::X * -100.0, Vec3::Y * 10.0].map(|by| {
        let mut target = MorphTarget::default();
        target.positions = vec![by; 4];
        target
    });
    mesh.morph_targets = targets.into();
    let mut content = SceneContent::new();
    let first = place(&mut content, mesh, flat(RED), 0.0);
    let drawables: Vec<_> = content.scene.drawables(first).unwrap().collect();
    let second = content.scene.add_node(None, Transform::IDENTITY).unwrap();
    content.scene.set_drawables(second, &drawables).unwrap();
    content.scene.set_morph_weights(first, &[1.0]).unwrap();
    content.scene.set_morph_weights(second, &[0.75, 2.0]).unwrap();
    assert_rectangles(&render(&mut content), &[(0..4, 0..4, RED), (25..29, 20..24, RED)]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_joint_can_carry_a_mesh_into_view() {
    let mut mesh = rectangle(100..104, 0..4);
    mesh.joint_sets = vec![JointSet { joints: vec![[0; 4]; 4], weights: vec![Vec4::X; 4] }];
    let mut content = SceneContent::new();
    let node = place(&mut content, mesh, flat(RED), 0.0);
    let joint = content.scene.add_node(None, Transform::IDENTITY).unwrap();
    content
        .scene
        .set_skin(node, Some(Skin::new(vec![joint], [Affine3A::IDENTITY]).unwrap()))
        .unwrap();
    on_device(|rig| {
        assert_rectangles(&rig.picture(&mut content), &[]);
        content.scene.set_translation(joint, Vec3::new(-90.0, 5.0, 0.0)).unwrap();
        assert_rectangles(&rig.picture(&mut content), &[(10..14, 5..9, RED)]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn morphing_moves_uvs() {
    let mut content = SceneContent::new();
    let binding = unfiltered(&mut content, texture(2, &[RED, GREEN]));
    let (mut mesh, mut target) = (backdrop(), MorphTarget::default());
    target.uv_sets = vec![vec![Vec2::X; 4]];
    mesh.morph_targets.push(target);
    let node = place(&mut content, mesh, textured(binding), 0.0);
    content.scene.set_morph_weights(node, &[0.25]).unwrap();
    assert_rectangles(&render(&mut content), &[(0..32, 0..32, RED), (8..24, 0..32, GREEN)]);
}
