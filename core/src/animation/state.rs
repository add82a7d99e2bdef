//! One playing motion: its time, and its weight in its layer.

use super::Motion;
use super::event::Sweep;
use super::motion::Blend;
use super::sampler::Sampler;
use std::time::Duration;

/// What happens at either end of a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Playback {
    /// It goes on from the other end.
    #[default]
    Loop,
    /// It stops there.
    Clamp,
}

/// How a state comes and goes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fade {
    /// It comes in over real time, and then replaces all earlier states.
    Lasting { length: Duration, elapsed: Duration },
    /// It comes and goes within the clip's own time, and replaces only earlier one-shots.
    /// `is_backwards` is settled when it first moves.
    OneShot { rise: f64, fall: f64, is_backwards: Option<bool> },
}

#[derive(Clone, Debug)]
pub(super) struct State {
    pub(super) motion: Motion,
    pub(super) blend: Blend,
    pub(super) playback: Playback,
    /// From 0 to [`Motion::end`], both included.
    pub(super) time: f64,
    /// Whether time has not moved since it was set.
    is_fresh: bool,
    /// Whether the last update was its last.
    pub(super) is_over: bool,
    pub(super) fade: Fade,
    /// At least one for each clip of the motion, once it is bound.
    pub(super) samplers: Vec<Sampler>,
}

impl State {
    pub(super) fn new(motion: Motion, position: f32, fade: Fade, samplers: Vec<Sampler>) -> Self {
        let is_lasting = matches!(fade, Fade::Lasting { .. });
        let playback = if is_lasting { Playback::Loop } else { Playback::Clamp };
        let blend = motion.blend_at(position);
        Self { motion, blend, playback, time: 0.0, is_fresh: true, is_over: false, fade, samplers }
    }

    pub(super) fn is_one_shot(&self) -> bool {
        matches!(self.fade, Fade::OneShot { .. })
    }

    /// The time in clip number `clip`.
    #[inline]
    pub(super) fn seconds(&self, clip: usize) -> f32 {
        (self.time * self.motion.unit(clip)) as f32
    }

    pub(super) fn seek(&mut self, seconds: f32) {
        self.time = self.wrap(f64::from(seconds) / self.motion.unit(self.blend.leader())).0;
        self.is_fresh = true;
    }

    /// `time` within the motion, and the signed number of loop ends on the way there.
    #[inline]
    fn wrap(&self, time: f64) -> (f64, f64) {
        let end = self.motion.end();
        if (0.0..=end).contains(&time) {
            return (time, 0.0);
        }
        let wraps = self.playback == Playback::Loop && end > 0.0;
        let within = if wraps { time.rem_euclid(end) } else { time.clamp(0.0, end) };
        match within {
            _ if within.is_nan() => (0.0, 0.0),
            _ if wraps => (within, ((time - within) / end).round()),
            _ => (within, 0.0),
        }
    }

    /// [`Self::wrap`] for the time after playing `seconds` more, which may be negative.
    #[inline]
    pub(super) fn time_after(&self, seconds: f64) -> (f64, f64) {
        self.wrap(self.time + seconds * self.blend.rate)
    }

    /// A one-shot that starts backwards starts from its end.
    #[inline]
    pub(super) fn choose_direction(&mut self, speed: f64) {
        if let Fade::OneShot { is_backwards: chosen @ None, .. } = &mut self.fade
            && speed != 0.0
        {
            *chosen = Some(speed < 0.0);
            if speed < 0.0 && self.time == 0.0 {
                self.time = self.motion.end();
            }
        }
    }

    /// How far a one-shot is from its start at `time`.
    fn progress(&self, time: f64) -> f64 {
        match self.fade {
            Fade::OneShot { is_backwards: Some(true), .. } => self.motion.end() - time,
            _ => time,
        }
    }

    /// Its weight over the earlier states, `seconds` of real time from now.
    pub(super) fn weight_after(&self, seconds: f64, speed: f64) -> f32 {
        let ramp = |done: f64, length: f64| if done < length { done / length } else { 1.0 };
        (match self.fade {
            Fade::Lasting { length, elapsed } => {
                ramp(elapsed.as_secs_f64() + seconds, length.as_secs_f64())
            }
            Fade::OneShot { rise, fall, .. } => {
                let (time, end) = (self.time + seconds * speed, self.motion.end());
                let done = self.progress(time);
                let is_within = (0.0..=end).contains(&time);
                if is_within { ramp(done, rise).min(ramp(end - done, fall)) } else { 0.0 }
            }
        }) as f32
    }

    /// The seconds of real time until it has faded in.
    pub(super) fn seconds_to_fade_in(&self, speed: f64) -> f64 {
        match self.fade {
            Fade::Lasting { length, elapsed } => length.saturating_sub(elapsed).as_secs_f64(),
            Fade::OneShot { rise, is_backwards, .. } => {
                let left = rise - self.progress(self.time);
                let pace = if is_backwards == Some(true) { -speed } else { speed };
                match (left > 0.0, pace > 0.0) {
                    (false, _) => 0.0,
                    (true, true) => left / pace,
                    (true, false) => f64::INFINITY,
                }
            }
        }
    }

    /// Plays `seconds`, which may be negative, while `real` time passes. `None` if that is no way.
    #[inline]
    pub(super) fn advance(&mut self, seconds: f64, real: Duration) -> Option<Sweep> {
        if let Fade::Lasting { elapsed, .. } = &mut self.fade {
            *elapsed = elapsed.saturating_add(real);
        }
        if seconds == 0.0 {
            return None;
        }
        let (from, (to, wraps)) = (self.time, self.time_after(seconds));
        let (is_backwards, includes_start) = (seconds < 0.0, self.is_fresh);
        let finishes = self.playback == Playback::Clamp
            && to == if is_backwards { 0.0 } else { self.motion.end() }
            && (to != from || includes_start);
        (self.time, self.is_fresh) = (to, false);
        self.is_over |= finishes && self.is_one_shot();
        Some(Sweep { from, to, wraps: wraps.abs() as u64, is_backwards, includes_start, finishes })
    }
}
