//! The ids of `--ids`, and the table that names them.

use super::side_file::has_keys;
use crate::model::Posed;
use anyhow::{Result, ensure};
use fire_core::ItemKind;
use serde::Serialize;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};

#[derive(Serialize)]
struct Table<'a> {
    background: u32,
    nodes: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    id: u32,
    /// The index in the file, since names may be missing or the same.
    node: usize,
    name: Option<&'a str>,
}

/// Numbers the file's nodes that have a mesh, from 1 and in its order. Returns the table as JSON.
pub fn assign(posed: &mut Posed) -> Result<Vec<u8>> {
    let (scene, instance) = (&mut posed.content.scene, &posed.instance);
    let indices: HashMap<_, _> = instance.nodes().map(|(index, node)| (node, index)).collect();
    let mut drawn = BTreeMap::new();
    for node in scene.nodes() {
        if scene.drawables(node)?.next().is_some() {
            // A GPU instance is no node of the file, but a child of one, whose id it inherits.
            let mut owners = [Some(node), scene.parent(node)?].into_iter().flatten();
            drawn.extend(owners.find_map(|owner| Some((*indices.get(&owner)?, owner))));
        }
    }
    ensure!(
        drawn.len() <= u16::MAX.into(),
        "{} nodes have a mesh, but --ids has room for {}",
        drawn.len(),
        u16::MAX
    );
    let labels = instance.model().labels(ItemKind::Node);
    let mut table = Table { background: 0, nodes: Vec::new() };
    for (id, (index, node)) in (1..).zip(drawn) {
        scene.set_output_id(node, Some(id))?;
        table.nodes.push(Entry { id, node: index, name: labels[index].name() });
    }
    Ok(format!("{}\n", serde_json::to_string_pretty(&table)?).into())
}

/// Whether the keys are exactly those that fire writes.
pub fn is_ours(json: &Value) -> bool {
    let is_entry = |entry| has_keys(entry, &["id", "node", "name"], &[]);
    has_keys(json, &["background", "nodes"], &[])
        && json["nodes"].as_array().is_some_and(|nodes| nodes.iter().all(is_entry))
}

/// Whether it is a table of ids, to which someone may have added.
pub fn is_table(json: &Value) -> bool {
    json["background"] == 0 && json["nodes"].is_array()
}
