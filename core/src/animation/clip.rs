//! Channels, and the clips that gather them.

use super::{AnimationError, ChannelTarget, Curve, Interpolation, MaterialProperty, NodeProperty};
use crate::{MaterialId, NodeId};
use glam::{DVec3, Quat, Vec3};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A [`ChannelTarget`] without its node or material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Property {
    Node(NodeProperty),
    Material(MaterialProperty),
}

impl Property {
    pub(crate) fn width(self) -> Option<usize> {
        match self {
            Self::Node(property) => property.width(),
            Self::Material(property) => Some(property.width()),
        }
    }
}

/// Keyframes for one target. Before the first key and after the last, the value holds.
#[derive(Clone, Debug)]
pub struct Channel {
    target: ChannelTarget,
    curve: Curve,
}

impl Channel {
    /// `times` are in seconds. `values` holds the floats of each key's value in turn.
    pub fn new(
        target: ChannelTarget,
        interpolation: Interpolation,
        times: &[f32],
        values: &[f32],
    ) -> Result<Self, AnimationError> {
        let property = match target {
            ChannelTarget::Node(_, property) => Property::Node(property),
            ChannelTarget::Material(_, property) => Property::Material(property),
        };
        Ok(Self { target, curve: Curve::new(property, interpolation, times.into(), values)? })
    }

    /// Moves a node.
    pub fn translation(
        node: NodeId,
        interpolation: Interpolation,
        times: &[f32],
        values: &[Vec3],
    ) -> Result<Self, AnimationError> {
        let target = ChannelTarget::Node(node, NodeProperty::Translation);
        Self::new(target, interpolation, times, bytemuck::cast_slice(values))
    }

    /// Turns a node.
    pub fn rotation(
        node: NodeId,
        interpolation: Interpolation,
        times: &[f32],
        values: &[Quat],
    ) -> Result<Self, AnimationError> {
        let target = ChannelTarget::Node(node, NodeProperty::Rotation);
        Self::new(target, interpolation, times, bytemuck::cast_slice(values))
    }

    /// Scales a node.
    pub fn scale(
        node: NodeId,
        interpolation: Interpolation,
        times: &[f32],
        values: &[Vec3],
    ) -> Result<Self, AnimationError> {
        let target = ChannelTarget::Node(node, NodeProperty::Scale);
        Self::new(target, interpolation, times, bytemuck::cast_slice(values))
    }
}

#[derive(Clone, Debug)]
pub(super) struct SharedChannel {
    /// An index into a clip's nodes or materials, according to the curve's property.
    subject: u32,
    pub(super) timeline: u32,
    pub(super) curve: Curve,
}

/// A named moment of a clip.
#[derive(Clone, Debug)]
pub(super) struct Marker {
    pub(super) name: Arc<str>,
    pub(super) time: f32,
}

/// The part of a clip that every copy of a model shares.
#[derive(Clone, Debug)]
pub(crate) struct Keyframes {
    name: Option<Box<str>>,
    pub(crate) duration: f32,
    /// The different lists of key times. Most clips have one, so a frame searches once.
    pub(super) timelines: Vec<Arc<[f32]>>,
    pub(super) channels: Vec<SharedChannel>,
    /// Sorted by time.
    pub(super) markers: Vec<Marker>,
}

impl Keyframes {
    pub(crate) fn new(name: Option<&str>, mut curves: Vec<(u32, Curve)>) -> Self {
        curves.sort_by_key(|(subject, curve)| (*subject, curve.property));
        let mut timelines: Vec<Arc<[f32]>> = Vec::new();
        let mut by_address = FxHashMap::default();
        let mut by_content = FxHashMap::<&[u32], u32>::default();
        let mut channels = Vec::with_capacity(curves.len());
        for (subject, curve) in &curves {
            let timeline = *by_address.entry(curve.times.as_ptr()).or_insert_with(|| {
                *by_content.entry(bytemuck::cast_slice(&curve.times)).or_insert_with(|| {
                    timelines.push(curve.times.clone());
                    timelines.len() as u32 - 1
                })
            });
            let curve = curve.with_times(timelines[timeline as usize].clone());
            channels.push(SharedChannel { subject: *subject, timeline, curve });
        }
        let duration = timelines.iter().flat_map(|times| times.last().copied()).fold(0.0, f32::max);
        Self { name: name.map(Box::from), duration, timelines, channels, markers: Vec::new() }
    }

    /// Adds markers, whose times must be within the clip.
    pub(crate) fn add_markers<'a>(&mut self, markers: impl IntoIterator<Item = (&'a str, f32)>) {
        let markers = markers.into_iter().map(|(name, time)| Marker { name: name.into(), time });
        self.markers.extend(markers);
        self.markers.sort_by(|a, b| a.time.total_cmp(&b.time));
    }

    /// The subject, property and number of floats of each channel.
    pub(crate) fn subjects(&self) -> impl Iterator<Item = (u32, Property, usize)> {
        self.channels.iter().map(|it| (it.subject, it.curve.property, it.curve.width))
    }

    /// The same keys for other subjects, one for each of [`Self::subjects`]. A channel without one
    /// is left out, which does not shorten the clip.
    pub(crate) fn with_subjects(&self, subjects: impl Iterator<Item = Option<u32>>) -> Self {
        let channels = self.channels.iter().zip(subjects);
        let curves = channels.filter_map(|(it, subject)| Some((subject?, it.curve.clone())));
        let keyframes = Self::new(self.name.as_deref(), curves.collect());
        Self { duration: self.duration, markers: self.markers.clone(), ..keyframes }
    }

    /// The subjects of the channels that move this property of a node.
    pub(crate) fn nodes_with(&self, property: NodeProperty) -> impl Iterator<Item = u32> {
        let channels =
            self.channels.iter().filter(move |it| it.curve.property == Property::Node(property));
        channels.map(|channel| channel.subject)
    }

    /// Adds to the translation keys of each node what `shift` gives for it.
    pub(crate) fn shift_translations(&mut self, shift: impl Fn(u32) -> Option<DVec3>) {
        for channel in &mut self.channels {
            if channel.curve.property == Property::Node(NodeProperty::Translation)
                && let Some(shift) = shift(channel.subject)
            {
                channel.curve.shift(shift);
            }
        }
    }

    /// The subjects of the channels that move materials.
    pub(crate) fn materials(&self) -> impl Iterator<Item = u32> {
        let moves =
            |channel: &&SharedChannel| matches!(channel.curve.property, Property::Material(_));
        self.channels.iter().filter(moves).map(|channel| channel.subject)
    }
}

/// Channels that play together, from time 0 to their last key. Cloning shares them.
#[derive(Clone, Debug)]
pub struct Clip {
    pub(crate) keyframes: Arc<Keyframes>,
    pub(crate) nodes: Arc<[Option<NodeId>]>,
    pub(crate) materials: Arc<[MaterialId]>,
}

impl Clip {
    /// Gathers channels. Of two with the same target, the later one counts.
    pub fn new(name: Option<&str>, channels: impl IntoIterator<Item = Channel>) -> Self {
        let (mut nodes, mut materials) = (Vec::new(), Vec::new());
        let mut node_indices = FxHashMap::default();
        let curves = channels.into_iter().map(|Channel { target, curve }| {
            let subject = match target {
                ChannelTarget::Node(node, _) => *node_indices.entry(node).or_insert_with(|| {
                    nodes.push(Some(node));
                    nodes.len() - 1
                }),
                ChannelTarget::Material(material, _) => {
                    materials.push(material);
                    materials.len() - 1
                }
            };
            (subject as u32, curve)
        });
        let keyframes = Arc::new(Keyframes::new(name, curves.collect()));
        Self { keyframes, nodes: nodes.into(), materials: materials.into() }
    }

    /// The clip's name.
    pub fn name(&self) -> Option<&str> {
        self.keyframes.name.as_deref()
    }

    /// The time of the last key, in seconds.
    pub fn duration(&self) -> f32 {
        self.keyframes.duration
    }

    /// The clip with one more marker, which [`Player::events`](super::Player::events) reports
    /// whenever playback crosses `seconds`. Other clones stay as they are.
    pub fn with_marker(mut self, name: &str, seconds: f32) -> Result<Self, AnimationError> {
        if !(0.0..=self.duration()).contains(&seconds) {
            return Err(AnimationError::InvalidMarker);
        }
        Arc::make_mut(&mut self.keyframes).add_markers([(name, seconds)]);
        Ok(self)
    }

    /// The name and time of each marker, in order of time.
    pub fn markers(&self) -> impl Iterator<Item = (&str, f32)> {
        self.keyframes.markers.iter().map(|marker| (&*marker.name, marker.time))
    }

    /// `None` for a node of a model that is not in the scene that was placed.
    pub(super) fn target(&self, channel: &SharedChannel) -> Option<ChannelTarget> {
        let subject = channel.subject as usize;
        Some(match channel.curve.property {
            Property::Node(property) => ChannelTarget::Node(self.nodes[subject]?, property),
            Property::Material(property) => {
                ChannelTarget::Material(self.materials[subject], property)
            }
        })
    }
}
