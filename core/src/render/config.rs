use super::InputError;
use crate::Workers;
use crate::backend::{DeviceInfo, DeviceKind};

/// How objects become draw calls. On the rasteriser both ways give the same picture, exact depth ties aside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DrawMode {
    /// Objects that share a material are drawn together, by instancing and multi-draw.
    #[default]
    Batched,
    /// One draw call for each object, in scene order. It never takes the compute path.
    PerDraw,
}

/// Who records a frame's draw calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Recording {
    /// One participant for every [`RendererInfo::draws_per_participant`] draw calls, up to the
    /// number of worker threads. Batches that need only one go straight into the primary.
    #[default]
    Automatic,
    /// This many participants, however few the draw calls or threads.
    Participants(usize),
    /// The calling thread, straight into the primary command buffer: a control for measurements.
    DirectPrimary,
}

/// The fewest draw calls for which one more recording thread pays for waking it.
/// `docs/performance.md` has the measurement.
pub(super) const DRAWS_PER_PARTICIPANT: usize = 2000;

impl Recording {
    pub(super) fn validated(self) -> Result<Self, InputError> {
        match self {
            Self::Participants(count) if !(1..=Workers::MAX_THREADS).contains(&count) => {
                Err(InputError::InvalidParticipants)
            }
            _ => Ok(self),
        }
    }
}

/// When assets that are new to the device are uploaded. One that is already there and has been
/// replaced is always uploaded at once, so nothing that was drawn disappears.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Uploads {
    /// All while preparing, so that every frame is complete.
    #[default]
    Wait,
    /// A few at a time, large ones on a thread and a queue of their own. An object is left out until
    /// its assets have arrived; [`Renderer::waiting_nodes`](super::Renderer::waiting_nodes) lists them.
    #[non_exhaustive]
    Stream {
        /// Each call of `prepare` starts uploads until they reach this size, and always at least one.
        bytes_per_frame: u64,
    },
}

impl Uploads {
    /// [`Uploads::Stream`] with this budget.
    pub const fn stream(bytes_per_frame: u64) -> Self {
        Self::Stream { bytes_per_frame }
    }
}

/// When a technique is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum When {
    /// Where it pays, by a rule that looks only at the device and at the scene as it is.
    #[default]
    Automatic,
    /// Wherever it can be.
    Always,
    /// Nowhere.
    Never,
}

impl When {
    pub(super) fn holds(self, by_rule: bool) -> bool {
        self == Self::Always || self == Self::Automatic && by_rule
    }
}

/// The choices that differ between kinds of device. Each gives nearly the same picture either way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// Whether textures' mip levels are made on the host instead of by blits.
    pub(crate) mipmaps_on_host: bool,
    /// Whether samples are averaged by a shader instead of at the end of their pass.
    pub(crate) resolve_in_shader: bool,
    /// The highest anisotropy of textures' samplers, where the device allows as much.
    pub(crate) max_anisotropy: u8,
}

impl Tuning {
    pub(crate) fn for_device(kind: DeviceKind) -> Self {
        // Lavapipe compiles its blits and resolves anew in every process, but caches a shader of
        // ours. And a CPU pays in full for each tap.
        let is_cpu = kind == DeviceKind::Software;
        Self {
            mipmaps_on_host: is_cpu,
            resolve_in_shader: is_cpu,
            max_anisotropy: if is_cpu { 4 } else { 16 },
        }
    }
}

/// How a [`Renderer`](super::Renderer) works.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RendererConfig {
    /// The threads that share each frame's work.
    pub workers: Workers,
    /// How objects become draw calls.
    pub draw_mode: DrawMode,
    /// Who records them.
    pub recording: Recording,
    /// When new assets are uploaded.
    pub uploads: Uploads,
    /// Whether meshes get simpler versions, for [`View::detail_error`](super::View::detail_error) to
    /// choose from. Making them takes far longer than drawing the mesh once, so the rule: those that a
    /// scene places at least 16 times and that were never replaced, if it places 500,000 triangles that could be simplified.
    pub levels_of_detail: When,
    /// Whether opaque and masked triangles are culled, rasterised and shaded in compute shaders, on a
    /// device with [`wide_atomics`](DeviceInfo::wide_atomics) and [`bindless`](DeviceInfo::bindless).
    /// The rule: always with a [`weak_rasterizer`](DeviceInfo::weak_rasterizer), and otherwise in
    /// scenes that place 5 million triangles.
    pub compute_path: When,
    /// Whether the compute path leaves out what is hidden, which changes no pixel. The rule: in scenes
    /// that place a million triangles in 16 drawables.
    pub occlusion_culling: When,
    /// Whether to time each pass on the device, where it can.
    pub gpu_timings: bool,
    /// For fire's own tests: takes the paths that this kind of device would.
    #[doc(hidden)]
    pub tuned_for: Option<DeviceKind>,
    /// The most device memory in which shadow maps are kept between frames, for all targets together.
    /// Views beyond it draw theirs in every frame, with the same result. The default is 256 MiB.
    pub kept_shadow_bytes: u64,
}

impl Default for RendererConfig {
    fn default() -> Self {
        Self {
            workers: Workers::default(),
            draw_mode: DrawMode::default(),
            recording: Recording::default(),
            uploads: Uploads::default(),
            levels_of_detail: When::default(),
            compute_path: When::default(),
            occlusion_culling: When::default(),
            gpu_timings: false,
            tuned_for: None,
            kept_shadow_bytes: 256 << 20,
        }
    }
}

impl RendererConfig {
    /// Whether a scene that places so many triangles takes the compute path.
    pub(super) fn computes(&self, device: &DeviceInfo, triangles: u64) -> bool {
        let pays = device.weak_rasterizer || triangles >= 5_000_000;
        Self::can_compute(device) && self.compute_path.holds(pays)
    }

    pub(super) fn can_compute(device: &DeviceInfo) -> bool {
        device.wide_atomics && device.bindless && device.sample_shading
    }

    /// In a smaller scene, a depth pyramid costs more than it can save.
    pub(super) fn culls_occluded(&self, triangles: u64, drawables: usize) -> bool {
        self.occlusion_culling.holds(triangles >= 1_000_000 && drawables >= 16)
    }

    /// How many secondary command buffers share a pass's `draws`. None is left without a draw, and
    /// with none the pass is recorded into the primary.
    pub(super) fn secondaries(&self, draws: usize) -> usize {
        let worthwhile = self.workers.jobs_for(draws, DRAWS_PER_PARTICIPANT);
        match (self.recording, self.draw_mode) {
            // Beside a few batches, a second command buffer is a third of the frame's host time.
            (Recording::Automatic, DrawMode::Batched) if worthwhile == 1 => 0,
            (Recording::Automatic, _) => worthwhile.min(draws),
            (Recording::Participants(count), _) => count.min(draws),
            (Recording::DirectPrimary, _) => 0,
        }
    }
}

/// Facts about a renderer that do not change.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RendererInfo {
    /// The device.
    pub device: DeviceInfo,
    /// The threads that share each frame's work, the caller's included.
    pub threads: usize,
    /// How many frames of one target the device may be working on at once.
    pub frame_slots: usize,
    /// [`Recording::Automatic`] gives each participant at least this many draw calls.
    pub draws_per_participant: usize,
}
