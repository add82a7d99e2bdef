//! What a shader needs from a pipeline, as the compiler reflected it.

use crate::Attribute;
use std::fmt;
use std::hash::{Hash, Hasher};

/// One SPIR-V module, whose one entry point is `main`. Only this crate can make one, so its
/// interface is true of its code. Two are equal if they are the same static.
#[non_exhaustive]
pub struct Shader {
    /// For debuggers and logs.
    pub name: &'static str,
    /// Where it runs.
    pub stage: ShaderStage,
    /// Words in the host's byte order, aligned to 4.
    pub code: &'static [u8],
    /// The bindings that it uses.
    pub bindings: &'static [ShaderBinding],
    /// The bytes of push constants that it reads.
    pub constant_bytes: u32,
    /// What a vertex shader reads of each vertex, by rising location.
    pub attributes: &'static [VertexAttribute],
    /// A bit for each location that a fragment shader takes from the vertex shader.
    pub inputs: u32,
    /// A bit for each location that it writes.
    pub outputs: u32,
    /// Those of a fragment shader's outputs that are integers.
    pub integer_outputs: u32,
    /// Whether a fragment shader runs once for each sample.
    pub by_sample: bool,
    /// The invocations of a compute shader's workgroup, along each axis.
    pub workgroup: [u32; 3],
}

impl Shader {
    /// Whether it is one of fire's own, and holds no code of a user's.
    pub fn is_built_in(&self) -> bool {
        crate::modules::ALL.contains(&self)
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// One compiled form of a program. The shader compiler writes them all.
#[derive(Debug)]
#[doc(hidden)]
pub struct Variant {
    /// A compute shader, or a vertex shader and perhaps a fragment shader.
    pub stages: &'static [&'static Shader],
    /// Of group 0, which the pass binds.
    pub layout: &'static [BindingKind],
    /// By binding of that group, which of the program's resources goes there.
    pub fields: &'static [u8],
}

impl Variant {
    /// What it reads of each vertex.
    pub fn attributes(&self) -> &'static [VertexAttribute] {
        self.stages[0].attributes
    }

    /// Whether any of its stages has a binding in this group.
    pub fn uses_group(&self, group: usize) -> bool {
        self.stages.iter().flat_map(|stage| stage.bindings).any(|it| it.group as usize == group)
    }
}

/// A programmable stage of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names are the stages")]
pub enum ShaderStage {
    Vertex,
    Fragment,
    Compute,
}

/// One binding that a shader uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShaderBinding {
    /// The index of its group.
    pub group: u32,
    /// Its number in the group.
    pub binding: u32,
    /// What it must hold.
    pub kind: BindingKind,
    /// For a buffer, the fewest bytes: its type's, with one element in an array of no fixed length.
    pub min_size: u64,
}

/// What one binding of a group holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BindingKind {
    /// A uniform buffer range of at most 16 KiB.
    Uniform,
    /// A storage buffer range that is only read.
    Storage,
    /// A storage buffer range that is written, and may be read too.
    WritableStorage,
    /// A view of an image that is sampled or loaded from.
    Texture(TextureKind),
    /// A view of one level and layer of an image that is written texel by texel.
    StorageTexture,
    /// A sampler that filters.
    Sampler,
    /// A sampler that compares depths.
    ComparisonSampler,
    /// An array of [`Self::Storage`]. In any array, a shader may read only the elements that are bound.
    StorageArray,
    /// An array of [`TextureKind::Flat`] textures.
    TextureArray,
    /// An array of [`Self::Sampler`].
    SamplerArray,
}

impl BindingKind {
    /// What each element is, and how many there is room for. A binding that is no array has one.
    pub fn elements(self) -> (Self, u32) {
        use crate::constants::bindless::{MAX_PAGES, MAX_SAMPLERS, MAX_TEXTURES};
        match self {
            Self::StorageArray => (Self::Storage, MAX_PAGES),
            Self::TextureArray => (Self::Texture(TextureKind::Flat), MAX_TEXTURES),
            Self::SamplerArray => (Self::Sampler, MAX_SAMPLERS),
            single => (single, 1),
        }
    }
}

/// What a shader takes a texture to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureKind {
    /// One layer of colours.
    Flat,
    /// One layer of colours, with several samples a pixel.
    Multisampled,
    /// Six layers of colours.
    Cube,
    /// One layer of unsigned integers.
    Integer,
    /// One layer of depths.
    Depth,
    /// One layer of depths, with several samples a pixel.
    MultisampledDepth,
    /// Any number of layers of depths.
    DepthArray,
}

/// One input of a vertex shader. Each has a stream of its own, numbered by its place in the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VertexAttribute {
    /// What it means.
    pub name: Attribute,
    /// Its location.
    pub location: u32,
    /// How many 32-bit floats it has, from 2 to 4.
    pub components: u32,
}
