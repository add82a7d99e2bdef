//! The tree of nodes. Only the rows in sight are laid out, so its size does not matter.

use super::document::Document;
use super::keys::Action;
use super::theme;
use egui::{Align2, Rect, RichText, ScrollArea, Sense, TextStyle, Ui, pos2, vec2};
use fire_core::{NodeId, Scene};
use std::collections::{HashSet, VecDeque};

const ROW_HEIGHT: f32 = 20.0;
const ROWS_IN_SIGHT: usize = 8;
const INDENT: f32 = 10.0;
/// A new model's branches are open as far as fits in this many rows.
const FIRST_ROWS: usize = 24;

#[derive(Default)]
pub struct Tree {
    open: HashSet<NodeId>,
    /// Each node whose ancestors are all open, with its depth.
    rows: Vec<(NodeId, usize)>,
    /// The selection that has been scrolled to.
    revealed: Option<NodeId>,
}

fn children(scene: &Scene, node: NodeId) -> impl Iterator<Item = NodeId> {
    scene.children(node).into_iter().flatten()
}

impl Tree {
    pub fn new(document: &Document) -> Self {
        let (mut open, mut rows) = (HashSet::new(), 0);
        let mut queue = VecDeque::from([document.root()]);
        while let Some(node) = queue.pop_front() {
            let below: Vec<_> = children(document.scene(), node).take(FIRST_ROWS + 1).collect();
            rows += below.len();
            if rows > FIRST_ROWS {
                break;
            }
            open.insert(node);
            queue.extend(below);
        }
        Self::with_open(open, document)
    }

    pub fn reloaded(&self, new: &Document, old: &Document) -> Self {
        Self::with_open(self.open.iter().filter_map(|&it| new.same_node(old, it)).collect(), new)
    }

    fn with_open(open: HashSet<NodeId>, document: &Document) -> Self {
        let mut tree = Self { open, ..Self::default() };
        tree.list_rows(document);
        tree
    }

    fn list_rows(&mut self, document: &Document) {
        self.rows.clear();
        let mut path = vec![children(document.scene(), document.root())];
        while let Some(siblings) = path.last_mut() {
            let Some(node) = siblings.next() else {
                path.pop();
                continue;
            };
            self.rows.push((node, path.len() - 1));
            if self.open.contains(&node) {
                path.push(children(document.scene(), node));
            }
        }
    }

    /// Opens the way to a node that was selected elsewhere, and returns its row.
    fn reveal(&mut self, document: &Document) -> Option<usize> {
        let before = std::mem::replace(&mut self.revealed, document.selected);
        let node = document.selected.filter(|&node| before != Some(node))?;
        let parent = |node: &NodeId| document.scene().parent(*node).ok().flatten();
        self.open.extend(std::iter::successors(parent(&node), parent));
        self.list_rows(document);
        self.rows.iter().position(|row| row.0 == node)
    }

    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, actions: &mut Vec<Action>) {
        let revealed = self.reveal(document);
        let height = ROW_HEIGHT * self.rows.len().min(ROWS_IN_SIGHT) as f32;
        let mut area = ScrollArea::vertical().auto_shrink([false, true]);
        if let Some(row) = revealed {
            let middle = ROW_HEIGHT * (row as f32 + 0.5) - height / 2.0;
            let last = ROW_HEIGHT * self.rows.len() as f32 - height;
            area = area.vertical_scroll_offset(middle.clamp(0.0, last));
        }
        let mut toggled = None;
        egui::Frame::new().fill(theme::WELL).corner_radius(4).inner_margin(2).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let area = area.max_height(height).min_scrolled_height(height);
            area.show_rows(ui, ROW_HEIGHT, self.rows.len(), |ui, in_sight| {
                let rows = &self.rows[in_sight];
                // Deep branches slide left, so that their names stay in the panel.
                let shift = rows.iter().map(|row| row.1.saturating_sub(4)).min().unwrap_or(0);
                for &(node, depth) in rows {
                    let open = self.open.contains(&node);
                    if row(ui, (node, (depth - shift).min(14), open), document, actions) {
                        toggled = Some(node);
                    }
                }
            });
        });
        self.revealed = document.selected;
        if let Some(node) = toggled {
            _ = self.open.remove(&node) || self.open.insert(node);
            self.list_rows(document);
        }
        if let Some(node) = document.selected {
            selection(ui, node, document);
        }
    }
}

/// Returns whether the node's arrow was clicked.
fn row(
    ui: &mut Ui,
    (node, depth, open): (NodeId, usize, bool),
    document: &mut Document,
    actions: &mut Vec<Action>,
) -> bool {
    let (_, line) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
    let response = ui.interact(line, ui.scope_id().with(node), Sense::CLICK);
    let (scene, selected) = (document.scene(), document.selected == Some(node));
    if selected || response.hovered() {
        let hovered = ui.visuals().widgets.inactive.bg_fill;
        let fill = if selected { ui.visuals().selection.bg_fill } else { hovered };
        ui.painter().rect_filled(line, 3, fill);
    }
    let left = line.left() + INDENT * depth as f32;
    let arrow = Rect::from_x_y_ranges(left..=left + 18.0, line.y_range());
    let toggled = children(scene, node).next().is_some() && {
        let arrow = ui.interact(arrow, ui.scope_id().with((node, "arrow")), Sense::CLICK);
        let icon = arrow
            .clone()
            .with_new_rect(Rect::from_center_size(arrow.rect.center(), vec2(9.0, 9.0)));
        egui::collapsing_header::paint_default_icon(ui, f32::from(open), &icon);
        arrow.clicked()
    };

    let (text, weak) = (ui.visuals().text_color(), ui.visuals().weak_text_color());
    let (small, body) = (TextStyle::Small.resolve(ui.style()), TextStyle::Body.resolve(ui.style()));
    let end = line.right_center() - vec2(10.0, 0.0);
    let role = ui.painter().text(end, Align2::RIGHT_CENTER, role(scene, node), small, weak);
    let painter = ui.painter().with_clip_rect(line.with_max_x(role.left() - 6.0));
    let color = if scene.is_visible(node) == Ok(true) { text } else { weak };
    let start = pos2(arrow.right(), line.center().y);
    painter.text(start, Align2::LEFT_CENTER, document.node_name(node), body, color);

    if response.double_clicked() {
        document.selected = Some(node);
        actions.push(Action::Frame);
    } else if response.clicked() {
        document.selected = (!selected).then_some(node);
    }
    toggled
}

fn role(scene: &Scene, node: NodeId) -> &'static str {
    if scene.drawables(node).is_ok_and(|mut drawables| drawables.next().is_some()) {
        "mesh"
    } else if matches!(scene.projection(node), Ok(Some(_))) {
        "camera"
    } else if matches!(scene.light(node), Ok(Some(_))) {
        "light"
    } else {
        ""
    }
}

fn selection(ui: &mut Ui, node: NodeId, document: &mut Document) {
    let mut visible = document.scene().is_visible(node) == Ok(true);
    let at = document.freeze().world_transform(node).unwrap_or_default().translation;
    let place = RichText::new(format!("at {:.3}, {:.3}, {:.3}", at.x, at.y, at.z)).small().weak();
    let sides = egui::Sides::new().shrink_right().truncate();
    if sides.show(ui, |ui| ui.checkbox(&mut visible, "Visible"), |ui| ui.label(place)).0.changed() {
        document.set_visible(node, visible);
    }
}
