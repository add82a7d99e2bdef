//! One step cannot read the image that it writes.

use fire_core::unstable::{Graph, Image};

fn pass<'g>(graph: &mut Graph<'g>, light: &mut Image<'g>, other: &Image<'g>) {
    #[cfg(not(test))]
    graph.copy(light, light);
    graph.copy(other, light);
}

#[cfg_attr(test, test)]
fn main() {
    let _ = pass;
}
