//! From a draw list to a presented frame.
//!
//! Work is kept by what outdates it:
//!
//! | Module | Holds | One for each |
//! |---|---|---|
//! | `device` | submissions, retirement, uploads, pipelines | renderer |
//! | `resources` | the device's copies of assets | asset collection |
//! | `prepared` | the plan, batches, bounds and poses | scene |
//! | `target` | output images, visibility, packet lists, frame slots | target |
//! | `passes` | what each pass draws, compiled into a `RecordingInput` | frame |

mod config;
mod device;
mod effects;
mod encoder;
mod engine;
mod error;
mod frame;
mod input;
mod overlay;
mod passes;
mod picture;
mod png;
mod prepared;
mod recording;
mod renderer;
mod report;
mod resources;
mod target;
mod view;

pub use config::{DrawMode, Recording, RendererConfig, RendererInfo, Uploads};
pub use effects::{AmbientOcclusion, Bloom, Ground, Shadows, Sun};
pub use encoder::{Encoder, Packet, Span};
pub use error::{Error, InputError, StateError};
pub use frame::{Acquired, Acquisition, Begun, Frame, FrameOutcome, Recorded, Submitted};
pub use input::{PassInput, RecordingInput};
pub use overlay::{Overlay, OverlayTexture, OverlayVertex};
pub use picture::{Outputs, Picture};
pub use renderer::{Renderer, TargetId};
pub use report::{FrameReport, ParticipantReport, PassReport, Preparation, PresentationInfo};
pub use view::{Background, DebugView, ToneMapping, View};
