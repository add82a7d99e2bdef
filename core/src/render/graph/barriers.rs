//! The barriers that a schedule needs: one before a pass only where it has a hazard.

use super::plan::Schedule;
use super::shape::{BufferAccess, BySubresource, ImageAccess, ImageUse, Shape};
use crate::backend::{BufferBarrier, ImageState, Stages};
use std::ops::Range;

#[derive(Debug, Default)]
pub(super) struct Barriers {
    /// One before each pass of the schedule, and one after the last.
    pub(super) batches: Vec<Batch>,
}

#[derive(Debug, Default)]
pub(super) struct Batch {
    pub(super) images: Vec<ImageBarrier>,
    pub(super) buffers: Option<BufferBarrier>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ImageBarrier {
    pub(super) image: usize,
    pub(super) levels: Range<u32>,
    pub(super) layers: Range<u32>,
    pub(super) from: ImageState,
    pub(super) to: ImageState,
}

/// One level and layer, and what has been done to it since its last barrier.
#[derive(Clone, Copy)]
struct ImageTrack {
    state: ImageState,
    read: bool,
    written: bool,
}

#[derive(Clone, Copy)]
struct BufferTrack {
    /// What last wrote it, and what has been ordered after that.
    writer: Stages,
    visible_to: Stages,
    /// What may have read it since.
    readers: Stages,
}

impl Barriers {
    pub(super) fn new(shape: &Shape, schedule: &Schedule) -> Self {
        let mut images = BySubresource::new(shape, |it| ImageTrack {
            state: it.first_state(),
            read: false,
            written: false,
        });
        let mut is_used = vec![false; shape.images.len()];
        // Earlier graphs ended with a barrier for their writes, but may still be reading any buffer.
        let start =
            BufferTrack { writer: Stages::NONE, visible_to: Stages::NONE, readers: Stages::DEVICE };
        let mut buffers = vec![start; shape.buffers.len()];
        let mut batches = Vec::new();
        for pass in schedule.passes.iter().map(|&index| &shape.passes[index]) {
            let mut batch = Batch::default();
            let accesses =
                pass.image_accesses.clone().filter(|&index| schedule.effects[index].is_some());
            for access in accesses.map(|index| &shape.image_accesses[index]) {
                // All layers start together, so that the passes that fill them need no barrier between.
                if !std::mem::replace(&mut is_used[access.image], true)
                    && !shape.images[access.image].starts_written()
                {
                    batch.move_image(
                        &mut images,
                        &shape.whole(access.image, access.kind),
                        access.kind.state(),
                        false,
                    );
                }
                batch.move_image(&mut images, access, access.kind.state(), access.kind.writes());
                for (.., track) in images.of(access) {
                    *(if access.kind.writes() { &mut track.written } else { &mut track.read }) =
                        true;
                }
            }
            let accesses = &shape.buffer_accesses[pass.buffer_accesses.clone()];
            for access in accesses {
                let BufferTrack { writer, .. } = buffers[access.buffer];
                let is_defined =
                    writer != Stages::NONE || shape.buffers[access.buffer].transient_size.is_none();
                assert!(
                    is_defined || access.writes,
                    "a pass reads {:?} first",
                    shape.buffers[access.buffer].label
                );
                batch.order_buffer(buffers[access.buffer], access.stages, access.writes);
            }
            accesses.iter().for_each(|access| buffers[access.buffer].note(access));
            batches.push(batch);
        }

        let mut last = Batch::default();
        for (index, image) in shape.images.iter().enumerate() {
            if let Some(after) = image.last_state() {
                last.move_image(&mut images, &shape.whole(index, ImageUse::Sampled), after, false);
            }
        }
        for (track, _) in
            buffers.into_iter().zip(&shape.buffers).filter(|(_, it)| it.transient_size.is_none())
        {
            last.order_buffer(track, Stages::DEVICE.with(Stages::HOST), false);
        }
        batches.push(last);
        Self { batches }
    }
}

impl BufferBarrier {
    /// One that does the work of both.
    pub(super) fn with(self, other: Self) -> Self {
        Self { from: self.from.with(other.from), to: self.to.with(other.to) }
    }
}

impl BufferTrack {
    fn note(&mut self, &BufferAccess { stages, writes, .. }: &BufferAccess) {
        *self = match writes {
            true => Self { writer: stages, visible_to: Stages::NONE, readers: Stages::NONE },
            false => Self {
                visible_to: self.visible_to.with(stages),
                readers: self.readers.with(stages),
                ..*self
            },
        };
    }
}

impl Batch {
    fn move_image(
        &mut self,
        tracks: &mut BySubresource<ImageTrack>,
        access: &ImageAccess,
        to: ImageState,
        writes: bool,
    ) {
        for (level, layer, track) in tracks.of(access) {
            if track.state != to || track.written || (writes && track.read) {
                let (levels, layers) = (level..level + 1, layer..layer + 1);
                self.push(ImageBarrier {
                    image: access.image,
                    levels,
                    layers,
                    from: track.state,
                    to,
                });
                *track = ImageTrack { state: to, read: false, written: false };
            }
        }
    }

    /// Joins it to the last, for as long as the two make a rectangle of levels and layers.
    fn push(&mut self, mut next: ImageBarrier) {
        while let Some(last) = self.images.pop_if(|last| {
            (last.image, last.from, last.to) == (next.image, next.from, next.to)
                && (last.levels == next.levels && last.layers.end == next.layers.start
                    || last.layers == next.layers && last.levels.end == next.levels.start)
        }) {
            (next.levels.start, next.layers.start) = (last.levels.start, last.layers.start);
        }
        self.images.push(next);
    }

    fn order_buffer(&mut self, track: BufferTrack, to: Stages, writes: bool) {
        let from = match writes {
            true => track.writer.with(track.readers),
            false if track.visible_to.contains(to) => Stages::NONE,
            false => track.writer,
        };
        if from != Stages::NONE {
            let barrier = BufferBarrier { from, to };
            self.buffers = Some(self.buffers.map_or(barrier, |it| it.with(barrier)));
        }
    }
}
