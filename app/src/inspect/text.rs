//! A report as people read it.

use super::report::{Counts, Item, Report};
use crate::terminal::escape;
use std::fmt::{Display, Formatter, Result};

/// How many entries of a list are shown. The JSON has them all.
const SHOWN: usize = 20;

impl Display for Counts {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(
            f,
            "primitives {}, vertices {}, triangles {}",
            self.primitives, self.vertices, self.triangles
        )?;
        let others = [("lines", self.lines), ("points", self.points)].into_iter();
        others
            .filter(|(_, count)| *count > 0)
            .try_for_each(|(noun, count)| write!(f, ", {noun} {count}"))
    }
}

fn list<T>(
    f: &mut Formatter<'_>,
    title: &str,
    entries: &[T],
    line: impl Fn(usize, &T) -> String,
) -> Result {
    write!(f, "\n{title}: {}", entries.len())?;
    for (index, entry) in entries.iter().enumerate().take(SHOWN) {
        write!(f, "\n  {index:>3}  {}", escape(line(index, entry).trim()))?;
    }
    match entries.len().saturating_sub(SHOWN) {
        0 => Ok(()),
        rest => write!(f, "\n       and {rest} more, which --json lists"),
    }
}

fn named<T>(
    f: &mut Formatter<'_>,
    title: &str,
    items: &[Item<T>],
    facts: impl Fn(usize, &T) -> String,
) -> Result {
    list(f, title, items, |index, item| {
        format!("{}  {}", item.name.unwrap_or("(no name)"), facts(index, &item.facts))
    })
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "File: {}", escape(&self.file))?;
        for (title, text) in [("Generator", self.generator), ("Copyright", self.copyright)] {
            text.map_or(Ok(()), |text| writeln!(f, "{title}: {}", escape(text)))?;
        }
        writeln!(f, "Drawn: {}", self.drawn)?;
        writeln!(f, "Bounds: {:?} to {:?}", self.bounds[0], self.bounds[1])?;
        let no_facts = |_, (): &()| String::new();
        named(f, "Scenes", &self.scenes, |index, ()| {
            if index == self.scene { "(shown)" } else { "" }.into()
        })?;
        named(f, "Nodes", &self.nodes, |_, node| match node.parent {
            _ if !node.in_scene => "not in the scene".into(),
            Some(parent) => format!("child of {parent}"),
            None => "root".into(),
        })?;
        named(f, "Meshes", &self.meshes, |_, mesh| match mesh.morph_targets {
            0 => mesh.counts.to_string(),
            targets => format!("{}, morph targets {targets}", mesh.counts),
        })?;
        named(f, "Materials", &self.materials, |_, material| {
            let Some(material) = material else { return String::new() };
            let mut facts = vec![material.shading.clone(), material.alpha_mode.clone()];
            facts.extend(material.double_sided.then(|| "double_sided".into()));
            facts.extend(
                material.textures.iter().map(|t| format!("{} texture {}", t.slot, t.texture)),
            );
            facts.join(", ")
        })?;
        list(f, "Textures", &self.textures, |_, t| {
            format!("{}x{} {}", t.width, t.height, t.format)
        })?;
        named(f, "Skins", &self.skins, no_facts)?;
        named(f, "Clips", &self.clips, |_, clip| format!("{:.3} s", clip.duration.unwrap_or(0.0)))?;
        named(f, "Cameras", &self.cameras, |_, camera| {
            camera.projection.unwrap_or("not in the scene").into()
        })?;
        named(f, "Lights", &self.lights, no_facts)?;
        named(f, "Variants", &self.variants, no_facts)?;
        list(f, "Extensions", self.extensions, |_, name| name.clone())?;
        list(f, "Warnings", &self.warnings, |_, warning| warning.to_string())
    }
}
