//! The worker pool's own source, run by loom in each order and with each stale read that the memory
//! model allows, up to a number of preemptions.
//!
//! A job's data is in cells that loom watches, so a missing ordering fails as a race. A lost wake-up
//! leaves the caller spinning, which fails as too long an execution.

#[path = "../../../core/src/workers/pool.rs"]
#[allow(dead_code)]
mod pool;

/// Stands in for the module of this name in `core/src/workers.rs`.
mod system {
    pub use loom::hint::spin_loop;
    use std::cell::Cell;
    use std::time::Duration;

    /// So that three threads are enough for one to be woken by another.
    pub const FAN_OUT: usize = 1;

    pub mod atomic {
        use loom::sync::atomic;
        pub use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering};

        /// Loom lets a read-modify-write overwrite a store that it did not read, which the memory
        /// model forbids. It gets this right between two of them.
        #[derive(Debug, Default)]
        pub struct AtomicU64(atomic::AtomicU64);

        impl AtomicU64 {
            pub fn store(&self, value: u64, order: Ordering) {
                self.0.swap(value, order);
            }
        }

        impl std::ops::Deref for AtomicU64 {
            type Target = atomic::AtomicU64;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    }

    /// Loom's own `park` forgets an `unpark` when the thread yields in between, and std's does not.
    pub mod thread {
        use loom::sync::Notify;
        pub use loom::thread::yield_now;
        use std::cell::OnceCell;
        use std::sync::Arc;

        loom::thread_local!(static CURRENT: OnceCell<Thread> = OnceCell::new());

        #[derive(Clone, Debug)]
        pub struct Thread(Arc<Notify>);

        #[derive(Debug)]
        pub struct JoinHandle<T>(loom::thread::JoinHandle<T>, Thread);

        pub struct Builder;

        impl Thread {
            pub fn unpark(&self) {
                self.0.notify();
            }
        }

        impl<T> JoinHandle<T> {
            pub fn thread(&self) -> &Thread {
                &self.1
            }

            pub fn join(self) -> std::thread::Result<T> {
                self.0.join()
            }
        }

        impl Builder {
            pub fn new() -> Self {
                Self
            }

            pub fn name(self, _: String) -> Self {
                self
            }

            pub fn spawn(
                self,
                body: impl FnOnce() + Send + 'static,
            ) -> std::io::Result<JoinHandle<()>> {
                let thread = Thread(Arc::new(Notify::new()));
                let current = thread.clone();
                let handle = loom::thread::spawn(move || {
                    CURRENT.with(|cell| cell.set(current).unwrap());
                    body();
                });
                Ok(JoinHandle(handle, thread))
            }
        }

        pub fn park() {
            CURRENT.with(|cell| cell.get().unwrap().clone()).0.wait();
        }

        pub fn sleep(_: std::time::Duration) {
            yield_now();
        }
    }

    thread_local! {
        /// How many looks at a clock find that no time has passed. Later ones find that much has.
        pub static LOOKS: Cell<u32> = const { Cell::new(0) };
    }

    #[derive(Clone, Copy)]
    pub struct Instant;

    impl Instant {
        pub fn now() -> Self {
            Self
        }

        pub fn elapsed(&self) -> Duration {
            let looks = LOOKS.replace(LOOKS.get().saturating_sub(1));
            if looks > 0 { Duration::ZERO } else { Duration::MAX }
        }
    }

    /// It orders less than the real one: nothing at all, once the value is there.
    #[derive(Debug, Default)]
    pub struct OnceLock<T>(std::sync::OnceLock<T>, loom::sync::Mutex<()>, loom::sync::Condvar);

    impl<T> OnceLock<T> {
        pub fn get_or_init(&self, value: impl FnOnce() -> T) {
            let _lock = self.1.lock().unwrap();
            self.0.get_or_init(value);
            self.2.notify_all();
        }

        pub fn wait(&self) -> &T {
            if self.0.get().is_none() {
                let mut lock = self.1.lock().unwrap();
                while self.0.get().is_none() {
                    lock = self.2.wait(lock).unwrap();
                }
            }
            self.0.get().unwrap()
        }
    }
}

use loom::cell::Cell;
use pool::Assignment::{self, Pinned, Stealing};
use pool::Pool;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

struct Counter(Cell<usize>);

// SAFETY: loom runs one thread at a time, and fails any two accesses that nothing orders.
unsafe impl Sync for Counter {}

/// Forks and joins, with a task and data that die with this call.
fn fork(pool: &Pool, jobs: usize, assignment: Assignment) {
    let counters: Vec<_> = (0..jobs).map(|job| Counter(Cell::new(job))).collect();
    let count = |counter: &Counter| counter.0.set(counter.0.get() + 1);
    pool.run(jobs, assignment, &|job| count(&counters[job]));
    assert!(counters.iter().map(|counter| counter.0.get()).eq(1..=jobs));
}

fn explore(preemptions: usize, scenario: impl Fn() + Send + Sync + Copy + 'static) {
    // Threads that sleep at once, and threads that stay awake for a while.
    for looks in [0, 3] {
        let mut model = loom::model::Builder::new();
        // LOOM_MAX_PREEMPTIONS overrides it.
        model.preemption_bound.get_or_insert(preemptions);
        let executions = Arc::new(AtomicUsize::new(0));
        let counter = executions.clone();
        model.check(move || {
            counter.fetch_add(1, Relaxed);
            system::LOOKS.set(looks);
            scenario();
        });
        println!("{executions:?} executions");
    }
}

#[test]
fn forks_in_a_row_each_run_their_own_jobs_once() {
    for kinds in [[Stealing, Stealing], [Stealing, Pinned], [Pinned, Stealing], [Pinned, Pinned]] {
        explore(2, move || {
            let pool = Pool::new(2);
            fork(&pool, 3, kinds[0]);
            fork(&pool, 2, kinds[1]);
        });
    }
}

#[test]
fn a_thread_that_only_another_helper_wakes_is_never_forgotten() {
    for assignment in [Pinned, Stealing] {
        explore(1, move || fork(&Pool::new(3), 3, assignment));
    }
}

#[test]
fn two_callers_share_a_pool() {
    explore(1, || {
        let pool = Arc::new(Pool::new(2));
        let theirs = pool.clone();
        let other = loom::thread::spawn(move || fork(&theirs, 2, Pinned));
        fork(&pool, 2, Stealing);
        other.join().unwrap();
    });
}

#[test]
fn a_job_can_fork_again() {
    explore(3, || {
        let pool = Pool::new(2);
        pool.run(2, Pinned, &|_| fork(&pool, 2, Pinned));
    });
}
