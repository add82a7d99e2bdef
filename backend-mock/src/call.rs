//! Calls as owned data.

use crate::Command;
use fire_core::backend::*;
use std::ops::Range;
use std::thread::ThreadId;
use std::time::Duration;

/// An owned [`BindGroupDesc`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BindGroup {
    /// What it is for.
    pub label: &'static str,
    /// The kind of each binding.
    pub layout: BindLayout,
    /// The content of each binding.
    pub bindings: Vec<Binding>,
}

macro_rules! calls {
    (
        calls { $($(#[$doc:meta])* $call:ident $(($($argument:ty),*))?,)* }
        commands { $($command:ident,)* }
    ) => {
        /// A call, with the arguments of the [`Backend`] or [`Recorder`] method, in their order.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "each is documented on its trait")]
        pub enum Call {
            $($(#[$doc])* $call $(($($argument),*))?,)*
            /// A command was recorded into this command buffer.
            Record(CommandsHandle, Command),
        }

        /// A method of [`Backend`] or [`Recorder`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "each is documented on its trait")]
        pub enum CallKind {
            $($(#[$doc])* $call,)*
            $($command,)*
        }

        impl CallKind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$call,)* $(Self::$command,)*];

            pub(crate) fn is_command(self) -> bool {
                matches!(self, $(Self::$command)|*)
            }
        }

        impl Call {
            /// The method that was called.
            pub fn kind(&self) -> CallKind {
                match self {
                    $(Self::$call { .. } => CallKind::$call,)*
                    Self::Record(_, command) => command.kind(),
                }
            }
        }
    };
}

calls! {
    calls {
        CreateBuffer(BufferDesc),
        /// [`Backend::mapped`].
        Map(BufferHandle, Range<u64>),
        CreateImage(ImageDesc),
        CreateView(ViewDesc),
        CreateSampler(SamplerDesc),
        CreateBindGroup(BindGroup),
        CreatePipeline(PipelineDesc),
        CreateComputePipeline(ComputePipelineDesc),
        CreateTimestamps(u32),
        ReadTimestamps(TimestampsHandle, usize),
        CreateTimeline,
        /// [`Backend::wait_timeline`] without an end.
        WaitTimeline(TimelineHandle, u64),
        /// [`Backend::wait_timeline`] with a timeout, which may be zero.
        PollTimeline(TimelineHandle, u64, Duration),
        CreateFence,
        /// [`Backend::wait_fence`] with a timeout, which may be zero.
        PollFence(FenceHandle, Duration),
        ResetFence(FenceHandle),
        CreateSemaphore,
        CreateCommands(CommandLevel),
        Destroy(Resource),
        Submit(Submission),
        WaitIdle,
        CreateSurface,
        RestoreSurface(SurfaceHandle),
        SurfaceSupport(SurfaceHandle),
        CreateSwapchain(SwapchainDesc),
        Acquire(SwapchainHandle, SemaphoreHandle, Duration),
        Present(Presentation),
        /// [`Recorder::reset`].
        ResetCommands(CommandsHandle),
        /// [`Recorder::begin`].
        BeginCommands(CommandsHandle, Option<AttachmentFormats>),
        /// [`Recorder::end`].
        EndCommands(CommandsHandle),
    }
    commands {
        Transition,
        BufferBarrier,
        CopyBuffer,
        FillBuffer,
        CopyToImage,
        CopyFromImage,
        Blit,
        ResetTimestamps,
        WriteTimestamp,
        BeginPass,
        Execute,
        EndPass,
        SetViewport,
        SetFaces,
        BindPipeline,
        BindGroup,
        PushConstants,
        BindGeometry,
        Draw,
        DrawIndexed,
        DrawIndirect,
        Dispatch,
        DispatchIndirect,
    }
}

impl Call {
    /// The command buffer whose [`Recorder`] was called, or `None` for a call on the backend.
    pub fn command_buffer(&self) -> Option<CommandsHandle> {
        match *self {
            Self::ResetCommands(commands)
            | Self::BeginCommands(commands, _)
            | Self::EndCommands(commands)
            | Self::Record(commands, _) => Some(commands),
            _ => None,
        }
    }
}

/// How a call ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It succeeded, with nothing to tell.
    Done,
    /// It made this object.
    Created(Resource),
    /// Whether the fence was signalled, or the timeline reached its value, in time.
    Signaled(bool),
    /// What an acquisition returned.
    Acquired(AcquireStatus),
    /// What a presentation returned.
    Presented(PresentStatus),
    /// It returned this error.
    Failed(DeviceError),
    /// It was made to panic.
    Panicked,
}

/// One call that the mock received.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The method and its arguments.
    pub call: Call,
    /// How it ended.
    pub outcome: Outcome,
    /// The thread that made it.
    pub thread: ThreadId,
}
