//! The time of each stage of a command.

use std::fmt;
use std::time::{Duration, Instant};

pub struct Stopwatch {
    last: Instant,
    stages: Vec<(&'static str, Duration)>,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { last: Instant::now(), stages: Vec::new() }
    }

    /// Gives `stage` the time since the stage before ended.
    pub fn lap(&mut self, stage: &'static str) {
        let start = std::mem::replace(&mut self.last, Instant::now());
        self.stages.push((stage, self.last - start));
    }
}

impl fmt::Display for Stopwatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = ("total", self.stages.iter().map(|(_, time)| *time).sum());
        self.stages.iter().chain([&total]).try_for_each(|(stage, time)| {
            writeln!(f, "{stage:<20} {:>8.1} ms", 1000.0 * time.as_secs_f64())
        })
    }
}
