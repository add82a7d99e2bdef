//! What a renderer tells of its own work.

use super::extend::ShaderFault;
use super::programs::TriangleTally;
use crate::{Extent, PresentMode};
use std::time::{Duration, Instant};

/// How a frame ended. None of these is an error, and none needs more than drawing the next frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FrameOutcome {
    /// The frame is on its way to the window, or into the offscreen image.
    Presented,
    /// The frame is on its way to the window, and the next will replace the swapchain.
    Suboptimal,
    /// The window changed, so the frame is not shown. The next will replace the swapchain.
    OutOfDate,
    /// The target has no pixels, as when its window is minimised. Sleep until that changes.
    ZeroSize,
    /// The window gave no image in time, as a hidden one may not.
    TimedOut,
    /// The window's surface was lost, so the frame is not shown. The next will make a new one.
    SurfaceLost,
}

impl FrameOutcome {
    /// Whether the frame reaches the window or the image.
    pub fn is_shown(self) -> bool {
        matches!(self, Self::Presented | Self::Suboptimal)
    }
}

/// What one call of [`Renderer::prepare`](super::Renderer::prepare) did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Preparation {
    /// Whether the dependencies had changed or were still arriving. If not, all else is zero.
    pub changed: bool,
    /// Meshes uploaded.
    pub meshes: usize,
    /// Textures uploaded.
    pub textures: usize,
    /// Materials uploaded.
    pub materials: usize,
    /// Bytes uploaded.
    pub bytes: u64,
    /// Drawables that are left out until their streamed assets arrive.
    pub waiting: usize,
}

/// The swapchain of a window target, as the window system granted it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PresentationInfo {
    /// The size of its images.
    pub extent: Extent,
    /// The mode in use, which differs from the one asked for if the window lacks that.
    pub present_mode: PresentMode,
    /// The number of images, which has no bearing on the number of frames in flight.
    pub images: usize,
    /// How many swapchains the target has had, this one included.
    pub generation: u64,
}

/// One recording participant's share of a frame. Participants overlap, so their times do not add.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParticipantReport {
    /// The draw calls that it was given.
    pub draws: usize,
    /// Resetting its command pools.
    pub reset: Duration,
    /// Recording.
    pub record: Duration,
}

/// One pass of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassReport {
    /// The pass's name.
    pub name: &'static str,
    /// Its draw calls. A multi-draw is one.
    pub draws: usize,
    /// The longest that a participant took to record its share.
    pub record: Duration,
}

/// What became of a scene's triangles in one frame. `placed` is the sum of the next four. Each
/// viewport adds its own counts, and lines and points count as none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TriangleCounts {
    /// Those of every drawable, in full detail.
    pub placed: u64,
    /// Removed with drawables that are hidden, on other layers or outside the frustum.
    pub outside_view: u64,
    /// Removed with drawables that others cover.
    pub occluded: u64,
    /// Removed by levels of detail.
    pub simplified: u64,
    /// Drawn for the camera.
    pub drawn: u64,
    /// Drawn into the maps of lights and of the ground, besides.
    pub in_shadow_maps: u64,
}

impl TriangleCounts {
    pub(super) fn add(&mut self, other: Self) {
        self.placed += other.placed;
        self.outside_view += other.outside_view;
        self.occluded += other.occluded;
        self.simplified += other.simplified;
        self.drawn += other.drawn;
        self.in_shadow_maps += other.in_shadow_maps;
    }
}

/// The phases of a frame on the calling thread, in order.
#[derive(Clone, Copy, Debug)]
pub(super) enum Phase {
    Prepare,
    SlotWait,
    Presentation,
    Bounds,
    Cull,
    Lists,
    Write,
    Compile,
    AcquireWait,
    Secondaries,
    Primary,
    Submit,
    Present,
}

const PHASE_NAMES: [&str; Phase::Present as usize + 1] = [
    "prepare",
    "slot_wait",
    "presentation",
    "bounds",
    "cull",
    "lists",
    "write",
    "compile",
    "acquire_wait",
    "secondaries",
    "primary",
    "submit",
    "present",
];

/// Counts and times of a target's latest frame, as far as it got.
#[derive(Clone, Debug, Default)]
pub struct FrameReport {
    phases: [Duration; PHASE_NAMES.len()],
    pub(super) participants: Vec<ParticipantReport>,
    pub(super) passes: Vec<PassReport>,
    pub(super) gpu_times: Vec<(&'static str, Duration)>,
    pub(super) visible_objects: usize,
    pub(super) triangles: TriangleCounts,
    /// What the compute path adds to those two, from the last frame known to have finished.
    pub(super) tally: Option<TriangleTally>,
    pub(super) shader_faults: Vec<ShaderFault>,
    shadow_maps: (usize, usize),
}

impl FrameReport {
    /// The calling thread's time in each phase, in order. The phases do not overlap.
    pub fn phases(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        PHASE_NAMES.into_iter().zip(self.phases)
    }

    /// The time in all phases up to the submit, less the waits for a slot and for an image.
    pub fn active(&self) -> Duration {
        let idle = [Phase::SlotWait, Phase::AcquireWait, Phase::Present];
        self.phases.iter().sum::<Duration>()
            - idle.map(|phase| self.phases[phase as usize]).iter().sum()
    }

    /// Each participant that recorded a secondary command buffer.
    pub fn participants(&self) -> &[ParticipantReport] {
        &self.participants
    }

    /// Each pass that draws objects, in order.
    pub fn passes(&self) -> &[PassReport] {
        &self.passes
    }

    /// The device's time in each pass of the last frame known to have finished. Empty without
    /// [`RendererConfig::gpu_timings`](super::RendererConfig::gpu_timings).
    pub fn gpu_times(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        self.gpu_times.iter().copied()
    }

    /// What users' shaders were stopped from in the last frame known to have finished. That is the
    /// latest after `wait_idle` or `read_pixels`, and otherwise up to two before it.
    pub fn shader_faults(&self) -> &[ShaderFault] {
        &self.shader_faults
    }

    /// The draw calls of all passes. A multi-draw is one.
    pub fn draws(&self) -> usize {
        self.passes.iter().map(|pass| pass.draws).sum()
    }

    /// The drawables that the camera may see. Those of the compute path are counted on the device, and
    /// so are of the last frame known to have finished, as [`Self::shader_faults`] are.
    pub fn visible_objects(&self) -> usize {
        self.visible_objects + self.tally.map_or(0, |it| it.objects_in_view as usize)
    }

    /// The triangles that were drawn, and what each stage removed, as late as
    /// [`Self::visible_objects`].
    pub fn triangles(&self) -> TriangleCounts {
        let Some(TriangleTally { in_view, unoccluded, drawn, in_shadow_maps, .. }) = self.tally
        else {
            return self.triangles;
        };
        let mut all = self.triangles;
        all.outside_view = all.outside_view.saturating_sub(in_view);
        let (occluded, simplified) =
            (in_view.saturating_sub(unoccluded), unoccluded.saturating_sub(drawn));
        all.add(TriangleCounts {
            occluded,
            simplified,
            drawn,
            in_shadow_maps,
            ..Default::default()
        });
        all
    }

    /// The shadow maps that the frame drew: cascades, spot lights' maps and faces of cubes.
    pub fn shadow_maps_drawn(&self) -> usize {
        self.shadow_maps.0
    }

    /// The shadow maps that it had from earlier frames.
    pub fn shadow_maps_kept(&self) -> usize {
        self.shadow_maps.1
    }

    pub(super) fn count_shadow_maps(&mut self, (drawn, kept): (usize, usize)) {
        self.shadow_maps = (self.shadow_maps.0 + drawn, self.shadow_maps.1 + kept);
    }

    pub(super) fn restart(&mut self, prepare: Duration) {
        self.shadow_maps = (0, 0);
        self.phases = Default::default();
        self.phases[Phase::Prepare as usize] = prepare;
        self.participants.clear();
        self.passes.clear();
        self.visible_objects = 0;
        self.triangles = TriangleCounts::default();
    }

    /// Gives `phase` the time since `clock`, and restarts that.
    pub(super) fn lap(&mut self, phase: Phase, clock: &mut Instant) {
        let start = std::mem::replace(clock, Instant::now());
        self.phases[phase as usize] += *clock - start;
    }
}
