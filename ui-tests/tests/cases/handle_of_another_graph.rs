//! A graph takes no handle of another graph, however long that one lives.

use fire_core::extend::{Buffer, Graph};

fn pass<'short, 'long: 'short>(
    #[cfg(not(test))] graph: &mut Graph<'_, 'short>,
    #[cfg(test)] graph: &mut Graph<'_, 'long>,
    source: &Buffer<'long, u32>,
    _: &Buffer<'short, u32>,
) {
    let mut copy = graph.buffer(1);
    graph.copy(source, &mut copy);
}

#[cfg_attr(test, test)]
fn main() {
    let _ = pass;
}
