//! Which nodes are solids, for the caps of sections. It is worked out only while a view has some.

use crate::revision::Revision;
use crate::{DependencyKey, DrawList, MeshData, MeshId, Topology};
use glam::Vec3;
use rustc_hash::FxHashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Debug, Default)]
pub(crate) struct Solids {
    /// By node index, whether the triangles of all of its node's drawables together close a volume.
    pub(crate) by_node: Vec<bool>,
    made_from: Option<DependencyKey>,
    boundaries: FxHashMap<MeshId, (Revision, u64)>,
    /// By node index, the sum of its meshes' boundaries.
    sums: Vec<u64>,
}

impl Solids {
    pub(crate) fn update(&mut self, draws: &DrawList<'_>) {
        let (scene, assets, key) = (draws.scene(), draws.assets(), Some(draws.dependency_key()));
        self.by_node.resize(scene.drawables.len(), false);
        if std::mem::replace(&mut self.made_from, key) == key {
            return;
        }
        self.boundaries
            .retain(|id, (at, _)| assets.meshes.get(id.0).is_some_and(|it| it.revision == *at));
        self.sums.clear();
        self.sums.resize(scene.drawables.len(), 0);
        for (node_index, drawable) in (0..).zip(&scene.drawables) {
            let Some(id) = drawable.map(|it| it.mesh) else { continue };
            let Some(entry) = assets.meshes.get(id.0) else { continue };
            let (_, boundary) = self.boundaries.entry(id).or_insert_with(|| {
                // A released mesh can no longer be examined, and counts as open.
                let mesh = &entry.value;
                (entry.revision, if mesh.is_released() { 1 } else { boundary(mesh.data()) })
            });
            let sum = &mut self.sums[scene.owner(node_index) as usize];
            *sum = sum.wrapping_add(*boundary);
        }
        for (node_index, is_solid) in (0..).zip(&mut self.by_node) {
            *is_solid = self.sums[scene.owner(node_index) as usize] == 0;
        }
    }
}

/// A sum over the edges of the triangles, in which an edge and its reverse cancel. So it is zero for
/// a closed surface, even where normals or materials split the vertices.
fn boundary(data: &MeshData) -> u64 {
    if data.topology != Topology::Triangles {
        return 0;
    }
    let hashes: Vec<_> = data.positions.iter().map(|&position| hash(position)).collect();
    let corner = |at: usize| hashes[data.indices.get(at).map_or(at, |&index| index as usize)];
    let directed = |from: u64, to: u64| from.wrapping_mul(to.rotate_left(32));
    let edges = (0..data.corner_count()).map(|at| (corner(at), corner(at / 3 * 3 + (at + 1) % 3)));
    edges.fold(0, |sum: u64, (a, b)| sum.wrapping_add(directed(a, b)).wrapping_sub(directed(b, a)))
}

fn hash(position: Vec3) -> u64 {
    let mut hasher = DefaultHasher::new();
    crate::assets::weld_key(position).hash(&mut hasher);
    hasher.finish()
}
