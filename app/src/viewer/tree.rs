//! The tree of nodes. Only the rows in sight are laid out, so its size does not matter.

use super::document::Document;
use super::keys::Action;
use super::theme;
use egui::{Align2, Rect, RichText, ScrollArea, Sense, TextStyle, Ui, pos2, vec2};
use fire_core::{NodeId, Scene};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};

const ROW_HEIGHT: f32 = 20.0;
const INDENT: f32 = 10.0;
/// A new model's branches are open as far as fits in this many rows.
const FIRST_ROWS: usize = 24;

#[derive(Default)]
pub struct Tree {
    open: HashSet<NodeId>,
    /// Each node whose ancestors are all open, with its depth.
    pub rows: Vec<(NodeId, usize)>,
    /// The selection that has been scrolled to.
    revealed: Option<NodeId>,
    query: String,
    /// During a search, the nodes to list, and whether each matches or only leads to a match.
    found: Option<HashMap<NodeId, bool>>,
    pub wants_focus: bool,
    /// Of the list in the last frame, and how far that was scrolled.
    height: f32,
    offset: f32,
    /// The row that the next frame brings into sight.
    to_show: Option<usize>,
}

fn children(scene: &Scene, node: NodeId) -> impl Iterator<Item = NodeId> {
    scene.children(node).into_iter().flatten()
}

fn ancestors(scene: &Scene, node: NodeId) -> impl Iterator<Item = NodeId> {
    let parent = |node: &NodeId| scene.parent(*node).ok().flatten();
    std::iter::successors(parent(&node), parent)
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
        let open = self.open.iter().filter_map(|&it| new.same_node(old, it)).collect();
        let mut tree = Self::with_open(open, new);
        tree.search(&self.query, new);
        tree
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
            if self.found.as_ref().is_some_and(|found| !found.contains_key(&node)) {
                continue;
            }
            self.rows.push((node, path.len() - 1));
            if self.found.is_some() || self.open.contains(&node) {
                path.push(children(document.scene(), node));
            }
        }
    }

    /// Opens the way to a node that was selected elsewhere, and returns its row.
    fn reveal(&mut self, document: &Document) -> Option<usize> {
        let before = std::mem::replace(&mut self.revealed, document.selected);
        let node = document.selected.filter(|&node| before != Some(node))?;
        self.open.extend(ancestors(document.scene(), node));
        self.list_rows(document);
        self.rows.iter().position(|row| row.0 == node)
    }

    pub fn search(&mut self, text: &str, document: &Document) {
        // The selection may be in another row now.
        (self.query, self.revealed) = (text.into(), None);
        let wanted = text.trim().to_lowercase();
        self.found = (!wanted.is_empty()).then(|| {
            let mut found = HashMap::new();
            let matches =
                |node: &NodeId| document.node_name(*node).to_lowercase().contains(&wanted);
            for node in document.branch(document.root()).into_iter().skip(1).filter(matches) {
                found.insert(node, true);
                // Parents come first, so the way to any that is known is known too.
                for above in ancestors(document.scene(), node) {
                    let Entry::Vacant(entry) = found.entry(above) else { break };
                    entry.insert(false);
                }
            }
            found
        });
        self.list_rows(document);
    }

    pub fn is_searching(&self) -> bool {
        self.found.is_some()
    }

    /// Its row, which in a deep tree is far below those of its ancestors.
    pub fn first_match(&self) -> Option<usize> {
        let found = self.found.as_ref()?;
        self.rows.iter().position(|row| found[&row.0])
    }

    /// Enough for every row, with the search box and the line about isolation.
    pub fn full_height(&self) -> f32 {
        ROW_HEIGHT * self.rows.len() as f32 + 80.0
    }

    /// Takes all the room that there is.
    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, actions: &mut Vec<Action>) {
        let is_new_search = self.search_box(ui, document);
        if let Some(node) = document.isolated() {
            let name =
                RichText::new(format!("Only {}", document.node_name(node))).color(theme::ACCENT);
            let sides = egui::Sides::new().shrink_left().truncate();
            let (_, all) = sides.show(ui, |ui| ui.label(name), |ui| ui.button("Show all"));
            actions.extend(all.clicked().then_some(Action::Isolate(None)));
        }
        let revealed =
            self.reveal(document).or_else(|| is_new_search.then(|| self.first_match())?);
        let mut toggled = None;
        egui::Frame::new().fill(theme::WELL).corner_radius(4).inner_margin(2).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let mut area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
            let height = ui.available_height();
            // The selection's details take their room a frame or two after it is made.
            let selected = || self.rows.iter().position(|row| Some(row.0) == document.selected);
            let has_shrunk = height < std::mem::replace(&mut self.height, height);
            // egui springs back from an offset that the last frame's list had no room for, so it waits.
            let fresh = revealed.or_else(|| has_shrunk.then(selected).flatten());
            fresh.inspect(|_| ui.request_repaint());
            if let (Some(row), None) = (std::mem::replace(&mut self.to_show, fresh), fresh) {
                // A row to spare keeps it clear of the list's fading ends.
                let (top, spare) = (ROW_HEIGHT * row as f32, ROW_HEIGHT.min(height / 4.0));
                let offset = self.offset.max(top + ROW_HEIGHT + spare - height).min(top - spare);
                let last = (ROW_HEIGHT * self.rows.len() as f32 - height).max(0.0);
                area = area.vertical_scroll_offset(offset.clamp(0.0, last));
            }
            if self.rows.is_empty() && self.found.is_some() {
                ui.weak("  No node has that in its name");
            }
            let shown = area.show_rows(ui, ROW_HEIGHT, self.rows.len(), |ui, in_sight| {
                let rows = &self.rows[in_sight];
                // Deep branches slide left, so that their names stay in the panel.
                let shift = rows.iter().map(|row| row.1.saturating_sub(4)).min().unwrap_or(0);
                for &(node, depth) in rows {
                    let state = match &self.found {
                        Some(found) => State::Found(found[&node]),
                        None => State::Open(self.open.contains(&node)),
                    };
                    if row(ui, (node, (depth - shift).min(14), state), document, actions) {
                        toggled = Some(node);
                    }
                }
            });
            self.offset = shown.state.clamped_offset().y;
        });
        self.revealed = document.selected;
        if let Some(node) = toggled {
            _ = self.open.remove(&node) || self.open.insert(node);
            self.list_rows(document);
        }
    }

    /// Returns whether its text has changed.
    fn search_box(&mut self, ui: &mut Ui, document: &mut Document) -> bool {
        let mut query = self.query.clone();
        let edit = egui::TextEdit::singleline(&mut query).hint_text("Search  /");
        let response = ui.add(edit.desired_width(f32::INFINITY).margin(vec2(8.0, 4.0)));
        if std::mem::take(&mut self.wants_focus) {
            response.request_focus();
        }
        let is_left_by = |key| response.lost_focus() && ui.input(|it| it.key_pressed(key));
        if is_left_by(egui::Key::Escape) {
            query.clear();
        }
        let has_changed = query != self.query;
        if has_changed {
            self.search(&query, document);
        }
        if is_left_by(egui::Key::Enter) {
            document.selected =
                self.first_match().map(|row| self.rows[row].0).or(document.selected);
        }
        has_changed
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Whether its children are listed.
    Open(bool),
    /// In a search, whether it matches or only leads to a match.
    Found(bool),
}

/// Returns whether the node's arrow was clicked.
fn row(
    ui: &mut Ui,
    (node, depth, state): (NodeId, usize, State),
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
    let toggled = matches!(state, State::Open(_)) && children(scene, node).next().is_some() && {
        let arrow = ui.interact(arrow, ui.scope_id().with((node, "arrow")), Sense::CLICK);
        let icon = arrow
            .clone()
            .with_new_rect(Rect::from_center_size(arrow.rect.center(), vec2(9.0, 9.0)));
        egui::collapsing_header::paint_default_icon(
            ui,
            f32::from(state == State::Open(true)),
            &icon,
        );
        arrow.clicked()
    };

    let (text, weak) = (ui.visuals().text_color(), ui.visuals().weak_text_color());
    let (small, body) = (TextStyle::Small.resolve(ui.style()), TextStyle::Body.resolve(ui.style()));
    let end = line.right_center() - vec2(10.0, 0.0);
    let role = ui.painter().text(end, Align2::RIGHT_CENTER, role(scene, node), small, weak);
    let painter = ui.painter().with_clip_rect(line.with_max_x(role.left() - 6.0));
    let is_bright = scene.is_visible(node) == Ok(true) && state != State::Found(false);
    let color = if is_bright { text } else { weak };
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
