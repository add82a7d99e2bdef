//! A pass cannot borrow the renderer that runs it, to submit through that.

use fire_core::extend::{Pass, Point};
use fire_ui_tests::{Setup, setup};
use std::sync::Mutex;

#[cfg_attr(test, test)]
fn main() {
    let Setup { renderer, target, mut content, mut arena, mut view, .. } = setup();
    let renderer = Mutex::new(renderer);
    view.passes.push(Pass::new(Point::AfterScene, |_| {
        #[cfg(not(test))]
        drop(renderer.lock().unwrap().request_pixels(target));
    }));
    renderer.lock().unwrap().draw_frame(target, &arena.freeze(&mut content), &view).unwrap();
}
