//! Timestamps, on a clock that advances a microsecond with each command.

use super::{Device, Serial};
use crate::{CallKind, Limit, Violation};
use fire_core::backend::TimestampsHandle;
use std::ops::Range;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Timestamp {
    Undefined,
    Reset,
    Written(Serial, Duration),
}

impl Device {
    pub(crate) fn create_timestamps(&mut self, count: u32) -> TimestampsHandle {
        self.violations.limit(self.info.timestamps, Limit::Timestamps);
        let handle = self.add(TimestampsHandle::from_raw, "", 0);
        self.timestamps.insert(handle, vec![Timestamp::Undefined; count as usize]);
        handle
    }

    pub(crate) fn reset_timestamps(&mut self, set: TimestampsHandle, count: u32) {
        self.timestamps_in(set, 0..count as usize, CallKind::ResetTimestamps)
            .fill(Timestamp::Reset);
    }

    pub(crate) fn write_timestamp(&mut self, set: TimestampsHandle, index: u32) {
        let now = Duration::from_micros(self.queue.commands_run);
        let (written, index) = (Timestamp::Written(self.queue.submitted, now), index as usize);
        if let [slot] = self.timestamps_in(set, index..index + 1, CallKind::WriteTimestamp) {
            let ready = std::mem::replace(slot, written) == Timestamp::Reset;
            self.violations.check(ready, Violation::TimestampNotReady(set));
        }
    }

    pub(crate) fn read_timestamps(&mut self, set: TimestampsHandle, times: &mut [Duration]) {
        let (observed, mut ready) = (self.queue.observed, true);
        let stored = self.timestamps_in(set, 0..times.len(), CallKind::ReadTimestamps);
        for (time, stored) in times.iter_mut().zip(stored) {
            match *stored {
                Timestamp::Written(serial, at) if serial <= observed => *time = at,
                _ => ready = false,
            }
        }
        self.violations.check(ready, Violation::TimestampNotReady(set));
    }

    fn timestamps_in(
        &mut self,
        set: TimestampsHandle,
        range: Range<usize>,
        by: CallKind,
    ) -> &mut [Timestamp] {
        self.exists(set);
        let Some(all) = self.timestamps.get_mut(&set) else { return &mut [] };
        self.violations.check(range.end <= all.len(), Violation::OutOfRange(set.into(), by));
        all.get_mut(range).unwrap_or_default()
    }
}
