//! One serial for every submission to a queue, counted by a timeline semaphore, and retirement by it.

use crate::backend::*;
use std::collections::VecDeque;
use std::time::Duration;

/// The position of a submission in the queue. The default is before all, and so has finished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Serial(u64);

impl Serial {
    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

#[derive(Debug, Default)]
pub(super) struct Timeline {
    /// Made for the first submission.
    semaphore: Option<TimelineHandle>,
    submitted: Serial,
    finished: Serial,
    retired: VecDeque<(Serial, Resource)>,
}

impl Timeline {
    pub(super) fn submitted(&self) -> Serial {
        self.submitted
    }

    pub(super) fn submit(
        &mut self,
        backend: &mut dyn Backend,
        commands: Option<CommandsHandle>,
        [wait, signal]: [Option<SemaphoreHandle>; 2],
        handshake: Option<Handshake>,
    ) -> DeviceResult<Serial> {
        let timeline = match self.semaphore {
            Some(timeline) => timeline,
            None => *self.semaphore.insert(backend.create_timeline(TOKEN)?),
        };
        let serial = self.submitted.next();
        let value = serial.0;
        backend
            .submit(TOKEN, &Submission { commands, wait, signal, handshake, timeline, value })?;
        self.submitted = serial;
        Ok(serial)
    }

    /// Whether all that was submitted up to `serial` finishes within `timeout`.
    pub(super) fn wait(
        &mut self,
        backend: &mut dyn Backend,
        serial: Serial,
        timeout: Duration,
    ) -> DeviceResult<bool> {
        let serial = serial.min(self.submitted);
        if let Some(timeline) = self.semaphore.filter(|_| serial > self.finished) {
            if !backend.wait_timeline(TOKEN, timeline, serial.0, timeout)? {
                return Ok(false);
            }
            self.finished = serial;
        }
        Ok(true)
    }

    /// Has the object destroyed once all that has been submitted so far has finished.
    pub(super) fn retire(&mut self, resource: Resource) {
        self.retired.push_back((self.submitted, resource));
    }

    /// The submission that the oldest retired object is waiting for.
    pub(super) fn awaited(&self) -> Option<Serial> {
        self.retired.front().map(|&(serial, _)| serial)
    }

    /// The next retired object that nothing uses any more.
    pub(super) fn pop_unused(&mut self) -> Option<Resource> {
        self.retired.pop_front_if(|(serial, _)| *serial <= self.finished).map(|(_, it)| it)
    }

    /// Takes all work to have finished, and retires the semaphore too.
    pub(super) fn shut_down(&mut self) {
        self.finished = self.submitted;
        if let Some(semaphore) = self.semaphore.take() {
            self.retire(semaphore.into());
        }
    }
}
