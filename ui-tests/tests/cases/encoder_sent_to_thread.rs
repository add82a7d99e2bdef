//! An encoder cannot go to a thread that may outlive the call.

use fire_ui_tests::{Setup, ready, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, view, .. } = setup();
    let draws = arena.freeze(&mut content);
    let frame = renderer.begin_frame(target, &draws, &view).unwrap();
    let frame = ready(frame.acquire());
    let recorded = frame.record_with(|span, encoder| {
        #[cfg(not(test))]
        std::thread::spawn(move || span.packets().for_each(|packet| encoder.draw(packet)));
        #[cfg(test)]
        span.packets().for_each(|packet| encoder.draw(packet));
        Ok(())
    });
    assert!(recorded.is_ok());
}
