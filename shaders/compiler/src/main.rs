//! Compiles `shaders/wgsl`, and rewrites the stored SPIR-V and the Rust side of each program:
//! `cargo run -p fire-shader-compiler`. It works only in fire's own checkout.

fn main() -> anyhow::Result<()> {
    fire_shader_compiler::update_stored_files()
}
