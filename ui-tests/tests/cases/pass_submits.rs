//! A pass has no way to the queue, and so cannot submit.

use fire_core::extend::{Pass, Point};
use fire_ui_tests::{Setup, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, mut view, .. } = setup();
    view.passes.push(Pass::new(Point::AfterScene, |graph| {
        #[cfg(not(test))]
        graph.submit();
        #[cfg(not(test))]
        let _ = &graph.uploader;
        graph.buffer::<u32>(1);
    }));
    renderer.draw_frame(target, &arena.freeze(&mut content), &view).unwrap();
}
