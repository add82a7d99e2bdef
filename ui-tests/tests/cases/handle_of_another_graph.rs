//! A graph takes no handle of another graph, however long that one lives.

use fire_core::unstable::{Buffer, Graph};

fn pass<'short, 'long: 'short>(
    #[cfg(not(test))] graph: &mut Graph<'short>,
    #[cfg(test)] graph: &mut Graph<'long>,
    source: &Buffer<'long>,
    _: &Buffer<'short>,
) {
    let mut copy = graph.buffer("copy", 4);
    graph.copy_buffer(source, &mut copy, 4);
}

#[cfg_attr(test, test)]
fn main() {
    let _ = pass;
}
