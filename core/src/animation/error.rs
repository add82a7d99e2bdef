//! What animation refuses.

use crate::NodeId;

/// Why keyframes or a setting of a player were refused. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AnimationError {
    /// There are no keys, or their times run backwards or are not finite.
    #[error("a channel needs at least one key, with finite times that never decrease")]
    InvalidTimes,
    /// The values do not fit the keys and the property.
    #[error(
        "{values} numbers do not make one whole value (three if cubic) for each of {keys} keys"
    )]
    #[non_exhaustive]
    ValueCount {
        /// The number of times.
        keys: usize,
        /// The number of floats.
        values: usize,
    },
    /// A value holds a NaN or an infinity, or is a rotation of zero length.
    #[error("key values must be finite, and rotations not zero")]
    InvalidValue,
    /// A marker's time is not within its clip.
    #[error("a marker's time must be between 0 and the clip's duration")]
    InvalidMarker,
    /// A blend space is empty, or its positions are not finite and different.
    #[error("a blend space needs at least one clip, each at a finite position of its own")]
    InvalidBlendSpace,
    /// A weight, speed or blend position is a NaN or an infinity.
    #[error("a weight, speed or blend position must be finite")]
    NotFinite,
    /// The layer was removed or belongs to another player.
    #[error("the layer was removed or belongs to another player")]
    UnknownLayer,
    /// The base layer cannot be removed.
    #[error("the base layer cannot be removed: stop it instead")]
    BaseLayer,
    /// The node was removed or belongs to another scene.
    #[error("{0} was removed or belongs to another scene")]
    UnknownNode(NodeId),
    /// Root motion's carrier is not above its joint, or a node between them has a scale of zero.
    #[error("root motion needs a carrier above its joint, with no zero scale between them")]
    InvalidCarrier,
    /// The direction that is up has no length or is not finite.
    #[error("the up direction must be finite and not zero")]
    InvalidUp,
}

pub(super) fn finite(number: f32) -> Result<f32, AnimationError> {
    if number.is_finite() { Ok(number) } else { Err(AnimationError::NotFinite) }
}
