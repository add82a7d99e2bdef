//! `--name`: a template for the names of a model's files, and the check that no two collide.

use super::encode::PictureFormat;
use crate::terminal;
use anyhow::{Result, ensure};
use fire_core::{Extent, ItemKind, Model};
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{self, Component, Path, PathBuf};
use std::str::FromStr;
use std::sync::{Arc, Mutex, PoisonError};
use xxhash_rust::xxh3::xxh3_128;

const FIELDS: [&str; 7] = ["path", "dir", "stem", "variant", "size", "width", "height"];

/// What the model's own materials are called among its variants.
pub const NO_VARIANT: &str = "default";

/// One of the sizes and variants that a model is drawn in.
#[derive(Clone, Copy)]
pub struct Rendition<'a> {
    pub extent: Extent,
    /// As [`label`] gives it.
    pub variant: &'a str,
}

#[derive(Clone, Debug)]
pub struct Template {
    /// Without a picture's extension.
    text: String,
    /// What that extension said.
    pub format: Option<PictureFormat>,
}

impl FromStr for Template {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bare = FIELDS
            .iter()
            .fold(text.to_owned(), |it, field| it.replace(&format!("{{{field}}}"), "x"));
        if bare.contains(['{', '}']) {
            return Err(format!("the fields are {{{}}}", FIELDS.join("}, {")));
        }
        if !is_inside(bare.as_ref()) || bare.ends_with(path::is_separator) {
            return Err("expected a name inside the output folder, such as {dir}/{stem}".into());
        }
        let format = PictureFormat::of(text.as_ref());
        let stem = text.rsplit_once('.').filter(|_| format.is_some()).map_or(text, |it| it.0);
        Ok(Self { text: stem.into(), format })
    }
}

impl Template {
    pub fn has(&self, field: &str) -> bool {
        self.text.contains(&format!("{{{field}}}"))
    }

    /// `model` is its path from the base.
    pub fn expand(&self, model: &Path, rendition: Rendition<'_>) -> Result<PathBuf> {
        let Extent { width, height } = rendition.extent;
        let value = |field: &str| -> OsString {
            match field {
                "path" => model.into(),
                "dir" => model.parent().unwrap_or("".as_ref()).into(),
                "stem" => model.file_stem().unwrap_or_default().into(),
                "variant" => rendition.variant.into(),
                "size" => format!("{width}x{height}").into(),
                "width" => width.to_string().into(),
                _ => height.to_string().into(),
            }
        };
        let expand = |segment: &str| -> OsString {
            let pieces = segment.split(['{', '}']).enumerate();
            pieces
                .map(|(at, piece)| if at % 2 == 1 { value(piece) } else { piece.into() })
                .collect()
        };
        let segments = self.text.split(path::is_separator).map(expand);
        let name: PathBuf = segments.filter(|segment| !segment.is_empty()).collect();
        ensure!(is_inside(&name), "--name gives it {name:?}, which is no name inside the folder");
        Ok(name)
    }
}

fn is_inside(name: &Path) -> bool {
    name.file_name().is_some() && name.components().all(|it| matches!(it, Component::Normal(_)))
}

/// A file's text as part of a name that every system allows.
pub fn label(text: &str) -> String {
    let safe = |letter: char| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' };
    let label: String = text.chars().take(40).map(safe).collect();
    // Windows takes these for devices, whatever extension follows.
    let is_device = matches!(
        label.to_ascii_lowercase().as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    );
    if is_device { label + "_" } else { label }
}

/// The model's own materials and then each variant, with labels that differ in any letter case.
pub fn variants(model: &Model) -> Vec<(Option<usize>, String)> {
    let mut taken = HashSet::from([NO_VARIANT.to_owned()]);
    let named = model.labels(ItemKind::Variant).iter().enumerate().map(|(index, item)| {
        let name = item.name().filter(|name| !name.is_empty());
        let mut name = name.map_or_else(|| index.to_string(), label);
        while !taken.insert(name.to_lowercase()) {
            name = format!("{name}-{index}");
        }
        (Some(index), name)
    });
    std::iter::once((None, NO_VARIANT.to_owned())).chain(named).collect()
}

/// Who writes each file, by a digest of its name.
#[derive(Default)]
pub struct Claims(Mutex<HashMap<u128, Arc<str>>>);

impl Claims {
    /// Letter case does not tell names apart, as on Windows and macOS.
    pub fn claim(&self, files: &[PathBuf], owner: &str) -> Result<()> {
        let (claims, owner) =
            (&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner), Arc::<str>::from(owner));
        for name in files.iter().map(|file| terminal::path(file)) {
            let digest = xxh3_128(name.to_lowercase().as_bytes());
            let first = claims.entry(digest).or_insert_with(|| owner.clone());
            ensure!(
                *first == owner,
                "{name} would be written for both {first} and {owner}; give a --name that tells \
                 them apart"
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_names_a_file_inside_the_folder() {
        let name = |template: &str, model: &str| {
            let rendition = Rendition { extent: Extent::new(4, 3), variant: &label("../a{size}") };
            template.parse::<Template>().ok()?.expand(model.as_ref(), rendition).ok()
        };
        assert_eq!(name("{dir}/{stem}-{size}.png", "a.glb"), Some("a-4x3".into()));
        assert_eq!(name("{width}/{path}", "x/{dir}.glb"), Some("4/x/{dir}.glb".into()));
        assert_eq!(name("{variant}", "a.glb"), Some("___a_size_".into()));
        for template in ["../{stem}", "/{stem}", "{steam}", "{stem", "", "a/", "{dir}", "{stem}/a"]
        {
            assert_eq!(name(template, "...glb"), None, "{template}");
        }
    }
}
