use crate::backend::DeviceError;
use crate::user_shader::ProgramError;
use crate::{AssetError, Extent, MaterialId, MeshId, NodeId, Rect, TextureId};

/// Why a renderer's call failed, sorted by what the caller can do about it.
///
/// Whatever it is, nothing has leaked, and unless the device is lost the next frame can be drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The content or an argument is wrong. Correct it and try again.
    #[error(transparent)]
    InvalidInput(#[from] InputError),
    /// The call came at the wrong time.
    #[error(transparent)]
    InvalidState(#[from] StateError),
    /// The device failed.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// The caller's own code in [`Frame::record_with`](super::Frame::record_with) failed.
    #[error("a recording participant failed: {0}")]
    Participant(Box<dyn std::error::Error + Send + Sync>),
}

/// What is wrong with the content or an argument.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// A node draws with an asset that the collection does not hold.
    #[error("{node} cannot be drawn: {cause}")]
    #[non_exhaustive]
    MissingAsset {
        /// The node.
        node: NodeId,
        /// Which asset.
        cause: AssetError,
    },
    /// The vertex layout lacks what the material reads.
    #[error("{node} cannot be drawn: {material} reads UV set {uv_set}, which {mesh} lacks")]
    #[non_exhaustive]
    MissingUvSet {
        /// The node.
        node: NodeId,
        /// Its mesh.
        mesh: MeshId,
        /// Its material.
        material: MaterialId,
        /// The set.
        uv_set: u32,
    },
    /// The mesh is weighted to joints that the skin lacks.
    #[error("{node} cannot be drawn: {mesh} needs {needed} joints, but the skin has {found}")]
    #[non_exhaustive]
    MissingJoints {
        /// The node.
        node: NodeId,
        /// Its mesh.
        mesh: MeshId,
        /// The joints that the mesh refers to.
        needed: usize,
        /// The joints of the node's skin.
        found: usize,
    },
    /// The device cannot read the texture, and it cannot be converted.
    #[error("{texture} cannot be used on this device: {cause}")]
    #[non_exhaustive]
    UnusableTexture {
        /// The texture.
        texture: TextureId,
        /// Why not.
        cause: String,
    },
    /// The device cannot read a texture of the overlay, for the given reason.
    #[error("a texture of the overlay cannot be used: {0}")]
    UnusableOverlayTexture(String),
    /// The device lacks a mesh whose data was released.
    #[error("the data of {0} was released, and this renderer has no copy; replace the mesh")]
    ReleasedMesh(MeshId),
    /// The device lacks a texture whose data was released, in the form that a material needs.
    #[error("the data of {0} was released, and this renderer has no copy; replace the texture")]
    ReleasedTexture(TextureId),
    /// Something exceeds a limit of the device.
    #[error("{what} is {size}, above this device's limit of {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// What was measured.
        what: &'static str,
        /// Its size.
        size: u64,
        /// The most that is possible.
        limit: u64,
    },
    /// The named part of the view is out of range.
    #[error("the view's {0} is not finite or is out of range")]
    InvalidView(&'static str),
    /// The forced number of participants is out of range.
    #[error("recording needs from 1 to {} participants", crate::Workers::MAX_THREADS)]
    InvalidParticipants,
    /// The id was destroyed or belongs to another renderer.
    #[error("the target was destroyed or belongs to another renderer")]
    UnknownTarget,
    /// The ticket came from another renderer.
    #[error("the readback belongs to another renderer")]
    UnknownReadback,
    /// A rectangle to read back is empty, or reaches outside the target.
    #[error("{rect:?} is empty or reaches outside the target's {}x{} pixels", target.width, target.height)]
    #[non_exhaustive]
    InvalidRect {
        /// The rectangle.
        rect: Rect,
        /// The target's size.
        target: Extent,
    },
    /// The caller's buffer does not have the size of the pixels.
    #[error("the pixels take {needed} bytes, but the buffer has {found}")]
    #[non_exhaustive]
    WrongBufferSize {
        /// Four bytes for each pixel.
        needed: usize,
        /// The buffer's length.
        found: usize,
    },
    /// The call is for offscreen targets.
    #[error("only an offscreen target can be read back or used as a texture")]
    NotOffscreen,
    /// The call is for window targets.
    #[error("only a window target presents")]
    NotWindow,
    /// One of the view's passes declared something that cannot run.
    #[error(transparent)]
    InvalidPass(#[from] ProgramError),
    /// The call is for targets of batches.
    #[error("the target is not one for batches; make one with `create_batch_target`")]
    NotBatchTarget,
    /// The call is for windows and offscreen targets, and this one is for batches.
    #[error("the target is one for batches; draw it with `draw_batch`")]
    IsBatchTarget,
    /// The batch is wrong as the text says.
    #[error("the batch cannot be drawn: {0}")]
    InvalidBatch(&'static str),
    /// The look or the scene has the named part, which only single views can draw.
    #[error("a batch cannot draw {0}; draw its views one by one")]
    NotInBatches(&'static str),
    /// There is no world with this index.
    #[error("there is no world {0}")]
    UnknownWorld(usize),
    /// A body's pose or tint is out of range.
    #[error(
        "body {body} of world {world} needs a finite pose whose rotation is not zero, and a finite \
         tint that is not negative"
    )]
    #[non_exhaustive]
    InvalidBody {
        /// The world's index.
        world: usize,
        /// The body's index.
        body: usize,
    },
}

impl InputError {
    /// Fails with the first named part of a view that does not hold.
    pub(crate) fn check_view(
        checks: impl IntoIterator<Item = (&'static str, bool)>,
    ) -> Result<(), Self> {
        let wrong = checks.into_iter().find(|(_, holds)| !holds);
        wrong.map_or(Ok(()), |(part, _)| Err(Self::InvalidView(part)))
    }

    /// Fails with the first named part that is present.
    pub(crate) fn check_batch(
        parts: impl IntoIterator<Item = (&'static str, bool)>,
    ) -> Result<(), Self> {
        let found = parts.into_iter().find(|(_, is_present)| *is_present);
        found.map_or(Ok(()), |(part, _)| Err(Self::NotInBatches(part)))
    }

    pub(crate) fn check_limit(what: &'static str, size: u64, limit: u64) -> Result<(), Self> {
        if size <= limit { Ok(()) } else { Err(Self::TooLarge { what, size, limit }) }
    }
}

/// Why a call came at the wrong time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StateError {
    /// The draw list's dependencies changed since it was last prepared, or it never was.
    #[error("the draw list is not prepared; call `prepare` first, or use `draw_frame`")]
    NotPrepared,
    /// There is no picture to read.
    #[error("nothing has been drawn to the target at its present size")]
    NothingDrawn,
}
