//! A pass cannot write an image that it only borrows to read.

use fire_core::unstable::{Graph, Image};

fn pass<'g>(
    graph: &mut Graph<'g>,
    source: &Image<'g>,
    #[cfg(not(test))] light: &Image<'g>,
    #[cfg(test)] light: &mut Image<'g>,
) {
    graph.copy(source, light);
    graph.render("draw", [light.part(0, 0)]);
}

#[cfg_attr(test, test)]
fn main() {
    let _ = pass;
}
