//! Where the parts of the window go.

use super::document::Document;
use super::keys::{self, Action};
use super::settings::Settings;
use super::times::Times;
use super::tree::Tree;
use super::viewport::Viewport;
use super::{panel, theme, timeline};
use egui::{CentralPanel, Panel, ScrollArea, Ui};
use fire_core::ItemKind;

/// A window that is narrower than this, in points, shows only the picture.
const ROOM_FOR_PANEL: f32 = 2.0 * panel::WIDTH;

pub struct Interface {
    pub panel: bool,
    pub help: bool,
    pub viewport: Viewport,
    pub times: Times,
    tree: Tree,
}

impl Interface {
    pub fn new(panel: bool) -> Self {
        let (viewport, times, tree) = Default::default();
        Self { panel, help: false, viewport, times, tree }
    }

    /// Starts afresh for another model, and keeps what it can for a newer version of `old`.
    pub fn take_in(&mut self, new: &Document, old: Option<&Document>) {
        self.tree = old.map_or_else(|| Tree::new(new), |old| self.tree.reloaded(new, old));
        self.viewport.take_in(old.is_some());
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        (document, settings): (Option<&mut Document>, &mut Settings),
        picture: egui::TextureId,
        actions: &mut Vec<Action>,
    ) {
        self.times.open = false;
        let Some(document) = document else {
            self.viewport.rect = ui.max_rect();
            ui.painter().rect_filled(ui.max_rect(), 0, theme::WELL);
            return;
        };
        let width = ui.available_width();
        if self.panel && width >= ROOM_FOR_PANEL {
            let side = Panel::right("panel").frame(theme::panel().inner_margin(0));
            side.default_size(panel::WIDTH).size_range(panel::WIDTH..=width / 2.0).show(ui, |ui| {
                let area = ScrollArea::vertical().auto_shrink(false);
                area.content_margin(theme::panel().inner_margin).show(ui, |ui| {
                    panel::show(
                        ui,
                        (document, settings),
                        (&mut self.tree, &mut self.times),
                        actions,
                    );
                });
            });
            if !document.model().labels(ItemKind::Clip).is_empty() {
                let bottom = Panel::bottom("timeline").frame(theme::panel());
                bottom.show(ui, |ui| timeline::show(ui, document, actions));
            }
        }
        CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, document, picture));
        self.help = self.help && keys::help(ui.ctx());
    }
}
