//! The description of a graphics pipeline.

use super::{BindLayout, Format};
use crate::Topology;
use arrayvec::ArrayVec;

/// The most bind groups that a pipeline has: what every Vulkan device offers, so it never grows.
pub const MAX_BIND_GROUPS: usize = 4;

/// Every pipeline has this many bytes of push constants, seen by both stages.
pub const PUSH_CONSTANT_BYTES: usize = 128;

/// The name of a compiled shader in `fire-shaders`. Its entry point is `main`.
pub type ShaderName = &'static str;

/// The formats and sample count that a pass draws into.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AttachmentFormats {
    pub(crate) colors: ArrayVec<Format, 4>,
    pub(crate) depth: Option<Format>,
    pub(crate) samples: u32,
}

impl AttachmentFormats {
    /// The colour attachments, by location.
    pub fn colors(&self) -> &[Format] {
        &self.colors
    }

    /// The depth attachment.
    pub fn depth(&self) -> Option<Format> {
        self.depth
    }

    /// Samples per pixel.
    pub fn samples(&self) -> u32 {
        self.samples
    }
}

/// A vertex attribute of 32-bit floats. Each has a stream of its own, with the same number as its
/// location, whose offset and stride are given when it is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the formats")]
pub enum VertexFormat {
    Float2,
    Float3,
    Float4,
}

/// How a fragment combines with every colour attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blend {
    /// It replaces what is there.
    Replace,
    /// `source + (1 - source alpha) * destination`, in all four channels.
    Premultiplied,
    /// `source + destination`, in all four channels.
    Add,
}

/// How a pipeline uses the depth attachment. Depth is reversed: greater is nearer, and a fragment
/// passes when its depth is greater than or equal to what is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DepthMode {
    /// Neither tested nor written.
    Ignore,
    /// Tested only.
    Test,
    /// Tested and written.
    TestAndWrite,
}

/// A graphics pipeline. Viewport, scissor, face culling and vertex strides are set while recording.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PipelineDesc {
    /// The vertex shader.
    pub vertex: ShaderName,
    /// The fragment shader, which a depth-only pipeline may lack.
    pub fragment: Option<ShaderName>,
    /// The layout of each bind group. An empty one is never bound.
    pub groups: [BindLayout; MAX_BIND_GROUPS],
    /// The vertex attributes, by location.
    pub attributes: &'static [VertexFormat],
    /// What the vertices make.
    pub topology: Topology,
    /// What it draws into.
    pub formats: AttachmentFormats,
    /// How colour is combined.
    pub blend: Blend,
    /// How depth is used.
    pub depth: DepthMode,
    /// Whether depth is clamped instead of clipped. Only if the device can.
    pub depth_clamp: bool,
}
