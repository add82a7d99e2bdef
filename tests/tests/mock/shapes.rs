//! Shapes and debug lines.

use fire_core::glam::{Affine3A, Vec2, Vec3};
use fire_core::*;
use fire_tests::rig::Rig;
use std::collections::HashMap;
use std::f32::consts::PI;

fn triangles(data: &MeshData) -> impl Iterator<Item = [usize; 3]> {
    data.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| index as usize))
}

/// Each with its volume and its size.
fn solids() -> [(MeshData, f32, Vec3); 4] {
    [
        (MeshData::cuboid(Vec3::new(1.0, -2.0, 3.0)), 6.0, Vec3::new(1.0, 2.0, 3.0)),
        (MeshData::sphere(2.0, 128), 32.0 / 3.0 * PI, Vec3::splat(4.0)),
        (MeshData::cylinder(-2.0, 3.0, 128), 12.0 * PI, Vec3::new(4.0, 3.0, 4.0)),
        (MeshData::capsule(1.0, 3.0, 128), 13.0 / 3.0 * PI, Vec3::new(2.0, 5.0, 2.0)),
    ]
}

#[test]
fn solids_are_closed_and_have_their_size_and_volume() {
    for (data, volume, size) in solids() {
        let corners = || triangles(&data).map(|corners| corners.map(|at| data.positions[at]));
        let found: f32 = corners().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        assert!((found / volume - 1.0).abs() < 2e-3, "{found} is not {volume}");

        // Adding zero makes both zeros alike.
        let key = |point: Vec3| (point + 0.0).to_array().map(f32::to_bits);
        let mut edges = HashMap::new();
        for (from, to) in corners().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]) {
            *edges.entry((key(from), key(to))).or_insert(0) += 1;
        }
        assert!(edges.iter().all(|(&(a, b), &uses)| uses == 1 && edges.contains_key(&(b, a))));

        let bounds = Mesh::new(data).unwrap().bounds();
        assert!(bounds.max.abs_diff_eq(size / 2.0, 1e-6), "{bounds:?}");
        assert!(bounds.min.abs_diff_eq(size / -2.0, 1e-6), "{bounds:?}");
    }
}

#[test]
fn normals_and_tangents_follow_the_surface_and_its_unmirrored_texture() {
    let shapes = solids().map(|(data, ..)| data).into_iter();
    for data in shapes.chain([MeshData::plane(Vec2::new(2.0, 3.0))]) {
        for corners in triangles(&data) {
            let [a, b, c] = corners.map(|at| data.positions[at]);
            let [p, q, r] = corners.map(|at| data.uv_sets[0][at]);
            let (normal, area) = ((b - a).cross(c - a).normalize(), (q - p).perp_dot(r - p));
            assert!(area < 0.0, "v points down, so the front is clockwise in the texture");
            let along_u = (((b - a) * (r - p).y - (c - a) * (q - p).y) / area).normalize();
            for at in corners {
                assert!(data.normals[at].is_normalized() && data.normals[at].dot(normal) > 0.99);
                assert!(data.tangents[at].truncate().dot(along_u) > 0.99);
                assert_eq!(data.tangents[at].w, 1.0);
            }
        }
    }
}

#[test]
fn a_plane_faces_up_with_the_top_of_its_texture_at_the_back() {
    let plane = MeshData::plane(Vec2::new(2.0, 6.0));
    assert_eq!((plane.positions[0], plane.uv_sets[0][0]), (Vec3::new(-1.0, 0.0, -3.0), Vec2::ZERO));
    assert_eq!(plane.normals, [Vec3::Y; 4]);
}

#[test]
fn odd_sizes_give_a_mesh_or_an_error() {
    for segments in [0, 3, 5] {
        Mesh::new(MeshData::capsule(0.0, 0.0, segments)).unwrap();
        Mesh::new(MeshData::cylinder(0.0, 0.0, segments)).unwrap();
    }
    assert_eq!(MeshData::cylinder(1.0, 1.0, u32::MAX), MeshData::cylinder(1.0, 1.0, 1024));
    assert_fails!(Mesh::new(MeshData::sphere(f32::NAN, 8)), AssetError::NotFinite(_));
}

fn shown_lines(content: &SceneContent) -> Vec<Vec3> {
    content.assets.meshes().flat_map(|(_, mesh)| mesh.data().positions.clone()).collect()
}

#[test]
fn debug_lines_are_one_draw_that_is_uploaded_only_when_it_changes() {
    let (mut rig, mut lines) = (Rig::empty(), DebugLines::new());
    for (length, uploads) in [(1.0, 1), (1.0, 0), (2.0, 1)] {
        lines.axes(Affine3A::IDENTITY, length).circle(Vec3::ZERO, Vec3::Y, 1.0, Vec3::ONE);
        lines.show(&mut rig.content).unwrap();
        assert_eq!(rig.prepare().unwrap().meshes, uploads);
        assert_eq!((rig.show().draws().len(), rig.content.scene.node_count()), (1, 1));
    }
    lines.show(&mut rig.content).unwrap();
    assert_eq!(rig.show().draws().len(), 0);
    let SceneContent { assets, scene, .. } = &rig.content;
    assert_eq!(
        (scene.node_count(), assets.meshes().count(), assets.materials().count()),
        (0, 0, 0)
    );
}

#[test]
fn a_box_has_twelve_edges_and_a_circle_its_radius() {
    let (mut content, mut lines) = (SceneContent::new(), DebugLines::new());
    let bounds = Bounds { min: Vec3::ZERO, max: Vec3::new(1.0, 2.0, 4.0) };
    lines.bounds(bounds, Affine3A::from_translation(Vec3::X), Vec3::ONE);
    lines.bounds(Bounds::EMPTY, Affine3A::IDENTITY, Vec3::ONE).show(&mut content).unwrap();
    let ends = shown_lines(&content);
    assert_eq!(ends.len(), 24);
    assert_eq!(ends.chunks(2).map(|line| line[1] - line[0]).sum::<Vec3>(), 4.0 * bounds.max);
    assert_eq!(Bounds::of_points(ends).min, Vec3::X);

    lines.circle(Vec3::Z, Vec3::Z * 9.0, 2.0, Vec3::ONE).show(&mut content).unwrap();
    let is_on_circle = |end: &Vec3| end.z == 1.0 && (end.truncate().length() - 2.0).abs() < 1e-5;
    assert_eq!(shown_lines(&content).into_iter().filter(is_on_circle).count(), 96);
}

#[test]
fn debug_lines_outlast_bad_numbers_and_the_removal_of_their_parts() {
    let (mut rig, mut lines) = (Rig::empty(), DebugLines::new());
    lines.line(Vec3::ZERO, Vec3::X, Vec3::ONE).show(&mut rig.content).unwrap();
    let refused = lines.line(Vec3::ZERO, Vec3::NAN, Vec3::ONE).show(&mut rig.content);
    assert_fails!(refused, AssetError::NotFinite(_));
    assert_eq!(shown_lines(&rig.content), [Vec3::ZERO, Vec3::X]);

    let removals: [fn(&mut SceneContent); 4] = [
        |content| {
            let node = content.scene.roots().next().unwrap();
            content.scene.remove_node(node).unwrap();
        },
        |content| {
            let (mesh, _) = content.assets.meshes().next().unwrap();
            content.assets.remove_mesh(mesh).unwrap();
        },
        |content| {
            let (material, _) = content.assets.materials().next().unwrap();
            content.assets.remove_material(material).unwrap();
        },
        |content| *content = SceneContent::new(),
    ];
    for remove in removals {
        remove(&mut rig.content);
        lines.line(Vec3::ZERO, Vec3::Y, Vec3::ONE).show(&mut rig.content).unwrap();
        assert_eq!(shown_lines(&rig.content), [Vec3::ZERO, Vec3::Y]);
        assert_eq!(rig.show().draws().len(), 1);
    }
}
