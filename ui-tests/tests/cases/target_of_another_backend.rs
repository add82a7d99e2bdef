//! A target belongs to one type of backend.

use fire_core::backend::Backend;
use fire_core::{Renderer, TargetId};
use fire_ui_tests::{Setup, setup};

fn destroy<Ours: Backend, #[cfg(not(test))] Theirs: Backend>(
    renderer: &mut Renderer<Ours>,
    #[cfg(not(test))] target: TargetId<Theirs>,
    #[cfg(test)] target: TargetId<Ours>,
) {
    renderer.destroy_target(target).unwrap();
}

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, target, .. } = setup();
    destroy(&mut renderer, target);
}
