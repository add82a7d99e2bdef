//! Wide lines and points as triangles, whose corners the vertex shader moves out by pixels. Devices
//! may lack wide lines, and differ in how they end them.

use crate::MeshData;
use glam::{Vec2, Vec3};
use std::f32::consts::PI;

/// What a wide mesh's vertices have besides its own attributes, as `vertex.wesl` names them.
#[derive(Default)]
pub(super) struct Strokes {
    pub(super) other_ends: Vec<Vec3>,
    pub(super) corners: Vec<Vec2>,
}

/// The corners at each round end: enough to stay within a fifth of a pixel of a circle.
fn corners_at_an_end(width: f32) -> usize {
    ((1.76 * width.sqrt()).ceil() as usize).max(2)
}

/// How many vertices and indices [`widen`] makes, if the mesh has a width.
pub(super) fn widened_counts(data: &MeshData) -> Option<(usize, usize)> {
    let (corners, count) =
        (2 * corners_at_an_end(data.width?), data.corner_count() / data.topology.corners());
    Some((corners * count, 3 * (corners - 2) * count))
}

/// Each line or point as a convex polygon with a half circle at each end, if the mesh has a width.
pub(super) fn widen(data: &MeshData) -> Option<(MeshData, Strokes)> {
    let (width, ends) = (data.width?, data.topology.corners());
    let count = corners_at_an_end(width);
    // The polygon's sides, not its corners, touch the circle, so a line has its exact width. That
    // puts no corner on the axis across the line, and leaves each a sign to tell its end by.
    let step = PI / count as f32;
    let radius = 0.5 * width / (0.5 * step).cos();
    let half_circle =
        (0..count).map(|at| radius * Vec2::from_angle((at as f32 + 0.5) * step - 0.5 * PI));
    let (mut chosen, mut indices) = (Vec::new(), Vec::new());
    let mut strokes = Strokes { other_ends: Vec::new(), corners: Vec::new() };
    for first in (0..data.corner_count()).step_by(ends) {
        let (a, b, start) = (
            data.vertex_at(first) as u32,
            data.vertex_at(first + ends - 1) as u32,
            chosen.len() as u32,
        );
        for (end, other, side) in [(a, b, 1.0), (b, a, -1.0)] {
            chosen.extend(std::iter::repeat_n(end, count));
            strokes.other_ends.extend(std::iter::repeat_n(data.positions[other as usize], count));
            strokes.corners.extend(half_circle.clone().map(|it| Vec2::new(side * it.x, it.y)));
        }
        indices.extend((start + 2..chosen.len() as u32).flat_map(|at| [start, at - 1, at]));
    }
    Some((MeshData { indices, ..data.with_vertices(&chosen) }, strokes))
}
