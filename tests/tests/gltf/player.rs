//! Clips made in code, and their playback.

use crate::assert_near;
use fire_core::Interpolation::{CubicSpline, Linear, Step};
use fire_core::glam::{Quat, Vec3, Vec4};
use fire_core::{
    AnimationError, Channel, Clip, Interpolation, NodeId, Playback, Player, SceneContent,
    Transform, Workers,
};
use std::time::Duration;

pub fn secs(seconds: f32) -> Duration {
    Duration::from_secs_f32(seconds)
}

pub struct Rig {
    pub content: SceneContent,
    pub node: NodeId,
}

impl Rig {
    pub fn new() -> Self {
        let mut content = SceneContent::new();
        let node = content.scene.add_node(None, Transform::IDENTITY).unwrap();
        Self { content, node }
    }

    pub fn along_x(&self, interpolation: Interpolation, times: &[f32], xs: &[f32]) -> Clip {
        let values = Vec::from_iter(xs.iter().map(|x| Vec3::X * *x));
        Clip::new(None, [Channel::translation(self.node, interpolation, times, &values).unwrap()])
    }

    pub fn after(&mut self, player: &mut Player, seconds: f32) -> Transform {
        self.content.animate(player, Duration::from_secs_f32(seconds));
        self.content.scene.transform(self.node).unwrap()
    }

    fn x_at<const N: usize>(&mut self, clip: Clip, times: [f32; N]) -> [f32; N] {
        let mut player = Player::new(clip);
        times.map(|time| {
            player.seek(time);
            self.after(&mut player, 0.0).translation.x
        })
    }
}

#[test]
fn step_and_linear_hold_outside_their_keys_and_jump_at_a_repeated_time() {
    let mut rig = Rig::new();
    let (times, xs) = ([1.0, 2.0, 2.0, 4.0], [10.0, 20.0, 30.0, 50.0]);
    let moments = [0.0, 1.5, 4.0, 2.0, 1.0, 3.0];
    assert_eq!(
        rig.x_at(rig.along_x(Step, &times, &xs), moments),
        [10.0, 10.0, 50.0, 30.0, 10.0, 30.0]
    );
    assert_eq!(
        rig.x_at(rig.along_x(Linear, &times, &xs), moments),
        [10.0, 15.0, 50.0, 30.0, 10.0, 40.0]
    );
}

#[test]
fn a_cubic_spline_reproduces_a_cubic() {
    let mut rig = Rig::new();
    // x = t^3, whose slope is 3 at t = 1 and 27 at t = 3. The outer tangents are never read.
    let clip = rig.along_x(CubicSpline, &[1.0, 3.0], &[99.0, 1.0, 3.0, 27.0, 27.0, 99.0]);
    assert_eq!(rig.x_at(clip, [0.0, 1.5, 2.0, 2.5, 3.0]), [1.0, 3.375, 8.0, 15.625, 27.0]);
}

#[test]
fn rotations_turn_the_short_way_at_constant_speed() {
    let (mut rig, axis) = (Rig::new(), Vec3::new(2.0, -1.0, 2.0) / 3.0);
    for (degrees, sign) in
        [(0.0f32, 1.0), (0.01, -1.0), (20.0, 1.0), (51.0, -2.0), (53.0, 1.0), (170.0, -1.0)]
    {
        let turned = |part: f32| Quat::from_axis_angle(axis, 1.0 + part * degrees.to_radians());
        let channel =
            Channel::rotation(rig.node, Linear, &[0.0, 1.0], &[turned(0.0), turned(1.0) * sign]);
        let mut player = Player::new(Clip::new(None, [channel.unwrap()]));
        for step in 1..8 {
            let found = Vec4::from(rig.after(&mut player, 0.125).rotation);
            let expected = Vec4::from(turned(step as f32 / 8.0));
            assert!(found.abs_diff_eq(expected, 2e-6), "{degrees}: {found} is not {expected}");
        }
    }
}

#[test]
fn cubic_rotations_are_normalized_and_their_keys_not_flipped() {
    let mut rig = Rig::new();
    let (flat, end) = (Quat::from_array([0.0; 4]), Quat::from_rotation_z(240f32.to_radians()));
    let keys = [flat, Quat::IDENTITY, flat, flat, end, flat];
    let clip =
        Clip::new(None, [Channel::rotation(rig.node, CubicSpline, &[0.0, 2.0], &keys).unwrap()]);
    let rotation = rig.after(&mut Player::new(clip), 1.0).rotation;
    assert!(rotation.abs_diff_eq(Quat::from_rotation_z(120f32.to_radians()), 1e-6));
}

#[test]
fn the_clip_loops_as_a_whole_while_shorter_channels_hold() {
    let mut rig = Rig::new();
    let short =
        Channel::translation(rig.node, Linear, &[0.0, 1.0], &[Vec3::ZERO, Vec3::X]).unwrap();
    let long =
        Channel::scale(rig.node, Linear, &[0.0, 4.0], &[Vec3::ZERO, Vec3::splat(4.0)]).unwrap();
    let mut player = Player::new(Clip::new(Some("both"), [short, long]));
    let poses = [2.5, 2.0, 40.0].map(|seconds| rig.after(&mut player, seconds));
    assert_eq!(
        poses.map(|pose| (pose.translation.x, pose.scale.x)),
        [(1.0, 2.5), (0.5, 0.5), (0.5, 0.5)]
    );
    assert!(!player.is_finished());
}

#[test]
fn speed_scales_time_and_a_clamped_clip_finishes_at_either_end() {
    let mut rig = Rig::new();
    let mut player = Player::new(rig.along_x(Linear, &[0.0, 4.0], &[0.0, 4.0]));
    let mut run = |player: &mut Player, speed| {
        player.set_speed(speed);
        (rig.after(player, 1.0).translation.x, player.is_finished())
    };
    assert_eq!(run(&mut player, -1.0), (3.0, false));
    player.set_playback(Playback::Clamp);
    let steps = [0.5, f32::NAN, 9.0, -1.0, f32::MIN].map(|speed| run(&mut player, speed));
    assert_eq!(steps, [(3.5, false), (3.5, false), (4.0, true), (3.0, false), (0.0, true)]);
    player.seek(f32::NAN);
    assert_eq!(player.time(), 0.0);
}

#[test]
fn a_cross_fade_blends_two_running_clips() {
    let mut rig = Rig::new();
    let mut player = Player::new(rig.along_x(Linear, &[0.0, 8.0], &[0.0, 8.0]));
    rig.after(&mut player, 2.0);
    player.cross_fade(rig.along_x(Linear, &[0.0, 8.0], &[100.0, 180.0]), Duration::from_secs(4));
    let xs = [0.0, 1.0, 3.0, 1.0].map(|seconds| rig.after(&mut player, seconds).translation.x);
    assert_eq!(xs, [2.0, 0.75 * 3.0 + 0.25 * 110.0, 140.0, 150.0]);
}

#[test]
fn a_walk_that_fades_in_from_a_clamped_attack_loops() {
    let mut rig = Rig::new();
    let mut player = Player::new(rig.along_x(Linear, &[0.0, 1.0], &[50.0, 60.0]));
    player.set_playback(Playback::Clamp);
    rig.after(&mut player, 3.0);
    player.cross_fade(rig.along_x(Linear, &[0.0, 2.0], &[0.0, 2.0]), secs(1.0));
    let xs = [0.5, 2.0, 3.0].map(|seconds| rig.after(&mut player, seconds).translation.x);
    assert_eq!(xs, [0.5 * 60.0 + 0.5 * 0.5, 0.5, 1.5]);
    assert!(!player.is_finished());
}

#[test]
fn an_interrupted_fade_does_not_jump() {
    let mut rig = Rig::new();
    let [a, b, c] = [0.0, 8.0, 100.0].map(|x| rig.along_x(Step, &[0.0], &[x]));
    let mut player = Player::new(a);
    player.cross_fade(b, Duration::from_secs(4));
    assert_eq!(rig.after(&mut player, 1.0).translation.x, 2.0);
    player.cross_fade(c, Duration::from_secs(2));
    let xs = [0.0, 1.0, 1.0].map(|seconds| rig.after(&mut player, seconds).translation.x);
    assert_eq!(xs, [2.0, 0.5 * 4.0 + 0.5 * 100.0, 100.0]);
}

#[test]
fn what_only_one_clip_moves_fades_from_and_to_rest_and_is_then_left_alone() {
    let mut rig = Rig::new();
    rig.content.scene.set_translation(rig.node, Vec3::X * 2.0).unwrap();
    let mut player = Player::new(rig.along_x(Step, &[0.0], &[10.0]));
    rig.after(&mut player, 1.0);
    let turn = Channel::rotation(rig.node, Step, &[0.0], &[Quat::from_rotation_z(2.0)]).unwrap();
    player.cross_fade(Clip::new(None, [turn]), Duration::from_secs(4));
    let pose = rig.after(&mut player, 1.0);
    assert_near(pose.translation, [8.0, 0.0, 0.0]);
    assert!(pose.rotation.abs_diff_eq(Quat::from_rotation_z(0.5), 1e-6));
    assert_eq!(rig.after(&mut player, 9.0).translation.x, 2.0);

    rig.content.scene.set_translation(rig.node, Vec3::Y).unwrap();
    assert_eq!(rig.after(&mut player, 1.0).translation, Vec3::Y);
}

#[test]
fn bad_keys_are_refused() {
    let node = Rig::new().node;
    let error = |interpolation, times: &[f32], values: &[Vec3]| {
        Channel::scale(node, interpolation, times, values).unwrap_err()
    };
    assert_eq!(error(Linear, &[], &[]), AnimationError::InvalidTimes);
    assert_eq!(error(Linear, &[1.0, 0.0], &[Vec3::ONE; 2]), AnimationError::InvalidTimes);
    assert!(matches!(
        error(CubicSpline, &[0.0], &[Vec3::ONE]),
        AnimationError::ValueCount { keys: 1, values: 3, .. }
    ));
    assert_eq!(error(Step, &[0.0], &[Vec3::NAN]), AnimationError::InvalidValue);
    let zero = Channel::rotation(node, Step, &[0.0], &[Quat::from_array([0.0; 4])]);
    assert_eq!(zero.unwrap_err(), AnimationError::InvalidValue);
}

#[test]
fn a_crowd_sampled_in_parallel_is_posed_as_one_by_one() {
    let model = crate::samples::character().load();
    let poses = |workers: Option<Workers>| {
        let mut content = SceneContent::new();
        let mut players = Vec::from_iter((0..200u8).map(|index| {
            let mut player =
                Player::new(content.add_model(&model).unwrap().find_clip("kick").unwrap());
            player.seek(f32::from(index) / 100.0);
            player
        }));
        let elapsed = Duration::from_millis(300);
        match workers {
            Some(workers) => content.animate_all(&mut players, elapsed, &workers),
            None => players.iter_mut().for_each(|player| content.animate(player, elapsed)),
        }
        let scene = &content.scene;
        Vec::from_iter(
            scene
                .nodes()
                .map(|node| (scene.transform(node), scene.morph_weights(node).unwrap().to_vec())),
        )
    };
    let expected = poses(None);
    assert_ne!(expected[..4], expected[4..8]);
    assert_eq!(poses(Some(Workers::new(4))), expected);
}
