//! One place to draw to, with all that is kept between its frames.

use super::FrameReport;
use super::device::Gpu;
use super::extend::FaultLog;
use super::gpu_scene::IdLease;
use super::graph::Script;
use super::passes::Passes;
use super::surfaces::{FRAME_SLOTS, FrameSlot, Offscreen, Surface};
use super::visibility::{ListTables, Lists, Viewpoint, Visibility};
use crate::backend::DeviceResult;
use crate::id::Tag;

pub(super) struct Target {
    pub(super) surface: Surface,
    pub(super) slots: [FrameSlot; FRAME_SLOTS],
    /// The frame slot of the next frame. Only a successful submit advances it.
    pub(super) next_slot: usize,
    /// The scene that `visibility` and `lists` are of.
    scene: Option<Tag>,
    pub(super) views: Vec<Viewpoint>,
    pub(super) visibility: Visibility,
    pub(super) lists: Lists,
    /// By frame slot.
    pub(super) list_tables: [ListTables; FRAME_SLOTS],
    pub(super) faults: [FaultLog; FRAME_SLOTS],
    pub(super) id_lease: Option<IdLease>,
    pub(super) passes: Passes,
    pub(super) script: Script,
    pub(super) report: FrameReport,
}

impl Target {
    pub(super) fn new(surface: Surface) -> Self {
        let (slots, views, visibility, lists, list_tables, passes, script, report) =
            Default::default();
        let (next_slot, scene, id_lease) = (0, None, None);
        Self {
            surface,
            slots,
            next_slot,
            scene,
            views,
            visibility,
            lists,
            list_tables,
            faults: Default::default(),
            id_lease,
            passes,
            script,
            report,
        }
    }

    pub(super) fn offscreen(&self) -> Option<&Offscreen> {
        match &self.surface {
            Surface::Offscreen(offscreen) => Some(offscreen),
            Surface::Window(_) => None,
        }
    }

    /// Reports what users' shaders did in the frames that have finished, the older first.
    pub(super) fn collect_faults(&mut self, gpu: &mut Gpu) -> DeviceResult<()> {
        for slot in (self.next_slot..).take(FRAME_SLOTS) {
            if !self.faults[slot % FRAME_SLOTS].collect(gpu, &mut self.report.shader_faults)? {
                break;
            }
        }
        Ok(())
    }

    /// Forgets what was kept from frames of any other scene.
    pub(super) fn show_scene(&mut self, scene: Tag) {
        if self.scene.replace(scene) != Some(scene) {
            self.visibility.forget();
        }
    }
}
