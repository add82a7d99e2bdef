//! Skins, morph targets and the file's clips, judged by where the vertices end up.

use crate::fixture::Fixture;
use crate::samples::skinned;
use crate::{PRIMITIVE, assert_bounds, first_mesh, placed, posed};
use fire_core::WarningKind;
use fire_core::glam::{Vec2, Vec4, vec4};
use fire_core::gltf::LoadErrorKind;
use serde_json::json;

#[test]
fn joints_move_vertices_and_the_skinned_node_does_not() {
    let mut file = skinned();
    file.set("/nodes/0/translation", json!([50, 0, 0])).set("/nodes/0/scale", json!([0, 0, 0]));
    assert_bounds(&mut placed(&file.load()).0, [0.0, 0.0, 5.0], [1.0, 1.0, 5.0]);
    // A quarter turn of the knee, about (0, 1), takes (1, 0) to (1, 2) and leaves (0, 1) alone.
    file.channel("2/rotation", "LINEAR", &[0.0, 2.0], &[[0i8, 0, 0, 127], [0, 0, 127, 0]]);
    file.set("/animations/0/samplers/0/interpolation", json!(null));
    assert_bounds(&mut posed(&file.load(), 1.0).0, [0.0, 0.0, 5.0], [1.0, 2.0, 5.0]);
}

#[test]
fn morphs_apply_before_the_skin() {
    let mut file = skinned();
    file.morph_target(&[[0.0, 0.0, 1.0]; 3]);
    file.set("/meshes/0/weights", json!([0.5])).set("/nodes/1/scale", json!([1, 1, 4]));
    assert_bounds(&mut placed(&file.load()).0, [0.0, 0.0, 7.0], [1.0, 1.0, 7.0]);
}

#[test]
fn a_skeleton_outside_the_scene_and_missing_bind_matrices_still_pose() {
    let mut file = skinned();
    file.set("/scenes/0/nodes", json!([0])).set("/skins/0/inverseBindMatrices", json!(null));
    file.set("/skins/0/joints", json!([2, 2]));
    assert_bounds(&mut placed(&file.load()).0, [0.0, 1.0, 5.0], [1.0, 2.0, 5.0]);
}

#[test]
fn weights_are_renormalized_over_all_sets() {
    let mut file = skinned();
    file.attribute("WEIGHTS_0", &[[1.0f32, 0.0, 0.0, 0.0], [0.0; 4], [-1.0, 2.0, 0.0, 0.0]]);
    // A joint of no weight may be anything.
    file.attribute("JOINTS_1", &[[1u16, 999, 0, 0]; 3]);
    file.attribute("WEIGHTS_1", &[[3.0f32, 0.0, 0.0, 0.0], [0.0; 4], [0.0; 4]]);
    let sets = first_mesh(&file.load_warning(&[(WarningKind::Repaired, PRIMITIVE)])).joint_sets;
    assert_eq!(sets[0].weights, [vec4(0.25, 0.0, 0.0, 0.0), Vec4::X, Vec4::Y]);
    assert_eq!(sets[1].weights, [vec4(0.75, 0.0, 0.0, 0.0), Vec4::ZERO, Vec4::ZERO]);
}

#[test]
fn a_skin_with_too_few_joints_or_matrices_is_refused() {
    skinned()
        .set("/skins/0/joints", json!([1]))
        .assert_refused(LoadErrorKind::OutOfRange, "/skins/0");
    let place = "/skins/0/inverseBindMatrices";
    skinned()
        .set("/skins/0/joints", json!([1, 2, 0]))
        .assert_refused(LoadErrorKind::OutOfRange, place);
}

#[test]
fn hundreds_of_joints_and_targets_all_count() {
    let mut file = Fixture::triangle();
    file.attribute("JOINTS_0", &[[699u16, 0, 0, 0]; 3]);
    file.attribute("WEIGHTS_0", &[[255u8, 0, 0, 0]; 3]);
    let joints =
        Vec::from_iter((0..700).map(|x| file.push("nodes", json!({"translation": [x, 0, 0]}))));
    (0..301).for_each(|y| file.morph_target(&[[0.0, y as f32, 0.0]; 3]));
    let weights = Vec::from_iter((0..301).map(|target| [f32::from(target == 300)]));
    file.set("/skins/0/joints", joints.into()).set("/nodes/0/skin", json!(0));
    file.channel("0/weights", "STEP", &[0.0], &weights);
    assert_bounds(&mut posed(&file.load(), 0.0).0, [699.0, 300.0, 0.0], [700.0, 301.0, 0.0]);
}

#[test]
fn node_weights_override_mesh_weights_and_a_pointer_moves_one() {
    let mut file = Fixture::triangle();
    file.morph_target(&[[0.0, 0.0, 1.0]; 3]);
    file.morph_target(&[[0.0, 0.0, 10.0]; 3]);
    let assert_z = |(mut content, _), z| assert_bounds(&mut content, [0.0, 0.0, z], [1.0, 1.0, z]);
    assert_z(placed(&file.load()), 0.0);
    assert_z(placed(&file.set("/meshes/0/weights", json!([1, 2])).load()), 21.0);
    assert_z(placed(&file.set("/nodes/0/weights", json!([3, 4])).load()), 43.0);
    assert_z(
        posed(&file.channel("/nodes/0/weights/1", "STEP", &[0.0], &[[5.0f32]]).load(), 0.0),
        53.0,
    );
}

#[test]
fn morph_targets_keep_their_uv_and_color_offsets() {
    let mut file = Fixture::triangle();
    let (uvs, colors) = (
        file.attribute("TEXCOORD_0", &[[0.5f32; 2]; 3]),
        file.attribute("COLOR_0", &[[0.25f32; 3]; 3]),
    );
    file.primitive()["targets"] = json!([{"TEXCOORD_0": uvs, "COLOR_0": colors}]);
    let target = &first_mesh(&file.load()).morph_targets[0];
    assert_eq!(
        (target.uv_sets[0][2], target.colors[2]),
        (Vec2::splat(0.5), vec4(0.25, 0.25, 0.25, 0.0))
    );
}

#[test]
fn cubic_weights_are_grouped_by_tangent_and_then_by_target() {
    let mut file = Fixture::triangle();
    (0..2).for_each(|_| file.morph_target(&[[0.0; 3]; 3]));
    let keys = [9.0f32, 9.0, 0.0, 1.0, 4.0, 0.0, 0.0, 0.0, 0.0, 3.0, 9.0, 9.0];
    file.channel("0/weights", "CUBICSPLINE", &[0.0, 2.0], keys.as_chunks::<1>().0);
    let (content, copy) = posed(&file.load(), 1.0);
    // Half way, each value counts a half, and the out-tangent an eighth of the two seconds.
    assert_eq!(content.scene.morph_weights(copy.node(0).unwrap()).unwrap(), [1.0, 2.0]);
}

#[test]
fn sloppy_keys_are_repaired_and_too_few_values_refused() {
    let along_x = [0.0f32, 1.0, 2.0].map(|x| [x, 0.0, 0.0]);
    let moved = |times: &[f32], values: &[[f32; 3]]| {
        Fixture::triangle().channel("0/translation", "LINEAR", times, values).clone()
    };
    let channel = "/animations/0/channels/0";
    let model =
        moved(&[0.0, 2.0, 1.0], &along_x).load_warning(&[(WarningKind::Repaired, "/accessors/1")]);
    assert_bounds(&mut posed(&model, 1.0).0, [0.5, 0.0, 0.0], [1.5, 1.0, 0.0]);
    let model = moved(&[0.0, 1.0], &along_x).load_warning(&[(WarningKind::Repaired, channel)]);
    assert_bounds(&mut posed(&model, 9.0).0, [1.0, 0.0, 0.0], [2.0, 1.0, 0.0]);
    moved(&[0.0], &[[f32::NAN; 3]]).load_warning(&[(WarningKind::Skipped, channel)]);
    moved(&[0.0, 1.0], &along_x[..1]).assert_refused(LoadErrorKind::InvalidData, channel);
    moved(&[f32::NAN], &along_x[..1]).assert_refused(LoadErrorKind::InvalidData, "/accessors/1");
}
