//! The feature edges of a mesh.

use super::boundary::weld_key;
use super::{AssetError, Mesh, MeshData, Topology};
use glam::Vec3;
use rustc_hash::FxHashMap;

/// One edge, and what is known of the triangles at it.
struct Edge {
    ends: [u32; 2],
    first_normal: Vec3,
    triangles: u32,
    is_sharp: bool,
}

impl Mesh {
    /// Lines along the borders of the surface, and wherever triangles meet at more than `angle`
    /// radians. Draw them on the same node with an unlit material: they follow its skin and morphs.
    /// `width` is [`MeshData::width`]. There are none on a smooth, closed surface.
    pub fn feature_edges(&self, angle: f32, width: f32) -> Result<Option<Mesh>, AssetError> {
        if self.is_released() {
            return Err(AssetError::EmptyMesh);
        }
        if !angle.is_finite() {
            return Err(AssetError::NotFinite("angle"));
        }
        let data = self.data();
        let is_feature = |edge: &Edge| edge.triangles != 2 || edge.is_sharp;
        let ends = edges(data, angle.cos()).into_iter().filter(is_feature).flat_map(|it| it.ends);
        let lines = MeshData {
            topology: Topology::Lines,
            width: Some(width),
            normals: Vec::new(),
            tangents: Vec::new(),
            colors: Vec::new(),
            uv_sets: Vec::new(),
            ..data.with_vertices(&ends.collect::<Vec<_>>())
        };
        (!lines.positions.is_empty()).then(|| Mesh::new(lines)).transpose()
    }
}

/// In the order in which the triangles first name them.
fn edges(data: &MeshData, least_cosine: f32) -> Vec<Edge> {
    let mut places = FxHashMap::default();
    let welded =
        (0..).zip(&data.positions).map(|(index, &at)| *places.entry(weld_key(at)).or_insert(index));
    let welded: Vec<u32> = welded.collect();
    let (mut edges, mut by_ends) = (Vec::<Edge>::new(), FxHashMap::default());
    for triangle in 0..data.triangle_count() {
        let corners = data.triangle(triangle).map(|vertex| vertex as u32);
        let [a, b, c] = corners.map(|vertex| data.positions[vertex as usize].as_dvec3());
        let [i, j, k] = corners.map(|vertex| welded[vertex as usize]);
        let normal = (b - a).cross(c - a).normalize_or_zero().as_vec3();
        if i == j || j == k || k == i {
            continue;
        }
        for ends in [0, 1, 2].map(|side| [corners[side], corners[(side + 1) % 3]]) {
            let [from, to] = ends.map(|vertex| welded[vertex as usize]);
            let index = *by_ends.entry((from.min(to), from.max(to))).or_insert_with(|| {
                edges.push(Edge { ends, first_normal: normal, triangles: 0, is_sharp: false });
                edges.len() - 1
            });
            let edge = &mut edges[index];
            edge.triangles += 1;
            // A sliver without area has no direction to differ in.
            let has_normals = normal != Vec3::ZERO && edge.first_normal != Vec3::ZERO;
            edge.is_sharp |= has_normals && edge.first_normal.dot(normal) < least_cosine - 1e-6;
        }
    }
    edges
}
