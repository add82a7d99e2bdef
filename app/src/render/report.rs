//! What a run says as it goes: a progress bar, lines of JSON, warnings and failures.

use super::RenderArgs;
use crate::warning::{self, Warning};
use crate::{model, terminal};
use anyhow::{Error, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use serde::Serialize;
use std::borrow::Cow;
use std::io::{IsTerminal, stdout};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

/// The model that a report is about.
#[derive(Clone)]
pub struct Subject {
    /// `None` for the built-in cube.
    pub file: Option<PathBuf>,
    pub warnings: Vec<Warning>,
}

impl Subject {
    pub fn new(file: Option<PathBuf>) -> Self {
        Self { file, warnings: Vec::new() }
    }

    /// Adds one of fire's own warnings, which come before the loader's.
    pub fn warn(&mut self, kind: &'static str, message: &str) {
        self.warnings.insert(0, Warning::new(kind, message));
    }

    fn name(&self) -> String {
        model::name(self.file.as_deref())
    }
}

pub enum Outcome {
    Rendered(Vec<PathBuf>),
    Skipped(Vec<PathBuf>),
    Failed(Error),
}

/// How each size and variant of one model ended. Its last holder reports it.
pub struct Outcomes {
    subject: Subject,
    each: Mutex<Vec<Option<Outcome>>>,
}

impl Outcomes {
    pub fn new(subject: Subject, each: Vec<Option<Outcome>>) -> Arc<Self> {
        Arc::new(Self { subject, each: Mutex::new(each) })
    }

    pub fn set(&self, index: usize, outcome: Outcome) {
        self.each.lock().unwrap_or_else(PoisonError::into_inner)[index] = Some(outcome);
    }

    pub fn release(self: Arc<Self>, reporter: &Reporter) {
        let Some(Self { subject, each }) = Arc::into_inner(self) else { return };
        let (mut all, mut is_rendered) = (Vec::new(), false);
        for outcome in
            each.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().flatten()
        {
            is_rendered |= matches!(outcome, Outcome::Rendered(_));
            match outcome {
                Outcome::Rendered(outputs) | Outcome::Skipped(outputs) => all.extend(outputs),
                Outcome::Failed(_) => return reporter.report(&subject, outcome),
            }
        }
        reporter
            .report(&subject, if is_rendered { Outcome::Rendered } else { Outcome::Skipped }(all));
    }
}

#[derive(Serialize)]
struct Line<'a> {
    input: Option<Cow<'a, str>>,
    status: &'static str,
    outputs: Vec<Cow<'a, str>>,
    warnings: &'a [Warning],
    error: Option<String>,
    #[serde(flatten)]
    exact: Option<ExactNames>,
}

/// For names that JSON cannot hold, since they are not Unicode.
#[derive(Serialize)]
struct ExactNames {
    input_percent_encoded: Option<String>,
    outputs_percent_encoded: Vec<String>,
}

impl ExactNames {
    fn if_needed(input: Option<&PathBuf>, outputs: &[PathBuf]) -> Option<Self> {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
        let encode = |path: &PathBuf| {
            percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED).to_string()
        };
        input.into_iter().chain(outputs).any(|path| path.to_str().is_none()).then(|| Self {
            input_percent_encoded: input.map(encode),
            outputs_percent_encoded: outputs.iter().map(encode).collect(),
        })
    }
}

#[derive(Default)]
struct Tally {
    rendered: usize,
    skipped: usize,
    failed: usize,
    /// What the command ends with.
    error: Option<Error>,
}

pub struct Reporter {
    is_batch: bool,
    prints_json: bool,
    /// Counts the models of a batch, or else the frames of a sequence.
    bar: ProgressBar,
    tally: Mutex<Tally>,
}

impl Reporter {
    pub fn new(args: &RenderArgs, is_batch: bool, models: usize) -> Self {
        let bar = if is_batch || args.sequence.is_wanted() {
            let template = "{wide_bar} {pos}/{len} {prefix}, {eta} left{msg}";
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            let unit = if is_batch { "models" } else { "frames" };
            // It hides itself unless standard error is a terminal.
            ProgressBar::new(models as u64).with_style(style).with_prefix(unit)
        } else {
            ProgressBar::hidden()
        };
        bar.tick();
        let prints_json = args.json || is_batch && !stdout().is_terminal();
        Self { is_batch, prints_json, bar, tally: Mutex::default() }
    }

    pub fn expect_frames(&self, count: usize) {
        if !self.is_batch {
            self.bar.set_length(count as u64);
        }
    }

    pub fn frame_written(&self) {
        self.bar.inc(u64::from(!self.is_batch));
    }

    pub fn warn(&self, subject: &Subject) {
        for warning in warning::summary(&subject.warnings) {
            self.bar.suspend(|| terminal::warn(format_args!("{}: {warning}", subject.name())));
        }
    }

    pub fn report(&self, subject: &Subject, outcome: Outcome) {
        let tally = &mut *self.tally.lock().unwrap_or_else(PoisonError::into_inner);
        let (status, count, outputs, error) = match outcome {
            Outcome::Rendered(outputs) => ("rendered", &mut tally.rendered, outputs, None),
            Outcome::Skipped(outputs) => ("skipped", &mut tally.skipped, outputs, None),
            Outcome::Failed(error) => ("failed", &mut tally.failed, Vec::new(), Some(error)),
        };
        *count += 1;
        // The loader's errors name the file already.
        let error = error.map(|error| match error.is::<fire_core::gltf::LoadError>() {
            false if subject.file.is_some() => error.context(subject.name()),
            _ => error,
        });
        if self.prints_json {
            let line = Line {
                input: subject.file.as_ref().map(|file| file.to_string_lossy()),
                status,
                outputs: outputs.iter().map(|path| path.to_string_lossy()).collect(),
                warnings: &subject.warnings,
                error: error.as_ref().map(terminal::with_causes),
                exact: ExactNames::if_needed(subject.file.as_ref(), &outputs),
            };
            let line = terminal::json(&line).expect("all of it is text");
            tally.error = tally.error.take().or(self.bar.suspend(|| terminal::print(line)).err());
        }
        match error {
            Some(error) if self.is_batch => {
                self.bar.suspend(|| terminal::error(&error));
                self.bar.set_message(format!(", {} failed", tally.failed));
            }
            Some(error) => tally.error = Some(error),
            None => {}
        }
        self.bar.inc(u64::from(self.is_batch));
    }

    /// Fails if any model did.
    pub fn finish(self) -> Result<()> {
        self.bar.finish_and_clear();
        let Tally { rendered, skipped, failed, error } =
            self.tally.into_inner().unwrap_or_else(PoisonError::into_inner);
        error.map_or(Ok(()), Err)?;
        let summary = format!("{rendered} rendered, {skipped} skipped, {failed} failed");
        ensure!(failed == 0, summary);
        if self.is_batch && !self.prints_json {
            terminal::print(summary)?;
        }
        Ok(())
    }
}
