//! The markers and ends that an update crossed.

use super::{AnimationLayerId, Clip};

/// Something that playback reached in a player's last update.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AnimationEvent<'a> {
    /// What was reached.
    pub kind: AnimationEventKind<'a>,
    /// The layer that plays the clip.
    pub layer: AnimationLayerId,
    /// In a blend space, the clip with the most weight.
    pub clip: &'a Clip,
    /// Whether the clip has been replaced or stopped, and is only fading away.
    pub is_replaced: bool,
}

/// What an [`AnimationEvent`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AnimationEventKind<'a> {
    /// The marker with this name was crossed.
    Marker(&'a str),
    /// A clamped or one-shot clip reached the end that it ran towards.
    Finished,
}

/// The way that a state's time went in one update.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sweep {
    pub(super) from: f64,
    pub(super) to: f64,
    /// How often it went on from the other end.
    pub(super) wraps: u64,
    pub(super) is_backwards: bool,
    /// Otherwise a marker at `from` belongs to the update that arrived there.
    pub(super) includes_start: bool,
    pub(super) finishes: bool,
}

impl Sweep {
    /// The names of the markers on the way, in order. `unit` is the clip's seconds in one of ours.
    pub(super) fn markers(self, clip: &Clip, unit: f64) -> impl Iterator<Item = &str> {
        let markers = &clip.keyframes.markers[..];
        let wraps = if markers.is_empty() { 0 } else { self.wraps };
        let sign = if self.is_backwards { -1.0 } else { 1.0 };
        let (from, to) = (sign * self.from * unit, sign * self.to * unit);
        (0..=wraps).flat_map(move |lap| {
            (0..markers.len()).filter_map(move |index| {
                let marker =
                    &markers[if self.is_backwards { markers.len() - 1 - index } else { index }];
                let time = sign * f64::from(marker.time);
                let is_past_start = lap > 0 || time > from || (self.includes_start && time == from);
                (is_past_start && (lap < wraps || time <= to)).then_some(&*marker.name)
            })
        })
    }
}

/// A sweep with at least one event. They are spelled out only when read, so an update of any length
/// takes the same time and memory.
#[derive(Clone, Debug)]
pub(super) struct Crossing {
    pub(super) sweep: Sweep,
    pub(super) unit: f64,
    pub(super) layer: AnimationLayerId,
    pub(super) clip: Clip,
    pub(super) is_replaced: bool,
    /// Its layer has no weight, so its markers do not count.
    pub(super) is_muted: bool,
}

impl Crossing {
    pub(super) fn events(&self) -> impl Iterator<Item = AnimationEvent<'_>> {
        let Self { sweep, unit, layer, ref clip, is_replaced, is_muted } = *self;
        let markers = (!is_muted).then(|| sweep.markers(clip, unit)).into_iter().flatten();
        let end = sweep.finishes.then_some(AnimationEventKind::Finished);
        let kinds = markers.map(AnimationEventKind::Marker).chain(end);
        kinds.map(move |kind| AnimationEvent { kind, layer, clip, is_replaced })
    }
}
