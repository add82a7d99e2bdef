//! The state after a step does not have that step.

use fire_ui_tests::{Setup, ready, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, view, .. } = setup();
    let draws = arena.freeze(&mut content);
    let frame = renderer.begin_frame(target, &draws, &view).unwrap();
    let frame = ready(frame.acquire());
    #[cfg(not(test))]
    frame.acquire();
    let frame = frame.record().unwrap();
    #[cfg(not(test))]
    frame.record();
    let frame = frame.submit().unwrap();
    #[cfg(not(test))]
    frame.submit();
    frame.present().unwrap();
}
