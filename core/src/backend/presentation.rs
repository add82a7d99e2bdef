//! Surfaces, swapchains and presenting.

use super::{Extent, FenceHandle, Format, ImageHandle, SemaphoreHandle};
use super::{SurfaceHandle, SwapchainHandle};

/// When a finished frame reaches the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PresentMode {
    /// Each frame waits its turn at the display's refresh. Every window supports this.
    #[default]
    Fifo,
    /// The newest frame is shown at each refresh, and drawing never waits.
    Mailbox,
    /// At once, which may tear.
    Immediate,
}

/// What a swapchain for a surface may be.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SurfaceSupport {
    /// The size that the window system demands, or `None` where the swapchain decides.
    pub current_extent: Option<Extent>,
    /// The smallest size.
    pub min_extent: Extent,
    /// The largest size, which is empty while some systems minimise a window.
    pub max_extent: Extent,
    /// The fewest images.
    pub min_images: u32,
    /// The most images, or `None` for no limit.
    pub max_images: Option<u32>,
    /// The formats that are shown in the sRGB colour space.
    pub formats: Vec<Format>,
    /// The present modes.
    pub present_modes: Vec<PresentMode>,
}

/// A swapchain of opaque colour attachments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SwapchainDesc {
    /// Where it is shown.
    pub surface: SurfaceHandle,
    /// The size of its images.
    pub extent: Extent,
    /// The format of its images.
    pub format: Format,
    /// The fewest images that it may have.
    pub min_images: u32,
    /// When they are shown.
    pub present_mode: PresentMode,
    /// The surface's present swapchain, which is retired and must still be destroyed.
    pub replaces: Option<SwapchainHandle>,
}

/// A new swapchain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Swapchain {
    pub(crate) handle: SwapchainHandle,
    pub(crate) images: Vec<ImageHandle>,
}

impl Swapchain {
    /// The images belong to the swapchain and are destroyed with it.
    pub fn new(handle: SwapchainHandle, images: Vec<ImageHandle>) -> Self {
        Self { handle, images }
    }
}

/// How an acquisition ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AcquireStatus {
    /// The image with this index is the caller's.
    Image(u32),
    /// The image with this index is the caller's, but the swapchain should be replaced.
    Suboptimal(u32),
    /// The swapchain must be replaced.
    OutOfDate,
    /// No image became free in time.
    TimedOut,
}

/// A request to show an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Presentation {
    /// The swapchain.
    pub swapchain: SwapchainHandle,
    /// The index of an acquired image in the state [`Present`](super::ImageState::Present).
    pub image: u32,
    /// Signalled when drawing has finished.
    pub wait: SemaphoreHandle,
    /// Signalled when `wait` and the swapchain may be destroyed. Only if the device has
    /// [`present_fences`](super::DeviceInfo::present_fences).
    pub fence: Option<FenceHandle>,
}

/// How a presentation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PresentStatus {
    /// The image is queued for display.
    Presented,
    /// The image is queued for display, but the swapchain should be replaced.
    Suboptimal,
    /// The image is not shown, and the swapchain must be replaced.
    OutOfDate,
}
