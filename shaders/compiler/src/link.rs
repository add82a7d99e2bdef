//! From an entry point and its flags to a naga module: wesl links the imports, and naga parses.

use anyhow::{Result, anyhow, bail};
use std::path::Path;
use wesl::ModulePath;

/// Between a declaration's module and its own name. No name of ours has it.
const SEPARATOR: &str = "_0_";

struct ByModule;

impl wesl::Mangler for ByModule {
    fn mangle(&self, path: &ModulePath, item: &str) -> String {
        format!("{}{SEPARATOR}{item}", path.components.join("_"))
    }
}

/// One entry point, with what it uses and nothing else. Its bindings have no numbers yet.
pub(crate) struct Linked {
    pub(crate) module: naga::Module,
    /// The plain WGSL that errors point into.
    pub(crate) text: String,
    /// The module that holds the entry point.
    pub(crate) root: String,
}

impl Linked {
    pub(crate) fn new(
        folder: &Path,
        (root, entry): &(String, String),
        flags: &[String],
    ) -> Result<Self> {
        let path = format!("package::{root}").parse().map_err(|error| anyhow!("{error}"))?;
        let linked = wesl::Wesl::new(folder)
            .set_custom_mangler(ByModule)
            .set_missing_feature_behavior(false)
            .set_features(flags.iter().map(|flag| (flag, true)))
            .keep_declarations(vec![entry.clone()])
            .compile(&path);
        let text = linked.map_err(|error| anyhow!("{error}"))?.to_string();
        let mut module = naga::front::wgsl::parse_str(&text)
            .map_err(|error| anyhow!(error.emit_to_string(&text)))?;
        module.entry_points.retain(|point| point.name == *entry);
        let [point] = &mut module.entry_points[..] else {
            bail!("there is no entry point `{entry}`");
        };
        point.name = "main".to_owned();
        Ok(Self { module, text, root: root.clone() })
    }

    pub(crate) fn entry(&self) -> &naga::EntryPoint {
        &self.module.entry_points[0]
    }

    /// The module and the name with which a declaration was written.
    pub(crate) fn origin(&self, linked_name: Option<&String>) -> (String, String) {
        let name = linked_name.map_or("", String::as_str);
        let (module, name) = name.split_once(SEPARATOR).unwrap_or((&self.root, name));
        (module.to_owned(), name.to_owned())
    }
}
