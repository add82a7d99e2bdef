//! `fire render --effect`.

use crate::support::Folder;
use std::fs;

const QUICK: &str = "--size 12x12 --msaa 1 --shadows off --tonemap none";

/// Writes an effect with this body, which may use the constant `LEVEL` of the file `level.wesl`.
pub fn write_effect(folder: &Folder, body: &str) {
    let head = "import fire::v1::{Pixel, scene_depth, time}; import package::level::LEVEL;";
    let text =
        format!("{head}\n@fragment fn main(pixel: Pixel) -> @location(0) vec4f {{\n{body}\n}}");
    fs::write(folder.path("e.wesl"), text).unwrap();
}

fn with_effect(body: &str) -> Folder {
    let folder = Folder::new();
    write_effect(&folder, body);
    fs::write(folder.path("level.wesl"), "const LEVEL = 1.0;").unwrap();
    folder
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_effect_gets_the_depth_and_the_time() {
    let folder =
        with_effect("return vec4f(f32(scene_depth(pixel.uv) < 100.0), 2.0 * time(), 0.0, 1.0);");
    folder
        .run(&format!(
            "render -o a.png {QUICK} --effect e.wesl --animation 0 --time 0.5 --validation sync"
        ))
        .exits(0);
    let picture = folder.picture("a.png");
    assert_eq!([picture[(0, 0)].0, picture[(6, 6)].0], [[0, 255, 0, 255], [255, 255, 0, 255]]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_faulty_effect_is_named_with_its_line_and_nothing_is_written() {
    for body in ["return absent;", "var a = 1.0; while a > time() { a += 1.0; } return vec4f(a);"] {
        let folder = with_effect(body);
        folder.run(&format!("render -o a.png {QUICK} --effect e.wesl")).fails_naming(&["e.wesl:3"]);
        assert!(!folder.path("a.png").exists());
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_sequence_is_drawn_anew_when_its_effect_changes_or_goes() {
    let folder = with_effect("return vec4f(LEVEL);");
    let resume = |flags: &str| {
        folder
            .run(&format!("render -o t.png {QUICK} --turntable 2 --skip-existing --json{flags}"))
            .json()
    };
    resume(" --effect e.wesl");
    assert_eq!(resume(" --effect e.wesl")["status"], "skipped");
    fs::write(folder.path("level.wesl"), "const LEVEL = 0.5;").unwrap();
    for line in [resume(" --effect e.wesl"), resume("")] {
        assert!(line["warnings"][0]["message"].as_str().unwrap().contains("--effect"), "{line}");
    }
}

#[test]
fn no_output_replaces_the_effect() {
    let folder = with_effect("return vec4f(LEVEL);");
    fs::rename(folder.path("e.wesl"), folder.path("e.png")).unwrap();
    folder.run("render -o e.png --effect e.png").fails_naming(&["e.png is the effect"]);
}
