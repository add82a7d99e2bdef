//! fire's own shaders, whose SPIR-V and Rust side are kept in its repository.

use crate::{declarations, layout, with_deep_stack, write_modules, write_programs};
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// Contents by their path from the project's root.
pub(crate) type Files = BTreeMap<PathBuf, Vec<u8>>;

const SOURCES: &str = "shaders/wgsl";
/// Holds nothing but this program's output.
const MODULES: &str = "shaders/spirv";
const PROGRAMS: &str = "core/src/render/programs.rs";
pub(crate) const HEADER: &str =
    "// Written by fire-shader-compiler from `shaders/wgsl`. Do not edit.\n\n";

/// Compiles `shaders/wgsl`, and rewrites what is out of date.
pub fn update_stored_files() -> Result<()> {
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
    with_deep_stack(compile).context("the compiler panicked")?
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
