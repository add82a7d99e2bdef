//! When shadow maps are drawn again, and the memory in which they are kept.

use fire_backend_mock::{CallKind, Fault, Latency, Mock, MockConfig};
use fire_core::backend::Load;
use fire_core::glam::{Affine3A, Quat, Vec3, Vec4};
use fire_core::*;
use fire_tests::content::{checker, place, triangle, triangle_data, triangles};
use fire_tests::decode::caster_positions;
use fire_tests::materials::{Paint, idle};
use fire_tests::rig::*;

/// A page at the default resolution.
const PAGE: u64 = 4 * 2048 * 2048;

fn lit_drawable(rig: &mut Rig, material: Material) -> Drawable {
    let assets = &mut rig.content.assets;
    Drawable::new(assets.add_mesh(triangle()), assets.add_material(material).unwrap())
}

/// Two triangles that fix the scene's bounds, and one between them, under the sun's one map.
fn sunlit_within(budget: u64) -> (Rig, NodeId, Drawable) {
    let mut config = serial_config();
    config.kept_shadow_bytes = budget;
    let mut rig = Rig::with(MockConfig::default(), config).offscreen();
    let [corner, drawable] = [(); 2].map(|()| lit_drawable(&mut rig, Material::default()));
    for at in [-3.0, 3.0] {
        place(&mut rig.content, corner, Vec3::splat(at));
    }
    let node = place(&mut rig.content, drawable, Vec3::ZERO);
    rig.view = View::new(rig.view.camera);
    rig.view.shadows.as_mut().unwrap().cascades = 1;
    (rig, node, drawable)
}

fn sunlit() -> (Rig, NodeId, Drawable) {
    sunlit_within(RendererConfig::default().kept_shadow_bytes)
}

/// Shows a frame, and returns how many maps it drew and how many it kept.
#[track_caller]
fn maps(rig: &mut Rig) -> (usize, usize) {
    let has_pass = rig.show().passes().any(|pass| pass.label == "shadow");
    let report = rig.renderer.report(rig.target).unwrap();
    assert_eq!(has_pass, report.shadow_maps_drawn() > 0);
    assert_eq!(has_pass, report.passes().iter().any(|pass| pass.name == "shadow"));
    (report.shadow_maps_drawn(), report.shadow_maps_kept())
}

#[track_caller]
fn settle(rig: &mut Rig) {
    rig.show_frames(2);
    let (drawn, kept) = maps(rig);
    assert!(drawn == 0 && kept > 0, "{drawn} drawn, {kept} kept");
}

/// Checks that the change has the one map drawn once, and then kept again.
#[track_caller]
fn redraws<T>(rig: &mut Rig, change: impl FnOnce(&mut Rig) -> T) -> T {
    settle(rig);
    let result = change(rig);
    assert_eq!([maps(rig), maps(rig)], [(1, 0), (0, 1)]);
    result
}

#[track_caller]
fn keeps<T>(rig: &mut Rig, change: impl FnOnce(&mut Rig) -> T) -> T {
    settle(rig);
    let result = change(rig);
    assert_eq!(maps(rig).0, 0);
    result
}

fn turn_camera(rig: &mut Rig, angle: f32) {
    let camera = rig.view.camera;
    let rotation = Quat::from_rotation_y(angle) * camera.rotation();
    rig.view.camera = Camera::new(camera.position(), rotation, camera.projection()).unwrap();
}

fn add_lamp(rig: &mut Rig, at: Vec3) -> NodeId {
    let node = rig.content.scene.add_node(None, Transform::from_translation(at)).unwrap();
    let mut light = Light::new(LightKind::Spot { inner_angle: 0.2, outer_angle: 0.5 }, 1.0);
    light.range = Some(8.0);
    rig.content.scene.set_light(node, Some(light)).unwrap();
    node
}

fn masked(texture: TextureId) -> Material {
    let mut material = Material::default();
    material.alpha_mode = AlphaMode::Mask;
    material.set_texture(TextureSlot::BaseColor, Some(TextureBinding::new(texture)));
    material
}

#[test]
fn a_change_to_a_caster_draws_its_map_again() {
    let (mut rig, node, drawable) = sunlit();
    let rig = &mut rig;
    redraws(rig, |rig| rig.content.scene.set_translation(node, Vec3::X).unwrap());
    redraws(rig, |rig| rig.content.scene.set_visible(node, false).unwrap());
    keeps(rig, |rig| rig.content.scene.set_translation(node, Vec3::Y).unwrap());
    redraws(rig, |rig| rig.content.scene.set_visible(node, true).unwrap());
    let added = redraws(rig, |rig| place(&mut rig.content, drawable, Vec3::Z));
    redraws(rig, |rig| rig.content.scene.remove_node(added).unwrap());
    redraws(rig, |rig| rig.content.assets.replace_mesh(drawable.mesh, triangles(2)).unwrap());
    let parent = keeps(rig, |rig| rig.content.scene.add_node(None, Transform::IDENTITY).unwrap());
    redraws(rig, |rig| rig.content.scene.set_parent(node, parent).unwrap());
    redraws(rig, |rig| rig.content.scene.set_translation(parent, Vec3::NEG_X).unwrap());
    assert_eq!(maps(rig), (0, 1));
    rig.content.scene.set_translation(parent, Vec3::X).unwrap();
    assert_eq!(rig.show().passes().next().unwrap().depth.unwrap().load, Load::Clear([0.0; 4]));
}

#[test]
fn a_new_pose_draws_the_map_again() {
    let (mut rig, node, drawable) = sunlit();
    let mut mesh = triangle_data();
    mesh.morph_targets.push(MorphTarget::default());
    mesh.morph_targets[0].positions = vec![Vec3::X; 3];
    mesh.joint_sets.push(JointSet { joints: vec![[0; 4]; 3], weights: vec![Vec4::X; 3] });
    rig.content.assets.replace_mesh(drawable.mesh, Mesh::new(mesh).unwrap()).unwrap();
    let joint = rig.content.scene.add_node(None, Transform::IDENTITY).unwrap();
    let skin = Skin::new(vec![joint], vec![Affine3A::IDENTITY]).unwrap();
    redraws(&mut rig, |rig| rig.content.scene.set_morph_weights(node, &[0.5]).unwrap());
    redraws(&mut rig, |rig| rig.content.scene.set_skin(node, Some(skin)).unwrap());
    redraws(&mut rig, |rig| rig.content.scene.set_translation(joint, Vec3::Y).unwrap());
}

#[test]
fn only_the_appearances_that_shape_a_shadow_draw_it_again() {
    let (mut rig, node, _) = sunlit();
    rig.content.scene.edit_appearance(node, |it| it.tint = Vec3::X).unwrap();
    let edit = |edit: fn(&mut Appearance)| {
        move |rig: &mut Rig| rig.content.scene.edit_appearance(node, edit).unwrap()
    };
    let rig = &mut rig;
    keeps(rig, edit(|it| (it.tint, it.emission, it.outline) = (Vec3::Y, Vec3::X, Some(Vec3::Z))));
    redraws(rig, edit(|it| it.casts_shadow = false));
    keeps(rig, |rig| rig.content.scene.set_translation(node, Vec3::X).unwrap());
    redraws(rig, edit(|it| it.casts_shadow = true));
    redraws(rig, edit(|it| it.layers = Some(2)));
    redraws(rig, |rig| rig.view.layers = 3);
    redraws(rig, edit(|it| it.opacity = 0.6));
    redraws(rig, edit(|it| it.opacity = 0.4));
    redraws(rig, edit(|it| it.opacity = 1.0));
    redraws(rig, edit(|it| it.sectioned = false));

    keeps(rig, |rig| turn_camera(rig, 0.01));
    redraws(rig, edit(|it| it.billboard = Some(Billboard::Facing)));
    redraws(rig, |rig| turn_camera(rig, 0.01));
    redraws(rig, edit(|it| it.billboard = Some(Billboard::Upright)));
}

#[test]
fn only_a_material_with_holes_draws_the_map_again() {
    let (mut rig, _, Drawable { material: id, .. }) = sunlit();
    let [texture, unused] = [(); 2].map(|()| rig.content.assets.add_texture(checker(4)));
    let replace = |material| move |rig: &mut Rig| rig.content.assets.replace_material(id, material);
    let rig = &mut rig;
    keeps(rig, replace(Material::new(Vec4::new(1.0, 0.0, 0.0, 1.0), 0.0, 0.5))).unwrap();
    let mut material = masked(texture);
    redraws(rig, replace(material.clone())).unwrap();
    material.alpha_cutoff = 0.9;
    redraws(rig, replace(material)).unwrap();
    redraws(rig, |rig| rig.content.assets.replace_texture(texture, checker(8)).unwrap());
    keeps(rig, |rig| rig.content.assets.replace_texture(unused, checker(8)).unwrap());
}

#[test]
fn a_mask_that_shows_a_target_and_a_shader_that_may_move_or_cut_are_never_kept() {
    let (mut rig, _, Drawable { material: id, .. }) = sunlit();
    let other = rig.renderer.create_offscreen_target(SIZE).unwrap();
    let shown = rig.content.assets.add_texture(rig.renderer.target_texture(other).unwrap());
    let moving = idle(&mut rig.content);
    let still = Paint { max_displacement: 0.0, ..moving };
    for material in
        [masked(shown), Material::default().with_shader(moving), masked(shown).with_shader(still)]
    {
        rig.content.assets.replace_material(id, material).unwrap();
        assert_eq!([(); 4].map(|()| maps(&mut rig)), [(1, 0); 4]);
    }
    rig.content.assets.replace_material(id, Material::default().with_shader(still)).unwrap();
    keeps(&mut rig, |rig| rig.view.time = 1.0);
}

#[test]
fn lights_sections_settings_and_other_scenes_draw_the_map_again() {
    let (mut rig, ..) = sunlit();
    let rig = &mut rig;
    redraws(rig, |rig| rig.view.sun = Some(Sun::new(Vec3::ONE, 1.0)));
    keeps(rig, |rig| rig.view.sun = Some(Sun::new(Vec3::ONE, 2.0)));
    redraws(rig, |rig| rig.view.sections.push(Section::new(Vec3::ZERO, Vec3::X)));
    redraws(rig, |rig| rig.view.sections[0].point.x = 0.1);
    redraws(rig, |rig| rig.view.sections.clear());
    redraws(rig, |rig| rig.view.shadows.as_mut().unwrap().resolution = 512);
    redraws(rig, |rig| rig.content = sunlit().0.content);

    rig.view.sun = None;
    let lamp = add_lamp(rig, Vec3::Z * 2.0);
    redraws(rig, |rig| rig.content.scene.set_translation(lamp, Vec3::Z * 2.1).unwrap());
    keeps(rig, |rig| rig.view.camera = view_from(10.5).camera);
}

#[test]
fn a_light_or_an_empty_node_that_moves_is_no_caster() {
    let (mut rig, ..) = sunlit();
    let lamp = add_lamp(&mut rig, Vec3::Z);
    let mut light = rig.content.scene.light(lamp).unwrap().unwrap();
    light.casts_shadow = false;
    rig.content.scene.set_light(lamp, Some(light)).unwrap();
    let empty = rig.content.scene.add_node(None, Transform::IDENTITY).unwrap();
    settle(&mut rig);
    for step in 0..6 {
        for node in [lamp, empty] {
            rig.content.scene.set_translation(node, Vec3::X * 0.1 * step as f32).unwrap();
        }
        assert_eq!(maps(&mut rig), (0, 1));
    }
}

#[test]
fn a_caster_whose_assets_arrive_draws_the_map_again() {
    let (mut rig, ..) = sunlit();
    settle(&mut rig);
    rig.renderer.set_uploads(Uploads::stream(1)).unwrap();
    for x in [1.0, 2.0] {
        let drawable = lit_drawable(&mut rig, Material::default());
        place(&mut rig.content, drawable, Vec3::X * x);
    }
    let mut casters = Vec::new();
    for _ in 0..10 {
        let drawn = caster_positions(&rig.show()).len();
        casters.extend((drawn > 0).then_some(drawn));
    }
    assert!(casters.len() > 1 && casters.last() == Some(&5), "{casters:?}");
    assert_eq!(maps(&mut rig), (0, 1));
}

/// A row of triangles that runs away from the camera through four cascades.
fn row() -> (Rig, Vec<NodeId>) {
    let mut rig = Rig::empty().offscreen();
    let drawable = lit_drawable(&mut rig, Material::default());
    let nodes = (0..1024).map(|i| place(&mut rig.content, drawable, Vec3::NEG_Z * i as f32));
    let nodes = nodes.collect();
    let camera = Camera::new(Vec3::Z, Quat::IDENTITY, Projection::perspective(0.5, 0.1));
    rig.view = View::new(camera.unwrap());
    rig.view.sun = Some(Sun::new(Vec3::Y, 1.0));
    (rig, nodes)
}

#[test]
fn a_caster_draws_only_the_pages_that_it_leaves_or_enters() {
    let (mut rig, nodes) = row();
    settle(&mut rig);
    let mut move_to = |z: f32| {
        rig.content.scene.set_translation(nodes[900], Vec3::NEG_Z * z).unwrap();
        let (drawn, _) = maps(&mut rig);
        settle(&mut rig);
        drawn
    };
    assert_eq!(move_to(901.0), 1);
    assert_eq!(move_to(2.0), 4);
    assert_eq!(move_to(900.0), 4);
}

#[test]
fn any_mix_of_stale_pages_allocates_and_creates_nothing() {
    let (mut rig, nodes) = row();
    let turn = |rig: &mut Rig, index: usize| {
        rig.content.scene.set_rotation(nodes[index], Quat::IDENTITY).unwrap();
        rig.show_frames(1);
        rig.renderer.report(rig.target).unwrap().shadow_maps_drawn()
    };
    settle(&mut rig);
    // Each frame slot's tables grow to hold all pages.
    for _ in 0..2 {
        assert_eq!(turn(&mut rig, 2), 4);
        rig.show_frames(2);
    }
    let created = |rig: &Rig| {
        use CallKind::*;
        [CreateBuffer, CreateImage, CreateBindGroup, CreatePipeline].map(|it| rig.probe.count(it))
    };
    let mix = |rig: &mut Rig| {
        [900, 150, 2].map(|index| {
            let drawn = turn(rig, index);
            rig.show_frames(2);
            drawn
        })
    };
    let before = created(&rig);
    let drawn = mix(&mut rig);
    assert!(drawn[0] < drawn[1] && drawn[1] < drawn[2], "{drawn:?}");
    assert_eq!(created(&rig), before);
    rig.probe.keep_events(false);
    mix(&mut rig);
    assert_eq!(allocation_counter::measure(|| _ = mix(&mut rig)).count_total, 0);
}

#[test]
fn a_camera_that_turns_over_a_field_seldom_draws_a_map() {
    let mut rig = Rig::empty().offscreen();
    rig.renderer.resize(rig.target, Extent::new(192, 108)).unwrap();
    let drawable = lit_drawable(&mut rig, Material::default());
    for i in 0..2500 {
        let at =
            Vec3::new((i % 50) as f32, 0.0, (i / 50) as f32) * 6.0 - Vec3::new(150.0, 0.0, 150.0);
        place(&mut rig.content, drawable, at);
    }
    let (eye, lens) = (Vec3::new(-153.0, 14.0, -153.0), Projection::perspective(1.0, 0.1));
    let ahead = Vec3::new(0.71, -0.3, 0.7);
    rig.view = View::new(Camera::look_at(eye, eye + ahead, Vec3::Y, lens).unwrap());
    settle(&mut rig);
    let draws_a_map = |_: &u32| {
        turn_camera(&mut rig, -0.002);
        maps(&mut rig).0 > 0
    };
    let count = (0..200).filter(draws_a_map).count();
    println!("{count} of 200 frames drew a map");
    assert!((1..20).contains(&count), "{count}");
}

#[test]
fn a_map_counts_as_drawn_only_once_its_frame_is_submitted() {
    let (mut rig, node, _) = sunlit();
    let mut x = 0.0;
    let mut spoil = |rig: &mut Rig| {
        settle(rig);
        x += 0.1;
        rig.content.scene.set_translation(node, Vec3::X * x).unwrap();
    };
    let failures: [fn(&mut Rig); 4] = [
        |rig| rig.with_frame(|frame| drop(frame)),
        |rig| rig.with_frame(|frame| drop(frame.record().unwrap())),
        |rig| {
            rig.probe.fail(CallKind::Submit, 0, Fault::OutOfMemory);
            assert!(rig.draw().is_err());
        },
        // A participant may leave casters out.
        |rig| rig.with_frame(|it| drop(it.record_with(|_, _| Ok(())).unwrap().submit().unwrap())),
    ];
    for (index, fail) in failures.into_iter().enumerate() {
        spoil(&mut rig);
        fail(&mut rig);
        assert_eq!(maps(&mut rig), (1, 0), "{index}");
    }
    spoil(&mut rig);
    rig.with_frame(|frame| drop(frame.record().unwrap().submit().unwrap()));
    assert_eq!(maps(&mut rig), (0, 1));

    // Nor has an atlas left its first state before that.
    let (mut rig, ..) = sunlit();
    failures[1](&mut rig);
    assert_eq!([maps(&mut rig), maps(&mut rig)], [(1, 0), (0, 1)]);
}

fn add_targets(rig: &mut Rig, count: usize) -> Vec<TargetId<Mock>> {
    rig.probe.set_latency(Latency::Immediate);
    (0..count).map(|_| rig.renderer.create_offscreen_target(SIZE).unwrap()).collect()
}

/// Draws to each target in turn, and returns how many maps were kept.
fn round(rig: &mut Rig, targets: &[TargetId<Mock>]) -> usize {
    let kept = |&target| {
        rig.target = target;
        maps(rig).1
    };
    targets.iter().map(kept).sum()
}

fn pages_in_use(rig: &mut Rig) -> u64 {
    rig.renderer.wait_idle().unwrap();
    rig.renderer.memory_usage().used / PAGE
}

#[test]
fn views_beyond_the_budget_share_one_transient_atlas() {
    for pages in [0, 1, 3] {
        let (mut rig, ..) = sunlit_within(pages * PAGE + PAGE / 2);
        let targets = add_targets(&mut rig, 6);
        let kept = [(); 5].map(|()| round(&mut rig, &targets) as u64);
        assert_eq!((kept[0], kept[3], kept[4]), (0, pages, pages));
        assert_eq!(pages_in_use(&mut rig), pages + 1);
    }
}

#[test]
fn views_that_draw_once_or_always_change_share_one_atlas() {
    let (mut rig, node, _) = sunlit();
    let targets = add_targets(&mut rig, 6);
    for step in 0..4 {
        rig.content.scene.set_translation(node, Vec3::X * 0.1 * step as f32).unwrap();
        assert_eq!(round(&mut rig, &targets), 0);
        assert_eq!(pages_in_use(&mut rig), 1);
    }
}

#[test]
fn an_atlas_goes_with_its_target_its_viewport_or_its_shadows() {
    let (mut rig, ..) = sunlit();
    let targets = add_targets(&mut rig, 3);
    assert_eq!([(); 3].map(|()| round(&mut rig, &targets))[2], 3);
    assert_eq!(pages_in_use(&mut rig), 3);
    rig.renderer.destroy_target(targets[0]).unwrap();
    assert_eq!(pages_in_use(&mut rig), 2);
    rig.renderer.resize(targets[1], Extent::new(0, 0)).unwrap();
    assert_eq!(pages_in_use(&mut rig), 1);

    rig.view.viewports.push(Viewport::new(SIZE.into(), rig.view.clone()));
    rig.show_frames(2);
    assert_eq!((maps(&mut rig), pages_in_use(&mut rig)), ((0, 2), 2));
    rig.view.viewports.clear();
    rig.show_frames(2);
    assert_eq!(pages_in_use(&mut rig), 1);
    rig.view.shadows = None;
    rig.show();
    assert_eq!(pages_in_use(&mut rig), 0);
}

#[test]
fn a_device_without_room_for_another_atlas_still_draws() {
    let (mut rig, ..) = sunlit();
    let targets = add_targets(&mut rig, 2);
    settle(&mut rig);
    round(&mut rig, &targets);
    rig.probe.set_memory_budget(rig.renderer.memory_usage().used + PAGE / 2);
    let all = [rig.renderer.create_offscreen_target(SIZE).unwrap(), targets[0], targets[1]];
    assert_eq!([(); 4].map(|()| round(&mut rig, &all))[3], 1);
}
