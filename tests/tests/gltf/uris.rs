//! Which files a model may name, and how.

use crate::fixture::{Fixture, data_uri};
use crate::load_bytes;
use fire_core::WarningKind;
use fire_core::gltf::{self, ForeignFormat, LoadErrorKind, Loader};
use serde_json::json;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

fn write(path: PathBuf, bytes: &[u8]) -> PathBuf {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, bytes).unwrap();
    path
}

/// Writes a model that names its buffer by `uri`, and loads it.
fn load_naming(loader: &Loader, folder: &Path, uri: &str) -> Result<usize, LoadErrorKind> {
    let model =
        loader.load(write(folder.join("Model.GLTF"), &Fixture::triangle().gltf_naming(uri)));
    model.map(|model| model.assets().meshes().count()).map_err(|error| error.kind())
}

#[test]
fn files_are_found_however_exporters_spell_them() {
    for (name, uri) in [
        ("a b.bin", "a%20b.bin"),
        ("a b.bin", "a b.bin"),
        ("♥.bin", "%E2%99%A5.bin"),
        ("a%20b.bin", "a%20b.bin"),
        ("100%FF#1.bin", "100%FF#1.bin"),
        ("data/a.bin", ".\\data\\a.bin"),
        ("Data/A.BIN", "data/a.bin"),
        ("data/../a.bin", "data/../a.bin"),
    ] {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("model");
        write(folder.join(name), &Fixture::triangle().binary);
        assert_eq!(load_naming(&Loader::new(), &folder, uri), Ok(1), "{uri}");
    }
}

#[test]
fn absolute_paths_and_urls_never_reach_the_resolver() {
    for uri in [
        "/a.bin",
        "%2Fa.bin",
        "\\\\host\\a.bin",
        "C:\\a.bin",
        "file:///a.bin",
        "https://example.invalid/a",
    ] {
        let image = Fixture::textured(json!({"uri": uri})).gltf();
        for bytes in [Fixture::triangle().gltf_naming(uri), image] {
            let error = Loader::new()
                .load_bytes("a", &bytes, |path| panic!("asked for {path}"))
                .unwrap_err();
            assert_eq!(error.kind(), LoadErrorKind::ForbiddenUri, "{uri}");
        }
    }
}

#[test]
fn the_resolver_gets_a_decoded_path_with_forward_slashes() {
    let file = Fixture::triangle();
    let model = Loader::new().load_bytes("a", &file.gltf_naming("x\\a%20b.bin"), |path| {
        assert_eq!(path, "x/a b.bin");
        Ok(file.binary.clone())
    });
    assert_eq!(model.unwrap().assets().meshes().count(), 1);
}

#[test]
fn data_uris_may_be_escaped_wrapped_or_unpadded() {
    let mut file = Fixture::triangle();
    let expected = crate::first_mesh(&file.load());
    file.binary.push(0);
    let plain = data_uri(&file.binary);
    let escaped: String = file.binary.iter().map(|byte| format!("%{byte:02X}")).collect();
    for uri in [
        format!("data:,{escaped}"),
        plain.replace("application/octet-stream", "text/plain;charset=utf-8"),
        plain.replace('=', ""),
        plain.replace('=', "%3D").replace("AAAA", "AAAA\r\n"),
    ] {
        assert_eq!(
            crate::first_mesh(&load_bytes(&file.gltf_naming(&uri)).unwrap()),
            expected,
            "{uri}"
        );
    }
    for uri in ["data:;base64,@@@@", "data:a/b;base64", "data:a/b;;base64,AAAA"] {
        assert_eq!(
            load_bytes(&file.gltf_naming(uri)).unwrap_err().kind(),
            LoadErrorKind::InvalidUri
        );
    }
}

#[test]
fn a_missing_buffer_is_an_error_but_a_missing_image_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let load = |uri| load_naming(&Loader::new(), folder.path(), uri);
    assert_eq!(load("gone.bin"), Err(LoadErrorKind::Io(ErrorKind::NotFound)));
    assert_eq!(load("."), Err(LoadErrorKind::Io(ErrorKind::IsADirectory)));
    write(
        folder.path().join("lfs.bin"),
        b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n",
    );
    assert_eq!(load("lfs.bin"), Err(LoadErrorKind::NotGltf(ForeignFormat::GitLfsPointer)));

    let path =
        write(folder.path().join("a.gltf"), &Fixture::textured(json!({"uri": "gone.png"})).gltf());
    let model = gltf::load(path).unwrap();
    assert_eq!(
        (model.warnings()[0].kind(), model.warnings()[0].place()),
        (WarningKind::MissingImage, "/images/0")
    );
    assert_eq!(model.assets().materials().next().unwrap().1.textures().count(), 0);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_refused_without_waiting_for_a_writer() {
    let folder = tempfile::tempdir().unwrap();
    let made = std::process::Command::new("mkfifo").arg(folder.path().join("a.bin")).status();
    assert!(made.unwrap().success());
    let loaded = load_naming(&Loader::new(), folder.path(), "a.bin");
    assert_eq!(loaded, Err(LoadErrorKind::Io(ErrorKind::InvalidInput)));
}

#[cfg(unix)]
#[test]
fn every_way_out_of_the_folder_is_refused_and_hides_what_exists_there() {
    use std::os::unix::fs::symlink;
    let root = tempfile::tempdir().unwrap();
    let (inside, binary) = (root.path().join("upload"), Fixture::triangle().binary);
    write(inside.join("a.bin"), &binary);
    let outside = write(root.path().join("upload2/a.bin"), &binary);
    symlink(&outside, inside.join("out.bin")).unwrap();
    symlink(root.path().join("upload2"), inside.join("out")).unwrap();
    symlink(root.path().join("gone"), inside.join("dangling.bin")).unwrap();
    symlink("a.bin", inside.join("in.bin")).unwrap();

    let wider = Loader::new().confine(root.path());
    for loader in [Loader::new(), Loader::new().confine(&inside)] {
        for uri in ["a.bin", "in.bin"] {
            assert_eq!(load_naming(&loader, &inside, uri), Ok(1), "{uri}");
        }
        let existing = [
            "../upload2/a.bin",
            "..%2Fupload2\\a.bin",
            "%2e%2E%5Cupload2/a.bin",
            "out.bin",
            "OUT.BIN",
            "out/a.bin",
            "out/../upload2/a.bin",
            "../upload2/../upload/a.bin",
        ];
        for uri in existing {
            assert_eq!(load_naming(&wider, &inside, uri), Ok(1), "{uri}");
        }
        let absent = ["../gone.bin", "out/gone.bin", "OUT/gone.bin", "dangling.bin"];
        for uri in existing.into_iter().chain(absent) {
            let image = Fixture::textured(json!({"uri": uri})).gltf();
            for bytes in [Fixture::triangle().gltf_naming(uri), image] {
                let error = loader.load(write(inside.join("a.gltf"), &bytes)).unwrap_err();
                assert_eq!(error.kind(), LoadErrorKind::ForbiddenUri, "{uri}");
                let names_file = error.message().to_lowercase().contains(".bin\"");
                assert!(names_file && error.message().contains("--confine"), "{error}");
            }
        }
    }
    assert_eq!(
        load_naming(&Loader::new().confine(&inside), root.path(), "upload/a.bin"),
        Err(LoadErrorKind::ForbiddenUri)
    );
}

#[cfg(unix)]
#[test]
fn a_model_may_be_reached_through_links_unless_they_leave_a_chosen_root() {
    use std::os::unix::fs::symlink;
    let (root, file) = (tempfile::tempdir().unwrap(), Fixture::triangle());
    let at = |name| root.path().join(name);
    write(at("store/a.gltf"), &file.gltf_naming("a.bin"));
    write(at("store/a.bin"), &file.binary);
    write(at("view/a.bin"), &file.binary);
    symlink(at("store"), at("alias")).unwrap();
    symlink(at("store/a.gltf"), at("view/a.gltf")).unwrap();
    for model in ["alias/a.gltf", "view/a.gltf"] {
        assert_eq!(gltf::load(at(model)).unwrap().assets().meshes().count(), 1, "{model}");
    }
    let error = Loader::new().confine(at("view")).load(at("view/a.gltf")).unwrap_err();
    assert_eq!(error.kind(), LoadErrorKind::ForbiddenUri);
}

#[test]
fn the_resolver_is_asked_for_no_path_that_climbs_out() {
    let file = Fixture::triangle();
    let load = |loader: &Loader, uri| {
        let model = loader
            .load_bytes("assets/car/a.gltf", &file.gltf_naming(uri), |_| Ok(file.binary.clone()));
        model.map(drop).map_err(|error| error.kind())
    };
    let (own, wider) = (Loader::new(), Loader::new().confine("assets"));
    assert_eq!(load(&own, "x/../a.bin"), Ok(()));
    for uri in ["../a.bin", "..\\a.bin", "x/%2E%2E/./../a.bin"] {
        assert_eq!(load(&own, uri), Err(LoadErrorKind::ForbiddenUri), "{uri}");
        assert_eq!(load(&wider, uri), Ok(()), "{uri}");
    }
    assert_eq!(load(&wider, "../../assets2/a.bin"), Err(LoadErrorKind::ForbiddenUri));
}
