//! The names of one model's files.

use super::encode::Content;
use super::layout::Layout;
use super::record::Record;
use super::shots::{MAX_FRAMES, Shot, Split};
use anyhow::{Context, Result};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

pub struct Files {
    /// The images of a frame, before they get its number. The picture is last.
    pub(super) images: Vec<(Content, PathBuf)>,
    /// The cameras of a sequence in fire's layout, or that of a still.
    pub transforms: Option<PathBuf>,
    pub(super) numbering: Numbering,
}

/// Where a frame's number goes.
pub enum Numbering {
    Still,
    /// `fox_0000.png`
    Suffix,
    /// `0000.png`
    Prefix,
    /// `images/0000.png`
    Folders(Layout),
    /// `train/r_0.png`, with the first frame of each split.
    Splits([usize; 3]),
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
        match self.files.numbering {
            Numbering::Still => path.to_owned(),
            Numbering::Suffix => self.suffixed(frame),
            Numbering::Prefix => {
                joined(&path.with_file_name(format!("{frame:04}")), part(path.file_name()))
            }
            Numbering::Folders(_) => {
                joined(&path.with_extension("").join(format!("{frame:04}")), part(path.extension()))
            }
            Numbering::Splits(starts) => {
                let split = starts.partition_point(|&start| start <= frame) - 1;
                self.in_split(Split::ALL[split], frame - starts[split])
            }
        }
    }

    fn suffixed(self, frame: usize) -> PathBuf {
        let mut stem = self.path.file_stem().unwrap_or_default().to_owned();
        stem.push(format!("_{frame:04}"));
        joined(&self.path.with_file_name(stem), self.path.extension().unwrap_or_default())
    }

    /// Every name that a sequence of this length may have had.
    pub fn any_frames(self, count: usize) -> Vec<PathBuf> {
        let of = |split| (0..count).map(move |index| self.in_split(split, index));
        match self.files.numbering {
            Numbering::Splits(_) => Split::ALL.into_iter().flat_map(of).collect(),
            _ => (0..count).map(|frame| self.frame(frame)).collect(),
        }
    }

    /// The names of the frames that `record` stands for.
    pub fn recorded_frames(self, record: &Record) -> impl Iterator<Item = PathBuf> {
        let [val, test] = record.held_out.unwrap_or_default();
        let counts = [record.frames.saturating_sub(val).saturating_sub(test), val, test];
        Split::ALL.into_iter().zip(counts).flat_map(move |(split, count)| {
            (0..count.min(MAX_FRAMES as usize)).map(move |index| match self.files.numbering {
                Numbering::Splits(_) => self.in_split(split, index),
                _ => self.frame(index),
            })
        })
    }

    fn in_split(self, split: Split, index: usize) -> PathBuf {
        let ending = match self.content {
            Content::Picture(_) => self.path.extension(),
            _ => self.path.file_name(),
        };
        let stem = self.path.with_file_name(split.name()).join(format!("r_{index}"));
        joined(&stem, ending.unwrap_or_default())
    }

    /// Where a sequence keeps its record. The name must not start as those of temporary files do,
    /// which people are told to delete.
    pub fn record(self) -> Option<PathBuf> {
        let mut name = OsString::from(".");
        name.extend([self.path.file_name()?, ".record".as_ref()]);
        self.files.is_sequence().then(|| self.path.with_file_name(name))
    }
}

impl Files {
    pub fn is_sequence(&self) -> bool {
        !matches!(self.numbering, Numbering::Still)
    }

    /// A layout other than fire's, with the dataset's folder.
    pub fn layout(&self) -> Option<(Layout, &Path)> {
        let layout = match self.numbering {
            Numbering::Folders(layout) => layout,
            Numbering::Splits(_) => Layout::Nerf,
            _ => return None,
        };
        Some((layout, self.picture().path.parent()?))
    }

    /// Learns where the splits begin, which may depend on the model.
    pub fn split_as(&mut self, shots: &[Shot]) {
        if let Numbering::Splits(starts) = &mut self.numbering {
            *starts = Split::ALL.map(|split| shots.partition_point(|shot| shot.split < split));
        }
    }

    /// In the order of writing.
    pub fn series(&self) -> impl DoubleEndedIterator<Item = Series<'_>> {
        self.images.iter().map(|(content, path)| Series { content: *content, path, files: self })
    }

    pub fn picture(&self) -> Series<'_> {
        self.series().next_back().expect("there is always a picture")
    }

    pub fn has(&self, is: impl Fn(Content) -> bool) -> bool {
        self.series().any(|series| is(series.content))
    }

    /// The images of a frame, in the order of writing.
    pub fn frame(&self, frame: usize) -> impl Iterator<Item = (Content, PathBuf)> {
        self.series().map(move |series| (series.content, series.frame(frame)))
    }

    pub fn id_table(&self) -> Option<PathBuf> {
        let ids = self.series().find(|series| series.content == Content::Ids);
        ids.map(|series| series.path.with_extension("json"))
    }

    /// The ids of a sequence for a still, and of a still for a sequence, that have the same table.
    pub fn rival_ids(&self) -> Option<PathBuf> {
        let ids = self.series().find(|series| series.content == Content::Ids)?;
        match self.numbering {
            Numbering::Still => Some(ids.suffixed(0)),
            Numbering::Suffix => Some(ids.path.into()),
            _ => None,
        }
    }

    pub fn layout_tables(&self) -> impl DoubleEndedIterator<Item = PathBuf> {
        let layout = self.layout().into_iter();
        layout.flat_map(|(layout, folder)| layout.tables().iter().map(|name| folder.join(name)))
    }

    /// Every file of a model with this many frames but the records, the first picture first.
    pub fn all(&self, frames: usize) -> Vec<PathBuf> {
        let series =
            std::iter::once(self.picture()).chain(self.series().take(self.images.len() - 1));
        let images = series.flat_map(|series| (0..frames).map(move |frame| series.frame(frame)));
        let tables = self.id_table().into_iter().chain(self.transforms.clone());
        images.chain(tables).chain(self.layout_tables()).collect()
    }
}

/// A machine that loses power can leave a file renamed but empty.
pub fn is_written(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

pub fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).with_context(|| cannot_create(path))
}

/// Fails as [`create_folder`] would, but leaves nothing.
pub fn check_creatable(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    let nearest = path.ancestors().find(|it| it.symlink_metadata().is_ok());
    // Only trying tells, since permissions are not all that can forbid it.
    let trial =
        tempfile::Builder::new().prefix(".fire-").tempdir_in(nearest.unwrap_or(".".as_ref()));
    // The error would name the trial.
    trial
        .map(drop)
        .map_err(|error| io::Error::from(error.kind()))
        .with_context(|| cannot_create(path))
}

fn cannot_create(folder: &Path) -> String {
    format!("cannot create the folder {}", crate::terminal::path(folder))
}

/// `stem.ending`.
pub fn joined(stem: &Path, ending: impl AsRef<OsStr>) -> PathBuf {
    [stem.as_os_str(), ending.as_ref()].join(OsStr::new(".")).into()
}
