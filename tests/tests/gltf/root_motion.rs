//! Root motion, against the same clips played without it and against small steps.

use crate::assert_near;
use crate::player::secs;
use fire_core::Interpolation::Linear;
use fire_core::glam::{Affine3A, Quat, Vec3};
use fire_core::{
    AnimationError, AnimationLayer, Channel, Clip, JointMask, Motion, NodeId, Playback, Player,
    RootMotion, SceneContent, Transform,
};
use std::f32::consts::{FRAC_PI_2, PI};

/// A carrier, a node between, and a joint.
struct Walker {
    content: SceneContent,
    carrier: NodeId,
    between: Transform,
    joint: NodeId,
}

impl Walker {
    fn new() -> Self {
        Self::with(Transform::IDENTITY, Transform::IDENTITY)
    }

    fn with(carrier: Transform, between: Transform) -> Self {
        let mut content = SceneContent::new();
        let carrier = content.scene.add_node(None, carrier).unwrap();
        let parent = content.scene.add_node(carrier, between).unwrap();
        let joint = content.scene.add_node(parent, Transform::IDENTITY).unwrap();
        Self { content, carrier, between, joint }
    }

    /// `path` gives the joint's place and heading in the carrier's space, for a fraction of the clip.
    fn clip(&self, seconds: f32, path: impl Fn(f32) -> (Vec3, f32)) -> Clip {
        let parts: [f32; 33] = std::array::from_fn(|key| key as f32 / 32.0);
        let (times, keys) = (parts.map(|part| part * seconds), parts.map(path));
        let places = keys.map(|key| self.between.to_affine().inverse().transform_point3(key.0));
        let turns = keys.map(|key| self.between.rotation.inverse() * Quat::from_rotation_y(key.1));
        let translation = Channel::translation(self.joint, Linear, &times, &places).unwrap();
        Clip::new(
            None,
            [translation, Channel::rotation(self.joint, Linear, &times, &turns).unwrap()],
        )
    }

    fn straight(&self, seconds: f32, speed: f32) -> Clip {
        self.clip(seconds, |part| (Vec3::new(0.0, 1.0 + part, part * seconds * speed), 0.0))
    }

    /// A quarter of the circle of radius 2 about x = 2, in a second.
    fn arc(&self) -> Clip {
        self.clip(1.0, |part| (on_circle(part), part * FRAC_PI_2))
    }

    fn root(&self) -> RootMotion {
        RootMotion::new(&self.content.scene, self.joint, self.carrier).unwrap()
    }

    fn player(&self, motion: impl Into<Motion>) -> Player {
        let mut player = Player::new(motion);
        player.set_root_motion(self.root());
        player
    }

    /// The carrier after `seconds`, which are played backwards if negative.
    fn after(&mut self, player: &mut Player, seconds: f32) -> Transform {
        player.set_speed(seconds.signum());
        self.content.animate(player, secs(seconds.abs()));
        self.content.scene.transform(self.carrier).unwrap()
    }

    fn joint(&self) -> Affine3A {
        self.content.scene.world_transform(self.joint).unwrap()
    }
}

fn on_circle(seconds: f32) -> Vec3 {
    let (sin, cos) = (seconds * FRAC_PI_2).sin_cos();
    Vec3::new(2.0 - 2.0 * cos, 0.0, 2.0 * sin)
}

#[track_caller]
fn assert_close(found: Affine3A, expected: Affine3A, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not {expected}");
}

#[test]
fn a_turning_clip_goes_round_its_circle_in_any_steps_and_either_direction() {
    let mut walker = Walker::new();
    let (mut player, mut time) = (walker.player(walker.arc()), 0.0);
    for seconds in [0.25, 0.75, 0.5, 6.0, -0.75, -9.25, 0.0, 401.5, -399.0] {
        time += seconds;
        let heading = Quat::from_rotation_y(time % 4.0 * FRAC_PI_2);
        let expected = Affine3A::from_rotation_translation(heading, on_circle(time % 4.0));
        assert_close(walker.after(&mut player, seconds).to_affine(), expected, 1e-3);
        assert_close(walker.joint(), expected, 1e-3);
    }
}

#[test]
fn the_joint_goes_through_the_world_as_it_would_without_root_motion() {
    let translation = Vec3::new(1.0, 2.0, 3.0);
    let tilted =
        |angle, scale| Transform { translation, rotation: Quat::from_rotation_x(angle), scale };
    let mirror = Vec3::new(-2.0, 2.0, 2.0);
    for (carrier, between) in
        [(Vec3::splat(2.0), Vec3::splat(0.01)), (mirror, Vec3::ONE), (Vec3::ONE, mirror)]
    {
        let mut walkers =
            [(); 2].map(|()| Walker::with(tilted(0.3, carrier), tilted(FRAC_PI_2, between)));
        let path =
            |part: f32| (Vec3::new(1.0 + part * part, part, 3.0 * part), 0.5 + 1.5 * PI * part);
        let [plain, moved] = &mut walkers;
        let mut players = (Player::new(plain.clip(1.0, path)), moved.player(moved.clip(1.0, path)));
        for _ in 0..4 {
            let still = plain.after(&mut players.0, 0.23);
            assert_ne!(moved.after(&mut players.1, 0.23), still);
            assert_close(moved.joint(), plain.joint(), 1e-3);
        }
    }
}

#[test]
fn a_blend_space_travels_at_the_speed_of_its_position() {
    for (speed, steps) in [(0.4, 1), (1.0, 7), (2.5, 1), (2.5, 100), (4.0, 3)] {
        let mut walker = Walker::new();
        let gaits = [(3.0, 0.0), (1.1, 1.0), (0.6, 4.0)];
        let space =
            Motion::blend_space(gaits.map(|(seconds, at)| (at, walker.straight(seconds, at))));
        let mut player = walker.player(space.unwrap());
        player.set_blend(speed).unwrap();
        let end = (0..steps).map(|_| walker.after(&mut player, 5.0 / steps as f32)).last().unwrap();
        assert!(end.translation.abs_diff_eq(Vec3::Z * 5.0 * speed, 1e-3), "{speed}: {end:?}");
    }
}

#[test]
fn fades_and_blends_of_curves_end_in_the_same_place_at_any_frame_rate() {
    let end = |steps: u32| {
        let mut walker = Walker::new();
        let mut player = walker.player(walker.straight(0.7, 3.0));
        let space = Motion::blend_space([(-1.0, walker.arc()), (1.0, walker.straight(2.0, 1.0))]);
        player.cross_fade(space.unwrap(), secs(2.0));
        let mut layer = AnimationLayer::new();
        layer.play_once(walker.straight(1.5, -2.0), secs(0.5), secs(0.5));
        player.add_layer(layer);
        (0..steps)
            .map(|_| walker.after(&mut player, 6.0 / steps as f32))
            .last()
            .unwrap()
            .to_affine()
    };
    assert_close(end(1), end(1000), 0.02);

    let mut walker = Walker::new();
    let mut player = walker.player(walker.straight(1.0, 1.0));
    player.cross_fade(walker.straight(0.5, 3.0), secs(2.0));
    assert_near(walker.after(&mut player, 3.0).translation, [0.0, 0.0, 2.0 * 2.0 + 3.0]);
}

#[test]
fn layers_count_by_their_weight_and_mask() {
    let masked = AnimationLayer::new().with_mask(JointMask::none());
    for (mut layer, speed) in
        [(AnimationLayer::new(), 2.0), (AnimationLayer::additive(), 2.5), (masked, 1.0)]
    {
        let mut walker = Walker::new();
        let mut player = walker.player(walker.straight(1.0, 1.0));
        layer.cross_fade(walker.straight(1.0, 3.0), secs(0.0));
        layer.set_weight(0.5).unwrap();
        player.add_layer(layer);
        assert_near(walker.after(&mut player, 1.5).translation, [0.0, 0.0, 1.5 * speed]);
    }
}

#[test]
fn the_options_choose_what_the_carrier_takes() {
    let run = |choose: fn(RootMotion) -> RootMotion| {
        let mut walker = Walker::new();
        let mut player =
            Player::new(walker.clip(1.0, |part| (Vec3::new(0.0, 2.0, 4.0) * part, part)));
        player.set_root_motion(choose(walker.root()));
        player.set_playback(Playback::Clamp);
        (walker.after(&mut player, 9.0), player.root_delta())
    };
    let (carrier, delta) = run(|root| root);
    assert_near(carrier.translation, [0.0, 0.0, 4.0]);
    assert!(carrier.rotation.abs_diff_eq(Quat::from_rotation_y(1.0), 1e-5));
    assert_eq!(run(RootMotion::report_only), (Transform::IDENTITY, delta));
    assert_near(run(|root| root.with_vertical(true)).0.translation, [0.0, 2.0, 4.0]);
    assert_near(run(|root| root.with_up(Vec3::Z).unwrap()).0.translation, [0.0, 2.0, 0.0]);
    assert_eq!(run(|root| root.with_turning(false)).0.rotation, Quat::IDENTITY);
}

#[test]
fn a_seek_does_not_move_the_carrier_and_a_wrong_carrier_is_refused() {
    let mut walker = Walker::new();
    let mut player = walker.player(walker.arc());
    player.seek(0.7);
    assert_eq!(walker.after(&mut player, 0.0), Transform::IDENTITY);

    let Walker { content, carrier, joint, .. } = &walker;
    let error = |joint, carrier| RootMotion::new(&content.scene, joint, carrier).unwrap_err();
    let foreign = Walker::new().joint;
    assert_eq!(error(*carrier, *joint), AnimationError::InvalidCarrier);
    assert_eq!(error(*joint, *joint), AnimationError::InvalidCarrier);
    assert_eq!(error(*joint, foreign), AnimationError::UnknownNode(foreign));
    assert_eq!(walker.root().with_up(Vec3::ZERO).unwrap_err(), AnimationError::InvalidUp);
}
