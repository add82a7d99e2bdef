//! Keeps a model within the memory that the process can have.
//!
//! An allocation that fails ends a Rust program, and one that succeeds may still get it killed
//! when the pages are touched. So every large need is weighed first against what the system has
//! left, and that includes what a scene and a renderer will allocate after the load.

pub(super) mod cost;
mod headroom;

use super::error::fault;
use super::{LoadError, LoadErrorKind, Result};
use headroom::Headroom;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const MIB: u64 = 1 << 20;

/// A model that needs no more is not worth asking the system about.
const SMALL: u64 = 16 * MIB;

/// Left for what grows with no model: a driver compiling shaders, the stacks of threads, pictures.
const RESERVE: u64 = 192 * MIB;

/// What one load needs, in bytes.
pub(super) struct Budget {
    /// How many models divide the headroom.
    shares: u64,
    /// Measured when the model first needs more than [`SMALL`].
    headroom: OnceLock<Option<Headroom>>,
    /// The model itself.
    kept: AtomicU64,
    /// What is freed by the end of the load.
    temporary: AtomicU64,
    /// Placing and drawing the model, which can use what the load has freed.
    later: AtomicU64,
    /// Every check repeats it, even if scratch memory has been freed since.
    refusal: OnceLock<LoadError>,
}

/// Memory that a decoder is using.
#[must_use]
pub(super) struct Scratch<'a>(&'a Budget, u64);

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        self.0.temporary.fetch_sub(self.1, Relaxed);
    }
}

impl Budget {
    pub(super) fn new(shares: usize) -> Self {
        let [kept, temporary, later] = [0; 3].map(AtomicU64::new);
        let (shares, headroom, refusal) = (shares.max(1) as u64, OnceLock::new(), OnceLock::new());
        Self { shares, headroom, kept, temporary, later, refusal }
    }

    /// For memory that the model will hold.
    pub(super) fn keep(&self, bytes: u64) -> Result<()> {
        self.add(&self.kept, bytes)
    }

    /// For memory that is held until the load ends.
    pub(super) fn hold(&self, bytes: u64) -> Result<()> {
        self.add(&self.temporary, bytes)
    }

    /// For memory that is held while the result lives.
    pub(super) fn scratch(&self, bytes: u64) -> Result<Scratch<'_>> {
        self.hold(bytes).map(|()| Scratch(self, bytes))
    }

    /// Sets what placing and drawing will take, and checks that this fits beside the `undecoded`
    /// bytes that the model is yet to keep.
    pub(super) fn foresee(&self, undecoded: u64, later: u64) -> Result<()> {
        self.later.store(later, Relaxed);
        self.check(self.need().saturating_add(undecoded))
    }

    /// How much more a decoder may allocate now.
    #[cfg(feature = "draco")]
    pub(super) fn room(&self) -> u64 {
        let used = self.kept.load(Relaxed).saturating_add(self.temporary.load(Relaxed));
        self.allowance().map_or(u64::MAX, |it| it.bytes.saturating_sub(used))
    }

    fn add(&self, sum: &AtomicU64, bytes: u64) -> Result<()> {
        // Above any machine's memory, and too low for a load's sums to overflow.
        sum.fetch_add(bytes.min(1 << 52), Relaxed);
        self.check(self.need())
    }

    fn need(&self) -> u64 {
        let passing = self.temporary.load(Relaxed).max(self.later.load(Relaxed));
        self.kept.load(Relaxed).saturating_add(passing)
    }

    fn allowance(&self) -> Option<Headroom> {
        let all = (*self.headroom.get_or_init(Headroom::measure))?;
        Some(Headroom {
            bytes: (all.bytes.saturating_sub(RESERVE) / self.shares).max(SMALL),
            ..all
        })
    }

    fn check(&self, need: u64) -> Result<()> {
        let allowance = (need > SMALL).then(|| self.allowance()).flatten();
        let Some(Headroom { bytes, bound }) = allowance.filter(|it| need > it.bytes) else {
            return self.refusal.get().cloned().map_or(Ok(()), Err);
        };
        let message = format_args!(
            "not enough memory: the model needs about {} MiB or more to load and draw, and {bound} \
             leaves it {} MiB",
            need.div_ceil(MIB),
            bytes / MIB
        );
        Err(self.refusal.get_or_init(|| fault(LoadErrorKind::OutOfMemory, message)).clone())
    }
}
