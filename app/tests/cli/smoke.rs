//! The scenarios in a real window, under synchronization validation.

use crate::support::Folder;

/// Each way of recording, and the participants that it has when there are enough draws.
const PATHS: [(&str, usize); 4] = [
    ("--recording-threads 1", 1),
    ("--recording-threads 2", 2),
    ("--recording-threads 4", 4),
    ("--direct-primary", 0),
];

/// Runs a scenario batched and on every other path. All must be clean and give the same pixels.
fn check_every_path(scenario: &str, frames: usize, objects: usize) -> String {
    let folder = Folder::new();
    folder.write_nine_cubes("nine.glb");
    let common = format!("smoke {scenario} nine.glb --validation sync --png last.png");
    let summary = folder.run(&common).output();
    assert!(summary.contains(&format!("frames {frames},")), "{summary}");
    assert!(summary.contains(&format!("objects {objects},")), "{summary}");
    let batched = folder.picture("last.png");
    for (flags, participants) in PATHS {
        let summary = folder.run(&format!("{common} {flags}")).output();
        assert!(summary.contains(&format!("participants {participants},")), "{summary}");
        assert!(folder.picture("last.png") == batched, "{flags} changes the picture");
    }
    folder.run(&format!("{common} --offscreen")).output();
    summary
}

#[test]
#[ignore = "needs a Vulkan device"]
fn basic_is_clean_and_the_same_on_every_path() {
    check_every_path("basic", 3, 9);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn prepare_twice_is_clean_and_the_same_on_every_path() {
    check_every_path("prepare-twice", 4, 9 + 6);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn untextured_is_clean_and_the_same_on_every_path() {
    check_every_path("untextured", 3, 9);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn resize_is_clean_and_the_same_on_every_path() {
    let summary = check_every_path("resize", 4, 9);
    assert!(
        summary.contains("size 512x384,"),
        "the swapchain did not follow the window: {summary}"
    );
}

#[test]
#[ignore = "needs a Vulkan device"]
fn mixed_resources_is_clean_and_the_same_on_every_path() {
    check_every_path("mixed-resources", 3, 9 + 24);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_forced_split_with_fewer_draws_than_participants_leaves_none_empty() {
    let folder = Folder::new();
    let ended = folder.run("--smoke basic --recording-threads 4 --validation sync --png four.png");
    let summary = ended.output();
    // One call for the shadow and one for the picture.
    assert!(summary.contains("objects 1, draw calls 2, participants 1,"), "{summary}");
    folder.run("smoke basic --png batched.png").output();
    assert!(folder.picture("four.png") == folder.picture("batched.png"));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_viewer_shows_its_frames_cleanly_in_every_present_mode() {
    for mode in ["fifo", "mailbox", "immediate"] {
        Folder::new().run(&format!("--frames 6 --present-mode {mode} --validation sync")).output();
    }
}

/// The positive control: without it, a gate that saw nothing would pass every other test.
#[test]
#[ignore = "needs a Vulkan device"]
fn the_gate_turns_red_on_a_real_violation() {
    let folder = Folder::new();
    let faults = [
        ("skip-buffer-usage", "standard", "VUID-"),
        ("skip-buffer-usage", "sync", "VUID-"),
        ("skip-barriers", "sync", "SYNC-HAZARD-"),
    ];
    for (fault, level, violation) in faults {
        let arguments = format!("smoke prepare-twice --validation {level}");
        let ended = folder.run_with(&arguments, &[("FIRE_VULKAN_FAULT", fault)]).exits(1);
        assert!(ended.stderr.contains(violation), "{fault}: {}", ended.stderr);
        assert!(ended.stderr.contains("validation failed"), "{fault}: {}", ended.stderr);
        assert_eq!(ended.stdout, "", "{fault} must not be called a pass");
    }
}
