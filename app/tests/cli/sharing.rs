//! Depths, normals, ids and masks under names that two datasets may both give.

use crate::overwriting::assert_refused;
use crate::support::{Ended, Folder};
use std::fs;

const REFUSAL: [&str; 2] = ["another dataset", "not replaced"];

fn line(set: &str, flags: &str) -> String {
    format!("render -o {set}/t.png --size 8 --msaa 1 --shadows off --turntable 2 {flags}")
}

#[track_caller]
fn draw(folder: &Folder, set: &str, flags: &str) -> Ended {
    folder.run(&line(set, flags)).exits(0)
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_sequence_replaces_its_own_side_images_and_never_those_of_another() {
    for side in ["--depth d/x.npy", "--normals d/x.png", "--ids d/x.png", "--mask d/x.png"] {
        let folder = Folder::new();
        draw(&folder, "a", side);
        for skip in ["", " --skip-existing"] {
            assert_refused(&folder, &line("b", &format!("{side} --fov 30{skip}")), &REFUSAL);
        }
        draw(&folder, "a", &format!("{side} --fov 30"));
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn no_sequence_takes_the_names_in_the_folder_of_another_with_or_without_records() {
    let folder = Folder::new();
    draw(&folder, "a", "--depth --normals d/x.png");
    draw(&folder, "b", "--mask a/t.mask.png");
    assert_refused(&folder, &line("a", "--mask --fov 30"), &REFUSAL);
    for has_records in [true, false] {
        for side in ["--depth a/t.depth.exr", "--mask a/t.png", "--ids d/x.png"] {
            assert_refused(&folder, &line("b", &format!("{side} --fov 30")), &REFUSAL);
        }
        let records = ["a/.t.png.record", "a/.t.depth.exr.record", "d/.x.png.record"];
        for record in records.iter().filter(|_| has_records) {
            fs::remove_file(folder.path(record)).unwrap();
        }
    }
    assert_refused(&folder, &line("d/..//c", "--normals d/x.png"), &REFUSAL);
    draw(&folder, "a", "--depth --normals d/x.png --fov 30");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn two_looks_share_their_depths_and_then_neither_may_change_them() {
    let (folder, changed) = (Folder::new(), "--depth d/x.exr --fov 30");
    draw(&folder, "a", "--depth d/x.exr");
    draw(&folder, "b", "--depth d/x.exr --exposure 2");
    for set in ["a", "b"] {
        assert_refused(&folder, &line(set, changed), &REFUSAL);
    }
    assert_eq!(
        draw(&folder, "a", "--depth d/x.exr --skip-existing --json").json()["status"],
        "skipped"
    );
    for frame in ["d/x_0000.exr", "d/x_0001.exr"] {
        fs::remove_file(folder.path(frame)).unwrap();
    }
    draw(&folder, "b", changed);
    draw(&folder, "b", "--depth d/x.exr");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn side_images_stay_with_a_sequence_that_is_renamed_or_unfinished() {
    let (folder, changed) = (Folder::new(), "--depth d/x.npy --fov 30");
    draw(&folder, "a", "--depth d/x.npy");
    fs::rename(folder.path("a"), folder.path("kept")).unwrap();
    assert_refused(&folder, &line("a", changed), &REFUSAL);
    draw(&folder, "kept", changed);

    fs::remove_file(folder.path("kept/transforms.json")).unwrap();
    assert_refused(&folder, &line("b", "--depth d/x.npy"), &REFUSAL);
    draw(&folder, "kept", "--depth d/x.npy");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_still_and_a_sequence_of_one_name_keep_their_table_of_ids() {
    for [first, second] in [["", " --turntable 2"], [" --turntable 2", ""]] {
        let folder = Folder::new();
        folder.write_nine_cubes("nine.glb");
        let line = "render -o t.png --size 8 --ids --save-camera c/t.json";
        folder.run(&format!("{line}{first}")).exits(0);
        assert_refused(
            &folder,
            &format!("{line}{second} nine.glb"),
            &["t.ids.json", "not replaced"],
        );
        folder.run(&format!("{line}{second}")).exits(0);
    }
}
