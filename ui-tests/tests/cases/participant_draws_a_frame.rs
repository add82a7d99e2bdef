//! A participant cannot submit or present through the renderer.

use fire_ui_tests::{Setup, ready, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, view, .. } = setup();
    let draws = arena.freeze(&mut content);
    let frame = renderer.begin_frame(target, &draws, &view).unwrap();
    let frame = ready(frame.acquire());
    #[cfg(not(test))]
    let shared = std::sync::Mutex::new(&mut renderer);
    let recorded = frame.record_with(|span, encoder| {
        span.packets().for_each(|packet| encoder.draw(packet));
        #[cfg(not(test))]
        shared.lock().unwrap().draw_frame(target, &draws, &view).unwrap();
        Ok(())
    });
    assert!(recorded.is_ok());
    #[cfg(test)]
    renderer.draw_frame(target, &draws, &view).unwrap();
}
