//! Where vertices end up once they are morphed, skinned and placed.

use super::{DrawItem, DrawList, NodeId, SceneError};
use crate::{Bounds, Mesh, MeshData};
use glam::{Affine3A, Vec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

impl DrawList<'_> {
    /// The smallest world-space box around the vertices of all that is not hidden, with morphs and
    /// skins applied. It reads vertices on the CPU, so it is for framing, not for every frame.
    /// A released mesh counts as its box.
    pub fn exact_bounds(&self) -> Bounds {
        self.bounds_where(|_| true)
    }

    /// [`Self::exact_bounds`] of one node with its descendants.
    pub fn branch_bounds(&self, node: NodeId) -> Result<Bounds, SceneError> {
        let (scene, top) = (self.scene(), self.scene().slot(node)?);
        Ok(self
            .bounds_where(|item| scene.self_and_ancestors(item.node.0.index).any(|it| it == top)))
    }

    fn bounds_where(&self, counts: impl Fn(&DrawItem) -> bool) -> Bounds {
        let items = || {
            self.items()
                .filter(&counts)
                .filter_map(|item| Some((item, self.assets().mesh(item.drawable.mesh).ok()?)))
        };
        let released = items().filter(|(_, mesh)| mesh.is_released());
        let boxes = released.map(|(item, mesh)| mesh.bounds().transformed(&item.world_transform));
        let mut bounds = boxes.fold(Bounds::EMPTY, Bounds::union);
        let items = || items().filter(|(_, mesh)| !mesh.is_released());
        // One vertex of each rigid mesh gives a box that most others then fit inside unread.
        for (item, mesh) in items() {
            bounds = bounds.union(if self.is_deformed(&item, mesh) {
                Bounds::of_points(self.posed_positions(&item, mesh, Vec3::ZERO))
            } else {
                Bounds::of_points([item.world_transform.transform_point3(mesh.data().positions[0])])
            });
        }
        let mut turned_boxes = FxHashMap::default();
        for (item, mesh) in items().filter(|(item, mesh)| !self.is_deformed(item, mesh)) {
            if bounds.union(mesh.bounds().transformed(&item.world_transform)) == bounds {
                continue;
            }
            let Affine3A { matrix3, translation } = item.world_transform;
            let key = (item.drawable.mesh, matrix3.to_cols_array().map(f32::to_bits));
            let Bounds { min, max } = *turned_boxes.entry(key).or_insert_with(|| {
                Bounds::of_points(mesh.data().positions.iter().map(|point| matrix3 * *point))
            });
            let offset = Vec3::from(translation);
            bounds = bounds.union(Bounds { min: min + offset, max: max + offset });
        }
        bounds
    }

    pub(super) fn is_deformed(&self, item: &DrawItem, mesh: &Mesh) -> bool {
        let (scene, slot) = (self.scene(), item.node.0.index);
        let weights = || scene.morph_weights_at(slot).iter().zip(&mesh.data().morph_targets);
        mesh.joint_count() > 0 && scene.skin_at(slot).is_some()
            || weights().any(|(weight, _)| *weight != 0.0)
    }

    /// Each vertex in world space, less `origin`. One that is near keeps precision far from zero.
    pub(super) fn posed_positions(&self, item: &DrawItem, mesh: &Mesh, origin: Vec3) -> Vec<Vec3> {
        let (data, slot) = (mesh.data(), item.node.0.index);
        let positions = morphed(data, self.scene().morph_weights_at(slot)).into_iter();
        let from_origin =
            |to: Affine3A| Affine3A { translation: to.translation - Vec3A::from(origin), ..to };
        let world = from_origin(item.world_transform);
        let skin = self.scene().skin_at(slot);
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
