//! Writes the Rust side of a user's file: a struct for each program, and for each type that they share.

use super::inputs::{Data, Input, InputKind};
use super::{CompiledFile, Kind, Program, Result};
use crate::write_modules::camel_case;
use std::collections::BTreeMap;
use std::path::Path;

const EXTEND: &str = "::fire_core::extend";

/// `name.bin` lies beside what this returns, and `source` is where a reload looks.
pub(crate) fn write_rust(file: &CompiledFile, name: &str, source: &Path) -> Result<String> {
    let mut items = BTreeMap::new();
    for program in &file.programs {
        let text = match program.kind {
            Kind::Material { displaces } => material_struct(program, displaces)?,
            _ => program_struct(program),
        };
        let mut found = vec![(camel_case(&program.name), text)];
        program.inputs.iter().for_each(|input| data_structs(&input.data, &mut found));
        for (name, text) in found {
            if items.insert(name.clone(), text.clone()).is_some_and(|other| other != text) {
                let fault = format!("two programs or structs would both be `{name}` in Rust");
                return Err(program.place.error(fault));
            }
        }
    }
    let (bytes, source) = (format!("{name}.bin"), source.to_string_lossy());
    Ok(format!(
        "/// The compiled file.\n#[allow(unsafe_code)]\n\
         // SAFETY: fire-shader-compiler wrote these bytes.\n\
         pub static FILE: {EXTEND}::ShaderFile =\n    \
         unsafe {{ {EXTEND}::ShaderFile::from_compiled({source:?}, include_bytes!({bytes:?})) }};\n{}",
        items.into_values().collect::<String>()
    ))
}

/// WGSL reserves the few words that cannot be raw identifiers.
fn field(name: &str) -> String {
    format!("r#{name}")
}

fn data_structs(data: &Data, found: &mut Vec<(String, String)>) {
    let Data { name, members, .. } = data;
    if members.is_empty() {
        return;
    }
    members.iter().for_each(|(.., member)| data_structs(member, found));
    let each = |text: &dyn Fn(String, u32, &str) -> String| -> String {
        members.iter().map(|(name, at, data)| text(field(name), *at, &data.rust)).collect()
    };
    let fields = each(&|name, _, ty| format!("    pub {name}: {ty},\n"));
    let writes = each(&|name, at, _| {
        format!("        {EXTEND}::ShaderData::write(&self.{name}, &mut bytes[{at}..]);\n")
    });
    let reads =
        each(&|name, at, _| format!("{name}: {EXTEND}::ShaderData::read(&bytes[{at}..]), "));
    let size = data.element_size;
    let text = format!(
        "\n#[derive(Clone, Copy, Debug, PartialEq)]\npub struct {name} {{\n{fields}}}\n\
         impl {EXTEND}::ShaderData for {name} {{\n    \
         const NAME: &'static str = {name:?};\n    const SIZE: usize = {size};\n    \
         fn write(&self, bytes: &mut [u8]) {{\n{writes}    }}\n    \
         fn read(bytes: &[u8]) -> Self {{\n        Self {{ {reads}}}\n    }}\n}}\n"
    );
    found.push((name.clone(), text));
}

fn program_struct(program: &Program) -> String {
    let (mut fields, mut calls) = (String::new(), String::new());
    for Input { name, kind, data: Data { rust, .. }, .. } in &program.inputs {
        let (ty, method) = match kind {
            InputKind::Parameter => (rust.clone(), "parameter"),
            InputKind::Buffer => (format!("&'a {EXTEND}::Buffer<'g, {rust}>"), "buffer"),
            InputKind::WrittenBuffer => (format!("&'a mut {EXTEND}::Buffer<'g, {rust}>"), "buffer"),
            InputKind::Image => (format!("&'a {EXTEND}::Image<'g>"), "image"),
            InputKind::WrittenImage => (format!("&'a mut {EXTEND}::Image<'g>"), "image"),
        };
        let borrow = if *kind == InputKind::Parameter { "" } else { "&*" };
        fields += &format!("    pub {}: {ty},\n", field(name));
        calls += &format!(".{method}({name:?}, {borrow}self.{})", field(name));
    }
    let (derives, declared, used) =
        match program.inputs.iter().all(|input| input.kind == InputKind::Parameter) {
            true => ("Clone, Copy, Debug, PartialEq", "", ""),
            false => ("Debug", "<'a, 'g>", "<'_, 'g>"),
        };
    let (name, own, kind) = (camel_case(&program.name), &program.name, program.kind);
    let body = if fields.is_empty() { ";".to_owned() } else { format!(" {{\n{fields}}}") };
    format!(
        "\n/// The program `{own}`.\n#[derive({derives})]\npub struct {name}{declared}{body}\n\
         impl<'g> {EXTEND}::Program<'g> for {name}{used} {{\n    \
         fn call(&self) -> {EXTEND}::Call<'g> {{\n        FILE.call({own:?}){calls}\n    }}\n}}\n\
         impl<'g> {EXTEND}::{kind:?}Program<'g> for {name}{used} {{}}\n"
    )
}

fn material_struct(program: &Program, displaces: bool) -> Result<String> {
    const REACH: &str = "max_displacement";
    let (mut fields, mut calls) = (String::new(), String::new());
    for Input { name, kind, data, .. } in &program.inputs {
        let (ty, method) = match kind {
            InputKind::Parameter => (data.rust.clone(), "parameter"),
            _ => (format!("{EXTEND}::ShaderTexture"), "texture"),
        };
        if name == REACH && displaces {
            return Err(program
                .place
                .error(format!("`{REACH}` is fire's; give the input another name")));
        }
        fields += &format!("    pub {}: {ty},\n", field(name));
        calls += &format!(".{method}({name:?}, it.{})", field(name));
    }
    if displaces {
        fields += &format!(
            "    /// How far `vertex` may move a vertex, in model space.\n    pub {REACH}: f32,\n"
        );
        calls += &format!(".{REACH}(it.{REACH})");
    }
    let name = camel_case(&program.name);
    let (body, given) =
        if fields.is_empty() { (";".to_owned(), "_") } else { (format!(" {{\n{fields}}}"), "it") };
    Ok(format!(
        "\n/// The file's material.\n#[derive(Clone, Copy, Debug, PartialEq)]\npub struct {name}{body}\n\
         impl ::core::convert::From<{name}> for {EXTEND}::MaterialShader {{\n    \
         fn from({given}: {name}) -> Self {{\n        FILE.material(){calls}\n    }}\n}}\n"
    ))
}
