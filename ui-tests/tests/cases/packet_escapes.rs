//! A packet cannot be kept for another span's encoder.

use fire_ui_tests::{Setup, ready, setup};
use std::sync::Mutex;

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, view, .. } = setup();
    let draws = arena.freeze(&mut content);
    let frame = renderer.begin_frame(target, &draws, &view).unwrap();
    let frame = ready(frame.acquire());
    let kept = Mutex::new(Vec::new());
    let recorded = frame.record_with(|span, encoder| {
        span.packets().for_each(|packet| encoder.draw(packet));
        #[cfg(not(test))]
        kept.lock().unwrap().extend(span.packets());
        #[cfg(test)]
        kept.lock().unwrap().extend(span.range());
        Ok(())
    });
    assert!(recorded.is_ok());
}
