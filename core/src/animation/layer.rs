//! A layer's settings, and the commands that start and stop its motions.

use super::error::finite;
use super::motion::Kind;
use super::sampler::{Reference, Sampler};
use super::state::{Fade, State};
use super::{AnimationError, Clip, JointMask, Motion, Playback};
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// A number that no other call returns.
pub(super) fn unique() -> NonZeroU64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    NonZeroU64::MIN.saturating_add(COUNT.fetch_add(1, Ordering::Relaxed))
}

/// Names a layer of one [`Player`](super::Player) and of its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AnimationLayerId(pub(super) Option<NonZeroU64>);

impl AnimationLayerId {
    /// The lowest layer of any player, which the player's own methods control.
    pub const BASE: Self = Self(None);
}

/// A weight on its way from one value to another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ramp {
    pub(super) now: f32,
    goal: f32,
    seconds_left: f64,
}

impl Ramp {
    #[inline]
    pub(super) fn after(self, seconds: f64) -> Self {
        if seconds >= self.seconds_left {
            return Self { now: self.goal, seconds_left: 0.0, ..self };
        }
        let now = self.now + (self.goal - self.now) * (seconds / self.seconds_left) as f32;
        Self { now, seconds_left: self.seconds_left - seconds, ..self }
    }
}

/// Plays motions over the layers below it, with its own weight, speed and mask. What its clips do
/// not move shows through. While it plays nothing, it costs nothing.
#[derive(Clone, Debug)]
pub struct AnimationLayer {
    /// The latest last, over those that it is still fading from. The first is never a one-shot.
    pub(super) states: Vec<State>,
    pub(super) weight: Ramp,
    pub(super) speed: f32,
    blend: f32,
    /// The layout that the samplers and `track_weights` fit, if any.
    pub(super) bound_to: Option<NonZeroU64>,
    pub(super) mask: Option<JointMask>,
    /// The mask's weight for each track.
    pub(super) track_weights: Vec<f32>,
    /// Only an additive layer has one.
    pub(super) reference: Option<Reference>,
    /// From states that have ended, so that the next ones need no memory.
    pub(super) spare_samplers: Vec<Vec<Sampler>>,
}

impl Default for AnimationLayer {
    fn default() -> Self {
        Self::new()
    }
}

impl AnimationLayer {
    /// A layer that replaces the pose below, with a weight and speed of 1. It plays nothing yet.
    pub fn new() -> Self {
        Self::playing(Motion::NOTHING)
    }

    /// A layer that adds to the pose below how each of its clips differs from its own start.
    pub fn additive() -> Self {
        Self { reference: Some(Reference::OwnStart), ..Self::new() }
    }

    /// A layer that adds to the pose below how its clips differ from the start of `reference`, or
    /// from the rest pose where that has no channel.
    pub fn additive_from(reference: Clip) -> Self {
        Self { reference: Some(Reference::StartOf(reference)), ..Self::new() }
    }

    pub(super) fn playing(motion: Motion) -> Self {
        let fade = Fade::Lasting { length: Duration::ZERO, elapsed: Duration::ZERO };
        Self {
            states: vec![State::new(motion, 0.0, fade, Vec::new())],
            weight: Ramp { now: 1.0, goal: 1.0, seconds_left: 0.0 },
            speed: 1.0,
            blend: 0.0,
            bound_to: None,
            mask: None,
            track_weights: Vec::new(),
            reference: None,
            spare_samplers: Vec::new(),
        }
    }

    /// The layer, moving only what `mask` lets through.
    pub fn with_mask(mut self, mask: JointMask) -> Self {
        self.set_mask(Some(mask));
        self
    }

    /// Replaces or removes the mask.
    pub fn set_mask(&mut self, mask: Option<JointMask>) {
        (self.mask, self.bound_to) = (mask, None);
    }

    /// Starts `motion` from its beginning, looping, and blends into it over `fade`, which may be
    /// zero. What was playing goes on underneath until then, even if it was itself a fade.
    pub fn cross_fade(&mut self, motion: impl Into<Motion>, fade: Duration) {
        self.start(motion.into(), Fade::Lasting { length: fade, elapsed: Duration::ZERO });
    }

    /// Plays `clip` once over what the layer is playing, which goes on and shows again afterwards.
    /// It replaces an earlier one-shot.
    ///
    /// It fades in over the first `fade_in` of the clip and out over the last `fade_out`, both
    /// shortened in proportion if they overlap. At a negative speed it starts from the clip's end.
    pub fn play_once(&mut self, clip: Clip, fade_in: Duration, fade_out: Duration) {
        let (rise, fall) = (fade_in.as_secs_f64(), fade_out.as_secs_f64());
        let length = f64::from(clip.duration());
        let fit = if rise + fall > length { length / (rise + fall) } else { 1.0 };
        let fade = Fade::OneShot { rise: rise * fit, fall: fall * fit, is_backwards: None };
        self.start(clip.into(), fade);
    }

    /// Fades out all that the layer plays, unless an earlier stop will have done so by then.
    pub fn stop(&mut self, fade: Duration) {
        let top = self.top();
        if !top.motion.clips().is_empty() || top.seconds_to_fade_in(0.0) > fade.as_secs_f64() {
            self.cross_fade(Motion::NOTHING, fade);
        }
    }

    fn start(&mut self, motion: Motion, fade: Fade) {
        // A stop needs no samplers, and must not carry a clip's away.
        let spare = if motion.clips().is_empty() { None } else { self.spare_samplers.pop() };
        self.states.push(State::new(motion, self.blend, fade, spare.unwrap_or_default()));
        self.spare_samplers.reserve(self.states.len());
        self.bound_to = None;
    }

    /// Whether the layer has a clip, even one that is fading out or held at its end.
    #[inline]
    pub fn is_playing(&self) -> bool {
        self.states.iter().any(|state| !state.motion.clips().is_empty())
    }

    /// The clip that is playing or fading in. Of a blend space, the one with the most weight.
    pub fn clip(&self) -> Option<&Clip> {
        self.top().motion.clips().get(self.top().blend.leader())
    }

    /// Seconds from the start of [`Self::clip`].
    pub fn time(&self) -> f32 {
        self.top().seconds(self.top().blend.leader())
    }

    /// Jumps to `seconds` of [`Self::clip`], wrapped or clamped into it, with no events or root
    /// motion on the way. A NaN counts as zero.
    pub fn seek(&mut self, seconds: f32) {
        self.states.last_mut().expect("a layer always has a state").seek(seconds);
    }

    /// What happens at the ends of the latest motion that is not a one-shot.
    pub fn playback(&self) -> Playback {
        self.states[self.lasting()].playback
    }

    /// Chooses [`Self::playback`]. The next motion loops again.
    pub fn set_playback(&mut self, playback: Playback) {
        let lasting = self.lasting();
        self.states[lasting].playback = playback;
    }

    /// How much the layer shows, from 0 to 1.
    pub fn weight(&self) -> f32 {
        self.weight.now
    }

    /// Sets the weight, clamped to 0 to 1. At 0 the layer's time still runs, but it reports no markers.
    pub fn set_weight(&mut self, weight: f32) -> Result<(), AnimationError> {
        self.fade_weight(weight, Duration::ZERO)
    }

    /// Moves the weight evenly to `weight` over `fade` of real time.
    pub fn fade_weight(&mut self, weight: f32, fade: Duration) -> Result<(), AnimationError> {
        let goal = finite(weight)?.clamp(0.0, 1.0);
        self.weight = Ramp { goal, seconds_left: fade.as_secs_f64(), ..self.weight }.after(0.0);
        Ok(())
    }

    /// The layer's own speed, which is multiplied by the player's.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// 0 pauses, and a negative speed plays backwards.
    pub fn set_speed(&mut self, speed: f32) -> Result<(), AnimationError> {
        self.speed = finite(speed)?;
        Ok(())
    }

    /// The position in the layer's [blend space](Motion::blend_space). It starts at 0.
    pub fn blend(&self) -> f32 {
        self.blend
    }

    /// Sets the position in the latest blend space, and in later ones. Beyond the first or last
    /// clip, that clip plays alone.
    pub fn set_blend(&mut self, position: f32) -> Result<(), AnimationError> {
        self.blend = finite(position)?;
        let is_space = |state: &&mut State| matches!(state.motion.0, Kind::BlendSpace(_));
        if let Some(state) = self.states.iter_mut().rfind(is_space) {
            state.blend = state.motion.blend_at(position);
        }
        Ok(())
    }

    pub(super) fn top(&self) -> &State {
        self.states.last().expect("a layer always has a state")
    }

    fn lasting(&self) -> usize {
        self.states.iter().rposition(|state| !state.is_one_shot()).unwrap_or(0)
    }
}
