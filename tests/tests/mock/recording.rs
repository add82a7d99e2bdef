//! Participants, their spans and their failures, and the binding cache.

use fire_backend_mock::{
    CallKind as Kind, Command, Fault, InjectedPanic, MockConfig, SubmissionRecord,
};
use fire_core::glam::{Vec3, Vec4};
use fire_core::*;
use fire_tests::content::{add_drawable, place};
use fire_tests::decode::{instances, positions};
use fire_tests::rig::Rig;
use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, Mutex};

fn per_draw(objects: usize, threads: usize, recording: Recording) -> Rig {
    let mut config = RendererConfig::default();
    config.workers = Workers::new(threads);
    (config.draw_mode, config.recording) = (DrawMode::PerDraw, recording);
    let mut rig = Rig::with(MockConfig::default(), config);
    rig.add_triangles(objects);
    rig
}

/// The number of draws in each command buffer, in the order of execution.
fn shares(frame: &SubmissionRecord) -> Vec<usize> {
    frame.draws().chunk_by(|a, b| a.command_buffer == b.command_buffer).map(<[_]>::len).collect()
}

fn bindings(frame: &SubmissionRecord) -> [usize; 4] {
    [Kind::BindPipeline, Kind::BindGroup, Kind::BindGeometry, Kind::SetFaces]
        .map(|it| frame.count(it))
}

#[test]
fn a_split_is_contiguous_and_even_with_the_odd_draws_first() {
    for (participants, expected) in [(1, &[7][..]), (2, &[4, 3]), (4, &[2, 2, 2, 1])] {
        let mut rig = per_draw(7, 4, Recording::Participants(participants));
        assert_eq!(shares(&rig.show()), expected);
        let report = rig.renderer.report(rig.target).unwrap();
        assert_eq!(report.participants().iter().map(|it| it.draws).collect::<Vec<_>>(), expected);
        assert_eq!((report.draws(), report.visible_objects()), (7, 7));
    }
}

#[test]
fn every_recording_path_draws_the_same_in_the_same_order() {
    let mut rig = per_draw(20, 3, Recording::DirectPrimary);
    rig.add_triangles(13);
    let expected = instances(&rig.show());
    assert_eq!(expected.len(), 33);
    for participants in [1, 2, 3, 5, 33, 64, 2] {
        rig.renderer.set_recording(Recording::Participants(participants)).unwrap();
        assert_eq!(instances(&rig.show()), expected, "{participants} participants");
    }
}

#[test]
fn the_automatic_choice_adds_a_participant_at_each_threshold_up_to_the_threads() {
    let threshold = Rig::empty().renderer.info().draws_per_participant;
    let mut rig = per_draw(2 * threshold - 1, 3, Recording::Automatic);
    assert_eq!(shares(&rig.show()).len(), 1);
    rig.add_triangles(1);
    assert_eq!(shares(&rig.show()), [threshold; 2]);
    rig.add_triangles(2 * threshold);
    assert_eq!(shares(&rig.show()).len(), 3);
}

#[test]
fn no_participant_is_left_without_a_draw() {
    assert_eq!(shares(&per_draw(2, 4, Recording::Participants(4)).show()), [1, 1]);
    let empty = per_draw(0, 4, Recording::Participants(4)).show();
    assert_eq!((empty.passes().count(), empty.count(Kind::Execute)), (1, 0));
}

#[test]
fn the_direct_control_records_into_the_primary() {
    let frame = per_draw(3, 4, Recording::DirectPrimary).show();
    assert_eq!((shares(&frame), frame.count(Kind::Execute)), (vec![3], 0));
    assert_eq!(Some(frame.draws()[0].command_buffer), frame.submission().commands);
}

#[test]
fn a_forced_number_of_participants_must_be_in_range() {
    for count in [0, Workers::MAX_THREADS + 1] {
        let refused = Rig::empty().renderer.set_recording(Recording::Participants(count));
        assert_fails!(refused, Error::InvalidInput(InputError::InvalidParticipants));
        let mut config = RendererConfig::default();
        config.recording = Recording::Participants(count);
        let refused = Renderer::with_config(fire_backend_mock::Mock::new(), config);
        assert_fails!(refused, Error::InvalidInput(InputError::InvalidParticipants));
    }
}

#[test]
fn participants_run_at_once_on_persistent_threads_with_a_pool_for_each_slot() {
    let mut rig = per_draw(3, 3, Recording::Participants(3));
    let (mut threads, mut pools, all_there) = (HashSet::new(), HashSet::new(), Barrier::new(3));
    for _ in 0..6 {
        let presented = rig.with_frame(|frame| {
            let recorded = frame.record_with(|span, encoder| {
                all_there.wait();
                span.packets().for_each(|packet| encoder.draw(packet));
                Ok(())
            });
            recorded?.submit()?.present()
        });
        presented.unwrap();
        let frame = rig.probe.last_frame().unwrap();
        assert_eq!(frame.draws()[0].thread, std::thread::current().id());
        threads.extend(frame.draws().iter().map(|draw| draw.thread));
        pools.extend(frame.draws().iter().map(|draw| draw.command_buffer));
    }
    assert_eq!((threads.len(), pools.len()), (3, 6));
}

#[test]
fn spans_run_in_draw_order_although_they_finish_in_reverse() {
    let mut rig = per_draw(4, 2, Recording::Participants(2));
    let (second_done, ranges) = (Barrier::new(2), Mutex::new(Vec::new()));
    let submitted = rig.with_frame(|frame| {
        let recorded = frame.record_with(|span, encoder| {
            (span.participant() == 0).then(|| second_done.wait());
            span.packets().for_each(|packet| encoder.draw(packet));
            ranges.lock().unwrap().push(span.range());
            (span.participant() == 1).then(|| second_done.wait());
            Ok(())
        });
        recorded?.submit().map(drop)
    });
    submitted.unwrap();
    assert_eq!(ranges.into_inner().unwrap(), [2..4, 0..2]);
    let expected = [0.0, 0.25, 0.5, 0.75].map(|x| Vec3::X * x);
    assert_eq!(positions(&rig.probe.last_frame().unwrap()), expected);
}

/// Has one of four participants fail while the others are at work. Returns how recording ended,
/// after checking that the others had ended too and that the next frames know nothing of it.
fn fail_participant(
    failing: usize,
    fail: impl Fn() -> Error + Sync,
) -> std::thread::Result<Result<(), Error>> {
    let mut rig = per_draw(8, 4, Recording::Participants(4));
    let (all_there, ended) = (Barrier::new(4), AtomicUsize::new(0));
    let result = rig.with_frame(|frame| {
        let participant = |span: Span<'_>, _: &mut Encoder<'_>| {
            all_there.wait();
            if span.participant() == failing {
                return Err(fail());
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
            ended.fetch_add(1, SeqCst);
            Ok(())
        };
        catch_unwind(AssertUnwindSafe(|| frame.record_with(participant).map(drop)))
    });
    assert_eq!(ended.load(SeqCst), 3);
    assert!(rig.probe.last_frame().is_none());
    (0..3).for_each(|_| assert_eq!(shares(&rig.show()), [2; 4]));
    result
}

#[test]
fn any_participants_error_is_joined_and_returned_once() {
    for failing in 0..4 {
        let result = fail_participant(failing, || Error::Participant(std::fmt::Error.into()));
        assert_fails!(result.unwrap(), Error::Participant(cause) if cause.is::<std::fmt::Error>());
    }
}

#[test]
fn any_participants_panic_is_joined_and_resumed_once() {
    for failing in 0..4 {
        let payload = fail_participant(failing, || resume_unwind(Box::new(failing))).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&failing));
    }
}

#[test]
fn of_several_errors_the_lowest_participants_is_returned() {
    let result = per_draw(8, 4, Recording::Participants(4)).with_frame(|frame| {
        let recorded = frame.record_with(|span, _| match span.participant() {
            0 => Ok(()),
            1 => Err(StateError::NothingDrawn.into()),
            _ => Err(StateError::NotPrepared.into()),
        });
        recorded.map(drop)
    });
    assert_fails!(result, Error::InvalidState(StateError::NothingDrawn));
}

#[test]
fn a_recorders_own_failure_reaches_the_caller_on_every_path() {
    for recording in [Recording::DirectPrimary, Recording::Participants(3)] {
        let mut rig = per_draw(6, 3, recording);
        rig.show();
        rig.probe.fail(Kind::EndCommands, 0, Fault::OutOfMemory);
        assert_fails!(rig.draw(), Error::Device(DeviceError::OutOfMemory));
        rig.probe.fail(Kind::DrawIndexed, 5, Fault::Panic);
        assert!(catch_unwind(AssertUnwindSafe(|| rig.draw())).unwrap_err().is::<InjectedPanic>());
        assert_eq!(rig.show().draws().len(), 6);
    }
}

#[test]
fn a_participant_may_leave_out_and_repeat_packets() {
    let mut rig = per_draw(2, 1, Recording::Automatic);
    let submitted = rig.with_frame(|frame| {
        let recorded = frame.record_with(|span, encoder| {
            [span.packets().last().unwrap(); 2].into_iter().for_each(|packet| encoder.draw(packet));
            Ok(())
        });
        recorded?.submit().map(drop)
    });
    submitted.unwrap();
    assert_eq!(positions(&rig.probe.last_frame().unwrap()), [Vec3::X * 0.5; 2]);
}

#[test]
fn each_command_buffer_binds_shared_state_once() {
    for participants in [1, 2, 5] {
        let frame = per_draw(50, 2, Recording::Participants(participants)).show();
        assert_eq!(bindings(&frame), [1, 2, 1, 1].map(|count| count * participants));
        assert_eq!(frame.count(Kind::SetViewport), participants);
    }
}

#[test]
fn only_the_state_that_differs_is_bound_again() {
    let between = |edit: &dyn Fn(&mut Material, &mut MeshData)| {
        let mut rig = per_draw(0, 1, Recording::Automatic);
        let first = add_drawable(&mut rig.content);
        let mut material = Material::unlit(Vec4::ONE);
        let mut data = fire_tests::content::triangle_data();
        edit(&mut material, &mut data);
        let assets = &mut rig.content.assets;
        let changed = material != Material::unlit(Vec4::ONE);
        let material =
            if changed { assets.add_material(material).unwrap() } else { first.material };
        let second = Drawable::new(assets.add_mesh(Mesh::new(data).unwrap()), material);
        for drawable in [first, second] {
            place(&mut rig.content, drawable, Vec3::ZERO);
        }
        let frame = rig.show();
        let kinds: Vec<_> = frame.commands().map(|(_, command)| Command::kind(command)).collect();
        kinds.split(|kind| *kind == Kind::DrawIndexed).nth(1).unwrap().to_vec()
    };
    use Kind::*;
    assert_eq!(between(&|_, _| {}), []);
    assert_eq!(between(&|_, data| data.normals = vec![Vec3::Z; 3]), [BindGeometry]);
    assert_eq!(between(&|material, _| material.base_color.x = 0.0), [BindGroup]);
    assert_eq!(between(&|material, _| material.double_sided = true), [BindGroup, SetFaces]);
    let masked = between(&|material, _| material.alpha_mode = AlphaMode::Mask);
    // Only the masked shader reads vertex colours, so it has a stream more.
    assert_eq!(masked, [BindPipeline, PushConstants, BindGroup, BindGeometry, BindGroup]);
}
