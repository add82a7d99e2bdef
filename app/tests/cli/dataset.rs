//! What `fire render` writes for one model, judged by the geometry of the demo cube, whose faces lie
//! at plus and minus 1.

use crate::support::Folder;
use exr::prelude::read_first_flat_layer_from_file;
use fire_core::glam::{Mat4, Vec2, Vec3};
use image::{ColorType, ImageFormat, ImageReader};
use serde_json::{Value, json};
use std::f32::consts::TAU;

/// The front face is 3 away, and covers the middle 16 of 48 pixels.
const FACE_ON: &str = "--size 48x48 --eye 0,0,4 --target 0,0,0 --fov 90";

pub fn read_json(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.bytes(name)).unwrap()
}

pub fn read_depth(folder: &Folder, name: &str) -> Vec<f32> {
    let image = read_first_flat_layer_from_file(folder.path(name)).unwrap();
    let [grey, depth] = &image.layer_data.channel_data.list[..] else { panic!("not two channels") };
    assert_eq!([grey.name.to_string(), depth.name.to_string()], ["Y", "Z"]);
    assert!(grey.sample_data == depth.sample_data, "OpenCV reads Y");
    depth.sample_data.values_as_f32().collect()
}

pub fn read_samples(folder: &Folder, name: &str, color: ColorType) -> Vec<u16> {
    let image = image::open(folder.path(name)).unwrap();
    assert_eq!(image.color(), color);
    image.as_flat_samples_u16().unwrap().samples.to_vec()
}

pub fn number(value: &Value) -> f32 {
    value.as_f64().unwrap() as f32
}

pub fn to_world(frame: &Value) -> Mat4 {
    let rows = serde_json::from_value(frame["transform_matrix"].clone()).unwrap();
    Mat4::from_cols_array_2d(&rows).transpose()
}

#[test]
#[ignore = "needs a Vulkan device"]
fn depth_normals_and_ids_are_those_of_the_geometry() {
    let folder = Folder::new();
    let name = "\"tür\"\n\x1b[2J";
    folder.write_cube("a.glb", |cube| {
        cube["nodes"] = json!([
            {"name": "group", "children": [1, 2]},
            {"name": name, "mesh": 0},
            {"mesh": 0, "translation": [6, 6, -3]},
        ]);
    });
    let outputs = "-o a.png --depth d.exr --normals n.png --ids i.png --validation sync";
    folder.run(&format!("render a.glb {outputs} {FACE_ON}")).exits(0);
    let nodes = json!([{"id": 1, "node": 1, "name": name}, {"id": 2, "node": 2, "name": null}]);
    assert_eq!(read_json(&folder, "i.json"), json!({"background": 0, "nodes": nodes}));

    let (depth, ids) =
        (read_depth(&folder, "d.exr"), read_samples(&folder, "i.png", ColorType::L16));
    let normals = read_samples(&folder, "n.png", ColorType::Rgb16);
    let front = [32768, 32768, 65535];
    for (x, y, distance, normal, id) in [
        (16, 16, 3.0, front, 1),
        (31, 31, 3.0, front, 1),
        (15, 16, 0.0, [0; 3], 0),
        (46, 1, 6.0, front, 2),
        // The ray through this pixel has a slope of 17.5 / 24, and meets the plane x = 5.
        (41, 3, 5.0 * 24.0 / 17.5, [0, 32768, 32768], 2),
    ] {
        let at = 48 * y + x;
        assert!((depth[at] - distance).abs() < 5e-3, "{} at {x}, {y}", depth[at]);
        assert_eq!((&normals[3 * at..][..3], ids[at]), (&normal[..], id), "at {x}, {y}");
    }
    assert_eq!(ids.iter().filter(|&&id| id == 1).count(), 16 * 16);

    folder.run(&format!("render a.glb -o alone.png {FACE_ON}")).exits(0);
    assert!(folder.bytes("alone.png") == folder.bytes("a.png"), "the outputs change no colour");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_extension_chooses_the_format() {
    let folder = Folder::new();
    folder.write_cube("a.glb", |cube| {
        let color = json!({"baseColorFactor": [0.5, 0.25, 0.125, 1]});
        let unlit = json!({"KHR_materials_unlit": {}});
        cube["materials"][0] = json!({"pbrMetallicRoughness": color, "extensions": unlit});
    });
    for (name, format, flags) in [
        ("a.png", ImageFormat::Png, "--background transparent"),
        ("a.webp", ImageFormat::WebP, "--background transparent"),
        ("a.JPEG", ImageFormat::Jpeg, "--background ffffff"),
        ("a.exr", ImageFormat::OpenExr, "--background transparent --exposure 8"),
    ] {
        folder.run(&format!("render a.glb -o {name} --size 64x48 --tonemap none {flags}")).exits(0);
        assert_eq!(image::guess_format(&folder.bytes(name)).unwrap(), format);
    }
    let png = folder.picture("a.png");
    assert!(png == folder.picture("a.webp"), "WebP is lossless");
    let is_color = |pixel: [u8; 4], slack| {
        [188_u8, 137, 99].iter().zip(pixel).all(|(a, b)| a.abs_diff(b) <= slack)
    };
    assert!(png.pixels().any(|pixel| (1..255).contains(&pixel[3])));
    assert!(
        png.pixels().all(|pixel| pixel[3] == 0 || is_color(pixel.0, 1)),
        "edges have no fringe"
    );
    assert!(is_color(folder.picture("a.JPEG").get_pixel(32, 24).0, 3));

    let exr = ImageReader::open(folder.path("a.exr")).unwrap().decode().unwrap().into_rgba32f();
    for (light, pixel) in exr.pixels().zip(png.pixels()) {
        assert_eq!(light.0, [4.0, 2.0, 1.0, 1.0].map(|value| value * light[3]));
        assert_eq!((light[3] * 255.0).round() as u8, pixel[3]);
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_cameras_of_a_turntable_take_each_depth_back_onto_the_cube() {
    let folder = Folder::new();
    let middle = Vec3::new(5.0, -2.0, 3.0);
    folder.write_cube("a.glb", |cube| cube["nodes"][0]["translation"] = json!(middle.to_array()));
    std::fs::create_dir_all(folder.path("set")).unwrap();
    folder.run("render a.glb -o set/a.png --depth d.exr --turntable 5 --size 60x40").exits(0);
    let transforms = read_json(&folder, "set/transforms.json");
    let pair = |x: &str, y: &str| Vec2::new(number(&transforms[x]), number(&transforms[y]));
    let (focal, centre) = (pair("fl_x", "fl_y"), pair("cx", "cy"));
    assert_eq!(pair("w", "h"), Vec2::new(60.0, 40.0));
    assert!((30.0 / (number(&transforms["camera_angle_x"]) / 2.0).tan() - focal.x).abs() < 1e-3);

    let frames = transforms["frames"].as_array().unwrap();
    assert_eq!(frames.len(), 5);
    let first = to_world(&frames[0]).w_axis.truncate() - middle;
    for (index, frame) in frames.iter().enumerate() {
        assert_eq!(frame["file_path"], format!("a_000{index}.png"));
        assert_eq!(folder.picture(&format!("set/a_000{index}.png")).dimensions(), (60, 40));
        let eye = middle + first.rotate_y(TAU * index as f32 / 5.0);
        assert!(to_world(frame).w_axis.truncate().abs_diff_eq(eye, 1e-4));
        let depth =
            read_depth(&folder, &format!("set/{}", frame["depth_file_path"].as_str().unwrap()));
        let seen: Vec<_> = (0..).zip(depth).filter(|(_, depth)| *depth > 0.0).collect();
        assert!(seen.len() > 400);
        for (at, depth) in seen {
            let (x, y) = (at % 60, at / 60);
            assert!((1..59).contains(&x) && (1..39).contains(&y), "the model touches the edge");
            let slope = (Vec2::new(x as f32, y as f32) + 0.5 - centre) / focal;
            let point =
                to_world(frame).transform_point3(Vec3::new(slope.x, -slope.y, -1.0) * depth);
            assert!(
                ((point - middle).abs().max_element() - 1.0).abs() < 2e-3,
                "{point} in frame {index}"
            );
        }
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn each_frame_of_a_clip_is_the_still_of_its_time_and_missing_ones_are_resumed() {
    let folder = Folder::new();
    let third = fire_assets::CUBE_TURN_SECONDS / 3.0;
    let command = format!("render -o a.png --ids --fps {} {FACE_ON}", 1.0 / third);
    folder.run(&command).exits(0);
    let frames = read_json(&folder, "transforms.json")["frames"].take();
    assert_eq!(frames.as_array().unwrap().len(), 3);
    assert_eq!(frames[2]["id_file_path"], "a.ids_0002.png");
    assert!((number(&frames[2]["time"]) - 2.0 / 3.0).abs() < 1e-5);
    let still =
        format!("render -o b.png --animation Turn --time {} {FACE_ON}", frames[2]["seconds"]);
    folder.run(&still).exits(0);
    assert!(folder.picture("b.png") == folder.picture("a_0002.png"));
    assert!(folder.picture("b.png") != folder.picture("a_0001.png"));

    std::fs::write(folder.path("a_0000.png"), "kept").unwrap();
    std::fs::remove_file(folder.path("a_0002.png")).unwrap();
    let resume =
        || folder.run(&format!("{command} --skip-existing --json")).json()["status"].take();
    assert_eq!([resume(), resume()], ["rendered", "skipped"]);
    assert_eq!(
        [folder.bytes("a_0000.png"), folder.bytes("a_0002.png")],
        [b"kept".into(), folder.bytes("b.png")]
    );
    folder.run(&format!("{command} --skip-existing --turntable 2")).exits(0);
    assert_ne!(folder.bytes("a_0000.png"), b"kept", "another sequence starts afresh");
}

pub fn write_choices(folder: &Folder) {
    folder.write_cube("a.glb", |cube| {
        let lens = json!({"xmag": 2, "ymag": 2, "znear": 1, "zfar": 50});
        cube["cameras"] = json!([{"name": "Plan", "type": "orthographic", "orthographic": lens}]);
        cube["nodes"] = json!([
            {"mesh": 0},
            {"name": "Tripod", "camera": 0, "translation": [0, 0, 10]},
            {"mesh": 0, "translation": [0, 0, 4]},
        ]);
        cube["scenes"] =
            json!([{"nodes": [0, 1]}, {"name": "Near", "nodes": [1, 2]}, {"nodes": [0]}]);
        let black = json!({"baseColorFactor": [0, 0, 0, 1]});
        let black =
            json!({"pbrMetallicRoughness": black, "extensions": {"KHR_materials_unlit": {}}});
        cube["materials"].as_array_mut().unwrap().push(black);
        cube["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "Night"}]}});
        cube["meshes"][0]["primitives"][0]["extensions"] =
            json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}});
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_camera_scene_and_variant_are_chosen_by_index_or_name() {
    let folder = Folder::new();
    write_choices(&folder);
    for (flags, distance, is_black) in [
        ("--camera 0", 9.0, false),
        ("--camera Plan --scene Near", 5.0, false),
        ("--camera Tripod --scene 1 --variant Night", 5.0, true),
    ] {
        folder.run(&format!("render a.glb -o a.png --size 16x16 {flags} --depth")).exits(0);
        let depth = read_depth(&folder, "a.depth.exr");
        assert_eq!(depth.iter().filter(|depth| (*depth - distance).abs() < 1e-4).count(), 8 * 8);
        assert_eq!(folder.picture("a.png").get_pixel(8, 8).0 == [0, 0, 0, 255], is_black);
    }
}

#[test]
fn a_choice_that_the_file_lacks_is_answered_with_those_there_are() {
    let folder = Folder::new();
    write_choices(&folder);
    for (flags, words) in [
        ("--camera Side", ["Side", "Plan"]),
        ("--scene 3", ["scene", "Near"]),
        ("--variant Day", ["Day", "Night"]),
        ("--scene 2 --camera Plan", ["camera 0", "scene"]),
        ("--fps 1e9", ["frames", "--fps"]),
    ] {
        folder.run(&format!("render a.glb -o a.png {flags}")).fails_naming(&words);
    }
    assert_eq!(folder.file_names(), ["a.glb"]);
}
