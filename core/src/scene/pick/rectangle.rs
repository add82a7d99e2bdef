//! The nodes in a rectangle of pixels, found by clipping triangles to its frustum.

use super::PickOptions;
use super::candidate::Candidate;
use crate::pixels::Projector;
use crate::{Bounds, Camera, DrawList, Extent, NodeId};
use arrayvec::ArrayVec;
use glam::{DAffine3, DMat4, DVec3, DVec4, Vec2};

/// A rectangle grows by this many pixels, so that one with no width or height still touches things.
const SLACK: f64 = 1e-4;

/// How much of a node a rectangle must hold to select it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Containment {
    /// Any part of any of its triangles.
    Touching,
    /// All of its triangles. Its children do not count.
    Inside,
}

impl DrawList<'_> {
    /// The nodes that `camera` has in the rectangle between two pixels, which may be any opposite
    /// corners. Each comes once, and they are sorted. The picture's edges and the near and far
    /// planes limit the rectangle.
    ///
    /// It is exact to the triangle, and goes right through the scene: what is behind something
    /// else, turned away or transparent counts too. Hidden nodes, released meshes, lines and points
    /// do not.
    ///
    /// A filter of [hits](PickOptions::hits) is asked about the corners of the pieces into which the
    /// rectangle cuts each triangle. A piece with no accepted corner counts as cut away, which is
    /// exact for a filter that keeps one side of a plane.
    pub fn pick_rectangle(
        &self,
        camera: &Camera,
        extent: Extent,
        corners: [Vec2; 2],
        containment: Containment,
        options: &PickOptions<'_>,
    ) -> Vec<NodeId> {
        let Some(projector) = Projector::new(camera, extent) else { return Vec::new() };
        let Some(frustum) = Frustum::new(&projector, extent, corners) else { return Vec::new() };
        let selection = Selection { projector, frustum, options };
        let (placements, mut nodes) = (self.placements(), Vec::new());
        let is_enclosed = |node_index| selection.frustum.holds(placements.boxes.get(node_index));
        let visit = |node_index| {
            let touches = |it: &Candidate<'_>| {
                if is_enclosed(node_index) { selection.shows(it) } else { selection.touches(it) }
            };
            nodes.extend(
                self.candidate(node_index, camera.rotation(), options)
                    .filter(touches)
                    .map(|it| it.node),
            );
            0.0
        };
        let meets = |bounds| selection.frustum.may_touch(bounds).then_some(0.0);
        placements.boxes.search(0.0, meets, visit);
        nodes.sort_unstable();
        nodes.dedup();
        if containment == Containment::Inside {
            let scene = self.scene();
            nodes.retain(|node| {
                let parts = scene.child_indices(node.0.index).take_while(|&it| scene.is_part(it));
                let drawables = std::iter::once(node.0.index).chain(parts);
                let doubtful = drawables.filter(|&node_index| !is_enclosed(node_index));
                let mut candidates =
                    doubtful.filter_map(|it| self.candidate(it, camera.rotation(), options));
                !candidates.any(|it| selection.sticks_out(&it))
            });
        }
        nodes
    }
}

struct Selection<'a> {
    projector: Projector,
    frustum: Frustum,
    options: &'a PickOptions<'a>,
}

impl Selection<'_> {
    fn touches(&self, candidate: &Candidate<'_>) -> bool {
        let frustum = self.frustum.before(&candidate.to_world);
        let test = |triangle| {
            let corners = candidate.corners(triangle);
            let mut piece = Polygon::from_iter(DVec3::AXES);
            frustum.0.iter().for_each(|plane| clip(&mut piece, offsets(*plane, corners)));
            self.counts(candidate, triangle, &piece)
        };
        if !candidate.is_rigid() {
            return candidate.triangles().any(test);
        }
        frustum.may_touch(candidate.mesh.bounds())
            && candidate.mesh.bvh().any(|bounds| frustum.may_touch(bounds), test)
    }

    /// Whether any of it is left by the filter. The first triangle nearly always settles that.
    fn shows(&self, candidate: &Candidate<'_>) -> bool {
        candidate.triangles().any(|triangle| self.counts(candidate, triangle, &DVec3::AXES))
    }

    fn sticks_out(&self, candidate: &Candidate<'_>) -> bool {
        let frustum = self.frustum.before(&candidate.to_world);
        let test = |triangle| {
            let corners = candidate.corners(triangle);
            let beyond = frustum.0.iter().map(|plane| -offsets(*plane, corners));
            beyond.filter(|offsets| offsets.max_element() > 0.0).any(|offsets| {
                let mut piece = Polygon::from_iter(DVec3::AXES);
                clip(&mut piece, offsets);
                self.counts(candidate, triangle, &piece)
            })
        };
        if !candidate.is_rigid() {
            return candidate.triangles().any(test);
        }
        !frustum.holds(candidate.mesh.bounds())
            && candidate.mesh.bvh().any(|bounds| !frustum.holds(bounds), test)
    }

    /// Whether this piece of a triangle is there at all.
    fn counts(&self, candidate: &Candidate<'_>, triangle: u32, piece: &[DVec3]) -> bool {
        if piece.is_empty() || !self.options.filters_hits() {
            return !piece.is_empty() && candidate.area_normal(triangle) != DVec3::ZERO;
        }
        let Projector { eye, rotation, volume, .. } = self.projector;
        let sight = |at: DVec3| {
            (if volume.perspective { at - eye } else { rotation * DVec3::NEG_Z }, at.distance(eye))
        };
        let mut hits = piece.iter().filter_map(|&it| candidate.hit(triangle, it, sight));
        hits.any(|hit| self.options.accepts_hit(&hit, candidate.appearance))
    }
}

/// Planes, each positive on the inside.
struct Frustum(ArrayVec<DVec4, 6>);

impl Frustum {
    /// In world space. `None` if a corner is a NaN, or the rectangle lies outside the picture.
    fn new(projector: &Projector, extent: Extent, [a, b]: [Vec2; 2]) -> Option<Self> {
        let (min, max) = (a.min(b).max(Vec2::ZERO), a.max(b).min(extent.as_vec2()));
        if a.is_nan() || b.is_nan() || min.cmpgt(max).any() {
            return None;
        }
        let top_left = projector.to_image_plane(min.as_dvec2() - SLACK);
        let bottom_right = projector.to_image_plane(max.as_dvec2() + SLACK);
        let Projector { eye, rotation, volume, .. } = *projector;
        let (x, y, depth, one) = (DVec4::X, DVec4::Y, DVec4::NEG_Z, DVec4::W);
        let spread = if volume.perspective { depth } else { one };
        let in_view = [
            x - spread * top_left.x,
            spread * bottom_right.x - x,
            y - spread * bottom_right.y,
            spread * top_left.y - y,
            depth - one * f64::from(volume.near),
        ];
        let far = volume.far.is_finite().then(|| one * f64::from(volume.far) - depth);
        let to_view = DAffine3::from_rotation_translation(rotation, eye).inverse();
        Some(Self(in_view.into_iter().chain(far).collect()).before(&to_view))
    }

    /// The same for points that `transform` has yet to move.
    fn before(&self, transform: &DAffine3) -> Self {
        let transposed = DMat4::from(*transform).transpose();
        Self(self.0.iter().map(|plane| transposed * *plane).collect())
    }

    fn may_touch(&self, bounds: Bounds) -> bool {
        self.0.iter().all(|plane| furthest(*plane, bounds) >= 0.0)
    }

    fn holds(&self, bounds: Bounds) -> bool {
        bounds.is_empty() || self.0.iter().all(|plane| furthest(-*plane, bounds) <= 0.0)
    }
}

/// The greatest offset from `plane` in the box.
fn furthest(plane: DVec4, bounds: Bounds) -> f64 {
    let is_rising = plane.truncate().cmpgt(DVec3::ZERO);
    plane.dot(DVec3::select(is_rising, bounds.max.as_dvec3(), bounds.min.as_dvec3()).extend(1.0))
}

fn offsets(plane: DVec4, corners: [DVec3; 3]) -> DVec3 {
    corners.map(|corner| plane.dot(corner.extend(1.0))).into()
}

/// A convex piece of a triangle, as barycentrics. Each of six planes can add one corner.
type Polygon = ArrayVec<DVec3, 9>;

/// Keeps the part of `polygon` inside a plane, from which the triangle's corners have these `offsets`:
/// Sutherland and Hodgman, "Reentrant Polygon Clipping" (1974).
fn clip(polygon: &mut Polygon, offsets: DVec3) {
    if offsets.min_element() >= 0.0 {
        return;
    }
    let mut kept = Polygon::new();
    for (index, &from) in polygon.iter().enumerate() {
        let to = polygon[(index + 1) % polygon.len()];
        let (here, there) = (from.dot(offsets), to.dot(offsets));
        // Only rounding can make more corners than there is room for, and those coincide.
        if here >= 0.0 {
            _ = kept.try_push(from);
        }
        if here * there < 0.0 {
            _ = kept.try_push(from.lerp(to, here / (here - there)));
        }
    }
    *polygon = kept;
}
