//! A user's material: its `vertex` and `surface` functions, linked into every pass that draws objects.

use super::error::Place;
use super::inputs::{Input, InputKind};
use super::link::{Linked, PARAMETERS, Request, is_users};
use super::object_programs::{Form, bindings_of, forms, variables};
use super::sources::Sources;
use super::stage::{Checks, Stage};
use super::walk::{functions, statements};
use super::words::written;
use super::{Kind, Program, Result, Variant};
use crate::{specialization, with_deep_stack};
use naga::{Expression, ResourceBinding, SampleLevel, ShaderStage, Statement};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::thread;
use wesl::syntax::GlobalDeclaration;

/// The core has this many slots.
const MAX_TEXTURES: usize = 4;
/// Each function that a material may have, with its type and the flag that calls it.
const HOOKS: [[&str; 3]; 2] =
    [["vertex", "Vertex", "DISPLACED"], ["surface", "Surface", "SURFACE"]];
/// Every pass then gives `custom_vertex.wesl` all that it reads.
const FLAGS: [&str; 6] = ["MATERIAL", "COLOR", "UV", "NORMAL", "TANGENT", "CORE_MAPS"];

/// How the user's code depends on neighbouring pixels.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Derivatives {
    None,
    /// Only by plain calls of `textureSample`, which a compute shader can stand in for.
    Sampled,
    /// It stays on the rasteriser.
    Own,
}

/// What all of a material's shaders have in common.
struct Common<'a> {
    sources: &'a Sources,
    /// Every link keeps these, used or not, so that all have the same inputs.
    keep: Vec<String>,
    flags: Vec<String>,
    place: Place,
    loops: Vec<Place>,
    first_site: u32,
    checks: Checks,
    /// The linked names of the bindings of groups 1 and 2, or for the user's the written ones.
    groups: [Vec<String>; 2],
    /// Those of group 1 in compute.
    bindless: Vec<String>,
    derivatives: Derivatives,
}

pub(super) fn compile(sources: &Sources) -> Result<Option<Program>> {
    let root = sources.root()?;
    let unit = root.parse()?;
    let find = |[name, ty, _]: [&str; 3]| {
        unit.global_declarations.iter().find(|it| {
            matches!(it.node(), GlobalDeclaration::Function(it) if it.attributes.is_empty()
                && *it.ident.name() == name
                && it.parameters.first().is_some_and(|first| *first.ty.ident.name() == ty))
        })
    };
    let hooks: Vec<_> = HOOKS
        .iter()
        .filter_map(|hook| Some((hook, root.place(find(*hook)?.span().start))))
        .collect();
    let Some((_, place)) = hooks.first().cloned() else { return Ok(None) };
    let keep: Vec<_> = hooks.iter().map(|it| it.0[0].to_owned()).chain(variables(&unit)).collect();
    let flags =
        FLAGS.into_iter().chain(hooks.iter().map(|it| it.0[2])).map(str::to_owned).collect();

    // The user's code alone, where what is wrong with it can be said in its own terms.
    let mut alone =
        Linked::new(sources, &Request { keep: &keep, ours: &[], flags: &[], place: &place })?;
    let info = alone.validate()?;
    alone.check_sizes(&info)?;
    alone.check_operands()?;
    hooks.iter().try_for_each(|([name, ty, _], place)| alone.check_hook(name, ty, place))?;
    let (mut inputs, parameter_bytes) = alone.inputs()?;
    inputs.sort_by(|a, b| a.name.cmp(&b.name));
    let loads_texels = alone.check_material(sources, &inputs)?;
    let derivatives = alone.derivatives();
    // One word reports for all of a frame's materials, so each numbers its loops from elsewhere.
    let mut digest = DefaultHasher::new();
    root.text.hash(&mut digest);
    let (first_site, mut loops) = (digest.finish() as u32 & 0x7fff_f000, Vec::new());
    alone.add_loop_budget(&mut loops, first_site);

    let ours = |module: &'static str| {
        bindings_of(module).into_iter().map(move |it| format!("fire_0_{module}_0_{it}"))
    };
    let textures = inputs.iter().filter(|it| it.kind == InputKind::Image).map(|it| it.name.clone());
    let material = textures.chain([PARAMETERS.to_owned()]).chain(ours("material"));
    let (groups, checks) =
        ([ours("deform").collect(), material.collect()], Checks::Material { loads_texels });
    let bindless = ours("bindless").collect();
    let common = Common {
        sources,
        keep,
        flags,
        place,
        loops,
        first_site,
        checks,
        groups,
        bindless,
        derivatives,
    };
    let (mut stages, mut variants) = (Vec::new(), Vec::new());
    for (form, (own, group)) in common.compile_all()? {
        let index = |stage| {
            let known = stages.iter().position(|it| *it == stage);
            known.unwrap_or_else(|| (stages.len(), stages.push(stage)).0)
        };
        let stages = own.into_iter().map(index).collect();
        variants.push(Variant { stages, group, program: form.program, replaces: form.replaces });
    }
    let name = root.path.file_stem().unwrap_or_default().to_string_lossy().replace('-', "_");
    let kind = Kind::Material { displaces: hooks[0].0[0] == "vertex" };
    let Common { place, loops, .. } = common;
    Ok(Some(Program {
        name,
        kind,
        place,
        inputs,
        parameter_bytes,
        loops,
        first_site,
        stages,
        variants,
    }))
}

/// A variant's stages and its group 0.
type Compiled = (Vec<Stage>, Vec<(String, &'static str)>);

impl Common<'_> {
    fn compile_all(&self) -> Result<Vec<(Form, Compiled)>> {
        let mut forms = forms();
        forms.retain(|form| !form.is_compute() || self.derivatives < Derivatives::Own);
        let threads = thread::available_parallelism().map_or(1, usize::from).min(8);
        let share = |first: usize| {
            let own = forms.iter().skip(first).step_by(threads);
            with_deep_stack(|| own.map(|form| self.compile(form)).collect::<Vec<_>>())
        };
        let mut shares: Vec<_> = thread::scope(|scope| {
            let running: Vec<_> =
                (0..threads).map(|first| scope.spawn(move || share(first))).collect();
            running
                .into_iter()
                .map(|it| it.join().ok().flatten().unwrap_or_default().into_iter())
                .collect()
        });
        let crashed = || Err(self.place.error("the shader compiler failed on this material"));
        let results = (0..).map(|index| shares[index % threads].next().unwrap_or_else(crashed));
        forms.into_iter().zip(results).map(|(form, result)| Ok((form, result?))).collect()
    }

    fn compile(&self, form @ Form { recipe, .. }: &Form) -> Result<Compiled> {
        let mut flags = [&self.flags[..], &recipe.flags].concat();
        flags.extend(
            (form.is_compute() && self.derivatives == Derivatives::Sampled)
                .then(|| "PROBED".into()),
        );
        let groups =
            [if form.is_compute() { &self.bindless } else { &self.groups[0] }, &self.groups[1]];
        let request =
            Request { keep: &self.keep, ours: &recipe.entries, flags: &flags, place: &self.place };
        let mut linked = Linked::new(self.sources, &request)?;
        linked.module.entry_points.sort_by_key(|entry| entry.stage != ShaderStage::Vertex);
        linked.add_loop_budget(&mut self.loops.clone(), self.first_site);
        let info = linked.validate()?;
        linked.carry_varyings(&info);
        let (mut numbers, mut group) = (Vec::new(), Vec::new());
        for handle in linked.used_resources(&info) {
            let name = linked.module.global_variables[handle].name.as_ref();
            let key = name.map_or("", |it| if is_users(name) { written(it) } else { it });
            let mut drawn = (1..).zip(groups).filter_map(|(group, names)| {
                Some(ResourceBinding {
                    group,
                    binding: names.iter().position(|it| it == key)? as u32,
                })
            });
            numbers.push((
                handle,
                drawn.next().unwrap_or_else(|| {
                    group.push(linked.describe(handle));
                    ResourceBinding { group: 0, binding: group.len() as u32 - 1 }
                }),
            ));
        }
        let mut stages = linked.stages(&numbers, self.checks)?;
        for stage in &mut stages {
            stage.words = specialization::declare(std::mem::take(&mut stage.words));
        }
        Ok((stages, group))
    }
}

impl Linked {
    fn check_hook(&self, name: &str, ty: &str, place: &Place) -> Result<()> {
        let (linked_name, linked_type) = (format!("root_0_{name}"), format!("fire_0_v1_0_{ty}"));
        let is_ours =
            |ty: naga::Handle<_>| self.module.types[ty].name.as_ref() == Some(&linked_type);
        let suits = functions(&self.module).any(|it| {
            it.name.as_ref() == Some(&linked_name)
                && matches!(&it.arguments[..], [only] if is_ours(only.ty))
                && it.result.as_ref().is_some_and(|result| is_ours(result.ty))
        });
        match suits {
            true => Ok(()),
            false => Err(place.error(format!("`{name}` takes and returns `{ty}` from `fire::v1`"))),
        }
    }

    fn derivatives(&self) -> Derivatives {
        let own = functions(&self.module).filter(|it| is_users(it.name.as_ref()));
        let of = |(_, expression): (_, &Expression)| match expression {
            Expression::ImageSample {
                level: SampleLevel::Auto,
                offset: None,
                gather: None,
                ..
            } => Derivatives::Sampled,
            Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. }
            | Expression::Derivative { .. } => Derivatives::Own,
            _ => Derivatives::None,
        };
        own.flat_map(|it| it.expressions.iter()).map(of).max().unwrap_or(Derivatives::None)
    }

    /// Refuses what only a pass may do. Returns whether the user's code loads texels by their place.
    fn check_material(&self, sources: &Sources, inputs: &[Input]) -> Result<bool> {
        let place_of = |word: &str| sources.find(word).unwrap_or_else(|| self.fallback.clone());
        let resources = inputs.iter().filter(|it| it.kind != InputKind::Parameter);
        for (index, input) in resources.enumerate() {
            if input.kind != InputKind::Image || index >= MAX_TEXTURES {
                let rule =
                    format!("a material has only parameters and up to {MAX_TEXTURES} textures");
                return Err(place_of(&input.name).error(rule));
            }
        }
        let mut names =
            self.module.global_variables.iter().filter_map(|(_, it)| it.name.as_deref());
        if let Some(image) = names.find_map(|it| it.strip_prefix("fire_0_call_0_scene_")) {
            let place = place_of(&format!("scene_{}", image.trim_end_matches("_image")));
            return Err(place.error("a material cannot read the scene that it is drawn into"));
        }
        let own = || functions(&self.module).filter(|it| is_users(it.name.as_ref()));
        let mut all = own().flat_map(|it| statements(&it.body));
        if let Some((_, span)) = all.find(|(it, _)| matches!(it, Statement::Kill)) {
            let rule =
                "shadows would not follow `discard`: use `AlphaMode::Mask`, and set the alpha";
            return Err(self.error(span, rule));
        }
        let mut expressions = own().flat_map(|it| it.expressions.iter());
        Ok(expressions.any(|(_, it)| matches!(it, Expression::ImageLoad { .. })))
    }
}
