//! Which joints a layer moves.

use super::error::finite;
use super::{AnimationError, ChannelTarget};
use crate::{NodeId, Scene};
use rustc_hash::FxHashMap;

/// A weight from 0 to 1 for each node, which scales a layer's effect on all its properties.
#[derive(Clone, Debug)]
pub struct JointMask {
    nodes: FxHashMap<NodeId, f32>,
    /// For materials, and the nodes that are not listed.
    others: f32,
}

impl JointMask {
    /// Lets nothing through.
    pub fn none() -> Self {
        Self { nodes: FxHashMap::default(), others: 0.0 }
    }

    /// Lets everything through, materials included.
    pub fn all() -> Self {
        Self { others: 1.0, ..Self::none() }
    }

    /// Lets `node` and its present descendants through.
    pub fn branch(scene: &Scene, node: NodeId) -> Result<Self, AnimationError> {
        Self::none().with_branch(scene, node, 1.0)
    }

    /// Sets the weight of `node` and its present descendants, clamped to 0 to 1.
    pub fn with_branch(
        mut self,
        scene: &Scene,
        node: NodeId,
        weight: f32,
    ) -> Result<Self, AnimationError> {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            pending.extend(scene.children(node).map_err(|_| AnimationError::UnknownNode(node))?);
            self = self.with_node(node, weight)?;
        }
        Ok(self)
    }

    /// Sets the weight of `node` alone, clamped to 0 to 1.
    pub fn with_node(mut self, node: NodeId, weight: f32) -> Result<Self, AnimationError> {
        self.nodes.insert(node, finite(weight)?.clamp(0.0, 1.0));
        Ok(self)
    }

    /// The weight of `node`.
    pub fn weight(&self, node: NodeId) -> f32 {
        self.nodes.get(&node).copied().unwrap_or(self.others)
    }

    pub(super) fn weight_of(&self, target: ChannelTarget) -> f32 {
        match target {
            ChannelTarget::Node(node, _) => self.weight(node),
            ChannelTarget::Material(..) => self.others,
        }
    }
}
