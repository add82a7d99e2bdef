//! A draw list lends its scene only to be read.

use fire_ui_tests::{Setup, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut content, mut arena, node, .. } = setup();
    let draws = arena.freeze(&mut content);
    #[cfg(not(test))]
    draws.scene().set_visible(node, false).unwrap();
    #[cfg(test)]
    draws.scene().is_visible(node).unwrap();
}
