//! What the examples share. `docs/embedding.md` lists them.

use fire_core::glam::Vec3;
use fire_core::{Drawable, Material, Mesh, MeshData, Model, NodeId, SceneContent, Transform, gltf};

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

/// Adds a root node that draws a new mesh with a new material.
pub fn add_shape(
    content: &mut SceneContent,
    shape: MeshData,
    material: Material,
    at: Vec3,
) -> Result<NodeId> {
    let mesh = content.assets.add_mesh(Mesh::new(shape)?);
    let material = content.assets.add_material(material)?;
    let node = content.scene.add_node(None, Transform::from_translation(at))?;
    content.scene.set_drawables(node, &[Drawable::new(mesh, material)])?;
    Ok(node)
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

#[cfg(doctest)]
#[doc = include_str!("../docs/extending.md")]
struct Extending;

#[cfg(doctest)]
#[doc = include_str!("../docs/batches.md")]
struct Batches;
