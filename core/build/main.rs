//! Works out the tables that shading reads, so that no program spends its start on them.

mod reflectance;
mod studio;

use std::path::PathBuf;
use std::{env, fs, io};

include!("../src/render/passes/environment/shape.rs");

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let write = |name, values: Vec<f32>| {
        fs::write(out.join(name), values.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<_>>())
    };
    write("reflectance.f32", reflectance::table(REFLECTANCE_SIDE))?;
    write("studio.f32", studio::filtered(&studio::EVEN, STUDIO_SIDE, ROUGHNESS_LEVELS))?;
    write("dramatic.f32", studio::filtered(&studio::DRAMATIC, STUDIO_SIDE, ROUGHNESS_LEVELS))
}
