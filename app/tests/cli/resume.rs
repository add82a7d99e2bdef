//! `--skip-existing` on sequences, which must never leave the frames of two runs in one.

use crate::support::{Folder, Process, files_under, wait_for};
use serde_json::{Value, json};
use std::fs;
use std::process::Stdio;

/// Small and cheap to draw.
const QUICK: &str = "--size 12x12 --msaa 1 --shadows off";

/// A cube with a texture and a sky in files of their own.
fn with_model() -> Folder {
    let folder = Folder::new();
    folder.write_cube("m.glb", |cube| cube["images"][0] = json!({"uri": "MAP.png"}));
    paint(&folder, [255, 0, 0]);
    folder.write_sky("sky.hdr", 0x80);
    ["set", "clean"].iter().for_each(|name| fs::create_dir(folder.path(name)).unwrap());
    folder
}

/// The model spells the name in another case.
fn paint(folder: &Folder, color: [u8; 3]) {
    image::RgbImage::from_pixel(2, 2, image::Rgb(color)).save(folder.path("map.png")).unwrap();
}

fn resume(folder: &Folder, flags: &str) -> Value {
    folder.run(&format!("render m.glb -o set/t.png {flags} --skip-existing --json")).json()
}

#[track_caller]
fn assert_as_clean_run(folder: &Folder, flags: &str) {
    fs::remove_dir_all(folder.path("clean")).unwrap();
    fs::create_dir(folder.path("clean")).unwrap();
    folder.run(&format!("render m.glb -o clean/t.png {flags}")).exits(0);
    let mut resumed = files_under(folder, "set");
    resumed.retain(|name, _| !name.starts_with(".fire-"));
    assert!(resumed == files_under(folder, "clean"), "{flags}: {:?}", resumed.keys());
}

#[track_caller]
fn assert_redrawn_for(line: &Value, cause: &str) {
    let warning = &line["warnings"][0];
    assert_eq!((&line["status"], &warning["kind"]), (&json!("rendered"), &json!("redrawn")));
    assert!(warning["message"].as_str().unwrap().contains(cause), "{cause} is not in {line}");
}

/// Kills a run of many frames once it has replaced the third.
fn interrupt(folder: &Folder, flags: &str) {
    let third = || fs::read(folder.path("set/t_0002.png")).ok();
    let before = third();
    let mut command = folder.command(&format!("render m.glb -o set/t.png {flags}"));
    let _process = Process(command.stderr(Stdio::null()).spawn().unwrap());
    wait_for("a new frame", || third().filter(|now| Some(now) != before.as_ref()));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn any_change_of_the_flags_draws_the_frames_anew_and_is_named() {
    let folder = with_model();
    let mut flags = format!("{QUICK} --turntable 2");
    assert_eq!(resume(&folder, &flags)["warnings"], json!([]));
    for (more, cause) in [
        ("--eye 0,3,5", "cameras"),
        ("--fov 50", "cameras"),
        ("--animation Turn", "--animation"),
        ("--time 0.3", "cameras"),
        ("--exposure 0.3", "--exposure"),
        ("--tonemap aces", "--tonemap"),
        ("--background 102030", "--background"),
        ("--environment sky.hdr", "--environment"),
    ] {
        flags = format!("{flags} {more}");
        assert_redrawn_for(&resume(&folder, &flags), cause);
        assert_eq!(resume(&folder, &flags)["status"], "skipped", "{flags}");
    }
    assert_as_clean_run(&folder, &flags);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn files_count_by_what_they_hold_and_not_by_where_they_are() {
    let folder = with_model();
    let flags = format!("{QUICK} --turntable 2 --environment sky.hdr --ids");
    resume(&folder, &flags);
    paint(&folder, [0, 0, 255]);
    assert_redrawn_for(&resume(&folder, &flags), "model");
    folder.write_sky("sky.hdr", 0x81);
    assert_redrawn_for(&resume(&folder, &flags), "--environment");
    folder.write_cube("m.glb", |cube| cube["nodes"][0]["name"] = json!("Other"));
    assert_redrawn_for(&resume(&folder, &flags), "model");
    assert_as_clean_run(&folder, &flags);

    for (old, new) in [("m.glb", "n.glb"), ("sky.hdr", "day.hdr"), ("set", "moved")] {
        fs::rename(folder.path(old), folder.path(new)).unwrap();
    }
    let moved = format!(
        "render n.glb -o moved/t.png {} --skip-existing --json",
        flags.replace("sky", "day")
    );
    assert_eq!(folder.run(&moved).json()["status"], "skipped");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_killed_run_leaves_nothing_in_another_count_or_camera_nor_on_changing_back() {
    let folder = with_model();
    let first = format!("{QUICK} --depth --turntable 5");
    let long = format!("{QUICK} --depth --turntable 5000 --eye 0,4,4");
    interrupt(&folder, &long);
    assert_redrawn_for(&resume(&folder, &first), "cameras");
    assert_as_clean_run(&folder, &first);

    interrupt(&folder, &long);
    assert!(!folder.path("set/transforms.json").exists(), "it would speak of other frames");
    assert_redrawn_for(&resume(&folder, &first), "cameras");
    assert_as_clean_run(&folder, &first);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_run_that_stops_between_two_records_is_resumed_either_way() {
    let folder = with_model();
    let [old, new] =
        ["0,1,5", "0,4,4"].map(|eye| format!("{QUICK} --depth --turntable 2 --eye {eye}"));
    for resumed in [&old, &new] {
        resume(&folder, &old);
        // The depth's record is written first, and this keeps the picture's from following.
        let record = folder.path("set/.t.png.record");
        let saved = fs::read(&record).unwrap();
        fs::remove_file(&record).unwrap();
        fs::create_dir(&record).unwrap();
        folder.run(&format!("render m.glb -o set/t.png {new}")).fails_naming(&[".t.png.record"]);
        fs::remove_dir(&record).unwrap();
        fs::write(&record, saved).unwrap();
        resume(&folder, resumed);
        assert_as_clean_run(&folder, resumed);
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn depths_that_another_run_left_are_not_kept() {
    let folder = with_model();
    let flags = format!("{QUICK} --turntable 2 --eye 0,4,4");
    resume(&folder, &format!("{QUICK} --turntable 2 --depth"));
    resume(&folder, &flags);
    assert_redrawn_for(&resume(&folder, &format!("{flags} --depth")), "cameras");
    assert_as_clean_run(&folder, &format!("{flags} --depth"));
    assert_eq!(resume(&folder, &flags)["status"], "skipped", "it asks for less than is there");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn frames_that_nothing_vouches_for_are_not_kept_and_a_newer_record_is_refused() {
    let folder = with_model();
    let flags = format!("{QUICK} --turntable 2");
    let spoil = || fs::write(folder.path("set/t_0000.png"), "of another run").unwrap();
    spoil();
    assert_redrawn_for(&resume(&folder, &flags), "no record");
    spoil();
    fs::write(folder.path("set/.t.png.record"), "{").unwrap();
    assert_redrawn_for(&resume(&folder, &flags), "cannot be read");
    spoil();
    let mut cameras: Value = serde_json::from_slice(&folder.bytes("set/transforms.json")).unwrap();
    cameras["frames"][1]["transform_matrix"][0][3] = json!(99.0);
    fs::write(folder.path("set/transforms.json"), cameras.to_string()).unwrap();
    assert_redrawn_for(&resume(&folder, &flags), "other cameras");
    assert_as_clean_run(&folder, &flags);

    fs::write(folder.path("set/.t.png.record"), r#"{"version": 2}"#).unwrap();
    let before = files_under(&folder, "set");
    let line = format!("render m.glb -o set/t.png {flags} --skip-existing");
    folder.run(&line).fails_naming(&[".t.png.record", "version 2"]);
    assert!(files_under(&folder, "set") == before);

    for name in before.keys().filter(|name| !name.starts_with('.')) {
        fs::remove_file(folder.path("set").join(name)).unwrap();
    }
    assert_eq!(resume(&folder, &flags)["warnings"], json!([]), "the record has nothing to protect");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_run_that_draws_nothing_removes_nothing() {
    let folder = with_model();
    resume(&folder, &format!("{QUICK} --turntable 2"));
    let before = files_under(&folder, "set");
    folder.run("render m.glb -o set/t.png --turntable 3 --device abacus").fails_naming(&["abacus"]);
    assert!(files_under(&folder, "set") == before);
}

/// Copies in what commit cd9f668, the last without records, wrote for the lines in these tests.
/// Those files must never be made again.
fn with_first_release() -> Folder {
    let (folder, stored) =
        (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/first-release"));
    for (name, bytes) in files_under(&folder, stored) {
        fs::create_dir_all(folder.path(&name).parent().unwrap()).unwrap();
        fs::write(folder.path(&name), bytes).unwrap();
    }
    folder
}

const TURNTABLE: &str =
    "render cube.glb -o set/t.png --size 16x12 --turntable 3 --depth --normals --ids";
const BATCH: &str = "render cube.glb -o batch --size 16x12 --fps 1 --format jpg";

#[test]
fn finished_folders_of_the_first_release_are_skipped_and_left_byte_for_byte() {
    let folder = with_first_release();
    for has_model in [true, false] {
        if !has_model {
            fs::write(folder.path("cube.glb"), "no longer loads").unwrap();
        }
        let before = files_under(&folder, "");
        for line in [TURNTABLE, BATCH, &TURNTABLE.replace(" --normals", "")] {
            let report = folder.run(&format!("{line} --skip-existing --json")).json();
            assert_eq!(report["status"], "skipped", "{line}");
        }
        assert!(files_under(&folder, "") == before);
    }
}

#[test]
fn a_folder_of_the_first_release_is_not_taken_for_one_with_other_cameras() {
    let folder = with_first_release();
    let before = files_under(&folder, "");
    for line in [
        format!("{TURNTABLE} --eye 0,4,4"),
        format!("{TURNTABLE} --target 0,1,0"),
        format!("{TURNTABLE} --fov 30"),
        TURNTABLE.replace("16x12", "32x24"),
        TURNTABLE.replace("turntable 3", "turntable 2"),
    ] {
        folder
            .run(&format!("{line} --skip-existing"))
            .fails_naming(&["other cameras", "--skip-existing"]);
    }
    assert!(files_under(&folder, "") == before);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_folder_of_the_first_release_is_drawn_anew_if_unfinished_or_on_request() {
    let folder = with_first_release();
    fs::remove_file(folder.path("set/t_0001.png")).unwrap();
    assert_redrawn_for(
        &folder.run(&format!("{TURNTABLE} --skip-existing --json")).json(),
        "no record",
    );

    folder.run(&format!("{BATCH} --turntable 1")).exits(0);
    let names = [".jpg.record", "0000.jpg", "transforms.json"];
    assert!(files_under(&folder, "batch/cube.glb.frames").keys().eq(names));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_cameras_of_the_first_release_draw_its_ids_again() {
    let folder = with_first_release();
    folder.run("render cube.glb -o again/t.png --cameras set --ids").exits(0);
    for frame in 0..3 {
        let ids = |set| image::open(folder.path(&format!("{set}/t.ids_000{frame}.png"))).unwrap();
        assert!(ids("set").as_bytes().contains(&1) && ids("set") == ids("again"), "{frame}");
    }
}
