//! The demo knight, played as a game would.

use crate::player::secs;
use crate::{load_with, placed};
use fire_assets::{KNIGHT_GLB, KNIGHT_RUN_SPEED, KNIGHT_WALK_SPEED};
use fire_core::glam::Vec3;
use fire_core::gltf::Loader;
use fire_core::{
    AnimationEventKind, AnimationLayer, AnimationLayerId, Clip, JointMask, Model, ModelInstance,
    Motion, Player, RootMotion, SceneContent, Workers,
};

fn model() -> Model {
    let model = load_with(&Loader::new(), KNIGHT_GLB).unwrap();
    assert_eq!(model.warnings(), []);
    model
}

/// A player that moves at `speed`, its upper body's layer, and the strike.
fn rig(
    content: &SceneContent,
    knight: &ModelInstance,
    speed: f32,
) -> (Player, AnimationLayerId, Clip) {
    let (clip, node) =
        (|name| knight.find_clip(name).unwrap(), |name| knight.find_node(name).unwrap());
    let gaits = [(0.0, "idle"), (KNIGHT_WALK_SPEED, "walk"), (KNIGHT_RUN_SPEED, "run")];
    let mut player =
        Player::new(Motion::blend_space(gaits.map(|(at, name)| (at, clip(name)))).unwrap());
    player.set_blend(speed).unwrap();
    player.set_root_motion(RootMotion::new(&content.scene, node("root"), knight.root()).unwrap());
    let mask = JointMask::branch(&content.scene, node("spine")).unwrap();
    let upper = player.add_layer(AnimationLayer::new().with_mask(mask));
    (player, upper, clip("strike"))
}

#[test]
fn the_knight_is_valid_gltf_and_small() {
    second_reader::Gltf::from_slice(KNIGHT_GLB).unwrap();
    let model = model();
    let indices = |mesh| model.assets().mesh(mesh).unwrap().data().indices.len();
    let triangles: usize = model.primitives(0).map(|it| indices(it.mesh) / 3).sum();
    assert!((1000..=2000).contains(&triangles), "{triangles}");
}

#[test]
fn a_foot_on_the_ground_does_not_slide() {
    let between = KNIGHT_WALK_SPEED.midpoint(KNIGHT_RUN_SPEED);
    for (speed, tolerance) in
        [(KNIGHT_WALK_SPEED, 0.002), (KNIGHT_RUN_SPEED, 0.004), (between, 0.03)]
    {
        let (mut content, knight) = placed(&model());
        let (mut player, ..) = rig(&content, &knight, speed);
        let (foot, mut toes) = (knight.find_node("foot.L").unwrap(), Vec::new());
        // The part of the second cycle when the left toes are down in both gaits.
        for frame in 0..400 {
            content.animate(&mut player, secs(0.004));
            let phase = player.time() / player.clip().duration();
            if (0.2..0.37).contains(&phase) && frame > 130 {
                let foot = content.scene.world_transform(foot).unwrap();
                toes.push(foot.transform_point3(Vec3::new(0.0, -0.09, 0.18)));
            } else if !toes.is_empty() {
                break;
            }
        }
        assert!(toes.len() > 20 && toes[0].z > 1.0);
        let ground = toes[0].with_y(0.0);
        let worst = toes.iter().map(|toe| toe.distance(ground)).fold(0.0, f32::max);
        assert!(worst < tolerance, "{worst} m at {speed} m/s");
    }
}

/// 200 armed knights, each striking every 1.5 s. Returns where their swords end, and the hits and
/// ends that they reported.
fn battle(workers: Option<&Workers>) -> (Vec<Vec3>, [usize; 2]) {
    let (model, mut content) = (model(), SceneContent::new());
    let (mut players, mut strikes, mut swords) = (Vec::new(), Vec::new(), Vec::new());
    for index in 0..200 {
        let knight = content.add_model(&model).unwrap();
        swords.push(content.add_model_scene(&model, 1, knight.find_node("hand.R")).unwrap().root());
        let (player, upper, strike) = rig(&content, &knight, index as f32 / 50.0);
        players.push(player);
        strikes.push((upper, strike));
    }
    let mut counts = [0; 2];
    let mut round = |frames| {
        for frame in 0..frames {
            for (player, (upper, strike)) in players.iter_mut().zip(&strikes).filter(|_| frame == 0)
            {
                player.layer_mut(*upper).unwrap().play_once(strike.clone(), secs(0.1), secs(0.2));
            }
            match workers {
                Some(workers) => content.animate_all(&mut players, secs(0.05), workers),
                None => players.iter_mut().for_each(|player| content.animate(player, secs(0.05))),
            }
            for event in players.iter().flat_map(Player::events) {
                counts[0] += usize::from(event.kind == AnimationEventKind::Marker("hit"));
                counts[1] += usize::from(event.kind == AnimationEventKind::Finished);
            }
        }
    };
    round(30);
    assert_eq!(allocation_counter::measure(|| round(30)).count_total, 0);
    let place = |sword| content.scene.world_transform(sword).unwrap().translation.into();
    (swords.into_iter().map(place).collect(), counts)
}

#[test]
fn a_crowd_walks_and_strikes_without_allocating_and_the_same_in_parallel() {
    let (swords, counts) = battle(None);
    assert_eq!(counts, [400, 400]);
    for (index, sword) in swords.iter().enumerate() {
        assert!((sword.z - 3.0 * index as f32 / 50.0).abs() < 0.5, "{index}: {sword}");
    }
    assert_eq!(battle(Some(&Workers::new(4))), (swords, counts));
}
