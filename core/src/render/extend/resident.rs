//! One renderer's memory for lasting resources, and how far each simulation has got.

use super::{LastingBuffer, ShaderData};
use crate::backend::BufferHandle;
use crate::id::{Identity, RawId, Tag, Watch};
use crate::render::device::{Gpu, HostBuffer, HostBuffers, Image, Owned, Uploader};
use crate::render::{Error, InputError, graph};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

#[derive(Default)]
pub(crate) struct Resident {
    entries: FxHashMap<Tag, State>,
    /// What the frame that began last does. It counts only once that frame is submitted.
    pending: Vec<(Tag, Change)>,
    pending_target: Option<RawId>,
}

pub(super) enum Memory {
    Buffer(Owned<BufferHandle>),
    Image(Image),
}

impl Memory {
    pub(super) fn buffer(&self) -> BufferHandle {
        let Self::Buffer(buffer) = self else { unreachable!("a name is of one kind") };
        **buffer
    }

    pub(super) fn image(&self) -> Image {
        let Self::Image(image) = self else { unreachable!("a name is of one kind") };
        image.clone()
    }
}

struct State {
    watch: Watch,
    memory: Memory,
    is_zeroed: bool,
    steps: u32,
    /// The view's time at the last step.
    time: f32,
    /// The targets that have shown the last step. When one of them draws again, a new frame of the
    /// application has begun.
    shown_by: Vec<RawId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Change {
    Zeroed,
    Stepped(f32),
    Shown,
}

/// One step of a simulation.
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    pub(super) delta_time: f32,
    /// How many came before it.
    pub(super) count: u32,
}

impl Resident {
    pub(crate) fn begin_frame(&mut self, target: RawId) {
        self.pending.clear();
        self.pending_target = Some(target);
    }

    pub(crate) fn note_submitted(&mut self) {
        for (tag, change) in self.pending.drain(..) {
            let Some(state) = self.entries.get_mut(&tag) else { continue };
            if let Change::Stepped(time) = change {
                (state.steps, state.time) = (state.steps.wrapping_add(1), time);
                state.shown_by.clear();
            }
            match change {
                Change::Zeroed => state.is_zeroed = true,
                _ => state.shown_by.extend(self.pending_target),
            }
        }
    }

    pub(crate) fn forget_dropped(&mut self) {
        self.entries.retain(|_, state| state.watch.is_alive());
    }

    pub(crate) fn forget_target(&mut self, target: RawId) {
        self.entries.values_mut().for_each(|state| state.shown_by.retain(|it| *it != target));
    }

    /// The resource's memory, which is made if this is its first use.
    pub(super) fn memory<E>(
        &mut self,
        identity: &Identity,
        create: impl FnOnce() -> Result<Memory, E>,
    ) -> Result<&Memory, E> {
        let state = match self.entries.entry(identity.tag) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(State {
                watch: identity.watch(),
                memory: create()?,
                is_zeroed: false,
                steps: 0,
                time: 0.0,
                shown_by: Vec::new(),
            }),
        };
        Ok(&state.memory)
    }

    /// Whether this frame must zero the resource now, which it is then taken to do.
    pub(super) fn take_zeroing(&mut self, tag: Tag) -> bool {
        let is_due = self.entries.get(&tag).is_some_and(|state| !state.is_zeroed)
            && !self.pending.contains(&(tag, Change::Zeroed));
        self.pending.extend(is_due.then_some((tag, Change::Zeroed)));
        is_due
    }

    /// The step that this frame must take now, if any, which it is then taken to do.
    pub(super) fn take_step(&mut self, tag: Tag, time: f32) -> Option<Step> {
        let state = self.entries.get(&tag)?;
        if self.pending.iter().any(|&(other, change)| other == tag && change != Change::Zeroed) {
            return None;
        }
        let is_due = state.shown_by.is_empty() || state.shown_by.contains(&self.pending_target?);
        self.pending.push((tag, if is_due { Change::Stepped(time) } else { Change::Shown }));
        let delta_time =
            if state.steps == 0 { 0.0 } else { (time - state.time).clamp(0.0, f32::MAX) };
        is_due.then_some(Step { delta_time, count: state.steps })
    }

    /// Waits for all that was submitted, and returns what the buffer then holds.
    pub(crate) fn read<T: ShaderData>(
        &self,
        gpu: &mut Gpu,
        (graphs, uploader): (&mut graph::Shared, &mut Uploader),
        buffer: &LastingBuffer<T>,
    ) -> Result<Vec<T>, Error> {
        let size = u64::from(buffer.len).saturating_mul(T::SIZE as u64);
        InputError::check_limit("a lasting buffer's size", size, gpu.info().max_storage_range)?;
        let bytes = match self.entries.get(&buffer.identity.tag) {
            Some(State { memory: Memory::Buffer(memory), is_zeroed: true, .. }) if size > 0 => {
                read_bytes(gpu, (graphs, uploader), **memory, size)?
            }
            _ => vec![0; size as usize],
        };
        Ok((0..buffer.len as usize).map(|at| T::read(&bytes[at * T::SIZE..])).collect())
    }
}

fn read_bytes(
    gpu: &mut Gpu,
    (graphs, uploader): (&mut graph::Shared, &mut Uploader),
    source: BufferHandle,
    size: u64,
) -> Result<Vec<u8>, Error> {
    let (mut copy, mut script) = (HostBuffer::cached(), graph::Script::default());
    copy.reserve_exactly(gpu, "readback", size)?;
    graphs.compile(gpu, &mut script, &mut HostBuffers::default(), |graph| {
        let source = graph.import_shared_buffer("a lasting buffer", source, size);
        let mut copy = graph.import_buffer("readback", &copy);
        graph.copy_buffer(&source, &mut copy, size);
    })?;
    let mut upload = uploader.begin();
    script.record(upload.recorder(gpu)?)?;
    upload.finish(gpu)?;
    gpu.wait_for_all()?;
    Ok(copy.map(gpu, size as usize).to_vec())
}
