//! Frames go on while content is made on another thread and uploaded in the background.
//!
//! It draws `streaming_partial.png` while a part is still missing, and `streaming.png` at the end.

use fire_backend_vulkan::{Renderer, Vulkan};
use fire_core::glam::{Quat, Vec3, Vec4, vec3};
use fire_core::*;
use fire_examples::Result;
use std::sync::mpsc;

const BALLS: u32 = 24;

/// Stands for any slow work, such as `gltf::load`. Meshes, textures and models are all `Send`.
fn make_ball(index: u32) -> std::result::Result<(Mesh, Texture), AssetError> {
    const SIDE: u32 = 512;
    let color = [255 - 9 * index as u8, 90, 30 + 9 * index as u8, 255];
    let rows = (0..SIDE).map(|row| if row / 64 % 2 == 0 { color } else { [235; 4] });
    let texels = rows.flat_map(|texel| texel.repeat(SIDE as usize)).collect();
    Ok((Mesh::new(MeshData::sphere(0.45, 48))?, Texture::from_rgba8(SIDE, SIDE, texels)?))
}

fn place(content: &mut SceneContent, index: u32, (mesh, texture): (Mesh, Texture)) -> Result {
    let SceneContent { assets, scene, .. } = content;
    let (mesh, texture) = (assets.add_mesh(mesh), assets.add_texture(texture));
    let mut material = Material::new(Vec4::ONE, 0.0, 0.5);
    material.set_texture(TextureSlot::BaseColor, Some(TextureBinding::new(texture)));
    let at = vec3((index % 6) as f32 - 2.5, 1.5 - (index / 6) as f32, 0.0);
    let node = scene.add_node(None, Transform::from_translation(at))?;
    Ok(scene.set_drawables(node, &[Drawable::new(mesh, assets.add_material(material)?)])?)
}

fn main() -> Result {
    let (sender, made) = mpsc::channel();
    std::thread::spawn(move || (0..BALLS).try_for_each(|i| sender.send((i, make_ball(i))).ok()));

    let mut renderer = Renderer::new(Vulkan::new()?)?;
    renderer.set_uploads(Uploads::stream(2 << 20))?;
    let target = renderer.create_offscreen_target(Extent::new(480, 320))?;
    let lens = Projection::perspective(0.45, 0.1);
    let view = View::direct(Camera::new(Vec3::Z * 10.0, Quat::IDENTITY, lens)?);
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());

    let (mut shown, mut frames) = (0, 0);
    while shown < BALLS as usize {
        for (index, ball) in made.try_iter() {
            place(&mut content, index, ball?)?;
        }
        let draws = arena.freeze(&mut content);
        renderer.draw_frame(target, &draws, &view)?;
        frames += 1;
        // A node is left out until all of its assets have arrived.
        let now_shown = draws.scene().node_count() - renderer.waiting_nodes(&draws)?.len();
        if now_shown > shown {
            println!("frame {frames}: {now_shown} of {BALLS}");
            if shown == 0 {
                renderer.read_pixels(target)?.save_png("streaming_partial.png")?;
            }
            shown = now_shown;
        }
    }
    Ok(renderer.read_pixels(target)?.save_png("streaming.png")?)
}
