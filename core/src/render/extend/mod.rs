//! Your own shaders and passes. `docs/extending.md` is the manual.
//!
//! A [`Pass`] in a [`View`](crate::View) declares its work on a [`Graph`] in each frame. The graph
//! orders it, gives it memory and checks it, so a mistake is an [`Error`](crate::Error) from
//! `begin_frame`, and nothing that a shader does can harm the device.

mod binding;
mod call;
mod commands;
mod data;
mod draw;
mod error;
mod faults;
mod file;
mod graph;
mod lasting;
mod pass;
#[cfg(feature = "runtime-shaders")]
mod reload;
mod resident;
mod scene;

pub use call::{Call, ComputeProgram, DrawProgram, FullscreenProgram, Program};
pub use data::ShaderData;
pub use draw::{Blending, Draw};
pub use error::{PassError, ShaderFault};
pub use file::ShaderFile;
pub use graph::{Buffer, Graph, Image};
pub use lasting::{Lasting, LastingBuffer, LastingImage, PassTexture};
pub use pass::{Pass, Point};
#[cfg(feature = "runtime-shaders")]
pub use reload::ShaderError;

pub(super) use faults::FaultLog;
pub(super) use resident::Resident;
pub(super) use scene::UserPasses;

/// Declares a module for a file that `fire_shader_compiler::build` compiled in `build.rs`.
///
/// `include_shader!(fog)` is for `fog.wesl`. The module has a struct for each of the file's programs
/// and for each struct that they share with Rust, and the [`ShaderFile`] itself as `FILE`.
#[macro_export]
macro_rules! include_shader {
    ($visibility:vis $name:ident) => {
        #[allow(dead_code, missing_docs, non_camel_case_types, non_snake_case, clippy::all)]
        $visibility mod $name {
            include!(concat!(env!("OUT_DIR"), "/fire-shaders/", stringify!($name), ".rs"));
        }
    };
}
