//! Gives a level the area of the original's silhouettes. Simplifying cuts corners and drops small
//! parts, and though that is under a pixel for each object, it adds up over a crowd of them.

use super::original::Original;
use super::pictures::{DIRECTIONS, Pictures};
use super::surface::{Surface, cross};
use glam::Vec3;

/// A mean area that is off by no more than this share is left alone.
const CLOSE: f32 = 0.002;
/// A level that stays further off than this is given up.
const TOO_FAR: f32 = 0.02;
const MAX_TRIALS: usize = 6;

/// A level whose area is off by a tenth from single directions has an error of its own size, and so
/// is drawn only where it is smaller than a pixel.
const UNEVENNESS: f32 = 100.0;

/// Moves the corners of `surface` out or in. Returns its pictures, and the error of what single
/// directions still lack or exceed.
pub(super) fn match_area(
    surface: &mut Surface,
    original: &Original<'_>,
    wanted: &Pictures,
) -> Option<(Pictures, f32)> {
    let reach = (surface.area() / surface.triangle_count() as f32).sqrt();
    let (start, directions) =
        (Vec::from_iter(surface.vertices.iter().map(|it| it.position)), outwards(surface));
    let rooms = rooms(surface, original);
    let mut moved_by = |offset: f32| {
        for (at, vertex) in surface.vertices.iter_mut().enumerate() {
            vertex.position =
                (start[at] + directions[at] * offset).max(rooms[at].min).min(rooms[at].max);
        }
        let pictures = Pictures::of(surface, wanted.frame);
        (pictures.area() / wanted.area() - 1.0, pictures)
    };
    let (mut excess, mut pictures) = moved_by(0.0);
    // The secant method, from the slope that a sphere would have.
    let (mut offset, mut slope) = (0.0, 2.0 / (wanted.area() / std::f32::consts::PI).sqrt());
    for _ in 0..MAX_TRIALS {
        if excess.abs() <= CLOSE || !(excess / slope).is_finite() {
            break;
        }
        let next = (offset - excess / slope).clamp(-reach, reach);
        if next == offset {
            break;
        }
        let before = excess;
        (excess, pictures) = moved_by(next);
        slope = ((excess - before) / (next - offset)).max(slope / 4.0);
        offset = next;
    }
    let differences = pictures.areas.iter().zip(wanted.areas).map(|(own, wanted)| own - wanted);
    let variance =
        differences.map(|it| (it / wanted.area()).powi(2)).sum::<f32>() / DIRECTIONS as f32;
    let error = UNEVENNESS * variance * wanted.area().sqrt();
    // Beyond the mesh's radius it barely grows, so that specks get a cheap level after all.
    (excess.abs() <= TOO_FAR).then(|| (pictures, error.min(error.sqrt().sqrt())))
}

/// Where each vertex may go. Those at one place go together, or the surface would crack.
fn rooms(surface: &Surface, original: &Original<'_>) -> Vec<crate::Bounds> {
    let mut rooms = Vec::from_iter(surface.vertices.iter().map(|it| original.room_for(it.source)));
    let places = surface.places();
    for (vertex, &place) in places.iter().enumerate() {
        let (own, shared) = (rooms[vertex], &mut rooms[place as usize]);
        (shared.min, shared.max) = (shared.min.max(own.min), shared.max.min(own.max));
    }
    places.iter().map(|&place| rooms[place as usize]).collect()
}

/// For each vertex, the way in which the surface's area grows fastest. It has length 1 at sharp
/// corners and borders, and 0 where the surface is flat.
fn outwards(surface: &Surface) -> Vec<Vec3> {
    let places = surface.places();
    let mut sums = vec![(Vec3::ZERO, 0.0); places.len()];
    for (triangle, vertices) in surface.triangles.iter().enumerate() {
        let corners = surface.positions(triangle);
        let normal = cross(corners).normalize_or_zero();
        for (corner, &vertex) in vertices.iter().enumerate() {
            let opposite = corners[(corner + 2) % 3] - corners[(corner + 1) % 3];
            let (gradient, rim) = &mut sums[places[vertex as usize] as usize];
            *gradient += normal.cross(opposite);
            *rim += opposite.length();
        }
    }
    let direction = |&place: &u32| {
        let (gradient, rim) = sums[place as usize];
        gradient / gradient.length().max(0.1 * rim).max(f32::MIN_POSITIVE)
    };
    places.iter().map(direction).collect()
}
