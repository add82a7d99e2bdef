//! The mesh as a surface within the unit sphere, and the way back from there.

use super::surface::{Surface, Vertex, cross, first_equals};
use super::{Candidate, Chain, Level};
use crate::{Bounds, Mesh, MeshData};
use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};
use meshoptimizer_rs::{Workspace, optimize_vertex_cache};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

/// Morph targets take turns at this many trial poses.
const MORPH_POSES: usize = 3;
pub(super) const MAX_POSES: usize = MORPH_POSES + 1;

/// How far each joint turns in the trial pose, in radians.
const TRIAL_TURN: f32 = 0.3;

pub(super) struct Original<'a> {
    mesh: &'a Mesh,
    center: Vec3,
    radius: f32,
    /// Welded, and without triangles that can never have an area.
    pub(super) surface: Surface,
    /// Of its bounds, which lie around the origin.
    pub(super) half: Vec3,
    /// The mesh's numbers for the UV sets that vertices carry.
    uv_sets: ArrayVec<usize, 2>,
    /// For each of those, the mean change in UV over a unit of length.
    pub(super) uv_densities: [f32; 2],
    /// For each trial pose, how it moves each of the mesh's vertices. Animations are not known, so
    /// these stand in for them.
    pub(super) poses: Vec<Vec<Vec3>>,
}

impl<'a> Original<'a> {
    /// `None` if it has no area.
    pub(super) fn of(mesh: &'a Mesh) -> Option<Self> {
        let (data, bounds) = (mesh.data(), mesh.bounds());
        let (center, radius) = (bounds.center(), bounds.half_extents().length());
        if !radius.is_normal() {
            return None;
        }
        let present = (0..data.uv_sets.len()).filter(|&set| data.has_uv_set(set as u32));
        let uv_sets: ArrayVec<_, 2> = present.take(2).collect();
        let vertex = |at: usize| Vertex {
            color: data.colors.get(at).copied().unwrap_or_default().into(),
            position: (data.positions[at] - center) / radius,
            normal: data.normals.get(at).map_or(Vec3::ZERO, |normal| normal.normalize_or_zero()),
            uvs: [0, 1]
                .map(|set| uv_sets.get(set).map_or(Vec2::ZERO, |&set| data.uv_sets[set][at])),
            source: at as u32,
        };
        let given = Surface {
            vertices: (0..data.positions.len()).map(vertex).collect(),
            triangles: (0..data.triangle_count())
                .map(|it| data.triangle(it).map(|it| it as u32))
                .collect(),
        };
        let poses = trial_poses(mesh, radius);
        let motions = first_equals((0..data.positions.len()).map(|vertex| {
            let mut hasher = FxHasher::default();
            poses
                .iter()
                .for_each(|pose| pose[vertex].to_array().map(f32::to_bits).hash(&mut hasher));
            hasher.finish()
        }));
        let mut surface =
            given.welded(|it| Vertex { source: motions[it.source as usize], ..*it }.bits());
        surface.triangles.retain(|[a, b, c]| a != b && b != c && c != a);
        let area = surface.area();
        let uv_densities = [0, 1].map(|set| {
            let uvs = |it| surface.corners(it).map(|corner| corner.uvs[set].extend(0.0));
            let uv_area: f32 =
                (0..surface.triangle_count()).map(|it| cross(uvs(it)).length()).sum();
            // Where a palette is read at points, any change of UV is a change of colour.
            (uv_area / 2.0 / area).sqrt().max(1e-3)
        });
        let half = bounds.half_extents() / radius;
        area.is_normal().then_some(Self {
            mesh,
            center,
            radius,
            surface,
            half,
            uv_sets,
            uv_densities,
            poses,
        })
    }

    pub(super) fn uv_set_count(&self) -> usize {
        self.uv_sets.len()
    }

    pub(super) fn has_normals(&self) -> bool {
        !self.mesh.data().normals.is_empty()
    }

    pub(super) fn has_colors(&self) -> bool {
        !self.mesh.data().colors.is_empty()
    }

    /// Where a vertex with this source may lie without leaving the boxes that culling goes by.
    pub(super) fn room_for(&self, source: u32) -> Bounds {
        let Bounds { min, max } = self.room_in_mesh(source as usize);
        Bounds { min: (min - self.center) / self.radius, max: (max - self.center) / self.radius }
    }

    fn room_in_mesh(&self, source: usize) -> Bounds {
        let (data, mut room) = (self.mesh.data(), self.mesh.bounds());
        let mut boxes = influences(self.mesh, source).map(|(_, reach, _)| reach).peekable();
        let is_unweighted = !data.joint_sets.is_empty() && boxes.peek().is_none();
        for reach in boxes.chain(is_unweighted.then(|| self.mesh.unweighted_bounds())) {
            room = Bounds { min: room.min.max(reach.min), max: room.max.min(reach.max) };
        }
        room
    }

    pub(super) fn with_levels(&self, levels: &[Candidate]) -> Chain {
        let given = self.mesh.data();
        let mut indices: Vec<_> =
            (0..given.corner_count()).map(|at| given.vertex_at(at) as u32).collect();
        let (mut described, mut added) =
            (vec![Level::exact(indices.len() as u32)], Surface::default());
        for level @ Candidate { surface, error } in levels {
            let (own, workspace) = (surface.triangles.as_flattened(), &mut Workspace::default());
            let ordered = optimize_vertex_cache(own, surface.vertices.len(), workspace);
            let ordered = ordered.as_deref().unwrap_or(own).as_chunks().0;
            added.append(&surface.with_triangles(ordered.iter().copied()));
            let last = described[described.len() - 1];
            described.push(Level {
                first_index: last.first_index + last.index_count,
                index_count: own.len() as u32,
                error: error * self.radius,
                shaded_error: last.shaded_error.max(level.shaded_error() * self.radius),
            });
        }
        let first = given.positions.len() as u32;
        indices.extend(added.triangles.as_flattened().iter().map(|vertex| first + vertex));
        let sources = (0..first).chain(added.vertices.iter().map(|vertex| vertex.source));
        let mut data = MeshData { indices, ..given.with_vertices(&Vec::from_iter(sources)) };
        for (at, vertex) in (first as usize..).zip(&added.vertices) {
            let room = self.room_in_mesh(vertex.source as usize);
            data.positions[at] =
                (vertex.position * self.radius + self.center).max(room.min).min(room.max);
            if let Some(normal) = data.normals.get_mut(at) {
                *normal = vertex.normal.normalize_or(*normal);
            }
            if let Some(color) = data.colors.get_mut(at) {
                *color = vertex.color.into();
            }
            for (&set, uv) in self.uv_sets.iter().zip(vertex.uvs) {
                data.uv_sets[set][at] = uv;
            }
        }
        Chain { data, levels: described }
    }
}

/// Each joint that moves a vertex, with its box and its weight.
fn influences(mesh: &Mesh, vertex: usize) -> impl Iterator<Item = (u16, Bounds, f32)> {
    let sets = mesh.data().joint_sets.iter();
    let all = sets
        .flat_map(move |set| set.joints[vertex].into_iter().zip(set.weights[vertex].to_array()));
    all.filter(|(_, weight)| *weight > 0.0).map(|(joint, weight)| {
        let boxes = mesh.joint_bounds();
        (joint, boxes[boxes.partition_point(|(other, _)| *other < joint)].1, weight)
    })
}

/// One in which each joint turns about an axis of its own, and some with morph targets in full.
fn trial_poses(mesh: &Mesh, radius: f32) -> Vec<Vec<Vec3>> {
    let data = mesh.data();
    let moving = Vec::from_iter(data.morph_targets.iter().filter(|it| !it.positions.is_empty()));
    let mut poses = vec![vec![Vec3::ZERO; data.positions.len()]; moving.len().min(MORPH_POSES)];
    for (turn, target) in moving.iter().enumerate() {
        for (at, delta) in target.positions.iter().enumerate() {
            let vertex = target.vertices.get(at).map_or(at, |&vertex| vertex as usize);
            poses[turn % MORPH_POSES][vertex] += delta / radius;
        }
    }
    if mesh.joint_count() > 0 {
        let moved = |(vertex, position): (usize, &Vec3)| {
            let (mut sum, mut weights) = (Vec3::ZERO, f32::MIN_POSITIVE);
            for (joint, reach, weight) in influences(mesh, vertex) {
                let scattered = (Vec3::new(0.819, 0.671, 0.55) * f32::from(joint)).fract();
                let axis = (scattered - 0.5).normalize_or(Vec3::X);
                sum += axis.cross(position - reach.center()) * weight;
                weights += weight;
            }
            sum / weights * TRIAL_TURN / radius
        };
        poses.push(data.positions.iter().enumerate().map(moved).collect());
    }
    poses
}
