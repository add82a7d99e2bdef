//! The controls that the panel is made of.

use super::theme;
use egui::{Button, Color32, ComboBox, Label, Painter, Rect, Response, RichText, Shape, Slider};
use egui::{SliderClamping, Stroke, TextureOptions, Ui, vec2};

const LABEL_WIDTH: f32 = 84.0;
const VALUE_WIDTH: f32 = 52.0;

/// The title of a group of controls.
pub fn heading(ui: &mut Ui, title: &str) {
    ui.separator();
    ui.strong(title);
}

/// A label, and a control that takes the rest of the line.
pub fn row<T>(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui) -> T) -> T {
    let line = ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        ui.allocate_ui(size, |ui| {
            ui.set_min_size(size);
            ui.add(Label::new(RichText::new(label).weak()).truncate());
        });
        ui.push_id(label, control).inner
    });
    line.inner
}

/// A line of small text: a name, and its value at the right.
pub fn fact(ui: &mut Ui, name: &str, value: impl Into<String>) {
    egui::Sides::new().height(15.0).shrink_right().truncate().show(
        ui,
        |ui| ui.label(RichText::new(name).small().weak()),
        |ui| ui.label(RichText::new(value).small()),
    );
}

/// Returns whether it was moved.
pub fn slider(ui: &mut Ui, label: &str, slider: Slider<'_>) -> bool {
    row(ui, label, |ui| {
        let rest = ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x;
        (ui.spacing_mut().slider_width, ui.spacing_mut().interact_size.x) = (rest, VALUE_WIDTH);
        // A flag or a file may have set a value beyond the slider's ends.
        ui.add(slider.clamping(SliderClamping::Edits)).changed()
    })
}

pub fn named_choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    all: &[(T, &str)],
) {
    let name = |value: T| all.iter().find(|it| it.0 == value).map_or("", |it| it.1).to_owned();
    let chosen = row(ui, label, |ui| choice(ui, *value, all.iter().map(|it| it.0), name));
    *value = chosen.unwrap_or(*value);
}

/// A drop-down list as wide as there is room for. Returns what was chosen in place of `current`.
pub fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    current: T,
    options: impl Iterator<Item = T>,
    name: impl Fn(T) -> String,
) -> Option<T> {
    let mut chosen = current;
    let list = ComboBox::from_id_salt("choice").width(ui.available_width()).height(360.0);
    list.truncate().selected_text(name(current)).show_ui(ui, |ui| {
        options.for_each(|option| _ = ui.selectable_value(&mut chosen, option, name(option)));
    });
    (chosen != current).then_some(chosen)
}

/// Buttons of one width that fill the line, with `current` lit. Returns the one that was clicked.
pub fn segments<T: Copy + PartialEq>(
    ui: &mut Ui,
    current: Option<T>,
    all: &[(T, &str)],
) -> Option<T> {
    const GAP: f32 = 2.0;
    let width = (ui.available_width() + GAP) / all.len() as f32 - GAP;
    let line = ui.horizontal(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (GAP, 0.0);
        let mut clicked = None;
        for &(value, name) in all {
            let button = match current == Some(value) {
                true => Button::new(RichText::new(name).color(theme::ACCENT)).fill(theme::LIT),
                false => Button::new(name),
            };
            if ui.add_sized([width.floor(), ui.spacing().interact_size.y], button).clicked() {
                clicked = Some(value);
            }
        }
        clicked
    });
    line.inner
}

/// A button with a triangle that points left, for -1, or right. The fonts have no such symbols.
pub fn arrow_button(ui: &mut Ui, side: f32) -> Response {
    let button = ui.add(Button::new("").min_size(vec2(24.0, 22.0)));
    let corners = [vec2(-3.0, -4.5), vec2(4.0, 0.0), vec2(-3.0, 4.5)];
    let corners = corners.map(|it| button.rect.center() + side * it);
    let color = ui.style().interact(&button).text_color();
    ui.painter().add(Shape::convex_polygon(corners.into(), color, Stroke::NONE));
    button
}

/// What shows through anything transparent, in squares of `side` points.
pub fn checkerboard(painter: &Painter, rect: Rect, side: f32) {
    let (context, id) = (painter.ctx(), egui::Id::unique("checkerboard"));
    let kept = context.data(|data| data.get_temp::<egui::TextureHandle>(id));
    let texture = kept.unwrap_or_else(|| {
        let [dark, light] = [0x48, 0x5c].map(Color32::from_gray);
        let image = egui::ColorImage::new([2, 2], vec![dark, light, light, dark]);
        let texture = context.load_texture("checkerboard", image, TextureOptions::NEAREST_REPEAT);
        context.data_mut(|data| data.insert_temp(id, texture.clone()));
        texture
    });
    let uvs = Rect::from_min_size(egui::Pos2::ZERO, rect.size() / (2.0 * side));
    painter.image(texture.id(), rect, uvs, Color32::WHITE);
}

pub fn none_or<T>(some: impl IntoIterator<Item = T>) -> impl Iterator<Item = Option<T>> {
    std::iter::once(None).chain(some.into_iter().map(Some))
}

pub fn counted(count: usize, word: &str) -> String {
    format!("{} {word}{}", indicatif::HumanCount(count as u64), if count == 1 { "" } else { "s" })
}

/// With four digits that count, or all those before the point, and no zeros at the end.
pub fn number(value: impl Into<f64>) -> String {
    let value: f64 = value.into();
    rounded(value, value.abs())
}

/// As [`number`] shows the greatest of them, so that rounding errors beside it are 0.
pub fn numbers(values: [f64; 3]) -> [String; 3] {
    let greatest = values.into_iter().map(f64::abs).fold(0.0, f64::max);
    // Map coordinates are large, and their millimetres still count.
    values.map(|value| rounded(value, greatest.min(1.0)))
}

fn rounded(value: f64, scale: f64) -> String {
    let decimals = (3.0 - scale.log10().floor()).clamp(0.0, 9.0) as usize;
    let rounded: f64 = format!("{value:.decimals$}").parse().unwrap_or(value);
    // The sum turns -0 into 0.
    (rounded + 0.0).to_string()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_number_keeps_the_digits_that_count() {
        let shown = [0.0, -1e-12, 0.5, 1.23456, -0.00012344, 6_378_137.4].map(super::number);
        assert_eq!(shown, ["0", "0", "0.5", "1.235", "-0.0001234", "6378137"]);
        assert_eq!(super::numbers([4e-7, -1e-7, 5_000_000.25]), ["0", "0", "5000000.25"]);
    }
}
