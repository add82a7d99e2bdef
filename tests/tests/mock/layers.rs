//! The renderer's folders import downwards only, as `docs/architecture.md` lists them.

use std::fs;
use std::path::Path;

const TOP_TO_BOTTOM: [&str; 13] = [
    "renderer",
    "copies",
    "engine",
    "target",
    "frame",
    "passes",
    "visibility",
    "gpu_scene",
    "programs",
    "graph",
    "shader",
    "surfaces",
    "device",
];

fn code_in(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| code_in(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

#[test]
fn no_folder_of_the_renderer_imports_one_above_it() {
    let render = Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/src/render");
    let folders = TOP_TO_BOTTOM.iter().enumerate().filter(|(_, name)| render.join(name).is_dir());
    let mut downward = 0;
    for (depth, folder) in folders {
        let code = code_in(&render.join(folder));
        for (other_depth, other) in TOP_TO_BOTTOM.iter().enumerate() {
            let imports =
                ["render", "super"].iter().any(|from| code.contains(&format!("{from}::{other}::")));
            assert!(!imports || other_depth >= depth, "{folder} imports {other}");
            downward += usize::from(imports);
        }
    }
    assert!(downward > 10, "imports are no longer written as this test expects");
}
