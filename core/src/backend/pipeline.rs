//! The descriptions of pipelines.

use super::{BindLayout, Format, Shader};
use crate::Topology;
use arrayvec::ArrayVec;
use fire_shaders::constants::peel::{STEP_UNITS, STEPS_PER_SLOPE};

/// The bind groups of a graphics pipeline: the pass's, the mesh's and the material's.
pub const MAX_BIND_GROUPS: usize = 3;

/// Every pipeline has this many bytes of push constants, seen by all its stages.
pub const PUSH_CONSTANT_BYTES: usize = 128;

/// The most attributes that a vertex shader has.
pub const MAX_STREAMS: usize = 14;

/// One step of bias, in the smallest steps of depth and in a triangle's change of depth over one pixel.
/// That is more than rounding its corners to a 256th of a pixel can move it.
pub const DEPTH_BIAS: (f32, f32) = (STEP_UNITS as f32, 1.0 / STEPS_PER_SLOPE as f32);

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

/// How a fragment combines with every colour attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blend {
    /// It replaces what is there.
    Replace,
    /// `source + (1 - source alpha) * destination`, in all four channels.
    Premultiplied,
    /// The same, except that the source adds nothing to alpha.
    PremultipliedErasing,
    /// `source + destination`, in all four channels.
    Add,
}

/// How a pipeline uses the depth attachment. Depth is reversed: greater is nearer. Unless a mode
/// says otherwise, a fragment passes when its depth is greater than or equal to what is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DepthMode {
    /// Neither tested nor written.
    Ignore,
    /// Tested only.
    Test,
    /// Tested and written.
    TestAndWrite,
    /// Passes only at the stored depth.
    Equal,
    /// Passes when it is less than what is stored, and is written.
    KeepFarthest,
}

/// A graphics pipeline. Viewport, scissor and face culling are set while recording.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PipelineDesc {
    /// The vertex shader.
    pub vertex: &'static Shader,
    /// The fragment shader, which a depth-only pipeline may lack.
    pub fragment: Option<&'static Shader>,
    /// The layout of each bind group. It has at least what the shaders use. An empty one is never bound.
    pub groups: [BindLayout; MAX_BIND_GROUPS],
    /// The stride of each vertex stream, on a device without
    /// [`dynamic_strides`](super::DeviceInfo::dynamic_strides). Geometry must be bound with the same.
    pub strides: Option<ArrayVec<u32, MAX_STREAMS>>,
    /// What the vertices make.
    pub topology: Topology,
    /// What it draws into.
    pub formats: AttachmentFormats,
    /// How colour is combined.
    pub blend: Blend,
    /// How depth is used.
    pub depth: DepthMode,
    /// By how many times [`DEPTH_BIAS`] triangles are moved nearer, to win over a face that they lie in.
    pub depth_bias: u8,
    /// Whether the inputs that the fragment shader marks `centroid` are taken there, and not at the
    /// pixel's middle like the rest.
    pub centroid: bool,
    /// The value of the shaders' specialization constant 0, which turns their optional features on.
    pub features: u32,
}

/// A compute pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ComputePipelineDesc {
    /// The compute shader.
    pub shader: &'static Shader,
    /// As [`PipelineDesc::groups`].
    pub groups: [BindLayout; MAX_BIND_GROUPS],
    /// As [`PipelineDesc::features`].
    pub features: u32,
}
