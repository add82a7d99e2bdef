//! A compiled file as bytes. `decode.rs` in `fire-shaders` reads them in the same order.

use super::inputs::Input;
use super::stage::Stage;
use super::{CompiledFile, Program};
use crate::write_modules::camel_case;

struct Writer(Vec<u8>);

pub(crate) fn encode(file: &CompiledFile) -> Vec<u8> {
    let mut out = Writer(Vec::new());
    out.text(env!("CARGO_PKG_VERSION"));
    out.list(&file.programs, Writer::program);
    out.0
}

impl Writer {
    fn word(&mut self, word: u32) {
        self.0.extend(word.to_le_bytes());
    }

    fn text(&mut self, text: &str) {
        self.word(text.len() as u32);
        self.0.extend(text.bytes());
        self.0.resize(self.0.len().next_multiple_of(4), 0);
    }

    fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.word(items.len() as u32);
        items.iter().for_each(|item| write(self, item));
    }

    fn program(&mut self, program: &Program) {
        self.text(&program.name);
        self.text(&program.kind.name());
        self.list(&program.inputs, Self::input);
        self.word(program.parameter_bytes);
        self.list(&program.loops, |out, place| {
            out.text(&place.file.file_name().unwrap_or_default().to_string_lossy());
            out.word(place.line);
        });
        self.word(program.first_site);
        self.list(&program.stages, Self::stage);
        self.list(&program.variants, |out, variant| {
            out.text(&variant.program);
            out.list(&variant.replaces, |out, &index| out.word(index));
            out.list(&variant.stages, |out, &stage| out.word(stage as u32));
            out.list(&variant.group, |out, (name, kind)| {
                out.text(name);
                out.text(kind);
            });
        });
    }

    fn input(&mut self, Input { name, kind, data, bytes }: &Input) {
        self.text(name);
        self.text(&format!("{kind:?}"));
        self.text(&data.name);
        self.text(&format!("{data:?}"));
        self.word(data.size);
        self.word(*bytes);
    }

    fn stage(&mut self, stage: &Stage) {
        self.text(&format!("{:?}", stage.stage));
        self.list(&stage.words, |out, &word| out.word(word));
        self.list(&stage.bindings, |out, (at, kind, min_size)| {
            out.word(at.group);
            out.word(at.binding);
            out.text(kind);
            out.word(*min_size);
        });
        self.word(stage.constant_bytes);
        let locations = &stage.locations;
        self.list(&locations.attributes, |out, (name, location, components)| {
            out.text(&camel_case(name));
            out.word(*location);
            out.word(*components);
        });
        let last = [locations.inputs, locations.outputs, locations.integer_outputs];
        let last = last.into_iter().chain([stage.by_sample.into()]).chain(stage.workgroup);
        last.for_each(|word| self.word(word));
    }
}
