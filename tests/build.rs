//! Compiles the tests' shaders.

fn main() {
    fire_shader_compiler::build("shaders");
}
