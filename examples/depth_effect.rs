//! Fog from `shaders/fog.wesl`, which reads the scene's colour and depth, drawn to `depth_effect.png`.

use fire_backend_vulkan::{Renderer, Vulkan};
use fire_core::extend::{Pass, Point};
use fire_core::glam::{Vec2, Vec3, vec3, vec4};
use fire_core::*;
use fire_examples::{Result, add_shape};

include_shader!(fog);

fn main() -> Result {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    let moss = Material::new(vec4(0.1, 0.18, 0.08, 1.0), 0.0, 0.9);
    let stone = Material::new(vec4(0.7, 0.35, 0.2, 1.0), 0.0, 0.7);
    add_shape(&mut content, MeshData::plane(Vec2::splat(400.0)), moss, Vec3::ZERO)?;
    for pillar in 0..24 {
        let at = vec3([-2.0, 2.0][pillar % 2], 2.0, -3.0 * (pillar / 2) as f32);
        add_shape(&mut content, MeshData::cylinder(0.35, 4.0, 32), stone.clone(), at)?;
    }

    let (eye, lens) = (vec3(0.8, 1.6, 6.0), Projection::perspective(0.8, 0.1));
    let mut view = View::new(Camera::look_at(eye, vec3(0.0, 1.8, -6.0), Vec3::Y, lens)?);
    let fog = fog::Fog { color: vec3(0.55, 0.62, 0.7), density: 0.04 };
    view.passes.push(Pass::effect(Point::AfterScene, fog));

    let mut renderer = Renderer::new(Vulkan::new()?)?;
    let target = renderer.create_offscreen_target(Extent::new(800, 450))?;
    renderer.draw_frame(target, &arena.freeze(&mut content), &view)?;
    Ok(renderer.read_pixels(target)?.save_png("depth_effect.png")?)
}
