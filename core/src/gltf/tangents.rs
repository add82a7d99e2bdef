//! MikkTSpace tangents, for meshes whose material needs them and whose file has none.

use super::Result;
use super::context::{Context, allocate, guarded};
use super::repair::any_tangent;
use crate::MeshData;
use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

/// MikkTSpace takes time with the square of the triangles that meet in a point, so it is never
/// shown more than this many of them at once.
const MOST_AT_A_POINT: usize = 256;

/// The bytes that MikkTSpace's tables and ours take.
const SCRATCH_PER_CORNER: u64 = 112;

/// Some of a mesh's triangles, and the tangents of all its corners.
struct Corners<'a> {
    data: &'a MeshData,
    uv_set: usize,
    triangles: &'a [usize],
    tangents: &'a mut [Vec4],
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.data.vertex_at(3 * self.triangles[face] + corner)
    }
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.data.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.data.normals[self.vertex(face, corner)].into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.data.uv_sets[self.uv_set][self.vertex(face, corner)].into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let Some([x, y, z, sign]) = space.map(|space| space.tangent_encoded()) else { return };
        if let Some(direction) = Vec3::new(x, y, z).try_normalize() {
            // glTF's v points down the image, and MikkTSpace's up.
            self.tangents[3 * self.triangles[face] + corner] = direction.extend(-sign);
        }
    }
}

/// Zero for a corner that has no tangent of its own.
pub(super) fn corner_tangents(
    data: &MeshData,
    uv_set: usize,
    context: &Context<'_>,
) -> Result<Vec<Vec4>> {
    let _scratch = context.memory.scratch(SCRATCH_PER_CORNER * data.corner_count() as u64)?;
    let (mut usual, mut crowded) = (Vec::new(), Vec::new());
    let mut meetings = FxHashMap::<_, usize>::default();
    for triangle in 0..data.corner_count() / 3 {
        let [a, b, c] =
            [0, 1, 2].map(|corner| data.positions[data.vertex_at(3 * triangle + corner)]);
        // MikkTSpace would search the whole mesh for each collapsed triangle, which draws nothing.
        if a == b || b == c || c == a {
            continue;
        }
        let counts = [a, b, c].map(|point| {
            let count = meetings.entry(point.to_array().map(f32::to_bits)).or_default();
            *count += 1;
            *count
        });
        let is_crowded = counts.iter().any(|&count| count > MOST_AT_A_POINT);
        if is_crowded { &mut crowded } else { &mut usual }.push(triangle);
    }
    let mut tangents = allocate(data.corner_count())?;
    tangents.resize(data.corner_count(), Vec4::ZERO);
    for triangles in usual.chunks(usize::MAX).chain(crowded.chunks(MOST_AT_A_POINT)) {
        let mut corners = Corners { data, uv_set, triangles, tangents: &mut tangents };
        // The library's error type has no values.
        guarded("texture coordinate", || {
            Ok(bevy_mikktspace::generate_tangents(&mut corners).is_ok())
        })?;
    }
    Ok(tangents)
}

/// `data` must be triangles with normals and that UV set. A vertex whose corners disagree, as on
/// the seam of mirrored UVs, is split.
pub(super) fn generate(data: &mut MeshData, uv_set: usize, context: &Context<'_>) -> Result<()> {
    let by_corner = corner_tangents(data, uv_set, context)?;
    let mut tangents = context.filled(Vec4::ZERO, data.positions.len())?;
    let mut splits = FxHashMap::default();
    let mut originals = Vec::new();
    for (corner, tangent) in by_corner.into_iter().enumerate().filter(|(_, t)| *t != Vec4::ZERO) {
        let vertex = data.vertex_at(corner);
        if tangents[vertex] == Vec4::ZERO {
            tangents[vertex] = tangent;
        } else if tangents[vertex] != tangent {
            let key = (vertex, tangent.to_array().map(f32::to_bits));
            data.indices[corner] = *splits.entry(key).or_insert_with(|| {
                originals.push(vertex);
                tangents.push(tangent);
                tangents.len() as u32 - 1
            });
        }
    }
    for (tangent, normal) in
        tangents.iter_mut().zip(&data.normals).filter(|(t, _)| **t == Vec4::ZERO)
    {
        *tangent = any_tangent(*normal);
    }
    copy_vertices(data, &originals, context)?;
    data.tangents = tangents;
    Ok(())
}

/// Appends a copy of each of `originals`.
fn copy_vertices(data: &mut MeshData, originals: &[usize], context: &Context<'_>) -> Result<()> {
    fn copy<T: Copy>(
        values: &mut Vec<T>,
        originals: &[usize],
        context: &Context<'_>,
    ) -> Result<()> {
        if !values.is_empty() {
            let copies = context.collect(originals.iter().map(|&vertex| values[vertex]))?;
            values.reserve_exact(copies.len());
            values.extend(copies);
        }
        Ok(())
    }
    let first_copy = data.positions.len() as u32;
    copy(&mut data.positions, originals, context)?;
    copy(&mut data.normals, originals, context)?;
    copy(&mut data.colors, originals, context)?;
    data.uv_sets.iter_mut().try_for_each(|uvs| copy(uvs, originals, context))?;
    for set in &mut data.joint_sets {
        copy(&mut set.joints, originals, context)?;
        copy(&mut set.weights, originals, context)?;
    }
    for target in &mut data.morph_targets {
        let moved: Vec<usize>;
        let mut originals = originals;
        if !target.vertices.is_empty() {
            let copies = (first_copy..).zip(originals);
            let copies = copies.filter_map(|(copy, &from)| Some((copy, target.index_of(from)?)));
            let vertices: Vec<u32>;
            (vertices, moved) = copies.unzip();
            target.vertices.extend(vertices);
            originals = &moved;
        }
        copy(&mut target.positions, originals, context)?;
        copy(&mut target.normals, originals, context)?;
        copy(&mut target.colors, originals, context)?;
        target.uv_sets.iter_mut().try_for_each(|uvs| copy(uvs, originals, context))?;
    }
    Ok(())
}
