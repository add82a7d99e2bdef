//! From a draw list to a presented frame.
//!
//! | Module | Its one job |
//! |---|---|
//! | `renderer`, `engine`, `compile`, `target`, `target_textures`, `readback` | The public calls, and all that they keep |
//! | `batch` | The same for many views in one frame |
//! | `frame` | The typestates, the participants, and the `RecordingInput` |
//! | `passes` | One function for each technique, and one that lists them in order |
//! | `extend` | Users' shaders and passes, as checked calls on the graph |
//! | `visibility` | From a scene and a table of views to draws |
//! | `gpu_scene` | The device's copy of assets, transforms and poses, kept up by revision |
//! | `programs` | The Rust side of each shader program, which the shader compiler writes |
//! | `graph` | From declared reads and writes to a script, with barriers and pooled memory |
//! | `shader` | Variants and pipelines |
//! | `surfaces` | Windows and offscreen images, frame slots, readback |
//! | `device` | Objects that retire themselves, uploads, the submission serial |
//!
//! Imports run down this table only. Settings, errors and reports stand below it.

mod batch;
mod compile;
mod config;
mod device;
mod effects;
mod engine;
mod error;
pub mod extend;
mod frame;
mod gpu_scene;
mod graph;
mod overlay;
mod passes;
mod picture;
mod png;
#[rustfmt::skip]
mod programs;
mod readback;
mod renderer;
mod report;
mod shader;
mod surfaces;
mod target;
mod target_textures;
mod view;
mod viewport;
mod visibility;

/// The frame graph, for the mock's own tests, which break its commands on purpose.
#[cfg(feature = "unstable-graph")]
#[doc(hidden)]
pub mod unstable {
    pub use super::graph::{Attachment, Buffer, Graph, Image, Raster, RenderPass};
    pub use super::programs::{TestAdd, TestCover, TestCoverVariant, TestPaint};
}

use config::Tuning;

pub use batch::{BatchCamera, BatchLayout, BatchReadback, Exchange, Pictures, ViewBatch};
pub use batch::{Pose, WorldLight, Worlds};
pub use config::{DrawMode, Recording, RendererConfig, RendererInfo, Uploads, When};
pub use effects::{AmbientOcclusion, Bloom, Ground, Shadows, Sun};
pub use error::{Error, InputError, StateError};
pub use frame::{Acquired, Acquisition, Begun, Frame, Recorded, Submitted};
pub use frame::{Encoder, Packet, PassInput, RecordingInput, Span};
pub use overlay::{Overlay, OverlayTexture, OverlayVertex};
pub use picture::{Outputs, Picture};
pub use renderer::{Renderer, TargetId};
pub use report::{
    FrameOutcome, FrameReport, ParticipantReport, PassReport, Preparation, PresentationInfo,
    TriangleCounts,
};
pub use surfaces::{Readback, SharedBuffer, SharedSemaphores};
pub use view::{Background, DebugView, ToneMapping, View};
pub use viewport::Viewport;
