//! The viewer's state, with no window and no device.

use super::axis::Axis;
use super::camera::{self, Lens};
use super::document::{Document, Opening};
use super::inspector::Summary;
use super::settings::{Settings, VIEWS};
use super::tree::Tree;
use super::viewport::Viewport;
use super::{ViewerArgs, grid};
use crate::cli::Cli;
use crate::framing::SIZE;
use crate::render::Up;
use anyhow::Result;
use clap::Parser;
use fire_core::glam::{Vec2, Vec3};
use fire_core::gltf::Loader;
use fire_core::{Background, DebugView, NodeId, Orbit, View};
use serde_json::json;

fn arguments(line: &str) -> ViewerArgs {
    Cli::try_parse_from(["fire"].into_iter().chain(line.split_whitespace())).unwrap().viewer
}

/// A triangle at the origin that carries another, a third far away, a lamp, one camera twice, and
/// an orthographic one.
fn open(line: &str) -> Result<Document> {
    let file = json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 1e5}]}},
        "buffers": [{"uri": "a.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
            "min": [0, 0, 0], "max": [1, 1, 0]}],
        "materials": [{"name": "Skin"}],
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 0}}]},
            {"extras": {"targetNames": ["Smile\u{1b}"]}, "primitives": [{"material": 0,
                "attributes": {"POSITION": 0}, "targets": [{"POSITION": 0}, {"POSITION": 0}]}]},
        ],
        "cameras": [
            {"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}},
            {"type": "orthographic", "orthographic": {"xmag": 5, "ymag": 5, "znear": 1, "zfar": 20}},
        ],
        "nodes": [
            {"name": "Body", "mesh": 0, "children": [1]},
            {"name": "Head", "mesh": 1, "translation": [0, 2, 0]},
            {"name": "Crate", "mesh": 0, "translation": [4, 0, -1]},
            {"name": "Headlamp", "translation": [0, 0, 2],
                "extensions": {"KHR_lights_punctual": {"light": 0}}},
            {"name": "$(first)", "camera": 0, "translation": [0, 0, 9]},
            {"name": "second", "camera": 0, "translation": [1, 0, 9]},
            {"name": "plan", "camera": 1, "translation": [1, 1, 9]},
        ],
        "scenes": [{"nodes": [0, 2, 3, 4, 5, 6]}],
    });
    let corners = [0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let bytes = file.to_string().into_bytes();
    let model = Loader::new().load_bytes("a", &bytes, |_: &str| Ok(corners.clone()))?;
    let ViewerArgs { pose, camera, triangles, .. } = arguments(line);
    Document::new(None, &model, None, &Opening { pose, camera }, triangles)
}

fn node(document: &Document, name: &str) -> NodeId {
    document.scene().find_node(name).unwrap()
}

fn first_orbit(line: &str) -> Orbit {
    let document = open(line).unwrap();
    document.home.orbit(&document, Lens::of(&arguments(line).camera), SIZE)
}

fn settings(line: &str) -> Settings {
    Settings::new(&arguments(line).look, first_orbit("").camera()).unwrap()
}

/// The node that `view` shows at this point.
fn seen_at(document: &mut Document, view: &View, point: Vec3) -> Option<String> {
    let pixel = view.camera.world_to_pixel(SIZE, point).unwrap();
    let hit = view.pick(&document.freeze(), SIZE, pixel);
    hit.map(|hit| document.node_name(hit.node))
}

const ON_BODY: Vec3 = Vec3::new(0.2, 0.2, 0.0);
const ON_HEAD: Vec3 = Vec3::new(0.2, 2.2, 0.0);
const ON_CRATE: Vec3 = Vec3::new(4.2, 0.2, -1.0);

#[test]
fn printed_flags_give_the_same_view_again_even_from_straight_above() {
    let (document, lens) = (open("").unwrap(), Lens::of(&arguments("--fov 65").camera));
    let top = std::f32::consts::FRAC_PI_2;
    for (azimuth, elevation) in [(0.4, 0.3), (0.0, top), (0.0, -top), (2.0, top)] {
        let mut orbit = first_orbit("--fov 65");
        orbit.set_angles(azimuth, elevation);
        orbit.pan(Vec2::new(30.0, -20.0), SIZE);
        let flags = camera::flags(&document, orbit, lens);
        for point in [ON_BODY, ON_HEAD, ON_CRATE] {
            let pixel = |orbit: Orbit| orbit.camera().world_to_pixel(SIZE, point).unwrap();
            assert!(pixel(orbit).distance(pixel(first_orbit(&flags))) < 0.7, "{flags}");
        }
    }
}

#[test]
fn a_target_alone_is_centred_and_an_eye_on_it_is_refused() {
    let middle =
        first_orbit("--target 4,0,-1").camera().world_to_pixel(SIZE, Vec3::new(4.0, 0.0, -1.0));
    assert!(middle.unwrap().distance(Vec2::new(400.0, 300.0)) < 0.01);
    assert!(open("--eye 1,2,3 --target 1,2,3").err().unwrap().to_string().contains("--eye"));
}

#[test]
fn a_camera_is_found_by_its_node_and_printed_as_numbers() {
    let printed = |line: &str| {
        let mut document = open(line).unwrap();
        assert!(document.camera.is_some());
        Viewport::new(Lens::of(&arguments(line).camera)).flags(&mut document)
    };
    assert_eq!(printed("--camera $(first)"), "--camera 0");
    assert_eq!(printed("--camera plan --up z"), "--camera 1 --up z");
    assert!(printed("--camera second").ends_with(&format!("--fov {}", 0.5_f32.to_degrees())));
    assert!(open("--camera third").err().unwrap().to_string().contains("no camera 'third'"));
}

#[test]
fn the_free_camera_takes_over_from_one_of_the_files_without_a_jump() {
    for name in ["second", "plan"] {
        let mut document = open(&format!("--camera {name}")).unwrap();
        let mut viewport = Viewport::new(Lens::of(&arguments("").camera));
        assert_eq!(settings("").caption(&document), format!("Through {name}"));
        let own = viewport.sight(&mut document).camera;
        (0..2).for_each(|_| viewport.toggle_orthographic(&mut document));
        let free = viewport.sight(&mut document).camera;
        assert_eq!(document.camera, None);
        for point in [ON_BODY, ON_HEAD, ON_CRATE] {
            let [a, b] = [own, free].map(|it| it.world_to_pixel(SIZE, point).unwrap());
            assert!(a.distance(b) < 0.01, "{name}: {a} and {b}");
        }
    }
}

#[test]
fn what_is_hidden_stays_hidden_through_reloads() {
    let (mut document, view) = (open("").unwrap(), View::new(first_orbit("").camera()));
    let [head, crate_] = ["Head", "Crate"].map(|name| node(&document, name));
    document.set_visible([(head, false), (crate_, false), (crate_, true)]);
    for _ in 0..2 {
        let old = std::mem::replace(&mut document, open("").unwrap());
        document.carry_over(&old).unwrap();
        let seen =
            [ON_BODY, ON_HEAD, ON_CRATE].map(|at| seen_at(&mut document, &view, at).is_some());
        assert_eq!(seen, [true, false, true]);
    }
}

#[test]
fn an_empty_scene_says_so_and_has_no_ground() {
    let bytes = json!({"asset": {"version": "2.0"}, "scenes": [{}]}).to_string().into_bytes();
    let model = Loader::new().load_bytes("a", &bytes, |_: &str| Ok(Vec::new())).unwrap();
    let document = Document::new(None, &model, None, &Opening::default(), arguments("").triangles);
    let (document, look) = (document.unwrap(), settings("--ground"));
    assert_eq!(look.caption(&document), "The scene has nothing to draw");
    assert_eq!(look.view(first_orbit("").camera(), Up::Z, &document).ground, None);
}

#[test]
fn the_ground_lies_under_the_model_whichever_axis_is_up() {
    let (document, camera) = (open("").unwrap(), first_orbit("").camera());
    for (up, height) in [(Up::Y, 0.0), (Up::Z, -1.0), (Up::MinusX, -5.0), (Up::MinusY, -3.0)] {
        let ground = settings("--ground").view(camera, up, &document).ground.unwrap();
        assert_eq!((ground.up, ground.height), (up.direction(), height));
    }
}

#[test]
fn every_debug_view_has_the_grid_and_the_plain_background() {
    let (mut document, camera) = (open("").unwrap(), first_orbit("").camera());
    let mut look = settings("--background transparent");
    look.choices.grid = true;
    document.set_grid(Some(Up::Y)).unwrap();
    let grid = document.scene().roots().find(|&it| it != document.root()).unwrap();
    assert!(!document.scene().appearance(grid).unwrap().debugged);
    assert!(VIEWS.iter().any(|it| it.0 == Some(DebugView::VertexColors)));
    for (shown, _) in &VIEWS[1..] {
        look.choices.debug_view = *shown;
        let view = look.view(camera, Up::Y, &document);
        assert_eq!(view.layers & grid::LAYER, grid::LAYER);
        assert_eq!(view.background, View::new(camera).background);
        document.dim_grid(look.grid_brightness());
        let is_dim = document.scene().appearance(grid).unwrap().tint.x < 1.0;
        assert_eq!(is_dim, matches!(shown, Some(DebugView::Wireframe | DebugView::Alpha)));
    }
}

#[test]
fn isolating_shows_one_branch_keeps_the_lights_and_outlasts_a_reload() {
    let (mut document, view) = (open("").unwrap(), View::new(first_orbit("").camera()));
    let seen =
        |it: &mut Document| [ON_BODY, ON_HEAD, ON_CRATE].map(|at| seen_at(it, &view, at).is_some());
    for (name, expected) in [("Body", [true, true, false]), ("Head", [false, true, false])] {
        document.isolate(Some(node(&document, name)));
        assert_eq!(seen(&mut document), expected, "{name}");
    }
    let lamp = node(&document, "Headlamp");
    assert_eq!(document.scene().inherited_appearance(lamp).unwrap().layers, Some(view.layers));
    document.isolate(Some(lamp));
    let mut reloaded = open("").unwrap();
    reloaded.carry_over(&document).unwrap();
    assert_eq!(seen(&mut reloaded), [false, true, false]);
    reloaded.isolate(None);
    assert_eq!(seen(&mut reloaded), [true; 3]);
}

#[test]
fn the_outline_follows_the_selection_and_changes_the_picture_once() {
    let mut document = open("").unwrap();
    let nodes = ["Body", "Crate"].map(|name| node(&document, name));
    for selected in [Some(nodes[0]), Some(nodes[1]), None] {
        let before = document.revision();
        document.selected = selected;
        (0..2).for_each(|_| document.outline_selection());
        let is_outlined = |it: &NodeId| document.scene().appearance(*it).unwrap().outline.is_some();
        assert_eq!(
            nodes.into_iter().filter(is_outlined).collect::<Vec<_>>(),
            Vec::from_iter(selected)
        );
        assert_eq!(document.revision(), before + 1);
    }
}

#[test]
fn a_selection_lists_its_materials_and_morphs_and_its_size_follows_them() {
    let mut document = open("").unwrap();
    let (body, head) = (Summary::new(&document, node(&document, "Body")), node(&document, "Head"));
    let materials: Vec<_> = body.materials.iter().map(|it| &it.1).collect();
    assert_eq!((body.triangles, body.vertices), (2, 6));
    assert_eq!(materials, ["Default material", "Skin"]);
    assert_eq!(document.morph_names(head), ["Smile\\u{1b}", "Target 1"]);
    document.selected = Some(head);
    assert_eq!(document.selection_bounds().unwrap().max, Vec3::new(1.0, 3.0, 0.0));
    document.set_morph_weight(head, 1, 0.5);
    assert_eq!(document.selection_bounds().unwrap().max, Vec3::new(1.5, 3.5, 0.0));
}

#[test]
fn a_search_lists_matches_under_their_ancestors() {
    let document = open("").unwrap();
    let mut tree = Tree::new(&document);
    let mut found = |text| {
        tree.search(text, &document);
        tree.rows
            .iter()
            .map(|&(it, depth)| format!("{depth}{}", document.node_name(it)))
            .collect::<Vec<_>>()
    };
    assert_eq!(found(" hEAD"), ["0Body", "1Head", "0Headlamp"]);
    assert_eq!(found("body"), ["0Body"]);
    assert_eq!((found("tail").len(), found("").len()), (0, 7));
    tree.search("head", &document);
    assert_eq!(tree.first_match(), Some(1));
}

#[test]
fn the_grid_changes_no_framing_and_leaves_nothing_behind() {
    let mut document = open("").unwrap();
    let state = |it: &mut Document| (it.freeze().exact_bounds(), it.assets().meshes().count());
    let (bounds, meshes) = state(&mut document);
    for (up, more) in [(Some(Up::Y), 1), (Some(Up::Z), 1), (None, 0)] {
        document.set_grid(up).unwrap();
        assert_eq!(state(&mut document), (bounds, meshes + more));
    }
    let view = settings("").view(first_orbit("").camera(), Up::Y, &document);
    assert_eq!(view.layers & grid::LAYER, 0);
}

#[test]
fn the_section_the_lights_and_the_colour_reach_the_view() {
    let (mut document, camera) = (open("").unwrap(), first_orbit("").camera());
    let mut look = settings("--background 0180fe");
    let view = look.view(camera, Up::Y, &document);
    assert_eq!(view.background, Background::srgb8([0x01, 0x80, 0xfe]));
    assert!(view.light_exposure.is_some_and(|gain| gain > 0.0 && gain < 1.0));
    assert_eq!(settings("--exposure 2").view(camera, Up::Y, &document).light_exposure, Some(1.0));

    (look.choices.lights, look.choices.is_cut, look.choices.cut.axis) = (false, true, Axis::X);
    for flipped in [false, true] {
        look.choices.cut.flipped = flipped;
        let view = look.view(camera, Up::Y, &document);
        let seen = [ON_BODY, ON_CRATE].map(|at| seen_at(&mut document, &view, at).is_some());
        assert_eq!((seen, view.light_exposure), ([!flipped, flipped], Some(0.0)));
    }
}
