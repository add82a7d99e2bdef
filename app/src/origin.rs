//! Between the scene's 32-bit points and the file's coordinates, which flags and reports are in.

use fire_core::glam::{DVec3, Vec3};

pub fn to_scene(point: DVec3, origin: DVec3) -> Vec3 {
    (point - origin).as_vec3()
}

pub fn to_file(point: Vec3, origin: DVec3) -> DVec3 {
    origin + DVec3::from(point.to_array().map(widened))
}

/// The double that prints as `number` does: 0.1, not 0.10000000149011612.
pub fn widened(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}
