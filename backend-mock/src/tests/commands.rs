//! Command buffers, barriers and draws.

use super::Trace;
use crate::Violation::*;
use crate::{Call, CallKind as Kind, Command, DrawState, Limit};
use fire_core::backend::{AttachmentFormats, BufferBarrier, ImageState, MAX_STREAMS, Stages};

reports! {
    a_pool_on_two_threads: |t| t.elsewhere = Some(Kind::DrawIndexed) => PoolOnTwoThreads(_),
    a_recording_without_a_reset:
        |t| t.omit(Kind::ResetCommands) => CommandBufferState(_, Kind::BeginCommands),
    a_command_before_the_beginning:
        |t| t.omit(Kind::BeginCommands) => CommandBufferState(_, Kind::CopyBuffer),
    a_submission_before_the_end: |t| t.omit(Kind::EndCommands) => CommandBufferState(_, Kind::Submit),
    a_recording_submitted_twice: |t| t.repeat(Kind::Submit) => CommandBufferState(_, Kind::Submit),
    a_secondary_executed_twice: |t| t.repeat(Kind::Execute) => CommandBufferState(_, Kind::Execute),
    a_secondary_reset_under_its_primary:
        |t| {
            let secondary = t.calls[t.first(Kind::SetViewport)].command_buffer().unwrap();
            t.calls.insert(t.first_frame(), Call::ResetCommands(secondary));
        }
        => CommandBufferState(_, Kind::Submit),
    a_pass_left_open: |t| t.omit(Kind::EndPass) => MisplacedCommand(_, Kind::EndCommands),
    a_transition_inside_a_pass: |t| t.omit(Kind::EndPass) => MisplacedCommand(_, Kind::Transition),
    secondaries_in_a_pass_that_draws_by_itself:
        |t| edit_commands!(t, Command::BeginPass(pass) => pass.secondaries = false)
        => MisplacedCommand(_, Kind::Execute),
    a_secondary_begun_for_other_formats:
        |t| {
            let formats = last_formats(t);
            edit!(t, Call::BeginCommands(_, Some(inherited)) => *inherited = formats.clone());
        }
        => InheritanceMismatch(_),

    a_copy_into_an_image_in_the_wrong_state:
        |t| t.omit(Kind::Transition)
        => WrongImageState { expected: ImageState::CopyDestination, found: ImageState::Unused, .. },
    a_texture_in_the_wrong_state:
        |t| t.omit(Kind::Transition) => WrongImageState { expected: ImageState::Sampled, .. },
    an_attachment_in_the_wrong_state:
        |t| t.omit(Kind::Transition) => WrongImageState { expected: ImageState::Attachment, .. },
    an_image_in_flight_taken_as_unused:
        |t| edit_commands!(t, Command::Transition(all) => all[0].from = ImageState::Unused)
        => WrongImageState { expected: ImageState::Unused, found: ImageState::CopyDestination, .. },
    a_state_that_the_usage_forbids:
        |t| edit!(t, Call::CreateImage(desc) => desc.usage.copied = false)
        => InvalidArgument(Kind::Transition, _),
    two_unordered_writes_to_an_image: |t| t.repeat(Kind::CopyToImage) => MissingImageBarrier(_),
    a_draw_from_an_unfinished_copy:
        |t| omit_barriers(t, BufferBarrier::AFTER_COPIES) => missing_barrier!(COPY, DRAW),
    a_draw_after_a_barrier_that_is_only_for_copies:
        |t| edit_commands!(t, Command::BufferBarrier(it) => *it = BufferBarrier::BETWEEN_COPIES)
        => missing_barrier!(COPY, DRAW),
    a_readback_that_is_not_made_visible:
        |t| {
            let barrier = t.calls.iter().rposition(|call| call.kind() == Kind::BufferBarrier);
            t.calls.remove(barrier.unwrap());
        }
        => missing_barrier!(COPY, HOST),
    a_copy_into_a_buffer_that_draws_may_be_reading:
        |t| omit_barriers(t, BufferBarrier::BEFORE_COPIES) => missing_barrier!(DRAW, COPY),
    two_unordered_copies_to_the_same_bytes:
        |t| t.repeat(Kind::CopyBuffer) => missing_barrier!(COPY, COPY),
    a_barrier_that_waits_for_the_host:
        |t| edit_commands!(t, Command::BufferBarrier(it) => it.from = it.from.with(Stages::HOST))
        => InvalidArgument(Kind::BufferBarrier, _),

    a_draw_without_a_pipeline: |t| t.omit(Kind::BindPipeline) => MissingState(DrawState::Pipeline),
    a_draw_without_a_viewport: |t| t.omit(Kind::SetViewport) => MissingState(DrawState::Viewport),
    a_draw_without_faces: |t| t.omit(Kind::SetFaces) => MissingState(DrawState::Faces),
    a_draw_without_a_group: |t| t.omit(Kind::BindGroup) => MissingState(DrawState::Group(0)),
    a_draw_without_geometry: |t| t.omit(Kind::BindGeometry) => MissingState(DrawState::Geometry),
    state_carried_over_from_another_command_buffer:
        |t| {
            let last = t.calls.iter().rposition(|call| call.kind() == Kind::BindGeometry);
            t.calls.remove(last.unwrap());
        }
        => MissingState(DrawState::Geometry),
    a_group_carried_over_a_pipeline:
        |t| {
            let bind = t.calls[t.first(Kind::BindPipeline)].clone();
            t.calls.insert(t.first(Kind::DrawIndirect), bind);
        }
        => MissingState(DrawState::Group(0)),
    a_pipeline_for_other_formats:
        |t| {
            let formats = last_formats(t);
            edit!(t, Call::CreatePipeline(desc) => desc.formats = formats.clone());
        }
        => IncompatibleState(DrawState::Pipeline),
    a_group_of_another_layout:
        |t| edit_commands!(t, Command::BindGroup(index, _) => *index = 0)
        => IncompatibleState(DrawState::Group(0)),
    too_few_vertex_streams:
        |t| edit_commands!(t, Command::BindGeometry(_, streams) => streams.pop())
        => IncompatibleState(DrawState::Geometry),
    a_scissor_beyond_the_pass:
        |t| edit_commands!(t, Command::SetViewport(_, scissor) => scissor.x = 1)
        => IncompatibleState(DrawState::Viewport),
    too_many_push_constants:
        |t| edit_commands!(t, Command::PushConstants(bytes) => bytes.resize(132, 0))
        => LimitExceeded(Limit::PushConstants),
    too_high_a_group_index:
        |t| edit_commands!(t, Command::BindGroup(index, _) => *index = 3)
        => LimitExceeded(Limit::BindGroups),
    too_many_vertex_streams:
        |t| edit_commands!(t, Command::BindGeometry(_, streams) => streams.resize(MAX_STREAMS + 1, streams[0]))
        => LimitExceeded(Limit::VertexStreams),

    indices_beyond_the_buffer:
        |t| edit_commands!(t, Command::DrawIndexed(draw) => draw.first_index = u32::MAX)
        => OutOfRange(_, Kind::DrawIndexed),
    vertices_beyond_the_buffer:
        |t| edit_commands!(t, Command::DrawIndexed(draw) => draw.vertex_offset = i32::MAX)
        => OutOfRange(_, Kind::DrawIndexed),
    indices_that_were_never_uploaded:
        |t| t.omit(Kind::CopyBuffer) => OutOfRange(_, Kind::DrawIndexed),
    indirect_records_beyond_the_buffer:
        |t| edit_commands!(t, Command::DrawIndirect(_, _, count) => *count = 1 << 20)
        => OutOfRange(_, Kind::DrawIndirect),
    a_copy_beyond_a_buffer:
        |t| edit_commands!(t, Command::CopyBuffer(copy) => copy.size = u64::MAX)
        => OutOfRange(_, Kind::CopyBuffer),
    a_copy_beyond_an_image:
        |t| edit_commands!(t, Command::CopyToImage(_, _, level) => level.extent.width += 1)
        => OutOfRange(_, Kind::CopyToImage),
    a_rectangle_beyond_an_image:
        |t| edit_commands!(t, Command::CopyFromImage(_, area, ..) => area.x += 1)
        => OutOfRange(_, Kind::CopyFromImage),
    a_pass_beyond_its_attachments:
        |t| edit_commands!(t, Command::BeginPass(pass) => pass.extent.height += 1)
        => OutOfRange(_, Kind::BeginPass),
}

#[test]
fn any_image_may_be_discarded_but_only_an_idle_one_is_unused() {
    let mut trace = Trace::of_lit_session();
    let mut replay_with = |old, new| {
        edit_commands!(trace, Command::Transition(all) => for transition in all {
            if transition.from == old {
                transition.from = new;
            }
        });
        trace.replay()
    };
    assert_eq!(replay_with(ImageState::Unused, ImageState::Discarded), []);
    assert_eq!(replay_with(ImageState::Attachment, ImageState::Discarded), []);
    let found = replay_with(ImageState::Discarded, ImageState::Unused);
    assert!(
        matches!(found[..], [WrongImageState { expected: ImageState::Unused, .. }, ..]),
        "{found:#?}"
    );
}

fn omit_barriers(trace: &mut Trace, barrier: BufferBarrier) {
    let unwanted = Command::BufferBarrier(barrier);
    trace.omit_where(|call| matches!(call, Call::Record(_, command) if *command == unwanted));
}

/// Those of the offscreen frame, which differ from the window's.
fn last_formats(trace: &Trace) -> AttachmentFormats {
    let formats = trace.calls.iter().rev().find_map(|call| match call {
        Call::BeginCommands(_, formats) => formats.clone(),
        _ => None,
    });
    formats.unwrap()
}
