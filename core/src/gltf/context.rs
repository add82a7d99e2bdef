//! What every stage of one load shares: its budget, its warnings and its threads.

use super::error::fault;
use super::memory::Budget;
use super::memory::cost::Cost;
use super::{Limits, LoadErrorKind, Loader, Progress, Result};
use crate::backend::DeviceKind;
use crate::{Warning, WarningKind, Workers};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

pub(super) struct Context<'a> {
    loader: &'a Loader,
    pub(super) limits: Limits,
    pub(super) memory: Budget,
    spent: AtomicU64,
    warnings: Mutex<Vec<Warning>>,
    /// Started by the first stage that has more than one job.
    workers: OnceLock<Workers>,
}

impl<'a> Context<'a> {
    pub(super) fn new(loader: &'a Loader) -> Self {
        Self {
            loader,
            limits: loader.limits,
            memory: Budget::new(loader.memory_shares),
            spent: AtomicU64::new(0),
            warnings: Mutex::default(),
            workers: OnceLock::new(),
        }
    }

    pub(super) fn warn(&self, kind: WarningKind, place: impl Display, message: impl Display) {
        /// With the copies that a caller makes to report it.
        const BYTES: u64 = 1024;
        // Once over the budget, the load fails at its next check.
        if self.memory.keep(BYTES).is_err() {
            return;
        }
        let warning = Warning::new(kind, place, message);
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(warning);
    }

    /// In an order that does not depend on the threads.
    pub(super) fn take_warnings(&self) -> Vec<Warning> {
        let mut warnings =
            std::mem::take(&mut *self.warnings.lock().unwrap_or_else(PoisonError::into_inner));
        warnings.sort_unstable();
        warnings.dedup();
        warnings
    }

    pub(super) fn device(&self) -> DeviceKind {
        self.loader.device.unwrap_or(DeviceKind::Integrated)
    }

    /// Counts `count` things of `size` bytes, which the model keeps, against the limit on decoded
    /// bytes and against the memory that there is.
    pub(super) fn spend(&self, count: usize, size: usize) -> Result<()> {
        let bytes = (count as u64).saturating_mul(size as u64);
        self.count_decoded(bytes)?;
        self.memory.keep(bytes)
    }

    fn count_decoded(&self, bytes: u64) -> Result<()> {
        let before =
            self.spent.fetch_update(Relaxed, Relaxed, |sum| Some(sum.saturating_add(bytes)));
        let sum = before.unwrap_or(u64::MAX).saturating_add(bytes);
        within(sum, self.limits.decoded_bytes, "decoded bytes")
    }

    pub(super) fn admit_file(&self, bytes: u64) -> Result<()> {
        within(bytes, self.limits.file_bytes, "file bytes")?;
        self.count_decoded(bytes)?;
        self.memory.hold(bytes)
    }

    /// Refuses a model that cannot take `undecoded` more bytes and then be placed and drawn.
    pub(super) fn foresee(&self, undecoded: u64, cost: &Cost) -> Result<()> {
        // Where both fail, the limit is named, since no larger machine would get past it.
        self.memory.foresee(undecoded, cost.bytes()).or_else(|error| {
            within(undecoded, self.limits.decoded_bytes, "decoded bytes").and(Err(error))
        })
    }

    pub(super) fn admit_image(&self, width: u32, height: u32) -> Result<()> {
        within(width.max(height).into(), self.limits.image_size.into(), "image size")
    }

    pub(super) fn admit_items(&self, count: usize) -> Result<()> {
        within(count as u64, self.limits.items.into(), "items")
    }

    /// Room for `count` values, if both the budget and the system have it.
    pub(super) fn reserve<T>(&self, count: usize) -> Result<Vec<T>> {
        self.spend(count, size_of::<T>())?;
        allocate(count)
    }

    pub(super) fn collect<T>(&self, values: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
        let mut all = self.reserve(values.len())?;
        all.extend(values);
        Ok(all)
    }

    pub(super) fn filled<T: Clone>(&self, value: T, count: usize) -> Result<Vec<T>> {
        self.collect(std::iter::repeat_n(value, count))
    }

    /// Runs jobs `0..jobs` in parallel. Jobs start in order and none starts after a failure, so
    /// the error is always that of the first job that fails.
    pub(super) fn map<T: Send + Sync>(
        &self,
        jobs: usize,
        work: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        if jobs <= 1 {
            return (0..jobs).map(work).collect();
        }
        let workers = self.workers.get_or_init(|| {
            let cores = || std::thread::available_parallelism().map_or(1, |n| n.get().min(16));
            Workers::new(self.loader.threads.unwrap_or_else(cores))
        });
        let results: Vec<OnceLock<Result<T>>> = (0..jobs).map(|_| OnceLock::new()).collect();
        let (next, failed) = (AtomicUsize::new(0), AtomicBool::new(false));
        workers.for_each(0..workers.threads().min(jobs), |_| {
            while !failed.load(Relaxed) {
                let job = next.fetch_add(1, Relaxed);
                let Some(result) = results.get(job) else { break };
                if result.get_or_init(|| work(job)).is_err() {
                    failed.store(true, Relaxed);
                }
            }
        });
        results.into_iter().map_while(OnceLock::into_inner).collect()
    }

    /// [`Self::map`], telling the caller how far it has come.
    pub(super) fn map_with_progress<T: Send + Sync>(
        &self,
        total: usize,
        work: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let Some(report) = &self.loader.progress else { return self.map(total, work) };
        report(Progress { done: 0, total });
        let done = Mutex::new(0);
        self.map(total, |job| {
            let result = work(job)?;
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += 1;
            report(Progress { done: *done, total });
            Ok(result)
        })
    }
}

pub(super) fn allocate<T>(count: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(count).map_err(|_| {
        let bytes = count.saturating_mul(size_of::<T>());
        fault(LoadErrorKind::OutOfMemory, format_args!("there is no memory for {bytes} bytes"))
    })?;
    Ok(values)
}

/// `name` is that of the field of [`Limits`], in words.
pub(super) fn within(amount: u64, limit: u64, name: &str) -> Result<()> {
    if amount <= limit {
        return Ok(());
    }
    let message =
        format_args!("{amount} is over the limit on {name} of {limit}; raise it to load this");
    Err(fault(LoadErrorKind::Limit, message))
}

/// Runs another crate's decoder, which may panic on bytes that its authors never saw.
pub(super) fn guarded<T>(decoder: &str, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| {
        Err(fault(LoadErrorKind::InvalidData, format_args!("the {decoder} data is corrupt")))
    })
}
