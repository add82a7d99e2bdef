//! Markers and ends are reported once for each crossing.

use crate::player::{Rig, secs};
use fire_core::Interpolation::Linear;
use fire_core::{
    AnimationError, AnimationEventKind, AnimationLayer, Clip, Motion, Playback, Player,
};
use serde_json::json;
use std::time::Duration;

/// Four seconds, with markers at both ends and between.
fn marked(rig: &Rig) -> Clip {
    let clip = rig.along_x(Linear, &[0.0, 4.0], &[0.0, 4.0]);
    let markers = [("z", 4.0), ("a", 0.0), ("m", 1.0)];
    markers.into_iter().fold(clip, |clip, (name, time)| clip.with_marker(name, time).unwrap())
}

/// The events of one update: the markers' names, and a full stop for an end.
fn play(rig: &mut Rig, player: &mut Player, seconds: f32) -> String {
    player.set_speed(seconds.signum());
    rig.after(player, seconds.abs());
    let names = player.events().map(|event| match event.kind {
        AnimationEventKind::Marker(name) => name,
        _ => ".",
    });
    names.collect()
}

#[test]
fn markers_fire_in_order_over_loop_ends_backwards_and_in_long_steps() {
    let mut rig = Rig::new();
    let mut player = Player::new(marked(&rig));
    let steps = [0.0, 1.0, 0.0, 3.0, 0.5, 9.0, -0.5, -0.5, -9.0];
    let expected = ["", "am", "", "z", "a", "mzamzam", "m", "", "azmazmaz"];
    assert_eq!(steps.map(|seconds| play(&mut rig, &mut player, seconds)), expected);
}

#[test]
fn the_events_of_a_run_do_not_depend_on_how_it_is_cut_into_updates() {
    let (mut rig, mut dice) = (Rig::new(), fastrand::Rng::with_seed(1));
    for round in 0..200 {
        let sign = if round % 2 == 0 { 1.0 } else { -1.0 };
        let mut whole = Player::new(marked(&rig));
        whole.seek(dice.u8(..=8) as f32 / 2.0);
        let mut cut = whole.clone();
        // Quarters land on markers and ends exactly. The last step leaves them.
        let steps = (0..20).map(|_| dice.u8(..40) as f32 / 4.0).chain([0.125]);
        let steps = Vec::from_iter(steps.map(|seconds| sign * seconds));
        let pieces = String::from_iter(steps.iter().map(|&step| play(&mut rig, &mut cut, step)));
        assert_eq!(pieces, play(&mut rig, &mut whole, steps.iter().sum()));
        assert!(pieces.len() > 20);
    }
}

#[test]
fn a_clamped_clip_reports_each_arrival_at_an_end_and_a_seek_skips_markers() {
    let mut rig = Rig::new();
    let mut player = Player::new(marked(&rig));
    player.set_playback(Playback::Clamp);
    let found = [99.0, 1.0, -99.0, -1.0].map(|seconds| play(&mut rig, &mut player, seconds));
    assert_eq!(found, ["amz.", "", "ma.", ""]);
    player.seek(2.0);
    assert_eq!(play(&mut rig, &mut player, 1.0), "");
}

#[test]
fn a_one_shot_that_one_update_spans_still_reports_its_markers_and_end() {
    let mut rig = Rig::new();
    let mut player = Player::new(Clip::new(None, []));
    let id = player.add_layer(AnimationLayer::new());
    for (seconds, expected) in [(60.0, "amz."), (-60.0, "zma.")] {
        player.layer_mut(id).unwrap().play_once(marked(&rig), secs(1.0), secs(1.0));
        assert_eq!(play(&mut rig, &mut player, seconds), expected);
        assert!(player.events().all(|event| event.layer == id && !event.is_replaced));
        assert_eq!(play(&mut rig, &mut player, seconds), "");
    }
    player.layer_mut(id).unwrap().set_weight(0.0).unwrap();
    player.layer_mut(id).unwrap().play_once(marked(&rig), secs(1.0), secs(1.0));
    assert_eq!(play(&mut rig, &mut player, 60.0), ".");
}

#[test]
fn a_replaced_clip_reports_only_until_it_has_faded_away() {
    let mut rig = Rig::new();
    for (fade, expected) in [(0.0, ""), (2.0, "am")] {
        let mut player = Player::new(marked(&rig));
        player.cross_fade(Clip::new(None, []), secs(fade));
        assert_eq!(play(&mut rig, &mut player, 60.0), expected);
        assert!(player.events().all(|event| event.is_replaced));
    }
}

#[test]
fn a_blend_space_reports_the_markers_of_one_clip() {
    let mut rig = Rig::new();
    let gait = |seconds: f32, name| {
        rig.along_x(Linear, &[0.0, seconds], &[0.0; 2]).with_marker(name, seconds / 2.0).unwrap()
    };
    let space = Motion::blend_space([(0.0, gait(2.0, "w")), (1.0, gait(1.0, "r"))]).unwrap();
    let mut player = Player::new(space);
    let found = [0.25, 0.5].map(|position| {
        player.set_blend(position).unwrap();
        play(&mut rig, &mut player, 8.0)
    });
    assert_eq!(found, ["wwwww", "rrrrrr"]);
}

#[test]
fn an_endless_update_takes_no_time() {
    let mut rig = Rig::new();
    let mut player = Player::new(marked(&rig));
    player.set_speed(f32::MAX);
    rig.content.animate(&mut player, Duration::MAX);
    assert_eq!(player.events().take(1000).count(), 1000);
}

#[test]
fn markers_come_from_extras_or_from_code() {
    let mut file = crate::samples::character();
    let markers =
        json!([{"name": "late", "time": 1e9}, {"name": "hit", "time": 0.25}, {"name": 1}, 7]);
    file.set("/animations/0/extras", json!({"markers": markers}));
    let clip = crate::placed(&file.load()).1.clip(0).unwrap();
    let more = clip.clone().with_marker("start", 0.0).unwrap();
    assert_eq!(Vec::from_iter(clip.markers()), [("hit", 0.25), ("late", clip.duration())]);
    assert_eq!(more.markers().count(), 3);
    for time in [-0.1, 1e9, f32::NAN] {
        assert_eq!(clip.clone().with_marker("", time).unwrap_err(), AnimationError::InvalidMarker);
    }
}
