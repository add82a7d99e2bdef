//! The viewer in a real window. Tests that resize it go without validation: a live resize races
//! with the size that the layer remembers.

#![cfg(target_os = "linux")]

mod clipboard;
mod desktop;
mod dropping;

use crate::support::{Folder, NO_DRIVER, wait_for};
use desktop::{BACKGROUND, Color, Desktop};
use serde_json::json;
use std::fs;

const RED: Color = [255, 0, 0];
const GREEN: Color = [0, 255, 0];
const BLUE: Color = [0, 0, 255];
/// The row of the selected node.
const SELECTED: Color = [0x9c, 0x4f, 0x1c];
/// The line around the selected node.
const OUTLINE: Color = [0xff, 0x9a, 0x4d];
/// The line around an error.
const ERROR: Color = [0xff, 0x6b, 0x6b];
/// Flat colours come out as they are, and quickly.
const PLAIN: &str = "--tonemap none --msaa 1 --shadows off";

/// Writes a row of cubes in flat colours.
fn write_cubes(folder: &Folder, name: &str, colors: &[Color]) {
    folder.write_cube(name, |document| {
        let primitive = document["meshes"][0]["primitives"][0].take();
        let each =
            |item: &dyn Fn(usize) -> serde_json::Value| (0..colors.len()).map(item).collect();
        document["materials"] = each(&|index| {
            let [red, green, blue] = colors[index].map(|byte| byte / 255);
            let factors = json!({"baseColorFactor": [red, green, blue, 1]});
            json!({"pbrMetallicRoughness": factors, "extensions": {"KHR_materials_unlit": {}}})
        });
        document["meshes"] = each(&|index| {
            let mut mesh = json!({"primitives": [primitive]});
            mesh["primitives"][0]["material"] = index.into();
            mesh
        });
        document["nodes"] = each(&|index| json!({"mesh": index, "translation": [index * 4, 0, 0]}));
        document["scenes"][0]["nodes"] = each(&|index| index.into());
        document["extensionsUsed"] = json!(["KHR_materials_unlit"]);
        document.as_object_mut().unwrap().remove("animations");
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_turning_cube_follows_resizes_sleeps_while_minimised_and_closes() {
    let desktop = Desktop::start();
    let viewer = desktop.open_viewer("--no-panel");
    desktop.wait_for_picture(800, 600);
    for (width, height) in [(300, 500), (850, 200), (320, 240)] {
        viewer.tell_window("windowsize", &format!("{width} {height}"));
        desktop.wait_for_picture(width, height);
    }
    desktop.wait_for_motion();
    viewer.tell_window("windowminimize", "");
    viewer.wait_until_asleep();
    viewer.tell_window("windowactivate", "");
    desktop.wait_for_picture(320, 240);
    desktop.wait_for_motion();
    dropping::ask_to_close(&desktop, &viewer);
    viewer.leaves();
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_still_model_uses_no_cpu_and_is_drawn_again_when_resized() {
    let desktop = Desktop::start();
    let viewer = desktop.open_viewer("--animation none");
    viewer.wait_until_asleep();
    viewer.tell_window("windowsize", "400 450");
    desktop.wait_for_picture(400, 450);
    viewer.leaves_on("Escape");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_event_that_comes_while_the_driver_presents_the_last_frame_is_answered() {
    let desktop = Desktop::start();
    let viewer = desktop.open_viewer(&format!("--animation none --no-panel {PLAIN}"));
    for x in 500..540 {
        desktop.xdotool(&format!("mousemove {x} 400"));
        dropping::drop_nothing(&desktop, &viewer, 300);
    }
    viewer.leaves_on("Escape");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_mouse_and_the_keys_move_the_camera_and_change_the_picture() {
    let desktop = Desktop::start();
    write_cubes(&desktop.folder, "a.glb", &[RED, GREEN]);
    let viewer = desktop.open_viewer(&format!("a.glb --no-panel {PLAIN} --validation sync"));
    viewer.wait_until_asleep();
    let (home, picture) = (desktop.wait_for_color(RED), desktop.wait_for_color(BACKGROUND));
    let go_home = || {
        viewer.press("Home");
        desktop.wait_for_patch(RED, |red| *red == home);
    };
    // Half a turn puts the red cube on the right.
    viewer.drag((picture.left + 50, picture.top + 50), 1, 600);
    desktop.wait_for_patch(RED, |red| red.middle().0 > picture.middle().0);
    go_home();
    viewer.drag(picture.middle(), 3, 100);
    desktop.wait_for_patch(RED, |red| red.middle().0.abs_diff(home.middle().0 + 100) < 30);
    go_home();
    viewer.click(picture.middle(), 5);
    desktop.wait_for_patch(RED, |red| red.size().1 < home.size().1 - 10);
    // The zoom is still under way when the key comes.
    desktop.xdotool("click --repeat 3 --delay 1 5 key Home");
    viewer.wait_until_asleep();
    desktop.wait_for_patch(RED, |red| *red == home);

    viewer.press("s");
    let file = desktop.folder.path("a-001.png");
    let saved = wait_for("a screenshot", || image::open(&file).ok()).into_rgb8();
    let (x, y) = (home.middle().0 - picture.left, home.middle().1 - picture.top);
    assert_eq!((saved.dimensions(), saved.get_pixel(x as u32, y as u32).0), ((800, 600), RED));
    for (on, off) in [("2", "1"), ("question", "Escape")] {
        viewer.press(on);
        desktop.wait_for_no(RED);
        viewer.press(off);
        desktop.wait_for_color(RED);
    }
    viewer.wait_until_asleep();
    viewer.leaves_on("Escape");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_click_selects_what_is_under_it_on_a_dense_screen_and_f_frames_that() {
    let desktop = Desktop::start();
    write_cubes(&desktop.folder, "a.glb", &[RED, GREEN]);
    let viewer = desktop.open_scaled_viewer(&format!("a.glb {PLAIN}"), "1.5");
    viewer.tell_window("windowsize", "935 500");
    // The panel is 290 points wide.
    let picture = desktop.wait_for_patch(BACKGROUND, |it| it.size().0.abs_diff(500) < 4);
    viewer.wait_until_asleep();
    let (red, green) = (desktop.wait_for_color(RED), desktop.wait_for_color(GREEN));
    viewer.click(red.middle(), 1);
    let first_row = desktop.wait_for_color(SELECTED).top;
    viewer.wait_until_asleep();
    viewer.click(green.middle(), 1);
    desktop.wait_for_patch(SELECTED, |it| it.top == first_row + 30);
    viewer.press("f");
    let is_framed = |it: &desktop::Patch| it.middle().0.abs_diff(picture.middle().0) < 30;
    assert!(desktop.wait_for_patch(GREEN, is_framed).size().1 > green.size().1);
    viewer.leaves_on("Escape");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_changed_file_is_reloaded_and_a_broken_one_leaves_the_picture() {
    let desktop = Desktop::start();
    let folder = &desktop.folder;
    fs::create_dir(folder.path("out")).unwrap();
    write_cubes(folder, "out/a.glb", &[RED]);
    let viewer = desktop.open_viewer(&format!("out/a.glb --no-panel {PLAIN} --validation sync"));
    viewer.wait_until_asleep();
    write_cubes(folder, "out/a.glb", &[GREEN]);
    desktop.wait_for_color(GREEN);

    fs::write(folder.path("out/a.glb"), "glTF").unwrap();
    desktop.wait_for_color(ERROR);
    viewer.wait_until_asleep();
    assert!(desktop.find(GREEN).is_some());
    write_cubes(folder, "new.glb", &[BLUE]);
    fs::rename(folder.path("new.glb"), folder.path("out/a.glb")).unwrap();
    desktop.wait_for_color(BLUE);
    desktop.wait_for_no(ERROR);

    fs::remove_dir_all(folder.path("out")).unwrap();
    desktop.wait_for_color(ERROR);
    fs::create_dir(folder.path("out")).unwrap();
    write_cubes(folder, "out/a.glb", &[RED]);
    desktop.wait_for_color(RED);
    viewer.leaves_on("Escape");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_dropped_model_or_environment_is_opened_and_anything_else_is_an_error() {
    let desktop = Desktop::start();
    let folder = &desktop.folder;
    let viewer = desktop.open_viewer(&format!("--animation none --no-panel {PLAIN}"));
    write_cubes(folder, "my model.glb", &[RED]);
    dropping::drop_file(&desktop, &viewer, &folder.path("my model.glb"));
    desktop.wait_for_color(RED);
    assert_eq!(desktop.xdotool(&format!("getwindowname {}", viewer.window)), "my model.glb - fire");

    fs::write(folder.path("notes.txt"), "no model").unwrap();
    dropping::drop_file(&desktop, &viewer, &folder.path("notes.txt"));
    desktop.wait_for_color(ERROR);
    assert!(desktop.find(RED).is_some());

    // A white metal mirrors its environment.
    folder.write_cube("mirror.glb", |document| {
        document["materials"][0] = json!({"pbrMetallicRoughness": {"roughnessFactor": 0}});
        document.as_object_mut().unwrap().remove("animations");
    });
    dropping::drop_file(&desktop, &viewer, &folder.path("mirror.glb"));
    let sky = folder.path("sky.HDR");
    let paint = |light| image::Rgb32FImage::from_pixel(8, 4, image::Rgb(light)).save(&sky).unwrap();
    paint([0.0, 0.0, 4.0]);
    dropping::drop_file(&desktop, &viewer, &sky);
    desktop.wait_for_color(BLUE);
    paint([0.0, 4.0, 0.0]);
    desktop.wait_for_color(GREEN);
    viewer.leaves_on("Escape");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_viewer_opens_on_a_30_bit_screen_with_the_same_colours() {
    let desktop = Desktop::with_channel_bits(10);
    write_cubes(&desktop.folder, "a.glb", &[RED, BLUE]);
    let line = format!("a.glb {PLAIN} --validation sync");
    let screen = [("DISPLAY", desktop.display.as_str()), ("WAYLAND_DISPLAY", "")];
    let ended = desktop.folder.run_with(&format!("{line} --frames 3"), &screen).exits(0);
    // Such a driver takes the frames and shows none. CI runs this on a newer one too.
    if ended.stderr.contains("older lavapipe") {
        return assert!(desktop.folder.run("devices").output().contains("Vulkan 1.3"));
    }
    let viewer = desktop.open_viewer(&line);
    assert!(desktop.wait_for_color(RED).left < desktop.wait_for_color(BLUE).left);
    viewer.leaves_on("Escape");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_loaded_environment_can_be_chosen_again_after_the_studio() {
    let desktop = Desktop::start();
    let folder = &desktop.folder;
    // A white metal mirrors its environment.
    folder.write_cube("mirror.glb", |document| {
        document["materials"][0] = json!({"pbrMetallicRoughness": {"roughnessFactor": 0}});
    });
    let sky = folder.path("sky.hdr");
    image::Rgb32FImage::from_pixel(8, 4, image::Rgb([0.0, 0.0, 4.0])).save(&sky).unwrap();
    let viewer =
        desktop.open_viewer(&format!("mirror.glb --animation none --environment sky.hdr {PLAIN}"));
    desktop.wait_for_color(BLUE);
    let picture = desktop.wait_for_color(BACKGROUND);
    viewer.click((picture.right + 180, picture.top + 70), 1);
    let choose = |entry: usize| {
        let (x, list) = (picture.right + 150, picture.top + 102);
        for y in [list, list + 28 + 24 * entry] {
            viewer.wait_until_asleep();
            viewer.click((x, y), 1);
        }
    };
    choose(0);
    desktop.wait_for_no(BLUE);
    choose(1);
    desktop.wait_for_color(BLUE);
    choose(0);
    desktop.wait_for_no(BLUE);
    dropping::drop_file(&desktop, &viewer, &sky);
    desktop.wait_for_color(BLUE);
    viewer.leaves_on("Escape");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_effect_is_reloaded_when_it_changes_and_kept_when_that_fails() {
    let desktop = Desktop::start();
    let write = |color: &str| {
        let body = format!(
            "return select(fire::v1::scene_color(pixel.uv), {color}, scene_depth(pixel.uv) < 99.0);"
        );
        crate::effect::write_effect(&desktop.folder, &body);
    };
    write("vec4f(1.0, 0.0, 0.0, 1.0)");
    let viewer =
        desktop.open_viewer(&format!("--animation none --no-panel {PLAIN} --effect e.wesl"));
    desktop.wait_for_color(RED);
    write("absent");
    desktop.wait_for_color(ERROR);
    desktop.wait_for_color(RED);
    write("vec4f(0.0, 1.0, 0.0, 1.0)");
    desktop.wait_for_color(GREEN);
    drop(viewer);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn next_and_previous_go_through_a_folder_and_past_its_broken_files() {
    let desktop = Desktop::start();
    let folder = &desktop.folder;
    fs::create_dir(folder.path("all")).unwrap();
    fs::write(folder.path("all/a.glb"), "glTF").unwrap();
    write_cubes(folder, "all/b.glb", &[RED]);
    write_cubes(folder, "c.glb", &[GREEN]);
    // Neither has the clip.
    let viewer = desktop.open_viewer(&format!("all c.glb --animation Run {PLAIN}"));
    desktop.wait_for_color(RED);
    desktop.wait_for_color(ERROR);
    viewer.press("n");
    desktop.wait_for_color(GREEN);
    desktop.wait_for_no(ERROR);
    viewer.press("Next");
    desktop.wait_for_color(ERROR);
    assert!(desktop.find(GREEN).is_some());
    viewer.press("shift+n");
    desktop.wait_for_no(ERROR);
    viewer.press("Prior");
    desktop.wait_for_color(RED);
    assert_eq!(desktop.xdotool(&format!("getwindowname {}", viewer.window)), "b.glb - fire");
    viewer.leaves_on("Escape");
}

#[test]
fn files_that_give_nothing_to_show_end_the_viewer_before_it_needs_a_device() {
    let folder = Folder::new();
    fs::create_dir(folder.path("empty")).unwrap();
    write_cubes(&folder, "a.glb", &[RED]);
    folder.run_with("empty", NO_DRIVER).fails_naming(&["empty", ".glb"]);
    folder.run_with("a.glb gone.glb", NO_DRIVER).fails_naming(&["gone.glb"]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn render_draws_the_printed_view_as_the_screenshot_has_it_without_the_selection() {
    let desktop = Desktop::start();
    let folder = &desktop.folder;
    write_cubes(folder, "a.glb", &[RED, GREEN]);
    let viewer = desktop.open_viewer(&format!("a.glb --no-panel {PLAIN} --eye -3,4,9 --fov 55"));
    let red = desktop.wait_for_color(RED);
    viewer.click(red.middle(), 1);
    desktop.wait_for_patch(OUTLINE, |it| it.left < red.left && it.bottom > red.bottom);
    viewer.press("s");
    let saved =
        wait_for("a screenshot", || image::open(folder.path("a-001.png")).ok()).into_rgba8();
    viewer.press("v");
    let flags = wait_for("the flags", || Some(desktop.printed().lines().nth(1)?.to_owned()));
    viewer.press("i");
    desktop.wait_for_no(GREEN);
    viewer.leaves_on("Escape");

    for flags in [&flags, "--eye -3,4,9 --fov 55"] {
        folder.run(&format!("render a.glb -o b.png {PLAIN} {flags}")).exits(0);
        let drawn = folder.picture("b.png");
        let different = drawn.pixels().zip(saved.pixels()).filter(|(a, b)| a != b).count();
        assert!(drawn.dimensions() == saved.dimensions() && different < 20, "{different}: {flags}");
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_camera_flags_of_render_give_its_picture_and_are_printed_as_it_takes_them() {
    for given in [
        "--up -z --azimuth 70 --elevation 35 --margin 20",
        "--up x --elevation -20 --orthographic=12",
        "--up -y --azimuth 200 --orthographic --margin 10",
        "--up z --elevation 90 --azimuth 0 --distance 14",
        "--target 1,0.5,0",
    ] {
        let desktop = Desktop::start();
        let folder = &desktop.folder;
        write_cubes(folder, "a.glb", &[RED, GREEN]);
        let viewer = desktop.open_viewer(&format!("a.glb --no-panel {PLAIN} {given}"));
        desktop.wait_for_color(RED);
        viewer.press("s");
        let saved = wait_for("a screenshot", || image::open(folder.path("a-001.png")).ok());
        viewer.press("v");
        let printed = wait_for("the flags", || Some(desktop.printed().lines().nth(1)?.to_owned()));
        viewer.leaves_on("Escape");

        for flags in [given, &printed] {
            folder.run(&format!("render a.glb -o b.png {PLAIN} {flags}")).exits(0);
            let (drawn, saved) = (folder.picture("b.png"), saved.to_rgba8());
            let different = drawn.pixels().zip(saved.pixels()).filter(|(a, b)| a != b).count();
            assert!(different < 20, "{different}: {flags}");
        }
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_pasted_search_selects_on_enter_and_ends_on_escape_and_the_view_is_copied() {
    let desktop = Desktop::start();
    write_cubes(&desktop.folder, "a.glb", &[RED, GREEN]);
    let viewer = desktop.open_viewer(&format!("a.glb {PLAIN}"));
    let green = desktop.wait_for_color(GREEN);
    viewer.press("slash");
    viewer.wait_until_asleep();
    clipboard::paste(&desktop, &viewer, "node 1");
    viewer.wait_until_asleep();
    viewer.press("Return");
    desktop.wait_for_patch(OUTLINE, |it| it.left < green.left && it.right > green.right);
    let only_row = desktop.wait_for_color(SELECTED).top;
    viewer.wait_until_asleep();
    viewer.press("Escape");
    desktop.wait_for_patch(SELECTED, |it| it.top == only_row + 20);

    viewer.press("v");
    let copied = wait_for("the flags to be copied", || clipboard::read(&desktop));
    assert!(copied.starts_with("--eye ") && copied == desktop.printed().trim_end(), "{copied}");
    viewer.leaves_on("Escape");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_ground_is_that_of_render_whichever_axis_is_up() {
    for up in ["z", "-x"] {
        let desktop = Desktop::start();
        let folder = &desktop.folder;
        write_cubes(folder, "a.glb", &[RED, GREEN]);
        let flags = format!("--tonemap none --msaa 1 --margin 25 --up {up}");
        let viewer = desktop.open_viewer(&format!("a.glb --no-panel --ground {flags}"));
        desktop.wait_for_color(RED);
        viewer.press("s");
        let saved = wait_for("a screenshot", || image::open(folder.path("a-001.png")).ok());
        viewer.leaves_on("Escape");

        let [with, without] = ["--ground ", ""].map(|ground| {
            folder.run(&format!("render a.glb -o b.png {ground}{flags}")).exits(0);
            let (drawn, saved) = (folder.picture("b.png"), saved.to_rgba8());
            drawn.pixels().zip(saved.pixels()).filter(|(a, b)| a[2].abs_diff(b[2]) > 2).count()
        });
        assert!(with < 20 && without > 1000, "{up}: {with} and {without}");
    }
}
