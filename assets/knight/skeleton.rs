//! The joints, and poses of them. At rest no joint is turned, and the arms hang down.

use glam::{DMat3, DQuat, DVec3, EulerRot, dvec3};

pub type Joint = usize;

pub const ROOT: Joint = 0;
pub const HIPS: Joint = 1;
pub const SPINE: Joint = 2;
pub const CHEST: Joint = 3;
pub const NECK: Joint = 4;
pub const HEAD: Joint = 5;
pub const JOINTS: usize = 18;

pub const ANKLE_HEIGHT: f64 = 0.09;
/// How far the sole reaches behind and before the ankle.
pub const HEEL: f64 = 0.08;
pub const TOE: f64 = 0.18;

/// The limbs of one side.
#[derive(Clone, Copy)]
pub struct Side {
    /// Of x. The knight's left is +x.
    pub sign: f64,
    pub upper_arm: Joint,
    pub forearm: Joint,
    pub hand: Joint,
    pub thigh: Joint,
    pub shin: Joint,
    pub foot: Joint,
}

pub const LEFT: Side =
    Side { sign: 1.0, upper_arm: 6, forearm: 7, hand: 8, thigh: 9, shin: 10, foot: 11 };
pub const RIGHT: Side =
    Side { sign: -1.0, upper_arm: 12, forearm: 13, hand: 14, thigh: 15, shin: 16, foot: 17 };

pub struct Bone {
    pub name: String,
    pub parent: Option<Joint>,
    /// In the model's space.
    pub position: DVec3,
}

pub fn bones() -> Vec<Bone> {
    let trunk = [
        ("root", 0.0),
        ("hips", 0.92),
        ("spine", 1.02),
        ("chest", 1.2),
        ("neck", 1.45),
        ("head", 1.52),
    ];
    let mut bones = Vec::from_iter(trunk.into_iter().enumerate().map(|(joint, (name, y))| Bone {
        name: name.into(),
        parent: joint.checked_sub(1),
        position: DVec3::Y * y,
    }));
    for (side, suffix) in [(LEFT, "L"), (RIGHT, "R")] {
        let limbs = [
            ("upper_arm", CHEST, 0.28, 1.39),
            ("forearm", side.upper_arm, 0.28, 1.12),
            ("hand", side.forearm, 0.28, 0.87),
            ("thigh", HIPS, 0.11, 0.88),
            ("shin", side.thigh, 0.11, 0.48),
            ("foot", side.shin, 0.11, ANKLE_HEIGHT),
        ];
        bones.extend(limbs.map(|(name, parent, x, y)| Bone {
            name: format!("{name}.{suffix}"),
            parent: Some(parent),
            position: dvec3(side.sign * x, y, 0.0),
        }));
    }
    bones
}

/// From degrees: `x` pitches forwards, then `z` rolls, then `y` turns to the knight's left.
pub fn turn(x: f64, y: f64, z: f64) -> DQuat {
    DQuat::from_euler(EulerRot::YZX, y.to_radians(), z.to_radians(), x.to_radians())
}

pub struct Pose {
    /// How far the root has gone along z.
    pub travel: f64,
    /// Relative to the root.
    pub hips: DVec3,
    pub rotations: [DQuat; JOINTS],
}

impl Pose {
    pub fn with_hips_moved(offset: DVec3) -> Self {
        let hips = bones()[HIPS].position + offset;
        Self { travel: 0.0, hips, rotations: [DQuat::IDENTITY; JOINTS] }
    }

    /// In degrees: how far the arm is raised forwards and outwards, the elbow is bent, and the
    /// wrist is tipped down.
    pub fn set_arm(&mut self, side: Side, [forwards, outwards, elbow, wrist]: [f64; 4]) {
        self.rotations[side.upper_arm] =
            turn(0.0, 0.0, side.sign * outwards) * turn(-forwards, 0.0, 0.0);
        self.rotations[side.forearm] = turn(-elbow, 0.0, 0.0);
        self.rotations[side.hand] = turn(wrist, 0.0, 0.0);
    }

    /// Bends a leg, knee forwards, to put its ankle at a point relative to the root. Set the hips first.
    pub fn set_leg(&mut self, side: Side, ankle: DVec3, foot: DQuat) {
        let bones = bones();
        let at = |joint: Joint| bones[joint].position;
        let (upper, lower) =
            (at(side.thigh).distance(at(side.shin)), at(side.shin).distance(at(side.foot)));
        let hips = self.rotations[HIPS];
        let reach = ankle - (self.hips + hips * (at(side.thigh) - at(HIPS)));
        let length = reach.length().min(0.999 * (upper + lower));
        let corner =
            |a: f64, b: f64| ((a * a + length * length - b * b) / (2.0 * a * length)).acos();
        let y = -reach.normalize();
        let x = DVec3::X.reject_from_normalized(y).normalize();
        let straight = DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)));
        let thigh = straight * DQuat::from_rotation_x(-corner(upper, lower));
        let shin = straight * DQuat::from_rotation_x(corner(lower, upper));
        self.rotations[side.thigh] = hips.inverse() * thigh;
        self.rotations[side.shin] = thigh.inverse() * shin;
        self.rotations[side.foot] = shin.inverse() * foot;
    }
}
