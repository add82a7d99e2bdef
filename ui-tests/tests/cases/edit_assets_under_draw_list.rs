//! The assets of a frozen scene cannot change.

use fire_ui_tests::{Setup, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut content, mut arena, drawable, .. } = setup();
    let draws = arena.freeze(&mut content);
    #[cfg(not(test))]
    content.assets.remove_mesh(drawable.mesh).unwrap();
    assert_eq!(draws.items().count(), 1);
    #[cfg(test)]
    content.assets.remove_mesh(drawable.mesh).unwrap();
}
