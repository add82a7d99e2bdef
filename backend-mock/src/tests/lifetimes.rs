//! Objects, timelines and limits.

use super::Trace;
use crate::Violation::*;
use crate::device::Device;
use crate::{Call, CallKind as Kind, Latency, Limit};
use fire_core::backend::Resource::*;
use fire_core::backend::{Format, Memory};
use fire_core::{DeviceError, Extent};

reports! {
    a_destroyed_buffer_that_is_mapped:
        |t| t.destroy_at(t.first(Kind::Map), |it| matches!(it, Buffer(_)))
        => UseAfterDestroy(Buffer(_)),
    a_pipeline_destroyed_between_recording_and_submitting:
        |t| t.destroy_at(t.first_frame(), |it| matches!(it, Pipeline(_)))
        => UseAfterDestroy(Pipeline(_)),
    a_destroyed_sampler_that_a_bind_group_holds:
        |t| t.destroy_at(t.first_frame(), |it| matches!(it, Sampler(_)))
        => UseAfterDestroy(Sampler(_)),
    a_destroyed_image_that_a_view_shows:
        |t| t.destroy_at(t.first_frame(), |it| matches!(it, Image(_)))
        => UseAfterDestroy(Image(_)),
    an_image_destroyed_before_its_view:
        |t| t.omit_where(|call| matches!(call, Call::Destroy(View(_))))
        => DestroyedBeforeDependent(Image(_), View(_)),
    a_second_destruction: |t| t.repeat(Kind::Destroy) => DoubleDestroy(_),
    a_leak: |t| t.omit(Kind::Destroy) => Leak(Buffer(_), "staging"),
    a_buffer_destroyed_in_flight:
        |t| t.destroy_at(t.first(Kind::Present), |it| matches!(it, Buffer(_)))
        => DestroyedInFlight(Buffer(_)),
    a_sampler_destroyed_in_flight_behind_a_bind_group:
        |t| t.destroy_at(t.first(Kind::Present), |it| matches!(it, Sampler(_)))
        => DestroyedInFlight(Sampler(_)),
    a_mapping_in_flight: |t| t.omit(Kind::WaitTimeline) => MappedInFlight(_),
    a_missing_wait_however_fast_the_gpu_is:
        |t| { t.config.latency = Latency::Immediate; t.omit(Kind::WaitTimeline) } => MappedInFlight(_),
    a_recording_over_one_in_flight: |t| t.omit(Kind::WaitTimeline) => ResetInFlight(Commands(_)),
    a_timeline_destroyed_in_flight:
        |t| t.destroy_at(t.first(Kind::Present), |it| matches!(it, Timeline(_)))
        => DestroyedInFlight(Timeline(_)),
    a_question_taken_for_a_wait:
        |t| t.calls.iter_mut().for_each(|call| if let Call::WaitTimeline(timeline, value) = *call {
            *call = Call::PollTimeline(timeline, value, Default::default());
        })
        => ResetInFlight(Commands(_)),
    a_wait_for_too_early_a_value:
        |t| edit!(t, Call::WaitTimeline(_, value) => *value -= 1) => ResetInFlight(Commands(_)),
    a_texture_drawn_before_the_background_has_finished:
        |t| { t.omit(Kind::WaitTimeline); t.in_background = t.first(Kind::CreateSwapchain) }
        => InFlightOnOtherQueue(Image(_)),
    a_wait_for_the_other_queues_timeline:
        |t| t.in_background = t.first(Kind::WaitTimeline) => InvalidArgument(Kind::WaitTimeline, _),
    a_blit_in_the_background:
        |t| t.in_background = t.first(Kind::Blit) + 1 => InvalidArgument(Kind::Blit, _),
    a_timeline_value_given_twice:
        |t| edit!(t, Call::Submit(submission) => submission.value = 1) => TimelineNotRising(_),
    a_timeline_value_that_falls:
        |t| edit!(t, Call::Submit(it) => it.value = 1000 - it.value) => TimelineNotRising(_),
    a_wait_for_a_value_that_is_yet_to_be_given:
        |t| edit!(t, Call::WaitTimeline(_, value) => *value += 1000) => Deadlock(Timeline(_)),
    a_wait_for_what_was_never_submitted: |t| t.omit(Kind::Submit) => Deadlock(Timeline(_)),
    a_timestamp_read_in_flight: |t| t.omit(Kind::WaitTimeline) => TimestampNotReady(_),
    a_timestamp_written_without_a_reset: |t| t.omit(Kind::ResetTimestamps) => TimestampNotReady(_),

    a_mapping_of_device_memory:
        |t| edit!(t, Call::CreateBuffer(desc) => desc.memory = Memory::Device)
        => InvalidArgument(Kind::Map, _),
    a_mapping_beyond_its_buffer:
        |t| edit!(t, Call::Map(_, range) => range.end += 1 << 30) => OutOfRange(_, Kind::Map),
    a_view_beyond_its_image:
        |t| edit!(t, Call::CreateView(desc) => desc.range.levels.end += 1)
        => OutOfRange(_, Kind::CreateView),
    a_binding_beyond_its_buffer:
        |t| t.edit_buffer_bindings(|range| range.end += 1 << 30)
        => OutOfRange(_, Kind::CreateBindGroup),
    a_misaligned_binding:
        |t| t.edit_buffer_bindings(|range| range.start += 4)
        => InvalidArgument(Kind::CreateBindGroup, _),

    too_large_a_uniform_range:
        |t| t.edit_buffer_bindings(|range| range.end += 16 << 10)
        => LimitExceeded(Limit::UniformRange),
    too_large_a_storage_range:
        |t| t.config.info.max_storage_range = 64 => LimitExceeded(Limit::StorageRange),
    too_large_an_image: |t| t.config.info.max_image_side = 4 => LimitExceeded(Limit::ImageSide),
    too_many_indirect_draws:
        |t| t.config.info.max_indirect_draws = 2 => LimitExceeded(Limit::IndirectDraws),
    too_many_textures:
        |t| t.config.info.max_shader_textures = 0 => LimitExceeded(Limit::ShaderTextures),
    too_much_anisotropy: |t| t.config.info.max_anisotropy = 1 => LimitExceeded(Limit::Anisotropy),
    too_many_samples:
        |t| edit!(t, Call::CreateImage(desc) => desc.samples = 64)
        => LimitExceeded(Limit::SampleCount),
    a_compressed_format_that_the_device_lacks:
        |t| edit!(t, Call::CreateImage(desc) => desc.format = Format::Etc2Srgb)
        => LimitExceeded(Limit::CompressedFormat),
    too_many_samplers:
        |t| t.config.info.max_shader_samplers = 0 => LimitExceeded(Limit::ShaderSamplers),
    too_many_storage_buffers:
        |t| t.config.info.max_shader_storage_buffers = 0
        => LimitExceeded(Limit::ShaderStorageBuffers),
    too_many_layers:
        |t| edit!(t, Call::CreateImage(desc) => desc.layers = t.config.info.max_image_layers + 1)
        => LimitExceeded(Limit::ImageLayers),
    timestamps_that_the_device_lacks:
        |t| t.config.info.timestamps = false => LimitExceeded(Limit::Timestamps),
    present_fences_that_the_device_lacks:
        |t| t.config.info.present_fences = false => LimitExceeded(Limit::PresentFences),
}

#[test]
fn one_allocation_can_be_too_large_within_the_budget() {
    let mut trace = Trace::of_session();
    trace.config.max_allocation = 4096;
    let mut device = Device::new(trace.config.clone());
    let Call::CreateBuffer(mut buffer) = trace.calls[trace.first(Kind::CreateBuffer)] else {
        unreachable!()
    };
    let Call::CreateImage(mut image) = trace.calls[trace.first(Kind::CreateImage)] else {
        unreachable!()
    };
    (image.format, image.levels, image.layers, image.samples) = (Format::R8Unorm, 1, 1, 1);
    for size in [4096_u32, 4097] {
        let too_large = |label| DeviceError::AllocationTooLarge { label, size: 4097, limit: 4096 };
        let error = |label| (size > 4096).then(|| too_large(label));
        (buffer.size, image.extent) = (size.into(), Extent::new(size, 1));
        assert_eq!(device.create_buffer(&buffer).err(), error(buffer.label));
        assert_eq!(device.create_image(&image).err(), error(image.label));
    }
}
