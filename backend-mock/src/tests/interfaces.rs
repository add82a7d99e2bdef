//! What shaders declare, against their pipelines and against what is bound.

use super::Trace;
use crate::Violation::*;
use crate::{Call, CallKind as Kind, Command, DrawState, Limit, MockConfig, ShaderMismatch};
use fire_core::backend::*;

reports! {
    a_fragment_shader_in_the_vertex_stage:
        |t| edit!(t, Call::CreatePipeline(desc) => desc.vertex = desc.fragment.unwrap_or(desc.vertex))
        => ShaderInterface(Shader { stage: ShaderStage::Fragment, .. }, ShaderMismatch::Stage),
    a_vertex_shader_in_the_fragment_stage:
        |t| edit!(t, Call::CreatePipeline(desc) => desc.fragment = Some(desc.vertex))
        => ShaderInterface(Shader { stage: ShaderStage::Vertex, .. }, ShaderMismatch::Stage),
    a_layout_that_lacks_a_binding:
        |t| edit!(t, Call::CreatePipeline(desc) => desc.groups[0] = &[])
        => ShaderInterface(_, ShaderMismatch::Layout(0, _)),
    a_layout_with_another_kind_of_binding:
        |t| edit!(t, Call::CreatePipeline(desc) => desc.groups[0] = &[BindingKind::Sampler; 32])
        => ShaderInterface(_, ShaderMismatch::Layout(0, _)),
    a_missing_push_constant:
        |t| edit_commands!(t, Command::PushConstants(bytes) => bytes.truncate(bytes.len() - 4))
        => MissingState(DrawState::PushConstants),
    a_buffer_range_shorter_than_its_type:
        |t| t.edit_buffer_bindings(|range| range.end = range.start + 4)
        => ShaderInterface(_, ShaderMismatch::Content(..)),
    an_array_view_for_a_flat_texture:
        |t| edit!(t, Call::CreateView(desc) => desc.kind = ViewKind::Array)
        => ShaderInterface(_, ShaderMismatch::Content(..)),
    integers_for_a_texture_of_colours:
        |t| {
            edit!(t, Call::CreateImage(desc) => desc.format = Format::R32Uint);
            edit!(t, Call::CreateView(desc) => desc.range.format = Format::R32Uint);
        }
        => ShaderInterface(_, ShaderMismatch::Content(..)),
    several_samples_for_a_plain_texture:
        |t| edit!(t, Call::CreateImage(desc) => desc.samples = 4)
        => ShaderInterface(_, ShaderMismatch::Content(..)),
    a_comparison_sampler_that_is_to_filter:
        |t| edit!(t, Call::CreateSampler(desc) => desc.compare = true)
        => ShaderInterface(_, ShaderMismatch::Content(..)),
    dynamic_strides_that_the_device_lacks:
        |t| t.config.info.dynamic_strides = false => LimitExceeded(Limit::DynamicStrides),
    too_few_fixed_strides:
        |t| edit!(t, Call::CreatePipeline(desc) => desc.strides = Some(Default::default()))
        => InvalidArgument(Kind::CreatePipeline, "fixed strides are one for each attribute"),
    a_stride_other_than_the_fixed_one:
        |t| {
            *t = with_fixed_strides();
            edit_commands!(t, Command::BindGeometry(_, streams) => streams[0].stride += 4);
        }
        => IncompatibleState(DrawState::Geometry),
}

reports! {
    of_lit_session;
    a_fragment_input_that_nothing_writes:
        |t| {
            let vertex = pipelines(t).map(|it| it.vertex).find(|it| it.outputs == 0).unwrap();
            edit!(t, Call::CreatePipeline(desc) => desc.vertex = vertex);
        }
        => ShaderInterface(_, ShaderMismatch::Inputs),
    more_outputs_than_attachments:
        |t| set_formats(t, |it| it.colors().is_empty()) => ShaderInterface(_, ShaderMismatch::Outputs),
    a_filtering_sampler_that_is_to_compare:
        |t| edit!(t, Call::CreateSampler(desc) => desc.compare = false)
        => ShaderInterface(_, ShaderMismatch::Content(..)),
    a_flat_view_for_a_cube:
        |t| edit!(t, Call::CreateView(ViewDesc { kind: kind @ ViewKind::Cube, .. }) => *kind = ViewKind::Flat)
        => ShaderInterface(_, ShaderMismatch::Content(..)),
    blended_integers:
        |t| edit!(t, Call::CreatePipeline(desc) => desc.blend = Blend::Add)
        => InvalidArgument(Kind::CreatePipeline, "integers are not blended"),
}

#[test]
fn fixed_strides_are_all_that_a_session_needs() {
    assert_eq!(with_fixed_strides().replay(), []);
}

fn with_fixed_strides() -> Trace {
    let mut config = MockConfig::default();
    config.info.dynamic_strides = false;
    Trace::of_session_on(config)
}

fn pipelines(trace: &Trace) -> impl Iterator<Item = &PipelineDesc> {
    trace.calls.iter().filter_map(|call| match call {
        Call::CreatePipeline(desc) => Some(desc),
        _ => None,
    })
}

/// Gives every pipeline the first formats that are `chosen`.
fn set_formats(trace: &mut Trace, chosen: impl Fn(&AttachmentFormats) -> bool) {
    let formats = pipelines(trace).map(|it| it.formats.clone()).find(chosen).unwrap();
    edit!(trace, Call::CreatePipeline(desc) => desc.formats = formats.clone());
}
