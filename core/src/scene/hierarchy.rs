//! Insertion, removal, reparenting and visibility. Nothing here recurses.

use super::branches::Branches;
use super::storage::{NONE, locate};
use super::{NodeId, Scene, SceneError, Transform};
use crate::revision::Revision;
use std::iter::successors;

fn some(node_index: u32) -> Option<u32> {
    (node_index != NONE).then_some(node_index)
}

impl Scene {
    /// Adds a node as the last child of `parent`, or as the last root.
    pub fn add_node(
        &mut self,
        parent: impl Into<Option<NodeId>>,
        transform: Transform,
    ) -> Result<NodeId, SceneError> {
        let parent = self.parent_index(parent.into())?;
        let transform = transform.validated()?;
        let node_index = self.allocate();
        self.locals[node_index as usize].set_transform(transform);
        self.node_count += 1;
        self.attach(node_index, parent, NONE);
        Ok(self.id(node_index))
    }

    /// Removes a node with all its descendants.
    pub fn remove_node(&mut self, node: NodeId) -> Result<(), SceneError> {
        let top = self.node_index(node)?;
        let mut node_index = top;
        loop {
            while let Some(child) = some(self.links[node_index as usize].first_child) {
                node_index = child;
            }
            let parent = self.links[node_index as usize].parent;
            self.detach(node_index);
            self.release(node_index);
            if node_index == top {
                return Ok(());
            }
            node_index = parent;
        }
    }

    /// Makes a node the last child of `parent`, or the last root. Its local transform is kept, so
    /// it moves in the world; [`Self::set_parent_in_place`] keeps it where it is.
    pub fn set_parent(
        &mut self,
        node: NodeId,
        parent: impl Into<Option<NodeId>>,
    ) -> Result<(), SceneError> {
        let (node_index, parent) = (self.node_index(node)?, self.parent_index(parent.into())?);
        if self.self_and_ancestors(parent).any(|ancestor| ancestor == node_index) {
            return Err(SceneError::Cycle(node));
        }
        if self.flag(node_index, |flags| flags.branch) {
            self.branches.invalidate();
        }
        self.detach(node_index);
        self.attach(node_index, parent, NONE);
        self.mark_dirty(node_index);
        Ok(())
    }

    /// The node's parent, or `None` for a root.
    pub fn parent(&self, node: NodeId) -> Result<Option<NodeId>, SceneError> {
        Ok(some(self.links[self.node_index(node)? as usize].parent)
            .map(|node_index| self.id(node_index)))
    }

    /// The node's children, in order.
    pub fn children(&self, node: NodeId) -> Result<impl Iterator<Item = NodeId>, SceneError> {
        Ok(self.ids(self.child_indices(self.node_index(node)?)))
    }

    /// The nodes without a parent, in order.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.ids(self.child_indices(NONE))
    }

    /// Every node in scene order: depth first, parents before children.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.ids(self.indices_in_order())
    }

    /// Hides or shows a node with its descendants, their lights included.
    pub fn set_visible(&mut self, node: NodeId, visible: bool) -> Result<(), SceneError> {
        let node_index = self.node_index(node)?;
        let (chunk, bit) = locate(node_index);
        let hides = &mut self.flags[chunk].hides;
        *hides = if visible { *hides & !bit } else { *hides | bit };
        self.inherit_visibility(node_index);
        Ok(())
    }

    /// What [`Self::set_visible`] last set on this node. A hidden ancestor hides it all the same.
    pub fn is_visible(&self, node: NodeId) -> Result<bool, SceneError> {
        Ok(!self.flag(self.node_index(node)?, |flags| flags.hides))
    }

    pub(crate) fn is_hidden(&self, node_index: u32) -> bool {
        self.flag(node_index, |flags| flags.hidden)
    }

    pub(super) fn is_part(&self, node_index: u32) -> bool {
        self.flag(node_index, |flags| flags.part)
    }

    /// The index of the node that the drawable in `node_index` belongs to.
    pub(crate) fn owner(&self, node_index: u32) -> u32 {
        if self.is_part(node_index) { self.links[node_index as usize].parent } else { node_index }
    }

    /// Every node in use, parts included, in scene order.
    pub(crate) fn indices_in_order(&self) -> impl Iterator<Item = u32> {
        successors(some(self.first_root), |&node_index| self.following(node_index, NONE, true))
    }

    /// Changes whenever scene order does.
    pub(crate) fn reordered_at(&self) -> Revision {
        self.branches.reordered_at
    }

    pub(crate) fn self_and_ancestors(&self, node_index: u32) -> impl Iterator<Item = u32> {
        successors(some(node_index), |&node_index| some(self.links[node_index as usize].parent))
    }

    pub(super) fn child_indices(&self, parent: u32) -> impl Iterator<Item = u32> {
        successors(some(self.first_child(parent)), |&node_index| self.next_sibling(node_index))
    }

    fn ids(&self, node_indices: impl Iterator<Item = u32>) -> impl Iterator<Item = NodeId> {
        node_indices
            .filter(|&node_index| !self.is_part(node_index))
            .map(|node_index| self.id(node_index))
    }

    fn parent_index(&self, parent: Option<NodeId>) -> Result<u32, SceneError> {
        parent.map_or(Ok(NONE), |parent| self.node_index(parent))
    }

    fn first_child(&self, parent: u32) -> u32 {
        some(parent).map_or(self.first_root, |parent| self.links[parent as usize].first_child)
    }

    fn set_first_child(&mut self, parent: u32, child: u32) {
        match some(parent) {
            Some(parent) => self.links[parent as usize].first_child = child,
            None => self.first_root = child,
        }
    }

    pub(super) fn next_sibling(&self, node_index: u32) -> Option<u32> {
        let links = &self.links[node_index as usize];
        (links.next != self.first_child(links.parent)).then_some(links.next)
    }

    /// The node after `node_index` in scene order, within the subtree of `top`.
    pub(super) fn following(&self, node_index: u32, top: u32, descend: bool) -> Option<u32> {
        some(self.links[node_index as usize].first_child).filter(|_| descend).or_else(|| {
            let mut chain =
                self.self_and_ancestors(node_index).take_while(|&node_index| node_index != top);
            chain.find_map(|node_index| self.next_sibling(node_index))
        })
    }

    /// Links `node_index` under `parent`, ahead of the sibling `before`, or last if that is `NONE`.
    pub(super) fn attach(&mut self, node_index: u32, parent: u32, before: u32) {
        let first = self.first_child(parent);
        let (next, previous) = match some(before).or(some(first)) {
            Some(next) => (next, self.links[next as usize].previous),
            None => (node_index, node_index),
        };
        let links = &mut self.links[node_index as usize];
        (links.parent, links.next, links.previous) = (parent, next, previous);
        self.links[next as usize].previous = node_index;
        self.links[previous as usize].next = node_index;
        if first == before {
            self.set_first_child(parent, node_index);
        }
        let branch = some(parent).map_or(Branches::ORIGIN, |p| self.links[p as usize].branch);
        self.locals[node_index as usize].parent_branch = branch;
        self.branches.child_added(branch);
        self.inherit_visibility(node_index);
        self.inherit_appearance(node_index);
    }

    pub(super) fn detach(&mut self, node_index: u32) {
        let links = self.links[node_index as usize];
        self.links[links.next as usize].previous = links.previous;
        self.links[links.previous as usize].next = links.next;
        if self.first_child(links.parent) == node_index {
            self.set_first_child(
                links.parent,
                if links.next == node_index { NONE } else { links.next },
            );
        }
        self.branches.child_removed(self.locals[node_index as usize].parent_branch);
    }

    /// Brings the `hidden` bits of a subtree up to date, stopping where they already are.
    fn inherit_visibility(&mut self, top: u32) {
        let mut next = Some(top);
        while let Some(node_index) = next {
            let parent = some(self.links[node_index as usize].parent);
            let hidden =
                self.flag(node_index, |f| f.hides) || parent.is_some_and(|p| self.is_hidden(p));
            let changed = hidden != self.is_hidden(node_index);
            if changed {
                let (chunk, bit) = locate(node_index);
                self.flags[chunk].hidden ^= bit;
                self.mark_dirty(node_index);
            }
            next = self.following(node_index, top, changed);
        }
    }
}
