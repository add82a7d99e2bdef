//! Levels of detail: which meshes get them, and which one a drawable is drawn with.

use fire_backend_mock::{CallKind, Fault, MockConfig};
use fire_core::glam::{Vec3, Vec4};
use fire_core::*;
use fire_tests::content::place;
use fire_tests::decode::instances;
use fire_tests::rig::{Rig, both_devices, serial_config, view_from};
use std::time::{Duration, Instant};

/// So many copies of [`ball`] are enough for [`When::Automatic`], and half are not.
const CROWD: usize = 3000;

fn ball() -> MeshData {
    MeshData::sphere(1.0, 16)
}

fn full() -> usize {
    ball().corner_count() / 3
}

fn rig_with(levels: When, device: MockConfig) -> Rig {
    let mut config = serial_config();
    config.levels_of_detail = levels;
    Rig::with(device, config)
}

fn add(rig: &mut Rig, mesh: MeshData, material: Material) -> Drawable {
    let assets = &mut rig.content.assets;
    Drawable::new(assets.add_mesh(Mesh::new(mesh).unwrap()), assets.add_material(material).unwrap())
}

fn add_ball(rig: &mut Rig) -> Drawable {
    add(rig, ball(), Material::unlit(Vec4::ONE))
}

fn place_far(rig: &mut Rig, drawable: Drawable, count: usize) -> Vec<NodeId> {
    (0..count).map(|_| place(&mut rig.content, drawable, Vec3::Z * -500.0)).collect()
}

fn counts(rig: &mut Rig) -> TriangleCounts {
    rig.show();
    let counts = rig.renderer.report(rig.target).unwrap().triangles();
    assert_eq!(
        counts.placed,
        counts.outside_view + counts.occluded + counts.simplified + counts.drawn
    );
    counts
}

/// The triangles of each instance, from the nearest to the furthest.
fn by_depth(rig: &mut Rig) -> Vec<usize> {
    let mut drawn = instances(&rig.show());
    drawn.sort_by(|a, b| b.world.translation.z.total_cmp(&a.world.translation.z));
    drawn.iter().map(|it| it.corners.len() / 3).collect()
}

#[test]
fn each_instance_gets_the_level_for_its_size_in_this_frame_in_every_mode() {
    for device in both_devices() {
        let mut rig = rig_with(When::Always, device);
        let ball = add_ball(&mut rig);
        let nodes =
            [-80.0, 8.5, -1000.0, -30.0].map(|z| place(&mut rig.content, ball, Vec3::Z * z));
        place(&mut rig.content, ball, Vec3::Z * 50.0);
        let first = by_depth(&mut rig);
        assert!(
            first.is_sorted_by(|a, b| a >= b) && first[0] == full() && first[3] <= 8,
            "{first:?}"
        );
        assert!(first[1] < full() && first[1] > first[3]);
        for mode in [DrawMode::PerDraw, DrawMode::Batched] {
            rig.renderer.set_draw_mode(mode);
            assert_eq!(by_depth(&mut rig), first);
            let counts = counts(&mut rig);
            assert_eq!([counts.placed, counts.outside_view], [5 * full() as u64, full() as u64]);
            assert_eq!(counts.drawn, first.iter().sum::<usize>() as u64);

            rig.view.detail_error = 0.0;
            assert_eq!(by_depth(&mut rig), [full(); 4]);
            rig.view = view_from(48.0);
            assert!(by_depth(&mut rig)[0] < full());
            rig.view = view_from(10.0);
            let far = Transform::from_translation(Vec3::Z * -1000.0);
            rig.content
                .scene
                .set_transform(nodes[2], Transform { scale: Vec3::new(1.0, 900.0, 1.0), ..far })
                .unwrap();
            assert_eq!(by_depth(&mut rig)[3], full());
            rig.content.scene.set_transform(nodes[2], far).unwrap();
            assert_eq!(by_depth(&mut rig), first);
        }
    }
}

#[test]
fn shadow_maps_and_blended_surfaces_use_levels_too() {
    let mut rig = rig_with(When::Always, MockConfig::default());
    rig.view = View::new(rig.view.camera);
    let mut blended = Material::new(Vec4::splat(0.5), 0.0, 0.5);
    blended.alpha_mode = AlphaMode::Blend;
    for material in [Material::new(Vec4::ONE, 0.0, 0.5), blended] {
        let ball = add(&mut rig, ball(), material);
        (0..4).for_each(|at| _ = place(&mut rig.content, ball, Vec3::Z * -400.0 * at as f32));
    }
    let batched = counts(&mut rig);
    rig.renderer.set_draw_mode(DrawMode::PerDraw);
    assert_eq!(counts(&mut rig), batched);
    rig.view.detail_error = 0.0;
    let whole = counts(&mut rig);
    assert!(3 * batched.drawn < whole.drawn && batched.in_shadow_maps < whole.in_shadow_maps);
}

#[test]
fn labels_displaced_meshes_and_capped_solids_stay_whole() {
    let mut rig = rig_with(When::Always, MockConfig::default());
    let mut label = ball();
    label.label_layer = 1;
    let label = add(&mut rig, label, Material::unlit(Vec4::ONE));
    let plain = add_ball(&mut rig);
    let displacing =
        Material::unlit(Vec4::ONE).with_shader(fire_tests::materials::idle(&mut rig.content));
    let displacing = rig.content.assets.add_material(displacing).unwrap();
    for drawable in [label, Drawable::new(plain.mesh, displacing), plain] {
        place_far(&mut rig, drawable, 1);
        assert_eq!(counts(&mut rig).simplified > 0, drawable == plain);
    }
    rig.view.sections.push(Section::new(Vec3::ZERO, Vec3::Z));
    assert_eq!(counts(&mut rig).simplified, 0);
}

#[test]
fn levels_come_and_go_with_repetition_and_are_uploaded_once() {
    let mut rig = Rig::empty();
    let (ball, rare) = (add_ball(&mut rig), add_ball(&mut rig));
    place_far(&mut rig, rare, 15);
    let nodes = place_far(&mut rig, ball, CROWD);
    assert_eq!(rig.prepare().unwrap().meshes, 2);
    let crowded = counts(&mut rig);
    assert!((0..=8 * CROWD as u64).contains(&(crowded.drawn - 15 * full() as u64)));

    nodes[CROWD / 2..].iter().for_each(|&node| rig.content.scene.remove_node(node).unwrap());
    assert_eq!(rig.prepare().unwrap().meshes, 0);
    assert_eq!(counts(&mut rig).drawn, ((CROWD / 2 + 15) * full()) as u64);
    place_far(&mut rig, ball, CROWD / 2);
    assert_eq!(rig.prepare().unwrap().meshes, 0);
    assert_eq!(counts(&mut rig), crowded);

    place_far(&mut rig, rare, 1);
    rig.probe.fail(CallKind::Submit, 0, Fault::OutOfMemory);
    assert!(rig.prepare().is_err());
    assert!(counts(&mut rig).drawn < crowded.drawn);

    let finer = MeshData::sphere(1.0, 20);
    let placed = (CROWD * finer.corner_count() / 3 + 16 * full()) as u64;
    rig.content.assets.replace_mesh(ball.mesh, Mesh::new(finer).unwrap()).unwrap();
    let replaced = counts(&mut rig);
    // It may be replaced in every frame, which must not cost a simplification.
    assert!(replaced.placed == placed && replaced.simplified < 16 * full() as u64);

    let mut rig = rig_with(When::Never, MockConfig::default());
    let ball = add_ball(&mut rig);
    place_far(&mut rig, ball, CROWD);
    assert_eq!(counts(&mut rig).simplified, 0);
}

#[test]
fn a_scene_that_wants_levels_leaves_another_with_the_same_assets_as_it_was() {
    let mut rig = Rig::empty();
    let ball = add_ball(&mut rig);
    place_far(&mut rig, ball, 1);
    let alone = instances(&rig.show());
    let mut other = std::mem::take(&mut rig.content.scene);
    place_far(&mut rig, ball, CROWD);
    let crowded = counts(&mut rig);
    assert_ne!(crowded.simplified, 0);

    std::mem::swap(&mut rig.content.scene, &mut other);
    assert!(!rig.prepare().unwrap().changed);
    assert_eq!(instances(&rig.show()), alone);
    std::mem::swap(&mut rig.content.scene, &mut other);
    assert!(!rig.prepare().unwrap().changed);
    assert_eq!(counts(&mut rig), crowded);
}

#[test]
fn a_mesh_whose_data_was_released_is_drawn_in_full() {
    let mut rig = Rig::empty();
    let ball = add_ball(&mut rig);
    place_far(&mut rig, ball, 1);
    rig.show();
    assert_eq!(rig.renderer.release_cpu_copies(&mut rig.content.assets), 1);
    place_far(&mut rig, ball, CROWD);
    assert_eq!(counts(&mut rig).drawn, ((CROWD + 1) * full()) as u64);
    assert!(!rig.prepare().unwrap().changed);
}

#[test]
fn a_streamed_scene_draws_a_mesh_in_full_until_its_levels_arrive() {
    for device in both_devices() {
        let mut rig = rig_with(When::Automatic, device);
        let ball = add_ball(&mut rig);
        place_far(&mut rig, ball, 1);
        rig.show();
        rig.renderer.set_uploads(Uploads::stream(1)).unwrap();
        place_far(&mut rig, ball, CROWD);
        let deadline = Instant::now() + Duration::from_secs(60);
        while counts(&mut rig).simplified == 0 {
            assert_eq!(rig.renderer.report(rig.target).unwrap().visible_objects(), CROWD + 1);
            assert!(Instant::now() < deadline, "the levels never arrived");
            std::thread::sleep(Duration::from_millis(2));
        }
        assert!(counts(&mut rig).drawn <= 8 * (CROWD as u64 + 1));
        assert!(!rig.prepare().unwrap().changed);
    }
}

#[test]
fn choosing_levels_in_a_steady_frame_allocates_nothing() {
    let mut rig = rig_with(When::Always, MockConfig::default());
    let ball = add_ball(&mut rig);
    (0..50).for_each(|at| _ = place(&mut rig.content, ball, Vec3::Z * -(at as f32)));
    rig.probe.keep_events(false);
    for mode in [DrawMode::Batched, DrawMode::PerDraw] {
        rig.renderer.set_draw_mode(mode);
        let mut frames = || {
            for frame in 0..12 {
                rig.view = view_from(2.0 + 3.0 * frame as f32);
                rig.show_frames(1);
            }
        };
        frames();
        assert_eq!(allocation_counter::measure(frames).count_total, 0, "{mode:?}");
    }
}

#[test]
fn an_error_that_is_no_number_of_pixels_is_refused() {
    let mut rig = Rig::triangle();
    for error in [-1.0, f32::NAN, f32::INFINITY] {
        rig.view.detail_error = error;
        assert_fails!(rig.draw(), Error::InvalidInput(InputError::InvalidView("detail_error")));
    }
}
