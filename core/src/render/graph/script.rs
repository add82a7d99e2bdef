//! A compiled graph: plain steps and handles, and how a command buffer records them.

use super::barriers::Batch;
use super::plan::Plan;
use super::shape::{ImageUse, Shape};
use crate::backend::*;
use crate::render::Error;
use crate::render::device::{
    self, DynRecorder, GroupState, PacketStates, PipelineState, RawPacket,
};
use crate::render::shader::Variant;
use arrayvec::ArrayVec;
use std::ops::Range;

pub(crate) type Constants = ArrayVec<u8, PUSH_CONSTANT_BYTES>;

/// Each graph fills it again, so a steady frame allocates nothing.
#[derive(Debug, Default)]
pub(crate) struct Script {
    pub(super) shape: Shape,
    /// The most recently used first. That one is this script's, once it is compiled.
    pub(super) plans: Vec<Plan>,
    pub(super) is_compiled: bool,
    /// By pass.
    pub(super) steps: Vec<Step>,
    pub(super) draws: Vec<DirectDraw>,
    pub(super) packet_lists: Vec<PacketList>,
    pub(super) pipeline_states: Vec<Option<PipelineState>>,
    pub(super) images: Vec<LinkedImage>,
    pub(super) buffers: Vec<LinkedBuffer>,
    /// By image access, for attachments. The swapchain image's is not known yet.
    pub(super) views: Vec<Option<ViewHandle>>,
    /// The inputs of all programs, one after the other.
    pub(super) resources: Vec<Resource>,
    pub(super) group_requests: Vec<GroupRequest>,
    /// By request.
    pub(super) groups: Vec<BindGroupHandle>,
    /// Empty, and kept for its capacity.
    pub(super) spare_images: Vec<Option<device::Image>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LinkedImage {
    /// `None` for an unused transient, and for the swapchain image.
    pub(super) handle: Option<ImageHandle>,
    pub(super) clear: [f32; 4],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LinkedBuffer {
    pub(super) handle: BufferHandle,
    pub(super) size: u64,
}

impl LinkedBuffer {
    /// Until the plan has given it memory.
    pub(super) fn unknown(size: u64) -> Self {
        Self { handle: BufferHandle::from_raw(0), size }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Resource {
    Image(usize),
    Buffer(usize),
    Sampler(SamplerDesc),
    Absent,
}

#[derive(Debug)]
pub(super) struct GroupRequest {
    pub(super) pass: usize,
    pub(super) first_resource: usize,
    pub(super) variant: &'static Variant,
}

/// What one pass does. Images, buffers and groups are indices into the script's tables.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "a box would allocate in every frame")]
pub(super) enum Step {
    Render(RenderStep),
    Dispatch {
        pipeline: PipelineHandle,
        group: u32,
        constants: Constants,
        workgroups: Workgroups,
    },
    /// Each is an image and a level.
    Blit {
        source: (usize, u32),
        destination: (usize, u32),
    },
    CopyToImage {
        buffer: usize,
        image: (usize, u32),
    },
    CopyToBuffer {
        image: usize,
        area: Rect,
        buffer: usize,
        offset: u64,
    },
    CopyBuffer {
        source: usize,
        destination: usize,
        size: u64,
    },
    Fill {
        buffer: usize,
        value: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Workgroups {
    Direct([u32; 3]),
    Indirect { buffer: usize, offset: u64 },
}

#[derive(Debug)]
pub(super) struct RenderStep {
    pub(super) extent: Extent,
    pub(super) formats: AttachmentFormats,
    pub(super) attachments: ArrayVec<AttachmentAccess, 5>,
    pub(super) draws: Draws,
}

/// Indices of image accesses.
#[derive(Clone, Copy, Debug)]
pub(super) struct AttachmentAccess {
    pub(super) access: usize,
    pub(super) resolve: Option<usize>,
}

#[derive(Debug)]
pub(super) enum Draws {
    Direct(Range<usize>),
    Packets { lists: Range<usize>, states: Range<usize>, indirect: usize },
}

/// One list of packets in a pass, and where and from which view it is drawn.
#[derive(Debug)]
pub(crate) struct PacketList {
    /// In [`PacketSource::lists`].
    pub(super) index: usize,
    pub(crate) viewport: Rect,
    pub(crate) constants: Constants,
}

#[derive(Debug)]
pub(super) struct DirectDraw {
    pub(super) pipeline: PipelineHandle,
    pub(super) group: u32,
    pub(super) constants: Constants,
    pub(super) geometry: Option<(usize, ArrayVec<VertexStream, MAX_STREAMS>)>,
    pub(super) scissor: Rect,
    pub(super) call: Call,
}

#[derive(Debug)]
pub(super) enum Call {
    Vertices(Range<u32>),
    Indexed(DrawIndexed),
    Indirect { buffer: usize, count: u32 },
}

/// The packets that a script's passes name by index, and the groups that those name.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PacketSource<'a> {
    pub(crate) lists: &'a [Vec<RawPacket>],
    pub(crate) groups: &'a [GroupState],
}

/// A pass of packets, with all that recording them reads.
#[derive(Debug)]
pub(crate) struct PacketPass<'a> {
    pub(crate) name: &'static str,
    pub(crate) extent: Extent,
    pub(crate) formats: &'a AttachmentFormats,
    lists: &'a [PacketList],
    packets: &'a [Vec<RawPacket>],
    /// Without the constants, which each list has for itself.
    pub(crate) states: PacketStates<'a>,
}

impl<'a> PacketPass<'a> {
    /// In the order of drawing.
    pub(crate) fn lists(
        &self,
    ) -> impl Iterator<Item = (&'a PacketList, &'a [RawPacket])> + use<'a> {
        let packets = self.packets;
        self.lists.iter().map(move |list| (list, &packets[list.index][..]))
    }
}

impl Script {
    /// Empties it, and keeps its plans.
    pub(crate) fn clear(&mut self) {
        self.is_compiled = false;
        self.shape.clear();
        self.steps.clear();
        self.draws.clear();
        self.packet_lists.clear();
        self.pipeline_states.clear();
        self.images.clear();
        self.buffers.clear();
        self.views.clear();
        self.resources.clear();
        self.group_requests.clear();
        self.groups.clear();
    }

    pub(super) fn plan(&self) -> Option<&Plan> {
        self.plans.first().filter(|_| self.is_compiled)
    }

    /// The name and step of each pass that runs.
    fn scheduled(&self) -> impl Iterator<Item = (&'static str, &Step)> + Clone {
        let passes = self.plan().map_or(&[][..], |plan| &plan.schedule.passes);
        passes.iter().map(|&pass| (self.shape.passes[pass].name, &self.steps[pass]))
    }

    /// The names of the passes that run shaders, in order. Each is followed by a timestamp.
    pub(crate) fn timed_passes(&self) -> impl Iterator<Item = &'static str> {
        self.scheduled().filter(|(_, step)| step.is_timed()).map(|(name, _)| name)
    }

    pub(crate) fn packet_passes<'a>(
        &'a self,
        source: PacketSource<'a>,
    ) -> impl Iterator<Item = PacketPass<'a>> + Clone {
        self.scheduled().filter_map(move |(name, step)| {
            let Step::Render(RenderStep { extent, formats, draws, .. }) = step else { return None };
            let Draws::Packets { lists, states, indirect } = draws else { return None };
            let states = PacketStates {
                groups: source.groups,
                pipelines: &self.pipeline_states[states.clone()],
                pass_groups: &self.groups,
                constants: &[],
                indirect: self.buffers[*indirect].handle,
            };
            let (lists, packets) = (&self.packet_lists[lists.clone()], source.lists);
            Some(PacketPass { name, extent: *extent, formats, lists, packets, states })
        })
    }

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
        for ((label, step), batch) in self.scheduled().zip(&mut batches) {
            self.record_barriers(recorder, batch, acquired);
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
        batches.for_each(|last| self.record_barriers(recorder, last, acquired));
        Ok(())
    }

    fn record_barriers(
        &self,
        recorder: &mut dyn DynRecorder,
        batch: &Batch,
        acquired: Option<&device::Image>,
    ) {
        const AT_ONCE: usize = 16;
        for barriers in batch.images.chunks(AT_ONCE) {
            let transitions = barriers.iter().map(|it| {
                let handle = self.images[it.image].handle.or(acquired.map(device::Image::handle));
                let (desc, handle) =
                    (self.shape.images[it.image].desc, handle.expect("an image was acquired"));
                desc.range(handle, it.levels.clone(), it.layers.clone()).transition(it.from, it.to)
            });
            recorder.transition(TOKEN, &transitions.collect::<ArrayVec<_, AT_ONCE>>());
        }
        batch.buffers.into_iter().for_each(|barrier| recorder.buffer_barrier(TOKEN, barrier));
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
                Call::Indexed(draw) => recorder.draw_indexed(TOKEN, draw),
                Call::Indirect { buffer, count } => {
                    recorder.draw_indirect(TOKEN, self.buffers[*buffer].handle, 0, *count)
                }
            }
            last = Some(draw);
        }
        recorder.end_pass(TOKEN);
    }

    fn bind_inputs(&self, recorder: &mut dyn DynRecorder, group: u32, constants: &[u8]) {
        recorder.bind_group(TOKEN, 0, self.groups[group as usize]);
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
            Step::Dispatch { pipeline, group, ref constants, workgroups } => {
                recorder.bind_pipeline(TOKEN, pipeline);
                self.bind_inputs(recorder, group, constants);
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
            Step::CopyToImage { buffer, image } => {
                recorder.copy_to_image(TOKEN, handle(buffer), 0, &level(image))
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

impl Step {
    fn is_timed(&self) -> bool {
        matches!(self, Self::Render(_) | Self::Dispatch { .. })
    }
}
