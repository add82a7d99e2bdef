//! Reads what `encode.rs` in the shader compiler wrote.

use crate::user::{BUILT_INS, Input, InputKind, ProgramKind, UserProgram};
use crate::{Attribute, BindingKind, Shader, ShaderBinding, ShaderStage, TextureKind};
use crate::{Variant, VertexAttribute};
use std::fmt::Debug;

/// The programs of a user's file, or `None` if another version of the compiler wrote it. They are
/// never freed, as pipelines name their shaders for as long as a renderer lives.
///
/// # Safety
///
/// `fire-shader-compiler` must have written `bytes`: devices are given the code in them unchecked.
#[allow(unsafe_code, reason = "the keyword holds the caller to the contract")]
pub unsafe fn decode(bytes: &[u8]) -> Option<&'static [UserProgram]> {
    let room = vec![0; bytes.len() + 3].leak();
    let start = room.as_ptr().addr().wrapping_neg() % 4;
    let aligned = &mut room[start..][..bytes.len()];
    aligned.copy_from_slice(bytes);
    let mut reader = Reader(aligned);
    (reader.text()? == env!("CARGO_PKG_VERSION")).then(|| reader.list(Reader::program))?
}

/// In the order in which the core lists them. `program` is fire's, for a variant of a material.
fn resource_names(program: &str, inputs: &[Input]) -> Vec<&'static str> {
    match crate::modules::OBJECT_PROGRAMS.iter().find(|it| it.0 == program) {
        Some((_, resources)) => [resources, &BUILT_INS[..]].concat(),
        None => BUILT_INS.into_iter().chain(inputs.iter().map(|input| input.name)).collect(),
    }
}

struct Reader(&'static [u8]);

impl Reader {
    fn word(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(*self.0.split_off(..4)?.first_chunk()?))
    }

    fn text(&mut self) -> Option<&'static str> {
        let length = self.word()? as usize;
        str::from_utf8(&self.0.split_off(..length.next_multiple_of(4))?[..length]).ok()
    }

    fn items<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.word()?).map(|_| read(self)).collect()
    }

    fn list<T>(&mut self, read: impl FnMut(&mut Self) -> Option<T>) -> Option<&'static [T]> {
        Some(self.items(read)?.leak())
    }

    /// The case that is written by its name.
    fn one_of<T: Debug>(&mut self, cases: impl IntoIterator<Item = T>) -> Option<T> {
        let name = self.text()?;
        cases.into_iter().find(|case| format!("{case:?}") == name)
    }

    fn binding_kind(&mut self) -> Option<BindingKind> {
        use {BindingKind::*, TextureKind::*};
        let textures = [Flat, Multisampled, Cube, Integer, Depth, MultisampledDepth, DepthArray];
        let others =
            [Uniform, Storage, WritableStorage, StorageTexture, Sampler, ComparisonSampler];
        let arrays = [StorageArray, TextureArray, SamplerArray];
        self.one_of(others.into_iter().chain(arrays).chain(textures.map(Texture)))
    }

    fn program(&mut self) -> Option<UserProgram> {
        use ProgramKind::*;
        let (name, kind) = (self.text()?, self.one_of([Compute, Fullscreen, Draw, Material])?);
        let mut inputs = self.items(Self::input)?;
        inputs.sort_by_key(|input| input.kind == InputKind::Parameter);
        let (inputs, parameter_bytes) = (&*inputs.leak(), self.word()?);
        let loops = self.list(|it| Some((it.text()?, it.word()?)))?;
        let (first_site, stages) = (self.word()?, self.list(|it| it.shader(name))?);
        let variants = self.items(|it| {
            let replaces = (it.text()?, it.list(Self::word)?);
            Some((it.variant(kind, stages, &resource_names(replaces.0, inputs))?, replaces))
        })?;
        let (variants, replaces): (Vec<_>, Vec<_>) = variants.into_iter().unzip();
        let (variants, replaces) = (variants.leak(), replaces.leak());
        Some(UserProgram {
            name,
            kind,
            inputs,
            parameter_bytes,
            loops,
            first_site,
            variants,
            replaces,
        })
    }

    fn input(&mut self) -> Option<Input> {
        use InputKind::*;
        Some(Input {
            name: self.text()?,
            kind: self.one_of([Parameter, Buffer, WrittenBuffer, Image, WrittenImage])?,
            type_name: self.text()?,
            layout: self.text()?,
            size: self.word()?,
            bytes: self.word()?,
        })
    }

    fn shader(&mut self, name: &'static str) -> Option<Shader> {
        use ShaderStage::*;
        let (stage, words) = (self.one_of([Vertex, Fragment, Compute])?, self.word()? as usize);
        Some(Shader {
            name,
            stage,
            code: self.0.split_off(..4 * words)?,
            bindings: self.list(|it| {
                let (group, binding, kind) = (it.word()?, it.word()?, it.binding_kind()?);
                Some(ShaderBinding { group, binding, kind, min_size: it.word()?.into() })
            })?,
            constant_bytes: self.word()?,
            attributes: self.list(|it| {
                let name = it.one_of(Attribute::ALL.iter().copied())?;
                Some(VertexAttribute { name, location: it.word()?, components: it.word()? })
            })?,
            inputs: self.word()?,
            outputs: self.word()?,
            integer_outputs: self.word()?,
            by_sample: self.word()? != 0,
            workgroup: [self.word()?, self.word()?, self.word()?],
        })
    }

    fn variant(
        &mut self,
        kind: ProgramKind,
        all: &'static [Shader],
        names: &[&str],
    ) -> Option<Variant> {
        let mut stages = self.items(|it| all.get(it.word()? as usize))?;
        if kind == ProgramKind::Fullscreen {
            stages.insert(0, &crate::modules::FULLSCREEN_VERTEX);
        }
        let group = self.items(|it| {
            let name = it.text()?;
            Some((names.iter().position(|other| *other == name)? as u8, it.binding_kind()?))
        })?;
        let (fields, layout): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        Some(Variant { stages: stages.leak(), layout: layout.leak(), fields: fields.leak() })
    }
}
