//! Where vertices end up once they are morphed, skinned and placed.

use super::{DrawItem, DrawList};
use crate::{Mesh, MeshData};
use glam::{Affine3A, Vec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

impl DrawList<'_> {
    pub(super) fn is_deformed(&self, item: &DrawItem, mesh: &Mesh) -> bool {
        let (scene, node_index) = (self.scene(), item.node.0.index);
        let weights = || scene.morph_weights_at(node_index).iter().zip(&mesh.data().morph_targets);
        mesh.joint_count() > 0 && scene.skin_at(node_index).is_some()
            || weights().any(|(weight, _)| *weight != 0.0)
    }

    /// Each vertex in world space, less `origin`. One that is near keeps precision far from zero.
    pub(super) fn posed_positions(&self, item: &DrawItem, mesh: &Mesh, origin: Vec3) -> Vec<Vec3> {
        let (data, node_index) = (mesh.data(), item.node.0.index);
        let positions = morphed(data, self.scene().morph_weights_at(node_index)).into_iter();
        let from_origin =
            |to: Affine3A| Affine3A { translation: to.translation - Vec3A::from(origin), ..to };
        let world = from_origin(item.world_transform);
        let skin = self.scene().skin_at(node_index);
        let Some(skin) =
            skin.filter(|skin| (1..=skin.joints().len()).contains(&mesh.joint_count()))
        else {
            return positions.map(|position| world.transform_point3(position)).collect();
        };
        let matrices = mesh.joint_bounds().iter().map(|&(joint, _)| {
            (joint, self.joint_matrix(skin, joint.into()).map_or(world, from_origin))
        });
        let matrices: FxHashMap<u16, Affine3A> = matrices.collect();
        let skinned = positions.enumerate().map(|(vertex, position)| {
            let influences = data
                .joint_sets
                .iter()
                .flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex].to_array()));
            let moved = influences.filter(|(_, weight)| *weight > 0.0).map(|(joint, weight)| {
                matrices[&joint].transform_point3(position).extend(1.0) * weight
            });
            match moved.sum::<Vec4>() {
                sum if sum.w > 0.0 => sum.truncate() / sum.w,
                _ => world.transform_point3(position),
            }
        });
        skinned.collect()
    }
}

fn morphed(data: &MeshData, weights: &[f32]) -> Vec<Vec3> {
    let mut positions = data.positions.clone();
    for (target, &weight) in data.morph_targets.iter().zip(weights).filter(|(_, w)| **w != 0.0) {
        for (index, offset) in target.positions.iter().enumerate() {
            let vertex = target.vertices.get(index).map_or(index, |&vertex| vertex as usize);
            positions[vertex] += *offset * weight;
        }
    }
    positions
}
