//! A recording input does not outlive the state that lent it.

use fire_ui_tests::{Setup, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, view, .. } = setup();
    let draws = arena.freeze(&mut content);
    let frame = renderer.begin_frame(target, &draws, &view).unwrap();
    let input = frame.input();
    #[cfg(test)]
    assert_eq!(input.passes().count(), 1);
    drop(frame.acquire());
    #[cfg(not(test))]
    assert_eq!(input.passes().count(), 1);
}
