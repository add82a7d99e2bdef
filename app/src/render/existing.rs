//! What earlier runs left of a model's files, and which of it `--skip-existing` may keep.
//!
//! Resuming rests on one rule: every frame beside a record was made from what the record says. So a
//! run first removes the tables, then the frames that its record would not describe, and only then
//! writes the record. A kill between any two steps leaves the rule true.

use super::files::{Files, Series, is_written};
use super::layout::{self, Dataset};
use super::record::{Found, Recipe, Record};
use super::sharing::{Tie, Users};
use super::shots::MAX_FRAMES;
use super::side_file::SideFile;
use super::transforms::Leeway;
use super::{RenderArgs, ids, transforms};
use crate::{output, terminal};
use anyhow::{Result, bail, ensure};
use serde_json::Value;
use std::collections::HashSet;
use std::path::PathBuf;

/// The tables and records that are on disk.
pub struct Existing<'a> {
    files: &'a Files,
    transforms: Option<SideFile>,
    id_table: Option<SideFile>,
    /// For each series of a sequence.
    records: Vec<Found>,
}

/// The tables that this run would write.
pub struct Tables {
    pub transforms: Option<Vec<u8>>,
    pub id_table: Option<Vec<u8>>,
    /// Those of a layout other than fire's.
    pub dataset: Option<Dataset>,
}

/// What is left to do.
#[derive(Default)]
pub struct Remainder {
    /// The numbers of the frames to draw.
    pub frames: Vec<usize>,
    pub clearing: Clearing,
    /// Why frames that `--skip-existing` found are drawn anew.
    pub reason: Option<String>,
}

/// The steps before the first frame is written, in their order.
#[derive(Default)]
pub struct Clearing {
    pub outdated: Vec<PathBuf>,
    records: Vec<(PathBuf, Record)>,
}

impl Clearing {
    pub fn perform(&self) -> Result<()> {
        self.outdated.iter().try_for_each(|path| output::remove(path))?;
        self.records.iter().try_for_each(|(path, record)| record.write(path))
    }

    pub fn records(&self) -> impl Iterator<Item = &PathBuf> {
        self.records.iter().map(|(path, _)| path)
    }
}

impl<'a> Existing<'a> {
    pub fn read(files: &'a Files) -> Self {
        Self {
            files,
            transforms: files.transforms.clone().map(|it| SideFile::read(it, transforms::is_ours)),
            id_table: files.id_table().map(|it| SideFile::read(it, ids::is_ours)),
            records: files.series().filter_map(|it| it.record()).map(|it| Found::at(&it)).collect(),
        }
    }

    /// Whether a single picture is there with all that goes with it. It has no record.
    pub fn has_whole_still(&self) -> bool {
        !self.files.is_sequence()
            && self.transforms.iter().all(|camera| camera.json().is_some_and(Value::is_object))
            && self.id_table.iter().all(|table| table.json().is_some_and(ids::is_table))
            && self.has_all(1)
    }

    /// The length of a finished sequence from before there were records, if it is what the flags
    /// ask for as far as can be told without the model.
    pub fn unrecorded_frames(&self, args: &RenderArgs) -> Option<usize> {
        let listing = self.listing().filter(|_| self.files.is_sequence())?;
        let frames = transforms::frame_count(listing);
        let is_asked_for = args.sequence.turntable.is_none_or(|count| count as usize == frames)
            && args.sequence.views.is_none()
            && args.sequence.cameras.is_none()
            && transforms::has_size(listing, args.extent());
        (is_asked_for && self.is_finished_without_record()).then_some(frames)
    }

    /// Fails if writing the tables would replace what is not this sequence's own.
    pub fn check_replaceable(&self, tables: &Tables) -> Result<()> {
        self.tables().try_for_each(SideFile::check_replaceable)?;
        let rival = self.files.rival_ids().filter(|path| path.is_file());
        if let (Some(rival), Some(file), Some(ours)) = (rival, &self.id_table, &tables.id_table) {
            ensure!(
                file.json().is_none() || file.holds(&serde_json::from_slice(ours)?),
                "{} names the ids of {}, so it is not replaced; give --ids another name",
                terminal::path(&file.path),
                terminal::path(&rival)
            );
        }
        if let Some(path) = self.files.transforms.as_ref().filter(|_| self.files.is_sequence()) {
            let folder = output::folder(path);
            ensure!(
                !layout::has_splits(folder),
                "{} holds a dataset of the layout \"nerf\"; give each layout a folder of its own",
                terminal::path(folder)
            );
        }
        let (Some(file), Some(listing)) = (&self.transforms, self.listing()) else { return Ok(()) };
        let (theirs, ours) = (transforms::first_picture(listing), self.files.picture().frame(0));
        // A sequence may have a single frame, so its file's name counts too.
        let name = file.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_single = transforms::frame_count(listing) == 1;
        let is_same = theirs.file_stem() == ours.file_stem();
        ensure!(
            self.files.is_sequence() || is_single && (is_same || !name.starts_with("transforms")),
            "{} holds the cameras of a sequence; give --save-camera another name",
            terminal::path(&file.path)
        );
        ensure!(
            is_same || !self.files.is_sequence(),
            "{} holds the cameras of {theirs:?}; give each sequence a folder of its own",
            terminal::path(&file.path)
        );
        Ok(())
    }

    /// What is left of a sequence, or `None` if it is finished and to be skipped.
    pub fn remainder(
        &self,
        recipe: &Recipe<'_>,
        tables: &Tables,
        leeway: Leeway,
        skips: bool,
    ) -> Result<Option<Remainder>> {
        let count = recipe.shots.len();
        let parse = |json: &Option<Vec<u8>>| {
            json.as_deref().map(serde_json::from_slice::<Value>).transpose()
        };
        let (cameras, ids) =
            (parse(&tables.transforms)?.map(transforms::essentials), parse(&tables.id_table)?);
        let holds = |file: &Option<SideFile>, json: &Option<Value>| {
            file.as_ref().zip(json.as_ref()).is_none_or(|(file, json)| file.holds(json))
        };
        let has_tables = holds(&self.transforms, &cameras)
            && holds(&self.id_table, &ids)
            && tables.dataset.iter().all(Dataset::is_finished);
        if skips && self.is_finished_without_record() {
            // It is whole and agrees with its own table, however it was framed.
            let cameras = cameras
                .zip(self.listing())
                .map(|(ours, theirs)| transforms::framed_like(ours, theirs, leeway));
            ensure!(
                holds(&self.transforms, &cameras) && holds(&self.id_table, &ids),
                "the finished sequence there has other cameras or nodes than this run, and no record \
                 of what it was made from; leave out --skip-existing to replace it, or use another folder"
            );
            return Ok(None);
        }

        // An older fire, which knows no records, may have drawn over the frames.
        let is_contradicted = self.lists(self.files.picture())
            && !holds(&self.transforms, &cameras.map(transforms::without_paths));
        let mut left = Remainder::default();
        let (mut stale_frames, mut is_current) = (Vec::new(), true);
        let record_of = |series: Series<'_>| series.record().expect("a sequence has records");
        let home = output::folder(&record_of(self.files.picture())).to_owned();
        for (series, found) in self.files.series().zip(&self.records) {
            let (mut record, path) =
                (recipe.record(series.content, &series.frame(0)), record_of(series));
            let users = Users::of(series, (&path, found), &home, self.tie(series))?;
            let Some(reason) = why_outdated(found, &record, is_contradicted) else {
                record.used_by = users.recorded(true);
                if !matches!(found, Found::Record(old) if old.used_by == record.used_by) {
                    left.clearing.records.push((path, record));
                }
                continue;
            };
            is_current = false;
            let frames = series.any_frames(count.max(self.frames_of(series, found))).into_iter();
            let before = stale_frames.len();
            stale_frames.extend(frames.filter(|path| path.is_file()));
            if let Some(frame) = stale_frames.get(before) {
                if let (Found::OtherVersion(version), true) = (found, skips) {
                    bail!(
                        "{} is a record of version {version}, which this fire cannot read; use the \
                         fire that wrote it, or leave out --skip-existing to replace the sequence",
                        terminal::path(&path)
                    );
                }
                ensure!(
                    users.is_alone(),
                    "another dataset may use {}, so it is not replaced; give each sequence names of \
                     its own, or remove those frames",
                    terminal::path(frame)
                );
            }
            // A layout's names are common ones, which the user did not choose.
            if let Some(frame) = tables
                .dataset
                .as_ref()
                .and_then(|_| foreign(&stale_frames[before..], series, found))
            {
                bail!(
                    "fire has no record of writing {}, so it is not replaced; move it, or write to another folder",
                    terminal::path(frame)
                );
            }
            if skips && stale_frames.len() > before {
                left.reason = Some(reason);
            }
            record.used_by = users.recorded(false);
            left.clearing.records.push((path, record));
        }

        let is_kept =
            |frame| skips && is_current && self.files.frame(frame).all(|(_, it)| is_written(&it));
        left.frames = (0..count).filter(|&frame| !is_kept(frame)).collect();
        if left.frames.is_empty() && has_tables {
            return Ok(None);
        }
        if !is_current {
            left.clearing.outdated = self.table_paths().chain(stale_frames).collect();
        }
        Ok(Some(left))
    }

    fn tables(&self) -> impl Iterator<Item = &SideFile> {
        self.transforms.iter().chain(&self.id_table)
    }

    fn table_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.layout_tables().rev().chain(self.tables().map(|table| table.path.clone()))
    }

    fn listing(&self) -> Option<&Value> {
        self.transforms.as_ref()?.json()
    }

    /// Whether the `transforms.json` that is there speaks of this series.
    fn lists(&self, series: Series<'_>) -> bool {
        let lists = |file: &SideFile| {
            file.json().is_some_and(|json| transforms::lists(json, &file.path, series))
        };
        self.transforms.as_ref().is_some_and(lists)
    }

    fn tie(&self, series: Series<'_>) -> Tie {
        let is_begun = self.files.picture().frame(0).is_file();
        // A killed run of a fire that knew no records left nothing else to go by.
        let is_unrecorded = self.records.iter().all(|found| matches!(found, Found::Nothing));
        if self.lists(series) || is_begun && is_unrecorded && self.listing().is_none() {
            Tie::Certain
        } else if is_begun {
            Tie::Possible
        } else {
            Tie::None
        }
    }

    /// How many frames of the series an earlier run of fire is known to have meant.
    fn frames_of(&self, series: Series<'_>, found: &Found) -> usize {
        let recorded = if let Found::Record(record) = found { record.frames } else { 0 };
        let listed =
            self.listing().filter(|_| self.lists(series)).map_or(0, transforms::frame_count);
        recorded.max(listed).min(MAX_FRAMES as usize)
    }

    fn is_finished_without_record(&self) -> bool {
        self.records.iter().all(|found| matches!(found, Found::Nothing))
            && self.files.series().all(|series| self.lists(series))
            && self.listing().is_some_and(|listing| self.has_all(transforms::frame_count(listing)))
    }

    fn has_all(&self, frames: usize) -> bool {
        self.files.all(frames).iter().all(|path| is_written(path))
    }
}

/// The first of `frames` that no run of fire is known to have written.
fn foreign<'a>(frames: &'a [PathBuf], series: Series<'_>, found: &Found) -> Option<&'a PathBuf> {
    let own: HashSet<_> = match found {
        Found::Nothing => HashSet::new(),
        Found::Record(record) => series.recorded_frames(record).collect(),
        Found::Damaged | Found::OtherVersion(_) => return None,
    };
    frames.iter().find(|frame| !own.contains(*frame))
}

/// Why the frames beside `found` are not those that `wanted` describes, if they are not.
fn why_outdated(found: &Found, wanted: &Record, is_contradicted: bool) -> Option<String> {
    Some(match found {
        Found::Nothing => "there is no record of what they were made from".into(),
        Found::Damaged | Found::OtherVersion(_) => "their record cannot be read".into(),
        Found::Record(record) if !record.has_same_frames(wanted) => {
            format!("they differ from this run in: {}", wanted.differences(record))
        }
        Found::Record(_) if is_contradicted => "transforms.json gives them other cameras".into(),
        Found::Record(_) => return None,
    })
}
