//! The mock as its users see it.

use fire_backend_mock::*;
use fire_core::backend::AcquireStatus;
use fire_core::*;
use fire_tests::rig::Rig;

fn images_acquired(order: ImageOrder) -> Vec<u32> {
    let mut device = MockConfig::default();
    device.image_order = order;
    let mut rig = Rig::triangle_on(device);
    rig.show_frames(6);
    let index = |event: Event| match event.outcome {
        Outcome::Acquired(AcquireStatus::Image(index)) => index,
        other => panic!("{other:?}"),
    };
    rig.probe.events_of(CallKind::Acquire).into_iter().map(index).collect()
}

#[test]
fn images_come_in_the_chosen_order() {
    assert_eq!(images_acquired(ImageOrder::InOrder), [0, 1, 2, 0, 1, 2]);
    assert_eq!(images_acquired(ImageOrder::Reversed), [2, 1, 0, 2, 1, 0]);
    assert_eq!(images_acquired(ImageOrder::Scripted(vec![1, 1, 3, 2])), [1, 1, 0, 2, 1, 1]);
    let [first, again, other] = [1, 1, 2].map(|seed| images_acquired(ImageOrder::Random(seed)));
    assert!(first == again && first != other);
}

#[test]
fn a_snapshot_is_the_same_on_any_number_of_threads() {
    let [serial, parallel] = [1, 4].map(|threads| {
        let mut config = RendererConfig::default();
        (config.workers, config.recording) = (Workers::new(threads), Recording::Participants(4));
        let mut rig = Rig::with(MockConfig::default(), config);
        (0..8).for_each(|_| drop(rig.add_triangles(3)));
        rig.show_frames(5);
        let probe = rig.probe.0.clone();
        drop(rig);
        probe.snapshot()
    });
    serial.lines().zip(parallel.lines()).for_each(|(a, b)| assert_eq!(a, b));
    assert_eq!(serial.len(), parallel.len());
    assert_eq!(serial.lines().filter(|line| line.starts_with("    DrawIndexed")).count(), 5 * 8);
}

#[test]
fn a_command_buffers_calls_can_be_read_by_themselves() {
    let mut rig = Rig::triangle();
    rig.renderer.set_recording(fire_core::Recording::Participants(1)).unwrap();
    let secondary = rig.show().draws()[0].command_buffer;
    let kinds: Vec<_> =
        rig.probe.events_in(secondary).iter().map(|event| event.call.kind()).collect();
    use CallKind::*;
    assert!(matches!(kinds[..], [ResetCommands, BeginCommands, .., DrawIndexed, EndCommands]));
}

#[test]
fn without_recording_calls_are_only_counted() {
    let mut rig = Rig::triangle();
    rig.probe.clear();
    rig.probe.keep_events(false);
    rig.show_frames(3);
    assert_eq!((rig.probe.events().len(), rig.probe.submissions().len()), (0, 0));
    assert_eq!(rig.probe.count(CallKind::Present), 3);
}

#[test]
fn a_fault_strikes_the_chosen_call_once() {
    let mut rig = Rig::triangle();
    rig.probe.fail(CallKind::Acquire, 1, Fault::Timeout);
    // Each frame has an acquisition and a presentation that can be suboptimal.
    rig.probe.fail_any(6, Fault::Suboptimal);
    assert_eq!(rig.probe.pending_faults(), 2);
    use FrameOutcome::*;
    let outcomes = [(); 5].map(|()| rig.draw().unwrap());
    assert_eq!(outcomes, [Presented, TimedOut, Presented, Suboptimal, Presented]);
    assert_eq!(rig.probe.pending_faults(), 0);
}

#[test]
#[should_panic(expected = "cannot fail")]
fn a_fault_that_a_call_cannot_have_is_refused() {
    Mock::new().probe().fail(CallKind::WaitTimeline, 0, Fault::Timeout);
}

#[test]
fn a_forgotten_renderer_shows_as_live_objects() {
    let mock = Mock::new();
    let probe = mock.probe();
    std::mem::forget(Renderer::new(mock).unwrap());
    let objects = probe.live_objects();
    assert!(objects.iter().any(|object| (object.label, object.bytes) == ("texture", 4)));
    assert_eq!(objects.iter().map(|object| object.bytes).sum::<u64>(), probe.live_bytes());
}
