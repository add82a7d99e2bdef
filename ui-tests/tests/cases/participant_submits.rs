//! A participant can neither submit nor present.

use fire_ui_tests::{Setup, ready, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, view, .. } = setup();
    let draws = arena.freeze(&mut content);
    let frame = renderer.begin_frame(target, &draws, &view).unwrap();
    let frame = ready(frame.acquire());
    let recorded = frame.record_with(|span, encoder| {
        span.packets().for_each(|packet| encoder.draw(packet));
        #[cfg(not(test))]
        encoder.submit();
        #[cfg(not(test))]
        encoder.present();
        Ok(())
    });
    assert!(recorded.is_ok());
}
