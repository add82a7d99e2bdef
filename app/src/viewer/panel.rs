//! The panel at the side of the window: its header, and the tabs under that.

use super::camera::Lens;
use super::document::Document;
use super::inspector::Inspector;
use super::keys::Action;
use super::playlist::Playlist;
use super::settings::Settings;
use super::times::Times;
use super::tree::Tree;
use super::widgets::{arrow_button, choice, counted, segments};
use super::{controls, info, short_name, theme};
use egui::{CentralPanel, Label, Margin, RichText, ScrollArea, Sense, Ui};
use fire_core::ItemKind;

/// In points.
pub const WIDTH: f32 = 290.0;
/// The selection takes at most this share of the height, and what the tree does not need.
const SELECTION_SHARE: f32 = 0.6;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Nodes,
    View,
    Light,
    Info,
}

const TABS: [(Tab, &str); 4] =
    [(Tab::Nodes, "Nodes"), (Tab::View, "View"), (Tab::Light, "Light"), (Tab::Info, "Info")];

#[derive(Default)]
pub struct Panel {
    pub tab: Tab,
    pub tree: Tree,
    pub inspector: Inspector,
    pub times: Times,
    selection_height: f32,
}

impl Panel {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        (document, settings): (&mut Document, &mut Settings),
        (playlist, lens): (&Playlist, &mut Lens),
        actions: &mut Vec<Action>,
    ) {
        let margin = theme::panel().inner_margin;
        egui::Frame::new().inner_margin(Margin { bottom: 0, ..margin }).show(ui, |ui| {
            self.header(ui, document, playlist, actions);
            self.tab = segments(ui, Some(self.tab), &TABS).unwrap_or(self.tab);
        });
        let margin = Margin { top: 4, ..margin };
        let area = ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false);
        let area = area.content_margin(margin);
        match self.tab {
            Tab::Nodes => self.nodes(ui, document, margin, actions),
            Tab::View => {
                _ = area.show(ui, |ui| controls::view(ui, document, settings, lens, actions))
            }
            Tab::Light => _ = area.show(ui, |ui| controls::light(ui, document, settings)),
            Tab::Info => _ = area.show(ui, |ui| info::show(ui, document, &mut self.times)),
        }
    }

    /// The tree, and the selection under it.
    fn nodes(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        margin: Margin,
        actions: &mut Vec<Action>,
    ) {
        let room = ui.available_height();
        // The rows must stay put between the clicks of a double click.
        let delay = ui.options(|it| it.input_options.max_double_click_delay) as f32;
        let wait = delay - ui.input(|it| it.pointer.time_since_last_click());
        let tree = ui
            .available_rect_before_wrap()
            .split_top_bottom_at_y(ui.max_rect().bottom() - self.selection_height)
            .0;
        if wait > 0.0 && ui.rect_contains_pointer(tree) {
            ui.ctx().request_repaint_after_secs(wait);
        } else {
            let most = (SELECTION_SHARE * room).max(room - self.tree.full_height());
            self.selection_height =
                document.selected.map_or(0.0, |_| self.inspector.height().min(most));
        }
        if self.selection_height > 0.0 {
            let bottom = egui::Panel::bottom("selection").frame(egui::Frame::NONE).resizable(false);
            bottom.exact_size(self.selection_height).show(ui, |ui| {
                ui.take_available_space();
                self.inspector.show(ui, document, actions);
            });
        }
        let rest = CentralPanel::no_frame().frame(egui::Frame::new().inner_margin(margin));
        rest.show(ui, |ui| self.tree.show(ui, document, actions));
    }

    fn header(
        &mut self,
        ui: &mut Ui,
        document: &Document,
        list: &Playlist,
        actions: &mut Vec<Action>,
    ) {
        let name = document.file.as_deref().map_or("Built-in cube".into(), short_name);
        egui::Sides::new().shrink_left().truncate().show(
            ui,
            |ui| ui.label(RichText::new(name).heading().strong()),
            |ui| {
                actions
                    .extend(ui.button("?").on_hover_text("Help").clicked().then_some(Action::Help));
                let open = ui
                    .button("Open")
                    .on_hover_text("A model, folder, environment or effect (Ctrl+O)");
                actions.extend(open.clicked().then_some(Action::Open));
            },
        );
        let count = |kind, word| counted(document.model().labels(kind).len(), word);
        let [nodes, materials] =
            [count(ItemKind::Node, "node"), count(ItemKind::Material, "material")];
        let summary =
            format!("{} · {nodes} · {materials}", counted(document.triangles, "triangle"));
        ui.label(RichText::new(summary).small().weak());
        if let warnings @ 1.. = document.model().warnings().len() {
            let text = RichText::new(counted(warnings, "warning")).small().color(theme::ACCENT);
            if ui.add(Label::new(text.underline()).sense(Sense::CLICK)).clicked() {
                self.tab = Tab::Info;
            }
        }
        if let files @ [_, _, ..] = list.files() {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                for (steps, hint) in [(-1, "Previous file (Shift+N)"), (1, "Next file (N)")] {
                    let button = arrow_button(ui, f32::from(steps)).on_hover_text(hint);
                    actions.extend(button.clicked().then_some(Action::NextFile(steps)));
                }
                let name =
                    |at: usize| format!("{}/{}  {}", at + 1, files.len(), short_name(&files[at]));
                actions.extend(choice(ui, list.index(), 0..files.len(), name).map(Action::File));
            });
        }
    }
}
