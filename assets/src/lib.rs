//! The demo content of the fire renderer, made at build time by the program in `generator/`.

/// A textured cube as a binary glTF file.
///
/// It spans -1 to 1 on each axis and has one node, mesh, material and PNG image. Each face shows a
/// flame, the word FIRE and the axis that it faces, so a flipped or mirrored picture is plain to
/// see. Its one clip, `Turn`, is a full anticlockwise turn about +y, seen from above, in
/// [`CUBE_TURN_SECONDS`].
pub static CUBE_GLB: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/cube.glb"));

/// The length of the clip in [`CUBE_GLB`].
pub const CUBE_TURN_SECONDS: f32 = include!(concat!(env!("OUT_DIR"), "/cube_turn_seconds.rs"));
