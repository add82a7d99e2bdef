//! One serial for every submission to the device, and retirement by that serial.

use crate::backend::*;
use std::collections::VecDeque;
use std::time::Duration;

/// The position of a submission in the queue. The default is before all, and so has finished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Serial(u64);

#[derive(Debug, Default)]
pub(super) struct Timeline {
    submitted: Serial,
    finished: Serial,
    /// Fences that are pending or signalled, oldest first.
    running: VecDeque<(Serial, FenceHandle)>,
    /// Unsignalled fences.
    spare: Vec<FenceHandle>,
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
        wait: Option<SemaphoreHandle>,
        signal: Option<SemaphoreHandle>,
    ) -> DeviceResult<Serial> {
        let fence = self.spare.pop().map_or_else(|| backend.create_fence(TOKEN), Ok)?;
        if let Err(error) = backend.submit(TOKEN, &Submission { commands, wait, signal, fence }) {
            self.spare.push(fence);
            return Err(error);
        }
        self.submitted.0 += 1;
        self.running.push_back((self.submitted, fence));
        Ok(self.submitted)
    }

    pub(super) fn wait(&mut self, backend: &mut dyn Backend, serial: Serial) -> DeviceResult<()> {
        while let Some(&(oldest, fence)) = self.running.front().filter(|(s, _)| *s <= serial) {
            if !backend.wait_fence(TOKEN, fence, Duration::MAX)? {
                return Err(DeviceError::Driver("an endless wait timed out".into()));
            }
            self.finished = oldest;
            self.collect(backend);
            backend.reset_fence(TOKEN, fence)?;
            self.running.pop_front();
            self.spare.push(fence);
        }
        Ok(())
    }

    pub(super) fn retire(
        &mut self,
        backend: &mut dyn Backend,
        resources: impl Iterator<Item = Resource>,
    ) {
        let serial = self.submitted;
        self.retired.extend(resources.map(|resource| (serial, resource)));
        self.collect(backend);
    }

    pub(super) fn shut_down(&mut self, backend: &mut dyn Backend) {
        self.finished = self.submitted;
        self.collect(backend);
        for fence in self.running.drain(..).map(|(_, fence)| fence).chain(self.spare.drain(..)) {
            backend.destroy(TOKEN, fence.into());
        }
    }

    fn collect(&mut self, backend: &mut dyn Backend) {
        let finished = self.finished;
        while let Some((_, resource)) = self.retired.pop_front_if(|(s, _)| *s <= finished) {
            backend.destroy(TOKEN, resource);
        }
    }
}
