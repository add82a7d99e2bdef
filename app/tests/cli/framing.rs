//! Where the model and its shadow come to lie in the picture, near the origin and far from it.

use crate::support::Folder;
use fire_core::glam::{DVec3, UVec2};
use image::RgbaImage;
use serde_json::{Value, json};

const CLEAR: &str = "--size 96x72 --background transparent";

/// The empty pixels left of and above what shows, and those right of and below it.
fn margins(picture: &RgbaImage) -> (UVec2, UVec2) {
    let shown = picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 2);
    let (min, max) = shown.fold((UVec2::MAX, UVec2::ZERO), |(min, max), (x, y, _)| {
        (min.min(UVec2::new(x, y)), max.max(UVec2::new(x, y)))
    });
    (min, UVec2::from(picture.dimensions()) - 1 - max)
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_still_is_tight_and_centred_and_every_frame_of_a_sequence_is_inside() {
    let folder = Folder::new();
    folder.write_cube("rod.glb", |cube| {
        cube["nodes"] = json!([
            {"mesh": 0, "scale": [0.2, 0.3, 4], "rotation": [0.3, 0.3, 0.1, 0.9]},
            {"mesh": 0, "scale": [0, 0, 0], "translation": [0, -100, 0]},
        ]);
        cube["scenes"][0]["nodes"] = json!([0, 1]);
    });
    folder.run(&format!("render rod.glb -o still.png {CLEAR}")).exits(0);
    let (before, after) = margins(&folder.picture("still.png"));
    let is_centred = before.x.abs_diff(after.x) <= 1 && before.y.abs_diff(after.y) <= 1;
    assert!(is_centred && (3..=7).contains(&before.min_element()), "{before}, {after}");

    for (name, flags) in [("turn", "--turntable 8"), ("clip", "--fps 1")] {
        std::fs::create_dir(folder.path(name)).unwrap();
        folder.run(&format!("render rod.glb -o {name}/f.png {CLEAR} {flags}")).exits(0);
        let all = (0..8).map(|frame| margins(&folder.picture(&format!("{name}/f_{frame:04}.png"))));
        let least = all.map(|(before, after)| before.min(after).min_element()).min().unwrap();
        assert!((3..=7).contains(&least), "{name}: {least}");
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_grounds_shadow_ends_inside_and_looks_on_a_page_as_over_white() {
    let folder = Folder::new();
    folder.write_cube("tower.glb", |cube| cube["nodes"][0]["scale"] = json!([1, 3, 1]));
    folder.write_cube("slab.glb", |cube| cube["nodes"][0]["scale"] = json!([3, 0.4, 3]));
    for model in ["tower.glb", "slab.glb", "slab.glb --tonemap neutral", "slab.glb --tonemap aces"]
    {
        let [clear, white] = ["transparent", "ffffff"].map(|background| {
            folder
                .run(&format!(
                    "render {model} -o out.png --size 128x96 --ground --background {background}"
                ))
                .exits(0);
            folder.picture("out.png")
        });
        let (before, after) = margins(&clear);
        assert!(before.min(after).min_element() > 0, "{model}: {before}, {after}");
        let pairs = clear.pixels().zip(white.pixels());
        let shadow =
            pairs.filter(|(clear, _)| clear.0[..3] == [0; 3] && (10..250).contains(&clear[3]));
        let errors: Vec<_> =
            shadow.map(|(clear, white)| (255 - clear[3]).abs_diff(white[0])).collect();
        assert!(
            errors.len() > 100 && errors.iter().all(|&error| error <= 8),
            "{model}: {errors:?}"
        );
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_far_model_is_drawn_as_a_near_one_and_its_cameras_are_in_the_files_coordinates() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("set")).unwrap();
    let [near, far] = [DVec3::ZERO, DVec3::new(431_000.37, 52.1, -5_411_000.81)].map(|at| {
        folder.write_cube("m.glb", |cube| cube["nodes"][0]["translation"] = json!(at.to_array()));
        let eye = at + DVec3::new(2.1, 3.2, 4.3);
        let point = |DVec3 { x, y, z }| format!("{x},{y},{z}");
        let flags = format!("--turntable 2 --eye {} --target {}", point(eye), point(at));
        folder.run(&format!("render m.glb -o set/f.png {CLEAR} --ground {flags}")).exits(0);
        let cameras: Value = serde_json::from_slice(&folder.bytes("set/transforms.json")).unwrap();
        let matrix = &cameras["frames"][0]["transform_matrix"];
        let recorded = DVec3::from([0, 1, 2].map(|row| matrix[row][3].as_f64().unwrap()));
        assert!(recorded.abs_diff_eq(eye, 1e-5), "{recorded}");
        let bounds = folder.run("inspect m.glb --json").json()["bounds"].clone();
        let [min, max] = serde_json::from_value::<[[f64; 3]; 2]>(bounds).unwrap().map(DVec3::from);
        assert!(min.midpoint(max).abs_diff_eq(at, 1e-5), "{min} to {max}");
        folder.picture("set/f_0001.png")
    });
    let differing = near.iter().zip(far.iter()).filter(|(a, b)| a.abs_diff(**b) > 2).count();
    assert!(differing < 20, "{differing}");
}
