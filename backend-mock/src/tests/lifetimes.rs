//! Objects, fences and limits.

use super::Trace;
use crate::Violation::*;
use crate::{Call, CallKind as Kind, Latency, Limit};
use fire_core::backend::Resource::*;
use fire_core::backend::{Binding, Format, Memory};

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
    a_mapping_in_flight: |t| t.omit(Kind::WaitFence) => MappedInFlight(_),
    a_missing_wait_however_fast_the_gpu_is:
        |t| { t.config.latency = Latency::Immediate; t.omit(Kind::WaitFence) } => MappedInFlight(_),
    a_recording_over_one_in_flight: |t| t.omit(Kind::WaitFence) => ResetInFlight(Commands(_)),
    a_fence_reset_in_flight: |t| t.omit(Kind::WaitFence) => ResetInFlight(Fence(_)),
    a_question_taken_for_a_wait:
        |t| t.calls.iter_mut().for_each(|call| if let Call::WaitFence(fence) = *call {
            *call = Call::PollFence(fence, Default::default());
        })
        => ResetInFlight(Fence(_)),
    a_texture_drawn_before_the_background_has_finished:
        |t| { t.omit(Kind::WaitFence); t.in_background = t.first(Kind::CreateSwapchain) }
        => InFlightOnOtherQueue(Image(_)),
    a_wait_for_the_other_queues_fence:
        |t| t.in_background = t.first(Kind::WaitFence) => InvalidArgument(Kind::WaitFence, _),
    a_blit_in_the_background:
        |t| t.in_background = t.first(Kind::Blit) + 1 => InvalidArgument(Kind::Blit, _),
    a_fence_that_was_not_reset: |t| t.omit(Kind::ResetFence) => FenceReused(_),
    a_wait_for_what_was_never_submitted: |t| t.omit(Kind::Submit) => Deadlock(_),
    a_timestamp_read_in_flight: |t| t.omit(Kind::WaitFence) => TimestampNotReady(_),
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
        |t| edit_buffer_bindings(t, |range| range.end += 1 << 30)
        => OutOfRange(_, Kind::CreateBindGroup),
    a_misaligned_binding:
        |t| edit_buffer_bindings(t, |range| range.start += 4)
        => InvalidArgument(Kind::CreateBindGroup, _),

    too_large_a_uniform_range:
        |t| edit_buffer_bindings(t, |range| range.end += 16 << 10)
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
    depth_clamping_that_the_device_lacks:
        |t| {
            t.config.info.depth_clamp = false;
            edit!(t, Call::CreatePipeline(desc) => desc.depth_clamp = true)
        }
        => LimitExceeded(Limit::DepthClamp),
    timestamps_that_the_device_lacks:
        |t| t.config.info.timestamps = false => LimitExceeded(Limit::Timestamps),
    present_fences_that_the_device_lacks:
        |t| t.config.info.present_fences = false => LimitExceeded(Limit::PresentFences),
}

fn edit_buffer_bindings(trace: &mut Trace, edit: impl Fn(&mut std::ops::Range<u64>)) {
    edit!(trace, Call::CreateBindGroup(group) => for binding in &mut group.bindings {
        if let Binding::Buffer(_, range) = binding {
            edit(range);
        }
    });
}
