//! The choice of a level of detail, from nothing but this frame's view.

use super::Viewpoint;
use crate::render::gpu_scene::{GpuScene, SceneBounds};
use crate::scene::{Role, Scene};
use glam::Vec3A;

/// Chooses levels for the drawables of one scene.
#[derive(Clone, Copy)]
pub(super) struct LevelChooser<'a> {
    pub(super) nodes: &'a Scene,
    pub(super) scene: &'a GpuScene,
    pub(super) viewpoints: &'a [Viewpoint],
}

impl LevelChooser<'_> {
    /// The coarsest level of a node's mesh whose error the viewpoint allows at the nearest corner
    /// of the node's box.
    #[inline(always)]
    pub(super) fn level(&self, viewpoint: usize, mesh: u32, node_index: u32) -> usize {
        match self.scene.batches.has_levels(mesh) {
            true => self.by_error(&self.viewpoints[viewpoint], node_index),
            false => 0,
        }
    }

    fn by_error(&self, viewpoint: &Viewpoint, node_index: u32) -> usize {
        let GpuScene { batches, poses, .. } = self.scene;
        let placement = batches.placement(node_index);
        let class = &batches.group(placement.group).key.class;
        if class.max_displacement() > 0.0 {
            return 0;
        }
        let world = self.nodes.worlds[node_index as usize].to_affine();
        let bounds = SceneBounds::of_node(node_index, &world, batches, poses);
        let scale = if class.deformed {
            bounds.half.length() / batches.bounds_of_mesh_in(node_index).half.length()
        } else {
            let columns = [0, 1, 2].map(|axis| world.matrix3.col(axis).length_squared());
            Vec3A::from(columns).max_element().sqrt()
        };
        let row = viewpoint.projection.row(3);
        let (forward, eye) = (Vec3A::from_vec4(row), Vec3A::from(viewpoint.eye));
        let w = forward.dot(bounds.center - eye) + row.w - forward.abs().dot(bounds.half);
        let coarser = batches.levels(placement.mesh)[1..].iter();
        let is_map = viewpoint.selection.role == Role::Casting;
        let errors = coarser.map(|level| if is_map { level.error } else { level.shaded_error });
        errors.filter(|error| error * scale * viewpoint.detail <= w.max(0.0)).count()
    }
}
