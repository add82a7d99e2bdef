//! A compiled graph: plain steps and handles.

use super::plan::Plan;
use super::shape::Shape;
use crate::backend::*;
use crate::render::device::{self, BatchState, PacketStates, PipelineState, RawPacket};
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
    /// The passes that this frame leaves out although its plan has them, in rising order.
    pub(super) skipped: Vec<usize>,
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
    pub(super) cached: Option<Cached>,
}

/// What one frame does with an image that holds results of earlier ones. It is no part of the
/// graph's shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cached {
    /// No submitted frame has had it yet.
    New,
    Updated,
    /// Every pass that writes it is skipped, so it needs no barriers.
    Unchanged,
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Resource {
    /// With the one level that is seen, if not all are.
    Image(usize, Option<u32>),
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
        /// The groups after the first.
        others: [Option<BindGroupHandle>; MAX_BIND_GROUPS - 1],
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
        layers: Range<u32>,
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
    Packets {
        lists: Range<usize>,
        states: Range<usize>,
        /// A buffer, and the record from which packets count.
        indirect: (usize, u32),
    },
}

/// One list of packets in a pass, and where and from which view it is drawn.
#[derive(Debug)]
pub(crate) struct PacketList {
    /// In [`PacketSource::lists`].
    pub(super) index: ListIndex,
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
    Instances { vertices: u32, instances: u32 },
    IndirectInstances { buffer: usize },
    Indexed(DrawIndexed),
    Indirect { buffer: usize, records: Range<u32> },
}

/// Which of a frame's views a list of packets is of, and which of that one's lists it is.
pub(crate) type ListIndex = (usize, usize);

/// What holds a frame's packets.
pub(crate) trait PacketLists: Sync + std::fmt::Debug {
    fn get(&self, index: ListIndex) -> &[RawPacket];
}

/// The packets that a script's passes name by index, and the groups that those name.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PacketSource<'a> {
    pub(crate) lists: &'a dyn PacketLists,
    pub(crate) groups: &'a [BatchState],
}

/// A pass of packets, with all that recording them reads.
#[derive(Debug)]
pub(crate) struct PacketPass<'a> {
    pub(crate) name: &'static str,
    pub(crate) extent: Extent,
    pub(crate) formats: &'a AttachmentFormats,
    lists: &'a [PacketList],
    packets: &'a dyn PacketLists,
    /// Without the constants, which each list has for itself.
    pub(crate) states: PacketStates<'a>,
}

impl<'a> PacketPass<'a> {
    /// In the order of drawing.
    pub(crate) fn lists(
        &self,
    ) -> impl Iterator<Item = (&'a PacketList, &'a [RawPacket])> + use<'a> {
        let packets = self.packets;
        self.lists.iter().map(move |list| (list, packets.get(list.index)))
    }
}

impl Script {
    /// Empties it, and keeps its plans.
    pub(crate) fn clear(&mut self) {
        self.is_compiled = false;
        self.shape.clear();
        self.steps.clear();
        self.skipped.clear();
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

    /// Empties it, and gives back the memory of its transients.
    pub(crate) fn forget_plans(&mut self) {
        self.clear();
        self.plans.clear();
    }

    pub(super) fn plan(&self) -> Option<&Plan> {
        self.plans.first().filter(|_| self.is_compiled)
    }

    /// The name and step of each pass that runs.
    pub(super) fn scheduled(&self) -> impl Iterator<Item = (&'static str, &Step)> + Clone {
        let passes = self.plan().map_or(&[][..], |plan| &plan.schedule.passes);
        let running = passes.iter().filter(|&&pass| !self.is_skipped(pass));
        running.map(|&pass| (self.shape.passes[pass].name, &self.steps[pass]))
    }

    pub(super) fn is_skipped(&self, pass: usize) -> bool {
        self.skipped.binary_search(&pass).is_ok()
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
                indirect: self.buffers[indirect.0].handle,
                first_record: indirect.1,
            };
            let (lists, packets) = (&self.packet_lists[lists.clone()], source.lists);
            Some(PacketPass { name, extent: *extent, formats, lists, packets, states })
        })
    }
}

impl Step {
    pub(super) fn is_timed(&self) -> bool {
        matches!(self, Self::Render(_) | Self::Dispatch { .. })
    }
}
