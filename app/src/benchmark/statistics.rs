//! Summaries of timings, and the comparison of a candidate with its controls.

use std::time::Duration;

/// One quantity, measured once in each frame.
#[derive(Default)]
pub struct Series(Vec<Duration>);

/// In milliseconds.
#[derive(Debug, Default, PartialEq)]
pub struct Summary {
    pub mean: f64,
    pub median: f64,
    pub p95: f64,
}

impl Series {
    pub fn push(&mut self, time: Duration) {
        self.0.push(time);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The longest, in milliseconds.
    pub fn worst(&self) -> f64 {
        self.0.iter().max().map_or(0.0, |time| time.as_secs_f64() * 1e3)
    }

    pub fn summary(&self) -> Summary {
        let mut times: Vec<f64> = self.0.iter().map(|time| time.as_nanos() as f64 / 1e6).collect();
        times.sort_by(f64::total_cmp);
        match times.len() {
            0 => Summary::default(),
            count => Summary {
                mean: times.iter().sum::<f64>() / count as f64,
                median: times[(count - 1) / 2].midpoint(times[count / 2]),
                p95: times[(95 * count).div_ceil(100) - 1],
            },
        }
    }
}

/// A control, a candidate and the control again, in milliseconds.
pub struct Bracket {
    pub a1: f64,
    pub x: f64,
    pub a2: f64,
}

impl Bracket {
    pub fn baseline(&self) -> f64 {
        self.a1.midpoint(self.a2)
    }

    /// Below 1 when the candidate is the faster.
    pub fn ratio(&self) -> f64 {
        self.x / self.baseline()
    }

    /// How much the machine varied between two runs of the same code.
    pub fn drift(&self) -> f64 {
        (self.a2 - self.a1).abs()
    }

    pub fn verdict(&self) -> &'static str {
        match self.x - self.baseline() {
            gap if gap.abs() <= self.drift() => "unresolved",
            gap if gap < 0.0 => "faster",
            _ => "slower",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(milliseconds: impl IntoIterator<Item = u64>) -> Summary {
        Series(milliseconds.into_iter().map(Duration::from_millis).collect()).summary()
    }

    #[test]
    fn a_summary_has_the_mean_the_median_and_the_nearest_rank() {
        assert_eq!(summary([7]), Summary { mean: 7.0, median: 7.0, p95: 7.0 });
        assert_eq!(summary([9, 1, 2]), Summary { mean: 4.0, median: 2.0, p95: 9.0 });
        assert_eq!(summary((1..=40).rev()), Summary { mean: 20.5, median: 20.5, p95: 38.0 });
    }

    #[test]
    fn a_candidate_within_the_drift_is_unresolved() {
        let verdict = |x| Bracket { a1: 11.0, x, a2: 9.0 }.verdict();
        let verdicts = [7.9, 8.0, 10.0, 12.0, 12.1].map(verdict);
        assert_eq!(verdicts, ["faster", "unresolved", "unresolved", "unresolved", "slower"]);
        assert_eq!(Bracket { a1: 11.0, x: 5.0, a2: 9.0 }.ratio(), 0.5);
    }
}
