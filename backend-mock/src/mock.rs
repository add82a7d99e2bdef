//! The backend: each call is noted, may be failed, and goes to the simulated device.

use crate::device::{Device, Shared};
use crate::memory::Contents;
use crate::recorder::MockRecorder;
use crate::{BindGroup, Call, CallKind, MockConfig, MockWindow, Outcome, Probe};
use fire_core::backend::*;
use std::fs::File;
use std::ops::Range;
use std::time::Duration;

/// A simulated device. Take its [`probe`](Self::probe), then give it to a renderer.
#[derive(Debug)]
pub struct Mock {
    info: DeviceInfo,
    device: Shared,
    has_background: bool,
    /// The bytes of the last mapping, which outlasts the lock, and the buffer that they belong to.
    mapping: (Option<BufferHandle>, Contents),
}

impl Mock {
    /// A device with the default [`MockConfig`].
    pub fn new() -> Self {
        Self::default()
    }

    /// A device with these settings.
    pub fn with_config(config: MockConfig) -> Self {
        let (info, has_background) = (config.info.clone(), config.background_queue);
        let device = Shared::new(Device::new(config));
        Self { info, device, has_background, mapping: Default::default() }
    }

    /// The means to watch and steer this device.
    pub fn probe(&self) -> Probe {
        Probe(self.device.clone())
    }

    fn end_mapping(&mut self) {
        let (buffer, bytes) = &mut self.mapping;
        let heap = &mut self.device.lock().heap;
        if let Some(contents) = buffer.take().and_then(|buffer| heap.buffers.get_mut(&buffer)) {
            std::mem::swap(contents, bytes);
        }
    }

    fn create<H: Copy + Into<Resource>>(
        &self,
        call: Call,
        create: impl FnOnce(&mut Device) -> DeviceResult<H>,
    ) -> DeviceResult<H> {
        let created = |handle: &H| Outcome::Created((*handle).into());
        self.device.call(call, created, |device, fault| {
            device.fail(fault)?;
            create(device)
        })
    }
}

impl Default for Mock {
    fn default() -> Self {
        Self::with_config(MockConfig::default())
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        let mut device = self.device.lock();
        device.handles -= 1;
        if device.handles == 0 {
            device.report_leaks();
        }
    }
}

/// Stands in for an exported descriptor.
fn empty_file() -> DeviceResult<File> {
    let path = if cfg!(windows) { "NUL" } else { "/dev/null" };
    File::open(path).map_err(|_| DeviceError::OutOfMemory)
}

// SAFETY: a submission does all its work inside `submit`, so whatever is reported as finished has
// finished, and a mapping borrows the mock, so nothing else can touch its bytes.
#[allow(unsafe_code)]
unsafe impl Backend for Mock {
    type Window = MockWindow;
    type Recorder = MockRecorder;

    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn memory_usage(&self) -> MemoryUsage {
        let device = self.device.lock();
        let mut usage = MemoryUsage::default();
        (usage.used, usage.reserved) = (device.used_bytes, device.used_bytes);
        usage.budget = device.memory_budget;
        usage
    }

    fn background(&mut self, _: Token<'_>) -> Option<Self> {
        std::mem::take(&mut self.has_background).then(|| {
            self.device.lock().handles += 1;
            let (info, device) = (self.info.clone(), self.device.for_background());
            Self { info, device, has_background: false, mapping: Default::default() }
        })
    }

    fn create_buffer(&mut self, _: Token<'_>, desc: &BufferDesc) -> DeviceResult<BufferHandle> {
        self.create(Call::CreateBuffer(*desc), |device| device.create_buffer(desc))
    }

    fn create_shared_buffer(
        &mut self,
        token: Token<'_>,
        desc: &BufferDesc,
    ) -> DeviceResult<(BufferHandle, Exported)> {
        let exported = Exported::new(token, empty_file()?, desc.size);
        Ok((self.create_buffer(token, desc)?, exported))
    }

    fn mapped(&mut self, _: Token<'_>, buffer: BufferHandle, range: Range<u64>) -> &mut [u8] {
        self.end_mapping();
        let mut device = self.device.lock();
        device.journal.note(CallKind::Map, || (Call::Map(buffer, range.clone()), Outcome::Done));
        let in_range = device.map(buffer, &range);
        let (mapped, bytes) = &mut self.mapping;
        let Some(contents) = device.heap.buffers.get_mut(&buffer).filter(|_| in_range) else {
            return bytes.write(0..range.end.saturating_sub(range.start));
        };
        *mapped = Some(buffer);
        std::mem::swap(contents, bytes);
        bytes.write(range)
    }

    fn create_image(&mut self, _: Token<'_>, desc: &ImageDesc) -> DeviceResult<ImageHandle> {
        self.create(Call::CreateImage(*desc), |device| device.create_image(desc))
    }

    fn create_view(&mut self, _: Token<'_>, desc: &ViewDesc) -> DeviceResult<ViewHandle> {
        self.create(Call::CreateView(desc.clone()), |device| Ok(device.create_view(desc)))
    }

    fn create_sampler(&mut self, _: Token<'_>, desc: &SamplerDesc) -> DeviceResult<SamplerHandle> {
        self.create(Call::CreateSampler(*desc), |device| Ok(device.create_sampler(desc)))
    }

    fn create_bind_group(
        &mut self,
        _: Token<'_>,
        desc: &BindGroupDesc<'_>,
    ) -> DeviceResult<BindGroupHandle> {
        let group =
            BindGroup { label: desc.label, layout: desc.layout, bindings: desc.bindings.to_vec() };
        self.create(Call::CreateBindGroup(group.clone()), |device| Ok(device.create_group(group)))
    }

    fn create_pipeline(
        &mut self,
        _: Token<'_>,
        desc: &PipelineDesc,
    ) -> DeviceResult<PipelineHandle> {
        self.create(Call::CreatePipeline(desc.clone()), |device| Ok(device.create_pipeline(desc)))
    }

    fn create_compute_pipeline(
        &mut self,
        _: Token<'_>,
        desc: &ComputePipelineDesc,
    ) -> DeviceResult<PipelineHandle> {
        let call = Call::CreateComputePipeline(desc.clone());
        self.create(call, |device| Ok(device.create_compute_pipeline(desc)))
    }

    fn create_timestamps(&mut self, _: Token<'_>, count: u32) -> DeviceResult<TimestampsHandle> {
        self.create(Call::CreateTimestamps(count), |device| Ok(device.create_timestamps(count)))
    }

    fn read_timestamps(
        &mut self,
        _: Token<'_>,
        timestamps: TimestampsHandle,
        times: &mut [Duration],
    ) -> DeviceResult<()> {
        self.device.perform(Call::ReadTimestamps(timestamps, times.len()), |device| {
            device.read_timestamps(timestamps, times);
        })
    }

    fn create_timeline(&mut self, _: Token<'_>) -> DeviceResult<TimelineHandle> {
        self.create(Call::CreateTimeline, |device| Ok(device.create_timeline()))
    }

    fn create_shared_timeline(&mut self, token: Token<'_>) -> DeviceResult<(TimelineHandle, File)> {
        let file = empty_file()?;
        Ok((self.create_timeline(token)?, file))
    }

    fn wait_timeline(
        &mut self,
        _: Token<'_>,
        timeline: TimelineHandle,
        value: u64,
        timeout: Duration,
    ) -> DeviceResult<bool> {
        let call = match timeout {
            Duration::MAX => Call::WaitTimeline(timeline, value),
            _ => Call::PollTimeline(timeline, value, timeout),
        };
        self.device.call(
            call,
            |reached| Outcome::Signaled(*reached),
            |device, fault| device.wait_timeline(timeline, value, timeout, fault),
        )
    }

    fn create_fence(&mut self, _: Token<'_>) -> DeviceResult<FenceHandle> {
        self.create(Call::CreateFence, |device| Ok(device.create_fence()))
    }

    fn wait_fence(
        &mut self,
        _: Token<'_>,
        fence: FenceHandle,
        timeout: Duration,
    ) -> DeviceResult<bool> {
        let call = Call::PollFence(fence, timeout);
        let outcome = |signaled: &bool| Outcome::Signaled(*signaled);
        self.device.call(call, outcome, |device, fault| device.wait_fence(fence, timeout, fault))
    }

    fn reset_fence(&mut self, _: Token<'_>, fence: FenceHandle) -> DeviceResult<()> {
        self.device.perform(Call::ResetFence(fence), |device| device.reset_fence(fence))
    }

    fn create_semaphore(&mut self, _: Token<'_>) -> DeviceResult<SemaphoreHandle> {
        self.create(Call::CreateSemaphore, |device| Ok(device.create_semaphore()))
    }

    fn create_commands(
        &mut self,
        _: Token<'_>,
        level: CommandLevel,
    ) -> DeviceResult<(CommandsHandle, MockRecorder)> {
        let handle =
            self.create(Call::CreateCommands(level), |device| Ok(device.create_commands(level)))?;
        Ok((handle, MockRecorder { device: self.device.clone(), handle }))
    }

    fn destroy(&mut self, _: Token<'_>, resource: Resource) {
        self.end_mapping();
        let mut device = self.device.lock();
        device.journal.note(CallKind::Destroy, || (Call::Destroy(resource), Outcome::Done));
        device.destroy(resource);
    }

    fn submit(&mut self, _: Token<'_>, submission: &Submission) -> DeviceResult<()> {
        self.end_mapping();
        self.device.perform(Call::Submit(*submission), |device| device.submit(submission))
    }

    fn wait_idle(&mut self, _: Token<'_>) -> DeviceResult<()> {
        self.device.perform(Call::WaitIdle, Device::finish_everything)
    }

    fn create_surface(&mut self, _: Token<'_>, window: MockWindow) -> DeviceResult<SurfaceHandle> {
        self.create(Call::CreateSurface, |device| Ok(device.create_surface(window)))
    }

    fn restore_surface(&mut self, _: Token<'_>, surface: SurfaceHandle) -> DeviceResult<()> {
        let call = Call::RestoreSurface(surface);
        self.device.call(call, |_| Outcome::Done, |device, fault| device.restore(surface, fault))
    }

    fn surface_support(
        &mut self,
        _: Token<'_>,
        surface: SurfaceHandle,
    ) -> DeviceResult<SurfaceSupport> {
        let call = Call::SurfaceSupport(surface);
        self.device.call(call, |_| Outcome::Done, |device, fault| device.support(surface, fault))
    }

    fn create_swapchain(&mut self, _: Token<'_>, desc: &SwapchainDesc) -> DeviceResult<Swapchain> {
        let (handle, images) = self.device.call(
            Call::CreateSwapchain(*desc),
            |(handle, _): &(SwapchainHandle, _)| Outcome::Created((*handle).into()),
            |device, fault| device.create_swapchain(desc, fault),
        )?;
        Ok(Swapchain::new(handle, images))
    }

    fn acquire(
        &mut self,
        _: Token<'_>,
        swapchain: SwapchainHandle,
        signal: SemaphoreHandle,
        timeout: Duration,
    ) -> DeviceResult<AcquireStatus> {
        self.device.call(
            Call::Acquire(swapchain, signal, timeout),
            |status| Outcome::Acquired(*status),
            |device, fault| device.acquire(swapchain, signal, fault),
        )
    }

    fn present(&mut self, _: Token<'_>, request: &Presentation) -> DeviceResult<PresentStatus> {
        self.device.call(
            Call::Present(*request),
            |status| Outcome::Presented(*status),
            |device, fault| device.present(request, fault),
        )
    }
}
