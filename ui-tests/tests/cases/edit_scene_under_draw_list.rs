//! A frozen scene cannot change.

use fire_ui_tests::{Setup, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut content, mut arena, node, .. } = setup();
    let draws = arena.freeze(&mut content);
    #[cfg(not(test))]
    content.scene.remove_node(node).unwrap();
    assert_eq!(draws.items().count(), 1);
    #[cfg(test)]
    content.scene.remove_node(node).unwrap();
}
