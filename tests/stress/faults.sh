# shellcheck shell=bash
# The rules that `scripts/stress sensitivity` breaks, each with the tests that must then fail.
#
#   rule NAME FILE TEST FILTER ORIGINAL REPLACEMENT
#
# ORIGINAL occurs once in FILE. In REPLACEMENT, BROKEN is true only while this rule's turn lasts.

rule repeat-a-timeline-value core/src/render/device/timeline.rs mock frame:: \
    'let value = serial.0;' \
    'let value = if BROKEN { serial.0.min(3) } else { serial.0 };'

rule free-a-frame-early core/src/render/device/timeline.rs mock preparation:: \
    'push_back((self.submitted, resource))' \
    'push_back((Serial(self.submitted.0.saturating_sub(BROKEN.into())), resource))'

rule skip-slot-wait core/src/render/engine.rs mock frame:: \
    'gpu.wait(slot.submitted)?;' \
    'if !BROKEN { gpu.wait(slot.submitted)?; }'

rule skip-upload-barrier core/src/render/device/upload.rs mock drawing:: \
    'commands.recorder.buffer_barrier(TOKEN, BufferBarrier::AFTER_COPIES);' \
    'if !BROKEN { commands.recorder.buffer_barrier(TOKEN, BufferBarrier::AFTER_COPIES); }'

rule skip-barrier-between-passes core/src/render/graph/barriers.rs mock shading:: \
    'track.state != to || track.written' \
    'track.state != to || (track.written && !BROKEN)'

rule skip-barrier-between-dispatches core/src/render/graph/barriers.rs mock graph:: \
    'if from != Stages::NONE {' \
    'if from != Stages::NONE && !(BROKEN && from == Stages::COMPUTE) {'

rule reuse-pooled-memory-without-waiting core/src/render/graph/shape.rs mock frame:: \
    'Origin::StandBy => ImageState::Discarded,' \
    'Origin::StandBy => if BROKEN { ImageState::Unused } else { ImageState::Discarded },'

rule share-an-image-that-is-in-use core/src/render/graph/pool.rs mock lights:: \
    'suits(image.desc()) && is_free(image)' \
    'suits(image.desc()) && (is_free(image) || BROKEN)'

rule keep-what-was-turned-off core/src/render/graph/link.rs mock graph:: \
    'it.are_declared(&old.shape, shape)' \
    'it.are_declared(&old.shape, shape) || BROKEN'

rule keep-bind-groups-of-dropped-objects core/src/render/device/bind_groups.rs mock graph:: \
    '.count() > 0 {' \
    '.count() > 0 && !BROKEN {'

rule write-scene-tables-in-flight core/src/render/gpu_scene/tables.rs mock graph:: \
    'gpu.wait(self.copies[next].used_until)?;' \
    'if !BROKEN { gpu.wait(self.copies[next].used_until)?; }'

rule read-pixels-too-early core/src/render/readback.rs mock readback:: \
    'readback.layout = layout;' \
    'readback.layout = layout; if BROKEN { readback.submitted = Default::default(); }'

rule keep-bindings-across-command-buffers core/src/render/device/commands.rs mock recording:: \
    'if bound.faces.replace(faces) != Some(faces) {' \
    'if bound.faces.replace(faces).map_or(!BROKEN, |last| last != faces) {'

rule forget-abandoned-image core/src/render/surfaces/window/chain.rs mock frame:: \
    'let held = match self.held {' \
    'let held = match self.held.filter(|_| !BROKEN) {'

rule destroy-swapchain-while-presenting core/src/render/surfaces/window/chain.rs mock presentation:: \
    'if self.unfenced {' \
    'if self.unfenced && !BROKEN {'

rule leak-what-is-dropped-while-unwinding core/src/render/device/owned.rs mock faults::every_kind_of_recorder \
    'self.queue.lock().push(self.handle.into());' \
    'if !(BROKEN && std::thread::panicking()) { self.queue.lock().push(self.handle.into()); }'

rule hand-over-an-unfinished-upload core/src/render/gpu_scene/assets/streaming.rs mock streaming:: \
    'gpu.wait_for_all()?;' \
    'if !BROKEN { gpu.wait_for_all()?; }'

rule leak-memory-when-binding-fails backend-vulkan/src/memory.rs device injection::a_picture_that_ran_out \
    '.inspect_err(|_| self.free(owner))' \
    '.inspect_err(|_| if !BROKEN { self.free(owner) })'

rule keep-a-swapchain-without-images backend-vulkan/src/presentation.rs device injection::every_call_of_a_plain \
    '.inspect_err(|_| self.destroy_swapchain(handle))' \
    '.inspect_err(|_| if !BROKEN { self.destroy_swapchain(handle) })'

rule keep-dropped-environments core/src/render/engine.rs soak memory \
    'self.environments.forget_dropped();' \
    'if !BROKEN { self.environments.forget_dropped(); }'

rule keep-the-shadow-of-a-caster-that-moved core/src/render/passes/shadow/history.rs mock kept_shadows:: \
    'unchanged &= !(1 << page);' \
    'if !BROKEN { unchanged &= !(1 << page); }'

rule keep-the-shadows-of-another-scene core/src/render/passes/shadow/history.rs mock kept_shadows:: \
    'if self.setting != setting {' \
    'if self.setting != setting && !BROKEN {'

rule write-scene-tables-under-a-batch core/src/render/batch/compile.rs mock batches:: \
    'scene.tables.lend_to_next_submission(gpu);' \
    'if !BROKEN { scene.tables.lend_to_next_submission(gpu); }'

rule read-a-batch-too-early core/src/render/batch/renderer.rs mock batches:: \
    'self.call(|engine, gpu| Ok(gpu.wait(engine.readbacks.get(ticket)?.submitted)?))?;' \
    'if !BROKEN { self.call(|engine, gpu| Ok(gpu.wait(engine.readbacks.get(ticket)?.submitted)?))?; }'

rule repeat-the-step-of-an-exchange core/src/render/surfaces/batch.rs mock batches:: \
    '.inspect(|_| *last = step)' \
    '.inspect(|_| if !BROKEN { *last = step })'

rule keep-dropped-shared-buffers core/src/render/surfaces/shared.rs mock batches:: \
    'lease.strong_count() > 0' \
    'lease.strong_count() > 0 || BROKEN'

rule keep-the-groups-of-old-asset-arrays core/src/render/device/bind_groups.rs mock compute:: \
    'if lease.is_some() {' \
    'if lease.is_some() && !BROKEN {'

rule keep-a-users-dropped-buffer core/src/render/extend/resident.rs mock passes:: \
    'state.watch.is_alive());' \
    'state.watch.is_alive() || BROKEN);'
