//! Proves that the nodes form a forest, and finds each scene's roots. Nothing here recurses.

use super::context::Context;
use super::document::Document;
use super::{LoadError, LoadErrorKind, Result};
use crate::content::ModelNode;
use crate::{Label, WarningKind};
use std::ops::Range;

/// Sets every node's parent, and returns the scenes.
pub(super) fn read_scenes(
    document: &Document<'_>,
    nodes: &mut [ModelNode],
    context: &Context<'_>,
) -> Result<(Vec<Vec<u32>>, Vec<Label>)> {
    link(nodes, context)?;
    let roots = (0..).zip(&*nodes).filter(|(_, node)| node.parent.is_none());
    let roots: Vec<u32> = roots.map(|(index, _)| index).collect();
    let spans = subtree_spans(nodes, &roots)?;
    if document.scenes.len() == 0 {
        return Ok((vec![roots], vec![Label::default()]));
    }
    document.scenes.read_labeled(context, |_, json| {
        let listed = json.each("nodes", |node| node.index_into(&document.nodes))?;
        let tops = outermost(&listed, &spans);
        if tops.len() < listed.len() {
            context.warn(
                WarningKind::Repaired,
                json,
                "nodes that are listed twice are placed once",
            );
        } else if tops.iter().any(|&top| nodes[top as usize].parent.is_some()) {
            context.warn(
                WarningKind::Repaired,
                json,
                "a node that has a parent is placed as a root",
            );
        }
        Ok(tops)
    })
}

fn link(nodes: &mut [ModelNode], context: &Context<'_>) -> Result<()> {
    for parent in 0..nodes.len() as u32 {
        let mut children = std::mem::take(&mut nodes[parent as usize].children);
        let (listed, mut stolen) = (children.len(), None);
        children.retain(|&child| match nodes[child as usize].parent.replace(parent) {
            Some(other) => {
                stolen = stolen.or((other != parent).then_some((child, other)));
                false
            }
            None => true,
        });
        let place = format_args!("/nodes/{parent}/children");
        if let Some((child, other)) = stolen {
            let message = format_args!(
                "node {child} is already a child of node {other}: nodes must form trees, with no \
                 cycle or second parent"
            );
            return Err(LoadError::new(LoadErrorKind::Hierarchy, place, message));
        }
        if children.len() < listed {
            context.warn(
                WarningKind::Repaired,
                place,
                "a child that is listed twice is placed once",
            );
        }
        nodes[parent as usize].children = children;
    }
    Ok(())
}

/// For each node, the positions that it and its descendants take in a depth-first walk.
fn subtree_spans(nodes: &[ModelNode], roots: &[u32]) -> Result<Vec<Range<u32>>> {
    let mut spans = vec![0..0; nodes.len()];
    let mut order = Vec::with_capacity(nodes.len());
    let mut pending = roots.to_vec();
    while let Some(node) = pending.pop() {
        spans[node as usize] = order.len() as u32..order.len() as u32 + 1;
        order.push(node);
        pending.extend(&nodes[node as usize].children);
    }
    // With one parent each, only a cycle keeps a node out of reach, and its ancestors lead there.
    if let Some(unreached) = spans.iter().position(Range::is_empty) {
        let parent = |node: usize, _| nodes[node].parent.map_or(node, |parent| parent as usize);
        let place = format!("/nodes/{}", (0..nodes.len()).fold(unreached, parent));
        let message = "the node is its own ancestor: nodes must form trees, with no cycle";
        return Err(LoadError::new(LoadErrorKind::Hierarchy, place, message));
    }
    for &node in order.iter().rev() {
        if let Some(parent) = nodes[node as usize].parent {
            spans[parent as usize].end = spans[parent as usize].end.max(spans[node as usize].end);
        }
    }
    Ok(spans)
}

/// `listed` in order, without repeats and without nodes that are below another of them.
fn outermost(listed: &[u32], spans: &[Range<u32>]) -> Vec<u32> {
    let span = |position: usize| &spans[listed[position] as usize];
    let mut positions: Vec<usize> = (0..listed.len()).collect();
    positions.sort_by_key(|&position| span(position).start);
    let mut covered = 0;
    positions.retain(|&position| {
        let is_outside = span(position).start >= covered;
        covered = covered.max(span(position).end);
        is_outside
    });
    positions.sort_unstable();
    positions.into_iter().map(|position| listed[position]).collect()
}
