//! A colour picker. egui's own uses symbols that the viewer's font lacks.

use egui::ecolor::HsvaGamma;
use egui::{
    Button, Color32, Mesh, Popup, PopupCloseBehavior, Sense, Stroke, TextEdit, Ui, Vec2, vec2,
};

const SIDE: f32 = 180.0;
/// Of a gradient's mesh along each side. The hue has a corner at each sixth.
const CELLS: u32 = 12;

/// A swatch that opens the picker, and the digits that `--background` takes.
pub fn show(ui: &mut Ui, color: &mut [u8; 3]) {
    let [red, green, blue] = *color;
    let swatch =
        Button::new("").fill(Color32::from_rgb(red, green, blue)).min_size(vec2(44.0, 22.0));
    let swatch = ui.add(swatch.stroke(Stroke::new(1.0, ui.visuals().weak_text_color())));
    let popup = Popup::menu(&swatch).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    popup.show(|ui| gradients(ui, color));

    // What is being typed is not a colour yet.
    let id = ui.scope_id().with("digits");
    let typed = ui.data_mut(|data| data.remove_temp::<String>(id));
    let mut digits = typed.unwrap_or_else(|| format!("{red:02x}{green:02x}{blue:02x}"));
    let edit = TextEdit::singleline(&mut digits).font(egui::TextStyle::Monospace).char_limit(7);
    let response = ui.add(edit.desired_width(f32::INFINITY));
    if response.changed() {
        *color = crate::values::color(&digits).unwrap_or(*color);
    }
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, digits));
    }
}

fn gradients(ui: &mut Ui, color: &mut [u8; 3]) {
    let (id, given) = (ui.scope_id().with("hue"), Color32::from_rgb(color[0], color[1], color[2]));
    // A grey has no hue, so the last one is kept.
    let kept =
        ui.data(|data| data.get_temp::<HsvaGamma>(id)).filter(|&it| Color32::from(it) == given);
    let mut hsv = kept.unwrap_or_else(|| given.into());
    ui.spacing_mut().item_spacing.y = 8.0;
    let shade = |at: Vec2| HsvaGamma { s: at.x, v: 1.0 - at.y, ..hsv };
    let shaded = gradient(ui, Vec2::splat(SIDE), vec2(hsv.s, 1.0 - hsv.v), shade).map(shade);
    let pure = |at: Vec2| HsvaGamma { h: at.x, s: 1.0, v: 1.0, a: 1.0 };
    let hue = gradient(ui, vec2(SIDE, 16.0), vec2(hsv.h, 0.5), pure);
    if let Some(chosen) = shaded.or(hue.map(|at| HsvaGamma { h: at.x, ..hsv })) {
        hsv = chosen;
        [color[0], color[1], color[2], _] = Color32::from(hsv).to_array();
    }
    ui.data_mut(|data| data.insert_temp(id, hsv));
}

/// Places go from 0 to 1 each way. Returns the one that is pressed.
fn gradient(
    ui: &mut Ui,
    size: Vec2,
    marked: Vec2,
    color: impl Fn(Vec2) -> HsvaGamma,
) -> Option<Vec2> {
    let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
    let mut mesh = Mesh::default();
    for (y, x) in (0..=CELLS).flat_map(|y| (0..=CELLS).map(move |x| (y, x))) {
        let (at, index) = (vec2(x as f32, y as f32) / CELLS as f32, y * (CELLS + 1) + x);
        mesh.colored_vertex(rect.min + at * size, color(at).into());
        if x < CELLS && y < CELLS {
            mesh.add_triangle(index, index + 1, index + CELLS + 1);
            mesh.add_triangle(index + 1, index + CELLS + 2, index + CELLS + 1);
        }
    }
    ui.painter().add(mesh);
    for (radius, color) in [(5.0, Color32::WHITE), (6.0, Color32::BLACK)] {
        ui.painter().circle_stroke(rect.min + marked * size, radius, Stroke::new(1.0, color));
    }
    response.interact_pointer_pos().map(|at| (rect.clamp(at) - rect.min) / size)
}
