//! One place to draw to, with everything that depends on its size and its camera.

mod lists;
mod offscreen;
mod output;
mod slot;
mod timer;
mod visibility;
mod window;

pub(super) use lists::{Draw, List, Lists, RawPacket};
pub(super) use offscreen::Offscreen;
pub(super) use output::{Output, OutputImage};
pub(super) use slot::{OBJECTS_LAYOUT, Slot, SlotData};
pub(super) use timer::GpuTimer;
pub(super) use visibility::{Viewpoint, Visibility};
pub(super) use window::Window;

use super::device::{Gpu, Image, Serial, Uploader};
use super::input::Script;
use super::passes::Passes;
use super::{Error, FrameReport, InputError, Picture};
use crate::backend::ImageState;
use crate::id::Tag;

/// How many frames of one target the device may be working on at once.
pub(super) const SLOTS: usize = 2;

pub(super) struct Target {
    pub(super) output: Output,
    pub(super) slots: [Slot; SLOTS],
    /// The slot of the next frame. Only a successful submit advances it.
    pub(super) next_slot: usize,
    /// The scene that `visibility`, `lists` and the slots' data are of.
    scene: Option<Tag>,
    pub(super) viewpoints: Vec<Viewpoint>,
    pub(super) visibility: Visibility,
    pub(super) lists: Lists,
    pub(super) passes: Passes,
    pub(super) script: Script,
    pub(super) report: FrameReport,
}

impl Target {
    pub(super) fn new(output: Output) -> Self {
        Self {
            output,
            slots: Default::default(),
            next_slot: 0,
            scene: None,
            viewpoints: Vec::new(),
            visibility: Visibility::default(),
            lists: Lists::default(),
            passes: Passes::default(),
            script: Script::default(),
            report: FrameReport::default(),
        }
    }

    /// An offscreen target's image, if it holds a frame, and a submission no older than that.
    pub(super) fn last_frame(&self) -> Option<(Image, Serial)> {
        let Output::Offscreen(offscreen) = &self.output else { return None };
        let drawn = offscreen.image().ok().filter(|output| output.before == ImageState::Sampled)?;
        Some((drawn.image, self.slots.iter().map(|slot| slot.submitted).max()?))
    }

    /// Forgets what was kept from frames of any other scene.
    pub(super) fn show_scene(&mut self, scene: Tag) {
        if self.scene.replace(scene) != Some(scene) {
            self.visibility.forget();
            self.slots.iter_mut().for_each(|slot| slot.data.forget());
        }
    }

    /// Waits for the last submitted frame, and returns it.
    pub(super) fn read(
        &mut self,
        gpu: &mut Gpu,
        uploader: &mut Uploader,
    ) -> Result<Picture, Error> {
        let Output::Offscreen(offscreen) = &self.output else {
            return Err(InputError::NotOffscreen.into());
        };
        let slot = (self.next_slot + SLOTS - 1) % SLOTS;
        let picture = offscreen.read(gpu, uploader, self.passes.kept(slot));
        // If the wait failed, the copies may still be reading the slot's images.
        self.slots[slot].submitted = gpu.last_submitted();
        picture
    }

    pub(super) fn release(mut self, gpu: &mut Gpu) {
        self.slots.into_iter().for_each(|slot| slot.release(gpu));
        self.passes.release(gpu);
        self.output.release(gpu);
    }
}
