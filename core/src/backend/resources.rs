//! Descriptions of buffers, images, samplers and bindings.

use super::{BindingKind, BufferHandle, ImageHandle, SamplerHandle, Token, ViewHandle};
use crate::{Extent, Sampler};
use std::ops::Range;
use std::sync::Arc;

/// Where a buffer lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// Fastest for the device, and filled by copies.
    Device,
    /// Mapped host memory that the CPU reads and writes at full speed.
    Host,
    /// Mapped memory that the device reads at full speed, where it has any. The CPU only writes it.
    Shared,
}

/// A buffer. Each can be a vertex, index, indirect, uniform and storage buffer, and both ends of a
/// copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BufferDesc {
    /// What it is for, for debuggers and logs.
    pub label: &'static str,
    /// In bytes, above zero.
    pub size: u64,
    /// Where it lives.
    pub memory: Memory,
}

/// What another API imports a buffer by. It lies at the start of a dedicated allocation.
#[derive(Debug)]
#[non_exhaustive]
pub struct Exported {
    /// An opaque file descriptor.
    pub memory: std::fs::File,
    /// Of the allocation, in bytes.
    pub size: u64,
}

impl Exported {
    /// For a backend to return.
    pub fn new(_: Token<'_>, memory: std::fs::File, size: u64) -> Self {
        Self { memory, size }
    }
}

/// The format of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the names are the formats")]
pub enum Format {
    Rgba8Unorm,
    Rgba8Srgb,
    Bgra8Unorm,
    Bgra8Srgb,
    R8Unorm,
    R32Float,
    R32Uint,
    Rg16Float,
    Rgba16Float,
    Depth16,
    Depth32Float,
    Bc7Unorm,
    Bc7Srgb,
    Astc4x4Unorm,
    Astc4x4Srgb,
    Etc2Unorm,
    Etc2Srgb,
    Rgb10a2Unorm,
    Bgr10a2Unorm,
    Rgba16Unorm,
}

impl Format {
    /// Whether it holds depth rather than colour.
    pub fn is_depth(self) -> bool {
        matches!(self, Self::Depth16 | Self::Depth32Float)
    }

    /// Whether the device decodes from sRGB when it reads, and encodes when it writes.
    pub fn is_srgb(self) -> bool {
        use Format::*;
        matches!(self, Rgba8Srgb | Bgra8Srgb | Bc7Srgb | Astc4x4Srgb | Etc2Srgb)
    }

    /// The bytes in one tightly packed image of this size.
    pub fn byte_length(self, extent: Extent) -> u64 {
        use Format::*;
        let (side, bytes) = match self {
            R8Unorm => (1, 1),
            Depth16 => (1, 2),
            Rgba8Unorm | Rgba8Srgb | Bgra8Unorm | Bgra8Srgb => (1, 4),
            Rgb10a2Unorm | Bgr10a2Unorm => (1, 4),
            R32Float | R32Uint | Rg16Float | Depth32Float => (1, 4),
            Rgba16Float | Rgba16Unorm => (1, 8),
            Bc7Unorm | Bc7Srgb | Astc4x4Unorm | Astc4x4Srgb | Etc2Unorm | Etc2Srgb => (4, 16),
        };
        u64::from(extent.width.div_ceil(side)) * u64::from(extent.height.div_ceil(side)) * bytes
    }
}

/// What an image will be used as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ImageUsage {
    /// A colour or depth attachment, or a resolve target.
    pub attachment: bool,
    /// Read by shaders.
    pub sampled: bool,
    /// Written by shaders, texel by texel.
    pub storage: bool,
    /// Either end of a copy or blit.
    pub copied: bool,
}

/// A two-dimensional image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageDesc {
    /// What it is for, for debuggers and logs.
    pub label: &'static str,
    /// The size of level 0.
    pub extent: Extent,
    /// The texel format.
    pub format: Format,
    /// The number of mip levels.
    pub levels: u32,
    /// The number of array layers.
    pub layers: u32,
    /// Whether its six layers can be viewed as a cube.
    pub cube: bool,
    /// Samples per pixel.
    pub samples: u32,
    /// What it will be used as.
    pub usage: ImageUsage,
}

/// How a shader addresses a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViewKind {
    /// One layer.
    Flat,
    /// A range of layers.
    Array,
    /// Six layers: +x, -x, +y, -y, +z, -z.
    Cube,
}

/// Some levels and layers of an image.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageRange {
    /// The image.
    pub image: ImageHandle,
    /// The image's own format.
    pub format: Format,
    /// The mip levels.
    pub levels: Range<u32>,
    /// The array layers.
    pub layers: Range<u32>,
}

/// A view of an image.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ViewDesc {
    /// What it shows.
    pub range: ImageRange,
    /// How it is addressed.
    pub kind: ViewKind,
}

/// A sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SamplerDesc {
    /// Filters and wrap modes.
    pub sampler: Sampler,
    /// From 1, which is off, to the device's limit.
    pub anisotropy: u8,
    /// Whether it compares: the result is 1 where the reference is at least the stored depth.
    pub compare: bool,
}

/// The bindings of a group, numbered from 0. Equal layouts are interchangeable, and every stage
/// sees every binding.
pub type BindLayout = &'static [BindingKind];

/// The content of one binding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// Bytes of a buffer, starting at a multiple of [`BINDING_ALIGNMENT`].
    Buffer(BufferHandle, Range<u64>),
    /// An image view. It is used in the state `Storage` by a storage texture, and else `Sampled`.
    Texture(ViewHandle),
    /// A sampler.
    Sampler(SamplerHandle),
    /// The first elements of an array, of which there may be none. Only if
    /// [`DeviceInfo::bindless`](super::DeviceInfo::bindless).
    Array(Arc<[Binding]>),
}

impl Binding {
    /// The elements of an array, or else itself.
    pub fn elements(&self) -> &[Self] {
        match self {
            Self::Array(elements) => elements,
            single => std::slice::from_ref(single),
        }
    }
}

/// The alignment of buffer bindings that every device accepts.
pub const BINDING_ALIGNMENT: u64 = 256;

/// The bytes of a uniform buffer that every device can bind.
pub const MAX_UNIFORM_RANGE: u64 = 16 << 10;

/// A group of bindings.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BindGroupDesc<'a> {
    /// What it is for, for debuggers and logs.
    pub label: &'static str,
    /// The kind of each binding. It is not empty.
    pub layout: BindLayout,
    /// The content of each binding.
    pub bindings: &'a [Binding],
}
