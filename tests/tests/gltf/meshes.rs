//! Primitive modes, repairs and tangents.

use crate::fixture::{Fixture, TRIANGLE, draco_points, draco_triangle};
use crate::{PRIMITIVE, assert_bounds, assert_near, first_mesh, placed};
use fire_core::glam::{Vec2, Vec3, Vec4};
use fire_core::gltf::LoadErrorKind;
use fire_core::{Topology, WarningKind};
use serde_json::json;

const REPAIRED: &[(WarningKind, &str)] = &[(WarningKind::Repaired, PRIMITIVE)];

#[test]
fn every_mode_becomes_a_list_with_the_same_winding() {
    let lists: [(_, &[u32]); 7] = [
        (Topology::Points, &[0, 1, 2, 3, 4, 5]),
        (Topology::Lines, &[0, 1, 2, 3, 4, 5]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 0]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 4, 4, 5]),
        (Topology::Triangles, &[0, 1, 2, 3, 4, 5]),
        (Topology::Triangles, &[0, 1, 2, 1, 3, 2, 2, 3, 4, 3, 5, 4]),
        (Topology::Triangles, &[1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5, 0]),
    ];
    for (mode, (topology, corners)) in lists.into_iter().enumerate() {
        let mut file = Fixture::with_positions(&[[0.0f32; 3]; 6]);
        file.primitive()["mode"] = mode.into();
        let plain = first_mesh(&file.load());
        assert_eq!((plain.topology, plain.corner_count()), (topology, corners.len()));
        assert!(plain.indices.is_empty() || plain.indices == corners, "mode {mode}");
        let reversed = first_mesh(&file.indices(&[5u8, 4, 3, 2, 1, 0]).load());
        assert_eq!(reversed.indices, Vec::from_iter(corners.iter().map(|corner| 5 - corner)));
    }
}

#[test]
fn the_largest_index_of_each_width_restarts_every_mode() {
    const R: u32 = u32::MAX;
    let lists: [&[u32]; 7] = [
        &[0, 1, 2, 3, 4, 5, 6, 7],
        &[0, 1, 3, 4, 5, 6],
        &[0, 1, 1, 2, 2, 0, 3, 4, 4, 5, 5, 6, 6, 3],
        &[0, 1, 1, 2, 3, 4, 4, 5, 5, 6],
        &[0, 1, 2, 3, 4, 5],
        &[0, 1, 2, 3, 4, 5, 4, 6, 5],
        &[1, 2, 0, 4, 5, 3, 5, 6, 3],
    ];
    let indices = [R, 0, 1, 2, R, R, 3, 4, 5, 6, R, 7, R];
    for (mode, corners) in lists.into_iter().enumerate() {
        let mut file = Fixture::with_positions(&[[0.0f32; 3]; 8]);
        file.primitive()["mode"] = mode.into();
        for file in [
            file.indices(&indices.map(|index| index as u8)).clone(),
            file.indices(&indices.map(|index| index as u16)).clone(),
            file.indices(&indices).clone(),
        ] {
            let model = file.load_warning(if [1, 4].contains(&mode) { REPAIRED } else { &[] });
            assert_eq!(first_mesh(&model).indices, corners, "mode {mode}");
        }
    }
    // Neither another width's value nor a restart excuses an index that names no vertex.
    for indices in [[0u16, 1, 2, 255], [0, 1, u16::MAX, 3]] {
        Fixture::triangle().indices(&indices).assert_refused(LoadErrorKind::OutOfRange, PRIMITIVE);
    }
}

#[test]
fn the_largest_index_is_a_vertex_where_there_is_one_unless_the_file_declares_restart() {
    let mut file = Fixture::with_positions(&[[0.0f32; 3]; 256]);
    file.indices(&[0u8, 1, 255, 2, 3]).primitive()["mode"] = 3.into();
    assert_eq!(first_mesh(&file.load()).indices, [0, 1, 1, 255, 255, 2, 2, 3]);
    file.set("/extensionsRequired", json!(["KHR_mesh_primitive_restart"]));
    assert_eq!(first_mesh(&file.load()).indices, [0, 1, 2, 3]);
}

#[test]
fn a_draco_point_cloud_gives_points_and_so_does_a_mesh_drawn_as_them() {
    let colors = [[255, 0, 51, 255]; 3];
    let (cloud, mesh) = (draco_points(&TRIANGLE, &colors), draco_triangle(&TRIANGLE, &colors));
    for (stream, mode) in [(&cloud, json!(0)), (&cloud, json!(null)), (&mesh, json!(0))] {
        let mut file = crate::samples::draco();
        let view = file.view(stream);
        file.primitive()["extensions"]["KHR_draco_mesh_compression"]["bufferView"] = view.into();
        file.primitive()["mode"] = mode;
        let mesh = first_mesh(&file.load());
        assert_eq!((mesh.topology, mesh.corner_count()), (Topology::Points, 3));
        assert_eq!(mesh.positions, TRIANGLE.map(Vec3::from));
        assert_eq!(mesh.colors, [Vec4::new(1.0, 0.0, 0.2, 1.0); 3]);
    }
}

#[test]
fn an_incomplete_last_triangle_is_dropped() {
    let mut file = Fixture::with_positions(&[[0.0f32; 3]; 5]);
    assert_eq!(first_mesh(&file.load_warning(REPAIRED)).positions.len(), 3);
    assert_eq!(
        first_mesh(&file.indices(&[4u32, 3, 2, 1]).load_warning(REPAIRED)).indices,
        [4, 3, 2]
    );
}

#[test]
fn a_primitive_with_nothing_to_draw_is_skipped() {
    let mut bare = Fixture::triangle();
    bare.primitive()["attributes"] = json!({"_CUSTOM": 0, "UNHEARD_OF": 0});
    let mut short = Fixture::triangle();
    short.indices::<u16>(&[]);
    for file in [bare, short, Fixture::with_positions(&TRIANGLE[..2])] {
        let model = file.load_warning(&[(WarningKind::Skipped, PRIMITIVE)]);
        assert_eq!(model.primitives(0).count(), 0);
    }
}

#[test]
fn reading_past_the_vertices_is_refused() {
    Fixture::triangle().indices(&[0u16, 1, 3]).assert_refused(LoadErrorKind::OutOfRange, PRIMITIVE);
    Fixture::triangle()
        .indices(&[0.0f32, 1.0, 2.0])
        .assert_refused(LoadErrorKind::Schema, PRIMITIVE);
    let mut file = Fixture::triangle();
    file.attribute("NORMAL", &[[0.0f32, 0.0, 1.0]; 2]);
    file.assert_refused(LoadErrorKind::OutOfRange, PRIMITIVE);
    let mut file = Fixture::triangle();
    file.morph_target(&[[0.0; 3]; 2]);
    file.assert_refused(LoadErrorKind::OutOfRange, PRIMITIVE);
}

#[test]
fn bounds_come_from_the_vertices_and_not_from_min_and_max() {
    let mut file = Fixture::triangle();
    file.set("/accessors/0/min", json!([5, 5, 5])).set("/accessors/0/max", json!([6, 6, 6]));
    assert_bounds(&mut placed(&file.load()).0, [0.0; 3], [1.0, 1.0, 0.0]);
}

#[test]
fn normals_are_made_unit_and_lost_ones_follow_their_faces() {
    let mut file = Fixture::triangle();
    file.attribute("NORMAL", &[[0.0f32, 7.0, 0.0], [0.0; 3], [f32::NAN; 3]]);
    assert_eq!(first_mesh(&file.load_warning(REPAIRED)).normals, [Vec3::Y, Vec3::Z, Vec3::Z]);
}

#[test]
fn tangents_are_ignored_without_normals() {
    let mut file = Fixture::triangle();
    file.attribute("TANGENT", &[[1.0f32, 0.0, 0.0, 1.0]; 3]);
    let mesh = first_mesh(&file.load());
    assert!(mesh.normals.is_empty() && mesh.tangents.is_empty());
}

#[test]
fn values_that_are_not_finite_do_not_spread() {
    let mut file = Fixture::triangle();
    file.attribute("TEXCOORD_0", &[[f32::NAN, 0.5]; 3]);
    assert_eq!(first_mesh(&file.load_warning(REPAIRED)).uv_sets[0], [Vec2::new(0.0, 0.5); 3]);

    let mut positions = [TRIANGLE, TRIANGLE].concat();
    positions[1][0] = f32::INFINITY;
    let model = Fixture::with_positions(&positions).load_warning(REPAIRED);
    assert_eq!(first_mesh(&model).indices, [3, 4, 5]);
    assert_bounds(&mut placed(&model).0, [0.0; 3], [1.0, 1.0, 0.0]);
    Fixture::with_positions(&positions[..3]).assert_refused(LoadErrorKind::InvalidData, PRIMITIVE);
}

#[test]
fn a_uv_set_that_only_the_material_has_is_zero() {
    let mut file = crate::samples::showroom();
    file.set("/materials/1/emissiveTexture", json!({"index": 0, "texCoord": 2}));
    let mesh = first_mesh(&file.load_warning(&[(WarningKind::MissingUvSet, PRIMITIVE)]));
    assert_eq!(mesh.uv_sets[1..], [vec![], vec![Vec2::ZERO; 3]]);
}

/// Two triangles that face +z and share an edge, about which UV set 1 is mirrored. The texture is
/// upright: v falls as y rises.
fn mirrored_pair() -> Fixture {
    let mut file = crate::samples::showroom();
    file.attribute(
        "POSITION",
        &[[0.0f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0]],
    );
    file.attribute("NORMAL", &[[0.0f32, 0.0, 1.0]; 4]);
    file.attribute("TEXCOORD_0", &[[0.0f32; 2]; 4]);
    file.attribute("TEXCOORD_1", &[[0.0f32, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0]]);
    file.indices(&[0u8, 1, 2, 0, 2, 3]).set("/materials/0/normalTexture", json!(null));
    file
}

#[test]
fn generated_tangents_follow_the_normal_textures_uvs_and_split_on_a_mirror() {
    let mut file = mirrored_pair();
    assert_eq!(first_mesh(&file.load()).tangents, []);

    // Only the variant's material has a normal texture.
    file.set("/materials/1/normalTexture", json!({"index": 0, "texCoord": 1}));
    file.morph_target(&[[0.0; 3], [1.0; 3], [2.0; 3], [3.0; 3]]);
    let sparse = file.sparse(4, &[(2, [7.0; 3])]);
    file.set("/meshes/0/primitives/0/targets/1", json!({"POSITION": sparse}));
    let mesh = first_mesh(&file.load());
    assert_eq!(mesh.positions.len(), 6);
    for (corner, original) in [0, 1, 2, 0, 2, 3].into_iter().enumerate() {
        let vertex = mesh.indices[corner] as usize;
        let tangent = mesh.tangents[vertex];
        assert_near(tangent.truncate(), [if corner < 3 { 1.0 } else { -1.0 }, 0.0, 0.0]);
        assert_near(Vec3::Z.cross(tangent.truncate()) * tangent.w, [0.0, 1.0, 0.0]);
        assert_eq!(mesh.morph_targets[0].positions[vertex], Vec3::splat(original as f32));
        let sparse = &mesh.morph_targets[1];
        let offset = sparse.index_of(vertex).map(|index| sparse.positions[index]);
        assert_eq!(offset, (original == 2).then_some(Vec3::splat(7.0)));
    }
}

#[test]
fn a_huge_fan_with_collapsed_triangles_gets_right_tangents() {
    const RIM: u16 = 20_000;
    let rim = (0..=RIM).map(|step| Vec2::from_angle(f32::from(step) / f32::from(RIM) * 6.0));
    let points = Vec::from_iter([Vec2::ZERO].into_iter().chain(rim));
    let mut file = crate::samples::showroom();
    file.attribute("POSITION", &Vec::from_iter(points.iter().map(|p| [p.x, p.y, 0.0])));
    file.attribute("TEXCOORD_0", &Vec::from_iter(points.iter().map(|p| [p.x, -p.y])));
    file.attribute("NORMAL", &vec![[0.0f32, 0.0, 1.0]; points.len()]);
    file.indices(&Vec::from_iter((1..=RIM).flat_map(|at| [0, at, at + 1, at, at, at + 1])));
    let tangents = first_mesh(&file.load()).tangents;
    assert!(tangents.len() >= points.len());
    assert!(
        tangents.iter().all(|tangent| tangent.abs_diff_eq(Vec4::new(1.0, 0.0, 0.0, 1.0), 1e-2))
    );
}

#[test]
fn supplied_tangents_are_kept() {
    let mut file = crate::samples::showroom();
    file.attribute("TANGENT", &[[0.0f32, 2.0, 0.0, -1.0]; 3]);
    assert_eq!(first_mesh(&file.load()).tangents, [Vec4::new(0.0, 1.0, 0.0, -1.0); 3]);
}

#[test]
fn primitives_with_the_same_geometry_share_a_mesh() {
    let mut file = Fixture::triangle();
    file.push("materials", json!({}));
    file.push("meshes", json!({"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}));
    let model = file.load();
    let [first, second] = [0, 1].map(|mesh| model.primitives(mesh).next().unwrap());
    assert!(first.mesh == second.mesh && first.material != second.material);
}

#[test]
fn many_primitives_of_one_large_array_do_not_each_copy_it() {
    let positions: Vec<[u16; 3]> = (0..30_000).map(|index| [index, 0, 0]).collect();
    let mut file = Fixture::with_positions(&positions);
    for part in 0..100u16 {
        let indices = file.scalars(&[29_999, part, 200 + part]);
        file.set(
            &format!("/meshes/0/primitives/{part}"),
            json!({"attributes": {"POSITION": 0}, "indices": indices}),
        );
    }
    let model = file.load();
    for (part, drawable) in model.primitives(0).enumerate() {
        let data = model.assets().mesh(drawable.mesh).unwrap().data();
        let corners = Vec::from_iter(
            data.indices.iter().map(|&index| data.positions[index as usize].x as usize),
        );
        assert_eq!((data.positions.len(), corners), (3, vec![29_999, part, 200 + part]));
    }
}

#[test]
fn a_small_shared_array_stays_whole_as_in_the_file() {
    let mut file =
        Fixture::with_positions(&[TRIANGLE[0], TRIANGLE[1], TRIANGLE[2], [0.0, 0.0, 9.0]]);
    file.indices(&[0u8, 1, 2])
        .push("meshes", json!({"primitives": [{"attributes": {"POSITION": 0}, "mode": 0}]}));
    let bounds =
        fire_core::DrawListArena::new().freeze(&mut placed(&file.load()).0).vertex_bounds();
    assert_eq!(bounds.max, Vec3::new(1.0, 1.0, 9.0));
}
