//! The frame protocol as types: acquire, record, submit, present.

use super::device::Gpu;
use super::engine::Engine;
use super::recording::{Participant, Recorders};
use super::report::Phase;
use super::target::{Output, OutputImage, SLOTS, Slot};
use super::{Encoder, Error, FrameReport, RecordingInput, RendererConfig, Span, View};
use crate::DrawList;
use crate::backend::Backend;
use crate::id::RawId;
use std::marker::PhantomData;
use std::time::Instant;

/// How a frame ended. None of these is an error, and none needs more than drawing the next frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FrameOutcome {
    /// The frame is on its way to the window, or into the offscreen image.
    Presented,
    /// The frame is on its way to the window, and the next will replace the swapchain.
    Suboptimal,
    /// The window changed, so the frame is not shown. The next will replace the swapchain.
    OutOfDate,
    /// The target has no pixels, as when its window is minimised. Sleep until that changes.
    ZeroSize,
    /// The window gave no image in time, as a hidden one may not.
    TimedOut,
    /// The window's surface was lost, so the frame is not shown. The next will make a new one.
    SurfaceLost,
}

impl FrameOutcome {
    /// Whether the frame reaches the window or the image.
    pub fn is_shown(self) -> bool {
        matches!(self, Self::Presented | Self::Suboptimal)
    }
}

/// The state of a [`Frame`] whose input is compiled, and which has no image yet.
#[derive(Debug)]
pub struct Begun {
    skip: Option<FrameOutcome>,
}

/// The state of a [`Frame`] that has an image to draw into.
#[derive(Debug)]
pub struct Acquired {
    image: OutputImage,
}

/// The state of a [`Frame`] whose commands are recorded.
#[derive(Debug)]
pub struct Recorded(());

/// The state of a [`Frame`] that the device has been given.
#[derive(Debug)]
pub struct Submitted(());

/// What [`Frame::acquire`] came to.
#[derive(Debug)]
#[must_use = "a frame does nothing until it is recorded, submitted and presented"]
#[allow(clippy::large_enum_variant, reason = "a box would allocate in every frame")]
pub enum Acquisition<'frame, B: Backend> {
    /// There is an image to draw into.
    Ready(Frame<'frame, B, Acquired>),
    /// There is none. Nothing was submitted, and the renderer is free again.
    Skipped(FrameOutcome),
}

/// One frame of one target, in the state `State`.
///
/// Each step consumes the frame and returns the next state, so the steps cannot be repeated or
/// taken out of order. The frame borrows the renderer mutably and the draw list immutably, so
/// neither can change under it.
///
/// A frame may be dropped, forgotten or unwound through in any state. The renderer knows how far
/// it got, and carries on from there.
#[must_use = "a frame does nothing until it is recorded, submitted and presented"]
pub struct Frame<'frame, B: Backend, State> {
    parts: Parts<'frame>,
    state: State,
    backend: PhantomData<&'frame mut B>,
}

/// The frozen input beside the authority that only the calling thread gets.
struct Parts<'frame> {
    input: RecordingInput<'frame>,
    gpu: &'frame mut Gpu,
    config: &'frame RendererConfig,
    output: &'frame mut Output,
    slot: &'frame mut Slot,
    next_slot: &'frame mut usize,
    report: &'frame mut FrameReport,
}

impl<'frame, B: Backend, State> Frame<'frame, B, State> {
    /// What the frame's participants will read.
    pub fn input(&self) -> &RecordingInput<'frame> {
        &self.parts.input
    }

    fn into_state<Next>(self, state: Next) -> Frame<'frame, B, Next> {
        Frame { parts: self.parts, state, backend: PhantomData }
    }
}

impl<'frame, B: Backend> Frame<'frame, B, Begun> {
    pub(super) fn begin(
        engine: &'frame mut Engine,
        gpu: &'frame mut Gpu,
        target: RawId,
        draws: &DrawList<'_>,
        view: &View,
    ) -> Result<Self, Error> {
        let (parts, state) = Parts::begin(engine, gpu, target, draws, view)?;
        Ok(Self { parts, state, backend: PhantomData })
    }

    /// Takes the image to draw into. For a window, this may wait for the display.
    pub fn acquire(mut self) -> Result<Acquisition<'frame, B>, Error> {
        if let Some(outcome) = self.state.skip {
            return Ok(Acquisition::Skipped(outcome));
        }
        Ok(match self.parts.acquire()? {
            Ok(image) => Acquisition::Ready(self.into_state(Acquired { image })),
            Err(outcome) => Acquisition::Skipped(outcome),
        })
    }
}

impl<'frame, B: Backend> Frame<'frame, B, Acquired> {
    /// Records every pass, on as many threads as [`Recording`](super::Recording) chooses.
    pub fn record(mut self) -> Result<Frame<'frame, B, Recorded>, Error> {
        self.parts.record(&self.state.image, &draw_all)?;
        Ok(self.into_state(Recorded(())))
    }

    /// Like [`Self::record`], but `participant` draws each span: it may watch, leave out or repeat
    /// packets, or fail. It is called on several threads at once.
    ///
    /// All participants have ended before an error is returned or a panic resumes on this thread.
    pub fn record_with(
        mut self,
        participant: impl for<'span> Fn(Span<'span>, &mut Encoder<'span>) -> Result<(), Error> + Sync,
    ) -> Result<Frame<'frame, B, Recorded>, Error> {
        self.parts.record(&self.state.image, &participant)?;
        Ok(self.into_state(Recorded(())))
    }
}

impl<'frame, B: Backend> Frame<'frame, B, Recorded> {
    /// Gives the commands to the device, and moves the target on to its other slot.
    pub fn submit(mut self) -> Result<Frame<'frame, B, Submitted>, Error> {
        self.parts.submit()?;
        Ok(self.into_state(Submitted(())))
    }
}

impl<B: Backend> Frame<'_, B, Submitted> {
    /// Queues the image for the window. For an offscreen target there is nothing left to do.
    pub fn present(mut self) -> Result<FrameOutcome, Error> {
        self.parts.present()
    }
}

impl<B: Backend, State: std::fmt::Debug> std::fmt::Debug for Frame<'_, B, State> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Frame").field("state", &self.state).finish_non_exhaustive()
    }
}

fn draw_all<'span>(span: Span<'span>, encoder: &mut Encoder<'span>) -> Result<(), Error> {
    span.packets().for_each(|packet| encoder.draw(packet));
    Ok(())
}

impl<'frame> Parts<'frame> {
    fn begin(
        engine: &'frame mut Engine,
        gpu: &'frame mut Gpu,
        id: RawId,
        draws: &DrawList<'_>,
        view: &View,
    ) -> Result<(Self, Begun), Error> {
        let skip = gpu.guarded(|gpu| engine.begin(gpu, id, draws, view))?;
        let target = engine.targets.get_mut(id).expect("the frame began on it");
        let slot = &mut target.slots[target.next_slot];
        let indirect = skip.is_none().then(|| slot.data.indirect_buffer());
        let parts = Self {
            input: RecordingInput::new(&target.script, &target.lists, indirect),
            gpu,
            config: &engine.config,
            output: &mut target.output,
            slot,
            next_slot: &mut target.next_slot,
            report: &mut target.report,
        };
        Ok((parts, Begun { skip }))
    }

    fn acquire(&mut self) -> Result<Result<OutputImage, FrameOutcome>, Error> {
        let mut clock = Instant::now();
        let acquired = self.gpu.guarded(|gpu| Ok(self.output.acquire(gpu, *self.next_slot)?));
        self.report.lap(Phase::AcquireWait, &mut clock);
        acquired
    }

    fn record(&mut self, image: &OutputImage, participant: Participant<'_>) -> Result<(), Error> {
        let recorders = Recorders { input: &self.input, config: self.config, participant };
        self.gpu.guarded(|_| recorders.record(self.slot, image, self.report))
    }

    fn submit(&mut self) -> Result<(), Error> {
        let mut clock = Instant::now();
        let primary = self.slot.commands.primary.as_ref().expect("it has been recorded").handle;
        self.slot.submitted = self.gpu.guarded(|gpu| Ok(self.output.submit(gpu, primary)?))?;
        self.slot.timer.note_submitted();
        *self.next_slot = (*self.next_slot + 1) % SLOTS;
        self.report.lap(Phase::Submit, &mut clock);
        Ok(())
    }

    fn present(&mut self) -> Result<FrameOutcome, Error> {
        let mut clock = Instant::now();
        let outcome = self.gpu.guarded(|gpu| Ok(self.output.present(gpu)?));
        self.report.lap(Phase::Present, &mut clock);
        outcome
    }
}
