//! Meshes, a texture, materials and a light made in code, drawn to `shapes.png`.

use fire_backend_vulkan::{Renderer, Vulkan};
use fire_core::glam::{Quat, Vec2, Vec3, Vec4, vec3, vec4};
use fire_core::*;
use fire_examples::Result;

fn add(content: &mut SceneContent, shape: MeshData, material: Material, at: Vec3) -> Result {
    let mesh = content.assets.add_mesh(Mesh::new(shape)?);
    let material = content.assets.add_material(material)?;
    let node = content.scene.add_node(None, Transform::from_translation(at))?;
    Ok(content.scene.set_drawables(node, &[Drawable::new(mesh, material)])?)
}

fn tiles(assets: &mut RenderAssets) -> Result<Material> {
    const SIDE: u32 = 64;
    let shade = |at: u32| [96, 120][((at % SIDE / 32 + at / SIDE / 32) % 2) as usize];
    let texels = (0..SIDE * SIDE).map(shade).flat_map(|grey| [grey, grey, grey + 10, 255]);
    let texture = assets.add_texture(Texture::from_rgba8(SIDE, SIDE, texels.collect())?);
    let mut binding = TextureBinding::new(texture);
    binding.transform.scale = Vec2::splat(20.0);
    let mut material = Material::new(Vec4::ONE, 0.0, 0.8);
    material.set_texture(TextureSlot::BaseColor, Some(binding));
    Ok(material)
}

fn main() -> Result {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    let floor = tiles(&mut content.assets)?;
    let gold = Material::new(vec4(1.0, 0.72, 0.3, 1.0), 1.0, 0.25);
    let chalk = Material::new(vec4(0.8, 0.8, 0.78, 1.0), 0.0, 0.9);
    let mut paint = Material::new(vec4(0.03, 0.2, 0.6, 1.0), 0.0, 0.6);
    paint.clearcoat = 1.0;
    let mut glass = Material::new(vec4(0.85, 1.0, 0.95, 1.0), 0.0, 0.05);
    (glass.transmission, glass.thickness) = (1.0, 0.8);
    for (shape, material, at) in [
        (MeshData::plane(Vec2::splat(60.0)), floor, Vec3::ZERO),
        (MeshData::sphere(0.9, 64), gold, vec3(-2.7, 0.9, 0.6)),
        (MeshData::cuboid(vec3(0.9, 1.4, 0.9)), chalk, vec3(-4.5, 0.7, -0.6)),
        (MeshData::capsule(0.55, 1.1, 64), paint, vec3(2.5, 1.1, -0.2)),
        (MeshData::cylinder(0.65, 1.2, 64), glass, vec3(3.6, 0.601, 1.3)),
    ] {
        add(&mut content, shape, material, at)?;
    }

    // A loaded model goes into the same scene.
    let cube = content.add_model(&fire_examples::cube()?)?.root();
    content.scene.set_translation(cube, Vec3::Y)?;
    content.scene.set_rotation(cube, Quat::from_rotation_y(-0.5))?;

    let mut ember = Light::new(LightKind::Point, 6.0);
    (ember.color, ember.range) = (vec3(1.0, 0.3, 0.05), Some(6.0));
    let lamp = content.scene.add_node(None, Transform::from_translation(vec3(1.5, 0.7, 1.8)))?;
    content.scene.set_light(lamp, Some(ember))?;

    let lens = Projection::perspective(0.38, 0.1);
    let mut view = View::new(Camera::look_at(vec3(0.0, 4.2, 10.5), Vec3::Y * 0.8, Vec3::Y, lens)?);
    view.ambient_occlusion = Some(AmbientOcclusion::default());
    let mut renderer = Renderer::new(Vulkan::new()?)?;
    let target = renderer.create_offscreen_target(Extent::new(800, 300))?;
    renderer.draw_frame(target, &arena.freeze(&mut content), &view)?;
    Ok(renderer.read_pixels(target)?.save_png("shapes.png")?)
}
