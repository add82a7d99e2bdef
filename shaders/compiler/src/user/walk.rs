//! Going through naga's statements.

use naga::{Block, Function, Module, Span, Statement};

/// The blocks directly inside a statement.
fn blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

pub(super) fn blocks_mut(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

/// Every statement of the block, at any depth.
pub(super) fn statements(block: &Block) -> Vec<(&Statement, Span)> {
    let mut all = Vec::new();
    for (statement, span) in block.span_iter() {
        all.push((statement, *span));
        all.extend(blocks(statement).into_iter().flat_map(statements));
    }
    all
}

/// The index of each function that the block calls, as often as it does.
pub(super) fn callees(block: &Block) -> impl Iterator<Item = usize> {
    statements(block).into_iter().filter_map(|(statement, _)| match statement {
        Statement::Call { function, .. } => Some(function.index()),
        _ => None,
    })
}

/// The module's functions, each after all that it calls, and then its entry points.
pub(super) fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let entries = module.entry_points.iter().map(|entry| &entry.function);
    module.functions.iter().map(|(_, function)| function).chain(entries)
}
