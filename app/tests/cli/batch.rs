//! `fire render` with many models and `-o DIR`.

use crate::support::{Ended, Folder, Process, files_under};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

const MODELS: [&str; 4] = ["in/a/scene.glb", "in/a/scene.gltf", "in/b/scene.glb", "in/ü x.GLB"];

/// Models that look unlike each other, under names that are easily mixed up.
fn models() -> Folder {
    let folder = Folder::new();
    for (index, name) in MODELS.into_iter().enumerate() {
        fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
        folder.write_cube(name, |cube| {
            cube["nodes"][0]["scale"] = json!([1, 1 + index, 1]);
            cube["materials"][0]["alphaMode"] = json!(["OPAQUE", "BLEND", "MASK", "OPAQUE"][index]);
        });
    }
    folder
}

/// The line of JSON for each input.
fn lines(ended: &Ended) -> BTreeMap<String, Value> {
    let lines = ended.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.map(|line| (line["input"].as_str().unwrap().replace('\\', "/"), line)).collect()
}

fn statuses(ended: &Ended) -> Vec<Value> {
    lines(ended).into_values().map(|mut line| line["status"].take()).collect()
}

#[test]
#[ignore = "needs a Vulkan device"]
fn every_file_has_the_same_name_and_bytes_however_the_list_is_split() {
    let folder = models();
    fs::write(folder.path("in/._scene.glb"), "left by macOS").unwrap();
    fs::write(folder.path("in/notes.txt"), "no model").unwrap();
    let flags = "--size 40x30 --ground --depth --normals n.png --ids";
    let ended = folder.run(&format!("render in -o whole --validation sync {flags}")).exits(0);
    assert!(lines(&ended).keys().eq(MODELS));
    let whole = files_under(&folder, "whole");
    let endings = ["depth.exr", "ids.json", "ids.png", "n.png", "png"];
    let names = MODELS.iter().flat_map(|model| endings.map(|ending| format!("{model}.{ending}")));
    assert_eq!(whole.keys().cloned().collect::<Vec<_>>(), names.collect::<Vec<_>>());
    assert_ne!(whole["in/a/scene.glb.png"], whole["in/b/scene.glb.png"]);
    assert_eq!(lines(&ended)[MODELS[0]]["outputs"].as_array().unwrap().len(), endings.len());

    folder.run(&format!("render in/b/../b/scene.glb -o split {flags}")).exits(0);
    let absolute = folder.path("in").canonicalize().unwrap().join("ü x.GLB");
    let list = format!("{}\n./in/a\n", absolute.display());
    folder.run_fed(&format!("render - -o split {flags}"), list.as_bytes()).exits(0);
    assert!(files_under(&folder, "split") == whole);

    folder.run("render in/a/scene.gltf -o alone.png --size 40x30 --ground").exits(0);
    assert!(folder.bytes("alone.png") == whole["in/a/scene.gltf.png"]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_list_may_be_saved_in_any_usual_way() {
    let folder = models();
    let text = "\u{feff}in/ü x.GLB \r\n\r\n\"in/b/scene.glb\"\r\n\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for list in [text.as_bytes(), &utf16, "in/ü x.GLB\0in/b/scene.glb\0".as_bytes()] {
        let ended = folder.run_fed("render -o out --size 8x8", list).exits(0);
        assert!(lines(&ended).keys().eq(&MODELS[2..]) && ended.stderr.is_empty(), "{ended:?}");
    }
    let latin1 = folder.run_fed("render -o out --size 8x8", b"in/\xfc x.GLB\n").exits(1);
    assert!(latin1.stderr.contains("not UTF-8"), "{latin1:?}");
    assert!(folder.run_fed("render - -o out", b"\r\n").exits(0).stderr.contains("empty"));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn bad_files_are_reported_and_the_rest_go_on_and_can_be_resumed() {
    let folder = models();
    fs::write(folder.path("in/a/bad.glb"), &fire_assets::CUBE_GLB[..100]).unwrap();
    fs::create_dir_all(folder.path("none")).unwrap();
    fs::create_dir_all(folder.path("out/b/scene.glb.webp")).unwrap();
    let command = "render gone.glb in none -o out --base in --format webp --size 8x8";
    let ended = folder.run(command).exits(1);
    assert_eq!(
        statuses(&ended),
        ["failed", "failed", "rendered", "rendered", "failed", "rendered", "failed"]
    );
    for name in ["gone.glb", "bad.glb", "scene.glb.webp", "none", "3 rendered, 0 skipped, 4 failed"]
    {
        assert!(ended.stderr.contains(name), "{name} is not in {ended:?}");
    }
    assert!(lines(&ended)["in/b/scene.glb"]["error"].as_str().unwrap().contains("cannot write"));
    let before = files_under(&folder, "out");
    assert!(before.keys().eq(["a/scene.glb.webp", "a/scene.gltf.webp", "ü x.GLB.webp"]));

    fs::remove_dir(folder.path("out/b/scene.glb.webp")).unwrap();
    fs::remove_file(folder.path("in/a/bad.glb")).unwrap();
    fs::write(folder.path("in/a/scene.glb"), "not even read").unwrap();
    fs::write(folder.path("out/a/scene.gltf.webp"), "").unwrap();
    let resume = "render in -o out --base in --format webp --size 8x8 --skip-existing";
    assert_eq!(
        statuses(&folder.run(resume).exits(0)),
        ["skipped", "rendered", "rendered", "skipped"]
    );
    assert_eq!(folder.bytes("out/a/scene.gltf.webp"), before["a/scene.gltf.webp"]);
    let with_more = folder.run(&format!("{resume} --depth")).exits(1);
    assert_eq!(statuses(&with_more), ["failed", "rendered", "rendered", "rendered"]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn each_sequence_gets_a_folder_of_its_own() {
    let folder = models();
    folder.run("render in/b -o . --turntable 2 --size 8x8 --ids").exits(0);
    let files = files_under(&folder, "in/b/scene.glb.frames");
    let names = [
        ".ids.png.record",
        ".png.record",
        "0000.ids.png",
        "0000.png",
        "0001.ids.png",
        "0001.png",
        "ids.json",
        "transforms.json",
    ];
    assert!(files.keys().eq(names), "{:?}", files.keys());
    let transforms: Value = serde_json::from_slice(&files["transforms.json"]).unwrap();
    assert_eq!(transforms["frames"][1]["file_path"], "0001.png");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a Vulkan device"]
fn memory_stays_flat_over_a_thousand_files() {
    let folder = models();
    // Enough more lines than are read to fill the pipe, so that the process is still there.
    fs::write(folder.path("list"), (MODELS.join("\n") + "\n").repeat(1000)).unwrap();
    let mut command = folder.command("render -o out --size 8x8 --shadows off --ids");
    command.stdin(fs::File::open(folder.path("list")).unwrap()).stdout(Stdio::piped());
    let mut process = Process(command.spawn().unwrap());
    let mut lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
    let mut peak_kib_after = |files: usize| {
        assert_eq!(
            lines
                .by_ref()
                .take(files)
                .filter(|line| line.as_ref().unwrap().contains("rendered"))
                .count(),
            files
        );
        let status = fs::read_to_string(format!("/proc/{}/status", process.0.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        peak.trim_end_matches("kB").trim().parse::<u64>().unwrap()
    };
    let (early, late) = (peak_kib_after(200), peak_kib_after(800));
    // Each model's texture alone is several hundred KiB.
    assert!(late < early + 16 * 1024, "from {early} KiB to {late} KiB");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn neither_a_models_own_file_nor_another_sequences_cameras_are_replaced() {
    let folder = Folder::new();
    folder.run("render -o a.png --size 8x8 --turntable 2").exits(0);
    let before = ["a_0000.png", "transforms.json"].map(|name| folder.bytes(name));
    folder.write_cube("m.glb", |cube| cube["images"][0] = json!({"uri": "a_0000.png"}));
    folder.run("render m.glb -o ./a_0000.png").fails_naming(&["a_0000.png", "part of the model"]);
    folder
        .run("render m.glb -o m.png --turntable 2")
        .fails_naming(&["transforms.json", "a_0000.png"]);
    assert!(["a_0000.png", "transforms.json"].map(|name| folder.bytes(name)) == before);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_json_has_every_warning_as_inspect_gives_it_and_the_terminal_the_first() {
    let folder = Folder::new();
    let unknown: Vec<_> = (0..30).map(|index| format!("EXT_unknown_{index}")).collect();
    folder.write_cube("a.glb", |cube| cube["extensionsUsed"] = json!(unknown));
    let ended = folder.run("render a.glb -o a.png --size 8x8 --json").exits(0);
    let warnings = &lines(&ended)["a.glb"]["warnings"];
    assert_eq!(warnings.as_array().unwrap().len(), 30);
    assert_eq!(*warnings, folder.run("inspect a.glb --json").json()["warnings"]);
    assert_eq!(ended.stderr.lines().count(), 21, "{ended:?}");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn shards_draw_each_model_once_however_each_machine_lists_them() {
    let folder = models();
    let lists = [MODELS.join("\n"), "in".into(), "in/b\nin/ü x.GLB\nin/a".into()];
    let mut drawn = Vec::new();
    for (shard, list) in lists.iter().enumerate() {
        let line = format!("render - -o out --size 8x8 --shard {shard}/3");
        let share = lines(&folder.run_fed(&line, list.as_bytes()).exits(0));
        assert!((1..=2).contains(&share.len()), "{share:?}");
        drawn.extend(share.into_keys());
    }
    drawn.sort();
    assert_eq!(drawn, MODELS);
    assert_eq!(folder.run("render in -o out --shard 8/9").output(), "");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a Vulkan device"]
fn names_that_are_not_utf8_are_drawn_and_reported_exactly() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let folder = Folder::new();
    let at = |name: &[u8]| folder.path("").join(OsStr::from_bytes(name));
    for name in [b"caf\xe9%.glb", b"caf\xe8%.glb"] {
        fs::write(at(name), fire_assets::CUBE_GLB).unwrap();
    }
    for (out, list) in
        [("a", &b"caf\xe9%.glb\0caf\xe8%.glb\0"[..]), ("b", b" caf\xe9%.glb\r\n\"caf\xe8%.glb\"")]
    {
        let ended = folder.run_fed(&format!("render - -o {out} --size 8x8"), list).exits(0);
        assert_eq!(ended.stderr, "");
        let line = ended.stdout.lines().find(|line| line.contains("%E9")).unwrap();
        let line: Value = serde_json::from_str(line).unwrap();
        assert_eq!(line["input"], "caf\u{fffd}%.glb");
        assert_eq!(line["input_percent_encoded"], "caf%E9%25.glb");
        assert_eq!(line["outputs_percent_encoded"], json!([format!("{out}/caf%E9%25.glb.png")]));
    }
    assert!(at(b"a/caf\xe9%.glb.png").exists() && at(b"b/caf\xe8%.glb.png").exists());

    let sequence =
        || folder.run_fed("render -o c --size 8x8 --turntable 2 --skip-existing", b"caf\xe9%.glb");
    assert_eq!(
        [sequence().json()["status"].take(), sequence().json()["status"].take()],
        ["rendered", "skipped"]
    );
    let failed = folder.run_fed("render -o c --camera 0", b"caf\xe9%.glb").exits(1);
    assert!(failed.stderr.contains(r"caf\xe9%.glb"), "{failed:?}");
    let unnameable =
        folder.command("render --turntable 2 -o").arg(at(b"\xe9.png")).output().unwrap();
    assert!(String::from_utf8(unnameable.stderr).unwrap().contains(r"cannot name \xe9_0000.png"));
}
