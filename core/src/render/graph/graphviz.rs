//! A compiled graph in Graphviz's DOT language.

use super::Script;
use super::shape::Shape;
use std::fmt::{self, Write};

impl Script {
    /// Passes are boxes, dashed if they do not run. What outlives the graph has a double outline.
    pub(crate) fn graphviz(&self) -> String {
        let mut text = "digraph frame {\n    rankdir=LR;\n".to_owned();
        if let Some(plan) = self.plan() {
            let mut running = plan.schedule.passes.clone();
            running.retain(|&pass| !self.is_skipped(pass));
            write_body(&mut text, &plan.shape, &running).expect("a string takes any text");
        }
        text + "}\n"
    }
}

fn write_body(out: &mut String, shape: &Shape, scheduled: &[usize]) -> fmt::Result {
    let outlines = |is_imported| if is_imported { 2 } else { 1 };
    for (index, image) in shape.images.iter().enumerate() {
        let (desc, size) = (image.desc, image.desc.extent);
        let mut label = format!("{}\n{}x{} {:?}", desc.label, size.width, size.height, desc.format);
        for (count, what) in
            [(desc.samples, "samples"), (desc.layers, "layers"), (desc.levels, "levels")]
        {
            if count > 1 {
                write!(label, ", {count} {what}")?;
            }
        }
        writeln!(
            out,
            "    image{index} [label={label:?}, peripheries={}];",
            outlines(image.is_imported())
        )?;
    }
    for (index, buffer) in shape.buffers.iter().enumerate() {
        let outlines = outlines(buffer.transient_size.is_none());
        writeln!(
            out,
            "    buffer{index} [label={:?}, shape=cylinder, peripheries={outlines}];",
            buffer.label
        )?;
    }
    for (index, pass) in shape.passes.iter().enumerate() {
        let style = if scheduled.contains(&index) { "solid" } else { "dashed" };
        writeln!(
            out,
            "    pass{index} [label=\"{index}: {}\", shape=box, style={style}];",
            pass.name
        )?;
        let images = shape.image_accesses[pass.image_accesses.clone()].iter();
        let buffers = shape.buffer_accesses[pass.buffer_accesses.clone()].iter();
        let images = images.map(|access| ("image", access.image, access.kind.writes()));
        for (kind, number, writes) in
            images.chain(buffers.map(|it| ("buffer", it.buffer, it.writes)))
        {
            match writes {
                true => writeln!(out, "    pass{index} -> {kind}{number};")?,
                false => writeln!(out, "    {kind}{number} -> pass{index};")?,
            }
        }
    }
    Ok(())
}
