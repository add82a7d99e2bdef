//! Small parallel pictures of a surface from all around. Those of two surfaces line up
//! pixel by pixel, which pairs the points that a viewer would take for each other.

use super::surface::{Surface, Vertex};
use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles};

pub(super) const DIRECTIONS: usize = 20;

/// What a pixel shows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    pub(super) triangle: u32,
    /// The barycentric weights of the second and third corner.
    weights: Vec2,
    pub(super) nearness: f32,
}

impl Hit {
    const NOTHING: Self = Self { triangle: u32::MAX, weights: Vec2::ZERO, nearness: f32::MIN };

    fn is_something(&self) -> bool {
        self.triangle != u32::MAX
    }

    #[inline]
    pub(super) fn weights(&self) -> Vec3 {
        Vec3::new(1.0 - self.weights.x - self.weights.y, self.weights.x, self.weights.y)
    }

    #[inline]
    pub(super) fn point_on(&self, surface: &Surface) -> Vertex {
        surface.point(self.triangle as usize, self.weights())
    }
}

/// What pictures must share to line up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    /// Of the box around the origin that each picture holds.
    pub(super) half: Vec3,
    /// In pixels.
    pub(super) side: usize,
    pub(super) shows_back_faces: bool,
}

pub(super) struct Pictures {
    pub(super) frame: Frame,
    pixels: Vec<Hit>,
    /// By direction, the area of one pixel, and of all that show something.
    pixel_areas: [f32; DIRECTIONS],
    pub(super) areas: [f32; DIRECTIONS],
}

impl Pictures {
    /// Enough to see most of so many triangles several times.
    pub(super) fn side_for(triangles: usize) -> usize {
        (2 * triangles.isqrt()).next_power_of_two().clamp(32, 128)
    }

    pub(super) fn of(surface: &Surface, frame: Frame) -> Self {
        let Frame { half, side, .. } = frame;
        let mut pixels = vec![Hit::NOTHING; DIRECTIONS * side * side];
        let (mut pixel_areas, mut areas) = ([0.0; DIRECTIONS], [0.0; DIRECTIONS]);
        let mut projected = Vec::new();
        for (direction, picture) in pixels.chunks_mut(side * side).enumerate() {
            let axes = axes(direction, half);
            let pixel = ((axes.abs() * half).xy() * 2.0 / side as f32).max(Vec2::splat(1e-9));
            let to_pixels = Mat3A::from_diagonal(pixel.recip().extend(1.0)) * axes;
            // Whole numbers are then the middles of pixels.
            let middle = Vec3A::new(1.0, 1.0, 0.0) * (side - 1) as f32 / 2.0;
            projected.clear();
            projected.extend(
                surface.vertices.iter().map(|it| to_pixels * Vec3A::from(it.position) + middle),
            );
            for (triangle, &[a, b, c]) in (0..).zip(&surface.triangles) {
                let corners = [projected[a as usize], projected[b as usize], projected[c as usize]];
                rasterize(triangle, corners, picture, &frame);
            }
            pixel_areas[direction] = pixel.element_product();
            let covered = picture.iter().filter(|hit| hit.is_something()).count();
            areas[direction] = covered as f32 * pixel_areas[direction];
        }
        Self { frame, pixels, pixel_areas, areas }
    }

    pub(super) fn pixel_count(&self) -> usize {
        self.pixels.len()
    }

    /// The mean area of its silhouettes.
    pub(super) fn area(&self) -> f32 {
        self.areas.iter().sum::<f32>() / DIRECTIONS as f32
    }

    /// Each pixel that shows something, with its area.
    pub(super) fn hits(&self) -> impl Iterator<Item = (Hit, f32)> {
        let pictures = self.pixels.chunks(self.frame.side.pow(2)).zip(self.pixel_areas);
        pictures.flat_map(|(hits, area)| {
            hits.iter().filter(|it| it.is_something()).map(move |it| (*it, area))
        })
    }

    /// Each pixel that shows something in both.
    pub(super) fn pairs(&self, other: &Self) -> impl Iterator<Item = (Hit, Hit)> {
        let pairs = self.pixels.iter().zip(&other.pixels);
        pairs.filter(|(a, b)| a.is_something() && b.is_something()).map(|(a, b)| (*a, *b))
    }
}

/// Where the viewer is: on a Fibonacci spiral.
fn towards(direction: usize) -> Vec3 {
    let y = 1.0 - (2 * direction + 1) as f32 / DIRECTIONS as f32;
    let level = Vec2::from_angle(0.4 + 2.399_963 * direction as f32) * (1.0 - y * y).sqrt();
    Vec3::new(level.x, y, level.y)
}

/// To right, up and towards the viewer. The box's longest side is upright, so that a thin mesh
/// still fills its picture.
fn axes(direction: usize, half: Vec3) -> Mat3A {
    let towards = towards(direction);
    let right = Vec3::AXES[half.max_position()].cross(towards).normalize();
    Mat3A::from_cols(right.into(), towards.cross(right).into(), towards.into()).transpose()
}

#[inline]
fn rasterize(triangle: u32, [a, b, c]: [Vec3A; 3], picture: &mut [Hit], frame: &Frame) {
    let (first, second) = ((b - a).xy(), (c - a).xy());
    let (area, side) = (first.perp_dot(second), frame.side);
    if area == 0.0 || area < 0.0 && !frame.shows_back_faces {
        return;
    }
    let start = |low: f32| (low + 1.0) as usize;
    let end = |high: f32| start(high).min(side);
    let (low, high, scale) = (a.min(b).min(c), a.max(b).max(c), area.recip());
    for y in start(low.y)..end(high.y) {
        for x in start(low.x)..end(high.x) {
            let offset = Vec2::new(x as f32, y as f32) - a.xy();
            let weights = Vec2::new(offset.perp_dot(second), first.perp_dot(offset)) * scale;
            if weights.x >= 0.0 && weights.y >= 0.0 && weights.x + weights.y <= 1.0 {
                let nearness = a.z + weights.x * (b.z - a.z) + weights.y * (c.z - a.z);
                let pixel = &mut picture[y * side + x];
                if nearness > pixel.nearness {
                    *pixel = Hit { triangle, weights, nearness };
                }
            }
        }
    }
}
