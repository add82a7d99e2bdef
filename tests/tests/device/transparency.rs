//! The order of blended surfaces and glass, at every sample.

use fire_core::glam::{Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;

fn blended(color: Vec4) -> Material {
    let mut material = Material::unlit(color);
    (material.alpha_mode, material.double_sided) = (AlphaMode::Blend, true);
    material
}

fn glass(tint: Vec3) -> Material {
    let mut material = Material::new(tint.extend(1.0), 0.0, 0.0);
    (material.transmission, material.specular) = (1.0, 0.0);
    material
}

/// The colour of the layer that is this many from the front.
fn layer_color(layer: usize, alpha: f32) -> Vec4 {
    [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE, Vec3::new(0.5, 0.25, 0.0)][layer % 5].extend(alpha)
}

/// One mesh of whole-picture layers, with its triangles in this order.
fn stack(order: impl Iterator<Item = usize>, color: impl Fn(usize) -> Vec4) -> SceneContent {
    let mut mesh = MeshData::new(Vec::new(), Vec::new());
    for layer in order {
        let (quad, first) = (backdrop(), mesh.positions.len() as u32);
        mesh.positions.extend(quad.positions.iter().map(|at| at.with_z(-(layer as f32))));
        mesh.indices.extend(quad.indices.iter().map(|index| first + index));
        mesh.colors.extend([color(layer); 4]);
    }
    let mut content = SceneContent::new();
    place(&mut content, mesh, blended(Vec4::ONE), 0.0);
    content
}

/// Layers over black, front first.
fn over(layers: impl DoubleEndedIterator<Item = Vec4>) -> Vec3 {
    layers.rfold(Vec3::ZERO, |behind, layer| behind.lerp(layer.truncate(), layer.w))
}

/// Runs `test` in a direct view, and in one with MSAA and the HDR image.
fn with_and_without_msaa(mut test: impl FnMut(&mut Rig)) {
    on_device(|rig| {
        for samples in [1, 4] {
            rig.view.samples = samples;
            test(rig);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_layers_of_one_mesh_blend_by_depth_whatever_their_order() {
    let color = |layer| layer_color(layer, 0.4);
    with_and_without_msaa(|rig| {
        for (count, exact) in [(2, 8), (8, 8), (13, 13)] {
            rig.view.transparent_layers = exact;
            let first = rig.picture(&mut stack(0..count, color));
            assert_picture(&first, 3, |_, _| encode(over((0..count).map(color))));
            let shuffled = (0..count).map(|layer| (5 * layer + 1) % count);
            assert_eq!(rig.picture(&mut stack(shuffled, color)), first, "{count} layers");
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn layers_beyond_the_exact_ones_hide_as_much_and_have_their_mean_colour() {
    let color = |layer| layer_color(layer, if layer < 2 { 0.2 } else { 0.05 });
    let mean = (2..42).map(|layer| color(layer).truncate()).sum::<Vec3>() / 40.0;
    let expected = over([color(0), color(1), mean.extend(1.0 - 0.95f32.powi(40))].into_iter());
    with_and_without_msaa(|rig| {
        rig.view.transparent_layers = 2;
        assert_picture(&rig.picture(&mut stack(0..42, color)), 4, |_, _| encode(expected));
        assert_picture(&rig.picture(&mut stack((0..42).rev(), color)), 4, |_, _| encode(expected));
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn crossing_surfaces_change_their_order_where_they_cross() {
    let mut content = SceneContent::new();
    let (red, blue) = (Vec3::X.extend(0.5), Vec3::Z.extend(0.5));
    for (color, slope) in [(red, 1.0), (blue, -1.0)] {
        let mut mesh = backdrop();
        mesh.positions.iter_mut().for_each(|at| at.z = slope * (at.x - 16.0));
        place(&mut content, mesh, blended(color), 0.0);
    }
    with_and_without_msaa(|rig| {
        let order = |x| if x < 16 { [blue, red] } else { [red, blue] };
        assert_picture(&rig.picture(&mut content), 1, |x, _| encode(over(order(x).into_iter())));
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn glass_shows_other_glass_and_the_blended_surfaces_between() {
    let (near, far) = (Vec3::new(1.0, 0.5, 1.0), Vec3::new(0.5, 1.0, 1.0));
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), glass(near), 2.0);
    place(&mut content, backdrop(), blended(Vec3::Y.extend(0.5)), 1.0);
    place(&mut content, backdrop(), glass(far), 0.0);
    place(&mut content, backdrop(), blended(Vec3::X.extend(0.25)), 3.0);
    place(&mut content, backdrop(), flat(WHITE), -1.0);
    let expected = (near * far.lerp(Vec3::Y, 0.5)).lerp(Vec3::X, 0.25);
    with_and_without_msaa(|rig| {
        rig.view.environment_intensity = 0.0;
        assert_picture(&rig.picture(&mut content), 2, |_, _| encode(expected));
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_blended_material_of_alpha_one_hides_any_number_of_layers() {
    with_and_without_msaa(|rig| {
        rig.view.transparent_layers = 1;
        let picture = rig.picture(&mut stack((0..20).rev(), |layer| layer_color(layer, 1.0)));
        assert_picture(&picture, 0, |_, _| RED);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn one_draw_call_an_object_gives_the_same_layers() {
    let mut content = stack(0..5, |layer| layer_color(layer, 0.4));
    let mut config = RendererConfig::default();
    config.draw_mode = DrawMode::PerDraw;
    let per_draw = validated(|device| Rig::new(device, config).picture(&mut content));
    assert_eq!(per_draw, render(&mut content));
}
