//! The threads that share a frame's work.

use std::sync::Arc;

/// A cloneable handle to the persistent threads that share a frame's work.
///
/// Give the same handle to the [`DrawListArena`](crate::DrawListArena) and the renderer. The
/// calling thread always takes part, and idle workers use no CPU.
#[derive(Clone, Debug)]
pub struct Workers {
    pool: Option<Arc<rayon::ThreadPool>>,
}

impl Workers {
    /// The most threads that one frame can use.
    pub const MAX_THREADS: usize = 64;

    /// Work is shared among `threads` threads, the caller's included: 1 starts none. The count is
    /// clamped to `1..=MAX_THREADS`, and is lower if the system refuses to start a thread.
    pub fn new(threads: usize) -> Self {
        let helpers = threads.clamp(1, Self::MAX_THREADS) - 1;
        let build = || rayon::ThreadPoolBuilder::new().num_threads(helpers).build().ok();
        Self { pool: (helpers > 0).then(build).flatten().map(Arc::new) }
    }

    /// How many threads share the work, the caller's included.
    pub fn threads(&self) -> usize {
        1 + self.pool.as_ref().map_or(0, |pool| pool.current_num_threads())
    }

    /// How many jobs to cut `items` into so that each has at least `grain` of them.
    pub(crate) fn jobs_for(&self, items: usize, grain: usize) -> usize {
        (items / grain).clamp(1, self.threads())
    }

    /// Runs `work` on each of at most [`Self::MAX_THREADS`] jobs. All have ended when it returns
    /// or resumes the first panic.
    pub(crate) fn for_each<T: Send>(
        &self,
        jobs: impl IntoIterator<Item = T>,
        work: impl Fn(T) + Sync,
    ) {
        let mut jobs = jobs.into_iter().peekable();
        let Some(first) = jobs.next() else { return };
        match &self.pool {
            Some(pool) if jobs.peek().is_some() => pool.in_place_scope(|scope| {
                let work = &work;
                jobs.for_each(|job| scope.spawn(move |_| work(job)));
                work(first);
            }),
            _ => std::iter::once(first).chain(jobs).for_each(work),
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
