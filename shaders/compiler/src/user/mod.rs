//! Users' shaders: from a file to programs that cannot break a frame.
//!
//! | Step | In |
//! |---|---|
//! | Read the file and its imports | `sources`, `imports` |
//! | Find its programs | `passes`, `material`, `object_programs` |
//! | Link each with fire's modules, and remember where each line came from | `link`, `returns` |
//! | Refuse what a device might not survive | `limits`, `operands`, `barriers` |
//! | Add the loop budget and the guards on outputs | `guard`, `carry` |
//! | Reflect its inputs | `inputs` |
//! | Write SPIR-V | `stage` |
//! | Write the bytes that `fire-shaders` reads, and the Rust for `build.rs` | `encode`, `write_rust` |

mod barriers;
mod carry;
mod encode;
mod error;
mod guard;
mod imports;
mod inputs;
mod limits;
mod link;
mod material;
mod object_programs;
mod operands;
mod passes;
mod returns;
mod sources;
mod stage;
mod walk;
mod words;
mod write_rust;

pub(crate) use encode::encode;
pub use error::Error;
pub(crate) use object_programs::{draws_objects, takes_materials};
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
    Material { displaces: bool },
}

impl Kind {
    fn name(self) -> String {
        match self {
            Self::Material { .. } => "Material".to_owned(),
            other => format!("{other:?}"),
        }
    }
}

struct Program {
    name: String,
    kind: Kind,
    place: Place,
    inputs: Vec<Input>,
    parameter_bytes: u32,
    /// Each loop, in the order of the numbers that they report, which follow `first_site`.
    loops: Vec<Place>,
    first_site: u32,
    stages: Vec<Stage>,
    variants: Vec<Variant>,
}

/// The shaders of one pipeline.
struct Variant {
    /// Indices into the program's stages.
    stages: Vec<usize>,
    /// By binding of group 0, the name of what goes there, and its kind.
    group: Vec<(String, &'static str)>,
    /// In a material, one of fire's programs, and the indices of its variants that this stands in for.
    program: String,
    replaces: Vec<u32>,
}

/// Compiles a file while a program runs.
pub fn compile(path: &Path) -> Attempt {
    let (file, files) = compile_file(path);
    Attempt { bytes: file.map(|file| encode(&file)), files }
}

pub(crate) fn compile_file(path: &Path) -> (Result<CompiledFile>, Files) {
    let sources = Sources::new(path);
    let file = with_deep_stack(|| {
        let mut programs = passes::compile(&sources)?;
        programs.extend(material::compile(&sources)?);
        Ok(CompiledFile { programs })
    });
    let crashed = || Err(Error::in_file(path, "the shader compiler failed on this file"));
    (file.unwrap_or_else(crashed), sources.into_files())
}
