//! The nodes that have children, in breadth-first order.
//!
//! Keeping their world transforms apart lets each level, and then all leaves, be resolved in
//! parallel: a job writes only its own range and reads only finished parents.

use super::storage::{NONE, locate};
use super::{Scene, WorldRows};
use crate::revision::Revision;

#[derive(Clone, Copy, Debug)]
pub(super) struct Branch {
    pub(super) node_index: u32,
    pub(super) parent: u32,
    pub(super) children: u32,
}

#[derive(Debug)]
pub(super) struct Branches {
    pub(super) list: Vec<Branch>,
    pub(super) worlds: Vec<WorldRows>,
    /// Whether the present freeze moved each.
    pub(super) moved: Vec<bool>,
    /// Where in `list` each level ends. The origin alone is level 0.
    pub(super) level_ends: Vec<u32>,
    pub(super) reordered_at: Revision,
    reordered: bool,
    stale: bool,
}

impl Default for Branches {
    fn default() -> Self {
        Self {
            list: vec![Branch { node_index: NONE, parent: NONE, children: 0 }],
            worlds: vec![WorldRows::IDENTITY],
            moved: vec![false],
            level_ends: vec![1],
            reordered_at: Revision::next(),
            reordered: false,
            stale: false,
        }
    }
}

impl Branches {
    /// The parent of every root.
    pub(super) const ORIGIN: u32 = 0;

    pub(super) fn invalidate(&mut self) {
        self.stale = true;
    }

    /// `branch` is `NONE` when the parent was a leaf until now.
    pub(super) fn child_added(&mut self, branch: u32) {
        self.reordered = true;
        match self.list.get_mut(branch as usize) {
            Some(branch) => branch.children += 1,
            None => self.stale = true,
        }
    }

    pub(super) fn child_removed(&mut self, branch: u32) {
        self.reordered = true;
        if let Some(branch) = self.list.get_mut(branch as usize) {
            branch.children -= 1;
        }
    }
}

impl Scene {
    /// Lists the branches again if one came, went or moved. Leaves come and go without this.
    pub(super) fn refresh_branches(&mut self) {
        if std::mem::take(&mut self.branches.reordered) {
            self.branches.reordered_at = Revision::next();
        }
        if !std::mem::take(&mut self.branches.stale) {
            return;
        }
        self.branches.list.truncate(1);
        self.branches.worlds.truncate(1);
        self.branches.level_ends.clear();
        let mut start = 0;
        while start < self.branches.list.len() {
            let end = self.branches.list.len();
            self.branches.level_ends.push(end as u32);
            (start..end).for_each(|branch| self.list_children(branch as u32));
            start = end;
        }
        self.branches.moved.resize(start, false);
        self.pending.branches = true;
    }

    fn list_children(&mut self, parent: u32) {
        let mut children = 0;
        let mut next = self.child_indices(self.branches.list[parent as usize].node_index).next();
        while let Some(node_index) = next {
            children += 1;
            self.locals[node_index as usize].parent_branch = parent;
            let (chunk, bit) = locate(node_index);
            let links = &mut self.links[node_index as usize];
            if links.first_child == NONE {
                links.branch = NONE;
                self.flags[chunk].branch &= !bit;
            } else {
                links.branch = self.branches.list.len() as u32;
                self.flags[chunk].branch |= bit;
                self.branches.list.push(Branch { node_index, parent, children: 0 });
                self.branches.worlds.push(self.worlds[node_index as usize]);
            }
            next = self.next_sibling(node_index);
        }
        self.branches.list[parent as usize].children = children;
    }
}
