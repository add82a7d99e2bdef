//! The knight's movements. The feet are placed first and the legs bent to them, so they never slide.

use crate::skeleton::{ANKLE_HEIGHT, CHEST, HEAD, HEEL, HIPS, LEFT, RIGHT, SPINE, TOE};
use crate::skeleton::{Pose, turn};
use glam::{DVec3, dvec3};
use std::f64::consts::{PI, TAU};

pub struct Clip {
    pub name: &'static str,
    pub seconds: f64,
    /// Evenly spaced, from the start to the end.
    pub poses: Vec<Pose>,
    /// Each with its fraction of the clip.
    pub markers: &'static [(&'static str, f64)],
}

pub fn all() -> [Clip; 4] {
    const STEPS: &[(&str, f64)] = &[("step.L", 0.125), ("step.R", 0.625)];
    let clip = |name, seconds, spans: u32, markers, pose: &dyn Fn(f64) -> Pose| {
        let poses = (0..=spans).map(|key| pose(f64::from(key) / f64::from(spans))).collect();
        Clip { name, seconds, poses, markers }
    };
    [
        clip("idle", 2.4, 16, &[][..], &idle),
        clip("walk", WALK.seconds, 40, STEPS, &|phase| WALK.pose(phase)),
        clip("run", RUN.seconds, 40, STEPS, &|phase| RUN.pose(phase)),
        clip("strike", 0.9, 30, &[("hit", 5.0 / 9.0)], &strike),
    ]
}

fn smooth(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn mix<const N: usize>(from: [f64; N], to: [f64; N], t: f64) -> [f64; N] {
    std::array::from_fn(|index| from[index] + (to[index] - from[index]) * t)
}

/// Arms at ease, as [`Pose::set_arm`] takes them. The right one holds a sword clear of the ground.
const LEFT_ARM: [f64; 4] = [-2.0, 9.0, 18.0, 0.0];
const RIGHT_ARM: [f64; 4] = [-4.0, 10.0, 42.0, 8.0];

fn stand(pose: &mut Pose) {
    for side in [LEFT, RIGHT] {
        let ankle = dvec3(side.sign * 0.15, ANKLE_HEIGHT, side.sign * 0.04);
        pose.set_leg(side, ankle, turn(0.0, side.sign * 10.0, 0.0));
    }
}

fn idle(phase: f64) -> Pose {
    let (sway, breath) = (TAU * phase).sin_cos();
    let mut pose = Pose::with_hips_moved(dvec3(0.01 * sway, -0.016 + 0.006 * breath, 0.0));
    pose.rotations[SPINE] = turn(1.0, 0.0, sway);
    pose.rotations[CHEST] = turn(-1.5 * breath, 0.0, 0.0);
    pose.rotations[HEAD] = turn(breath, 5.0 * sway, 0.0);
    for (side, [forwards, outwards, elbow, wrist]) in [(LEFT, LEFT_ARM), (RIGHT, RIGHT_ARM)] {
        pose.set_arm(side, [forwards, outwards + breath, elbow + 2.0 * sway, wrist]);
    }
    stand(&mut pose);
    pose
}

/// A cycle of two steps. In every gait the left foot is in the middle of its stance at a quarter of
/// the cycle, so that gaits blend. Lengths are in metres and angles in degrees.
struct Gait {
    seconds: f64,
    speed: f32,
    /// The fraction of the cycle that a foot is on the ground.
    stance: f64,
    /// How far behind the hips a foot is in the middle of that.
    trail: f64,
    lift: f64,
    /// The foot's pitch as it lands on its heel, and as it leaves from its toes.
    roll: [f64; 2],
    crouch: f64,
    /// How far the hips rise in the middle of a stance. A runner's sink.
    bob: f64,
    lean: f64,
    arm_swing: f64,
    elbow: f64,
}

const WALK: Gait = Gait {
    seconds: 1.0,
    speed: fire_assets::KNIGHT_WALK_SPEED,
    stance: 0.58,
    trail: 0.04,
    lift: 0.06,
    roll: [-18.0, 42.0],
    crouch: 0.034,
    bob: 0.02,
    lean: 3.0,
    arm_swing: 22.0,
    elbow: 24.0,
};

const RUN: Gait = Gait {
    seconds: 0.68,
    speed: fire_assets::KNIGHT_RUN_SPEED,
    stance: 0.27,
    trail: 0.1,
    lift: 0.28,
    roll: [-8.0, 50.0],
    crouch: 0.06,
    bob: -0.03,
    lean: 13.0,
    arm_swing: 42.0,
    elbow: 80.0,
};

impl Gait {
    fn stride(&self) -> f64 {
        f64::from(self.speed) * self.seconds
    }

    /// The ankle over the ground and the foot's pitch, `since` cycles after it landed with its flat
    /// place at the origin.
    fn foot(&self, since: f64) -> (DVec3, f64) {
        let rolled = |pitch: f64| {
            let pivot = DVec3::Z * if pitch < 0.0 { -HEEL } else { TOE };
            pivot + turn(pitch, 0.0, 0.0) * (DVec3::Y * ANKLE_HEIGHT - pivot)
        };
        let [landing, leaving] = self.roll;
        if since <= self.stance {
            let t = since / self.stance;
            let pitch = landing * (1.0 - smooth(t / 0.25))
                + leaving * (t - 0.55).max(0.0).powi(2) / 0.45f64.powi(2);
            return (rolled(pitch), pitch);
        }
        let t = (since - self.stance) / (1.0 - self.stance);
        let ankle = rolled(leaving).lerp(rolled(landing) + DVec3::Z * self.stride(), smooth(t));
        // The heel kicks up early, and the foot comes in low.
        let lift = self.lift * (PI * t.powf(0.75)).sin();
        let pitch = leaving + (landing - leaving) * smooth(t) + 100.0 * lift * (1.0 - t);
        (ankle + DVec3::Y * lift, pitch)
    }

    fn pose(&self, phase: f64) -> Pose {
        // `left` is 1 when the left leg is in front, and `over` when the hips are over it.
        let (over, left) = (TAU * phase).sin_cos();
        let rise = self.bob * (2.0 * over * over - 1.0) - self.crouch;
        let mut pose = Pose::with_hips_moved(dvec3(0.015 * over, rise, 0.0));
        pose.travel = self.stride() * phase;
        let twist = 0.25 * self.arm_swing * left;
        pose.rotations[HIPS] = turn(0.4 * self.lean, -twist, 2.0 * over);
        pose.rotations[SPINE] = turn(0.4 * self.lean, twist, -2.0 * over);
        pose.rotations[CHEST] = turn(0.2 * self.lean, twist, 0.0);
        pose.rotations[HEAD] = turn(-0.7 * self.lean, -twist, 0.0);
        for (side, middle) in [(LEFT, 0.25), (RIGHT, 0.75)] {
            let since = (phase - middle + self.stance / 2.0).rem_euclid(1.0);
            let (ankle, pitch) = self.foot(since);
            let passed = self.stride() * (since - self.stance / 2.0) + self.trail;
            pose.set_leg(
                side,
                ankle + dvec3(side.sign * 0.11, 0.0, -passed),
                turn(pitch, 0.0, 0.0),
            );
        }
        let (swing, elbow) = (self.arm_swing * left, self.elbow);
        pose.set_arm(LEFT, [-swing - 4.0, 10.0, elbow - 0.35 * swing, 0.0]);
        // The sword arm swings less.
        pose.set_arm(
            RIGHT,
            [0.5 * swing - 6.0, 13.0, 0.6 * elbow + 30.0 + 0.15 * swing, 0.3 * elbow],
        );
        pose
    }
}

/// A cut from over the right shoulder, down and across.
fn strike(phase: f64) -> Pose {
    // The fraction of the clip; the trunk's twist and lean and the hips' drop; and the two arms.
    let keys = [
        (0.0, [0.0, 1.0, 0.012], RIGHT_ARM, LEFT_ARM),
        (0.34, [-38.0, -8.0, 0.02], [150.0, -22.0, 62.0, 5.0], [42.0, 18.0, 55.0, 0.0]),
        (0.6, [34.0, 20.0, 0.075], [52.0, -8.0, 8.0, 62.0], [-32.0, 24.0, 45.0, 0.0]),
        (0.7, [38.0, 22.0, 0.08], [42.0, -10.0, 12.0, 58.0], [-36.0, 24.0, 45.0, 0.0]),
        (1.0, [0.0, 1.0, 0.012], RIGHT_ARM, LEFT_ARM),
    ];
    let next = keys.partition_point(|key| key.0 <= phase).min(keys.len() - 1);
    let (from, to) = (keys[next - 1], keys[next]);
    let t = smooth((phase - from.0) / (to.0 - from.0));
    let [twist, lean, drop] = mix(from.1, to.1, t);
    let mut pose = Pose::with_hips_moved(dvec3(0.0, -drop, 0.002 * lean));
    pose.rotations[HIPS] = turn(0.0, 0.2 * twist, 0.0);
    pose.rotations[SPINE] = turn(0.5 * lean, 0.4 * twist, 0.0);
    pose.rotations[CHEST] = turn(0.5 * lean, 0.4 * twist, 0.0);
    pose.rotations[HEAD] = turn(-0.5 * lean, -0.7 * twist, 0.0);
    pose.set_arm(RIGHT, mix(from.2, to.2, t));
    pose.set_arm(LEFT, mix(from.3, to.3, t));
    stand(&mut pose);
    pose
}
