//! Taking travel and turning out of a joint's channels, and giving them to a node above it.

use super::layout::Layout;
use super::{AnimationError, ChannelTarget, Clip, NodeProperty};
use crate::{NodeId, Scene, Transform};
use glam::{Affine3A, DQuat, DVec3, Quat, Vec3, Vec4};
use std::f64::consts::TAU;

/// How a [`Player`](super::Player) moves a character by its clips.
///
/// The joint stays where each clip starts it, and a node above, the carrier, takes over its travel
/// along the ground and its turning about the up axis.
#[derive(Clone, Copy, Debug)]
pub struct RootMotion {
    pub(super) joint: NodeId,
    carrier: NodeId,
    /// From the space of the joint's parent, where all is worked out, to the carrier's.
    to_carrier: Affine3A,
    /// Where the joint is if no clip moves it.
    rest: Vec3,
    /// In the carrier's space.
    up: Vec3,
    axes: Axes,
    moves_carrier: bool,
}

/// Which parts of a joint's movement are root motion.
#[derive(Clone, Copy, Debug)]
struct Axes {
    /// In the space of the joint's parent.
    up: DVec3,
    turns: bool,
    climbs: bool,
}

/// A turn about the up axis and then a translation, in the space of the joint's parent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Displacement {
    translation: DVec3,
    angle: f64,
}

impl Displacement {
    pub(super) fn lerp(self, other: Self, weight: f32) -> Self {
        let weight = f64::from(weight);
        Self {
            translation: self.translation.lerp(other.translation, weight),
            angle: self.angle * (1.0 - weight) + other.angle * weight,
        }
    }
}

impl Axes {
    fn turn(&self, angle: f64, vector: DVec3) -> DVec3 {
        if angle == 0.0 { vector } else { DQuat::from_axis_angle(self.up, angle) * vector }
    }

    /// `second`, from where `first` ends and the way that it faces.
    fn compose(&self, first: Displacement, second: Displacement) -> Displacement {
        let translation = first.translation + self.turn(first.angle, second.translation);
        Displacement { translation, angle: first.angle + second.angle }
    }

    fn invert(&self, Displacement { translation, angle }: Displacement) -> Displacement {
        Displacement { translation: -self.turn(-angle, translation), angle: -angle }
    }

    /// `step` taken `count` times, by squaring. A negative count goes back.
    fn repeat(&self, step: Displacement, count: f64) -> Displacement {
        let mut step = if count < 0.0 { self.invert(step) } else { step };
        let (mut left, mut sum) = (count.abs() as u64, Displacement::default());
        while left > 0 {
            if left & 1 == 1 {
                sum = self.compose(sum, step);
            }
            (step, left) = (self.compose(step, step), left >> 1);
        }
        sum
    }
}

impl RootMotion {
    /// Moves `carrier`, usually [`ModelInstance::root`](crate::ModelInstance::root), by the channels
    /// of `joint`, usually the skeleton's root or hips. y is up.
    ///
    /// The nodes between the two may turn and scale evenly, but must stay as they are now.
    pub fn new(scene: &Scene, joint: NodeId, carrier: NodeId) -> Result<Self, AnimationError> {
        let transform = |node| scene.transform(node).map_err(|_| AnimationError::UnknownNode(node));
        let parent = |node| scene.parent(node).ok().flatten().ok_or(AnimationError::InvalidCarrier);
        let rest = transform(joint)?.translation;
        transform(carrier)?;
        let (mut node, mut to_carrier) = (parent(joint)?, Affine3A::IDENTITY);
        while node != carrier {
            to_carrier = transform(node)?.to_affine() * to_carrier;
            node = parent(node)?;
        }
        if !to_carrier.matrix3.determinant().is_normal() {
            return Err(AnimationError::InvalidCarrier);
        }
        let axes = Axes { up: DVec3::Y, turns: true, climbs: false };
        Self { joint, carrier, to_carrier, rest, up: Vec3::Y, axes, moves_carrier: true }
            .with_up(Vec3::Y)
    }

    /// Sets the direction that is up, in the carrier's space.
    pub fn with_up(mut self, up: Vec3) -> Result<Self, AnimationError> {
        self.up = up.try_normalize().ok_or(AnimationError::InvalidUp)?;
        let local = self.to_carrier.matrix3.inverse() * self.up;
        self.axes.up = local.as_dvec3().try_normalize().ok_or(AnimationError::InvalidCarrier)?;
        Ok(self)
    }

    /// Whether the carrier takes over turning. It does by default. Turn it off for hips that only sway.
    pub fn with_turning(mut self, turns: bool) -> Self {
        self.axes.turns = turns;
        self
    }

    /// Whether the carrier takes over movement along the up axis too. By default it does not.
    pub fn with_vertical(mut self, climbs: bool) -> Self {
        self.axes.climbs = climbs;
        self
    }

    /// Leaves the carrier alone, for a program that moves it by
    /// [`Player::root_delta`](super::Player::root_delta) itself, as physics does.
    pub fn report_only(self) -> Self {
        Self { moves_carrier: false, ..self }
    }

    pub(super) fn compose(&self, first: Displacement, second: Displacement) -> Displacement {
        self.axes.compose(first, second)
    }

    /// `moved` in the carrier's own space.
    pub(super) fn in_carrier(&self, moved: Displacement) -> Transform {
        let Affine3A { matrix3, translation: origin } = self.to_carrier;
        let angle = (moved.angle % TAU) as f32 * matrix3.determinant().signum();
        let (rotation, origin) = (Quat::from_axis_angle(self.up, angle), Vec3::from(origin));
        let translation = matrix3 * moved.translation.as_vec3() + (origin - rotation * origin);
        Transform { translation, rotation, scale: Vec3::ONE }
    }

    /// A carrier that is gone is left out, like any other node.
    pub(super) fn move_carrier(&self, scene: &mut Scene, delta: Transform) {
        if !self.moves_carrier || delta == Transform::IDENTITY {
            return;
        }
        let Ok(mut carrier) = scene.transform(self.carrier) else { return };
        carrier.translation += carrier.rotation * (carrier.scale * delta.translation);
        // A mirrored character turns the other way.
        let signs = carrier.scale.signum();
        let axis = delta.rotation.xyz() * signs * signs.element_product();
        carrier.rotation *= Quat::from_vec4(axis.extend(delta.rotation.w));
        _ = scene.set_transform(self.carrier, carrier);
    }
}

/// A channel's index in its clip, and its lane in a pose unless it is masked.
type Place = (u32, Option<u32>);

/// The root motion of one clip.
#[derive(Clone, Debug)]
pub(super) struct RootPath {
    axes: Axes,
    translation: Option<Place>,
    rotation: Option<Place>,
    start: Vec3,
    start_rotation: Quat,
    /// From the clip's start to its end.
    lap: Displacement,
}

impl RootPath {
    /// `None` if the clip does not move the joint.
    pub(super) fn new(root: &RootMotion, clip: &Clip, layout: &Layout) -> Option<Self> {
        let find = |property| {
            let target = ChannelTarget::Node(root.joint, property);
            let mut channels = clip.keyframes.channels.iter();
            let index = channels.rposition(|channel| clip.target(channel) == Some(target))?;
            Some((index as u32, layout.floats(target).map(|floats| floats.start as u32 / 4)))
        };
        let (translation, rotation) =
            (find(NodeProperty::Translation), find(NodeProperty::Rotation));
        translation.or(rotation)?;
        let mut path = Self {
            axes: root.axes,
            translation,
            rotation,
            start: value(clip, translation, 0.0).map_or(root.rest, Vec4::truncate),
            start_rotation: value(clip, rotation, 0.0).map_or(Quat::IDENTITY, Quat::from_vec4),
            lap: Displacement::default(),
        };
        path.lap = path.at(clip, clip.duration());
        Some(path)
    }

    /// The part of the way from the start to `translation` that the carrier takes over.
    fn travel(&self, translation: Vec4) -> DVec3 {
        let way = translation.truncate().as_dvec3() - self.start.as_dvec3();
        if self.axes.climbs { way } else { way.reject_from_normalized(self.axes.up) }
    }

    /// The twist about the up axis from the start to `rotation`.
    fn angle(&self, rotation: Vec4) -> f64 {
        if !self.axes.turns || rotation == self.start_rotation.into() {
            return 0.0;
        }
        let turn =
            Quat::from_vec4(rotation).as_dquat() * self.start_rotation.as_dquat().conjugate();
        2.0 * turn.xyz().dot(self.axes.up).atan2(turn.w)
    }

    /// From the clip's start to `seconds`. The turn is about the joint, wherever that stands.
    fn at(&self, clip: &Clip, seconds: f32) -> Displacement {
        let travel = value(clip, self.translation, seconds).map(|it| self.travel(it));
        let angle = value(clip, self.rotation, seconds).map_or(0.0, |it| self.angle(it));
        let start = self.start.as_dvec3();
        let translation = travel.unwrap_or_default() + (start - self.axes.turn(angle, start));
        Displacement { translation, angle }
    }

    /// From one time to another, over a signed number of loop ends. Its angle is the short way
    /// round, so that it can be blended.
    pub(super) fn between(&self, clip: &Clip, from: f32, to: f32, wraps: f64) -> Displacement {
        if from == to && wraps == 0.0 {
            return Displacement::default();
        }
        let back = self.axes.invert(self.at(clip, from));
        let laps = self.axes.compose(back, self.axes.repeat(self.lap, wraps));
        let moved = self.axes.compose(laps, self.at(clip, to));
        Displacement { angle: moved.angle - TAU * (moved.angle / TAU).round(), ..moved }
    }

    /// Takes the root motion out of a pose that was just sampled from the clip.
    pub(super) fn hold_in_place(&self, pose: &mut [Vec4]) {
        if let Some((_, Some(lane))) = self.translation {
            let lane = &mut pose[lane as usize];
            *lane = (lane.truncate().as_dvec3() - self.travel(*lane)).as_vec3().extend(0.0);
        }
        if let Some((_, Some(lane))) = self.rotation {
            let lane = &mut pose[lane as usize];
            let back = Quat::from_axis_angle(self.axes.up.as_vec3(), -self.angle(*lane) as f32);
            *lane = (back * Quat::from_vec4(*lane)).into();
        }
    }
}

fn value(clip: &Clip, place: Option<Place>, seconds: f32) -> Option<Vec4> {
    Some(clip.keyframes.channels[place?.0 as usize].curve.value_at(seconds))
}
