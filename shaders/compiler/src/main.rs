//! Rewrites `shaders/spirv` from `shaders/wgsl`: `cargo run -p fire-shader-compiler`.

mod table;
mod translate;

use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, thread};

/// Contents by file name.
type Files = BTreeMap<String, Vec<u8>>;

fn main() -> Result<()> {
    let (files, output) = (compile_all()?, folder("spirv"));
    for entry in fs::read_dir(&output)? {
        fs::remove_file(entry?.path())?;
    }
    for (name, contents) in files {
        fs::write(output.join(&name), contents).context(name)?;
    }
    Ok(())
}

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(name)
}

/// A module for each program, and the index that `fire-shaders` includes.
fn compile_all() -> Result<Files> {
    let sources = folder("wgsl");
    let table = fs::read_to_string(sources.join("programs.txt")).context("programs.txt")?;
    let programs = table::parse(&table).context("programs.txt")?;
    let compile = || {
        let (mut files, mut index) = (Files::new(), String::new());
        for program @ table::Program { name, .. } in &programs {
            let words = translate::to_spirv(program, &sources)
                .with_context(|| format!("shader `{name}`"))?;
            let file = format!("{name}.spv");
            index += &format!("    ({name:?}, &Aligned(*include_bytes!({file:?}))),\n");
            files.insert(file, words.into_iter().flat_map(u32::to_le_bytes).collect());
        }
        let index = format!("// Written by fire-shader-compiler.\n&[\n{index}]\n");
        files.insert("index.in".to_owned(), index.into());
        Ok(files)
    };
    thread::scope(|scope| {
        // Unoptimised recursive descent needs far more than the default stack.
        let compiler = thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, compile)?;
        compiler.join().expect("the compiler panicked")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_modules_are_what_the_sources_compile_to() -> Result<()> {
        let (mut compiled, mut outdated) = (compile_all()?, Vec::new());
        for entry in fs::read_dir(folder("spirv"))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if compiled.remove(&name) != Some(fs::read(entry.path())?) {
                outdated.push(name);
            }
        }
        outdated.extend(compiled.into_keys());
        assert!(outdated.is_empty(), "run `cargo run -p fire-shader-compiler`: {outdated:?}");
        Ok(())
    }
}
