//! How a node and its descendants look, apart from their materials.

use super::storage::locate;
use super::{CHUNK, NodeId, Scene, SceneError, set_bits};
use crate::Bounds;
use crate::revision::Revision;
use glam::{Affine3A, Quat, Vec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

/// How a node turns to the camera. It turns about its own origin, and keeps its scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Billboard {
    /// Its x and y lie along the picture's, and +z faces the camera.
    Facing,
    /// It turns only about its own y axis, as a tree should.
    Upright,
}

impl Billboard {
    /// A node's world transform as a camera with this rotation sees it, as in `vertex.wesl`.
    pub(super) fn turned(self, world: Affine3A, camera: Quat) -> Affine3A {
        let (mut right, mut up) = (camera * Vec3A::X, camera * Vec3A::Y);
        if self == Self::Upright {
            up = world.y_axis.normalize_or_zero();
            right = up.cross(camera * Vec3A::Z).normalize_or(right);
        }
        let [x, y, z] = [world.x_axis, world.y_axis, world.z_axis].map(Vec3A::length);
        let x = if world.matrix3.determinant() < 0.0 { -x } else { x };
        Affine3A::from_cols(right * x, up * y, right.cross(up) * z, world.translation)
    }

    /// How far from its origin a node with this transform can turn any point of `bounds`.
    pub(crate) fn reach(bounds: Bounds, world: &Affine3A) -> f32 {
        let scale = Vec3::from([world.x_axis, world.y_axis, world.z_axis].map(Vec3A::length));
        (bounds.min.abs().max(bounds.max.abs()) * scale).length()
    }
}

/// How a node looks, apart from its materials. Each field says what its descendants inherit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Appearance {
    /// Multiplies the base colour, in linear RGB. Tints multiply down the tree.
    pub tint: Vec3,
    /// Linear light that it gives off, besides its materials'. Emissions add up.
    pub emission: Vec3,
    /// From 0 to 1. Opacities multiply. Below 0.5 it casts no shadow, and is in no output.
    pub opacity: f32,
    /// A bit for each layer that it and its light are on. `None` takes the parent's, and for a root
    /// [`Appearance::DEFAULT_LAYERS`].
    pub layers: Option<u32>,
    /// Whether it casts a shadow. If not, no descendant does.
    pub casts_shadow: bool,
    /// Whether it and its descendants hide all that is not on top, whatever is nearer.
    pub on_top: bool,
    /// The linear colour of a line around its silhouette. `None` takes the parent's.
    pub outline: Option<Vec3>,
    /// If `false`, section planes leave it and its descendants whole.
    pub sectioned: bool,
    /// If `false`, every debug view shows the base colour of it and its descendants, as suits a grid.
    pub debugged: bool,
    /// If `false`, framing, exposure and the fit of shadows ignore it and its descendants.
    pub counts_in_bounds: bool,
    /// Turns its own meshes, unless they are skinned or morphed. It is not inherited.
    pub billboard: Option<Billboard>,
    /// Four numbers for a material's shader. `None` takes the parent's, and for a root zeros.
    pub data: Option<Vec4>,
}

impl Default for Appearance {
    fn default() -> Self {
        Self::PLAIN
    }
}

impl Appearance {
    /// The layers of a node for which none were chosen: the first alone.
    pub const DEFAULT_LAYERS: u32 = 1;

    const PLAIN: Self = Self {
        tint: Vec3::ONE,
        emission: Vec3::ZERO,
        opacity: 1.0,
        layers: None,
        casts_shadow: true,
        on_top: false,
        outline: None,
        sectioned: true,
        debugged: true,
        counts_in_bounds: true,
        billboard: None,
        data: None,
    };

    fn is_valid(&self) -> bool {
        let is_light = |color: Vec3| color.is_finite() && color.min_element() >= 0.0;
        [self.tint, self.emission].into_iter().chain(self.outline).all(is_light)
            && (0.0..=1.0).contains(&self.opacity)
            && self.data.is_none_or(Vec4::is_finite)
    }

    fn under(&self, parent: &Self) -> Self {
        Self {
            tint: (self.tint * parent.tint).min(Vec3::MAX),
            emission: (self.emission + parent.emission).min(Vec3::MAX),
            opacity: self.opacity * parent.opacity,
            layers: self.layers.or(parent.layers),
            casts_shadow: self.casts_shadow && parent.casts_shadow,
            on_top: self.on_top || parent.on_top,
            outline: self.outline.or(parent.outline),
            sectioned: self.sectioned && parent.sectioned,
            debugged: self.debugged && parent.debugged,
            counts_in_bounds: self.counts_in_bounds && parent.counts_in_bounds,
            billboard: self.billboard,
            data: self.data.or(parent.data),
        }
    }

    /// Whether any of it is for shaders to read.
    fn needs_shaders(&self) -> bool {
        *self
            != Self {
                layers: self.layers,
                casts_shadow: self.casts_shadow,
                counts_in_bounds: self.counts_in_bounds,
                ..Self::PLAIN
            }
    }

    pub(crate) fn is_faded(&self) -> bool {
        self.opacity < 1.0
    }

    /// Whether a solid gets a cap, which is opaque and has the plane's own depth.
    pub(crate) fn is_capped(&self) -> bool {
        self.sectioned && self.opacity >= 0.5 && !self.on_top
    }

    pub(crate) fn is_on(&self, layers: u32) -> bool {
        self.layers.unwrap_or(Self::DEFAULT_LAYERS) & layers != 0
    }

    fn plays(&self, role: Role) -> bool {
        match role {
            Role::Seen => self.opacity > 0.0,
            Role::Casting => self.casts_shadow && self.opacity >= 0.5,
            Role::Outlined => self.outline.is_some(),
            Role::Bounding => self.counts_in_bounds && self.opacity > 0.0,
        }
    }
}

/// What a pass wants drawables for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Seen,
    Casting,
    Outlined,
    Bounding,
}

/// The drawables on some layers that play a role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Selection {
    pub(crate) layers: u32,
    pub(crate) role: Role,
}

impl Selection {
    pub(crate) fn holds(self, appearance: &Appearance) -> bool {
        appearance.is_on(self.layers) && appearance.plays(self.role)
    }
}

#[derive(Debug)]
struct Chunk {
    /// With what they inherit.
    nodes: [Appearance; CHUNK],
    /// Those that are not plain.
    styled: u64,
    changed_at: Revision,
}

#[derive(Debug, Default)]
pub(crate) struct Appearances {
    own: FxHashMap<u32, Appearance>,
    /// Absent where every node has always been plain.
    chunks: Vec<Option<Box<Chunk>>>,
    pub(crate) outlined_count: usize,
    pub(crate) on_top_count: usize,
    pub(crate) changed_at: Revision,
    /// When a [`Selection`] last may have changed.
    pub(crate) reselected_at: Revision,
    /// Whether shaders have had anything to read. It stays so, since pipelines depend on it.
    pub(crate) need_shaders: bool,
}

impl Appearances {
    fn chunk(&self, chunk: usize) -> Option<&Chunk> {
        self.chunks.get(chunk)?.as_deref()
    }

    /// With what it inherits.
    #[inline]
    pub(crate) fn of(&self, node_index: u32) -> &Appearance {
        let (chunk, bit) = (node_index as usize / CHUNK, node_index as usize % CHUNK);
        self.chunk(chunk).map_or(&Appearance::PLAIN, |chunk| &chunk.nodes[bit])
    }

    /// Whether no node has ever had an appearance.
    #[inline]
    pub(crate) fn are_unused(&self) -> bool {
        self.chunks.is_empty()
    }

    pub(crate) fn chunk_changed_at(&self, chunk: usize) -> Revision {
        self.chunk(chunk).map_or(Revision::NEVER, |chunk| chunk.changed_at)
    }

    /// A bit for each node of the chunk that the selection holds.
    #[inline]
    pub(crate) fn selected(&self, chunk: usize, selection: Selection) -> u64 {
        let plain = if selection.holds(&Appearance::PLAIN) { u64::MAX } else { 0 };
        let Some(Chunk { nodes, styled, .. }) = self.chunk(chunk) else { return plain };
        let held = set_bits(*styled).filter(|&bit| selection.holds(&nodes[bit]));
        held.fold(plain & !styled, |mask, bit| mask | 1 << bit)
    }

    /// Returns what it was.
    fn put(&mut self, node_index: u32, new: Appearance) -> Appearance {
        let old = *self.of(node_index);
        if old == new {
            return old;
        }
        let (index, bit) = locate(node_index);
        self.chunks.resize_with(self.chunks.len().max(index + 1), || None);
        let chunk = self.chunks[index].get_or_insert_with(|| {
            let nodes = [Appearance::PLAIN; CHUNK];
            Box::new(Chunk { nodes, styled: 0, changed_at: Revision::NEVER })
        });
        chunk.nodes[node_index as usize % CHUNK] = new;
        chunk.styled = chunk.styled & !bit | if new == Appearance::PLAIN { 0 } else { bit };
        self.changed_at = Revision::next();
        chunk.changed_at = self.changed_at;
        let roles = [Role::Seen, Role::Casting, Role::Outlined, Role::Bounding];
        if old.layers != new.layers || roles.iter().any(|&role| old.plays(role) != new.plays(role))
        {
            self.reselected_at = self.changed_at;
        }
        self.outlined_count += usize::from(new.outline.is_some());
        self.outlined_count -= usize::from(old.outline.is_some());
        self.on_top_count += usize::from(new.on_top);
        self.on_top_count -= usize::from(old.on_top);
        self.need_shaders |= new.needs_shaders();
        old
    }

    pub(super) fn forget(&mut self, node_index: u32) {
        if !self.are_unused() {
            self.own.remove(&node_index);
            self.put(node_index, Appearance::PLAIN);
        }
    }
}

impl Scene {
    /// Changes how a node and its descendants look. It needs no new material, and only an opacity
    /// below 1 takes a node out of its batch.
    ///
    /// ```
    /// # use fire_core::{Scene, Transform, glam::Vec3};
    /// # let mut scene = Scene::new();
    /// # let node = scene.add_node(None, Transform::IDENTITY)?;
    /// scene.edit_appearance(node, |it| it.tint = Vec3::new(1.0, 0.2, 0.2))?;
    /// # Ok::<(), fire_core::SceneError>(())
    /// ```
    pub fn edit_appearance(
        &mut self,
        node: NodeId,
        edit: impl FnOnce(&mut Appearance),
    ) -> Result<(), SceneError> {
        let (node_index, old) = (self.node_index(node)?, self.appearance(node)?);
        let mut new = old;
        edit(&mut new);
        if !new.is_valid() {
            return Err(SceneError::InvalidAppearance);
        }
        if new != old {
            self.appearances.own.insert(node_index, new);
            self.inherit_appearance(node_index);
        }
        Ok(())
    }

    /// What was set on this very node.
    pub fn appearance(&self, node: NodeId) -> Result<Appearance, SceneError> {
        Ok(self.appearances.own.get(&self.node_index(node)?).copied().unwrap_or_default())
    }

    /// How the node is drawn: its own appearance, with all that it inherits.
    pub fn inherited_appearance(&self, node: NodeId) -> Result<Appearance, SceneError> {
        Ok(*self.appearances.of(self.node_index(node)?))
    }

    /// Brings a subtree up to date, stopping where it already is.
    #[inline]
    pub(super) fn inherit_appearance(&mut self, top: u32) {
        let mut next = (!self.appearances.own.is_empty()).then_some(top);
        while let Some(node_index) = next {
            let parent = self.self_and_ancestors(node_index).nth(1);
            let parent = parent.map_or(&Appearance::PLAIN, |parent| self.appearances.of(parent));
            let new = match self.appearances.own.get(&node_index) {
                _ if self.is_part(node_index) => *parent,
                own => own.unwrap_or(&Appearance::PLAIN).under(parent),
            };
            let old = self.appearances.put(node_index, new);
            let batching = |it: &Appearance| (it.is_faded(), it.billboard.is_some());
            if batching(&old) != batching(&new) {
                self.mark_edited(node_index);
            }
            // These change its depths, so kept shadow maps must learn of them as of a move.
            let placing = |it: &Appearance| (it.on_top, it.sectioned, it.billboard);
            if placing(&old) != placing(&new) {
                self.mark_dirty(node_index);
            }
            next = self.following(node_index, top, old != new);
        }
    }
}
