//! Generates the demo content.

mod artwork;
mod container;
mod cube;

use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=generator");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    fs::write(out.join("cube.glb"), cube::glb(&artwork::atlas_png()?))?;
    fs::write(out.join("cube_turn_seconds.rs"), format!("{:?}", cube::TURN_SECONDS))?;
    Ok(())
}
