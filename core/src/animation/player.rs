//! Time, looping and cross-fades.

use super::curve::{Span, slerp};
use super::{ChannelTarget, Clip, NodeProperty};
use crate::scene::Stretch;
use crate::{NodeId, RenderAssets, Scene};
use glam::{Quat, Vec4};
use rustc_hash::FxHashMap;
use std::ops::Range;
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

/// Plays one clip at a time, fading from one to the next.
///
/// [`SceneContent::animate`](crate::SceneContent::animate) moves it on and poses the content. When
/// the clip changes, whatever only the old one moved returns to how the player found it.
#[derive(Clone, Debug)]
pub struct Player {
    /// The present clip last, over those that it is still fading from.
    layers: Vec<Layer>,
    speed: f32,
    /// Every target of the layers, once.
    tracks: Vec<Track>,
    /// Whether `tracks` and the layers' `offsets` fit the layers.
    bound: bool,
    /// The scene slots from the first to the last node whose transform the tracks move.
    pub(crate) slots: Range<u32>,
    /// Whether any track is of something else.
    sets_properties: bool,
    rest: Vec<Vec4>,
    pose: Vec<Vec4>,
    incoming: Vec<Vec4>,
}

#[derive(Clone, Copy, Debug)]
struct Track {
    target: ChannelTarget,
    /// Where its lanes start in a pose.
    offset: u32,
    width: u32,
}

impl Track {
    /// The node, if the track is of a translation, rotation or scale.
    #[inline]
    fn moved_node(&self) -> Option<NodeId> {
        use NodeProperty::{Rotation, Scale, Translation};
        match self.target {
            ChannelTarget::Node(node, Translation | Rotation | Scale) => Some(node),
            _ => None,
        }
    }

    #[inline]
    fn lanes(&self) -> Range<usize> {
        self.offset as usize..(self.offset + self.width.div_ceil(4)) as usize
    }
}

#[derive(Clone, Debug)]
struct Layer {
    clip: Clip,
    playback: Playback,
    time: f64,
    fade: Duration,
    faded: Duration,
    /// One for each of the clip's timelines.
    spans: Vec<Span>,
    /// For each channel, where its value goes in a pose.
    offsets: Vec<Option<u32>>,
}

impl Layer {
    fn new(clip: Clip, playback: Playback, fade: Duration) -> Self {
        let spans = vec![Span::default(); clip.keyframes.timelines.len()];
        Self { clip, playback, time: 0.0, fade, faded: Duration::ZERO, spans, offsets: Vec::new() }
    }

    fn seek(&mut self, time: f64) {
        let end = f64::from(self.clip.duration());
        let wraps = self.playback == Playback::Loop && end > 0.0 && !(0.0..=end).contains(&time);
        let time = if wraps { time.rem_euclid(end) } else { time.clamp(0.0, end) };
        self.time = if time.is_nan() { 0.0 } else { time };
    }

    fn is_faded_in(&self) -> bool {
        self.faded >= self.fade
    }

    fn sample(&mut self, pose: &mut [Vec4]) {
        let keyframes = &*self.clip.keyframes;
        for (span, times) in self.spans.iter_mut().zip(&keyframes.timelines) {
            span.seek(times, self.time as f32);
        }
        for (channel, offset) in keyframes.channels.iter().zip(&self.offsets) {
            if let Some(offset) = offset {
                let span = &self.spans[channel.timeline as usize];
                channel.curve.sample(span, &mut pose[*offset as usize..]);
            }
        }
    }
}

impl Player {
    /// A player at the start of `clip`, looping at normal speed.
    pub fn new(clip: Clip) -> Self {
        Self {
            layers: vec![Layer::new(clip, Playback::Loop, Duration::ZERO)],
            speed: 1.0,
            tracks: Vec::new(),
            bound: false,
            slots: 0..0,
            sets_properties: false,
            rest: Vec::new(),
            pose: Vec::new(),
            incoming: Vec::new(),
        }
    }

    /// Starts `clip` from its beginning, blending into it over `fade`, which may be zero. What
    /// was playing goes on underneath until then, even if it was itself a fade.
    pub fn cross_fade(&mut self, clip: Clip, fade: Duration) {
        self.layers.push(Layer::new(clip, self.playback(), fade));
        self.bound = false;
    }

    /// The clip that is playing or fading in.
    pub fn clip(&self) -> &Clip {
        &self.top().clip
    }

    /// Seconds from the start of the clip.
    pub fn time(&self) -> f32 {
        self.top().time as f32
    }

    /// Jumps to `seconds`, wrapped or clamped into the clip. A NaN counts as zero.
    pub fn seek(&mut self, seconds: f32) {
        self.top_mut().seek(seconds.into());
    }

    /// How many seconds of the clip pass in one second.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// 0 pauses, as does a speed that is not finite, and a negative one plays backwards. Fades
    /// keep to real time.
    pub fn set_speed(&mut self, speed: f32) {
        self.speed = if speed.is_finite() { speed } else { 0.0 };
    }

    /// What happens at the clip's ends.
    pub fn playback(&self) -> Playback {
        self.top().playback
    }

    /// Chooses what happens at the ends of this clip and of later ones.
    pub fn set_playback(&mut self, playback: Playback) {
        self.top_mut().playback = playback;
    }

    /// Whether a clamped clip has reached the end that it runs towards, with no fade left.
    pub fn is_finished(&self) -> bool {
        let end = if self.speed < 0.0 { 0.0 } else { self.clip().duration() };
        self.playback() == Playback::Clamp && self.time() == end && self.layers.len() == 1
    }

    /// Moves time on and works out the pose. It only reads the content, so players can do this
    /// side by side.
    pub(crate) fn advance(&mut self, scene: &Scene, assets: &RenderAssets, elapsed: Duration) {
        if !self.bound {
            self.bind(scene, assets);
        }
        for layer in &mut self.layers {
            layer.seek(layer.time + elapsed.as_secs_f64() * f64::from(self.speed));
            layer.faded = layer.faded.saturating_add(elapsed);
        }
        if self.layers.len() > 1 {
            self.pose.copy_from_slice(&self.rest);
            // The covered layers' tracks stay for this one pose, which puts them back to rest.
            let covered = self.layers.iter().rposition(Layer::is_faded_in).unwrap_or(0);
            self.layers.drain(..covered);
            self.bound = covered == 0;
        }
        let Some((base, fading)) = self.layers.split_first_mut() else { return };
        base.sample(&mut self.pose);
        for layer in fading {
            self.incoming.clone_from(&self.rest);
            layer.sample(&mut self.incoming);
            let weight = layer.faded.div_duration_f32(layer.fade);
            for track in &self.tracks {
                let turns = matches!(track.target, ChannelTarget::Node(_, NodeProperty::Rotation));
                for lane in track.lanes() {
                    let (from, to) = (self.pose[lane], self.incoming[lane]);
                    self.pose[lane] =
                        if turns { slerp(from, to, weight) } else { from.lerp(to, weight) };
                }
            }
        }
    }

    /// Writes the pose that [`Self::advance`] worked out.
    pub(crate) fn apply(&self, scene: &mut Scene, assets: &mut RenderAssets) {
        for track in &self.tracks {
            let value = &self.pose[track.offset as usize..];
            track.target.write(scene, assets, value, track.width as usize);
        }
    }

    /// The part of [`Self::apply`] that moves nodes, all of which are in `stretch`.
    pub(crate) fn apply_transforms(&self, stretch: &mut Stretch<'_>) {
        for track in &self.tracks {
            let Some(node) = track.moved_node() else { continue };
            let value = self.pose[track.offset as usize];
            stretch.update(node, |transform| match track.target {
                ChannelTarget::Node(_, NodeProperty::Rotation) => {
                    transform.rotation = Quat::from_vec4(value)
                }
                ChannelTarget::Node(_, NodeProperty::Scale) => transform.scale = value.truncate(),
                _ => transform.translation = value.truncate(),
            });
        }
    }

    /// The rest of [`Self::apply`].
    pub(crate) fn apply_properties(&self, scene: &mut Scene, assets: &mut RenderAssets) {
        let tracks = if self.sets_properties { &self.tracks[..] } else { &[] };
        for track in tracks.iter().filter(|track| track.moved_node().is_none()) {
            track.target.write(
                scene,
                assets,
                &self.pose[track.offset as usize..],
                track.width as usize,
            );
        }
    }

    /// Lays out a pose for the present layers. Targets seen before keep their rest values.
    fn bind(&mut self, scene: &Scene, assets: &RenderAssets) {
        let mut tracks: Vec<Track> = Vec::new();
        let mut indices = FxHashMap::default();
        for Layer { clip, .. } in &self.layers {
            for channel in &clip.keyframes.channels {
                let Some(target) = clip.target(channel) else { continue };
                let index = *indices.entry(target).or_insert_with(|| {
                    tracks.push(Track { target, offset: 0, width: 0 });
                    tracks.len() - 1
                });
                tracks[index].width = tracks[index].width.max(channel.curve.width as u32);
            }
        }
        let mut rest = Vec::new();
        for track in &mut tracks {
            track.offset = rest.len() as u32;
            rest.resize(track.lanes().end, Vec4::ZERO);
            track.target.read(scene, assets, &mut rest[track.lanes()]);
        }
        for old in &self.tracks {
            if let Some(&index) = indices.get(&old.target) {
                tracks[index]
                    .lanes()
                    .zip(old.lanes())
                    .for_each(|(to, from)| rest[to] = self.rest[from]);
            }
        }
        for Layer { clip, offsets, .. } in &mut self.layers {
            let offset_of = |channel| Some(tracks[indices[&clip.target(channel)?]].offset);
            *offsets = clip.keyframes.channels.iter().map(offset_of).collect();
        }
        let slots = || tracks.iter().filter_map(Track::moved_node).map(|node| node.0.index);
        self.slots = slots().min().unwrap_or(0)..slots().max().map_or(0, |last| last + 1);
        self.sets_properties = slots().count() < tracks.len();
        self.pose.clone_from(&rest);
        (self.tracks, self.rest, self.bound) = (tracks, rest, true);
    }

    fn top(&self) -> &Layer {
        self.layers.last().expect("a player always has a layer")
    }

    fn top_mut(&mut self) -> &mut Layer {
        self.layers.last_mut().expect("a player always has a layer")
    }
}
