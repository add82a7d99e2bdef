//! A hierarchy whose boxes move, come and go. It is refitted, and built anew once that has spoilt it.

use super::{Bvh, half_area};
use crate::Bounds;

/// As an item's leaf, or a node's parent: there is none.
const NONE: u32 = u32::MAX;
/// As an item's leaf: it is in `DynamicBvh::added`.
const ADDED: u32 = u32::MAX - 1;
/// The tree is built anew once its boxes' area has grown or shrunk this many times.
const MAX_AREA_CHANGE: f64 = 2.0;

/// A box for each item. An item whose box is empty is never found.
#[derive(Clone, Debug, Default)]
pub(crate) struct DynamicBvh {
    tree: Bvh,
    // By item.
    boxes: Vec<Bounds>,
    leaves: Vec<u32>,
    /// By node.
    parents: Vec<u32>,
    /// Items that came after the tree was built, which are tested one by one.
    added: Vec<u32>,
    /// Leaves with an item whose box changed since the last commit.
    stale: Vec<u32>,
    area: f64,
    area_when_built: f64,
}

impl DynamicBvh {
    pub(crate) fn get(&self, item: u32) -> Bounds {
        self.boxes.get(item as usize).copied().unwrap_or_default()
    }

    /// Gives an item a finite or an empty box. Commit before the next search.
    pub(crate) fn set(&mut self, item: u32, bounds: Bounds) {
        let index = item as usize;
        if index >= self.boxes.len() {
            self.boxes.resize(index + 1, Bounds::EMPTY);
            self.leaves.resize(index + 1, NONE);
        }
        if std::mem::replace(&mut self.boxes[index], bounds) == bounds {
            return;
        }
        match self.leaves[index] {
            ADDED => {}
            NONE => {
                self.leaves[index] = ADDED;
                self.added.push(item);
            }
            leaf => self.stale.push(leaf),
        }
    }

    pub(crate) fn commit(&mut self) {
        if self.added.len() > 16 + self.tree.items.len().isqrt() {
            return self.rebuild();
        }
        if self.stale.len() > self.tree.nodes.len() / 8 {
            self.stale.clear();
            (0..self.tree.nodes.len() as u32).rev().for_each(|node| _ = self.refit(node));
        }
        while let Some(mut node) = self.stale.pop() {
            while node != NONE && self.refit(node) {
                node = self.parents[node as usize];
            }
        }
        let built = self.area_when_built;
        if !(built / MAX_AREA_CHANGE..=built * MAX_AREA_CHANGE).contains(&self.area) {
            self.rebuild();
        }
    }

    /// As [`Bvh::search`], but each item's own box is tested too.
    pub(crate) fn search(
        &self,
        mut limit: f64,
        distance: impl Fn(Bounds) -> Option<f64>,
        mut visit: impl FnMut(u32) -> f64,
    ) {
        let first_limit = limit;
        let mut offer = |item: u32| {
            let bounds = self.boxes[item as usize];
            if !bounds.is_empty() && distance(bounds).is_some_and(|nearest| nearest <= limit) {
                limit = visit(item);
            }
            limit
        };
        self.tree.search(first_limit, &distance, &mut offer);
        self.added.iter().for_each(|&item| _ = offer(item));
    }

    /// Returns whether the node's box changed.
    fn refit(&mut self, index: u32) -> bool {
        let node = self.tree.nodes[index as usize];
        let child = |offset: usize| self.tree.nodes[node.first as usize + offset].bounds;
        let bounds = match node.count {
            0 => child(0).union(child(1)),
            _ => (self.tree.items_of(&node).iter())
                .fold(Bounds::EMPTY, |all, &item| all.union(self.boxes[item as usize])),
        };
        self.area += half_area(bounds) - half_area(node.bounds);
        self.tree.nodes[index as usize].bounds = bounds;
        bounds != node.bounds
    }

    fn rebuild(&mut self) {
        self.tree = Bvh::new(self.boxes.iter().copied());
        self.added.clear();
        self.stale.clear();
        self.leaves.fill(NONE);
        self.parents = vec![NONE; self.tree.nodes.len()];
        for (index, node) in (0..).zip(&self.tree.nodes) {
            if node.count == 0 {
                self.parents[node.first as usize..][..2].fill(index);
            } else {
                self.tree.items_of(node).iter().for_each(|&it| self.leaves[it as usize] = index);
            }
        }
        self.area = self.tree.nodes.iter().map(|node| half_area(node.bounds)).sum();
        self.area_when_built = self.area;
    }
}
