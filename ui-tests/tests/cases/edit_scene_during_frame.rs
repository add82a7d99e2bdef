//! A frame keeps its draw list, and so the scene, frozen.

use fire_ui_tests::{Setup, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, view, node, .. } = setup();
    let draws = arena.freeze(&mut content);
    let frame = renderer.begin_frame(target, &draws, &view).unwrap();
    #[cfg(not(test))]
    content.scene.remove_node(node).unwrap();
    drop(frame.acquire());
    #[cfg(test)]
    content.scene.remove_node(node).unwrap();
}
