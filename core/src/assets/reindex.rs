//! Making a mesh from chosen vertices of another.

use super::{JointSet, MeshData, MorphTarget};

fn gathered<T: Copy>(values: &[T], chosen: &[u32]) -> Vec<T> {
    chosen.iter().filter_map(|&index| values.get(index as usize).copied()).collect()
}

impl MeshData {
    /// These vertices in this order, with all their attributes and no indices.
    pub(crate) fn with_vertices(&self, chosen: &[u32]) -> Self {
        let joints = |set: &JointSet| JointSet {
            joints: gathered(&set.joints, chosen),
            weights: gathered(&set.weights, chosen),
        };
        Self {
            topology: self.topology,
            width: self.width,
            label_layer: self.label_layer,
            positions: gathered(&self.positions, chosen),
            normals: gathered(&self.normals, chosen),
            tangents: gathered(&self.tangents, chosen),
            colors: gathered(&self.colors, chosen),
            uv_sets: self.uv_sets.iter().map(|uvs| gathered(uvs, chosen)).collect(),
            indices: Vec::new(),
            joint_sets: self.joint_sets.iter().map(joints).collect(),
            morph_targets: self.morph_targets.iter().map(|it| it.with_vertices(chosen)).collect(),
        }
    }
}

impl MorphTarget {
    /// A sparse target stays sparse, unless it moves none of them.
    fn with_vertices(&self, chosen: &[u32]) -> Self {
        let moved = (0..).zip(chosen).filter_map(|(new, &old)| {
            self.index_of(old as usize).map(|element| (new, element as u32))
        });
        let (mut vertices, elements): (Vec<u32>, Vec<_>) = moved.unzip();
        if self.vertices.is_empty() {
            vertices.clear();
        }
        Self {
            vertices,
            positions: gathered(&self.positions, &elements),
            normals: gathered(&self.normals, &elements),
            tangents: gathered(&self.tangents, &elements),
            colors: gathered(&self.colors, &elements),
            uv_sets: self.uv_sets.iter().map(|uvs| gathered(uvs, &elements)).collect(),
        }
    }
}
