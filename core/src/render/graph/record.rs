//! From a script to the commands of a command buffer.

use super::barriers::Batch;
use super::plan::Plan;
use super::script::{
    AttachmentAccess, Cached, Call, DirectDraw, Draws, RenderStep, Script, Step, Workgroups,
};
use super::shape::ImageUse;
use crate::backend::*;
use crate::render::Error;
use crate::render::device::{self, DynRecorder};
use arrayvec::ArrayVec;

impl Script {
    /// Records a script that has no swapchain image and no packets.
    pub(crate) fn record(&self, recorder: &mut dyn DynRecorder) -> Result<(), Error> {
        self.record_frame(recorder, None, None, |_, _| unreachable!("only a frame has packets"))
    }

    /// Records every step. `record_packets` begins, fills and ends each pass of packets in turn.
    pub(crate) fn record_frame(
        &self,
        recorder: &mut dyn DynRecorder,
        acquired: Option<&device::Image>,
        timestamps: Option<TimestampsHandle>,
        mut record_packets: impl FnMut(&mut dyn DynRecorder, PassDesc<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let plan = self.plan().expect("only a compiled script is recorded");
        let (mut batches, mut timed) = (plan.barriers.batches.iter(), 0);
        let mut pending = None;
        for (&pass, batch) in plan.schedule.passes.iter().zip(&mut batches) {
            self.record_transitions(recorder, batch, acquired);
            // Those of skipped passes are joined, and go before the next pass that runs.
            pending = pending.into_iter().chain(batch.buffers).reduce(BufferBarrier::with);
            if self.is_skipped(pass) {
                continue;
            }
            pending.take().into_iter().for_each(|it| recorder.buffer_barrier(TOKEN, it));
            let (label, step) = (self.shape.passes[pass].name, &self.steps[pass]);
            match step {
                Step::Render(RenderStep { extent, formats, attachments, draws }) => {
                    let (mut colors, mut depth) = (ArrayVec::<_, 4>::new(), None);
                    for &access in attachments {
                        match self.attachment(plan, access, acquired) {
                            (attachment, true) => depth = Some(attachment),
                            (attachment, false) => colors.push(attachment),
                        }
                    }
                    let pass = PassDesc {
                        label,
                        extent: *extent,
                        formats,
                        colors: &colors,
                        depth,
                        secondaries: false,
                    };
                    match draws {
                        Draws::Direct(draws) => {
                            self.record_draws(recorder, &pass, &self.draws[draws.clone()])
                        }
                        Draws::Packets { .. } => record_packets(recorder, pass)?,
                    }
                }
                other => self.record_outside_pass(recorder, other),
            }
            if let Some(timestamps) = timestamps.filter(|_| step.is_timed()) {
                timed += 1;
                recorder.write_timestamp(TOKEN, timestamps, timed);
            }
        }
        for last in batches {
            self.record_transitions(recorder, last, acquired);
            let barrier = pending.into_iter().chain(last.buffers).reduce(BufferBarrier::with);
            barrier.into_iter().for_each(|it| recorder.buffer_barrier(TOKEN, it));
        }
        Ok(())
    }

    fn record_transitions(
        &self,
        recorder: &mut dyn DynRecorder,
        batch: &Batch,
        acquired: Option<&device::Image>,
    ) {
        const AT_ONCE: usize = 16;
        for barriers in batch.images.chunks(AT_ONCE) {
            let transitions = barriers.iter().filter_map(|it| {
                let from = match (self.images[it.image].cached, it.from) {
                    (Some(Cached::Unchanged), _) => return None,
                    (Some(Cached::New), ImageState::Sampled) => ImageState::Discarded,
                    (_, from) => from,
                };
                let handle = self.images[it.image].handle.or(acquired.map(device::Image::handle));
                let (desc, handle) =
                    (self.shape.images[it.image].desc, handle.expect("an image was acquired"));
                Some(
                    desc.range(handle, it.levels.clone(), it.layers.clone())
                        .transition(from, it.to),
                )
            });
            let transitions: ArrayVec<_, AT_ONCE> = transitions.collect();
            if !transitions.is_empty() {
                recorder.transition(TOKEN, &transitions);
            }
        }
    }

    /// The attachment, and whether it holds depth.
    fn attachment(
        &self,
        plan: &Plan,
        it: AttachmentAccess,
        acquired: Option<&device::Image>,
    ) -> (Attachment, bool) {
        let view = |access: usize| {
            self.views[access].or(acquired.map(device::Image::view)).expect("an image was acquired")
        };
        let (access, effects) = (&self.shape.image_accesses[it.access], &plan.schedule.effects);
        let effect = effects[it.access].expect("the pass runs");
        let load = match access.kind {
            ImageUse::CoveredAttachment => Load::Discard,
            _ if effect.finds_contents => Load::Keep,
            _ => Load::Clear(self.images[access.image].clear),
        };
        let resolve = it.resolve.filter(|&access| effects[access].is_some()).map(view);
        let attachment =
            Attachment { view: view(it.access), load, store: effect.is_read_later, resolve };
        (attachment, self.shape.images[access.image].desc.format.is_depth())
    }

    fn record_draws(
        &self,
        recorder: &mut dyn DynRecorder,
        pass: &PassDesc<'_>,
        draws: &[DirectDraw],
    ) {
        recorder.begin_pass(TOKEN, pass);
        recorder.set_faces(TOKEN, Faces::default());
        let mut last: Option<&DirectDraw> = None;
        for draw in draws {
            if let Call::Instances { vertices: 0, .. } | Call::Instances { instances: 0, .. } =
                draw.call
            {
                continue;
            }
            recorder.set_viewport(TOKEN, pass.extent.into(), draw.scissor);
            if last.is_none_or(|last| last.pipeline != draw.pipeline) {
                recorder.bind_pipeline(TOKEN, draw.pipeline);
            }
            if let Some((buffer, streams)) = &draw.geometry
                && last.is_none_or(|last| last.geometry != draw.geometry)
            {
                recorder.bind_geometry(TOKEN, self.buffers[*buffer].handle, streams);
            }
            self.bind_inputs(recorder, draw.group, &draw.constants);
            match &draw.call {
                Call::Vertices(vertices) => recorder.draw(TOKEN, vertices.clone()),
                Call::Instances { vertices, instances } => {
                    recorder.draw_instances(TOKEN, *vertices, *instances)
                }
                Call::IndirectInstances { buffer } => {
                    recorder.draw_instances_indirect(TOKEN, self.buffers[*buffer].handle)
                }
                Call::Indexed(draw) => recorder.draw_indexed(TOKEN, draw),
                Call::Indirect { buffer, records } => {
                    let offset = u64::from(records.start) * size_of::<DrawIndexed>() as u64;
                    recorder.draw_indirect(
                        TOKEN,
                        self.buffers[*buffer].handle,
                        offset,
                        records.len() as u32,
                    );
                }
            }
            last = Some(draw);
        }
        recorder.end_pass(TOKEN);
    }

    fn bind_inputs(&self, recorder: &mut dyn DynRecorder, group: u32, constants: &[u8]) {
        if !self.group_requests[group as usize].variant.layout.is_empty() {
            recorder.bind_group(TOKEN, 0, self.groups[group as usize]);
        }
        if !constants.is_empty() {
            recorder.push_constants(TOKEN, constants);
        }
    }

    fn record_outside_pass(&self, recorder: &mut dyn DynRecorder, step: &Step) {
        let handle = |buffer: usize| self.buffers[buffer].handle;
        let level = |(image, level): (usize, u32)| {
            let handle = self.images[image].handle.expect("no swapchain image is copied");
            self.shape.images[image].desc.level(handle, level)
        };
        match *step {
            Step::Render(_) => unreachable!("it is recorded inside a pass"),
            Step::Dispatch { workgroups: Workgroups::Direct(count), .. } if count.contains(&0) => {}
            Step::CopyBuffer { size: 0, .. } => {}
            Step::Dispatch { pipeline, group, others, ref constants, workgroups } => {
                recorder.bind_pipeline(TOKEN, pipeline);
                self.bind_inputs(recorder, group, constants);
                for (index, group) in (1..).zip(others) {
                    group.into_iter().for_each(|group| recorder.bind_group(TOKEN, index, group));
                }
                match workgroups {
                    Workgroups::Direct(count) => recorder.dispatch(TOKEN, count),
                    Workgroups::Indirect { buffer, offset } => {
                        recorder.dispatch_indirect(TOKEN, handle(buffer), offset)
                    }
                }
            }
            Step::Blit { source, destination } => {
                recorder.blit(TOKEN, &level(source), &level(destination))
            }
            Step::CopyToImage { buffer, image, ref layers } => {
                let mut part = level(image);
                part.range.layers = layers.clone();
                recorder.copy_to_image(TOKEN, handle(buffer), 0, &part)
            }
            Step::CopyToBuffer { image, area, buffer, offset } => {
                recorder.copy_from_image(TOKEN, &level((image, 0)), area, handle(buffer), offset);
            }
            Step::CopyBuffer { source, destination, size } => {
                let (source, destination) = (handle(source), handle(destination));
                let copy = BufferCopy {
                    source,
                    source_offset: 0,
                    destination,
                    destination_offset: 0,
                    size,
                };
                recorder.copy_buffer(TOKEN, &copy);
            }
            Step::Fill { buffer, value } => {
                recorder.fill_buffer(TOKEN, handle(buffer), 0..self.buffers[buffer].size, value)
            }
        }
    }
}
