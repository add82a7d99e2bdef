//! What one frame in flight owns: its command buffers, its uploads and its timestamps.

use super::GpuTimer;
use crate::backend::*;
use crate::render::device::{Commands, Gpu, HostBuffers, Serial};

/// How many frames of one target the device may be working on at once.
pub(crate) const FRAME_SLOTS: usize = 2;

#[derive(Default)]
pub(crate) struct FrameSlot {
    /// The last frame that used it.
    pub(crate) submitted: Serial,
    pub(crate) uploads: HostBuffers,
    pub(crate) timer: GpuTimer,
    pub(crate) primary: Option<Commands>,
    /// By participant, one for each pass that it has a share of. Each has a pool of its own, so no
    /// two threads ever share one.
    pub(crate) secondaries: Vec<Vec<Commands>>,
}

impl FrameSlot {
    /// `shares` gives the number of participants in each pass.
    pub(crate) fn reserve_commands(
        &mut self,
        gpu: &mut Gpu,
        shares: impl Iterator<Item = usize> + Clone,
    ) -> DeviceResult<()> {
        if self.primary.is_none() {
            self.primary = Some(gpu.commands(CommandLevel::Primary)?);
        }
        let participants = shares.clone().max().unwrap_or(0);
        self.secondaries.resize_with(self.secondaries.len().max(participants), Vec::new);
        for (participant, buffers) in self.secondaries[..participants].iter_mut().enumerate() {
            let needed = shares.clone().filter(|&count| participant < count).count();
            while buffers.len() < needed {
                buffers.push(gpu.commands(CommandLevel::Secondary)?);
            }
        }
        Ok(())
    }
}
