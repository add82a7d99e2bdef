//! What a node can be besides a transform. One node may have every role at once.

use super::storage::{NONE, locate};
use super::{Light, NodeId, Scene, SceneError};
use crate::revision::Revision;
use crate::{Camera, MaterialId, MeshId, Projection};
use glam::Affine3A;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A mesh, and the material to draw it with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Drawable {
    /// The geometry.
    pub mesh: MeshId,
    /// Its surface.
    pub material: MaterialId,
}

impl Drawable {
    /// Pairs a mesh with a material.
    pub fn new(mesh: MeshId, material: MaterialId) -> Self {
        Self { mesh, material }
    }
}

/// The joints that pose a node's meshes. The node's own transform then no longer moves them.
///
/// Cloning shares it. Give the parts of one skeleton clones of one skin, and its joint matrices are
/// computed and stored once.
#[derive(Clone, Debug, PartialEq)]
pub struct Skin {
    joints: Arc<[NodeId]>,
    inverse_binds: Arc<[Affine3A]>,
}

impl Skin {
    /// Each inverse bind matrix takes the mesh into the space of the joint with the same index.
    pub fn new(
        joints: Vec<NodeId>,
        inverse_binds: impl Into<Arc<[Affine3A]>>,
    ) -> Result<Self, SceneError> {
        let inverse_binds = inverse_binds.into();
        if joints.len() != inverse_binds.len() || !inverse_binds.iter().all(Affine3A::is_finite) {
            return Err(SceneError::InvalidSkin);
        }
        Ok(Self { joints: joints.into(), inverse_binds })
    }

    /// The joints, in the order that meshes index them.
    pub fn joints(&self) -> &[NodeId] {
        &self.joints
    }

    /// The inverse bind matrix of each joint.
    pub fn inverse_binds(&self) -> &[Affine3A] {
        &self.inverse_binds
    }

    /// The same for a skin and its clones, and for no other while they live.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.joints).addr()
    }
}

/// The roles that few nodes have, by node index.
#[derive(Debug, Default)]
pub(super) struct Roles {
    names: FxHashMap<u32, Box<str>>,
    output_ids: FxHashMap<u32, u32>,
    output_ids_set_at: Revision,
    skins: FxHashMap<u32, Skin>,
    morph_weights: FxHashMap<u32, Vec<f32>>,
    cameras: FxHashMap<u32, Projection>,
    /// As [`NodeProperty::CameraWidth`](crate::NodeProperty::CameraWidth) has them.
    camera_widths: FxHashMap<u32, f32>,
    /// Ordered, so that light adds up the same way in every run.
    lights: BTreeMap<u32, Light>,
}

impl Roles {
    pub(super) fn forget(&mut self, node_index: u32) {
        forget(&mut self.names, node_index);
        forget(&mut self.output_ids, node_index);
        forget(&mut self.skins, node_index);
        forget(&mut self.morph_weights, node_index);
        forget(&mut self.cameras, node_index);
        forget(&mut self.camera_widths, node_index);
        self.lights.remove(&node_index);
    }
}

/// Most of these tables are empty, and `remove` would hash and probe all the same.
#[inline]
pub(super) fn forget<T>(map: &mut FxHashMap<u32, T>, node_index: u32) {
    if !map.is_empty() {
        map.remove(&node_index);
    }
}

fn assign<T>(map: &mut FxHashMap<u32, T>, node_index: u32, value: Option<T>) {
    match value {
        Some(value) => map.insert(node_index, value),
        None => map.remove(&node_index),
    };
}

impl Scene {
    /// Replaces what the node draws. The ids are checked when a renderer prepares the scene.
    pub fn set_drawables(
        &mut self,
        node: NodeId,
        drawables: &[Drawable],
    ) -> Result<(), SceneError> {
        let node_index = self.node_index(node)?;
        self.put_drawable(node_index, drawables.first().copied());
        // Parts lead the ring of children, so `next` ends at the first real child.
        let mut next = self.child_indices(node_index).next();
        for &drawable in drawables.iter().skip(1) {
            let part = next.filter(|&next| self.is_part(next)).unwrap_or_else(|| {
                let part = self.allocate();
                let (chunk, bit) = locate(part);
                self.flags[chunk].part |= bit;
                self.attach(part, node_index, next.unwrap_or(NONE));
                part
            });
            self.put_drawable(part, Some(drawable));
            next = self.next_sibling(part);
        }
        while let Some(part) = next.filter(|&next| self.is_part(next)) {
            next = self.next_sibling(part);
            self.detach(part);
            self.release(part);
        }
        Ok(())
    }

    /// What the node draws, in order.
    pub fn drawables(&self, node: NodeId) -> Result<impl Iterator<Item = Drawable>, SceneError> {
        Ok(self
            .drawable_indices(self.node_index(node)?)
            .filter_map(|node_index| self.drawables[node_index as usize]))
    }

    /// Replaces the material of the node's drawable number `index`.
    pub fn set_material(
        &mut self,
        node: NodeId,
        index: usize,
        material: MaterialId,
    ) -> Result<(), SceneError> {
        let node_index = self.drawable_indices(self.node_index(node)?).nth(index);
        let found = node_index
            .and_then(|node_index| Some((node_index, self.drawables[node_index as usize]?)));
        let (node_index, drawable) = found.ok_or(SceneError::UnknownDrawable(node))?;
        self.put_drawable(node_index, Some(Drawable { material, ..drawable }));
        Ok(())
    }

    /// Gives the node a skin, or takes it away. If a joint is removed later, its vertices stay in
    /// their bind pose, placed by this node.
    pub fn set_skin(&mut self, node: NodeId, skin: Option<Skin>) -> Result<(), SceneError> {
        let node_index = self.node_index(node)?;
        for &joint in skin.iter().flat_map(Skin::joints) {
            self.node_index(joint)?;
        }
        self.put_skin(node_index, skin);
        Ok(())
    }

    /// [`Self::set_skin`] for joints that are known to be in the scene.
    pub(crate) fn put_skin(&mut self, node_index: u32, skin: Option<Skin>) {
        assign(&mut self.roles.skins, node_index, skin);
        let mut next = Some(node_index);
        while let Some(edited) = next {
            self.mark_edited(edited);
            next = self.next_part(node_index, edited);
        }
    }

    /// The node's skin.
    pub fn skin(&self, node: NodeId) -> Result<Option<&Skin>, SceneError> {
        Ok(self.skin_at(self.node_index(node)?))
    }

    /// Sets how much of each morph target the node's meshes show. Missing weights are zero.
    pub fn set_morph_weights(&mut self, node: NodeId, weights: &[f32]) -> Result<(), SceneError> {
        let node_index = self.node_index(node)?;
        if !weights.iter().all(|weight| weight.is_finite()) {
            return Err(SceneError::InvalidMorphWeights);
        }
        weights.clone_into(self.roles.morph_weights.entry(node_index).or_default());
        self.mark_dirty(node_index);
        Ok(())
    }

    /// Sets one morph weight and keeps the others.
    pub(crate) fn set_morph_weight(
        &mut self,
        node: NodeId,
        index: usize,
        weight: f32,
    ) -> Result<(), SceneError> {
        let node_index = self.node_index(node)?;
        if !weight.is_finite() {
            return Err(SceneError::InvalidMorphWeights);
        }
        let weights = self.roles.morph_weights.entry(node_index).or_default();
        weights.resize(weights.len().max(index + 1), 0.0);
        weights[index] = weight;
        self.mark_dirty(node_index);
        Ok(())
    }

    /// The node's morph weights.
    pub fn morph_weights(&self, node: NodeId) -> Result<&[f32], SceneError> {
        Ok(self.morph_weights_at(self.node_index(node)?))
    }

    /// Makes the node a light, or no longer one.
    pub fn set_light(&mut self, node: NodeId, light: Option<Light>) -> Result<(), SceneError> {
        let node_index = self.node_index(node)?;
        match light {
            Some(light) if !light.is_valid() => return Err(SceneError::InvalidLight),
            Some(light) => self.roles.lights.insert(node_index, light),
            None => self.roles.lights.remove(&node_index),
        };
        Ok(())
    }

    /// The node's light.
    pub fn light(&self, node: NodeId) -> Result<Option<Light>, SceneError> {
        Ok(self.roles.lights.get(&self.node_index(node)?).copied())
    }

    /// Makes the node a camera, or no longer one.
    pub fn set_projection(
        &mut self,
        node: NodeId,
        projection: Option<Projection>,
    ) -> Result<(), SceneError> {
        let node_index = self.node_index(node)?;
        projection.as_ref().map(Projection::validate).transpose()?;
        let kind = |projection: Option<&Projection>| projection.map(std::mem::discriminant);
        if kind(self.roles.cameras.get(&node_index)) != kind(projection.as_ref()) {
            self.roles.camera_widths.remove(&node_index);
        }
        assign(&mut self.roles.cameras, node_index, projection);
        Ok(())
    }

    /// 0 leaves the width to the picture.
    pub(crate) fn set_camera_width(&mut self, node: NodeId, width: f32) -> Result<(), SceneError> {
        let node_index = self.node_index(node)?;
        self.roles.camera_widths.insert(node_index, width);
        Ok(())
    }

    pub(crate) fn camera_width(&self, node: NodeId) -> Result<f32, SceneError> {
        Ok(self.roles.camera_widths.get(&self.node_index(node)?).copied().unwrap_or(0.0))
    }

    /// The node's projection, if it is a camera.
    pub fn projection(&self, node: NodeId) -> Result<Option<Projection>, SceneError> {
        Ok(self.roles.cameras.get(&self.node_index(node)?).copied())
    }

    /// The view from the node, if it is a camera. Scale does not affect it. A file's camera shows
    /// at least the width that the file gives it, in a picture of any shape.
    pub fn camera(&self, node: NodeId) -> Result<Option<Camera>, SceneError> {
        let Some(projection) = self.projection(node)? else { return Ok(None) };
        let world = self.world_transform(node)?;
        let (forward, up) = (-world.matrix3.z_axis, world.matrix3.y_axis);
        let turned = Camera::look_at(glam::Vec3::ZERO, forward.into(), up.into(), projection)?;
        let aspect_ratio = match projection {
            Projection::Orthographic { half_height, .. } => self.camera_width(node)? / half_height,
            _ => self.camera_width(node)?,
        };
        let camera = Camera::new(world.translation.into(), turned.rotation(), projection)?;
        Ok(Some(camera.keeping_width(aspect_ratio)))
    }

    /// Names the node, or takes its name away. Names need not be unique.
    pub fn set_name(&mut self, node: NodeId, name: Option<&str>) -> Result<(), SceneError> {
        let node_index = self.node_index(node)?;
        assign(&mut self.roles.names, node_index, name.map(Box::from));
        Ok(())
    }

    /// The node's name.
    pub fn name(&self, node: NodeId) -> Result<Option<&str>, SceneError> {
        Ok(self.roles.names.get(&self.node_index(node)?).map(AsRef::as_ref))
    }

    /// The first node in scene order with this name.
    pub fn find_node(&self, name: &str) -> Option<NodeId> {
        self.nodes().find(|&node| self.name(node) == Ok(Some(name)))
    }

    /// Sets the number that [`Picture::ids`](crate::Picture::ids) shows for the node, and for its
    /// descendants that have none of their own. Numbers need not be unique.
    pub fn set_output_id(&mut self, node: NodeId, id: Option<u32>) -> Result<(), SceneError> {
        let node_index = self.node_index(node)?;
        assign(&mut self.roles.output_ids, node_index, id);
        self.roles.output_ids_set_at = Revision::next();
        Ok(())
    }

    /// The number given to this very node by [`Self::set_output_id`].
    pub fn output_id(&self, node: NodeId) -> Result<Option<u32>, SceneError> {
        Ok(self.roles.output_ids.get(&self.node_index(node)?).copied())
    }

    /// Gives each node in use its own id, or else its parent's, or else 0.
    pub(crate) fn write_output_ids(&self, table: &mut [u32]) {
        for node_index in self.indices_in_order() {
            let parent = self.self_and_ancestors(node_index).nth(1);
            let inherited = parent.map_or(0, |parent| table[parent as usize]);
            table[node_index as usize] =
                self.roles.output_ids.get(&node_index).copied().unwrap_or(inherited);
        }
    }

    /// When what [`Self::write_output_ids`] writes last changed.
    pub(crate) fn output_ids_changed_at(&self) -> Revision {
        self.roles.output_ids_set_at.max(self.reordered_at()).max(self.edited_at)
    }

    pub(crate) fn skin_at(&self, node_index: u32) -> Option<&Skin> {
        self.roles.skins.get(&self.owner(node_index))
    }

    pub(crate) fn morph_weights_at(&self, node_index: u32) -> &[f32] {
        self.roles.morph_weights.get(&self.owner(node_index)).map_or(&[], Vec::as_slice)
    }

    /// The lights on these layers that are not hidden, with their node indices.
    pub(crate) fn shining_lights(&self, layers: u32) -> impl Iterator<Item = (u32, &Light)> {
        let lights = self.roles.lights.iter().map(|(&node_index, light)| (node_index, light));
        lights.filter(move |&(at, _)| !self.is_hidden(at) && self.appearances.of(at).is_on(layers))
    }

    pub(super) fn put_drawable(&mut self, node_index: u32, drawable: Option<Drawable>) {
        let old = std::mem::replace(&mut self.drawables[node_index as usize], drawable);
        if old != drawable {
            self.drawable_count += usize::from(drawable.is_some());
            self.drawable_count -= usize::from(old.is_some());
            self.mark_edited(node_index);
        }
    }

    pub(crate) fn drawable_indices(&self, owner: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(owner), move |&node_index| self.next_part(owner, node_index))
    }

    fn next_part(&self, owner: u32, node_index: u32) -> Option<u32> {
        let next = if node_index == owner {
            self.child_indices(owner).next()
        } else {
            self.next_sibling(node_index)
        };
        next.filter(|&next| self.is_part(next))
    }
}
