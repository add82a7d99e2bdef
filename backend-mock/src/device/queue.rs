//! The queue, fences and semaphores: what has finished, and what the caller knows of it.

use super::images::Tenure;
use super::{Device, Serial};
use crate::{Fault, Latency, Violation};
use fire_core::backend::*;
use std::time::Duration;

/// The background queue's serials follow this, so that a serial also tells its queue.
pub(super) const BACKGROUND: Serial = 1 << 63;

#[derive(Debug)]
pub(crate) struct Queue {
    pub(crate) submitted: Serial,
    finished: Serial,
    /// The latest submission that the caller has seen finish. The rules go by this.
    pub(crate) observed: Serial,
    /// The same of the other queue.
    pub(super) observed_elsewhere: Serial,
    /// The swapchain image that the latest submission's semaphore guards.
    pub(super) awaited_image: Option<ImageHandle>,
    pub(crate) commands_run: u64,
    /// Counts the commands outside passes, so that all of one pass is one step.
    pub(crate) steps_run: u64,
    latency: Latency,
    rng: fastrand::Rng,
}

impl Queue {
    pub(super) fn new(latency: Latency, start: Serial) -> Self {
        let mut queue = Self {
            submitted: start,
            finished: start,
            observed: start,
            observed_elsewhere: BACKGROUND - start,
            awaited_image: None,
            commands_run: 0,
            steps_run: 0,
            latency,
            rng: fastrand::Rng::with_seed(0),
        };
        queue.set_latency(latency);
        queue
    }

    pub(crate) fn set_latency(&mut self, latency: Latency) {
        self.latency = latency;
        if let Latency::Random(seed) = latency {
            self.rng.seed(seed);
        }
    }

    pub(crate) fn is_background(&self) -> bool {
        self.submitted >= BACKGROUND
    }

    pub(super) fn ran(&self, serial: Serial) -> bool {
        (serial >= BACKGROUND) == self.is_background()
    }

    /// Whether the caller has seen a submission to either queue finish.
    pub(super) fn is_done(&self, serial: Serial) -> bool {
        serial <= if self.ran(serial) { self.observed } else { self.observed_elsewhere }
    }

    /// Lets time pass, and says whether the submission finishes within `timeout`.
    pub(super) fn finishes(&mut self, serial: Serial, timeout: Duration) -> bool {
        self.make_progress();
        !timeout.is_zero() || serial <= self.finished
    }

    fn make_progress(&mut self) {
        self.finished = self.finished.max(match self.latency {
            Latency::Immediate => self.submitted,
            Latency::Behind(count) => self.submitted.saturating_sub(count.into()),
            Latency::UntilWaited => 0,
            Latency::Random(_) => self.rng.u64(self.finished..=self.submitted),
        });
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fence {
    Unsignaled,
    /// Signalled when a presentation, which follows this submission, has finished.
    Presented(Serial),
}

/// A signal that nothing has been queued to wait for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Signal {
    /// The submission that gives it, or `None` for an acquisition.
    pub(super) from: Option<Serial>,
    /// The swapchain image whose acquisition it follows.
    pub(super) guards: Option<ImageHandle>,
}

#[derive(Debug, Default)]
pub(super) struct Semaphore(pub(super) Option<Signal>);

impl Device {
    pub(crate) fn create_fence(&mut self) -> FenceHandle {
        let handle = self.add(FenceHandle::from_raw, "", 0);
        self.fences.insert(handle, Fence::Unsignaled);
        handle
    }

    pub(crate) fn wait_fence(
        &mut self,
        fence: FenceHandle,
        timeout: Duration,
        fault: Option<Fault>,
    ) -> DeviceResult<bool> {
        let exists = self.exists(fence);
        self.fail(fault)?;
        if !exists {
            return Err(super::refusal());
        }
        let Fence::Presented(serial) = self.fences[&fence] else {
            return self.wait_in_vain(fence.into(), timeout);
        };
        let present = self.presents.iter().position(|present| present.needs(fence.into()));
        let on_display = present.is_some() && self.queue.latency == Latency::UntilWaited;
        let late = !self.queue.finishes(serial, timeout) || (timeout.is_zero() && on_display);
        if late || fault == Some(Fault::Timeout) {
            return Ok(false);
        }
        if let Some(index) = present {
            self.retire_presents_through(index);
        }
        self.observe(serial);
        Ok(true)
    }

    /// A wait for a fence or timeline that nothing is going to signal.
    pub(super) fn wait_in_vain(&mut self, on: Resource, timeout: Duration) -> DeviceResult<bool> {
        let ends = self.violations.check(timeout < Duration::MAX, Violation::Deadlock(on));
        if ends { Ok(false) } else { Err(super::refusal()) }
    }

    pub(crate) fn reset_fence(&mut self, fence: FenceHandle) {
        if self.exists(fence) {
            let presenting = self.presents.iter().any(|present| present.needs(fence.into()));
            self.violations.check(!presenting, Violation::ResetInFlight(fence.into()));
            self.fences.insert(fence, Fence::Unsignaled);
        }
    }

    pub(super) fn arm_fence(&mut self, handle: FenceHandle, pending: Fence) {
        if self.exists(handle) {
            let fresh = self.fences.insert(handle, pending) == Some(Fence::Unsignaled);
            self.violations.check(fresh, Violation::FenceReused(handle));
        }
    }

    pub(crate) fn create_semaphore(&mut self) -> SemaphoreHandle {
        let handle = self.add(SemaphoreHandle::from_raw, "", 0);
        self.semaphores.insert(handle, Semaphore::default());
        handle
    }

    pub(super) fn remove_semaphore(&mut self, handle: SemaphoreHandle) {
        let signal = self.semaphores.remove(&handle).and_then(|semaphore| semaphore.0);
        let acquiring = signal.is_some_and(|signal| signal.from.is_none()) && !self.lost;
        self.violations.check(!acquiring, Violation::AcquirePending(handle.into()));
    }

    /// Queues a wait, and returns the signal that it consumes.
    pub(super) fn consume(&mut self, handle: SemaphoreHandle) -> Option<Signal> {
        self.exists(handle);
        let signal = self.semaphores.get_mut(&handle)?.0.take();
        self.violations.check(signal.is_some(), Violation::NeverSignaled(handle));
        signal
    }

    pub(super) fn signal(&mut self, handle: SemaphoreHandle, signal: Signal) {
        self.exists(handle);
        let Some(semaphore) = self.semaphores.get_mut(&handle) else { return };
        let unsignaled = semaphore.0.replace(signal).is_none();
        self.violations.check(unsignaled, Violation::SemaphoreReused(handle));
        // A submission that waits for an image's next acquisition follows its last presentation.
        let follows = signal.from.and(signal.guards);
        let mut waiting = self.presents.iter().filter(|present| present.needs(handle.into()));
        let free = waiting.all(|present| present.reacquired && Some(present.image) == follows);
        self.violations.check(free, Violation::PresentPending(handle.into()));
    }

    pub(crate) fn submit(&mut self, submission: &Submission) {
        self.queue.submitted += 1;
        let serial = self.queue.submitted;
        let guards = submission.wait.and_then(|wait| self.consume(wait)?.guards);
        self.queue.awaited_image = guards;
        if let Some(handle) = guards
            && let Some(image) = self.images.get_mut(&handle)
            && image.tenure == Some(Tenure::Acquiring)
        {
            image.tenure = Some(Tenure::AcquiredBy(serial));
            self.touch(handle);
            self.note_acquisition_awaited(handle, serial);
        }
        crate::execute::run(self, submission);
        if let Some(semaphore) = submission.signal {
            self.signal(semaphore, Signal { from: Some(serial), guards });
        }
        self.signal_timeline(submission.timeline, submission.value);
        // The other API is taken to keep its side of the bargain.
        if let Some(Handshake { ready, done, step, .. }) = submission.handshake {
            self.touch(ready);
            self.signal_timeline(done, step);
        }
        submission.wait.into_iter().chain(submission.signal).for_each(|it| self.touch(it));
        self.queue.make_progress();
    }

    pub(crate) fn finish_everything(&mut self) {
        if !self.queue.is_background() {
            self.presents.clear();
        }
        self.observe(self.queue.submitted);
    }

    pub(super) fn observe(&mut self, serial: Serial) {
        self.queue.finished = self.queue.finished.max(serial);
        self.queue.observed = self.queue.observed.max(serial);
        if !self.queue.is_background() {
            self.retire_superseded_presents();
        }
    }
}
