//! Compiles your shaders for the fire renderer. Make it a build dependency, and call [`build`] in
//! `build.rs`:
//!
//! ```no_run
//! fire_shader_compiler::build("shaders");
//! ```
//!
//! `fire_core::include_shader!` then brings in a file's code, with a struct for each of its programs.
//! fire's `docs/extending.md` is the manual.

#![forbid(unsafe_code)]

mod declarations;
mod instructions;
mod layout;
mod link;
mod reflect;
mod sample_mask;
mod specialization;
mod spirv;
mod stored;
mod user;
mod workgroup;
mod write_modules;
mod write_programs;

#[doc(hidden)]
pub use stored::update_stored_files;
#[doc(hidden)]
pub use user::{Attempt, Error, compile};

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::{env, fs, process, thread};

/// Compiles each `.wesl` and `.wgsl` file in `folder`, and has cargo do so again when that changes.
///
/// If a shader is wrong, this prints its file and line and ends the build script with a failure.
pub fn build(folder: impl AsRef<Path>) {
    if let Err(error) = build_folder(folder.as_ref()) {
        format!("{error:#}").lines().for_each(|line| println!("cargo::error={line}"));
        process::exit(1);
    }
}

fn build_folder(folder: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let out = PathBuf::from(env::var_os("OUT_DIR").context("call `build` from build.rs")?);
    let out = out.join("fire-shaders");
    // What a deleted shader left behind must not go on compiling.
    _ = fs::remove_dir_all(&out);
    fs::create_dir_all(&out)?;
    let entries = fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()));
    let mut paths = entries?.map(|it| Ok(it?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|it| it.extension().is_some_and(|it| it == "wesl" || it == "wgsl"));
    paths.sort();
    for path in paths {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().replace('-', "_");
        if name.starts_with('.') {
            continue;
        }
        let file = user::compile_file(&path).0?;
        let rust = user::write_rust(&file, &name, &std::path::absolute(&path)?)?;
        fs::write(out.join(format!("{name}.bin")), user::encode(&file))?;
        fs::write(out.join(format!("{name}.rs")), rust)?;
    }
    Ok(())
}

/// Unoptimised recursive descent needs far more than the default stack. `None` if `work` panics.
fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    thread::scope(|scope| {
        thread::Builder::new().stack_size(128 << 20).spawn_scoped(scope, work).ok()?.join().ok()
    })
}
