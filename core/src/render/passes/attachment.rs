use crate::backend::{DeviceResult, ImageDesc};
use crate::render::device::{Gpu, Image, Owned};
use crate::render::target::SLOTS;

/// An image for each frame slot, so that two frames in flight never write the same one. A frame
/// finds its own in the state `Unused`.
#[derive(Default)]
pub(super) struct SlotImages([Option<Owned<Image>>; SLOTS]);

impl SlotImages {
    /// The slot's image, made again if it was made for another description.
    pub(super) fn get(
        &mut self,
        gpu: &mut Gpu,
        slot: usize,
        desc: ImageDesc,
    ) -> DeviceResult<Image> {
        let kept = &mut self.0[slot];
        gpu.retire(kept.take_if(|image| image.desc != desc));
        Ok(**match kept {
            Some(image) => image,
            None => kept.insert(gpu.build(|new| new.image(desc))?),
        })
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        gpu.retire(self.0.iter_mut().filter_map(Option::take));
    }
}
