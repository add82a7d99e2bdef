//! What floats over the picture: errors, what is loading, and what has just happened.

use super::files::Files;
use super::theme;
use egui::{Align2, Area, Label, Rect, RichText, Sense, Stroke, Ui, Vec2, vec2};
use std::f64::consts::TAU;
use std::time::{Duration, Instant};

const REMARK_TIME: Duration = Duration::from_secs(2);
/// Slow enough to leave the processor to the loading, and how soon its end is noticed.
const SPINNER_STEP: Duration = Duration::from_millis(80);
const MARGIN: f32 = 14.0;

#[derive(Default)]
pub struct Notices {
    /// Stays until it is dismissed.
    pub error: Option<String>,
    pub drawing_error: Option<String>,
    remark: Option<(String, Instant)>,
}

impl Notices {
    pub fn say(&mut self, remark: String) {
        self.remark = Some((remark, Instant::now()));
    }

    pub fn show(&mut self, ui: &Ui, picture: Rect, files: &mut Files) {
        let area = |id: &'static str, side: Align2| {
            Area::new(egui::Id::unique(id))
                .pivot(side)
                .fixed_pos(side.pos_in_rect(&picture.shrink(MARGIN)))
        };
        let [skipped, model, environment, effect] = files.errors();
        let errors =
            [skipped, model, environment, effect, &mut self.drawing_error, &mut self.error];
        if errors.iter().any(|error| error.is_some()) {
            let width = (picture.width() - 4.0 * MARGIN).clamp(100.0, 640.0);
            area("errors", Align2::CENTER_TOP).show(ui.ctx(), |ui| {
                errors.into_iter().for_each(|error| _ = error.take_if(|it| banner(ui, it, width)));
            });
        }

        self.remark.take_if(|(_, since)| since.elapsed() >= REMARK_TIME);
        let status = |text: &str, spinning: bool| {
            area("status", Align2::LEFT_BOTTOM).interactable(false).show(ui.ctx(), |ui| {
                theme::card().inner_margin(vec2(12.0, 5.0)).show(ui, |ui| {
                    ui.horizontal(|ui| {
                        spinning.then(|| spinner(ui));
                        ui.add(Label::new(text).extend());
                    });
                });
            });
        };
        if let Some(name) = files.loading() {
            status(&format!("Loading {name}"), true);
            ui.request_repaint_after(SPINNER_STEP);
        } else if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            let stroke = Stroke::new(2.0, theme::ACCENT);
            ui.painter().rect_stroke(picture.shrink(6.0), 8, stroke, egui::StrokeKind::Inside);
            status("Drop to open", false);
        } else if let Some((remark, since)) = &self.remark {
            status(remark, false);
            ui.request_repaint_after(REMARK_TIME.saturating_sub(since.elapsed()));
        }
    }
}

/// Returns whether it was dismissed.
fn banner(ui: &mut Ui, message: &str, width: f32) -> bool {
    let card = theme::card().stroke(Stroke::new(1.0, theme::ERROR)).show(ui, |ui| {
        ui.set_width(width);
        let title = RichText::new("Error").color(theme::ERROR);
        let (_, close) =
            egui::Sides::new().show(ui, |ui| ui.label(title), |ui| ui.button("Dismiss"));
        ui.add(Label::new(message).wrap());
        close.clicked()
    });
    card.inner
}

/// egui's own asks for frames as fast as they come.
fn spinner(ui: &mut Ui) {
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(14.0), Sense::hover());
    let start = (ui.input(|input| input.time).fract() * TAU) as f32;
    let point = |step: u8| rect.center() + 6.0 * Vec2::angled(start + f32::from(step) * 0.3);
    ui.painter().line((0..16).map(point).collect(), Stroke::new(2.0, theme::ACCENT));
}
