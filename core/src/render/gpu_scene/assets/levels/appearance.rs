//! Fits a level's UVs, normals and colours to what the original shows in the same pixels.

use super::original::Original;
use super::pictures::{Hit, Pictures};
use super::surface::{Surface, Uvs, Vertex, cross};
use glam::{Quat, Vec2, Vec3, Vec4};

/// How many of the original's triangles are tried as the source of one triangle's UVs, and at how
/// many of its pixels.
const ANCHORS: usize = 6;
const WITNESSES: usize = 24;

/// More than about this many for each triangle are passed over.
const PIXELS_PER_TRIANGLE: usize = 128;

const FITTING_ROUNDS: usize = 2;

/// A normal that is off by a radian counts as much as the whole triangle being misplaced by this
/// share of its size.
const NORMAL_WEIGHT: f32 = 0.5;

/// A pixel that shows both surfaces.
struct Sample {
    level: Hit,
    /// What the original has there, and on which triangle.
    wanted: Vertex,
    original_triangle: u32,
}

/// Fits the first `fitted` triangles, and returns the root mean square of what is left, as a
/// length: how far textures have slid, and how large the patches are that are shaded differently.
pub(super) fn fit(
    level: &mut Surface,
    fitted: usize,
    original: &Original<'_>,
    (wanted, own): (&Pictures, &Pictures),
    distance: f32,
) -> f32 {
    let pairs = wanted.pairs(own).filter(|(_, hit)| (hit.triangle as usize) < fitted);
    // At an outline, one may show something far behind what the other does.
    let pairs = pairs
        .filter(|(wanted, own)| (wanted.nearness - own.nearness).abs() <= 3.0 * distance + 1e-4);
    let sample = |(hit, level): (Hit, Hit)| Sample {
        level,
        wanted: hit.point_on(&original.surface),
        original_triangle: hit.triangle,
    };
    let stride = (own.pixel_count() / (PIXELS_PER_TRIANGLE * fitted.max(1))) | 1;
    let samples = Vec::from_iter(pairs.step_by(stride).map(sample));
    let sizes = Vec::from_iter((0..fitted).map(|triangle| level.area_of(triangle).sqrt()));
    if original.uv_set_count() > 0 {
        choose_charts(level, original, &samples, &sizes);
    }
    (0..FITTING_ROUNDS).for_each(|_| refine(level, original, &samples, &sizes));

    let squared_error = |Sample { level: hit, wanted, original_triangle }: &Sample| {
        let (own, size) = (hit.point_on(level), sizes[hit.triangle as usize]);
        let face = |surface: &Surface, triangle: u32| cross(surface.positions(triangle as usize));
        let [a, b] = match original.has_normals() {
            true => [own.normal, wanted.normal],
            false => [face(level, hit.triangle), face(&original.surface, *original_triangle)],
        };
        let turn = NORMAL_WEIGHT * a.normalize_or_zero().distance(b.normalize_or_zero());
        let tint = (Vec4::from(own.color) - Vec4::from(wanted.color)).abs().max_element();
        f64::from(slide(original, own.uvs, wanted.uvs).max(size * turn.max(tint)).min(size).powi(2))
    };
    let mean = samples.iter().map(squared_error).sum::<f64>() / samples.len().max(1) as f64;
    mean.sqrt() as f32
}

/// How far apart on the surface two points with these UVs would be.
#[inline]
fn slide(original: &Original<'_>, a: Uvs, b: Uvs) -> f32 {
    let squared = |set: usize| a[set].distance_squared(b[set]) / original.uv_densities[set].powi(2);
    squared(0).max(squared(1)).sqrt()
}

/// A triangle whose corners come from different charts would show all of the atlas between them, at
/// too coarse a mip level. It gets corners of its own, which continue the chart that fits it best.
fn choose_charts(level: &mut Surface, original: &Original<'_>, samples: &[Sample], sizes: &[f32]) {
    let mut order = Vec::from_iter(samples.iter().map(|sample| (sample.level.triangle, sample)));
    order.sort_by_key(|(triangle, _)| *triangle);
    for seen in order.chunk_by(|a, b| a.0 == b.0) {
        let (triangle, size) = (seen[0].0 as usize, sizes[seen[0].0 as usize]);
        let some = |count: usize| seen.iter().step_by(seen.len().div_ceil(count)).map(|it| it.1);
        let misfit = |[a, b, c]: &[Vertex; 3]| {
            let at = |Vec3 { x, y, z }| {
                [0, 1].map(|set| a.uvs[set] * x + b.uvs[set] * y + c.uvs[set] * z)
            };
            let slides =
                some(WITNESSES).map(|it| slide(original, at(it.level.weights()), it.wanted.uvs));
            slides.map(|slide| slide.min(size)).sum::<f32>() / some(WITNESSES).len() as f32
        };
        let corners = level.corners(triangle).map(|corner| *corner);
        let own = misfit(&corners);
        if own < 0.25 * size {
            continue;
        }
        let options =
            some(ANCHORS).filter_map(|anchor| continued(&corners, original, anchor, size));
        let best = options.map(|it| (misfit(&it), it)).min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, best)) = best.filter(|(misfit, _)| *misfit < own) {
            for (index, corner) in level.triangles[triangle].iter_mut().zip(best) {
                if corner.uvs != level.vertices[*index as usize].uvs {
                    *index = level.vertices.len() as u32;
                    level.vertices.push(corner);
                }
            }
        }
    }
}

/// The corners with the UVs of the anchor's triangle, turned into their plane and extended. One
/// that nearly has those already stays as it is, and so shared.
fn continued(
    corners: &[Vertex; 3],
    original: &Original<'_>,
    anchor: &Sample,
    size: f32,
) -> Option<[Vertex; 3]> {
    let [a, b, c] = original.surface.corners(anchor.original_triangle as usize);
    let (first, second) = (b.position - a.position, c.position - a.position);
    let (normal, positions) = (first.cross(second), corners.map(|corner| corner.position));
    let turn = Quat::from_rotation_arc(cross(positions).try_normalize()?, normal.try_normalize()?);
    let origin =
        glam::Mat3::from_cols(positions[0], positions[1], positions[2]) * anchor.level.weights();
    Some(corners.map(|corner| {
        let offset = turn * (corner.position - origin);
        let along = Vec2::new(offset.cross(second).dot(normal), first.cross(offset).dot(normal))
            / normal.length_squared();
        let uvs = [0, 1].map(|set| {
            anchor.wanted.uvs[set]
                + (b.uvs[set] - a.uvs[set]) * along.x
                + (c.uvs[set] - a.uvs[set]) * along.y
        });
        if slide(original, uvs, corner.uvs) < 0.25 * size {
            corner
        } else {
            Vertex { uvs, ..corner }
        }
    }))
}

/// What the samples around a vertex ask of it, by their weights.
#[derive(Clone, Copy, Default)]
struct Pull {
    color: Vec4,
    normal: Vec3,
    weight: f32,
    uvs: Uvs,
    uv_weight: f32,
}

/// One round of Jacobi's method for the least squares. UVs heed only samples of their own chart.
fn refine(level: &mut Surface, original: &Original<'_>, samples: &[Sample], sizes: &[f32]) {
    let mut pulls = vec![Pull::default(); level.vertices.len()];
    for Sample { level: hit, wanted, .. } in samples {
        let (own, triangle) = (hit.point_on(level), hit.triangle as usize);
        let color = Vec4::from(wanted.color) - Vec4::from(own.color);
        let normal = wanted.normal.normalize_or_zero() - own.normal.normalize_or_zero();
        let is_in_chart = slide(original, own.uvs, wanted.uvs) < 0.5 * sizes[triangle];
        for (vertex, weight) in level.triangles[triangle].into_iter().zip(hit.weights().to_array())
        {
            let pull = &mut pulls[vertex as usize];
            pull.color += color * weight;
            pull.normal += normal * weight;
            pull.weight += weight;
            if is_in_chart {
                (0..2).for_each(|set| pull.uvs[set] += (wanted.uvs[set] - own.uvs[set]) * weight);
                pull.uv_weight += weight;
            }
        }
    }
    // A vertex that few pixels show keeps most of what it has.
    for (vertex, pull) in level.vertices.iter_mut().zip(pulls) {
        let (color, share) = (Vec4::from(vertex.color), 1.0 / (pull.weight + 2.0));
        vertex.color =
            (color + pull.color * share).min(color.max(Vec4::ONE)).max(Vec4::ZERO).into();
        vertex.normal = (vertex.normal + pull.normal * share).normalize_or_zero();
        (0..2).for_each(|set| vertex.uvs[set] += pull.uvs[set] / (pull.uv_weight + 2.0));
    }
}
