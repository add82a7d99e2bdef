//! Top-down building by the binned surface area heuristic: Wald, "On fast Construction of SAH-based
//! Bounding Volume Hierarchies" (2007). Only a sample is binned, since a user waits for the build.

use super::{Bvh, MAX_DEPTH, Node, half_area};
use crate::Bounds;

const LEAF_SIZE: usize = 4;
const BINS: usize = 12;
/// A split is chosen from about this many items.
const SAMPLES: usize = 64;

/// An item's number and its box.
type Item = (u32, Bounds);

impl Bvh {
    /// A tree over the items with finite boxes that are not empty, numbered as they come.
    pub(crate) fn new(boxes: impl ExactSizeIterator<Item = Bounds>) -> Self {
        let mut items = Vec::with_capacity(boxes.len());
        items.extend((0..).zip(boxes).filter(|(_, bounds)| !bounds.is_empty()));
        if items.is_empty() {
            return Self::default();
        }
        let mut nodes = vec![UNBUILT];
        nodes[0] = subtree(&mut nodes, &mut items, 0, 0);
        nodes.shrink_to_fit();
        Self { nodes, items: items.iter().map(|(item, _)| *item).collect() }
    }
}

const UNBUILT: Node = Node { bounds: Bounds::EMPTY, first: 0, count: 0 };

/// The node over `items`, which start at `offset` among all. Its descendants go into `nodes`.
fn subtree(nodes: &mut Vec<Node>, items: &mut [Item], offset: usize, depth: usize) -> Node {
    if items.len() <= LEAF_SIZE {
        let bounds = items.iter().fold(Bounds::EMPTY, |all, (_, bounds)| all.union(*bounds));
        return Node { bounds, first: offset as u32, count: items.len() as u32 };
    }
    let middle = split(items, depth);
    let (low, high) = items.split_at_mut(middle);
    let first = nodes.len();
    nodes.extend([UNBUILT; 2]);
    let low = subtree(nodes, low, offset, depth + 1);
    let high = subtree(nodes, high, offset + middle, depth + 1);
    (nodes[first], nodes[first + 1]) = (low, high);
    Node { bounds: low.bounds.union(high.bounds), first: first as u32, count: 0 }
}

/// Reorders `items` into two groups, and returns the size of the first.
fn split(items: &mut [Item], depth: usize) -> usize {
    let stride = (items.len() / SAMPLES) | 1;
    let sample = || items.iter().step_by(stride).map(|(_, bounds)| *bounds);
    let centers = Bounds::of_points(sample().map(|bounds| bounds.center()));
    let axis = centers.half_extents().max_position();
    let center = |bounds: &Bounds| 0.5 * bounds.min[axis] + 0.5 * bounds.max[axis];
    let (start, scale) = (centers.min[axis], BINS as f32 / (centers.max - centers.min)[axis]);
    let bin = |bounds: &Bounds| (((center(bounds) - start) * scale) as u32).min(BINS as u32 - 1);

    // Halving gets any number of items into leaves within 32 more levels.
    if items.len() > 2 * LEAF_SIZE && depth < MAX_DEPTH - 32 {
        let mut bins = [(Bounds::EMPTY, 0); BINS];
        for bounds in sample() {
            let (all, count) = &mut bins[bin(&bounds) as usize];
            (*all, *count) = (all.union(bounds), *count + 1);
        }
        if let Some(first_high) = cheapest_split(&bins) {
            // Swapping every item is faster than a branch that cannot be predicted.
            let mut low = 0;
            for index in 0..items.len() {
                let is_low = bin(&items[index].1) < first_high;
                items.swap(low, index);
                low += usize::from(is_low);
            }
            return low;
        }
    }
    let middle = items.len() / 2;
    items.select_nth_unstable_by(middle, |a, b| center(&a.1).total_cmp(&center(&b.1)));
    middle
}

/// The first bin of the second group, unless all items share a bin.
fn cheapest_split(bins: &[(Bounds, u32); BINS]) -> Option<u32> {
    let join = |a: (Bounds, u32), b: (Bounds, u32)| (a.0.union(b.0), a.1 + b.1);
    let cost = |(bounds, count): (Bounds, u32)| half_area(bounds) * f64::from(count);
    let mut from = *bins;
    for index in (0..BINS - 1).rev() {
        from[index] = join(from[index], from[index + 1]);
    }
    let (mut before, mut least, mut best) = (bins[0], f64::INFINITY, None);
    for index in 1..BINS {
        let total = cost(before) + cost(from[index]);
        if before.1 > 0 && from[index].1 > 0 && total < least {
            (least, best) = (total, Some(index as u32));
        }
        before = join(before, bins[index]);
    }
    best
}
