//! A dialog that opens files and folders. It needs nothing of the desktop.

use super::playlist::by_name;
use super::{short_name, theme};
use crate::{output, terminal};
use egui::{Button, Key, Label, RichText, ScrollArea, TextEdit, Ui, vec2};
use std::io;
use std::path::{Path, PathBuf};

const ROW_HEIGHT: f32 = 22.0;
const OPENED: [&str; 6] = ["gltf", "glb", "hdr", "exr", "wesl", "wgsl"];

pub struct Browser {
    folder: PathBuf,
    /// Folders first, and each with whether it is one.
    entries: Vec<(PathBuf, bool)>,
    typed: String,
    error: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Open(PathBuf),
    Cancel,
}

impl Browser {
    /// Starts beside `file`, or else in the current folder.
    pub fn new(file: Option<&Path>) -> Self {
        let folder = file.map_or(Path::new("."), output::folder).to_owned();
        let mut browser = Self { folder, entries: Vec::new(), typed: String::new(), error: None };
        browser.choose(Path::new("."));
        browser
    }

    /// Goes into a folder, or gives a file. The path may be relative to the present folder.
    fn choose(&mut self, path: &Path) -> Option<Outcome> {
        let path = self.folder.join(path);
        if path.is_file() {
            return Some(Outcome::Open(path));
        }
        match path.canonicalize().and_then(|folder| Ok((entries(&folder)?, folder))) {
            Ok(listed) => {
                (self.entries, self.folder) = listed;
                (self.typed, self.error) = (String::new(), None);
            }
            Err(error) => {
                self.error = Some(terminal::escape(format!("{}: {error}", terminal::path(&path))));
            }
        }
        None
    }

    pub fn show(&mut self, context: &egui::Context) -> Option<Outcome> {
        let modal =
            egui::Modal::new(egui::Id::unique("open")).frame(theme::card().inner_margin(16));
        let shown = modal.show(context, |ui| {
            let room = ui.content_rect().size() - vec2(60.0, 190.0);
            ui.set_width(room.x.clamp(100.0, 520.0));
            let title = RichText::new(terminal::escape(terminal::path(&self.folder))).strong();
            ui.add(Label::new(title).truncate());
            let typed = self.path_box(ui);
            let clicked = self.list(ui, room.y.clamp(ROW_HEIGHT, 340.0));
            self.error.iter().for_each(|error| _ = ui.colored_label(theme::ERROR, error));
            let (all, cancel) = egui::Sides::new().show(
                ui,
                |ui| ui.button("Open this folder"),
                |ui| ui.button("Cancel"),
            );
            let all = all.clicked().then(|| Outcome::Open(self.folder.clone()));
            let chosen = typed.or(clicked).and_then(|path| self.choose(&path));
            chosen.or(all).or(cancel.clicked().then_some(Outcome::Cancel))
        });
        let is_dismissed = shown.should_close();
        shown.inner.or(is_dismissed.then_some(Outcome::Cancel))
    }

    /// Returns a path that was entered.
    fn path_box(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let edit = TextEdit::singleline(&mut self.typed).hint_text("Type a path, or choose below");
        let response = ui.add(edit.desired_width(f32::INFINITY).margin(vec2(8.0, 4.0)));
        let is_entered = response.lost_focus() && ui.input(|it| it.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            response.request_focus();
        }
        is_entered.then(|| self.typed.trim().into())
    }

    /// Returns the entry that was clicked.
    fn list(&self, ui: &mut Ui, height: f32) -> Option<PathBuf> {
        let mut clicked = None;
        egui::Frame::new().fill(theme::WELL).corner_radius(4).inner_margin(2).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let area = ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false);
            let area = area.max_height(height).min_scrolled_height(height);
            area.show_rows(ui, ROW_HEIGHT, self.entries.len(), |ui, in_sight| {
                ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), |ui| {
                    for (path, is_folder) in &self.entries[in_sight] {
                        let name = match is_folder {
                            true => RichText::new(short_name(path) + "/"),
                            false => RichText::new(short_name(path)).color(theme::ACCENT),
                        };
                        if ui.add(Button::selectable(false, name).truncate()).clicked() {
                            clicked = Some(path.clone());
                        }
                    }
                });
            });
        });
        clicked
    }
}

/// What can be entered or opened, by name, without what is hidden.
fn entries(folder: &Path) -> io::Result<Vec<(PathBuf, bool)>> {
    let names = folder.read_dir()?.filter_map(|entry| Some(entry.ok()?.file_name()));
    let mut entries: Vec<_> = (names.filter(|name| !name.as_encoded_bytes().starts_with(b".")))
        .map(|name| (PathBuf::from(&name), folder.join(name).is_dir()))
        .filter(|(name, is_folder)| {
            *is_folder || OPENED.iter().any(|it| output::has_extension(name, it))
        })
        .collect();
    entries.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| by_name(a.0.as_os_str(), b.0.as_os_str())));
    entries.splice(..0, folder.parent().map(|_| ("..".into(), true)));
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_lists_what_opens_enters_folders_and_stays_put_on_a_wrong_path() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        std::fs::create_dir(root.join("z")).unwrap();
        for name in ["B.glb", "a.hdr", "notes.txt", ".c.glb", "z/d.gltf"] {
            std::fs::write(root.join(name), "").unwrap();
        }
        let mut browser = Browser::new(Some(&root.join("B.glb")));
        let names: Vec<_> = browser.entries.iter().map(|it| short_name(&it.0)).collect();
        assert_eq!(names, ["..", "z", "a.hdr", "B.glb"]);
        assert_eq!(browser.choose("z".as_ref()), None);
        assert_eq!(browser.choose("gone".as_ref()), None);
        assert!(browser.error.as_ref().is_some_and(|error| error.contains("gone")));
        assert_eq!(browser.choose("d.gltf".as_ref()), Some(Outcome::Open(root.join("z/d.gltf"))));
    }
}
