//! What the comments of a source file declare. `docs/architecture.md` describes the syntax.

use anyhow::{Context, Result, anyhow, bail};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use wesl::syntax::{GlobalDeclaration, TranslationUnit};

/// By the name of the module.
pub(crate) type Sources = BTreeMap<String, Source>;

#[derive(Debug, Default)]
pub(crate) struct Source {
    pub(crate) programs: Vec<Program>,
    /// The bind group that its resources fill, if each draw brings that instead of the pass.
    pub(crate) group: Option<u32>,
    /// Its module-scope variables and constants, in their order.
    pub(crate) globals: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Program {
    pub(crate) name: String,
    common: Recipe,
    pub(crate) axes: Vec<Axis>,
}

/// One field of a program's variant key.
#[derive(Debug)]
pub(crate) struct Axis {
    pub(crate) name: String,
    /// The cases of an enum, or none for a `bool`.
    pub(crate) cases: Vec<String>,
    recipes: Vec<Recipe>,
}

/// Entry points as module and function, and the flags that they are compiled with.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Recipe {
    pub(crate) entries: Vec<(String, String)>,
    pub(crate) flags: Vec<String>,
    /// The switches and cases that chose it, each after a dot.
    pub(crate) suffix: String,
}

impl Recipe {
    fn parse<'a>(module: &str, words: impl Iterator<Item = &'a str>) -> Self {
        let mut recipe = Self::default();
        for word in words {
            if word.starts_with(char::is_uppercase) {
                recipe.flags.push(word.to_owned());
            } else {
                let (module, function) = word.split_once("::").unwrap_or((module, word));
                recipe.entries.push((module.to_owned(), function.to_owned()));
            }
        }
        recipe
    }
}

impl Axis {
    pub(crate) fn len(&self) -> usize {
        self.recipes.len()
    }
}

impl Program {
    /// Every combination of the axes' cases, with the last axis changing fastest.
    pub(crate) fn variants(&self) -> Vec<Recipe> {
        self.axes.iter().fold(vec![self.common.clone()], |variants, axis| {
            let joined = |base: &Recipe, more: &Recipe| Recipe {
                entries: [&base.entries[..], &more.entries].concat(),
                flags: [&base.flags[..], &more.flags].concat(),
                suffix: base.suffix.clone() + &more.suffix,
            };
            variants
                .iter()
                .flat_map(|base| axis.recipes.iter().map(|more| joined(base, more)))
                .collect()
        })
    }
}

pub(crate) fn read(folder: &Path) -> Result<Sources> {
    let mut sources = Sources::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if let Some(module) = path.file_name().and_then(|it| it.to_str()?.strip_suffix(".wesl")) {
            let source = parse(module, &fs::read_to_string(&path)?);
            sources.insert(module.to_owned(), source.with_context(|| format!("{module}.wesl"))?);
        }
    }
    Ok(sources)
}

pub(crate) fn parse(module: &str, text: &str) -> Result<Source> {
    let unit: TranslationUnit = text.parse().map_err(|error| anyhow!("{error}"))?;
    let globals = unit.global_declarations.iter().filter_map(|global| match global.node() {
        GlobalDeclaration::Declaration(global) => Some(global.ident.to_string()),
        _ => None,
    });
    let mut source = Source { globals: globals.collect(), ..Source::default() };
    let comments = text.lines().filter_map(|line| line.strip_prefix("//")).map(str::trim);
    for comment in comments.filter(|comment| comment.starts_with(['@', '|'])) {
        source.declare(module, comment).with_context(|| format!("in `{comment}`"))?;
    }
    Ok(source)
}

impl Source {
    fn declare(&mut self, module: &str, comment: &str) -> Result<()> {
        let mut words = comment.split_whitespace();
        let (Some(keyword), Some(name)) = (words.next(), words.next()) else {
            bail!("a name is missing");
        };
        let suffix =
            if keyword == "@program" { String::new() } else { format!(".{}", name.to_lowercase()) };
        let (name, recipe) = (name.to_owned(), Recipe { suffix, ..Recipe::parse(module, words) });
        match (keyword, self.programs.last_mut()) {
            ("@group", _) => self.group = Some(name.parse()?),
            ("@program", _) => {
                self.programs.push(Program { name, common: recipe, axes: Vec::new() })
            }
            ("@switch", Some(program)) => {
                let mut on = recipe;
                on.flags.push(name.to_uppercase());
                let recipes = vec![Recipe::default(), on];
                program.axes.push(Axis { name, cases: Vec::new(), recipes });
            }
            ("@choice", Some(program)) => {
                program.axes.push(Axis { name, cases: Vec::new(), recipes: Vec::new() });
            }
            ("|", Some(Program { axes, .. })) => {
                let choice = axes.last_mut().filter(|axis| axis.cases.len() == axis.len());
                let choice = choice.context("a case must follow `@choice`")?;
                choice.cases.push(name);
                choice.recipes.push(recipe);
            }
            _ => bail!("expected `@group` or `@program`, or after that `@switch` or `@choice`"),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variants_are_every_combination_with_the_last_axis_fastest() -> Result<()> {
        let text =
            "// @program P main A\n// @switch fast\n// @choice kind\n// | One\n// | Two B other::f";
        let variants = parse("m", text)?.programs[0].variants();
        let flags: Vec<_> = variants.iter().map(|variant| variant.flags.join(" ")).collect();
        assert_eq!(flags, ["A", "A B", "A FAST", "A FAST B"]);
        let entries = [("m", "main"), ("other", "f")].map(|(a, b)| (a.to_owned(), b.to_owned()));
        assert_eq!(variants[1].entries, entries);
        Ok(())
    }

    #[test]
    fn a_case_without_a_choice_is_refused() {
        assert!(parse("m", "// @program P main\n// @switch fast\n// | One").is_err());
        assert!(parse("m", "// @switch fast").is_err());
    }
}
