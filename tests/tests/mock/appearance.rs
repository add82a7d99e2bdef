//! What appearances, sections and widths decide on the host.

use fire_core::glam::{Vec3, Vec4};
use fire_core::*;
use fire_tests::decode::positions;
use fire_tests::rig::Rig;

#[test]
fn appearances_break_no_batch_and_need_no_new_material() {
    let mut rig = Rig::empty();
    let nodes = rig.add_triangles(200);
    let draws = rig.show().draws().len();
    for (index, &node) in nodes.iter().enumerate() {
        let style = |it: &mut Appearance| {
            (it.tint, it.emission) = (Vec3::X * index as f32, Vec3::Y);
            (it.on_top, it.casts_shadow, it.data) = (index % 2 == 0, false, Some(Vec4::ONE));
        };
        rig.content.scene.edit_appearance(node, style).unwrap();
    }
    assert_eq!(rig.prepare().unwrap(), Preparation::default());
    let frame = rig.show();
    assert_eq!((frame.draws().len(), positions(&frame).len()), (draws, 200));
}

#[test]
fn a_view_draws_its_layers_which_children_inherit() {
    let mut rig = Rig::empty();
    let nodes = rig.add_triangles(100);
    for &child in &nodes[70..] {
        rig.content.scene.set_parent(child, nodes[0]).unwrap();
    }
    let mut count = |node: usize, layers, shown| {
        rig.content.scene.edit_appearance(nodes[node], |it| it.layers = layers).unwrap();
        rig.view.layers = shown;
        positions(&rig.show()).len()
    };
    assert_eq!(count(0, None, 2), 0);
    assert_eq!(count(0, Some(2), 2), 31);
    assert_eq!(count(0, Some(2), 1), 69);
    assert_eq!(count(99, Some(3), 1), 70);
    assert_eq!(count(0, None, 1), 100);
}

#[test]
fn debug_lines_move_neither_the_bounds_nor_the_shadows() {
    let mut rig = Rig::triangle();
    let mut content = SceneContent::new();
    let node = fire_tests::device::place(
        &mut content,
        MeshData::cuboid(Vec3::ONE),
        Material::new(Vec4::ONE, 0.0, 1.0),
        0.0,
    );
    (rig.content, rig.view) = (content, View::new(rig.view.camera));
    let first_cascade = |rig: &mut Rig| {
        let frame = rig.show();
        let draw = frame.draws().iter().find(|draw| draw.pass == "shadow").unwrap();
        let backend::Binding::Buffer(views, _) = &draw.groups[0].as_ref().unwrap().bindings[0]
        else {
            panic!()
        };
        let bounds = rig.arena.freeze(&mut rig.content).exact_bounds();
        (frame.read::<160>(*views, 0).unwrap(), bounds)
    };
    let before = first_cascade(&mut rig);
    let mut lines = DebugLines::new();
    lines.line(Vec3::ZERO, Vec3::splat(-900.0), Vec3::ONE).show(&mut rig.content).unwrap();
    assert_eq!(first_cascade(&mut rig), before);
    rig.content.scene.set_scale(node, Vec3::splat(1.5)).unwrap();
    assert_ne!(first_cascade(&mut rig).0, before.0);
}

#[test]
fn feature_edges_are_creases_and_borders_whatever_splits_the_vertices() {
    let count = |data| {
        let edges = Mesh::new(data).unwrap().feature_edges(0.7, 1.0).unwrap();
        edges.map_or(0, |mesh| mesh.data().corner_count() / 2)
    };
    assert_eq!(count(MeshData::cuboid(Vec3::new(1.0, 2.0, 3.0))), 12);
    assert_eq!(count(MeshData::plane(glam::Vec2::ONE)), 4);
    for radius in [1e-3, 0.5, 1.0, 777.0] {
        assert_eq!(count(MeshData::cylinder(radius, 2.0 * radius, 24)), 48);
        assert_eq!(count(MeshData::sphere(radius, 24)), 0);
    }
}

#[test]
fn numbers_out_of_range_are_refused_and_change_nothing() {
    let mut rig = Rig::empty();
    let node = rig.add_triangles(1)[0];
    let edits: [fn(&mut Appearance); 5] = [
        |it| it.tint.x = f32::NAN,
        |it| it.emission.y = -1.0,
        |it| it.opacity = 1.5,
        |it| it.outline = Some(Vec3::INFINITY),
        |it| it.data = Some(Vec4::NAN),
    ];
    for edit in edits {
        assert_eq!(
            rig.content.scene.edit_appearance(node, edit),
            Err(SceneError::InvalidAppearance)
        );
        assert_eq!(rig.content.scene.appearance(node), Ok(Appearance::default()));
    }
    let section = Section::new(Vec3::ZERO, Vec3::X);
    for sections in [
        vec![Section::new(Vec3::NAN, Vec3::X)],
        vec![Section::new(Vec3::X, Vec3::ZERO)],
        vec![section; 7],
    ] {
        rig.view.sections = sections;
        assert!(matches!(rig.draw(), Err(Error::InvalidInput(InputError::InvalidView(_)))));
    }
    for (topology, width) in
        [(Topology::Triangles, 2.0), (Topology::Points, 0.0), (Topology::Points, f32::NAN)]
    {
        let mut data = MeshData::cuboid(Vec3::ONE);
        (data.topology, data.width) = (topology, Some(width));
        assert_eq!(Mesh::new(data).unwrap_err(), AssetError::InvalidWidth);
    }
}

#[test]
fn a_view_picks_what_it_shows() {
    use fire_tests::device::{WHITE, flat, pixel_view, place};
    let (mut content, extent) = (SceneContent::new(), Extent::new(32, 32));
    let [front, back] = [10.0, -10.0]
        .map(|z| place(&mut content, MeshData::cuboid(Vec3::splat(8.0)), flat(WHITE), z));
    let sign = place(&mut content, fire_tests::device::rectangle(20..24, 0..4), flat(WHITE), 0.0);
    content.scene.set_rotation(sign, glam::Quat::from_rotation_y(2.0)).unwrap();
    let (mut arena, mut view) = (DrawListArena::new(), pixel_view(extent));
    let mut pick = |view: &View, node, edit: fn(&mut Appearance), x| {
        content.scene.edit_appearance(node, edit).unwrap();
        let hit = view.pick(&arena.freeze(&mut content), extent, glam::Vec2::new(x, 30.5));
        content.scene.edit_appearance(node, |it| *it = Appearance::default()).unwrap();
        hit.map(|hit| (hit.node, hit.position.z.round(), hit.on_cap))
    };
    let (on_front, on_back) = (Some((front, 14.0, false)), Some((back, -6.0, false)));
    assert_eq!(pick(&view, front, |_| {}, 1.0), on_front);
    assert_eq!(pick(&view, front, |it| it.layers = Some(2), 1.0), on_back);
    assert_eq!(pick(&view, front, |it| it.opacity = 0.3, 1.0), on_back);
    assert_eq!(pick(&view, back, |it| it.on_top = true, 1.0), on_back);
    assert_eq!(pick(&view, sign, |_| {}, 22.0), None);
    assert_eq!(
        pick(&view, sign, |it| it.billboard = Some(Billboard::Facing), 22.0),
        Some((sign, 0.0, false))
    );

    view.sections = vec![Section::new(Vec3::Z * 9.0, Vec3::Z)];
    assert_eq!(pick(&view, front, |_| {}, 1.0), Some((front, 9.0, true)));
    assert_eq!(pick(&view, front, |it| it.sectioned = false, 1.0), on_front);
    assert_eq!(pick(&view, front, |it| it.opacity = 0.3, 1.0), on_back);
    // The cap is behind the eye, and farther from it than what it hides.
    let lens = Projection::Orthographic { half_height: 16.0, near: -50.0, far: 50.0 };
    view.camera = Camera::new(Vec3::new(16.0, 16.0, -5.0), glam::Quat::IDENTITY, lens).unwrap();
    assert_eq!(pick(&view, front, |_| {}, 1.0), Some((front, 9.0, true)));
    view.sections[0].cap = Cap::None;
    assert_eq!(pick(&view, front, |_| {}, 1.0), on_back);
    view.sections = vec![Section::new(Vec3::ZERO, Vec3::Z)];
    assert_eq!(pick(&view, front, |_| {}, 1.0), on_back);
}

#[test]
fn a_light_on_another_layer_leaves_the_exposure_alone() {
    let mut content = SceneContent::new();
    let matte = Material::new(Vec4::ONE, 0.0, 1.0);
    fire_tests::device::place(&mut content, MeshData::cuboid(Vec3::ONE), matte, 0.0);
    let sun = content.scene.add_node(None, Transform::IDENTITY).unwrap();
    content.scene.set_light(sun, Some(Light::new(LightKind::Directional, 1e5))).unwrap();
    content.scene.edit_appearance(sun, |it| it.layers = Some(2)).unwrap();
    let mut arena = DrawListArena::new();
    let draws = arena.freeze(&mut content);
    assert_eq!(draws.light_exposure(), 1.0);
    assert!(draws.light_exposure_on(3) < 1e-3);
}
