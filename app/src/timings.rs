//! The time of each stage of a command.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Stages may run side by side and many times, so their sum may be more than the total.
pub struct Timings {
    start: Instant,
    /// In the order in which they first ended.
    stages: Mutex<Vec<(&'static str, Duration)>>,
}

impl Timings {
    pub fn start() -> Self {
        Self { start: Instant::now(), stages: Mutex::default() }
    }

    /// Adds the time that `work` takes to `stage`.
    pub fn time<T>(&self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        let (time, mut stages) = (start.elapsed(), self.stages());
        match stages.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, sum)) => *sum += time,
            None => stages.push((stage, time)),
        }
        result
    }

    fn stages(&self) -> MutexGuard<'_, Vec<(&'static str, Duration)>> {
        self.stages.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = ("total", self.start.elapsed());
        self.stages().iter().chain([&total]).try_for_each(|(stage, time)| {
            writeln!(f, "{stage:<20} {:>8.1} ms", 1000.0 * time.as_secs_f64())
        })
    }
}
