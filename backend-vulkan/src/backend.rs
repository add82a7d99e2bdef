//! The backend, which hands each of the core's calls to the part that owns the object.

use crate::bindings::Bindings;
use crate::convert::Native;
use crate::device::Device;
use crate::instance::Instance;
use crate::memory::Allocations;
use crate::pipelines::Pipelines;
use crate::presentation::Presenter;
use crate::queue::Queue;
use crate::recorder::CommandRecorder;
use crate::sharing::Sharing;
use crate::{DeviceReport, InitError, VulkanConfig, Window, selection, timestamps, views};
use fire_core::backend::*;
use std::fmt;
use std::fs::File;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// A Vulkan device, for a renderer to draw with.
pub struct Vulkan {
    queue: Queue,
    presenter: Presenter,
    pipelines: Pipelines,
    bindings: Bindings,
    memory: Allocations,
    sharing: Sharing,
    /// What the background makes for the drawing queue. It is apart from `memory` so that a frame
    /// never waits while the background allocates.
    handed_over: Arc<Mutex<Allocations>>,
    is_background: bool,
    device: Arc<Device>,
}

impl Vulkan {
    /// Opens the usable device of the fastest kind, with no validation.
    pub fn new() -> Result<Self, InitError> {
        Self::with_config(&VulkanConfig::default())
    }

    /// Opens the best device that `config` allows.
    pub fn with_config(config: &VulkanConfig) -> Result<Self, InitError> {
        let instance = Instance::new(config)?;
        let adapter = selection::choose(&instance, config)?;
        let DeviceInfo { name, driver, api, .. } = &adapter.info;
        log::info!("using {name} ({driver}, {api})");
        let device = Arc::new(Device::new(instance, adapter)?);
        let handed_over = Arc::new(Mutex::new(Allocations::for_handing_over(&device)?));
        Ok(Self::assemble(Queue::new(&device), Allocations::new(&device)?, handed_over, device))
    }

    fn assemble(
        queue: Queue,
        memory: Allocations,
        handed_over: Arc<Mutex<Allocations>>,
        device: Arc<Device>,
    ) -> Self {
        Self {
            queue,
            handed_over,
            is_background: false,
            presenter: Presenter::new(&device),
            pipelines: Pipelines::new(&device),
            bindings: Bindings::new(&device),
            sharing: Sharing::new(&device),
            memory,
            device,
        }
    }

    fn handed_over(&self) -> MutexGuard<'_, Allocations> {
        self.handed_over.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lists every device, whatever [`VulkanConfig::device`] says, and why any cannot be used.
    pub fn devices(config: &VulkanConfig) -> Result<Vec<DeviceReport>, InitError> {
        Ok(selection::survey(&Instance::new(config)?, config)?.0)
    }
}

impl fmt::Debug for Vulkan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vulkan").field("device", &self.info().name).finish_non_exhaustive()
    }
}

// SAFETY: each method is the Vulkan call of the same meaning, and reports what the driver reported.
unsafe impl Backend for Vulkan {
    type Window = Window;
    type Recorder = CommandRecorder;

    fn info(&self) -> &DeviceInfo {
        &self.device.adapter.info
    }

    fn memory_usage(&self) -> MemoryUsage {
        let (mut usage, streamed) = (self.memory.usage(), self.handed_over().usage());
        usage.used += streamed.used + self.sharing.bytes();
        usage.reserved += streamed.reserved + self.sharing.bytes();
        usage
    }

    fn background(&mut self, _: Token<'_>) -> Option<Self> {
        let memory = Allocations::for_background(&self.device);
        let memory =
            memory.inspect_err(|error| log::warn!("no background uploads: {error}")).ok()?;
        let other = Self::assemble(
            self.queue.for_background(),
            memory,
            self.handed_over.clone(),
            self.device.clone(),
        );
        Some(Self { is_background: true, ..other })
    }

    fn create_buffer(&mut self, _: Token<'_>, desc: &BufferDesc) -> DeviceResult<BufferHandle> {
        if self.is_background && desc.memory == Memory::Device {
            return self.handed_over().create_buffer(desc);
        }
        self.memory.create_buffer(desc)
    }

    fn create_shared_buffer(
        &mut self,
        token: Token<'_>,
        desc: &BufferDesc,
    ) -> DeviceResult<(BufferHandle, Exported)> {
        self.memory.check_size(desc.label, desc.size)?;
        self.sharing.create_buffer(token, desc)
    }

    fn mapped(&mut self, _: Token<'_>, buffer: BufferHandle, range: Range<u64>) -> &mut [u8] {
        self.memory.mapped(buffer, range)
    }

    fn create_image(&mut self, _: Token<'_>, desc: &ImageDesc) -> DeviceResult<ImageHandle> {
        if self.is_background {
            return self.handed_over().create_image(desc);
        }
        self.memory.create_image(desc)
    }

    fn create_view(&mut self, _: Token<'_>, desc: &ViewDesc) -> DeviceResult<ViewHandle> {
        views::create_view(&self.device, desc)
    }

    fn create_sampler(&mut self, _: Token<'_>, desc: &SamplerDesc) -> DeviceResult<SamplerHandle> {
        views::create_sampler(&self.device, desc)
    }

    fn create_bind_group(
        &mut self,
        _: Token<'_>,
        desc: &BindGroupDesc<'_>,
    ) -> DeviceResult<BindGroupHandle> {
        self.bindings.create(desc)
    }

    fn create_pipeline(
        &mut self,
        _: Token<'_>,
        desc: &PipelineDesc,
    ) -> DeviceResult<PipelineHandle> {
        self.pipelines.create(&mut self.bindings, desc)
    }

    fn create_compute_pipeline(
        &mut self,
        _: Token<'_>,
        desc: &ComputePipelineDesc,
    ) -> DeviceResult<PipelineHandle> {
        self.pipelines.create_compute(&mut self.bindings, desc)
    }

    fn create_timestamps(&mut self, _: Token<'_>, count: u32) -> DeviceResult<TimestampsHandle> {
        timestamps::create(&self.device, count)
    }

    fn read_timestamps(
        &mut self,
        _: Token<'_>,
        timestamps: TimestampsHandle,
        times: &mut [Duration],
    ) -> DeviceResult<()> {
        timestamps::read(&self.device, timestamps, times)
    }

    fn create_timeline(&mut self, _: Token<'_>) -> DeviceResult<TimelineHandle> {
        self.queue.create_timeline()
    }

    fn create_shared_timeline(&mut self, _: Token<'_>) -> DeviceResult<(TimelineHandle, File)> {
        self.sharing.create_timeline()
    }

    fn wait_timeline(
        &mut self,
        _: Token<'_>,
        timeline: TimelineHandle,
        value: u64,
        timeout: Duration,
    ) -> DeviceResult<bool> {
        self.queue.wait_timeline(timeline, value, timeout)
    }

    fn create_fence(&mut self, _: Token<'_>) -> DeviceResult<FenceHandle> {
        self.queue.create_fence()
    }

    fn wait_fence(
        &mut self,
        _: Token<'_>,
        fence: FenceHandle,
        timeout: Duration,
    ) -> DeviceResult<bool> {
        self.queue.wait_fence(fence, timeout)
    }

    fn reset_fence(&mut self, _: Token<'_>, fence: FenceHandle) -> DeviceResult<()> {
        self.queue.reset_fence(fence)
    }

    fn create_semaphore(&mut self, _: Token<'_>) -> DeviceResult<SemaphoreHandle> {
        self.queue.create_semaphore()
    }

    fn create_commands(
        &mut self,
        _: Token<'_>,
        level: CommandLevel,
    ) -> DeviceResult<(CommandsHandle, CommandRecorder)> {
        let (commands, pool) = self.queue.create_commands(level)?;
        Ok((commands, CommandRecorder::new(&self.device, commands, pool)))
    }

    fn destroy(&mut self, _: Token<'_>, resource: Resource) {
        let device = &self.device.raw;
        match resource {
            Resource::Buffer(buffer) if self.memory.owns(resource) => {
                self.memory.destroy_buffer(buffer)
            }
            Resource::Buffer(buffer) if self.sharing.owns(buffer) => self.sharing.destroy(buffer),
            Resource::Buffer(buffer) => self.handed_over().destroy_buffer(buffer),
            Resource::Image(image) if self.memory.owns(resource) => {
                self.memory.destroy_image(image)
            }
            Resource::Image(image) => self.handed_over().destroy_image(image),
            Resource::BindGroup(group) => self.bindings.destroy(group),
            Resource::Pipeline(pipeline) => self.pipelines.destroy(pipeline),
            Resource::Commands(commands) => self.queue.destroy_commands(commands),
            Resource::Surface(surface) => self.presenter.destroy_surface(surface),
            Resource::Swapchain(swapchain) => self.presenter.destroy_swapchain(swapchain),
            // SAFETY: by the contract, the view is live and not in use.
            Resource::View(view) => unsafe { device.destroy_image_view(view.vk(), None) },
            // SAFETY: by the contract, the sampler is live and not in use.
            Resource::Sampler(sampler) => unsafe { device.destroy_sampler(sampler.vk(), None) },
            // SAFETY: by the contract, the timestamps are live and not in use.
            Resource::Timestamps(pool) => unsafe { device.destroy_query_pool(pool.vk(), None) },
            // SAFETY: by the contract, the fence is live and not in use.
            Resource::Fence(fence) => unsafe { device.destroy_fence(fence.vk(), None) },
            // SAFETY: by the contract, the semaphore is live and not in use.
            Resource::Semaphore(handle) => unsafe { device.destroy_semaphore(handle.vk(), None) },
            // SAFETY: by the contract, the timeline is live and not in use.
            Resource::Timeline(handle) => unsafe { device.destroy_semaphore(handle.vk(), None) },
        }
    }

    fn submit(&mut self, _: Token<'_>, submission: &Submission) -> DeviceResult<()> {
        self.queue.submit(submission)
    }

    fn wait_idle(&mut self, _: Token<'_>) -> DeviceResult<()> {
        self.queue.wait_idle()
    }

    fn create_surface(&mut self, _: Token<'_>, window: Window) -> DeviceResult<SurfaceHandle> {
        self.presenter.create_surface(window)
    }

    fn restore_surface(&mut self, _: Token<'_>, surface: SurfaceHandle) -> DeviceResult<()> {
        self.presenter.restore_surface(surface)
    }

    fn surface_support(
        &mut self,
        _: Token<'_>,
        surface: SurfaceHandle,
    ) -> DeviceResult<SurfaceSupport> {
        self.presenter.surface_support(surface)
    }

    fn create_swapchain(&mut self, _: Token<'_>, desc: &SwapchainDesc) -> DeviceResult<Swapchain> {
        self.presenter.create_swapchain(desc)
    }

    fn acquire(
        &mut self,
        _: Token<'_>,
        swapchain: SwapchainHandle,
        signal: SemaphoreHandle,
        timeout: Duration,
    ) -> DeviceResult<AcquireStatus> {
        self.presenter.acquire(swapchain, signal, timeout)
    }

    fn present(&mut self, _: Token<'_>, request: &Presentation) -> DeviceResult<PresentStatus> {
        self.presenter.present(&mut self.queue, request)
    }
}
