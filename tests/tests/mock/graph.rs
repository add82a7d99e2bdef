//! What the graph derives: which passes run, loads and stores, barriers, and shared memory.

use fire_backend_mock::{CallKind, Command, Latency};
use fire_core::backend::Load;
use fire_core::glam::{Vec3, Vec4};
use fire_core::*;
use fire_tests::device::{place, rectangle};
use fire_tests::rig::*;

const MIB: u64 = 1 << 20;

/// A lit rectangle in the default look, on an offscreen target that has not been drawn to.
fn lit() -> Rig {
    let mut rig = Rig::empty().offscreen();
    place(&mut rig.content, rectangle(0..2, 0..2), Material::new(Vec4::ONE, 0.0, 0.5), 0.0);
    rig.view = View::new(rig.view.camera);
    rig
}

fn settled_bytes(rig: &mut Rig) -> u64 {
    rig.show_frames(4);
    rig.renderer.memory_usage().used
}

#[test]
fn an_attachment_is_loaded_only_if_written_and_stored_only_if_read() {
    let mut rig = lit();
    rig.view.background = Background::Environment;
    let frame = rig.show();
    let pass = |label| frame.passes().find(|pass| pass.label == label).unwrap();
    let (shadow, forward) = (pass("shadow").depth.unwrap(), pass("forward"));
    assert_eq!((shadow.load, shadow.store), (Load::Clear([0.0; 4]), true));
    assert_eq!((pass("sky").colors[0].load, pass("sky").colors[0].store), (Load::Discard, true));
    let (color, depth) = (forward.colors[0], forward.depth.unwrap());
    assert_eq!((color.load, color.store, color.resolve.is_some()), (Load::Keep, true, false));
    assert_eq!((depth.load, depth.store), (Load::Clear([0.0; 4]), false));

    // For these, the samples are averaged as their pass ends.
    rig.view.outputs.linear_color = true;
    assert!(
        rig.show().passes().any(|pass| pass.label == "forward" && pass.colors[0].resolve.is_some())
    );
}

#[test]
fn the_layers_of_one_image_are_drawn_with_no_barrier_between() {
    let mut rig = lit();
    rig.view.ground = Some(Ground::at(-1.0));
    let frame = rig.show();
    let is_map = |it: &Command| matches!(it, Command::BeginPass(pass) if pass.label == "ground" && pass.depth.is_some());
    let commands: Vec<_> = frame.commands().map(|(_, command)| command).collect();
    let maps: Vec<_> = (0..commands.len()).filter(|&index| is_map(commands[index])).collect();
    assert_eq!(maps.len(), 3);
    assert!(!commands[maps[0]..maps[2]].iter().any(|it| matches!(it, Command::Transition(_))));
}

#[test]
fn many_small_targets_share_their_attachments_and_their_scene() {
    let mut rig = lit();
    let mut add_target = |extent| {
        rig.target = rig.renderer.create_offscreen_target(extent).unwrap();
        settled_bytes(&mut rig)
    };
    let first = add_target(Extent::new(128, 128));
    let all = (1..256).map(|_| add_target(Extent::new(128, 128))).last().unwrap();
    // Its own image, and for each frame slot the table of every sun's cascades.
    assert!(all - first < 255 * (4 * 128 * 128 + 40 * 1024), "{} MiB more", (all - first) / MIB);
    let large = add_target(Extent::new(1920, 1080));
    assert!(large - all < 61 * 1920 * 1080, "{} MiB more", (large - all) / MIB);
    assert!(add_target(Extent::new(1920, 1080)) - large < 5 * 1920 * 1080);
}

#[test]
fn a_large_scene_has_its_tables_once_for_any_number_of_targets() {
    const NODES: usize = 20_000;
    let mut rig = Rig::empty().offscreen();
    let nodes = rig.add_triangles(NODES);
    rig.view.camera = view_from(-10.0).camera;
    let mut step = 0.0;
    let mut add_target = |rig: &mut Rig| {
        rig.target = rig.renderer.create_offscreen_target(SIZE).unwrap();
        for _ in 0..3 {
            step += 1.0;
            rig.content
                .scene
                .set_transform(nodes[0], Transform::from_translation(Vec3::Y * step))
                .unwrap();
            rig.show_frames(1);
        }
        rig.renderer.memory_usage().used
    };
    let first = add_target(&mut rig);
    // Two frame slots of instances, with room to grow. The transforms would be 48 bytes each.
    assert!(add_target(&mut rig) - first < 12 * NODES as u64 + 2 * 4 * 64 * 64);
}

#[test]
fn a_scene_may_change_between_the_frames_of_many_targets() {
    let mut rig = Rig::triangle().offscreen();
    let node = rig.add_triangles(1)[0];
    let targets = [(); 3].map(|()| rig.renderer.create_offscreen_target(SIZE).unwrap());
    for (step, &target) in (1..12).zip(targets.iter().cycle()) {
        let place = Vec3::Y * 0.1 * step as f32;
        rig.content.scene.set_transform(node, Transform::from_translation(place)).unwrap();
        rig.target = target;
        assert!(fire_tests::decode::positions(&rig.show()).contains(&place));
    }
}

#[test]
fn what_is_turned_off_gives_its_memory_back() {
    let switches: [fn(&mut View); 8] = [
        |view| view.outputs.depth = true,
        |view| (view.outputs.ids, view.outputs.normals) = (true, true),
        |view| view.bloom = Some(Bloom::default()),
        |view| view.ambient_occlusion = Some(AmbientOcclusion::default()),
        |view| view.ground = Some(Ground::at(-1.0)),
        |view| view.samples = 8,
        |view| view.shadows.as_mut().unwrap().resolution = 4096,
        |view| {
            let corner =
                |x, y| OverlayVertex::new(glam::Vec2::new(x, y), glam::Vec2::ZERO, [255; 4]);
            view.overlay.add_triangles(
                [corner(0.0, 0.0), corner(9.0, 0.0), corner(0.0, 9.0)],
                &[0, 1, 2],
                None,
                None,
            );
        },
    ];
    let mut rig = lit();
    let (plain, before) = (rig.view.clone(), settled_bytes(&mut rig));
    for (index, turn_on) in switches.into_iter().enumerate() {
        turn_on(&mut rig.view);
        assert!(settled_bytes(&mut rig) > before, "switch {index} takes nothing");
        rig.view = plain.clone();
        // The table of views keeps its room for a few more rows.
        let after = settled_bytes(&mut rig);
        assert!(
            (before..=before + 1280).contains(&after),
            "switch {index}: {before}, then {after}"
        );
    }

    let mut glass = Material::new(Vec4::ONE, 0.0, 0.0);
    glass.transmission = 1.0;
    let node = place(&mut rig.content, rectangle(0..2, 0..2), glass, 0.0);
    let with_glass = settled_bytes(&mut rig);
    rig.content.scene.remove_node(node).unwrap();
    assert!(with_glass - settled_bytes(&mut rig) > 8 * (64 * 64 + 32 * 32), "the backdrop");
}

#[test]
fn a_target_of_no_size_holds_no_images() {
    let mut rig = lit();
    rig.renderer.resize(rig.target, Extent::new(1000, 1000)).unwrap();
    assert!(settled_bytes(&mut rig) > 50 * MIB);
    rig.renderer.resize(rig.target, Extent::new(0, 0)).unwrap();
    rig.renderer.wait_idle().unwrap();
    assert_eq!(rig.renderer.memory_usage().used / MIB, lit_without_images() / MIB);
}

/// What [`lit`] uses with the least of attachments.
fn lit_without_images() -> u64 {
    let mut rig = lit();
    rig.view = View::direct(rig.view.camera);
    settled_bytes(&mut rig)
}

#[test]
fn a_target_that_fills_the_device_can_change_its_size() {
    let mut rig = lit();
    rig.renderer.resize(rig.target, Extent::new(2000, 2000)).unwrap();
    let used = settled_bytes(&mut rig);
    rig.probe.set_memory_budget(used / 4 * 5);
    // With frames in flight, the old images' memory is free only for the second try.
    rig.renderer.resize(rig.target, Extent::new(2000, 1999)).unwrap();
    assert_fails!(rig.draw(), Error::Device(DeviceError::OutOfMemory));
    rig.show();

    rig.probe.set_latency(Latency::Immediate);
    rig.show();
    rig.renderer.resize(rig.target, Extent::new(2000, 1998)).unwrap();
    rig.show();
}

#[test]
fn targets_that_come_and_go_are_freed_without_any_wait() {
    let mut rig = lit();
    rig.probe.set_latency(Latency::Immediate);
    let used: Vec<_> = (0..20)
        .map(|_| {
            rig.renderer.destroy_target(rig.target).unwrap();
            rig.target = rig.renderer.create_offscreen_target(SIZE).unwrap();
            rig.show();
            rig.renderer.memory_usage().used
        })
        .collect();
    assert_eq!(used[3], used[19]);
}

#[test]
fn glass_that_goes_in_and_out_of_view_creates_nothing() {
    let mut rig = lit();
    let mut glass = Material::new(Vec4::ONE, 0.0, 0.0);
    glass.transmission = 1.0;
    let node = place(&mut rig.content, rectangle(0..2, 0..2), glass, 0.0);
    rig.view.shadows = None;
    let sway = |rig: &mut Rig| {
        for (x, is_seen) in [(0.0, true), (100.0, false)] {
            rig.content
                .scene
                .set_transform(node, Transform::from_translation(Vec3::X * x))
                .unwrap();
            rig.show_frames(2);
            assert_eq!(rig.show().passes().any(|pass| pass.label == "transparent"), is_seen);
        }
        [CallKind::CreateImage, CallKind::CreateBindGroup, CallKind::CreatePipeline]
            .map(|it| rig.probe.count(it))
    };
    sway(&mut rig);
    assert_eq!(sway(&mut rig), sway(&mut rig));
}

#[test]
fn a_frame_prints_its_graph() {
    let text = lit().with_frame(|frame| frame.input().graphviz());
    let name_of = |label: &str| {
        let line = text
            .lines()
            .find(|line| line.contains(label))
            .unwrap_or_else(|| panic!("{label} in {text}"));
        line.split_whitespace().next().unwrap()
    };
    let (shadow, maps, forward) =
        (name_of(": shadow\""), name_of("\"shadow maps\\n2048x2048"), name_of(": forward\""));
    assert!(text.starts_with("digraph frame {\n") && text.ends_with("}\n"));
    assert!(
        text.contains(&format!("{shadow} -> {maps};"))
            && text.contains(&format!("{maps} -> {forward};"))
    );
}
