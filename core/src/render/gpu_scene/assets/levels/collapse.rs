//! Fewer triangles by collapsing edges, with meshoptimizer's quadrics.

use super::original::{MAX_POSES, Original};
use super::surface::{Surface, Vertex};
use arrayvec::ArrayVec;
use glam::Vec3;
use meshoptimizer_rs::{AttributesMut, PositionsMut, SimplifyOptions, SimplifySettings};
use meshoptimizer_rs::{VertexFlags, Workspace, simplify_with_update};

/// Quadrics do not last from one call to the next, so a level starts from one that has this many
/// times its triangles, or this many more than twice as many.
const HEADROOM: usize = 8;
const MAX_HEADROOM: usize = 1 << 15;

const NORMAL_WEIGHT: f32 = 0.5;
const COLOR_WEIGHT: f32 = 1.0;

/// What becomes of the edges where UVs jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Seams {
    Kept,
    /// UVs are ignored, and must be fitted afterwards.
    Crossed,
}

pub(super) struct Collapser<'a> {
    original: &'a Original<'a>,
    seams: Seams,
    body: &'a Surface,
    area: f32,
    /// From fine to coarse.
    made: Vec<Surface>,
}

impl<'a> Collapser<'a> {
    pub(super) fn new(original: &'a Original<'a>, body: &'a Surface, seams: Seams) -> Self {
        Self { original, seams, body, area: body.area(), made: Vec::new() }
    }

    /// May have more triangles than `target`, where the surface allows no fewer.
    pub(super) fn collapse_to(&mut self, target: usize) -> Option<Surface> {
        if self.body.triangle_count() <= target {
            return Some(self.body.clone());
        }
        let enough = (HEADROOM * target).min(2 * target + MAX_HEADROOM);
        let roomy = self.made.iter().rposition(|it| it.triangle_count() >= enough);
        self.made.drain(..roomy.unwrap_or(0));
        let start = if roomy.is_some() { &self.made[0] } else { self.body };
        let mut surface = self.collapse(start, target, SimplifyOptions::EMPTY)?;
        // Only as a last resort, since it may take the whole mesh for a small part.
        if 2 * surface.triangle_count() > 3 * target {
            let pruned = self.collapse(start, target, SimplifyOptions::PRUNE);
            surface = pruned.filter(|it| 2 * it.triangle_count() >= target).unwrap_or(surface);
        }
        self.made.push(surface.clone());
        Some(surface)
    }

    fn collapse(
        &self,
        start: &Surface,
        target: usize,
        options: SimplifyOptions,
    ) -> Option<Surface> {
        let original = self.original;
        // The library multiplies an attribute's error by the size of its triangles. That is right
        // for shading, and is undone for what is a length already.
        let per_length = (target as f32 / self.area).sqrt();
        let uv_weights = [0, 1].map(|set| match self.seams {
            Seams::Kept if set < original.uv_set_count() => per_length / original.uv_densities[set],
            _ => 0.0,
        });
        let mut weights = ArrayVec::<f32, { 11 + 3 * MAX_POSES }>::new();
        weights.extend([if original.has_normals() { NORMAL_WEIGHT } else { 0.0 }; 3]);
        weights.extend([if original.has_colors() { COLOR_WEIGHT } else { 0.0 }; 4]);
        weights.extend(uv_weights.into_iter().flat_map(|weight| [weight; 2]));
        weights.extend(original.poses.iter().flat_map(|_| [per_length; 3]));

        let (count, width) = (start.vertices.len(), weights.len());
        let mut attributes = Vec::with_capacity(count * width);
        for Vertex { normal, color, uvs, source, .. } in &start.vertices {
            attributes.extend(normal.to_array().into_iter().chain(*color));
            attributes.extend(uvs.iter().flat_map(|uv| uv.to_array()));
            attributes.extend(original.poses.iter().flat_map(|it| it[*source as usize].to_array()));
        }
        let mut positions = Vec::from_iter(start.vertices.iter().map(|it| it.position.to_array()));
        let mut triangles = start.triangles.clone();
        let flags = (self.seams == Seams::Kept).then(|| seam_flags(start));
        let options = options | SimplifyOptions::PERMISSIVE;
        let result = simplify_with_update(
            triangles.as_flattened_mut(),
            &mut PositionsMut::from_packed(&mut positions),
            Some(
                &mut AttributesMut::from_interleaved(&mut attributes, count, width, width, 0)
                    .ok()?,
            ),
            &weights,
            flags.as_deref(),
            SimplifySettings { target_index_count: 3 * target, target_error: 1e6, options },
            &mut Workspace::default(),
        );
        triangles.truncate(result.ok()?.index_count / 3);

        let solved = start.vertices.iter().zip(positions).zip(attributes.chunks(width));
        let vertices = solved.map(|((vertex, position), solved)| Vertex {
            position: position.into(),
            normal: Vec3::from_slice(solved).normalize_or(vertex.normal),
            color: std::array::from_fn(|at| solved[3 + at].clamp(0.0, vertex.color[at].max(1.0))),
            uvs: [7, 9].map(|at| glam::Vec2::from_slice(&solved[at..])),
            source: vertex.source,
        });
        Some(
            Surface { vertices: vertices.collect(), triangles: Vec::new() }
                .with_triangles(triangles),
        )
    }
}

fn seam_flags(surface: &Surface) -> Vec<VertexFlags> {
    let firsts = surface.places().into_iter().map(|first| &surface.vertices[first as usize]);
    let flag = |(vertex, first): (&Vertex, &Vertex)| match vertex.uvs == first.uvs {
        true => VertexFlags::EMPTY,
        false => VertexFlags::PROTECT,
    };
    surface.vertices.iter().zip(firsts).map(flag).collect()
}
