//! The state of the simulated device, and the life of its objects.

mod buffers;
mod command_buffers;
mod groups;
mod hazards;
mod images;
mod pipelines;
mod presentation;
mod queue;
mod timelines;
mod timestamps;

pub(crate) use command_buffers::Stage;
pub(crate) use hazards::{Use, Work};
pub(crate) use images::{Image, Texels, compression};
pub(crate) use pipelines::Pipeline;

use crate::fault::FaultPlan;
use crate::journal::Journal;
use crate::memory::Heap;
use crate::violation::Violations;
use crate::{Call, Fault, ImageOrder, InjectedPanic, LiveObject, MockConfig, Outcome, Violation};
use fire_core::backend::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The number of a submission, from 1.
pub(crate) type Serial = u64;

/// What every kind of object has.
#[derive(Debug)]
struct Object {
    label: &'static str,
    bytes: u64,
    last_use: Serial,
    /// A swapchain's image, which the caller neither creates nor destroys.
    borrowed: bool,
}

#[derive(Debug)]
pub(crate) struct Device {
    pub(crate) info: DeviceInfo,
    pub(crate) memory_budget: u64,
    max_allocation: u64,
    pub(crate) used_bytes: u64,
    pub(crate) journal: Journal,
    pub(crate) violations: Violations,
    pub(crate) faults: FaultPlan,
    pub(crate) heap: Heap,
    /// That of the handle which holds the lock.
    pub(crate) queue: queue::Queue,
    pub(crate) barriers: hazards::Barriers,
    other: (queue::Queue, hazards::Barriers),
    /// How many [`Mock`](crate::Mock)s there are for it.
    pub(crate) handles: usize,
    lost: bool,
    image_order: ImageOrder,
    /// Handles are never reused, so a stale one is always noticed.
    last_handle: u64,
    objects: BTreeMap<Resource, Object>,
    pub(crate) buffers: FxHashMap<BufferHandle, buffers::Buffer>,
    pub(crate) images: FxHashMap<ImageHandle, Image>,
    pub(crate) views: FxHashMap<ViewHandle, ViewDesc>,
    pub(crate) samplers: FxHashMap<SamplerHandle, SamplerDesc>,
    pub(crate) groups: FxHashMap<BindGroupHandle, groups::Group>,
    pub(crate) pipelines: FxHashMap<PipelineHandle, Pipeline>,
    pub(crate) command_buffers: FxHashMap<CommandsHandle, command_buffers::CommandBuffer>,
    timestamps: FxHashMap<TimestampsHandle, Vec<timestamps::Timestamp>>,
    timelines: FxHashMap<TimelineHandle, timelines::Timeline>,
    fences: FxHashMap<FenceHandle, queue::Fence>,
    semaphores: FxHashMap<SemaphoreHandle, queue::Semaphore>,
    surfaces: FxHashMap<SurfaceHandle, presentation::Surface>,
    swapchains: FxHashMap<SwapchainHandle, presentation::Chain>,
    /// The presentations that the caller has not seen finish, oldest first.
    presents: Vec<presentation::Present>,
}

impl Device {
    pub(crate) fn new(config: MockConfig) -> Self {
        Self {
            info: config.info,
            memory_budget: config.memory_budget,
            max_allocation: config.max_allocation,
            used_bytes: 0,
            journal: Journal::new(true),
            violations: Violations::default(),
            faults: FaultPlan::default(),
            heap: Heap::default(),
            other: (queue::Queue::new(config.latency, queue::BACKGROUND), Default::default()),
            handles: 1,
            queue: queue::Queue::new(config.latency, 0),
            barriers: hazards::Barriers::default(),
            lost: false,
            image_order: config.image_order,
            last_handle: 0,
            objects: BTreeMap::new(),
            buffers: FxHashMap::default(),
            images: FxHashMap::default(),
            views: FxHashMap::default(),
            samplers: FxHashMap::default(),
            groups: FxHashMap::default(),
            pipelines: FxHashMap::default(),
            command_buffers: FxHashMap::default(),
            timestamps: FxHashMap::default(),
            timelines: FxHashMap::default(),
            fences: FxHashMap::default(),
            semaphores: FxHashMap::default(),
            surfaces: FxHashMap::default(),
            swapchains: FxHashMap::default(),
            presents: Vec::new(),
        }
    }

    pub(crate) fn choose_queue(&mut self, background: bool) {
        if self.queue.is_background() != background {
            std::mem::swap(&mut self.queue, &mut self.other.0);
            std::mem::swap(&mut self.barriers, &mut self.other.1);
            self.queue.observed_elsewhere = self.other.0.observed;
        }
    }

    /// The background queue may be one that can only transfer.
    pub(crate) fn check_queue(&mut self, call: &Call) {
        use crate::Command::{CopyBuffer, CopyToImage, Transition};
        use Call::*;
        let transfers = match call {
            CreateBuffer(_) | CreateImage(_) | CreateView(_) | CreateTimeline | WaitIdle => true,
            WaitTimeline(..) | PollTimeline(..) | Submit(_) => true,
            Map(..) | Destroy(_) => true,
            CreateCommands(level) => *level == CommandLevel::Primary,
            ResetCommands(_) | BeginCommands(..) | EndCommands(_) => true,
            Record(_, crate::Command::BufferBarrier(it)) => *it == BufferBarrier::BETWEEN_COPIES,
            Record(_, Transition(all)) => all.iter().all(|it| it.to == ImageState::CopyDestination),
            Record(_, command) => matches!(command, CopyBuffer(_) | CopyToImage(..)),
            _ => false,
        };
        let allowed = transfers || !self.queue.is_background();
        self.violations.require(allowed, call.kind(), "the background only uploads");
    }

    /// The error for a fault that is one, or for a device that was lost earlier.
    pub(crate) fn fail(&mut self, fault: Option<Fault>) -> DeviceResult<()> {
        if fault == Some(Fault::DeviceLost) {
            self.lost = true;
            for _ in 0..2 {
                self.finish_everything();
                self.choose_queue(!self.queue.is_background());
            }
        }
        match fault {
            _ if self.lost => Err(DeviceError::DeviceLost),
            Some(Fault::OutOfMemory) => Err(DeviceError::OutOfMemory),
            Some(Fault::SurfaceLost) => Err(DeviceError::SurfaceLost),
            _ => Ok(()),
        }
    }

    fn check_allocation(&self, label: &'static str, bytes: u64) -> DeviceResult<()> {
        if bytes > self.max_allocation {
            return Err(DeviceError::AllocationTooLarge {
                label,
                size: bytes,
                limit: self.max_allocation,
            });
        }
        let fits = self.used_bytes.checked_add(bytes).is_some_and(|all| all <= self.memory_budget);
        if fits { Ok(()) } else { Err(DeviceError::OutOfMemory) }
    }

    fn add<H: Copy + Into<Resource>>(
        &mut self,
        from_raw: fn(u64) -> H,
        label: &'static str,
        bytes: u64,
    ) -> H {
        self.last_handle += 1;
        self.used_bytes += bytes;
        let handle = from_raw(self.last_handle);
        self.objects.insert(handle.into(), Object { label, bytes, last_use: 0, borrowed: false });
        handle
    }

    pub(crate) fn live_objects(&self) -> impl Iterator<Item = LiveObject> {
        let owned = self.objects.iter().filter(|(_, object)| !object.borrowed);
        owned.map(|(&resource, &Object { label, bytes, .. })| LiveObject { resource, label, bytes })
    }

    pub(crate) fn report_leaks(&mut self) {
        for object in self.live_objects().collect::<Vec<_>>() {
            self.violations.report(Violation::Leak(object.resource, object.label));
        }
    }

    /// Whether the object exists. Naming one that does not is a violation.
    pub(crate) fn exists(&mut self, resource: impl Into<Resource>) -> bool {
        let resource = resource.into();
        let exists = self.objects.contains_key(&resource);
        self.violations.check(exists, Violation::UseAfterDestroy(resource))
    }

    /// Notes that the latest submission uses the object.
    pub(crate) fn touch(&mut self, resource: impl Into<Resource>) {
        let resource = resource.into();
        match self.objects.get_mut(&resource) {
            Some(object) => {
                let last = std::mem::replace(&mut object.last_use, self.queue.submitted);
                let ordered = self.queue.ran(last) || self.queue.is_done(last);
                self.violations.check(ordered, Violation::InFlightOnOtherQueue(resource));
            }
            None => self.violations.report(Violation::UseAfterDestroy(resource)),
        }
    }

    fn in_flight(&self, resource: impl Into<Resource>) -> bool {
        self.objects.get(&resource.into()).is_some_and(|it| !self.queue.is_done(it.last_use))
    }

    pub(crate) fn destroy(&mut self, resource: Resource) {
        match self.objects.get(&resource) {
            None => self.violations.report(Violation::DoubleDestroy(resource)),
            Some(object) if object.borrowed => {
                let rule = "a swapchain's images go with the swapchain";
                self.violations.require(false, crate::CallKind::Destroy, rule);
            }
            Some(_) => self.remove(resource),
        }
    }

    fn remove(&mut self, resource: Resource) {
        self.violations.check(!self.in_flight(resource), Violation::DestroyedInFlight(resource));
        self.used_bytes -= self.objects.remove(&resource).map_or(0, |object| object.bytes);
        let presented = self.presents.iter().any(|present| present.needs(resource));
        self.violations.check(!presented, Violation::PresentPending(resource));
        match resource {
            Resource::Buffer(buffer) => {
                self.buffers.remove(&buffer);
                self.heap.buffers.remove(&buffer);
            }
            Resource::Image(image) => self.remove_image(image),
            Resource::View(view) => self.remove_view(view),
            Resource::Sampler(sampler) => _ = self.samplers.remove(&sampler),
            Resource::BindGroup(group) => _ = self.groups.remove(&group),
            Resource::Pipeline(pipeline) => _ = self.pipelines.remove(&pipeline),
            Resource::Timestamps(timestamps) => _ = self.timestamps.remove(&timestamps),
            Resource::Timeline(timeline) => _ = self.timelines.remove(&timeline),
            Resource::Fence(fence) => _ = self.fences.remove(&fence),
            Resource::Semaphore(semaphore) => self.remove_semaphore(semaphore),
            Resource::Commands(commands) => _ = self.command_buffers.remove(&commands),
            Resource::Surface(surface) => self.remove_surface(surface),
            Resource::Swapchain(swapchain) => self.remove_swapchain(swapchain),
        }
    }
}

/// What a call returns when it cannot go on after a violation, where a real device would crash or
/// hang.
fn refusal() -> DeviceError {
    DeviceError::Driver("the call broke a rule; see the mock's violations".into())
}

/// Panics as [`Fault::Panic`] asks, leaving the device usable.
pub(crate) fn unwind(device: MutexGuard<'_, Device>) -> ! {
    drop(device);
    std::panic::resume_unwind(Box::new(InjectedPanic))
}

/// The device, as the mock, its recorders and its probes share it.
#[derive(Clone)]
pub(crate) struct Shared {
    device: Arc<Mutex<Device>>,
    background: bool,
}

impl Shared {
    pub(crate) fn new(device: Device) -> Self {
        Self { device: Arc::new(Mutex::new(device)), background: false }
    }

    pub(crate) fn for_background(&self) -> Self {
        Self { background: true, ..self.clone() }
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Device> {
        let mut device = self.device.lock().unwrap_or_else(PoisonError::into_inner);
        device.choose_queue(self.background);
        device
    }

    /// Runs a call that decides for itself what its planned fault does, and notes how it ended.
    pub(crate) fn call<T>(
        &self,
        call: Call,
        outcome: impl FnOnce(&T) -> Outcome,
        body: impl FnOnce(&mut Device, Option<Fault>) -> DeviceResult<T>,
    ) -> DeviceResult<T> {
        let mut device = self.lock();
        device.check_queue(&call);
        let fault = device.faults.next(call.kind());
        if fault == Some(Fault::Panic) {
            device.journal.note(call.kind(), || (call, Outcome::Panicked));
            unwind(device);
        }
        let result = body(&mut device, fault);
        device.journal.note(call.kind(), || {
            (call, result.as_ref().map_or_else(|error| Outcome::Failed(error.clone()), outcome))
        });
        result
    }

    /// Runs a call that does nothing if it fails.
    pub(crate) fn perform(&self, call: Call, body: impl FnOnce(&mut Device)) -> DeviceResult<()> {
        self.call(call, |_| Outcome::Done, |device, fault| device.fail(fault).map(|_| body(device)))
    }
}

impl std::fmt::Debug for Shared {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Device").finish_non_exhaustive()
    }
}
