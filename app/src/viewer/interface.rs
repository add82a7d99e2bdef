//! Where the parts of the window go.

use super::camera::Lens;
use super::document::Document;
use super::keys::{self, Action};
use super::panel::{self, Panel};
use super::playlist::Playlist;
use super::settings::{Backdrop, Settings};
use super::tree::Tree;
use super::viewport::Viewport;
use super::{gizmo, theme, timeline, widgets};
use egui::{Align2, CentralPanel, Color32, TextStyle, Ui, vec2};

/// A window that is narrower than this, in points, shows only the picture.
const ROOM_FOR_PANEL: f32 = 2.0 * panel::WIDTH;

pub struct Interface {
    /// Whether there is more than the picture.
    pub is_shown: bool,
    pub help: bool,
    pub viewport: Viewport,
    pub panel: Panel,
}

impl Interface {
    pub fn new(is_shown: bool, lens: Lens) -> Self {
        Self { is_shown, help: false, viewport: Viewport::new(lens), panel: Panel::default() }
    }

    /// Starts afresh for another model, and keeps what it can for a newer version of `old`.
    pub fn take_in(&mut self, new: &Document, old: Option<&Document>) {
        let tree = &mut self.panel.tree;
        *tree = old.map_or_else(|| Tree::new(new), |old| tree.reloaded(new, old));
        self.panel.inspector.take_in();
        self.viewport.take_in(old.is_some());
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        (document, settings): (Option<&mut Document>, &mut Settings),
        (playlist, picture): (&Playlist, egui::TextureId),
        actions: &mut Vec<Action>,
    ) {
        self.panel.times.open = false;
        let Some(document) = document else {
            self.viewport.rect = ui.max_rect();
            ui.painter().rect_filled(ui.max_rect(), 0, theme::WELL);
            return;
        };
        let width = ui.available_width();
        let is_shown = self.is_shown && width >= ROOM_FOR_PANEL;
        if is_shown {
            let side = egui::Panel::right("panel").frame(theme::panel().inner_margin(0));
            side.default_size(panel::WIDTH).size_range(panel::WIDTH..=width / 2.0).show(ui, |ui| {
                let lens = &mut self.viewport.lens;
                self.panel.show(ui, (document, settings), (playlist, lens), actions);
            });
            if document.has_clips() {
                let bottom = egui::Panel::bottom("timeline").frame(theme::panel());
                bottom.show(ui, |ui| timeline::show(ui, document, actions));
            }
        }
        CentralPanel::no_frame().show(ui, |ui| {
            if settings.choices.backdrop == Backdrop::Checkerboard {
                widgets::checkerboard(ui.painter(), ui.max_rect(), 12.0);
            }
            self.viewport.show(ui, (document, settings), picture);
            if is_shown {
                caption(ui, &settings.caption(document));
            }
            if is_shown && settings.gizmo {
                let rotation = self.viewport.sight(document).camera.rotation();
                gizmo::show(ui, self.viewport.rect, rotation, actions);
            }
        });
        self.help = self.help && keys::help(ui.ctx());
    }
}

/// In the picture's top left corner, readable on any background.
fn caption(ui: &Ui, text: &str) {
    if !text.is_empty() {
        let (painter, color) = (ui.painter(), ui.visuals().text_color());
        let text = painter.layout_no_wrap(text.into(), TextStyle::Small.resolve(ui.style()), color);
        let rect = Align2::LEFT_TOP.anchor_size(ui.max_rect().min + vec2(18.0, 14.0), text.size());
        painter.rect_filled(rect.expand2(vec2(7.0, 3.0)), 4, Color32::from_black_alpha(130));
        painter.galley(rect.min, text, color);
    }
}
