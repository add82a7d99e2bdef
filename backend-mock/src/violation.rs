//! Broken rules as data.

use crate::CallKind;
use fire_core::backend::*;

/// Something that a draw or dispatch needs to have been set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DrawState {
    /// A pipeline for the pass's formats, or a compute pipeline outside any pass.
    Pipeline,
    /// A viewport and scissor.
    Viewport,
    /// Which faces are drawn.
    Faces,
    /// The group with this index, in the pipeline's layout.
    Group(u32),
    /// A buffer, with a stream for each of the pipeline's attributes, at any strides that it fixes.
    Geometry,
    /// As many bytes of push constants as the shaders read.
    PushConstants,
}

/// The part of a shader's interface that is not met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ShaderMismatch {
    /// It is for another stage.
    Stage,
    /// The pipeline's layouts lack this group and binding, or give it another kind.
    Layout(u32, u32),
    /// It reads a location that the vertex shader does not write.
    Inputs,
    /// Its outputs differ from the colour attachments in number, or in which are integers.
    Outputs,
    /// What is bound at this group and binding does not fit: too short a buffer range, a view of
    /// another kind, class of format or sample count, or the wrong sort of sampler.
    Content(u32, u32),
}

/// An ability or limit of [`DeviceInfo`], or of every device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named after what it limits")]
pub enum Limit {
    ImageSide,
    ImageLayers,
    StorageRange,
    UniformRange,
    IndirectDraws,
    ShaderTextures,
    ShaderSamplers,
    ShaderStorageBuffers,
    Workgroups,
    Anisotropy,
    SampleCount,
    CompressedFormat,
    DynamicStrides,
    FragmentStores,
    SampleShading,
    WideAtomics,
    Bindless,
    PresentFences,
    Timestamps,
    PushConstants,
    BindGroups,
    VertexStreams,
    VertexStores,
    WorkgroupSize,
}

/// A broken rule: what a validation layer would report, or what would hang or corrupt a real GPU.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Violation {
    /// An object that does not exist was used, directly or through a view or bind group.
    #[error("{0:?} was used after it was destroyed")]
    UseAfterDestroy(Resource),
    /// An object that does not exist was destroyed.
    #[error("{0:?} was destroyed twice")]
    DoubleDestroy(Resource),
    /// An object was destroyed before its last submission was seen to finish.
    #[error("{0:?} was destroyed while in flight")]
    DestroyedInFlight(Resource),
    /// The first object was destroyed or restored before the second, which was made from it.
    #[error("{0:?} went before {1:?}, which was made from it")]
    DestroyedBeforeDependent(Resource, Resource),
    /// The object still existed when the mock was dropped. The text is its label.
    #[error("{0:?} {1:?} was never destroyed")]
    Leak(Resource, &'static str),
    /// Bytes were mapped that an unfinished submission reads or writes.
    #[error("{0:?} was mapped while in flight")]
    MappedInFlight(BufferHandle),
    /// An object was used on one queue before its work on the other was seen to finish.
    #[error("{0:?} is in flight on the other queue")]
    InFlightOnOtherQueue(Resource),
    /// A command buffer or fence was reset before its work was seen to finish.
    #[error("{0:?} was reset while in flight")]
    ResetInFlight(Resource),
    /// A fence was given to be signalled without having been reset.
    #[error("{0:?} was given to be signalled without a reset")]
    FenceReused(FenceHandle),
    /// A semaphore was given to be signalled before its last signal was consumed.
    #[error("{0:?} was given to be signalled while signalled or in use")]
    SemaphoreReused(SemaphoreHandle),
    /// A submission or presentation waits on a semaphore that nothing signals.
    #[error("nothing signals {0:?}")]
    NeverSignaled(SemaphoreHandle),
    /// An endless wait on a fence that nothing signals, or for a value that no submission gives a
    /// timeline. The call fails instead of hanging.
    #[error("the wait for {0:?} would never end")]
    Deadlock(Resource),
    /// A submission gives a timeline a value that is not above all that it was given before.
    #[error("the values of {0:?} do not rise")]
    TimelineNotRising(TimelineHandle),
    /// A semaphore, fence or swapchain was destroyed or reused while a presentation may need it.
    #[error("{0:?} was destroyed or reused while a presentation is pending")]
    PresentPending(Resource),
    /// A semaphore or swapchain was destroyed before an acquisition was seen to finish.
    #[error("{0:?} was destroyed while an acquisition is pending")]
    AcquirePending(Resource),
    /// More images were asked for than a swapchain has to spare.
    #[error("too many images of {0:?} are acquired")]
    TooManyAcquired(SwapchainHandle),
    /// A retired swapchain was acquired from, or replaced again.
    #[error("{0:?} is retired")]
    RetiredSwapchain(SwapchainHandle),
    /// A swapchain was made for a surface without replacing the one that it has.
    #[error("{0:?} already has a swapchain")]
    SurfaceInUse(SurfaceHandle),
    /// A surface was used after restoring it had failed.
    #[error("{0:?} was used after a failed restoration")]
    UnrestoredSurface(SurfaceHandle),
    /// A swapchain image was used without being acquired, or without waiting for its semaphore.
    #[error("{0:?} was used without a finished acquisition")]
    NotAcquired(ImageHandle),
    /// A second thread used a command buffer that one thread had begun and not ended.
    #[error("the pool of {0:?} is used by two threads")]
    PoolOnTwoThreads(CommandsHandle),
    /// A command buffer was not reset, begun or ended as the call needs, or has the wrong level.
    #[error("{0:?} is not ready for {1:?}")]
    CommandBufferState(CommandsHandle, CallKind),
    /// A command lies inside or outside a pass, or in a kind of buffer, where it may not.
    #[error("{1:?} is out of place in {0:?}")]
    MisplacedCommand(CommandsHandle, CallKind),
    /// A secondary was begun for other formats than its pass has.
    #[error("{0:?} inherits other formats than its pass has")]
    InheritanceMismatch(CommandsHandle),
    /// An image is not in the state that a command needs or a transition claims.
    #[error("{image:?} is in the state {found:?}, not {expected:?}")]
    #[non_exhaustive]
    WrongImageState {
        /// The image.
        image: ImageHandle,
        /// What was needed or claimed.
        expected: ImageState,
        /// Its real state.
        found: ImageState,
    },
    /// An image was written twice with no transition between.
    #[error("nothing orders two writes to {0:?}")]
    MissingImageBarrier(ImageHandle),
    /// Two uses of the same bytes lack this barrier between them.
    #[error("two uses of {0:?} lack the barrier {1:?}")]
    MissingBufferBarrier(BufferHandle, BufferBarrier),
    /// A draw, dispatch or binding came before the state that it needs.
    #[error("{0:?} was not set")]
    MissingState(DrawState),
    /// The state does not suit the pass or the pipeline.
    #[error("{0:?} does not suit the pass or pipeline")]
    IncompatibleState(DrawState),
    /// A pipeline, draw or dispatch does not give this shader what it declares.
    #[error("the interface of the shader {0:?} is not met: {1:?}")]
    ShaderInterface(&'static Shader, ShaderMismatch),
    /// A draw, copy, mapping, view or binding reaches beyond this object.
    #[error("{1:?} reaches beyond {0:?}")]
    OutOfRange(Resource, CallKind),
    /// A timestamp was written without a reset, or read before it was seen to be written.
    #[error("a timestamp of {0:?} is not ready")]
    TimestampNotReady(TimestampsHandle),
    /// The device lacks the ability, or its limit is lower.
    #[error("the device's limit on {0:?} is exceeded")]
    LimitExceeded(Limit),
    /// An argument breaks the rule that the text states.
    #[error("{0:?} breaks the rule that {1}")]
    InvalidArgument(CallKind, &'static str),
}

/// The violations so far.
#[derive(Debug, Default)]
pub(crate) struct Violations(pub(crate) Vec<Violation>);

impl Violations {
    /// One mistake in a long run would otherwise fill the memory.
    const MOST: usize = 1000;

    pub(crate) fn report(&mut self, violation: Violation) {
        if self.0.len() < Self::MOST && self.0.last() != Some(&violation) {
            self.0.push(violation);
        }
    }

    /// Reports `violation` unless the rule `holds`, which it returns.
    pub(crate) fn check(&mut self, holds: bool, violation: Violation) -> bool {
        if !holds {
            self.report(violation);
        }
        holds
    }

    pub(crate) fn require(&mut self, holds: bool, call: CallKind, rule: &'static str) -> bool {
        self.check(holds, Violation::InvalidArgument(call, rule))
    }

    pub(crate) fn interface(&mut self, holds: bool, shader: &'static Shader, part: ShaderMismatch) {
        self.check(holds, Violation::ShaderInterface(shader, part));
    }

    pub(crate) fn limit(&mut self, holds: bool, limit: Limit) -> bool {
        self.check(holds, Violation::LimitExceeded(limit))
    }
}
