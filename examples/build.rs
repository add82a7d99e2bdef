//! Compiles the examples' shaders.

fn main() {
    fire_shader_compiler::build("shaders");
}
