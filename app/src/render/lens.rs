//! A camera's intrinsics, in the pixels of one picture.

use fire_core::glam::{Vec2, Vec3};
use fire_core::{Extent, Projection};

const FLIP: Vec2 = Vec2::new(1.0, -1.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// Without perspective, in pixels a metre.
    pub focal: Vec2,
    /// From the picture's top left corner.
    pub center: Vec2,
    pub is_perspective: bool,
    pub extent: Extent,
}

impl Lens {
    pub fn of(projection: Projection, extent: Extent) -> Self {
        let middle = size(extent) / 2.0;
        let (focal, center) = match projection {
            Projection::Pinhole { focal_length, principal_point, image, .. } => {
                let zoom = f64::from(extent.height) / f64::from(image.height);
                let aside = principal_point.as_dvec2() - size(image).as_dvec2() / 2.0;
                let center = middle.as_dvec2() + aside * zoom;
                ((focal_length.as_dvec2() * zoom).as_vec2(), center.as_vec2())
            }
            _ => {
                let matrix = projection.matrix(extent.aspect_ratio());
                (Vec2::splat(matrix.y_axis.y * middle.y), middle)
            }
        };
        let is_perspective = !matches!(projection, Projection::Orthographic { .. });
        Self { focal, center, is_perspective, extent }
    }

    /// Whether the pixels are square and the axis is in the middle.
    pub fn is_plain(&self) -> bool {
        (self.focal.x / self.focal.y - 1.0).abs() < 1e-6 && self.center == size(self.extent) / 2.0
    }

    /// The fields of view, in radians.
    pub fn angles(&self) -> Vec2 {
        (size(self.extent) / 2.0 / self.focal).map(|slope| 2.0 * slope.atan())
    }

    pub fn pinhole(&self, near: f32, far: Option<f32>) -> Projection {
        let Self { focal: focal_length, center: principal_point, extent: image, .. } = *self;
        Projection::Pinhole { focal_length, principal_point, image, near, far }
    }

    /// The point in the camera's space that is seen at `pixel`.
    pub fn unproject(&self, pixel: Vec2, depth: f32) -> Vec3 {
        let spread = if self.is_perspective { depth } else { 1.0 };
        ((pixel - self.center) / self.focal * FLIP * spread).extend(-depth)
    }

    /// Where a point in the camera's space is seen, if it is in the picture.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let spread = if self.is_perspective { -point.z } else { 1.0 };
        let pixel = point.truncate() / spread * FLIP * self.focal + self.center;
        let is_inside = (pixel.cmpge(Vec2::ZERO) & pixel.cmplt(size(self.extent))).all();
        (is_inside && point.z < 0.0).then_some(pixel)
    }

    /// A bit for each of the five planes round what is seen that a point in the camera's space is beyond.
    pub fn sides_outside(&self, point: Vec3) -> u32 {
        let spread = if self.is_perspective { -point.z } else { 1.0 };
        let at = point.truncate() * FLIP * self.focal + self.center * spread;
        let (before, after) = (at.cmplt(Vec2::ZERO), at.cmpgt(size(self.extent) * spread));
        before.bitmask() | after.bitmask() << 2 | u32::from(point.z > 0.0) << 4
    }
}

pub fn size(extent: Extent) -> Vec2 {
    Vec2::new(extent.width as f32, extent.height as f32)
}

/// The distances to the near and far planes.
pub fn depth_range(projection: Projection) -> (f32, Option<f32>) {
    match projection {
        Projection::Perspective { near, far, .. } | Projection::Pinhole { near, far, .. } => {
            (near, far)
        }
        Projection::Orthographic { near, far, .. } => (near, Some(far)),
        _ => unreachable!("neither files nor flags make another projection"),
    }
}
