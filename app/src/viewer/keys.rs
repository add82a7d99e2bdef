//! What keys and buttons ask for, and the help that lists them.

use super::settings::VIEWS;
use super::theme;
use egui::{Event, Key, RichText};
use fire_core::DebugView;

/// Done between frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Frame,
    Home,
    NextCamera,
    Play,
    Step(i8),
    Clip(Option<usize>),
    Variant(Option<usize>),
    Scene(usize),
    Show(Option<DebugView>),
    Reload,
    Screenshot,
    Panel,
    Fullscreen,
    Help,
    Leave,
}

const HELP: [&[(&str, &str)]; 2] = [
    &[
        ("Drag", "Orbit"),
        ("Right, middle or Shift drag", "Pan"),
        ("Wheel or pinch", "Zoom"),
        ("Click", "Select a node"),
        ("Double click", "Orbit around that point"),
        ("Drop a file", "Open a model, .hdr or .exr"),
    ],
    &[
        ("F", "Frame the selection or the model"),
        ("Home", "Go back to the first view"),
        ("C", "Next camera"),
        ("Space", "Play or pause"),
        ("Left, Right", "Step through the clip"),
        ("1 to 5", "Shaded and debug views"),
        ("S", "Save a screenshot"),
        ("R", "Reload"),
        ("P", "Hide or show the panel"),
        ("F11", "Full screen"),
        ("?", "This help"),
        ("Esc", "Close"),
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
        Event::Key { key, pressed: true, modifiers, .. } => {
            let is_repeat = !held.insert(key);
            let plain = !(modifiers.command || modifiers.ctrl || modifiers.alt);
            action_of(key).filter(|it| plain && (!is_repeat || matches!(it, Action::Step(_))))
        }
        Event::Key { key, .. } => {
            held.remove(&key);
            None
        }
        _ => None,
    };
    input.events.iter().filter_map(action).collect()
}

fn action_of(key: Key) -> Option<Action> {
    let digits = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5];
    Some(match key {
        Key::F => Action::Frame,
        Key::Home => Action::Home,
        Key::C => Action::NextCamera,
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
        egui::ScrollArea::vertical().min_scrolled_height(ui.content_rect().height() - 60.0).show(
            ui,
            |ui| {
                egui::Grid::new("keys").spacing([24.0, 3.0]).min_row_height(18.0).show(ui, |ui| {
                    for (title, rows) in ["Mouse", "Keys"].into_iter().zip(HELP) {
                        ui.heading(title);
                        ui.end_row();
                        for (input, effect) in rows {
                            ui.label(RichText::new(*input).color(theme::ACCENT));
                            ui.label(*effect);
                            ui.end_row();
                        }
                    }
                });
            },
        );
    });
    !shown.backdrop_response.clicked()
}
