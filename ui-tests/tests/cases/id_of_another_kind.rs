//! Each kind of id is a type of its own.

use fire_ui_tests::{Setup, setup};

#[cfg_attr(test, test)]
fn main() {
    let Setup { mut content, node, drawable, .. } = setup();
    #[cfg(not(test))]
    content.assets.remove_mesh(drawable.material).unwrap();
    #[cfg(test)]
    content.assets.remove_mesh(drawable.mesh).unwrap();
    #[cfg(not(test))]
    content.scene.remove_node(drawable.mesh).unwrap();
    #[cfg(test)]
    content.scene.remove_node(node).unwrap();
}
