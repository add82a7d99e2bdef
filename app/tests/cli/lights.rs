//! The flags for the light, shadows, the ground, bloom and ambient occlusion.

use crate::support::Folder;
use serde_json::{Value, json};

/// `corner.gltf`: a floor, and on its left a wall between it and the studio's sun.
fn write_corner(folder: &Folder) {
    let (back, front) = ([0.0_f32, 0.0, 0.0], [0.0, 0.0, 1.0]);
    let corners = [back, front, [1.0, 0.0, 0.0], front, back, [0.0, 1.0, 1.0]];
    let bytes: Vec<_> = corners.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
    std::fs::write(folder.path("corner.bin"), bytes).unwrap();
    let json = r#"{
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3",
            "min": [0, 0, 0], "max": [1, 1, 1]}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}],
        "buffers": [{"uri": "corner.bin", "byteLength": 72}]
    }"#;
    std::fs::write(folder.path("corner.gltf"), json).unwrap();
}

/// How many pixels `flags` make darker, and how many brighter, than `usual` alone.
fn changes(usual: &str, flags: &str) -> (usize, usize) {
    let folder = Folder::new();
    write_corner(&folder);
    let [before, after] = ["", flags].map(|flags| {
        let command = format!("render -o out.png --size 96x96 --validation sync {usual} {flags}");
        folder.run(&command).exits(0);
        folder.picture("out.png")
    });
    let pairs = || before.pixels().zip(after.pixels()).map(|(old, new)| (old[1], new[1]));
    (pairs().filter(|(old, new)| new < old).count(), pairs().filter(|(old, new)| new > old).count())
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_ground_only_darkens_and_only_with_shadows_on() {
    let (darker, brighter) = changes("--background ffffff", "--ground");
    assert!(darker > 300 && brighter == 0, "{darker}, {brighter}");
    assert_eq!(changes("--background ffffff --shadows off", "--ground"), (0, 0));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn bloom_only_brightens() {
    let (darker, brighter) = changes("--exposure 16 --tonemap none", "--bloom");
    assert!(darker == 0 && brighter > 300, "{darker}, {brighter}");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn shadows_and_occlusion_darken_a_corner() {
    let (darker, brighter) = changes("corner.gltf", "--shadows off");
    assert!(darker == 0 && brighter > 100, "{darker}, {brighter}");
    let (darker, brighter) = changes("corner.gltf", "--ambient-occlusion");
    assert!(darker > 100 && brighter == 0, "{darker}, {brighter}");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_black_environment_leaves_no_sun() {
    let folder = Folder::new();
    let night = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\0\0\0\0";
    std::fs::write(folder.path("night.hdr"), night).unwrap();
    folder
        .run("render -o out.png --size 32x32 --environment night.hdr --background 000000")
        .exits(0);
    assert!(folder.picture("out.png").pixels().all(|pixel| pixel.0 == [0, 0, 0, 255]));
}

/// `lamp.gltf`: the corner under a lamp of 100,000 candela, which its clip takes far away.
fn write_lamp(folder: &Folder) {
    write_corner(folder);
    let keys = [0.0_f32, 2.0, 1.0, 3.0, 1.0, 1.0, 300.0, 1.0];
    std::fs::write(folder.path("keys.bin"), keys.map(f32::to_le_bytes).as_flattened()).unwrap();
    let corner = std::fs::read(folder.path("corner.gltf")).unwrap();
    let mut model: Value = serde_json::from_slice(&corner).unwrap();
    let mut add = |list: &str, item| model[list].as_array_mut().unwrap().push(item);
    add("buffers", json!({"uri": "keys.bin", "byteLength": 32}));
    add("bufferViews", json!({"buffer": 1, "byteLength": 32}));
    add(
        "accessors",
        json!({"bufferView": 1, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [2]}),
    );
    add(
        "accessors",
        json!({"bufferView": 1, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"}),
    );
    add(
        "nodes",
        json!({"translation": [1, 3, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}}),
    );
    model["scenes"][0]["nodes"] = json!([0, 1]);
    model["extensionsUsed"] = json!(["KHR_lights_punctual"]);
    model["extensions"] =
        json!({"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 1e5}]}});
    model["animations"] = json!([{
        "samplers": [{"input": 1, "output": 2}],
        "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}]
    }]);
    std::fs::write(folder.path("lamp.gltf"), model.to_string()).unwrap();
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_exposure_suits_the_models_lights_and_stays_put_through_a_clip() {
    let folder = Folder::new();
    write_lamp(&folder);
    let render = "render lamp.gltf --size 32x32 --environment none --background 000000";
    for flags in
        ["-o a.png", "-o b.png --exposure 1", "-o c.png --animation 0 --time 1", "-o t.png --fps 1"]
    {
        folder.run(&format!("{render} {flags}")).exits(0);
    }
    let brightest = |name| folder.picture(name).pixels().map(|pixel| pixel[1]).max().unwrap();
    assert!((100..250).contains(&brightest("a.png")) && brightest("b.png") == 255);
    assert!(brightest("t_0001.png") < 10);
    assert!(folder.picture("t_0000.png") == folder.picture("a.png"));
    assert!(folder.picture("t_0001.png") == folder.picture("c.png"));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn no_environment_leaves_no_light_and_the_dramatic_studio_lights_the_top_more() {
    assert_eq!(changes("--background 000000 --environment none", "--exposure 1000"), (0, 0));
    let (darker, brighter) = changes("--msaa 1", "--environment dramatic");
    assert!(darker > 100 && brighter > 100, "{darker}, {brighter}");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_sequence_is_drawn_anew_for_another_built_in_environment_or_kind_of_exposure() {
    let folder = Folder::new();
    for flags in ["", "--environment none", "--environment dramatic", "", "--exposure 1"] {
        let line =
            format!("render -o t.png --size 8x8 --turntable 1 --skip-existing --json {flags}");
        assert_eq!(folder.run(&line).json()["status"], "rendered", "{flags}");
    }
}
