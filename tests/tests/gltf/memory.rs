//! Models that need more memory than there is.

use crate::fixture::{Fixture, data_uri, encoded, ktx2_of, uastc_ktx2};
use crate::{load_with, samples};
use fire_core::backend::DeviceKind;
use fire_core::gltf::{LoadErrorKind, Loader};
use image::{GrayImage, ImageFormat};
use serde_json::{Value, json};

/// So many shares leave a model only the 16 MiB that every model may have.
fn poor_loader() -> Loader {
    Loader::new().threads(1).memory_shares(usize::MAX)
}

fn zeros(file: &mut Fixture, count: usize) -> usize {
    file.push("accessors", json!({"componentType": 5126, "count": count, "type": "VEC3"}))
}

fn instanced(mut file: Fixture, count: usize) -> Fixture {
    let moves = zeros(&mut file, count);
    file.set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", moves.into());
    file
}

fn gray(side: u32, format: ImageFormat) -> Vec<u8> {
    encoded(GrayImage::new(side, side), format)
}

/// Small files, each of which multiplies something else.
fn greedy_files() -> Vec<(&'static str, Fixture)> {
    let mut sparse = Fixture::triangle();
    let positions = sparse.sparse(3_000_000, &[(1, [1.0; 3])]);
    sparse.primitive()["attributes"]["POSITION"] = positions.into();

    let mut targets = Fixture::with_positions(&[[0u8; 3]; 30_000]);
    targets.primitive()["targets"] = vec![json!({"POSITION": 0}); 200].into();

    let mut weights = Fixture::triangle();
    weights.primitive()["targets"] = vec![json!({}); 200].into();

    let mut parts = Fixture::triangle();
    let part = parts.primitive().clone();
    parts.set("/meshes/0/primitives", vec![part; 300].into());
    parts.set("/nodes", vec![json!({"mesh": 0}); 300].into());

    let mut joints = samples::skinned();
    joints.set("/skins", vec![json!({"joints": vec![1; 1000]}); 60].into());

    let mut images = Fixture::with_image(&gray(512, ImageFormat::Png));
    for index in 1..20 {
        let view = images.view(&gray(512, ImageFormat::Png));
        images.push("images", json!({"bufferView": view}));
        images.push("textures", json!({"source": index}));
        images.push("materials", json!({"emissiveTexture": {"index": index}}));
    }

    let mut basis = uastc_ktx2([0; 4]);
    (basis[21], basis[25]) = (32, 32);

    let mut meshopt = samples::meshopt();
    meshopt.set("/bufferViews/0/extensions/KHR_meshopt_compression/count", json!(9_000_000));

    let mut keys = Fixture::triangle();
    keys.channel("0/scale", "STEP", &[0.0], &[[1.0f32; 3]]);
    keys.set("/accessors/1", json!({"componentType": 5126, "count": 9_000_000, "type": "SCALAR"}));

    let mut extras = Fixture::triangle();
    extras.set("/nodes/0/extras", vec![json!({"a": 0}); 50_000].into());

    vec![
        ("instances", instanced(Fixture::triangle(), 16_000_000)),
        ("instances that load but cannot be placed", instanced(Fixture::triangle(), 50_000)),
        ("instances with weights", instanced(weights, 2000)),
        ("sparse positions", sparse),
        ("morph targets", targets),
        ("parts", parts),
        ("joints", joints),
        ("many images", images),
        ("PNG", Fixture::textured(json!({"uri": data_uri(&gray(2048, ImageFormat::Png))}))),
        ("JPEG", Fixture::with_image(&gray(2048, ImageFormat::Jpeg))),
        ("WebP", Fixture::with_image(&gray(2048, ImageFormat::WebP))),
        ("KTX2", Fixture::with_image(&ktx2_of(37, [4096; 2], 2, &[&[0; 9]], b""))),
        ("Basis", Fixture::with_image(&basis)),
        ("meshopt", meshopt),
        ("keys", keys),
        ("extras", extras),
    ]
}

#[test]
fn a_model_that_cannot_fit_is_refused_for_that_before_its_memory_is_allocated() {
    for (kind, file) in greedy_files() {
        let bytes = file.glb();
        let heap = allocation_counter::measure(|| {
            let error = load_with(&poor_loader(), &bytes).expect_err(kind);
            assert_eq!(error.kind(), LoadErrorKind::OutOfMemory, "{kind}: {error}");
            assert!(error.message().contains("memory"), "{kind}: {error}");
        });
        assert!(heap.bytes_max < 6 << 20, "{kind}: {} bytes were held", heap.bytes_max);
    }
}

#[test]
fn a_draco_stream_is_held_to_the_memory_whatever_its_accessors_say() {
    let mut file = samples::draco();
    let view = file.view(&[&b"DRACO\x02\x03\0\0\0\0"[..], &9_000_000u32.to_le_bytes()].concat());
    file.primitive()["extensions"]["KHR_draco_mesh_compression"]["bufferView"] = view.into();
    let error = load_with(&poor_loader(), &file.glb()).unwrap_err();
    assert_eq!(error.kind(), LoadErrorKind::OutOfMemory, "{error}");
}

#[test]
fn warnings_are_weighed_too() {
    let error = load_with(
        &poor_loader(),
        &Fixture::triangle().set("/textures", vec![json!({}); 30_000].into()).glb(),
    );
    assert_eq!(error.unwrap_err().kind(), LoadErrorKind::OutOfMemory);
}

#[test]
fn a_fallback_image_is_weighed_too() {
    let mut file = samples::image_in("EXT_texture_webp", b"RIFF");
    file.push("images", json!({"uri": data_uri(&gray(1600, ImageFormat::Png))}));
    let error = load_with(&poor_loader(), &file.set("/textures/0/source", json!(1)).glb());
    assert_eq!(error.unwrap_err().kind(), LoadErrorKind::OutOfMemory);
}

#[test]
fn each_kind_of_device_is_left_what_it_takes() {
    let loads = |file: &Fixture| {
        let kinds = [DeviceKind::Discrete, DeviceKind::Integrated, DeviceKind::Software];
        kinds.map(|kind| load_with(&poor_loader().drawn_on(kind), &file.glb()).is_ok())
    };
    assert_eq!(loads(&Fixture::with_image(&gray(1100, ImageFormat::Png))), [true, false, false]);
    let triangles = instanced(Fixture::with_positions(&[[0u8; 3]; 3000]), 100);
    assert_eq!(loads(&triangles), [true, true, false]);
}

#[test]
fn what_fits_is_not_refused_for_counts_that_cost_nothing() {
    let mut file = Fixture::with_positions(&[[0u8; 3]; 90_000]);
    let targets: Value = (0..1000).map(|_| json!({"POSITION": zeros(&mut file, 90_000)})).collect();
    file.primitive()["targets"] = targets;
    let mut limits = fire_core::gltf::Limits::default();
    limits.decoded_bytes = 8 << 20;
    for (name, file) in samples::all().into_iter().chain([("empty targets", file)]) {
        let model = load_with(&poor_loader().limits(limits), &file.glb()).expect(name);
        assert_eq!(model.warnings(), [], "{name}");
    }
}
