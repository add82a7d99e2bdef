//! The panel's tabs that change the picture: View and Light.

use super::axis::Axis;
use super::camera::Lens;
use super::document::Document;
use super::keys::Action;
use super::settings::{BACKDROPS, Backdrop, Choices, Settings, VIEWS};
use super::widgets::{choice, heading, named_choice, none_or, number, row, segments, slider};
use super::{picker, short_name};
use crate::look::BuiltIn;
use crate::render::Up;
use egui::{Checkbox, RichText, Slider, Ui};
use fire_core::{ItemKind, ToneMapping};

const CURVES: [(ToneMapping, &str); 5] = [
    (ToneMapping::Auto, "Automatic"),
    (ToneMapping::Neutral, "PBR Neutral"),
    (ToneMapping::Agx, "AgX"),
    (ToneMapping::Aces, "ACES"),
    (ToneMapping::None, "None"),
];

pub fn view(
    ui: &mut Ui,
    document: &mut Document,
    Settings { choices, gizmo, .. }: &mut Settings,
    lens: &mut Lens,
    actions: &mut Vec<Action>,
) {
    named_choice(ui, "Show", &mut choices.debug_view, &VIEWS);
    content(ui, document, actions);
    named_choice(ui, "Background", &mut choices.backdrop, &BACKDROPS);
    match choices.backdrop {
        Backdrop::Color => row(ui, "Colour", |ui| picker::show(ui, &mut choices.color)),
        Backdrop::Environment => {
            slider(ui, "Blur", Slider::new(&mut choices.blur, 0.0..=1.0).max_decimals(2));
        }
        Backdrop::Checkerboard => {}
    }
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 24.0;
        ui.checkbox(&mut choices.wireframe, "Wireframe");
        ui.checkbox(&mut choices.grid, "Grid");
        ui.checkbox(gizmo, "Axes");
    });
    heading(ui, "Camera");
    camera(ui, document, lens, actions);
    ui.separator();
    section(ui, choices);
}

/// The file's scenes and variants, where it has a choice.
fn content(ui: &mut Ui, document: &Document, actions: &mut Vec<Action>) {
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
}

fn camera(ui: &mut Ui, document: &mut Document, lens: &mut Lens, actions: &mut Vec<Action>) {
    if !document.cameras.is_empty() {
        let name = |node: Option<_>| node.map_or("Free".into(), |node| document.node_name(node));
        let cameras = none_or(document.cameras.iter().copied());
        let chosen = row(ui, "Through", |ui| choice(ui, document.camera, cameras, name));
        document.camera = chosen.unwrap_or(document.camera);
    }
    ui.add_enabled_ui(document.camera.is_none(), |ui| {
        let projections = [(false, "Perspective"), (true, "Orthographic")];
        lens.orthographic =
            segments(ui, Some(lens.orthographic), &projections).unwrap_or(lens.orthographic);
        ui.add_enabled_ui(!lens.orthographic, |ui| {
            let fov = Slider::new(&mut lens.fov, 5.0..=120.0).suffix("°").max_decimals(0);
            slider(ui, "Field of view", fov);
        });
    });
    // Only `--up` turns an axis over.
    let ups = [
        [(Up::X, "X"), (Up::MinusX, "-X")],
        [(Up::Y, "Y"), (Up::MinusY, "-Y")],
        [(Up::Z, "Z"), (Up::MinusZ, "-Z")],
    ];
    let ups = ups.map(|[plus, minus]| if lens.up == minus.0 { minus } else { plus });
    lens.up = row(ui, "Up", |ui| segments(ui, Some(lens.up), &ups)).unwrap_or(lens.up);
    let sides = [
        (Action::ViewFrom(Axis::X, false), "+X"),
        (Action::ViewFrom(Axis::X, true), "-X"),
        (Action::ViewFrom(Axis::Y, false), "+Y"),
        (Action::ViewFrom(Axis::Y, true), "-Y"),
        (Action::ViewFrom(Axis::Z, false), "+Z"),
        (Action::ViewFrom(Axis::Z, true), "-Z"),
    ];
    actions.extend(row(ui, "Look from", |ui| segments(ui, None, &sides)));
    let commands = [
        (Action::Home, "Reset"),
        (Action::PrintView, "Print flags"),
        (Action::Screenshot, "Screenshot"),
    ];
    actions.extend(segments(ui, None, &commands));
}

fn section(ui: &mut Ui, Choices { cut, is_cut, .. }: &mut Choices) {
    ui.checkbox(is_cut, RichText::new("Section").strong());
    ui.add_enabled_ui(*is_cut, |ui| {
        row(ui, "Across", |ui| axis(ui, &mut cut.axis));
        slider(ui, "Position", Slider::new(&mut cut.position, 0.0..=1.0).max_decimals(3));
        row(ui, "", |ui| {
            ui.checkbox(&mut cut.flipped, "Flip");
            ui.checkbox(&mut cut.capped, "Caps");
        });
    });
}

fn axis(ui: &mut Ui, axis: &mut Axis) {
    *axis = segments(ui, Some(*axis), &Axis::ALL.map(|it| (it, it.name()))).unwrap_or(*axis);
}

pub fn light(ui: &mut Ui, document: &Document, settings: &mut Settings) {
    let (choices, file) = (&mut settings.choices, settings.environment_file.as_deref());
    let name = |built_in: Option<BuiltIn>| match built_in {
        Some(built_in) => built_in.name().into(),
        None => file.map(short_name).unwrap_or_default(),
    };
    let all = [Some(BuiltIn::Studio)].into_iter().chain(file.map(|_| None));
    let all = all.chain([BuiltIn::Dramatic, BuiltIn::None].map(Some));
    let chosen = row(ui, "Environment", |ui| choice(ui, choices.built_in, all, name));
    choices.built_in = chosen.unwrap_or(choices.built_in);
    let rotation = Slider::new(&mut choices.rotation, -180.0..=180.0);
    slider(ui, "Rotation", rotation.suffix("°").max_decimals(0));
    slider(ui, "Intensity", factor(&mut choices.intensity));

    let lights = document.model().labels(ItemKind::Light).len();
    let switch = Checkbox::new(&mut choices.lights, format!("The file's lights ({lights})"));
    ui.add_enabled(lights > 0, switch);

    heading(ui, "Exposure");
    slider(ui, "Factor", factor(&mut choices.exposure));
    let label = match document.light_exposure {
        1.0 => "Automatic".into(),
        gain => format!("Automatic (lights at {}×)", number(gain)),
    };
    ui.checkbox(&mut choices.auto_exposure, label)
        .on_hover_text("Dims the file's own lights, if they would burn the model out");
    named_choice(ui, "Tone map", &mut choices.tone_mapping, &CURVES);

    heading(ui, "Effects");
    ui.columns(2, |columns| {
        columns[0].checkbox(&mut choices.shadows, "Shadows");
        columns[0].checkbox(&mut choices.bloom, "Bloom");
        let ground = Checkbox::new(&mut choices.ground, "Ground");
        columns[1].add_enabled(choices.shadows, ground).on_disabled_hover_text("It needs shadows");
        columns[1].checkbox(&mut choices.ambient_occlusion, "Occlusion");
    });
}

fn factor(value: &mut f32) -> Slider<'_> {
    Slider::new(value, 1.0 / 64.0..=64.0).logarithmic(true).suffix("×").max_decimals(2)
}
