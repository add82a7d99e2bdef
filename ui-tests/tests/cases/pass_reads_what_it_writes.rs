//! One step cannot read the buffer that it writes.

use fire_core::extend::{Buffer, Graph};

fn pass<'g>(graph: &mut Graph<'_, 'g>, words: &mut Buffer<'g, u32>, other: &Buffer<'g, u32>) {
    #[cfg(not(test))]
    graph.copy(words, words);
    graph.copy(other, words);
}

#[cfg_attr(test, test)]
fn main() {
    let _ = pass;
}
