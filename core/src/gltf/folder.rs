//! Reads a model's files, and keeps it from reaching any outside its folder.

use super::context::{Context, allocate};
use super::error::fault;
use super::uri::read_error;
use super::{LoadError, LoadErrorKind, Result};
use std::ffi::OsStr;
use std::io::{self, Read as _};
use std::path::{Component, Path, PathBuf};

/// Where a model's files are, and where they may be.
pub(super) struct Folder<'a> {
    model: &'a Path,
    /// What the model's paths are relative to.
    base: PathBuf,
    /// Takes the place of `base` as the folder that no path may leave.
    confine: Option<&'a Path>,
}

impl<'a> Folder<'a> {
    pub(super) fn around(model: &'a Path, confine: Option<&'a Path>) -> Self {
        Self { model, base: Path::new(".").join(model.parent().unwrap_or(model)), confine }
    }

    /// The caller chose the model, so it may be a link to anywhere unless loading is confined.
    pub(super) fn read_model(&self, context: &Context<'_>) -> Result<Vec<u8>> {
        if self.confine.is_some() {
            self.check_inside(self.model, &self.root()?)?;
        }
        read_file(self.model, context)
    }

    /// Each step of the path must stay inside, or a path that leaves and comes back would tell
    /// which folders exist outside.
    pub(super) fn read(&self, relative: &str, context: &Context<'_>) -> Result<Vec<u8>> {
        let (mut path, root) = (self.base.clone(), self.root()?);
        self.check_inside(&path, &root)?;
        for part in Path::new(relative).components() {
            path = entry_of(&path, part.as_os_str()).map_err(|error| read_error(&error))?;
            self.check_inside(&path, &root)?;
        }
        read_file(&path, context)
    }

    /// For files that are not on a disk, where only a path's spelling can be judged.
    pub(super) fn check_spelling(&self, relative: &str) -> Result<()> {
        let relative = Path::new(relative);
        let absolute = |path: &Path| resolve_dots(&std::path::absolute(path).ok()?);
        let is_confined = |root: &Path| {
            let root = absolute(&Path::new(".").join(root))?;
            Some(absolute(&self.base.join(relative))?.starts_with(root))
        };
        if resolve_dots(relative).is_some() || self.confine.and_then(is_confined) == Some(true) {
            return Ok(());
        }
        Err(self.refusal("the file is outside"))
    }

    /// Canonical.
    fn root(&self) -> Result<PathBuf> {
        let root = self.confine.unwrap_or(&self.base);
        root.canonicalize().map_err(|error| {
            let message = format_args!("cannot confine loading to {}: {error}", root.display());
            fault(LoadErrorKind::Io(error.kind()), message)
        })
    }

    /// A path that does not exist is judged by as much of it as does, so that the answer never
    /// tells what exists outside.
    fn check_inside(&self, path: &Path, root: &Path) -> Result<()> {
        let path = Path::new(".").join(path);
        let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok());
        match existing.and_then(|part| part.canonicalize().ok()) {
            Some(real) if real.starts_with(root) => Ok(()),
            _ if path.is_symlink() => Err(self.refusal("a symbolic link leads nowhere, or out of")),
            _ => Err(self.refusal("the file is outside")),
        }
    }

    fn refusal(&self, cause: &str) -> LoadError {
        let root = match self.confine {
            Some(root) => format!("{}, which loading is confined to", root.display()),
            None => "the model's folder".to_owned(),
        };
        let message = format_args!(
            "{cause} {root}; to allow it, give `--confine DIR` (`Loader::confine` in code) a \
             folder that holds the model and all its files"
        );
        fault(LoadErrorKind::ForbiddenUri, message)
    }
}

/// `path` without `.` and `..`, or `None` if it climbs above its start.
fn resolve_dots(path: &Path) -> Option<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => resolved.pop().then_some(())?,
            _ => resolved.push(part),
        }
    }
    Some(resolved)
}

fn read_file(path: &Path, context: &Context<'_>) -> Result<Vec<u8>> {
    // Asked before opening, since opening a pipe would wait for a writer.
    let metadata = path.metadata().map_err(|error| read_error(&error))?;
    if !metadata.is_file() {
        let (kind, message) = match metadata.is_dir() {
            true => (io::ErrorKind::IsADirectory, "this is a folder, not a file"),
            false => (io::ErrorKind::InvalidInput, "this is not a regular file"),
        };
        return Err(fault(LoadErrorKind::Io(kind), message));
    }
    context.admit_file(metadata.len())?;
    let mut bytes = allocate(metadata.len().try_into().unwrap_or(usize::MAX))?;
    let file = std::fs::File::open(path);
    let read = file.and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes));
    read.map_err(|error| read_error(&error))?;
    Ok(bytes)
}

/// Models made on Windows and macOS often name their files in another case, which is accepted
/// where only one file can be meant.
fn entry_of(folder: &Path, name: &OsStr) -> io::Result<PathBuf> {
    let exact = folder.join(name);
    let Err(error) = exact.symlink_metadata() else { return Ok(exact) };
    let lowercase = |name: &OsStr| name.to_string_lossy().to_lowercase();
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut matches = entries.filter(|entry| lowercase(&entry.file_name()) == lowercase(name));
    matches.next().filter(|_| matches.next().is_none()).map(|entry| entry.path()).ok_or(error)
}
