//! MikkTSpace tangents, for meshes whose material needs them and whose file has none.

use super::Result;
use super::context::{Context, guarded};
use super::repair::{any_tangent, vertex_at};
use crate::MeshData;
use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

struct Corners<'a> {
    data: &'a MeshData,
    uv_set: usize,
    tangents: Vec<Vec4>,
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.tangents.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.data.positions[vertex_at(self.data, 3 * face + corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.data.normals[vertex_at(self.data, 3 * face + corner)].into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.data.uv_sets[self.uv_set][vertex_at(self.data, 3 * face + corner)].into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let Some([x, y, z, sign]) = space.map(|space| space.tangent_encoded()) else { return };
        if let Some(direction) = Vec3::new(x, y, z).try_normalize() {
            // glTF's v points down the image, and MikkTSpace's up.
            self.tangents[3 * face + corner] = direction.extend(-sign);
        }
    }
}

/// `data` must be triangles with normals and that UV set. A vertex whose corners disagree, as on
/// the seam of mirrored UVs, is split.
pub(super) fn generate(data: &mut MeshData, uv_set: usize, context: &Context<'_>) -> Result<()> {
    let tangents = context.filled(Vec4::ZERO, data.corner_count())?;
    let mut corners = Corners { data, uv_set, tangents };
    // The library's error type has no values.
    guarded("texture coordinate", || Ok(bevy_mikktspace::generate_tangents(&mut corners).is_ok()))?;
    let by_corner = corners.tangents;

    let mut tangents = context.filled(Vec4::ZERO, data.positions.len())?;
    let mut splits = FxHashMap::default();
    let mut originals = Vec::new();
    for (corner, tangent) in by_corner.into_iter().enumerate().filter(|(_, t)| *t != Vec4::ZERO) {
        let vertex = vertex_at(data, corner);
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
    copy(&mut data.positions, originals, context)?;
    copy(&mut data.normals, originals, context)?;
    copy(&mut data.colors, originals, context)?;
    data.uv_sets.iter_mut().try_for_each(|uvs| copy(uvs, originals, context))?;
    for set in &mut data.joint_sets {
        copy(&mut set.joints, originals, context)?;
        copy(&mut set.weights, originals, context)?;
    }
    for target in &mut data.morph_targets {
        copy(&mut target.positions, originals, context)?;
        copy(&mut target.normals, originals, context)?;
        copy(&mut target.colors, originals, context)?;
        target.uv_sets.iter_mut().try_for_each(|uvs| copy(uvs, originals, context))?;
    }
    Ok(())
}
