//! The axes in a corner of the picture. A click on the end of one looks from there.

use super::axis::Axis;
use super::keys::Action;
use super::theme;
use egui::{Align2, Color32, FontId, Rect, Sense, Stroke, Ui, Vec2, vec2};
use fire_core::glam::Quat;

const ARM: f32 = 30.0;
const KNOB: f32 = 8.5;
const INSET: f32 = ARM + KNOB + 14.0;

/// `rotation` is the camera's.
pub fn show(ui: &Ui, picture: Rect, rotation: Quat, actions: &mut Vec<Action>) {
    if picture.size().min_elem() < 4.0 * INSET {
        return;
    }
    let (middle, painter) = (picture.right_bottom() - Vec2::splat(INSET), ui.painter());
    let ends = [false, true].map(|behind| Axis::ALL.map(|axis| (axis, behind)));
    let seen = |(axis, behind): (Axis, bool)| {
        rotation.inverse() * if behind { -axis.direction() } else { axis.direction() }
    };
    let mut ends = ends.concat();
    ends.sort_by(|&a, &b| seen(a).z.total_cmp(&seen(b).z));
    painter.circle_filled(middle, ARM + KNOB + 4.0, Color32::from_black_alpha(60));
    for end @ (axis, behind) in ends {
        let (direction, color) = (seen(end), axis.color());
        let at = middle + ARM * vec2(direction.x, -direction.y);
        let id = ui.scope_id().with((axis.name(), behind));
        let knob =
            ui.interact(Rect::from_center_size(at, Vec2::splat(2.0 * KNOB)), id, Sense::CLICK);
        if behind {
            painter.circle(at, KNOB - 2.5, color.gamma_multiply(0.3), Stroke::new(1.0, color));
        } else {
            painter.line_segment([middle, at], Stroke::new(2.0, color));
            painter.circle_filled(at, KNOB, color);
            let font = FontId::proportional(11.5);
            painter.text(at, Align2::CENTER_CENTER, axis.name(), font, theme::WELL);
        }
        if knob.hovered() {
            painter.circle_stroke(at, KNOB, Stroke::new(1.5, Color32::WHITE));
        }
        // The end that faces the camera hides the other, so it leads there.
        let is_faced = direction.z > 0.9999;
        actions.extend(knob.clicked().then_some(Action::ViewFrom(axis, behind != is_faced)));
    }
}
