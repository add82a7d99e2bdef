//! The files of one model in one size and variant, on their way to the disk.

use super::encode::Encoder;
use super::existing::{Clearing, Tables};
use super::files::{Files, create_folder};
use super::frame::Frame;
use super::layout::Dataset;
use super::report::{Outcome, Outcomes};
use super::shots::Shot;
use crate::output::{self, Pending};
use crate::terminal;
use anyhow::{Error, Result, anyhow};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// What a job writes.
pub struct Work {
    pub files: Files,
    pub shots: Vec<Shot>,
    pub encoder: Encoder,
    pub tables: Tables,
    pub clearing: Clearing,
}

/// Shared by its frames. Its last holder finishes it.
pub struct Job {
    pub work: Work,
    /// Where it says how it ended.
    outcomes: (Arc<Outcomes>, usize),
    cleared: OnceLock<Result<(), String>>,
    probes: OnceLock<Vec<(usize, Frame)>>,
    failure: OnceLock<Error>,
}

impl Job {
    pub fn new(work: Work, outcomes: (Arc<Outcomes>, usize)) -> Self {
        let (cleared, probes, failure) = Default::default();
        Self { work, outcomes, cleared, probes, failure }
    }

    pub fn dataset(&self) -> Option<&Dataset> {
        self.work.tables.dataset.as_ref()
    }

    /// For the dataset's point cloud.
    pub fn keep_probes(&self, probes: Vec<(usize, Frame)>) {
        _ = self.probes.set(probes);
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

    pub fn write_frame(&self, number: usize, frame: &Frame) -> Result<()> {
        let Work { files, shots, encoder, clearing, .. } = &self.work;
        let images = files.frame(number).map(|(content, path)| {
            create_folder(output::folder(&path))?;
            Pending::new(&path, || encoder.encode(content, frame, shots[number].camera.rotation()))
        });
        // Nothing older goes until there is something to take its place.
        let mut pending = images.collect::<Result<Vec<_>>>()?;
        if files.is_sequence() {
            let clear = || clearing.perform().map_err(|error| terminal::with_causes(&error));
            self.cleared.get_or_init(clear).clone().map_err(|message| anyhow!(message))?;
        } else {
            for (path, json) in self.tables() {
                create_folder(output::folder(&path))?;
                pending.insert(0, Pending::new(&path, || Ok(json))?);
            }
            // A still has no record. Its picture goes first and comes last, so that a kill cannot
            // leave the files of two runs looking like one whole set.
            if pending.len() > 1 {
                output::remove(&files.picture().frame(number))?;
            }
        }
        pending.into_iter().try_for_each(Pending::commit)
    }

    /// Writes a sequence's tables, which come last so that they never speak of frames that are not
    /// there.
    pub fn finish(mut self) -> Arc<Outcomes> {
        let written = self.failure.take().map_or(Ok(()), Err).and_then(|()| {
            let mut tables = self.tables().filter(|_| self.work.files.is_sequence());
            tables.try_for_each(|(path, json)| output::write(&path, || Ok(json)))?;
            let dataset = self.dataset().zip(self.probes.get());
            dataset.map_or(Ok(()), |(dataset, probes)| dataset.write(probes))
        });
        let outputs = || Outcome::Rendered(self.work.files.all(self.work.shots.len()));
        let (outcomes, index) = self.outcomes;
        outcomes.set(index, written.map_or_else(Outcome::Failed, |()| outputs()));
        outcomes
    }

    fn tables(&self) -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
        let Work { files, tables, .. } = &self.work;
        let id_table = files.id_table().zip(tables.id_table.clone());
        id_table.into_iter().chain(files.transforms.clone().zip(tables.transforms.clone()))
    }
}
