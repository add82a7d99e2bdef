//! Which nodes changed since any given revision, without the reader consuming anything.

use crate::revision::Revision;

/// Nodes are tracked in chunks of one machine word.
pub(crate) const CHUNK: usize = 64;

/// The last changes to one chunk of nodes.
///
/// Two are kept exactly, because the device's copy is two freezes old. A reader that is further
/// behind is told that the whole chunk changed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ChangeLog {
    revisions: [Revision; 3],
    masks: [u64; 2],
}

impl ChangeLog {
    #[inline]
    pub(crate) fn record(&mut self, revision: Revision, mask: u64) {
        self.revisions = [revision, self.revisions[0], self.revisions[1]];
        self.masks = [mask, self.masks[0]];
    }

    /// The same for a change that is logged in parts.
    #[inline]
    pub(crate) fn add(&mut self, revision: Revision, mask: u64) {
        if self.revisions[0] == revision {
            self.masks[0] |= mask;
        } else {
            self.record(revision, mask);
        }
    }

    /// A bit for at least each node that changed after `seen`.
    #[inline]
    pub(crate) fn since(&self, seen: Revision) -> u64 {
        match self.revisions {
            [newest, ..] if newest <= seen => 0,
            [_, second, _] if second <= seen => self.masks[0],
            [.., third] if third <= seen => self.masks[0] | self.masks[1],
            _ => u64::MAX,
        }
    }
}

/// The positions of the ones in `mask`, lowest first.
#[inline]
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize % CHUNK);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_gets_every_change_after_its_revision() {
        let mut log = ChangeLog::default();
        let [first, second, third] = [0b001, 0b010, 0b100].map(|mask| {
            let revision = Revision::next();
            log.record(revision, mask);
            revision
        });
        assert_eq!(log.since(third), 0);
        assert_eq!(log.since(second), 0b100);
        assert_eq!(log.since(first), 0b110);
        assert_eq!(log.since(Revision::NEVER), u64::MAX);
    }
}
