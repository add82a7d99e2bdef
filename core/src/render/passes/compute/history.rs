//! What one view keeps of the compute path between frames. No pixel depends on any of it.

use crate::DrawList;
use crate::backend::{BufferHandle, DeviceResult, Memory};
use crate::render::Error;
use crate::render::device::{Gpu, HostBuffer, Mirror, Owned};
use crate::render::gpu_scene::{Drawables, GpuScene};
use crate::render::graph::{Buffer, Graph};
use crate::render::programs::TriangleTally;
use crate::render::surfaces::FRAME_SLOTS;
use crate::revision::Revision;
use crate::scene::{Role, Selection};
use bytemuck::Zeroable;

#[derive(Default)]
pub(in crate::render) struct History {
    /// By frame slot, with the layers, chunks and revisions that they follow from, and when those changed.
    masks: [Mirror; FRAME_SLOTS],
    masks_of: (u32, usize, [Revision; 3]),
    masks_at: Revision,
    /// With its size.
    seen: Option<(Owned<BufferHandle>, u64)>,
    /// By frame slot.
    tallies: [Option<HostBuffer>; FRAME_SLOTS],
}

impl std::ops::Add for TriangleTally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let [a, b] = [self, other].map(bytemuck::cast::<_, [u64; size_of::<TriangleTally>() / 8]>);
        bytemuck::cast(std::array::from_fn::<_, { size_of::<TriangleTally>() / 8 }, _>(|at| {
            a[at] + b[at]
        }))
    }
}

impl History {
    /// A word for each chunk of what the camera may show, and then of what casts shadows.
    pub(super) fn masks<'g>(
        &mut self,
        graph: &mut Graph<'g>,
        (draws, scene): (&DrawList<'_>, &GpuScene),
        (layers, slot): (u32, usize),
        tables: &Drawables,
    ) -> Option<Buffer<'g>> {
        let (extents, appearances) = (&scene.extents, &draws.scene().appearances);
        let chunks = tables.computed.len();
        let revisions = [extents.masks_changed_at, appearances.reselected_at, tables.computed_at];
        if std::mem::replace(&mut self.masks_of, (layers, chunks, revisions)) != self.masks_of {
            self.masks_at = Revision::next();
        }
        let copy = &mut self.masks[slot];
        graph.create(|gpu, _| {
            if copy.advance(gpu, "the masks of nodes", 16 * chunks, self.masks_at)?.is_some() {
                let halves = copy.buffer.map::<u64>(gpu, 2 * chunks).chunks_mut(chunks.max(1));
                for (masks, role) in halves.zip([Role::Seen, Role::Casting]) {
                    for (chunk, (mask, computed)) in
                        masks.iter_mut().zip(&tables.computed).enumerate()
                    {
                        let drawn = extents.chunks.get(chunk).map_or(0, |it| it.drawn);
                        *mask = drawn
                            & computed
                            & appearances.selected(chunk, Selection { layers, role });
                    }
                }
            }
            Ok::<_, Error>(())
        })?;
        Some(graph.import_buffer("masks", &copy.buffer))
    }

    /// A word for each of so many chunks, in which culling notes what the camera saw.
    pub(super) fn seen<'g>(
        &mut self,
        graph: &mut Graph<'g>,
        chunks: Option<usize>,
    ) -> Option<Buffer<'g>> {
        const LABEL: &str = "what was seen";
        let size = chunks.map(|chunks| (8 * chunks as u64).next_power_of_two().max(256));
        self.seen.take_if(|(_, held)| Some(*held) != size);
        let (size, is_new) = (size?, self.seen.is_none());
        if is_new {
            self.seen =
                Some((graph.create(|gpu, _| gpu.buffer(LABEL, size, Memory::Device))?, size));
        }
        let mut seen = graph.import_shared_buffer(LABEL, *self.seen.as_ref()?.0, size);
        if is_new {
            graph.fill(&mut seen, 0);
        }
        Some(seen)
    }

    pub(in crate::render::passes) fn keep_tally<'g>(
        &mut self,
        graph: &mut Graph<'g>,
        tally: &Buffer<'g>,
        slot: usize,
    ) {
        let size = size_of::<TriangleTally>() as u64;
        if self.tallies[slot].is_none() {
            self.tallies[slot] = graph.create(|gpu, _| {
                let mut buffer = HostBuffer::cached();
                buffer.reserve(gpu, "tally", size)?;
                buffer.map(gpu, 1)[0] = TriangleTally::zeroed();
                DeviceResult::Ok(buffer)
            });
        }
        if let Some(buffer) = &self.tallies[slot] {
            let mut kept = graph.import_buffer("kept tally", buffer);
            graph.copy_buffer(tally, &mut kept, size);
        }
    }

    pub(in crate::render) fn has_tally(&self, slot: usize) -> bool {
        self.tallies[slot].is_some()
    }

    /// The counts of the slot's last frame, which must have finished.
    pub(in crate::render) fn tally(&self, gpu: &mut Gpu, slot: usize) -> Option<TriangleTally> {
        self.tallies[slot].as_ref().map(|buffer| buffer.map(gpu, 1)[0])
    }
}
