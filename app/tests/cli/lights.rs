//! The flags for shadows, the ground, bloom and ambient occlusion.

use crate::support::Folder;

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
