//! A picture that is drawn in tiles is the picture that is drawn whole.

use fire_core::glam::{Quat, Vec2, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;

/// A lit box behind a fence whose holes are smaller than a pixel, and so dithered.
fn yard() -> SceneContent {
    let mut content = SceneContent::new();
    let paint = Material::new(Vec4::new(0.8, 0.3, 0.1, 1.0), 0.0, 0.5);
    let node = place(&mut content, MeshData::cuboid(Vec3::ONE), paint, -0.8);
    content.scene.set_rotation(node, Quat::from_rotation_y(0.5)).unwrap();

    let holes: Vec<_> = (0..256 * 256).map(|at| [0, 255, 0, 255 * u8::from(at % 3 == 0)]).collect();
    let holes = content.assets.add_texture(texture(256, &holes));
    let mut wire = textured(TextureBinding::new(holes));
    wire.alpha_mode = AlphaMode::Mask;
    let fence = place(&mut content, rectangle(0..1, 0..1), wire, 0.0);
    content.scene.set_translation(fence, Vec3::new(-0.6, -0.5, 0.0)).unwrap();
    content
}

#[test]
#[ignore = "needs a Vulkan device"]
fn tiles_share_their_shadows_ground_sky_and_noise() {
    let (mut content, whole, size) = (yard(), Extent::new(72, 52), Extent::new(36, 26));
    let parallel = Projection::Orthographic { half_height: 1.0, near: 0.0, far: 9.0 };
    on_device(|rig| {
        for projection in [Projection::perspective(0.6, 0.1), parallel] {
            let camera =
                Camera::look_at(Vec3::new(0.4, 1.1, 3.0), Vec3::ZERO, Vec3::Y, projection).unwrap();
            rig.view = View::new(camera);
            (rig.view.background, rig.view.ground) =
                (Background::Environment, Some(Ground::at(-0.5)));
            rig.renderer.resize(rig.target, whole).unwrap();
            let expected = rig.picture(&mut content);
            rig.renderer.resize(rig.target, size).unwrap();
            let mut others = 0;
            for (left, top) in [(0, 0), (36, 0), (0, 26), (36, 26)] {
                rig.view.camera =
                    camera.tile(whole, Vec2::new(left as f32, top as f32), size).unwrap();
                let tile = rig.picture(&mut content);
                for (x, y) in (0..size.width).flat_map(|x| (0..size.height).map(move |y| (x, y))) {
                    let [found, wanted] =
                        [tile.pixel(x, y), expected.pixel(left + x, top + y)].map(Option::unwrap);
                    others += usize::from(found.iter().zip(wanted).any(|(a, b)| a.abs_diff(b) > 2));
                }
            }
            // A corner may round to the other side of a sample.
            assert!(others <= 3, "{others} pixels differ with {projection:?}");
        }
    });
}
