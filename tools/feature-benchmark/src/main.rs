//! Prints what each feature adds to a frame of the default look, and the device memory of targets.

use anyhow::Result;
use fire_backend_vulkan::{Renderer, Vulkan};
use fire_core::glam::{Quat, Vec3, Vec4, vec3};
use fire_core::*;
use std::time::{Duration, Instant};

const FULL_HD: Extent = Extent::new(1920, 1080);
const WARM_UP: usize = 8;
const FRAMES: usize = 41;

type Feature = fn(&mut SceneContent) -> Result<()>;

const FEATURES: [(&str, Feature); 9] = [
    ("none", |_| Ok(())),
    ("a masked fence", fence),
    ("1 blended layer", |content| panes(content, 1, blended())),
    ("8 blended layers", |content| panes(content, 8, blended())),
    ("32 blended layers", |content| panes(content, 32, blended())),
    ("1 pane of glass", |content| panes(content, 1, glass())),
    ("4 panes of glass", |content| panes(content, 4, glass())),
    ("1 point light", |content| lamps(content, 1)),
    ("32 point lights", |content| lamps(content, 32)),
];

fn main() -> Result<()> {
    let mut renderer = Renderer::new(Vulkan::new()?)?;
    println!(
        "{}\n\n| Feature | Host, ms | Whole frame, ms |\n|---|--:|--:|",
        renderer.info().device.name
    );
    let (mut arena, view) = (DrawListArena::new(), default_look()?);
    let target = renderer.create_offscreen_target(FULL_HD)?;
    for (name, add_feature) in FEATURES {
        let mut content = spheres()?;
        add_feature(&mut content)?;
        let (mut host, mut whole) = (Vec::new(), Vec::new());
        for _ in 0..WARM_UP + FRAMES {
            let start = Instant::now();
            renderer.draw_frame(target, &arena.freeze(&mut content), &view)?;
            renderer.wait_idle()?;
            whole.push(start.elapsed());
            host.push(renderer.report(target)?.active());
        }
        println!("| {name} | {:.3} | {:.2} |", median_ms(host), median_ms(whole));
    }
    drop(renderer);

    let small = memory_of_targets(256, Extent::new(128, 128))?;
    let one_more = memory_of_targets(2, FULL_HD)? - memory_of_targets(1, FULL_HD)?;
    let another_size =
        memory_of_targets(1, Extent::new(1920, 2160))? - memory_of_targets(1, FULL_HD)?;
    let per_pixel = |bytes: u64| bytes as f64 / f64::from(FULL_HD.width * FULL_HD.height);
    println!("\n256 targets of 128x128: {} MiB", small >> 20);
    println!("One more target of 1920x1080: {:.1} bytes a pixel", per_pixel(one_more));
    println!("Each pixel of a target of a new size: {:.1} bytes", per_pixel(another_size));
    Ok(())
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times[WARM_UP..].sort_unstable();
    times[WARM_UP + FRAMES / 2].as_secs_f64() * 1e3
}

/// All that a new renderer has in use once it has drawn to this many targets.
fn memory_of_targets(count: usize, extent: Extent) -> Result<u64> {
    let (mut renderer, mut arena) = (Renderer::new(Vulkan::new()?)?, DrawListArena::new());
    let (mut content, view) = (spheres()?, default_look()?);
    for _ in 0..count {
        let target = renderer.create_offscreen_target(extent)?;
        for _ in 0..3 {
            renderer.draw_frame(target, &arena.freeze(&mut content), &view)?;
        }
    }
    Ok(renderer.memory_usage().used)
}

fn default_look() -> Result<View> {
    let lens = Projection::Perspective { fov_y: 0.8, near: 0.1, far: None };
    Ok(View::new(Camera::look_at(vec3(0.0, 6.0, 12.0), Vec3::ZERO, Vec3::Y, lens)?))
}

/// A floor with 400 spheres on it.
fn spheres() -> Result<SceneContent> {
    let mut content = SceneContent::new();
    let grid =
        (0..400).map(|index| vec3((index % 20) as f32 - 9.5, 0.4, (index / 20) as f32 - 14.5));
    add(&mut content, MeshData::sphere(0.4, 32), matte(), grid.map(Transform::from_translation))?;
    add(&mut content, MeshData::plane(glam::Vec2::splat(60.0)), matte(), [Transform::IDENTITY])?;
    Ok(content)
}

/// Upright rectangles, one behind the other, that each cover most of the picture.
fn panes(content: &mut SceneContent, count: u16, material: Material) -> Result<()> {
    let rotation = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let place = |index| Transform {
        rotation,
        ..Transform::from_translation(vec3(0.0, 4.0, 6.0 + 0.02 * f32::from(index)))
    };
    add(content, MeshData::plane(glam::Vec2::new(12.0, 8.0)), material, (0..count).map(place))
}

fn fence(content: &mut SceneContent) -> Result<()> {
    const SIDE: u32 = 2048;
    let texels = (0..SIDE * SIDE).flat_map(|at| [255, 255, 255, if at % 8 == 0 { 255 } else { 0 }]);
    let texture =
        content.assets.add_texture(Texture::from_rgba8(SIDE, SIDE, texels.collect::<Vec<u8>>())?);
    let mut material = matte();
    material.alpha_mode = AlphaMode::Mask;
    material.set_texture(TextureSlot::BaseColor, Some(TextureBinding::new(texture)));
    panes(content, 1, material)
}

fn lamps(content: &mut SceneContent, count: u16) -> Result<()> {
    for index in 0..count {
        let at = vec3(2.0 * f32::from(index % 8) - 7.0, 2.0, 2.0 - 4.0 * f32::from(index / 8));
        let mut light = Light::new(LightKind::Point, 10.0);
        light.range = Some(6.0);
        let node = content.scene.add_node(None, Transform::from_translation(at))?;
        content.scene.set_light(node, Some(light))?;
    }
    Ok(())
}

fn matte() -> Material {
    Material::new(Vec4::new(0.6, 0.5, 0.4, 1.0), 0.0, 0.6)
}

fn blended() -> Material {
    let mut material = matte();
    (material.alpha_mode, material.base_color.w) = (AlphaMode::Blend, 0.1);
    material
}

fn glass() -> Material {
    let mut material = Material::new(Vec4::ONE, 0.0, 0.1);
    material.transmission = 1.0;
    material
}

fn add(
    content: &mut SceneContent,
    mesh: MeshData,
    material: Material,
    places: impl IntoIterator<Item = Transform>,
) -> Result<()> {
    let drawable = Drawable::new(
        content.assets.add_mesh(Mesh::new(mesh)?),
        content.assets.add_material(material)?,
    );
    for place in places {
        let node = content.scene.add_node(None, place)?;
        content.scene.set_drawables(node, &[drawable])?;
    }
    Ok(())
}
