//! Persistent threads that run numbered jobs borrowed from the caller's stack.
//!
//! A frame forks and joins several times within a millisecond. A general pool costs a wake-up and
//! an allocation for each job, and hands it to any core. Here a thread stays awake between the
//! forks of one frame, and job `k` goes to thread `k`, whose cache still holds that range from the
//! fork before. `docs/performance.md` has the measurement that justifies the one `unsafe` block.

#![allow(unsafe_code)]

use super::system::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, Ordering::*};
use super::system::thread::{self, JoinHandle, Thread};
use super::system::{FAN_OUT, Instant, OnceLock, spin_loop};
use std::sync::Arc;
use std::time::Duration;

/// How long a thread looks for the next fork before it sleeps.
const STAY_AWAKE: Duration = Duration::from_micros(200);

/// How long the caller waits for the last jobs before it starts to nap between looks.
const PATIENCE: Duration = Duration::from_millis(2);

/// Runs the job with this number. It must not unwind.
pub(super) type Task<'a> = &'a (dyn Fn(usize) + Sync);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Assignment {
    /// A thread that has finished takes jobs that others have not started.
    Stealing,
    /// Job `k` waits for thread `k`, counted round the threads.
    Pinned,
}

#[derive(Debug, Default)]
#[repr(align(128))]
struct OwnCacheLine<T>(T);

#[derive(Debug, Default)]
struct Shared {
    /// By [`Assignment`], a bit for each job that no thread has claimed.
    unclaimed: OwnCacheLine<[AtomicU64; 2]>,
    unfinished: OwnCacheLine<AtomicUsize>,
    /// Points to a [`Task`] while any job is unfinished.
    task: AtomicPtr<()>,
    /// Threads 1 and up. Thread 0 is whoever calls.
    helpers: OnceLock<Vec<Thread>>,
    busy: AtomicBool,
    stopping: AtomicBool,
}

#[derive(Debug)]
pub(super) struct Pool {
    shared: Arc<Shared>,
    helpers: Vec<JoinHandle<()>>,
}

impl Pool {
    /// Starts up to `threads - 1` helpers: as many as the system allows.
    pub(super) fn new(threads: usize) -> Self {
        let shared = Arc::new(Shared::default());
        let start = |index| {
            let shared = Arc::clone(&shared);
            let builder = thread::Builder::new().name(format!("fire worker {index}"));
            let started = builder.spawn(move || shared.serve(index));
            started.inspect_err(|error| log::warn!("cannot start a worker: {error}")).ok()
        };
        let helpers: Vec<_> = (1..threads).map_while(start).collect();
        shared.helpers.get_or_init(|| helpers.iter().map(|h| h.thread().clone()).collect());
        Self { shared, helpers }
    }

    pub(super) fn threads(&self) -> usize {
        1 + self.helpers.len()
    }

    /// Runs jobs `0..count`, from 2 to 64 of them, and returns when all have finished. Job 0 runs on
    /// the calling thread, and so do all while the pool serves another caller.
    pub(super) fn run(&self, count: usize, assignment: Assignment, task: Task<'_>) {
        let shared = &*self.shared;
        if shared.busy.swap(true, Acquire) {
            return (0..count).for_each(task);
        }
        // Were a task to unwind after all, its stack must not be freed under the other threads.
        let _abort = scopeguard::guard_on_unwind((), |()| std::process::abort());
        let jobs = u64::MAX >> (u64::BITS as usize - count) & !1;
        shared.task.store(std::ptr::from_ref(&task).cast_mut().cast(), Relaxed);
        shared.unfinished.0.store(count - 1, Relaxed);
        shared.unclaimed.0[assignment as usize].store(jobs, Release);
        shared.wake_followers(0, jobs);
        task(0);
        shared.work(0, shared.own_jobs(0));

        let start = Instant::now();
        while shared.unfinished.0.load(Acquire) != 0 {
            match start.elapsed() {
                waited if waited < STAY_AWAKE => spin_loop(),
                waited if waited < PATIENCE => thread::yield_now(),
                _ => thread::sleep(STAY_AWAKE / 4),
            }
        }
        shared.busy.store(false, Release);
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.stopping.store(true, Release);
        for helper in self.helpers.drain(..) {
            helper.thread().unpark();
            if helper.join().is_err() {
                log::error!("a worker ended by a panic");
            }
        }
    }
}

impl Shared {
    fn own_jobs(&self, thread: usize) -> u64 {
        let threads = 1 + self.helpers.wait().len();
        (thread..u64::BITS as usize).step_by(threads).fold(0, |jobs, job| jobs | 1 << job)
    }

    fn serve(&self, thread: usize) {
        let own = self.own_jobs(thread);
        let mut idle_since = None::<Instant>;
        while !self.stopping.load(Acquire) {
            let waiting = self.unclaimed.0.iter().fold(0, |jobs, mask| jobs | mask.load(Relaxed));
            if waiting & own != 0 {
                self.work(thread, own);
                idle_since = Some(Instant::now());
            } else if idle_since.is_some_and(|since| since.elapsed() < STAY_AWAKE) {
                spin_loop();
            } else {
                thread::park();
                idle_since = Some(Instant::now());
            }
        }
    }

    /// A pinned job's thread is always woken, since those that lead to it have lower jobs, which
    /// no one else takes. A job that can be stolen needs no such promise.
    fn wake_followers(&self, thread: usize, jobs: u64) {
        let followers = (1..).zip(self.helpers.wait()).skip(thread * FAN_OUT).take(FAN_OUT);
        for (_, helper) in followers.filter(|&(index, _): &(u32, _)| jobs >> index != 0) {
            helper.unpark();
        }
    }

    /// Runs a thread's own jobs, then any that can be stolen.
    fn work(&self, thread: usize, own: u64) {
        let [stealing, pinned] = &self.unclaimed.0;
        let next =
            || claim(pinned, own).or_else(|| claim(stealing, own)).or_else(|| claim(stealing, !0));
        while let Some(job) = next() {
            if job == thread {
                self.wake_followers(thread, stealing.load(Relaxed) | pinned.load(Relaxed));
            }
            // SAFETY: the claim read the mask that `run` published after it set `task`, so `task`
            // is that call's. It points into the call's stack frame, and the call does not end
            // until this job has been counted as finished below.
            let task = unsafe { *self.task.load(Relaxed).cast::<Task<'_>>() };
            task(job);
            self.unfinished.0.fetch_sub(1, Release);
        }
    }
}

/// Takes the lowest job among `wanted` that no other thread has.
fn claim(unclaimed: &AtomicU64, wanted: u64) -> Option<usize> {
    loop {
        let job = std::num::NonZero::new(unclaimed.load(Relaxed) & wanted)?.trailing_zeros();
        if unclaimed.fetch_and(!(1 << job), Acquire) >> job & 1 != 0 {
            return Some(job as usize);
        }
    }
}
