//! All that a recording participant gets: a span of packets, and the means to draw them.

use super::input::{DrawState, Geometry, PassInput, SharedState};
use super::target::{Draw, RawPacket};
use crate::backend::*;
use std::marker::PhantomData;
use std::ops::Range;

/// Makes a lifetime invariant, so that it names one span and no other can pass for it.
type Brand<'span> = PhantomData<fn(&'span ()) -> &'span ()>;

/// One draw call. Only the [`Encoder`] that came with its [`Span`] can record it.
#[derive(Clone, Copy, Debug)]
pub struct Packet<'span> {
    raw: &'span RawPacket,
    brand: Brand<'span>,
}

/// One participant's contiguous share of one pass.
#[derive(Debug)]
pub struct Span<'span> {
    pass: &'span PassInput<'span>,
    participant: usize,
    range: Range<usize>,
    brand: Brand<'span>,
}

impl<'span> Span<'span> {
    /// The pass that it is a share of.
    pub fn pass(&self) -> &PassInput<'span> {
        self.pass
    }

    /// The participant's number. Participant 0 is the calling thread.
    pub fn participant(&self) -> usize {
        self.participant
    }

    /// Which of the pass's draw calls these are.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The draw calls, in order.
    pub fn packets(&self) -> impl Iterator<Item = Packet<'span>> + use<'span> {
        let Range { start, end } = self.range;
        let shares = self.pass.lists.iter().scan(0, move |passed: &mut usize, packets| {
            let clip = |at: usize| at.saturating_sub(*passed).min(packets.len());
            let share = &packets[clip(start)..clip(end)];
            *passed += packets.len();
            Some(share)
        });
        shares.flatten().map(|raw| Packet { raw, brand: PhantomData })
    }
}

/// What a command buffer has bound. Each starts knowing nothing.
#[derive(Default)]
struct Bound<'a> {
    /// The group and winding of the last draw, which settle everything below.
    last: Option<(u32, bool)>,
    shared: Option<u32>,
    pipeline: Option<PipelineHandle>,
    groups: [Option<BindGroupHandle>; MAX_BIND_GROUPS],
    geometry: Option<&'a Geometry>,
    faces: Option<Faces>,
}

/// Records packets into one command buffer, binding only what changes between them.
///
/// It cannot submit, present, allocate or destroy, and cannot leave the call that it is lent to.
pub struct Encoder<'span> {
    recorder: &'span mut dyn Recorder,
    pass: &'span PassInput<'span>,
    bound: Bound<'span>,
    brand: Brand<'span>,
}

impl<'span> Encoder<'span> {
    /// Starts a share of `pass` in a command buffer that is inside that pass.
    pub(super) fn open(
        recorder: &'span mut dyn Recorder,
        pass: &'span PassInput<'span>,
        participant: usize,
        range: Range<usize>,
    ) -> (Span<'span>, Self) {
        let area = Rect { x: 0, y: 0, extent: pass.extent() };
        recorder.set_viewport(TOKEN, area, area);
        let span = Span { pass, participant, range, brand: PhantomData };
        (span, Self { recorder, pass, bound: Bound::default(), brand: PhantomData })
    }

    /// Binds what the packet needs and draws it.
    #[inline]
    pub fn draw(&mut self, packet: Packet<'span>) {
        let &RawPacket { group, mirrored, ref draw } = packet.raw;
        if self.bound.last != Some((group, mirrored)) {
            let Some(state) = &self.pass.states[group as usize] else { return };
            self.bind(state, mirrored);
            self.bound.last = Some((group, mirrored));
        }
        match *draw {
            Draw::Indexed(ref draw) => self.recorder.draw_indexed(TOKEN, draw),
            Draw::Indirect { first, count } => {
                let offset = u64::from(first) * size_of::<DrawIndexed>() as u64;
                self.recorder.draw_indirect(TOKEN, self.pass.indirect, offset, count);
            }
        }
    }

    fn bind(&mut self, state: &DrawState, mirrored: bool) {
        if self.bound.shared.replace(state.shared) != Some(state.shared) {
            self.bind_shared(&self.pass.shared[state.shared as usize]);
        }
        self.bind_group(MAX_BIND_GROUPS - 1, state.material);
        let faces = Faces { cull_back: state.cull_back, mirrored };
        if self.bound.faces.replace(faces) != Some(faces) {
            self.recorder.set_faces(TOKEN, faces);
        }
    }

    fn bind_shared(&mut self, state: &'span SharedState) {
        if self.bound.pipeline.replace(state.pipeline) != Some(state.pipeline) {
            self.recorder.bind_pipeline(TOKEN, state.pipeline);
            self.bound.groups = Default::default();
            if !self.pass.pass.constants.is_empty() {
                self.recorder.push_constants(TOKEN, &self.pass.pass.constants);
            }
        }
        for (index, group) in state.groups.into_iter().enumerate() {
            self.bind_group(index, group);
        }
        if self.bound.geometry.replace(&state.geometry) != Some(&state.geometry) {
            self.recorder.bind_geometry(TOKEN, state.geometry.buffer, &state.geometry.streams);
        }
    }

    #[inline]
    fn bind_group(&mut self, index: usize, wanted: Option<BindGroupHandle>) {
        if let Some(group) = wanted.filter(|_| self.bound.groups[index] != wanted) {
            self.recorder.bind_group(TOKEN, index as u32, group);
            self.bound.groups[index] = wanted;
        }
    }
}

impl std::fmt::Debug for Encoder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Encoder").field("pass", &self.pass.name()).finish_non_exhaustive()
    }
}
