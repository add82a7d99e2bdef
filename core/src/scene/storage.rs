//! The scene's tables, the life of a node, and local transforms.

use super::appearance::Appearances;
use super::branches::Branches;
use super::roles::{Roles, forget};
use super::transform::{finite, unit_rotation};
use super::{CHUNK, ChangeLog, Drawable, SceneError, Transform, WorldRows};
use crate::id::{Identity, RawId, typed_id};
use crate::revision::Revision;
use glam::{Affine3A, Quat, Vec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

typed_id!(
    /// A node in one [`Scene`].
    NodeId,
    "node"
);

/// In a link, no node.
pub(super) const NONE: u32 = u32::MAX;

/// All that a setter checks and the transform pass reads, in 48 bytes.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Local {
    pub(super) rotation: Quat,
    pub(super) translation: Vec3,
    /// Advanced on removal, so no id matches a free index.
    pub(super) generation: u32,
    pub(super) scale: Vec3,
    /// The parent's index in [`Branches`].
    pub(super) parent_branch: u32,
}

impl Local {
    const FRESH: Self = Self {
        rotation: Quat::IDENTITY,
        translation: Vec3::ZERO,
        generation: 0,
        scale: Vec3::ONE,
        parent_branch: Branches::ORIGIN,
    };

    #[inline]
    pub(super) fn transform(&self) -> Transform {
        Transform { translation: self.translation, rotation: self.rotation, scale: self.scale }
    }

    /// The rotation, the translation and the scale, each with a fourth number to be ignored.
    #[inline]
    pub(super) fn vectors(&self) -> &[Vec4; 3] {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    pub(super) fn set_checked(&mut self, transform: Transform) -> Result<(), SceneError> {
        if transform.is_plainly_valid() {
            self.set_transform(transform);
            return Ok(());
        }
        self.set_doubtful(transform.translation.into(), transform.rotation, transform.scale.into())
    }

    /// It takes vector registers. A `Transform` would be passed on the stack, so every call of
    /// [`Self::set_checked`] would build one there, and stall on reading it in other pieces.
    #[cold]
    #[inline(never)]
    fn set_doubtful(
        &mut self,
        translation: Vec3A,
        rotation: Quat,
        scale: Vec3A,
    ) -> Result<(), SceneError> {
        let transform =
            Transform { translation: translation.into(), rotation, scale: scale.into() };
        transform.validated().map(|transform| self.set_transform(transform))
    }

    #[inline]
    pub(super) fn set_transform(&mut self, transform: Transform) {
        Transform { translation: self.translation, rotation: self.rotation, scale: self.scale } =
            transform;
    }
}

/// A node's place in the forest. Siblings form a ring, so the first one's `previous` is the last.
#[derive(Clone, Copy, Debug)]
pub(super) struct Links {
    pub(super) parent: u32,
    pub(super) first_child: u32,
    pub(super) next: u32,
    pub(super) previous: u32,
    /// The node's own index in [`Branches`], if it has one.
    pub(super) branch: u32,
}

impl Links {
    const DETACHED: Self =
        Self { parent: NONE, first_child: NONE, next: NONE, previous: NONE, branch: NONE };
}

/// One bit for each node of a chunk.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flags {
    /// The world transform must be resolved again.
    pub(super) dirty: u64,
    /// The drawable or its skin changed since the last freeze.
    pub(super) edited: u64,
    /// The local transform is in `Scene::matrices`.
    pub(super) matrix: u64,
    pub(super) branch: u64,
    pub(super) part: u64,
    pub(super) alive: u64,
    /// Set by `set_visible` on this very node.
    pub(super) hides: u64,
    /// This node or an ancestor hides.
    pub(crate) hidden: u64,
}

impl Flags {
    /// Notes a new translation, rotation or scale, which replaces any matrix.
    #[inline]
    pub(super) fn mark_set_by_parts(&mut self, bit: u64, pending: &mut Pending) {
        if self.matrix & bit != 0 {
            self.matrix ^= bit;
        }
        self.mark_dirty(bit, pending);
    }

    #[inline]
    fn mark_dirty(&mut self, bit: u64, pending: &mut Pending) {
        pending.count += usize::from(self.dirty & bit == 0);
        self.dirty |= bit;
        if self.branch & bit != 0 {
            pending.branches = true;
        }
    }
}

/// What the next freeze has to do, counted as it comes so that no table is scanned to find out.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pending {
    /// The number of dirty nodes.
    pub(super) count: usize,
    /// Whether any of them may have children.
    pub(super) branches: bool,
}

impl Pending {
    #[inline]
    pub(super) fn add(&mut self, other: Self) {
        self.count += other.count;
        self.branches |= other.branches;
    }
}

/// A forest of nodes, each with a transform and any of several roles: drawables, a skin, morph
/// weights, a light, a camera.
///
/// A node gets its id on insertion and keeps it. An id that was removed, or that comes from
/// another scene, is an error and never some other node.
#[derive(Debug)]
pub struct Scene {
    pub(crate) identity: Identity,
    // Tables by node index, all padded to whole chunks.
    pub(super) locals: Vec<Local>,
    pub(super) links: Vec<Links>,
    pub(crate) worlds: Vec<WorldRows>,
    pub(crate) drawables: Vec<Option<Drawable>>,
    // Tables by chunk.
    pub(crate) flags: Vec<Flags>,
    /// Nodes whose world transform or visibility changed.
    pub(crate) moves: Vec<ChangeLog>,
    /// Nodes whose drawable changed.
    pub(crate) edits: Vec<ChangeLog>,

    /// Local transforms that were given as matrices, which may shear.
    pub(super) matrices: FxHashMap<u32, Affine3A>,
    pub(super) roles: Roles,
    pub(crate) appearances: Appearances,
    pub(super) branches: Branches,
    pub(super) first_root: u32,
    free: Vec<u32>,
    pub(super) node_count: usize,
    pub(crate) drawable_count: usize,
    pub(super) pending: Pending,
    /// About how many nodes all freezes have moved. Its growth tells a reader how much work waits.
    pub(crate) moves_so_far: u64,
    pub(super) any_edited: bool,
    /// The newest entry in `moves`.
    pub(crate) moved_at: Revision,
    /// The newest entry in `edits`.
    pub(crate) edited_at: Revision,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            identity: Identity::default(),
            locals: Vec::new(),
            links: Vec::new(),
            worlds: Vec::new(),
            drawables: Vec::new(),
            flags: Vec::new(),
            moves: Vec::new(),
            edits: Vec::new(),
            matrices: FxHashMap::default(),
            roles: Roles::default(),
            appearances: Appearances::default(),
            branches: Branches::default(),
            first_root: NONE,
            free: Vec::new(),
            node_count: 0,
            drawable_count: 0,
            pending: Pending::default(),
            moves_so_far: 0,
            any_edited: false,
            moved_at: Revision::next(),
            edited_at: Revision::next(),
        }
    }
}

/// A node's chunk, and its bit in that chunk's masks.
#[inline]
pub(super) fn locate(node_index: u32) -> (usize, u64) {
    (node_index as usize / CHUNK, 1 << (node_index as usize % CHUNK))
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.node_count
    }

    /// Whether `node` is in this scene.
    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        self.node_index(node).is_ok()
    }

    /// The node's transform relative to its parent, less any shear given by [`Self::set_matrix`].
    #[inline]
    pub fn transform(&self, node: NodeId) -> Result<Transform, SceneError> {
        Ok(self.locals[self.node_index(node)? as usize].transform())
    }

    /// Replaces the node's transform.
    #[inline]
    pub fn set_transform(&mut self, node: NodeId, transform: Transform) -> Result<(), SceneError> {
        let node_index = self.node_index(node)?;
        self.locals[node_index as usize].set_checked(transform)?;
        let (chunk, bit) = locate(node_index);
        self.flags[chunk].mark_set_by_parts(bit, &mut self.pending);
        Ok(())
    }

    /// Replaces the node's translation.
    #[inline]
    pub fn set_translation(&mut self, node: NodeId, translation: Vec3) -> Result<(), SceneError> {
        let translation = finite(translation)?;
        self.local_mut(node)?.translation = translation;
        Ok(())
    }

    /// Replaces the node's rotation.
    #[inline]
    pub fn set_rotation(&mut self, node: NodeId, rotation: Quat) -> Result<(), SceneError> {
        let rotation = unit_rotation(rotation)?;
        self.local_mut(node)?.rotation = rotation;
        Ok(())
    }

    /// Replaces the node's scale.
    #[inline]
    pub fn set_scale(&mut self, node: NodeId, scale: Vec3) -> Result<(), SceneError> {
        let scale = finite(scale)?;
        self.local_mut(node)?.scale = scale;
        Ok(())
    }

    /// Replaces the node's transform by a matrix, which may shear. The shear lasts until the next
    /// change to the node's transform.
    pub fn set_matrix(&mut self, node: NodeId, matrix: Affine3A) -> Result<(), SceneError> {
        if !matrix.is_finite() {
            return Err(SceneError::InvalidTransform);
        }
        self.local_mut(node)?.set_transform(Transform::nearest(&matrix));
        let (chunk, bit) = locate(node.0.index);
        self.flags[chunk].matrix |= bit;
        self.matrices.insert(node.0.index, matrix);
        Ok(())
    }

    /// What [`Self::set_matrix`] gave the node, while that lasts.
    pub(crate) fn own_matrix(&self, node: NodeId) -> Result<Option<Affine3A>, SceneError> {
        let node_index = self.node_index(node)?;
        Ok(self.flag(node_index, |flags| flags.matrix).then(|| self.matrices[&node_index]))
    }

    /// The node's present transform to world space. This walks up to the root; for many nodes,
    /// ask [`DrawList::world_transform`](super::DrawList::world_transform).
    pub fn world_transform(&self, node: NodeId) -> Result<Affine3A, SceneError> {
        let chain = self.self_and_ancestors(self.node_index(node)?);
        Ok(chain
            .fold(Affine3A::IDENTITY, |below, node_index| self.local_matrix(node_index) * below))
    }

    #[inline]
    pub(super) fn local_matrix(&self, node_index: u32) -> Affine3A {
        let (chunk, bit) = locate(node_index);
        if self.flags[chunk].matrix & bit == 0 {
            self.locals[node_index as usize].transform().to_affine()
        } else {
            self.matrices[&node_index]
        }
    }

    #[inline]
    pub(crate) fn node_index(&self, node: NodeId) -> Result<u32, SceneError> {
        let RawId { index, generation, tag } = node.0;
        match self.locals.get(index as usize) {
            Some(local) if local.generation == generation && tag == self.identity.tag => Ok(index),
            _ => Err(SceneError::UnknownNode(node)),
        }
    }

    /// The id of the node in `node_index`, which must not be a part.
    pub(crate) fn id(&self, node_index: u32) -> NodeId {
        let generation = self.locals[node_index as usize].generation;
        NodeId(RawId { index: node_index, generation, tag: self.identity.tag })
    }

    #[inline]
    fn local_mut(&mut self, node: NodeId) -> Result<&mut Local, SceneError> {
        let node_index = self.node_index(node)?;
        let (chunk, bit) = locate(node_index);
        self.flags[chunk].mark_set_by_parts(bit, &mut self.pending);
        Ok(&mut self.locals[node_index as usize])
    }

    pub(super) fn mark_dirty(&mut self, node_index: u32) {
        let (chunk, bit) = locate(node_index);
        self.flags[chunk].mark_dirty(bit, &mut self.pending);
    }

    /// Also marks it dirty, since what it covers in the world may differ.
    pub(super) fn mark_edited(&mut self, node_index: u32) {
        let (chunk, bit) = locate(node_index);
        self.flags[chunk].edited |= bit;
        self.any_edited = true;
        self.mark_dirty(node_index);
    }

    pub(super) fn flag(&self, node_index: u32, mask: impl Fn(&Flags) -> u64) -> bool {
        let (chunk, bit) = locate(node_index);
        mask(&self.flags[chunk]) & bit != 0
    }

    /// A detached node with the identity transform.
    pub(super) fn allocate(&mut self) -> u32 {
        let node_index = self.free.pop().unwrap_or_else(|| self.grow());
        let (chunk, bit) = locate(node_index);
        self.flags[chunk].alive |= bit;
        self.mark_dirty(node_index);
        node_index
    }

    /// Adds a chunk of nodes and returns its first.
    fn grow(&mut self) -> u32 {
        let (start, end) = (self.locals.len(), self.locals.len() + CHUNK);
        let last = u32::try_from(end).expect("memory runs out before 2^32 nodes");
        self.locals.resize(end, Local::FRESH);
        self.links.resize(end, Links::DETACHED);
        self.worlds.resize(end, WorldRows::IDENTITY);
        self.drawables.resize(end, None);
        self.flags.push(Flags::default());
        self.moves.push(ChangeLog::default());
        self.edits.push(ChangeLog::default());
        self.free.extend((start as u32 + 1..last).rev());
        start as u32
    }

    /// Frees an index that nothing links to any more.
    pub(super) fn release(&mut self, node_index: u32) {
        self.put_drawable(node_index, None);
        self.appearances.forget(node_index);
        // A skin that used it as a joint must notice.
        self.mark_dirty(node_index);
        if !self.is_part(node_index) {
            self.node_count -= 1;
            self.roles.forget(node_index);
            forget(&mut self.matrices, node_index);
        }
        if self.flag(node_index, |flags| flags.branch) {
            self.branches.invalidate();
        }
        let (chunk, bit) = locate(node_index);
        let Flags { matrix, branch, part, alive, hides, hidden, .. } = &mut self.flags[chunk];
        for mask in [matrix, branch, part, alive, hides, hidden] {
            *mask &= !bit;
        }
        self.links[node_index as usize] = Links::DETACHED;
        let local = &mut self.locals[node_index as usize];
        *local = Local { generation: local.generation + 1, ..Local::FRESH };
        // An index that has used up its generations is retired, so no id ever comes back.
        if local.generation < u32::MAX {
            self.free.push(node_index);
        }
    }
}
