//! Directions that are spread evenly over a band of a sphere: a Fibonacci lattice.

use fire_core::glam::Quat;
use std::f64::consts::TAU;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The fractional part of the golden ratio.
const GOLDEN: f64 = 0.618_033_988_749_894_9;

/// The rotations of `count` level cameras that face the centre, between two elevations in degrees.
/// Each `stream` of a seed is a lattice of its own.
pub fn rotations(count: usize, elevations: [f32; 2], seed: u64, stream: u8) -> Vec<Quat> {
    let random = |which: u8| xxh3_64_with_seed(&[stream, which], seed) as f64 / u64::MAX as f64;
    let (shift, lift) = (random(0), 0.25 + random(1) / 2.0);
    let [low, high] = elevations.map(|degrees| f64::from(degrees).to_radians().sin());
    // Bands are visited out of order, so that a clip's time is not tied to the elevation.
    let stride = ((count as f64 * GOLDEN) as usize..).find(|&it| gcd(it, count) == 1).unwrap_or(1);
    let rotation = |index: usize| {
        let band = (index as u64 * stride as u64 % count as u64) as f64;
        let step = if low == high { 1.0 / count as f64 } else { GOLDEN };
        let azimuth = TAU * (band * step + shift).fract();
        let elevation = (low + (high - low) * (band + lift) / count as f64).asin();
        Quat::from_rotation_y(azimuth as f32) * Quat::from_rotation_x(-elevation as f32)
    };
    (0..count).map(rotation).collect()
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fire_core::glam::Vec3;

    fn eyes(count: usize, elevations: [f32; 2], seed: u64) -> Vec<Vec3> {
        rotations(count, elevations, seed, 0).into_iter().map(|turn| turn * Vec3::Z).collect()
    }

    #[test]
    fn every_camera_is_about_as_far_from_its_neighbour() {
        for (count, elevations, seed) in
            [(100, [-90.0, 90.0], 0), (64, [10.0, 60.0], 7), (12, [30.0, 30.0], 1)]
        {
            let eyes = eyes(count, elevations, seed);
            let nearest = |eye: &Vec3| {
                let others = eyes.iter().filter(|other| !std::ptr::eq(*other, eye));
                others.map(|other| other.distance(*eye)).fold(f32::MAX, f32::min)
            };
            let gaps: Vec<_> = eyes.iter().map(nearest).collect();
            let least = gaps.iter().copied().fold(f32::MAX, f32::min);
            assert!(gaps.iter().all(|&gap| gap < 1.5 * least), "{gaps:?}");
            let band = elevations[0] - 1e-3..=elevations[1] + 1e-3;
            assert!(eyes.iter().all(|eye| band.contains(&eye.y.asin().to_degrees())));
        }
        assert!(eyes(100, [-90.0, 90.0], 0).iter().sum::<Vec3>().length() < 1.0);
        assert_ne!(eyes(1, [-90.0, 90.0], 0), eyes(1, [-90.0, 90.0], 1));
    }
}
