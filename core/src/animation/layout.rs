//! Where each animated value lies in a pose, and the arithmetic of whole poses.

use super::curve::slerp;
use super::{ChannelTarget, NodeProperty};
use crate::scene::Stretch;
use crate::{NodeId, RenderAssets, Scene};
use glam::{Quat, Vec4};
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub(super) struct Track {
    pub(super) target: ChannelTarget,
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

    fn floats(&self) -> Range<usize> {
        4 * self.offset as usize..4 * self.offset as usize + self.width as usize
    }
}

/// For one morph weight, the target that holds all of its node's, and its index there.
pub(super) fn all_weights(target: ChannelTarget) -> Option<(ChannelTarget, usize)> {
    let ChannelTarget::Node(node, NodeProperty::MorphWeight(index)) = target else { return None };
    Some((ChannelTarget::Node(node, NodeProperty::MorphWeights), index.into()))
}

/// The order of the values in a player's poses, which are slices of four-float lanes.
#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    /// Every target, once.
    pub(super) tracks: Vec<Track>,
    /// The scene slots from the first to the last node whose transform the tracks move.
    pub(super) slots: Range<u32>,
    /// Whether any track is of something else.
    sets_properties: bool,
    /// The pose that the player found.
    pub(super) rest: Vec<Vec4>,
    indices: FxHashMap<ChannelTarget, u32>,
}

impl Layout {
    /// Lays out `targets`, each with its number of floats. Those in `old` keep their rest values.
    ///
    /// A target that `old_pose` left away from rest, because its layer was removed or masked, gets
    /// a track too, so that the next pose puts it back. Returns whether there is one.
    pub(super) fn rebuild(
        &mut self,
        targets: impl Iterator<Item = (ChannelTarget, usize)> + Clone,
        old: &Self,
        old_pose: &[Vec4],
        scene: &Scene,
        assets: &RenderAssets,
    ) -> bool {
        self.tracks.clear();
        self.indices.clear();
        for (target, width) in targets.clone().filter(|it| all_weights(it.0).is_none()) {
            self.add(target, width);
        }
        // One weight blends with the same weight of a channel that has them all.
        for (one, (all, index)) in targets.filter_map(|it| Some((it.0, all_weights(it.0)?))) {
            if self.indices.contains_key(&all) {
                self.add(all, index + 1)
            } else {
                self.add(one, 1)
            }
        }
        let wanted = self.tracks.len();
        for track in &old.tracks {
            if self.is_left_posed(track, old, old_pose) {
                self.add(track.target, track.width as usize);
            }
        }
        let has_leftovers = self.tracks.len() > wanted;

        self.rest.clear();
        for track in &mut self.tracks {
            track.offset = self.rest.len() as u32;
            self.rest.resize(track.lanes().end, Vec4::ZERO);
            track.target.read(scene, assets, &mut self.rest[track.lanes()]);
        }
        let mut rest = std::mem::take(&mut self.rest);
        let singles = self.tracks.iter().filter(|track| all_weights(track.target).is_some());
        for track in old.tracks.iter().chain(singles) {
            if let (Some(to), Some(from)) = (self.floats(track.target), old.floats(track.target)) {
                let (new, old) = (floats_mut(&mut rest), bytemuck::cast_slice(&old.rest));
                to.zip(from).for_each(|(to, from)| new[to] = old[from]);
            }
        }
        self.rest = rest;

        let slots = || self.tracks.iter().filter_map(Track::moved_node).map(|node| node.0.index);
        self.slots = slots().min().unwrap_or(0)..slots().max().map_or(0, |last| last + 1);
        self.sets_properties = slots().count() < self.tracks.len();
        has_leftovers
    }

    /// Whether `pose` has a float of `old`'s `track` away from rest, which no track here covers.
    fn is_left_posed(&self, track: &Track, old: &Self, pose: &[Vec4]) -> bool {
        let has = |target| self.indices.contains_key(&target);
        if has(track.target) || all_weights(track.target).is_some_and(|(all, _)| has(all)) {
            return false;
        }
        let has_alone = |index: usize| match (track.target, u16::try_from(index)) {
            (ChannelTarget::Node(node, NodeProperty::MorphWeights), Ok(index)) => {
                has(ChannelTarget::Node(node, NodeProperty::MorphWeight(index)))
            }
            _ => false,
        };
        let [pose, rest]: [&[f32]; 2] = [pose, &old.rest].map(bytemuck::cast_slice);
        track.floats().enumerate().any(|(index, at)| pose[at] != rest[at] && !has_alone(index))
    }

    fn add(&mut self, target: ChannelTarget, width: usize) {
        let index = *self.indices.entry(target).or_insert_with(|| {
            self.tracks.push(Track { target, offset: 0, width: 0 });
            self.tracks.len() as u32 - 1
        });
        let track = &mut self.tracks[index as usize];
        track.width = track.width.max(width as u32);
    }

    /// Frees what only binding needs, until [`Self::restore_index`].
    pub(super) fn drop_index(&mut self) {
        self.indices = FxHashMap::default();
    }

    pub(super) fn restore_index(&mut self) {
        if self.indices.is_empty() {
            self.indices.extend(self.tracks.iter().map(|track| track.target).zip(0..));
        }
    }

    /// Where a target's floats are in a pose.
    pub(super) fn floats(&self, target: ChannelTarget) -> Option<Range<usize>> {
        let find = |target| Some(self.tracks[*self.indices.get(&target)? as usize].floats());
        let among_all = all_weights(target).and_then(|(all, index)| find(all)?.nth(index));
        among_all.map(|float| float..float + 1).or_else(|| find(target))
    }

    /// Moves `pose` towards `goal`, by the weight for each track's index.
    pub(super) fn blend(&self, pose: &mut [Vec4], goal: &[Vec4], weight: impl Fn(usize) -> f32) {
        for (index, track) in self.tracks.iter().enumerate() {
            let turns = matches!(track.target, ChannelTarget::Node(_, NodeProperty::Rotation));
            let weight = weight(index);
            for lane in track.lanes() {
                let (from, to) = (pose[lane], goal[lane]);
                if weight >= 1.0 {
                    pose[lane] = to;
                } else if weight > 0.0 && from != to {
                    pose[lane] =
                        if turns { slerp(from, to, weight) } else { from.lerp(to, weight) };
                }
            }
        }
    }

    /// Replaces `pose` by `under` plus the change from `reference` to `pose`.
    pub(super) fn add_change(&self, pose: &mut [Vec4], reference: &[Vec4], under: &[Vec4]) {
        for track in &self.tracks {
            for lane in track.lanes() {
                let (value, reference, under) = (pose[lane], reference[lane], under[lane]);
                let sum = under + (value - reference);
                pose[lane] = match track.target {
                    _ if value == reference => under,
                    ChannelTarget::Node(_, NodeProperty::Rotation) => {
                        let [under, reference, value] =
                            [under, reference, value].map(Quat::from_vec4);
                        (under * reference.conjugate() * value).normalize().into()
                    }
                    ChannelTarget::Node(_, NodeProperty::Scale) => {
                        Vec4::select(reference.cmpeq(Vec4::ZERO), sum, under * value / reference)
                    }
                    _ => sum,
                };
            }
        }
    }

    /// Writes all of `pose`.
    pub(super) fn write(&self, pose: &[Vec4], scene: &mut Scene, assets: &mut RenderAssets) {
        for track in &self.tracks {
            track.target.write(scene, assets, &pose[track.offset as usize..], track.width as usize);
        }
    }

    /// The part of [`Self::write`] that moves nodes, all of which are in `stretch`.
    pub(super) fn write_transforms(&self, pose: &[Vec4], stretch: &mut Stretch<'_>) {
        for track in &self.tracks {
            let Some(node) = track.moved_node() else { continue };
            let value = pose[track.offset as usize];
            stretch.update(node, |transform| match track.target {
                ChannelTarget::Node(_, NodeProperty::Rotation) => {
                    transform.rotation = Quat::from_vec4(value)
                }
                ChannelTarget::Node(_, NodeProperty::Scale) => transform.scale = value.truncate(),
                _ => transform.translation = value.truncate(),
            });
        }
    }

    /// The rest of [`Self::write`].
    pub(super) fn write_properties(
        &self,
        pose: &[Vec4],
        scene: &mut Scene,
        assets: &mut RenderAssets,
    ) {
        let tracks = if self.sets_properties { &self.tracks[..] } else { &[] };
        for track in tracks.iter().filter(|track| track.moved_node().is_none()) {
            track.target.write(scene, assets, &pose[track.offset as usize..], track.width as usize);
        }
    }
}

pub(super) fn floats_mut(pose: &mut [Vec4]) -> &mut [f32] {
    bytemuck::cast_slice_mut(pose)
}
