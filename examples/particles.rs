//! A fountain of sparks from `shaders/sparks.wesl`, drawn to `particles.png`. A compute program moves
//! them in a buffer that lasts from frame to frame, and a draw reads that.

use fire_backend_vulkan::{Renderer, Vulkan};
use fire_core::extend::{Blending, Draw, LastingBuffer, Pass, Point};
use fire_core::glam::{Vec2, Vec3, vec3, vec4};
use fire_core::*;
use fire_examples::{Result, add_shape};

include_shader!(sparks);

fn fountain(count: u32) -> Pass {
    let state = LastingBuffer::new(count);
    Pass::new(Point::AfterScene, move |graph| {
        let particles = &graph.simulate(&state, |graph, particles| {
            graph.dispatch(sparks::Advance { particles }, [count, 1, 1]);
        });
        graph.draw(sparks::Spark { particles }, Draw::quads(count).blending(Blending::Additive));
    })
}

fn main() -> Result {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    let slate = Material::new(vec4(0.05, 0.05, 0.06, 1.0), 0.0, 0.8);
    let iron = Material::new(vec4(0.5, 0.5, 0.55, 1.0), 1.0, 0.4);
    add_shape(&mut content, MeshData::plane(Vec2::splat(40.0)), slate, Vec3::ZERO)?;
    add_shape(&mut content, MeshData::cylinder(0.15, 1.0, 32), iron.clone(), Vec3::Y * 0.5)?;
    add_shape(&mut content, MeshData::sphere(0.5, 48), iron, vec3(1.1, 0.5, 2.0))?;

    let (eye, lens) = (vec3(0.0, 2.2, 6.5), Projection::perspective(0.7, 0.1));
    let mut view = View::new(Camera::look_at(eye, Vec3::Y * 1.1, Vec3::Y, lens)?);
    (view.exposure, view.bloom) = (0.4, Some(Bloom::default()));
    view.passes.push(fountain(5000));

    // Two seconds go by in a thumbnail, and then the picture is taken.
    let mut renderer = Renderer::new(Vulkan::new()?)?;
    let target = renderer.create_offscreen_target(Extent::new(32, 18))?;
    for frame in 0..=60 {
        if frame == 60 {
            renderer.resize(target, Extent::new(800, 450))?;
        }
        view.time = frame as f32 / 30.0;
        renderer.draw_frame(target, &arena.freeze(&mut content), &view)?;
    }
    Ok(renderer.read_pixels(target)?.save_png("particles.png")?)
}
