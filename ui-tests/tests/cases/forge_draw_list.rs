//! Only freezing makes a draw list.

use fire_core::{DrawList, SceneContent};

#[cfg_attr(test, test)]
fn main() {
    let (arena, content) = (&mut fire_core::DrawListArena::new(), &mut SceneContent::new());
    arena.freeze(content);
    #[cfg(not(test))]
    let draws = DrawList { scene: &content.scene, assets: &content.assets };
    #[cfg(test)]
    let draws: DrawList<'_> = arena.freeze(content);
    assert_eq!(draws.items().count(), 0);
}
