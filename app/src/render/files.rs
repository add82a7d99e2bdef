//! The names of one model's files.

use super::encode::Content;
use anyhow::{Context, Result};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

pub struct Files {
    /// The images of a frame, before they get its number. The picture is last.
    pub(super) images: Vec<(Content, PathBuf)>,
    /// Only a sequence has this.
    pub transforms: Option<PathBuf>,
    /// The model's folder in a batch.
    pub(super) folder: Option<PathBuf>,
}

/// One kind of image, in every frame.
#[derive(Clone, Copy)]
pub struct Series<'a> {
    pub content: Content,
    path: &'a Path,
    files: &'a Files,
}

impl Series<'_> {
    pub fn frame(self, frame: usize) -> PathBuf {
        let path = self.path;
        let part = |part: Option<&OsStr>| part.unwrap_or_default().to_owned();
        match (&self.files.transforms, &self.files.folder) {
            (None, _) => path.to_owned(),
            (Some(_), Some(folder)) => {
                joined(&folder.join(format!("{frame:04}")), part(path.file_name()))
            }
            (Some(_), None) => {
                let mut stem = part(path.file_stem());
                stem.push(format!("_{frame:04}"));
                joined(&path.with_file_name(stem), part(path.extension()))
            }
        }
    }

    /// Where a sequence keeps its record. The name must not start as those of temporary files do,
    /// which people are told to delete.
    pub fn record(self) -> Option<PathBuf> {
        let mut name = OsString::from(".");
        name.extend([self.path.file_name()?, ".record".as_ref()]);
        self.files.transforms.is_some().then(|| self.path.with_file_name(name))
    }
}

impl Files {
    /// In the order of writing.
    pub fn series(&self) -> impl DoubleEndedIterator<Item = Series<'_>> {
        self.images.iter().map(|(content, path)| Series { content: *content, path, files: self })
    }

    pub fn picture(&self) -> Series<'_> {
        self.series().next_back().expect("there is always a picture")
    }

    /// The images of a frame, in the order of writing.
    pub fn frame(&self, frame: usize) -> impl Iterator<Item = (Content, PathBuf)> {
        self.series().map(move |series| (series.content, series.frame(frame)))
    }

    pub fn id_table(&self) -> Option<PathBuf> {
        let ids = self.series().find(|series| series.content == Content::Ids);
        ids.map(|series| series.path.with_extension("json"))
    }

    /// Every file of a model with this many frames but the records, the first picture first.
    pub fn all(&self, frames: usize) -> Vec<PathBuf> {
        let series =
            std::iter::once(self.picture()).chain(self.series().take(self.images.len() - 1));
        let images = series.flat_map(|series| (0..frames).map(move |frame| series.frame(frame)));
        images.chain(self.id_table()).chain(self.transforms.clone()).collect()
    }

    pub fn create_folder(&self) -> Result<()> {
        self.folder.as_deref().map_or(Ok(()), create_folder)
    }
}

/// A machine that loses power can leave a file renamed but empty.
pub fn is_written(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

pub fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path)
        .with_context(|| format!("cannot create the folder {}", crate::terminal::path(path)))
}

/// `stem.ending`.
pub fn joined(stem: &Path, ending: impl AsRef<OsStr>) -> PathBuf {
    [stem.as_os_str(), ending.as_ref()].join(OsStr::new(".")).into()
}
