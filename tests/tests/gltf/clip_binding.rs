//! Clips from another file.

use crate::fixture::{Fixture, TRIANGLE};
use crate::placed;
use crate::player::secs;
use fire_core::{BindError, ItemKind, Mismatch, MismatchKind, Model, Player};
use serde_json::{Value, json};

fn skeleton(names: &[Option<&str>]) -> Fixture {
    let mut file = Fixture::empty();
    names.iter().for_each(|name| _ = file.push("nodes", json!({"name": name})));
    file
}

/// Adds to the clip "move" a channel of two keys, a second apart.
fn animate<const N: usize>(file: &mut Fixture, target: Value, values: &[[f32; N]]) {
    let index = file.json["animations"][0]["channels"].as_array().map_or(0, Vec::len);
    let sampler = json!({"input": file.scalars(&[0.0f32, 1.0]), "output": file.accessor(values)});
    file.set("/animations/0/name", json!("move"));
    file.set(&format!("/animations/0/samplers/{index}"), sampler);
    file.set(
        &format!("/animations/0/channels/{index}"),
        json!({"sampler": index, "target": target}),
    );
}

/// Its clip holds node number `n` at x = `n` + 1.
fn library(names: &[Option<&str>]) -> Model {
    let mut file = skeleton(names);
    for node in 0..names.len() {
        let target = json!({"node": node, "path": "translation"});
        animate(&mut file, target, &[[node as f32 + 1.0, 0.0, 0.0]; 2]);
    }
    file.set("/animations/0/extras/markers", json!([{"name": "hit", "time": 0.5}]));
    file.load()
}

fn kinds(mismatches: &[Mismatch]) -> Vec<(usize, MismatchKind)> {
    mismatches.iter().map(|mismatch| (mismatch.index, mismatch.kind)).collect()
}

#[test]
fn a_clip_binds_by_name_to_one_copy_and_keeps_its_markers() {
    let model = skeleton(&[Some("tail"), Some("arm"), Some("hips")]).load();
    let (mut content, first) = placed(&model);
    let second = content.add_model(&model).unwrap();
    let clip = second.bind_clip(&library(&[Some("hips"), Some("arm")]), "move").unwrap();
    let mut player = Player::new(clip);
    content.animate(&mut player, secs(0.75));
    let nodes = first.nodes().chain(second.nodes());
    let xs = nodes.map(|(_, node)| content.scene.transform(node).unwrap().translation.x);
    assert_eq!(Vec::from_iter(xs), [0.0, 0.0, 0.0, 0.0, 2.0, 1.0]);
    assert_eq!(player.events().count(), 1);
}

#[test]
fn what_does_not_match_is_an_error_or_a_report() {
    use MismatchKind::{Ambiguous, Missing, Unnamed};
    let model = skeleton(&[Some("hips"), Some("arm"), Some("arm"), Some("leg")]).load();
    let (mut content, copy) = placed(&model);
    let source =
        library(&[Some("wing"), Some("arm"), None, Some("leg"), Some("leg"), Some("hips")]);
    assert_eq!(copy.bind_clip(&source, "fly").unwrap_err(), BindError::UnknownClip("fly".into()));
    let error = copy.bind_clip(&source, "move").unwrap_err();
    assert!(error.to_string().contains(r#"node "wing" is not in the model"#), "{error}");

    let (clip, report) = copy.bind_clips(&source, str::to_owned).remove(0);
    let expected = [(0, Missing), (1, Ambiguous), (2, Unnamed), (3, Ambiguous), (4, Ambiguous)];
    assert_eq!(kinds(&report), expected);
    assert_eq!(error, BindError::Mismatches(report));
    content.animate(&mut Player::new(clip), secs(0.5));
    let xs = copy.nodes().map(|(_, node)| content.scene.transform(node).unwrap().translation.x);
    assert_eq!(Vec::from_iter(xs), [6.0, 0.0, 0.0, 0.0]);
}

#[test]
fn names_can_be_translated() {
    let (_, copy) = placed(&skeleton(&[Some("hips")]).load());
    let source = library(&[Some("rig:Hips")]);
    let bound = copy.bind_clips(&source, |name| name.trim_start_matches("rig:").to_lowercase());
    assert_eq!(bound[0].1, []);
    let (unbound, report) = copy.bind_clips(&source, str::to_owned).remove(0);
    assert_eq!((unbound.duration(), report.len()), (1.0, 1));
}

#[test]
fn morph_targets_must_agree_and_a_shared_material_is_not_moved() {
    let face = |targets: usize, is_animated: bool| {
        let mut file = Fixture::triangle();
        (0..targets).for_each(|_| file.morph_target(&TRIANGLE));
        file.set("/nodes/0/name", json!("face")).set("/materials/0/name", json!("skin"));
        if is_animated {
            animate(&mut file, json!({"node": 0, "path": "weights"}), &vec![[0.5]; 2 * targets]);
            let pointer = json!({"pointer": "/materials/0/pbrMetallicRoughness/roughnessFactor"});
            let target =
                json!({"path": "pointer", "extensions": {"KHR_animation_pointer": pointer}});
            animate(&mut file, target, &[[0.5]; 2]);
        }
        file.load()
    };
    let source = face(2, true);
    assert!(placed(&face(2, true)).1.bind_clip(&source, "move").is_ok());
    let (_, report) = placed(&face(3, false)).1.bind_clips(&source, str::to_owned).remove(0);
    assert_eq!(
        kinds(&report),
        [(0, MismatchKind::MorphTargets), (0, MismatchKind::SharedMaterial)]
    );
    assert_eq!([report[0].item, report[1].item], [ItemKind::Node, ItemKind::Material]);
}
