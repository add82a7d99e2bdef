//! The pictures of `fire render`, judged by what the demo cube is known to look like.

use crate::support::Folder;
use image::RgbaImage;

/// The cube's front face fills a square picture exactly.
const FACE_ON: &str = "--size 128x128 --eye 0,0,2 --target 0,0,0 --fov 90";

fn render(flags: &str) -> RgbaImage {
    let folder = Folder::new();
    let ended = folder.run(&format!("render -o out.png --validation sync {flags}")).exits(0);
    assert!(!ended.stderr.contains("error"), "{ended:?}");
    assert_eq!(folder.file_names(), ["out.png"]);
    folder.picture("out.png")
}

/// The channels of a pixel from the strongest to the weakest, which lighting does not change.
fn hue(picture: &RgbaImage, x: u32, y: u32) -> String {
    let mut channels: Vec<_> = picture.get_pixel(x, y).0.into_iter().zip("rgb".chars()).collect();
    channels.sort();
    channels.iter().rev().map(|(_, name)| name).collect()
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_cube_is_textured_upright_and_not_mirrored() {
    let face = render(FACE_ON);
    assert_eq!(hue(&face, 112, 64), "bgr", "the +z face is blue");
    assert_eq!(hue(&face, 62, 35), "rgb", "the flame is in the upper half");
    let red = |x, y| u32::from(face.get_pixel(x, y)[0]);
    let brightest = |x: u32| (x..x + 24).flat_map(|x| (12..26).map(move |y| red(x, y))).max();
    let (left, right) = (brightest(12).unwrap(), brightest(92).unwrap());
    assert!(2 * left > 3 * right, "the white label is at the top left: {left}, {right}");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_clip_turns_the_cube_and_the_default_is_the_rest_pose() {
    let quarter = fire_assets::CUBE_TURN_SECONDS / 4.0;
    let at = |clip: &str, quarters: f32| {
        render(&format!("{FACE_ON} --animation {clip} --time {}", quarters * quarter))
    };
    assert_eq!(hue(&at("Turn", 2.0), 112, 64), "brg", "the -z face is violet");
    assert_eq!(hue(&at("0", 3.0), 112, 64), "rbg", "the +x face is crimson");
    assert!(at("0", 7.0) == at("0", 3.0), "the clip loops");
    assert!(at("none", 2.0) == render(FACE_ON));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn with_no_camera_the_model_is_whole_and_large_on_the_background() {
    for (width, height) in [(160, 90), (61, 173)] {
        let picture = render(&format!("--size {width}x{height} --background 1080f0"));
        assert_eq!(picture.dimensions(), (width, height));
        let drawn = picture.enumerate_pixels().filter(|(.., p)| p.0 != [0x10, 0x80, 0xf0, 255]);
        let (xs, ys): (Vec<_>, Vec<_>) = drawn.map(|(x, y, _)| (x, y)).unzip();
        let share = |places: Vec<u32>, side: u32| {
            let (first, last) = (places.iter().min().unwrap(), places.iter().max().unwrap());
            assert!(*first > 0 && *last < side - 1, "the model touches the edge");
            (last - first) as f32 / side as f32
        };
        assert!(share(xs, width).max(share(ys, height)) > 0.7);
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_existing_picture_is_replaced_by_an_ordinary_file() {
    let folder = Folder::new();
    std::fs::write(folder.path("out.png"), "older").unwrap();
    let permissions = || std::fs::metadata(folder.path("out.png")).unwrap().permissions();
    let ordinary = permissions();
    folder.run("render -o out.png --size 8x8").output();
    assert_eq!(folder.picture("out.png").dimensions(), (8, 8));
    assert_eq!(permissions(), ordinary);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_look_flags_reach_the_picture() {
    let folder = Folder::new();
    // One Radiance texel of (1/2, 1/4, 1/8).
    let sky = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x80";
    std::fs::write(folder.path("sky.hdr"), sky).unwrap();
    let flags = "--environment sky.hdr --background environment --tonemap none --exposure 0.5";
    let ended = folder.run(&format!("render -o out.png --size 64x64 --timings {flags}")).exits(0);
    assert_eq!(folder.picture("out.png").get_pixel(0, 0).0, [137, 99, 71, 255]);
    assert!(ended.stderr.contains("filter environment"), "{ended:?}");

    let alphas = |msaa: u32| {
        let picture = render(&format!("--size 64x64 --background transparent --msaa {msaa}"));
        picture.pixels().map(|pixel| pixel[3]).collect::<std::collections::BTreeSet<_>>().len()
    };
    assert_eq!([alphas(1), alphas(4)], [2, 5]);
}
