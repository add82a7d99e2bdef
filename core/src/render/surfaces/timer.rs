//! The device's time in each pass of one slot's frame.

use crate::backend::*;
use crate::render::device::{Gpu, Owned};
use std::time::Duration;

/// One timestamp goes before the first pass, and one after each.
#[derive(Default)]
pub(crate) struct GpuTimer {
    timestamps: Option<Owned<TimestampsHandle>>,
    capacity: usize,
    /// The passes of the frame that was compiled last.
    names: Vec<&'static str>,
    submitted: bool,
    times: Vec<Duration>,
}

impl GpuTimer {
    pub(crate) fn arm(
        &mut self,
        gpu: &mut Gpu,
        passes: impl Iterator<Item = &'static str>,
    ) -> DeviceResult<()> {
        self.names.clear();
        self.names.extend(passes);
        let count = self.names.len() + 1;
        if count > self.capacity {
            self.timestamps = Some(gpu.create(|it| it.create_timestamps(TOKEN, count as u32))?);
            self.capacity = count;
        }
        Ok(())
    }

    /// Records the first timestamp, and returns where to write the others if the frame is timed.
    pub(crate) fn start(&self, recorder: &mut dyn Recorder) -> Option<TimestampsHandle> {
        let timestamps = **self.timestamps.as_ref()?;
        recorder.reset_timestamps(TOKEN, timestamps, self.names.len() as u32 + 1);
        recorder.write_timestamp(TOKEN, timestamps, 0);
        Some(timestamps)
    }

    pub(crate) fn note_submitted(&mut self) {
        self.submitted = true;
    }

    /// Once the slot's frame has finished, replaces `report` by its times. Passes that share a name
    /// add up.
    pub(crate) fn collect(
        &mut self,
        gpu: &mut Gpu,
        report: &mut Vec<(&'static str, Duration)>,
    ) -> DeviceResult<()> {
        let (true, Some(timestamps)) = (std::mem::take(&mut self.submitted), &self.timestamps)
        else {
            return Ok(());
        };
        self.times.resize(self.names.len() + 1, Duration::ZERO);
        gpu.backend.read_timestamps(TOKEN, **timestamps, &mut self.times)?;
        report.clear();
        for (&name, ends) in self.names.iter().zip(self.times.windows(2)) {
            let time = ends[1].saturating_sub(ends[0]);
            match report.iter_mut().find(|(other, _)| *other == name) {
                Some((_, total)) => *total += time,
                None => report.push((name, time)),
            }
        }
        Ok(())
    }
}
