//! All that a recording participant gets: a span of packets, and the means to draw them.

use super::PassInput;
use crate::backend::TOKEN;
use crate::render::device::{Bound, DynRecorder, PacketStates, RawPacket};
use crate::render::graph::PacketList;
use std::marker::PhantomData;
use std::ops::Range;

/// Makes a lifetime invariant, so that it names one span and no other can pass for it.
type Brand<'span> = PhantomData<fn(&'span ()) -> &'span ()>;

/// One draw call. Only the [`Encoder`] that came with its [`Span`] can record it.
#[derive(Clone, Copy, Debug)]
pub struct Packet<'span> {
    raw: &'span RawPacket,
    list: &'span PacketList,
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
        self.runs().flat_map(|(list, run)| {
            run.iter().map(move |raw| Packet { raw, list, brand: PhantomData })
        })
    }

    /// Its share of each of the pass's lists.
    fn runs(&self) -> impl Iterator<Item = (&'span PacketList, &'span [RawPacket])> + use<'span> {
        let Range { start, end } = self.range;
        self.pass.0.lists().scan(0, move |passed: &mut usize, (list, packets)| {
            let clip = |at: usize| at.saturating_sub(*passed).min(packets.len());
            let share = &packets[clip(start)..clip(end)];
            *passed += packets.len();
            Some((list, share))
        })
    }
}

/// Records packets into one command buffer, binding only what changes between them.
///
/// It cannot submit, present, allocate or destroy, and cannot leave the call that it is lent to.
pub struct Encoder<'span> {
    recorder: &'span mut dyn DynRecorder,
    pass: &'span PassInput<'span>,
    /// The list of the last packet, and the pass's states with that list's constants.
    list: Option<&'span PacketList>,
    states: PacketStates<'span>,
    bound: Bound<'span>,
    brand: Brand<'span>,
}

impl<'span> Encoder<'span> {
    /// Starts a share of `pass` in a command buffer that is inside that pass.
    pub(super) fn open(
        recorder: &'span mut dyn DynRecorder,
        pass: &'span PassInput<'span>,
        participant: usize,
        range: Range<usize>,
    ) -> (Span<'span>, Self) {
        let span = Span { pass, participant, range, brand: PhantomData };
        let (states, bound) = (pass.0.states, Bound::default());
        (span, Self { recorder, pass, list: None, states, bound, brand: PhantomData })
    }

    /// Binds what the packet needs and draws it.
    #[inline]
    pub fn draw(&mut self, packet: Packet<'span>) {
        self.draw_run(packet.list, std::slice::from_ref(packet.raw));
    }

    /// Draws all of the span's packets, in a loop that was compiled for the backend's recorder.
    pub(super) fn draw_span(&mut self, span: &Span<'span>) {
        let runs = span.runs().filter(|(_, run)| !run.is_empty());
        runs.for_each(|(list, run)| self.draw_run(list, run));
    }

    #[inline]
    fn draw_run(&mut self, list: &'span PacketList, run: &[RawPacket]) {
        if !self.list.is_some_and(|last| std::ptr::eq(last, list)) {
            self.enter(list);
        }
        self.recorder.draw_packets(&self.states, &mut self.bound, run);
    }

    fn enter(&mut self, list: &'span PacketList) {
        if self.list.replace(list).is_none_or(|last| last.viewport != list.viewport) {
            self.recorder.set_viewport(TOKEN, list.viewport, list.viewport);
        }
        if self.states.constants != &list.constants[..] {
            self.states.constants = &list.constants;
            self.bound.push_constants(self.recorder, &list.constants);
        }
    }
}

impl std::fmt::Debug for Encoder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Encoder").field("pass", &self.pass.name()).finish_non_exhaustive()
    }
}
