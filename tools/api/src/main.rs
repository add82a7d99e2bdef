//! Prints one line for each promised item in a file of rustdoc's JSON.

use anyhow::{Context, Result};
use std::collections::BTreeSet;

const BACKEND: &str = "fire_core::backend::";

/// Send, Sync and Unpin are promised, but the other automatic traits follow private fields. And only
/// the core can call what takes a `Token`.
const UNPROMISED: [&str; 6] = [
    "::Freeze for ",
    "::UnsafeUnpin for ",
    "UnwindSafe for ",
    "backend::Token",
    "::Recorder",
    "Recorder::",
];

fn main() -> Result<()> {
    let json = std::env::args_os().nth(1).context("usage: fire-api CRATE.json")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let mut lines: Vec<_> = api.items().map(ToString::to_string).collect();
    lines.retain(|line| !UNPROMISED.iter().any(|name| line.contains(name)));

    // Of the backend's contract, only the types that the rest of the API leads to are promised.
    let mut reached = BTreeSet::new();
    loop {
        let kept = lines.iter().filter(|line| is_promised(line, &reached));
        let named: BTreeSet<_> = kept.flat_map(|line| backend_names(line)).collect();
        if named == reached {
            break;
        }
        reached = named;
    }
    for line in lines.iter().filter(|line| is_promised(line, &reached)) {
        println!("{line}");
    }
    Ok(())
}

fn is_promised(line: &str, reached: &BTreeSet<&str>) -> bool {
    let subject = line.rsplit_once(" for ").map_or(line, |(_, implementer)| implementer);
    let path = subject.split([' ', '&']).find(|word| word.starts_with("fire_")).unwrap_or_default();
    let is_bound = line.starts_with("impl<") && !line.contains(" for ");
    is_bound
        || !path.starts_with(BACKEND)
        || backend_names(path).take(1).any(|name| reached.contains(name))
}

fn backend_names(line: &str) -> impl Iterator<Item = &str> {
    line.split(BACKEND).skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next())
}
