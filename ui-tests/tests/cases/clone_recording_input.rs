//! A recording input is lent, never copied.

use fire_core::RecordingInput;
use fire_ui_tests::{Setup, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, view, .. } = setup();
    let draws = arena.freeze(&mut content);
    let frame = renderer.begin_frame(target, &draws, &view).unwrap();
    #[cfg(not(test))]
    let input: &RecordingInput<'_> = &(*frame.input()).clone();
    #[cfg(test)]
    let input: &RecordingInput<'_> = frame.input();
    assert_eq!(input.passes().count(), 1);
}
