//! Noticing that files have changed on disk.
//!
//! Programs save by writing in place, by renaming another file over the old one, or by making the
//! whole folder again. So folders are watched, and their events are filtered by path.

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long files must be left alone to count as written.
const SETTLING: Duration = Duration::from_millis(150);

pub struct Watch {
    state: Arc<Mutex<State>>,
    watcher: Option<RecommendedWatcher>,
    context: egui::Context,
}

#[derive(Default)]
struct State {
    files: BTreeSet<PathBuf>,
    wants_new_files: bool,
    changed_at: Option<Instant>,
}

impl State {
    /// Returns whether the event is a change.
    fn hear(&mut self, event: &Event) -> bool {
        let is_new =
            matches!(event.kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)));
        if self.wants_new_files && is_new {
            self.files.extend(event.paths.iter().cloned());
        }
        let concerns = |path: &PathBuf| self.files.iter().any(|file| file.starts_with(path));
        let changed = event.need_rescan() || event.paths.iter().any(concerns);
        if changed {
            self.changed_at = Some(Instant::now());
        }
        changed
    }
}

impl Watch {
    /// `context` is asked for a frame whenever a file changes.
    pub fn new(context: &egui::Context) -> Self {
        Self { state: Arc::default(), watcher: None, context: context.clone() }
    }

    /// Watches these files from now on, which need not exist.
    pub fn follow<'a>(&mut self, files: impl IntoIterator<Item = &'a PathBuf>) {
        // A link may be replaced, and so may what it leads to.
        let names = |file: &PathBuf| [resolve_folders(file), file.canonicalize().ok()];
        let files: BTreeSet<_> = files.into_iter().flat_map(names).flatten().collect();
        let folder = |file: &PathBuf| existing_folder(file).map(Path::to_owned);
        let folders: BTreeSet<_> = files.iter().filter_map(folder).collect();
        let mut state = lock(&self.state);
        (state.files, state.wants_new_files) = (files, false);
        drop(state);
        // The old watcher goes only once the new one listens.
        self.watcher = self.listen(&folders);
    }

    /// Also watches whatever appears beside the files: a file that failed may name new ones.
    pub fn follow_new_files(&self) {
        lock(&self.state).wants_new_files = true;
    }

    /// Whether the files have changed and settled since this last said so.
    pub fn take_change(&self) -> bool {
        lock(&self.state).changed_at.take_if(|at| at.elapsed() >= SETTLING).is_some()
    }

    /// How long until [`Self::take_change`] says yes, if nothing else changes.
    pub fn settles_in(&self) -> Duration {
        let changed_at = lock(&self.state).changed_at;
        changed_at.map_or(Duration::MAX, |at| SETTLING.saturating_sub(at.elapsed()))
    }

    fn listen(&self, folders: &BTreeSet<PathBuf>) -> Option<RecommendedWatcher> {
        folders.first()?;
        let (state, context) = (self.state.clone(), self.context.clone());
        let hear = move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| lock(&state).hear(&event)) {
                context.request_repaint();
            }
        };
        let warn = |error: &notify::Error| {
            log::warn!("changes on disk may be missed, so press R to reload: {error}");
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(hear, config).inspect_err(warn).ok()?;
        for folder in folders {
            _ = watcher.watch(folder, RecursiveMode::NonRecursive).inspect_err(warn);
        }
        Some(watcher)
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

fn existing_folder(file: &Path) -> Option<&Path> {
    file.ancestors().skip(1).find(|folder| folder.is_dir())
}

/// The path that an event about `file` will have.
fn resolve_folders(file: &Path) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok()?;
    let folder = existing_folder(&file)?;
    Some(folder.canonicalize().ok()?.join(file.strip_prefix(folder).ok()?))
}
