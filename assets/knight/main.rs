//! Writes `knight.glb`: `cargo run -p fire-assets --example knight`.

mod body;
mod clips;
#[path = "../generator/container.rs"]
mod container;
mod glb;
mod loft;
mod skeleton;

fn generate() -> Vec<u8> {
    glb::write(&body::knight(), &body::sword(), &clips::all())
}

fn main() -> std::io::Result<()> {
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/knight.glb"), generate())
}

#[test]
fn the_stored_knight_is_up_to_date() {
    let advice = "run `cargo run -p fire-assets --example knight`";
    assert!(generate() == fire_assets::KNIGHT_GLB, "{advice}");
}
