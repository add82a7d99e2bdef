//! The cosine-weighted light of a panorama, summed over all of its texels.
//!
//! Sampling it, as the other levels do, is a tenth off under a small sun. Here each patch of the sky
//! becomes one vector for each colour: the sum of its directions, weighted by their light. That is
//! exact for a patch that lies wholly on one side of a surface.

use super::cube_directions;
use crate::assets::Panorama;
use glam::{DVec3, Mat3A, Vec3, Vec3A};
use half::f16;
use half::slice::HalfFloatSliceExt;
use std::f32::consts::{PI, TAU};

const PATCH_COLUMNS: usize = 64;
const PATCH_ROWS: usize = 32;

/// The faces of a cube that holds the irradiance over pi.
pub(super) fn irradiance(source: &Panorama, side: u32) -> Vec<[f16; 4]> {
    let patches = patches(source);
    let texel = |direction: [f64; 3]| {
        let normal = DVec3::from(direction).normalize().as_vec3a();
        let light: Vec3A = patches.iter().map(|patch| (*patch * normal).max(Vec3A::ZERO)).sum();
        let light = (light / PI).min(Vec3A::splat(f16::MAX.into()));
        light.extend(1.0).to_array().map(f16::from_f32)
    };
    cube_directions(side).map(texel).collect()
}

/// Each takes a surface's normal to the red, green and blue that the patch sheds on it.
fn patches(source: &Panorama) -> Vec<Mat3A> {
    let (width, height) = (source.extent.width as usize, source.extent.height as usize);
    // A texel that is larger than a patch is taken in parts.
    let (across, down) = (PATCH_COLUMNS.div_ceil(width), PATCH_ROWS.div_ceil(height));
    let (columns, rows) = (width * across, height * down);
    let heading = |column: usize| (TAU * ((column as f32 + 0.5) / columns as f32 - 0.5)).sin_cos();
    let headings: Vec<_> = (0..columns)
        .map(|column| (column / across, column * PATCH_COLUMNS / columns, heading(column)))
        .collect();

    let mut patches = vec![Mat3A::ZERO; PATCH_COLUMNS * PATCH_ROWS];
    let mut texels = vec![[0.0; 4]; width];
    for row in 0..rows {
        let halves = &source.texels[row / down * width..][..width];
        halves.as_flattened().convert_to_f32_slice(texels.as_flattened_mut());
        let (radius, y) = (PI * (row as f32 + 0.5) / rows as f32).sin_cos();
        let solid_angle = radius * (TAU / columns as f32) * (PI / rows as f32);
        let band = &mut patches[row * PATCH_ROWS / rows * PATCH_COLUMNS..];
        for &(texel, patch, (z, x)) in &headings {
            let light = Vec3A::from(Vec3::from_slice(&texels[texel])) * solid_angle;
            band[patch] += Mat3A::from_cols(light * radius * x, light * y, light * radius * z);
        }
    }
    patches
}
