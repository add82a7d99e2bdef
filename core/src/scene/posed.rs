//! Where vertices end up once they are morphed, skinned and placed.

use super::{Billboard, DrawItem, DrawList, Skin};
use crate::{Bounds, Mesh, MeshData};
use glam::{Affine3A, Vec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

impl DrawList<'_> {
    pub(super) fn is_deformed(&self, item: &DrawItem, mesh: &Mesh) -> bool {
        let (scene, node_index) = (self.scene(), item.node.0.index);
        let weights = || scene.morph_weights_at(node_index).iter().zip(&mesh.data().morph_targets);
        mesh.joint_count() > 0 && scene.skin_at(node_index).is_some()
            || weights().any(|(weight, _)| *weight != 0.0)
    }

    /// A world box around every posed vertex, found without reading one. It is empty if it would
    /// not be finite, since such a drawable is not drawn.
    pub(super) fn posed_bounds(&self, node_index: u32, mesh: &Mesh) -> Bounds {
        let (scene, world) = (self.scene(), self.world_at(node_index));
        let margin = match mesh.shape().morph_targets {
            0 => Vec3::ZERO,
            _ => mesh.morph_margin(scene.morph_weights_at(node_index)),
        };
        let place = |bounds: Bounds, matrix: &Affine3A| placed(bounds.grown(margin), matrix);
        let bounds = match self.posing_skin(node_index, mesh) {
            None if self.billboard_at(node_index, mesh).is_some() => {
                let (origin, reach) =
                    (Vec3::from(world.translation), Billboard::reach(mesh.bounds(), &world));
                placed(Bounds { min: origin - reach, max: origin + reach }, &Affine3A::IDENTITY)
            }
            None => place(mesh.bounds(), &world),
            // A skinned vertex is a weighted mean of where each of its joints would put it.
            Some(skin) => (mesh.joint_bounds().iter())
                .map(|&(joint, bounds)| {
                    place(bounds, &self.joint_matrix(skin, joint.into()).unwrap_or(world))
                })
                .fold(place(mesh.unweighted_bounds(), &world), Bounds::union),
        };
        if bounds.min.is_finite() && bounds.max.is_finite() { bounds } else { Bounds::EMPTY }
    }

    /// How the node turns `mesh` to the camera. One that can be deformed is never turned.
    pub(super) fn billboard_at(&self, node_index: u32, mesh: &Mesh) -> Option<Billboard> {
        let is_rigid =
            || mesh.shape().morph_targets == 0 && self.posing_skin(node_index, mesh).is_none();
        self.scene().appearances.of(node_index).billboard.filter(|_| is_rigid())
    }

    /// The node's skin, if it has the joints that `mesh` names.
    pub(super) fn posing_skin(&self, node_index: u32, mesh: &Mesh) -> Option<&Skin> {
        let joints = Some(mesh.joint_count()).filter(|&joints| joints > 0)?;
        self.scene().skin_at(node_index).filter(|skin| joints <= skin.joints().len())
    }

    /// Each vertex in world space, less `origin`. One that is near keeps precision far from zero.
    pub(super) fn posed_positions(&self, item: &DrawItem, mesh: &Mesh, origin: Vec3) -> Vec<Vec3> {
        let (data, node_index) = (mesh.data(), item.node.0.index);
        let positions = morphed(data, self.scene().morph_weights_at(node_index)).into_iter();
        let from_origin =
            |to: Affine3A| Affine3A { translation: to.translation - Vec3A::from(origin), ..to };
        let world = from_origin(item.world_transform);
        let Some(skin) = self.posing_skin(node_index, mesh) else {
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

/// [`Bounds::transformed`], grown by what rounding may have cost it.
fn placed(bounds: Bounds, matrix: &Affine3A) -> Bounds {
    if bounds.is_empty() {
        return Bounds::EMPTY;
    }
    let largest = Vec3A::from(bounds.min.abs().max(bounds.max.abs()));
    let rounding = (matrix.matrix3.abs() * largest + matrix.translation.abs()) * 1e-6;
    bounds.transformed(matrix).grown(rounding.into())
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
