//! Why a file was refused.

use crate::WarningKind;
use crate::content::printable;
use std::fmt;
use std::path::{Path, PathBuf};

/// Something that is often mistaken for a glTF 2.0 file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ForeignFormat {
    /// A file of no bytes, or only white space.
    Empty,
    /// glTF 1.0, as text or binary.
    Gltf1,
    /// Wavefront OBJ.
    Obj,
    /// Autodesk FBX, as text or binary.
    Fbx,
    /// Stanford PLY.
    Ply,
    /// STL, as text.
    Stl,
    /// Universal Scene Description.
    Usd,
    /// A Blender project.
    Blender,
    /// A ZIP archive.
    Zip,
    /// A gzip stream.
    Gzip,
    /// The placeholder that Git LFS leaves for a file that it has not fetched.
    GitLfsPointer,
    /// HTML or XML, such as a saved web page or a COLLADA file.
    Markup,
    /// Nothing that the loader recognises.
    Unknown,
}

/// The cause of a [`LoadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// The file, or a buffer that it names, cannot be read or is not a regular file.
    Io(std::io::ErrorKind),
    /// The file is something else.
    NotGltf(ForeignFormat),
    /// The file needs a version of glTF other than 2.0.
    UnsupportedVersion,
    /// The file requires an extension that is unknown, or whose cargo feature is off.
    UnsupportedExtension,
    /// The GLB container is damaged or cut short.
    Container,
    /// The JSON is not well formed.
    Syntax,
    /// A property is missing, or has a type or value that glTF does not allow.
    Schema,
    /// An index names something that does not exist.
    Reference,
    /// Data lies outside its buffer or view, or an index names no vertex or joint.
    OutOfRange,
    /// A node has two parents, or is its own ancestor.
    Hierarchy,
    /// A URI is malformed.
    InvalidUri,
    /// A URI is absolute or a URL, or leads out of the model's folder, or the one that loading is
    /// confined to.
    ForbiddenUri,
    /// Binary data cannot be decoded, or holds values that cannot be used.
    InvalidData,
    /// The file is past one of the [`Limits`](super::Limits).
    Limit,
    /// The process cannot have the memory that loading, placing and drawing the file take.
    OutOfMemory,
    /// Loading is strict, and the file gives this warning.
    Strict(WarningKind),
}

/// Why a file was refused, and where in it. Control characters in its text are escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    file: PathBuf,
    place: String,
    kind: LoadErrorKind,
    message: String,
}

impl LoadError {
    #[cold]
    pub(super) fn new(
        kind: LoadErrorKind,
        place: impl fmt::Display,
        message: impl fmt::Display,
    ) -> Self {
        let (place, message) = (printable(place), printable(message));
        Self(Box::new(Details { file: PathBuf::new(), place, kind, message }))
    }

    /// Gives a place to an error that has none yet.
    pub(super) fn at(mut self, place: impl fmt::Display) -> Self {
        if self.0.place.is_empty() {
            self.0.place = printable(place);
        }
        self
    }

    pub(super) fn in_file(mut self, file: &Path) -> Self {
        self.0.file = file.to_owned();
        self
    }

    /// The path or name that was given to the loader.
    pub fn file(&self) -> &Path {
        &self.0.file
    }

    /// Where in the file, as a JSON pointer such as `/accessors/3`. Empty for the file as a whole.
    pub fn place(&self) -> &str {
        &self.0.place
    }

    /// The cause.
    pub fn kind(&self) -> LoadErrorKind {
        self.0.kind
    }

    /// The cause in detail, for people to read.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { file, place, message, .. } = &*self.0;
        let separator = if place.is_empty() { "" } else { ": " };
        write!(f, "{}: {place}{separator}{message}", printable(file.display()))
    }
}

impl std::error::Error for LoadError {}

/// An error whose place a caller further up adds with [`LoadError::at`].
pub(super) fn fault(kind: LoadErrorKind, message: impl fmt::Display) -> LoadError {
    LoadError::new(kind, "", message)
}
