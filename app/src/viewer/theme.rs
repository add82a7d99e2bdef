//! The interface's colours and spacing.

use egui::{Color32, FontId, Frame, Margin, Stroke, TextStyle, Theme, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(0xff, 0x9a, 0x4d);
pub const ERROR: Color32 = Color32::from_rgb(0xff, 0x6b, 0x6b);
pub const WELL: Color32 = Color32::from_rgb(0x0f, 0x11, 0x15);
/// Behind the tab or the choice that is current.
pub const LIT: Color32 = Color32::from_rgb(0x45, 0x30, 0x24);
const PANEL: Color32 = Color32::from_rgb(0x16, 0x18, 0x1d);
const LINE: Color32 = Color32::from_rgb(0x2d, 0x32, 0x3c);
const TEXT: Color32 = Color32::from_rgb(0xd5, 0xd9, 0xe0);

pub fn apply(context: &egui::Context) {
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        for (text, size) in [
            (TextStyle::Heading, 17.0),
            (TextStyle::Body, 13.5),
            (TextStyle::Button, 13.5),
            (TextStyle::Small, 12.0),
        ] {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(8.0, 6.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size.y = 22.0;
        style.spacing.slider_rail_height = 4.0;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        visuals.window_stroke = Stroke::new(1.0, LINE);
        visuals.selection.bg_fill = Color32::from_rgb(0x9c, 0x4f, 0x1c);
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        // A blinking one would keep an idle window drawing.
        visuals.text_cursor.blink = false;
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Circle;
        visuals.indent_has_left_vline = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.inactive.fg_stroke.color = TEXT;
        for (state, [red, green, blue]) in [
            (&mut widgets.inactive, [0x28, 0x2c, 0x35]),
            (&mut widgets.open, [0x28, 0x2c, 0x35]),
            (&mut widgets.hovered, [0x36, 0x3c, 0x48]),
            (&mut widgets.active, [0x42, 0x49, 0x58]),
        ] {
            state.bg_fill = Color32::from_rgb(red, green, blue);
            (state.weak_bg_fill, state.bg_stroke) = (state.bg_fill, Stroke::NONE);
            state.corner_radius = 4.into();
        }
    });
}

/// Around the side panel and the timeline.
pub fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(12, 10))
}

/// Around what floats over the picture.
pub fn card() -> Frame {
    panel().stroke(Stroke::new(1.0, LINE)).corner_radius(8)
}
