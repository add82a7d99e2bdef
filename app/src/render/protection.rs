//! Keeps one model's outputs off the inputs of the whole run: the environment, the effect, the cameras,
//! the list, the other models and the files that those name.
//!
//! A batch may hold millions of models. So they are looked at only once a file is about to be
//! replaced, and read only if that file lies where they may reach.

use crate::sources::Sources;
use crate::terminal;
use anyhow::{Result, ensure};
use same_file::Handle;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub struct Protection {
    /// Each with what it is to the user.
    shared: Vec<(PathBuf, &'static str)>,
    /// Standard input, if the list came from there.
    list: Option<Handle>,
    /// Those of other shards too.
    models: Vec<PathBuf>,
    confine: Option<PathBuf>,
    index: OnceLock<Index>,
}

#[derive(Default)]
struct Index {
    /// The files that all models share, and the models' own files.
    named: Sources,
    /// By the real path of each folder that models may read from.
    roots: HashMap<PathBuf, Root>,
}

#[derive(Default)]
struct Root {
    /// Indices into `Protection::models`.
    models: Vec<usize>,
    parts: OnceLock<Sources>,
}

impl Protection {
    pub fn new(
        models: Vec<PathBuf>,
        has_list: bool,
        shared: Vec<(PathBuf, &'static str)>,
        confine: Option<PathBuf>,
    ) -> Self {
        let list = has_list.then(Handle::stdin).and_then(Result::ok);
        Self { shared, list, models, confine, index: OnceLock::new() }
    }

    /// Fails if `output` is an input.
    pub fn check_spared(&self, output: &Path) -> Result<()> {
        if !output.is_file() {
            return Ok(());
        }
        let is_list = |list: &Handle| Handle::from_path(output).is_ok_and(|file| file == *list);
        ensure!(
            !self.list.iter().any(is_list),
            "{} is the list of models; write to another name",
            terminal::path(output)
        );
        let index = self.index.get_or_init(|| self.build_index());
        index.named.check_spared(output)?;
        // If the output is a link, a model may name either the link or what it leads to.
        let real = output.canonicalize().ok();
        let places = [real, real_folder(output)];
        let folders = places.iter().flatten().flat_map(|place| place.ancestors());
        for root in folders.filter_map(|folder| index.roots.get(folder)) {
            root.parts.get_or_init(|| self.parts_of(&root.models)).check_spared(output)?;
        }
        Ok(())
    }

    fn build_index(&self) -> Index {
        let mut index = Index::default();
        let confine = self.confine.as_ref().and_then(|folder| folder.canonicalize().ok());
        for (number, model) in self.models.iter().enumerate() {
            index.named.add(model, "a model to be drawn");
            if let Some(root) = confine.clone().or_else(|| real_folder(model)) {
                index.roots.entry(root).or_default().models.push(number);
            }
        }
        self.shared.iter().for_each(|(file, role)| index.named.add(file, role));
        index
    }

    fn parts_of(&self, models: &[usize]) -> Sources {
        let mut parts = Sources::default();
        models.iter().for_each(|&number| parts.add_parts(&self.models[number]));
        parts
    }
}

fn real_folder(file: &Path) -> Option<PathBuf> {
    crate::output::folder(file).canonicalize().ok()
}
