//! One clip, tied to a player's layout.

use super::curve::Span;
use super::layout::{Layout, all_weights, floats_mut};
use super::root_motion::RootPath;
use super::{Clip, RootMotion};
use glam::Vec4;

/// The offset of a channel that has no lanes of its own.
const NOWHERE: u32 = u32::MAX;

/// What an additive layer measures its clips from.
#[derive(Clone, Debug)]
pub(super) enum Reference {
    /// The start of each clip itself.
    OwnStart,
    StartOf(Clip),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sampler {
    /// One for each of the clip's timelines.
    spans: Vec<Span>,
    /// For each channel, the lane where its value goes in a pose.
    offsets: Vec<u32>,
    /// Each channel of a single morph weight, and its float in a pose.
    weights: Vec<(u32, u32)>,
    /// The pose that an additive clip is measured from. Otherwise it is empty.
    reference: Vec<Vec4>,
    pub(super) root: Option<RootPath>,
}

impl Sampler {
    /// Keeps the memory that the sampler has.
    pub(super) fn bind(
        &mut self,
        clip: &Clip,
        layout: &Layout,
        reference: Option<&Reference>,
        root: Option<&RootMotion>,
    ) {
        let mut pose = std::mem::take(&mut self.reference);
        pose.clear();
        if let Some(reference) = reference {
            let clip = if let Reference::StartOf(other) = reference { other } else { clip };
            pose.extend(&layout.rest);
            self.locate(clip, layout);
            self.sample(clip, 0.0, &mut pose);
        }
        self.reference = pose;
        self.locate(clip, layout);
        self.root = root.and_then(|root| RootPath::new(root, clip, layout));
    }

    fn locate(&mut self, clip: &Clip, layout: &Layout) {
        self.spans.clear();
        self.spans.resize(clip.keyframes.timelines.len(), Span::default());
        self.offsets.clear();
        self.offsets.resize(clip.keyframes.channels.len(), NOWHERE);
        self.weights.clear();
        for (index, channel) in clip.keyframes.channels.iter().enumerate() {
            let Some(target) = clip.target(channel) else { continue };
            // A channel that its own layer masks may be wider than another layer's track.
            let fits = layout.floats(target).filter(|floats| floats.len() >= channel.curve.width);
            match fits.map(|floats| floats.start as u32) {
                Some(float) if all_weights(target).is_some() => {
                    self.weights.push((index as u32, float));
                }
                Some(float) => self.offsets[index] = float / 4,
                None => {}
            }
        }
    }

    /// Overwrites what the clip moves with its values at `seconds`.
    pub(super) fn sample(&mut self, clip: &Clip, seconds: f32, pose: &mut [Vec4]) {
        let keyframes = &*clip.keyframes;
        for (span, times) in self.spans.iter_mut().zip(&keyframes.timelines) {
            span.seek(times, seconds);
        }
        for (channel, &offset) in keyframes.channels.iter().zip(&self.offsets) {
            if offset != NOWHERE {
                let span = &self.spans[channel.timeline as usize];
                channel.curve.sample(span, &mut pose[offset as usize..]);
            }
        }
        for &(channel, float) in &self.weights {
            let curve = &keyframes.channels[channel as usize].curve;
            floats_mut(pose)[float as usize] = curve.value_at(seconds).x;
        }
    }

    /// Makes `pose` the clip at `seconds`, less its root motion, laid over or added to `under`.
    pub(super) fn pose(
        &mut self,
        clip: &Clip,
        seconds: f32,
        layout: &Layout,
        under: &[Vec4],
        pose: &mut Vec<Vec4>,
    ) {
        let is_additive = !self.reference.is_empty();
        pose.clear();
        pose.extend_from_slice(if is_additive { &self.reference } else { under });
        self.sample(clip, seconds, pose);
        if let Some(root) = &self.root {
            root.hold_in_place(pose);
        }
        if is_additive {
            layout.add_change(pose, &self.reference, under);
        }
    }
}
