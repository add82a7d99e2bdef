//! The frozen view of a scene.

use super::{Drawable, NodeId, Scene, SceneError, Skin};
use crate::id::Tag;
use crate::revision::Revision;
use crate::{RenderAssets, Workers};
use glam::Affine3A;

/// The reusable memory and threads that freezing needs. Keep one for the life of the program.
#[derive(Debug, Default)]
pub struct DrawListArena {
    workers: Workers,
    /// The nodes that move with their parents.
    inherited: Vec<u32>,
}

impl DrawListArena {
    /// An arena that uses the process's shared workers.
    pub fn new() -> Self {
        Self::default()
    }

    /// An arena that uses `workers`.
    pub fn with_workers(workers: Workers) -> Self {
        Self { workers, inherited: Vec::new() }
    }

    pub(crate) fn freeze_scene<'a>(
        &'a mut self,
        scene: &'a mut Scene,
        assets: &'a RenderAssets,
    ) -> DrawList<'a> {
        scene.resolve(&self.workers, &mut self.inherited);
        DrawList { scene, assets }
    }
}

/// What a draw list needs from a renderer. Transforms, visibility and morph weights are no part of
/// it. It is no reason to leave out [`prepare`](crate::Renderer::prepare), which also moves
/// streaming on, and is cheap while the key stays equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DependencyKey {
    pub(crate) scene: Tag,
    pub(crate) edited_at: Revision,
    pub(crate) assets: Tag,
    pub(crate) assets_changed_at: Revision,
}

/// One drawable in a [`DrawList`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawItem {
    /// The node that it belongs to.
    pub node: NodeId,
    /// The mesh and material.
    pub drawable: Drawable,
    /// The node's transform to world space.
    pub world_transform: Affine3A,
}

/// A scene with its world transforms resolved, which cannot change while this borrow lives.
///
/// Only [`DrawListArena::freeze`] makes one. It consumes nothing: any number of renderers and
/// targets can draw it, or none, and none misses a change.
#[derive(Debug)]
pub struct DrawList<'a> {
    scene: &'a Scene,
    assets: &'a RenderAssets,
}

impl<'a> DrawList<'a> {
    /// The frozen scene.
    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    /// The assets that it draws with.
    pub fn assets(&self) -> &'a RenderAssets {
        self.assets
    }

    /// What the list needs from a renderer.
    pub fn dependency_key(&self) -> DependencyKey {
        DependencyKey {
            scene: self.scene.identity.tag,
            edited_at: self.scene.edited_at,
            assets: self.assets.identity.tag,
            assets_changed_at: self.assets.revision,
        }
    }

    /// The drawables that are not hidden, in scene order.
    pub fn items(&self) -> impl Iterator<Item = DrawItem> + use<'a> {
        let scene = self.scene;
        scene.indices_in_order().filter(|&node_index| !scene.is_hidden(node_index)).filter_map(
            |node_index| {
                Some(DrawItem {
                    drawable: scene.drawables[node_index as usize]?,
                    node: scene.id(scene.owner(node_index)),
                    world_transform: scene.worlds[node_index as usize].to_affine(),
                })
            },
        )
    }

    /// The node's transform to world space.
    pub fn world_transform(&self, node: NodeId) -> Result<Affine3A, SceneError> {
        Ok(self.world_at(self.scene.node_index(node)?))
    }

    #[inline]
    pub(crate) fn world_at(&self, node_index: u32) -> Affine3A {
        self.scene.worlds[node_index as usize].to_affine()
    }

    /// Whether the triangles of the node's drawables together close a volume.
    pub(crate) fn is_solid(&self, owner: u32) -> bool {
        let drawables =
            self.scene.drawable_indices(owner).filter_map(|at| self.scene.drawables[at as usize]);
        let meshes = drawables.filter_map(|drawable| self.assets.mesh(drawable.mesh).ok());
        meshes.fold(0, |sum: u64, mesh| sum.wrapping_add(mesh.boundary())) == 0
    }

    /// A joint's matrix from mesh space to world space, or `None` if it was removed.
    #[inline]
    pub(crate) fn joint_matrix(&self, skin: &Skin, joint: usize) -> Option<Affine3A> {
        Some(self.world_transform(skin.joints()[joint]).ok()? * skin.inverse_binds()[joint])
    }
}
