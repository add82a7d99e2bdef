//! Streamed uploads, with and without a background queue.

use fire_backend_mock::{Call, CallKind as Kind, Event, Fault, InjectedPanic, MockConfig, Outcome};
use fire_core::glam::Vec3;
use fire_core::*;
use fire_tests::content::{add_textured_drawable, checker, place, triangle_data, triangles};
use fire_tests::decode::instances;
use fire_tests::rig::{Rig, both_devices};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

/// Makes a mesh large enough for the background.
const TRIANGLES: usize = 12_000;

/// A drawn triangle, and two heavy objects that have not been prepared.
fn streaming_rig(device: MockConfig) -> Rig {
    rig_with_textures_of(200, device)
}

fn rig_with_textures_of(side: u32, device: MockConfig) -> Rig {
    let mut rig = Rig::triangle_on(device);
    rig.show();
    rig.renderer.set_uploads(Uploads::stream(1)).unwrap();
    for _ in 0..2 {
        let (drawable, texture) = add_textured_drawable(&mut rig.content);
        rig.content.assets.replace_mesh(drawable.mesh, triangles(TRIANGLES)).unwrap();
        rig.content.assets.replace_texture(texture, checker(side)).unwrap();
        place(&mut rig.content, drawable, Vec3::Y);
    }
    rig.probe.clear();
    rig
}

/// Draws until nothing is waiting, or until a frame fails.
fn stream_in(rig: &mut Rig) -> Result<(), Error> {
    let deadline = Instant::now() + Duration::from_secs(60);
    while Instant::now() < deadline {
        rig.draw()?;
        let waiting = rig.renderer.waiting_nodes(&rig.arena.freeze(&mut rig.content))?.len();
        let frame = rig.probe.last_frame().unwrap();
        assert_eq!(frame.draws().len() + waiting, 3);
        if waiting == 0 {
            let (drawn, corners) = (instances(&frame), triangle_data().positions);
            assert_eq!(
                drawn.iter().map(|it| it.corners.len() / 3).sum::<usize>(),
                2 * TRIANGLES + 1
            );
            assert!(drawn.iter().flat_map(|it| it.corners.chunks(3)).all(|it| it == corners));
            return Ok(());
        }
        std::thread::sleep(Duration::from_micros(200));
    }
    panic!("the assets never arrived");
}

fn assert_streams_in_despite_failing(mut rig: Rig, kind: Kind, nth: usize) {
    rig.probe.fail(kind, nth, Fault::OutOfMemory);
    if let Err(error) = stream_in(&mut rig) {
        assert!(matches!(error, Error::Device(DeviceError::OutOfMemory)), "{error}");
        stream_in(&mut rig).unwrap();
    }
    rig.probe.cancel_faults();
    assert_eq!(rig.probe.violations(), [], "{kind:?} {nth}");
}

#[test]
fn heavy_assets_arrive_whole_and_on_another_thread_where_there_is_a_queue() {
    for device in both_devices() {
        let background = device.background_queue;
        let mut rig = streaming_rig(device);
        stream_in(&mut rig).unwrap();
        let copies = rig.probe.events_of(Kind::CopyToImage);
        let elsewhere = copies.iter().map(|event| event.thread != std::thread::current().id());
        assert_eq!(elsewhere.collect::<Vec<_>>(), [background; 2]);
    }
}

#[test]
fn streaming_goes_on_after_any_allocation_or_submission_fails() {
    use Kind::*;
    let kinds =
        [CreateBuffer, CreateImage, CreateView, CreateBindGroup, CreateCommands, CreateTimeline];
    for kind in kinds.into_iter().chain([EndCommands, Submit, WaitTimeline]) {
        for (nth, device) in (0..8).flat_map(|nth| both_devices().map(|device| (nth, device))) {
            assert_streams_in_despite_failing(streaming_rig(device), kind, nth);
        }
    }
}

#[test]
fn once_streaming_is_on_the_background_sets_nothing_up_and_allocates_no_host_memory() {
    let mut rig = rig_with_textures_of(1500, MockConfig::default());
    stream_in(&mut rig).unwrap();
    let mut events = rig.probe.events();
    events.retain(|event| event.thread != std::thread::current().id());
    assert!(events.iter().any(|event| event.call.kind() == Kind::CopyToImage));
    events.retain(|event| match event.call {
        Call::CreateBuffer(desc) => desc.memory != backend::Memory::Device,
        _ => matches!(event.call.kind(), Kind::CreateCommands | Kind::CreateTimeline),
    });
    assert!(events.is_empty(), "{events:?}");
}

#[test]
fn a_texture_in_several_pieces_survives_a_failure_at_any_of_them() {
    for kind in [Kind::CreateBuffer, Kind::EndCommands, Kind::Submit, Kind::WaitTimeline] {
        for nth in 0..16 {
            assert_streams_in_despite_failing(
                rig_with_textures_of(600, MockConfig::default()),
                kind,
                nth,
            );
        }
    }
}

#[test]
fn a_panic_in_the_background_resumes_on_the_caller_and_streaming_goes_on() {
    // Only uploads make these calls: a mesh's page, its vertices, and a texture.
    for (kind, nth) in [(Kind::CopyBuffer, 0), (Kind::CopyBuffer, 1), (Kind::CopyToImage, 0)] {
        let mut rig = streaming_rig(MockConfig::default());
        rig.probe.fail(kind, nth, Fault::Panic);
        let payload = catch_unwind(AssertUnwindSafe(|| stream_in(&mut rig))).unwrap_err();
        assert!(payload.is::<InjectedPanic>());
        let failed = rig.probe.events().into_iter().find(|it| it.outcome == Outcome::Panicked);
        assert_ne!(failed.unwrap().thread, std::thread::current().id());
        stream_in(&mut rig).unwrap();
    }
}

#[test]
fn a_device_lost_in_the_background_is_reported() {
    let mut rig = streaming_rig(MockConfig::default());
    rig.probe.fail(Kind::CreateImage, 1, Fault::DeviceLost);
    assert_fails!(stream_in(&mut rig), Error::Device(DeviceError::DeviceLost));
}

#[test]
fn content_dropped_while_it_streams_leaves_nothing_behind() {
    for frames in 1..8 {
        let mut rig = streaming_rig(MockConfig::default());
        rig.show_frames(frames);
        rig.content = SceneContent::new();
        assert_eq!(rig.show().draws().len(), 0);
    }
}

#[test]
fn an_asset_that_is_removed_on_its_way_is_freed_while_the_scene_stays_still() {
    let mut rig = Rig::triangle();
    rig.show_frames(3);
    rig.renderer.set_uploads(Uploads::stream(1)).unwrap();
    let (drawable, texture) = add_textured_drawable(&mut rig.content);
    rig.content.assets.replace_texture(texture, checker(2000)).unwrap();
    let node = place(&mut rig.content, drawable, Vec3::Y);
    rig.probe.clear();
    while rig.probe.count(Kind::CreateImage) == 0 {
        rig.prepare().unwrap();
    }
    rig.content.scene.remove_node(node).unwrap();
    rig.content.assets.remove_material(drawable.material).unwrap();
    rig.content.assets.remove_texture(texture).unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    let frees_image = |it: &Event| matches!(it.call, Call::Destroy(backend::Resource::Image(_)));
    while !rig.probe.events_of(Kind::Destroy).iter().any(frees_image) {
        assert!(Instant::now() < deadline, "the texture is never freed");
        rig.draw().unwrap();
        std::thread::sleep(Duration::from_millis(1));
    }
}
