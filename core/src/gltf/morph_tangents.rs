//! Morph offsets for generated tangents, which glTF has worked out anew for each target.
//!
//! Only the triangles around what a target moves are looked at, so a sparse one stays cheap.

use super::Result;
use super::context::Context;
use super::tangents::corner_tangents;
use crate::{MeshData, MorphTarget};
use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// `data` must have tangents that were generated from that UV set.
pub(super) fn generate(data: &mut MeshData, uv_set: usize, context: &Context<'_>) -> Result<()> {
    if data.morph_targets.is_empty() {
        return Ok(());
    }
    let _scratch = context.memory.scratch(128 * data.corner_count() as u64)?;
    let fans = Fans::of(data);
    for index in 0..data.morph_targets.len() {
        let offsets = offsets(data, &data.morph_targets[index], uv_set, &fans, context)?;
        if !offsets.is_empty() {
            store(&offsets, &mut data.morph_targets[index], data.positions.len(), context)?;
        }
    }
    Ok(())
}

/// The triangles that meet in each point. MikkTSpace joins vertices by value, not by index.
struct Fans {
    point_of: Vec<usize>,
    triangles: Vec<Vec<u32>>,
}

impl Fans {
    fn of(data: &MeshData) -> Self {
        let mut points = FxHashMap::default();
        let point_of = data.positions.iter().map(|position| {
            let next = points.len();
            *points.entry(position.to_array().map(f32::to_bits)).or_insert(next)
        });
        let point_of: Vec<usize> = point_of.collect();
        let mut triangles = vec![Vec::new(); points.len()];
        for corner in 0..data.corner_count() {
            triangles[point_of[data.vertex_at(corner)]].push((corner / 3) as u32);
        }
        Self { point_of, triangles }
    }

    /// The vertex at each corner of the triangles that touch `vertices`.
    fn corners_around(&self, data: &MeshData, vertices: &[usize]) -> Vec<usize> {
        let points = sorted_set(vertices.iter().map(|&vertex| self.point_of[vertex]));
        let triangles = points.iter().flat_map(|&point| &self.triangles[point]);
        let triangles = sorted_set(triangles.map(|&triangle| triangle as usize));
        triangles
            .into_iter()
            .flat_map(|it| [0, 1, 2].map(|corner| data.vertex_at(3 * it + corner)))
            .collect()
    }
}

fn sorted_set(values: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values.dedup();
    values
}

/// By vertex, how the target changes the tangent, where it does.
fn offsets(
    data: &MeshData,
    target: &MorphTarget,
    uv_set: usize,
    fans: &Fans,
    context: &Context<'_>,
) -> Result<BTreeMap<u32, Vec3>> {
    /// Less is rounding, or too little to see.
    const LEAST: f32 = 1e-4;
    let uvs = target.uv_sets.get(uv_set).map_or(&[][..], Vec::as_slice);
    let entry = |at: usize| {
        let vector = |all: &[Vec3]| all.get(at).copied().unwrap_or_default();
        (
            vector(&target.positions),
            vector(&target.normals),
            uvs.get(at).copied().unwrap_or_default(),
        )
    };
    let entries = 0..target.positions.len().max(target.normals.len()).max(uvs.len());
    let moving = entries.filter(|&at| entry(at) != (Vec3::ZERO, Vec3::ZERO, Vec2::ZERO));
    let moving: Vec<_> =
        moving.map(|at| target.vertices.get(at).map_or(at, |&it| it as usize)).collect();

    // A tangent is a mean over all the triangles at its point, also those that stay as they are.
    let changed = fans.corners_around(data, &moving);
    let points = sorted_set(changed.iter().map(|&vertex| fans.point_of[vertex]));
    let corners = fans.corners_around(data, &changed);
    let mut morphed = MeshData { uv_sets: vec![Vec::new()], ..MeshData::default() };
    for &vertex in &corners {
        let (position, normal, uv) = target.index_of(vertex).map(entry).unwrap_or_default();
        morphed.positions.push(data.positions[vertex] + position);
        morphed.normals.push((data.normals[vertex] + normal).normalize_or(data.normals[vertex]));
        morphed.uv_sets[0].push(data.uv_sets[uv_set][vertex] + uv);
    }
    let tangents = corners.into_iter().zip(corner_tangents(&morphed, 0, context)?);
    let offsets = tangents
        .filter(|&(vertex, tangent)| {
            tangent != Vec4::ZERO && points.binary_search(&fans.point_of[vertex]).is_ok()
        })
        .map(|(vertex, tangent)| (vertex as u32, (tangent - data.tangents[vertex]).truncate()));
    Ok(offsets.filter(|(_, offset)| offset.length() > LEAST).collect())
}

/// A sparse target grows by the vertices whose tangent alone changes.
fn store(
    offsets: &BTreeMap<u32, Vec3>,
    target: &mut MorphTarget,
    vertex_count: usize,
    context: &Context<'_>,
) -> Result<()> {
    fn spread<T: Copy + Default>(
        values: &mut Vec<T>,
        from: &[Option<usize>],
        context: &Context<'_>,
    ) -> Result<()> {
        if !values.is_empty() {
            *values = context
                .collect(from.iter().map(|at| at.map_or_else(T::default, |at| values[at])))?;
        }
        Ok(())
    }
    let offset = |vertex: usize| offsets.get(&(vertex as u32)).copied().unwrap_or_default();
    if target.vertices.is_empty() {
        target.tangents = context.collect((0..vertex_count).map(offset))?;
        return Ok(());
    }
    let vertices = sorted_set(target.vertices.iter().chain(offsets.keys()).map(|&it| it as usize));
    let from: Vec<_> = vertices.iter().map(|&vertex| target.index_of(vertex)).collect();
    spread(&mut target.positions, &from, context)?;
    spread(&mut target.normals, &from, context)?;
    spread(&mut target.colors, &from, context)?;
    target.uv_sets.iter_mut().try_for_each(|uvs| spread(uvs, &from, context))?;
    target.tangents = context.collect(vertices.iter().copied().map(offset))?;
    target.vertices = context.collect(vertices.into_iter().map(|vertex| vertex as u32))?;
    Ok(())
}
