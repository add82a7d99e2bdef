//! Lists the modules in this folder.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=.");
    let mut rows = Vec::new();
    for entry in fs::read_dir(".")? {
        if let Some(name) = entry?.file_name().to_str().and_then(|it| it.strip_suffix(".wesl")) {
            let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{name}.wesl\")");
            rows.push(format!("({name:?}, include_str!({path}))"));
        }
    }
    rows.sort();
    let folder = env::var_os("OUT_DIR").expect("cargo runs this");
    fs::write(Path::new(&folder).join("modules.rs"), format!("&[{}]", rows.join(",\n")))
}
