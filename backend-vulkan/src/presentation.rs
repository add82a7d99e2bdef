//! Surfaces and swapchains.

use crate::Window;
use crate::convert::{self, Native, nanoseconds};
use crate::device::Device;
use crate::error::failure;
use crate::queue::Queue;
use crate::quirks::is_out_of_date;
use ash::{khr, vk};
use fire_core::Extent;
use fire_core::backend::*;
use rustc_hash::FxHashMap;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

const COLOR_SPACE: vk::ColorSpaceKHR = vk::ColorSpaceKHR::SRGB_NONLINEAR;

pub(crate) struct Presenter {
    /// Callable only on a surface, which is refused without the extension.
    swapchains: khr::swapchain::Device,
    /// Under numbers of our own, since restoring a surface changes the driver's handle.
    surfaces: FxHashMap<SurfaceHandle, Surface>,
    surfaces_created: u64,
    device: Arc<Device>,
}

struct Surface {
    /// Null after a failed restoration.
    raw: vk::SurfaceKHR,
    /// As last reported to the core, so that a swapchain is made from one consistent answer.
    capabilities: vk::SurfaceCapabilitiesKHR,
    window: Window,
}

impl Presenter {
    pub(crate) fn new(device: &Arc<Device>) -> Self {
        Self {
            swapchains: khr::swapchain::Device::new(&device.instance.raw, &device.raw),
            surfaces: FxHashMap::default(),
            surfaces_created: 0,
            device: device.clone(),
        }
    }

    pub(crate) fn create_surface(&mut self, window: Window) -> DeviceResult<SurfaceHandle> {
        let raw = connect(&self.device, &window)?;
        self.surfaces_created += 1;
        let handle = SurfaceHandle::from_raw(self.surfaces_created);
        self.surfaces.insert(handle, Surface { raw, capabilities: Default::default(), window });
        Ok(handle)
    }

    pub(crate) fn restore_surface(&mut self, handle: SurfaceHandle) -> DeviceResult<()> {
        let surface = self.surfaces.get_mut(&handle).ok_or(DeviceError::SurfaceLost)?;
        // Some systems allow a window only one surface, so the old one goes first.
        self.device.instance.destroy_surface(mem::take(&mut surface.raw));
        surface.raw = connect(&self.device, &surface.window)?;
        Ok(())
    }

    pub(crate) fn destroy_surface(&mut self, handle: SurfaceHandle) {
        if let Some(surface) = self.surfaces.remove(&handle) {
            self.device.instance.destroy_surface(surface.raw);
        }
    }

    pub(crate) fn surface_support(
        &mut self,
        handle: SurfaceHandle,
    ) -> DeviceResult<SurfaceSupport> {
        let surface = self.surfaces.get_mut(&handle).ok_or(DeviceError::SurfaceLost)?;
        let (api, adapter, raw) =
            (&self.device.instance.surfaces, self.device.adapter.raw, surface.raw);
        // SAFETY: by the contract the surface is connected, and `connect` found that the adapter
        // supports it.
        let (formats, modes, capabilities) = unsafe {
            (
                api.get_physical_device_surface_formats(adapter, raw).map_err(failure)?,
                api.get_physical_device_surface_present_modes(adapter, raw).map_err(failure)?,
                // Last, because the size is what goes stale while a window is being resized.
                api.get_physical_device_surface_capabilities(adapter, raw).map_err(failure)?,
            )
        };
        surface.capabilities = capabilities;

        let extent = |vk::Extent2D { width, height }| Extent::new(width, height);
        let mut support = SurfaceSupport::default();
        support.current_extent =
            Some(extent(capabilities.current_extent)).filter(|size| size.width != u32::MAX);
        support.min_extent = extent(capabilities.min_image_extent);
        support.max_extent = extent(capabilities.max_image_extent);
        support.min_images = capabilities.min_image_count;
        support.max_images = Some(capabilities.max_image_count).filter(|&count| count != 0);
        support.formats = (formats.iter().filter(|pair| pair.color_space == COLOR_SPACE))
            .filter_map(|pair| convert::core_format(pair.format))
            .collect();
        support.present_modes = modes.into_iter().filter_map(convert::core_present_mode).collect();
        Ok(support)
    }

    pub(crate) fn create_swapchain(&mut self, desc: &SwapchainDesc) -> DeviceResult<Swapchain> {
        let surface = self.surfaces.get(&desc.surface).ok_or(DeviceError::SurfaceLost)?;
        self.device.adapter.quirks.warn_of_swapchain(desc);
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count(desc.min_images)
            .image_format(convert::format(desc.format))
            .image_color_space(COLOR_SPACE)
            .image_extent(convert::extent(desc.extent))
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(transform(&surface.capabilities))
            .composite_alpha(composite_alpha(&surface.capabilities))
            .present_mode(convert::present_mode(desc.present_mode))
            .clipped(true)
            .old_swapchain(desc.replaces.map(Native::vk).unwrap_or_default());
        // SAFETY: by the contract, the description is within what `surface_support` reported, and
        // the old swapchain is this surface's and not yet retired.
        let raw = unsafe { self.swapchains.create_swapchain(&info, None) }.map_err(failure)?;
        let handle = SwapchainHandle::wrap(raw);
        // SAFETY: the swapchain is live.
        let images = unsafe { self.swapchains.get_swapchain_images(raw) };
        let images = images.map_err(failure).inspect_err(|_| self.destroy_swapchain(handle))?;
        Ok(Swapchain::new(handle, images.into_iter().map(Native::wrap).collect()))
    }

    pub(crate) fn destroy_swapchain(&mut self, swapchain: SwapchainHandle) {
        // SAFETY: by the contract, the swapchain is live and nothing still uses its images.
        unsafe { self.swapchains.destroy_swapchain(swapchain.vk(), None) };
    }

    pub(crate) fn acquire(
        &mut self,
        swapchain: SwapchainHandle,
        signal: SemaphoreHandle,
        timeout: Duration,
    ) -> DeviceResult<AcquireStatus> {
        let (timeout, no_fence) = (nanoseconds(timeout), vk::Fence::null());
        // SAFETY: by the contract, the swapchain is not retired and the semaphore is unsignalled.
        match unsafe {
            self.swapchains.acquire_next_image(swapchain.vk(), timeout, signal.vk(), no_fence)
        } {
            Ok((index, false)) => Ok(AcquireStatus::Image(index)),
            Ok((index, true)) => Ok(AcquireStatus::Suboptimal(index)),
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => Ok(AcquireStatus::TimedOut),
            Err(result) if is_out_of_date(result) => Ok(AcquireStatus::OutOfDate),
            Err(other) => Err(failure(other)),
        }
    }

    pub(crate) fn present(
        &mut self,
        queue: &mut Queue,
        request: &Presentation,
    ) -> DeviceResult<PresentStatus> {
        let (waits, swapchains) = ([request.wait.vk()], [request.swapchain.vk()]);
        let (images, fence) = ([request.image], request.fence.map(Native::vk));
        let mut fences = vk::SwapchainPresentFenceInfoEXT::default().fences(fence.as_slice());
        let mut info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&swapchains)
            .image_indices(&images);
        if fence.is_some() {
            info = info.push_next(&mut fences);
        }
        // SAFETY: by the contract, the image is acquired and ready, the semaphore's signal has been
        // submitted, and a fence is given only where the extension is on.
        match unsafe { self.swapchains.queue_present(*queue.lock(), &info) } {
            Ok(false) => Ok(PresentStatus::Presented),
            Ok(true) => Ok(PresentStatus::Suboptimal),
            Err(result) if is_out_of_date(result) => Ok(PresentStatus::OutOfDate),
            Err(other) => Err(failure(other)),
        }
    }
}

/// A new surface for the window, if the queue can present to it.
fn connect(device: &Device, window: &Window) -> DeviceResult<vk::SurfaceKHR> {
    let Device { instance, adapter, .. } = device;
    let refusal = || DeviceError::Unsupported("presenting to this window".to_owned());
    if !adapter.has(khr::swapchain::NAME) {
        return Err(refusal());
    }
    let surface = instance.create_surface(window)?;
    instance
        .can_present(adapter.raw, adapter.queue_family, surface)
        .and_then(|can| can.then_some(surface).ok_or_else(refusal))
        .inspect_err(|_| instance.destroy_surface(surface))
}

/// We draw upright, and leave turning the picture to the window system where it offers to.
fn transform(capabilities: &vk::SurfaceCapabilitiesKHR) -> vk::SurfaceTransformFlagsKHR {
    let identity = vk::SurfaceTransformFlagsKHR::IDENTITY;
    let offered = capabilities.supported_transforms.contains(identity);
    if offered { identity } else { capabilities.current_transform }
}

/// The mode nearest to opaque. Every surface has at least one of the four.
fn composite_alpha(capabilities: &vk::SurfaceCapabilitiesKHR) -> vk::CompositeAlphaFlagsKHR {
    use vk::CompositeAlphaFlagsKHR as Alpha;
    [Alpha::OPAQUE, Alpha::INHERIT, Alpha::PRE_MULTIPLIED]
        .into_iter()
        .find(|&mode| capabilities.supported_composite_alpha.contains(mode))
        .unwrap_or(Alpha::POST_MULTIPLIED)
}
