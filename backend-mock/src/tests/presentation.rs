//! Semaphores, swapchains and surfaces.

use super::Trace;
use crate::Violation::*;
use crate::{Call, CallKind as Kind};
use fire_core::backend::Resource::*;
use fire_core::backend::{Format, ImageState};

reports! {
    an_acquisition_into_a_signalled_semaphore: |t| t.repeat(Kind::Acquire) => SemaphoreReused(_),
    an_acquisition_into_a_semaphore_in_flight:
        |t| { t.omit(Kind::WaitTimeline); t.omit(Kind::PollTimeline); t.omit(Kind::PollFence) }
        => SemaphoreReused(_),
    a_submission_that_waits_for_no_signal: |t| t.omit(Kind::Acquire) => NeverSignaled(_),
    a_presentation_that_waits_for_no_signal:
        |t| edit!(t, Call::Submit(submission) => submission.signal = None) => NeverSignaled(_),
    drawing_without_waiting_for_the_acquisition:
        |t| edit!(t, Call::Submit(submission) => submission.wait = None) => NotAcquired(_),
    an_image_presented_twice: |t| t.repeat(Kind::Present) => NotAcquired(_),
    an_image_that_the_swapchain_lacks:
        |t| edit!(t, Call::Present(request) => request.image = 9) => OutOfRange(_, Kind::Present),
    an_image_presented_in_the_wrong_state:
        |t| t.omit(Kind::Transition) => WrongImageState { expected: ImageState::Present, .. },
    one_present_semaphore_for_all_images:
        |t| {
            let Call::Present(first) = t.calls[t.first(Kind::Present)] else { unreachable!() };
            edit!(t, Call::Present(request) => request.wait = first.wait);
            edit!(t, Call::Submit(it) => it.signal = it.signal.and(Some(first.wait)));
        }
        => PresentPending(Semaphore(_)),
    a_semaphore_destroyed_under_a_presentation:
        |t| t.omit(Kind::PollFence) => PresentPending(Semaphore(_)),
    a_swapchain_destroyed_under_a_presentation:
        |t| t.omit(Kind::PollFence) => PresentPending(Swapchain(_)),
    a_present_fence_reset_under_its_presentation:
        |t| t.omit(Kind::PollFence) => ResetInFlight(Fence(_)),
    a_present_fence_that_was_not_reset: |t| t.omit(Kind::ResetFence) => FenceReused(_),
    an_endless_wait_for_a_fence_that_no_presentation_has:
        |t| {
            let Call::Present(request) = t.calls[t.first(Kind::Present)] else { unreachable!() };
            t.calls.insert(t.first(Kind::Present), Call::PollFence(request.fence.unwrap(), std::time::Duration::MAX));
        }
        => Deadlock(Fence(_)),
    the_end_of_a_submission_taken_as_the_end_of_a_presentation:
        |t| { *t = Trace::of_session_without_present_fences(); t.omit(Kind::WaitIdle) }
        => PresentPending(Swapchain(_)),
    a_semaphore_destroyed_under_an_acquisition:
        |t| t.destroy_at(t.first(Kind::Acquire) + 1, |it| matches!(it, Semaphore(_)))
        => AcquirePending(Semaphore(_)),
    a_swapchain_destroyed_under_an_acquisition:
        |t| t.destroy_at(t.first(Kind::Acquire) + 1, |it| matches!(it, Swapchain(_)))
        => AcquirePending(Swapchain(_)),
    images_that_are_never_given_back: |t| t.omit(Kind::Present) => TooManyAcquired(_),
    an_acquisition_from_a_swapchain_that_a_failure_retired:
        |t| {
            let acquire = t.first(Kind::Acquire);
            let Call::Acquire(old, ..) = t.calls[acquire] else { unreachable!() };
            let Call::CreateSwapchain(mut desc) = t.calls[t.first(Kind::CreateSwapchain)] else {
                unreachable!()
            };
            desc.replaces = Some(old);
            desc.surface = fire_core::backend::SurfaceHandle::from_raw(0);
            t.calls.insert(acquire, Call::CreateSwapchain(desc));
        }
        => RetiredSwapchain(_),
    a_second_swapchain_for_a_surface:
        |t| edit!(t, Call::CreateSwapchain(desc) => desc.replaces = None) => SurfaceInUse(_),
    a_swapchain_of_another_size_than_its_window:
        |t| edit!(t, Call::CreateSwapchain(desc) => desc.extent.width += 1)
        => InvalidArgument(Kind::CreateSwapchain, _),
    a_swapchain_in_a_format_that_is_not_offered:
        |t| edit!(t, Call::CreateSwapchain(desc) => desc.format = Format::Rgba16Float)
        => InvalidArgument(Kind::CreateSwapchain, _),
    a_surface_destroyed_before_its_swapchain:
        |t| t.destroy_at(t.first(Kind::Present), |it| matches!(it, Surface(_)))
        => DestroyedBeforeDependent(Surface(_), Swapchain(_)),
    a_surface_used_after_a_failed_restoration:
        |t| {
            let query = t.first(Kind::SurfaceSupport);
            let Call::SurfaceSupport(surface) = t.calls[query] else { unreachable!() };
            t.calls.insert(query, Call::RestoreSurface(surface));
            t.failing = Some(Kind::RestoreSurface);
        }
        => UnrestoredSurface(_),
}
