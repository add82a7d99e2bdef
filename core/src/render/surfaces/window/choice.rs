//! Which swapchain to ask a surface for.

use crate::backend::*;

/// Best first. Shaders encode sRGB themselves for all but the first two. A 30-bit X11 screen offers
/// only one of the last two.
const FORMATS: [Format; 6] = [
    Format::Bgra8Srgb,
    Format::Rgba8Srgb,
    Format::Bgra8Unorm,
    Format::Rgba8Unorm,
    Format::Bgr10a2Unorm,
    Format::Rgb10a2Unorm,
];

/// `None` while the surface has no size.
pub(super) fn swapchain(
    support: &SurfaceSupport,
    surface: SurfaceHandle,
    wanted: Extent,
    mode: PresentMode,
) -> DeviceResult<Option<SwapchainDesc>> {
    let (min, max) = (support.min_extent, support.max_extent);
    let extent = support.current_extent.unwrap_or(Extent::new(
        wanted.width.max(min.width).min(max.width),
        wanted.height.max(min.height).min(max.height),
    ));
    if extent.is_empty() || max.is_empty() {
        return Ok(None);
    }
    let format = FORMATS.into_iter().find(|format| support.formats.contains(format));
    let format = format
        .ok_or_else(|| DeviceError::Unsupported("sRGB of 8 or 10 bits in this window".into()))?;
    // Mailbox can stand in for Immediate, but not the reverse: that would tear unasked.
    let fallback = if mode == PresentMode::Immediate { PresentMode::Mailbox } else { mode };
    let offered = [mode, fallback].into_iter().find(|mode| support.present_modes.contains(mode));
    Ok(Some(SwapchainDesc {
        surface,
        extent,
        format,
        // One more than the minimum, so that acquiring does not wait for the display.
        min_images: (support.min_images + 1).min(support.max_images.unwrap_or(u32::MAX)),
        present_mode: offered.unwrap_or(PresentMode::Fifo),
        replaces: None,
    }))
}
