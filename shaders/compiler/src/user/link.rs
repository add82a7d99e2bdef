//! Links one of a user's programs into a naga module, in which every span leads back to a file.

use super::error::Place;
use super::sources::{Resolver, Source, Sources, module_name, root_path};
use super::words::{SEPARATOR, as_written, find_again, words, written};
use super::{Error, Result};
use crate::spirv;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Handle, Span};
use std::ops::Range;
use std::sync::Arc;
use wesl::syntax::{AddressSpace, Attribute, DeclarationKind, GlobalDeclaration, TranslationUnit};
use wesl::{ImportError, ModulePath};

/// The one buffer that holds all of a program's `var<uniform>`.
pub(super) const PARAMETERS: &str = "parameters_0_";
/// A function that names what the linker must keep of fire's, and is then dropped.
const KEEPER: &str = "keep_0_";
const GUARDS: &str = "fire_0_guards_0_";

struct Mangler;

impl wesl::Mangler for Mangler {
    fn mangle(&self, path: &ModulePath, item: &str) -> String {
        format!("{}{SEPARATOR}{item}", module_name(path))
    }
}

/// Whether a linked declaration is the user's.
pub(super) fn is_users(name: Option<&String>) -> bool {
    name.is_some_and(|name| name.starts_with("root_0_") || name.starts_with("user_0_"))
}

/// One of the user's declarations, in the linked text and in its file.
struct Segment {
    linked: Range<usize>,
    source: Arc<Source>,
    original: Range<usize>,
}

pub(super) struct Linked {
    pub(super) module: naga::Module,
    text: String,
    segments: Vec<Segment>,
    /// For what has no place of its own.
    pub(super) fallback: Place,
    /// Whether its entry point is one of fire's compute shaders, which may use more than a user's.
    pub(super) is_our_compute: bool,
}

/// What to link: these declarations of the file, and these entry points of fire's, each with its module.
pub(super) struct Request<'a> {
    pub(super) keep: &'a [String],
    pub(super) ours: &'a [(String, String)],
    pub(super) flags: &'a [String],
    pub(super) place: &'a Place,
}

impl Linked {
    pub(super) fn new(sources: &Sources, request: &Request<'_>) -> Result<Self> {
        let calls =
            request.ours.iter().map(|(module, entry)| format!("fire::{module}::{entry}();"));
        let has = |flag: &str| request.flags.iter().any(|it| it == flag);
        let probed = has("PROBED").then(|| "fire::gradients::textureSample();".to_owned());
        let calls: String = calls.chain(probed).collect();
        let appendix = format!("fn {KEEPER}() {{ fire::guards::all_guards(); {calls} }}");
        let mut options = wesl::CompileOptions {
            // naga's messages are better, and it finds the same faults.
            validate: false,
            mangle_root: true,
            keep: Some([request.keep, &[KEEPER.to_owned()]].concat()),
            ..Default::default()
        };
        options.features.flags.extend(request.flags.iter().map(|it| (it.clone(), true.into())));
        let resolver = Resolver { sources, appendix: &appendix };
        let unit = wesl::compile(&root_path(), &resolver, &Mangler, &options)
            .map_err(|error| link_error(sources, &error, request.place))?
            .syntax;
        let (module, text, segments) = Default::default();
        let mut linked = Self {
            module,
            text,
            segments,
            fallback: request.place.clone(),
            is_our_compute: has("COMPUTE"),
        };
        linked.print(sources, unit, has("PROBED"))?;
        linked.module = naga::front::wgsl::parse_str(&linked.text).map_err(|error| {
            let spans = error.labels().map(|(span, _)| span);
            let labels = error.labels().map(|(_, label)| label).chain(error.notes());
            let details = labels.filter(|it| !it.is_empty() && *it != error.message());
            let message =
                details.fold(error.message().to_owned(), |all, it| format!("{all}; {it}"));
            linked.first_place(spans).error(as_written(&message))
        })?;
        linked.complete_returns();
        Ok(linked)
    }

    fn print(
        &mut self,
        sources: &Sources,
        mut unit: TranslationUnit,
        is_probed: bool,
    ) -> Result<()> {
        unit.global_declarations.retain(|it| !name_of(it).ends_with(KEEPER));
        // naga wants a function to come before those that call it, and any may call the guards.
        unit.global_declarations.sort_by_key(|it| !name_of(it).starts_with(GUARDS));
        let (mut parameters, mut others) = (Vec::new(), Vec::new());
        for declaration in &unit.global_declarations {
            let name = name_of(declaration);
            let module = name.rsplit_once(SEPARATOR).and_then(|(module, _)| sources.module(module));
            let origin = module.map(|source| (source, declaration.span().range()));
            let origin = origin.filter(|(source, range)| range.end <= source.text.len());
            let (GlobalDeclaration::Declaration(global), Some((source, range))) =
                (declaration.node(), &origin)
            else {
                others.push((declaration, origin));
                continue;
            };
            let refuse = |message| Err(source.place(range.start).error(message));
            let is_number =
                |it: &Attribute| matches!(it, Attribute::Group(_) | Attribute::Binding(_));
            match (global.kind, &global.ty) {
                _ if global.attributes.iter().any(|it| is_number(it)) => {
                    return refuse("leave out `@group` and `@binding`: fire numbers the bindings");
                }
                (DeclarationKind::Override, _) => {
                    return refuse("make this a `const`, or a parameter: `var<uniform>`");
                }
                (DeclarationKind::Var(Some((AddressSpace::Uniform, _))), Some(ty)) => {
                    if global.initializer.is_some() {
                        return refuse("a parameter gets its value from Rust");
                    }
                    parameters.push((format!("@align(16) {name}: {ty},"), origin.clone()));
                    // Every use shares the identifier, and so is printed as a member.
                    global.ident.clone().rename(format!("{PARAMETERS}.{name}"));
                }
                _ => others.push((declaration, origin)),
            }
        }
        unit.global_directives.iter().for_each(|it| self.add(&it.to_string(), None));
        for (declaration, origin) in others {
            let text = declaration.to_string();
            self.add(
                &if is_probed && origin.is_some() { with_gradients(&text) } else { text },
                origin,
            );
        }
        if !parameters.is_empty() {
            // A material is linked many times, and all must agree on the order.
            parameters.sort_by(|a, b| a.0.cmp(&b.0));
            self.add("struct Parameters_0_ {", None);
            parameters.into_iter().for_each(|(member, origin)| self.add(&member, origin));
            self.add(&format!("}}\nvar<uniform> {PARAMETERS}: Parameters_0_;"), None);
        }
        Ok(())
    }

    fn add(&mut self, text: &str, origin: Option<(Arc<Source>, Range<usize>)>) {
        let linked = self.text.len()..self.text.len() + text.len();
        self.segments.extend(origin.map(|(source, original)| Segment { linked, source, original }));
        self.text.extend([text, "\n"]);
    }

    /// The first of these that lies in a user's file.
    pub(super) fn first_place(&self, spans: impl IntoIterator<Item = Span>) -> Place {
        let found = spans.into_iter().find_map(|span| {
            let offset = span.to_range()?.start;
            let Segment { linked, source, original } =
                self.segments.iter().find(|it| it.linked.contains(&offset))?;
            let (printed, code) = (&self.text[linked.clone()], &source.code[original.clone()]);
            let inside = find_again(printed, offset - linked.start, code).unwrap_or(0);
            Some(source.place(original.start + inside))
        });
        found.unwrap_or_else(|| self.fallback.clone())
    }

    pub(super) fn error(&self, span: Span, message: impl Into<String>) -> Error {
        self.first_place([span]).error(message)
    }

    /// Where the parameter with this linked name is declared.
    pub(super) fn parameter_span(&self, name: &str) -> Span {
        let at = self.text.rfind(&format!(" {name}: ")).map_or(0, |at| at as u32 + 1);
        Span::new(at, at + 1)
    }

    /// One of the functions in `guards.wesl`.
    pub(super) fn guard(&self, name: &str) -> Handle<naga::Function> {
        let mut functions = self.module.functions.iter();
        let found = functions.find(|(_, it)| it.name == Some(format!("{GUARDS}{name}")));
        found.expect("every guard is linked").0
    }

    pub(super) fn capabilities(&self) -> Capabilities {
        if self.is_our_compute { spirv::COMPUTE_CAPABILITIES } else { spirv::CAPABILITIES }
    }

    pub(super) fn validate(&self) -> Result<ModuleInfo> {
        // Bindings get their numbers later. `limits` keeps users from what is optional among these.
        let flags = ValidationFlags::all() - ValidationFlags::BINDINGS;
        Validator::new(flags, self.capabilities())
            .validate(&self.module)
            .map_err(|error| self.invalid(&error))
    }

    pub(super) fn invalid(&self, error: &naga::WithSpan<naga::valid::ValidationError>) -> Error {
        let outermost: &dyn std::error::Error = error.as_inner();
        let causes: Vec<_> = std::iter::successors(Some(outermost), |it| it.source()).collect();
        // The outer ones only say which function and expression, as the place does.
        let said = causes.iter().map(ToString::to_string).enumerate();
        let said = said.filter(|(at, it)| *at + 1 == causes.len() || !it.ends_with("is invalid"));
        let message = said.map(|(_, it)| it).collect::<Vec<_>>().join(": ");
        let spans: Vec<_> = error.spans().map(|(span, _)| *span).collect();
        self.first_place(spans.into_iter().rev()).error(as_written(&message))
    }
}

/// A user's declaration, with each `textureSample` sent to `gradients.wesl`.
fn with_gradients(text: &str) -> String {
    let (mut out, mut copied) = (String::new(), 0);
    for (at, word) in words(text).filter(|it| it.1 == "textureSample") {
        if text[at + word.len()..].starts_with('(') {
            out.extend([&text[copied..at], "fire_0_gradients_0_"]);
            copied = at;
        }
    }
    out + &text[copied..]
}

fn name_of(declaration: &GlobalDeclaration) -> String {
    match declaration {
        GlobalDeclaration::Declaration(it) => it.ident.to_string(),
        GlobalDeclaration::TypeAlias(it) => it.ident.to_string(),
        GlobalDeclaration::Struct(it) => it.ident.to_string(),
        GlobalDeclaration::Function(it) => it.ident.to_string(),
        GlobalDeclaration::Void | GlobalDeclaration::ConstAssert(_) => String::new(),
    }
}

fn link_error(sources: &Sources, error: &wesl::Error, fallback: &Place) -> Error {
    if let Some(refusal) = sources.take_refusal() {
        return refusal;
    }
    match error {
        wesl::Error::Error(diagnostic) => link_error(sources, &diagnostic.error, fallback),
        wesl::Error::ImportError(
            ImportError::MissingDecl(module, name) | ImportError::Private(name, module),
        ) => {
            let place = sources.find(written(name)).unwrap_or_else(|| fallback.clone());
            place.error(format!("`{module}` has no `{name}`"))
        }
        other => fallback.error(as_written(&other.to_string())),
    }
}
