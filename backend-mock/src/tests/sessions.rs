//! Real uses of the renderer, whose calls the tests spoil.

use crate::{Mock, MockWindow};
use fire_core::backend::{Format, ImageDesc};
use fire_core::glam::{Vec2, Vec3, Vec4};
use fire_core::unstable::{Raster, TestAdd, TestCover, TestCoverVariant, TestPaint};
use fire_core::*;

pub(super) fn window() -> MockWindow {
    MockWindow::new(16, 16)
}

fn camera() -> Camera {
    Camera::look_at(Vec3::Z * 9.0, Vec3::ZERO, Vec3::Y, Projection::perspective(1.0, 0.1)).unwrap()
}

/// Three meshes with one mipmapped texture, enough for an indirect draw.
fn content(mut material: Material) -> SceneContent {
    let mut content = SceneContent::new();
    let texture = content.assets.add_texture(Texture::from_rgba8(2, 2, vec![9; 16]).unwrap());
    material.set_texture(TextureSlot::BaseColor, Some(TextureBinding::new(texture)));
    let material = content.assets.add_material(material).unwrap();
    let mut data = MeshData::new(Vec3::AXES.to_vec(), Vec::new());
    data.uv_sets = vec![vec![Vec2::ZERO; 3]];
    for _ in 0..3 {
        let mesh = content.assets.add_mesh(Mesh::new(data.clone()).unwrap());
        let node = content.scene.add_node(None, Transform::IDENTITY).unwrap();
        content.scene.set_drawables(node, &[Drawable::new(mesh, material)]).unwrap();
    }
    content
}

/// Draws to a window and an image, with an upload, a new swapchain and a readback on the way.
pub(super) fn unlit(mock: Mock) -> Result<(), Error> {
    let mut config = RendererConfig::default();
    (config.workers, config.gpu_timings) = (Workers::new(1), true);
    let mut renderer = Renderer::with_config(mock, config)?;
    let screen = renderer.create_window_target(window(), window().size(), PresentMode::Fifo)?;
    let image = renderer.create_offscreen_target(Extent::new(8, 8))?;
    let view = View::direct(camera());
    let (mut content, mut arena) = (content(Material::unlit(Vec4::ONE)), DrawListArena::new());
    for frame in 0..8 {
        match frame {
            2 => renderer.set_draw_mode(DrawMode::PerDraw),
            3 => {
                let (id, mesh) =
                    content.assets.meshes().next().map(|(i, m)| (i, m.clone())).unwrap();
                content.assets.replace_mesh(id, mesh).unwrap();
            }
            5 => renderer.recreate_presentation(screen)?,
            _ => {}
        }
        let target = if frame < 7 { screen } else { image };
        renderer.draw_frame(target, &arena.freeze(&mut content), &view)?;
    }
    renderer.read_pixels(image).map(drop)
}

/// Two frames of the default look, with shadows, an environment and an image of ids.
pub(super) fn lit(mock: Mock) -> Result<(), Error> {
    let mut renderer = Renderer::new(mock)?;
    let image = renderer.create_offscreen_target(Extent::new(8, 8))?;
    let mut view = View::new(camera());
    view.outputs.ids = true;
    let (mut content, mut arena) = (content(Material::default()), DrawListArena::new());
    for _ in 0..2 {
        renderer.draw_frame(image, &arena.freeze(&mut content), &view)?;
    }
    Ok(())
}

/// A fill and a dispatch write one buffer, which is then the arguments of a dispatch and of a draw.
pub(super) fn compute(mock: Mock) -> Result<(), Error> {
    let extent = Extent::new(4, 4);
    let pixels = Renderer::new(mock)?.run_graph(64, |graph, result| {
        let mut words = graph.buffer("words", 32);
        graph.fill(&mut words, 1);
        graph.dispatch("add", TestAdd { words: &mut words, value: 7 }, [8, 1, 1]);
        let mut canvas = graph.image("canvas", ImageDesc::new(extent, Format::Rgba8Unorm));
        graph.dispatch_indirect(
            "paint",
            TestPaint { counts: &words, canvas: &mut canvas },
            &words,
            0,
        );
        let indices = graph.upload("indices", 3, |it| it.copy_from_slice(&[0_u32, 1, 2]));
        let (cover, variant) = (TestCover { counts: &words }, TestCoverVariant {});
        let mut pass = graph.render("cover", [(&mut canvas).into()]);
        pass.draw_indirect(cover, variant, Raster::default(), (&indices, &[]), &words, 1);
        graph.copy_to_buffer(&canvas, extent.into(), result, 0);
    });
    pixels.map(drop)
}
