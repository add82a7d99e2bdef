//! A camera as fire holds it. Matrices and focal lengths round, which can change a pixel.

use crate::render::lens::{self, Lens};
use fire_core::glam::{Quat, Vec3};
use fire_core::{Camera, Projection};
use serde::{Deserialize, Serialize};

/// In the scene's coordinates. Without `yfov` or `ymag` it is a pinhole.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Exact {
    translation: [f32; 3],
    rotation: [f32; 4],
    #[serde(skip_serializing_if = "Option::is_none")]
    yfov: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ymag: Option<f32>,
    znear: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    zfar: Option<f32>,
}

impl Exact {
    pub fn of(camera: &Camera) -> Self {
        let (yfov, ymag) = match camera.projection() {
            Projection::Perspective { fov_y, .. } => (Some(fov_y), None),
            Projection::Orthographic { half_height, .. } => (None, Some(half_height)),
            _ => (None, None),
        };
        let (znear, zfar) = lens::depth_range(camera.projection());
        let (translation, rotation) = (camera.position().into(), camera.rotation().into());
        Self { translation, rotation, yfov, ymag, znear, zfar }
    }

    /// The camera, unless the keys that other tools read have been edited, and say something else.
    pub fn agreeing_with(&self, listed: &Camera, lens: Lens) -> Option<Camera> {
        const TOLERANCE: f32 = 2e-6;
        let (near, far) = (self.znear, self.zfar);
        let projection = match (self.yfov, self.ymag) {
            (Some(fov_y), _) => Projection::Perspective { fov_y, near, far },
            (_, Some(half_height)) => Projection::Orthographic { half_height, near, far: far? },
            _ => lens.pinhole(near, far),
        };
        let (position, rotation) = (Vec3::from(self.translation), Quat::from_array(self.rotation));
        let camera = Camera::new(position, normalizing_to(rotation), projection).ok()?;
        let own = Lens::of(projection, lens.extent);
        let agrees = position.abs_diff_eq(listed.position(), TOLERANCE * position.length())
            && [rotation, -rotation].iter().any(|it| it.abs_diff_eq(listed.rotation(), TOLERANCE))
            && own.focal.abs_diff_eq(lens.focal, TOLERANCE * lens.focal.y)
            && (own.center, own.is_perspective) == (lens.center, lens.is_perspective);
        agrees.then_some(camera)
    }
}

/// A camera normalises its rotation, which may change the last bits of one that already is.
fn normalizing_to(wanted: Quat) -> Quat {
    const NUDGES: [i32; 7] = [0, 1, -1, 2, -2, 3, -3];
    let nudged = |mut choice: usize| {
        Quat::from_array(wanted.to_array().map(|part| {
            let nudge = NUDGES[choice % NUDGES.len()];
            choice /= NUDGES.len();
            f32::from_bits(part.to_bits().wrapping_add_signed(nudge))
        }))
    };
    (0..NUDGES.len().pow(4)).map(nudged).find(|it| it.normalize() == wanted).unwrap_or(wanted)
}

#[cfg(test)]
mod tests {
    use super::*;
    use fire_core::Extent;

    #[test]
    fn a_camera_comes_back_to_the_last_bit_unless_its_matrix_was_edited() {
        let projection = Projection::perspective(0.7, 0.01);
        let lens = Lens::of(projection, Extent::new(64, 48));
        for turn in super::super::sphere::rotations(2000, [-90.0, 90.0], 0, 0) {
            let camera = Camera::new(turn * Vec3::Z, turn, projection).unwrap();
            let text = serde_json::to_string(&Exact::of(&camera)).unwrap();
            let exact: Exact = serde_json::from_str(&text).unwrap();
            assert_eq!(exact.agreeing_with(&camera, lens), Some(camera));
            let moved = Camera::new(camera.position() * 1.001, turn, projection).unwrap();
            assert_eq!(exact.agreeing_with(&moved, lens), None);
        }
    }
}
