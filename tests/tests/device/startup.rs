//! Listing and choosing devices.

use fire_backend_vulkan::{DeviceChoice, InitError, Vulkan};
use fire_core::backend::Backend;
use fire_tests::device::*;

#[test]
#[ignore = "needs a Vulkan device"]
fn a_listed_device_can_be_chosen_by_index_or_by_name() {
    validated(|config| {
        let devices = Vulkan::devices(config).unwrap();
        let listed = devices.iter().find(|device| device.problem.is_none()).unwrap();
        for choice in [listed.index.to_string(), listed.name[1..].to_uppercase()] {
            let mut config = config.clone();
            config.device = choice.parse().ok();
            let backend = Vulkan::with_config(&config).unwrap();
            assert_eq!((&backend.info().name, backend.info().kind), (&listed.name, listed.kind));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn choosing_a_device_that_is_not_there_lists_those_that_are() {
    validated(|config| {
        let listed = Vulkan::devices(config).unwrap();
        let mut config = config.clone();
        config.device = Some(DeviceChoice::Index(listed.len()));
        let error = Vulkan::with_config(&config).unwrap_err();
        assert!(matches!(&error, InitError::NoSuchDevice { devices, .. } if *devices == listed));
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_process_can_start_vulkan_more_often_than_a_driver_can_be_loaded() {
    validated(|config| (0..40).for_each(|_| assert!(!Vulkan::devices(config).unwrap().is_empty())));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn present_fences_can_be_turned_off() {
    validated(|config| {
        let mut config = config.clone();
        config.present_fences = false;
        assert!(!Vulkan::with_config(&config).unwrap().info().present_fences);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn memory_in_use_lies_within_what_is_reserved_and_the_budget() {
    on_device(|rig| {
        rig.draw(&mut fire_core::SceneContent::new());
        let usage = rig.renderer.memory_usage();
        assert!(usage.used >= u64::from(SIDE * SIDE * 4), "{usage:?}");
        assert!(usage.used <= usage.reserved && usage.reserved <= usage.budget, "{usage:?}");
    });
}
