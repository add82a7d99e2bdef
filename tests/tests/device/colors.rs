//! Colours come out as they went in.

use fire_core::glam::{Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;

#[test]
#[ignore = "needs a Vulkan device"]
fn an_empty_scene_shows_the_background() {
    on_device(|rig| {
        rig.view.background = Background::srgb8([12, 120, 240]);
        assert_picture(&rig.picture(&mut SceneContent::new()), 0, |_, _| [12, 120, 240, 255]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_untextured_material_shows_its_factor_encoded_once() {
    let mut content = SceneContent::new();
    let mut mesh = backdrop();
    mesh.uv_sets.clear();
    place(&mut content, mesh, Material::unlit(Vec4::new(0.5, 0.214, 1.0, 1.0)), 0.0);
    assert_picture(&render(&mut content), 1, |_, _| [188, 127, 255, 255]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_untextured_material_keeps_no_texture_from_the_draw_before() {
    let mut content = SceneContent::new();
    let red = unfiltered(&mut content, texture(1, &[RED]));
    place(&mut content, rectangle(0..8, 0..8), textured(red), 0.0);
    place(&mut content, rectangle(8..16, 0..8), flat(WHITE), 0.0);
    place(&mut content, rectangle(16..24, 0..8), textured(red), 0.0);
    assert_rectangles(&render(&mut content), &[(0..24, 0..8, RED), (8..16, 0..8, WHITE)]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn every_srgb_byte_survives_a_texture() {
    let texel = |index: u8| [index, 255 - index, index.wrapping_mul(7), 255];
    let mut content = SceneContent::new();
    let texels: Vec<_> = (0..=255).map(texel).collect();
    let binding = unfiltered(&mut content, texture(16, &texels));
    place(&mut content, backdrop(), textured(binding), 0.0);
    // A driver's own decoding and encoding may each round.
    assert_picture(&render(&mut content), 1, |x, y| texel(((15 - y / 2) * 16 + x / 2) as u8));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn vertex_colors_are_interpolated_linearly() {
    let mut content = SceneContent::new();
    let mut mesh = backdrop();
    let color = |at: &Vec3| Vec4::new(at.x / SIDE as f32, at.y / SIDE as f32, 0.0, 1.0);
    mesh.colors = mesh.positions.iter().map(color).collect();
    place(&mut content, mesh, flat(WHITE), 0.0);
    let share = |pixel| (pixel as f32 + 0.5) / SIDE as f32;
    assert_picture(&render(&mut content), 1, |x, y| encode(Vec3::new(share(x), share(y), 0.0)));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn factor_texture_and_vertex_color_multiply_as_linear_values() {
    let mut content = SceneContent::new();
    let mut material = textured(unfiltered(&mut content, texture(1, &[[188, 255, 255, 255]])));
    material.base_color = Vec4::new(0.5, 0.5, 1.0, 1.0);
    let mut mesh = backdrop();
    mesh.colors = vec![Vec4::new(0.5, 1.0, 0.25, 1.0); 4];
    place(&mut content, mesh, material, 0.0);
    let expected = encode(Vec3::new(decode(188) * 0.25, 0.5, 0.25));
    assert_picture(&render(&mut content), 1, |_, _| expected);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_default_curve_leaves_unlit_colours_alone_beside_lit_ones() {
    let colors = [WHITE, [250, 10, 128, 255], [3, 20, 40, 255]];
    let mut content = SceneContent::new();
    for (index, color) in (0..).zip(colors) {
        place(&mut content, rectangle(8 * index..8 * index + 8, 0..SIDE), flat(color), 0.0);
    }
    let mut glowing = Material::new(glam::Vec4::W, 0.0, 1.0);
    (glowing.emissive, glowing.specular) = (glam::Vec3::ONE, 0.0);
    place(&mut content, rectangle(24..32, 0..SIDE), glowing, 0.0);
    on_device(|rig| {
        for background in
            [Background::srgb8([9, 99, 199]), Background::Transparent, Background::Environment]
        {
            rig.view = View::new(rig.view.camera);
            rig.view.background = background;
            let auto = rig.picture(&mut content);
            rig.view.tone_mapping = ToneMapping::Neutral;
            let lit = rig.picture(&mut content).pixel(28, 0).unwrap();
            assert!(lit[0] < 245, "{lit:?}");
            assert_picture(&auto, 0, |x, _| *colors.get(x as usize / 8).unwrap_or(&lit));
        }
    });
}
