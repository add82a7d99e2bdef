//! Textures that show an offscreen target.
//!
//! Such a texture is an image of its own, into which the target's newest frame is copied on the
//! device. So no bind group ever holds a target's image, and a target may be resized, destroyed or
//! drawn into whatever shows it.

use crate::backend::*;
use crate::id::{RawId, Table};
use crate::render::device::{Gpu, Image, Serial, Upload};
use crate::render::target::Target;

/// Which target an image follows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Feed {
    target: RawId,
    /// The frame that the image holds.
    holds: Serial,
}

impl Feed {
    pub(super) fn new(target: RawId) -> Self {
        Self { target, holds: Serial::default() }
    }

    /// The target's image, if it holds a frame that has not been copied.
    pub(super) fn news(&self, targets: &Table<Target>) -> Option<(Image, Serial)> {
        targets.get(self.target)?.last_frame().filter(|(_, frame)| *frame > self.holds)
    }

    /// Scales the news, if there is any, into all levels of `copy`. Both images rest `Sampled`.
    pub(super) fn record(
        &self,
        (gpu, upload): (&mut Gpu, &mut Upload<'_>),
        targets: &Table<Target>,
        copy: Image,
    ) -> DeviceResult<()> {
        use ImageState::{CopyDestination, CopySource, Sampled};
        let Some((source, _)) = self.news(targets) else { return Ok(()) };
        let recorder = upload.recorder(gpu)?;
        let start = [(source, CopySource), (copy, CopyDestination)];
        recorder.transition(TOKEN, &start.map(|(it, to)| it.whole().transition(Sampled, to)));
        let mut larger = source.level(0);
        for level in (0..copy.desc.levels).map(|level| copy.level(level)) {
            recorder.blit(TOKEN, &larger, &level);
            recorder.transition(TOKEN, &[level.range.transition(CopyDestination, CopySource)]);
            larger = level;
        }
        let end = [source, copy].map(|image| image.whole().transition(CopySource, Sampled));
        recorder.transition(TOKEN, &end);
        Ok(())
    }

    /// Notes that what [`Self::record`] recorded has been submitted.
    pub(super) fn note_copied(&mut self, targets: &Table<Target>) {
        self.holds = self.news(targets).map_or(self.holds, |(_, frame)| frame);
    }
}
