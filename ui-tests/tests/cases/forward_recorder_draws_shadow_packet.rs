//! The forward pass's encoder takes no packet of the shadow pass, even where both are at hand.

use fire_core::{Encoder, Span};
use fire_ui_tests::{Setup, ready, sunlit_setup};

#[cfg(not(test))]
fn record<'shadow, 'forward>(span: Span<'shadow>, encoder: &mut Encoder<'forward>)
where
    'shadow: 'forward,
{
    span.packets().for_each(|packet| encoder.draw(packet));
}

#[cfg(test)]
fn record<'pass>(span: Span<'pass>, encoder: &mut Encoder<'pass>) {
    span.packets().for_each(|packet| encoder.draw(packet));
}

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, view, .. } = sunlit_setup();
    let draws = arena.freeze(&mut content);
    let frame = renderer.begin_frame(target, &draws, &view).unwrap();
    assert!(frame.input().passes().map(|pass| pass.name()).eq(["shadow", "forward"]));
    let recorded = ready(frame.acquire()).record_with(|span, encoder| {
        record(span, encoder);
        Ok(())
    });
    assert!(recorded.is_ok());
}
