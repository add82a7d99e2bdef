//! Bound state, and the draws that rely on it.

use super::{Origin, Run};
use crate::device::Use;
use crate::{CallKind, Draw, DrawRange, DrawState, Limit, Violation};
use arrayvec::ArrayVec;
use fire_core::backend::*;
use std::ops::Range;
use std::sync::Arc;

/// What every Vulkan device can bind.
const MAX_VERTEX_STREAMS: usize = 16;

#[derive(Default)]
pub(super) struct Bound {
    pipeline: Option<Arc<PipelineDesc>>,
    groups: [Option<BindGroupHandle>; MAX_BIND_GROUPS],
    push_constants: ArrayVec<u8, PUSH_CONSTANT_BYTES>,
    geometry: Option<BufferHandle>,
    streams: ArrayVec<VertexStream, MAX_VERTEX_STREAMS>,
    viewport: Option<(Rect, Rect)>,
    pub(super) faces: Option<Faces>,
    /// The last indices read, with the lowest and highest of them.
    index_span: Option<(Range<u64>, (u32, u32))>,
}

impl Run<'_> {
    pub(super) fn set_viewport(&mut self, area: Rect, scissor: Rect) {
        let size = self.pass.as_ref().map(|pass| pass.extent).unwrap_or_default();
        let inside = scissor.x.saturating_add(scissor.extent.width) <= size.width
            && scissor.y.saturating_add(scissor.extent.height) <= size.height;
        let unsuited = Violation::IncompatibleState(DrawState::Viewport);
        self.device.violations.check(inside && !area.extent.is_empty(), unsuited);
        self.bound.viewport = Some((area, scissor));
    }

    pub(super) fn bind_pipeline(&mut self, pipeline: PipelineHandle) {
        self.bound.pipeline = self.device.pipelines.get(&pipeline).cloned();
        self.bound.groups = Default::default();
        self.bound.push_constants.clear();
    }

    pub(super) fn bind_group(&mut self, index: u32, handle: BindGroupHandle) {
        if self.device.violations.limit((index as usize) < MAX_BIND_GROUPS, Limit::BindGroups)
            && let Some(pipeline) = self.needed(self.bound.pipeline.clone(), DrawState::Pipeline)
            && let Some(group) = self.device.groups.get(&handle)
        {
            let suits = group.desc.layout == pipeline.groups[index as usize];
            let unsuited = Violation::IncompatibleState(DrawState::Group(index));
            self.device.violations.check(suits, unsuited);
            self.bound.groups[index as usize] = Some(handle);
        }
    }

    pub(super) fn push_constants(&mut self, bytes: &[u8]) {
        self.needed(self.bound.pipeline.as_ref().map(|_| ()), DrawState::Pipeline);
        let rules = &mut self.device.violations;
        let words = !bytes.is_empty() && bytes.len().is_multiple_of(4);
        rules.require(words, CallKind::PushConstants, "push constants are whole words");
        if rules.limit(bytes.len() <= PUSH_CONSTANT_BYTES, Limit::PushConstants) {
            let held = &mut self.bound.push_constants;
            let (overwritten, added) = bytes.split_at(bytes.len().min(held.len()));
            held[..overwritten.len()].copy_from_slice(overwritten);
            held.extend(added.iter().copied());
        }
    }

    pub(super) fn bind_geometry(&mut self, buffer: BufferHandle, streams: &[VertexStream]) {
        let Some(size) = self.device.buffers.get(&buffer).map(|it| it.desc.size) else { return };
        let (rules, call) = (&mut self.device.violations, CallKind::BindGeometry);
        rules.limit(streams.len() <= MAX_VERTEX_STREAMS, Limit::VertexStreams);
        let inside = streams.iter().all(|stream| u64::from(stream.offset) < size);
        rules.check(inside, Violation::OutOfRange(buffer.into(), call));
        let aligned = streams.iter().all(|stream| (stream.offset | stream.stride) % 4 == 0);
        rules.require(aligned, call, "vertex attributes lie at multiples of 4");
        // As for a validation layer, a draw may read any of the buffer.
        self.access(buffer, (0, size), Use::Draw, call);
        self.bound.geometry = Some(buffer);
        self.bound.streams = streams.iter().copied().take(MAX_VERTEX_STREAMS).collect();
        self.bound.index_span = None;
    }

    pub(super) fn draw(&mut self, vertices: Range<u32>, origin: Origin) {
        let Some(pipeline) = self.check_state() else { return };
        if !pipeline.attributes.is_empty() && !vertices.is_empty() {
            let span = (vertices.start.into(), i64::from(vertices.end) - 1);
            self.check_vertices(&pipeline, span, CallKind::Draw);
        }
        self.note(DrawRange::Vertices(vertices), false, pipeline, origin);
    }

    pub(super) fn draw_indexed(&mut self, draw: &DrawIndexed, by: CallKind, origin: Origin) {
        let Some(pipeline) = self.check_state() else { return };
        let Some(buffer) = self.needed(self.bound.geometry, DrawState::Geometry) else { return };
        let start = 4 * u64::from(draw.first_index);
        let indices = start..start + 4 * u64::from(draw.index_count);
        if self.device.holds(buffer, &indices, by) && !indices.is_empty() {
            let (lowest, highest) = self.index_span(buffer, indices);
            let shifted = |index: u32| i64::from(index) + i64::from(draw.vertex_offset);
            self.check_vertices(&pipeline, (shifted(lowest), shifted(highest)), by);
        }
        self.note(DrawRange::Indexed(*draw), by == CallKind::DrawIndirect, pipeline, origin);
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
        if self.access(buffer, (offset, u64::from(count) * stride), Use::Draw, call) {
            for index in 0..u64::from(count) {
                let mut words = [0_u32; 5];
                let bytes = bytemuck::bytes_of_mut(&mut words);
                self.device.heap.buffers[&buffer].read_into(offset + index * stride, bytes);
                let [index_count, instance_count, first_index, vertex_offset, first_instance] =
                    words;
                let vertex_offset = vertex_offset.cast_signed();
                let draw = DrawIndexed {
                    index_count,
                    instance_count,
                    first_index,
                    vertex_offset,
                    first_instance,
                };
                self.draw_indexed(&draw, call, origin);
            }
        }
    }

    fn needed<T>(&mut self, value: Option<T>, state: DrawState) -> Option<T> {
        self.device.violations.check(value.is_some(), Violation::MissingState(state));
        value
    }

    /// Checks what every draw needs, and returns the pipeline.
    fn check_state(&mut self) -> Option<Arc<PipelineDesc>> {
        self.needed(self.bound.viewport, DrawState::Viewport);
        self.needed(self.bound.faces, DrawState::Faces);
        let pipeline = self.needed(self.bound.pipeline.clone(), DrawState::Pipeline)?;
        let suits = self.pass.as_ref().is_some_and(|pass| pass.formats == pipeline.formats);
        self.device.violations.check(suits, Violation::IncompatibleState(DrawState::Pipeline));
        for (index, _) in (0..).zip(pipeline.groups).filter(|(_, layout)| !layout.is_empty()) {
            let bound = self.bound.groups[index as usize];
            if let Some(group) = self.needed(bound, DrawState::Group(index)) {
                self.use_group(group);
            }
        }
        Some(pipeline)
    }

    fn use_group(&mut self, handle: BindGroupHandle) {
        let (pass, call) = (self.device.queue.passes_run, CallKind::BindGroup);
        let Some(group) = self.device.groups.get_mut(&handle) else { return };
        if std::mem::replace(&mut group.checked_in_pass, pass) == pass {
            return;
        }
        for binding in &Arc::clone(&group.desc).bindings {
            match binding {
                Binding::Buffer(buffer, range) => {
                    let size = range.end.saturating_sub(range.start);
                    self.access(*buffer, (range.start, size), Use::Draw, call);
                }
                Binding::Texture(view) => {
                    self.device.touch(*view);
                    if let Some(range) = self.device.views.get(view).cloned() {
                        self.device.use_image(&range, ImageState::Sampled, call);
                    }
                }
                Binding::Sampler(sampler) => self.device.touch(*sampler),
                _ => {}
            }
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

    fn check_vertices(&mut self, pipeline: &PipelineDesc, span: (i64, i64), by: CallKind) {
        let Some(buffer) = self.needed(self.bound.geometry, DrawState::Geometry) else { return };
        let (size, streams) = (self.device.buffers[&buffer].desc.size, &self.bound.streams);
        let enough = streams.len() >= pipeline.attributes.len();
        self.device.violations.check(enough, Violation::IncompatibleState(DrawState::Geometry));
        let (lowest, highest) = span;
        let inside = streams.iter().zip(pipeline.attributes).all(|(stream, format)| {
            let bytes = match format {
                VertexFormat::Float2 => 8,
                VertexFormat::Float3 => 12,
                _ => 16,
            };
            let last = i128::from(stream.offset) + i128::from(highest) * i128::from(stream.stride);
            lowest >= 0 && last + bytes <= size.into()
        });
        self.device.violations.check(inside, Violation::OutOfRange(buffer.into(), by));
    }

    fn note(&mut self, range: DrawRange, indirect: bool, pipeline: Arc<PipelineDesc>, at: Origin) {
        let (bound, groups) = (&self.bound, &self.device.groups);
        if let (Some(record), Some(pass), Some((viewport, scissor)), Some(faces)) =
            (&mut self.record, &self.pass, bound.viewport, bound.faces)
        {
            record.draws.push(Draw {
                range,
                indirect,
                pass: pass.label,
                command_buffer: at.buffer,
                thread: at.thread,
                pipeline,
                groups: bound.groups.map(|group| Some(Arc::clone(&groups.get(&group?)?.desc))),
                push_constants: bound.push_constants.to_vec(),
                geometry: bound.geometry,
                streams: bound.streams.to_vec(),
                faces,
                viewport,
                scissor,
            });
        }
    }
}
