//! A target cannot be resized under a frame.

use fire_core::Extent;
use fire_ui_tests::{Setup, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, view, .. } = setup();
    let draws = arena.freeze(&mut content);
    let frame = renderer.begin_frame(target, &draws, &view).unwrap();
    #[cfg(not(test))]
    renderer.resize(target, Extent::new(4, 4)).unwrap();
    drop(frame.acquire());
    #[cfg(test)]
    renderer.resize(target, Extent::new(4, 4)).unwrap();
}
