//! A frame cannot outlive its renderer.

use fire_ui_tests::{Setup, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, view, .. } = setup();
    let draws = arena.freeze(&mut content);
    let frame = renderer.begin_frame(target, &draws, &view).unwrap();
    #[cfg(not(test))]
    drop(renderer);
    drop(frame.acquire());
    #[cfg(test)]
    drop(renderer);
}
