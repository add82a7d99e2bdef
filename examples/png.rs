//! A glTF file to a PNG, with no window: `cargo run --example png -- model.glb`.

use fire_backend_vulkan::{Renderer, Vulkan};
use fire_core::{DrawListArena, Extent, Orbit, SceneContent, View, gltf};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args_os().nth(1).ok_or("name a .glb or .gltf file")?;
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    content.add_model(&gltf::load(file)?)?;
    let (draws, size) = (arena.freeze(&mut content), Extent::new(800, 600));
    let view = View::new(Orbit::framing(draws.exact_bounds(), size).camera());
    let mut renderer = Renderer::new(Vulkan::new()?)?;
    let target = renderer.create_offscreen_target(size)?;
    renderer.draw_frame(target, &draws, &view)?;
    Ok(renderer.read_pixels(target)?.save_png("model.png")?)
}
