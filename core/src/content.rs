//! What a renderer is shown: assets, and a scene that refers to them.

use crate::{DrawList, DrawListArena, RenderAssets, Scene};

/// Assets and the scene that places them.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SceneContent {
    /// Meshes, textures and materials.
    pub assets: RenderAssets,
    /// The nodes.
    pub scene: Scene,
}

impl SceneContent {
    /// Empty content.
    pub fn new() -> Self {
        Self::default()
    }
}

impl DrawListArena {
    /// Resolves world transforms and lends the result as a draw list. Neither the content nor the
    /// arena can change while the list lives. The cost follows what changed since the last freeze.
    pub fn freeze<'a>(&'a mut self, content: &'a mut SceneContent) -> DrawList<'a> {
        self.freeze_scene(&mut content.scene, &content.assets)
    }
}
