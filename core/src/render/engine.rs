//! A renderer without its backend's type.

use super::device::{Gpu, Uploader};
use super::passes::{Environments, PassContext};
use super::prepared::PreparedScene;
use super::report::Phase;
use super::resources::{OverlayTextures, Resources};
use super::target::{Output, Target};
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
    pub(super) uploader: Uploader,
    pub(super) resources: Resources,
    environments: Environments,
    overlay_textures: OverlayTextures,
    scenes: FxHashMap<Tag, PreparedScene>,
    pub(super) targets: Table<Target>,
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
        let mut guard = scopeguard::guard((gpu, Uploader::default()), |(gpu, mut uploader)| {
            gpu.settle();
            uploader.release(gpu);
            gpu.shut_down();
        });
        let (gpu, uploader) = &mut *guard;
        let resources = Resources::new(gpu, uploader, background)?;
        let (_, uploader) = scopeguard::ScopeGuard::into_inner(guard);
        Ok(Self {
            config,
            uploader,
            resources,
            environments: Environments::default(),
            overlay_textures: OverlayTextures::default(),
            scenes: FxHashMap::default(),
            targets: Table::new(Tag::unique()),
            preparing: Duration::ZERO,
        })
    }

    pub(super) fn target(&mut self, id: RawId) -> Result<&mut Target, InputError> {
        self.targets.get_mut(id).ok_or(InputError::UnknownTarget)
    }

    pub(super) fn add_target(&mut self, output: Output) -> RawId {
        self.targets.insert(Target::new(output))
    }

    /// Frees what was kept for scenes and assets that no longer exist.
    pub(super) fn forget_dropped(&mut self, gpu: &mut Gpu) {
        self.scenes.retain(|_, scene| scene.watch.is_alive());
        self.resources.forget_dropped(gpu);
        self.environments.forget_dropped(gpu);
        self.overlay_textures.forget_dropped(gpu);
    }

    pub(super) fn prepare(
        &mut self,
        gpu: &mut Gpu,
        draws: &DrawList<'_>,
    ) -> Result<Preparation, Error> {
        let start = Instant::now();
        self.forget_dropped(gpu);
        let scene = self.scenes.entry(draws.dependency_key().scene);
        let scene = scene.or_insert_with(|| PreparedScene::new(draws));
        if scene.is_current(draws) && scene.batches.waiting_count == 0 {
            self.resources.discard_unwanted(gpu, draws.assets());
            return Ok(Preparation::default());
        }
        let compiler = (&mut self.resources, &mut self.uploader);
        let done = scene.prepare(gpu, compiler, draws, &self.config)?;
        self.preparing += start.elapsed();
        Ok(done)
    }

    pub(super) fn waiting_nodes(&self, draws: &DrawList<'_>) -> Result<Vec<NodeId>, StateError> {
        let prepared = self.scenes.get(&draws.dependency_key().scene);
        let prepared =
            prepared.filter(|scene| scene.is_current(draws)).ok_or(StateError::NotPrepared)?;
        let chunks = (0..).step_by(CHUNK).zip(&prepared.batches.waiting);
        let slots =
            chunks.flat_map(|(first, &mask)| set_bits(mask).map(move |bit| first + bit as u32));
        let mut nodes: Vec<_> =
            slots.map(|slot| draws.scene().id(draws.scene().owner(slot))).collect();
        nodes.sort_unstable();
        nodes.dedup();
        Ok(nodes)
    }

    /// Does all that can fail through the caller's data. Returns why the frame will be skipped, if
    /// that is known already.
    pub(super) fn begin(
        &mut self,
        gpu: &mut Gpu,
        id: RawId,
        draws: &DrawList<'_>,
        view: &View,
    ) -> Result<Option<FrameOutcome>, Error> {
        let mut clock = Instant::now();
        // A still scene is prepared once, though its views' textures may come and go.
        self.forget_dropped(gpu);
        let target = self.targets.get_mut(id).ok_or(InputError::UnknownTarget)?;
        let scene = self.scenes.get(&draws.dependency_key().scene);
        if !scene.is_some_and(|scene| scene.is_current(draws)) {
            return Err(StateError::NotPrepared.into());
        }
        view.validate()?;
        target.report.restart(std::mem::take(&mut self.preparing));
        target.script.steps.clear();
        target.script.states.clear();
        target.script.shared.clear();

        let slot = &mut target.slots[target.next_slot];
        gpu.wait(slot.submitted)?;
        target.report.lap(Phase::SlotWait, &mut clock);
        slot.timer.collect(gpu, &mut target.report.gpu_times)?;
        let output = target.output.refresh(gpu)?;
        target.report.lap(Phase::Presentation, &mut clock);
        match output {
            Ok(output) => self.compile(gpu, id, draws, view, output).map(|()| None),
            Err(outcome) => Ok(Some(outcome)),
        }
    }

    fn compile(
        &mut self,
        gpu: &mut Gpu,
        id: RawId,
        draws: &DrawList<'_>,
        view: &View,
        output: ImageDesc,
    ) -> Result<(), Error> {
        let mut clock = Instant::now();
        let (key, workers) = (draws.dependency_key(), &self.config.workers);
        self.resources.follow_targets((gpu, &mut self.uploader), &self.targets, key.assets)?;
        self.overlay_textures.update((gpu, &mut self.uploader), &self.targets, &view.overlay)?;
        let scene = self.scenes.get_mut(&key.scene).ok_or(StateError::NotPrepared)?;
        let target = self.targets.get_mut(id).ok_or(InputError::UnknownTarget)?;
        target.show_scene(key.scene);
        let Target { viewpoints, visibility, lists, passes, script, report, .. } = target;
        let slot = &mut target.slots[target.next_slot];

        scene.follow_transforms(draws, workers);
        if view.shadows.is_some() {
            scene.tighten_bounds(draws);
        }
        report.lap(Phase::Bounds, &mut clock);

        passes.viewpoints(view, (draws, scene), output.extent, viewpoints);
        visibility.update(viewpoints, draws, scene, workers);
        report.lap(Phase::Cull, &mut clock);

        let mode = (self.config.draw_mode, gpu.info().max_indirect_draws);
        lists.update(mode, draws, scene, visibility, workers);
        report.visible_objects = lists.visible_objects;
        report.lap(Phase::Lists, &mut clock);

        slot.data.write(gpu, viewpoints, (draws.scene(), &scene.poses, lists), workers)?;
        report.lap(Phase::Write, &mut clock);

        passes.compile(&mut PassContext {
            gpu,
            script,
            view,
            draws,
            output,
            slot: target.next_slot,
            data: &slot.data,
            scene,
            heap: &self.resources.heap,
            overlay_textures: &self.overlay_textures,
            lists,
            environments: &mut self.environments,
            uploader: &mut self.uploader,
        })?;
        let input = RecordingInput::new(script, lists, Some(slot.data.indirect_buffer()));
        let shares = input.passes().map(|pass| self.config.secondaries(pass.draws()));
        slot.commands.reserve(gpu, shares)?;
        if self.config.gpu_timings && gpu.info().timestamps {
            slot.timer.arm(gpu, script.steps.iter().filter_map(|step| step.pass_name()))?;
        }
        report.lap(Phase::Compile, &mut clock);
        Ok(())
    }

    /// Destroys everything. A failure here has no one to go to but the log.
    pub(super) fn shut_down(&mut self, gpu: &mut Gpu) {
        gpu.settle();
        self.targets.drain().for_each(|target| target.release(gpu));
        self.uploader.release(gpu);
        self.environments.release(gpu);
        self.overlay_textures.release(gpu);
        self.resources.release(gpu);
        gpu.shut_down();
    }
}
