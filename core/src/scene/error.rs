use super::NodeId;

/// Why a scene refused a change or a question. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The id was removed or belongs to another scene.
    #[error("{0} was removed or belongs to another scene")]
    UnknownNode(NodeId),
    /// The new parent is the node itself or one of its descendants.
    #[error("{0} cannot become its own ancestor")]
    Cycle(NodeId),
    /// A transform holds a NaN or an infinity, or its rotation is zero.
    #[error("a transform must be finite, and its rotation not zero")]
    InvalidTransform,
    /// A morph weight is a NaN or an infinity.
    #[error("morph weights must be finite")]
    InvalidMorphWeights,
    /// The skin's joints and matrices differ in number, or a matrix is not finite.
    #[error("a skin needs one finite inverse bind matrix for each joint")]
    InvalidSkin,
    /// A light's numbers are out of range.
    #[error(
        "a light needs a finite colour and intensity that are not negative, a range above zero, \
         and cone angles with 0 <= inner <= outer <= 90 degrees"
    )]
    InvalidLight,
    /// An appearance's numbers are out of range.
    #[error("an appearance needs finite numbers, no negative colour, and an opacity from 0 to 1")]
    InvalidAppearance,
    /// A camera's projection is out of range.
    #[error(transparent)]
    InvalidCamera(#[from] crate::CameraError),
    /// The node has fewer drawables than the index needs.
    #[error("{0} has no drawable with that index")]
    UnknownDrawable(NodeId),
    /// The node is among the bodies of some worlds twice.
    #[error("{0} is named as a body twice")]
    RepeatedBody(NodeId),
    /// There would be more than [`Worlds::MAX_ENTRIES`](crate::Worlds::MAX_ENTRIES).
    #[error("all worlds together can have at most 67,108,864 bodies")]
    TooManyWorlds,
}
