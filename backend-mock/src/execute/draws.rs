//! Draws, and the state that only they rely on.

use super::{Origin, Run};
use crate::device::{Pipeline, Use, Work};
use crate::{CallKind, Draw, DrawRange, DrawState, Limit, Violation};
use arrayvec::ArrayVec;
use fire_core::Rect;
use fire_core::backend::*;
use std::ops::Range;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Bound {
    geometry: Option<BufferHandle>,
    streams: ArrayVec<VertexStream, MAX_STREAMS>,
    viewport: Option<(Rect, Rect)>,
    pub(super) faces: Option<Faces>,
    /// The last indices read, with the lowest and highest of them.
    index_span: Option<(Range<u64>, (u32, u32))>,
}

impl Run<'_> {
    pub(super) fn set_viewport(&mut self, area: Rect, scissor: Rect) {
        let size = self.pass.as_ref().map(|pass| pass.extent).unwrap_or_default();
        let unsuited = Violation::IncompatibleState(DrawState::Viewport);
        self.device.violations.check(scissor.fits(size) && !area.extent.is_empty(), unsuited);
        self.bound.viewport = Some((area, scissor));
    }

    pub(super) fn bind_geometry(&mut self, buffer: BufferHandle, streams: &[VertexStream]) {
        let Some(size) = self.device.buffers.get(&buffer).map(|it| it.desc.size) else { return };
        let (rules, call) = (&mut self.device.violations, CallKind::BindGeometry);
        rules.limit(streams.len() <= MAX_STREAMS, Limit::VertexStreams);
        let inside = streams.iter().all(|stream| u64::from(stream.offset) < size);
        rules.check(inside, Violation::OutOfRange(buffer.into(), call));
        let aligned = streams.iter().all(|stream| (stream.offset | stream.stride) % 4 == 0);
        rules.require(aligned, call, "vertex attributes lie at multiples of 4");
        // As for a validation layer, a draw may read any of the buffer.
        self.access(buffer, (0, size), Use::Read(Work::Draw), call);
        self.bound.geometry = Some(buffer);
        self.bound.streams = streams.iter().copied().take(MAX_STREAMS).collect();
        self.bound.index_span = None;
    }

    pub(super) fn draw(&mut self, vertices: Range<u32>, origin: Origin) {
        let Some(pipeline) = self.check_state() else { return };
        if !pipeline.vertex.attributes.is_empty()
            && let Some(buffer) = self.geometry(&pipeline)
            && !vertices.is_empty()
        {
            let span = (vertices.start.into(), i64::from(vertices.end) - 1);
            self.check_vertices(&pipeline, buffer, span, CallKind::Draw);
        }
        self.note(DrawRange::Vertices(vertices), false, pipeline, origin);
    }

    pub(super) fn draw_instances(
        &mut self,
        [vertices, instances]: [u32; 2],
        indirect: bool,
        origin: Origin,
    ) {
        let Some(pipeline) = self.check_state() else { return };
        let rule = "instances are made up by a shader that has no attributes";
        self.device.violations.require(pipeline.vertex.attributes.is_empty(), CallKind::Draw, rule);
        self.note(DrawRange::Instances { vertices, instances }, indirect, pipeline, origin);
    }

    pub(super) fn draw_instances_indirect(&mut self, buffer: BufferHandle, origin: Origin) {
        let size = size_of::<[u32; 4]>() as u64;
        if self.access(buffer, (0, size), Use::Read(Work::Draw), CallKind::DrawIndirect) {
            let mut counts = [0; 2];
            self.device.heap.buffers[&buffer].read_into(0, bytemuck::bytes_of_mut(&mut counts));
            self.draw_instances(counts, true, origin);
        }
    }

    pub(super) fn draw_indexed(&mut self, draw: &DrawIndexed, origin: Origin) {
        let Some(pipeline) = self.check_state() else { return };
        let Some(geometry) = self.geometry(&pipeline) else { return };
        self.check_indices(&pipeline, geometry, draw, CallKind::DrawIndexed);
        self.note(DrawRange::Indexed(*draw), false, pipeline, origin);
    }

    pub(super) fn draw_indirect(
        &mut self,
        buffer: BufferHandle,
        offset: u64,
        count: u32,
        origin: Origin,
    ) {
        let (call, stride) = (CallKind::DrawIndirect, size_of::<DrawIndexed>() as u64);
        let (most, rules) = (self.device.info.max_indirect_draws, &mut self.device.violations);
        rules.limit(count.max(1) <= most, Limit::IndirectDraws);
        rules.require(offset.is_multiple_of(4), call, "records start at a multiple of 4");
        let size = u64::from(count) * stride;
        if !self.access(buffer, (offset, size), Use::Read(Work::Draw), call) {
            return;
        }
        let Some(pipeline) = self.check_state() else { return };
        let Some(geometry) = self.geometry(&pipeline) else { return };
        for start in (offset..offset + size).step_by(stride as usize) {
            let mut words = [0_u32; 5];
            self.device.heap.buffers[&buffer].read_into(start, bytemuck::bytes_of_mut(&mut words));
            let [index_count, instance_count, first_index, vertex_offset, first_instance] = words;
            let vertex_offset = vertex_offset.cast_signed();
            let draw = DrawIndexed {
                index_count,
                instance_count,
                first_index,
                vertex_offset,
                first_instance,
            };
            if !self.device.buffers[&buffer].is_computed(&(start..start + stride)) {
                self.check_indices(&pipeline, geometry, &draw, call);
            }
            self.note(DrawRange::Indexed(draw), true, Arc::clone(&pipeline), origin);
        }
    }

    /// Checks what every draw needs, and returns the pipeline.
    fn check_state(&mut self) -> Option<Arc<PipelineDesc>> {
        self.needed(self.bound.viewport, DrawState::Viewport);
        self.needed(self.bound.faces, DrawState::Faces);
        let Pipeline::Graphics(pipeline) = self.use_bindings(Work::Draw)? else { return None };
        let suits = self.pass.as_ref().is_some_and(|pass| pass.formats == pipeline.formats);
        self.device.violations.check(suits, Violation::IncompatibleState(DrawState::Pipeline));
        Some(pipeline)
    }

    /// Checks the bound streams against the pipeline, and returns their buffer.
    fn geometry(&mut self, pipeline: &PipelineDesc) -> Option<BufferHandle> {
        let buffer = self.needed(self.bound.geometry, DrawState::Geometry)?;
        let (streams, fixed) = (&self.bound.streams, pipeline.strides.iter().flatten());
        let suits = streams.len() >= pipeline.vertex.attributes.len()
            && streams.iter().zip(fixed).all(|(stream, &stride)| stream.stride == stride);
        self.device.violations.check(suits, Violation::IncompatibleState(DrawState::Geometry));
        Some(buffer)
    }

    fn check_indices(
        &mut self,
        pipeline: &PipelineDesc,
        buffer: BufferHandle,
        draw: &DrawIndexed,
        by: CallKind,
    ) {
        let start = 4 * u64::from(draw.first_index);
        let indices = start..start + 4 * u64::from(draw.index_count);
        if self.device.holds(buffer, &indices, by)
            && !indices.is_empty()
            && !self.device.buffers[&buffer].is_computed(&indices)
        {
            let (lowest, highest) = self.index_span(buffer, indices);
            let shifted = |index: u32| i64::from(index) + i64::from(draw.vertex_offset);
            self.check_vertices(pipeline, buffer, (shifted(lowest), shifted(highest)), by);
        }
    }

    fn index_span(&mut self, buffer: BufferHandle, bytes: Range<u64>) -> (u32, u32) {
        if let Some((_, span)) = self.bound.index_span.as_ref().filter(|(last, _)| *last == bytes) {
            return *span;
        }
        let written = self.device.heap.buffers[&buffer].written(bytes.clone());
        let unwritten = (written.len() as u64) < bytes.end - bytes.start;
        let indices = written.as_chunks().0.iter().map(|index| u32::from_le_bytes(*index));
        let span = indices
            .chain(unwritten.then_some(u32::MAX))
            .fold((u32::MAX, 0), |(lowest, highest), it| (lowest.min(it), highest.max(it)));
        self.bound.index_span = Some((bytes, span));
        span
    }

    fn check_vertices(
        &mut self,
        pipeline: &PipelineDesc,
        buffer: BufferHandle,
        (lowest, highest): (i64, i64),
        by: CallKind,
    ) {
        let (size, streams) = (self.device.buffers[&buffer].desc.size, &self.bound.streams);
        let inside = streams.iter().zip(pipeline.vertex.attributes).all(|(stream, attribute)| {
            let bytes = 4 * i128::from(attribute.components);
            let last = i128::from(stream.offset) + i128::from(highest) * i128::from(stream.stride);
            lowest >= 0 && last + bytes <= size.into()
        });
        self.device.violations.check(inside, Violation::OutOfRange(buffer.into(), by));
    }

    fn note(&mut self, range: DrawRange, indirect: bool, pipeline: Arc<PipelineDesc>, at: Origin) {
        let (bound, groups) = (&self.bound, self.record.is_some().then(|| self.bound_groups()));
        if let (Some(record), Some(pass), Some((viewport, scissor)), Some(faces), Some(groups)) =
            (&mut self.record, &self.pass, bound.viewport, bound.faces, groups)
        {
            record.draws.push(Draw {
                range,
                indirect,
                pass: pass.label,
                command_buffer: at.buffer,
                thread: at.thread,
                pipeline,
                groups,
                push_constants: self.bindings.push_constants.to_vec(),
                geometry: bound.geometry,
                streams: bound.streams.to_vec(),
                faces,
                viewport,
                scissor,
            });
        }
    }
}
