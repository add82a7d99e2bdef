//! What glass shows: a copy of the scene behind it, and ever more blurred copies of that.

use super::PassContext;
use super::attachment::SlotImages;
use crate::Texture;
use crate::backend::*;
use crate::render::device::{Gpu, Image};
use crate::render::input::Step;
use glam::Vec2;

#[derive(Default)]
pub(super) struct Backdrop {
    sharp: SlotImages,
    blurred: SlotImages,
}

/// One frame's images, both in the state `Unused` at first.
#[derive(Clone, Copy)]
pub(super) struct BackdropImages {
    pub(super) sharp: Image,
    /// Its sides are powers of two, so that no texel is skipped on the way down its levels.
    pub(super) blurred: Image,
}

impl Backdrop {
    pub(super) fn images(
        &mut self,
        context: &mut PassContext<'_>,
        format: Format,
    ) -> DeviceResult<BackdropImages> {
        let full = context.output.extent;
        let sharp = ImageDesc::flat("backdrop", full, format, ImageUsage::ALL);
        let half =
            Extent::new(full.width.next_power_of_two(), full.height.next_power_of_two()).mip(1);
        let blurred = ImageDesc {
            levels: Texture::full_level_count(half.width, half.height),
            ..ImageDesc::flat("blurred backdrop", half, format, ImageUsage::TEXTURE)
        };
        Ok(BackdropImages {
            sharp: self.sharp.get(context.gpu, context.slot, sharp)?,
            blurred: self.blurred.get(context.gpu, context.slot, blurred)?,
        })
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.sharp.release(gpu);
        self.blurred.release(gpu);
    }
}

impl BackdropImages {
    /// Blurs the sharp image, which is in the state `from`, and leaves both `Sampled`.
    pub(super) fn blur(&self, from: ImageState, steps: &mut Vec<Step>) {
        use ImageState::{CopyDestination, CopySource, Sampled, Unused};
        let (sharp, first) = (self.sharp.level(0), self.blurred.level(0));
        steps.extend([
            Step::Transition(sharp.range.transition(from, CopySource)),
            Step::Transition(first.range.transition(Unused, CopyDestination)),
            Step::Blit(sharp.clone(), first.clone()),
            Step::Transition(first.range.transition(CopyDestination, CopySource)),
            Step::FillLevels(self.blurred),
            Step::Transition(sharp.range.transition(CopySource, Sampled)),
            Step::Transition(self.blurred.whole().transition(CopySource, Sampled)),
        ]);
    }

    /// The blurred image's level for a roughness is `x * roughness + y`, with -1 for the sharp one.
    /// Each tenth of roughness doubles the blur, up to the whole picture, whatever its size.
    pub(super) fn level_by_roughness(&self) -> Vec2 {
        let last = (self.blurred.desc.levels - 1) as f32;
        let doublings = (last + 1.0).max(10.0);
        Vec2::new(doublings, last - doublings)
    }
}
