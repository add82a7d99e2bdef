//! Process-wide stamps, so that identity and age never depend on an address.

use std::sync::atomic::{AtomicU64, Ordering};

/// When something last changed. Later changes compare greater, across all collections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Revision(u64);

impl Revision {
    /// Older than every change.
    pub(crate) const NEVER: Self = Self(0);

    pub(crate) fn next() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self(LAST.fetch_add(1, Ordering::Relaxed) + 1)
    }
}
