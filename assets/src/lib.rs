//! The demo content of the fire renderer. The program in `generator/` makes the cube at build time.
//! The one in `knight/` makes the knight, which is stored so that no user builds it.

/// A textured cube as a binary glTF file.
///
/// It spans -1 to 1 on each axis and has one node, mesh, material and PNG image. Each face shows a
/// flame, the word FIRE and the axis that it faces, so a flipped or mirrored picture is plain to
/// see. Its one clip, `Turn`, is a full anticlockwise turn about +y, seen from above, in
/// [`CUBE_TURN_SECONDS`].
pub static CUBE_GLB: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/cube.glb"));

/// The length of the clip in [`CUBE_GLB`].
pub const CUBE_TURN_SECONDS: f32 = include!(concat!(env!("OUT_DIR"), "/cube_turn_seconds.rs"));

/// A skinned, flat-shaded knight as a binary glTF file, 1.8 m tall to the top of its helmet, standing
/// on the origin and facing +z.
///
/// The joints are `root`, `hips`, `spine`, `chest`, `neck` and `head`, and `upper_arm`, `forearm`,
/// `hand`, `thigh`, `shin` and `foot`, each with `.L` and `.R`. Scene 1 is a sword that fits `hand.R`
/// when placed under it.
///
/// | Clip | Root motion, on `root` | Markers |
/// |---|---|---|
/// | `idle` | none | |
/// | `walk` | [`KNIGHT_WALK_SPEED`] | `step.L`, `step.R` |
/// | `run` | [`KNIGHT_RUN_SPEED`], in phase with `walk` | `step.L`, `step.R` |
/// | `strike` | none | `hit` |
pub static KNIGHT_GLB: &[u8] = include_bytes!("../knight.glb");

/// How fast the clip `walk` of [`KNIGHT_GLB`] travels, in metres a second.
pub const KNIGHT_WALK_SPEED: f32 = 1.25;

/// How fast the clip `run` of [`KNIGHT_GLB`] travels, in metres a second.
pub const KNIGHT_RUN_SPEED: f32 = 4.0;
