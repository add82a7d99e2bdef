//! Copies of a five-armed character, each at its own time in a clip that moves every joint.

use super::Workload;
use super::kit::{Grid, Kit};
use anyhow::Result;
use fire_core::glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use fire_core::{Channel, Clip, Drawable, Interpolation, JointSet, Mesh, MeshData, NodeId, Player};
use fire_core::{Scene, SceneContent, Skin, Transform, View, Workers};
use std::f32::consts::TAU;
use std::sync::Arc;
use std::time::Duration;

const ARMS: usize = 5;
const JOINTS_PER_ARM: usize = 6;
const RINGS_PER_ARM: usize = 20;
const VERTICES_PER_RING: usize = 10;
const BONE: f32 = 0.3;
const KEYS: usize = 31;
const FRAME_TIME: Duration = Duration::from_micros(16_667);

pub struct Crowd {
    players: Vec<Player>,
    view: View,
}

impl Crowd {
    pub fn new(content: &mut SceneContent, kit: &Kit, count: u32) -> Result<Self> {
        let SceneContent { assets, scene, .. } = content;
        let (grid, mesh) = (Grid::new(scene, count)?, assets.add_mesh(Mesh::new(body())?));
        let bind = |joint: usize| {
            let along = BONE * (joint % JOINTS_PER_ARM) as f32;
            Affine3A::from_quat(arm(joint / JOINTS_PER_ARM))
                * Affine3A::from_translation(Vec3::Y * along)
        };
        let inverse_binds: Arc<[_]> =
            (0..ARMS * JOINTS_PER_ARM).map(|j| bind(j).inverse()).collect();
        let mut players = Vec::new();
        for i in 0..count {
            let node = scene.add_node(grid.root, Transform::from_translation(grid.place(i)))?;
            scene.set_drawables(node, &[Drawable::new(mesh, kit.drawable(i).material)])?;
            let (joints, clip) = skeleton(scene, node)?;
            scene.set_skin(node, Some(Skin::new(joints, inverse_binds.clone())?))?;
            players.push_mut(Player::new(clip)).seek(i as f32 * 0.618);
        }
        Ok(Self { players, view: kit.view(grid.camera()?) })
    }
}

fn arm(index: usize) -> Quat {
    Quat::from_rotation_z(TAU * index as f32 / ARMS as f32)
}

/// Adds the joints under `node`, and returns them with a one-second clip that waves them.
fn skeleton(scene: &mut Scene, node: NodeId) -> Result<(Vec<NodeId>, Clip)> {
    let times: [f32; KEYS] = std::array::from_fn(|key| key as f32 / (KEYS - 1) as f32);
    let (mut joints, mut channels) = (Vec::new(), Vec::new());
    for index in 0..ARMS * JOINTS_PER_ARM {
        let (parent, rest) = match index % JOINTS_PER_ARM {
            0 => (node, Transform::from_rotation(arm(index / JOINTS_PER_ARM))),
            _ => (joints[index - 1], Transform::from_translation(Vec3::Y * BONE)),
        };
        let joint = *joints.push_mut(scene.add_node(parent, rest)?);
        let wave = |time: f32| {
            rest.rotation * Quat::from_rotation_x(0.4 * (TAU * time + index as f32).sin())
        };
        channels.push(Channel::rotation(joint, Interpolation::Linear, &times, &times.map(wave))?);
    }
    Ok((joints, Clip::new(Some("wave"), channels)))
}

/// A tapering tube for each arm, with each ring weighted to the two joints around it.
fn body() -> MeshData {
    let (mut data, mut uvs, mut set) = (MeshData::default(), Vec::new(), JointSet::default());
    for ring in 0..ARMS * RINGS_PER_ARM {
        let (limb, along) =
            (ring / RINGS_PER_ARM, (ring % RINGS_PER_ARM) as f32 / RINGS_PER_ARM as f32);
        let reach = along * (JOINTS_PER_ARM - 1) as f32;
        let joint = (limb * JOINTS_PER_ARM) as u16 + reach as u16;
        for corner in 0..VERTICES_PER_RING {
            let around = corner as f32 / VERTICES_PER_RING as f32;
            let normal = Quat::from_rotation_y(TAU * around) * Vec3::X;
            data.positions
                .push(arm(limb) * (Vec3::Y * BONE * reach + normal * 0.2 * (1.0 - along)));
            data.normals.push(arm(limb) * normal);
            uvs.push(Vec2::new(around, along));
            set.joints.push([joint, joint + 1, 0, 0]);
            set.weights.push(Vec4::new(1.0 - reach.fract(), reach.fract(), 0.0, 0.0));
            if ring % RINGS_PER_ARM > 0 {
                let at =
                    |ring, corner| (ring * VERTICES_PER_RING + corner % VERTICES_PER_RING) as u32;
                let [a, b] = [corner, corner + 1].map(|corner| at(ring - 1, corner));
                let [d, c] = [corner, corner + 1].map(|corner| at(ring, corner));
                data.indices.extend([a, b, c, a, c, d]);
            }
        }
    }
    (data.uv_sets, data.joint_sets) = (vec![uvs], vec![set]);
    data
}

impl Workload for Crowd {
    fn mutate(&mut self, content: &mut SceneContent, _: u32, workers: &Workers) -> Result<()> {
        content.animate_all(&mut self.players, FRAME_TIME, workers);
        Ok(())
    }

    fn view(&self) -> &View {
        &self.view
    }
}
