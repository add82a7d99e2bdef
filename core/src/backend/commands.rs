//! Recording and submitting commands.

use super::{AttachmentFormats, DeviceResult, Extent, ImageRange, Rect, Token};
use super::{BindGroupHandle, BufferHandle, CommandsHandle, PipelineHandle};
use super::{SemaphoreHandle, TimelineHandle, TimestampsHandle, ViewHandle};
use std::ops::Range;

/// Where a command buffer runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CommandLevel {
    /// It is submitted.
    Primary,
    /// A primary executes it inside a pass.
    Secondary,
}

/// What an image is being used for, which implies its layout, pipeline stages and accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageState {
    /// No work that may still be running uses it, and its contents do not matter.
    Unused,
    /// Earlier work may still be using it in any way, and its contents do not matter.
    Discarded,
    /// A swapchain image that the submission's semaphore guards. Its contents do not matter.
    Acquired,
    /// A colour or depth attachment, or a resolve target.
    Attachment,
    /// Read by shaders.
    Sampled,
    /// Written, and perhaps read, texel by texel by fragment and compute shaders.
    Storage,
    /// Read by a copy or blit.
    CopySource,
    /// Written by a copy or blit.
    CopyDestination,
    /// Ready to be presented.
    Present,
}

/// Orders the uses of an image, across submissions too, and keeps its contents.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transition {
    /// The levels and layers.
    pub range: ImageRange,
    /// Their last use.
    pub from: ImageState,
    /// Their next use, which may be the same.
    pub to: ImageState,
}

/// A set of the kinds of work that use buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stages(u8);

impl Stages {
    /// No work.
    pub const NONE: Self = Self(0);
    /// Draws: their arguments, indices, vertices and shaders.
    pub const DRAW: Self = Self(1);
    /// Dispatches: their arguments and shaders.
    pub const COMPUTE: Self = Self(2);
    /// Copies and fills.
    pub const COPY: Self = Self(4);
    /// The host, which reads once the submission has finished.
    pub const HOST: Self = Self(8);
    /// All that runs on the device.
    pub const DEVICE: Self = Self::DRAW.with(Self::COMPUTE).with(Self::COPY);

    /// The union.
    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether it has all of `other`.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// Orders the uses of all buffers, across submissions too: later work of the kinds in `to` waits
/// for earlier work of the kinds in `from`, and sees what that wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferBarrier {
    /// What is waited for. It never holds [`Stages::HOST`].
    pub from: Stages,
    /// What waits.
    pub to: Stages,
}

impl BufferBarrier {
    /// Later copies wait for all earlier work.
    pub const BEFORE_COPIES: Self = Self { from: Stages::DEVICE, to: Stages::COPY };
    /// All later work, and the host, see what earlier copies wrote.
    pub const AFTER_COPIES: Self =
        Self { from: Stages::COPY, to: Stages::DEVICE.with(Stages::HOST) };
    /// Later copies see what earlier copies wrote. A queue that can only transfer has this one too.
    pub const BETWEEN_COPIES: Self = Self { from: Stages::COPY, to: Stages::COPY };
}

/// What an attachment holds when a pass begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load {
    /// What it held before.
    Keep,
    /// This value: depth takes the first number, and an integer format each as an integer.
    Clear([f32; 4]),
    /// Anything, since the pass covers every pixel.
    Discard,
}

/// One attachment of a pass. Its views are in the state [`ImageState::Attachment`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attachment {
    /// One level and layer.
    pub view: ViewHandle,
    /// What it holds at the start.
    pub load: Load,
    /// Whether its contents are needed after the pass.
    pub store: bool,
    /// Where its samples go at the end: averaged, or for depth and integers the first.
    pub resolve: Option<ViewHandle>,
}

/// A pass.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PassDesc<'a> {
    /// Its name, for debuggers and logs.
    pub label: &'static str,
    /// The area drawn, from the top left of the attachments.
    pub extent: Extent,
    /// The attachments' formats.
    pub formats: &'a AttachmentFormats,
    /// The colour attachments, by location.
    pub colors: &'a [Attachment],
    /// The depth attachment.
    pub depth: Option<Attachment>,
    /// Whether it only executes secondary command buffers, or only draws by itself.
    pub secondaries: bool,
}

/// Which triangles are drawn, judged with clip space's y up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Faces {
    /// Whether back faces are dropped.
    pub cull_back: bool,
    /// Whether the front is clockwise instead of counter-clockwise.
    pub mirrored: bool,
}

/// Where one vertex attribute lies in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct VertexStream {
    /// The bytes before vertex 0's value.
    pub offset: u32,
    /// The bytes from one vertex to the next; 0 gives them all the same value.
    pub stride: u32,
}

/// An indexed draw. In an indirect buffer these lie end to end, just as here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct DrawIndexed {
    /// How many indices.
    pub index_count: u32,
    /// How many instances.
    pub instance_count: u32,
    /// The first index.
    pub first_index: u32,
    /// Added to each index.
    pub vertex_offset: i32,
    /// The number of the first instance.
    pub first_instance: u32,
}

/// A copy of bytes from one buffer to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BufferCopy {
    /// Where they come from.
    pub source: BufferHandle,
    /// Their offset there.
    pub source_offset: u64,
    /// Where they go.
    pub destination: BufferHandle,
    /// Their offset there.
    pub destination_offset: u64,
    /// How many, above zero.
    pub size: u64,
}

/// One whole mip level of some layers of an image.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageLevel {
    /// A range of one level.
    pub range: ImageRange,
    /// That level's size.
    pub extent: Extent,
}

/// Two timelines that [`create_shared_timeline`](super::Backend::create_shared_timeline) made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Handshake {
    /// All of the submission waits for another API to bring this to `step`.
    pub ready: TimelineHandle,
    /// Reaches `step` when the submission has finished.
    pub done: TimelineHandle,
    /// Above any that `done` has been given.
    pub step: u64,
}

/// One batch of work for the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Submission {
    /// A recorded primary command buffer, or none if only the semaphore is to be consumed.
    pub commands: Option<CommandsHandle>,
    /// What images in the state [`ImageState::Acquired`] wait for. It may also be `signal`.
    pub wait: Option<SemaphoreHandle>,
    /// Signalled when all of the batch has finished.
    pub signal: Option<SemaphoreHandle>,
    /// Present if it takes turns with another API.
    pub handshake: Option<Handshake>,
    /// Reaches `value` when the batch and all before it have finished.
    pub timeline: TimelineHandle,
    /// Above any that the timeline has been given.
    pub value: u64,
}

/// Records into one command buffer, on whichever thread holds it.
///
/// Nothing is inherited: each pass and each secondary sets all its state itself. Binding a
/// pipeline unbinds the groups and push constants, and keeps the rest.
pub trait Recorder: Send {
    /// Resets the pool, whatever state the buffer was left in.
    fn reset(&mut self, _: Token<'_>) -> DeviceResult<()>;

    /// Starts recording for one submission. A secondary is told the formats of its pass.
    fn begin(&mut self, _: Token<'_>, pass: Option<&AttachmentFormats>) -> DeviceResult<()>;

    /// Ends recording.
    fn end(&mut self, _: Token<'_>) -> DeviceResult<()>;

    /// Changes the states of images, outside a pass.
    fn transition(&mut self, _: Token<'_>, transitions: &[Transition]);

    /// Orders the uses of buffers, outside a pass.
    fn buffer_barrier(&mut self, _: Token<'_>, barrier: BufferBarrier);

    /// Copies between buffers, outside a pass.
    fn copy_buffer(&mut self, _: Token<'_>, copy: &BufferCopy);

    /// Sets each word of a range of a buffer to `value`, outside a pass. It counts as a copy.
    fn fill_buffer(&mut self, _: Token<'_>, buffer: BufferHandle, range: Range<u64>, value: u32);

    /// Fills an image level from tightly packed bytes at an offset that is a multiple of 16.
    fn copy_to_image(
        &mut self,
        _: Token<'_>,
        source: BufferHandle,
        offset: u64,
        image: &ImageLevel,
    );

    /// Packs `area` of an image level tightly into a buffer at an offset that is a multiple of 16.
    fn copy_from_image(
        &mut self,
        _: Token<'_>,
        image: &ImageLevel,
        area: Rect,
        to: BufferHandle,
        offset: u64,
    );

    /// Scales one colour image level into another, with a linear filter.
    fn blit(&mut self, _: Token<'_>, source: &ImageLevel, destination: &ImageLevel);

    /// Makes the first `count` timestamps ready to be written, outside a pass.
    fn reset_timestamps(&mut self, _: Token<'_>, timestamps: TimestampsHandle, count: u32);

    /// Notes when all earlier commands have finished, outside a pass.
    fn write_timestamp(&mut self, _: Token<'_>, timestamps: TimestampsHandle, index: u32);

    /// Starts a pass in a primary.
    fn begin_pass(&mut self, _: Token<'_>, pass: &PassDesc<'_>);

    /// Runs recorded secondaries, in this order.
    fn execute(&mut self, _: Token<'_>, secondaries: &[CommandsHandle]);

    /// Ends the pass.
    fn end_pass(&mut self, _: Token<'_>);

    /// Maps clip space onto `area`, with y = 1 at its top, and draws nothing outside `scissor`.
    fn set_viewport(&mut self, _: Token<'_>, area: Rect, scissor: Rect);

    /// Chooses which triangles are drawn.
    fn set_faces(&mut self, _: Token<'_>, faces: Faces);

    /// Binds a graphics pipeline inside a pass, or a compute pipeline outside any.
    fn bind_pipeline(&mut self, _: Token<'_>, pipeline: PipelineHandle);

    /// Binds a group for the bound pipeline.
    fn bind_group(&mut self, _: Token<'_>, index: u32, group: BindGroupHandle);

    /// Sets push constants from byte 0 for the bound pipeline. The length is a multiple of 4.
    fn push_constants(&mut self, _: Token<'_>, bytes: &[u8]);

    /// Binds `buffer` for 32-bit indices from byte 0, and for the vertex streams in the order of the
    /// vertex shader's attributes.
    fn bind_geometry(&mut self, _: Token<'_>, buffer: BufferHandle, streams: &[VertexStream]);

    /// Draws vertices that the shader makes up from their numbers.
    fn draw(&mut self, _: Token<'_>, vertices: Range<u32>);

    /// The same from vertex 0, for each of `instances`.
    fn draw_instances(&mut self, _: Token<'_>, vertices: u32, instances: u32);

    /// The same, where `buffer` starts with those two words and two zeros. Every device can do this.
    fn draw_instances_indirect(&mut self, _: Token<'_>, buffer: BufferHandle);

    /// Draws from the bound geometry.
    fn draw_indexed(&mut self, _: Token<'_>, draw: &DrawIndexed);

    /// Draws `count` [`DrawIndexed`] records that lie in `buffer` from byte `offset`.
    fn draw_indirect(&mut self, _: Token<'_>, buffer: BufferHandle, offset: u64, count: u32);

    /// Runs this many workgroups of the bound compute pipeline along each axis, outside a pass.
    fn dispatch(&mut self, _: Token<'_>, workgroups: [u32; 3]);

    /// The same, with the three numbers in `buffer` from byte `offset`.
    fn dispatch_indirect(&mut self, _: Token<'_>, buffer: BufferHandle, offset: u64);
}
