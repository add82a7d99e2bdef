//! A layer's part in an update: binding, time, and its share of the pose and of root motion.

use super::event::Crossing;
use super::layout::Layout;
use super::root_motion::Displacement;
use super::sampler::{Reference, Sampler};
use super::state::State;
use super::{AnimationLayer, AnimationLayerId, ChannelTarget, RootMotion};
use glam::Vec4;
use std::ops::Range;
use std::time::Duration;

/// Poses on the way to a layer's.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    layer: Vec<Vec4>,
    state: Vec<Vec4>,
    clip: Vec<Vec4>,
}

impl Scratch {
    pub(super) fn reserve(&mut self, lanes: usize) {
        for pose in [&mut self.layer, &mut self.state, &mut self.clip] {
            pose.clear();
            pose.reserve(lanes);
        }
    }
}

impl AnimationLayer {
    /// What the layer's clips move and its mask lets through, each with its number of floats.
    pub(super) fn targets(&self) -> impl Iterator<Item = (ChannelTarget, usize)> + Clone {
        let reference = match &self.reference {
            Some(Reference::StartOf(clip)) if self.is_playing() => Some(clip),
            _ => None,
        };
        let clips = self.states.iter().flat_map(|state| state.motion.clips()).chain(reference);
        let targets = clips.flat_map(|clip| {
            let channels = clip.keyframes.channels.iter();
            channels.filter_map(|channel| Some((clip.target(channel)?, channel.curve.width)))
        });
        targets.filter(|it| self.mask.as_ref().is_none_or(|mask| mask.weight_of(it.0) > 0.0))
    }

    pub(super) fn bind(&mut self, layout: &Layout, root: Option<&RootMotion>) {
        self.track_weights.clear();
        if let Some(mask) = &self.mask {
            self.track_weights.extend(layout.tracks.iter().map(|it| mask.weight_of(it.target)));
        }
        for State { motion, samplers, .. } in &mut self.states {
            let missing = motion.clips().len().saturating_sub(samplers.len());
            samplers.reserve_exact(missing);
            samplers.resize_with(samplers.len() + missing, Sampler::default);
            for (sampler, clip) in samplers.iter_mut().zip(motion.clips()) {
                sampler.bind(clip, layout, self.reference.as_ref(), root);
            }
        }
    }

    /// Whether the layer's pose is just that of one clip, at any time and given full weight.
    pub(super) fn is_one_clip(&self) -> bool {
        let is_plain = self.mask.is_none() && self.reference.is_none();
        is_plain && matches!(&self.states[..], [only] if only.motion.clips().len() == 1)
    }

    /// [`Self::pose`] for a layer that [is one clip](Self::is_one_clip).
    #[inline]
    pub(super) fn sample_one_clip(&mut self, pose: &mut [Vec4]) {
        let state = &mut self.states[0];
        let seconds = state.seconds(0);
        state.samplers[0].sample(&state.motion.clips()[0], seconds, pose);
    }

    pub(super) fn choose_directions(&mut self, player_speed: f64) {
        let speed = player_speed * f64::from(self.speed);
        self.states.iter_mut().for_each(|state| state.choose_direction(speed));
    }

    /// Moves time on, notes what was crossed, and drops the states that no longer show.
    #[inline]
    pub(super) fn advance(
        &mut self,
        id: AnimationLayerId,
        elapsed: Duration,
        player_speed: f64,
        crossings: &mut Vec<Crossing>,
    ) {
        let (seconds, speed) = (elapsed.as_secs_f64(), player_speed * f64::from(self.speed));
        let weight = self.weight.after(seconds);
        let is_muted = self.weight.now == 0.0 && weight.now == 0.0;
        self.weight = weight;
        let (mut later, mut any_over) = (&mut self.states[..], false);
        while let Some((state, others)) = later.split_first_mut() {
            // A state plays only until another has replaced it, however long the update is.
            let life = (others.iter())
                .filter(|other| state.is_one_shot() || !other.is_one_shot())
                .map(|other| other.seconds_to_fade_in(speed))
                .reduce(f64::min);
            state.is_over = life.is_some_and(|life| life <= seconds);
            let sweep = state.advance(life.map_or(seconds, |it| it.min(seconds)) * speed, elapsed);
            let leader = state.blend.leader();
            if let (Some(sweep), Some(clip)) = (sweep, state.motion.clips().get(leader))
                && (sweep.finishes || !clip.keyframes.markers.is_empty())
            {
                let (unit, is_replaced) = (state.motion.unit(leader), life.is_some());
                if sweep.finishes || sweep.markers(clip, unit).next().is_some() {
                    let (layer, clip) = (id, clip.clone());
                    crossings.push(Crossing { sweep, unit, layer, clip, is_replaced, is_muted });
                }
            }
            any_over |= state.is_over;
            later = others;
        }
        if any_over {
            self.drop_ended_states();
        }
    }

    #[cold]
    fn drop_ended_states(&mut self) {
        let samplers = self.states.extract_if(.., |state| state.is_over).map(|it| it.samplers);
        self.spare_samplers.extend(samplers.filter(|samplers| !samplers.is_empty()));
        self.bound_to = None;
    }

    /// Whether what `state` does not move comes from the layer's earlier states, not from below.
    fn lies_over_own_states(&self, state: &State) -> bool {
        state.is_one_shot() && self.reference.is_none()
    }

    /// Lays the layer over `pose`.
    pub(super) fn pose(&mut self, layout: &Layout, pose: &mut [Vec4], scratch: &mut Scratch) {
        if self.weight.now == 0.0 || !self.is_playing() {
            return;
        }
        scratch.layer.clear();
        scratch.layer.extend_from_slice(pose);
        for index in 0..self.states.len() {
            let is_over_own = self.lies_over_own_states(&self.states[index]);
            let under = if is_over_own { &scratch.layer[..] } else { &*pose };
            let state = &mut self.states[index];
            let (weight, blend) = (state.weight_after(0.0, 0.0), state.blend);
            if state.motion.clips().is_empty() {
                layout.blend(&mut scratch.layer, pose, |_| weight);
                continue;
            }
            let mut sample = |clip: usize, out: &mut Vec<Vec4>| {
                let seconds = state.seconds(clip);
                state.samplers[clip].pose(&state.motion.clips()[clip], seconds, layout, under, out);
            };
            sample(blend.first, &mut scratch.state);
            if blend.share > 0.0 {
                sample(blend.first + 1, &mut scratch.clip);
                layout.blend(&mut scratch.state, &scratch.clip, |_| blend.share);
            }
            if weight >= 1.0 {
                std::mem::swap(&mut scratch.layer, &mut scratch.state);
            } else {
                layout.blend(&mut scratch.layer, &scratch.state, |_| weight);
            }
        }
        match (self.weight.now, &self.mask) {
            (1.0, None) => pose.copy_from_slice(&scratch.layer),
            (weight, None) => layout.blend(pose, &scratch.layer, |_| weight),
            (weight, _) => layout.blend(pose, &scratch.layer, |it| weight * self.track_weights[it]),
        }
    }

    /// Lays the layer's root motion over `below`, by the same rules as [`Self::pose`]. `during` is
    /// in seconds of real time from now, and short enough for the weights at its middle to serve.
    pub(super) fn travel(
        &self,
        root: &RootMotion,
        during: Range<f64>,
        player_speed: f64,
        below: Displacement,
    ) -> Displacement {
        let speed = player_speed * f64::from(self.speed);
        let middle = during.start.midpoint(during.end);
        let masked = self.mask.as_ref().map_or(1.0, |mask| mask.weight(root.joint));
        let weight = self.weight.after(middle).now * masked;
        if weight == 0.0 {
            return below;
        }
        let own = self.states.iter().fold(below, |own, state| {
            let under = if self.lies_over_own_states(state) { own } else { below };
            let [from, to] = [during.start, during.end].map(|at| state.time_after(at * speed));
            let of_clip = |index: usize| {
                let clip = state.motion.clips().get(index)?;
                let seconds = |time: f64| (time * state.motion.unit(index)) as f32;
                let path = state.samplers[index].root.as_ref()?;
                let moved = path.between(clip, seconds(from.0), seconds(to.0), to.1 - from.1);
                Some(if self.reference.is_some() { root.compose(under, moved) } else { moved })
            };
            let mut moved = of_clip(state.blend.first).unwrap_or(under);
            if state.blend.share > 0.0 {
                let next = of_clip(state.blend.first + 1).unwrap_or(under);
                moved = moved.lerp(next, state.blend.share);
            }
            own.lerp(moved, state.weight_after(middle, speed))
        });
        below.lerp(own, weight)
    }
}
