//! GLB, JSON as people save it, versions, and files that are something else.

use crate::fixture::{Fixture, TRIANGLE, glb_of};
use crate::{first_mesh, load_bytes, load_with, samples};
use fire_core::glam::Vec3;
use fire_core::gltf::{ForeignFormat, LoadErrorKind, Loader};
use fire_core::{ItemKind, WarningKind};
use serde_json::json;
use std::sync::{Arc, Mutex};

#[track_caller]
fn assert_triangle(bytes: &[u8]) {
    let model = load_with(&Loader::new().strict(true), bytes).unwrap();
    assert_eq!(first_mesh(&model).positions, TRIANGLE.map(Vec3::from));
}

#[test]
fn text_opens_with_any_byte_order_mark_and_line_ending() {
    let text = String::from_utf8(Fixture::triangle().gltf()).unwrap();
    assert_triangle(text.as_bytes());
    let marked = format!("\u{feff}\r\n{}\r\n\0\0", text.replace('\n', "\r\n"));
    assert_triangle(marked.as_bytes());
    assert_triangle(&marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_triangle(&marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
}

#[test]
fn a_name_that_is_not_utf8_is_replaced_with_a_warning() {
    let model = load_bytes(b"{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"name\":\"caf\xe9\"}]}")
        .unwrap();
    assert_eq!(model.labels(ItemKind::Node)[0].name(), Some("caf\u{fffd}"));
    assert_eq!(model.warnings()[0].kind(), WarningKind::Repaired);
}

#[test]
fn half_a_surrogate_pair_is_replaced_with_a_warning_wherever_it_stands() {
    for (written, name) in [
        (r"a\ud83d", "a\u{fffd}"),
        (r"caf\uDCE9.", "caf\u{fffd}."),
        (r"\ude00\ud83d\u0041", "\u{fffd}\u{fffd}A"),
        (r"\ud83d\ud83d\ude00\\\ud83d\n", "\u{fffd}\u{1f600}\\\u{fffd}\n"),
        (r"\ud83d\ude00\\ud83d", "\u{1f600}\\ud83d"),
    ] {
        let text = r#"{"asset":{"version":"2.0"},"@":0,"nodes":[{"name":"@","extras":{"@":"@"}}]}"#;
        let model = load_bytes(text.replace('@', written).as_bytes()).unwrap();
        assert_eq!(model.labels(ItemKind::Node)[0].name(), Some(name));
        assert_eq!(model.warnings().len(), usize::from(name.contains('\u{fffd}')), "{written}");
    }
}

#[test]
fn extensions_that_carry_only_metadata_pass_a_strict_load() {
    let names =
        json!(["KHR_xmp_json_ld", "KHR_xmp", "EXT_structural_metadata", "EXT_mesh_features"]);
    let mut file = Fixture::triangle();
    assert_triangle(&file.set("/extensionsUsed", names.clone()).glb());
    assert_triangle(&file.set("/extensionsRequired", names).glb());
}

#[test]
fn glb_opens_with_unknown_chunks_and_sloppy_padding() {
    let file = Fixture::triangle();
    let json = file.json.to_string().into_bytes();
    assert_triangle(&glb_of(&[(b"JSON", &json), (b"BIN\0", &file.binary), (b"ABCD", &[1; 8])]));
    assert_triangle(&glb_of(&[
        (b"JSON", &[&json[..], &[0; 3]].concat()),
        (b"BIN\0", &file.binary),
    ]));
    assert_triangle(&[&file.glb()[..], b"\n\0"].concat());
}

#[test]
fn a_damaged_glb_is_refused() {
    let file = Fixture::triangle();
    let json = file.json.to_string().into_bytes();
    let patched = |offset: usize, word: u32| {
        let mut bytes = file.glb();
        bytes[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
        bytes
    };
    for bytes in [
        patched(8, 4),
        patched(8, u32::MAX),
        patched(12, u32::MAX),
        glb_of(&[]),
        glb_of(&[(b"BIN\0", &file.binary), (b"JSON", &json)]),
        glb_of(&[(b"JSON", &json), (b"JSON", &json)]),
    ] {
        assert_eq!(load_bytes(&bytes).unwrap_err().kind(), LoadErrorKind::Container);
    }
    assert_eq!(load_bytes(&patched(4, 3)).unwrap_err().kind(), LoadErrorKind::UnsupportedVersion);
}

#[test]
fn other_formats_are_told_what_they_are() {
    use ForeignFormat::*;
    let files: [(&[u8], _); 12] = [
        (b" \n", Empty),
        (br#"{"asset":{"version":"1.0"},"nodes":{"a":{}}}"#, Gltf1),
        (br#"{"asset":{"version":1}}"#, Gltf1),
        (br#"{"scene":"default","scenes":{"default":{}}}"#, Gltf1),
        (b"glTF\x01\0\0\0\x14\0\0\0\0\0\0\0\0\0\0\0", Gltf1),
        (b"# a cube\r\no cube\r\nv 0 0 0\r\n", Obj),
        (b"Kaydara FBX Binary  \0\x1a\0", Fbx),
        (b"; FBX 7.4.0 project file\n", Fbx),
        (b"PK\x03\x04\x14\0", Zip),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", GitLfsPointer),
        (b"\n<!DOCTYPE html>", Markup),
        (b"glTX\x02\0\0\0", Unknown),
    ];
    for (bytes, format) in files {
        assert_eq!(load_bytes(bytes).unwrap_err().kind(), LoadErrorKind::NotGltf(format));
    }
}

#[test]
fn a_later_minor_version_opens_unless_the_file_needs_it() {
    let mut file = Fixture::triangle();
    assert_triangle(&file.set("/asset/version", json!("2.3")).glb());
    file.set("/asset/minVersion", json!("2.1"));
    file.assert_refused(LoadErrorKind::UnsupportedVersion, "/asset/minVersion");
    file.set("/asset/version", json!("3.0"));
    file.assert_refused(LoadErrorKind::UnsupportedVersion, "/asset/version");
}

#[test]
fn integers_may_be_written_as_floats_and_absent_things_as_null() {
    let mut file = Fixture::triangle();
    file.set("/nodes/0/mesh", json!(0.0)).set("/accessors/0/componentType", json!(5126.0));
    file.set("/nodes/0/children", json!(null))
        .set("/skins", json!(null))
        .set("/nodes/1", json!(null));
    assert_triangle(&file.glb());
}

#[test]
fn broken_and_bottomless_json_is_a_syntax_error() {
    let deep = format!(
        r#"{{"asset":{{"version":"2.0"}},"nodes":[{0}{1}]}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    for text in [r#"{"asset":{"version":"2.0"},}"#, r#"{"asset":{"#, &deep] {
        assert_eq!(load_bytes(text.as_bytes()).unwrap_err().kind(), LoadErrorKind::Syntax);
    }
}

#[test]
fn an_unknown_extension_warns_if_optional_and_fails_if_required_or_strict() {
    let mut file = Fixture::triangle();
    file.set("/extensionsUsed", json!(["KHR_materials_ior", "ACME_a"]));
    let model = file.load_warning(&[(WarningKind::UnsupportedExtension, "/extensionsUsed/1")]);
    assert_eq!(model.extensions(), ["ACME_a", "KHR_materials_ior"]);
    let error = load_with(&Loader::new().strict(true), &file.glb()).unwrap_err();
    assert_eq!(error.kind(), LoadErrorKind::Strict(WarningKind::UnsupportedExtension));
    file.set("/extensionsRequired", json!(["ACME_a"]));
    file.assert_refused(LoadErrorKind::UnsupportedExtension, "/extensionsRequired/0");
}

#[test]
fn an_error_names_the_file_and_place_and_escapes_the_files_text() {
    let mut file = Fixture::triangle();
    file.set("/extensionsRequired", json!(["\u{1b}[2J"]));
    let text = load_bytes(&file.glb()).unwrap_err().to_string();
    assert!(
        text.starts_with("test.glb: /extensionsRequired/0: ") && text.contains("\\u{1b}[2J"),
        "{text}"
    );
}

#[test]
fn progress_counts_each_mesh_and_image_once() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let record = seen.clone();
    let loader =
        Loader::new().threads(4).progress(move |p| record.lock().unwrap().push((p.done, p.total)));
    load_with(&loader, &samples::showroom().glb()).unwrap();
    assert_eq!(*seen.lock().unwrap(), [(0, 2), (1, 2), (2, 2)]);
}

#[test]
fn the_first_fault_is_reported_however_many_threads_look() {
    let mut file = Fixture::triangle();
    for index in 1..3000 {
        file.push("nodes", json!({"mesh": usize::from(index >= 700)}));
    }
    for threads in [1, 2, 8] {
        let error = load_with(&Loader::new().threads(threads), &file.glb()).unwrap_err();
        assert_eq!(error.place(), "/nodes/700/mesh");
    }
}
