//! Seeded damage to valid files: each is refused or works, and none panics.

use crate::exercise::load_and_use;
use crate::samples;
use serde_json::{Value, json};

#[test]
fn every_sample_works_undamaged_in_both_containers() {
    for (name, file) in samples::all() {
        file.load();
        assert_eq!(
            [file.glb(), file.gltf()].map(|bytes| load_and_use(&bytes, &[])),
            [Ok(()), Ok(())],
            "{name}"
        );
    }
}

#[test]
fn a_file_or_buffer_cut_at_any_length_is_refused() {
    for (name, file) in samples::all() {
        for bytes in [file.glb(), file.gltf()] {
            for length in 0..bytes.len() {
                assert!(load_and_use(&bytes[..length], &[]).is_err(), "{name} at {length}");
            }
        }
        let json = file.gltf_naming("a.bin");
        for length in 0..file.binary.len() {
            assert!(load_and_use(&json, &file.binary[..length]).is_err(), "{name} at {length}");
        }
    }
}

/// Both outcomes must be common, or the damage tests little.
fn assert_mixed(outcomes: impl Iterator<Item = bool>) {
    let (loaded, refused): (Vec<_>, Vec<_>) = outcomes.partition(|loaded| *loaded);
    assert!(
        loaded.len().min(refused.len()) >= 100,
        "{} loaded, {} refused",
        loaded.len(),
        refused.len()
    );
}

#[test]
fn damaged_binary_data_is_refused_or_works() {
    let samples = samples::all();
    assert_mixed((0..4000).map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut file = samples[random.usize(..samples.len())].1.clone();
        for _ in 0..random.usize(1..5) {
            let (at, any) = (random.usize(..file.binary.len()), random.u8(..));
            file.binary[at] = [0, 0x7f, 0x80, 0xff, any][random.usize(..5)];
        }
        load_and_use(&file.glb(), &[]).is_ok()
    }))
}

/// Some value inside `value`, most often a leaf.
fn pick<'a>(value: &'a mut Value, random: &mut fastrand::Rng) -> &'a mut Value {
    let count = value.as_array().map_or(0, Vec::len) + value.as_object().map_or(0, |map| map.len());
    if count == 0 || random.u8(..16) == 0 {
        return value;
    }
    let index = random.usize(..count);
    match value {
        Value::Object(members) => pick(members.values_mut().nth(index).unwrap(), random),
        array => pick(&mut array[index], random),
    }
}

#[test]
fn damaged_json_is_refused_or_works() {
    let samples = samples::all();
    let odd = json!([
        null,
        true,
        -1,
        0,
        1,
        2,
        3,
        4,
        5,
        6,
        0.5,
        255,
        5120,
        5121,
        5123,
        5125,
        5126,
        65536,
        u32::MAX,
        u64::MAX,
        3e38,
        -1e300,
        1e-40,
        "",
        "\u{1b}",
        "SCALAR",
        "VEC2",
        "VEC4",
        "MAT4",
        "weights",
        "CUBICSPLINE",
        [],
        [0],
        [0, 0],
        {}
    ]);
    let odd = odd.as_array().unwrap();
    assert_mixed((0..8000).map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut file = samples[random.usize(..samples.len())].1.clone();
        for _ in 0..random.usize(1..4) {
            let value = match random.u8(..4) {
                0 => pick(&mut file.json, &mut random).clone(),
                _ => odd[random.usize(..odd.len())].clone(),
            };
            *pick(&mut file.json, &mut random) = value;
        }
        load_and_use(&file.glb(), &[]).is_ok()
    }))
}
