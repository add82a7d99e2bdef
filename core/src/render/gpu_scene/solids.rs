//! Which nodes are solids, for the caps of sections. It is worked out only while a view has some.

use crate::{DependencyKey, DrawList};

#[derive(Debug, Default)]
pub(crate) struct Solids {
    /// By node index, whether the drawable is part of one.
    pub(crate) by_node: Vec<bool>,
    made_from: Option<DependencyKey>,
}

impl Solids {
    pub(crate) fn update(&mut self, draws: &DrawList<'_>) {
        let (scene, key) = (draws.scene(), Some(draws.dependency_key()));
        if std::mem::replace(&mut self.made_from, key) == key {
            return;
        }
        self.by_node.clear();
        self.by_node.resize(scene.drawables.len(), false);
        let drawn = (0..).zip(&scene.drawables).filter(|(_, drawable)| drawable.is_some());
        for (owner, _) in drawn.filter(|&(at, _)| scene.owner(at) == at && draws.is_solid(at)) {
            scene.drawable_indices(owner).for_each(|at| self.by_node[at as usize] = true);
        }
    }
}
