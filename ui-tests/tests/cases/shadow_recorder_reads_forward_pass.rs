//! Whoever records the shadow pass cannot bring the forward pass's input along.

use fire_ui_tests::{Setup, ready, sunlit_setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, view, .. } = sunlit_setup();
    let draws = arena.freeze(&mut content);
    let frame = ready(renderer.begin_frame(target, &draws, &view).unwrap().acquire());
    #[cfg(not(test))]
    let forward = frame.input().passes().find(|pass| pass.name() == "forward").unwrap();
    let recorded = frame.record_with(|span, encoder| {
        if span.pass().name() == "shadow" {
            #[cfg(not(test))]
            assert_eq!(forward.draws(), 1);
            #[cfg(test)]
            assert_eq!(span.pass().draws(), 1);
        }
        span.packets().for_each(|packet| encoder.draw(packet));
        Ok(())
    });
    assert!(recorded.is_ok());
}
