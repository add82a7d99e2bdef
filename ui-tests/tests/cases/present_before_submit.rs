//! There is nothing to present until a frame is submitted.

use fire_ui_tests::{Setup, ready, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, view, .. } = setup();
    let draws = arena.freeze(&mut content);
    let frame = renderer.begin_frame(target, &draws, &view).unwrap();
    let frame = ready(frame.acquire());
    let frame = frame.record().unwrap();
    #[cfg(test)]
    let frame = frame.submit().unwrap();
    drop(frame.present());
}
