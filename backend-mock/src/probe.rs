//! A test's view of the mock.

use crate::device::Shared;
use crate::fault::FaultPlan;
use crate::journal::Journal;
use crate::{CallKind, Event, Fault, Latency, SubmissionRecord, Violation};
use fire_core::backend::{CommandsHandle, Resource};
use std::sync::Arc;

/// An object that has not been destroyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LiveObject {
    /// Its kind and handle.
    pub resource: Resource,
    /// What it is for, or nothing for a kind without labels.
    pub label: &'static str,
    /// The memory that a buffer or image takes.
    pub bytes: u64,
}

/// Watches and steers a [`Mock`](crate::Mock), and outlives it. Clones see the same device.
#[derive(Clone, Debug)]
pub struct Probe(pub(crate) Shared);

impl Probe {
    /// Every call since the last [`clear`](Self::clear), in the order of arrival.
    pub fn events(&self) -> Vec<Event> {
        self.select(|_| true)
    }

    /// The calls of one kind.
    pub fn events_of(&self, kind: CallKind) -> Vec<Event> {
        self.select(|event| event.call.kind() == kind)
    }

    /// The calls on one command buffer's recorder.
    pub fn events_in(&self, command_buffer: CommandsHandle) -> Vec<Event> {
        self.select(|event| event.call.command_buffer() == Some(command_buffer))
    }

    /// How many calls of one kind there were. This counts while recording is off, too.
    pub fn count(&self, kind: CallKind) -> usize {
        self.0.lock().journal.counts[kind as usize]
    }

    /// Every submission that the queue accepted, uploads included.
    pub fn submissions(&self) -> Vec<Arc<SubmissionRecord>> {
        self.0.lock().journal.submissions.clone()
    }

    /// The latest submission that has a pass or a dispatch.
    pub fn last_frame(&self) -> Option<Arc<SubmissionRecord>> {
        let device = self.0.lock();
        let mut submissions = device.journal.submissions.iter();
        submissions.rfind(|it| it.passes().next().is_some() || !it.dispatches().is_empty()).cloned()
    }

    /// The backend's calls, one a line, with the commands of each submission beneath it. The same
    /// program gives the same text, however its threads were scheduled. Destructions that follow
    /// each other are sorted.
    pub fn snapshot(&self) -> String {
        self.0.lock().journal.to_string()
    }

    /// Forgets calls, counts and submissions. Violations and planned faults stay.
    pub fn clear(&self) {
        let journal = &mut self.0.lock().journal;
        *journal = Journal::new(journal.recording);
    }

    /// Whether calls and submissions are kept, as they are at first. Without them the mock still
    /// checks every rule, and allocates nothing in a frame that is like those before it.
    pub fn keep_events(&self, keep: bool) {
        self.0.lock().journal.recording = keep;
    }

    /// The rules broken so far, up to a thousand. Leaks join them when the mock is dropped.
    pub fn violations(&self) -> Vec<Violation> {
        self.0.lock().violations.0.clone()
    }

    /// Checks that no rule was broken.
    ///
    /// # Panics
    ///
    /// With a list of the violations, if there are any.
    #[track_caller]
    pub fn assert_clean(&self) {
        let lines: Vec<_> = self.violations().iter().map(Violation::to_string).collect();
        assert!(lines.is_empty(), "the mock device reports:\n{}", lines.join("\n"));
    }

    /// The objects that exist, by kind and then by age. A swapchain's images are part of it.
    pub fn live_objects(&self) -> Vec<LiveObject> {
        self.0.lock().live_objects().collect()
    }

    /// The bytes in live buffers and images.
    pub fn live_bytes(&self) -> u64 {
        self.0.lock().used_bytes
    }

    /// How many submissions to the drawing queue the caller has not yet seen finish.
    pub fn submissions_in_flight(&self) -> u64 {
        let queue = &self.0.lock().queue;
        queue.submitted - queue.observed
    }

    /// Makes a later call of one kind fail: the next if `nth` is 0, the one after that if 1.
    ///
    /// # Panics
    ///
    /// If `fault` is not among the kind's [`faults`](CallKind::faults).
    #[track_caller]
    pub fn fail(&self, kind: CallKind, nth: usize, fault: Fault) {
        assert!(kind.faults().contains(&fault), "{kind:?} cannot fail with {fault:?}");
        self.0.lock().faults.add(Some(kind), nth, fault);
    }

    /// Makes a later call fail, counting from 0 all those, of any kind, that can fail in this way.
    pub fn fail_any(&self, nth: usize, fault: Fault) {
        self.0.lock().faults.add(None, nth, fault);
    }

    /// How many planned faults have not happened yet.
    pub fn pending_faults(&self) -> usize {
        self.0.lock().faults.len()
    }

    /// Drops the planned faults that have not happened yet.
    pub fn cancel_faults(&self) {
        self.0.lock().faults = FaultPlan::default();
    }

    /// Changes the bytes beyond which the device is out of memory.
    pub fn set_memory_budget(&self, bytes: u64) {
        self.0.lock().memory_budget = bytes;
    }

    /// Changes how late work finishes.
    pub fn set_latency(&self, latency: Latency) {
        for queue in [&self.0, &self.0.for_background()] {
            queue.lock().queue.set_latency(latency);
        }
    }

    fn select(&self, wanted: impl Fn(&Event) -> bool) -> Vec<Event> {
        self.0.lock().journal.events.iter().filter(|event| wanted(event)).cloned().collect()
    }
}
