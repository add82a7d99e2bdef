//! One scene's picture as a texture in another, drawn to `monitor.png`:
//! `cargo run --example monitor [FILE]`.

use fire_backend_vulkan::{Renderer, Vulkan};
use fire_core::glam::{Quat, Vec2, Vec4};
use fire_core::*;
use fire_examples::Result;

fn main() -> Result {
    let (mut renderer, mut arena) = (Renderer::new(Vulkan::new()?)?, DrawListArena::new());
    let size = Extent::new(512, 384);
    let feed = renderer.create_offscreen_target(size)?;
    let picture = renderer.create_offscreen_target(size)?;

    let mut studio = SceneContent::new();
    studio.add_model(&fire_examples::model()?)?;
    let draws = arena.freeze(&mut studio);
    let mut view = View::new(Orbit::framing(&draws.hull(), size).camera());
    view.background = Background::Environment;
    renderer.draw_frame(feed, &draws, &view)?;

    // The screen shows the feed's latest frame in every frame, with no copy through the host.
    let mut room = SceneContent::new();
    let texture = room.assets.add_texture(renderer.target_texture(feed)?);
    let mut screen = Material::unlit(Vec4::ONE);
    screen.set_texture(TextureSlot::BaseColor, Some(TextureBinding::new(texture)));
    let screen = room.assets.add_material(screen)?;
    let panel = room.assets.add_mesh(Mesh::new(MeshData::plane(Vec2::new(4.0, 3.0)))?);
    let node = room.scene.add_node(None, Transform::IDENTITY)?;
    room.scene.set_rotation(node, Quat::from_rotation_x(1.3))?;
    room.scene.set_drawables(node, &[Drawable::new(panel, screen)])?;

    let draws = arena.freeze(&mut room);
    let view = View::new(Orbit::framing(&draws.hull(), size).camera());
    renderer.draw_frame(picture, &draws, &view)?;
    Ok(renderer.read_pixels(picture)?.save_png("monitor.png")?)
}
