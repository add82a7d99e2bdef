//! A pass cannot keep a resource past its frame.

use fire_core::extend::{Pass, Point};
use fire_ui_tests::{Setup, setup};
use std::sync::{Arc, Mutex};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, mut content, mut arena, mut view, .. } = setup();
    let kept = Arc::new(Mutex::new(Vec::new()));
    let lent = kept.clone();
    view.passes.push(Pass::new(Point::AfterScene, move |graph| {
        let buffer = graph.buffer::<u32>(4);
        #[cfg(not(test))]
        lent.lock().unwrap().push(buffer);
        #[cfg(test)]
        lent.lock().unwrap().push(buffer.len());
    }));
    renderer.draw_frame(target, &arena.freeze(&mut content), &view).unwrap();
    assert_eq!(kept.lock().unwrap().len(), 1);
}
