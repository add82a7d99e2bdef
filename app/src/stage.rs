//! A renderer with one target, and the loop that draws a show on it offscreen.

use crate::gpu::Gpu;
use crate::window::{self, WindowOptions};
use anyhow::{Result, ensure};
use fire_backend_vulkan::Vulkan;
use fire_core::backend::PresentMode;
use fire_core::{Acquisition, DrawList, Extent, FrameOutcome, Picture, Renderer, RendererConfig};
use fire_core::{TargetId, View};
use std::sync::Arc;
use std::time::{Duration, Instant};
use winit::event::WindowEvent;
use winit::window::Window;

/// What a loop shows. It knows nothing of how its frames are paced.
pub trait Show {
    /// Draws at most one frame.
    fn frame(&mut self, stage: &mut Stage) -> Result<Next>;

    /// Hears an event of the window. Returns what follows, if that has changed.
    fn event(&mut self, _window: &Arc<Window>, _event: &WindowEvent) -> Option<Next> {
        None
    }

    /// Lets go of whatever uses the connection to the display, which is about to close.
    fn disconnect(&mut self) {}
}

/// When a show wants its next frame. A window that is resized or uncovered asks for one anyway.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    Now,
    After(Duration),
    Idle,
    Exit,
}

/// Where a show is drawn.
pub enum Venue {
    Offscreen(Extent),
    Window(WindowOptions),
}

/// Runs `show` until it exits or its window is closed, then applies the validation gate.
pub fn run(gpu: &Gpu, venue: Venue, config: RendererConfig, show: &mut dyn Show) -> Result<()> {
    match venue {
        Venue::Window(options) => window::run(gpu, options, config, show)?,
        Venue::Offscreen(extent) => {
            let mut stage = Stage::offscreen(gpu, extent, config)?;
            // No event can come, so there is nothing to wait for.
            while matches!(show.frame(&mut stage)?, Next::Now | Next::After(_)) {}
        }
    }
    gpu.check_validation()
}

/// A renderer, and the window or image that it draws to.
pub struct Stage {
    pub renderer: Renderer<Vulkan>,
    pub target: TargetId<Vulkan>,
    extent: Extent,
    window: Option<(Arc<Window>, PresentMode)>,
    last_outcome: Option<FrameOutcome>,
    misses_in_a_row: u32,
}

/// How one attempt at a frame went.
pub struct Drawn {
    pub outcome: FrameOutcome,
    /// When the submission returned, if there was one.
    pub submitted_at: Option<Instant>,
    /// The time spent getting an image from the window system.
    pub acquire_wait: Duration,
}

impl Stage {
    pub fn offscreen(gpu: &Gpu, extent: Extent, config: RendererConfig) -> Result<Self> {
        let mut renderer = gpu.renderer(None, config)?;
        let target = renderer.create_offscreen_target(extent)?;
        Ok(Self { renderer, target, extent, window: None, last_outcome: None, misses_in_a_row: 0 })
    }

    pub fn in_window(
        gpu: &Gpu,
        window: Arc<Window>,
        mode: PresentMode,
        config: RendererConfig,
    ) -> Result<Self> {
        let mut renderer = gpu.renderer(Some(&window), config)?;
        let extent = window::extent(window.inner_size());
        let target = renderer.create_window_target(window.clone(), extent, mode)?;
        let window = Some((window, mode));
        Ok(Self { renderer, target, extent, window, last_outcome: None, misses_in_a_row: 0 })
    }

    pub fn extent(&self) -> Extent {
        self.extent
    }

    pub fn window(&self) -> Option<&Arc<Window>> {
        self.window.as_ref().map(|(window, _)| window)
    }

    /// Follows a window to its new size, or resizes the offscreen image.
    pub fn resize(&mut self, extent: Extent) -> Result<()> {
        self.renderer.resize(self.target, extent)?;
        self.extent = extent;
        Ok(())
    }

    /// How the last attempt ended, if there has been one since the last call.
    pub fn take_outcome(&mut self) -> Option<FrameOutcome> {
        self.last_outcome.take()
    }

    /// Draws a prepared list. The steps are spelled out because the window system and the
    /// benchmark both need the moment between submitting and presenting.
    pub fn draw(&mut self, draws: &DrawList, view: &View) -> Result<Drawn> {
        let frame = self.renderer.begin_frame(self.target, draws, view)?;
        let acquiring = Instant::now();
        let acquisition = frame.acquire()?;
        let acquire_wait = if self.window.is_some() { acquiring.elapsed() } else { Duration::ZERO };
        let (outcome, submitted_at) = match acquisition {
            Acquisition::Skipped(outcome) => (outcome, None),
            Acquisition::Ready(frame) => {
                let frame = frame.record()?.submit()?;
                let submitted_at = Instant::now();
                // On Wayland this ties redraws to the display, which only FIFO asks for.
                if let Some((window, PresentMode::Fifo)) = &self.window {
                    window.pre_present_notify();
                }
                (frame.present()?, Some(submitted_at))
            }
        };
        self.last_outcome = Some(outcome);
        Ok(Drawn { outcome, submitted_at, acquire_wait })
    }

    /// Whether the frame counts, for a show that runs until it has enough clean ones. Fails when
    /// the window system refuses every frame, where such a show would never end.
    pub fn counts(&mut self, drawn: &Drawn) -> Result<bool> {
        const PATIENCE: u32 = 50;
        let clean = drawn.outcome == FrameOutcome::Presented;
        self.misses_in_a_row = if clean { 0 } else { self.misses_in_a_row + 1 };
        ensure!(
            self.misses_in_a_row < PATIENCE,
            "{PATIENCE} frames in a row were not presented (the last was {:?}); keep the window \
             visible and still, or run offscreen",
            drawn.outcome
        );
        Ok(clean)
    }

    /// The last frame, which showed `draws`. A window cannot be read, so it is drawn again, to an
    /// image of `extent`.
    pub fn picture(&mut self, draws: &DrawList, view: &View, extent: Extent) -> Result<Picture> {
        if self.window.is_none() {
            return Ok(self.renderer.read_pixels(self.target)?);
        }
        let copy = self.renderer.create_offscreen_target(extent)?;
        self.renderer.draw_frame(copy, draws, view)?;
        let picture = self.renderer.read_pixels(copy)?;
        self.renderer.destroy_target(copy)?;
        Ok(picture)
    }
}
