//! Picking, against places worked out by hand. `device/picking.rs` compares it with pictures.

use fire_core::glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::{SIDE, WHITE, backdrop, flat, pixel_view, place, rectangle};

const SIZE: Extent = Extent::new(SIDE, SIDE);

/// What is seen at world (x, y), from z = 100.
fn pick(content: &mut SceneContent, x: f32, y: f32) -> Option<Hit> {
    let pixel = Vec2::new(x, SIDE as f32 - y);
    DrawListArena::new().freeze(content).pick(&pixel_view(SIZE).camera, SIZE, pixel)
}

fn picked(content: &mut SceneContent, x: f32, y: f32) -> Option<NodeId> {
    pick(content, x, y).map(|hit| hit.node)
}

#[test]
fn a_hit_has_the_nearest_node_its_drawable_and_the_point() {
    let mut content = SceneContent::new();
    let near = place(&mut content, rectangle(0..8, 0..8), flat(WHITE), 5.0);
    let far = place(&mut content, backdrop(), flat(WHITE), 0.0);
    let hit = pick(&mut content, 4.0, 7.0).unwrap();
    assert_eq!((hit.node, hit.drawable_index), (near, 0));
    assert_eq!((hit.position, hit.normal), (Vec3::new(4.0, 7.0, 5.0), Vec3::Z));
    assert!((hit.distance - Vec3::new(12.0, 9.0, 95.0).length()).abs() < 1e-4);
    assert_eq!(picked(&mut content, 4.0, 9.0), Some(far));

    let both = [near, far].map(|node| content.scene.drawables(node).unwrap().next().unwrap());
    content.scene.set_drawables(near, &both).unwrap();
    let hit = pick(&mut content, 4.0, 9.0).unwrap();
    assert_eq!((hit.node, hit.drawable_index), (near, 1));
}

#[test]
fn what_is_hidden_clipped_or_turned_away_is_not_hit() {
    let mut content = SceneContent::new();
    let hidden = place(&mut content, backdrop(), flat(WHITE), 0.0);
    content.scene.set_visible(hidden, false).unwrap();
    place(&mut content, backdrop(), flat(WHITE), 99.5);
    place(&mut content, backdrop(), flat(WHITE), -101.0);
    let mut turned = backdrop();
    turned.indices.reverse();
    place(&mut content, turned.clone(), flat(WHITE), 0.0);
    assert_eq!(pick(&mut content, 4.0, 9.0), None);

    let mut both_sides = flat(WHITE);
    both_sides.double_sided = true;
    place(&mut content, turned, both_sides, 0.0);
    assert_eq!(pick(&mut content, 4.0, 9.0).unwrap().normal, Vec3::Z);
}

#[test]
fn a_pixel_outside_the_picture_hits_nothing() {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    place(&mut content, MeshData::cuboid(Vec3::new(999.0, 999.0, 1.0)), flat(WHITE), 0.0);
    let (draws, camera) = (arena.freeze(&mut content), pixel_view(SIZE).camera);
    assert!(draws.pick(&camera, SIZE, Vec2::ZERO).is_some());
    for pixel in [Vec2::new(-0.1, 1.0), Vec2::new(1.0, 32.0), Vec2::NAN] {
        assert_eq!(draws.pick(&camera, SIZE, pixel), None);
    }
    assert_eq!(draws.pick(&camera, Extent::new(0, 0), Vec2::ZERO), None);
}

#[test]
fn a_morphed_and_skinned_mesh_is_hit_where_it_has_gone() {
    let (mut mesh, mut target) = (rectangle(0..4, 0..4), MorphTarget::default());
    target.positions = vec![Vec3::X * 20.0; 4];
    mesh.morph_targets.push(target);
    mesh.joint_sets = vec![JointSet { joints: vec![[0; 4]; 4], weights: vec![Vec4::X; 4] }];
    let mut content = SceneContent::new();
    let node = place(&mut content, mesh, flat(WHITE), 0.0);
    content.scene.set_morph_weights(node, &[0.5]).unwrap();
    assert_eq!([2.0, 12.0].map(|x| picked(&mut content, x, 2.0)), [None, Some(node)]);

    let joint = Transform::from_translation(Vec3::new(0.0, 20.0, 3.0));
    let joint = content.scene.add_node(None, joint).unwrap();
    let skin = Skin::new(vec![joint], [Affine3A::IDENTITY]).unwrap();
    content.scene.set_skin(node, Some(skin)).unwrap();
    assert_eq!(pick(&mut content, 12.0, 2.0), None);
    assert_eq!(pick(&mut content, 12.0, 22.0).unwrap().position, Vec3::new(12.0, 22.0, 3.0));
}

#[test]
fn each_copy_of_a_model_is_told_apart_even_far_from_the_origin() {
    let no_files = |_: &str| Err(std::io::ErrorKind::NotFound.into());
    let cube = gltf::Loader::new().load_bytes("cube", fire_assets::CUBE_GLB, no_files).unwrap();
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    let middle = Vec3::splat(1e5);
    let copies = [-3.0, 3.0].map(|x| {
        let copy = content.add_model(&cube).unwrap();
        content.scene.set_translation(copy.root(), middle + Vec3::X * x).unwrap();
        copy
    });
    let lens = Projection::perspective(std::f32::consts::FRAC_PI_2, 0.1);
    let camera = Camera::new(middle + Vec3::Z * 9.0, Quat::IDENTITY, lens).unwrap();
    let draws = arena.freeze(&mut content);
    for (copy, x) in copies.iter().zip([-3.0, 3.0]) {
        // The front faces are 8 away, where a unit is 2 pixels.
        let hit = draws.pick(&camera, SIZE, Vec2::new(16.0 + 2.0 * x, 16.0)).unwrap();
        assert_eq!((Some(hit.node), hit.position), (copy.node(0), middle + Vec3::new(x, 0.0, 1.0)));
    }
}

fn down_from(x: f32, y: f32) -> Ray {
    Ray::new(Vec3::new(x, y, 50.0), Vec3::NEG_Z).unwrap()
}

/// The nodes in the rectangle between two points of the world's xy plane.
fn select(
    content: &mut SceneContent,
    corners: [[f32; 2]; 2],
    containment: Containment,
    options: &PickOptions<'_>,
) -> Vec<NodeId> {
    let (camera, corners) = (pixel_view(SIZE).camera, corners.map(|[x, y]| Vec2::new(x, 32.0 - y)));
    DrawListArena::new().freeze(content).pick_rectangle(
        &camera,
        SIZE,
        corners,
        containment,
        options,
    )
}

/// The lower left half of the square from (4, 4) to (20, 20).
fn wedge() -> MeshData {
    let corners = [[4.0, 4.0, 0.0], [20.0, 4.0, 0.0], [4.0, 20.0, 0.0]];
    MeshData::new(corners.map(Vec3::from).to_vec(), Vec::new())
}

#[test]
fn a_hit_has_its_triangle_corners_barycentrics_and_uv() {
    let (mut content, mut mesh) = (SceneContent::new(), wedge());
    mesh.indices = vec![0, 0, 0, 1, 2, 0];
    mesh.uv_sets = vec![vec![Vec2::ZERO, Vec2::X, Vec2::Y * 2.0]];
    place(&mut content, mesh, flat(WHITE), 3.0);
    let hit = pick(&mut content, 12.0, 8.0).unwrap();
    assert_eq!((hit.triangle, hit.vertices, hit.back_face), (1, [1, 2, 0], false));
    assert_eq!(hit.corners, [[20.0, 4.0, 3.0], [4.0, 20.0, 3.0], [4.0, 4.0, 3.0]].map(Vec3::from));
    assert_eq!((hit.barycentrics, hit.uv), (Vec3::new(0.5, 0.25, 0.25), Some(Vec2::splat(0.5))));
}

#[test]
fn a_ray_goes_on_through_what_the_options_leave_out() {
    let (mut content, mut arena, mut faint) =
        (SceneContent::new(), DrawListArena::new(), flat(WHITE));
    (faint.alpha_mode, faint.base_color.w) = (AlphaMode::Blend, 0.2);
    let ghost = place(&mut content, backdrop(), faint, 20.0);
    let block = place(&mut content, MeshData::cuboid(Vec3::splat(10.0)), flat(WHITE), 10.0);
    let floor = place(&mut content, backdrop(), flat(WHITE), 0.0);
    let (draws, ray) = (arena.freeze(&mut content), down_from(1.0, 2.0));
    let cast =
        |options| draws.cast_ray(&ray, &options).map(|it| (it.node, it.distance, it.back_face));
    let section = || PickOptions::new().hits(|hit| hit.position.z < 10.0);
    assert_eq!(cast(PickOptions::new()), Some((block, 35.0, false)));
    assert_eq!(cast(PickOptions::new().ignore_alpha(true)), Some((ghost, 30.0, false)));
    assert_eq!(cast(PickOptions::new().nodes(|node| node != block)), Some((floor, 50.0, false)));
    assert_eq!(cast(section()), Some((floor, 50.0, false)));
    assert_eq!(cast(section().back_faces(true)), Some((block, 45.0, true)));
    // A filter may itself pick.
    let is_covered = |hit: &Hit| {
        let all = draws.cast_ray_all(&ray, &PickOptions::new());
        all.iter().any(|other| other.distance < hit.distance)
    };
    assert_eq!(cast(PickOptions::new().hits(is_covered)), Some((floor, 50.0, false)));
    assert_eq!(draws.cast_ray(&ray.with_range(36.0..=49.0).unwrap(), &PickOptions::new()), None);
}

#[test]
fn no_ray_slips_between_the_triangles_of_a_closed_mesh() {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    let mesh = MeshData::sphere(1.0, 40);
    place(&mut content, mesh.clone(), flat(WHITE), 0.0);
    let (draws, options) = (arena.freeze(&mut content), PickOptions::new().back_faces(true));
    for edge in mesh.indices.windows(2) {
        let [a, b] = [edge[0], edge[1]].map(|vertex| mesh.positions[vertex as usize]);
        for aim in [a, a.midpoint(b)] {
            assert!(
                draws.cast_ray(&Ray::new(Vec3::ZERO, aim).unwrap(), &options).is_some(),
                "{aim}"
            );
        }
    }
}

#[test]
fn a_node_that_is_scaled_flat_is_hit_and_one_scaled_to_nothing_is_not() {
    let mut content = SceneContent::new();
    let node = place(&mut content, wedge(), flat(WHITE), 0.0);
    for (scale, expected) in
        [(Vec3::ONE.with_z(0.0), Some(node)), (Vec3::X, None), (Vec3::MAX, None)]
    {
        content.scene.set_scale(node, scale).unwrap();
        assert_eq!(picked(&mut content, 5.0, 5.0), expected);
        let all = [[0.0; 2], [32.0; 2]];
        let selected = select(&mut content, all, Containment::Touching, &PickOptions::new());
        assert_eq!(selected, Vec::from_iter(expected));
    }
}

#[test]
fn triangles_in_one_place_tie_alike_whatever_came_before() {
    let (mut content, mut mesh) = (SceneContent::new(), wedge());
    mesh.indices = [0, 1, 2].repeat(500);
    let nodes = [(); 40].map(|()| {
        let node = place(&mut content, mesh.clone(), flat(WHITE), 0.0);
        let hit = pick(&mut content, 7.0, 9.0).unwrap();
        assert_eq!((hit.node, hit.triangle), (node, 499));
        node
    });
    content.scene.remove_node(nodes[39]).unwrap();
    assert_eq!(picked(&mut content, 7.0, 9.0), Some(nodes[38]));
}

#[test]
fn a_rectangle_selects_by_triangles_and_not_by_boxes() {
    let mut content = SceneContent::new();
    let node = place(&mut content, wedge(), flat(WHITE), 0.0);
    let cover = place(&mut content, backdrop(), flat(WHITE), 9.0);
    let options = PickOptions::new().nodes(|node| node != cover);
    let cases = [
        ([[13.0, 13.0], [19.0, 19.0]], [false, false]), // In its box.
        ([[11.0, 11.0], [19.0, 19.0]], [true, false]),  // Across an edge.
        ([[7.0, 6.0], [6.0, 7.0]], [true, false]),      // Within the triangle.
        ([[0.0, 9.0], [30.0, 9.0]], [true, false]),     // With no height.
        ([[3.0, 3.0], [19.9, 21.0]], [true, false]),
        ([[99.0, 3.0], [-5.0, 21.0]], [true, true]),
        ([[f32::NAN, 3.0], [21.0, 21.0]], [false, false]),
    ];
    for (corners, expected) in cases {
        let found = [Containment::Touching, Containment::Inside]
            .map(|rule| select(&mut content, corners, rule, &options) == [node]);
        assert_eq!(found, expected, "{corners:?}");
    }
}

#[test]
fn a_rectangle_must_hold_all_drawables_of_a_node_but_not_what_is_cut_away() {
    let mut content = SceneContent::new();
    let nodes =
        [wedge(), rectangle(24..28, 4..8)].map(|it| place(&mut content, it, flat(WHITE), 0.0));
    let both = nodes.map(|node| content.scene.drawables(node).unwrap().next().unwrap());
    content.scene.set_drawables(nodes[0], &both).unwrap();
    content.scene.remove_node(nodes[1]).unwrap();
    let mut is_selected = |right: f32, rule, kept_up_to: f32| {
        let options = PickOptions::new().hits(|hit| hit.position.x < kept_up_to);
        select(&mut content, [[0.0, 0.0], [right, 30.0]], rule, &options) == [nodes[0]]
    };
    assert!(is_selected(29.0, Containment::Inside, 99.0));
    assert!(!is_selected(22.0, Containment::Inside, 99.0));
    assert!(is_selected(12.0, Containment::Inside, 11.0));
    assert!(!is_selected(12.0, Containment::Inside, 13.0));
    assert!(!is_selected(12.0, Containment::Touching, 3.0));
}

#[test]
fn hovering_over_rigid_meshes_allocates_nothing_even_as_they_move() {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    let nodes =
        Vec::from_iter((0..50).map(|z| place(&mut content, wedge(), flat(WHITE), z as f32)));
    let camera = pixel_view(SIZE).camera;
    let mut hover = || {
        for step in 0..4 {
            content.scene.set_translation(nodes[49], Vec3::Z * (49 + step) as f32).unwrap();
            let hit = arena.freeze(&mut content).pick(&camera, SIZE, Vec2::new(6.0, 26.0));
            assert_eq!(hit.unwrap().node, nodes[49]);
        }
    };
    hover();
    assert_eq!(allocation_counter::measure(hover).count_total, 0);
}
