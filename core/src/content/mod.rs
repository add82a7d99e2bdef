//! What a renderer is shown: assets, a scene that refers to them, and models placed in both.

mod binding;
mod debug_lines;
mod instance;
mod label;
mod model;
mod placement;
mod warning;

pub use binding::{BindError, Mismatch, MismatchKind};
pub use debug_lines::DebugLines;
pub use instance::ModelInstance;
pub use label::{ItemKind, Label};
pub use model::Model;
pub(crate) use model::{ModelCamera, ModelData, ModelNode, ModelSkin, Primitive};
pub use placement::ModelError;
pub(crate) use warning::printable;
pub use warning::{Warning, WarningKind};

use crate::id::Tag;
use crate::{DrawList, DrawListArena, Player, RenderAssets, Scene, Workers};
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::time::Duration;

/// Assets and the scene that places them.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SceneContent {
    /// Meshes, textures and materials.
    pub assets: RenderAssets,
    /// The nodes.
    pub scene: Scene,
    /// What the copies of each placed model share.
    models: FxHashMap<Tag, placement::SharedAssets>,
    origin: Option<DVec3>,
}

impl SceneContent {
    /// Empty content.
    pub fn new() -> Self {
        Self::default()
    }

    /// Where the scene's (0, 0, 0) lies in the coordinates of the models' files. Subtract it from a
    /// point of a file to get the scene's point.
    ///
    /// Unless it is set, it is the [`Model::origin`] of a model that was placed in an empty scene,
    /// which is zero for all but far ones. Later models lie where they belong beside that one.
    pub fn origin(&self) -> DVec3 {
        self.origin.unwrap_or_default()
    }

    /// Sets [`Self::origin`] for the models that are placed from now on.
    pub fn set_origin(&mut self, origin: DVec3) {
        self.origin = Some(origin);
    }

    /// Moves `player` on by `elapsed`, which may be zero, and poses what its clips animate.
    /// Nodes and materials that are not here any more are left out.
    ///
    /// This allocates only when a clip starts or ends, and only until the player's buffers fit.
    pub fn animate(&mut self, player: &mut Player, elapsed: Duration) {
        player.advance(&self.scene, &self.assets, elapsed);
        player.apply(&mut self.scene, &mut self.assets);
    }

    /// [`Self::animate`] for a crowd: the players are sampled in parallel, and applied in
    /// parallel too if their nodes lie apart and in the same order. The result is that of one by one.
    pub fn animate_all(&mut self, players: &mut [Player], elapsed: Duration, workers: &Workers) {
        /// The fewest players that are worth waking a thread for.
        const GRAIN: usize = 32;
        let size = players.len().div_ceil(workers.jobs_for(players.len(), GRAIN)).max(1);
        workers.for_each(players.chunks_mut(size), |players| {
            players
                .iter_mut()
                .for_each(|player| player.advance(&self.scene, &self.assets, elapsed));
        });
        let (scene, assets) = (&mut self.scene, &mut self.assets);
        if !players.windows(2).all(|pair| pair[0].slots().end <= pair[1].slots().start) {
            return players.iter().for_each(|player| player.apply(scene, assets));
        }
        let nodes = players.iter().map(|player| player.slots().len()).sum();
        let slots = Player::slots;
        // As in `animate`, nodes that are gone are left out.
        _ = scene.write_in_stretches(players, nodes, workers, slots, |stretch, _, player| {
            player.apply_transforms(stretch);
        });
        players.iter().for_each(|player| player.apply_properties(scene, assets));
    }
}

impl DrawListArena {
    /// Resolves world transforms and lends the result as a draw list. Neither the content nor the
    /// arena can change while the list lives. The cost follows what changed since the last freeze.
    pub fn freeze<'a>(&'a mut self, content: &'a mut SceneContent) -> DrawList<'a> {
        self.freeze_scene(&mut content.scene, &content.assets)
    }
}
