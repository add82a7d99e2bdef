//! The outermost points of a shape, for framing it more tightly than its box allows.

use crate::Bounds;
use glam::{Vec2, Vec3};

/// Points are thinned out in at least this many columns along each of two axes.
const COLUMNS: f32 = 64.0;
/// How many points there may be before that.
const MOST_POINTS: usize = 1 << 16;

/// Points whose convex hull is that of a shape, to within a 64th of its size along each axis.
///
/// [`DrawList::hull`](crate::DrawList::hull) gives that of a scene. Extend it with the points of
/// other poses to frame a motion.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hull {
    points: Vec<Vec3>,
    bounds: Bounds,
}

impl Hull {
    /// The points, in no particular order. Some may lie inside.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// The box around all that was added.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Keeps the two ends of each column along the longest axis. Columns lie on a grid of powers
    /// of two, so thinning again adds nothing to the error.
    pub(crate) fn thin(&mut self) {
        let Bounds { min, max } = self.bounds;
        let size = self.bounds.half_extents();
        if self.points.len() <= (COLUMNS * COLUMNS) as usize {
            return;
        }
        let along = size.max_position();
        let across = |point: Vec3| Vec2::new(point[(along + 1) % 3], point[(along + 2) % 3]);
        let width = (across(size) * (2.0 / COLUMNS)).max(Vec2::splat(1e-30));
        // Without its mantissa, a float is the power of two below it.
        let density = width.map(|it| f32::from_bits(it.to_bits() & 0x7f80_0000)).recip().as_dvec2();
        let first = (across(min).as_dvec2() * density).floor();
        let column = |point: Vec3| (across(point).as_dvec2() * density - first).as_uvec2();
        let count = column(max) + 1;
        let mut ends: Vec<Option<[Vec3; 2]>> = vec![None; count.element_product() as usize];
        for point in self.points.drain(..) {
            let at = column(point);
            let [low, high] = ends[(at.y * count.x + at.x) as usize].get_or_insert([point; 2]);
            if point[along] < low[along] {
                *low = point;
            } else if point[along] > high[along] {
                *high = point;
            }
        }
        self.points.extend(ends.into_iter().flatten().flatten());
    }
}

/// Points that are not finite are left out.
impl Extend<Vec3> for Hull {
    fn extend<I: IntoIterator<Item = Vec3>>(&mut self, points: I) {
        for point in points.into_iter().filter(|point| point.is_finite()) {
            self.bounds = self.bounds.union(Bounds { min: point, max: point });
            self.points.push(point);
            if self.points.len() > MOST_POINTS {
                self.thin();
            }
        }
    }
}

impl FromIterator<Vec3> for Hull {
    fn from_iter<I: IntoIterator<Item = Vec3>>(points: I) -> Self {
        let mut hull = Self::default();
        hull.extend(points);
        hull.thin();
        hull
    }
}
