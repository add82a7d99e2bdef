//! Which frames take the compute path, and what they leave to the rasteriser.

use fire_backend_mock::{CallKind, MockConfig, SubmissionRecord};
use fire_core::glam::{Vec3, Vec4};
use fire_core::*;
use fire_tests::content::{add_textured_drawable, place, triangle, triangles};
use fire_tests::decode::positions;
use fire_tests::materials::idle;
use fire_tests::rig::*;

fn server() -> Rig {
    Rig::triangle_on(MockConfig::server()).offscreen()
}

fn runs(frame: &SubmissionRecord, shader: &str) -> usize {
    frame.dispatches().iter().filter(|it| it.pipeline.shader.name.starts_with(shader)).count()
}

fn add(rig: &mut Rig, mesh: Mesh, material: Material, at: Vec3) -> NodeId {
    let assets = &mut rig.content.assets;
    let drawable = Drawable::new(assets.add_mesh(mesh), assets.add_material(material).unwrap());
    place(&mut rig.content, drawable, at)
}

#[test]
fn the_rule_looks_at_the_device_and_the_scenes_triangles() {
    let with = |edit: fn(&mut backend::DeviceInfo), path, placed: usize| {
        let (mut device, mut config) = (MockConfig::server(), serial_config());
        edit(&mut device.info);
        (config.compute_path, config.levels_of_detail) = (path, When::Never);
        let mut rig = Rig::with(device, config);
        let node = add(&mut rig, triangles(1000), Material::default(), Vec3::ZERO);
        let drawable = rig.content.scene.drawables(node).unwrap().next().unwrap();
        rig.content.scene.set_drawables(node, &vec![drawable; placed / 1000]).unwrap();
        runs(&rig.show(), "shade") == 1
    };
    assert!(with(|_| {}, When::Automatic, 1000));
    assert!(!with(|_| {}, When::Never, 5_000_000));
    assert!(!with(|it| it.weak_rasterizer = false, When::Automatic, 4_999_000));
    assert!(with(|it| it.weak_rasterizer = false, When::Automatic, 5_000_000));
    assert!(with(|it| it.weak_rasterizer = false, When::Always, 1000));
    assert!(!with(|it| it.bindless = false, When::Always, 1000));
    assert!(!with(|it| it.wide_atomics = false, When::Always, 1000));
    // The first page of meshes is then out of a shader's reach.
    assert!(!with(|it| it.max_storage_range = 1 << 20, When::Always, 1000));
}

#[test]
fn views_that_compute_cannot_draw_take_the_rasterizer_and_come_back() {
    let edits: [fn(&mut Rig); 3] = [
        |rig| rig.view.debug_view = Some(DebugView::Normals),
        |rig| rig.view.sections.push(Section::new(Vec3::X * 9.0, Vec3::X)),
        |rig| rig.renderer.set_draw_mode(DrawMode::PerDraw),
    ];
    let mut rig = server();
    for edit in edits {
        assert_eq!(rig.show().draws().len(), 0);
        let view = rig.view.clone();
        edit(&mut rig);
        let frame = rig.show();
        assert!(frame.dispatches().is_empty() && !frame.draws().is_empty());
        rig.view = view;
        rig.renderer.set_draw_mode(DrawMode::Batched);
    }
}

#[test]
fn the_host_lists_only_what_is_left_to_the_rasterizer() {
    let mut rig = server();
    rig.add_triangles(100);
    let mut glow = Material::unlit(Vec4::ONE);
    glow.alpha_mode = AlphaMode::Add;
    let node = add(&mut rig, triangle(), glow, Vec3::X);
    let frame = rig.show();
    let objects = frame.draws().iter().filter(|it| it.geometry.is_some());
    assert_eq!((objects.count(), runs(&frame, "shade")), (1, 1));
    assert_eq!(rig.renderer.report(rig.target).unwrap().triangles().drawn, 1);

    let drawable = rig.content.scene.drawables(node).unwrap().next().unwrap();
    rig.content.assets.replace_material(drawable.material, Material::unlit(Vec4::ONE)).unwrap();
    assert_eq!(positions(&rig.show()), []);
}

#[test]
fn users_materials_get_dispatches_of_their_own_until_they_are_too_many() {
    let mut rig = server();
    let mut nodes = Vec::new();
    for count in 1..=17 {
        let material = Material::default().with_shader(idle(&mut rig.content));
        nodes.push(add(&mut rig, triangle(), material, Vec3::ZERO));
        let frame = rig.show();
        let drawn = frame.draws().iter().filter(|it| it.geometry.is_some()).count();
        // Small triangles, the overflow, large triangles, and shading.
        assert_eq!(
            (runs(&frame, "paint"), drawn),
            if count <= 16 { (4 * count, 0) } else { (0, count) }
        );
    }
    rig.content.scene.remove_node(nodes[3]).unwrap();
    assert_eq!(runs(&rig.show(), "paint"), 4 * 16);
}

#[test]
fn kept_shadows_cost_no_dispatch() {
    let mut rig = server();
    let node = add(&mut rig, triangle(), Material::default(), Vec3::Z);
    rig.view = View::new(rig.view.camera);
    rig.show_frames(3);
    assert_eq!(runs(&rig.show(), "cull"), 1);
    rig.content.scene.set_translation(node, Vec3::Y).unwrap();
    assert!(runs(&rig.show(), "cull") > 1);
}

#[test]
fn textures_that_keep_arriving_leave_few_groups_behind() {
    let mut rig = server();
    let mut counts = Vec::new();
    for _ in 0..60 {
        let (drawable, _) = add_textured_drawable(&mut rig.content);
        place(&mut rig.content, drawable, Vec3::ZERO);
        rig.show();
        rig.renderer.wait_idle().unwrap();
        counts.push(
            rig.probe.live_objects().iter().filter(|it| it.label == "the scene's assets").count(),
        );
    }
    assert_eq!((counts[0], counts[59]), (1, 1));
}

#[test]
fn many_scenes_in_turn_keep_their_groups() {
    let mut rig = server();
    let mut scenes = Vec::from_iter((0..20).map(|_| {
        let mut content = SceneContent::new();
        let (drawable, _) = add_textured_drawable(&mut content);
        place(&mut content, drawable, Vec3::ZERO);
        content
    }));
    let mut round = || {
        rig.probe.clear();
        for content in scenes.iter_mut() {
            std::mem::swap(&mut rig.content, content);
            rig.show_frames(2);
            std::mem::swap(&mut rig.content, content);
        }
        rig.probe.count(CallKind::CreateBindGroup)
    };
    assert_eq!([round() > 0, round() > 0], [true, false]);
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let (mut config, mut rigs) = (serial_config(), Vec::new());
    config.occlusion_culling = When::Always;
    rigs.push(Rig::with(MockConfig::server(), config.clone()));
    rigs.push(Rig::with(MockConfig::server(), config).offscreen());
    for mut rig in rigs {
        let nodes = rig.add_triangles(200);
        add(&mut rig, triangle(), Material::default(), Vec3::Z);
        rig.probe.keep_events(false);
        let mut frames = || {
            for (frame, &node) in nodes.iter().enumerate().take(12) {
                rig.content.scene.set_translation(node, Vec3::Y * frame as f32 / 9.0).unwrap();
                rig.view = View::new(view_from(10.0 + frame as f32).camera);
                rig.show_frames(1);
            }
        };
        frames();
        assert_eq!(allocation_counter::measure(frames).count_total, 0);
    }
}
