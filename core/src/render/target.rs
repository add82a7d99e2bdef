//! One place to draw to, with all that is kept between its frames.

use super::FrameReport;
use super::gpu_scene::IdLease;
use super::graph::Script;
use super::passes::Passes;
use super::surfaces::{FRAME_SLOTS, FrameSlot, Offscreen, Surface};
use super::visibility::{ListTables, Lists, Viewpoint, Visibility};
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

    /// Forgets what was kept from frames of any other scene.
    pub(super) fn show_scene(&mut self, scene: Tag) {
        if self.scene.replace(scene) != Some(scene) {
            self.visibility.forget();
        }
    }
}
