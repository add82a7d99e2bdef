//! Format-neutral meshes, textures and materials, validated once and immutable after that.

mod collection;
mod error;
mod material;
mod mesh;
mod texture;

pub use collection::{MaterialId, MeshId, RenderAssets, TextureId};
pub use error::AssetError;
pub use material::{AlphaMode, Material, Shading, TextureBinding, TextureSlot, UvTransform};
pub use mesh::{JointSet, Mesh, MeshData, MorphTarget, Topology};
pub use texture::{Filter, Sampler, Texture, TextureFormat, Wrap};
