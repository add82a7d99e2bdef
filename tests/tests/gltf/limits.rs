//! Limits, and small files that ask for a great deal.

use crate::fixture::{Fixture, plain_image, uastc_ktx2};
use crate::{load_with, samples};
use fire_core::gltf::{Limits, LoadErrorKind, Loader};
use serde_json::json;

#[test]
fn each_limit_admits_its_value_and_refuses_one_more() {
    let file = Fixture::with_image(&plain_image([0; 3], image::ImageFormat::Png)).gltf();
    let length = file.len() as u64;
    type Setter = fn(&mut Limits, u64);
    let setters: [(u64, Setter); 5] = [
        (length, |limits, value| limits.file_bytes = value),
        (length, |limits, value| limits.json_bytes = value),
        (8, |limits, value| limits.image_size = value as u32),
        (3, |limits, value| limits.elements = value as u32),
        (3, |limits, value| limits.items = value as u32),
    ];
    for (needed, set) in setters {
        let outcomes = [needed, needed - 1].map(|value| {
            let mut limits = Limits::default();
            set(&mut limits, value);
            load_with(&Loader::new().limits(limits), &file).err().map(|error| error.kind())
        });
        assert_eq!(outcomes, [None, Some(LoadErrorKind::Limit)], "{needed}");
    }
}

/// The file is refused by a limit, having never held more than `most_bytes`.
#[track_caller]
fn assert_refused_within(file: &Fixture, limits: Limits, most_bytes: u64) {
    let (bytes, loader) = (file.glb(), Loader::new().threads(1).limits(limits));
    let heap = allocation_counter::measure(|| {
        let error = load_with(&loader, &bytes).unwrap_err();
        assert_eq!(error.kind(), LoadErrorKind::Limit, "{error}");
    });
    assert!(heap.bytes_max < most_bytes, "{} bytes were held", heap.bytes_max);
}

fn without_view(count: u64) -> Fixture {
    let mut file = Fixture::triangle();
    file.set("/accessors/0/bufferView", json!(null)).set("/accessors/0/count", count.into());
    file
}

#[test]
fn huge_claims_are_refused_before_anything_is_allocated() {
    let mut many_arrays = without_view(200_000_000);
    let accessor = many_arrays.json["accessors"][0].clone();
    many_arrays.set("/accessors", vec![accessor; 4].into());

    let mut instances = Fixture::triangle();
    instances
        .push("accessors", json!({"componentType": 5126, "count": 200_000_000, "type": "VEC3"}));
    instances.set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE", json!(1));

    let mut meshopt = samples::meshopt();
    meshopt.set("/bufferViews/0/extensions/KHR_meshopt_compression/count", json!(4_000_000_000u32));

    let mut png = Vec::new();
    png::Encoder::new(&mut png, 30_000, 30_000)
        .write_header()
        .unwrap()
        .write_chunk(png::chunk::IDAT, &[0])
        .unwrap();
    let mut ktx2 = uastc_ktx2([0; 4]);
    ktx2[22] = 1;

    let vertices = without_view(4_000_000_000);
    assert!(vertices.glb().len() < 1024);
    for file in [
        vertices,
        many_arrays,
        instances,
        meshopt,
        Fixture::with_image(&png),
        Fixture::with_image(&ktx2),
    ] {
        assert_refused_within(&file, Limits::default(), 1 << 20);
    }
}

#[test]
fn multiplying_small_things_counts_against_the_limits() {
    let mut limits = Limits::default();
    (limits.decoded_bytes, limits.items) = (2 << 20, 10_000);

    let mut primitives = Fixture::triangle();
    let primitive = primitives.primitive().clone();
    primitives
        .set("/meshes/0/primitives", vec![primitive; 200].into())
        .set("/nodes", vec![json!({"mesh": 0}); 200].into());

    let mut targets = without_view(30_000);
    let offsets = targets.accessor(&[[0u8; 3]; 30_000]);
    targets.primitive()["targets"] = vec![json!({"POSITION": offsets}); 200].into();

    let mut weights = Fixture::triangle();
    weights.primitive()["targets"] = vec![json!({}); 2000].into();
    weights.set("/nodes", vec![json!({"mesh": 0}); 400].into());

    for file in [primitives, targets, weights] {
        assert_refused_within(&file, limits, 3 << 20);
    }
}
