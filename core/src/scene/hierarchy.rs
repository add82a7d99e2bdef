//! Insertion, removal, reparenting and visibility. Nothing here recurses.

use super::branches::Branches;
use super::storage::{NONE, locate};
use super::{NodeId, Scene, SceneError, Transform};
use crate::revision::Revision;
use std::iter::successors;

fn some(slot: u32) -> Option<u32> {
    (slot != NONE).then_some(slot)
}

impl Scene {
    /// Adds a node as the last child of `parent`, or as the last root.
    pub fn add_node(
        &mut self,
        parent: impl Into<Option<NodeId>>,
        transform: Transform,
    ) -> Result<NodeId, SceneError> {
        let parent = self.parent_slot(parent.into())?;
        let transform = transform.validated()?;
        let slot = self.allocate();
        self.locals[slot as usize].set_transform(transform);
        self.node_count += 1;
        self.attach(slot, parent, NONE);
        Ok(self.id(slot))
    }

    /// Removes a node with all its descendants.
    pub fn remove_node(&mut self, node: NodeId) -> Result<(), SceneError> {
        let top = self.slot(node)?;
        let mut slot = top;
        loop {
            while let Some(child) = some(self.links[slot as usize].first_child) {
                slot = child;
            }
            let parent = self.links[slot as usize].parent;
            self.detach(slot);
            self.release(slot);
            if slot == top {
                return Ok(());
            }
            slot = parent;
        }
    }

    /// Makes a node the last child of `parent`, or the last root. Its local transform is kept.
    pub fn set_parent(
        &mut self,
        node: NodeId,
        parent: impl Into<Option<NodeId>>,
    ) -> Result<(), SceneError> {
        let (slot, parent) = (self.slot(node)?, self.parent_slot(parent.into())?);
        if self.self_and_ancestors(parent).any(|ancestor| ancestor == slot) {
            return Err(SceneError::Cycle(node));
        }
        if self.flag(slot, |flags| flags.branch) {
            self.branches.invalidate();
        }
        self.detach(slot);
        self.attach(slot, parent, NONE);
        self.mark_dirty(slot);
        Ok(())
    }

    /// The node's parent, or `None` for a root.
    pub fn parent(&self, node: NodeId) -> Result<Option<NodeId>, SceneError> {
        Ok(some(self.links[self.slot(node)? as usize].parent).map(|slot| self.id(slot)))
    }

    /// The node's children, in order.
    pub fn children(&self, node: NodeId) -> Result<impl Iterator<Item = NodeId>, SceneError> {
        Ok(self.ids(self.child_slots(self.slot(node)?)))
    }

    /// The nodes without a parent, in order.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.ids(self.child_slots(NONE))
    }

    /// Every node in scene order: depth first, parents before children.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.ids(self.slots_in_order())
    }

    /// Hides or shows a node with its descendants, their lights included.
    pub fn set_visible(&mut self, node: NodeId, visible: bool) -> Result<(), SceneError> {
        let slot = self.slot(node)?;
        let (chunk, bit) = locate(slot);
        let hides = &mut self.flags[chunk].hides;
        *hides = if visible { *hides & !bit } else { *hides | bit };
        self.inherit_visibility(slot);
        Ok(())
    }

    /// What [`Self::set_visible`] last set on this node. A hidden ancestor hides it all the same.
    pub fn is_visible(&self, node: NodeId) -> Result<bool, SceneError> {
        Ok(!self.flag(self.slot(node)?, |flags| flags.hides))
    }

    pub(crate) fn is_hidden(&self, slot: u32) -> bool {
        self.flag(slot, |flags| flags.hidden)
    }

    pub(super) fn is_part(&self, slot: u32) -> bool {
        self.flag(slot, |flags| flags.part)
    }

    /// The slot of the node that the drawable in `slot` belongs to.
    pub(crate) fn owner(&self, slot: u32) -> u32 {
        if self.is_part(slot) { self.links[slot as usize].parent } else { slot }
    }

    /// Every slot in use, parts included, in scene order.
    pub(crate) fn slots_in_order(&self) -> impl Iterator<Item = u32> {
        successors(some(self.first_root), |&slot| self.following(slot, NONE, true))
    }

    /// Changes whenever scene order does.
    pub(crate) fn reordered_at(&self) -> Revision {
        self.branches.reordered_at
    }

    pub(super) fn self_and_ancestors(&self, slot: u32) -> impl Iterator<Item = u32> {
        successors(some(slot), |&slot| some(self.links[slot as usize].parent))
    }

    pub(super) fn child_slots(&self, parent: u32) -> impl Iterator<Item = u32> {
        successors(some(self.first_child(parent)), |&slot| self.next_sibling(slot))
    }

    fn ids(&self, slots: impl Iterator<Item = u32>) -> impl Iterator<Item = NodeId> {
        slots.filter(|&slot| !self.is_part(slot)).map(|slot| self.id(slot))
    }

    fn parent_slot(&self, parent: Option<NodeId>) -> Result<u32, SceneError> {
        parent.map_or(Ok(NONE), |parent| self.slot(parent))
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

    pub(super) fn next_sibling(&self, slot: u32) -> Option<u32> {
        let links = &self.links[slot as usize];
        (links.next != self.first_child(links.parent)).then_some(links.next)
    }

    /// The slot after `slot` in scene order, within the subtree of `top`.
    fn following(&self, slot: u32, top: u32, descend: bool) -> Option<u32> {
        some(self.links[slot as usize].first_child).filter(|_| descend).or_else(|| {
            let mut chain = self.self_and_ancestors(slot).take_while(|&slot| slot != top);
            chain.find_map(|slot| self.next_sibling(slot))
        })
    }

    /// Links `slot` under `parent`, ahead of the sibling `before`, or last if that is `NONE`.
    pub(super) fn attach(&mut self, slot: u32, parent: u32, before: u32) {
        let first = self.first_child(parent);
        let (next, previous) = match some(before).or(some(first)) {
            Some(next) => (next, self.links[next as usize].previous),
            None => (slot, slot),
        };
        let links = &mut self.links[slot as usize];
        (links.parent, links.next, links.previous) = (parent, next, previous);
        self.links[next as usize].previous = slot;
        self.links[previous as usize].next = slot;
        if first == before {
            self.set_first_child(parent, slot);
        }
        let branch = some(parent).map_or(Branches::ORIGIN, |p| self.links[p as usize].branch);
        self.locals[slot as usize].parent_branch = branch;
        self.branches.child_added(branch);
        self.inherit_visibility(slot);
    }

    pub(super) fn detach(&mut self, slot: u32) {
        let links = self.links[slot as usize];
        self.links[links.next as usize].previous = links.previous;
        self.links[links.previous as usize].next = links.next;
        if self.first_child(links.parent) == slot {
            self.set_first_child(links.parent, if links.next == slot { NONE } else { links.next });
        }
        self.branches.child_removed(self.locals[slot as usize].parent_branch);
    }

    /// Brings the `hidden` bits of a subtree up to date, stopping where they already are.
    fn inherit_visibility(&mut self, top: u32) {
        let mut next = Some(top);
        while let Some(slot) = next {
            let parent = some(self.links[slot as usize].parent);
            let hidden = self.flag(slot, |f| f.hides) || parent.is_some_and(|p| self.is_hidden(p));
            let changed = hidden != self.is_hidden(slot);
            if changed {
                let (chunk, bit) = locate(slot);
                self.flags[chunk].hidden ^= bit;
                self.mark_dirty(slot);
            }
            next = self.following(slot, top, changed);
        }
    }
}
