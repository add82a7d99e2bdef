//! Keyframed changes to nodes and materials, and their playback.

mod clip;
mod curve;
mod player;
mod target;

pub use clip::{Channel, Clip};
pub(crate) use clip::{Keyframes, Property};
pub(crate) use curve::Curve;
pub use curve::{AnimationError, Interpolation};
pub use player::{Playback, Player};
pub use target::{ChannelTarget, MaterialProperty, NodeProperty};
