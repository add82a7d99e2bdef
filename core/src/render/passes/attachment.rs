use crate::backend::*;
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

/// A bind group for each frame slot, made again only when what it binds changes.
#[derive(Default)]
pub(super) struct SlotGroups([KeptGroup; SLOTS]);

#[derive(Default)]
struct KeptGroup {
    group: Option<Owned<BindGroupHandle>>,
    bindings: Vec<Binding>,
    /// A new object may get the handle of a destroyed one, so equal handles are not enough.
    retirements: u64,
}

impl SlotGroups {
    pub(super) fn get(
        &mut self,
        gpu: &mut Gpu,
        slot: usize,
        layout: BindLayout,
        bindings: &[Binding],
    ) -> DeviceResult<(BindLayout, BindGroupHandle)> {
        let kept = &mut self.0[slot];
        if kept.bindings != bindings || kept.retirements != gpu.bindable_retirements() {
            gpu.retire(kept.group.take());
            kept.bindings.clear();
            kept.bindings.extend_from_slice(bindings);
            kept.retirements = gpu.bindable_retirements();
        }
        let group = match &mut kept.group {
            Some(group) => group,
            empty => empty.insert(gpu.build(|new| new.bind_group("pass", layout, bindings))?),
        };
        Ok((layout, **group))
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        gpu.retire(self.0.iter_mut().filter_map(|kept| kept.group.take()));
    }
}
