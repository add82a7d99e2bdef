//! Pictures for people: angles, sizes, variants and names, and pictures of any size.

use crate::cameras::PLAIN;
use crate::dataset::{read_depth, write_choices};
use crate::support::{Folder, NO_DRIVER, files_under};
use serde_json::json;

#[test]
#[ignore = "needs a Vulkan device"]
fn an_angle_and_a_margin_frame_what_is_not_hidden() {
    let folder = Folder::new();
    folder.write_cube("a.glb", |cube| {
        cube["nodes"] = json!([
            {"mesh": 0, "scale": [1, 2, 4]},
            {"name": "Stand.001", "children": [2]},
            {"mesh": 0, "translation": [0, 50, 0]},
        ]);
        cube["scenes"][0]["nodes"] = json!([0, 1]);
    });
    for (angle, columns, rows) in [
        ("--azimuth 90 --elevation 0", 4..36, 12..28),
        ("--azimuth 0 --elevation 90", 16..24, 4..36),
        ("--azimuth -90 --elevation 90 --orthographic", 4..36, 16..24),
    ] {
        let flags = format!("--size 40 --margin 10 --hide Stand* --background white {PLAIN}");
        folder.run(&format!("render a.glb -o new/folder/a.png {angle} {flags}")).exits(0);
        for (x, y, pixel) in folder.picture("new/folder/a.png").enumerate_pixels() {
            let is_model = columns.contains(&x) && rows.contains(&y);
            assert_eq!(pixel.0 != [255; 4], is_model, "{angle}: at {x}, {y}");
        }
    }
    let flags = format!("--size 8 --background white --hide Stand* --hide 0 {PLAIN}");
    folder.run(&format!("render a.glb -o none.png {flags}")).exits(0);
    assert!(folder.picture("none.png").pixels().all(|pixel| pixel.0 == [255; 4]));
    folder.run("render a.glb -o a.png --hide Stand").fails_naming(&["Stand", "--hide"]);
    let line = folder.run(&format!("render a.glb -o out --size 8 --hide Stand {PLAIN}")).json();
    assert_eq!(line["warnings"][0]["kind"], "no_such_node");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn each_size_and_variant_of_one_run_is_the_picture_of_a_run_of_its_own() {
    let folder = Folder::new();
    write_choices(&folder);
    let line = format!("render a.glb -o out --size 8,16x12 --all-variants --skip-existing {PLAIN}");
    let report = folder.run(&format!("{line} --name {{width}}/{{stem}}-{{variant}}.webp")).json();
    let names = ["16/a-Night.webp", "16/a-default.webp", "8/a-Night.webp", "8/a-default.webp"];
    assert!(files_under(&folder, "out").keys().eq(names));
    assert_eq!(report["outputs"].as_array().unwrap().len(), 4);
    assert_eq!([0; 2].map(|_| folder.run(&line).json()["status"].take()), ["rendered", "skipped"]);

    folder.run(&format!("render a.glb -o a.png --size 8,16x12 {PLAIN}")).exits(0);
    folder.run(&format!("render a.glb -o b.png --size 16x12 --variant Night {PLAIN}")).exits(0);
    assert!(folder.bytes("a.8x8.png") == folder.bytes("out/a.glb.default.8x8.png"));
    assert!(folder.picture("a.16x12.png") == folder.picture("out/16/a-default.webp"));
    assert!(folder.picture("b.png") == folder.picture("out/16/a-Night.webp"));
    assert!(folder.picture("b.png") != folder.picture("a.16x12.png"));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_orthographic_view_from_an_eye_shows_what_the_field_of_view_spans_at_the_target() {
    let folder = Folder::new();
    let flags = "--size 16 --eye 0,0,0.5 --target 0,0,-3.5 --fov 90 --orthographic --depth";
    folder.run(&format!("render -o a.png {flags} {PLAIN}")).exits(0);
    assert_eq!(read_depth(&folder, "a.depth.exr").iter().filter(|&&it| it > 0.0).count(), 4 * 4);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_shadow_on_the_ground_runs_across_tiles() {
    let folder = Folder::new();
    // Only the supersampled picture is too wide for the device. Both pass the cube's foot.
    for (name, factor) in [("whole", 1), ("tiled", 3)] {
        let camera = "--eye 0,5,3 --target 0,-1,-0.9 --orthographic=0.02 --size 12000x24";
        let look = format!("--ground --background white --msaa 1 --supersample {factor}");
        folder.run(&format!("render -o {name}.png {camera} {look}")).exits(0);
    }
    let [whole, tiled] = ["whole.png", "tiled.png"].map(|name| folder.picture(name));
    // The cube itself spans the middle 2,400.
    let ground = || (0..4700).chain(7300..12_000).step_by(20);
    let green = |picture: &image::RgbaImage, x| picture.get_pixel(x, 12)[1];
    assert!(ground().filter(|&x| green(&whole, x) < 245).count() > 20, "there is no shadow");
    assert!(ground().all(|x| green(&whole, x).abs_diff(green(&tiled, x)) < 12));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_picture_that_cannot_be_tiled_is_put_together_from_its_samples() {
    let folder = Folder::new();
    // Nothing is bright enough to glow. The second picture is just too large to be drawn at once.
    for (name, size) in [("small", "1024x128"), ("large", "8200x1025")] {
        let look = "--msaa 2 --bloom --environment none --background white --shadows off";
        folder
            .run(&format!("render -o {name}.jpg --size {size} --quality 100 --mask {look}"))
            .exits(0);
    }
    let [small, large] = ["small", "large"].map(|name| {
        let [picture, mask] =
            ["jpg", "mask.png"].map(|end| folder.picture(&format!("{name}.{end}")));
        let share = |it: &image::RgbaImage| {
            it.pixels().map(|it| f64::from(it[0]) / 255.0).sum::<f64>() / it.pixels().len() as f64
        };
        [1.0 - share(&picture), share(&mask)]
    });
    assert!(small[1] > 0.03, "{small:?}");
    assert!((0..2).all(|at| (large[at] / small[at] - 1.0).abs() < 0.03), "{large:?} {small:?}");
}

#[test]
fn names_that_collide_are_refused_before_anything_is_drawn() {
    let folder = Folder::new();
    for (flags, words) in [
        ("x/a.glb y/A.gltf --name {stem}", ["a.glb", "A.gltf"]),
        ("x/a.glb y/a.glb --name {stem} --shard 0/2", ["--name", "both"]),
        ("a.glb --size 8x8,8x9 --name {stem}{width}", ["8x8", "8x9"]),
        ("a.glb a.mask.glb --mask --name {stem}", ["a.mask.png", "both"]),
    ] {
        folder.run_with(&format!("render -o out {flags}"), NO_DRIVER).fails_naming(&words);
    }
    assert!(!folder.path("out").exists());
}

#[test]
#[ignore = "needs a Vulkan device"]
fn supersampling_averages_the_colours_alone_and_a_lossy_picture_keeps_its_alpha() {
    let folder = Folder::new();
    for flags in [
        "a.png --size 96",
        "b.png --size 32",
        "c.png --size 32 --supersample 3",
        "d.webp --size 96 --lossy",
        "e.webp --size 96",
    ] {
        folder.run(&format!("render -o {flags} --depth --background transparent {PLAIN}")).exits(0);
    }
    let [large, small, lossy] = ["a.png", "c.png", "d.webp"].map(|name| folder.picture(name));
    for (x, y, pixel) in small.enumerate_pixels() {
        let samples = (0..9).map(|at| large.get_pixel(3 * x + at % 3, 3 * y + at / 3));
        let covered: Vec<_> = samples.filter(|sample| sample[3] > 0).map(|it| it[1]).collect();
        assert_eq!(pixel[3], (covered.len() as f32 * 255.0 / 9.0).round() as u8);
        let range = *covered.iter().min().unwrap_or(&0)..=*covered.iter().max().unwrap_or(&0);
        assert!(range.contains(&pixel[1]), "{pixel:?} is not among {covered:?}");
    }
    assert!(folder.bytes("b.depth.exr") == folder.bytes("c.depth.exr"));

    assert!(folder.bytes("d.webp").len() < folder.bytes("e.webp").len());
    assert!(large.pixels().zip(lossy.pixels()).all(|(a, b)| a[3] == b[3]));
    let seen = large.pixels().zip(lossy.pixels()).filter(|(exact, _)| exact[3] > 0);
    let errors: Vec<_> = seen.map(|(a, b)| usize::from(a[1].abs_diff(b[1]))).collect();
    assert!(errors.iter().sum::<usize>() < 4 * errors.len());
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_picture_wider_than_any_device_draws_has_the_pixels_and_shadows_of_one_that_is_not() {
    let folder = Folder::new();
    // A wall across several tiles, in the shadow of a post.
    folder.write_cube("a.glb", |cube| {
        // Anisotropic filtering of the post's squeezed texture would magnify any rounding.
        let mut plain = cube["meshes"][0].clone();
        plain["primitives"][0].as_object_mut().unwrap().remove("material");
        cube["meshes"].as_array_mut().unwrap().push(plain);
        cube["nodes"] = json!([
            {"mesh": 0, "scale": [3, 3, 0.1]},
            {"mesh": 1, "scale": [0.2, 3, 0.2], "translation": [0.5, 0, 1.5]},
        ]);
        cube["scenes"][0]["nodes"] = json!([0, 1]);
    });
    for lens in ["--fov 0.05", "--orthographic=0.008"] {
        for (name, width) in [("whole", 8000), ("tiled", 34_000)] {
            let flags = format!("--size {width}x6 --eye 0,0.3,9 --target 0,0.3,0 {lens} --msaa 1");
            folder.run(&format!("render a.glb -o {name}.png {flags} --depth")).exits(0);
        }
        let [whole, tiled] = ["whole.png", "tiled.png"].map(|name| folder.picture(name));
        let depths =
            ["whole", "tiled"].map(|name| read_depth(&folder, &format!("{name}.depth.exr")));
        let differs = |&(x, y, pixel): &(u32, u32, &image::Rgba<u8>)| {
            let depth = depths[1][(y * 34_000 + x + 13_000) as usize];
            (depths[0][(y * 8000 + x) as usize] - depth).abs() > 1e-3
                || tiled
                    .get_pixel(x + 13_000, y)
                    .0
                    .iter()
                    .zip(pixel.0)
                    .any(|(a, b)| a.abs_diff(b) > 1)
        };
        assert!(depths[0].iter().filter(|&&depth| depth > 0.0).count() > 6 * 4000);
        let count = whole.enumerate_pixels().filter(differs).count();
        assert!(count < 10, "{lens}: {count} pixels differ");
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_variant_never_gives_a_file_the_name_of_a_device_or_of_another_folder() {
    let folder = Folder::new();
    folder.write_cube("a.glb", |cube| {
        let variants = ["NUL", "com1", "../up", "Default"].map(|name| json!({"name": name}));
        cube["extensionsUsed"] = json!(["KHR_materials_variants"]);
        cube["extensions"] = json!({"KHR_materials_variants": {"variants": variants}});
    });
    folder.run("render a.glb -o out --size 8 --all-variants --name {variant}").exits(0);
    let names = ["Default-3.png", "NUL_.png", "___up.png", "com1_.png", "default.png"];
    assert_eq!(files_under(&folder, "out").into_keys().collect::<Vec<_>>(), names);
}
