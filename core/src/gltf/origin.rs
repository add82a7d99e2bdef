//! Brings a model that lies far from the origin near it, where 32-bit floats are fine enough.
//!
//! A far offset may be in any node of a chain, or in the vertices. So each node on the way gets a
//! *pivot*: the point of its own space that becomes its new origin. Its children and vertices are
//! measured from there, which is worked out in 64 bits and leaves only small numbers.

use super::Result;
use super::context::Context;
use super::document::Document;
use super::json::Json;
use super::mesh::MeshPlan;
use crate::content::{ModelData, ModelNode};
use crate::{Bounds, Mesh, NodeProperty};
use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// No shorter offset is far.
const NEAR: f64 = 256.0;

/// Whether 32 bits are too coarse at `offset` for a model of this size.
fn is_far(offset: DVec3, size: f64) -> bool {
    let distance = offset.length();
    let least = (8192.0 * size).clamp(NEAR, 65_536.0).max(8.0 * size);
    size > 0.0 && distance.is_finite() && distance > least
}

/// Adds to `model.origin` what it takes from the nodes, clips and `geometries`.
pub(super) fn recenter(
    model: &mut ModelData,
    document: &Document<'_>,
    meshes: &[MeshPlan],
    geometries: &mut [Option<Mesh>],
    context: &Context<'_>,
) -> Result<()> {
    let box_of =
        |geometry: usize| geometries[geometry].as_ref().map_or(Bounds::EMPTY, Mesh::bounds);
    let boxes =
        meshes.iter().map(|mesh| mesh.geometries().map(box_of).fold(Bounds::EMPTY, Bounds::union));
    let boxes: Vec<Bounds> = boxes.collect();
    let is_long = |offset: Vec3| f64::from(offset.length()) > NEAR;
    if !(model.nodes.iter().any(|node| is_long(node.transform.translation))
        || boxes.iter().any(|bounds| is_long(bounds.center())))
    {
        return Ok(());
    }
    let Some(survey) = Survey::of(model, &boxes) else { return Ok(()) };

    let _scratch =
        context.memory.scratch((2 * model.nodes.len() * size_of::<DAffine3>()) as u64)?;
    let exact = document.nodes.read(context, |_, json| exact_transform(json))?;
    let local = |index: u32, node: &ModelNode| {
        exact.get(index as usize).copied().unwrap_or_else(|| widened(node))
    };
    let pinned = pinned_nodes(model);
    let (vertex_pivot, moved_meshes) = survey
        .vertex_pivot
        .and_then(|pivot| Some((pivot, move_vertices(pivot, model, &pinned, meshes, geometries)?)))
        .unwrap_or_default();

    let mut shifts = FxHashMap::default();
    let roots = (0..).zip(&model.nodes).filter(|(_, node)| node.parent.is_none());
    let roots: Vec<u32> = roots.map(|(index, _)| index).collect();
    walk(
        &model.nodes,
        &roots,
        (DAffine3::IDENTITY, survey.origin),
        |index, node, (above, from)| {
            let local = local(index, node);
            let world = above * local;
            let pivot = match node.mesh {
                Some(mesh) if moved_meshes.contains(&mesh) => vertex_pivot.as_dvec3(),
                None if !node.children.is_empty()
                    && !pinned.contains(&index)
                    && is_far(world.translation - survey.origin, survey.size) =>
                {
                    Some(world.inverse().transform_point3(survey.origin))
                        .filter(|it| it.is_finite())
                        .unwrap_or_default()
                }
                _ => DVec3::ZERO,
            };
            let shift = local.matrix3 * pivot - from;
            if shift != DVec3::ZERO {
                shifts.insert(index, (shift, local.translation + shift));
            }
            Some((world, pivot))
        },
    );
    let narrowed = |offset: DVec3| offset.as_vec3().clamp(Vec3::MIN, Vec3::MAX);
    for (&index, &(_, translation)) in &shifts {
        let node = &mut model.nodes[index as usize];
        node.transform.translation = narrowed(translation);
        if let Some(matrix) = &mut node.matrix {
            matrix.translation = node.transform.translation.into();
        }
    }
    for clip in &mut model.clips {
        let clip = Arc::get_mut(clip).expect("nothing shares a new clip");
        clip.shift_translations(|node| Some(shifts.get(&node)?.0));
    }
    model.origin += survey.origin;
    Ok(())
}

/// Where the default scene lies.
struct Survey {
    origin: DVec3,
    size: f64,
    /// The middle of a mesh whose vertices are far from its node.
    vertex_pivot: Option<Vec3>,
}

impl Survey {
    /// `None` if no offset in the scene is far.
    fn of(model: &ModelData, boxes: &[Bounds]) -> Option<Self> {
        let joints: FxHashSet<u32> =
            model.skins.iter().flat_map(|skin| &skin.joints).copied().collect();
        let (mut min, mut max) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let (mut longest_step, mut longest_reach, mut vertex_pivot) =
            (DVec3::ZERO, DVec3::ZERO, None);
        let (roots, is_longer) = (model.scenes.get(model.default_scene)?, |a: DVec3, b: DVec3| {
            a.length_squared() > b.length_squared()
        });
        walk(&model.nodes, roots, DAffine3::IDENTITY, |index, node, above| {
            let world = above * widened(node);
            let bounds = node.mesh.filter(|_| node.skin.is_none()).map(|mesh| boxes[mesh as usize]);
            let bounds = bounds.filter(|bounds| !bounds.is_empty());
            // These are often parked anywhere, and must not pull the origin away from the rest.
            let is_shown = !node.hidden && node.transform.scale != Vec3::ZERO;
            let corners = bounds.into_iter().flat_map(|bounds| bounds.corners());
            for corner in
                corners.chain(joints.contains(&index).then_some(Vec3::ZERO)).filter(|_| is_shown)
            {
                let at = world.transform_point3(corner.as_dvec3());
                (min, max) = (min.min(at), max.max(at));
            }
            if let Some(bounds) = bounds
                && let reach = world.matrix3 * bounds.center().as_dvec3()
                && is_longer(reach, longest_reach)
            {
                (longest_reach, vertex_pivot) = (reach, Some(bounds.center()));
            }
            if !node.children.is_empty() && is_longer(world.translation, longest_step) {
                longest_step = world.translation;
            }
            is_shown.then_some(world)
        });
        let (middle, size) = (min.midpoint(max), min.distance(max));
        let origin = if is_far(middle, size) { middle.round() } else { DVec3::ZERO };
        let vertex_pivot = vertex_pivot.filter(|_| is_far(longest_reach, size));
        (origin != DVec3::ZERO || vertex_pivot.is_some() || is_far(longest_step, size))
            .then_some(Self { origin, size, vertex_pivot })
    }
}

/// The nodes whose own origin has a meaning, so that they can have no pivot.
fn pinned_nodes(model: &ModelData) -> FxHashSet<u32> {
    let has_role = |node: &ModelNode| node.camera.or(node.light).or(node.skin).is_some();
    let roles = (0..).zip(&model.nodes).filter(|(_, node)| has_role(node)).map(|(index, _)| index);
    let joints = model.skins.iter().flat_map(|skin| skin.joints.iter().copied());
    let turning = model.clips.iter().flat_map(|clip| {
        clip.nodes_with(NodeProperty::Rotation).chain(clip.nodes_with(NodeProperty::Scale))
    });
    roles.chain(joints).chain(turning).collect()
}

/// Measures the geometries around `pivot` from there, and returns the meshes that they make up.
/// Does nothing if one of those has other geometry too, or is on a pinned node.
fn move_vertices(
    pivot: Vec3,
    model: &ModelData,
    pinned: &FxHashSet<u32>,
    meshes: &[MeshPlan],
    geometries: &mut [Option<Mesh>],
) -> Option<FxHashSet<u32>> {
    let is_around = |mesh: &Mesh| 2.0 * mesh.bounds().center().distance(pivot) < pivot.length();
    let mut moved = FxHashSet::default();
    for (index, mesh) in (0..).zip(meshes) {
        let parts = || mesh.geometries().filter_map(|geometry| geometries[geometry].as_ref());
        if parts().any(is_around) {
            parts().all(is_around).then(|| moved.insert(index))?;
        }
    }
    let is_moved =
        |&node: &u32| model.nodes[node as usize].mesh.is_some_and(|it| moved.contains(&it));
    if pinned.iter().any(is_moved) {
        return None;
    }
    geometries
        .iter_mut()
        .flatten()
        .filter(|mesh| is_around(mesh))
        .for_each(|mesh| mesh.translate(-pivot));
    Some(moved)
}

/// Visits parents before children, which get what their parent returned. `None` skips them.
pub(super) fn walk<T: Copy>(
    nodes: &[ModelNode],
    roots: &[u32],
    start: T,
    mut visit: impl FnMut(u32, &ModelNode, T) -> Option<T>,
) {
    let mut pending = vec![(roots, start)];
    while let Some((siblings, above)) = pending.pop() {
        let Some((&index, rest)) = siblings.split_first() else { continue };
        let node = &nodes[index as usize];
        pending.extend((!rest.is_empty()).then_some((rest, above)));
        pending.extend(visit(index, node, above).map(|own| (&node.children[..], own)));
    }
}

pub(super) fn widened(node: &ModelNode) -> DAffine3 {
    node.matrix.as_deref().copied().unwrap_or_else(|| node.transform.to_affine()).as_daffine3()
}

/// The node's transform with all the digits that the file gives.
fn exact_transform(json: &Json<'_>) -> Result<DAffine3> {
    let matrix =
        json.optional("matrix")?.map(|it| DAffine3::from_mat4(DMat4::from_cols_array(&it)));
    if let Some(matrix) = matrix.filter(|matrix| *matrix != DAffine3::IDENTITY) {
        return Ok(matrix);
    }
    let rotation = DVec4::from(json.or("rotation", [0.0_f64; 4])?).normalize_or(DVec4::W);
    Ok(DAffine3::from_scale_rotation_translation(
        json.or("scale", [1.0_f64; 3])?.into(),
        DQuat::from_vec4(rotation),
        json.or("translation", [0.0_f64; 3])?.into(),
    ))
}
