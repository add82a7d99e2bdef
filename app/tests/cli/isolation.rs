//! A model in a batch reaches no other's files, and takes no other down with it.

use crate::support::Folder;
use serde_json::json;
use std::fs;

#[test]
#[ignore = "needs a Vulkan device"]
fn a_model_cannot_show_its_neighbours_picture_unless_both_are_in_the_chosen_root() {
    let folder = Folder::new();
    for name in ["in/a", "in/b"] {
        fs::create_dir_all(folder.path(name)).unwrap();
    }
    image::RgbImage::new(2, 2).save(folder.path("in/b/scan.png")).unwrap();
    folder.write_cube("in/a/a.glb", |it| it["images"][0] = json!({"uri": "../b/scan.png"}));
    folder.write_cube("in/b/b.glb", |it| it["images"][0] = json!({"uri": "scan.png"}));

    folder.run("inspect in/a/a.glb").fails_naming(&["a.glb", "../b/scan.png", "--confine"]);
    let statuses = |flags: &str, code| {
        let line = format!("render in/a/a.glb in/b/b.glb -o out --size 16x16 --strict{flags}");
        let report = folder.run(&line).exits(code).stdout;
        report.lines().filter(|line| line.contains("rendered")).count()
    };
    assert_eq!(statuses("", 1), 1);
    assert_eq!(statuses(" --confine in", 0), 2);
    assert_eq!(statuses(" --confine in/a", 1), 0);
}
