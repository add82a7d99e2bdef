//! What the examples share. `docs/embedding.md` lists them.

use fire_core::{Model, gltf};

/// Any error ends an example.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The glTF file named on the command line, or else the built-in cube.
pub fn model() -> Result<Model> {
    match std::env::args_os().nth(1) {
        Some(file) => Ok(gltf::load(file)?),
        None => cube(),
    }
}

/// A textured cube from -1 to 1, with one clip that turns it.
pub fn cube() -> Result<Model> {
    let no_other_files = |_: &str| Err(std::io::ErrorKind::NotFound.into());
    Ok(gltf::Loader::new().load_bytes("cube.glb", fire_assets::CUBE_GLB, no_other_files)?)
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct Embedding;

#[cfg(doctest)]
#[doc = include_str!("../docs/interaction.md")]
struct Interaction;

#[cfg(doctest)]
#[doc = include_str!("../docs/animation.md")]
struct Animation;

#[cfg(doctest)]
#[doc = include_str!("../docs/appearance.md")]
struct Appearance;
