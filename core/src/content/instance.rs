//! One placed copy of a model.

use super::{ItemKind, Model};
use crate::{Clip, MaterialId, NodeId};
use std::sync::Arc;

/// The ids that one copy of a [`Model`] got in a [`SceneContent`](super::SceneContent).
///
/// Dropping this leaves the copy in place; [`SceneContent::remove_model`] removes it.
///
/// [`SceneContent::remove_model`]: super::SceneContent::remove_model
#[derive(Clone, Debug)]
pub struct ModelInstance {
    pub(super) model: Model,
    pub(super) root: NodeId,
    /// By index in the model; `None` outside the placed scene.
    pub(super) nodes: Arc<[Option<NodeId>]>,
    pub(super) materials: Arc<[MaterialId]>,
}

impl ModelInstance {
    /// The model that this is a copy of.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// A node of the copy's own above the model's roots. No clip moves it, so it places the copy.
    pub fn root(&self) -> NodeId {
        self.root
    }

    /// The file's node number `index`, if it is in the placed scene.
    pub fn node(&self, index: usize) -> Option<NodeId> {
        *self.nodes[..self.model.labels(ItemKind::Node).len()].get(index)?
    }

    /// The file's nodes that are in the placed scene, with their indices in the file.
    pub fn nodes(&self) -> impl Iterator<Item = (usize, NodeId)> {
        (0..self.nodes.len()).filter_map(|index| Some((index, self.node(index)?)))
    }

    /// The first node of the placed scene with this name.
    pub fn find_node(&self, name: &str) -> Option<NodeId> {
        let labels = self.model.labels(ItemKind::Node);
        self.nodes().find(|(index, _)| labels[*index].name() == Some(name)).map(|(_, node)| node)
    }

    /// The nodes that carry a camera, each with that camera's index in the file.
    /// [`Scene::camera`](crate::Scene::camera) gives the view from one.
    pub fn cameras(&self) -> impl Iterator<Item = (usize, NodeId)> {
        self.nodes().filter_map(|(index, node)| {
            let camera = self.model.0.nodes[index].camera? as usize;
            self.model.0.cameras[camera].map(|_| (camera, node))
        })
    }

    /// The file's material number `index`. All copies share it unless a clip animates it.
    pub fn material(&self, index: usize) -> Option<MaterialId> {
        self.materials[..self.model.labels(ItemKind::Material).len()].get(index).copied()
    }

    /// The file's clip number `index`, which moves this copy alone.
    pub fn clip(&self, index: usize) -> Option<Clip> {
        let keyframes = self.model.0.clips.get(index)?.clone();
        Some(Clip { keyframes, nodes: self.nodes.clone(), materials: self.materials.clone() })
    }

    /// The first clip with this name.
    pub fn find_clip(&self, name: &str) -> Option<Clip> {
        self.clip(self.model.find(ItemKind::Clip, name)?)
    }

    /// Every clip, in the file's order.
    pub fn clips(&self) -> impl Iterator<Item = Clip> {
        (0..).map_while(|index| self.clip(index))
    }
}
