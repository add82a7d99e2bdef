//! A material from `shaders/wave.wesl` that ripples a ball and colours its crests, drawn to
//! `wave.png`. The shadows and the normals follow, and each ball has a phase of its own.

use fire_backend_vulkan::{Renderer, Vulkan};
use fire_core::glam::{Vec2, Vec3, Vec4, vec3, vec4};
use fire_core::*;
use fire_examples::{Result, add_shape};

include_shader!(wave);

fn main() -> Result {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    let chalk = Material::new(vec4(0.5, 0.5, 0.48, 1.0), 0.0, 0.9);
    add_shape(&mut content, MeshData::plane(Vec2::splat(60.0)), chalk, Vec3::ZERO)?;

    let paint = Material::new(vec4(0.02, 0.1, 0.4, 1.0), 0.0, 0.35);
    let rippled = paint.with_shader(wave::Wave { height: 0.12, max_displacement: 0.12 });
    for x in [-2.7, 0.0, 2.7] {
        let (shape, at) = (MeshData::sphere(1.0, 192), vec3(x, 1.3, 0.0));
        let ball = add_shape(&mut content, shape, rippled.clone(), at)?;
        content.scene.edit_appearance(ball, |look| look.data = Some(Vec4::splat(x)))?;
    }

    let (eye, lens) = (vec3(0.0, 3.5, 9.0), Projection::perspective(0.55, 0.1));
    let mut view = View::new(Camera::look_at(eye, Vec3::Y, Vec3::Y, lens)?);
    view.time = 1.0;
    let mut renderer = Renderer::new(Vulkan::new()?)?;
    let target = renderer.create_offscreen_target(Extent::new(800, 400))?;
    renderer.draw_frame(target, &arena.freeze(&mut content), &view)?;
    Ok(renderer.read_pixels(target)?.save_png("wave.png")?)
}
