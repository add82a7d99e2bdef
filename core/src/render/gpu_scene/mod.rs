//! The device's copy of a scene, whatever looks at it, kept up by revision.

mod assets;
mod batches;
mod casters;
mod demand;
mod drawables;
mod extents;
mod plan;
mod poses;
mod solids;
mod tables;

pub(super) use assets::upload_texture;
pub(super) use assets::{
    GpuAssets, Heap, Level, MAX_LEVELS, Maps, OverlayTextures, RenderQueue, TargetTexture, Tier,
};
pub(super) use batches::{Batch, Batches, Member, Placement, ShaderKey};
pub(super) use casters::{CasterChanges, CasterView};
pub(super) use drawables::{Drawables, MAX_WITH_SHADERS};
pub(super) use extents::{Box3, Box4, SceneBounds};
pub(super) use poses::Poses;
pub(super) use tables::{IdLease, SceneTables};

use super::device::{Gpu, Uploader};
use super::{Error, Preparation, RendererConfig};
use crate::id::Watch;
use crate::{Bounds, DrawList, Scene, Workers};
use demand::LevelDemand;
use plan::SceneDiff;
use solids::Solids;

pub(super) struct GpuScene {
    pub(super) watch: Watch,
    plan: SceneDiff,
    demand: LevelDemand,
    pub(super) batches: Batches,
    pub(super) poses: Poses,
    pub(super) extents: SceneBounds,
    pub(super) solids: Solids,
    /// Present while the scene is one for the compute path, and once a batch of views has drawn it.
    drawables: Option<Drawables>,
    keeps_drawables: bool,
    pub(super) tables: SceneTables,
}

impl GpuScene {
    pub(super) fn new(draws: &DrawList<'_>) -> Self {
        Self {
            watch: draws.scene().identity.watch(),
            plan: SceneDiff::default(),
            demand: LevelDemand::default(),
            batches: Batches::default(),
            poses: Poses::default(),
            extents: SceneBounds::default(),
            solids: Solids::default(),
            drawables: None,
            keeps_drawables: false,
            tables: SceneTables::default(),
        }
    }

    pub(super) fn is_current(&self, draws: &DrawList<'_>) -> bool {
        self.plan.key == Some(draws.dependency_key())
    }

    /// Whether nothing that it needs is still on its way.
    pub(super) fn is_complete(&self) -> bool {
        self.batches.waiting_count == 0 && !self.demand.is_waiting
    }

    /// Plans without the device, then compiles, and changes the batches only when both succeed.
    pub(super) fn prepare(
        &mut self,
        gpu: &mut Gpu,
        assets: &mut GpuAssets,
        uploader: &mut Uploader,
        draws: &DrawList<'_>,
        config: &RendererConfig,
    ) -> Result<Preparation, Error> {
        let key = draws.dependency_key();
        if self.plan.key.is_some_and(|planned| planned.assets != key.assets) {
            *self = Self::new(draws);
        }
        let changes = self.plan.update(draws, &self.batches, gpu.info())?;
        self.demand.plan(draws, config.levels_of_detail, changes);
        let done = assets.compile(gpu, uploader, draws.assets(), &changes.needs, config)?;
        let copies = assets.copies(key.assets);
        self.demand.settle(draws, copies, &mut changes.node_indices);
        self.batches.apply(draws, (copies, &self.demand), &changes.node_indices, &config.workers);
        self.poses.apply(draws, &self.batches, &changes.node_indices);
        self.extents.invalidate(changes.node_indices.iter().copied());
        let (batches, poses, heap) = (&self.batches, &self.poses, &assets.heap);
        let sources = drawables::Sources { draws, batches, poses, heap, copies };
        match &mut self.drawables {
            _ if !self.keeps_drawables
                && !config.computes(gpu.info(), batches.placed_triangles) =>
            {
                self.drawables = None
            }
            Some(tables) if tables.can_follow(batches) => {
                tables.update(gpu, &sources, changes.node_indices.iter().copied())
            }
            _ => {
                // Users' materials may have changed sides, which kept shadows must follow.
                let with_shaders =
                    batches.groups().filter(|(_, it)| it.key.class.material.shader.is_some());
                self.extents.invalidate(
                    with_shaders.flat_map(|(_, it)| &it.members).map(|it| it.node_index),
                );
                self.drawables = Some(Drawables::new(gpu, &sources));
            }
        }
        self.plan.key = Some(key);
        Ok(Preparation { waiting: self.batches.waiting_count, ..done })
    }

    /// Makes the compute path's tables for a scene that is prepared, whatever its size.
    pub(super) fn keep_drawables(&mut self, gpu: &Gpu, assets: &GpuAssets, draws: &DrawList<'_>) {
        self.keeps_drawables = true;
        let (batches, poses, heap) = (&self.batches, &self.poses, &assets.heap);
        let copies = assets.copies(draws.dependency_key().assets);
        let sources = drawables::Sources { draws, batches, poses, heap, copies };
        self.drawables.get_or_insert_with(|| Drawables::new(gpu, &sources));
    }

    /// `None` unless the compute path can draw the scene.
    pub(super) fn drawables(&self) -> Option<&Drawables> {
        self.drawables.as_ref().filter(|tables| tables.fits)
    }

    /// Chooses the copy of the tables for the next frame, and waits until it can be written.
    pub(super) fn choose_tables(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        with_ids: bool,
    ) -> Result<(), Error> {
        let drawables = self.drawables.as_ref().filter(|tables| tables.fits);
        let are_current = drawables.is_none_or(|it| it.is_in(&self.tables.current().drawables));
        self.tables.choose(gpu, scene, &self.poses, with_ids, are_current)
    }

    /// Copies whatever changed into that copy, for the next submission to read.
    pub(super) fn write_tables(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        with_ids: bool,
        workers: &Workers,
    ) -> Result<(), Error> {
        self.tables.write(gpu, scene, &self.poses, with_ids, workers)?;
        let copy = self.tables.drawables();
        match self.drawables.as_ref().filter(|tables| tables.fits) {
            Some(drawables) => drawables.copy_to(gpu, copy)?,
            None => *copy = Default::default(),
        }
        Ok(())
    }

    /// Brings what depends on transforms up to date.
    pub(super) fn follow_transforms(&mut self, draws: &DrawList<'_>, workers: &Workers) {
        self.poses.update(draws, &self.batches, workers);
        self.extents.invalidate(self.poses.moved_nodes());
        self.extents.update(draws, &self.batches, &self.poses, workers);
    }

    /// Around what counts in the bounds, on these layers.
    pub(super) fn bounds(&self, draws: &DrawList<'_>, layers: u32) -> Bounds {
        self.extents.on_layers(layers, draws.scene(), &self.batches, &self.poses)
    }

    /// Makes the scene's bounds exact, for a frame that fits shadow maps to them.
    pub(super) fn tighten_bounds(&mut self, draws: &DrawList<'_>) {
        self.extents.tighten(draws.scene(), &self.batches, &self.poses);
    }
}
