//! A frame has no image to record into until it is acquired.

use fire_ui_tests::{Setup, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, view, .. } = setup();
    let draws = arena.freeze(&mut content);
    let frame = renderer.begin_frame(target, &draws, &view).unwrap();
    #[cfg(test)]
    let frame = fire_ui_tests::ready(frame.acquire());
    drop(frame.record());
}
