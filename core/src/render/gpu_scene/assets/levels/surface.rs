//! Triangles with the attributes that simplifying changes.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// The mesh's first two UV sets.
pub(super) type Uvs = [Vec2; 2];

/// An attribute that the mesh lacks is zero.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    pub(super) color: [f32; 4],
    pub(super) position: Vec3,
    pub(super) normal: Vec3,
    pub(super) uvs: Uvs,
    /// The mesh's vertex that gives it all else: its tangent, joints and morph deltas.
    pub(super) source: u32,
}

impl Vertex {
    pub(super) fn bits(&self) -> [u32; 15] {
        bytemuck::cast(*self)
    }

    /// Equal for equal positions, whatever the sign of a zero.
    pub(super) fn place(&self) -> [u32; 3] {
        (self.position + Vec3::ZERO).to_array().map(f32::to_bits)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Surface {
    pub(super) vertices: Vec<Vertex>,
    pub(super) triangles: Vec<[u32; 3]>,
}

/// A triangle's normal, as long as twice its area.
#[inline]
pub(super) fn cross([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// For each key, the number of the first that equals it.
pub(super) fn first_equals<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<u32> {
    let mut firsts = FxHashMap::with_capacity_and_hasher(keys.size_hint().0, Default::default());
    (0..).zip(keys).map(|(index, key)| *firsts.entry(key).or_insert(index)).collect()
}

impl Surface {
    pub(super) fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    #[inline]
    pub(super) fn corners(&self, triangle: usize) -> [&Vertex; 3] {
        let [a, b, c] = self.triangles[triangle];
        [&self.vertices[a as usize], &self.vertices[b as usize], &self.vertices[c as usize]]
    }

    #[inline]
    pub(super) fn positions(&self, triangle: usize) -> [Vec3; 3] {
        let [a, b, c] = self.corners(triangle);
        [a.position, b.position, c.position]
    }

    pub(super) fn area_of(&self, triangle: usize) -> f32 {
        cross(self.positions(triangle)).length() / 2.0
    }

    pub(super) fn area(&self) -> f32 {
        (0..self.triangle_count()).map(|it| f64::from(self.area_of(it))).sum::<f64>() as f32
    }

    /// The point of a triangle with these barycentric weights. Its source is the nearest corner's.
    #[inline]
    pub(super) fn point(&self, triangle: usize, weights: Vec3) -> Vertex {
        let corners @ [a, b, c] = self.corners(triangle);
        let Vec3 { x, y, z } = weights;
        let uv = |set: usize| a.uvs[set] * x + b.uvs[set] * y + c.uvs[set] * z;
        Vertex {
            color: (Vec4::from(a.color) * x + Vec4::from(b.color) * y + Vec4::from(c.color) * z)
                .into(),
            position: a.position * x + b.position * y + c.position * z,
            normal: a.normal * x + b.normal * y + c.normal * z,
            uvs: [uv(0), uv(1)],
            source: corners[weights.max_position()].source,
        }
    }

    /// For each vertex, the first at its position.
    pub(super) fn places(&self) -> Vec<u32> {
        first_equals(self.vertices.iter().map(Vertex::place))
    }

    /// For each triangle, a vertex that it shares with all that it is joined to.
    pub(super) fn parts(&self) -> Vec<u32> {
        fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
            while parents[vertex as usize] != vertex {
                parents[vertex as usize] = parents[parents[vertex as usize] as usize];
                vertex = parents[vertex as usize];
            }
            vertex
        }
        let mut parents = self.places();
        for triangle in &self.triangles {
            let roots = triangle.map(|vertex| root(&mut parents, vertex));
            let least = roots[0].min(roots[1]).min(roots[2]);
            roots.into_iter().for_each(|root| parents[root as usize] = least);
        }
        self.triangles.iter().map(|triangle| root(&mut parents, triangle[0])).collect()
    }

    /// These triangles with only their own vertices, in the order of their first use.
    pub(super) fn with_triangles(&self, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        let (mut numbers, mut vertices) = (vec![u32::MAX; self.vertices.len()], Vec::new());
        let mut renumber = |old: u32| {
            if numbers[old as usize] == u32::MAX {
                numbers[old as usize] = vertices.len() as u32;
                vertices.push(self.vertices[old as usize]);
            }
            numbers[old as usize]
        };
        let triangles = triangles.into_iter().map(|triangle| triangle.map(&mut renumber)).collect();
        Self { vertices, triangles }
    }

    /// With one vertex for all that have the same key.
    pub(super) fn welded<K: Hash + Eq>(&self, key: impl Fn(&Vertex) -> K) -> Self {
        let firsts = first_equals(self.vertices.iter().map(key));
        self.with_triangles(
            self.triangles.iter().map(|it| it.map(|vertex| firsts[vertex as usize])),
        )
    }

    pub(super) fn append(&mut self, other: &Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(&other.vertices);
        self.triangles.extend(other.triangles.iter().map(|it| it.map(|vertex| first + vertex)));
    }

    pub(super) fn is_finite(&self) -> bool {
        let floats = |vertex: &Vertex| vertex.bits().into_iter().rev().skip(1).map(f32::from_bits);
        self.vertices.iter().flat_map(floats).all(f32::is_finite)
    }
}
