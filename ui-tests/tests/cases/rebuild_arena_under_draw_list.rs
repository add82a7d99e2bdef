//! An arena backs one draw list at a time.

use fire_core::SceneContent;
use fire_ui_tests::{Setup, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut content, mut arena, .. } = setup();
    let draws = arena.freeze(&mut content);
    #[cfg(not(test))]
    arena.freeze(&mut SceneContent::new());
    assert_eq!(draws.items().count(), 1);
    #[cfg(test)]
    arena.freeze(&mut SceneContent::new());
}
