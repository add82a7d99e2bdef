// The build script includes this file too.

use fire_shaders::constants::environment::{REFLECTANCE_SIDE, ROUGHNESS_LEVELS};

/// The side of the studio's cube.
const STUDIO_SIDE: u32 = 128;

/// Towards each texel of a cube, in the order of its memory. They are not of unit length.
fn cube_directions(side: u32) -> impl Iterator<Item = [f64; 3]> {
    (0..6 * side * side).map(move |index| {
        let (u, v) = (centered(index % side, side), centered(index / side % side, side));
        let faces = [
            [1.0, -v, -u],
            [-1.0, -v, u],
            [u, 1.0, v],
            [u, -1.0, -v],
            [u, -v, 1.0],
            [-u, -v, -1.0],
        ];
        faces[(index / side / side) as usize]
    })
}

/// The middle of one of `count` cells that span -1 to 1.
fn centered(index: u32, count: u32) -> f64 {
    (2.0 * f64::from(index) + 1.0) / f64::from(count) - 1.0
}
