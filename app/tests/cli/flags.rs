//! Flags that limit a run, and those that have no effect on it.

use crate::support::{Folder, NO_DRIVER};
use serde_json::json;

#[test]
fn a_flag_that_has_no_effect_says_so_and_one_that_has_does_not() {
    let folder = Folder::new();
    folder.write_cube("still.glb", |cube| _ = cube.as_object_mut().unwrap().remove("animations"));
    for (line, flag, is_idle) in [
        ("render -o a.webp", "--quality 90", true),
        ("render -o a.png", "--quality 50", true),
        ("render still.glb -o out --format exr", "--quality 50", true),
        ("render still.glb -o out --format jpg", "--quality 50", false),
        ("render -o a.webp --lossy", "--quality 50", false),
        ("render -o a.png", "--lossy", true),
        ("render -o a.png --turntable 2", "--seed 1", true),
        ("render -o a.png --views 2", "--seed 1", false),
        ("render -o a.png --views 2", "--points 9", true),
        ("render -o a.png", "--normal-space camera", true),
        ("render -o a.exr", "--tonemap agx", true),
        ("render -o a.png --depth", "--tonemap agx", false),
        ("render -o a.png --shadows off", "--ground", true),
        ("render -o a.png", "--ground", false),
        ("render -o a.png", "--time 1", true),
        ("render -o a.png --animation none", "--time 1", true),
        ("render still.glb -o a.png --fps 1", "--time 1", true),
        ("render -o a.png --animation 0", "--time 1", false),
        ("render still.glb -o a.png", "--fps 1", true),
        ("render -o a.png", "--confine .", true),
        ("render still.glb -o a.png", "--confine .", false),
        ("gone.glb --shadows off", "--ground", true),
        ("render -o a.png --orthographic=2", "--margin 5", true),
        ("render -o a.png --orthographic", "--margin 5", false),
        ("gone.glb --up z", "--ground", false),
        ("inspect", "--device 0", true),
        ("completions fish", "--validation sync", true),
        ("devices", "--device 0", false),
        ("smoke basic --offscreen", "--confine .", true),
        ("benchmark 1 --workload churn", "--moving 5", true),
        ("benchmark 1", "--moving 5", false),
        ("benchmark 1", "--stream-mib 5", true),
    ] {
        let warning = format!("{} does nothing", flag.split(' ').next().unwrap());
        let warns = |line: &str| folder.run_with(line, NO_DRIVER).stderr.contains(&warning);
        assert_eq!(
            [warns(line), warns(&format!("{line} {flag}"))],
            [false, is_idle],
            "{line} {flag}"
        );
    }
    assert!(folder.run("--device 0 inspect").exits(0).stderr.contains("--device does nothing"));
}

#[test]
fn triangles_are_counted_as_a_frame_would_draw_them() {
    let folder = Folder::new();
    folder.write_nine_cubes("nodes.glb");
    folder.write_instances("instances.glb", 1000, 1);
    folder.write_cube("points.glb", |cube| cube["meshes"][0]["primitives"][0]["mode"] = json!(0));
    for (model, count) in [("nodes.glb", 9 * 12), ("instances.glb", 1000 * 12), ("points.glb", 36)]
    {
        folder.run(&format!("inspect {model} --max-triangles {count}")).exits(0);
        for command in ["render -o a.png", "smoke basic --offscreen", "inspect"] {
            let line = format!("{command} {model} --max-triangles {}", count - 1);
            folder
                .run_with(&line, NO_DRIVER)
                .fails_naming(&[&format!("{count} triangles"), "--max-triangles"]);
        }
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn by_default_billions_of_triangles_fail_their_model_and_the_batch_goes_on() {
    let folder = Folder::new();
    folder.write_instances("a.glb", 20, 1);
    folder.write_instances("b.glb", 20_000, 100_000);
    let ended = folder.run("render b.glb a.glb -o out --size 8x8 --shadows off --msaa 1").exits(1);
    assert!(ended.stderr.contains("b.glb: a frame would draw 2000000000 triangles"), "{ended:?}");
    assert!(folder.path("out/a.glb.png").exists());
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_number_of_samples_that_the_device_lacks_says_so() {
    let said = |samples| {
        let line = format!("render -o a.png --size 8x8 --device llvmpipe --msaa {samples}");
        Folder::new().run(&line).exits(0).stderr
    };
    assert!(said(16).contains("lacks --msaa 16"));
    assert_eq!([said(1), said(4)], ["", ""]);
}
