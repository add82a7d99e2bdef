//! Devices with few bindings or fixed vertex strides, as MoltenVK has, still draw every material.
//! What is beyond a device is an error that leaves it usable.

use fire_backend_vulkan::Limits;
use fire_core::TextureSlot::*;
use fire_core::glam::{Vec2, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;

/// In the order in which a device with too few bindings keeps them.
const LAYER_SLOTS: [TextureSlot; 14] = [
    Transmission,
    DiffuseTransmission,
    SheenColor,
    Clearcoat,
    Iridescence,
    DiffuseTransmissionColor,
    Thickness,
    ClearcoatNormal,
    Anisotropy,
    SpecularColor,
    Specular,
    ClearcoatRoughness,
    SheenRoughness,
    IridescenceThickness,
];

/// Glass with every layer, and a texture in each of `slots`. They take turns at `samplers` samplers.
fn picture(lower: impl FnOnce(&mut Limits), slots: &[TextureSlot], samplers: usize) -> Picture {
    let mut content = SceneContent::new();
    let mut material = Material::new(Vec4::new(0.8, 0.6, 0.4, 1.0), 0.0, 0.3);
    (material.transmission, material.diffuse_transmission, material.thickness) = (0.5, 0.5, 1.0);
    (material.clearcoat, material.clearcoat_roughness, material.iridescence) = (1.0, 0.5, 1.0);
    (material.sheen_color, material.sheen_roughness, material.anisotropy_strength) =
        (Vec3::ONE, 0.5, 0.5);
    for (index, slot) in
        LAYER_SLOTS.into_iter().enumerate().filter(|(_, slot)| slots.contains(slot))
    {
        let dark = [10 * index as u8, 60, 200, 40];
        let mut binding = unfiltered(&mut content, texture(2, &[WHITE, dark, dark, WHITE]));
        let wraps = [Wrap::Repeat, Wrap::ClampToEdge, Wrap::MirroredRepeat];
        (binding.sampler.wrap_u, binding.sampler.wrap_v) =
            (wraps[index % samplers % 3], wraps[index % samplers / 3]);
        binding.transform.scale = Vec2::splat(2.0);
        material.set_texture(slot, Some(binding));
    }
    place(&mut content, backdrop(), material, 0.0);
    let mut colored = rectangle(0..SIDE, 0..SIDE / 2);
    colored.colors = vec![Vec4::new(0.0, 1.0, 0.0, 1.0); 4];
    place(&mut content, colored, flat(WHITE), -5.0);
    place(&mut content, rectangle(0..SIDE / 2, SIDE / 2..SIDE), flat(RED), -5.0);
    validated(|config| {
        let mut config = config.clone();
        lower(&mut config.limits);
        Rig::new(&config, RendererConfig::default()).picture(&mut content)
    })
}

fn distance(a: &Picture, b: &Picture) -> u8 {
    a.rgba8().iter().zip(b.rgba8()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

#[test]
#[ignore = "needs a Vulkan device"]
fn sixteen_samplers_and_fixed_strides_give_the_same_picture() {
    let like_molten_vk =
        |limits: &mut Limits| (limits.max_shader_samplers, limits.dynamic_strides) = (16, false);
    let full = picture(|_| {}, &LAYER_SLOTS, 4);
    assert!(distance(&picture(like_molten_vk, &LAYER_SLOTS, 4), &full) <= 1);
    assert!(
        distance(&picture(like_molten_vk, &LAYER_SLOTS, 1), &full) > 20,
        "the samplers do not show"
    );
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_texture_with_a_fifth_sampler_is_dropped() {
    let kept: Vec<_> = LAYER_SLOTS
        .into_iter()
        .enumerate()
        .filter(|(index, _)| index % 5 != 4)
        .map(|it| it.1)
        .collect();
    let lowered = picture(|limits| limits.max_shader_samplers = 16, &LAYER_SLOTS, 5);
    assert!(distance(&lowered, &picture(|_| {}, &kept, 5)) <= 1);
    assert!(distance(&lowered, &picture(|_| {}, &LAYER_SLOTS, 5)) > 1);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn sixteen_textures_keep_the_four_that_matter_most() {
    let lowered = picture(|limits| limits.max_shader_textures = 16, &LAYER_SLOTS, 4);
    assert!(distance(&lowered, &picture(|_| {}, &LAYER_SLOTS[..4], 4)) <= 1);
    assert!(distance(&lowered, &picture(|_| {}, &LAYER_SLOTS[1..5], 4)) > 20);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_image_above_the_limit_of_one_allocation_is_named_and_the_next_frame_is_drawn() {
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), flat(RED), 0.0);
    on_device(|rig| {
        // A GPU may have room for its 4.3 GiB of samples.
        if rig.renderer.info().device.kind != backend::DeviceKind::Software {
            return;
        }
        rig.view.samples = 4;
        rig.view.bloom = Some(Bloom::default());
        rig.renderer.resize(rig.target, Extent::new(12_000, 12_000)).unwrap();
        let drawn = rig.renderer.draw_frame(rig.target, &rig.arena.freeze(&mut content), &rig.view);
        assert!(
            matches!(drawn, Err(Error::Device(DeviceError::AllocationTooLarge { .. }))),
            "{drawn:?}"
        );
        rig.renderer.resize(rig.target, Extent::new(SIDE, SIDE)).unwrap();
        assert_picture(&rig.picture(&mut content), 1, |_, _| RED);
    });
}
