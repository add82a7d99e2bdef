use super::{MaterialId, MeshId, TextureId};

/// Why an asset, or a change to the collection, was refused. Nothing has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AssetError {
    /// The id was removed or belongs to other assets.
    #[error("{0} was removed or belongs to other assets")]
    UnknownMesh(MeshId),
    /// The id was removed or belongs to other assets.
    #[error("{0} was removed or belongs to other assets")]
    UnknownTexture(TextureId),
    /// The id was removed or belongs to other assets.
    #[error("{0} was removed or belongs to other assets")]
    UnknownMaterial(MaterialId),
    /// A material still uses the texture.
    #[error("{0} is still used by a material; remove or replace that first")]
    TextureInUse(TextureId),
    /// The mesh has nothing to draw.
    #[error("a mesh needs at least one point, line or triangle")]
    EmptyMesh,
    /// A mesh's width is out of range, or it is made of triangles.
    #[error("only lines and points can have a width, of more than 0 and at most 16,384 pixels")]
    InvalidWidth,
    /// An attribute has neither one value per vertex nor none.
    #[error("{attribute} has {found} values for {expected} vertices")]
    #[non_exhaustive]
    AttributeLength {
        /// The field of the mesh data.
        attribute: &'static str,
        /// The number of positions.
        expected: usize,
        /// The attribute's length.
        found: usize,
    },
    /// An index names no vertex.
    #[error("index {index} is out of range for {vertices} vertices")]
    #[non_exhaustive]
    IndexOutOfRange {
        /// The largest index.
        index: u32,
        /// The number of positions.
        vertices: usize,
    },
    /// The last line or triangle lacks a corner.
    #[error("{corners} corners do not make whole primitives of {per_primitive}")]
    #[non_exhaustive]
    IncompletePrimitive {
        /// The number of indices, or of vertices when there are no indices.
        corners: usize,
        /// What the topology needs for each primitive.
        per_primitive: usize,
    },
    /// The named field holds a NaN or an infinity.
    #[error("{0} holds a value that is not finite")]
    NotFinite(&'static str),
    /// A sparse morph target lists its vertices out of order, or one of them twice.
    #[error("the vertices of a sparse morph target must be strictly rising")]
    UnorderedMorphVertices,
    /// A joint weight is below zero.
    #[error("joint weights must not be negative")]
    NegativeWeight,
    /// A mesh holds, or a material reads, more UV sets than a shader can be given.
    #[error(
        "a mesh may hold at most {} UV sets, and a material read at most {}",
        super::Mesh::MAX_UV_SETS,
        super::Material::MAX_UV_SETS
    )]
    TooManyUvSets,
    /// The texture has no texels, or more mip levels than its size allows.
    #[error("a texture needs a size above zero and from one level to a full mip chain")]
    TextureShape,
    /// A mip level has the wrong number of bytes.
    #[error("mip level {level} has {found} bytes, but its size and format need {expected}")]
    #[non_exhaustive]
    TextureLength {
        /// The level, 0 being the largest.
        level: usize,
        /// The bytes that its size and format need.
        expected: u64,
        /// The bytes given.
        found: usize,
    },
    /// The material's shader lacks an input, or cannot be used as it was given.
    #[error(transparent)]
    InvalidShader(#[from] crate::user_shader::ProgramError),
}
