//! The frame protocol: its order, its two slots, and frames that are never finished.

use fire_backend_mock::{Call, CallKind as Kind, Fault, ImageOrder, Mock, MockConfig, Outcome};
use fire_core::backend::AcquireStatus;
use fire_core::glam::Vec3;
use fire_core::*;
use fire_tests::decode::positions;
use fire_tests::rig::{Rig, both_devices};
use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

fn primary(rig: &mut Rig) -> backend::CommandsHandle {
    rig.show().submission().commands.unwrap()
}

#[test]
fn a_frame_waits_writes_acquires_records_submits_and_presents_in_that_order() {
    let mut rig = Rig::triangle();
    rig.show_frames(6);
    rig.probe.clear();
    rig.show();
    use Kind::*;
    let steps = [WaitTimeline, Map, Acquire, PollFence, ResetCommands, Submit, Present];
    let mut seen: Vec<_> = rig.probe.events().iter().map(|event| event.call.kind()).collect();
    seen.retain(|kind| steps.contains(kind));
    seen.dedup();
    assert_eq!(seen, steps);
}

#[test]
fn a_steady_frame_creates_and_destroys_nothing_and_never_waits_for_idle() {
    for device in both_devices() {
        let mut rig = Rig::triangle_on(device);
        rig.show_frames(4);
        rig.probe.clear();
        rig.show_frames(10);
        for event in rig.probe.events() {
            assert!(!matches!(event.outcome, Outcome::Created(_)), "{event:?}");
            assert!(!matches!(event.call, Call::Destroy(_) | Call::WaitIdle), "{event:?}");
        }
        assert_eq!((rig.probe.count(Kind::Submit), rig.probe.count(Kind::Present)), (10, 10));
    }
}

#[test]
fn two_frames_are_in_flight_however_many_images_there_are() {
    for images in [2, 3, 7] {
        let mut rig = Rig::triangle_on(MockConfig::minimal());
        rig.window.set_image_counts(images, Some(images));
        rig.show_frames(2);
        for _ in 0..10 {
            rig.show();
            assert_eq!(rig.probe.submissions_in_flight(), 2);
        }
        assert_eq!(rig.presentation().images, images as usize);
    }
}

#[test]
fn slots_alternate_each_with_its_own_pools_and_data_and_share_their_depth() {
    let mut rig = Rig::triangle();
    let slots = [(); 4].map(|()| {
        let frame = rig.show();
        let (draw, depth) = (&frame.draws()[0], frame.passes().next().unwrap().depth.unwrap());
        let submission = frame.submission();
        (
            submission.commands,
            submission.wait,
            draw.command_buffer,
            depth.view,
            draw.groups[0].clone(),
        )
    });
    let [first, second, third, fourth] = slots;
    assert_eq!((&first, &second), (&third, &fourth));
    assert!(first.0 != second.0 && first.1 != second.1 && first.2 != second.2);
    assert!(first.3 == second.3 && first.4 != second.4);
}

#[test]
fn the_present_semaphore_and_fence_go_with_the_image_in_any_order() {
    let script = ImageOrder::Scripted(vec![2, 2, 0, 1, 1, 0, 2]);
    for order in [ImageOrder::InOrder, ImageOrder::Reversed, ImageOrder::Random(3), script] {
        for mut device in both_devices() {
            device.image_order = order.clone();
            let fenced = device.info.present_fences;
            let mut rig = Rig::triangle_on(device);
            rig.show_frames(30);
            let mut by_image = HashMap::new();
            for event in rig.probe.events_of(Kind::Present) {
                let Call::Present(request) = event.call else { unreachable!() };
                assert_eq!(*by_image.entry(request.image).or_insert(request), request);
                assert_eq!(request.fence.is_some(), fenced);
            }
            assert_eq!(by_image.values().map(|it| it.wait).collect::<HashSet<_>>().len(), 3);
        }
    }
}

#[test]
fn a_failed_acquisition_submits_nothing_and_keeps_the_slot() {
    for (fault, outcome) in [
        (Fault::OutOfDate, FrameOutcome::OutOfDate),
        (Fault::Timeout, FrameOutcome::TimedOut),
        (Fault::SurfaceLost, FrameOutcome::SurfaceLost),
    ] {
        let mut rig = Rig::triangle();
        let [first, _] = [(); 2].map(|()| primary(&mut rig));
        rig.probe.clear();
        rig.probe.fail(Kind::Acquire, 0, fault);
        assert_eq!(rig.draw().unwrap(), outcome);
        assert_eq!((rig.probe.count(Kind::Submit), rig.probe.count(Kind::Present)), (0, 0));
        assert_eq!(primary(&mut rig), first);
    }
}

#[test]
fn only_a_successful_submit_advances_the_slot() {
    let mut rig = Rig::triangle();
    let [first, second] = [(); 2].map(|()| primary(&mut rig));
    rig.probe.fail(Kind::Submit, 0, Fault::OutOfMemory);
    assert_fails!(rig.draw(), Error::Device(DeviceError::OutOfMemory));
    assert_eq!(primary(&mut rig), first);
    rig.probe.fail(Kind::Present, 0, Fault::OutOfMemory);
    assert_fails!(rig.draw(), Error::Device(DeviceError::OutOfMemory));
    assert_eq!(rig.probe.last_frame().unwrap().submission().commands, Some(second));
    assert_eq!(primary(&mut rig), first);
}

#[test]
fn what_is_wrong_with_the_input_fails_before_an_image_is_acquired() {
    let mut rig = Rig::triangle();
    let Rig { renderer, target, content, arena, view, probe, .. } = &mut rig;
    let unprepared = |renderer: &mut Renderer<Mock>, draws: &DrawList<'_>| {
        let frame = renderer.begin_frame(*target, draws, view);
        assert_fails!(frame, Error::InvalidState(StateError::NotPrepared));
    };
    unprepared(renderer, &arena.freeze(content));
    renderer.prepare(&arena.freeze(content)).unwrap();
    unprepared(renderer, &arena.freeze(&mut SceneContent::new()));
    content.scene.remove_node(content.scene.roots().collect::<Vec<_>>()[0]).unwrap();
    unprepared(renderer, &arena.freeze(content));

    view.background = Background::Color(Vec3::NAN);
    let drawn = renderer.draw_frame(*target, &arena.freeze(content), view);
    assert_fails!(drawn, Error::InvalidInput(InputError::InvalidView(_)));
    assert_eq!(probe.count(Kind::Acquire), 0);
}

#[test]
fn nothing_is_created_or_written_once_an_image_is_acquired() {
    let mut rig = Rig::triangle();
    let probe = rig.probe.0.clone();
    rig.with_frame(|frame| {
        probe.clear();
        drop(frame.record().unwrap());
    });
    assert!(probe.events().iter().all(|event| event.call.command_buffer().is_some()));
    assert_eq!(probe.count(Kind::DrawIndexed), 1);
}

#[test]
fn the_input_tells_each_pass_before_an_image_is_acquired() {
    let mut rig = Rig::empty();
    rig.add_triangles(5);
    rig.renderer.set_draw_mode(DrawMode::PerDraw);
    rig.prepare().unwrap();
    let draws = rig.arena.freeze(&mut rig.content);
    let frame = rig.renderer.begin_frame(rig.target, &draws, &rig.view).unwrap();
    let passes: Vec<_> =
        frame.input().passes().map(|it| (it.name(), it.extent(), it.draws())).collect();
    assert_eq!(passes, [("forward", fire_tests::rig::SIZE, 5)]);
    assert_eq!(rig.probe.count(Kind::Acquire), 0);
}

#[derive(Clone, Copy, Debug)]
pub enum Ending {
    Drop,
    Forget,
    Panic,
}

pub const ENDINGS: [Ending; 3] = [Ending::Drop, Ending::Forget, Ending::Panic];

/// Takes `steps` of a frame's first three steps, and abandons it.
pub fn abandon(frame: Frame<'_, Mock, Begun>, steps: usize, ending: Ending) -> Result<(), Error> {
    fn end<T>(frame: T, ending: Ending) -> Result<(), Error> {
        match ending {
            Ending::Drop => drop(frame),
            Ending::Forget => std::mem::forget(frame),
            Ending::Panic => {
                let unwinding = AssertUnwindSafe(move || {
                    let _held = frame;
                    resume_unwind(Box::new(()))
                });
                catch_unwind::<_, ()>(unwinding).unwrap_err();
            }
        }
        Ok(())
    }
    if steps == 0 {
        return end(frame, ending);
    }
    let Acquisition::Ready(frame) = frame.acquire()? else { return Ok(()) };
    match steps {
        1 => end(frame, ending),
        2 => end(frame.record()?, ending),
        _ => end(frame.record()?.submit()?, ending),
    }
}

/// Runs `then` after ten frames abandoned in each state and way, on each kind of target.
fn after_abandoned_frames(then: impl Fn(Rig)) {
    for (steps, ending) in (0..4).flat_map(|steps| ENDINGS.map(|ending| (steps, ending))) {
        let [fenced, unfenced] = both_devices().map(Rig::triangle_on);
        for mut rig in [fenced, unfenced, Rig::triangle().offscreen()] {
            rig.show_frames(3);
            let node = rig.content.scene.roots().next().unwrap();
            rig.content.scene.set_translation(node, Vec3::Y).unwrap();
            for _ in 0..10 {
                let draws = rig.arena.freeze(&mut rig.content);
                let frame = rig.renderer.begin_frame(rig.target, &draws, &rig.view).unwrap();
                abandon(frame, steps, ending).unwrap();
            }
            then(rig);
        }
    }
}

#[test]
fn frames_follow_abandoned_ones_and_miss_no_change() {
    after_abandoned_frames(|mut rig| {
        for _ in 0..4 {
            assert_eq!(positions(&rig.show()), [Vec3::Y]);
        }
        let outcomes = rig.probe.events_of(Kind::Acquire).into_iter().map(|event| event.outcome);
        let images = outcomes.filter(|it| matches!(it, Outcome::Acquired(AcquireStatus::Image(_))));
        assert_eq!(images.count(), rig.probe.count(Kind::Present));
    });
}

#[test]
fn a_resize_follows_abandoned_frames() {
    after_abandoned_frames(|mut rig| {
        rig.resize(30, 20);
        assert_eq!(rig.show().passes().next().unwrap().extent, Extent::new(30, 20));
    });
}

#[test]
fn a_renderer_is_dropped_cleanly_after_abandoned_frames() {
    after_abandoned_frames(|rig| {
        let window = rig.window.clone();
        drop(rig);
        assert!(!window.has_surface());
    });
}

#[test]
fn waiting_for_the_slot_leaves_the_frame_nothing_to_wait_for() {
    let mut rig = Rig::triangle();
    rig.show_frames(3);
    rig.renderer.wait_for_slot(rig.target).unwrap();
    rig.probe.clear();
    rig.show();
    assert_eq!(rig.probe.count(Kind::WaitTimeline), 0);
    rig.renderer.wait_idle().unwrap();
    assert_eq!(rig.probe.submissions_in_flight(), 0);
}

#[test]
fn gpu_times_come_from_a_finished_frame_where_the_device_has_timestamps() {
    for device in both_devices() {
        let expected = if device.info.timestamps { vec![("forward", true)] } else { Vec::new() };
        let mut config = fire_tests::rig::serial_config();
        config.gpu_timings = true;
        let mut rig = Rig::with(device, config);
        rig.show_frames(3);
        let times = rig.renderer.report(rig.target).unwrap().gpu_times();
        assert_eq!(times.map(|(name, time)| (name, !time.is_zero())).collect::<Vec<_>>(), expected);
    }
}
