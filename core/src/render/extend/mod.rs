//! Your own shaders and passes. `docs/extending.md` is the manual.
//!
//! A [`MaterialShader`] changes a material's vertices and surface, in every pass that draws it.
//!
//! A [`Pass`] in a [`View`](crate::View) declares its work on a [`Graph`] in each frame. The graph
//! orders it, gives it memory and checks it, so a mistake is an [`Error`](crate::Error) from
//! `begin_frame`, and nothing that a shader does can harm the device.

mod binding;
mod call;
mod commands;
mod draw;
mod faults;
mod graph;
mod lasting;
mod pass;
mod resident;
mod scene;

#[cfg(feature = "runtime-shaders")]
pub use crate::user_shader::ShaderError;
pub use crate::user_shader::{MaterialShader, ProgramError, ShaderData, ShaderFile, ShaderTexture};
pub use call::{Call, ComputeProgram, DrawProgram, FullscreenProgram, Program};
pub use draw::{Blending, Draw};
pub use faults::ShaderFault;
pub use graph::{Buffer, Graph, Image};
pub use lasting::{Lasting, LastingBuffer, LastingImage, PassTexture};
pub use pass::{Pass, Point};

pub(super) use binding::MaterialBindings;
pub(super) use faults::FaultLog;
pub(super) use resident::Resident;
pub(super) use scene::UserPasses;

/// Declares a module for a file that `fire_shader_compiler::build` compiled in `build.rs`.
///
/// `include_shader!(fog)` is for `fog.wesl`. The module has a struct for the file's material or each program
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
