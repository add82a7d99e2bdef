//! The programs of users' passes: which entry points make one, and the steps that compile it.

use super::error::Place;
use super::link::{Linked, Request};
use super::sources::{Source, Sources};
use super::stage::Checks;
use super::{Kind, Program, Result, Variant};
use naga::{ResourceBinding, ShaderStage};
use wesl::syntax::{Attribute, Function, GlobalDeclaration};

struct Declared {
    kind: Kind,
    /// The first names the program.
    entries: Vec<String>,
    place: Place,
}

pub(super) fn compile(sources: &Sources) -> Result<Vec<Program>> {
    find(&*sources.root()?)?.into_iter().map(|declared| program(sources, declared)).collect()
}

/// A vertex function is drawn with the fragment function that takes what it returns. Any other
/// fragment function is a full-screen program.
fn find(source: &Source) -> Result<Vec<Declared>> {
    let unit = source.parse()?;
    let functions = unit.global_declarations.iter().filter_map(|it| match it.node() {
        GlobalDeclaration::Function(function) => Some((function, source.place(it.span().start))),
        _ => None,
    });
    let functions: Vec<_> = functions.collect();
    let is = |it: &Function, stage: Attribute| it.attributes.iter().any(|it| *it.node() == stage);
    let feeds = |vertex: &Function, fragment: &Function| {
        let output = vertex.return_type.as_ref().filter(|_| vertex.return_attributes.is_empty());
        let is_output = |ty: String| output.is_some_and(|output| output.to_string() == ty);
        is(vertex, Attribute::Vertex)
            && is(fragment, Attribute::Fragment)
            && fragment.parameters.iter().any(|it| is_output(it.ty.to_string()))
    };
    let mut programs = Vec::new();
    for (function, place) in &functions {
        let mut entries = vec![function.ident.to_string()];
        let kind = if is(function, Attribute::Compute) {
            Kind::Compute
        } else if is(function, Attribute::Vertex) {
            let fed = functions.iter().filter(|(other, _)| feeds(function, other));
            entries.extend(fed.map(|(fragment, _)| fragment.ident.to_string()));
            if entries.len() != 2 {
                let rule =
                    "a vertex function returns a struct that just one fragment function takes";
                return Err(place.error(rule));
            }
            Kind::Draw
        } else if is(function, Attribute::Fragment)
            && !functions.iter().any(|(other, _)| feeds(other, function))
        {
            Kind::Fullscreen
        } else {
            continue;
        };
        programs.push(Declared { kind, entries, place: place.clone() });
    }
    Ok(programs)
}

fn program(sources: &Sources, Declared { kind, entries, place }: Declared) -> Result<Program> {
    let request = Request { keep: &entries, ours: &[], flags: &[], place: &place };
    let mut linked = Linked::new(sources, &request)?;
    linked.module.entry_points.sort_by_key(|entry| entry.stage != ShaderStage::Vertex);
    if linked.module.entry_points.len() != entries.len() {
        return Err(place.error("an entry point may be neither called nor left out by `@if`"));
    }
    let info = linked.validate()?;
    linked.check_sizes(&info)?;
    linked.check_operands()?;
    linked.check_entry_points()?;
    linked.check_fragment_inputs(kind)?;
    linked.settle_access(&info)?;
    linked.check_barriers()?;
    let (inputs, parameter_bytes) = linked.inputs()?;

    let mut loops = Vec::new();
    linked.add_loop_budget(&mut loops, 0);
    linked.guard_outputs();
    let used = linked.used_resources(&linked.validate()?);
    let group = used.iter().map(|&handle| linked.describe(handle)).collect();
    let numbers = (0..).map(|binding| ResourceBinding { group: 0, binding });
    let stages = linked.stages(&used.into_iter().zip(numbers).collect::<Vec<_>>(), Checks::Pass)?;
    let variants = vec![Variant {
        stages: (0..stages.len()).collect(),
        group,
        program: String::new(),
        replaces: Vec::new(),
    }];
    let name = entries[0].clone();
    Ok(Program {
        name,
        kind,
        place,
        inputs,
        parameter_bytes,
        loops,
        first_site: 0,
        stages,
        variants,
    })
}

impl Linked {
    /// A fragment function must take all that its vertex function gives, and nothing else.
    fn check_fragment_inputs(&self, kind: Kind) -> Result<()> {
        let (Some(fragment), Kind::Fullscreen | Kind::Draw) =
            (self.module.entry_points.last(), kind)
        else {
            return Ok(());
        };
        let is_given = |it: &&naga::FunctionArgument| match kind {
            Kind::Draw => {
                let output = self.module.entry_points[0].function.result.as_ref();
                output.is_some_and(|output| output.ty == it.ty)
            }
            _ => self.module.types[it.ty].name.as_deref() == Some("fire_0_v1_0_Pixel"),
        };
        let arguments = fragment.function.arguments.iter();
        let varyings =
            arguments.filter(|it| !matches!(it.binding, Some(naga::Binding::BuiltIn(_))));
        match varyings.collect::<Vec<_>>()[..] {
            [only] if is_given(&only) => Ok(()),
            _ => Err(self.fallback.error(
                "a fragment function takes `Pixel` from `fire::v1`, or what a vertex function \
                 returns, and otherwise only built-ins",
            )),
        }
    }
}
