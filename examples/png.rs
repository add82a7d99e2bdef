//! A glTF file to `model.png`, with no window: `cargo run --example png [FILE]`.

use fire_backend_vulkan::{Renderer, Vulkan};
use fire_core::{DrawListArena, Extent, Orbit, SceneContent, View};

fn main() -> fire_examples::Result {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    content.add_model(&fire_examples::model()?)?;
    let (draws, size) = (arena.freeze(&mut content), Extent::new(800, 600));
    let view = View::new(Orbit::framing(&draws.hull(), size).camera());
    let mut renderer = Renderer::new(Vulkan::new()?)?;
    let target = renderer.create_offscreen_target(size)?;
    renderer.draw_frame(target, &draws, &view)?;
    Ok(renderer.read_pixels(target)?.save_png("model.png")?)
}
