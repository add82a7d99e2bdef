//! Surfaces, swapchains, and the presentations that may still need their semaphores.

use super::images::Tenure;
use super::queue::{Fence, Signal};
use super::{Device, Image, Serial, refusal};
use crate::{CallKind, Fault, ImageOrder, Limit, MockWindow, Violation};
use fire_core::Extent;
use fire_core::backend::*;

#[derive(Debug)]
pub(super) struct Surface {
    window: MockWindow,
    /// The window's connection that it was made on, or `None` after a failed restoration.
    connection: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fitness {
    Optimal,
    Suboptimal,
    OutOfDate,
}

#[derive(Debug)]
pub(super) struct Chain {
    desc: SwapchainDesc,
    images: Vec<ImageHandle>,
    /// How many images the caller may hold and still ask for another.
    spare_images: usize,
    configuration: u64,
    fitness: Fitness,
    retired: bool,
    acquisitions: usize,
    rng: fastrand::Rng,
}

#[derive(Debug)]
pub(super) struct Present {
    request: Presentation,
    surface: SurfaceHandle,
    pub(super) image: ImageHandle,
    /// Whether its image has been handed out again.
    pub(super) reacquired: bool,
    /// The submission that waited for that, whose end proves this presentation's.
    superseded_by: Option<Serial>,
}

impl Present {
    pub(super) fn needs(&self, resource: Resource) -> bool {
        let Presentation { swapchain, wait, fence, .. } = self.request;
        [Some(swapchain.into()), Some(wait.into()), fence.map(Resource::from)]
            .contains(&Some(resource))
    }
}

impl Chain {
    fn preferred_image(&mut self, order: &ImageOrder) -> usize {
        let (turn, count) = (self.acquisitions, self.images.len());
        self.acquisitions += 1;
        match order {
            ImageOrder::Reversed => count - 1 - turn % count,
            ImageOrder::Random(_) => self.rng.usize(..count),
            ImageOrder::Scripted(script) if !script.is_empty() => {
                script[turn % script.len()] as usize % count
            }
            _ => turn % count,
        }
    }

    fn assess(&mut self, window: &MockWindow, fault: Option<Fault>) -> Fitness {
        let window = window.state();
        let changed = window.configuration != self.configuration
            || window.demanded_size().is_some_and(|size| size != self.desc.extent);
        if changed || fault == Some(Fault::OutOfDate) {
            self.fitness = Fitness::OutOfDate;
        } else if fault == Some(Fault::Suboptimal) {
            self.fitness = self.fitness.max(Fitness::Suboptimal);
        }
        self.fitness
    }
}

impl Device {
    pub(crate) fn create_surface(&mut self, window: MockWindow) -> SurfaceHandle {
        let handle = self.add(SurfaceHandle::from_raw, "", 0);
        window.state().surfaces += 1;
        let connection = Some(window.state().connection);
        self.surfaces.insert(handle, Surface { window, connection });
        handle
    }

    pub(super) fn remove_surface(&mut self, handle: SurfaceHandle) {
        self.check_no_swapchains(handle);
        if let Some(surface) = self.surfaces.remove(&handle) {
            surface.window.state().surfaces -= 1;
        }
    }

    fn check_no_swapchains(&mut self, surface: SurfaceHandle) {
        for (&chain, _) in self.swapchains.iter().filter(|(_, it)| it.desc.surface == surface) {
            let early = Violation::DestroyedBeforeDependent(surface.into(), chain.into());
            self.violations.report(early);
        }
    }

    pub(crate) fn restore(
        &mut self,
        handle: SurfaceHandle,
        fault: Option<Fault>,
    ) -> DeviceResult<()> {
        self.exists(handle);
        self.check_no_swapchains(handle);
        let result = self.fail(fault);
        let surface = self.surfaces.get_mut(&handle).ok_or_else(refusal)?;
        surface.connection = result.is_ok().then(|| surface.window.state().connection);
        result
    }

    /// The surface's window, unless the call fails or the surface is lost.
    fn connect(&mut self, handle: SurfaceHandle, fault: Option<Fault>) -> DeviceResult<MockWindow> {
        self.exists(handle);
        let surface = self.surfaces.get(&handle).ok_or_else(refusal)?;
        let (window, connection) = (surface.window.clone(), surface.connection);
        self.violations.check(connection.is_some(), Violation::UnrestoredSurface(handle));
        if fault == Some(Fault::SurfaceLost) {
            window.lose_surface();
        }
        self.fail(fault)?;
        let connected = connection == Some(window.state().connection);
        if connected { Ok(window) } else { Err(DeviceError::SurfaceLost) }
    }

    pub(crate) fn support(
        &mut self,
        surface: SurfaceHandle,
        fault: Option<Fault>,
    ) -> DeviceResult<SurfaceSupport> {
        Ok(self.connect(surface, fault)?.state().support(self.info.max_image_side))
    }

    pub(crate) fn create_swapchain(
        &mut self,
        desc: &SwapchainDesc,
        fault: Option<Fault>,
    ) -> DeviceResult<(SwapchainHandle, Vec<ImageHandle>)> {
        if let Some(old) = desc.replaces
            && self.exists(old)
            && let Some(chain) = self.swapchains.get_mut(&old)
        {
            let retired = std::mem::replace(&mut chain.retired, true);
            self.violations.check(!retired, Violation::RetiredSwapchain(old));
        }
        let taken =
            self.swapchains.values().any(|it| it.desc.surface == desc.surface && !it.retired);
        self.violations.check(!taken, Violation::SurfaceInUse(desc.surface));
        let window = self.connect(desc.surface, fault)?;
        let window = window.state();
        self.check_supported(desc, &window.support(self.info.max_image_side));
        let handle = self.add(SwapchainHandle::from_raw, "", 0);
        let count = desc.min_images.max(window.min_images).max(1) + window.extra_images;
        let images: Vec<_> = (0..count).map(|_| self.add_swapchain_image(desc)).collect();
        let seed = if let ImageOrder::Random(seed) = self.image_order { seed } else { 0 };
        let chain = Chain {
            desc: *desc,
            images: images.clone(),
            spare_images: (count - window.min_images.max(1)) as usize,
            configuration: window.configuration,
            fitness: Fitness::Optimal,
            retired: false,
            acquisitions: 0,
            rng: fastrand::Rng::with_seed(seed ^ handle.raw()),
        };
        self.swapchains.insert(handle, chain);
        Ok((handle, images))
    }

    fn check_supported(&mut self, desc: &SwapchainDesc, support: &SurfaceSupport) {
        let (Extent { width, height }, min, max) =
            (desc.extent, support.min_extent, support.max_extent);
        let sized = (min.width.max(1)..=max.width).contains(&width)
            && (min.height.max(1)..=max.height).contains(&height);
        let counts = support.min_images..=support.max_images.unwrap_or(u32::MAX);
        for (holds, rule) in [
            (sized, "the surface allows the size"),
            (counts.contains(&desc.min_images), "the surface allows the number of images"),
            (support.formats.contains(&desc.format), "the surface offers the format"),
            (support.present_modes.contains(&desc.present_mode), "the surface offers the mode"),
        ] {
            self.violations.require(holds, CallKind::CreateSwapchain, rule);
        }
    }

    fn add_swapchain_image(&mut self, desc: &SwapchainDesc) -> ImageHandle {
        let handle = self.add(ImageHandle::from_raw, "", 0);
        self.objects.entry(handle.into()).and_modify(|object| object.borrowed = true);
        self.images.insert(handle, Image::of_swapchain(desc.extent, desc.format));
        handle
    }

    pub(super) fn remove_swapchain(&mut self, handle: SwapchainHandle) {
        for image in self.swapchains.remove(&handle).into_iter().flat_map(|chain| chain.images) {
            let acquiring = self.images[&image].tenure == Some(Tenure::Acquiring) && !self.lost;
            self.violations.check(!acquiring, Violation::AcquirePending(handle.into()));
            self.remove(image.into());
        }
    }

    pub(crate) fn acquire(
        &mut self,
        handle: SwapchainHandle,
        semaphore: SemaphoreHandle,
        fault: Option<Fault>,
    ) -> DeviceResult<AcquireStatus> {
        self.exists(handle);
        let chain = self.swapchains.get(&handle).ok_or_else(refusal)?;
        let (surface, retired) = (chain.desc.surface, chain.retired);
        self.violations.check(!retired, Violation::RetiredSwapchain(handle));
        let is_free = |image: &ImageHandle| self.images[image].tenure == Some(Tenure::Released);
        let held = chain.images.iter().filter(|image| !is_free(image)).count();
        let starved = held > chain.spare_images;
        self.violations.check(!starved, Violation::TooManyAcquired(handle));
        self.violations.check(!self.in_flight(semaphore), Violation::SemaphoreReused(semaphore));

        let window = self.connect(surface, fault)?;
        let chain = self.swapchains.get_mut(&handle).ok_or_else(refusal)?;
        let fitness = chain.assess(&window, fault);
        if retired || fitness == Fitness::OutOfDate {
            return Ok(AcquireStatus::OutOfDate);
        }
        if starved || fault == Some(Fault::Timeout) || window.state().withholds_images() {
            return Ok(AcquireStatus::TimedOut);
        }
        let (first, count) = (chain.preferred_image(&self.image_order), chain.images.len());
        let index = (first..first + count)
            .map(|index| index % count)
            .find(|&index| self.images[&chain.images[index]].tenure == Some(Tenure::Released))
            .ok_or_else(refusal)?;
        let image = chain.images[index];
        self.set_tenure(image, Tenure::Acquiring);
        self.signal(semaphore, Signal { from: None, guards: Some(image) });
        self.presents.iter_mut().for_each(|present| present.reacquired |= present.image == image);
        Ok(match fitness {
            Fitness::Optimal => AcquireStatus::Image(index as u32),
            _ => AcquireStatus::Suboptimal(index as u32),
        })
    }

    pub(crate) fn present(
        &mut self,
        request: &Presentation,
        fault: Option<Fault>,
    ) -> DeviceResult<PresentStatus> {
        self.exists(request.swapchain);
        let chain = self.swapchains.get(&request.swapchain).ok_or_else(refusal)?;
        let surface = chain.desc.surface;
        let Some(&image) = chain.images.get(request.image as usize) else {
            let beyond = Violation::OutOfRange(request.swapchain.into(), CallKind::Present);
            self.violations.report(beyond);
            return Err(refusal());
        };
        let connection = self.connect(surface, fault);
        if matches!(connection, Ok(_) | Err(DeviceError::SurfaceLost)) {
            self.queue_present(request, surface, image);
        }
        let window = connection?;
        let chain = self.swapchains.get_mut(&request.swapchain).ok_or_else(refusal)?;
        let status = match chain.assess(&window, fault) {
            Fitness::Optimal => PresentStatus::Presented,
            Fitness::Suboptimal => PresentStatus::Suboptimal,
            Fitness::OutOfDate => return Ok(PresentStatus::OutOfDate),
        };
        window.state().presented += 1;
        Ok(status)
    }

    fn queue_present(
        &mut self,
        request: &Presentation,
        surface: SurfaceHandle,
        image: ImageHandle,
    ) {
        let Image { tenure, planes, .. } = &self.images[&image];
        let acquired = matches!(tenure, Some(Tenure::AcquiredBy(_)));
        let (expected, found) = (ImageState::Present, planes[0].state);
        if self.violations.check(acquired, Violation::NotAcquired(image)) {
            let wrong = Violation::WrongImageState { image, expected, found };
            self.violations.check(found == expected, wrong);
        }
        self.set_tenure(image, Tenure::Released);
        let after = self.consume(request.wait).and_then(|signal| signal.from).unwrap_or(0);
        let drawn = self.objects[&image.into()].last_use;
        let rule = "a presentation waits for the image's last submission";
        self.violations.require(drawn <= after.max(self.queue.observed), CallKind::Present, rule);
        if let Some(fence) = request.fence {
            self.violations.limit(self.info.present_fences, Limit::PresentFences);
            self.arm_fence(fence, Fence::Presented(after));
        }
        let (request, reacquired, superseded_by) = (*request, false, None);
        self.presents.push(Present { request, surface, image, reacquired, superseded_by });
    }

    fn set_tenure(&mut self, image: ImageHandle, tenure: Tenure) {
        self.images.entry(image).and_modify(|image| image.tenure = Some(tenure));
    }

    pub(super) fn note_acquisition_awaited(&mut self, image: ImageHandle, serial: Serial) {
        for present in self.presents.iter_mut().filter(|it| it.image == image && it.reacquired) {
            present.superseded_by.get_or_insert(serial);
        }
    }

    /// A fence must still be waited for, so only presentations without one end in this way.
    pub(super) fn retire_superseded_presents(&mut self) {
        let observed = self.queue.observed;
        let ended = |present: &Present| {
            present.request.fence.is_none()
                && present.superseded_by.is_some_and(|by| by <= observed)
        };
        while let Some(index) = self.presents.iter().rposition(ended) {
            self.retire_presents_through(index);
        }
    }

    /// A surface's presentations end in order.
    pub(super) fn retire_presents_through(&mut self, last: usize) {
        let (surface, mut index) = (self.presents[last].surface, 0);
        self.presents.retain(|present| {
            index += 1;
            index > last + 1 || present.surface != surface
        });
    }
}
