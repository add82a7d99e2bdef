//! The options of loading, and its two ways in.

use super::context::Context;
use super::folder::Folder;
use super::uri::{Resolver, read_error};
use super::{LoadError, LoadErrorKind, Result, assemble};
use crate::Model;
use crate::backend::DeviceKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How much one file may ask for. Each limit is checked before the memory is allocated.
///
/// The defaults are far above real files. A service that takes uploads should lower them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The size of the file, and of each that it names. 4 GiB by default.
    pub file_bytes: u64,
    /// The size of the JSON, data URIs included. 1 GiB by default.
    pub json_bytes: u64,
    /// The sum of all buffers, decoded vertices, texels and keyframes. 8 GiB by default.
    pub decoded_bytes: u64,
    /// The width and height of an image. 16,384 by default.
    pub image_size: u32,
    /// The vertices, indices or keys in one accessor. 2^28 by default.
    pub elements: u32,
    /// The length of each top-level array, the nodes with their GPU instances, and the primitives
    /// that they draw. 2^24 by default.
    pub items: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 4 << 30,
            json_bytes: 1 << 30,
            decoded_bytes: 8 << 30,
            image_size: 1 << 14,
            elements: 1 << 28,
            items: 1 << 24,
        }
    }
}

/// How far decoding has come, in images and meshes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many are decoded. It starts at 0 and rises by one.
    pub done: usize,
    /// How many there are.
    pub total: usize,
}

/// Loads glTF files with chosen options. One loader can serve many threads at once.
#[derive(Clone, Default)]
pub struct Loader {
    pub(super) limits: Limits,
    pub(super) threads: Option<usize>,
    pub(super) progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    pub(super) memory_shares: usize,
    pub(super) device: Option<DeviceKind>,
    strict: bool,
    confine: Option<PathBuf>,
}

impl Loader {
    /// A loader with the default limits that repairs small faults and uses every core.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the limits.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Whether a file that gives a warning is refused.
    #[must_use]
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Lets a model read the files in and below `folder`, in place of those in and below its own.
    /// The model must be in there too. Symbolic links count as what they lead to, and nobody else
    /// may change the folder during a load.
    #[must_use]
    pub fn confine(self, folder: impl Into<PathBuf>) -> Self {
        Self { confine: Some(folder.into()), ..self }
    }

    /// Lets a model take only one of `models` equal shares of the memory that the process has
    /// left, for a program that loads so many at once. By default a model may take all of it.
    #[must_use]
    pub fn memory_shares(self, models: usize) -> Self {
        Self { memory_shares: models, ..self }
    }

    /// The kind of device that a load leaves memory for. A discrete GPU takes the least, so name
    /// that to draw nothing. An integrated one, the default, holds a copy of the model in the
    /// machine's memory, and a software one also what it is rasterising.
    #[must_use]
    pub fn drawn_on(self, device: DeviceKind) -> Self {
        Self { device: Some(device), ..self }
    }

    /// How many threads share a load, the caller's included: 1 starts none. They are the load's
    /// own, never the frame [`Workers`](crate::Workers).
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Calls `report` as decoding starts and after each step of it, from any of the load's
    /// threads but never from two at once.
    #[must_use]
    pub fn progress(self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// Loads a `.gltf` or `.glb` file, whatever its name, and the files that it names. Those must
    /// be in or below its folder, unless [`Self::confine`] names another.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Model, LoadError> {
        let path = path.as_ref();
        self.run(path, |context| {
            let folder = Folder::around(path, self.confine.as_deref());
            let bytes = folder.read_model(context)?;
            let (named, files) = std::sync::mpsc::channel();
            let read = |relative: &str| {
                _ = named.send(path.with_file_name(relative));
                folder.read(relative, context)
            };
            let mut model = assemble::model(&bytes, &read, context)?;
            let data = Arc::get_mut(&mut model.0).expect("nothing shares a new model");
            data.files.extend(files.try_iter());
            data.files.sort();
            data.files.dedup();
            Ok(model)
        })
    }

    /// Loads a file from memory. `name` stands for it in errors.
    ///
    /// `resolver` returns the bytes of each file that the model names. It is given a relative
    /// path, percent-decoded and with forward slashes. Any `..` in it stays in the model's folder,
    /// or in the one given to [`Self::confine`], with `name` as the model's path. Symbolic links
    /// are the resolver's to judge.
    pub fn load_bytes(
        &self,
        name: impl AsRef<Path>,
        bytes: &[u8],
        resolver: impl Fn(&str) -> std::io::Result<Vec<u8>> + Sync,
    ) -> Result<Model, LoadError> {
        self.run(name.as_ref(), |context| {
            context.admit_file(bytes.len() as u64)?;
            let folder = Folder::around(name.as_ref(), self.confine.as_deref());
            let resolver: &Resolver<'_> = &|relative| {
                folder.check_spelling(relative)?;
                let bytes = resolver(relative).map_err(|error| read_error(&error))?;
                context.admit_file(bytes.len() as u64)?;
                Ok(bytes)
            };
            assemble::model(bytes, resolver, context)
        })
    }

    fn run(&self, file: &Path, load: impl FnOnce(&Context<'_>) -> Result<Model>) -> Result<Model> {
        let checked = load(&Context::new(self)).and_then(|model| match model.warnings() {
            [first, ..] if self.strict => {
                let message = format_args!("{} (refused, as loading is strict)", first.message());
                Err(LoadError::new(LoadErrorKind::Strict(first.kind()), first.place(), message))
            }
            _ => Ok(model),
        });
        checked.map_err(|error| error.in_file(file))
    }
}

impl std::fmt::Debug for Loader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Loader")
            .field("limits", &self.limits)
            .field("strict", &self.strict)
            .field("confine", &self.confine)
            .field("memory_shares", &self.memory_shares)
            .field("device", &self.device)
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}
