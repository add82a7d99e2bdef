//! A simulated window.

use fire_core::Extent;
use fire_core::backend::{Format, PresentMode, SurfaceSupport};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A window that a test controls. Clones are the same window.
///
/// It starts like an X11 or Windows one: the window system sets the swapchain's size, so a resize
/// makes the swapchain out of date. It offers every present mode, sRGB and linear BGRA, and two to
/// eight images.
#[derive(Clone, Debug)]
pub struct MockWindow(Arc<Mutex<WindowState>>);

#[derive(Debug)]
pub(crate) struct WindowState {
    size: Extent,
    minimized: bool,
    swapchain_sets_size: bool,
    pub(crate) min_images: u32,
    max_images: Option<u32>,
    pub(crate) extra_images: u32,
    formats: Vec<Format>,
    present_modes: Vec<PresentMode>,
    /// Advanced by each change that outdates swapchains whatever their size.
    pub(crate) configuration: u64,
    /// Advanced each time that its surfaces are lost.
    pub(crate) connection: u64,
    pub(crate) surfaces: usize,
    pub(crate) presented: u64,
}

impl MockWindow {
    /// A window of this size in pixels.
    pub fn new(width: u32, height: u32) -> Self {
        Self(Arc::new(Mutex::new(WindowState {
            size: Extent::new(width, height),
            minimized: false,
            swapchain_sets_size: false,
            min_images: 2,
            max_images: Some(8),
            extra_images: 0,
            formats: vec![Format::Bgra8Unorm, Format::Bgra8Srgb],
            present_modes: vec![PresentMode::Fifo, PresentMode::Mailbox, PresentMode::Immediate],
            configuration: 0,
            connection: 0,
            surfaces: 0,
            presented: 0,
        })))
    }

    /// The size that a windowing library would report.
    pub fn size(&self) -> Extent {
        self.state().reported_size()
    }

    /// Changes the size, as a user dragging its edge would.
    pub fn resize(&self, width: u32, height: u32) {
        self.state().size = Extent::new(width, height);
    }

    /// Minimises or restores it. While minimised its size is zero, unless the swapchain sets the
    /// size: then it keeps its size, and acquisitions time out.
    pub fn set_minimized(&self, minimized: bool) {
        self.state().minimized = minimized;
    }

    /// Whether it behaves as on Wayland: it demands no size, and a resize outdates nothing.
    pub fn set_swapchain_sets_size(&self, enabled: bool) {
        self.reconfigure().swapchain_sets_size = enabled;
    }

    /// Sets the fewest and the most images of a swapchain, and outdates the present one.
    pub fn set_image_counts(&self, min: u32, max: Option<u32>) {
        let mut state = self.reconfigure();
        (state.min_images, state.max_images) = (min, max);
    }

    /// Gives swapchains this many more images than they ask for, and outdates the present one.
    pub fn set_extra_images(&self, count: u32) {
        self.reconfigure().extra_images = count;
    }

    /// Sets the formats on offer, and outdates the present swapchain.
    pub fn set_formats(&self, formats: &[Format]) {
        self.reconfigure().formats = formats.to_vec();
    }

    /// Sets the present modes on offer, and outdates the present swapchain.
    pub fn set_present_modes(&self, modes: &[PresentMode]) {
        self.reconfigure().present_modes = modes.to_vec();
    }

    /// Loses its surfaces, until each is restored.
    pub fn lose_surface(&self) {
        self.state().connection += 1;
    }

    /// Whether a surface still holds it.
    pub fn has_surface(&self) -> bool {
        self.state().surfaces > 0
    }

    /// How many images it has been given to show.
    pub fn presented_frames(&self) -> u64 {
        self.state().presented
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, WindowState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn reconfigure(&self) -> MutexGuard<'_, WindowState> {
        let mut state = self.state();
        state.configuration += 1;
        state
    }
}

impl WindowState {
    fn reported_size(&self) -> Extent {
        if self.minimized && !self.swapchain_sets_size { Extent::default() } else { self.size }
    }

    pub(crate) fn demanded_size(&self) -> Option<Extent> {
        (!self.swapchain_sets_size).then(|| self.reported_size())
    }

    pub(crate) fn withholds_images(&self) -> bool {
        self.minimized && self.swapchain_sets_size
    }

    pub(crate) fn support(&self, max_side: u32) -> SurfaceSupport {
        let mut support = SurfaceSupport::default();
        support.current_extent = self.demanded_size();
        support.min_extent = self.demanded_size().unwrap_or(Extent::new(1, 1));
        support.max_extent = self.demanded_size().unwrap_or(Extent::new(max_side, max_side));
        support.min_images = self.min_images;
        support.max_images = self.max_images;
        support.formats.clone_from(&self.formats);
        support.present_modes.clone_from(&self.present_modes);
        support
    }
}
