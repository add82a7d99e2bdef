//! Finds the modules that a user's file imports: its neighbours, and `fire::v1`.

use super::error::Place;
use super::words::{SEPARATOR, without_comments, words};
use super::{Error, Files, Result};
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use wesl::syntax::{PathOrigin, TranslationUnit};
use wesl::{ModulePath, ResolveError};

/// The module that the file itself is.
pub(super) const ROOT: &str = "root";
const MAX_BYTES: u64 = 1 << 20;
/// The parsers recurse for each of these.
const MAX_NESTING: usize = 64;
const MAX_OPERATORS: usize = 1000;

pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) text: String,
    /// The text without its comments.
    pub(super) code: String,
}

impl Source {
    pub(super) fn place(&self, offset: usize) -> Place {
        Place::new(&self.path, &self.text, offset)
    }

    pub(super) fn parse(&self) -> Result<TranslationUnit> {
        let parsed = self.text.parse::<TranslationUnit>();
        parsed.map_err(|error| self.place(error.span.start).error(error.error.to_string()))
    }

    fn check(&self) -> Result<()> {
        if let Some(at) = self.code.find(SEPARATOR) {
            return Err(self.place(at).error(format!("names with `{SEPARATOR}` are fire's")));
        }
        // The parser lets this pass, and it would swallow the lines that fire appends.
        if !without_comments(&format!("{}\n;", self.text)).ends_with(';') {
            let rest = self.code.trim_end().len();
            let at = rest + self.text[rest..].find("/*").unwrap_or(0);
            return Err(self.place(at).error("a comment from here on is never closed"));
        }
        let (mut depth, mut operators) = (0_usize, 0);
        for (at, letter) in self.code.char_indices() {
            match letter {
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth = depth.saturating_sub(1),
                ';' | ',' => operators = 0,
                _ => operators += usize::from(letter.is_ascii_punctuation() && letter != '_'),
            }
            if depth > MAX_NESTING || operators > MAX_OPERATORS {
                return Err(self.place(at).error("this is too long or too deeply nested"));
            }
        }
        self.check_paths(&self.parse()?)
    }
}

pub(super) struct Sources {
    root: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By the name that linked declarations carry.
    modules: Vec<(String, Arc<Source>)>,
    files: Files,
    /// Why the linker was last refused a module.
    refusal: Option<Error>,
}

impl Sources {
    pub(super) fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), state: Mutex::default() }
    }

    pub(super) fn into_files(self) -> Files {
        std::mem::take(&mut self.state().files)
    }

    pub(super) fn root(&self) -> Result<Arc<Source>> {
        self.read(ROOT, std::slice::from_ref(&self.root))
    }

    /// A user's module that has been read.
    pub(super) fn module(&self, name: &str) -> Option<Arc<Source>> {
        self.state().modules.iter().find(|it| it.0 == name).map(|it| it.1.clone())
    }

    /// The first place where one of the user's modules has this word.
    pub(super) fn find(&self, word: &str) -> Option<Place> {
        self.state().modules.iter().find_map(|(_, source)| {
            words(&source.code).find(|it| it.1 == word).map(|(at, _)| source.place(at))
        })
    }

    pub(super) fn take_refusal(&self) -> Option<Error> {
        self.state().refusal.take()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the first of `paths` that exists, once.
    fn read(&self, name: &str, paths: &[PathBuf]) -> Result<Arc<Source>> {
        if let Some(source) = self.module(name) {
            return Ok(source);
        }
        let path = paths.iter().find(|path| path.exists()).unwrap_or(&paths[0]).clone();
        let text = read_text(&path);
        let missing = paths.iter().filter(|it| **it != path && !it.exists());
        self.state().files.extend(missing.map(|it| (it.clone(), None)));
        self.state().files.push((path.clone(), text.as_ref().ok().cloned()));
        let text = text.map_err(|error| {
            let imported = self.find(name.rsplit(SEPARATOR).next().unwrap_or(name));
            match imported {
                Some(place) => place.error(format!("cannot read {}: {error}", path.display())),
                None => Error::in_file(&path, format!("cannot read it: {error}")),
            }
        })?;
        let text = text.trim_start_matches('\u{feff}').to_owned();
        let source = Arc::new(Source { path, code: without_comments(&text), text });
        source.check()?;
        self.state().modules.push((name.to_owned(), source.clone()));
        Ok(source)
    }

    fn text_of(&self, path: &ModulePath) -> Result<Cow<'static, str>> {
        let PathOrigin::Package(package) = &path.origin else {
            let file = self.root.with_file_name(path.components.iter().collect::<PathBuf>());
            let paths = ["wesl", "wgsl"].map(|extension| file.with_extension(extension));
            return Ok(self.read(&module_name(path), &paths)?.text.clone().into());
        };
        let mut ours = fire_shader_sources::MODULES.iter().filter(|_| package == "fire");
        ours.find(|(name, _)| path.components == [*name]).map(|it| it.1.into()).ok_or_else(|| {
            let place = self.find(package).unwrap_or_else(|| Place::whole(&self.root));
            place.error(format!("there is no module `{path}`; a neighbour is `package::NAME`"))
        })
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut text = String::new();
    match File::open(path)?.take(MAX_BYTES + 1).read_to_string(&mut text)? as u64 {
        ..=MAX_BYTES => Ok(text),
        _ => Err(io::Error::other("it is larger than 1 MiB")),
    }
}

/// The path under which the linker knows the file itself. No neighbour can have it.
pub(super) fn root_path() -> ModulePath {
    ModulePath::new(PathOrigin::Absolute, vec![SEPARATOR.to_owned()])
}

/// What stands before the names that a module declares, once they are linked.
pub(super) fn module_name(path: &ModulePath) -> String {
    match (&path.origin, path.components.join(SEPARATOR)) {
        (PathOrigin::Package(_), name) => format!("fire{SEPARATOR}{name}"),
        (_, name) if name == SEPARATOR => ROOT.to_owned(),
        (_, name) => format!("user{SEPARATOR}{name}"),
    }
}

/// The user's sources, with fire's own lines after the file's last.
pub(super) struct Resolver<'a> {
    pub(super) sources: &'a Sources,
    pub(super) appendix: &'a str,
}

impl wesl::Resolver for Resolver<'_> {
    fn resolve_source(&self, path: &ModulePath) -> std::result::Result<Cow<'_, str>, ResolveError> {
        let text = match *path == root_path() {
            true => self.sources.root().map(|it| format!("{}\n{}", it.text, self.appendix).into()),
            false => self.sources.text_of(path),
        };
        text.map_err(|error| {
            self.sources.state().refusal = Some(error);
            ResolveError::ModuleNotFound(path.clone(), String::new())
        })
    }
}
