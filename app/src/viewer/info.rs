//! The panel's Info tab: what the file holds, and what the picture took.

use super::document::{Document, shortened};
use super::times::Times;
use super::widgets::{fact, numbers};
use crate::terminal;
use egui::{CollapsingHeader, RichText, Ui};
use fire_core::{Bounds, ItemKind};
use indicatif::HumanCount;

pub fn show(ui: &mut Ui, document: &Document, times: &mut Times) {
    ui.spacing_mut().item_spacing.y = 2.0;
    if let warnings @ [_, ..] = document.model().warnings() {
        section(ui, "Warnings", true, |ui| {
            crate::warning::summary(warnings).iter().for_each(|line| _ = ui.small(line));
        });
    }
    section(ui, "File", true, |ui| file(ui, document));
    section(ui, "Drawn", true, |ui| times.show_counts(ui));
    section(ui, "Times", false, |ui| times.show(ui));
}

fn section(ui: &mut Ui, title: &str, open: bool, body: impl FnOnce(&mut Ui)) {
    let header = CollapsingHeader::new(RichText::new(title).strong()).default_open(open);
    header.show_unindented(ui, body);
    ui.add_space(4.0);
}

fn file(ui: &mut Ui, document: &Document) {
    const MOST_EXTENSIONS: usize = 64;
    let (model, text) = (document.model(), |text: &str| terminal::escape(shortened(text)));
    for (name, value) in [("Generator", model.generator()), ("Copyright", model.copyright())] {
        value.into_iter().for_each(|value| fact(ui, name, text(value)));
    }
    size(ui, document.bounds());
    for (kind, name) in [
        (ItemKind::Mesh, "Meshes"),
        (ItemKind::Image, "Images"),
        (ItemKind::Skin, "Skins"),
        (ItemKind::Clip, "Clips"),
        (ItemKind::Camera, "Cameras"),
        (ItemKind::Light, "Lights"),
    ] {
        if let count @ 1.. = model.labels(kind).len() {
            fact(ui, name, HumanCount(count as u64).to_string());
        }
    }
    for (index, extension) in model.extensions().iter().take(MOST_EXTENSIONS).enumerate() {
        fact(ui, if index == 0 { "Uses" } else { "" }, text(extension));
    }
}

/// Along x, y and z. glTF's unit is the metre.
pub fn size(ui: &mut Ui, bounds: Bounds) {
    if !bounds.is_empty() {
        let sides = numbers((bounds.max - bounds.min).as_dvec3().to_array());
        fact(ui, "Size", format!("{} m", sides.join(" × ")));
    }
}
