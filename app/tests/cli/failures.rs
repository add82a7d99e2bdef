//! Wrong usage and missing things. Most of this needs no device.

use crate::support::{Folder, NO_DRIVER};
use serde_json::json;

#[test]
fn wrong_usage_exits_with_2_and_names_what_is_wrong() {
    let cases = [
        ("--colour red", "--colour"),
        ("inspect a.glb b.glb", "b.glb"),
        ("--camera 0 --fov 50", "--fov"),
        ("--frames 0", "--frames"),
        ("--present-mode soon", "--present-mode"),
        ("--validation loud devices", "--validation"),
        ("--frames 3 render -o a.png", "--frames"),
        ("a.glb render -o a.png", "FILE"),
        ("render", "--output"),
        ("render -o a.bmp", ".png"),
        ("render a.glb b.glb -o a.png", "folder"),
        ("render - -o a.png", "folder"),
        ("render -o a.png --format exr", "--format"),
        ("render -o a.png --base .", "--base"),
        ("render -o a.jpg --background transparent", "alpha"),
        ("render -o a.png --depth a.glb", ".exr"),
        ("render -o a.png --normals ./a.png", "both"),
        ("render -o a.png --fps 1 --ids transforms.png", "both"),
        ("render a.glb -o out --depth deep/a.exr", "ending"),
        ("render -o a.png --turntable 0", "--turntable"),
        ("render -o a.png --fps 0", "--fps"),
        ("render -o a.png --camera 0 --turntable 4", "--camera"),
        ("render -o a.png --shard 0/2", "--shard"),
        ("render a.glb -o out --shard 2/2", "count from 0"),
        ("render a.glb -o out --shard 0/0", "0/8"),
        ("render a.glb -o out --shard 1", "0/8"),
        ("completions cmd", "bash"),
        ("render -o a.png --size 0x10", "--size"),
        ("render -o a.png --size 640x", "--size"),
        ("render -o a.png --views 4 --eye 1,2,3", "--eye"),
        ("render -o a.png --elevation 0,60", "--views"),
        ("--elevation 0,60", "--views"),
        ("--camera 0 --azimuth 5", "--camera"),
        ("--eye 1,2,3 --distance 5", "--distance"),
        ("render -o a.png --views 4 --azimuth 5", "--azimuth"),
        ("render -o a.png --views 4 --camera 0", "--camera"),
        ("render -o a.png --intrinsics 1,1,2,3 --orthographic", "--orthographic"),
        ("render -o a.png --intrinsics 1,1,2,3 --camera 0", "--camera"),
        ("render -o a.png --intrinsics 1,1,2,3 --cameras a.json", "--cameras"),
        ("render -o a.png --turntable 2 --cameras a.json", "--cameras"),
        ("render -o a.png --depth --depth-unit 1e-38", "--depth-unit"),
        ("render -o a.png --mask A.PNG", "two outputs"),
        ("render -o a.png --elevation 91", "--elevation"),
        ("render -o a.png --margin 50", "--margin"),
        ("render -o a.png --intrinsics 0,1,2,3", "--intrinsics"),
        ("render -o a.png --cameras a.json --fov 30", "--cameras"),
        ("render -o a.png --views 4 --layout colmap", "folder"),
        ("render -o a.png --views 4 --size 8,16", "folder"),
        ("render a.glb -o out --layout colmap", "--views"),
        ("render a.glb -o out --views 4 --layout nerf --format jpg", "PNG"),
        ("render a.glb -o out --name ../{stem}", "inside"),
        ("render a.glb -o out --name {steam}", "{stem}"),
        ("render a.glb -o out --name {stem} --all-variants", "{variant}"),
        ("render -o a.png --eye 1,2", "--eye"),
        ("render -o a.png --eye 1,2,3,4", "--eye"),
        ("render -o a.png --target 0,nan,0", "--target"),
        ("render -o a.png --fov 180", "--fov"),
        ("render -o a.png --background +12345", "--background"),
        ("render -o a.png --background fff", "--background"),
        ("render -o a.png --background sky", "transparent"),
        ("render -o a.png --tonemap filmic", "agx"),
        ("render -o a.png --exposure 0", "--exposure"),
        ("--msaa 3", "--msaa"),
        ("render -o a.png --time -1", "--time"),
        ("smoke", "SCENARIO"),
        ("smoke everything", "prepare-twice"),
        ("--smoke everything", "prepare-twice"),
        ("--smoke=everything", "prepare-twice"),
        ("smoke basic --recording-threads 0", "--recording-threads"),
        ("smoke basic --recording-threads 2 --direct-primary", "--direct-primary"),
        ("--benchmark", "<N>"),
        ("benchmark 0", "<N>"),
        ("benchmark 10000001", "<N>"),
        ("benchmark 10 --moving 101", "--moving"),
        ("benchmark 10 --threads 65", "--threads"),
        ("benchmark 10 --workload teapots", "mixed"),
    ];
    let folder = Folder::new();
    for (arguments, culprit) in cases {
        let ended = folder.run(arguments).exits(2);
        assert!(ended.stderr.contains(culprit) && ended.stdout.is_empty(), "{ended:?}");
    }
}

#[test]
fn help_lists_every_command() {
    let help = Folder::new().run("--help").output();
    for word in ["render", "smoke", "benchmark", "devices", "--device", "--validation"] {
        assert!(help.contains(word), "{word} is not in:\n{help}");
    }
}

#[test]
fn each_shell_gets_completions_for_the_flags_of_commands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Folder::new().run(&format!("completions {shell}")).output();
        assert!(script.contains("skip-existing"), "{shell}:\n{script}");
    }
}

#[test]
fn a_missing_model_is_named_before_a_device_or_display_is_needed() {
    let folder = Folder::new();
    for arguments in ["gone.glb", "render gone.glb -o a.png", "smoke basic gone.glb"] {
        folder.run_with(arguments, NO_DRIVER).fails_naming(&["gone.glb"]);
    }
}

#[test]
fn an_unreadable_environment_is_named_with_its_fault_before_a_device_is_needed() {
    let folder = Folder::new();
    std::fs::write(folder.path("text.hdr"), "no image").unwrap();
    std::fs::write(folder.path("short.hdr"), "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8 +X 16\n")
        .unwrap();
    for (file, fault) in
        [("gone.hdr", "os error"), ("text.hdr", "OpenEXR"), ("short.hdr", "decoded")]
    {
        for command in ["", "render -o a.png "] {
            let ended = folder.run_with(&format!("{command}--environment {file}"), NO_DRIVER);
            ended.fails_naming(&[file, fault]);
        }
    }
}

#[test]
fn an_output_folder_that_cannot_be_created_is_named_before_any_work() {
    let folder = Folder::new();
    std::fs::write(folder.path("taken"), "").unwrap();
    folder.run_with("render -o taken/a.png", NO_DRIVER).fails_naming(&["taken", "create"]);
    folder.run_with("render a.glb -o taken/below", NO_DRIVER).fails_naming(&["taken", "create"]);
}

#[test]
fn a_run_that_fails_before_its_first_frame_leaves_no_folder() {
    let folder = Folder::new();
    folder.write_cube("a.glb", |_| {});
    for line in [
        "missing.glb -o new/deep/a.png --depth d/a.npy --save-camera c/a.json",
        "a.glb -o new/a.png --turntable 2 --mask m/a.png --variant none",
        "a.glb -o new/a.png --environment missing.hdr",
        "a.glb -o new/set --views 2 --layout colmap --orthographic",
        "a.glb -o new/batch --size 8,9 --name same",
        "a.glb -o new/batch",
    ] {
        folder.run_with(&format!("render {line}"), NO_DRIVER).exits(1);
        assert_eq!(folder.file_names(), ["a.glb"], "{line}");
    }
    folder.run_with("render a.glb -o new/batch --shard 1/2", NO_DRIVER).exits(0);
    assert!(folder.path("new/batch").is_dir(), "an empty share is no failure");
}

#[test]
fn an_unknown_clip_is_answered_with_those_there_are() {
    let folder = Folder::new();
    folder.run("render -o a.png --animation Walk").fails_naming(&["Walk", "Turn"]);
    folder.run("render -o a.png --animation 1").fails_naming(&["Turn"]);
}

#[test]
fn text_from_files_cannot_drive_the_terminal() {
    let folder = Folder::new();
    folder.write_cube("a.glb", |cube| cube["animations"][0]["name"] = json!("\x1b[2J\nerror: x"));
    for arguments in ["render a.glb -o a.png --animation Walk", "render \x1b[2J.glb -o a.png"] {
        let ended = folder.run(arguments);
        assert!(!ended.stderr.contains('\x1b'), "{ended:?}");
        ended.fails_naming(&["[2J"]);
    }
}

#[test]
fn warnings_are_printed_and_strict_makes_them_errors() {
    let folder = Folder::new();
    folder.write_cube("a.glb", |cube| cube["images"][0] = json!({"uri": "gone.png"}));
    let lenient = folder.run_with("render a.glb -o a.png", NO_DRIVER).stderr;
    assert!(lenient.starts_with("warning: a.glb") && lenient.contains("gone.png"), "{lenient}");
    folder.run_with("render a.glb -o a.png --strict", NO_DRIVER).fails_naming(&["gone.png"]);
}

#[test]
fn without_a_driver_each_command_says_what_to_install_and_leaves_files_alone() {
    let folder = Folder::new();
    std::fs::write(folder.path("a.png"), "older").unwrap();
    for arguments in [
        "devices",
        "render -o a.png --eye -1,-2,-3 --target -4,0,0",
        "--validation off smoke basic --offscreen",
        "--offscreen --smoke basic --per-draw",
        "benchmark 10 --device 0",
        "--recording-threads 2 --benchmark 10 --json",
    ] {
        folder.run_with(arguments, NO_DRIVER).fails_naming(&["Vulkan", "install"]);
    }
    assert_eq!(folder.file_names(), ["a.png"]);
    assert_eq!(std::fs::read(folder.path("a.png")).unwrap(), b"older");
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_display_each_window_says_so() {
    let no_display = [("DISPLAY", ""), ("WAYLAND_DISPLAY", ""), ("WAYLAND_SOCKET", "")];
    for arguments in ["", "smoke basic", "benchmark 10 --window"] {
        Folder::new().run_with(arguments, &no_display).fails_naming(&["display", "fire render"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a Vulkan device"]
fn a_window_library_that_cannot_be_loaded_is_a_message_and_not_a_panic() {
    for (library, remedy) in [("libxkbcommon-x11", "libxkbcommon"), ("libXcursor", "libraries")] {
        let folder = Folder::new();
        for ending in ["so", "so.0", "so.1"] {
            std::fs::write(folder.path(&format!("{library}.{ending}")), "").unwrap();
        }
        let unloadable_first = [("LD_LIBRARY_PATH", "."), ("WAYLAND_DISPLAY", "")];
        folder.run_with("--frames 1", &unloadable_first).fails_naming(&[remedy, "install"]);
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn validation_without_its_layer_is_a_failure() {
    let folder = Folder::new();
    let no_layers = [("VK_LAYER_PATH", "/nonexistent")];
    for level in ["standard", "sync"] {
        let arguments = format!("render -o a.png --validation {level}");
        folder.run_with(&arguments, &no_layers).fails_naming(&["layer", "install"]);
    }
    assert_eq!(folder.file_names(), [""; 0]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_device_is_chosen_by_name_or_index_and_an_unknown_one_is_refused() {
    let folder = Folder::new();
    let tiny = "benchmark 1 --frames 1 --warmup 0 --json";
    let name = folder.run(tiny).json()["device"].as_str().unwrap().to_owned();
    let listing = folder.run("devices").output();
    let line = listing.lines().find(|line| line.contains(&name)).unwrap();
    for choice in [line.split(':').next().unwrap(), name.split(' ').next().unwrap()] {
        assert_eq!(folder.run(&format!("{tiny} --device {choice}")).json()["device"], name);
    }
    folder.run(&format!("{tiny} --device abacus")).fails_naming(&["abacus"]);
    folder.run(&format!("{tiny} --device 99")).fails_naming(&["99"]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_picture_past_the_devices_limit_is_refused() {
    Folder::new().run("render -o a.png --size 1000000x10").fails_naming(&["limit"]);
    Folder::new().run("render -o a.webp --size 20000x10").fails_naming(&["limit", "WebP"]);
    Folder::new()
        .run("render -o a.png --size 60000x10 --bloom")
        .fails_naming(&["limit", "--bloom"]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_picture_that_is_too_wide_and_cannot_be_tiled_names_the_cause_and_the_way_round() {
    for (size, drawn) in [("20000x9000", "20000x9000"), ("9000 --supersample 2", "18000x18000")] {
        let line = format!("render -o a.png --size {size} --bloom --device llvmpipe");
        Folder::new().run(&line).fails_naming(&[drawn, "16384", "--bloom", "--size"]);
    }
}
