//! Compiles every variant of every program, and gives each resource its group and number.
//!
//! A resource of a module with `@group` is numbered by its place in that module. All others are in
//! group 0, which the pass binds: first the program's own that the variant uses, then all those of
//! each imported module of which it uses any.

use crate::declarations::{self, Recipe, Sources};
use crate::link::Linked;
use crate::reflect::{Entry, Locations, Origin, Resource, Struct, is_resource};
use crate::spirv;
use crate::user::draws_objects;
use anyhow::{Context, Result, ensure};
use naga::{ResourceBinding, ShaderStage};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The vertex shader of a program that names only a fragment shader.
const FULLSCREEN: (&str, &str) = ("fullscreen", "vertex");

pub(crate) struct Library<'a> {
    pub(crate) programs: Vec<Program<'a>>,
    pub(crate) modules: Vec<Module>,
    /// By module, in their order there.
    pub(crate) resources: BTreeMap<String, Vec<Resource>>,
    pub(crate) structs: BTreeMap<String, Struct>,
    pub(crate) constants: BTreeMap<Origin, (&'static str, String)>,
    pub(crate) sources: &'a Sources,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Draw,
    Fullscreen,
    Compute,
}

pub(crate) struct Program<'a> {
    pub(crate) declared: &'a declarations::Program,
    pub(crate) module: &'a str,
    pub(crate) kind: Kind,
    /// All that any variant has in group 0.
    pub(crate) fields: Vec<Resource>,
    pub(crate) constants: Struct,
    pub(crate) variants: Vec<Variant>,
}

pub(crate) struct Variant {
    /// Indices of modules, in the order of their stages.
    pub(crate) modules: Vec<usize>,
    /// By binding of group 0, the index of the program's field.
    pub(crate) fields: Vec<usize>,
}

pub(crate) struct Module {
    pub(crate) name: String,
    pub(crate) stage: ShaderStage,
    pub(crate) words: Vec<u32>,
    pub(crate) bindings: Vec<(ResourceBinding, Resource)>,
    pub(crate) constant_bytes: u32,
    pub(crate) locations: Locations,
    pub(crate) by_sample: bool,
    pub(crate) workgroup: [u32; 3],
}

/// A variant's stages before they have binding numbers.
struct Stages {
    linked: Vec<(Origin, Linked)>,
    for_triangles: bool,
    suffix: String,
}

impl<'a> Library<'a> {
    pub(crate) fn new(folder: &Path, sources: &'a Sources) -> Result<Self> {
        let (programs, modules, resources, structs, constants) = Default::default();
        let mut library = Self { programs, modules, resources, structs, constants, sources };
        let mut pending = Vec::new();
        for (module, source) in sources {
            for declared in &source.programs {
                let variants = declared.variants().into_iter().map(|recipe| {
                    library
                        .link(folder, &recipe)
                        .with_context(|| format!("{} {recipe:?}", declared.name))
                });
                pending.push((module, declared, variants.collect::<Result<Vec<_>>>()?));
            }
        }
        for (module, resources) in &mut library.resources {
            let globals = &sources[module].globals;
            resources.sort_by_key(|it| globals.iter().position(|name| *name == it.origin.1));
        }
        for (module, declared, variants) in pending {
            let program = library.program(folder, module, declared, variants);
            library.programs.push(program.with_context(|| declared.name.clone())?);
        }
        Ok(library)
    }

    /// Links a variant's stages, and takes note of all that they declare.
    fn link(&mut self, folder: &Path, recipe: &Recipe) -> Result<Stages> {
        let mut stages = Vec::new();
        for entry in &recipe.entries {
            let linked = Linked::new(folder, entry, &recipe.flags)?;
            for resource in linked.resources()? {
                let known = self.resources.entry(resource.origin.0.clone()).or_default();
                match known.iter().find(|it| it.origin == resource.origin) {
                    Some(same) => ensure!(same.kind == resource.kind, "{same:?} is of two kinds"),
                    None => known.push(resource),
                }
            }
            for (name, found) in linked.buffer_structs()? {
                // A variant may shorten an array at the end. The longest form stands for all.
                let known = self.structs.entry(name.clone()).or_insert_with(|| found.clone());
                let front = |it: &Struct| it.members[..it.members.len() - 1].to_vec();
                ensure!(front(known) == front(&found), "there are two structs named `{name}`");
                if found.size > known.size {
                    *known = found;
                }
            }
            for (origin, value) in linked.constants() {
                let known = self.constants.entry(origin.clone()).or_insert_with(|| value.clone());
                ensure!(*known == value, "{origin:?} has a type, so flags may not change it");
            }
            stages.push((entry.clone(), linked));
        }
        stages.sort_by_key(|(_, linked)| linked.entry().stage != ShaderStage::Vertex);
        let for_triangles = !recipe.flags.iter().any(|it| it == "THIN");
        Ok(Stages { linked: stages, for_triangles, suffix: recipe.suffix.clone() })
    }

    fn program(
        &mut self,
        folder: &Path,
        module: &'a str,
        declared: &'a declarations::Program,
        mut variants: Vec<Stages>,
    ) -> Result<Program<'a>> {
        let first = variants.first().and_then(|variant| variant.linked.first());
        let kind = match first.context("it has no entry point")?.1.entry().stage {
            ShaderStage::Vertex => Kind::Draw,
            ShaderStage::Fragment => Kind::Fullscreen,
            _ => Kind::Compute,
        };
        if kind == Kind::Fullscreen {
            let entry = (FULLSCREEN.0.to_owned(), FULLSCREEN.1.to_owned());
            for variant in &mut variants {
                variant.linked.insert(0, (entry.clone(), Linked::new(folder, &entry, &[])?));
            }
        }
        let used: Vec<_> =
            variants.iter().map(|it| self.pass_group(module, it)).collect::<Result<_>>()?;
        let (own, imported): (Vec<_>, Vec<_>) =
            self.resources.iter().partition(|(name, _)| *name == module);
        let fields = own.into_iter().chain(imported).flat_map(|(_, resources)| resources);
        let fields = fields.filter(|field| used.iter().any(|set| set.contains(&field.origin)));
        let (fields, constants) = (fields.cloned().collect(), Struct::default());
        let mut program =
            Program { declared, module, kind, fields, constants, variants: Vec::new() };
        for (stages, used) in variants.into_iter().zip(used) {
            let fields = 0..program.fields.len();
            let fields: Vec<_> =
                fields.filter(|&at| used.contains(&program.fields[at].origin)).collect();
            let bound: Vec<_> =
                fields.iter().map(|&at| program.fields[at].origin.clone()).collect();
            let mut modules = Vec::new();
            for (entry, linked) in stages.linked {
                if let Some(constants) = linked.push_constants()? {
                    let agrees = program.constants.size == 0 || program.constants == constants;
                    ensure!(agrees, "its stages and variants must have the same push constants");
                    program.constants = constants;
                }
                let suffix = if entry.0 == FULLSCREEN.0 { "" } else { &stages.suffix };
                let name = format!("{}.{}{suffix}", entry.0, entry.1);
                modules.push(self.module(name, linked, &bound, stages.for_triangles)?);
            }
            program.variants.push(Variant { modules, fields });
        }
        let reads_meshes =
            !self.modules[program.variants[0].modules[0]].locations.attributes.is_empty();
        let places = reads_meshes && program.fields.iter().any(|it| it.origin.0 == "objects");
        ensure!(
            places == draws_objects(declared),
            "users' materials would miss it; see `draws_objects`"
        );
        Ok(program)
    }

    /// What a variant of a program in `module` has in group 0.
    fn pass_group(&self, module: &str, stages: &Stages) -> Result<BTreeSet<Origin>> {
        let mut set = BTreeSet::new();
        for (_, linked) in &stages.linked {
            for Resource { origin, .. } in linked.resources()? {
                if origin.0 == module {
                    set.insert(origin);
                } else if self.sources[&origin.0].group.is_none() {
                    set.extend(self.resources[&origin.0].iter().map(|it| it.origin.clone()));
                }
            }
        }
        Ok(set)
    }

    /// Returns the index of the compiled module. Variants that come out alike share one, under
    /// the name of the first.
    fn module(
        &mut self,
        name: String,
        mut linked: Linked,
        bound: &[Origin],
        for_triangles: bool,
    ) -> Result<usize> {
        let number = |resource: Resource| {
            let (origin, group) = (&resource.origin, self.sources[&resource.origin.0].group);
            let place = match group {
                Some(_) => self.resources[&origin.0].iter().position(|it| it.origin == *origin),
                None => bound.iter().position(|it| it == origin),
            };
            let binding = place.expect("every resource was noted when it was linked") as u32;
            (ResourceBinding { group: group.unwrap_or(0), binding }, resource)
        };
        let bindings: Vec<_> = linked.resources()?.into_iter().map(number).collect();
        let globals =
            linked.module.global_variables.iter_mut().filter(|(_, it)| is_resource(it.space));
        globals
            .zip(&bindings)
            .for_each(|((_, global), (number, _))| global.binding = Some(*number));

        let entry = Entry { module: &linked.module, entry: linked.entry() };
        let (words, locations) = (spirv::translate(&linked, for_triangles)?, entry.locations()?);
        if let Some(same) =
            self.modules.iter().position(|it| it.words == words && it.locations == locations)
        {
            return Ok(same);
        }
        ensure!(self.modules.iter().all(|it| it.name != name), "two modules are named `{name}`");
        self.modules.push(Module {
            name,
            stage: linked.entry().stage,
            words,
            bindings,
            constant_bytes: linked.push_constants()?.map_or(0, |it| it.end()),
            locations,
            by_sample: entry.runs_by_sample(),
            workgroup: linked.entry().workgroup_size,
        });
        Ok(self.modules.len() - 1)
    }
}

impl Struct {
    /// Where its last member ends.
    fn end(&self) -> u32 {
        self.members.last().map_or(0, |last| last.offset + last.size)
    }
}
