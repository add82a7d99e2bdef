//! Cameras that are placed by flags or read from files, judged by the demo cube, whose faces lie at
//! plus and minus 1.

use crate::dataset::{number, read_depth, read_json, read_samples, to_world};
use crate::support::{Folder, NO_DRIVER, files_under};
use fire_core::glam::{Vec2, Vec3};
use image::ColorType;
use serde_json::{Value, json};
use std::fs;

/// Cheap to draw.
pub const PLAIN: &str = "--msaa 1 --shadows off";

pub fn read_npy(folder: &Folder, name: &str, shape: &str) -> Vec<f32> {
    let bytes = folder.bytes(name);
    let start = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
    let header = String::from_utf8_lossy(&bytes[10..start]);
    assert!(bytes.starts_with(b"\x93NUMPY\x01\x00") && start % 64 == 0);
    assert!(header.contains("'<f4'") && header.contains(shape), "{header}");
    bytes[start..].as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect()
}

/// The points that a frame's depths stand for, by the index of their pixel.
pub fn surface(top: &Value, frame: &Value, depths: &[f32]) -> Vec<(usize, Vec3)> {
    let pair = |x: &str, y: &str| Vec2::new(number(&top[x]), number(&top[y]));
    let width = number(&top["w"]) as usize;
    let point = |(at, &depth): (usize, &f32)| {
        let pixel = Vec2::new((at % width) as f32, (at / width) as f32) + 0.5;
        let spread = if top["camera_model"] == "PINHOLE" { depth } else { 1.0 };
        let aside = (pixel - pair("cx", "cy")) / pair("fl_x", "fl_y") * spread;
        (at, to_world(frame).transform_point3(Vec3::new(aside.x, -aside.y, -depth)))
    };
    let points: Vec<_> = depths.iter().enumerate().filter(|it| *it.1 > 0.0).map(point).collect();
    assert!(points.len() > 30, "the model is not seen");
    points
}

#[track_caller]
pub fn assert_on_cube(point: Vec3) {
    assert!((point.abs().max_element() - 1.0).abs() < 0.01, "{point} is off the cube");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn views_see_the_whole_model_from_their_band_and_their_cameras_draw_them_again() {
    let (folder, middle) = (Folder::new(), Vec3::new(5.0, -2.0, 3.0));
    folder.write_cube("a.glb", |cube| cube["nodes"][0]["translation"] = json!(middle.to_array()));
    let outputs = format!("--depth npy --normals npy --mask {PLAIN}");
    for (lens, up) in [
        ("--seed 3", Vec3::Y),
        ("--up z --intrinsics 50,40,18,17", Vec3::Z),
        ("--up -x --orthographic", Vec3::NEG_X),
    ] {
        let placing = format!("--views 5 --elevation 10,50 --size 40x32 {lens}");
        folder.run(&format!("render a.glb -o set/a.png {placing} {outputs}")).exits(0);
        let top = read_json(&folder, "set/transforms.json");
        assert_eq!(top["frames"].as_array().unwrap().len(), 5);
        for frame in top["frames"].as_array().unwrap() {
            let path = |key: &str| format!("set/{}", frame[key].as_str().unwrap());
            let pose = to_world(frame);
            let eye = (pose.w_axis.truncate() - middle).normalize();
            assert!((10.0..50.0).contains(&eye.dot(up).asin().to_degrees()), "{lens}: {eye}");
            assert!(pose.x_axis.truncate().dot(up).abs() < 1e-5, "{lens}: the camera is not level");
            let depths = read_npy(&folder, &path("depth_path"), "(32, 40)");
            let normals = read_npy(&folder, &path("normal_file_path"), "(32, 40, 3)");
            for (at, point) in surface(&top, frame, &depths) {
                assert!((1..39).contains(&(at % 40)) && (1..31).contains(&(at / 40)), "{lens}");
                assert_on_cube(point - middle);
                let normal = Vec3::from_slice(&normals[3 * at..]);
                assert!((normal.dot(point - middle) - 1.0).abs() < 0.01, "{lens}: {normal}");
            }
            let mask = image::open(folder.path(&path("mask_path"))).unwrap();
            let covered = depths.iter().map(|&depth| if depth > 0.0 { 255 } else { 0 });
            assert!(mask.as_bytes().iter().copied().eq(covered));
        }
        let corners: [[f32; 3]; 2] = serde_json::from_value(top["bounds"].clone()).unwrap();
        let offset: [f32; 3] = serde_json::from_value(top["offset"].clone()).unwrap();
        for (corner, side) in corners.map(Vec3::from).into_iter().zip([-1.0, 1.0]) {
            assert!(corner.abs_diff_eq(middle + side, 1e-4));
            let in_cube = corner * number(&top["scale"]) + Vec3::from(offset);
            assert!(in_cube.abs_diff_eq(Vec3::splat(0.5 + 0.4 * side), 1e-4));
        }
        folder.run(&format!("render a.glb -o again/a.png --cameras set {outputs}")).exits(0);
        assert!(files_under(&folder, "set") == files_under(&folder, "again"), "{lens}");
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_still_records_its_camera_its_time_and_the_unit_of_its_depths() {
    let folder = Folder::new();
    let flags = format!("--depth png --normals --normal-space camera {PLAIN}");
    let placing = "--size 16 --eye 100,0,0 --fov 2 --animation Turn --time 0 --save-camera";
    folder.run(&format!("render -o a.png {placing} {flags}")).exits(0);
    let camera = read_json(&folder, "a.camera.json");
    assert_eq!([&camera["depth_unit_scale_factor"], &camera["integer_depth_scale"]], [0.01; 2]);
    assert_eq!(camera["frames"][0]["depth_path"], "a.depth.png");
    assert!(folder.bytes("a.depth.png").windows(15).any(|it| it == b"depth_unit\x000.01"));
    let (depths, middle) = (read_samples(&folder, "a.depth.png", ColorType::L16), 16 * 8 + 8);
    assert_eq!([depths[0], depths[middle]], [0, 9900]);
    let normals = read_samples(&folder, "a.normals.png", ColorType::Rgb16);
    assert!(
        normals[3 * middle..].iter().zip([32768, 32768, 65535]).all(|(a, b)| a.abs_diff(b) < 9)
    );

    let later = placing.replace("--time 0", "--time 0.7");
    folder.run(&format!("render -o a.png {later} {flags}")).exits(0);
    folder.run(&format!("render -o b.png --cameras a.camera.json {flags}")).exits(0);
    assert!(folder.bytes("a.png") == folder.bytes("b_0000.png"));
    let short = format!("render -o c.png {placing} {flags} --depth-unit 0.001");
    folder.run(&short).fails_naming(&["16-bit", "--depth-unit"]);
}

/// At (4, 0, 0), facing the origin.
const POSE: [[f32; 4]; 4] =
    [[0.0, 0.0, 1.0, 4.0], [0.0, 1.0, 0.0, 0.0], [-1.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

/// The same camera, in a COLMAP model as Windows saves text.
fn write_colmap(folder: &Folder, camera: &str) {
    let image = "1 0 0.7071067811865476 0 -0.7071067811865476 0 0 4 7 my photo.jpg";
    let (points, dated) = ("1.5 2.5 7 ".repeat(4), image.replace("my", "2024 05"));
    let images = format!(
        "\u{feff}# Images\r\n{image}\r\n1.5 2.5 -1\r\n{image}\r\n{dated}\r\n\r\n\
         {image}\r\n# Its points\r\n\r\n{points}\r\n"
    );
    fs::create_dir_all(folder.path("scan/sparse/0")).unwrap();
    fs::write(folder.path("scan/sparse/0/images.txt"), images).unwrap();
    fs::write(folder.path("scan/sparse/0/cameras.txt"), format!("\u{feff}7 {camera}\r\n")).unwrap();
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_cameras_of_other_tools_are_read_as_they_are_saved() {
    let folder = Folder::new();
    folder.write_cube("a.glb", |cube| cube["nodes"][0]["translation"] = json!([0, 0.5, 1]));
    let draw = |flags: &str| {
        folder.run(&format!("render a.glb -o out/a.png --depth {PLAIN} {flags}")).exits(0);
    };
    draw("--eye 4,0,0 --target 0,0,0 --fov 90 --size 36x24");
    let wanted = read_depth(&folder, "out/a.depth.exr");

    image::RgbImage::new(36, 24).save(folder.path("r_0.png")).unwrap();
    let frame = json!({"file_path": "./r_0", "transform_matrix": POSE});
    let nerf = json!({"camera_angle_x": 2.0 * 1.5_f32.atan(), "frames": [frame]});
    let utf16 =
        format!("\u{feff}{nerf}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    fs::write(folder.path("transforms_train.json"), utf16).unwrap();
    let sized = |w, h| json!({"w": w, "h": h, "fl_x": 12, "transform_matrix": POSE[..3]});
    let studio =
        json!({"camera_model": "OPENCV", "k1": 0, "frames": [sized(36, 24), sized(8, 10)]});
    fs::write(folder.path("studio.json"), format!("\u{feff}{studio}\r\n")).unwrap();
    // The frame's own angle counts, and not the focal lengths of all.
    let frame = json!({"file_path": "a\"//b/*", "y_fov": 90, "transform_matrix": POSE});
    let ngp = format!(
        "// By \"hand\r\n{{\"w\": 36, \"h\": 24, /* was\n 50 */ \"fl_x\": 99, \"fl_y\": 99, \
         \"frames\": [{frame}]}} // end"
    );
    fs::write(folder.path("ngp.json"), ngp).unwrap();
    write_colmap(&folder, "SIMPLE_RADIAL 72 48 24 36 24 0.1");
    for (cameras, count) in [
        (".", 1),
        ("scan --size 36x24 --ignore-distortion", 4),
        ("ngp.json", 1),
        ("studio.json", 2),
    ] {
        draw(&format!("--cameras {cameras}"));
        let frames = read_json(&folder, "out/transforms.json")["frames"].take();
        assert_eq!(frames.as_array().unwrap().len(), count);
        let depths = read_depth(&folder, "out/a.depth_0000.exr");
        assert!(depths.iter().zip(&wanted).all(|(a, b)| (a - b).abs() < 1e-3), "{cameras}");
    }
    assert_eq!(folder.picture("out/a_0001.png").dimensions(), (8, 10));
    let line = "render a.glb -o out/a.png --cameras out/transforms.json";
    folder.run(line).fails_naming(&["transforms.json", "--cameras"]);
}

#[test]
fn cameras_that_fire_cannot_draw_are_refused_with_the_cause() {
    let folder = Folder::new();
    let refuse = |cameras: &str, words: &[&str]| {
        let line = format!("render -o out/a.png --cameras {cameras}");
        folder.run_with(&line, NO_DRIVER).fails_naming(words);
    };
    let framed = |key: &str, value: f64| json!([{"transform_matrix": POSE, key: value}]);
    let mirrored = [POSE[1], POSE[0], POSE[2]];
    for (key, value, words) in [
        ("k1", json!(0.1), ["k1", "--ignore-distortion"]),
        ("camera_model", json!("OPENCV_FISHEYE"), ["fisheye", "distortion"]),
        ("camera_model", json!("EQUIRECTANGULAR\x1b"), ["EQUIRECTANGULAR", "cannot draw"]),
        ("fl_x", json!(null), ["frame 0", "fl_x"]),
        ("fl_x", json!(-1), ["frame 0", "focal"]),
        ("frames", framed("camera_angle_x", 40.0), ["camera_angle_x", "radians"]),
        ("frames", framed("y_fov", 400.0), ["y_fov", "180"]),
        ("frames", framed("seconds", 1e300), ["frame 0", "seconds"]),
        ("w", json!(null), ["frame 0", "--size"]),
        ("w", json!(1e9), ["limit", "side"]),
        ("frames", json!([]), ["a.json", "no camera"]),
        ("frames", json!([{"transform_matrix": mirrored}]), ["frame 0", "mirrors"]),
        ("frames", json!(vec![0; 100_001]), ["a.json", "100000"]),
    ] {
        let mut file = json!({"w": 8, "h": 8, "fl_x": 8, "frames": [{"transform_matrix": POSE}]});
        file[key] = value;
        fs::write(folder.path("a.json"), file.to_string()).unwrap();
        refuse("a.json", &words);
    }
    write_colmap(&folder, "OPENCV 8 8 8 8 4 4 0 0 0.01 0");
    refuse("scan", &["OPENCV", "--ignore-distortion"]);
    write_colmap(&folder, "PINHOLE 8 8 8 8 4");
    refuse("scan/sparse/0/images.txt", &["cameras.txt", "line 1"]);
    fs::write(folder.path("scan/sparse/0/cameras.bin"), 1_u64.to_le_bytes()).unwrap();
    refuse("scan", &["cameras.bin", "ends too soon"]);
    refuse(".", &["no transforms.json"]);
    assert!(!folder.path("out").exists());
}

#[test]
#[ignore = "needs a Vulkan device"]
fn batched_views_are_nearly_the_single_ones_whichever_are_left_to_draw() {
    let folder = Folder::new();
    let line = |set: &str| format!("render -o {set}/a.png --views 4 --size 24 --depth {PLAIN}");
    folder.run(&line("single")).exits(0);
    let batched = format!("{} --batched --skip-existing", line("set"));
    folder.run(&batched).exits(0);
    let whole = files_under(&folder, "set");
    for frame in 0..4 {
        let [single, batched] = ["single", "set"]
            .map(|set| read_depth(&folder, &format!("{set}/a.depth_000{frame}.exr")));
        assert!(single.iter().zip(batched).filter(|(a, b)| (*a - b).abs() > 0.01).count() < 3);
    }
    fs::remove_file(folder.path("set/a_0002.png")).unwrap();
    folder.run(&batched).exits(0);
    assert!(files_under(&folder, "set") == whole);
}

#[test]
fn a_time_that_is_no_share_of_the_clip_is_refused_where_it_would_pose_the_model() {
    let folder = Folder::new();
    let file =
        json!({"w": 8, "h": 8, "fl_x": 8, "frames": [{"transform_matrix": POSE, "time": 7}]});
    fs::write(folder.path("a.json"), file.to_string()).unwrap();
    for (flags, is_refused) in [("", true), (" --fps 2", false), (" --animation none", false)] {
        let ended = folder.run_with(&format!("render -o a.png --cameras a.json{flags}"), NO_DRIVER);
        assert_eq!(ended.stderr.contains("`time` is 7"), is_refused, "{ended:?}");
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_short_distance_without_perspective_zooms_in_and_cuts_nothing() {
    let folder = Folder::new();
    for frames in ["--turntable 2", "--views 2"] {
        let placing = format!("{frames} --orthographic --distance 0.5 --fov 90 --size 16");
        folder.run(&format!("render -o a.png {placing} --depth {PLAIN}")).exits(0);
        let top = read_json(&folder, "transforms.json");
        assert!((number(&top["fl_y"]) - 16.0).abs() < 1e-3);
        let points = surface(&top, &top["frames"][0], &read_depth(&folder, "a.depth_0000.exr"));
        assert_eq!(points.len(), 16 * 16);
        points.into_iter().for_each(|(_, point)| assert_on_cube(point));
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_saved_camera_replaces_only_that_of_a_single_picture() {
    let folder = Folder::new();
    let still = |picture: &str, camera: &str| {
        folder.run(&format!("render -o {picture} --save-camera {camera} --size 8 {PLAIN}"))
    };
    for count in [1, 3] {
        folder.run(&format!("render -o set/a.png --turntable {count} --size 8 {PLAIN}")).exits(0);
        let before = files_under(&folder, "set");
        still("set/b.png", "set/transforms.json").fails_naming(&["sequence", "--save-camera"]);
        assert!(files_under(&folder, "set") == before);
    }
    fs::copy(folder.path("set/transforms.json"), folder.path("copy.json")).unwrap();
    still("b.png", "copy.json").fails_naming(&["sequence"]);
    for (picture, camera) in
        [("b.png", "c.json"), ("d.png", "c.json"), ("e.png", "transforms.json")]
    {
        (0..2).for_each(|_| _ = still(picture, camera).exits(0));
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn colmaps_images_are_drawn_in_the_order_of_their_numbers() {
    let folder = Folder::new();
    folder.write_cube("a.glb", |_| {});
    write_colmap(&folder, "PINHOLE 8 8 8 8 4 4");
    let images = "1 1 0 0 0 0 0 5 7 10000.png\n\n2 1 0 0 0 0 0 4 7 9999.png\n\n";
    fs::write(folder.path("scan/sparse/0/images.txt"), images).unwrap();
    folder.run(&format!("render a.glb -o out/a.png --cameras scan {PLAIN}")).exits(0);
    let listing = fs::read(folder.path("out/transforms.json")).unwrap();
    let listing: serde_json::Value = serde_json::from_slice(&listing).unwrap();
    let z = |frame: usize| listing["frames"][frame]["transform_matrix"][2][3].as_f64().unwrap();
    assert_eq!([z(0), z(1)], [-4.0, -5.0]);
}

#[test]
fn a_colmap_text_model_may_end_its_lines_in_any_way_and_its_other_files_are_refused() {
    let folder = Folder::new();
    for end in ["\n", "\r\n", "\r"] {
        let cameras = ["# Cameras", "1 PINHOLE 8 8 8 8 4 4"];
        let images = ["1 1 0 0 0 0 0 -9 1 a.png", "", "2 1 0 0 0 0 0 -8 1 b.png", ""];
        fs::write(folder.path("cameras.txt"), cameras.join(end)).unwrap();
        fs::write(folder.path("images.txt"), images.join(end)).unwrap();
        let ended = folder.run_with("render -o set/a.png --cameras images.txt", NO_DRIVER);
        assert!(ended.stderr.contains("2 of the 2 --cameras"), "{ended:?}");
    }
    fs::write(folder.path("frames.txt"), "# Frames").unwrap();
    folder.run("render -o set/a.png --cameras frames.txt").fails_naming(&["cameras or images"]);
}
