//! Every pair of uses of one buffer or storage image, made on the device directly.

use super::Trace;
use crate::device::{Device, Use, Work};
use crate::{Call, CallKind, MockConfig, Violation};
use fire_core::backend::*;

const WORK: [(Work, Stages); 3] =
    [(Work::Draw, Stages::DRAW), (Work::Compute, Stages::COMPUTE), (Work::Copy, Stages::COPY)];

/// A device in the middle of a submission.
fn running_device() -> Device {
    let mut device = Device::new(MockConfig::default());
    device.queue.submitted += 1;
    device
}

fn buffer_desc() -> BufferDesc {
    let trace = Trace::of_session();
    let Call::CreateBuffer(desc) = trace.calls[trace.first(CallKind::CreateBuffer)] else {
        unreachable!()
    };
    desc
}

/// What is reported of two uses of overlapping bytes.
fn hazards(
    desc: &BufferDesc,
    [first, second]: [Use; 2],
    between: impl FnOnce(&mut Device),
) -> Vec<BufferBarrier> {
    let mut device = running_device();
    let buffer = device.create_buffer(desc).unwrap();
    device.access(buffer, 0..8, first, CallKind::Submit);
    between(&mut device);
    device.access(buffer, 4..12, second, CallKind::Submit);
    let barrier = |violation| match violation {
        Violation::MissingBufferBarrier(_, barrier) => barrier,
        other => panic!("{other}"),
    };
    device.violations.0.into_iter().map(barrier).collect()
}

#[test]
fn two_uses_need_the_barrier_between_their_stages_unless_both_read() {
    let desc = buffer_desc();
    let pairs = || WORK.into_iter().flat_map(|from| WORK.map(|to| (from, to)));
    for ((earlier, from), (later, to)) in pairs() {
        let needed = BufferBarrier { from, to };
        for ((_, from), (_, to)) in pairs() {
            let given = BufferBarrier { from, to };
            let found = |uses| {
                hazards(&desc, uses, |device| {
                    device.buffer_barrier(given);
                    device.queue.steps_run += 1;
                })
            };
            let expected = Vec::from_iter((given != needed).then_some(needed));
            assert_eq!(found([Use::Write(earlier), Use::Read(later)]), expected);
            assert_eq!(found([Use::Read(earlier), Use::Write(later)]), expected);
            assert_eq!(found([Use::Write(earlier), Use::Write(later)]), expected);
            assert_eq!(found([Use::Read(earlier), Use::Read(later)]), []);
        }
    }
}

#[test]
fn the_draws_of_a_pass_may_all_write_a_buffer_but_none_may_only_read_it() {
    let (desc, read, write) = (buffer_desc(), Use::Read(Work::Draw), Use::Write(Work::Draw));
    let barrier = BufferBarrier { from: Stages::DRAW, to: Stages::DRAW };
    assert_eq!(hazards(&desc, [write, write], |_| {}), []);
    assert_eq!(hazards(&desc, [write, read], |_| {}), [barrier]);
    assert_eq!(hazards(&desc, [read, write], |_| {}), [barrier]);
}

#[test]
fn the_host_needs_a_barrier_to_see_what_any_work_wrote() {
    let desc = buffer_desc();
    for (work, from) in WORK {
        for to in [Stages::DEVICE, Stages::HOST] {
            let mut device = running_device();
            let buffer = device.create_buffer(&desc).unwrap();
            device.access(buffer, 0..4, Use::Write(work), CallKind::Submit);
            device.buffer_barrier(BufferBarrier { from, to });
            device.finish_everything();
            device.map(buffer, &(0..4));
            let missing =
                Violation::MissingBufferBarrier(buffer, BufferBarrier { from, to: Stages::HOST });
            assert_eq!(
                device.violations.0,
                Vec::from_iter((to != Stages::HOST).then_some(missing))
            );
        }
    }
}

#[test]
fn a_storage_image_may_be_written_twice_in_one_pass_but_not_in_two() {
    let trace = Trace::of_compute_session();
    let desc = trace.calls.iter().find_map(|call| match call {
        Call::CreateImage(desc) if desc.usage.storage => Some(desc),
        _ => None,
    });
    let transition = trace.commands().find_map(|command| match command {
        crate::Command::Transition(all) => all.iter().find(|it| it.to == ImageState::Storage),
        _ => None,
    });
    let (mut device, mut transition) = (running_device(), transition.unwrap().clone());
    let image = device.create_image(desc.unwrap()).unwrap();
    transition.range.image = image;
    device.transition(&transition);
    let mut write_after = |steps| {
        device.queue.steps_run += steps;
        device.use_image(&transition.range, ImageState::Storage, CallKind::Submit);
        device.violations.0.clone()
    };
    assert_eq!([write_after(0), write_after(0)], [[], []]);
    assert_eq!(write_after(1), [Violation::MissingImageBarrier(image)]);
}
