//! The frame protocol as types: acquire, record, submit, present.

mod encoder;
mod input;
mod participants;

pub use encoder::{Encoder, Packet, Span};
pub use input::{PassInput, RecordingInput};

use super::device::Gpu;
use super::extend::{FaultLog, Resident};
use super::passes::KeptAtlases;
use super::report::Phase;
use super::surfaces::{FRAME_SLOTS, FrameSlot, Surface};
use super::{Error, FrameOutcome, FrameReport, RendererConfig};
use crate::backend::Backend;
use participants::{Participant, Recorders};
use std::marker::PhantomData;
use std::time::Instant;

/// The state of a [`Frame`] whose input is compiled, and which has no image yet.
#[derive(Debug)]
pub struct Begun {
    skip: Option<FrameOutcome>,
}

/// The state of a [`Frame`] that has an image to draw into.
#[derive(Debug)]
pub struct Acquired(());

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
    parts: FrameParts<'frame>,
    state: State,
    backend: PhantomData<&'frame mut B>,
}

/// The frozen input beside the authority that only the calling thread gets.
pub(super) struct FrameParts<'frame> {
    pub(super) input: RecordingInput<'frame>,
    pub(super) gpu: &'frame mut Gpu,
    pub(super) config: &'frame RendererConfig,
    pub(super) surface: &'frame mut Surface,
    pub(super) slot: &'frame mut FrameSlot,
    pub(super) faults: &'frame mut FaultLog,
    pub(super) atlases: &'frame mut KeptAtlases,
    pub(super) resident: &'frame mut Resident,
    pub(super) next_slot: &'frame mut usize,
    pub(super) report: &'frame mut FrameReport,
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
    /// `skip` says why it will be skipped, if that is known already.
    pub(super) fn new(parts: FrameParts<'frame>, skip: Option<FrameOutcome>) -> Self {
        Self { parts, state: Begun { skip }, backend: PhantomData }
    }

    /// Takes the image to draw into. For a window, this may wait for the display.
    pub fn acquire(mut self) -> Result<Acquisition<'frame, B>, Error> {
        if let Some(outcome) = self.state.skip {
            return Ok(Acquisition::Skipped(outcome));
        }
        Ok(match self.parts.acquire()? {
            Ok(()) => Acquisition::Ready(self.into_state(Acquired(()))),
            Err(outcome) => Acquisition::Skipped(outcome),
        })
    }
}

impl<'frame, B: Backend> Frame<'frame, B, Acquired> {
    /// Records every pass, on as many threads as [`Recording`](super::Recording) chooses.
    pub fn record(mut self) -> Result<Frame<'frame, B, Recorded>, Error> {
        self.parts.record(&draw_all)?;
        self.parts.atlases.note_recorded(false);
        Ok(self.into_state(Recorded(())))
    }

    /// Like [`Self::record`], but `participant` draws each span: it may watch, leave out or repeat
    /// packets, or fail. It is called on several threads at once. So the shadow maps that such a frame
    /// draws are not kept for later ones.
    ///
    /// All participants have ended before an error is returned or a panic resumes on this thread.
    pub fn record_with(
        mut self,
        participant: impl for<'span> Fn(Span<'span>, &mut Encoder<'span>) -> Result<(), Error> + Sync,
    ) -> Result<Frame<'frame, B, Recorded>, Error> {
        self.parts.record(&participant)?;
        self.parts.atlases.note_recorded(true);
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
    encoder.draw_span(&span);
    Ok(())
}

impl FrameParts<'_> {
    fn acquire(&mut self) -> Result<Result<(), FrameOutcome>, Error> {
        let mut clock = Instant::now();
        let acquired = self.gpu.guarded(|gpu| Ok(self.surface.acquire(gpu, *self.next_slot)?));
        self.report.lap(Phase::AcquireWait, &mut clock);
        acquired
    }

    fn record(&mut self, participant: Participant<'_>) -> Result<(), Error> {
        let recorders = Recorders { input: &self.input, config: self.config, participant };
        self.gpu.guarded(|_| recorders.record(self.slot, self.surface.acquired(), self.report))
    }

    fn submit(&mut self) -> Result<(), Error> {
        let mut clock = Instant::now();
        let primary = *self.slot.primary.as_ref().expect("it has been recorded").handle;
        self.slot.submitted = self.gpu.guarded(|gpu| Ok(self.surface.submit(gpu, primary)?))?;
        self.slot.timer.note_submitted();
        self.faults.note_submitted(self.slot.submitted);
        self.resident.note_submitted();
        self.atlases.note_submitted();
        *self.next_slot = (*self.next_slot + 1) % FRAME_SLOTS;
        self.report.lap(Phase::Submit, &mut clock);
        Ok(())
    }

    fn present(&mut self) -> Result<FrameOutcome, Error> {
        let mut clock = Instant::now();
        let outcome = self.gpu.guarded(|gpu| Ok(self.surface.present(gpu)?));
        self.report.lap(Phase::Present, &mut clock);
        outcome
    }
}
