//! Bounding volume hierarchies over numbered boxes: a mesh's triangles, or a scene's drawables.

mod build;
mod dynamic;

pub(crate) use dynamic::DynamicBvh;

use crate::Bounds;
use arrayvec::ArrayVec;

/// No path from the root is longer.
const MAX_DEPTH: usize = 72;

#[derive(Clone, Copy)]
struct Node {
    bounds: Bounds,
    /// A leaf's first place in `Bvh::items`, or else the first of two adjacent children.
    first: u32,
    /// How many items a leaf holds. Zero in any other node.
    count: u32,
}

/// A binary tree of boxes. The root is the first node, and children come after their parent.
#[derive(Clone, Default)]
pub(crate) struct Bvh {
    nodes: Vec<Node>,
    items: Vec<u32>,
}

impl std::fmt::Debug for Bvh {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Bvh({} items)", self.items.len())
    }
}

impl Bvh {
    /// Visits at least the items in boxes that `distance` puts within `limit`, roughly nearest
    /// first. Each visit returns the limit from then on.
    pub(crate) fn search(
        &self,
        mut limit: f64,
        distance: impl Fn(Bounds) -> Option<f64>,
        mut visit: impl FnMut(u32) -> f64,
    ) {
        let reach = |index: u32| {
            let bounds = self.nodes.get(index as usize)?.bounds;
            if bounds.is_empty() { None } else { Some((distance(bounds)?, index)) }
        };
        let mut pending = ArrayVec::<_, { MAX_DEPTH + 1 }>::from_iter(reach(0));
        while let Some((nearest, index)) = pending.pop() {
            if nearest > limit {
                continue;
            }
            let node = &self.nodes[index as usize];
            if node.count > 0 {
                self.items_of(node).iter().for_each(|&item| limit = visit(item));
                continue;
            }
            match (reach(node.first), reach(node.first + 1)) {
                (Some(a), Some(b)) if a.0 < b.0 => pending.extend([b, a]),
                (a, b) => pending.extend(a.into_iter().chain(b)),
            }
        }
    }

    /// Whether any item in the boxes that `enters` accepts passes `test`.
    pub(crate) fn any(
        &self,
        enters: impl Fn(Bounds) -> bool,
        mut test: impl FnMut(u32) -> bool,
    ) -> bool {
        let mut found = false;
        let visit = |item| {
            found = found || test(item);
            if found { f64::NEG_INFINITY } else { 0.0 }
        };
        self.search(0.0, |bounds| enters(bounds).then_some(0.0), visit);
        found
    }

    fn items_of(&self, leaf: &Node) -> &[u32] {
        &self.items[leaf.first as usize..][..leaf.count as usize]
    }
}

/// Half the surface area, to which the chance that a ray meets the box is proportional.
fn half_area(bounds: Bounds) -> f64 {
    let size = (bounds.max.as_dvec3() - bounds.min.as_dvec3()).max(glam::DVec3::ZERO);
    size.x * size.y + size.y * size.z + size.z * size.x
}
