//! Format-neutral meshes, textures, materials and environments, validated once and immutable.

mod boundary;
mod collection;
mod edges;
mod environment;
mod error;
mod material;
mod mesh;
mod placements;
mod reindex;
mod shapes;
mod texture;

pub use collection::{MaterialId, MeshId, RenderAssets, TextureId};
pub(crate) use environment::Panorama;
pub use environment::{Environment, EnvironmentError};
pub use error::AssetError;
pub use material::{AlphaMode, Material, Shading, TextureBinding, TextureSlot, UvTransform};
pub(crate) use mesh::MeshShape;
pub use mesh::{JointSet, Mesh, MeshData, MorphTarget, Topology};
pub(crate) use placements::Placements;
pub use texture::{Filter, Sampler, Texture, TextureFormat, Wrap};
