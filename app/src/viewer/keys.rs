//! What keys and buttons ask for, and the help that lists them.

use super::axis::Axis;
use super::settings::VIEWS;
use super::theme;
use egui::{Event, Key, RichText};
use fire_core::{DebugView, NodeId};

/// Done between frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Frame,
    Home,
    NextCamera,
    /// From the axis's negative end, if true.
    ViewFrom(Axis, bool),
    Orthographic,
    PrintView,
    Search,
    Hide,
    Isolate(Option<NodeId>),
    ToggleIsolation,
    Play,
    Step(i8),
    Clip(Option<usize>),
    Variant(Option<usize>),
    Scene(usize),
    Show(Option<DebugView>),
    NextView(i8),
    NextBackdrop(i8),
    Wireframe,
    Grid,
    Gizmo,
    Lights,
    Section,
    Open,
    File(usize),
    NextFile(i8),
    Reload,
    Screenshot,
    Panel,
    Fullscreen,
    Help,
    Leave,
}

/// A title, and each input with its effect.
type Group = (&'static str, &'static [(&'static str, &'static str)]);

const HELP: [&[Group]; 2] = [
    &[
        (
            "Mouse",
            &[
                ("Drag", "Orbit"),
                ("Right or Shift drag", "Pan"),
                ("Wheel or pinch", "Zoom"),
                ("Click", "Select a node"),
                ("Double click", "Orbit around that point"),
                ("Drop", "Open models, folders, .hdr, .exr"),
            ],
        ),
        (
            "Camera",
            &[
                ("F", "Frame the selection or the model"),
                ("Home", "Go back to the first view"),
                ("X, Y, Z", "Look from that axis; Shift: opposite"),
                ("O", "Orthographic or perspective"),
                ("C", "The file's next camera"),
                ("V", "Print and copy the view as flags"),
            ],
        ),
        (
            "Nodes and clips",
            &[
                ("/", "Search the nodes; Enter selects"),
                ("H, I", "Hide or isolate the selection"),
                ("Space", "Play or pause"),
                ("Left, Right", "Step through the clip"),
            ],
        ),
    ],
    &[
        (
            "Picture",
            &[
                ("1 to 9", "Shaded and debug views"),
                ("D", "Next debug view; Shift: previous"),
                ("W", "Wireframe over the shading"),
                ("G, A", "Grid, axes"),
                ("B", "Next background"),
                ("L", "The file's lights"),
                ("K", "Section plane"),
            ],
        ),
        (
            "Files and window",
            &[
                ("Ctrl+O", "Open a file or folder"),
                ("N, Page Down", "Next file"),
                ("Shift+N, Page Up", "Previous file"),
                ("R", "Reload"),
                ("S", "Save a screenshot"),
                ("P", "Hide or show the panel"),
                ("F11", "Full screen"),
                ("?", "This help"),
                ("Esc", "Close"),
            ],
        ),
    ],
];

/// Asked before egui sees `input`, as Escape would end the editing that it is meant for.
pub fn pressed(context: &egui::Context, input: &egui::RawInput) -> Vec<Action> {
    if context.egui_wants_keyboard_input() || egui::Popup::is_any_open(context) {
        return Vec::new();
    }
    let mut held = context.input(|state| state.keys_down.clone());
    let action = |event: &Event| match *event {
        // By what is typed, since layouts put the mark on different keys.
        Event::Text(ref text) if text == "?" => Some(Action::Help),
        Event::Text(ref text) if text == "/" => Some(Action::Search),
        Event::Key { key: Key::O, pressed: true, modifiers, .. } if modifiers.command => {
            Some(Action::Open)
        }
        Event::Key { key, pressed: true, modifiers, .. } => {
            let is_repeat = !held.insert(key);
            let plain = !(modifiers.command || modifiers.ctrl || modifiers.alt);
            action_of(key, modifiers.shift)
                .filter(|it| plain && (!is_repeat || matches!(it, Action::Step(_))))
        }
        Event::Key { key, .. } => {
            held.remove(&key);
            None
        }
        _ => None,
    };
    input.events.iter().filter_map(action).collect()
}

fn action_of(key: Key, shift: bool) -> Option<Action> {
    use Key::{Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9};
    let digits = [Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9];
    let steps = if shift { -1 } else { 1 };
    Some(match key {
        Key::F => Action::Frame,
        Key::Home => Action::Home,
        Key::C => Action::NextCamera,
        Key::X => Action::ViewFrom(Axis::X, shift),
        Key::Y => Action::ViewFrom(Axis::Y, shift),
        Key::Z => Action::ViewFrom(Axis::Z, shift),
        Key::O => Action::Orthographic,
        Key::V => Action::PrintView,
        Key::H => Action::Hide,
        Key::I => Action::ToggleIsolation,
        Key::D => Action::NextView(steps),
        Key::B => Action::NextBackdrop(steps),
        Key::W => Action::Wireframe,
        Key::G => Action::Grid,
        Key::A => Action::Gizmo,
        Key::L => Action::Lights,
        Key::K => Action::Section,
        Key::N => Action::NextFile(steps),
        Key::PageDown => Action::NextFile(1),
        Key::PageUp => Action::NextFile(-1),
        Key::Space => Action::Play,
        Key::ArrowLeft => Action::Step(-1),
        Key::ArrowRight => Action::Step(1),
        Key::S => Action::Screenshot,
        Key::R => Action::Reload,
        Key::P => Action::Panel,
        Key::F11 => Action::Fullscreen,
        Key::F1 => Action::Help,
        Key::Escape => Action::Leave,
        _ => Action::Show(VIEWS[digits.iter().position(|digit| *digit == key)?].0),
    })
}

/// Returns whether the help stays open.
pub fn help(context: &egui::Context) -> bool {
    let modal = egui::Modal::new(egui::Id::unique("help")).frame(theme::card().inner_margin(20));
    let shown = modal.show(context, |ui| {
        let room = ui.content_rect().size() - egui::Vec2::splat(60.0);
        ui.set_max_width(room.x);
        egui::ScrollArea::vertical().min_scrolled_height(room.y).show(ui, |ui| {
            let columns = |ui: &mut egui::Ui| HELP.into_iter().for_each(|it| column(ui, it));
            ui.spacing_mut().item_spacing.x = 36.0;
            if room.x > 800.0 { ui.horizontal_top(columns) } else { ui.vertical(columns) }
        });
    });
    !shown.backdrop_response.clicked()
}

fn column(ui: &mut egui::Ui, groups: &[Group]) {
    egui::Grid::new(groups[0].0).spacing([20.0, 3.0]).min_row_height(18.0).show(ui, |ui| {
        for (title, rows) in groups {
            ui.heading(*title);
            ui.end_row();
            for (input, effect) in *rows {
                ui.label(RichText::new(*input).color(theme::ACCENT));
                ui.label(*effect);
                ui.end_row();
            }
            ui.end_row();
        }
    });
}
