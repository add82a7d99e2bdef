//! From the files, folders and lists on the command line to the models of a batch.

use super::list;
use anyhow::{Error, Result, anyhow};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// The argument that stands for a list on standard input.
const LIST: &str = "-";

pub enum Input {
    /// A file, or the built-in cube.
    Model(Option<PathBuf>),
    /// A folder that gave no models, which fails like a bad file.
    Unusable(PathBuf, Error),
}

impl Input {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Model(file) => file.as_deref(),
            Self::Unusable(path, _) => Some(path),
        }
    }
}

/// Whether a batch with these arguments reads standard input.
pub fn has_list(arguments: &[PathBuf]) -> bool {
    arguments.is_empty() || arguments.iter().any(|argument| argument == LIST)
}

/// Whether the argument may stand for more than one model.
pub fn is_plural(argument: &Path) -> bool {
    argument == LIST || argument.is_dir()
}

pub fn gather(arguments: &[PathBuf]) -> Result<Vec<Input>> {
    let (mut inputs, list_alone) = (Vec::new(), [PathBuf::from(LIST)]);
    for argument in if arguments.is_empty() { &list_alone } else { arguments } {
        if argument == LIST {
            list::read()?.into_iter().for_each(|path| add(path, &mut inputs));
        } else {
            add(argument.clone(), &mut inputs);
        }
    }
    Ok(inputs)
}

fn add(path: PathBuf, inputs: &mut Vec<Input>) {
    if !path.is_dir() {
        return inputs.push(Input::Model(Some(path)));
    }
    // Hidden files include the `._model.glb` that macOS leaves beside each model.
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let before = inputs.len();
    let walk = WalkDir::new(&path).follow_links(true).sort_by_file_name();
    inputs.extend(walk.into_iter().filter_entry(is_shown).filter_map(|entry| {
        match entry {
            Ok(entry) => (entry.file_type().is_file() && is_model(entry.path()))
                .then(|| Input::Model(Some(entry.into_path()))),
            Err(error) => {
                // A link to nowhere or back up the tree hides no model, unless it is named as one.
                let place = error.path().unwrap_or(&path).to_owned();
                let hides_models = is_model(&place) || place.is_dir() && error.io_error().is_some();
                hides_models.then(|| Input::Unusable(place, error.into()))
            }
        }
    }));
    if inputs.len() == before {
        inputs.push(Input::Unusable(path, anyhow!("the folder holds no .gltf or .glb file")));
    }
}

fn is_model(path: &Path) -> bool {
    ["gltf", "glb"].iter().any(|extension| crate::output::has_extension(path, extension))
}
