//! Users' shaders: from a file to programs that cannot break a frame.
//!
//! | Step | In |
//! |---|---|
//! | Read the file and its imports | `sources` |
//! | Find its programs | `passes` |
//! | Link each with fire's modules, and remember where each line came from | `link` |
//! | Refuse what a device might not survive | `limits`, `barriers` |
//! | Add the loop budget and the guards on outputs | `guard` |
//! | Reflect its inputs | `inputs` |
//! | Write the bytes that `fire-shaders` reads, and the Rust for `build.rs` | `encode`, `write_rust` |

mod barriers;
mod encode;
mod error;
mod guard;
mod inputs;
mod limits;
mod link;
mod passes;
mod sources;
mod stage;
mod walk;
mod words;
mod write_rust;

pub(crate) use encode::encode;
pub use error::Error;
pub(crate) use write_rust::write_rust;

use crate::with_deep_stack;
use error::Place;
use inputs::Input;
use sources::Sources;
use stage::Stage;
use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Error>;

/// What came of compiling a file.
#[derive(Debug)]
pub struct Attempt {
    /// What `fire-shaders` decodes.
    pub bytes: Result<Vec<u8>>,
    /// Each file that was looked for, with what it held.
    pub files: Files,
}

type Files = Vec<(PathBuf, Option<String>)>;

pub(crate) struct CompiledFile {
    programs: Vec<Program>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Compute,
    Fullscreen,
    Draw,
}

struct Program {
    name: String,
    kind: Kind,
    place: Place,
    inputs: Vec<Input>,
    parameter_bytes: u32,
    /// Each loop, in the order of the numbers that they report, which start at 1.
    loops: Vec<Place>,
    stages: Vec<Stage>,
    variants: Vec<Variant>,
}

/// The shaders of one pipeline.
struct Variant {
    /// Indices into the program's stages.
    stages: Vec<usize>,
    /// By binding of group 0, the name of what goes there, and its kind.
    group: Vec<(String, &'static str)>,
}

/// Compiles a file while a program runs.
pub fn compile(path: &Path) -> Attempt {
    let (file, files) = compile_file(path);
    Attempt { bytes: file.map(|file| encode(&file)), files }
}

pub(crate) fn compile_file(path: &Path) -> (Result<CompiledFile>, Files) {
    let sources = Sources::new(path);
    let file = with_deep_stack(|| Ok(CompiledFile { programs: passes::compile(&sources)? }));
    let crashed = || Err(Error::in_file(path, "the shader compiler failed on this file"));
    (file.unwrap_or_else(crashed), sources.into_files())
}
