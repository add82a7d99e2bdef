//! What is done to the selected node: outlining, measuring, isolating and morphing it.

use super::Document;
use crate::terminal;
use crate::viewer::theme;
use fire_core::glam::Vec4;
use fire_core::{Appearance, Bounds, ItemKind, Mesh, NodeId};
use std::collections::HashSet;

impl Document {
    /// The node and all below it, parents first.
    pub fn branch(&self, node: NodeId) -> Vec<NodeId> {
        let (mut nodes, mut at) = (vec![node], 0);
        while let Some(&parent) = nodes.get(at) {
            nodes.extend(self.scene().children(parent).into_iter().flatten());
            at += 1;
        }
        nodes
    }

    pub fn meshes(&self, node: NodeId) -> impl Iterator<Item = &Mesh> {
        let drawables = self.scene().drawables(node).into_iter().flatten();
        drawables.filter_map(|it| self.assets().mesh(it.mesh).ok())
    }

    /// Moves the outline to the selection.
    pub fn outline_selection(&mut self) {
        if self.outlined != self.selected {
            let color = Vec4::from(egui::Rgba::from(theme::ACCENT).to_array()).truncate();
            for (node, outline) in [(self.outlined, None), (self.selected, Some(color))] {
                let scene = &mut self.posed.content.scene;
                node.map(|node| scene.edit_appearance(node, |it| it.outline = outline));
            }
            (self.outlined, self.revision) = (self.selected, self.revision + 1);
        }
    }

    /// The box around the selection as it is posed, which is empty if it draws nothing.
    pub fn selection_bounds(&mut self) -> Option<Bounds> {
        let key = (self.selected?, self.revision);
        if self.measured.is_none_or(|(of, _)| of != key) {
            self.measured = Some((key, self.freeze().branch_bounds(key.0).ok()?));
        }
        self.measured.map(|(_, bounds)| bounds)
    }

    pub fn isolated(&self) -> Option<NodeId> {
        self.isolated
    }

    /// Shows only this branch, or else all. A branch that draws nothing cannot be isolated.
    ///
    /// It goes by layers, so that the lights stay, and so does what was hidden.
    pub fn isolate(&mut self, node: Option<NodeId>) {
        let kept: HashSet<_> = node.into_iter().flat_map(|node| self.branch(node)).collect();
        let draws = |node: NodeId| self.meshes(node).next().is_some();
        if node == self.isolated || node.is_some() && !kept.iter().any(|&it| draws(it)) {
            return;
        }
        let layers = |other| {
            let is_shown = kept.contains(&other) || !draws(other);
            (other, node.map(|_| if is_shown { Appearance::DEFAULT_LAYERS } else { 0 }))
        };
        for (other, layers) in self.branch(self.root()).into_iter().map(layers).collect::<Vec<_>>()
        {
            _ = self.posed.content.scene.edit_appearance(other, |it| it.layers = layers);
        }
        (self.isolated, self.revision) = (node, self.revision + 1);
    }

    /// The name of each of the node's morph targets, from the `targetNames` that exporters write.
    pub fn morph_names(&self, node: NodeId) -> Vec<String> {
        let Some(mesh) = self.meshes(node).max_by_key(|it| it.data().morph_targets.len()) else {
            return Vec::new();
        };
        let (model, count) = (self.model(), mesh.data().morph_targets.len());
        let is_same = |other: &Mesh| std::ptr::eq(other.data(), mesh.data());
        let holds_it = |index: usize| {
            model.primitives(index).any(|it| model.assets().mesh(it.mesh).is_ok_and(is_same))
        };
        let mut labels = model.labels(ItemKind::Mesh).iter().enumerate();
        let label = labels.find(|(index, _)| count > 0 && holds_it(*index));
        let json = label.and_then(|(_, label)| label.extra("targetNames")).unwrap_or_default();
        let names: Vec<String> = serde_json::from_str(&json).unwrap_or_default();
        let name = |index| match names.get(index).filter(|it: &&String| !it.trim().is_empty()) {
            Some(name) => terminal::escape(super::shortened(name)),
            None => format!("Target {index}"),
        };
        (0..count).map(name).collect()
    }

    pub fn morph_weight(&self, node: NodeId, target: usize) -> f32 {
        self.scene().morph_weights(node).unwrap_or_default().get(target).copied().unwrap_or(0.0)
    }

    /// Pauses the clip, which might overwrite it.
    pub fn set_morph_weight(&mut self, node: NodeId, target: usize, weight: f32) {
        let scene = &mut self.posed.content.scene;
        let mut weights = scene.morph_weights(node).unwrap_or_default().to_vec();
        weights.resize(weights.len().max(target + 1), 0.0);
        weights[target] = weight;
        self.revision += u64::from(scene.set_morph_weights(node, &weights).is_ok());
        self.playing = false;
    }
}
