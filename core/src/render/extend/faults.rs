//! What the guards in users' shaders report, for one frame slot.

use crate::backend::DeviceResult;
use crate::render::device::{Gpu, HostBuffer, Serial};
use crate::render::graph::{Buffer, Graph};
use fire_shaders::constants::user_passes::COUNT_CLAMPED;
use fire_shaders::user::UserProgram;

const MAX_CALLS: usize = 4096;
const LABEL: &str = "shader faults";

/// Something that a shader tried on the device, and was stopped from. The frame was finished anyway.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields name what the messages quote")]
pub enum ShaderFault {
    /// An invocation used up its turns in the loop on this line. That and all later loops ended early.
    #[error(
        "{file}:{line}: `{program}` used up its budget of loop turns, and its loops were cut short"
    )]
    #[non_exhaustive]
    LoopBudget { program: &'static str, file: &'static str, line: u32 },
    /// A count on the device was above the most that the call allowed, which was used instead.
    #[error("an indirect count for `{program}` was above the most that was allowed for it")]
    #[non_exhaustive]
    IndirectCount { program: &'static str },
}

pub(crate) struct FaultLog {
    /// Each is zero, or says what went wrong.
    words: HostBuffer,
    used: usize,
    /// Each program that may report, with the index of its word.
    calls: Vec<(usize, &'static UserProgram)>,
    /// Of the slot's last frame, until its faults are collected.
    submitted: Option<Serial>,
}

impl Default for FaultLog {
    fn default() -> Self {
        Self { words: HostBuffer::cached(), used: 0, calls: Vec::new(), submitted: None }
    }
}

impl FaultLog {
    /// The slot's last frame must have finished.
    pub(crate) fn restart(&mut self) {
        self.calls.clear();
        (self.used, self.submitted) = (0, None);
    }

    pub(crate) fn note_submitted(&mut self, serial: Serial) {
        self.submitted = Some(serial);
    }

    /// The buffer, and a word in it that is these programs' alone. `None` if the graph has failed.
    pub(super) fn add<'g>(
        &mut self,
        graph: &mut Graph<'g>,
        programs: impl IntoIterator<Item = &'static UserProgram>,
    ) -> Option<(Buffer<'g>, u32)> {
        let index = self.used;
        let what = "a frame's number of calls with loops or indirect counts";
        graph.check_limit(what, index as u64 + 1, MAX_CALLS as u64);
        graph.create(|gpu, _| {
            self.words.reserve_exactly(gpu, LABEL, 4 * MAX_CALLS as u64)?;
            self.words.map::<u32>(gpu, index + 1)[index] = 0;
            DeviceResult::Ok(())
        })?;
        self.used += 1;
        self.calls.extend(programs.into_iter().map(|program| (index, program)));
        let buffer = graph.import_shared_buffer(LABEL, self.words.handle(), self.words.capacity());
        graph.make_log(&buffer);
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
        for &(index, program) in &self.calls {
            let word = self.words.map::<u32>(gpu, self.used)[index];
            let site = word.checked_sub(program.first_site + 1);
            let site = site.and_then(|at| program.loops.get(at as usize));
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
