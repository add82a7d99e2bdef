//! Recording into one command buffer.
//!
//! Every call here rests on the same part of the contract: the buffer is in the right state for the
//! command, its arguments are live and in range, and `&mut self` keeps other threads from its pool.
//!
//! What is called for each draw is `#[inline]`, so that it joins the core's loop over packets.

use crate::attachments;
use crate::barriers::{self, DESTINATION_LAYOUT, SOURCE_LAYOUT};
use crate::convert::{self, Native, PassFormats, SHADER_STAGES, layers, packed};
use crate::device::{Device, Label};
use crate::error::failure;
use crate::fault::Fault;
use crate::pipelines::{Pipeline, Strides};
use arrayvec::ArrayVec;
use ash::{ext, vk};
use fire_core::backend::*;
use fire_core::{Extent, Rect};
use std::ops::Range;

/// Longer lists go to the driver in parts of this size, built on the stack.
const BATCH: usize = 16;

static_assertions::assert_eq_size!(DrawIndexed, vk::DrawIndexedIndirectCommand);

/// Records into one Vulkan command buffer.
// Each participant writes to its own recorder, so no two may share a pair of cache lines.
#[repr(align(128))]
pub struct CommandRecorder {
    /// A copy of the function table, which owns nothing and saves an indirection in each command.
    device: ash::Device,
    buffer: vk::CommandBuffer,
    pool: vk::CommandPool,
    bound: Bound,
    debug: Option<ext::debug_utils::Device>,
    fault: Option<Fault>,
}

/// What has been set since the pass or the command buffer began.
#[derive(Default)]
struct Bound {
    pipeline: Pipeline,
    cull_back: Option<bool>,
    mirrored: Option<bool>,
    /// The geometry's buffer, once for each stream. It is also the index buffer.
    buffers: [vk::Buffer; MAX_STREAMS],
    offsets: [u64; MAX_STREAMS],
    strides: [u64; MAX_STREAMS],
    stream_count: usize,
}

impl CommandRecorder {
    pub(crate) fn new(device: &Device, commands: CommandsHandle, pool: vk::CommandPool) -> Self {
        Self {
            device: device.raw.clone(),
            buffer: commands.vk(),
            pool,
            bound: Bound::default(),
            debug: device.debug.clone(),
            fault: device.fault,
        }
    }

    #[inline]
    fn bind_streams(&self) {
        let Bound { pipeline, buffers, offsets, strides, stream_count, .. } = &self.bound;
        let count = *stream_count;
        let (buffers, offsets, strides) = (&buffers[..count], &offsets[..count], &strides[..count]);
        match pipeline.strides {
            // SAFETY: the contract; the bound pipeline has dynamic strides.
            Strides::Dynamic if count > 0 => unsafe {
                let strides = Some(strides);
                self.device.cmd_bind_vertex_buffers2(
                    self.buffer,
                    0,
                    buffers,
                    offsets,
                    None,
                    strides,
                );
            },
            // SAFETY: the contract.
            Strides::Fixed if count > 0 => unsafe {
                self.device.cmd_bind_vertex_buffers(self.buffer, 0, buffers, offsets);
            },
            _ => {}
        }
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
        self.bound = Bound::default();
        let formats = pass.map(PassFormats::new);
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
        unsafe { self.device.end_command_buffer(self.buffer) }.map_err(failure)
    }

    fn transition(&mut self, _: Token<'_>, transitions: &[Transition]) {
        for batch in transitions.chunks(BATCH) {
            let mut images: ArrayVec<_, BATCH> = batch.iter().map(barriers::image).collect();
            if self.fault == Some(Fault::SkipBarriers) {
                images = images.into_iter().map(barriers::unordered).collect();
            }
            let info = vk::DependencyInfo::default().image_memory_barriers(&images);
            // SAFETY: the contract.
            unsafe { self.device.cmd_pipeline_barrier2(self.buffer, &info) };
        }
    }

    fn buffer_barrier(&mut self, _: Token<'_>, barrier: BufferBarrier) {
        let barrier = [barriers::buffers(barrier)];
        let info = vk::DependencyInfo::default().memory_barriers(&barrier);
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

    fn fill_buffer(&mut self, _: Token<'_>, buffer: BufferHandle, range: Range<u64>, value: u32) {
        let (offset, size) = (range.start, range.end - range.start);
        // SAFETY: the contract.
        unsafe { self.device.cmd_fill_buffer(self.buffer, buffer.vk(), offset, size, value) };
    }

    fn copy_to_image(
        &mut self,
        _: Token<'_>,
        source: BufferHandle,
        offset: u64,
        image: &ImageLevel,
    ) {
        let (from, to) = (source.vk(), image.range.image.vk());
        let region = [packed(image, image.extent.into(), offset)];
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

    fn copy_from_image(
        &mut self,
        _: Token<'_>,
        image: &ImageLevel,
        area: Rect,
        to: BufferHandle,
        offset: u64,
    ) {
        let (from, to, region) = (image.range.image.vk(), to.vk(), [packed(image, area, offset)]);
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
        self.bound = Bound::default();
        let colors: ArrayVec<_, 4> = (pass.colors.iter().zip(pass.formats.colors()))
            .map(|(color, &format)| attachments::describe(color, format))
            .collect();
        let depth = (pass.depth.zip(pass.formats.depth()))
            .map(|(depth, format)| attachments::describe(&depth, format));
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
        // SAFETY: the contract.
        unsafe {
            self.device.cmd_set_viewport(self.buffer, 0, &[viewport]);
            self.device.cmd_set_scissor(self.buffer, 0, &[convert::rect(scissor)]);
        }
    }

    #[inline]
    fn set_faces(&mut self, _: Token<'_>, faces: Faces) {
        use vk::{CullModeFlags as Cull, FrontFace as Front};
        if self.bound.cull_back.replace(faces.cull_back) != Some(faces.cull_back) {
            let cull = if faces.cull_back { Cull::BACK } else { Cull::NONE };
            // SAFETY: the contract.
            unsafe { self.device.cmd_set_cull_mode(self.buffer, cull) };
        }
        if self.bound.mirrored.replace(faces.mirrored) != Some(faces.mirrored) {
            let front = if faces.mirrored { Front::CLOCKWISE } else { Front::COUNTER_CLOCKWISE };
            // SAFETY: the contract.
            unsafe { self.device.cmd_set_front_face(self.buffer, front) };
        }
    }

    #[inline]
    fn bind_pipeline(&mut self, _: Token<'_>, pipeline: PipelineHandle) {
        // SAFETY: by the contract the handle is live, so it points to a `Pipeline` that nothing changes.
        let pipeline = unsafe { *Pipeline::pointer(pipeline) };
        // SAFETY: the contract.
        unsafe { self.device.cmd_bind_pipeline(self.buffer, pipeline.bind_point, pipeline.raw) };
        // A pipeline without dynamic strides makes Vulkan forget them, and forbids setting them.
        if std::mem::replace(&mut self.bound.pipeline, pipeline).strides != pipeline.strides {
            self.bind_streams();
        }
    }

    #[inline]
    fn bind_group(&mut self, _: Token<'_>, index: u32, group: BindGroupHandle) {
        let (Pipeline { bind_point, layout, .. }, sets) = (self.bound.pipeline, [group.vk()]);
        // SAFETY: the contract.
        unsafe {
            self.device.cmd_bind_descriptor_sets(
                self.buffer,
                bind_point,
                layout,
                index,
                &sets,
                &[],
            );
        }
    }

    #[inline]
    fn push_constants(&mut self, _: Token<'_>, bytes: &[u8]) {
        let layout = self.bound.pipeline.layout;
        // SAFETY: the contract.
        unsafe { self.device.cmd_push_constants(self.buffer, layout, SHADER_STAGES, 0, bytes) };
    }

    #[inline]
    fn bind_geometry(&mut self, _: Token<'_>, buffer: BufferHandle, streams: &[VertexStream]) {
        let (bound, buffer) = (&mut self.bound, buffer.vk());
        if bound.buffers[0] != buffer {
            bound.buffers = [buffer; MAX_STREAMS];
            // SAFETY: the contract.
            unsafe {
                self.device.cmd_bind_index_buffer(self.buffer, buffer, 0, vk::IndexType::UINT32)
            };
        }
        for (index, stream) in streams.iter().enumerate() {
            bound.offsets[index] = stream.offset.into();
            bound.strides[index] = stream.stride.into();
        }
        bound.stream_count = streams.len();
        self.bind_streams();
    }

    #[inline]
    fn draw(&mut self, _: Token<'_>, vertices: Range<u32>) {
        // SAFETY: the contract.
        unsafe { self.device.cmd_draw(self.buffer, vertices.len() as u32, 1, vertices.start, 0) };
    }

    fn draw_instances(&mut self, _: Token<'_>, vertices: u32, instances: u32) {
        // SAFETY: the contract.
        unsafe { self.device.cmd_draw(self.buffer, vertices, instances, 0, 0) };
    }

    fn draw_instances_indirect(&mut self, _: Token<'_>, buffer: BufferHandle) {
        let stride = size_of::<vk::DrawIndirectCommand>() as u32;
        // SAFETY: the contract. One draw from instance 0 needs no feature.
        unsafe { self.device.cmd_draw_indirect(self.buffer, buffer.vk(), 0, 1, stride) };
    }

    #[inline]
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

    #[inline]
    fn draw_indirect(&mut self, _: Token<'_>, buffer: BufferHandle, offset: u64, count: u32) {
        let (records, stride) = (buffer.vk(), size_of::<DrawIndexed>() as u32);
        // SAFETY: the contract.
        unsafe {
            self.device.cmd_draw_indexed_indirect(self.buffer, records, offset, count, stride)
        };
    }

    fn dispatch(&mut self, _: Token<'_>, [x, y, z]: [u32; 3]) {
        // SAFETY: the contract.
        unsafe { self.device.cmd_dispatch(self.buffer, x, y, z) };
    }

    fn dispatch_indirect(&mut self, _: Token<'_>, buffer: BufferHandle, offset: u64) {
        // SAFETY: the contract.
        unsafe { self.device.cmd_dispatch_indirect(self.buffer, buffer.vk(), offset) };
    }
}
