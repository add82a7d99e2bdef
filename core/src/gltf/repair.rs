//! Makes the vertices of sloppy exporters fit to draw.

use super::error::fault;
use super::{LoadErrorKind, Result};
use crate::{MeshData, Topology};
use glam::{Vec3, Vec4};

/// Vectors and weights of the wrong length are scaled in silence, as quantization alone causes
/// that. `warn` hears of values that are made up.
pub(super) fn vertices(data: &mut MeshData, warn: impl Fn(&str)) -> Result<()> {
    if !data.positions.iter().fold(true, |all, position| all & position.is_finite()) {
        drop_lost_vertices(data)?;
        warn("what touches a position that is NaN or infinite was dropped");
    }
    let mut replaced = zero_non_finite(&mut data.colors);
    data.uv_sets.iter_mut().for_each(|uvs| replaced |= zero_non_finite(uvs));
    data.joint_sets.iter_mut().for_each(|set| replaced |= zero_non_finite(&mut set.weights));
    for target in &mut data.morph_targets {
        replaced |= zero_non_finite(&mut target.positions) | zero_non_finite(&mut target.normals);
        replaced |= zero_non_finite(&mut target.tangents) | zero_non_finite(&mut target.colors);
        target.uv_sets.iter_mut().for_each(|uvs| replaced |= zero_non_finite(uvs));
    }
    if replaced {
        warn("values that are NaN or infinite were replaced by zero");
    }
    if normals(data) {
        warn("normals without a direction were replaced");
    }
    if tangents(data) {
        warn("tangents without a direction were replaced");
    }
    if weights(data) {
        warn("joint weights that are negative or all zero were replaced");
    }
    drop_idle_offsets(data);
    Ok(())
}

/// A GPU would drop these primitives too. Their vertices move onto a sound one, out of the bounds.
fn drop_lost_vertices(data: &mut MeshData) -> Result<()> {
    let corners: Vec<u32> = (0..data.corner_count()).map(|at| data.vertex_at(at) as u32).collect();
    let is_sound =
        |corners: &&[u32]| corners.iter().all(|&v| data.positions[v as usize].is_finite());
    data.indices =
        corners.chunks(data.topology.corners()).filter(is_sound).flatten().copied().collect();
    let Some(sound) = data.indices.first().map(|&vertex| data.positions[vertex as usize]) else {
        return Err(fault(LoadErrorKind::InvalidData, "POSITION is NaN or infinite throughout"));
    };
    data.positions
        .iter_mut()
        .filter(|position| !position.is_finite())
        .for_each(|lost| *lost = sound);
    Ok(())
}

/// Whether there were any.
fn zero_non_finite<T: bytemuck::Pod>(values: &mut [T]) -> bool {
    let floats: &mut [f32] = bytemuck::cast_slice_mut(values);
    let found = floats.iter().fold(false, |found, float| found | !float.is_finite());
    if found {
        floats.iter_mut().filter(|float| !float.is_finite()).for_each(|float| *float = 0.0);
    }
    found
}

fn normals(data: &mut MeshData) -> bool {
    data.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    let lost = data.normals.iter().filter(|normal| **normal == Vec3::ZERO).count();
    if lost == 0 {
        return false;
    }
    if lost == data.normals.len() {
        data.normals = Vec::new();
        return true;
    }
    let mut sums = vec![Vec3::ZERO; data.normals.len()];
    let triangles = if data.topology == Topology::Triangles { data.corner_count() / 3 } else { 0 };
    for triangle in 0..triangles {
        let corners = [0, 1, 2].map(|corner| data.vertex_at(3 * triangle + corner));
        let [a, b, c] = corners.map(|vertex| data.positions[vertex]);
        corners.into_iter().for_each(|vertex| sums[vertex] += (b - a).cross(c - a));
    }
    for (normal, sum) in data.normals.iter_mut().zip(sums).filter(|(n, _)| **n == Vec3::ZERO) {
        *normal = sum.normalize_or(Vec3::Y);
    }
    true
}

/// A tangent for a vertex whose UVs give it no direction.
pub(super) fn any_tangent(normal: Vec3) -> Vec4 {
    normal.any_orthonormal_vector().extend(1.0)
}

fn tangents(data: &mut MeshData) -> bool {
    let mut lost = 0;
    for (tangent, normal) in data.tangents.iter_mut().zip(&data.normals) {
        let sign = if tangent.w < 0.0 { -1.0 } else { 1.0 };
        let direction = tangent.truncate().try_normalize();
        lost += usize::from(direction.is_none());
        *tangent = direction.map_or_else(|| any_tangent(*normal), |unit| unit.extend(sign));
    }
    // glTF ignores tangents without normals. Mostly empty ones are better generated afresh.
    if data.normals.is_empty() || 2 * lost > data.tangents.len() {
        data.tangents = Vec::new();
    }
    lost > 0
}

fn weights(data: &mut MeshData) -> bool {
    let (sets, mut replaced) = (&mut data.joint_sets, false);
    for vertex in 0..sets.first().map_or(0, |set| set.weights.len()) {
        let mut sum = 0.0;
        for weights in sets.iter_mut().map(|set| &mut set.weights[vertex]) {
            replaced |= weights.min_element() < -1e-4;
            *weights = weights.max(Vec4::ZERO);
            sum += weights.element_sum();
        }
        let scale = if sum.is_normal() { sum.recip() } else { 0.0 };
        sets.iter_mut().for_each(|set| set.weights[vertex] *= scale);
        if scale == 0.0 {
            // Other viewers also give such a vertex wholly to its first joint.
            sets[0].weights[vertex] = Vec4::X;
            replaced = true;
        }
        for set in sets.iter_mut() {
            let pairs = set.joints[vertex].iter_mut().zip(set.weights[vertex].to_array());
            pairs.filter(|(_, weight)| *weight == 0.0).for_each(|(joint, _)| *joint = 0);
        }
    }
    replaced
}

/// Morph offsets mean nothing for an attribute that the mesh itself lacks.
fn drop_idle_offsets(data: &mut MeshData) {
    fn follow<A, B>(offsets: &mut Vec<A>, base: &[B]) {
        if base.is_empty() {
            *offsets = Vec::new();
        }
    }
    for target in &mut data.morph_targets {
        follow(&mut target.normals, &data.normals);
        follow(&mut target.tangents, &data.tangents);
        follow(&mut target.colors, &data.colors);
        target.uv_sets.truncate(data.uv_sets.len());
        target.uv_sets.iter_mut().zip(&data.uv_sets).for_each(|(uvs, base)| follow(uvs, base));
    }
}
