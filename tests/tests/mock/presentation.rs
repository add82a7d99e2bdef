//! Choosing and replacing swapchains.

use fire_backend_mock::{Call, CallKind as Kind, Fault, MockConfig, Outcome};
use fire_core::backend::{Format, Load, SwapchainDesc};
use fire_core::*;
use fire_tests::rig::{Rig, SIZE, both_devices};

fn last_swapchain(rig: &Rig) -> SwapchainDesc {
    match rig.probe.events_of(Kind::CreateSwapchain).pop().unwrap().call {
        Call::CreateSwapchain(desc) => desc,
        _ => unreachable!(),
    }
}

fn running_rigs() -> [Rig; 2] {
    both_devices().map(|device| {
        let mut rig = Rig::triangle_on(device);
        rig.show_frames(4);
        rig.probe.clear();
        rig
    })
}

#[test]
fn an_srgb_format_is_preferred_and_a_linear_one_is_encoded_for() {
    use Format::*;
    for (offered, chosen, clear) in [
        (&[Bgra8Unorm, Rgba8Srgb, Rgba16Float][..], Rgba8Srgb, 0.2158),
        (&[Rgba16Float, Bgr10a2Unorm, Rgba8Unorm], Rgba8Unorm, 128.0 / 255.0),
        (&[Bgr10a2Unorm], Bgr10a2Unorm, 128.0 / 255.0),
        (&[Rgba16Float, Rgb10a2Unorm], Rgb10a2Unorm, 128.0 / 255.0),
    ] {
        let mut rig = Rig::triangle();
        rig.window.set_formats(offered);
        rig.view.background = Background::srgb8([128; 3]);
        let load = rig.show().passes().next().unwrap().colors[0].load;
        assert_eq!(last_swapchain(&rig).format, chosen);
        assert!(matches!(load, Load::Clear([red, ..]) if (red - clear).abs() < 1e-3), "{load:?}");
    }
}

#[test]
fn a_window_without_a_usable_format_is_an_error() {
    let mut rig = Rig::triangle();
    rig.window.set_formats(&[Format::Rgba16Float]);
    assert_fails!(rig.draw(), Error::Device(DeviceError::Unsupported(_)));
}

#[test]
fn one_image_more_than_the_minimum_is_asked_for_within_the_maximum() {
    for (min, max, asked) in [(2, None, 3), (3, Some(8), 4), (3, Some(3), 3), (1, Some(1), 1)] {
        let mut rig = Rig::triangle();
        rig.window.set_image_counts(min, max);
        rig.show_frames(5);
        assert_eq!(last_swapchain(&rig).min_images, asked);
    }
}

#[test]
fn a_missing_present_mode_gives_way_without_ever_tearing_unasked() {
    use PresentMode::*;
    for (wanted, offered, chosen) in [
        (Immediate, &[Fifo, Mailbox, Immediate][..], Immediate),
        (Immediate, &[Fifo, Mailbox], Mailbox),
        (Immediate, &[Fifo], Fifo),
        (Mailbox, &[Fifo, Immediate], Fifo),
    ] {
        let mut rig = Rig::triangle();
        rig.window.set_present_modes(offered);
        rig.show();
        rig.renderer.set_present_mode(rig.target, wanted).unwrap();
        rig.show();
        assert_eq!((rig.presentation().present_mode, rig.presentation().generation), (chosen, 2));
    }
}

#[test]
fn the_size_that_the_surface_demands_wins_over_a_stale_one() {
    let mut rig = Rig::triangle();
    rig.window.resize(50, 40);
    assert_eq!(rig.show().draws()[0].viewport.extent, Extent::new(50, 40));
}

#[test]
fn where_the_swapchain_sets_the_size_it_is_the_told_one_within_limits() {
    let mut rig = Rig::triangle_on(MockConfig::minimal());
    rig.window.set_swapchain_sets_size(true);
    rig.show();
    rig.window.resize(5000, 30);
    assert_eq!(rig.show().passes().next().unwrap().extent, SIZE);
    rig.resize(5000, 30);
    assert_eq!(rig.show().passes().next().unwrap().extent, Extent::new(4096, 30));
}

#[test]
fn a_replacement_passes_the_old_swapchain_on_and_keeps_the_scene() {
    let mut rig = Rig::triangle();
    let before = rig.show().draws()[0].clone();
    let Outcome::Created(old) = rig.probe.events_of(Kind::CreateSwapchain)[0].outcome else {
        panic!("no swapchain was made");
    };
    rig.probe.clear();
    rig.resize(20, 10);
    let after = rig.show().draws()[0].clone();
    assert_eq!(last_swapchain(&rig).replaces.map(Into::into), Some(old));
    assert_eq!((after.geometry, &after.groups[2]), (before.geometry, &before.groups[2]));
    assert_eq!(rig.probe.count(Kind::CopyBuffer) + rig.probe.count(Kind::CreatePipeline), 0);
}

#[test]
fn only_a_device_without_present_fences_waits_for_idle_to_replace() {
    let waits = running_rigs().map(|mut rig| {
        rig.renderer.recreate_presentation(rig.target).unwrap();
        rig.show();
        assert_eq!(rig.presentation().generation, 2);
        rig.probe.count(Kind::WaitIdle)
    });
    assert_eq!(waits, [0, 1]);
}

#[test]
fn repeated_replacement_leaves_nothing_behind() {
    for mut rig in running_rigs() {
        let before = (rig.probe.live_objects().len(), rig.probe.live_bytes());
        for side in 1..=SIZE.width {
            rig.resize(side, side);
            rig.show_frames(side as usize % 3);
        }
        rig.show_frames(4);
        assert!(rig.probe.live_objects().len() <= before.0 + 1, "at most one more spare fence");
        assert_eq!(rig.probe.live_bytes(), before.1);
    }
}

#[test]
fn the_same_size_and_mode_again_replace_nothing() {
    let mut rig = Rig::triangle();
    rig.show();
    rig.resize(SIZE.width, SIZE.height);
    rig.renderer.set_present_mode(rig.target, PresentMode::Fifo).unwrap();
    rig.show();
    assert_eq!(rig.presentation().generation, 1);
}

#[test]
fn a_resize_that_nobody_told_of_costs_one_frame() {
    for mut rig in running_rigs() {
        rig.window.resize(10, 20);
        assert_eq!(rig.draw().unwrap(), FrameOutcome::OutOfDate);
        assert_eq!(rig.show().passes().next().unwrap().extent, Extent::new(10, 20));
    }
}

#[test]
fn a_resize_during_a_frame_ends_it_out_of_date() {
    for mut rig in running_rigs() {
        let window = rig.window.clone();
        let outcome = rig.with_frame(|frame| {
            window.resize(10, 20);
            frame.record()?.submit()?.present()
        });
        assert_eq!((outcome.unwrap(), window.presented_frames()), (FrameOutcome::OutOfDate, 4));
        rig.show();
    }
}

#[test]
fn a_suboptimal_image_is_drawn_and_presented_before_the_replacement() {
    for kind in [Kind::Acquire, Kind::Present] {
        for mut rig in running_rigs() {
            rig.probe.fail(kind, 0, Fault::Suboptimal);
            assert_eq!(rig.draw().unwrap(), FrameOutcome::Suboptimal);
            assert_eq!((rig.window.presented_frames(), rig.presentation().generation), (5, 1));
            rig.show();
            assert_eq!(rig.presentation().generation, 2);
        }
    }
}

#[test]
fn the_format_and_image_count_may_change_with_a_replacement() {
    for mut rig in running_rigs() {
        rig.window.set_formats(&[Format::Rgba8Unorm]);
        rig.window.set_extra_images(3);
        assert_eq!(rig.draw().unwrap(), FrameOutcome::OutOfDate);
        rig.show_frames(8);
        assert_eq!(rig.show().draws()[0].pipeline.formats.colors(), [Format::Rgba8Unorm]);
        assert_eq!(rig.presentation().images, 6);
    }
}

#[test]
fn zero_size_is_an_outcome_that_creates_and_submits_nothing() {
    for (width, height) in [(0, 0), (0, 9), (9, 0)] {
        for mut rig in running_rigs().into_iter().chain([Rig::empty().offscreen()]) {
            rig.probe.clear();
            rig.resize(width, height);
            assert_eq!(rig.draw().unwrap(), FrameOutcome::ZeroSize);
            let busy = [Kind::CreateSwapchain, Kind::CreateImage, Kind::Acquire, Kind::Submit];
            assert_eq!(busy.map(|kind| rig.probe.count(kind)), [0; 4]);
            rig.resize(9, 9);
            rig.show();
        }
    }
}

#[test]
fn a_window_minimised_without_a_word_has_zero_size_until_it_is_restored() {
    for mut rig in running_rigs() {
        rig.window.set_minimized(true);
        let outcomes = [(); 3].map(|()| rig.draw().unwrap());
        assert_eq!(
            outcomes,
            [FrameOutcome::OutOfDate, FrameOutcome::ZeroSize, FrameOutcome::ZeroSize]
        );
        rig.window.set_minimized(false);
        rig.show();
    }
}

#[test]
fn a_hidden_window_times_out_and_keeps_its_swapchain() {
    let mut rig = Rig::triangle();
    rig.window.set_swapchain_sets_size(true);
    rig.show();
    rig.window.set_minimized(true);
    assert_eq!(rig.draw().unwrap(), FrameOutcome::TimedOut);
    rig.window.set_minimized(false);
    rig.show();
    assert_eq!(rig.presentation().generation, 1);
}

#[test]
fn a_lost_surface_costs_one_frame_and_is_made_anew() {
    for kind in [None, Some(Kind::Present)] {
        for mut rig in running_rigs() {
            match kind {
                Some(kind) => rig.probe.fail(kind, 0, Fault::SurfaceLost),
                None => rig.window.lose_surface(),
            }
            assert_eq!(rig.draw().unwrap(), FrameOutcome::SurfaceLost);
            rig.show();
            assert_eq!(rig.probe.count(Kind::RestoreSurface), 1);
            assert_eq!(last_swapchain(&rig).replaces, None);
        }
    }
}

#[test]
fn a_surface_that_cannot_be_restored_is_an_error_and_is_tried_again() {
    for mut rig in running_rigs() {
        rig.window.lose_surface();
        rig.draw().unwrap();
        rig.probe.fail(Kind::RestoreSurface, 0, Fault::SurfaceLost);
        assert_fails!(rig.draw(), Error::Device(DeviceError::SurfaceLost));
        rig.show();
    }
}

#[test]
fn a_failed_replacement_leaves_no_swapchain_and_the_next_starts_afresh() {
    for kind in [Kind::CreateSwapchain, Kind::CreateView, Kind::CreateSemaphore] {
        for mut rig in running_rigs() {
            rig.resize(9, 9);
            rig.probe.fail(kind, 0, Fault::OutOfMemory);
            assert_fails!(rig.draw(), Error::Device(DeviceError::OutOfMemory));
            assert_eq!(rig.renderer.presentation(rig.target).unwrap(), None);
            rig.show();
            assert_eq!(last_swapchain(&rig).replaces, None);
        }
    }
}

#[test]
fn present_fences_that_never_signal_stop_neither_frames_nor_a_replacement() {
    let mut rig = Rig::triangle();
    (0..100).for_each(|nth| rig.probe.fail(Kind::PollFence, nth, Fault::Timeout));
    rig.show_frames(10);
    rig.resize(9, 9);
    rig.show();
    assert_eq!(rig.probe.count(Kind::WaitIdle), 1);
}

#[test]
fn uploads_between_presented_frames_leave_present_fences_in_order() {
    for mut rig in running_rigs() {
        for count in 2..10 {
            rig.add_triangles(1);
            assert_eq!(rig.show().draws().len(), count);
        }
        assert_eq!((rig.presentation().generation, rig.probe.count(Kind::WaitIdle)), (1, 0));
    }
}
