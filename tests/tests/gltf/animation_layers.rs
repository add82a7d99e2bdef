//! Layers, masks, one-shots and blend spaces.

use crate::assert_near;
use crate::player::{Rig, secs};
use fire_core::Interpolation::{Linear, Step};
use fire_core::glam::{Quat, Vec3};
use fire_core::{
    AnimationError, AnimationLayer, AnimationLayerId, Channel, ChannelTarget, Clip, JointMask,
    Material, MaterialProperty, Motion, NodeProperty, Player, Transform,
};
use std::time::Duration;

const AT_ONCE: Duration = Duration::ZERO;

fn add(player: &mut Player, mut layer: AnimationLayer, clip: Clip) -> AnimationLayerId {
    layer.cross_fade(clip, AT_ONCE);
    player.add_layer(layer)
}

fn holding(values: &[(ChannelTarget, &[f32])]) -> Clip {
    let channels = values.iter().map(|(target, value)| Channel::new(*target, Step, &[0.0], value));
    Clip::new(None, channels.map(Result::unwrap))
}

#[test]
fn a_layer_has_its_own_weight_and_speed() {
    let mut rig = Rig::new();
    let mut player = Player::new(rig.along_x(Linear, &[0.0, 8.0], &[0.0, 8.0]));
    let clip = rig.along_x(Linear, &[0.0, 32.0], &[100.0, 132.0]);
    let id = add(&mut player, AnimationLayer::new(), clip);
    player.layer_mut(id).unwrap().set_weight(0.25).unwrap();
    player.layer_mut(id).unwrap().set_speed(4.0).unwrap();
    player.set_speed(0.5);
    assert_eq!(rig.after(&mut player, 2.0).translation.x, 0.75 * 1.0 + 0.25 * 104.0);
    player.layer_mut(id).unwrap().fade_weight(0.75, secs(4.0)).unwrap();
    let xs = [2.0, 4.0].map(|seconds| rig.after(&mut player, seconds).translation.x);
    assert_eq!(xs, [0.5 * 2.0 + 0.5 * 108.0, 0.25 * 4.0 + 0.75 * 116.0]);
}

#[test]
fn a_mask_weighs_each_joint_and_leaves_the_others_alone() {
    let mut rig = Rig::new();
    let mut child = |parent| rig.content.scene.add_node(parent, Transform::IDENTITY).unwrap();
    let (leg, spine, free) = (child(rig.node), child(rig.node), child(rig.node));
    let arm = child(spine);
    let at = |nodes: &[_], x: f32| {
        let channel = |&node| Channel::translation(node, Step, &[0.0], &[Vec3::X * x]).unwrap();
        Clip::new(None, nodes.iter().map(channel))
    };
    let mut player = Player::new(at(&[leg, spine, arm], 2.0));
    let mask = JointMask::branch(&rig.content.scene, spine).unwrap().with_node(spine, 0.5).unwrap();
    add(&mut player, AnimationLayer::new().with_mask(mask), at(&[leg, spine, arm, free], 10.0));
    rig.after(&mut player, 0.0);
    rig.content.scene.set_translation(free, Vec3::X * 7.0).unwrap();
    rig.after(&mut player, 1.0);
    let x = |node| rig.content.scene.transform(node).unwrap().translation.x;
    assert_eq!([leg, spine, arm, free].map(x), [2.0, 6.0, 10.0, 7.0]);
}

#[test]
fn an_additive_layer_adds_the_change_from_its_start_and_never_accumulates() {
    let mut rig = Rig::new();
    let clip = |places: [Vec3; 2], turns: [Quat; 2], sizes: [f32; 2]| {
        let (node, times) = (rig.node, [0.0, 1.0]);
        let channels = [
            Channel::translation(node, Linear, &times, &places),
            Channel::rotation(node, Linear, &times, &turns),
            Channel::scale(node, Linear, &times, &sizes.map(Vec3::splat)),
        ];
        Clip::new(None, channels.map(Result::unwrap))
    };
    let (facing, start) = (Quat::from_rotation_y(1.0), Quat::from_rotation_z(0.7));
    let mut player = Player::new(clip([Vec3::Y; 2], [facing; 2], [3.0; 2]));
    let nod =
        clip([Vec3::X, Vec3::X * 5.0], [start, start * Quat::from_rotation_x(0.8)], [2.0, 6.0]);
    let id = add(&mut player, AnimationLayer::additive(), nod);
    player.layer_mut(id).unwrap().set_weight(0.5).unwrap();
    for seconds in [0.5, 1.0, 0.0] {
        let pose = rig.after(&mut player, seconds);
        assert_near(pose.translation, [1.0, 1.0, 0.0]);
        assert_near(pose.scale, [4.5; 3]);
        assert!(pose.rotation.abs_diff_eq(facing * Quat::from_rotation_x(0.2), 1e-5));
    }
}

#[test]
fn an_additive_pose_is_measured_from_its_reference() {
    let mut rig = Rig::new();
    let [base, neutral, aim] = [10.0, 1.0, 4.0].map(|x| rig.along_x(Step, &[0.0], &[x]));
    let mut player = Player::new(base);
    add(&mut player, AnimationLayer::additive_from(neutral), aim);
    assert_eq!(rig.after(&mut player, 1.0).translation.x, 13.0);
}

#[test]
fn morph_weights_and_materials_blend_and_one_weight_meets_a_channel_of_all() {
    let mut rig = Rig::new();
    let material = rig.content.assets.add_material(Material::default()).unwrap();
    let roughness = ChannelTarget::Material(material, MaterialProperty::Roughness);
    let on_node = |property| ChannelTarget::Node(rig.node, property);
    let (all, fifth) = (on_node(NodeProperty::MorphWeights), on_node(NodeProperty::MorphWeight(4)));
    let mut player =
        Player::new(holding(&[(all, &[0.0, 0.0, 0.0, 1.0, 0.5]), (roughness, &[0.25])]));
    let over = holding(&[(all, &[1.0, 0.0, 0.0, 0.0, 0.5]), (roughness, &[0.75])]);
    for clip in [over, holding(&[(fifth, &[1.0])])] {
        let id = add(&mut player, AnimationLayer::new(), clip);
        player.layer_mut(id).unwrap().set_weight(0.5).unwrap();
    }
    rig.after(&mut player, 1.0);
    assert_eq!(rig.content.scene.morph_weights(rig.node).unwrap(), [0.5, 0.0, 0.0, 0.5, 0.75]);
    assert_eq!(rig.content.assets.material(material).unwrap().roughness, 0.5);
}

#[test]
fn a_one_shot_fades_in_and_out_on_any_layer_and_in_either_direction() {
    for (is_upper, speed) in [(false, 1.0), (true, 1.0), (true, -1.0)] {
        let mut rig = Rig::new();
        let mut player = Player::new(rig.along_x(Step, &[0.0], &[0.0]));
        let upper = player.add_layer(AnimationLayer::new());
        player.set_speed(speed);
        let layer = player.layer_mut(if is_upper { upper } else { AnimationLayerId::BASE });
        layer.unwrap().play_once(rig.along_x(Step, &[0.0, 4.0], &[8.0; 2]), secs(1.0), secs(2.0));
        let steps = [0.0, 0.5, 1.0, 2.0, 0.5, 1.0];
        let xs = steps.map(|seconds| rig.after(&mut player, seconds).translation.x);
        assert_eq!(xs, [0.0, 4.0, 8.0, 2.0, 0.0, 0.0]);
        assert!(!player.layer(upper).unwrap().is_playing());
    }
}

#[test]
fn a_one_shot_that_is_started_again_does_not_jump() {
    let mut rig = Rig::new();
    let mut player = Player::new(rig.along_x(Step, &[0.0], &[0.0]));
    let [long, short] =
        [(9.0, 8.0), (3.0, 4.0)].map(|(end, x)| rig.along_x(Step, &[0.0, end], &[x; 2]));
    player.play_once(long, secs(1.0), secs(1.0));
    rig.after(&mut player, 2.0);
    player.play_once(short, secs(1.0), secs(1.0));
    let xs = [0.0, 0.5, 1.0, 1.0, 1.0].map(|seconds| rig.after(&mut player, seconds).translation.x);
    assert_eq!(xs, [8.0, 6.0, 4.0, 2.0, 0.0]);
}

#[test]
fn what_a_stopped_masked_or_removed_layer_moved_returns_to_rest_and_is_left_alone() {
    let endings: [fn(&mut Player, AnimationLayerId); 4] = [
        |player, id| {
            [9.0, 0.0].into_iter().for_each(|it| player.layer_mut(id).unwrap().stop(secs(it)))
        },
        |player, id| player.layer_mut(id).unwrap().stop(secs(0.5)),
        |player, id| player.layer_mut(id).unwrap().set_mask(Some(JointMask::none())),
        |player, id| player.remove_layer(id).unwrap(),
    ];
    for end in endings {
        let mut rig = Rig::new();
        rig.content.scene.set_translation(rig.node, Vec3::X).unwrap();
        let mut player = Player::new(Clip::new(None, []));
        let id = add(&mut player, AnimationLayer::new(), rig.along_x(Step, &[0.0], &[5.0]));
        assert_eq!(rig.after(&mut player, 1.0).translation.x, 5.0);
        end(&mut player, id);
        assert_eq!(rig.after(&mut player, 1.0).translation.x, 1.0);
        rig.content.scene.set_translation(rig.node, Vec3::Y).unwrap();
        assert_eq!(rig.after(&mut player, 1.0).translation, Vec3::Y);
    }
}

#[test]
fn a_blend_space_keeps_cycles_of_different_lengths_in_phase() {
    let mut rig = Rig::new();
    // Each shows its phase in x, and which clip it is in y.
    let cycle = |seconds, y| {
        let keys = [Vec3::new(0.0, y, 0.0), Vec3::new(1.0, y, 0.0)];
        Clip::new(None, [Channel::translation(rig.node, Linear, &[0.0, seconds], &keys).unwrap()])
    };
    let space = Motion::blend_space([(3.0, cycle(1.0, 1.0)), (1.0, cycle(4.0, 0.0))]).unwrap();
    let mut player = Player::new(space);
    for (position, seconds, expected) in
        [(0.0, 1.0, [0.25, 0.0]), (9.0, 0.25, [0.5, 1.0]), (2.0, 1.0, [0.125, 0.8])]
    {
        player.set_blend(position).unwrap();
        assert_near(rig.after(&mut player, seconds).translation, [expected[0], expected[1], 0.0]);
    }
    assert_eq!((player.clip().duration(), player.time()), (1.0, 0.125));
}

#[test]
fn bad_settings_are_refused_and_change_nothing() {
    use AnimationError::{BaseLayer, InvalidBlendSpace, NotFinite, UnknownLayer, UnknownNode};
    let (rig, other) = (Rig::new(), Rig::new());
    let clip = rig.along_x(Step, &[0.0], &[0.0]);
    for positions in [&[][..], &[1.0, 1.0], &[f32::NAN], &[0.0, -0.0]] {
        let space = Motion::blend_space(positions.iter().map(|&at| (at, clip.clone())));
        assert_eq!(space.unwrap_err(), InvalidBlendSpace);
    }
    let mask = JointMask::branch(&rig.content.scene, other.node);
    assert_eq!(mask.unwrap_err(), UnknownNode(other.node));
    assert_eq!(JointMask::all().with_node(rig.node, f32::NAN).unwrap_err(), NotFinite);

    let (mut player, mut second) = (Player::new(clip.clone()), Player::new(clip));
    let [id, foreign] = [&mut player, &mut second].map(|it| it.add_layer(AnimationLayer::new()));
    let layer = player.layer_mut(id).unwrap();
    let results =
        [layer.set_weight(f32::NAN), layer.set_speed(f32::INFINITY), layer.set_blend(f32::NAN)];
    assert_eq!(results, [Err(NotFinite); 3]);
    assert_eq!([layer.weight(), layer.speed(), layer.blend()], [1.0, 1.0, 0.0]);
    let removals = [foreign, AnimationLayerId::BASE, id, id].map(|id| player.remove_layer(id));
    assert_eq!(removals, [Err(UnknownLayer), Err(BaseLayer), Ok(()), Err(UnknownLayer)]);
}
