//! From the files, folders and lists on the command line to the models of a batch.

use crate::terminal;
use anyhow::{Context, Error, Result, anyhow};
use std::io::Read;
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

/// Whether the argument may stand for more than one model.
pub fn is_plural(argument: &Path) -> bool {
    argument == LIST || argument.is_dir()
}

pub fn gather(arguments: &[PathBuf]) -> Result<Vec<Input>> {
    let (mut inputs, list_alone) = (Vec::new(), [PathBuf::from(LIST)]);
    for argument in if arguments.is_empty() { &list_alone } else { arguments } {
        if argument == LIST {
            read_list()?.into_iter().for_each(|path| add(path, &mut inputs));
        } else {
            add(argument.clone(), &mut inputs);
        }
    }
    Ok(inputs)
}

fn read_list() -> Result<Vec<PathBuf>> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).context("cannot read the list on standard input")?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        terminal::warn("the list is not UTF-8, so some of its names are misread; save it as that");
    }
    let paths: Vec<_> = listed(&text).into_iter().map(PathBuf::from).collect();
    if paths.is_empty() {
        terminal::warn("the list on standard input is empty");
    }
    Ok(paths)
}

/// NUL-separated names are exact. Lists of lines that were joined have byte order marks inside,
/// and Windows copies paths in quotes.
fn listed(text: &str) -> Vec<&str> {
    let mut names: Vec<_> = if text.contains('\0') {
        text.split('\0').collect()
    } else {
        text.split(['\n', '\r'])
            .map(|line| line.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}'))
            .map(|line| line.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(line))
            .collect()
    };
    names.retain(|name| !matches!(*name, "" | "\n"));
    names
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_as_editors_and_shells_write_it() {
        let text = "a.glb\r\n\r\n  b c.glb\t\n\u{feff}d.glb\r\"e, f.glb\"\n \n#g.glb\nh.glb";
        let names = ["a.glb", "b c.glb", "d.glb", "e, f.glb", "#g.glb", "h.glb"];
        assert_eq!(listed(text), names);
        assert_eq!(listed("new\nline.glb\0 a.glb\0\n"), ["new\nline.glb", " a.glb"]);
    }
}
