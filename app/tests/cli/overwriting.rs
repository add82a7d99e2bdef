//! What must never be replaced: inputs, and the files of other tools. Refusals need no device.

use crate::support::{Folder, files_under};
use serde_json::{Value, json};
use std::fs;

fn write_picture(folder: &Folder, name: &str) {
    fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
    image::RgbImage::new(2, 2).save(folder.path(name)).unwrap();
}

fn write_textured(folder: &Folder, name: &str, uri: &str) {
    folder.write_cube(name, |cube| cube["images"][0] = json!({"uri": uri}));
}

#[track_caller]
pub fn assert_refused(folder: &Folder, line: &str, words: &[&str]) {
    let before = files_under(folder, "");
    folder.run(line).fails_naming(words);
    assert!(files_under(folder, "") == before, "`{line}` changed a file");
}

#[test]
fn a_side_file_that_fire_did_not_write_is_kept() {
    let folder = Folder::new();
    let frames = json!([{"file_path": "a_0000.png", "transform_matrix": []}]);
    let nerf = json!({"camera_angle_x": 0.7, "frames": frames}).to_string();
    let more =
        r#"{"background": 0, "nodes": [{"id": 1, "node": 0, "name": null, "label": "car"}]}"#;
    for content in ["", "{", "[]", "{}", r#"{"frames": [], "nodes": []}"#, &nerf, more] {
        for (name, flags) in [
            ("transforms.json", "--turntable 2"),
            ("i.json", "--ids i.png"),
            ("i.json", "--ids i.png --fps 1"),
        ] {
            fs::write(folder.path(name), content).unwrap();
            for skip in ["", " --skip-existing"] {
                assert_refused(
                    &folder,
                    &format!("render -o a.png {flags}{skip}"),
                    &[name, "not replaced"],
                );
            }
            fs::remove_file(folder.path(name)).unwrap();
        }
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn fires_own_side_files_are_replaced_and_annotated_ones_still_count_as_finished() {
    let folder = Folder::new();
    folder.write_cube("a.glb", |cube| {
        let lens = json!({"xmag": 2, "ymag": 2, "znear": 1, "zfar": 50});
        cube["cameras"] = json!([{"type": "orthographic", "orthographic": lens}]);
        cube["nodes"][0]["camera"] = json!(0);
    });
    let line = "render a.glb -o a.png --size 8x8 --ids --fps 1";
    for flags in [" --camera 0", " --turntable 3", ""] {
        folder.run(&format!("{line}{flags}")).exits(0);
    }
    let mut cameras: Value = serde_json::from_slice(&folder.bytes("transforms.json")).unwrap();
    cameras["ply_file_path"] = json!("points.ply");
    fs::write(folder.path("transforms.json"), cameras.to_string()).unwrap();
    assert_eq!(folder.run(&format!("{line} --skip-existing --json")).json()["status"], "skipped");
    assert_refused(&folder, line, &["transforms.json"]);
}

#[test]
fn no_output_replaces_the_model_its_files_or_the_environment() {
    let folder = Folder::new();
    for name in ["map.png", "unused.png", "f_0001.png"] {
        write_picture(&folder, name);
    }
    folder.write_cube("m.glb", |cube| {
        cube["images"] =
            json!([{"uri": "M%41P.png"}, {"uri": "unused.png"}, {"uri": "f_0001.png"}]);
    });
    folder.write_cube("odd.png", |_| {});
    folder.write_sky("sky.exr", 0x80);
    for (line, role) in [
        ("render m.glb -o map.png", "part of the model"),
        ("render m.glb -o a.png --normals unused.png", "part of the model"),
        ("render m.glb -o f.png --turntable 2", "part of the model"),
        ("render odd.png -o odd.png", "is the model"),
        ("render --environment sky.exr -o sky.exr", "the environment"),
        ("render m.glb --environment sky.exr -o a.png --depth ./sky.exr", "the environment"),
        ("smoke basic m.glb --offscreen --png map.png", "part of the model"),
    ] {
        assert_refused(&folder, line, &[role]);
    }
}

#[test]
#[cfg(unix)]
fn links_hide_no_input() {
    use std::os::unix::fs::symlink;
    let folder = Folder::new();
    folder.write_sky("sky.exr", 0x80);
    write_picture(&folder, "map.png");
    write_textured(&folder, "m.glb", "alias.png");
    for (link, target) in [("link.exr", "sky.exr"), ("here", "."), ("alias.png", "map.png")] {
        symlink(target, folder.path(link)).unwrap();
    }
    fs::hard_link(folder.path("sky.exr"), folder.path("hard.exr")).unwrap();
    for (input, output) in
        [("link", "sky"), ("sky", "link"), ("link", "link"), ("sky", "here/sky"), ("sky", "hard")]
    {
        assert_refused(
            &folder,
            &format!("render --environment {input}.exr -o {output}.exr"),
            &["environment"],
        );
    }
    assert_refused(&folder, "render m.glb -o here/map.png", &["part of the model"]);
    assert!(folder.run("render -o a.png --normals here/a.png").exits(2).stderr.contains("both"));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_batch_replaces_neither_its_list_nor_what_another_model_reads() {
    let folder = Folder::new();
    write_picture(&folder, "in/a.glb.png");
    folder.write_cube("in/a.glb", |_| {});
    write_textured(&folder, "in/b.glb", "a.glb.png");
    let texture = folder.bytes("in/a.glb.png");
    for models in ["in", "in/b.glb in/a.glb", "in --shard 0/2", "in --confine ."] {
        let ended = folder.run(&format!("render {models} -o . --size 8x8")).exits(1);
        assert!(ended.stderr.contains("a.glb.png is part of the model"), "{ended:?}");
        assert!(folder.bytes("in/a.glb.png") == texture && folder.path("in/b.glb.png").exists());
    }

    fs::write(folder.path("in/b.glb.png"), "in/b.glb").unwrap();
    let list = fs::File::open(folder.path("in/b.glb.png")).unwrap();
    let ended = folder.command("render - -o .").stdin(list).output().unwrap();
    assert!(String::from_utf8_lossy(&ended.stderr).contains("the list"), "{ended:?}");
    assert_eq!(folder.bytes("in/b.glb.png"), b"in/b.glb");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_still_that_cannot_write_one_of_its_files_replaces_none() {
    let folder = Folder::new();
    folder.run("render -o a.png --size 8x8 --depth --ids").exits(0);
    fs::create_dir(folder.path("a.normals.png")).unwrap();
    assert_refused(
        &folder,
        "render -o a.png --size 9x9 --depth --ids --normals",
        &["a.normals.png"],
    );
}
