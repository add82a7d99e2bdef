// The build script includes this file too.

/// A filtered cube has a mip level for each of this many even steps of roughness from 0 to 1.
const ROUGHNESS_LEVELS: u32 = 5;
/// The side of the studio's cube.
const STUDIO_SIDE: u32 = 128;
/// The side of the table of reflectances.
const REFLECTANCE_SIDE: u32 = 64;

/// Towards each texel of a cube, in the order of its memory. They are not of unit length.
fn cube_directions(side: u32) -> impl Iterator<Item = [f64; 3]> {
    let centered = move |index: u32| (2.0 * f64::from(index % side) + 1.0) / f64::from(side) - 1.0;
    (0..6 * side * side).map(move |index| {
        let (u, v) = (centered(index), centered(index / side));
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
