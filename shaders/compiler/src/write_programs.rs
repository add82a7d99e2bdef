//! Writes the Rust side of each program: what it binds, its variants, and the structs of its buffers.

use crate::layout::{Kind, Library, Program};
use crate::reflect::{Resource, Struct};
use crate::stored::HEADER;
use crate::write_modules::{camel_case, joined};
use anyhow::{Result, ensure};
use std::collections::BTreeSet;
use std::fmt::Write;

const PRELUDE: &str = "#![allow(missing_docs, unused_lifetimes, clippy::all)]

use super::graph::{Binder, Buffer, Compute, Draw, Fullscreen, Image, Program};
use super::shader::Variant;
use crate::backend::{BindLayout, BindingKind::*, SamplerDesc, TextureKind::*};
use fire_shaders::modules::*;
";

pub(crate) fn write(library: &Library<'_>) -> Result<String> {
    let mut out = format!("{HEADER}{PRELUDE}");
    for (name, structure) in &library.structs {
        buffer_struct(&mut out, name, structure)?;
    }
    let imported: BTreeSet<_> = (library.programs.iter())
        .flat_map(|program| {
            program.fields.iter().map(|it| &it.origin.0).filter(|it| *it != program.module)
        })
        .collect();
    for (module, resources) in &library.resources {
        if library.sources[module].group.is_some() {
            let (name, kinds) = (module.to_uppercase(), joined(resources, |it| it.kind.to_owned()));
            writeln!(out, "\npub const {name}_LAYOUT: BindLayout = &[{kinds}];")?;
        } else if imported.contains(module) {
            module_bindings(&mut out, module, resources)?;
        }
    }
    for program in &library.programs {
        program_struct(&mut out, program)?;
        variants(&mut out, program, library)?;
    }
    Ok(out)
}

/// Padding is spelled out, so that the struct is plain bytes.
fn buffer_struct(out: &mut String, name: &str, structure: &Struct) -> Result<()> {
    writeln!(out, "\n#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]")?;
    writeln!(out, "#[allow(dead_code)]\n#[repr(C)]\npub struct {name} {{")?;
    let ends = structure.members.iter().skip(1).map(|next| next.offset).chain([structure.size]);
    for (member, end) in structure.members.iter().zip(ends) {
        writeln!(out, "    pub {}: {},", member.name, member.ty)?;
        let words = (end - member.offset - member.size) / 4;
        if words > 0 {
            writeln!(out, "    pub _after_{}: [u32; {words}],", member.name)?;
        }
    }
    writeln!(out, "}}\nconst _: () = assert!(size_of::<{name}>() == {});", structure.size)?;
    Ok(())
}

impl Resource {
    /// Its type in the graph, and the method of `Binder` that takes it.
    fn handle(&self) -> (&'static str, &'static str) {
        match self.kind {
            "Uniform" | "Storage" | "WritableStorage" => ("Buffer<'g>", "buffer"),
            "Sampler" | "ComparisonSampler" => ("SamplerDesc", "sampler"),
            _ => ("Image<'g>", "image"),
        }
    }

    fn is_written(&self) -> bool {
        matches!(self.kind, "WritableStorage" | "StorageTexture")
    }
}

impl Program<'_> {
    fn unused_unless_testing(&self) -> &'static str {
        match self.module {
            "graph_test" => "#[cfg_attr(not(feature = \"unstable-graph\"), allow(dead_code))]\n",
            _ => "",
        }
    }
}

/// The resources of an imported module. The pass that makes them returns this, and others borrow it.
fn module_bindings(out: &mut String, module: &str, resources: &[Resource]) -> Result<()> {
    let name = camel_case(module);
    writeln!(out, "\npub struct {name}Bindings<'g> {{")?;
    for resource in resources {
        writeln!(out, "    pub {}: {},", resource.origin.1, resource.handle().0)?;
    }
    let calls = resources.iter().map(|it| format!("to.{}(&self.{}); ", it.handle().1, it.origin.1));
    let calls: String = calls.collect();
    writeln!(out, "}}\nimpl<'g> {name}Bindings<'g> {{")?;
    Ok(writeln!(out, "    fn bind(&self, to: &mut Binder<'_, 'g>) {{ {calls}}}\n}}")?)
}

/// The name and type of each field of a program's variant key.
fn key_fields(program: &Program<'_>) -> Vec<(String, String)> {
    let fields = program.declared.axes.iter().map(|axis| match axis.cases.is_empty() {
        true => (axis.name.clone(), "bool".to_owned()),
        false => (axis.name.clone(), program.declared.name.clone() + &camel_case(&axis.name)),
    });
    fields.collect()
}

fn program_struct(out: &mut String, program: &Program<'_>) -> Result<()> {
    let name = &program.declared.name;
    ensure!(!program.fields.is_empty(), "{name} binds nothing");
    let (mut fields, mut calls, mut index) = (Vec::new(), String::new(), 0);
    let together =
        |a: &Resource, b: &Resource| a.origin.0 == b.origin.0 && a.origin.0 != program.module;
    for run in program.fields.chunk_by(together) {
        let ((module, own_name), (handle, method)) = (&run[0].origin, run[0].handle());
        let borrow = if run.iter().any(Resource::is_written) { "&'a mut " } else { "&'a " };
        let (field, ty, call) = match (module == program.module, method) {
            (true, "sampler") => (own_name, handle.to_owned(), "to.sampler(it)".to_owned()),
            (true, _) => (own_name, format!("{borrow}{handle}"), format!("to.{method}(it)")),
            (false, _) => (
                module,
                format!("{borrow}{}Bindings<'g>", camel_case(module)),
                "it.bind(to)".to_owned(),
            ),
        };
        if program.variants.iter().all(|variant| variant.fields.contains(&index)) {
            fields.push((field.clone(), ty));
            writeln!(calls, "        {{ let it = &self.{field}; {call} }}")?;
        } else {
            fields.push((field.clone(), format!("Option<{ty}>")));
            let absent = format!("None => to.absent({})", run.len());
            writeln!(calls, "        match &self.{field} {{ Some(it) => {call}, {absent} }}")?;
        }
        index += run.len();
    }
    for member in &program.constants.members {
        fields.push((member.name.clone(), member.ty.clone()));
        writeln!(calls, "        to.constant({}, &self.{});", member.offset, member.name)?;
    }
    if program.kind != Kind::Draw {
        fields.extend(key_fields(program));
    }
    let (module, unused) = (program.module, program.unused_unless_testing());
    writeln!(out, "\n/// From `{module}.wesl`.\n{unused}pub struct {name}<'a, 'g> {{")?;
    fields.iter().try_for_each(|(field, ty)| writeln!(out, "    pub {field}: {ty},"))?;
    writeln!(out, "}}\nimpl<'g> Program<'g> for {name}<'_, 'g> {{")?;
    Ok(writeln!(out, "    fn bind(&self, to: &mut Binder<'_, 'g>) {{\n{calls}    }}\n}}")?)
}

fn variants(out: &mut String, program: &Program<'_>, library: &Library<'_>) -> Result<()> {
    const DERIVES: &str = "#[derive(Clone, Copy, Debug, PartialEq, Eq)]";
    let (name, key) = (&program.declared.name, key_fields(program));
    let mut index = "0".to_owned();
    for (axis, (field, ty)) in program.declared.axes.iter().zip(&key) {
        index = format!("({index}) * {} + key.{field} as usize", axis.len());
        if !axis.cases.is_empty() {
            writeln!(out, "{DERIVES}\npub enum {ty} {{ {} }}", axis.cases.join(", "))?;
        }
    }
    index = index.replace("(0)", "0");
    let parameter = if key.is_empty() { "_key" } else { "key" };
    if program.kind == Kind::Draw {
        let fields = joined(&key, |(field, ty)| format!("pub {field}: {ty}"));
        let unused = program.unused_unless_testing();
        writeln!(out, "{DERIVES}\n{unused}pub struct {name}Variant {{ {fields} }}")?;
        writeln!(out, "impl<'g> Draw<'g> for {name}<'_, 'g> {{\n    type Key = {name}Variant;")?;
        writeln!(out, "    const NAME: &'static str = {name:?};")?;
        writeln!(out, "    fn index({parameter}: Self::Key) -> usize {{ {index} }}")?;
        writeln!(out, "    fn variant(key: Self::Key) -> &'static Variant {{")?;
        index = "Self::index(key)".to_owned();
    } else {
        let kind = if program.kind == Kind::Compute { "Compute" } else { "Fullscreen" };
        writeln!(out, "impl<'g> {kind}<'g> for {name}<'_, 'g> {{")?;
        if program.kind == Kind::Compute {
            let body = format!("let {parameter} = self; ({name:?}, {index})");
            writeln!(out, "    fn key(&self) -> (&'static str, usize) {{ {body} }}")?;
        }
        writeln!(
            out,
            "    fn variant(&self) -> &'static Variant {{\n        let {parameter} = self;"
        )?;
    }
    writeln!(out, "        static VARIANTS: [Variant; {}] = [", program.variants.len())?;
    for variant in &program.variants {
        let stages =
            joined(&variant.modules, |&at| format!("&{}", library.modules[at].identifier()));
        let layout = joined(&variant.fields, |&at| program.fields[at].kind.to_owned());
        let fields = &variant.fields;
        writeln!(
            out,
            "            Variant {{ stages: &[{stages}], layout: &[{layout}], fields: &{fields:?} }},"
        )?;
    }
    Ok(writeln!(out, "        ];\n        &VARIANTS[{index}]\n    }}\n}}")?)
}
