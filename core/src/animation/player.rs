//! A stack of layers, and the order of an update.

use super::event::Crossing;
use super::layer::unique;
use super::layout::Layout;
use super::mixer::Scratch;
use super::root_motion::Displacement;
use super::{AnimationError, AnimationEvent, AnimationLayer, AnimationLayerId};
use super::{Clip, Motion, Playback, RootMotion};
use crate::scene::Stretch;
use crate::{RenderAssets, Scene, Transform};
use glam::Vec4;
use std::iter::once;
use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::Duration;

/// Root motion is blended in steps of at most this many seconds of a clip, so that fades and
/// curves come out the same at any frame rate.
const ROOT_STEP: f64 = 1.0 / 30.0;
/// The last of this many steps takes all that is left of an update.
const MAX_ROOT_STEPS: u32 = 1024;

/// Plays clips on a base layer, which its own methods control, and on any layers above that.
///
/// [`SceneContent::animate`](crate::SceneContent::animate) moves it on and poses the content. When
/// a clip is left, whatever only that one moved returns to how the player found it.
#[derive(Clone, Debug)]
pub struct Player {
    base: AnimationLayer,
    /// From the lowest up.
    upper: Vec<(AnimationLayerId, AnimationLayer)>,
    speed: f32,
    /// Names `layout`. A layer that is not bound to it needs a new one.
    layout_id: NonZeroU64,
    /// Whether the layout is that of the base layer's one clip, which can then be sampled in place.
    is_one_clip: bool,
    layout: Layout,
    pose: Vec<Vec4>,
    crossings: Vec<Crossing>,
    /// With the last update's movement.
    root: Option<Box<(RootMotion, Transform)>>,
    /// Boxed, so that a crowd of simple players takes few cache lines.
    buffers: Option<Box<Buffers>>,
}

/// What only a player that blends or changes clips needs.
#[derive(Clone, Debug, Default)]
struct Buffers {
    scratch: Scratch,
    old_layout: Layout,
}

impl Player {
    /// A player at the start of a clip or blend space, looping at normal speed.
    pub fn new(motion: impl Into<Motion>) -> Self {
        Self {
            base: AnimationLayer::playing(motion.into()),
            upper: Vec::new(),
            speed: 1.0,
            layout_id: unique(),
            is_one_clip: false,
            layout: Layout::default(),
            pose: Vec::new(),
            crossings: Vec::new(),
            root: None,
            buffers: None,
        }
    }

    /// Starts `motion` from its beginning, looping, and blends into it over `fade`, which may be
    /// zero. What was playing goes on underneath until then, even if it was itself a fade.
    pub fn cross_fade(&mut self, motion: impl Into<Motion>, fade: Duration) {
        self.base.cross_fade(motion, fade);
    }

    /// [`AnimationLayer::play_once`] on the base layer.
    pub fn play_once(&mut self, clip: Clip, fade_in: Duration, fade_out: Duration) {
        self.base.play_once(clip, fade_in, fade_out);
    }

    /// [`AnimationLayer::set_blend`] on the base layer.
    pub fn set_blend(&mut self, position: f32) -> Result<(), AnimationError> {
        self.base.set_blend(position)
    }

    /// The clip that is playing or fading in. Of a blend space it is the one with the most weight,
    /// and it is empty if the base layer was stopped.
    pub fn clip(&self) -> &Clip {
        static EMPTY: LazyLock<Clip> = LazyLock::new(|| Clip::new(None, []));
        self.base.clip().unwrap_or_else(|| &EMPTY)
    }

    /// Seconds from the start of the clip.
    pub fn time(&self) -> f32 {
        self.base.time()
    }

    /// Jumps to `seconds`, wrapped or clamped into the clip, with no events or root motion on the
    /// way. A NaN counts as zero.
    pub fn seek(&mut self, seconds: f32) {
        self.base.seek(seconds);
    }

    /// How many seconds of a clip pass in one second, before its layer's own speed.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Sets the speed of all layers together. 0 pauses, as does a speed that is not finite, and a
    /// negative one plays backwards. Cross-fades keep to real time.
    pub fn set_speed(&mut self, speed: f32) {
        self.speed = if speed.is_finite() { speed } else { 0.0 };
    }

    /// What happens at the clip's ends.
    pub fn playback(&self) -> Playback {
        self.base.playback()
    }

    /// Chooses what happens at the ends of this clip. The next one loops again.
    pub fn set_playback(&mut self, playback: Playback) {
        self.base.set_playback(playback);
    }

    /// Whether a clamped clip has reached the end that it runs towards, with no fade left.
    pub fn is_finished(&self) -> bool {
        let [state] = &self.base.states[..] else { return false };
        let end = if self.speed * self.base.speed < 0.0 { 0.0 } else { state.motion.end() };
        state.playback == Playback::Clamp && state.time == end
    }

    /// Puts `layer` above all others.
    pub fn add_layer(&mut self, mut layer: AnimationLayer) -> AnimationLayerId {
        layer.bound_to = None;
        self.upper.push_mut((AnimationLayerId(Some(unique())), layer)).0
    }

    /// Takes a layer out at once. [`AnimationLayer::stop`] fades it out instead.
    pub fn remove_layer(&mut self, id: AnimationLayerId) -> Result<(), AnimationError> {
        if id == AnimationLayerId::BASE {
            return Err(AnimationError::BaseLayer);
        }
        let index = self.upper.iter().position(|(other, _)| *other == id);
        self.upper.remove(index.ok_or(AnimationError::UnknownLayer)?);
        self.base.bound_to = None;
        Ok(())
    }

    /// One of the layers.
    pub fn layer(&self, id: AnimationLayerId) -> Result<&AnimationLayer, AnimationError> {
        if id == AnimationLayerId::BASE {
            return Ok(&self.base);
        }
        let found = self.upper.iter().find(|(other, _)| *other == id);
        found.map(|(_, layer)| layer).ok_or(AnimationError::UnknownLayer)
    }

    /// One of the layers, to control.
    pub fn layer_mut(
        &mut self,
        id: AnimationLayerId,
    ) -> Result<&mut AnimationLayer, AnimationError> {
        if id == AnimationLayerId::BASE {
            return Ok(&mut self.base);
        }
        let found = self.upper.iter_mut().find(|(other, _)| *other == id);
        found.map(|(_, layer)| layer).ok_or(AnimationError::UnknownLayer)
    }

    /// The markers that the last update crossed, once for each crossing, and the clips that it
    /// finished. They come layer by layer and clip by clip, each in the order of playing.
    pub fn events(&self) -> impl Iterator<Item = AnimationEvent<'_>> {
        self.crossings.iter().flat_map(Crossing::events)
    }

    /// Turns root motion on or off.
    pub fn set_root_motion(&mut self, root: impl Into<Option<RootMotion>>) {
        self.root = root.into().map(|root| Box::new((root, Transform::IDENTITY)));
        self.base.bound_to = None;
    }

    /// The root motion of the last update, in the carrier's own space before it: the carrier's
    /// matrix times this is its new one.
    pub fn root_delta(&self) -> Transform {
        self.root.as_ref().map_or(Transform::IDENTITY, |root| root.1)
    }

    fn layers(&self) -> impl Iterator<Item = &AnimationLayer> + Clone {
        once(&self.base).chain(self.upper.iter().map(|(_, layer)| layer))
    }

    /// The scene slots from the first to the last node whose transform the pose holds.
    pub(crate) fn slots(&self) -> Range<u32> {
        self.layout.slots.clone()
    }

    /// Moves time on and works out the pose. It only reads the content, so players can do this
    /// side by side.
    pub(crate) fn advance(&mut self, scene: &Scene, assets: &RenderAssets, elapsed: Duration) {
        self.crossings.clear();
        if self.layers().any(|layer| layer.bound_to != Some(self.layout_id)) {
            self.bind(scene, assets);
        }
        let speed = f64::from(self.speed);
        if self.is_one_clip && self.base.weight.after(elapsed.as_secs_f64()).now == 1.0 {
            self.base.advance(AnimationLayerId::BASE, elapsed, speed, &mut self.crossings);
            for (_, layer) in &mut self.upper {
                layer.weight = layer.weight.after(elapsed.as_secs_f64());
            }
            self.base.sample_one_clip(&mut self.pose);
        } else {
            self.mix(elapsed, speed);
        }
    }

    #[inline(never)]
    fn mix(&mut self, elapsed: Duration, speed: f64) {
        self.base.choose_directions(speed);
        self.upper.iter_mut().for_each(|(_, layer)| layer.choose_directions(speed));
        if let Some(mut root) = self.root.take() {
            root.1 = root.0.in_carrier(self.travel(&root.0, elapsed.as_secs_f64(), speed));
            self.root = Some(root);
        }
        // The tracks of states that end now stay for this one pose, which puts them back to rest.
        self.pose.copy_from_slice(&self.layout.rest);
        let scratch = &mut self.buffers.get_or_insert_default().scratch;
        let upper = self.upper.iter_mut().map(|(id, layer)| (*id, layer));
        for (id, layer) in once((AnimationLayerId::BASE, &mut self.base)).chain(upper) {
            layer.advance(id, elapsed, speed, &mut self.crossings);
            layer.pose(&self.layout, &mut self.pose, scratch);
        }
    }

    /// The root motion of the next `seconds`.
    fn travel(&self, root: &RootMotion, seconds: f64, speed: f64) -> Displacement {
        let playing = self.layers().filter(|layer| layer.is_playing());
        let fastest = playing.clone().map(|it| (speed * f64::from(it.speed)).abs());
        let step = ROOT_STEP / fastest.fold(1.0, f64::max);
        let steps = ((seconds / step).ceil() as u32).min(MAX_ROOT_STEPS);
        (0..steps).fold(Displacement::default(), |sum, index| {
            let end = if index + 1 == steps { seconds } else { f64::from(index + 1) * step };
            let moved = playing.clone().fold(Displacement::default(), |below, layer| {
                layer.travel(root, f64::from(index) * step..end, speed, below)
            });
            root.compose(sum, moved)
        })
    }

    /// Writes the pose that [`Self::advance`] worked out.
    pub(crate) fn apply(&self, scene: &mut Scene, assets: &mut RenderAssets) {
        self.layout.write(&self.pose, scene, assets);
        self.root.iter().for_each(|root| root.0.move_carrier(scene, root.1));
    }

    /// The part of [`Self::apply`] that poses nodes, all of which are in `stretch`.
    pub(crate) fn apply_transforms(&self, stretch: &mut Stretch<'_>) {
        self.layout.write_transforms(&self.pose, stretch);
    }

    /// The rest of [`Self::apply`].
    pub(crate) fn apply_properties(&self, scene: &mut Scene, assets: &mut RenderAssets) {
        self.layout.write_properties(&self.pose, scene, assets);
        self.root.iter().for_each(|root| root.0.move_carrier(scene, root.1));
    }

    /// Lays out a pose for what the layers play now, in the memory of the layout before last.
    #[cold]
    fn bind(&mut self, scene: &Scene, assets: &RenderAssets) {
        self.layout.restore_index();
        let spare = self.buffers.as_mut().map(|it| std::mem::take(&mut it.old_layout));
        let mut layout = spare.unwrap_or_default();
        let targets = self.layers().flat_map(AnimationLayer::targets);
        let has_leftovers = layout.rebuild(targets, &self.layout, &self.pose, scene, assets);
        let old_layout = std::mem::replace(&mut self.layout, layout);
        self.layout_id = unique();
        let root = self.root.as_ref().map(|root| &root.0);
        for layer in once(&mut self.base).chain(self.upper.iter_mut().map(|(_, layer)| layer)) {
            layer.bind(&self.layout, root);
            layer.bound_to = Some(self.layout_id);
        }
        if has_leftovers {
            self.base.bound_to = None;
        }
        self.pose.clone_from(&self.layout.rest);
        self.is_one_clip = root.is_none()
            && self.base.is_one_clip()
            && self.upper.iter().all(|(_, layer)| layer.states.len() == 1 && !layer.is_playing());
        if !self.is_one_clip || self.buffers.is_some() {
            let buffers = self.buffers.get_or_insert_default();
            buffers.old_layout = old_layout;
            buffers.scratch.reserve(self.pose.len());
        } else {
            // Most such players never change their clip.
            self.layout.drop_index();
        }
        self.crossings.reserve(self.layers().map(|layer| layer.states.len()).sum());
    }
}
