//! Positive controls: a passing device test fails once something is really wrong.

use fire_backend_vulkan::InitError;
use std::ffi::OsStr;
use std::process::Command;

/// Runs one test of this binary with these variables set, and returns what it printed as it failed.
fn failure_with(variables: &[(&str, &OsStr)]) -> String {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--ignored", "--exact", "textures::a_texture_is_the_right_way_up"])
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    assert_eq!(output.status.code(), Some(101), "it should fail, not pass or crash:\n{text}");
    text
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_broken_rule_fails_a_test() {
    let text = failure_with(&[("FIRE_VULKAN_FAULT", "skip-buffer-usage".as_ref())]);
    assert!(text.contains("VUID-vkCmdCopyBufferToImage-srcBuffer-00174"), "{text}");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_hazard_alone_fails_a_test() {
    let text = failure_with(&[("FIRE_VULKAN_FAULT", "skip-barriers".as_ref())]);
    assert!(text.contains("SYNC-HAZARD-") && !text.contains("VUID-"), "{text}");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_missing_driver_fails_a_test() {
    let folder = tempfile::tempdir().unwrap();
    let absent = folder.path().join("absent.json");
    let names = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"];
    let text = failure_with(&names.map(|name| (name, absent.as_os_str())));
    assert!(text.contains(&InitError::NoDriver.to_string()), "{text}");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_missing_layer_fails_a_test() {
    let empty = tempfile::tempdir().unwrap();
    let text = failure_with(&[("VK_LAYER_PATH", empty.path().as_os_str())]);
    assert!(text.contains(&InitError::NoValidationLayer.to_string()), "{text}");
}
