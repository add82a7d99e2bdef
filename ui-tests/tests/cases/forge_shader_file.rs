//! Safe code cannot pass its own bytes off as the shader compiler's.

use fire_core::extend::ShaderFile;

#[cfg_attr(test, test)]
fn main() {
    #[cfg(not(test))]
    let _ = ShaderFile::from_compiled("forged.wesl", &[]);
    let _ = ShaderFile::fullscreen_programs;
}
