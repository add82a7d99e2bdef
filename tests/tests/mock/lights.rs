//! What lights, shadows and the optional effects make a frame do.

use fire_backend_mock::{CallKind, DrawRange, Fault, SubmissionRecord};
use fire_core::glam::{Quat, Vec3, Vec4};
use fire_core::*;
use fire_tests::content::{place, triangle};
use fire_tests::decode::caster_positions;
use fire_tests::rig::{Rig, both_devices, serial_config, view_from};

/// Lit triangles in a row from the origin along -z, under the default look.
fn sunlit(mut rig: Rig, count: usize, spacing: f32) -> Rig {
    let material = rig.content.assets.add_material(Material::default()).unwrap();
    let drawable = Drawable::new(rig.content.assets.add_mesh(triangle()), material);
    for index in 0..count {
        place(&mut rig.content, drawable, Vec3::NEG_Z * spacing * index as f32);
    }
    rig.view = View::new(rig.view.camera);
    rig
}

fn add_light(rig: &mut Rig, kind: LightKind, at: Vec3) -> NodeId {
    let node = rig.content.scene.add_node(None, Transform::from_translation(at)).unwrap();
    let mut light = Light::new(kind, 1.0);
    light.range = Some(4.0);
    rig.content.scene.set_light(node, Some(light)).unwrap();
    node
}

const SPOT: LightKind = LightKind::Spot { inner_angle: 0.2, outer_angle: 0.5 };

fn with_every_effect(mut rig: Rig) -> Rig {
    (0..20).for_each(|index| _ = add_light(&mut rig, LightKind::Point, Vec3::NEG_Z * index as f32));
    add_light(&mut rig, SPOT, Vec3::Z);
    rig.view.shadows.as_mut().unwrap().resolution = 256;
    rig.view.ground = Some(Ground::at(-0.5));
    rig.view.bloom = Some(Bloom::default());
    rig.view.ambient_occlusion = Some(AmbientOcclusion::default());
    rig
}

fn count(frame: &SubmissionRecord, label: &str) -> usize {
    frame.passes().filter(|pass| pass.label == label).count()
}

#[test]
fn shadows_are_a_depth_only_pass_before_the_forward_one_with_one_map_for_all_frames() {
    let mut config = serial_config();
    config.gpu_timings = true;
    let mut rig = sunlit(Rig::with(Default::default(), config), 3, 0.1);
    let mut sun = Vec3::ONE;
    let maps = [(); 4].map(|()| {
        sun.x += 0.1;
        rig.view.sun = Some(Sun::new(sun, 1.0));
        let frame = rig.show();
        let passes: Vec<_> = frame.passes().collect();
        assert_eq!([passes[0].label, passes[1].label], ["shadow", "forward"]);
        assert!(passes[0].colors.is_empty());
        let draw = &frame.draws()[0];
        assert_eq!((draw.pass, draw.pipeline.fragment), ("shadow", None));
        assert_eq!(draw.groups.each_ref().map(Option::is_some), [true, false, false]);
        passes[0].depth.unwrap().view
    });
    assert_eq!(maps, [maps[0]; 4]);
    let report = rig.renderer.report(rig.target).unwrap();
    assert!(report.passes().iter().map(|pass| pass.name).eq(["shadow", "forward"]));
    assert!(report.gpu_times().map(|(name, _)| name).take(2).eq(["shadow", "forward"]));
}

#[test]
fn both_passes_are_shared_among_the_participants() {
    let mut config = serial_config();
    (config.workers, config.draw_mode) = (Workers::new(2), DrawMode::PerDraw);
    config.recording = Recording::Participants(2);
    let mut rig = sunlit(Rig::with(Default::default(), config), 10, 0.1);
    let frame = rig.show();
    for pass in ["shadow", "forward"] {
        let draws = frame.draws().iter().filter(|draw| draw.pass == pass);
        let buffers: Vec<_> = draws.map(|draw| draw.command_buffer).collect();
        assert_eq!(buffers.chunk_by(|a, b| a == b).map(<[_]>::len).collect::<Vec<_>>(), [5, 5]);
    }
}

#[test]
fn there_is_no_shadow_pass_without_a_use_for_one() {
    let mut unlit = Rig::triangle();
    unlit.view = View::new(unlit.view.camera);
    assert_eq!(count(&unlit.show(), "shadow"), 0);

    let mut rig = sunlit(Rig::empty(), 1, 0.0);
    let default = rig.view.clone();
    rig.view = View::direct(default.camera);
    add_light(&mut rig, SPOT, Vec3::Z);
    assert_eq!(rig.show().passes().count(), 1);

    let mut rig = sunlit(Rig::empty(), 1, 0.0);
    rig.view.sun = None;
    add_light(&mut rig, LightKind::Point, Vec3::Y * 100.0);
    add_light(&mut rig, SPOT, Vec3::X * 100.0);
    assert_eq!(count(&rig.show(), "shadow"), 0);
    rig.view = default;
    assert_eq!(count(&rig.show(), "shadow"), 1);
}

#[test]
fn switching_shadows_off_frees_their_maps() {
    let mut rig = sunlit(Rig::empty(), 1, 0.0);
    rig.show_frames(4);
    let before = rig.probe.live_bytes();
    rig.view.shadows = None;
    rig.show_frames(4);
    assert!(before - rig.probe.live_bytes() > 2000 * 2000 * 4);
}

#[test]
fn each_cascade_draws_only_the_casters_that_it_covers() {
    let mut rig = sunlit(Rig::empty(), 1000, 1.0);
    let camera = Camera::new(Vec3::Z, Quat::IDENTITY, Projection::perspective(0.5, 0.1));
    rig.view.camera = camera.unwrap();
    let frame = rig.show();
    let draws = frame.draws().iter().filter(|draw| draw.pass == "shadow");
    let casters: Vec<_> = draws
        .map(|draw| match draw.range {
            DrawRange::Indexed(draw) => draw.instance_count,
            _ => 0,
        })
        .collect();
    assert!(casters.len() == 4 && casters.is_sorted(), "{casters:?}");
    assert!((15..50).contains(&casters[0]) && casters[3] >= 750, "{casters:?}");

    rig.view.shadows.as_mut().unwrap().cascades = 2;
    assert_eq!(count(&rig.show(), "shadow"), 2);
}

/// 10,000 triangles on a floor that the camera sees a small part of, with 3 meshes and 7 materials.
fn field_under_a_low_sun() -> (Rig, Vec<Vec3>) {
    let mut rig = Rig::empty();
    let assets = &mut rig.content.assets;
    let meshes = [(); 3].map(|()| assets.add_mesh(triangle()));
    let materials = [(); 7].map(|()| assets.add_material(Material::default()).unwrap());
    // Every eleventh floats 10 above the floor.
    let at = |i: usize| {
        Vec3::new((i % 100) as f32, f32::from(i.is_multiple_of(11)) * 5.0, (i / 100) as f32)
    };
    let places: Vec<_> = (0..10_000).map(|i| 2.0 * at(i) - Vec3::new(100.0, 0.0, 100.0)).collect();
    for (i, &at) in places.iter().enumerate() {
        place(&mut rig.content, Drawable::new(meshes[i % 3], materials[i % 7]), at);
    }
    let lens = Projection::perspective(0.6, 0.1);
    rig.view =
        View::new(Camera::look_at(Vec3::new(0.0, 40.0, 30.0), Vec3::ZERO, Vec3::Y, lens).unwrap());
    rig.view.sun = Some(Sun::new(Vec3::new(3.0, 1.0, 0.0), 1.0));
    rig.view.shadows.as_mut().unwrap().cascades = 1;
    (rig, places)
}

#[test]
fn a_sun_draws_the_casters_whose_shadows_are_in_view_and_few_others() {
    let (mut rig, places) = field_under_a_low_sun();
    let casters = caster_positions(&rig.show());
    let clip = rig.view.camera.view_projection(1.0);
    let in_view = |point: Vec3| clip.project_point3(point).truncate().abs().max_element() < 1.0;
    let shadow = |at: Vec3| at - Vec3::new(3.0, 1.0, 0.0) * at.y;
    let needed: Vec<_> = places.iter().filter(|&&at| in_view(shadow(at))).collect();
    assert!(needed.iter().filter(|at| !in_view(***at)).count() > 10);
    assert!(needed.iter().all(|at| casters.contains(at)));
    assert!(casters.len() < 3 * needed.len(), "{} for {}", casters.len(), needed.len());
}

#[test]
fn casters_that_share_a_mesh_are_one_draw_whatever_their_materials() {
    let (mut rig, _) = field_under_a_low_sun();
    let frame = rig.show();
    let draws = |pass| frame.draws().iter().filter(|draw| draw.pass == pass).count();
    assert_eq!((draws("shadow"), draws("forward")), (3, 21));
}

#[test]
fn every_path_and_number_of_threads_draws_the_same_casters() {
    let casters = |threads, draw_mode| {
        let mut config = serial_config();
        (config.workers, config.draw_mode) = (Workers::new(threads), draw_mode);
        let (field, mut rig) = (field_under_a_low_sun().0, Rig::with(Default::default(), config));
        (rig.content, rig.view) = (field.content, field.view);
        let mut casters = caster_positions(&rig.show());
        casters.sort_by_key(|at| at.as_ivec3().to_array());
        casters
    };
    let expected = casters(1, DrawMode::PerDraw);
    assert!(expected.len() > 100);
    assert!(casters(1, DrawMode::Batched) == expected && casters(3, DrawMode::Batched) == expected);
}

#[test]
fn every_light_up_to_the_limits_gets_a_map_in_a_few_passes_and_bounded_memory() {
    let mut rig = sunlit(Rig::empty(), 1, 0.0);
    rig.view.sun = None;
    rig.show();
    let before = rig.probe.live_bytes();
    let limits = [
        (SPOT, Shadows::MAX_SPOT_LIGHTS),
        (LightKind::Point, Shadows::MAX_POINT_LIGHTS),
        (LightKind::Directional, Shadows::MAX_DIRECTIONAL_LIGHTS),
    ];
    // From so far, the triangle lies in one face of a point light's cube.
    for (kind, most) in limits {
        (0..most + 5).for_each(|_| _ = add_light(&mut rig, kind, Vec3::Z * 3.0));
    }
    let frame = rig.show();
    let maps = frame.draws().iter().filter(|draw| draw.pass == "shadow").count();
    assert_eq!(maps, limits.iter().map(|(_, most)| most).sum::<usize>());
    assert!(count(&frame, "shadow") <= 8 && rig.probe.live_bytes() - before < 130 << 20);
}

#[test]
fn lines_cast_no_shadows() {
    let mut rig = sunlit(Rig::empty(), 1, 0.0);
    let mut lines = MeshData::new(vec![Vec3::ZERO, Vec3::ONE], Vec::new());
    lines.topology = Topology::Lines;
    let mesh = rig.content.assets.add_mesh(Mesh::new(lines).unwrap());
    let material = rig.content.assets.add_material(Material::unlit(Vec4::ONE)).unwrap();
    place(&mut rig.content, Drawable::new(mesh, material), Vec3::ZERO);
    let frame = rig.show();
    let draws_in = |pass| frame.draws().iter().filter(|draw| draw.pass == pass).count();
    assert_eq!([draws_in("shadow"), draws_in("forward")], [1, 2]);
}

/// From above, so that the ground is seen.
fn camera_at(frame: u32) -> Camera {
    let lens = view_from(1.0).camera.projection();
    Camera::look_at(Vec3::new(0.1 * frame as f32, 2.0, 4.0), Vec3::ZERO, Vec3::Y, lens).unwrap()
}

#[test]
fn a_steady_frame_with_every_effect_allocates_and_creates_nothing() {
    for device in both_devices() {
        let mut rig = with_every_effect(sunlit(Rig::with(device, serial_config()), 100, 1.0));
        let frames = |rig: &mut Rig| {
            for frame in 0..8 {
                rig.view.camera = camera_at(frame);
                rig.show_frames(1);
            }
        };
        rig.view.camera = camera_at(7);
        let frame = rig.show();
        frames(&mut rig);
        frames(&mut rig);
        assert!(
            ["shadow", "ground", "occlusion", "bloom"].iter().all(|pass| count(&frame, pass) > 1)
        );
        rig.probe.clear();
        frames(&mut rig);
        let created = [CallKind::CreateBuffer, CallKind::CreateImage, CallKind::CreateBindGroup];
        assert_eq!(created.map(|kind| rig.probe.count(kind)), [0; 3]);
        rig.probe.keep_events(false);
        frames(&mut rig);
        assert_eq!(allocation_counter::measure(|| frames(&mut rig)).count_total, 0);
    }
}

#[test]
fn effects_survive_running_out_of_memory_at_any_call_and_then_a_resize() {
    for nth in 1.. {
        let mut rig = with_every_effect(sunlit(Rig::empty().offscreen(), 2, 1.0));
        rig.view.camera = camera_at(0);
        rig.prepare().unwrap();
        rig.probe.keep_events(false);
        rig.probe.fail_any(nth, Fault::OutOfMemory);
        let result = rig.draw();
        if rig.probe.pending_faults() > 0 {
            rig.probe.cancel_faults();
            return assert!(nth > 50);
        }
        assert!(
            matches!(result, Err(Error::Device(DeviceError::OutOfMemory))),
            "{nth}: {result:?}"
        );
        rig.show_frames(2);
        rig.resize(33, 1);
        rig.show_frames(2);
    }
}

#[test]
fn settings_out_of_range_are_refused() {
    let spoilers: [fn(&mut View); 12] = [
        |view| view.light_exposure = Some(-1.0),
        |view| view.sun = Some(Sun::new(Vec3::ZERO, 1.0)),
        |view| view.sun = Some(Sun::new(Vec3::Y, -1.0)),
        |view| view.shadows.as_mut().unwrap().resolution = 5000,
        |view| view.shadows.as_mut().unwrap().cascades = 0,
        |view| view.shadows.as_mut().unwrap().filter_radius = 9,
        |view| view.shadows.as_mut().unwrap().distance = Some(f32::NAN),
        |view| view.ground = Some(Ground::at(f32::INFINITY)),
        |view| view.ground.insert(Ground::at(0.0)).up = Vec3::ZERO,
        |view| view.bloom.insert(Bloom::default()).strength = 2.0,
        |view| view.bloom.insert(Bloom::default()).threshold = f32::NAN,
        |view| view.ambient_occlusion.insert(Default::default()).radius = Some(0.0),
    ];
    let mut rig = sunlit(Rig::empty(), 1, 0.0);
    for spoil in spoilers {
        rig.view = View::new(rig.view.camera);
        spoil(&mut rig.view);
        assert!(matches!(rig.draw(), Err(Error::InvalidInput(InputError::InvalidView(_)))));
    }
}
