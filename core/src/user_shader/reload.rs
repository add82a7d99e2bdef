//! Compiling a shader file while the program runs, and again when it changes.

// The bytes come straight from the compiler, which is all that the two calls below ask.
#![allow(unsafe_code)]

use super::ShaderFile;
use super::file::Programs;
use fire_shader_compiler::{Attempt, compile};
use fire_shaders::user::{Input, InputKind, ProgramKind};
use std::path::{Path, PathBuf};
use std::sync::{MutexGuard, PoisonError};

/// Why a shader file could not be compiled or reloaded. It prints as `file:line:column: message`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ShaderError {
    message: String,
    file: PathBuf,
    line: Option<u32>,
}

impl ShaderError {
    /// The file at fault, which may be one that the shader imports.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// From 1, unless the file as a whole is at fault.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    fn new(error: fire_shader_compiler::Error) -> Self {
        Self { message: error.to_string(), file: error.file().to_owned(), line: error.line() }
    }
}

/// What the compiler last read and made.
pub(super) struct Watched {
    /// Empty until it has run in this process.
    files: Vec<(PathBuf, Option<String>)>,
    /// Empty until a reload has succeeded.
    bytes: Vec<u8>,
}

impl Watched {
    pub(super) const fn new() -> Self {
        Self { files: Vec::new(), bytes: Vec::new() }
    }

    fn is_current(&self) -> bool {
        // Only a regular file is sure to end.
        let read = |path: &Path| path.is_file().then(|| std::fs::read_to_string(path).ok())?;
        !self.files.is_empty() && self.files.iter().all(|(path, text)| read(path) == *text)
    }
}

impl ShaderFile {
    /// Compiles a file and its imports. The result is never freed, so load a file once, and
    /// [`reload`](Self::reload) it afterwards.
    pub fn load(path: impl AsRef<Path>) -> Result<&'static Self, ShaderError> {
        let Attempt { bytes, files } = compile(path.as_ref());
        let (path, bytes) = (path.as_ref().to_string_lossy(), bytes.map_err(ShaderError::new)?);
        // SAFETY: the compiler has just written them.
        let file = unsafe { Self::from_compiled(path.into_owned().leak(), bytes.leak()) };
        file.watched().files = files;
        Ok(Box::leak(Box::new(file)))
    }

    /// Compiles the file again if it or an import has changed, and returns whether later frames
    /// will run other code. It only reads the files if they have not, so call it as often as you like.
    ///
    /// After a failure the old code stays, and the error is not repeated until the next change. The
    /// new code must have the old programs, and they may need no input that they did not at first.
    pub fn reload(&self) -> Result<bool, ShaderError> {
        let mut watched = self.watched();
        if watched.is_current() {
            return Ok(false);
        }
        let path = watched.files.first().map_or(Path::new(self.path), |(root, _)| root).to_owned();
        let Attempt { bytes, files } = compile(&path);
        watched.files = files;
        let bytes = bytes.map_err(ShaderError::new)?;
        if bytes == if watched.bytes.is_empty() { self.bytes } else { &watched.bytes } {
            return Ok(false);
        }
        // SAFETY: the compiler has just written them.
        let new = unsafe { fire_shaders::decode(&bytes) };
        let checked = new.zip(self.first()).ok_or("it is for another version of fire".to_owned());
        checked.and_then(|(new, first)| check_interface(new, first)).map_err(|fault| {
            let message = format!("{}: {fault}; restart the program to use it", path.display());
            ShaderError { message, file: path, line: None }
        })?;
        *self.reloaded.write().unwrap_or_else(PoisonError::into_inner) = new;
        watched.bytes = bytes;
        Ok(true)
    }

    /// The files that the compiler last read while the program ran: the file itself, then its imports.
    pub fn sources(&self) -> Vec<PathBuf> {
        let watched = self.watched();
        watched.files.iter().filter(|(_, text)| text.is_some()).map(|it| it.0.clone()).collect()
    }

    fn watched(&self) -> MutexGuard<'_, Watched> {
        self.watched.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether all calls that suit the `first` programs suit the `new` ones.
fn check_interface(new: Programs, first: Programs) -> Result<(), String> {
    let serves = |old: &Input, new: &Input| {
        let is_only_read = (old.kind, new.kind) == (InputKind::WrittenBuffer, InputKind::Buffer);
        (old.name, old.layout) == (new.name, new.layout)
            && (old.kind == new.kind || is_only_read)
            && (old.kind == InputKind::Parameter || new.bytes <= old.bytes)
    };
    first.iter().try_for_each(|old| {
        let same = new.iter().find(|it| (it.name, it.kind) == (old.name, old.kind));
        let same = same.ok_or_else(|| format!("the program `{}` is gone", old.name))?;
        // Materials' parameters lie on the device already, and the scene's bind groups are made.
        if old.kind == ProgramKind::Material && same.inputs != old.inputs {
            return Err("the material's inputs have changed".to_owned());
        }
        match same.inputs.iter().find(|new| !old.inputs.iter().any(|old| serves(old, new))) {
            Some(input) => Err(format!("`{}` of `{}` is new or has changed", input.name, old.name)),
            None => Ok(()),
        }
    })
}
