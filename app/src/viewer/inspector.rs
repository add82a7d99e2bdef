//! The selected node, under the tree: its measures, morph targets and materials.

use super::document::Document;
use super::keys::Action;
use super::thumbnails::Thumbnails;
use super::widgets::{counted, fact, number, numbers, slider};
use super::{info, material, theme};
use crate::origin;
use egui::{CollapsingHeader, Label, RichText, ScrollArea, Slider, Ui};
use fire_core::{ItemKind, LightKind, MaterialId, NodeId, Topology};
use indicatif::HumanCount;
use std::collections::{HashMap, HashSet};

/// A branch may be the whole of a large model.
const MOST_MATERIALS: usize = 50;

#[derive(Default)]
pub struct Inspector {
    pub thumbnails: Thumbnails,
    summary: Option<Summary>,
    /// Of all that the last frame laid out.
    height: f32,
}

/// What takes a walk through the branch to find.
pub struct Summary {
    /// The node, and the variant that chose its materials.
    of: (NodeId, Option<usize>),
    pub triangles: usize,
    pub vertices: usize,
    pub morphs: Vec<String>,
    pub materials: Vec<(MaterialId, String)>,
}

impl Summary {
    pub fn new(document: &Document, node: NodeId) -> Self {
        let branch = document.branch(node);
        let meshes = || branch.iter().flat_map(|&it| document.meshes(it)).map(|it| it.data());
        let indices = 0..document.model().labels(ItemKind::Material).len();
        let indices: HashMap<_, _> =
            indices.filter_map(|at| Some((document.instance().material(at)?, at))).collect();
        let name = |id| match indices.get(&id) {
            Some(&index) => document.item_name(ItemKind::Material, "Material", index),
            None => "Default material".into(),
        };
        let drawables = branch.iter().flat_map(|&it| document.scene().drawables(it)).flatten();
        let mut seen = HashSet::new();
        let materials = drawables.map(|it| it.material).filter(|&id| seen.insert(id));
        let solid = meshes().filter(|it| it.topology == Topology::Triangles);
        Self {
            of: (node, document.variant()),
            triangles: solid.map(|it| it.corner_count() / 3).sum(),
            vertices: meshes().map(|it| it.positions.len()).sum(),
            morphs: document.morph_names(node),
            materials: materials.map(|id| (id, name(id))).collect(),
        }
    }
}

impl Inspector {
    /// Forgets the last model.
    pub fn take_in(&mut self) {
        self.summary = None;
    }

    /// The room that would show all of it.
    pub fn height(&self) -> f32 {
        self.height.max(100.0)
    }

    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, actions: &mut Vec<Action>) {
        let Some(node) = document.selected else { return };
        self.summary.take_if(|it| it.of != (node, document.variant()));
        let summary = &*self.summary.get_or_insert_with(|| Summary::new(document, node));
        let area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
        let shown = area.content_margin(theme::panel().inner_margin).show(ui, |ui| {
            ui.add(Label::new(RichText::new(document.node_name(node)).strong()).truncate());
            switches(ui, document, node, summary.vertices > 0, actions);
            ui.spacing_mut().item_spacing.y = 2.0;
            measures(ui, document, node, summary);
            if !summary.morphs.is_empty() {
                let title = counted(summary.morphs.len(), "morph target");
                let header = CollapsingHeader::new(title).id_salt("morphs").default_open(true);
                header.show_unindented(ui, |ui| morphs(ui, document, node, &summary.morphs));
            }
            for (id, name) in summary.materials.iter().take(MOST_MATERIALS) {
                let is_alone = summary.materials.len() == 1;
                let header = CollapsingHeader::new(name).id_salt((id, is_alone));
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
                header.default_open(is_alone).show_unindented(ui, |ui| {
                    material::show(ui, document.assets(), *id, &mut self.thumbnails);
                });
            }
            if let more @ 1.. = summary.materials.len().saturating_sub(MOST_MATERIALS) {
                ui.weak(format!("and {}", counted(more, "other material")));
            }
        });
        // The line above it takes a little too.
        let height = shown.content_size.y.ceil() + 2.0;
        if std::mem::replace(&mut self.height, height) != height {
            ui.request_repaint();
        }
    }
}

fn switches(
    ui: &mut Ui,
    document: &Document,
    node: NodeId,
    draws: bool,
    actions: &mut Vec<Action>,
) {
    ui.horizontal(|ui| {
        let mut visible = document.scene().is_visible(node) == Ok(true);
        actions.extend(ui.checkbox(&mut visible, "Visible").changed().then_some(Action::Hide));
        ui.add_enabled_ui(draws, |ui| {
            let mut isolated = document.isolated() == Some(node);
            let isolate = ui.checkbox(&mut isolated, "Isolate").changed();
            actions.extend(isolate.then_some(Action::Isolate(isolated.then_some(node))));
            actions.extend(ui.button("Frame").clicked().then_some(Action::Frame));
        });
    });
}

fn measures(ui: &mut Ui, document: &mut Document, node: NodeId, summary: &Summary) {
    let at = document.freeze().world_transform(node).unwrap_or_default().translation;
    let at = origin::to_file(at.into(), document.origin());
    fact(ui, "Position", numbers(at.to_array()).join(", "));
    document.selection_bounds().into_iter().for_each(|bounds| info::size(ui, bounds));
    for (name, count) in [("Triangles", summary.triangles), ("Vertices", summary.vertices)] {
        if count > 0 {
            fact(ui, name, HumanCount(count as u64).to_string());
        }
    }
    if let Ok(Some(light)) = document.scene().light(node) {
        let unit = if matches!(light.kind, LightKind::Directional) { "lux" } else { "candela" };
        fact(ui, "Light", format!("{} {unit}", number(light.intensity)));
    }
}

fn morphs(ui: &mut Ui, document: &mut Document, node: NodeId, names: &[String]) {
    for (target, name) in names.iter().enumerate() {
        let mut weight = document.morph_weight(node, target);
        let control = Slider::new(&mut weight, 0.0..=1.0).max_decimals(2);
        if ui.push_id(target, |ui| slider(ui, name, control)).inner {
            document.set_morph_weight(node, target, weight);
        }
    }
}
