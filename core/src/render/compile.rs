//! From a view and its viewports to a target's script.

use super::device::Gpu;
use super::engine::Engine;
use super::extend::UserPasses;
use super::graph::PacketSource;
use super::passes::{AtlasSource, FrameInputs, compute, viewport};
use super::report::Phase;
use super::surfaces::Surface;
use super::target::{Sight, Target};
use super::visibility::CAMERA;
use super::{Error, InputError, RecordingInput, StateError, View};
use crate::DrawList;
use crate::backend::{Format, ImageDesc};
use crate::id::RawId;
use std::time::Instant;

impl Engine {
    pub(super) fn compile(
        &mut self,
        gpu: &mut Gpu,
        id: RawId,
        draws: &DrawList<'_>,
        view: &View,
        output: ImageDesc,
    ) -> Result<(), Error> {
        let (mut clock, key) = (Instant::now(), draws.dependency_key());
        let viewports = viewport::shown(view, output.extent);
        let all = viewports.clone().map(|(it, _)| (&it.view, it.area.extent));
        let all = std::iter::once((view, output.extent)).chain(all);
        for (view, _) in all.clone() {
            self.update_textures(gpu, key.assets, &view.overlay)?;
        }
        let workers = &self.config.workers;
        let scene = self.scenes.get_mut(&key.scene).ok_or(StateError::NotPrepared)?;
        let target = self.targets.get_mut(id).ok_or(InputError::UnknownTarget)?;
        target.show_scene(key.scene, all.clone().count());
        let Target { surface, sights, lists, script, report, .. } = target;
        let (slot, slot_index) = (&mut target.slots[target.next_slot], target.next_slot);

        scene.follow_transforms(draws, workers);
        if all.clone().any(|(view, _)| view.shadows.is_some()) {
            scene.tighten_bounds(draws);
        }
        if all.clone().any(|(view, _)| !view.sections.is_empty()) {
            scene.solids.update(draws);
        }
        report.lap(Phase::Bounds, &mut clock);

        report.visible_objects = 0;
        let has_viewports = sights.len() > 1;
        for ((sight, lists), (view, extent)) in sights.iter_mut().zip(&mut *lists).zip(all.clone())
        {
            let atlases = &mut AtlasSource { gpu, atlases: &mut self.atlases, has_viewports };
            let is_computed =
                compute::suits(view, extent, scene, (&self.config, atlases.gpu.info()));
            sight.passes.list_views(
                (view, is_computed),
                draws,
                scene,
                extent,
                atlases,
                &mut sight.views,
            )?;
            report.count_shadow_maps(sight.passes.shadow_maps());
            sight.visibility.update(&sight.views, draws, scene, workers);
            report.lap(Phase::Cull, &mut clock);

            let (mode, most) = (self.config.draw_mode, gpu.info().max_indirect_draws);
            lists.update(mode, most, draws, scene, &sight.visibility, workers);
            report.visible_objects += lists.visible_objects;
            report.triangles.add(lists.triangles);
            report.lap(Phase::Lists, &mut clock);
        }

        if sights.iter().all(|sight| sight.views[CAMERA].canvas.is_none()) {
            report.tally = None;
        }

        let with_ids = matches!(surface, Surface::Offscreen(_)) && view.outputs.needs_surfaces();
        target.id_lease = with_ids.then(|| scene.tables.id_lease());
        scene.choose_tables(gpu, draws.scene(), with_ids)?;
        report.lap(Phase::SlotWait, &mut clock);
        scene.write_tables(gpu, draws.scene(), with_ids, workers)?;
        for (sight, lists) in sights.iter_mut().zip(&*lists) {
            sight.list_tables[slot_index].write(gpu, lists, workers)?;
        }
        report.lap(Phase::Write, &mut clock);

        for (sight, (view, _)) in sights.iter().zip(all.clone()) {
            if sight.passes.needs_environment(view) {
                let (uploader, graphs) = (&mut self.uploader, &mut self.graphs);
                self.environments.upload(gpu, uploader, graphs, &view.environment)?;
            }
        }
        let mut frames =
            sights.iter_mut().zip(&*lists).zip(all).enumerate().map(|(view_index, it)| {
                let ((Sight { views, list_tables, passes, .. }, lists), (view, extent)) = it;
                let inputs = FrameInputs {
                    view,
                    view_index,
                    slot: slot_index,
                    config: &self.config,
                    draws,
                    views,
                    scene,
                    lists,
                    list_tables: &list_tables[slot_index],
                    heap: &self.assets.heap,
                    overlay_textures: &self.overlay_textures,
                    environments: &self.environments,
                    extent,
                };
                (passes, inputs)
            });
        let user = &mut UserPasses {
            view,
            resident: &mut self.resident,
            faults: &mut target.faults[slot_index],
            uploader: &mut self.uploader,
            top_share: 1.0,
        };
        self.graphs.compile(gpu, script, &mut slot.uploads, |graph| {
            let (mut image, kept) = match surface {
                Surface::Offscreen(offscreen) => {
                    let image =
                        graph.import_to_overwrite(offscreen.image().expect("it has a size"));
                    (image, Some(&mut offscreen.next))
                }
                _ => (graph.import_acquired(output), None),
            };
            let (passes, inputs) = frames.next().expect("the view comes first");
            passes.declare(graph, &inputs, user, &mut image, kept, &mut |graph, user, layer| {
                for ((passes, inputs), (_, area)) in frames.by_ref().zip(viewports.clone()) {
                    let desc = ImageDesc::new(inputs.extent, Format::Rgba8Srgb);
                    let mut picture = graph.image("viewport", desc);
                    user.view = inputs.view;
                    passes.declare(graph, &inputs, user, &mut picture, None, &mut |_, _, _| {});
                    viewport::place(graph, &picture, area, layer);
                }
                user.view = view;
            });
        })?;
        scene.tables.lend_to_next_submission(gpu);

        let input = RecordingInput::new(script, PacketSource { lists: &*lists, groups: &[] });
        slot.reserve_commands(
            gpu,
            input.passes().map(|pass| self.config.secondaries(pass.draws())),
        )?;
        if self.config.gpu_timings && gpu.info().timestamps {
            slot.timer.arm(gpu, script.timed_passes())?;
        }
        report.lap(Phase::Compile, &mut clock);
        Ok(())
    }
}
