//! The hidden record of a layout's tables. Other tools write files of the same names and formats,
//! so only a digest tells fire's own from theirs.

use super::Layout;
use crate::gpu::flag_value;
use crate::output::{self, Pending};
use crate::render::files::{create_folder, is_written};
use crate::render::{record, side_file};
use crate::terminal;
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Files of a COLMAP model that fire does not write, and that its own would hide or contradict.
const RIVALS: [&str; 4] =
    ["sparse/0/cameras.txt", "sparse/0/images.txt", "sparse/0/frames.bin", "sparse/0/rigs.bin"];

#[derive(Default, Serialize, Deserialize)]
pub struct Manifest {
    version: u64,
    layout: String,
    made_from: String,
    tables: BTreeMap<String, String>,
}

impl Manifest {
    pub fn path(folder: &Path) -> PathBuf {
        folder.join(".tables.record")
    }

    /// One that is missing or cannot be read vouches for nothing.
    pub fn read(folder: &Path) -> Self {
        let json = side_file::parse(&Self::path(folder));
        let found = json.and_then(|json| serde_json::from_value::<Self>(json).ok());
        found.filter(|it| it.version == 1).unwrap_or_default()
    }

    pub fn is_finished(&self, layout: Layout, folder: &Path, made_from: &str) -> bool {
        self.made_from == made_from
            && layout.tables().iter().all(|name| is_written(&folder.join(name)))
    }

    pub fn check_replaceable(&self, layout: Layout, folder: &Path) -> Result<()> {
        // Being hidden, the record outlasts `rm -r folder/*`.
        let is_left = self.tables.keys().any(|name| folder.join(name).exists());
        ensure!(
            !is_left || self.layout == flag_value(&layout),
            "{} holds a dataset of the layout {:?}; give each layout a folder of its own",
            terminal::path(folder),
            self.layout
        );
        let rivals: &[_] = match layout {
            Layout::Colmap => &RIVALS,
            // Readers would take it before the splits.
            Layout::Nerf => &["transforms.json"],
            _ => &[],
        };
        for name in layout.tables().iter().chain(rivals) {
            let path = folder.join(name);
            let is_ours = || {
                let found = record::file_digest(&path).ok();
                self.tables.get(*name).is_some_and(|ours| found.as_ref() == Some(ours))
            };
            let is_empty = path.metadata().is_ok_and(|it| it.is_file() && it.len() == 0);
            ensure!(
                path.symlink_metadata().is_err() || is_empty || is_ours(),
                "{} is not as fire wrote it, so it is not replaced; move it, or write to another folder",
                terminal::path(&path)
            );
        }
        Ok(())
    }

    /// The old tables go before the manifest changes, so that a kill leaves none that it disowns.
    pub fn write(
        layout: Layout,
        folder: &Path,
        made_from: &str,
        tables: Vec<(String, Vec<u8>)>,
    ) -> Result<()> {
        let digests = tables.iter().map(|(name, bytes)| (name.clone(), record::digest(bytes)));
        let (made_from, digests) = (made_from.into(), digests.collect());
        let manifest = Self { version: 1, layout: flag_value(&layout), made_from, tables: digests };
        let pending = tables.into_iter().map(|(name, bytes)| {
            let path = folder.join(name);
            create_folder(output::folder(&path))?;
            Pending::new(&path, || Ok(bytes))
        });
        let pending = pending.collect::<Result<Vec<_>>>()?;
        layout.tables().iter().rev().try_for_each(|name| output::remove(&folder.join(name)))?;
        output::write(&Self::path(folder), || Ok(serde_json::to_vec_pretty(&manifest)?))?;
        pending.into_iter().try_for_each(Pending::commit)
    }
}
