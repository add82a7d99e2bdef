//! The models that next and previous go through.

use crate::{output, terminal};
use anyhow::{Context, Result, ensure};
use std::cmp::Ordering;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

#[derive(Default)]
pub struct Playlist {
    files: Vec<PathBuf>,
    at: usize,
}

impl Playlist {
    /// Of the files and folders on the command line.
    pub fn new(paths: &[PathBuf]) -> Result<Self> {
        // A slip of the keyboard is told now, and not when its turn comes.
        for path in paths.iter().filter(|_| paths.len() > 1) {
            path.metadata().with_context(|| format!("cannot open {}", terminal::path(path)))?;
        }
        let mut list = Self::default();
        list.add(paths)?;
        Ok(list)
    }

    /// Appends those that are new, and goes to the first of `paths`.
    pub fn add(&mut self, paths: &[PathBuf]) -> Result<()> {
        let found = paths.iter().map(|path| models_at(path)).collect::<Result<Vec<_>>>()?;
        let mut known: HashMap<_, _> = self.files.iter().cloned().zip(0..).collect();
        for (count, file) in found.into_iter().flatten().enumerate() {
            let index = *known.entry(file).or_insert_with_key(|file| {
                self.files.push(file.clone());
                self.files.len() - 1
            });
            if count == 0 {
                self.at = index;
            }
        }
        Ok(())
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub fn index(&self) -> usize {
        self.at
    }

    pub fn current(&self) -> Option<&PathBuf> {
        self.files.get(self.at)
    }

    pub fn go_to(&mut self, index: usize) {
        self.at = index.min(self.files.len().saturating_sub(1));
    }

    /// The index that is `steps` on, round the ends, if there is another file.
    pub fn after(&self, steps: i8) -> Option<usize> {
        let count = self.files.len() as isize;
        (count > 1).then(|| (self.at as isize + isize::from(steps)).rem_euclid(count) as usize)
    }
}

/// As file managers sort: without regard to case, and with `part2` before `part10`.
pub fn by_name(a: &OsStr, b: &OsStr) -> Ordering {
    let order = alphanumeric_sort::compare_os_str(a.to_ascii_lowercase(), b.to_ascii_lowercase());
    order.then_with(|| a.cmp(b))
}

/// The file itself, or the models in and below a folder, by name.
fn models_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    // Hidden files include the `._model.glb` that macOS leaves beside each model.
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let is_model = |entry: &DirEntry| {
        let has = |extension| output::has_extension(entry.path(), extension);
        entry.file_type().is_file() && (has("gltf") || has("glb"))
    };
    let walk =
        WalkDir::new(path).follow_links(true).sort_by(|a, b| by_name(a.file_name(), b.file_name()));
    let entries = walk.into_iter().filter_entry(is_shown);
    let readable = entries.filter_map(|entry| entry.map_err(terminal::warn).ok());
    let models: Vec<_> = readable.filter(is_model).map(DirEntry::into_path).collect();
    ensure!(!models.is_empty(), "{} holds no .gltf or .glb file", terminal::path(path));
    Ok(models)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_give_their_models_in_order_and_once_and_the_ends_meet() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for name in ["b.GLB", "a/z.gltf", "a/z.bin", "._b.glb", ".old/c.glb", "empty/notes.txt"] {
            std::fs::create_dir_all(path(name).parent().unwrap()).unwrap();
            std::fs::write(path(name), "").unwrap();
        }
        let mut list = Playlist::new(&[path("b.GLB")]).unwrap();
        assert_eq!(list.after(1), None);
        list.add(&[folder.path().into()]).unwrap();
        assert_eq!(list.files(), [path("b.GLB"), path("a/z.gltf")]);
        assert_eq!((list.index(), list.after(1), list.after(-1)), (1, Some(0), Some(0)));

        let error = list.add(&[path("new.glb"), path("empty")]).unwrap_err();
        assert!(error.to_string().ends_with("empty holds no .gltf or .glb file"));
        assert_eq!((list.files().len(), list.index()), (2, 1));
    }

    #[test]
    fn numbers_in_names_go_by_their_value_and_case_does_not_count() {
        let folder = tempfile::tempdir().unwrap();
        let files = ["a.glb", "Part2.glb", "part10.glb", "Z.glb"].map(|it| folder.path().join(it));
        files.iter().for_each(|file| std::fs::write(file, "").unwrap());
        assert_eq!(Playlist::new(&[folder.path().into()]).unwrap().files(), files);
    }
}
