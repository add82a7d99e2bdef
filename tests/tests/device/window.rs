//! Presenting to a real window, with present fences where the driver has them, and without.

use crate::desktop::{extent_of, open_window};
use fire_backend_vulkan::{InitError, Vulkan, VulkanConfig};
use fire_core::*;
use fire_tests::device::*;
use std::sync::Arc;
use winit::raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle,
};
use winit::window::Window;

/// More than any swapchain has images, so that every semaphore and fence is used again.
const FRAMES: usize = 8;

fn exercise(window: &Arc<Window>, config: &VulkanConfig) {
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), flat(RED), 0.0);
    let mut rig = Rig::new(config, RendererConfig::default());
    let offscreen = rig.target;
    let owners = Arc::strong_count(window);
    let attach = |rig: &mut Rig| {
        let extent = extent_of(window);
        rig.renderer.create_window_target(window.clone(), extent, PresentMode::Fifo).unwrap()
    };
    let draw_several = |rig: &mut Rig, content: &mut SceneContent| {
        (0..FRAMES).for_each(|_| rig.draw(content));
        rig.renderer.presentation(rig.target).unwrap().unwrap()
    };

    rig.target = attach(&mut rig);
    let first = draw_several(&mut rig, &mut content);
    assert_eq!(first.extent, extent_of(window));

    for mode in [PresentMode::Immediate, PresentMode::Mailbox, PresentMode::Fifo] {
        rig.renderer.set_present_mode(rig.target, mode).unwrap();
        draw_several(&mut rig, &mut content);
    }

    for steps in 0..=STEPS_BEFORE_PRESENTING {
        (0..FRAMES).for_each(|_| rig.abandon_frame(&mut content, steps));
        let before = draw_several(&mut rig, &mut content);

        rig.abandon_frame(&mut content, steps);
        rig.renderer.recreate_presentation(rig.target).unwrap();
        assert_eq!(draw_several(&mut rig, &mut content).generation, before.generation + 1);

        rig.abandon_frame(&mut content, steps);
        rig.renderer.destroy_target(rig.target).unwrap();
        assert_eq!(Arc::strong_count(window), owners, "the window is let go");
        rig.target = attach(&mut rig);
    }

    // The window's last frames are still on their way when the renderer is dropped.
    draw_several(&mut rig, &mut content);
    rig.target = offscreen;
    assert_picture(&rig.picture(&mut content), 0, |_, _| RED);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_window_outlasts_dropped_frames_and_new_swapchains_with_and_without_present_fences() {
    for present_fences in [true, false] {
        let window = open_window();
        validated(|config| {
            let mut config = config.clone();
            (config.window, config.present_fences) = (Some(window.clone().into()), present_fences);
            exercise(&window, &config);
        });
        assert_eq!(Arc::strong_count(&window), 1);
    }
}

/// What a winit window is off the main thread on Windows and macOS.
struct OffMainThread;

impl HasDisplayHandle for OffMainThread {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        Ok(DisplayHandle::windows())
    }
}

impl HasWindowHandle for OffMainThread {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        Err(HandleError::Unavailable)
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_window_that_gives_no_handle_on_this_thread_is_not_called_lost() {
    validated(|config| {
        let (window, extent) = (Arc::new(OffMainThread), Extent::new(8, 8));
        let mut rig = Rig::new(config, RendererConfig::default());
        let target = rig.renderer.create_window_target(window.clone(), extent, PresentMode::Fifo);
        assert!(matches!(target, Err(Error::Device(DeviceError::NoWindowHandle))), "{target:?}");

        let mut config = config.clone();
        config.window = Some(window.into());
        let error = Vulkan::with_config(&config).unwrap_err();
        assert_eq!(error, InitError::Device(DeviceError::NoWindowHandle));
        assert!(error.to_string().contains("main thread"), "{error}");
    });
}
