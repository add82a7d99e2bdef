//! Prints one line for each public item in a file of rustdoc's JSON.

use anyhow::{Context, Result};

fn main() -> Result<()> {
    let json = std::env::args_os().nth(1).context("usage: fire-api CRATE.json")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    // Send, Sync and Unpin are promised. The other automatic traits follow private fields.
    let unpromised = ["::Freeze for ", "::UnsafeUnpin for ", "UnwindSafe for "];
    let lines = api.items().map(ToString::to_string);
    for line in lines.filter(|line| !unpromised.iter().any(|name| line.contains(name))) {
        println!("{line}");
    }
    Ok(())
}
