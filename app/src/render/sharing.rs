//! Which sequences use a series of frames. Flags such as `--depth` can put one in any folder, where
//! another sequence may name it too.

use super::destination::real_folder;
use super::files::Series;
use super::record::Found;
use super::{side_file, transforms};
use crate::output;
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path};

const HERE: &str = ".";

/// What a sequence's own folder tells of its tie to a series.
#[derive(Clone, Copy, PartialEq)]
pub enum Tie {
    /// The folder has no sequence. One that was there may have been moved, and still use the series.
    None,
    /// It has one, which the series' record may name.
    Possible,
    /// That one uses the series, whatever the record says.
    Certain,
}

/// A folder holds one sequence, so each is known by its folder's path from that of the series.
pub struct Users {
    known: BTreeSet<String>,
    own: String,
    tie: Tie,
}

impl Users {
    /// `record` is where `found` lies, and `home` is the folder of the sequence that asks.
    pub fn of(
        series: Series<'_>,
        (record, found): (&Path, &Found),
        home: &Path,
        tie: Tie,
    ) -> Result<Self> {
        let (place, home) = (real_folder(output::folder(record))?, real_folder(home)?);
        let own = pathdiff::diff_paths(&home, &place).unwrap_or(home);
        let own = own.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let own = if own.is_empty() { HERE.into() } else { own };
        let mut known = match found {
            Found::Record(record) => record.used_by.clone(),
            _ => BTreeSet::new(),
        };
        let is_named_here = || {
            let path = record.with_file_name("transforms.json");
            side_file::parse(&path).is_some_and(|json| transforms::names(&json, &path, series))
        };
        if known.is_empty() && (own == HERE || is_named_here()) {
            known.insert(HERE.into());
        }
        if tie == Tie::Certain && !known.contains(&own) {
            // Its folder has been renamed, or else copied.
            if let Some(former) = known.iter().find(|it| !place.join(it).exists()).cloned() {
                known.remove(&former);
            }
            known.insert(own.clone());
        }
        Ok(Self { known, own, tie })
    }

    /// Whether replacing the frames takes nothing from another sequence.
    pub fn is_alone(&self) -> bool {
        self.known.iter().eq([&self.own]) && (self.own == HERE || self.tie != Tie::None)
    }

    /// What the record is to say. The others count only if their frames are kept.
    pub fn recorded(mut self, keeps_frames: bool) -> BTreeSet<String> {
        self.known.retain(|_| keeps_frames);
        self.known.insert(self.own);
        // The usual case needs no path.
        if self.known.iter().eq([HERE]) { BTreeSet::new() } else { self.known }
    }
}
