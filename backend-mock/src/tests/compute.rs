//! Dispatches, fills and storage images.

use super::{Trace, sessions};
use crate::Violation::*;
use crate::{Call, CallKind as Kind, Command, DrawRange, DrawState, Limit, Mock, ShaderMismatch};
use fire_core::backend::*;
use fire_core::{Extent, Rect, Renderer};

reports! {
    of_compute_session;
    a_dispatch_after_an_unfinished_fill: |t| t.omit(Kind::BufferBarrier) => missing_barrier!(COPY, COMPUTE),
    a_draw_after_an_unfinished_dispatch: |t| t.omit(Kind::BufferBarrier) => missing_barrier!(COMPUTE, DRAW),
    two_unordered_dispatches_that_write: |t| t.repeat(Kind::Dispatch) => missing_barrier!(COMPUTE, COMPUTE),
    two_unordered_fills: |t| t.repeat(Kind::FillBuffer) => missing_barrier!(COPY, COPY),
    arguments_that_the_dispatch_itself_writes:
        |t| {
            let Call::Record(commands, Command::DispatchIndirect(arguments, _)) = t.calls[t.first(Kind::DispatchIndirect)] else { unreachable!() };
            let dispatch = t.first(Kind::Dispatch);
            t.calls[dispatch] = Call::Record(commands, Command::DispatchIndirect(arguments, 0));
        }
        => missing_barrier!(COMPUTE, COMPUTE),
    two_unordered_dispatches_to_an_image: |t| t.repeat(Kind::DispatchIndirect) => MissingImageBarrier(_),
    a_storage_image_in_the_wrong_state:
        |t| t.omit(Kind::Transition) => WrongImageState { expected: ImageState::Storage, .. },
    a_storage_binding_that_the_usage_forbids:
        |t| edit!(t, Call::CreateImage(desc) => desc.usage.storage = false)
        => InvalidArgument(Kind::CreateBindGroup, _),
    a_storage_state_that_the_usage_forbids:
        |t| edit!(t, Call::CreateImage(desc) => desc.usage.storage = false)
        => InvalidArgument(Kind::Transition, _),
    a_storage_image_of_srgb:
        |t| edit!(t, Call::CreateImage(desc) => desc.format = Format::Rgba8Srgb)
        => InvalidArgument(Kind::CreateImage, _),
    an_array_view_for_a_storage_image:
        |t| edit!(t, Call::CreateView(desc) => desc.kind = ViewKind::Array)
        => ShaderInterface(Shader { stage: ShaderStage::Compute, .. }, ShaderMismatch::Content(..)),

    a_dispatch_without_a_pipeline:
        |t| { t.omit(Kind::DrawIndirect); t.omit(Kind::BindPipeline) } => MissingState(DrawState::Pipeline),
    a_dispatch_without_its_group:
        |t| { t.omit(Kind::DrawIndirect); t.omit(Kind::BindGroup) } => MissingState(DrawState::Group(0)),
    a_dispatch_without_its_push_constants:
        |t| t.omit(Kind::PushConstants) => MissingState(DrawState::PushConstants),
    a_dispatch_inside_a_pass:
        |t| t.calls.insert(t.first(Kind::EndPass), t.calls[t.first(Kind::Dispatch)].clone())
        => MisplacedCommand(_, Kind::Dispatch),
    a_compute_pipeline_bound_inside_a_pass:
        |t| t.calls.insert(t.first(Kind::EndPass), t.calls[t.first(Kind::BindPipeline)].clone())
        => IncompatibleState(DrawState::Pipeline),
    a_graphics_pipeline_bound_outside_a_pass:
        |t| {
            let pass = t.first(Kind::BeginPass);
            let bind = t.calls[pass..].iter().find(|call| call.kind() == Kind::BindPipeline);
            t.calls.insert(pass, bind.unwrap().clone());
        }
        => IncompatibleState(DrawState::Pipeline),
    a_vertex_shader_in_a_compute_pipeline:
        |t| {
            let Call::CreatePipeline(drawing) = t.calls[t.first(Kind::CreatePipeline)].clone() else { unreachable!() };
            edit!(t, Call::CreateComputePipeline(desc) => desc.shader = drawing.vertex);
        }
        => ShaderInterface(_, ShaderMismatch::Stage),
    a_read_only_layout_for_a_buffer_that_is_written:
        |t| edit!(t, Call::CreateComputePipeline(desc) => desc.groups[0] = &[BindingKind::Storage])
        => ShaderInterface(_, ShaderMismatch::Layout(0, 0)),
    fragment_stores_that_the_device_lacks:
        |t| {
            let Call::CreateComputePipeline(writing) = t.calls[t.first(Kind::CreateComputePipeline)].clone() else { unreachable!() };
            edit!(t, Call::CreatePipeline(desc) => desc.fragment = Some(writing.shader));
            t.config.info.fragment_stores = false;
        }
        => LimitExceeded(Limit::FragmentStores),
    vertex_stores_that_the_device_lacks:
        |t| {
            let Call::CreateComputePipeline(writing) = t.calls[t.first(Kind::CreateComputePipeline)].clone() else { unreachable!() };
            edit!(t, Call::CreatePipeline(desc) => desc.vertex = writing.shader);
            t.config.info.vertex_stores = false;
        }
        => LimitExceeded(Limit::VertexStores),
    an_image_written_in_the_vertex_stage:
        |t| edit!(t, Call::CreatePipeline(desc) => desc.vertex = &fire_shaders::modules::GRAPH_TEST_PAINT)
        => InvalidArgument(Kind::CreatePipeline, "a vertex shader writes no image"),

    too_large_a_workgroup: |t| t.config.info.max_workgroup_size = 8 => LimitExceeded(Limit::WorkgroupSize),
    too_many_workgroups: |t| t.config.info.max_workgroups = 1 => LimitExceeded(Limit::Workgroups),
    too_many_workgroups_in_a_buffer:
        |t| {
            t.omit(Kind::Dispatch);
            edit_commands!(t, Command::FillBuffer(_, _, value) => *value = u32::MAX);
        }
        => LimitExceeded(Limit::Workgroups),
    workgroups_beyond_their_buffer:
        |t| edit_commands!(t, Command::DispatchIndirect(_, offset) => *offset = 1 << 30)
        => OutOfRange(_, Kind::DispatchIndirect),
    misaligned_workgroups:
        |t| edit_commands!(t, Command::DispatchIndirect(_, offset) => *offset += 2)
        => InvalidArgument(Kind::DispatchIndirect, _),
    a_fill_beyond_its_buffer:
        |t| edit_commands!(t, Command::FillBuffer(_, range, _) => range.end += 1 << 30)
        => OutOfRange(_, Kind::FillBuffer),
    a_fill_of_part_of_a_word:
        |t| edit_commands!(t, Command::FillBuffer(_, range, _) => range.end -= 1)
        => InvalidArgument(Kind::FillBuffer, _),
}

#[test]
fn arguments_that_a_shader_wrote_are_not_checked_for_range() {
    let mut trace = Trace::of_compute_session();
    edit_commands!(trace, Command::FillBuffer(_, _, value) => *value = u32::MAX);
    assert_eq!(trace.replay(), []);
}

#[test]
fn a_submission_shows_its_dispatches() {
    let mock = Mock::new();
    let probe = mock.probe();
    sessions::compute(mock).unwrap();
    let frame = probe.last_frame().unwrap();
    let [add, paint] = frame.dispatches() else { panic!("{:#?}", frame.dispatches()) };
    assert_eq!((add.workgroups, add.indirect), ([2, 1, 1], false));
    assert_eq!(add.push_constants, 7_u32.to_ne_bytes());
    assert_eq!(add.group.as_ref().unwrap().layout, add.pipeline.groups[0]);
    // No shader runs, so the arguments are still what the fill left.
    assert_eq!((paint.workgroups, paint.indirect), ([1; 3], true));
    assert!(matches!(
        frame.draws()[0].range,
        DrawRange::Indexed(DrawIndexed { index_count: 1, .. })
    ));
    probe.assert_clean();
}

#[test]
fn a_copy_of_a_rectangle_moves_just_its_texels() {
    let mut renderer = Renderer::new(Mock::new()).unwrap();
    let texels = renderer.run_graph(4, |graph, result| {
        let texels =
            graph.upload("texels", 12, |it: &mut [u8]| it.copy_from_slice(b"abcdefghijkl"));
        let mut image = graph.image("image", ImageDesc::new(Extent::new(4, 3), Format::R8Unorm));
        graph.copy_to_image(&texels, &mut image, 0);
        graph.copy_to_buffer(&image, Rect { x: 2, y: 1, extent: Extent::new(2, 2) }, result, 0);
    });
    assert_eq!(texels.unwrap(), b"ghkl");
}
