//! What the guards in users' shaders report, for one frame slot.

use super::ShaderFault;
use crate::backend::DeviceResult;
use crate::render::device::{Gpu, HostBuffer, Serial};
use crate::render::graph::{Buffer, Graph};
use fire_shaders::constants::user_passes::COUNT_CLAMPED;
use fire_shaders::user::UserProgram;

const MAX_CALLS: usize = 4096;
const LABEL: &str = "shader faults";

pub(crate) struct FaultLog {
    /// A word for each of `calls`: zero, or what went wrong.
    words: HostBuffer,
    calls: Vec<&'static UserProgram>,
    /// Of the slot's last frame, until its faults are collected.
    submitted: Option<Serial>,
}

impl Default for FaultLog {
    fn default() -> Self {
        Self { words: HostBuffer::cached(), calls: Vec::new(), submitted: None }
    }
}

impl FaultLog {
    /// The slot's last frame must have finished.
    pub(crate) fn restart(&mut self) {
        self.calls.clear();
        self.submitted = None;
    }

    pub(crate) fn note_submitted(&mut self, serial: Serial) {
        self.submitted = Some(serial);
    }

    /// The buffer, and a word in it that is this call's alone. `None` if the graph has failed.
    pub(super) fn add<'g>(
        &mut self,
        graph: &mut Graph<'g>,
        program: &'static UserProgram,
    ) -> Option<(Buffer<'g>, u32)> {
        let index = self.calls.len();
        let what = "a frame's number of calls with loops or indirect counts";
        graph.check_limit(what, index as u64 + 1, MAX_CALLS as u64);
        graph.create(|gpu, _| {
            self.words.reserve_exactly(gpu, LABEL, 4 * MAX_CALLS as u64)?;
            self.words.map::<u32>(gpu, index + 1)[index] = 0;
            DeviceResult::Ok(())
        })?;
        self.calls.push(program);
        let buffer = graph.import_shared_buffer(LABEL, self.words.handle(), self.words.capacity());
        Some((buffer, index as u32))
    }

    /// Replaces `report` by the faults of the slot's last frame, and logs the new ones. Returns false
    /// if that frame is still running.
    pub(crate) fn collect(
        &mut self,
        gpu: &mut Gpu,
        report: &mut Vec<ShaderFault>,
    ) -> DeviceResult<bool> {
        let Some(serial) = self.submitted else { return Ok(true) };
        if !self.calls.is_empty() && !gpu.has_finished(serial)? {
            return Ok(false);
        }
        self.submitted = None;
        let earlier = report.len();
        for (&word, program) in self.words.map::<u32>(gpu, self.calls.len()).iter().zip(&self.calls)
        {
            let site = (word as usize).checked_sub(1).and_then(|at| program.loops.get(at));
            let fault = match (word, site, program.name) {
                (COUNT_CLAMPED, _, program) => ShaderFault::IndirectCount { program },
                (_, Some(&(file, line)), program) => {
                    ShaderFault::LoopBudget { program, file, line }
                }
                _ => continue,
            };
            if !report.contains(&fault) {
                log::warn!("{fault}");
            }
            if !report[earlier..].contains(&fault) {
                report.push(fault);
            }
        }
        report.drain(..earlier);
        Ok(true)
    }
}
