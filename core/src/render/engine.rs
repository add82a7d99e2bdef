//! A renderer without its backend's type.

use super::device::{Gpu, Uploader};
use super::extend::Resident;
use super::frame::FrameParts;
use super::gpu_scene::{GpuAssets, GpuScene, OverlayTextures};
use super::graph::{self, PacketSource, Script};
use super::passes::{Environments, KeptAtlases};
use super::report::Phase;
use super::surfaces::{ReadbackBuffers, SharedBuffers, Surface};
use super::target::Target;
use super::{Error, FrameOutcome, InputError, Preparation, RecordingInput, RendererConfig};
use super::{StateError, View};
use crate::backend::ImageDesc;
use crate::id::{RawId, Table, Tag};
use crate::scene::{CHUNK, set_bits};
use crate::{DrawList, NodeId};
use rustc_hash::FxHashMap;
use std::time::{Duration, Instant};

pub(super) struct Engine {
    pub(super) config: RendererConfig,
    pub(super) targets: Table<Target>,
    pub(super) scenes: FxHashMap<Tag, GpuScene>,
    pub(super) assets: GpuAssets,
    pub(super) overlay_textures: OverlayTextures,
    pub(super) environments: Environments,
    pub(super) atlases: KeptAtlases,
    pub(super) resident: Resident,
    pub(super) readbacks: ReadbackBuffers,
    pub(super) shared_buffers: SharedBuffers,
    /// For the graphs that copy a target, between frames.
    pub(super) readback_script: Script,
    pub(super) texture_script: Script,
    pub(super) graphs: graph::Shared,
    pub(super) uploader: Uploader,
    /// Spent preparing since a frame last began.
    preparing: Duration,
}

impl Engine {
    pub(super) fn new(
        gpu: &mut Gpu,
        background: Option<Box<Gpu>>,
        config: RendererConfig,
    ) -> Result<Self, Error> {
        config.recording.validated()?;
        let mut uploader = Uploader::default();
        Ok(Self {
            atlases: KeptAtlases::new(config.kept_shadow_bytes),
            config,
            targets: Table::new(Tag::unique()),
            scenes: FxHashMap::default(),
            assets: GpuAssets::new(gpu, &mut uploader, background)?,
            overlay_textures: OverlayTextures::default(),
            environments: Environments::default(),
            resident: Resident::default(),
            readbacks: ReadbackBuffers::default(),
            shared_buffers: SharedBuffers::default(),
            readback_script: Script::default(),
            texture_script: Script::default(),
            graphs: graph::Shared::default(),
            uploader,
            preparing: Duration::ZERO,
        })
    }

    pub(super) fn target(&mut self, id: RawId) -> Result<&mut Target, InputError> {
        self.targets.get_mut(id).ok_or(InputError::UnknownTarget)
    }

    pub(super) fn add_target(&mut self, surface: Surface) -> RawId {
        self.targets.insert(Target::new(surface))
    }

    /// Frees what was kept for scenes, assets and tickets that no longer exist.
    pub(super) fn forget_dropped(&mut self) {
        self.scenes.retain(|_, scene| scene.watch.is_alive());
        self.assets.forget_dropped();
        self.environments.forget_dropped();
        self.overlay_textures.forget_dropped();
        self.atlases.forget_dropped();
        self.resident.forget_dropped();
        self.shared_buffers.forget_dropped();
        self.readbacks.trim(false);
    }

    pub(super) fn collect_reports(&mut self, gpu: &mut Gpu) -> Result<(), Error> {
        Ok(self.targets.values_mut().try_for_each(|target| target.collect_reports(gpu))?)
    }

    pub(super) fn prepare(
        &mut self,
        gpu: &mut Gpu,
        draws: &DrawList<'_>,
    ) -> Result<Preparation, Error> {
        let start = Instant::now();
        self.forget_dropped();
        let scene = self.scenes.entry(draws.dependency_key().scene);
        let scene = scene.or_insert_with(|| GpuScene::new(draws));
        if scene.is_current(draws) && scene.is_complete() {
            self.assets.discard_unwanted(draws.assets());
            return Ok(Preparation::default());
        }
        // What was just forgotten may be the room that this needs.
        gpu.reclaim()?;
        let done = scene.prepare(gpu, &mut self.assets, &mut self.uploader, draws, &self.config)?;
        self.preparing += start.elapsed();
        Ok(done)
    }

    pub(super) fn waiting_nodes(&self, draws: &DrawList<'_>) -> Result<Vec<NodeId>, StateError> {
        let prepared = self.scenes.get(&draws.dependency_key().scene);
        let prepared =
            prepared.filter(|scene| scene.is_current(draws)).ok_or(StateError::NotPrepared)?;
        let chunks = (0..).step_by(CHUNK).zip(&prepared.batches.waiting);
        let node_indices =
            chunks.flat_map(|(first, &mask)| set_bits(mask).map(move |bit| first + bit as u32));
        let mut nodes: Vec<_> = node_indices
            .map(|node_index| draws.scene().id(draws.scene().owner(node_index)))
            .collect();
        nodes.sort_unstable();
        nodes.dedup();
        Ok(nodes)
    }

    /// Does all that can fail through the caller's data, and lends what the rest of the frame needs.
    /// The outcome says why the frame will be skipped, if that is known already.
    pub(super) fn begin<'frame>(
        &'frame mut self,
        gpu: &'frame mut Gpu,
        id: RawId,
        draws: &DrawList<'_>,
        view: &View,
    ) -> Result<(FrameParts<'frame>, Option<FrameOutcome>), Error> {
        let skip = gpu.guarded(|gpu| {
            if self.target(id)?.batch().is_ok() {
                return Err(InputError::IsBatchTarget.into());
            }
            match self.wait_for_turn(gpu, id, draws, view)? {
                Ok(output) => self.compile(gpu, id, draws, view, output).map(|()| None),
                Err(outcome) => Ok(Some(outcome)),
            }
        })?;
        Ok((self.lend(gpu, id, draws), skip))
    }

    pub(super) fn lend<'frame>(
        &'frame mut self,
        gpu: &'frame mut Gpu,
        id: RawId,
        draws: &DrawList<'_>,
    ) -> FrameParts<'frame> {
        let target = self.targets.get_mut(id).expect("the frame began on it");
        let groups = &self.scenes[&draws.dependency_key().scene].batches.states;
        FrameParts {
            input: RecordingInput::new(
                &target.script,
                PacketSource { lists: &target.lists, groups },
            ),
            gpu,
            config: &self.config,
            surface: &mut target.surface,
            slot: &mut target.slots[target.next_slot],
            faults: &mut target.faults[target.next_slot],
            atlases: &mut self.atlases,
            resident: &mut self.resident,
            next_slot: &mut target.next_slot,
            report: &mut target.report,
        }
    }

    /// Checks the arguments and waits for the frame slot. Returns what the frame will draw into.
    pub(super) fn wait_for_turn(
        &mut self,
        gpu: &mut Gpu,
        id: RawId,
        draws: &DrawList<'_>,
        view: &View,
    ) -> Result<Result<ImageDesc, FrameOutcome>, Error> {
        let mut clock = Instant::now();
        // A still scene is prepared once, though its views' textures may come and go.
        self.forget_dropped();
        let target = self.targets.get_mut(id).ok_or(InputError::UnknownTarget)?;
        let scene = self.scenes.get(&draws.dependency_key().scene);
        if !scene.is_some_and(|scene| scene.is_current(draws)) {
            return Err(StateError::NotPrepared.into());
        }
        view.validate()?;
        target.report.restart(std::mem::take(&mut self.preparing));
        target.script.clear();

        let slot = &mut target.slots[target.next_slot];
        gpu.wait(slot.submitted)?;
        gpu.reclaim()?;
        target.report.lap(Phase::SlotWait, &mut clock);
        slot.timer.collect(gpu, &mut target.report.gpu_times)?;
        target.collect_reports(gpu)?;
        target.faults[target.next_slot].restart();
        self.resident.begin_frame(id);
        self.atlases.begin_frame();
        let output = target.surface.refresh(gpu)?;
        if output == Err(FrameOutcome::ZeroSize) {
            target.forget_images();
            self.atlases.forget_dropped();
        }
        target.report.lap(Phase::Presentation, &mut clock);
        Ok(output)
    }
}
