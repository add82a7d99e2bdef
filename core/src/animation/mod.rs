//! Keyframed changes to nodes and materials, and their playback.
//!
//! A [`Player`] is a stack of layers, a layer is a stack of states that fade into one another, and
//! a state plays one clip or a blend space. All of them work on poses of one flat `Layout`.

mod clip;
mod curve;
mod error;
mod event;
mod layer;
mod layout;
mod mask;
mod mixer;
mod motion;
mod player;
mod root_motion;
mod sampler;
mod state;
mod target;

pub use clip::{Channel, Clip};
pub(crate) use clip::{Keyframes, Property};
pub(crate) use curve::Curve;
pub use curve::Interpolation;
pub use error::AnimationError;
pub use event::{AnimationEvent, AnimationEventKind};
pub use layer::{AnimationLayer, AnimationLayerId};
pub use mask::JointMask;
pub use motion::Motion;
pub use player::Player;
pub use root_motion::RootMotion;
pub use state::Playback;
pub use target::{ChannelTarget, MaterialProperty, NodeProperty};
