// The build script includes this file too.

/// A filtered cube has a mip level for each of this many even steps of roughness from 0 to 1.
const ROUGHNESS_LEVELS: u32 = 5;
/// The side of the studio's cube.
const STUDIO_SIDE: u32 = 128;
/// The side of the table of reflectances.
const REFLECTANCE_SIDE: u32 = 64;
