//! What picking remembers of where a collection's meshes are placed.

use crate::bvh::DynamicBvh;
use crate::id::Tag;
use crate::revision::Revision;

/// The world box of each drawable of one scene, by node index. It is empty until the first pick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Placements {
    pub(crate) boxes: DynamicBvh,
    /// For each chunk of nodes, a bit for each drawable that moves with joints.
    pub(crate) skinned: Vec<u64>,
    pub(crate) scene: Option<Tag>,
    /// The revisions of the scene's moves and of the assets that the boxes are from.
    pub(crate) revisions: (Revision, Revision),
}
