//! Reparenting that keeps a node where it is in the world.

use super::{NodeId, Scene, SceneError, Transform};
use glam::{Affine3A, DAffine3, Vec3A};

/// A matrix counts as free of shear if its parts give each axis back to this share of its length.
const SHEAR_TOLERANCE: f32 = 2e-6;

impl Scene {
    /// Like [`Self::set_parent`], but changes the node's local transform so that it and its
    /// descendants stay where they are in the world. Where that takes a shear, the node gets a
    /// matrix, as from [`Self::set_matrix`].
    ///
    /// No transform can undo a parent that is scaled to nothing along some axis: that is
    /// [`SceneError::InvalidTransform`].
    pub fn set_parent_in_place(
        &mut self,
        node: NodeId,
        parent: impl Into<Option<NodeId>>,
    ) -> Result<(), SceneError> {
        let (node_index, parent) = (self.node_index(node)?, parent.into());
        let parent_index = parent.map(|parent| self.node_index(parent)).transpose()?;
        let mut old: Vec<u32> = self.self_and_ancestors(node_index).collect();
        let mut new: Vec<u32> =
            parent_index.into_iter().flat_map(|index| self.self_and_ancestors(index)).collect();
        if new.contains(&node_index) || self.parent(node)? == parent {
            return self.set_parent(node, parent);
        }
        // Ancestors that the node keeps cancel out, and would only add rounding.
        while new.pop_if(|ancestor| old.last() == Some(ancestor)).is_some() {
            old.pop();
        }
        let local = |&node_index: &u32| self.local_matrix(node_index).as_daffine3();
        let up = old.iter().map(local).fold(DAffine3::IDENTITY, |below, above| above * below);
        let down = new.iter().rev().map(local).fold(up, |above, below| below.inverse() * above);
        let matrix = Affine3A::from_cols_array(&down.to_cols_array().map(|it| it as f32));
        if !matrix.is_finite() {
            return Err(SceneError::InvalidTransform);
        }
        self.set_parent(node, parent)?;
        match without_shear(&matrix) {
            Some(transform) => self.set_transform(node, transform),
            None => self.set_matrix(node, matrix),
        }
    }
}

fn without_shear(matrix: &Affine3A) -> Option<Transform> {
    let transform = Transform::nearest(matrix);
    let (found, wanted) = (transform.to_affine().matrix3, matrix.matrix3);
    let agree = |a: Vec3A, b: Vec3A| a.abs_diff_eq(b, SHEAR_TOLERANCE * b.length());
    (0..3).all(|axis| agree(found.col(axis), wanted.col(axis))).then_some(transform)
}
