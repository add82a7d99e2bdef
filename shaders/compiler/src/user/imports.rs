//! Keeps a user's file to `fire::v1`. With fire's other modules, it could undo its own guards.

use super::Result;
use super::sources::Source;
use super::words::{find_again, words};
use wesl::syntax::{ImportContent, ImportStatement, PathOrigin, TranslationUnit};

const RULE: &str = "fire has one module to import: `fire::v1`";

/// Each item of the statement: its whole path, and the name that it gets.
fn items(import: &ImportStatement) -> Vec<(Vec<String>, String)> {
    fn under(path: Vec<String>, content: &ImportContent) -> Vec<(Vec<String>, String)> {
        match content {
            ImportContent::Item(item) => {
                let name = item.rename.as_ref().unwrap_or(&item.ident).to_string();
                vec![([path, vec![item.ident.to_string()]].concat(), name)]
            }
            ImportContent::Collection(all) => (all.iter())
                .flat_map(|it| under([&path[..], &it.path].concat(), &it.content))
                .collect(),
        }
    }
    let start = import.path.iter().flat_map(|path| {
        let origin = match &path.origin {
            PathOrigin::Package(name) => name.clone(),
            PathOrigin::Absolute | PathOrigin::Relative(_) => "package".to_owned(),
        };
        std::iter::once(origin).chain(path.components.iter().cloned())
    });
    under(start.collect(), &import.content)
}

impl Source {
    pub(super) fn check_paths(&self, unit: &TranslationUnit) -> Result<()> {
        for (path, name) in unit.imports.iter().flat_map(items) {
            let (word, rule) = match &path[..] {
                [only] if *only == name => continue,
                _ if name == "fire" => (&name, "import this under another name than `fire`"),
                [package] if package == "fire" => (&name, RULE),
                [package, module, ..] if package == "fire" && module != "v1" => (module, RULE),
                _ => continue,
            };
            let found = words(&self.code).find(|it| it.1 == word);
            return Err(self.place(found.map_or(0, |it| it.0)).error(rule));
        }
        // wesl has no public visitor. But it prints each path that it parsed in one way, with
        // neither blanks nor comments, and what it prints is all that gets compiled.
        for declaration in &unit.global_declarations {
            let printed = declaration.to_string();
            let is_private = |&(at, word): &(usize, &str)| {
                let rest = printed[at + word.len()..].strip_prefix("::");
                word == "fire"
                    && !printed[..at].ends_with("::")
                    && rest.is_some_and(|rest| !rest.starts_with("v1::"))
            };
            if let Some((at, _)) = words(&printed).find(is_private) {
                let range = declaration.span().range();
                let inside = find_again(&printed, at, &self.code[range.clone()]).unwrap_or(0);
                return Err(self.place(range.start + inside).error(RULE));
            }
        }
        Ok(())
    }
}
