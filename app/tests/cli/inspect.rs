//! `fire inspect`, and the flags that every command loads a model with.

use crate::support::Folder;
use serde_json::json;

/// Proves that the command needs no device.
const NO_DRIVER: &[(&str, &str)] = &[("VK_DRIVER_FILES", "none"), ("VK_ICD_FILENAMES", "none")];

#[test]
fn json_counts_every_copy_and_bounds_them_all() {
    let folder = Folder::new();
    folder.write_nine_cubes("nine.GLB");
    let report = folder.run_with("inspect nine.GLB --json", NO_DRIVER).json();
    assert_eq!(report["bounds"], json!([[-1.0, -1.0, -1.0], [7.0, 7.0, 1.0]]));
    assert_eq!(
        (&report["triangles"], &report["meshes"][0]["triangles"]),
        (&json!(108), &json!(12))
    );
    assert_eq!(report["nodes"][8], json!({"name": null, "in_scene": true, "parent": null}));
    assert_eq!(report["materials"][0]["textures"], json!([{"slot": "base_color", "texture": 0}]));
    assert_eq!(
        report["clips"],
        json!([{"name": "Turn", "duration": fire_assets::CUBE_TURN_SECONDS}])
    );
    assert_eq!(report["warnings"], json!([]));
}

#[test]
fn bounds_follow_the_chosen_clip_and_time() {
    let eighth = fire_assets::CUBE_TURN_SECONDS / 8.0;
    let report =
        Folder::new().run(&format!("inspect --json --animation Turn --time {eighth}")).json();
    assert!((report["bounds"][1][0].as_f64().unwrap() - 2f64.sqrt()).abs() < 1e-5, "{report}");
}

#[test]
fn a_files_text_stays_text_in_json_and_on_the_terminal() {
    let (folder, name) = (Folder::new(), "a\u{1b}[2J\n\"b\"");
    folder.write_cube("a.glb", |document| {
        document["nodes"][0]["name"] = name.into();
        document["nodes"][0]["extras"] = json!({"id": [name]});
    });
    let node = &folder.run("inspect a.glb --json").json()["nodes"][0];
    assert_eq!([&node["name"], &node["extras"]["id"][0]], [name; 2]);
    assert!(folder.run("inspect a.glb").output().contains(r#"a\u{1b}[2J\n"b""#));
}

#[test]
fn warnings_are_printed_and_listed_and_strict_makes_them_errors() {
    let folder = Folder::new();
    folder.write_cube("a.glb", |document| document["images"][0] = json!({"uri": "gone.png"}));
    let ended = folder.run("inspect a.glb --json");
    assert!(ended.stderr.starts_with("warning: a.glb: /images/0: "), "{ended:?}");
    assert_eq!(ended.json()["warnings"][0]["kind"], "missing_image");
    folder.run("inspect a.glb --strict").fails_naming(&["a.glb", "/images/0", "gone.png"]);
}

#[test]
fn each_limit_and_confinement_has_a_flag() {
    let folder = Folder::new();
    folder.write_nine_cubes("a.glb");
    for limit in ["file bytes", "JSON bytes", "decoded bytes", "image size", "elements", "items"] {
        let flag = limit.to_lowercase().replace(' ', "-");
        folder.run(&format!("inspect a.glb --max-{flag} 8")).fails_naming(&["a.glb", limit]);
    }
    std::fs::create_dir(folder.path("other")).unwrap();
    folder.run("inspect a.glb --confine .").exits(0);
    folder.run("inspect a.glb --confine other").fails_naming(&["a.glb", "confined"]);
}

#[cfg(target_os = "linux")]
#[test]
fn small_files_that_claim_gigabytes_are_refused_under_a_memory_cap() {
    let folder = Folder::new();
    for (vertices, cause) in [(4_000_000_000u32, "limit"), (200_000_000, "memory")] {
        let document = json!({"asset": {"version": "2.0"},
            "accessors": [{"componentType": 5126, "type": "VEC3", "count": vertices}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]});
        std::fs::write(folder.path("a.gltf"), document.to_string()).unwrap();
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            r#"ulimit -v 1048576 && exec "$0" inspect "$1""#,
            env!("CARGO_BIN_EXE_fire"),
        ]);
        let output = shell.arg(folder.path("a.gltf")).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && message.contains(cause), "{message}");
    }
}
