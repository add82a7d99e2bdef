//! The panel at the side of the window.

use super::document::Document;
use super::keys::Action;
use super::settings::{Settings, VIEWS};
use super::times::Times;
use super::tree::Tree;
use super::{short_name, theme};
use egui::{CollapsingHeader, ComboBox, Label, RichText, Slider, SliderClamping, Ui, vec2};
use fire_core::{Background, ItemKind, ToneMapping};

/// In points.
pub const WIDTH: f32 = 290.0;
const LABEL_WIDTH: f32 = 84.0;
const VALUE_WIDTH: f32 = 52.0;

const CURVES: [(ToneMapping, &str); 5] = [
    (ToneMapping::Auto, "Automatic"),
    (ToneMapping::Neutral, "PBR Neutral"),
    (ToneMapping::Agx, "AgX"),
    (ToneMapping::Aces, "ACES"),
    (ToneMapping::None, "None"),
];

pub fn show(
    ui: &mut Ui,
    (document, settings): (&mut Document, &mut Settings),
    (tree, times): (&mut Tree, &mut Times),
    actions: &mut Vec<Action>,
) {
    header(ui, document, actions);
    let warnings = document.model().warnings().len();
    if warnings > 0 {
        let title = RichText::new(counted(warnings, "warning")).color(theme::ACCENT);
        section(ui, "warnings", title, false, |ui| {
            crate::warning::summary(document.model().warnings())
                .iter()
                .for_each(|line| _ = ui.small(line));
        });
    }
    let mut plain = |title: &str, open, body: &mut dyn FnMut(&mut Ui)| {
        section(ui, title, RichText::new(title).strong(), open, body);
    };
    plain("Nodes", true, &mut |ui| tree.show(ui, document, actions));
    plain("View", true, &mut |ui| view(ui, document, settings, actions));
    plain("Light", true, &mut |ui| light(ui, settings));
    plain("Times", false, &mut |ui| times.show(ui));
}

fn section(ui: &mut Ui, id: &str, title: RichText, open: bool, body: impl FnOnce(&mut Ui)) {
    ui.separator();
    CollapsingHeader::new(title).id_salt(id).default_open(open).show_unindented(ui, body);
}

fn header(ui: &mut Ui, document: &Document, actions: &mut Vec<Action>) {
    let name = document.file.as_deref().map_or("Built-in cube".into(), short_name);
    egui::Sides::new().shrink_left().truncate().show(
        ui,
        |ui| ui.label(RichText::new(name).heading().strong()),
        |ui| actions.extend(ui.button("?").on_hover_text("Help").clicked().then_some(Action::Help)),
    );
    let count = |kind, word| counted(document.model().labels(kind).len(), word);
    let [nodes, materials] = [count(ItemKind::Node, "node"), count(ItemKind::Material, "material")];
    let summary = format!("{} · {nodes} · {materials}", counted(document.triangles, "triangle"));
    ui.label(RichText::new(summary).small().weak());
}

fn view(ui: &mut Ui, document: &mut Document, settings: &mut Settings, actions: &mut Vec<Action>) {
    named_choice(ui, "Show", &mut settings.choices.debug_view, &VIEWS);
    let count = |kind| document.model().labels(kind).len();
    if count(ItemKind::Scene) > 1 {
        let name = |scene| document.item_name(ItemKind::Scene, "Scene", scene);
        let scenes = 0..count(ItemKind::Scene);
        let chosen = row(ui, "Scene", |ui| choice(ui, document.scene_index, scenes, name));
        actions.extend(chosen.map(Action::Scene));
    }
    if count(ItemKind::Variant) > 0 {
        let name = |variant: Option<_>| {
            variant
                .map_or("Default".into(), |it| document.item_name(ItemKind::Variant, "Variant", it))
        };
        let variants = none_or(0..count(ItemKind::Variant));
        let chosen = row(ui, "Variant", |ui| choice(ui, document.variant(), variants, name));
        actions.extend(chosen.map(Action::Variant));
    }
    if !document.cameras.is_empty() {
        let name = |node: Option<_>| node.map_or("Free".into(), |node| document.node_name(node));
        let cameras = none_or(document.cameras.iter().copied());
        let chosen = row(ui, "Camera", |ui| choice(ui, document.camera, cameras, name));
        document.camera = chosen.unwrap_or(document.camera);
    }
    let backgrounds = [
        (settings.color.clone(), "Colour"),
        (Background::Environment, "Environment"),
        (Background::Transparent, "Transparent"),
    ];
    named_choice(ui, "Background", &mut settings.choices.background, &backgrounds);
}

fn light(ui: &mut Ui, settings: &mut Settings) {
    let file = settings.environment_file.as_deref();
    let built_in = settings.built_in.name();
    let name = |file: Option<_>| file.map_or(built_in.into(), short_name);
    let choices = &mut settings.choices;
    let current = file.filter(|_| !choices.studio);
    let chosen = row(ui, "Environment", |ui| choice(ui, current, none_or(file), name));
    choices.studio = chosen.unwrap_or(current).is_none();
    slider(
        ui,
        "Rotation",
        Slider::new(&mut choices.rotation, -180.0..=180.0).suffix("°").max_decimals(0),
    );
    let exposure = Slider::new(&mut choices.exposure, 1.0 / 64.0..=64.0).logarithmic(true);
    slider(ui, "Exposure", exposure.suffix("×").max_decimals(2));
    named_choice(ui, "Tone map", &mut choices.tone_mapping, &CURVES);
    ui.columns(2, |columns| {
        columns[0].checkbox(&mut choices.shadows, "Shadows");
        columns[0].checkbox(&mut choices.bloom, "Bloom");
        let ground = egui::Checkbox::new(&mut choices.ground, "Ground");
        columns[1].add_enabled(choices.shadows, ground);
        columns[1].checkbox(&mut choices.ambient_occlusion, "Occlusion");
    });
}

/// A label, and a control that takes the rest of the line.
fn row<T>(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui) -> T) -> T {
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

fn slider(ui: &mut Ui, label: &str, slider: Slider<'_>) {
    row(ui, label, |ui| {
        let rest = ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x;
        (ui.spacing_mut().slider_width, ui.spacing_mut().interact_size.x) = (rest, VALUE_WIDTH);
        // A flag may have set a value beyond the slider's ends.
        ui.add(slider.clamping(SliderClamping::Edits));
    });
}

fn named_choice<T: Clone + PartialEq>(ui: &mut Ui, label: &str, value: &mut T, all: &[(T, &str)]) {
    let name = |value: &T| all.iter().find(|it| it.0 == *value).map_or("", |it| it.1).to_owned();
    let chosen = row(ui, label, |ui| choice(ui, &*value, all.iter().map(|it| &it.0), name));
    if let Some(chosen) = chosen.cloned() {
        *value = chosen;
    }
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

pub fn none_or<T>(some: impl IntoIterator<Item = T>) -> impl Iterator<Item = Option<T>> {
    std::iter::once(None).chain(some.into_iter().map(Some))
}

pub fn counted(count: usize, word: &str) -> String {
    format!("{} {word}{}", indicatif::HumanCount(count as u64), if count == 1 { "" } else { "s" })
}
