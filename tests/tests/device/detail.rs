//! Levels of detail keep the picture.

use fire_core::glam::{Quat, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;

/// Textured, lit balls of 2 to 12 pixels, of which every other one is stretched by a morph target.
fn balls() -> SceneContent {
    let mut content = SceneContent::new();
    let stripes = content.assets.add_texture(texture(1, &[RED, WHITE, GREEN, BLUE]));
    let mut material = Material::new(Vec4::ONE, 0.0, 0.8);
    material.set_texture(TextureSlot::BaseColor, Some(TextureBinding::new(stripes)));
    let material = content.assets.add_material(material).unwrap();
    let (rigid, mut target) = (MeshData::sphere(1.0, 24), MorphTarget::default());
    target.positions = rigid.positions.iter().map(|it| Vec3::X * it.x * 0.3).collect();
    let mut morphed = rigid.clone();
    morphed.morph_targets = vec![target];
    let meshes = [rigid, morphed].map(|mesh| content.assets.add_mesh(Mesh::new(mesh).unwrap()));
    for at in 0..64 {
        let transform = Transform {
            translation: Vec3::new((at % 8) as f32, (at / 8) as f32, 0.0) * 15.87 + 8.0,
            rotation: Quat::from_scaled_axis(Vec3::new(0.7, 1.9, 0.3) * at as f32),
            scale: Vec3::splat(1.0 + at as f32 / 13.0),
        };
        let node = content.scene.add_node(None, transform).unwrap();
        content.scene.set_drawables(node, &[Drawable::new(meshes[at % 2], material)]).unwrap();
        content.scene.set_morph_weights(node, &[1.0]).unwrap();
    }
    content
}

#[test]
fn a_crowd_keeps_its_area_and_its_colour_with_far_fewer_triangles() {
    validated(|device| {
        let mut config = RendererConfig::default();
        (config.levels_of_detail, config.compute_path) = (When::Always, When::Never);
        let (mut rig, mut content, extent) =
            (Rig::new(device, config), balls(), Extent::new(128, 128));
        rig.renderer.resize(rig.target, extent).unwrap();
        rig.view = pixel_view(extent);
        (rig.view.samples, rig.view.background) = (4, Background::Transparent);
        // Edges count as error too, and at these sizes the full mesh has edges of about a pixel.
        rig.view.detail_error = 2.5;
        let simplified = rig.picture(&mut content);
        let counts = rig.renderer.report(rig.target).unwrap().triangles();
        assert!(3 * counts.drawn < counts.placed, "{counts:?}");
        rig.renderer.set_draw_mode(DrawMode::PerDraw);
        assert_eq!(rig.picture(&mut content).rgba8(), simplified.rgba8());

        rig.view.detail_error = 0.0;
        let sum = |picture: &Picture| -> Vec4 {
            let light = |&[r, g, b, a]: &Pixel| {
                Vec4::new(decode(r), decode(g), decode(b), 1.0) * f32::from(a)
            };
            picture.rgba8().as_chunks().0.iter().map(light).sum()
        };
        let change = (sum(&simplified) / sum(&rig.picture(&mut content)) - 1.0).abs();
        assert!(change.w < 0.01 && change.max_element() < 0.03, "{change}");
    });
}
