//! A pass cannot write an image that it only borrows to read.

use fire_core::extend::{Call, Graph, Image};

fn pass<'g>(
    graph: &mut Graph<'_, 'g>,
    program: Call<'g>,
    #[cfg(not(test))] light: &Image<'g>,
    #[cfg(test)] light: &mut Image<'g>,
) {
    graph.fullscreen(program, light);
}

#[cfg_attr(test, test)]
fn main() {
    let _ = pass;
}
