//! Which of fire's own programs and variants a user's material is linked into.

use crate::declarations::{self, Recipe};
use wesl::syntax::{DeclarationKind, GlobalDeclaration, TranslationUnit};

/// One form of one program, with the indices of the variants that it stands in for.
pub(super) struct Form {
    pub(super) program: String,
    pub(super) recipe: Recipe,
    pub(super) replaces: Vec<u32>,
}

fn text_of(module: &str) -> &'static str {
    fire_shader_sources::MODULES.iter().find(|it| it.0 == module).map_or("", |it| it.1)
}

/// Whether the program draws the scene's objects. Compiling fire's own shaders checks this.
pub(crate) fn draws_objects(program: &declarations::Program) -> bool {
    let entries = program.variants().swap_remove(0).entries;
    entries.first().is_some_and(|(module, function)| {
        let text = text_of(module);
        text.contains("import package::vertex::")
            && text.contains(&format!("fn {function}(in: Vertex)"))
    })
}

/// Whether a user's material is linked into it. Compute programs say so with the flag `PLACES`.
pub(crate) fn takes_materials(program: &declarations::Program) -> bool {
    draws_objects(program) || program.variants()[0].flags.iter().any(|it| it == "PLACES")
}

impl Form {
    pub(super) fn is_compute(&self) -> bool {
        self.recipe.flags.iter().any(|it| it == "COMPUTE")
    }
}

/// Every program that draws objects. A material with a shader always has the core's maps and at most
/// two UV sets, and `custom_vertex.wesl` serves deformed and thin meshes alike, so few forms are left.
pub(super) fn forms() -> Vec<Form> {
    let mut forms: Vec<Form> = Vec::new();
    for (module, text) in
        fire_shader_sources::MODULES.iter().filter(|it| it.1.contains("// @program"))
    {
        let source = declarations::parse(module, text).expect("fire's own modules are sound");
        for program in source.programs.iter().filter(|it| takes_materials(it)) {
            let variants = program.variants();
            let has = |recipe: &Recipe, flag: &str| recipe.flags.iter().any(|it| it == flag);
            let reads_maps = variants.iter().any(|it| has(it, "CORE_MAPS"));
            for (index, mut recipe) in (0..).zip(variants) {
                let is_lean = has(&recipe, "COMPUTE") && !has(&recipe, "UV");
                if is_lean || has(&recipe, "WIDE") || reads_maps && !has(&recipe, "CORE_MAPS") {
                    continue;
                }
                let entry_modules = recipe.entries.iter().map(|(module, _)| text_of(module));
                let heeds_thin = entry_modules.into_iter().any(|it| it.contains("THIN"));
                recipe.flags.retain(|it| it != "DEFORMED" && (heeds_thin || it != "THIN"));
                recipe.suffix.clear();
                match forms.iter_mut().find(|it| it.program == program.name && it.recipe == recipe)
                {
                    Some(same) => same.replaces.push(index),
                    None => forms.push(Form {
                        program: program.name.clone(),
                        recipe,
                        replaces: vec![index],
                    }),
                }
            }
        }
    }
    forms
}

/// The variables of a module that fills a bind group, in the order of their bindings.
pub(super) fn bindings_of(module: &str) -> Vec<String> {
    let unit: TranslationUnit = text_of(module).parse().expect("fire's own modules are sound");
    variables(&unit)
}

pub(super) fn variables(unit: &TranslationUnit) -> Vec<String> {
    let globals = unit.global_declarations.iter().filter_map(|global| match global.node() {
        GlobalDeclaration::Declaration(it) if matches!(it.kind, DeclarationKind::Var(_)) => {
            Some(it.ident.to_string())
        }
        _ => None,
    });
    globals.collect()
}
