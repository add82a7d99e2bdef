//! Which uses of a buffer's bytes the barriers so far have ordered.

use super::Serial;
use fire_core::backend::{BufferBarrier, Stages};
use std::ops::Range;

/// One kind of work that uses buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    Draw,
    Compute,
    Copy,
    Host,
}

impl Work {
    pub(super) const ALL: [Self; 4] = [Self::Draw, Self::Compute, Self::Copy, Self::Host];

    fn stage(self) -> Stages {
        match self {
            Self::Draw => Stages::DRAW,
            Self::Compute => Stages::COMPUTE,
            Self::Copy => Stages::COPY,
            Self::Host => Stages::HOST,
        }
    }

    fn all_of(stages: Stages) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |work| stages.contains(work.stage()))
    }
}

/// What a command does with a buffer's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Read(Work),
    /// It may read them too.
    Write(Work),
}

impl Use {
    pub(super) fn work(self) -> Work {
        let (Self::Read(work) | Self::Write(work)) = self;
        work
    }

    pub(super) fn writes(self) -> bool {
        matches!(self, Self::Write(_))
    }
}

#[derive(Debug)]
pub(super) struct Access {
    pub(super) range: Range<u64>,
    pub(super) kind: Use,
    pub(super) serial: Serial,
    /// The pass, dispatch or copy that made it.
    pub(super) step: u64,
    /// How many barriers came before it.
    pub(super) barriers: u64,
}

impl Access {
    /// Whether the two need a barrier between them.
    pub(super) fn conflicts_with(&self, later: &Self) -> bool {
        // No barrier can lie between the draws of a pass, which share a buffer through atomics.
        let shared = self.kind == later.kind && self.step == later.step;
        (self.kind.writes() || later.kind.writes()) && !shared && overlap(&self.range, &later.range)
    }
}

/// Barriers cover all buffers, so numbering them orders every access.
#[derive(Debug, Default)]
pub(crate) struct Barriers {
    pub(super) count: u64,
    /// By earlier and then later kind of work: the earlier work before this barrier is waited for.
    waited_for: [[u64; Work::ALL.len()]; Work::ALL.len()],
}

impl Barriers {
    pub(super) fn add(&mut self, BufferBarrier { from, to }: BufferBarrier) {
        self.count += 1;
        for (earlier, row) in Work::ALL.into_iter().zip(&mut self.waited_for) {
            // As in Vulkan, barriers chain: to wait for work is to wait for what that waits for.
            let reach = |work| if work == earlier { self.count } else { row[work as usize] };
            let reach = Work::all_of(from).map(reach).max().unwrap_or(0);
            Work::all_of(to).for_each(|later| row[later as usize] = row[later as usize].max(reach));
        }
    }

    /// The barrier that is missing between an access and work that starts now.
    pub(super) fn missing(&self, earlier: &Access, later: Work) -> Option<BufferBarrier> {
        let work = earlier.kind.work();
        let ordered = earlier.barriers < self.waited_for[work as usize][later as usize];
        (!ordered).then(|| BufferBarrier { from: work.stage(), to: later.stage() })
    }
}

pub(super) fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn copy_is_seen_by_draws(after: &[(Stages, Stages)]) -> bool {
        let kind = Use::Write(Work::Copy);
        let copy = Access { range: 0..4, kind, serial: 1, step: 1, barriers: 0 };
        let mut barriers = Barriers::default();
        after.iter().for_each(|&(from, to)| barriers.add(BufferBarrier { from, to }));
        barriers.missing(&copy, Work::Draw).is_none()
    }

    #[test]
    fn barriers_chain_only_in_order() {
        let (first, second) = ((Stages::COPY, Stages::COMPUTE), (Stages::COMPUTE, Stages::DRAW));
        assert!(copy_is_seen_by_draws(&[first, second]));
        assert!(!copy_is_seen_by_draws(&[second, first]));
        assert!(!copy_is_seen_by_draws(&[first]));
    }
}
