//! That a mask covers the same share of the picture at any distance.

use fire_core::glam::{Vec2, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;

/// The share of a [`fence`] that is wire.
const WIRE: f32 = 1.0 / 8.0;

/// Fills the picture with this many white wires.
fn fence(content: &mut SceneContent, wires: f32, z: f32) -> NodeId {
    let texels: Vec<_> =
        (0..64).map(|at| [255, 255, 255, if at % 8 == 0 { 255 } else { 0 }]).collect();
    let mut material =
        textured(TextureBinding::new(content.assets.add_texture(texture(8, &texels))));
    material.alpha_mode = AlphaMode::Mask;
    let mut mesh = backdrop();
    mesh.uv_sets[0].iter_mut().for_each(|uv| *uv *= Vec2::splat(wires));
    place(content, mesh, material, z)
}

fn mean_light(picture: &Picture) -> f32 {
    picture.rgba8().iter().step_by(4).map(|&red| decode(red)).sum::<f32>() / (SIDE * SIDE) as f32
}

#[track_caller]
fn assert_share(found: f32, case: impl std::fmt::Debug) {
    assert!((found - WIRE).abs() < 0.03, "{case:?}: the wires cover {found}, not {WIRE}");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn wires_cover_their_share_of_the_picture_and_of_the_ids_at_any_distance() {
    on_device(|rig| {
        rig.view.outputs.ids = true;
        for (wires, samples) in
            [4.0, 13.0, 57.0, 1000.0].into_iter().flat_map(|it| [(it, 1), (it, 4)])
        {
            let mut content = SceneContent::new();
            let node = fence(&mut content, wires, 0.0);
            content.scene.set_output_id(node, Some(7)).unwrap();
            rig.view.samples = samples;
            let picture = rig.picture(&mut content);
            assert_share(mean_light(&picture), (wires, samples));
            let found = picture.ids().unwrap().iter().filter(|&&id| id == 7).count();
            assert_share(found as f32 / (SIDE * SIDE) as f32, (wires, "ids"));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn wires_finer_than_a_shadow_map_block_their_share_of_the_light() {
    let mut content = SceneContent::new();
    let mut wall = backdrop();
    wall.normals = vec![Vec3::Z; 4];
    place(&mut content, wall, Material::new(Vec4::ONE, 0.0, 1.0), 0.0);
    on_device(|rig| {
        (rig.view.environment_intensity, rig.view.shadows) = (0.0, Some(Shadows::default()));
        rig.view.sun = Some(Sun::new(Vec3::Z, 2.0));
        let unshadowed = mean_light(&rig.picture(&mut content));
        // Behind the camera, so that only its shadow is seen.
        fence(&mut content, 5000.0, 110.0);
        assert_share(1.0 - mean_light(&rig.picture(&mut content)) / unshadowed, "shadow");
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_edge_of_a_minified_mask_is_as_clean_as_one_of_geometry() {
    let texels: Vec<_> =
        (0..256 * 256).map(|at| [255, 255, 255, if at % 256 < 100 { 255 } else { 0 }]).collect();
    let mut content = SceneContent::new();
    let mut binding = TextureBinding::new(content.assets.add_texture(texture(256, &texels)));
    binding.sampler.wrap_u = Wrap::ClampToEdge;
    let mut material = textured(binding);
    material.alpha_mode = AlphaMode::Mask;
    place(&mut content, backdrop(), material, 0.0);
    on_device(|rig| {
        rig.view.samples = 4;
        let covered = |x: u32| (12.5 - x as f32).clamp(0.0, 1.0);
        assert_picture(&rig.picture(&mut content), 1, |x, _| encode(Vec3::splat(covered(x))));
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn wires_whose_period_is_a_few_whole_pixels_keep_their_share() {
    let is_wire = |x: usize, y: usize| (x + y) % 32 < 2 || (x + 32 - y) % 32 < 2;
    let texels: Vec<_> =
        (0..32 * 32).map(|at| [255, 255, 255, 255 * u8::from(is_wire(at % 32, at / 32))]).collect();
    on_device(|rig| {
        (rig.view.outputs.ids, rig.view.samples) = (true, 4);
        for period in [3.0, 4.0, 6.0] {
            let mut content = SceneContent::new();
            let mut material =
                textured(TextureBinding::new(content.assets.add_texture(texture(32, &texels))));
            material.alpha_mode = AlphaMode::Mask;
            let mut mesh = backdrop();
            mesh.uv_sets[0].iter_mut().for_each(|uv| *uv *= SIDE as f32 / period);
            let node = place(&mut content, mesh, material, 0.0);
            content.scene.set_output_id(node, Some(7)).unwrap();
            let picture = rig.picture(&mut content);
            assert_share(mean_light(&picture), period);
            let found = picture.ids().unwrap().iter().filter(|&&id| id == 7).count();
            assert_share(found as f32 / (SIDE * SIDE) as f32, (period, "ids"));
        }
    });
}
