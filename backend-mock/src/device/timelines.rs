//! Timeline semaphores: which submission brings each to which value.

use super::{Device, Serial, refusal};
use crate::{CallKind, Fault, Violation};
use fire_core::backend::{DeviceResult, TimelineHandle};
use std::collections::VecDeque;
use std::time::Duration;

/// The values given, rising, each with its submission. Of those seen to be reached, one is kept.
#[derive(Debug)]
pub(super) struct Timeline(VecDeque<(u64, Serial)>);

impl Device {
    pub(crate) fn create_timeline(&mut self) -> TimelineHandle {
        let handle = self.add(TimelineHandle::from_raw, "", 0);
        self.timelines.insert(handle, Timeline(VecDeque::with_capacity(16)));
        handle
    }

    /// Notes that the timeline reaches `value` when the latest submission has finished.
    pub(super) fn signal_timeline(&mut self, handle: TimelineHandle, value: u64) {
        self.touch(handle);
        let Some(Timeline(signals)) = self.timelines.get_mut(&handle) else { return };
        while signals.get(1).is_some_and(|&(_, serial)| self.queue.is_done(serial)) {
            signals.pop_front();
        }
        let rises = value > signals.back().map_or(0, |&(highest, _)| highest);
        if self.violations.check(rises, Violation::TimelineNotRising(handle)) {
            signals.push_back((value, self.queue.submitted));
        }
    }

    pub(crate) fn wait_timeline(
        &mut self,
        handle: TimelineHandle,
        value: u64,
        timeout: Duration,
        fault: Option<Fault>,
    ) -> DeviceResult<bool> {
        self.exists(handle);
        self.fail(fault)?;
        let Timeline(signals) = self.timelines.get(&handle).ok_or_else(refusal)?;
        if value == 0 {
            return Ok(true);
        }
        let Some(&(_, serial)) = signals.iter().find(|&&(given, _)| given >= value) else {
            return self.wait_in_vain(handle.into(), timeout);
        };
        let rule = "a timeline is waited for on the handle that submitted to it";
        if !self.violations.require(self.queue.ran(serial), CallKind::WaitTimeline, rule) {
            return Err(refusal());
        }
        let reached = self.queue.finishes(serial, timeout) && fault != Some(Fault::Timeout);
        if reached {
            self.observe(serial);
        }
        Ok(reached)
    }
}
