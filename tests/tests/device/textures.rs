//! Textures are read from the right place, in the right way.

use fire_core::glam::{Vec2, Vec3};
use fire_core::*;
use fire_tests::device::*;
use std::f32::consts::FRAC_PI_2;

/// In reading order.
const QUARTERS: [Pixel; 4] = [RED, GREEN, BLUE, WHITE];

#[track_caller]
fn assert_quarters(picture: &Picture, tolerance: u8, colors: [Pixel; 4]) {
    assert_picture(picture, tolerance, |x, y| colors[(2 * (1 - y / 16) + x / 16) as usize]);
}

/// Content that fills the picture with `mesh`, read through the binding that `adjust` leaves.
fn showing(
    texture: Texture,
    mesh: MeshData,
    adjust: impl FnOnce(&mut TextureBinding),
) -> SceneContent {
    let mut content = SceneContent::new();
    let mut binding = unfiltered(&mut content, texture);
    adjust(&mut binding);
    place(&mut content, mesh, textured(binding), 0.0);
    content
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_texture_is_the_right_way_up() {
    let mut content = showing(texture(2, &QUARTERS), backdrop(), |_| {});
    assert_quarters(&render(&mut content), 0, QUARTERS);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_material_reads_the_uv_set_that_it_names() {
    let mut mesh = backdrop();
    // Each set points all of the mesh at one texel.
    let middles = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]];
    mesh.uv_sets = middles.map(|uv| vec![Vec2::from(uv); 4]).into();
    on_device(|rig| {
        for (set, color) in (0..).zip(QUARTERS) {
            let mut content = showing(texture(2, &QUARTERS), mesh.clone(), |b| b.uv_set = set);
            assert_picture(&rig.picture(&mut content), 0, |_, _| color);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn uvs_are_scaled_then_turned_then_offset() {
    let transform = |offset, rotation, scale| UvTransform { offset, rotation, scale };
    let half_across = Vec2::new(0.5, 1.0);
    on_device(|rig| {
        for (transform, expected) in [
            (transform(Vec2::X / 2.0, 0.0, Vec2::ONE), [GREEN, RED, WHITE, BLUE]),
            (transform(Vec2::ZERO, 0.0, half_across), [RED, RED, BLUE, BLUE]),
            // By KHR_texture_transform, a quarter turn takes (u, v) to (v, -u).
            (transform(Vec2::Y, FRAC_PI_2, Vec2::ONE), [BLUE, RED, WHITE, GREEN]),
            (transform(Vec2::Y, FRAC_PI_2, half_across), [BLUE, BLUE, WHITE, WHITE]),
        ] {
            let mut content =
                showing(texture(2, &QUARTERS), backdrop(), |b| b.transform = transform);
            assert_quarters(&rig.picture(&mut content), 0, expected);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn each_axis_wraps_in_its_own_way() {
    // The texel read in each eighth of the picture, as a coordinate runs from -1 to 3.
    let modes = [
        (Wrap::Repeat, [0, 1, 0, 1, 0, 1, 0, 1]),
        (Wrap::MirroredRepeat, [1, 0, 0, 1, 1, 0, 0, 1]),
        (Wrap::ClampToEdge, [0, 0, 0, 1, 1, 1, 1, 1]),
    ];
    on_device(|rig| {
        for (u, v) in [(0, 1), (1, 2), (2, 0)] {
            let ((wrap_u, columns), (wrap_v, rows)) = (modes[u], modes[v]);
            let mut content = showing(texture(2, &QUARTERS), backdrop(), |binding| {
                (binding.sampler.wrap_u, binding.sampler.wrap_v) = (wrap_u, wrap_v);
                (binding.transform.offset, binding.transform.scale) =
                    (-Vec2::ONE, Vec2::splat(4.0));
            });
            assert_picture(&rig.picture(&mut content), 0, |x, y| {
                QUARTERS[2 * rows[7 - y as usize / 4] + columns[x as usize / 4]]
            });
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn linear_magnification_mixes_decoded_texels() {
    let mut content = showing(texture(2, &[RED, GREEN]), backdrop(), |binding| {
        binding.sampler.magnify = Filter::Linear;
        binding.sampler.wrap_u = Wrap::ClampToEdge;
    });
    assert_picture(&render(&mut content), 2, |x, _| {
        let green = ((x as f32 + 0.5 - 8.0) / 16.0).clamp(0.0, 1.0);
        encode(Vec3::new(1.0 - green, green, 0.0))
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn generated_mipmaps_average_light_rather_than_bytes() {
    // One texel in sixteen is white, and there are sixteen in a pixel.
    let texel = |index: u32| if (index % 4, index / 128 % 4) == (0, 0) { WHITE } else { BLACK };
    let texels: Vec<_> = (0..128 * 128).map(texel).collect();
    let mut content = showing(texture(128, &texels), backdrop(), |binding| {
        binding.sampler.mipmaps = Some(Filter::Nearest);
    });
    assert_picture(&render(&mut content), 2, |_, _| encode(Vec3::splat(1.0 / 16.0)));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn given_mipmaps_are_chosen_by_size_unless_the_sampler_has_none() {
    let level = |side: usize, color: Pixel| color.repeat(side * side);
    let levels = vec![level(32, RED), level(16, GREEN), level(8, BLUE)];
    let texture = Texture::from_levels(32, 32, TextureFormat::Rgba8, levels).unwrap();
    let nearest = Some(Filter::Nearest);
    on_device(|rig| {
        for (texels_per_pixel, mipmaps, expected) in
            [(1.0, nearest, RED), (2.0, nearest, GREEN), (4.0, nearest, BLUE), (4.0, None, RED)]
        {
            let mut content = showing(texture.clone(), backdrop(), |binding| {
                binding.sampler.mipmaps = mipmaps;
                binding.transform.scale = Vec2::splat(texels_per_pixel);
            });
            assert_picture(&rig.picture(&mut content), 0, |_, _| expected);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_texture_with_odd_sides_keeps_its_color_in_every_level() {
    let color = [200, 100, 50, 255];
    let mut content = showing(texture(37, &[color; 37 * 5]), backdrop(), |binding| {
        binding.sampler = Sampler::default();
        binding.transform.scale = Vec2::splat(1000.0);
    });
    assert_picture(&render(&mut content), 2, |_, _| color);
}

/// A BC7 block in mode 6 whose texels all take the first endpoint. That has seven bits a channel
/// and one lowest bit for all, so each channel must be odd.
fn bc7_block(color: Pixel) -> [u8; 16] {
    let channels =
        (0..).zip(color).map(|(index, value)| u128::from(value >> 1) << (7 + 14 * index));
    (1 << 6 | channels.sum::<u128>() | 1 << 63).to_le_bytes()
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_bc7_texture_is_decoded_as_srgb() {
    let colors = [[255, 1, 1, 255], [1, 129, 1, 255], [33, 65, 201, 255], [255; 4]];
    let blocks = colors.map(bc7_block).concat();
    let texture = Texture::from_levels(8, 8, TextureFormat::Bc7, vec![blocks]).unwrap();
    assert_quarters(&render(&mut showing(texture, backdrop(), |_| {})), 1, colors);
}
