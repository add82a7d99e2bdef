//! Reads glTF 2.0 files, `.gltf` and `.glb`, into a [`Model`].
//!
//! ```no_run
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use fire_core::{Player, SceneContent, gltf};
//!
//! let model = gltf::load("fox.glb")?;
//! let mut content = SceneContent::new();
//! let fox = content.add_model(&model)?;
//! let mut player = Player::new(fox.find_clip("Run").ok_or("no such clip")?);
//! content.animate(&mut player, std::time::Duration::from_millis(16));
//! # Ok(())
//! # }
//! ```
//!
//! Any bytes are safe to load, and a model reads no file outside its own folder. Small faults are
//! repaired and reported by [`Model::warnings`]; a broken file gives a [`LoadError`]. Draco,
//! meshopt, Basis Universal, other KTX2 and WebP need the cargo features `draco`, `meshopt`,
//! `basisu`, `ktx2` and `webp`.

mod accessor;
mod animation;
mod assemble;
mod buffer;
mod codes;
mod container;
mod context;
mod coplanar;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod error;
mod extensions;
mod folder;
mod geometry;
mod hierarchy;
mod image;
mod json;
#[cfg(feature = "ktx2")]
mod ktx;
mod label_layers;
mod loader;
mod material;
mod memory;
mod mesh;
#[cfg(feature = "meshopt")]
mod meshopt;
mod morph_tangents;
mod node;
mod origin;
mod raster;
mod repair;
mod role;
mod tangents;
mod topology;
mod uri;

pub use error::{ForeignFormat, LoadError, LoadErrorKind};
pub use loader::{Limits, Loader, Progress};

use crate::Model;

type Result<T, E = LoadError> = std::result::Result<T, E>;

/// Loads a file with the default options. [`Loader`] has the others.
pub fn load(path: impl AsRef<std::path::Path>) -> Result<Model, LoadError> {
    Loader::new().load(path)
}
