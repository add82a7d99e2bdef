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

#[cfg(target_os = "linux")]
mod memory {
    use super::*;
    use std::process::Command;

    /// The exit code, and for each model its status and any error, under the shell's `ulimit`.
    fn render_within(folder: &Folder, limit: &str, models: &str) -> (Option<i32>, Vec<String>) {
        let script = format!("ulimit {limit} && exec \"$0\" render {models} -o out --size 16x16");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_fire")]).current_dir(folder.path(""));
        // Threads and their arenas count against these limits, so they must not follow the cores.
        shell.envs([("LP_NUM_THREADS", "2"), ("MALLOC_ARENA_MAX", "2")]);
        let output = shell.output().unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        let mut lines: Vec<_> = report.lines().map(String::from).collect();
        lines.sort_by_key(|line| models.split(' ').position(|model| line.contains(model)));
        (output.status.code(), lines)
    }

    fn write_textured(folder: &Folder, name: &str, side: u32) {
        let image = format!("{side}.png");
        image::GrayImage::new(side, side).save(folder.path(&image)).unwrap();
        folder.write_cube(name, |it| it["images"][0] = json!({"uri": image}));
    }

    #[test]
    #[ignore = "needs a Vulkan device"]
    fn a_batch_goes_on_after_models_that_are_too_large_for_a_limit() {
        let folder = Folder::new();
        folder.write_cube("first.glb", |_| {});
        folder.write_cube("last.glb", |_| {});
        folder.write_cube("instances.glb", |it| {
            let accessors = it["accessors"].as_array_mut().unwrap();
            accessors.push(json!({"componentType": 5126, "count": 8_000_000, "type": "VEC3"}));
            let attributes = json!({"TRANSLATION": accessors.len() - 1});
            it["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = attributes;
        });
        for (limit, named) in [("-d 2000000", "ulimit -d"), ("-v 4000000", "ulimit -v")] {
            let (code, lines) = render_within(&folder, limit, "first.glb instances.glb last.glb");
            assert_eq!((code, lines.len()), (Some(1), 3), "{lines:?}");
            assert!(
                lines[1].contains("not enough memory") && lines[1].contains(named),
                "{lines:?}"
            );
            assert!(lines[0].contains("rendered") && lines[2].contains("rendered"), "{lines:?}");
        }
    }

    #[test]
    #[ignore = "needs a Vulkan device"]
    fn models_that_each_need_more_than_their_share_are_all_drawn() {
        let folder = Folder::new();
        write_textured(&folder, "a.glb", 6000);
        for name in ["b.glb", "c.glb"] {
            fs::copy(folder.path("a.glb"), folder.path(name)).unwrap();
        }
        let (code, lines) = render_within(&folder, "-d 1300000", "a.glb b.glb c.glb");
        assert_eq!((code, lines.len()), (Some(0), 3), "{lines:?}");
    }
}
