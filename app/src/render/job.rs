//! One model's files on their way to the disk.

use super::existing::{Clearing, Tables};
use super::files::Files;
use super::report::{Outcome, Subject};
use crate::output::{self, Pending};
use crate::terminal;
use anyhow::{Error, Result, anyhow};
use fire_core::Picture;
use std::path::PathBuf;
use std::sync::OnceLock;

/// Shared by the model's frames. Its last holder finishes it.
pub struct Job {
    subject: Subject,
    pub files: Files,
    frames: usize,
    tables: Tables,
    clearing: Clearing,
    cleared: OnceLock<Result<(), String>>,
    failure: OnceLock<Error>,
}

impl Job {
    pub fn new(
        subject: Subject,
        files: Files,
        frames: usize,
        tables: Tables,
        clearing: Clearing,
    ) -> Self {
        let (cleared, failure) = (OnceLock::new(), OnceLock::new());
        Self { subject, files, frames, tables, clearing, cleared, failure }
    }

    /// Keeps the first failure.
    pub fn note(&self, result: Result<()>) {
        if let Err(error) = result {
            _ = self.failure.set(error);
        }
    }

    pub fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    pub fn write_frame(&self, frame: usize, picture: &Picture, jpeg_quality: u8) -> Result<()> {
        self.files.create_folder()?;
        let images = self
            .files
            .frame(frame)
            .map(|(content, path)| Pending::new(&path, || content.encode(picture, jpeg_quality)));
        // Nothing older goes until there is something to take its place.
        let mut pending = images.collect::<Result<Vec<_>>>()?;
        if self.is_sequence() {
            let clear = || self.clearing.perform().map_err(|error| terminal::with_causes(&error));
            self.cleared.get_or_init(clear).clone().map_err(|message| anyhow!(message))?;
        } else {
            for (path, json) in self.tables() {
                pending.insert(0, Pending::new(&path, || Ok(json))?);
            }
            // A still has no record. Its picture goes first and comes last, so that a kill cannot
            // leave the files of two runs looking like one whole set.
            if pending.len() > 1 {
                output::remove(&self.files.picture().frame(frame))?;
            }
        }
        pending.into_iter().try_for_each(Pending::commit)
    }

    /// Writes a sequence's tables, which come last so that they never speak of frames that are not
    /// there.
    pub fn finish(mut self) -> (Subject, Outcome) {
        let written = self.failure.take().map_or(Ok(()), Err).and_then(|()| {
            let mut tables = self.tables().filter(|_| self.is_sequence());
            tables.try_for_each(|(path, json)| output::write(&path, || Ok(json)))
        });
        let outputs = || Outcome::Rendered(self.files.all(self.frames));
        let outcome = written.map_or_else(Outcome::Failed, |()| outputs());
        (self.subject, outcome)
    }

    fn is_sequence(&self) -> bool {
        self.files.transforms.is_some()
    }

    fn tables(&self) -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
        let id_table = self.files.id_table().zip(self.tables.id_table.as_ref());
        let transforms = self.files.transforms.clone().zip(self.tables.transforms.as_ref());
        id_table
            .into_iter()
            .chain(transforms)
            .map(|(path, json)| (path, [json, &b"\n"[..]].concat()))
    }
}
