//! Recording into one command buffer.
//!
//! Every call here rests on the same part of the contract: the buffer is in the right state for the
//! command, its arguments are live and in range, and `&mut self` keeps other threads from its pool.

use crate::barriers::{self, COLOR_LAYOUT, DEPTH_LAYOUT, DESTINATION_LAYOUT, SOURCE_LAYOUT};
use crate::convert::{self, Native, PassFormats, SHADER_STAGES, subresources};
use crate::device::{Device, Label};
use crate::error::{failure, unsupported};
use crate::fault::Fault;
use crate::pipelines::Pipeline;
use arrayvec::ArrayVec;
use ash::{ext, vk};
use fire_core::Extent;
use fire_core::backend::*;
use std::ops::Range;

/// Longer lists go to the driver in parts of this size, built on the stack.
const BATCH: usize = 16;

/// The vertex streams that every device has.
const MAX_STREAMS: usize = 16;

const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

static_assertions::assert_eq_size!(DrawIndexed, vk::DrawIndexedIndirectCommand);

// Each participant writes to its own recorder, so no two may share a pair of cache lines.
#[repr(align(128))]
pub(crate) struct CommandRecorder {
    /// A copy of the function table, which owns nothing and saves an indirection in each command.
    device: ash::Device,
    buffer: vk::CommandBuffer,
    pool: vk::CommandPool,
    pipeline: Pipeline,
    streams: Streams,
    /// A command that could not be translated, which `end` reports.
    failure: Option<DeviceError>,
    debug: Option<ext::debug_utils::Device>,
    fault: Option<Fault>,
}

/// The bound vertex streams. A pipeline that reads none makes Vulkan forget their strides, and
/// forbids setting them, so they are bound when the next pipeline that reads them is.
#[derive(Default)]
struct Streams {
    buffers: ArrayVec<vk::Buffer, MAX_STREAMS>,
    offsets: ArrayVec<u64, MAX_STREAMS>,
    strides: ArrayVec<u64, MAX_STREAMS>,
}

impl Streams {
    fn set(&mut self, buffer: vk::Buffer, streams: &[VertexStream]) {
        self.buffers.clear();
        self.offsets.clear();
        self.strides.clear();
        for stream in streams {
            self.buffers.push(buffer);
            self.offsets.push(stream.offset.into());
            self.strides.push(stream.stride.into());
        }
    }
}

impl CommandRecorder {
    pub(crate) fn new(device: &Device, commands: CommandsHandle, pool: vk::CommandPool) -> Self {
        Self {
            device: device.raw.clone(),
            buffer: commands.vk(),
            pool,
            pipeline: Pipeline::default(),
            streams: Streams::default(),
            failure: None,
            debug: device.debug.clone(),
            fault: device.fault,
        }
    }

    fn forget_state(&mut self) {
        self.pipeline = Pipeline::default();
        self.streams.set(vk::Buffer::null(), &[]);
    }

    fn or_note<T>(&mut self, result: DeviceResult<T>) -> Option<T> {
        result.map_err(|error| self.failure = Some(error)).ok()
    }

    fn bind_streams(&mut self) {
        let Streams { buffers, offsets, strides } = &self.streams;
        if !buffers.is_empty() {
            let strides = Some(strides.as_slice());
            // SAFETY: the contract; the bound pipeline has dynamic strides.
            unsafe {
                self.device.cmd_bind_vertex_buffers2(
                    self.buffer,
                    0,
                    buffers,
                    offsets,
                    None,
                    strides,
                );
            }
        }
    }

    fn attachment(
        &mut self,
        attachment: &Attachment,
        format: Format,
    ) -> vk::RenderingAttachmentInfo<'static> {
        use vk::{AttachmentLoadOp as LoadOp, AttachmentStoreOp as StoreOp};
        let layout = if format.is_depth() { DEPTH_LAYOUT } else { COLOR_LAYOUT };
        let info = vk::RenderingAttachmentInfo::default()
            .image_view(attachment.view.vk())
            .image_layout(layout)
            .store_op(if attachment.store { StoreOp::STORE } else { StoreOp::DONT_CARE });
        let info = match attachment.load {
            Load::Keep => info.load_op(LoadOp::LOAD),
            Load::Clear(value) => {
                info.load_op(LoadOp::CLEAR).clear_value(clear_value(value, format))
            }
            Load::Discard => info.load_op(LoadOp::DONT_CARE),
            other => {
                self.failure = Some(unsupported(other));
                info
            }
        };
        let Some(target) = attachment.resolve else { return info };
        let averaged = !format.is_depth() && format != Format::R32Uint;
        let mode = if averaged {
            vk::ResolveModeFlags::AVERAGE
        } else {
            vk::ResolveModeFlags::SAMPLE_ZERO
        };
        info.resolve_mode(mode).resolve_image_view(target.vk()).resolve_image_layout(layout)
    }
}

impl Recorder for CommandRecorder {
    fn reset(&mut self, _: Token<'_>) -> DeviceResult<()> {
        // The pool keeps its memory, since the next frame will need as much.
        let flags = vk::CommandPoolResetFlags::empty();
        // SAFETY: the contract.
        unsafe { self.device.reset_command_pool(self.pool, flags) }.map_err(failure)
    }

    fn begin(&mut self, _: Token<'_>, pass: Option<&AttachmentFormats>) -> DeviceResult<()> {
        use vk::CommandBufferUsageFlags as Usage;
        self.failure = None;
        self.forget_state();
        let formats = pass.map(PassFormats::new).transpose()?;
        let mut rendering = formats.as_ref().map(|formats| {
            vk::CommandBufferInheritanceRenderingInfo::default()
                .color_attachment_formats(&formats.colors)
                .depth_attachment_format(formats.depth)
                .rasterization_samples(formats.samples)
        });
        let inheritance = (rendering.as_mut())
            .map(|rendering| vk::CommandBufferInheritanceInfo::default().push_next(rendering));
        let mut info = vk::CommandBufferBeginInfo::default().flags(Usage::ONE_TIME_SUBMIT);
        if let Some(inheritance) = &inheritance {
            info =
                info.flags(info.flags | Usage::RENDER_PASS_CONTINUE).inheritance_info(inheritance);
        }
        // SAFETY: the contract.
        unsafe { self.device.begin_command_buffer(self.buffer, &info) }.map_err(failure)
    }

    fn end(&mut self, _: Token<'_>) -> DeviceResult<()> {
        // SAFETY: the contract.
        unsafe { self.device.end_command_buffer(self.buffer) }.map_err(failure)?;
        self.failure.take().map_or(Ok(()), Err)
    }

    fn transition(&mut self, _: Token<'_>, transitions: &[Transition]) {
        for batch in transitions.chunks(BATCH) {
            let mut images: ArrayVec<_, BATCH> =
                batch.iter().filter_map(|change| self.or_note(barriers::image(change))).collect();
            if self.fault == Some(Fault::SkipBarriers) {
                images = images.into_iter().map(barriers::unordered).collect();
            }
            let info = vk::DependencyInfo::default().image_memory_barriers(&images);
            // SAFETY: the contract.
            unsafe { self.device.cmd_pipeline_barrier2(self.buffer, &info) };
        }
    }

    fn buffer_barrier(&mut self, _: Token<'_>, barrier: BufferBarrier) {
        let barrier = self.or_note(barriers::buffers(barrier));
        let info = vk::DependencyInfo::default().memory_barriers(barrier.as_slice());
        // SAFETY: the contract.
        unsafe { self.device.cmd_pipeline_barrier2(self.buffer, &info) };
    }

    fn copy_buffer(&mut self, _: Token<'_>, copy: &BufferCopy) {
        let (from, to) = (copy.source.vk(), copy.destination.vk());
        let region = vk::BufferCopy {
            src_offset: copy.source_offset,
            dst_offset: copy.destination_offset,
            size: copy.size,
        };
        // SAFETY: the contract.
        unsafe { self.device.cmd_copy_buffer(self.buffer, from, to, &[region]) };
    }

    fn copy_to_image(
        &mut self,
        _: Token<'_>,
        source: BufferHandle,
        offset: u64,
        image: &ImageLevel,
    ) {
        let (from, to, region) = (source.vk(), image.range.image.vk(), [packed(image, offset)]);
        // SAFETY: the contract.
        unsafe {
            self.device.cmd_copy_buffer_to_image(
                self.buffer,
                from,
                to,
                DESTINATION_LAYOUT,
                &region,
            );
        }
    }

    fn copy_from_image(&mut self, _: Token<'_>, image: &ImageLevel, to: BufferHandle, offset: u64) {
        let (from, to, region) = (image.range.image.vk(), to.vk(), [packed(image, offset)]);
        // SAFETY: the contract.
        unsafe {
            self.device.cmd_copy_image_to_buffer(self.buffer, from, SOURCE_LAYOUT, to, &region)
        };
    }

    fn blit(&mut self, _: Token<'_>, source: &ImageLevel, destination: &ImageLevel) {
        let corners = |Extent { width, height }| {
            [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: 1 }]
        };
        let region = vk::ImageBlit {
            src_subresource: layers(source),
            src_offsets: corners(source.extent),
            dst_subresource: layers(destination),
            dst_offsets: corners(destination.extent),
        };
        // SAFETY: the contract.
        unsafe {
            self.device.cmd_blit_image(
                self.buffer,
                source.range.image.vk(),
                SOURCE_LAYOUT,
                destination.range.image.vk(),
                DESTINATION_LAYOUT,
                &[region],
                vk::Filter::LINEAR,
            );
        }
    }

    fn reset_timestamps(&mut self, _: Token<'_>, timestamps: TimestampsHandle, count: u32) {
        // SAFETY: the contract.
        unsafe { self.device.cmd_reset_query_pool(self.buffer, timestamps.vk(), 0, count) };
    }

    fn write_timestamp(&mut self, _: Token<'_>, timestamps: TimestampsHandle, index: u32) {
        let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
        // SAFETY: the contract.
        unsafe { self.device.cmd_write_timestamp2(self.buffer, stage, timestamps.vk(), index) };
    }

    fn begin_pass(&mut self, _: Token<'_>, pass: &PassDesc<'_>) {
        self.forget_state();
        let colors: ArrayVec<_, 4> = (pass.colors.iter().zip(pass.formats.colors()))
            .map(|(color, &format)| self.attachment(color, format))
            .collect();
        let depth = (pass.depth.zip(pass.formats.depth()))
            .map(|(depth, format)| self.attachment(&depth, format));
        let mut info = vk::RenderingInfo::default()
            .render_area(convert::extent(pass.extent).into())
            .layer_count(1)
            .color_attachments(&colors);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        if pass.secondaries {
            info = info.flags(vk::RenderingFlags::CONTENTS_SECONDARY_COMMAND_BUFFERS);
        }
        if let Some(debug) = &self.debug {
            let name = Label::new(pass.label);
            let label = vk::DebugUtilsLabelEXT::default().label_name(name.get());
            // SAFETY: the contract; `end_pass` ends the label.
            unsafe { debug.cmd_begin_debug_utils_label(self.buffer, &label) };
        }
        // SAFETY: the contract.
        unsafe { self.device.cmd_begin_rendering(self.buffer, &info) };
    }

    fn execute(&mut self, _: Token<'_>, secondaries: &[CommandsHandle]) {
        for batch in secondaries.chunks(BATCH) {
            let buffers: ArrayVec<_, BATCH> = batch.iter().map(|commands| commands.vk()).collect();
            // SAFETY: the contract.
            unsafe { self.device.cmd_execute_commands(self.buffer, &buffers) };
        }
    }

    fn end_pass(&mut self, _: Token<'_>) {
        // SAFETY: the contract; `begin_pass` began the label.
        unsafe {
            self.device.cmd_end_rendering(self.buffer);
            if let Some(debug) = &self.debug {
                debug.cmd_end_debug_utils_label(self.buffer);
            }
        }
    }

    fn set_viewport(&mut self, _: Token<'_>, area: Rect, scissor: Rect) {
        // The one place where y is flipped: a negative height puts clip space's y = 1 at the top.
        let viewport = vk::Viewport {
            x: area.x as f32,
            y: (area.y + area.extent.height) as f32,
            width: area.extent.width as f32,
            height: -(area.extent.height as f32),
            min_depth: 0.0,
            max_depth: 1.0,
        };
        let scissor = vk::Rect2D {
            offset: vk::Offset2D { x: scissor.x as i32, y: scissor.y as i32 },
            extent: convert::extent(scissor.extent),
        };
        // SAFETY: the contract.
        unsafe {
            self.device.cmd_set_viewport(self.buffer, 0, &[viewport]);
            self.device.cmd_set_scissor(self.buffer, 0, &[scissor]);
        }
    }

    fn set_faces(&mut self, _: Token<'_>, faces: Faces) {
        use vk::{CullModeFlags as Cull, FrontFace as Front};
        let cull = if faces.cull_back { Cull::BACK } else { Cull::NONE };
        let front = if faces.mirrored { Front::CLOCKWISE } else { Front::COUNTER_CLOCKWISE };
        // SAFETY: the contract.
        unsafe {
            self.device.cmd_set_cull_mode(self.buffer, cull);
            self.device.cmd_set_front_face(self.buffer, front);
        }
    }

    fn bind_pipeline(&mut self, _: Token<'_>, pipeline: PipelineHandle) {
        let streams_are_bound = self.pipeline.reads_streams;
        // SAFETY: the contract; a live handle points to a `Pipeline` that nothing changes.
        unsafe {
            self.pipeline = *Pipeline::pointer(pipeline);
            self.device.cmd_bind_pipeline(self.buffer, GRAPHICS, self.pipeline.raw);
        }
        if self.pipeline.reads_streams && !streams_are_bound {
            self.bind_streams();
        }
    }

    fn bind_group(&mut self, _: Token<'_>, index: u32, group: BindGroupHandle) {
        let (layout, sets) = (self.pipeline.layout, [group.vk()]);
        // SAFETY: the contract.
        unsafe {
            self.device.cmd_bind_descriptor_sets(self.buffer, GRAPHICS, layout, index, &sets, &[]);
        }
    }

    fn push_constants(&mut self, _: Token<'_>, bytes: &[u8]) {
        let layout = self.pipeline.layout;
        // SAFETY: the contract.
        unsafe { self.device.cmd_push_constants(self.buffer, layout, SHADER_STAGES, 0, bytes) };
    }

    fn bind_geometry(&mut self, _: Token<'_>, buffer: BufferHandle, streams: &[VertexStream]) {
        // SAFETY: the contract.
        unsafe {
            self.device.cmd_bind_index_buffer(self.buffer, buffer.vk(), 0, vk::IndexType::UINT32)
        };
        self.streams.set(buffer.vk(), streams);
        if self.pipeline.reads_streams {
            self.bind_streams();
        }
    }

    fn draw(&mut self, _: Token<'_>, vertices: Range<u32>) {
        // SAFETY: the contract.
        unsafe { self.device.cmd_draw(self.buffer, vertices.len() as u32, 1, vertices.start, 0) };
    }

    fn draw_indexed(&mut self, _: Token<'_>, draw: &DrawIndexed) {
        // SAFETY: the contract.
        unsafe {
            self.device.cmd_draw_indexed(
                self.buffer,
                draw.index_count,
                draw.instance_count,
                draw.first_index,
                draw.vertex_offset,
                draw.first_instance,
            );
        }
    }

    fn draw_indirect(&mut self, _: Token<'_>, buffer: BufferHandle, offset: u64, count: u32) {
        let (records, stride) = (buffer.vk(), size_of::<DrawIndexed>() as u32);
        // SAFETY: the contract.
        unsafe {
            self.device.cmd_draw_indexed_indirect(self.buffer, records, offset, count, stride)
        };
    }
}

fn clear_value(value: [f32; 4], format: Format) -> vk::ClearValue {
    if format.is_depth() {
        vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: value[0], stencil: 0 } }
    } else if format == Format::R32Uint {
        vk::ClearValue { color: vk::ClearColorValue { uint32: value.map(|number| number as u32) } }
    } else {
        vk::ClearValue { color: vk::ClearColorValue { float32: value } }
    }
}

fn layers(image: &ImageLevel) -> vk::ImageSubresourceLayers {
    let range = subresources(&image.range);
    vk::ImageSubresourceLayers {
        aspect_mask: range.aspect_mask,
        mip_level: range.base_mip_level,
        base_array_layer: range.base_array_layer,
        layer_count: range.layer_count,
    }
}

/// A whole level, tightly packed in a buffer from `offset`.
fn packed(image: &ImageLevel, offset: u64) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .buffer_offset(offset)
        .image_subresource(layers(image))
        .image_extent(convert::extent(image.extent).into())
}
