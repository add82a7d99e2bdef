//! A renderer on the mock, with all that a frame needs.

use crate::content::{add_textured_drawable, place};
use fire_backend_mock::{Mock, MockConfig, MockWindow, Probe, SubmissionRecord};
use fire_core::glam::Vec3;
use fire_core::*;
use std::sync::Arc;

/// The size that every target starts with.
pub const SIZE: Extent = Extent::new(64, 64);

/// A camera on the z axis that sees `distance` to each side of the origin.
pub fn view_from(distance: f32) -> View {
    let lens = Projection::perspective(std::f32::consts::FRAC_PI_2, 0.1);
    View::direct(Camera::look_at(Vec3::Z * distance, Vec3::ZERO, Vec3::Y, lens).unwrap())
}

/// A configuration that uses no thread but the caller's.
pub fn serial_config() -> RendererConfig {
    let mut config = RendererConfig::default();
    config.workers = Workers::new(1);
    config
}

/// A probe that fails the test, when it is dropped, if a rule was broken or anything leaked.
pub struct StrictProbe(pub Probe);

impl Drop for StrictProbe {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.0.assert_clean();
            assert_eq!(self.0.live_objects(), []);
        }
    }
}

impl std::ops::Deref for StrictProbe {
    type Target = Probe;

    fn deref(&self) -> &Probe {
        &self.0
    }
}

/// A renderer with one target. Every test that uses one also checks for violations and leaks.
#[allow(missing_docs, reason = "the types say it")]
pub struct Rig {
    pub renderer: Renderer<Mock>,
    /// After the renderer, so that it sees what dropping that does.
    pub probe: StrictProbe,
    pub target: TargetId<Mock>,
    /// Unused by an offscreen target.
    pub window: MockWindow,
    pub content: SceneContent,
    pub arena: DrawListArena,
    pub view: View,
}

impl Rig {
    /// An empty scene in a window, on this device.
    pub fn with(device: MockConfig, config: RendererConfig) -> Self {
        let mock = Mock::with_config(device);
        let (probe, window) = (StrictProbe(mock.probe()), MockWindow::new(SIZE.width, SIZE.height));
        let arena = DrawListArena::with_workers(config.workers.clone());
        let mut renderer = Renderer::with_config(mock, config).unwrap();
        let target =
            renderer.create_window_target(window.clone(), SIZE, PresentMode::Fifo).unwrap();
        let (content, view) = (SceneContent::new(), view_from(10.0));
        Self { renderer, probe, target, window, content, arena, view }
    }

    /// An empty scene in a window.
    pub fn empty() -> Self {
        Self::with(MockConfig::default(), serial_config())
    }

    /// One textured triangle in a window, on this device.
    pub fn triangle_on(device: MockConfig) -> Self {
        let mut rig = Self::with(device, serial_config());
        rig.add_triangles(1);
        rig
    }

    /// One textured triangle in a window.
    pub fn triangle() -> Self {
        Self::triangle_on(MockConfig::default())
    }

    /// The same with an image in place of the window.
    #[must_use]
    pub fn offscreen(mut self) -> Self {
        self.renderer.destroy_target(self.target).unwrap();
        self.target = self.renderer.create_offscreen_target(SIZE).unwrap();
        self
    }

    /// Adds nodes that share a new mesh and material. Node `n` is at x = `n / count`.
    pub fn add_triangles(&mut self, count: usize) -> Vec<NodeId> {
        let (drawable, _) = add_textured_drawable(&mut self.content);
        let position = |index: usize| Vec3::X * index as f32 / count as f32;
        (0..count).map(|index| place(&mut self.content, drawable, position(index))).collect()
    }

    /// Freezes and prepares.
    pub fn prepare(&mut self) -> Result<Preparation, Error> {
        self.renderer.prepare(&self.arena.freeze(&mut self.content))
    }

    /// Freezes and draws.
    pub fn draw(&mut self) -> Result<FrameOutcome, Error> {
        self.renderer.draw_frame(self.target, &self.arena.freeze(&mut self.content), &self.view)
    }

    /// Draws a frame that must be presented, and returns what it submitted.
    #[track_caller]
    pub fn show(&mut self) -> Arc<SubmissionRecord> {
        assert_eq!(self.draw().unwrap(), FrameOutcome::Presented);
        self.probe.assert_clean();
        self.probe.last_frame().unwrap()
    }

    /// Draws frames that must be presented.
    #[track_caller]
    pub fn show_frames(&mut self, count: usize) {
        for _ in 0..count {
            assert_eq!(self.draw().unwrap(), FrameOutcome::Presented);
        }
    }

    /// Prepares, and lends `steps` a frame that has its image.
    pub fn with_frame<T>(&mut self, steps: impl FnOnce(Frame<'_, Mock, Acquired>) -> T) -> T {
        let draws = self.arena.freeze(&mut self.content);
        self.renderer.prepare(&draws).unwrap();
        let frame = self.renderer.begin_frame(self.target, &draws, &self.view).unwrap();
        match frame.acquire().unwrap() {
            Acquisition::Ready(frame) => steps(frame),
            Acquisition::Skipped(outcome) => panic!("the frame was skipped: {outcome:?}"),
        }
    }

    /// Resizes the window and tells the renderer.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.window.resize(width, height);
        self.renderer.resize(self.target, Extent::new(width, height)).unwrap();
    }

    /// The window's swapchain.
    pub fn presentation(&self) -> PresentationInfo {
        self.renderer.presentation(self.target).unwrap().unwrap()
    }
}

/// Devices with and without present fences, indirect draws and timestamps.
pub fn both_devices() -> [MockConfig; 2] {
    [MockConfig::default(), MockConfig::minimal()]
}
