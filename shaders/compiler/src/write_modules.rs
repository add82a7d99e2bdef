//! Writes what `fire-shaders` holds: the SPIR-V, each module's interface, and the constants.

use crate::layout::{Library, Module};
use crate::stored::{Files, HEADER};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub(crate) fn write(library: &Library<'_>, folder: &Path) -> Files {
    let spirv = library.modules.iter().map(|module| {
        let bytes = module.words.iter().flat_map(|word| word.to_le_bytes());
        (folder.join(format!("{}.spv", module.name)), bytes.collect())
    });
    let rust = [
        ("modules.rs", modules(&library.modules) + &object_programs(library)),
        ("attributes.rs", attributes(&library.modules)),
        ("constants.rs", constants(library)),
    ];
    spirv
        .chain(rust.map(|(name, text)| (folder.join(name), (HEADER.to_owned() + &text).into())))
        .collect()
}

/// `first_name` as `FirstName`.
pub(crate) fn camel_case(name: &str) -> String {
    let capitalized = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    name.split('_').map(capitalized).collect()
}

pub(crate) fn joined<T>(
    items: impl IntoIterator<Item = T>,
    text: impl FnMut(T) -> String,
) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join(", ")
}

impl Module {
    /// The name of its static.
    pub(crate) fn identifier(&self) -> String {
        self.name.replace('.', "_").to_uppercase()
    }
}

fn modules(modules: &[Module]) -> String {
    let mut text = "#![allow(missing_docs)]\n\n\
        use crate::{Aligned, Attribute, BindingKind, Shader, ShaderBinding, ShaderStage, VertexAttribute};\n\
        use crate::{BindingKind::*, TextureKind::*};\n\n\
        const fn at(group: u32, binding: u32, kind: BindingKind, min_size: u64) -> ShaderBinding {\n    \
        ShaderBinding { group, binding, kind, min_size }\n}\n\n\
        const fn reads(name: Attribute, location: u32, components: u32) -> VertexAttribute {\n    \
        VertexAttribute { name, location, components }\n}\n\n"
        .to_owned();
    for module @ Module { name, stage, constant_bytes, locations, by_sample, workgroup, .. } in
        modules
    {
        let bindings = joined(&module.bindings, |(number, it)| {
            format!("at({}, {}, {}, {})", number.group, number.binding, it.kind, it.min_size)
        });
        let attributes = joined(&locations.attributes, |(name, location, components)| {
            format!("reads(Attribute::{}, {location}, {components})", camel_case(name))
        });
        text += &format!(
            "pub static {}: Shader = Shader {{ name: {name:?}, stage: ShaderStage::{stage:?}, \
             code: &Aligned(*include_bytes!(\"{name}.spv\")).0, bindings: &[{bindings}], \
             constant_bytes: {constant_bytes}, attributes: &[{attributes}], inputs: {}, outputs: {}, \
             integer_outputs: {}, by_sample: {by_sample}, workgroup: {workgroup:?} }};\n",
            module.identifier(),
            locations.inputs,
            locations.outputs,
            locations.integer_outputs,
        );
    }
    let all = joined(modules, |module| format!("&{}", module.identifier()));
    text + &format!("\npub static ALL: &[&Shader] = &[{all}];\n")
}

/// By program, the names of its resources, with which a user's material finds them.
fn object_programs(library: &Library<'_>) -> String {
    let programs = library.programs.iter().filter(|it| crate::user::takes_materials(it.declared));
    let rows = joined(programs, |program| {
        let names = joined(&program.fields, |it| format!("\"{}::{}\"", it.origin.0, it.origin.1));
        format!("({:?}, &[{names}])", program.declared.name)
    });
    format!("\npub static OBJECT_PROGRAMS: &[(&str, &[&str])] = &[{rows}];\n")
}

fn attributes(modules: &[Module]) -> String {
    let all = modules.iter().flat_map(|module| &module.locations.attributes);
    let names: BTreeSet<_> = all.map(|(name, ..)| camel_case(name)).collect();
    format!(
        "/// What an input of a vertex shader means, by its name there.\n\
         #[derive(Clone, Copy, Debug, PartialEq, Eq)]\n#[allow(missing_docs)]\npub enum Attribute {{ {} }}\n\n\
         impl Attribute {{\n    pub(crate) const ALL: &[Self] = &[{}];\n}}\n",
        joined(&names, String::clone),
        joined(&names, |name| format!("Self::{name}"))
    )
}

fn constants(library: &Library<'_>) -> String {
    let mut by_module = BTreeMap::<_, String>::new();
    for ((module, name), (ty, value)) in &library.constants {
        *by_module.entry(module).or_default() +=
            &format!("    pub const {name}: {ty} = {value};\n");
    }
    let modules =
        by_module.iter().map(|(module, items)| format!("\npub mod {module} {{\n{items}}}\n"));
    let groups = library.sources.iter().filter_map(|(module, source)| {
        Some(format!("\npub const {}_GROUP: usize = {};\n", module.to_uppercase(), source.group?))
    });
    "#![allow(missing_docs)]\n".to_owned() + &groups.chain(modules).collect::<String>()
}
