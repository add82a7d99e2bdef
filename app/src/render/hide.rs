//! `--hide`: leaves nodes out by name or index.

use crate::model::Posed;
use anyhow::Result;
use fire_core::{ItemKind, Label, Transform};

/// Hides the nodes whose name fits `pattern` or whose index it is, with all below them. Returns their indices.
pub fn hide(posed: &mut Posed, pattern: &str) -> Result<Vec<usize>> {
    let (scene, labels) = (&mut posed.content.scene, posed.instance.model().labels(ItemKind::Node));
    let fitting = |label: &Label| label.name().is_some_and(|name| fits(pattern, name));
    // Some exporters name nodes by number.
    let by_index = pattern.parse().ok().filter(|_| !labels.iter().any(fitting));
    let is_named = |index: usize| by_index == Some(index) || fitting(&labels[index]);
    let mut hidden = Vec::new();
    for (index, node) in posed.instance.nodes().filter(|(index, _)| is_named(*index)) {
        // A clip may show the node itself again, but not a parent that the file lacks.
        let cover = scene.add_node(scene.parent(node)?, Transform::IDENTITY)?;
        scene.set_visible(cover, false)?;
        scene.set_parent(node, cover)?;
        hidden.push(index);
    }
    Ok(hidden)
}

/// `*` stands for any text.
fn fits(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(first).and_then(|name| name.strip_suffix(last));
    let after = |name, part| str::split_once(name, part).map(|(_, after)| after);
    inner.and_then(|inner| middle.split('*').try_fold(inner, after)).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        for pattern in ["Wheel.001", "*", "Wheel*", "*.001", "W*l*1", "**ee*"] {
            assert!(fits(pattern, "Wheel.001"), "{pattern}");
        }
        for pattern in ["Wheel", "", "wheel*", "Wheel.00*01", "*l*e*"] {
            assert!(!fits(pattern, "Wheel.001"), "{pattern}");
        }
    }
}
