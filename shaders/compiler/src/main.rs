//! Compiles `shaders/wgsl`, and rewrites the stored SPIR-V and the Rust side of each program:
//! `cargo run -p fire-shader-compiler`.

mod declarations;
mod layout;
mod link;
mod reflect;
mod sample_mask;
mod specialization;
mod spirv;
mod write_modules;
mod write_programs;

use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, thread};

/// Contents by their path from the project's root.
type Files = BTreeMap<PathBuf, Vec<u8>>;

const SOURCES: &str = "shaders/wgsl";
/// Holds nothing but this program's output.
const MODULES: &str = "shaders/spirv";
const PROGRAMS: &str = "core/src/render/programs.rs";
const HEADER: &str = "// Written by fire-shader-compiler from `shaders/wgsl`. Do not edit.\n\n";

fn main() -> Result<()> {
    let files = compile_all()?;
    for path in outdated(&files)? {
        match files.get(&path) {
            Some(contents) => fs::write(root().join(&path), contents),
            None => fs::remove_file(root().join(&path)),
        }
        .with_context(|| path.display().to_string())?;
    }
    Ok(())
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn compile_all() -> Result<Files> {
    let compile = || {
        let sources = declarations::read(&root().join(SOURCES))?;
        let library = layout::Library::new(&root().join(SOURCES), &sources)?;
        let mut files = write_modules::write(&library, Path::new(MODULES));
        files.insert(PROGRAMS.into(), write_programs::write(&library)?.into());
        Ok(files)
    };
    thread::scope(|scope| {
        // Unoptimised recursive descent needs far more than the default stack.
        let compiler = thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, compile)?;
        compiler.join().expect("the compiler panicked")
    })
}

/// The stored files that differ from `files`, are missing, or are no longer made.
fn outdated(files: &Files) -> Result<Vec<PathBuf>> {
    let differs = |path: &&PathBuf| fs::read(root().join(path)).ok().as_ref() != files.get(*path);
    let mut paths: Vec<_> = files.keys().filter(differs).cloned().collect();
    for entry in fs::read_dir(root().join(MODULES))? {
        let path = Path::new(MODULES).join(entry?.file_name());
        paths.extend((!files.contains_key(&path)).then_some(path));
    }
    Ok(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_files_are_what_the_sources_compile_to() -> Result<()> {
        let outdated = outdated(&compile_all()?)?;
        assert!(outdated.is_empty(), "run `cargo run -p fire-shader-compiler`: {outdated:?}");
        Ok(())
    }
}
