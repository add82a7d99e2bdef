//! `--layout`: what training tools need of a dataset, and what is never replaced.

use crate::cameras::{PLAIN, assert_on_cube, read_npy, surface};
use crate::dataset::{number, read_depth, read_json, to_world};
use crate::support::{Folder, NO_DRIVER, files_under};
use fire_core::glam::{DQuat, DVec3, Mat4, Vec3};
use serde_json::json;
use std::fs;

const MIDDLE: Vec3 = Vec3::new(30.0, -2.0, 3.0);
const COLOR: [u8; 3] = [188, 137, 99];

fn with_model() -> Folder {
    let folder = Folder::new();
    folder.write_cube("a.glb", |cube| {
        let color = json!({"baseColorFactor": [0.5, 0.25, 0.125, 1]});
        let unlit = json!({"KHR_materials_unlit": {}});
        cube["materials"][0] = json!({"pbrMetallicRoughness": color, "extensions": unlit});
        cube["nodes"][0]["translation"] = json!(MIDDLE.to_array());
    });
    folder
}

/// Reads a COLMAP table from its front.
struct Table<'a>(&'a [u8]);

impl Table<'_> {
    fn bytes<const N: usize>(&mut self) -> [u8; N] {
        self.0.split_off(..N).unwrap().try_into().unwrap()
    }

    fn u32(&mut self) -> usize {
        u32::from_le_bytes(self.bytes()) as usize
    }

    fn u64(&mut self) -> usize {
        u64::from_le_bytes(self.bytes()) as usize
    }

    fn f64s<const N: usize>(&mut self) -> [f64; N] {
        std::array::from_fn(|_| f64::from_le_bytes(self.bytes()))
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_colmap_model_has_coloured_points_on_the_surface_where_its_images_see_them() {
    let folder = with_model();
    let flags = format!("--layout colmap --points 500 --depth {PLAIN}");
    let line = format!("render a.glb -o set --views 6 --size 40x30 {flags}");
    folder.run(&line).exits(0);
    let files = files_under(&folder, "set");
    let [mut cameras, mut images, mut points] =
        ["cameras", "images", "points3D"].map(|it| Table(&files[&format!("sparse/0/{it}.bin")]));
    let head = [cameras.u64(), cameras.u32(), cameras.u32(), cameras.u64(), cameras.u64()];
    assert_eq!(head, [1, 1, 1, 40, 30]);
    let [fx, fy, cx, cy] = cameras.f64s();
    assert_eq!(images.u64(), 6);
    let image = |index: usize| {
        let (id, [w, x, y, z], shift) = (images.u32(), images.f64s(), images.f64s());
        assert_eq!([id, images.u32()], [index + 1, 1]);
        assert_eq!(images.bytes::<9>(), format!("000{index}.png\0").as_bytes());
        let sightings: Vec<_> = (0..images.u64()).map(|_| (images.f64s(), images.u64())).collect();
        (DQuat::from_xyzw(x, y, z, w), DVec3::from(shift), sightings)
    };
    let images: Vec<_> = (0..6).map(image).collect();
    assert_eq!(points.u64(), 500);
    for _ in 0..500 {
        let (id, position, color) = (points.u64(), DVec3::from(points.f64s()), points.bytes::<3>());
        assert_on_cube(position.as_vec3() - MIDDLE);
        assert!(color.iter().zip(COLOR).all(|(a, b)| a.abs_diff(b) <= 1), "{color:?}");
        let (_error, length) = (points.f64s::<1>(), points.u64());
        assert!(length > 0);
        for _ in 0..length {
            let (turn, shift, sightings) = &images[points.u32() - 1];
            let (([x, y], seen), local) = (sightings[points.u32()], *turn * position + *shift);
            assert_eq!(seen, id);
            assert!(
                (fx * local.x / local.z + cx - x).hypot(fy * local.y / local.z + cy - y) < 0.01
            );
        }
    }
    assert!(points.0.is_empty());

    // nerfstudio takes any depth for millimetres.
    let top = read_json(&folder, "set/transforms.json");
    let depths = read_npy(&folder, "set/depth/0000.npy", "(30, 40)");
    let depths: Vec<_> = depths.iter().map(|depth| depth / 1000.0).collect();
    surface(&top, &top["frames"][0], &depths).iter().for_each(|it| assert_on_cube(it.1 - MIDDLE));
    assert!(files.contains_key(top["ply_file_path"].as_str().unwrap()));

    folder.run(&format!("render a.glb -o again --cameras set/sparse/0 {flags}")).exits(0);
    let again = read_json(&folder, "again/transforms.json");
    assert!(to_world(&again["frames"][5]).abs_diff_eq(to_world(&top["frames"][5]), 1e-5));
    assert!(folder.bytes("again/images/0005.png") == files["images/0005.png"]);

    let resume = || folder.run(&format!("{line} --skip-existing --json")).json()["status"].take();
    for lost in ["images/0003.png", "sparse/0/points3D.bin"] {
        fs::remove_file(folder.path(&format!("set/{lost}"))).unwrap();
        assert_eq!([resume(), resume()], ["rendered", "skipped"]);
        assert!(files_under(&folder, "set") == files, "{lost}");
    }
    fs::write(folder.path("set/sparse/0/images.bin"), "refined").unwrap();
    folder.run(&line).fails_naming(&["images.bin", "not replaced"]);
    folder.run(&line.replace("colmap", "nerf")).fails_naming(&["colmap", "folder of its own"]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn nerf_splits_lie_in_the_volume_and_span_the_times_that_their_readers_assume() {
    let folder = with_model();
    let flags = format!("--layout nerf --depth {PLAIN}");
    // Whole quarter turns leave the cube as it is.
    let fps = 4.0 / fire_assets::CUBE_TURN_SECONDS;
    for (views, held_out) in [(9, [3, 4]), (6, [2, 2])] {
        let placing = format!("--views {views} --held-out {},{}", held_out[0], held_out[1]);
        folder
            .run(&format!("render a.glb -o set {placing} --fps {fps} --size 24 {flags}"))
            .exits(0);
    }
    let mut eyes = Vec::<Vec3>::new();
    for (split, count) in [("train", 6), ("val", 2), ("test", 2)] {
        let top = read_json(&folder, &format!("set/transforms_{split}.json"));
        let frames = top["frames"].as_array().unwrap();
        assert_eq!(
            [frames.len(), files_under(&folder, &format!("set/{split}")).len() / 2],
            [count; 2]
        );
        assert_eq!([&frames[0]["time"], &frames[count - 1]["time"]], [0.0, 1.0]);
        let rows = serde_json::from_value(top["model_to_world"].clone()).unwrap();
        let to_model = Mat4::from_cols_array_2d(&rows).transpose().inverse();
        assert!(to_model.z_axis.truncate().normalize().abs_diff_eq(Vec3::Y, 1e-6), "z is up");
        for (index, frame) in frames.iter().enumerate() {
            assert_eq!(frame["file_path"], format!("./{split}/r_{index}"));
            assert_eq!(folder.picture(&format!("set/{split}/r_{index}.png")).get_pixel(0, 0)[3], 0);
            let eye = to_world(frame).w_axis.truncate();
            assert!(
                (eye.length() - 4.0).abs() < 1e-3 && eyes.iter().all(|it| it.distance(eye) > 0.1)
            );
            eyes.push(eye);
            let depths = read_depth(&folder, &format!("set/{split}/r_{index}.depth.exr"));
            for (at, point) in surface(&top, frame, &depths) {
                assert!((2.0..6.0).contains(&depths[at]) && point.abs().max_element() < 1.3);
                if number(&frame["seconds"]) == 0.0 {
                    assert_on_cube(to_model.transform_point3(point) - MIDDLE);
                }
            }
        }
    }
    folder.run(&format!("render a.glb -o again --cameras set {flags}")).exits(0);
    assert!(files_under(&folder, "set") == files_under(&folder, "again"));

    // No test view may end up in training.
    fs::remove_file(folder.path("set/transforms_val.json")).unwrap();
    folder.run(&format!("render a.glb -o dealt --cameras set {flags}")).exits(0);
    assert!(folder.bytes("set/test/r_0.png") == folder.bytes("dealt/test/r_0.png"));
    assert!(folder.bytes("set/train/r_1.png") == folder.bytes("dealt/val/r_0.png"));
}

#[test]
fn a_layout_replaces_no_file_of_another_tool_and_takes_no_camera_that_its_readers_would_misread() {
    for (layout, theirs) in [
        ("colmap", "images/0001.png"),
        ("colmap", "sparse/0/cameras.bin"),
        ("colmap", "sparse/0/cameras.txt"),
        ("nerf", "test/r_0.png"),
        ("nerf", "transforms_train.json"),
        ("nerfstudio", "transforms.json"),
    ] {
        let folder = with_model();
        let path = folder.path(&format!("set/{theirs}"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "theirs").unwrap();
        let line = format!("render a.glb -o set --views 2 --layout {layout}");
        let name = path.file_name().unwrap().to_str().unwrap();
        folder.run_with(&line, NO_DRIVER).fails_naming(&[name, "not replaced"]);
        assert!(files_under(&folder, "set").into_values().eq([b"theirs"]));
    }
    for (flags, is_near) in
        [("nerf --distance 1.2", true), ("colmap --distance 1.1", true), ("nerf --fov 120", false)]
    {
        let line = format!("render a.glb -o set --views 2 --layout {flags}");
        assert_eq!(
            with_model().run_with(&line, NO_DRIVER).stderr.contains("cut the model"),
            is_near
        );
    }
    for (flags, word) in [
        ("colmap --orthographic", "orthographic"),
        ("nerf --intrinsics 900,900,380,300", "centred"),
    ] {
        let line = format!("render a.glb -o set --views 2 --layout {flags}");
        with_model().run_with(&line, NO_DRIVER).fails_naming(&[word]);
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_picture_that_was_added_to_a_dataset_outlasts_a_longer_run() {
    for (layout, theirs) in
        [("colmap", "images/0003.png"), ("nerf", "train/r_3.png"), ("nerf", "test/r_1.png")]
    {
        let folder = with_model();
        let draw = |views: u32| {
            let flags = format!("--views {views} --layout {layout} --size 8 --points 50 {PLAIN}");
            folder.run(&format!("render a.glb -o set {flags}"))
        };
        draw(3).exits(0);
        let path = folder.path(&format!("set/{theirs}"));
        fs::write(&path, "theirs").unwrap();
        let before = files_under(&folder, "set");
        draw(5).fails_naming(&[path.file_name().unwrap().to_str().unwrap(), "not replaced"]);
        assert!(files_under(&folder, "set") == before);
        fs::remove_file(&path).unwrap();
        draw(5).exits(0);
        draw(3).exits(0);
        assert!(!path.exists());
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn splits_and_a_sequence_that_would_hide_them_never_share_a_folder() {
    let outputs = [("set/a.png", "transforms.json"), ("set --layout nerf", "layout")];
    for [(first, word), (second, _)] in [outputs, [outputs[1], outputs[0]]] {
        let folder = with_model();
        let draw = |out| folder.run(&format!("render a.glb -o {out} --views 2 --size 8 {PLAIN}"));
        draw(first).exits(0);
        let before = files_under(&folder, "set");
        draw(second).fails_naming(&[word]);
        assert!(files_under(&folder, "set") == before);
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_folder_that_was_emptied_but_for_its_hidden_records_takes_any_layout() {
    let folder = with_model();
    for layout in ["colmap", "nerf", "nerfstudio", "colmap"] {
        let flags = format!("--layout {layout} --views 2 --size 8 --points 50 {PLAIN}");
        folder.run(&format!("render a.glb -o set {flags} --skip-existing")).exits(0);
        let entries = fs::read_dir(folder.path("set")).unwrap().map(|entry| entry.unwrap().path());
        for path in entries.filter(|path| path.extension().is_none_or(|it| it != "record")) {
            fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
        }
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn nerfstudio_is_shown_no_depths_that_it_would_silently_take_for_millimetres() {
    let folder = with_model();
    for (depth, keys) in [
        ("exr", [true, false]),
        ("npy", [false, true]),
        ("npy --depth-unit 0.001", [true, true]),
        ("png", [true, true]),
        ("png --distance 100", [false, true]),
    ] {
        let line = format!("render a.glb -o set/a.png --views 1 --size 8 --depth {depth} {PLAIN}");
        folder.run(&line).exits(0);
        let frame = &read_json(&folder, "set/transforms.json")["frames"][0];
        assert_eq!(
            ["depth_file_path", "depth_path"].map(|key| frame.get(key).is_some()),
            keys,
            "{depth}"
        );
        assert_eq!(
            folder.run(&format!("{line} --skip-existing --json")).json()["status"],
            "skipped"
        );
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn nerfs_pictures_are_of_the_only_size_that_its_readers_can_halve() {
    let folder = with_model();
    let flags = format!("--layout nerf --views 1 --points 50 {PLAIN}");
    folder.run(&format!("render a.glb -o set {flags}")).exits(0);
    assert_eq!(folder.picture("set/train/r_0.png").dimensions(), (800, 800));
}

#[test]
fn what_a_reader_would_get_wrong_and_cameras_that_miss_the_model_are_warned_of() {
    let folder = with_model();
    let write_cameras = |name, x: f32, z: f32| {
        let pose = json!([[1, 0, 0, x], [0, 1, 0, MIDDLE.y], [0, 0, 1, z]]);
        let frames =
            [0.0, 0.2, 0.4, 0.6].map(|time| json!({"time": time, "transform_matrix": pose}));
        let top = json!({"w": 8, "h": 8, "fl_x": 8, "frames": frames});
        fs::write(folder.path(name), top.to_string()).unwrap();
    };
    write_cameras("facing.json", MIDDLE.x, 12.0);
    write_cameras("beside.json", 0.0, 12.0);
    write_cameras("beyond.json", MIDDLE.x, -12.0);
    for (flags, word) in [
        ("colmap --views 2 --intrinsics 900,900,380,300", Some("principal point")),
        ("colmap --views 2 --intrinsics 900,800,400,300 --depth", None),
        ("nerfstudio --views 2 --intrinsics 900,900,380,300 --depth png", None),
        ("nerfstudio --views 2 --depth --depth-unit 1", Some("millimetres")),
        ("nerfstudio --views 2 --depth exr", Some("no EXR")),
        ("nerf --cameras facing.json", Some("D-NeRF")),
        ("nerf --cameras facing.json --animation none", None),
        ("nerf --views 9 --fps 3", None),
        ("fire --cameras facing.json", None),
        ("fire --cameras beside.json", Some("4 of the 4")),
        ("fire --cameras beyond.json", Some("past the model")),
    ] {
        let ended = folder.run_with(&format!("render a.glb -o set --layout {flags}"), NO_DRIVER);
        let warnings: Vec<_> =
            ended.stderr.lines().filter(|it| it.starts_with("warning")).collect();
        let is_right =
            warnings.len() == word.iter().len() && word.is_none_or(|it| warnings[0].contains(it));
        assert!(is_right && ended.stderr.contains("Vulkan"), "{ended:?}");
    }
}
