//! The threads that share a frame's work.

mod pool;

/// What the pool is built on. The loom model in `tests/stress/` builds the same file on its own.
mod system {
    pub(super) use std::hint::spin_loop;
    pub(super) use std::sync::{OnceLock, atomic};
    pub(super) use std::{thread, time::Instant};

    /// Each thread wakes this many others, so that no one makes all the system calls.
    pub(super) const FAN_OUT: usize = 4;
}

use arrayvec::ArrayVec;
use pool::{Assignment, Pool};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, PoisonError};

/// A cloneable handle to the persistent threads that share a frame's work.
///
/// Give the same handle to the [`DrawListArena`](crate::DrawListArena) and the renderer. The
/// calling thread always takes part, and idle workers use no CPU.
#[derive(Clone, Debug)]
pub struct Workers {
    pool: Arc<Pool>,
}

impl Workers {
    /// The most threads that one frame can use.
    pub const MAX_THREADS: usize = 64;

    /// Work is shared among `threads` threads, the caller's included: 1 starts none. The count is
    /// clamped to `1..=MAX_THREADS`, and is lower if the system refuses to start a thread.
    pub fn new(threads: usize) -> Self {
        Self { pool: Arc::new(Pool::new(threads.clamp(1, Self::MAX_THREADS))) }
    }

    /// How many threads share the work, the caller's included.
    pub fn threads(&self) -> usize {
        self.pool.threads()
    }

    /// How many jobs to cut `items` into so that each has at least `grain` of them.
    pub(crate) fn jobs_for(&self, items: usize, grain: usize) -> usize {
        (items / grain).clamp(1, self.threads())
    }

    /// The same for items whose cost is uneven: smaller jobs let threads that finish early help.
    pub(crate) fn uneven_jobs_for(&self, items: usize, grain: usize) -> usize {
        let most = if self.threads() == 1 { 1 } else { Self::MAX_THREADS.min(4 * self.threads()) };
        (items / grain).clamp(1, most)
    }

    /// Runs `work` on each of at most [`Self::MAX_THREADS`] jobs. All have ended when it returns
    /// or resumes the first panic.
    pub(crate) fn for_each<T: Send>(
        &self,
        jobs: impl IntoIterator<Item = T>,
        work: impl Fn(T) + Sync,
    ) {
        self.run(Assignment::Stealing, jobs, work);
    }

    /// Like [`Self::for_each`], but each job waits for a thread of its own while there are enough.
    pub(crate) fn for_each_pinned<T: Send>(
        &self,
        jobs: impl IntoIterator<Item = T>,
        work: impl Fn(T) + Sync,
    ) {
        self.run(Assignment::Pinned, jobs, work);
    }

    fn run<T: Send>(
        &self,
        assignment: Assignment,
        jobs: impl IntoIterator<Item = T>,
        work: impl Fn(T) + Sync,
    ) {
        let mut jobs = jobs.into_iter().peekable();
        let Some(first) = jobs.next() else { return };
        if jobs.peek().is_none() {
            return work(first);
        }
        // Each holds its job until that runs, and then the job's panic if it had one.
        let cells: ArrayVec<_, { Self::MAX_THREADS }> =
            std::iter::once(first).chain(jobs).map(|job| Mutex::new((Some(job), None))).collect();
        self.pool.run(cells.len(), assignment, &|index| {
            let (job, panic) = &mut *cells[index].lock().unwrap_or_else(PoisonError::into_inner);
            *panic = catch_unwind(AssertUnwindSafe(|| job.take().map(&work))).err();
        });
        if let Some(panic) = cells.into_iter().find_map(|cell| cell.into_inner().ok()?.1) {
            resume_unwind(panic);
        }
    }
}

impl Default for Workers {
    /// The process's shared workers: a thread per core, up to 16, started on first use.
    fn default() -> Self {
        static SHARED: std::sync::LazyLock<Workers> = std::sync::LazyLock::new(|| {
            Workers::new(
                std::thread::available_parallelism().map_or(1, |cores| cores.get().min(16)),
            )
        });
        SHARED.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::thread;

    #[test]
    fn every_job_runs_once_whatever_the_counts() {
        for threads in [1, 2, 7] {
            let workers = Workers::new(threads);
            for jobs in (0..=Workers::MAX_THREADS).cycle().take(200) {
                let mut runs = vec![0; jobs];
                workers.for_each(&mut runs, |runs| *runs += 1);
                workers.for_each_pinned(&mut runs, |runs| *runs += 1);
                assert_eq!(runs, vec![2; jobs]);
            }
        }
    }

    #[test]
    fn pinned_jobs_reach_threads_that_are_asleep() {
        let workers = Workers::new(23);
        for _ in 0..3 {
            let mut ids = [None; 23];
            workers.for_each_pinned(&mut ids, |id| *id = Some(thread::current().id()));
            assert_eq!(ids[0], Some(thread::current().id()));
            assert_eq!(HashSet::from(ids).len(), 23);
            thread::sleep(std::time::Duration::from_millis(5));
        }
    }

    #[test]
    fn a_panic_comes_after_all_jobs_and_only_once() {
        let (workers, ended) = (Workers::new(3), AtomicUsize::new(0));
        let run = |failing: usize| {
            catch_unwind(AssertUnwindSafe(|| {
                workers.for_each_pinned(0..6, |job| match job == failing {
                    true => resume_unwind(Box::new(job)),
                    false => _ = ended.fetch_add(1, Relaxed),
                });
            }))
        };
        for failing in [0, 4] {
            assert_eq!(run(failing).unwrap_err().downcast_ref(), Some(&failing));
            assert_eq!(ended.swap(0, Relaxed), 5);
        }
        assert!(run(usize::MAX).is_ok());
    }

    #[test]
    fn callers_on_several_threads_and_within_a_job_share_one_pool() {
        let (workers, total) = (Workers::new(3), AtomicUsize::new(0));
        let nested = |_| workers.for_each(0..4, |_| _ = total.fetch_add(1, Relaxed));
        thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| (0..100).for_each(|_| workers.for_each(0..5, nested)));
            }
        });
        assert_eq!(total.into_inner(), 3 * 100 * 5 * 4);
    }
}
