# shellcheck shell=bash
# The rules that `scripts/stress sensitivity` breaks, each with the tests that must then fail.
#
#   rule NAME FILE TEST FILTER ORIGINAL REPLACEMENT
#
# ORIGINAL occurs once in FILE. In REPLACEMENT, BROKEN is true only while this rule's turn lasts.

rule skip-fence-reset core/src/render/device/timeline.rs mock frame:: \
    'backend.reset_fence(TOKEN, fence)?;' \
    'if !BROKEN { backend.reset_fence(TOKEN, fence)?; }'

rule free-a-frame-early core/src/render/device/timeline.rs mock preparation:: \
    'let serial = self.submitted;' \
    'let serial = Serial(self.submitted.0.saturating_sub(BROKEN.into()));'

rule skip-slot-wait core/src/render/engine.rs mock frame:: \
    'gpu.wait(slot.submitted)?;' \
    'if !BROKEN { gpu.wait(slot.submitted)?; }'

rule skip-upload-barrier core/src/render/device/upload.rs mock drawing:: \
    'commands.recorder.buffer_barrier(TOKEN, BufferBarrier::AfterCopies);' \
    'if !BROKEN { commands.recorder.buffer_barrier(TOKEN, BufferBarrier::AfterCopies); }'

rule skip-barrier-between-passes core/src/render/passes/forward.rs mock shading:: \
    'steps.push(SceneTarget::follow(target.depth));' \
    'if !BROKEN { steps.push(SceneTarget::follow(target.depth)); }'

rule keep-bindings-across-command-buffers core/src/render/encoder.rs mock recording:: \
    'bound: Bound::default()' \
    'bound: Bound { faces: (BROKEN && participant > 0).then_some(Faces { cull_back: true, mirrored: false }), ..Bound::default() }'

rule forget-abandoned-image core/src/render/target/window/chain.rs mock frame:: \
    'let held = match self.held {' \
    'let held = match self.held.filter(|_| !BROKEN) {'

rule destroy-swapchain-while-presenting core/src/render/target/window/chain.rs mock presentation:: \
    'if self.unfenced {' \
    'if self.unfenced && !BROKEN {'

rule leak-what-a-failure-built core/src/render/device/mod.rs mock faults::every_call_runs_out \
    'self.gpu.retire([Owned { value: (), resources: std::mem::take(&mut self.resources) }]);' \
    'if !BROKEN { self.gpu.retire([Owned { value: (), resources: std::mem::take(&mut self.resources) }]); }'

rule hand-over-an-unfinished-upload core/src/render/resources/streaming.rs mock streaming:: \
    'gpu.wait_for_all()' \
    'if BROKEN { Ok(()) } else { gpu.wait_for_all() }'

rule leak-memory-when-binding-fails backend-vulkan/src/memory.rs device injection::a_picture_that_ran_out \
    '.inspect_err(|_| self.free(owner))' \
    '.inspect_err(|_| if !BROKEN { self.free(owner) })'

rule keep-a-swapchain-without-images backend-vulkan/src/presentation.rs device injection::every_call_of_a_plain \
    '.inspect_err(|_| self.destroy_swapchain(handle))' \
    '.inspect_err(|_| if !BROKEN { self.destroy_swapchain(handle) })'

rule keep-dropped-environments core/src/render/engine.rs soak memory \
    'self.environments.forget_dropped(gpu);' \
    'if !BROKEN { self.environments.forget_dropped(gpu); }'
