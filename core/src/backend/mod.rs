//! The contract between the core and a device.
//!
//! The core takes every decision and validates once; a backend only translates. It returns only
//! what the core cannot foresee, such as running out of memory. Applications never call these
//! methods, and cannot: each needs a [`Token`] that only the core can make.
//!
//! The traits change with the renderer, so implementing them outside fire's repository is not
//! promised to keep working. Naming [`Backend`] as a bound is.

// The one `unsafe` here is the keyword on the trait, which holds implementers to the contract.
#![allow(unsafe_code)]

mod commands;
mod handles;
mod info;
mod pipeline;
mod presentation;
mod resources;

pub(crate) use crate::{Extent, Rect};
pub use commands::*;
pub use fire_shaders::{Attribute, BindingKind, TextureKind, VertexAttribute};
pub use fire_shaders::{Shader, ShaderBinding, ShaderStage};
pub use handles::*;
pub use info::*;
pub use pipeline::*;
pub use presentation::*;
pub use resources::*;

use std::fs::File;
use std::marker::PhantomData;
use std::ops::Range;
use std::time::Duration;

/// Proof that the core is the caller. It lasts for one call.
#[derive(Clone, Copy, Debug)]
pub struct Token<'call>(PhantomData<&'call ()>);

pub(crate) const TOKEN: Token<'static> = Token(PhantomData);

/// What a backend call returns.
pub type DeviceResult<T> = Result<T, DeviceError>;

/// A device with one queue, on which submissions start in order.
///
/// The core promises the rules of Vulkan: handles are live and come from this backend; nothing is
/// destroyed, mapped or recorded again while a submission that uses it may be running; fences and
/// semaphores are unsignalled when they are given to be signalled; images are in the state that a
/// command needs; and everything is destroyed before the backend is dropped.
///
/// # Safety
///
/// An implementation must do what each method says, because the core frees and reuses memory on
/// its word: a timeline reported to have reached a value means that the work has finished. One that passes its
/// [`Token`] on to another backend takes over the core's promises to that backend.
pub unsafe trait Backend: Send + 'static {
    /// What a window target draws into. The backend keeps it alive as long as the surface.
    type Window
    where
        Self: Sized;

    /// What records into one command buffer. The loop over a pass's packets is compiled for it.
    type Recorder: Recorder + 'static
    where
        Self: Sized;

    /// The device's name, abilities and limits.
    fn info(&self) -> &DeviceInfo;

    /// How much device memory is in use.
    fn memory_usage(&self) -> MemoryUsage;

    /// A second handle to the same device, with which another thread uploads while this one draws.
    /// The core asks once. Without one, streamed assets are uploaded between frames.
    ///
    /// It is asked only for buffers, images, views, a timeline and primary command buffers, and records
    /// only copies, [`BufferBarrier::BETWEEN_COPIES`] and transitions to
    /// [`ImageState::CopyDestination`], so it may submit to a transfer queue. Once that work has
    /// finished, this handle may use and destroy the images, views and [`Memory::Device`] buffers
    /// that it made.
    fn background(&mut self, _: Token<'_>) -> Option<Self>
    where
        Self: Sized;

    /// Creates a buffer with undefined contents.
    fn create_buffer(&mut self, _: Token<'_>, desc: &BufferDesc) -> DeviceResult<BufferHandle>;

    /// The same for one in [`Memory::Device`] that another API can import. Only if
    /// [`DeviceInfo::shares_memory`].
    fn create_shared_buffer(
        &mut self,
        _: Token<'_>,
        desc: &BufferDesc,
    ) -> DeviceResult<(BufferHandle, Exported)>;

    /// Lends bytes of a buffer that is not [`Memory::Device`]. Byte 0 is aligned to 16. Writes
    /// are seen by later submissions, and stay in place between calls.
    fn mapped(&mut self, _: Token<'_>, buffer: BufferHandle, range: Range<u64>) -> &mut [u8];

    /// Creates an image in the state [`ImageState::Unused`].
    fn create_image(&mut self, _: Token<'_>, desc: &ImageDesc) -> DeviceResult<ImageHandle>;

    /// Creates a view of an image, which may be a swapchain's. It is destroyed before the image.
    fn create_view(&mut self, _: Token<'_>, desc: &ViewDesc) -> DeviceResult<ViewHandle>;

    /// Creates a sampler.
    fn create_sampler(&mut self, _: Token<'_>, desc: &SamplerDesc) -> DeviceResult<SamplerHandle>;

    /// Creates an immutable group of bindings.
    fn create_bind_group(
        &mut self,
        _: Token<'_>,
        desc: &BindGroupDesc<'_>,
    ) -> DeviceResult<BindGroupHandle>;

    /// Creates a graphics pipeline.
    fn create_pipeline(
        &mut self,
        _: Token<'_>,
        desc: &PipelineDesc,
    ) -> DeviceResult<PipelineHandle>;

    /// Creates a compute pipeline.
    fn create_compute_pipeline(
        &mut self,
        _: Token<'_>,
        desc: &ComputePipelineDesc,
    ) -> DeviceResult<PipelineHandle>;

    /// Creates room for `count` timestamps. Only if [`DeviceInfo::timestamps`].
    fn create_timestamps(&mut self, _: Token<'_>, count: u32) -> DeviceResult<TimestampsHandle>;

    /// Reads the first `times.len()` timestamps, which a finished submission has written. Only
    /// their differences mean anything.
    fn read_timestamps(
        &mut self,
        _: Token<'_>,
        timestamps: TimestampsHandle,
        times: &mut [Duration],
    ) -> DeviceResult<()>;

    /// Creates a timeline semaphore whose value is 0.
    fn create_timeline(&mut self, _: Token<'_>) -> DeviceResult<TimelineHandle>;

    /// The same for one that another API imports by this opaque file descriptor. Only if
    /// [`DeviceInfo::shares_memory`].
    fn create_shared_timeline(&mut self, _: Token<'_>) -> DeviceResult<(TimelineHandle, File)>;

    /// Whether the timeline reaches `value` within `timeout`. Zero only asks; `Duration::MAX` has no
    /// end. A submission to this handle has been given that value.
    fn wait_timeline(
        &mut self,
        _: Token<'_>,
        timeline: TimelineHandle,
        value: u64,
        timeout: Duration,
    ) -> DeviceResult<bool>;

    /// Creates an unsignalled fence, for a presentation to signal.
    fn create_fence(&mut self, _: Token<'_>) -> DeviceResult<FenceHandle>;

    /// Whether the fence is signalled within `timeout`. Zero only asks; `Duration::MAX` has no end.
    fn wait_fence(
        &mut self,
        _: Token<'_>,
        fence: FenceHandle,
        timeout: Duration,
    ) -> DeviceResult<bool>;

    /// Makes a signalled fence unsignalled.
    fn reset_fence(&mut self, _: Token<'_>, fence: FenceHandle) -> DeviceResult<()>;

    /// Creates an unsignalled binary semaphore.
    fn create_semaphore(&mut self, _: Token<'_>) -> DeviceResult<SemaphoreHandle>;

    /// Creates a command buffer with a pool of its own, and the only means to record into it.
    fn create_commands(
        &mut self,
        _: Token<'_>,
        level: CommandLevel,
    ) -> DeviceResult<(CommandsHandle, Self::Recorder)>
    where
        Self: Sized;

    /// Destroys an object. This works on a lost device too. A command buffer's recorder is not
    /// used again, and a surface lets go of its window.
    fn destroy(&mut self, _: Token<'_>, resource: Resource);

    /// Queues work. If this fails for any reason but a lost device, nothing has happened.
    fn submit(&mut self, _: Token<'_>, submission: &Submission) -> DeviceResult<()>;

    /// Waits until the queue has finished every submission and presentation.
    fn wait_idle(&mut self, _: Token<'_>) -> DeviceResult<()>;

    /// Creates a surface for a window that the queue can present to.
    fn create_surface(&mut self, _: Token<'_>, window: Self::Window) -> DeviceResult<SurfaceHandle>
    where
        Self: Sized;

    /// Connects a lost surface, which has no swapchain left, to its window again. After a failure
    /// the surface can only be restored again or destroyed.
    fn restore_surface(&mut self, _: Token<'_>, surface: SurfaceHandle) -> DeviceResult<()>;

    /// What a swapchain for this surface may be, at this moment.
    fn surface_support(
        &mut self,
        _: Token<'_>,
        surface: SurfaceHandle,
    ) -> DeviceResult<SurfaceSupport>;

    /// Creates a swapchain. This retires [`SwapchainDesc::replaces`] even if it fails.
    fn create_swapchain(&mut self, _: Token<'_>, desc: &SwapchainDesc) -> DeviceResult<Swapchain>;

    /// Takes the next image. `signal` is signalled only if an image is returned.
    fn acquire(
        &mut self,
        _: Token<'_>,
        swapchain: SwapchainHandle,
        signal: SemaphoreHandle,
        timeout: Duration,
    ) -> DeviceResult<AcquireStatus>;

    /// Queues an image for display. The semaphore is waited for, the fence signalled and the image
    /// given back for every status and for [`DeviceError::SurfaceLost`]. After running out of
    /// memory, nothing has happened.
    fn present(&mut self, _: Token<'_>, request: &Presentation) -> DeviceResult<PresentStatus>;
}
