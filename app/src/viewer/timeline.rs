//! The bar under the picture, which chooses and plays clips.

use super::document::Document;
use super::keys::Action;
use super::widgets::{choice, none_or};
use egui::{Align, Button, DragValue, Layout, Rect, RichText, Shape, Slider, Stroke, Ui, vec2};
use fire_core::ItemKind;

pub fn show(ui: &mut Ui, document: &mut Document, actions: &mut Vec<Action>) {
    let (mut time, duration) = (document.time(), document.duration());
    let roomy = ui.available_width() > 520.0;
    ui.horizontal(|ui| {
        let pressed = ui.add_enabled_ui(duration > 0.0, |ui| play_button(ui, document.is_moving()));
        actions.extend(pressed.inner.then_some(Action::Play));
        ui.allocate_ui(vec2(if roomy { 150.0 } else { 90.0 }, ui.available_height()), |ui| {
            let name = |clip: Option<_>| {
                clip.map_or("Rest pose".into(), |it| document.item_name(ItemKind::Clip, "Clip", it))
            };
            let clips = none_or(0..document.model().labels(ItemKind::Clip).len());
            actions.extend(choice(ui, document.clip(), clips, name).map(Action::Clip));
        });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if duration <= 0.0 {
                ui.disable();
            }
            if roomy {
                let speed = DragValue::new(&mut document.speed).range(0.05..=8.0).speed(0.01);
                ui.add(speed.fixed_decimals(2).suffix("×")).on_hover_text("Speed");
                let total = format!("{duration:.2}");
                let text = format!("{time:>width$.2} / {total} s", width = total.len());
                ui.label(RichText::new(text).monospace().size(12.0).weak());
            }
            ui.spacing_mut().slider_width = ui.available_width();
            // The very end of a loop is its start.
            let slider = Slider::new(&mut time, 0.0..=duration.next_down().max(0.0));
            if ui.add(slider.show_value(false).smart_aim(false)).changed() {
                document.playing = false;
                document.seek(time);
            }
        });
    });
}

/// The fonts have no such symbols, so they are drawn.
fn play_button(ui: &mut Ui, playing: bool) -> bool {
    let button = ui.add(Button::new("").min_size(vec2(30.0, 22.0)));
    let (middle, color) = (button.rect.center(), ui.style().interact(&button).text_color());
    if playing {
        for x in [-3.0, 3.0] {
            let bar = Rect::from_center_size(middle + vec2(x, 0.0), vec2(3.0, 10.0));
            ui.painter().rect_filled(bar, 0, color);
        }
    } else {
        let corners = [vec2(-4.0, -5.5), vec2(5.5, 0.0), vec2(-4.0, 5.5)].map(|it| middle + it);
        ui.painter().add(Shape::convex_polygon(corners.into(), color, Stroke::NONE));
    }
    button.on_hover_text("Play or pause (Space)").clicked()
}
