//! One place to draw to, with all that is kept between its frames.

use super::device::Gpu;
use super::extend::FaultLog;
use super::gpu_scene::IdLease;
use super::graph::Script;
use super::passes::{BatchPasses, Passes};
use super::surfaces::{BatchSurface, FRAME_SLOTS, FrameSlot, Offscreen, Surface};
use super::visibility::{ListTables, Lists, Viewpoint, Visibility};
use super::{FrameReport, InputError};
use crate::backend::DeviceResult;
use crate::id::Tag;

pub(super) struct Target {
    pub(super) surface: Surface,
    pub(super) slots: [FrameSlot; FRAME_SLOTS],
    /// The frame slot of the next frame. Only a successful submit advances it.
    pub(super) next_slot: usize,
    /// The scene that `sights` and `lists` are of.
    scene: Option<Tag>,
    /// For the view, and then for each of its viewports.
    pub(super) sights: Vec<Sight>,
    pub(super) lists: Vec<Lists>,
    pub(super) batch_passes: BatchPasses,
    pub(super) faults: [FaultLog; FRAME_SLOTS],
    pub(super) id_lease: Option<IdLease>,
    pub(super) script: Script,
    pub(super) report: FrameReport,
}

/// What is kept of one view between frames, but for its lists, which recording threads share.
#[derive(Default)]
pub(super) struct Sight {
    pub(super) views: Vec<Viewpoint>,
    pub(super) visibility: Visibility,
    /// By frame slot.
    pub(super) list_tables: [ListTables; FRAME_SLOTS],
    pub(super) passes: Passes,
}

impl Target {
    pub(super) fn new(surface: Surface) -> Self {
        let (slots, sights, lists, script, report) = Default::default();
        let (next_slot, scene, id_lease) = (0, None, None);
        Self {
            surface,
            slots,
            next_slot,
            scene,
            sights,
            lists,
            batch_passes: BatchPasses::default(),
            faults: Default::default(),
            id_lease,
            script,
            report,
        }
    }

    pub(super) fn offscreen(&self) -> Option<&Offscreen> {
        match &self.surface {
            Surface::Offscreen(offscreen) => Some(offscreen),
            _ => None,
        }
    }

    pub(super) fn batch(&mut self) -> Result<&mut BatchSurface, InputError> {
        match &mut self.surface {
            Surface::Batch(batch) => Ok(batch),
            _ => Err(InputError::NotBatchTarget),
        }
    }

    /// Reports what the device counted in the frames that have finished, the older first.
    fn collect_tallies(&mut self, gpu: &mut Gpu) -> DeviceResult<()> {
        for slot in (self.next_slot..).take(FRAME_SLOTS).map(|slot| slot % FRAME_SLOTS) {
            let histories = self.sights.iter().map(|sight| &sight.passes.history);
            let histories = histories.chain([&self.batch_passes.history]);
            if histories.clone().any(|it| it.has_tally(slot))
                && gpu.has_finished(self.slots[slot].submitted)?
            {
                self.report.tally =
                    histories.filter_map(|it| it.tally(gpu, slot)).reduce(|a, b| a + b);
            }
        }
        Ok(())
    }

    /// The same, and what users' shaders did in them.
    pub(super) fn collect_reports(&mut self, gpu: &mut Gpu) -> DeviceResult<()> {
        self.collect_tallies(gpu)?;
        for slot in (self.next_slot..).take(FRAME_SLOTS) {
            if !self.faults[slot % FRAME_SLOTS].collect(gpu, &mut self.report.shader_faults)? {
                break;
            }
        }
        Ok(())
    }

    /// Lets go of its transients and its shadow maps, while it has no pixels to draw.
    pub(super) fn forget_images(&mut self) {
        self.script.forget_plans();
        self.sights.iter_mut().for_each(|sight| sight.passes.forget_shadows());
    }

    /// Forgets what was kept from frames of any other scene, and for more views than these.
    pub(super) fn show_scene(&mut self, scene: Tag, views: usize) {
        self.sights.resize_with(views, Sight::default);
        self.lists.resize_with(views, Lists::default);
        if self.scene.replace(scene) != Some(scene) {
            self.sights.iter_mut().for_each(|sight| sight.visibility.forget());
        }
    }
}
