//! Loads arbitrary bytes, then places, animates and removes whatever loads.
//!
//! An input is a GLB, or JSON followed by a zero byte and the content of every file that it names,
//! so that a mutation of binary data needs no matching change to a length or to base64.

#![no_main]

#[path = "../../tests/gltf/exercise.rs"]
mod exercise;
#[path = "../../tests/gltf/fixture.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod fixture;
#[path = "../../tests/gltf/samples.rs"]
mod samples;

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| {
    let end = input.iter().position(|&byte| byte == 0).filter(|_| !input.starts_with(b"glTF"));
    let (file, binary) = end.map_or((input, &[][..]), |end| (&input[..end], &input[end + 1..]));
    _ = exercise::load_and_use(file, binary);
});

/// Puts the tests' samples where `cargo fuzz run` looks for its corpus.
fn write_seeds() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/load");
    std::fs::create_dir_all(&folder).expect("a writable corpus");
    for (name, mut sample) in samples::all() {
        let (glb, gltf) = (sample.glb(), sample.gltf());
        let json = sample.set("/buffers/0/uri", "data.bin".into()).json.to_string();
        let split = [json.as_bytes(), &[0], &sample.binary].concat();
        for (extension, bytes) in [("glb", glb), ("gltf", gltf), ("split", split)] {
            std::fs::write(folder.join(name).with_extension(extension), bytes)
                .expect("a writable corpus");
        }
    }
}
