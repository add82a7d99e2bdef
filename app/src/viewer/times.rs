//! What the picture drew, and how long that took, by phase on the host and by pass on the device.

use super::theme;
use super::widgets::fact;
use egui::{Align2, Rect, Sense, TextStyle, Ui, vec2};
use fire_core::FrameReport;
use std::time::{Duration, Instant};

/// Figures that change in every frame cannot be read.
const HOLD: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Times {
    /// Whether the last frame of the interface showed them.
    pub open: bool,
    report: FrameReport,
    noted_at: Option<Instant>,
}

impl Times {
    /// `is_last` is for a frame after which none may follow.
    pub fn note(&mut self, report: &FrameReport, is_last: bool) {
        if self.open && (is_last || self.noted_at.is_none_or(|at| at.elapsed() > HOLD)) {
            (self.report, self.noted_at) = (report.clone(), Some(Instant::now()));
        }
    }

    pub fn show_counts(&mut self, ui: &mut Ui) {
        self.open = true;
        let (report, triangles) = (&self.report, self.report.triangles());
        for (name, count) in [
            ("Objects", report.visible_objects() as u64),
            ("Draw calls", report.draws() as u64),
            ("Triangles drawn", triangles.drawn),
            ("    hidden or out of view", triangles.outside_view),
            ("    covered by others", triangles.occluded),
            ("    saved by levels of detail", triangles.simplified),
            ("Shadow maps", (report.shadow_maps_drawn() + report.shadow_maps_kept()) as u64),
        ] {
            fact(ui, name, indicatif::HumanCount(count).to_string());
        }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        self.open = true;
        ui.spacing_mut().item_spacing.y = 1.0;
        let report = &self.report;
        // The picture is offscreen, so it has no phases of presenting.
        let of_windows = ["presentation", "acquire_wait", "present"];
        table(
            ui,
            "CPU",
            &report.phases().filter(|it| !of_windows.contains(&it.0)).collect::<Vec<_>>(),
        );

        let mut passes: Vec<(&str, Duration)> = Vec::new();
        for (name, time) in report.gpu_times() {
            match passes.iter_mut().find(|pass| pass.0 == name) {
                Some(pass) => pass.1 += time,
                None => passes.push((name, time)),
            }
        }
        table(ui, "GPU", &passes);
    }
}

fn table(ui: &mut Ui, title: &str, rows: &[(&str, Duration)]) {
    let total: Duration = rows.iter().map(|row| row.1).sum();
    let milliseconds = |time: Duration| format!("{:.2} ms", time.as_secs_f64() * 1e3);
    let sum = if rows.is_empty() { "not measured".into() } else { milliseconds(total) };
    ui.add_space(4.0);
    egui::Sides::new().show(ui, |ui| ui.strong(title), |ui| ui.strong(sum));
    for &(name, time) in rows {
        let (line, _) = ui.allocate_exact_size(vec2(ui.available_width(), 16.0), Sense::hover());
        let share = time.div_duration_f32(total.max(Duration::from_nanos(1)));
        let bar = Rect::from_min_size(line.min, line.size() * vec2(share, 1.0));
        ui.painter().rect_filled(bar, 2, theme::ACCENT.gamma_multiply(0.25));
        let text = line.shrink2(vec2(4.0, 0.0));
        let (font, color) = (TextStyle::Small.resolve(ui.style()), ui.visuals().text_color());
        let name = name.replace('_', " ");
        ui.painter().text(text.left_center(), Align2::LEFT_CENTER, name, font.clone(), color);
        let time = milliseconds(time);
        ui.painter().text(text.right_center(), Align2::RIGHT_CENTER, time, font, color);
    }
}
