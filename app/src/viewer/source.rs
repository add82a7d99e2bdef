//! Something that is read from a file on another thread, and again whenever the file changes.

use super::watch::Watch;
use crate::terminal;
use anyhow::{Result, anyhow};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

type Work<T> = Box<dyn FnOnce() -> Result<T> + Send>;

pub struct Source<T> {
    /// The file that is wanted, which is not the one on show if it failed.
    file: Option<PathBuf>,
    /// The other files that it named when it last loaded.
    parts: Vec<PathBuf>,
    watch: Watch,
    running: Option<Receiver<Result<T>>>,
    /// Takes the place of what is running. One at a time keeps memory bounded.
    queued: Option<Work<T>>,
    /// Why the last attempt failed, until that is dismissed.
    pub error: Option<String>,
}

impl<T: Send + 'static> Source<T> {
    pub fn new(file: Option<PathBuf>, context: &egui::Context) -> Self {
        let mut watch = Watch::new(context);
        watch.follow(&file);
        Self { file, parts: Vec::new(), watch, running: None, queued: None, error: None }
    }

    pub fn file(&self) -> Option<&PathBuf> {
        self.file.as_ref()
    }

    pub fn set_file(&mut self, file: Option<PathBuf>) {
        (self.file, self.error) = (file, None);
        self.parts.clear();
    }

    pub fn set_parts(&mut self, parts: &[PathBuf]) {
        if self.parts != parts {
            self.parts = parts.to_vec();
            self.watch.follow(self.file.iter().chain(&self.parts));
        }
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    /// Whether the files should be read again.
    pub fn take_change(&self) -> bool {
        self.watch.take_change()
    }

    pub fn settles_in(&self) -> Duration {
        self.watch.settles_in()
    }

    /// The result of any earlier work is thrown away.
    pub fn start(&mut self, work: impl FnOnce() -> Result<T> + Send + 'static) {
        self.queued = Some(Box::new(work));
        self.run_queued();
    }

    /// The result of the latest work, if it comes within `patience`.
    pub fn take(&mut self, patience: Duration) -> Option<Result<T>> {
        let result = match self.running.as_ref()?.recv_timeout(patience) {
            Ok(result) => result,
            Err(RecvTimeoutError::Timeout) => return None,
            Err(RecvTimeoutError::Disconnected) => Err(anyhow!("the loading thread stopped")),
        };
        self.running = None;
        self.run_queued();
        self.running.is_none().then_some(result)
    }

    /// Keeps the error to be shown, and prints it unless it is the same as the last.
    pub fn fail(&mut self, error: &anyhow::Error) {
        let message = Some(terminal::escape(terminal::with_causes(error)));
        if self.error != message {
            terminal::error(error);
        }
        self.error = message;
        self.watch.follow_new_files();
    }

    fn run_queued(&mut self) {
        let Some(work) = self.queued.take_if(|_| self.running.is_none()) else { return };
        // Before reading, so that no change is missed, and afresh, as a folder may be a new one.
        self.watch.follow(self.file.iter().chain(&self.parts));
        let (sender, receiver) = channel();
        // A thread that cannot start drops the sender, which is reported like one that panics.
        _ = std::thread::Builder::new().name("load".into()).spawn(move || _ = sender.send(work()));
        self.running = Some(receiver);
    }
}
