//! The files that a command reads, which it must never replace.

use crate::{references, terminal};
use anyhow::{Result, bail};
use fire_core::Model;
use std::collections::HashMap;
use std::path::Path;

/// A set of files that knows each under any of its names, with what it is to the user.
#[derive(Default)]
pub struct Sources(HashMap<FileId, String>);

impl Sources {
    /// The model's file, and those that it names.
    pub fn of_model(file: Option<&Path>, model: &Model) -> Self {
        let mut sources = Self::default();
        if let Some(file) = file {
            sources.add_parts(file);
            let read = model.files().iter().filter_map(|part| references::in_any_case(part));
            read.for_each(|part| sources.add(&part, "part of the model"));
            sources.add(file, "the model");
        }
        sources
    }

    pub fn add(&mut self, file: &Path, role: &str) {
        self.0.extend(file_id(file).map(|id| (id, role.to_owned())));
    }

    /// Adds the files that `model` names.
    pub fn add_parts(&mut self, model: &Path) {
        let role = format!("part of the model {}", terminal::path(model));
        references::of(model).iter().for_each(|part| self.add(part, &role));
    }

    /// Fails if `output` is one of these files.
    pub fn check_spared(&self, output: &Path) -> Result<()> {
        match file_id(output).and_then(|id| self.0.get(&id)) {
            Some(role) => bail!("{} is {role}; write to another name", terminal::path(output)),
            None => Ok(()),
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum FileId {
    /// It also sees through hard links and second mounts of a folder.
    #[cfg(unix)]
    Inode { device: u64, number: u64 },
    #[cfg(not(unix))]
    RealPath(std::path::PathBuf),
}

#[cfg(unix)]
fn file_id(path: &Path) -> Option<FileId> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|file| FileId::Inode { device: file.dev(), number: file.ino() })
}

#[cfg(not(unix))]
fn file_id(path: &Path) -> Option<FileId> {
    path.canonicalize().ok().map(FileId::RealPath)
}
