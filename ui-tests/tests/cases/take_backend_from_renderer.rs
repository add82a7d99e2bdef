//! A renderer does not give up its backend.

use fire_ui_tests::{Setup, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut renderer, .. } = setup();
    #[cfg(not(test))]
    let _ = &mut renderer.gpu;
    renderer.wait_idle().unwrap();
}
