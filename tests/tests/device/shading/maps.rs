//! What each texture does, and the frame of reference that normal maps work in.

use super::*;
use fire_core::glam::Vec2;

fn set_texel(content: &mut SceneContent, material: &mut Material, slot: TextureSlot, texel: Pixel) {
    material.set_texture(slot, Some(unfiltered(content, texture(1, &[texel]))));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn occlusion_dims_the_environment_by_its_strength_and_no_other_light() {
    on_device(|rig| {
        rig.view.environment = Environment::uniform(Vec3::X * 0.8);
        for (metallic, strength) in [(0.0, 0.0), (0.0, 0.5), (0.0, 1.0), (1.0, 1.0)] {
            let mut content = SceneContent::new();
            let mut material =
                with(matt(Vec3::new(1.0, 0.5, 0.0)), |it| it.emissive = Vec3::Z * 0.3);
            (material.metallic, material.occlusion_strength) = (metallic, strength);
            set_texel(&mut content, &mut material, TextureSlot::Occlusion, [51, 200, 255, 255]);
            place(&mut content, facing(Vec3::Z), material, 0.0);
            let sun = 1.0 - metallic;
            add_sun(&mut content, Vec3::Z, 0.2 * PI * sun);
            let expected = Vec3::new(0.8 * (1.0 - 0.8 * strength) + 0.2 * sun, 0.1 * sun, 0.3);
            assert_light(middle(rig, &mut content), expected, (metallic, strength));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_normal_map_leans_with_the_texture_however_that_is_mirrored() {
    // Right and up in the texture.
    let texel = [166, 147, 247, 255];
    let lean = Vec3::from_slice(&texel.map(|byte| f32::from(byte) / 127.5 - 1.0));
    // How the UVs are flipped, how the node is scaled, and so how the lean appears.
    let cases = [
        ("plain", Vec2::ONE, Vec3::ONE, Vec2::ONE),
        ("mirrored u", Vec2::new(-1.0, 1.0), Vec3::ONE, Vec2::new(-1.0, 1.0)),
        ("mirrored v", Vec2::new(1.0, -1.0), Vec3::ONE, Vec2::new(1.0, -1.0)),
        ("mirrored node", Vec2::ONE, Vec3::new(-1.0, 1.0, 1.0), Vec2::new(-1.0, 1.0)),
        ("back face", Vec2::ONE, Vec3::new(-1.0, 1.0, -1.0), Vec2::new(1.0, -1.0)),
    ];
    on_device(|rig| {
        rig.view.environment = environment_of(compass);
        for (case, flip, scale, seen) in cases {
            for (has_tangents, strength) in [(true, 1.0), (false, 1.0), (true, 0.5)] {
                let mut mesh = facing(Vec3::Z);
                mesh.uv_sets[0].iter_mut().for_each(|uv| *uv *= flip);
                if has_tangents {
                    mesh.tangents = vec![Vec4::new(flip.x, 0.0, 0.0, flip.x * flip.y); 4];
                }
                let mut content = SceneContent::new();
                let mut material =
                    with(mirror(), |it| (it.double_sided, it.normal_scale) = (true, strength));
                set_texel(&mut content, &mut material, TextureSlot::Normal, texel);
                let node = place(&mut content, mesh, material, 0.0);
                content.scene.set_scale(node, scale).unwrap();
                content.scene.set_translation(node, Vec3::X * (16.0 - 16.0 * scale.x)).unwrap();

                let normal = (lean * (seen * strength).extend(1.0)).normalize();
                let expected = compass(Vec3::NEG_Z.reflect(normal));
                assert_light(middle(rig, &mut content), expected, (case, has_tangents, strength));
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn normals_stay_upright_under_uneven_scale_and_come_from_the_triangle_if_absent() {
    let mut slope = backdrop();
    slope.positions.iter_mut().for_each(|at| at.z = -at.x);
    on_device(|rig| {
        rig.view.environment = environment_of(compass);
        for normals in [vec![tilted(45.0); 4], Vec::new()] {
            let (mut content, mut mesh) = (SceneContent::new(), slope.clone());
            mesh.normals.clone_from(&normals);
            let node = place(&mut content, mesh, mirror(), 0.0);
            content.scene.set_scale(node, Vec3::new(1.0, 1.0, 0.25)).unwrap();
            let expected = compass(Vec3::NEG_Z.reflect(Vec3::new(0.25, 0.0, 1.0).normalize()));
            assert_light(middle(rig, &mut content), expected, normals);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_morph_target_turns_the_normals() {
    let (mut mesh, mut target) = (facing(Vec3::Z), MorphTarget::default());
    target.normals = vec![Vec3::X * 2.0; 4];
    mesh.morph_targets = vec![target];
    let mut content = SceneContent::new();
    let node = place(&mut content, mesh, mirror(), 0.0);
    content.scene.set_morph_weights(node, &[0.5]).unwrap();
    on_device(|rig| {
        rig.view.environment = environment_of(compass);
        assert_light(middle(rig, &mut content), compass(Vec3::X), "halfway");
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn points_without_normals_show_their_colour_and_emission() {
    let mut mesh = MeshData::new(vec![Vec3::new(16.5, 15.5, 0.0)], Vec::new());
    mesh.topology = Topology::Points;
    let material = with(matt(Vec3::new(0.5, 0.2, 0.0)), |it| it.emissive = Vec3::Z * 0.3);
    on_device(|rig| {
        assert_light(middle(rig, &mut scene_of(mesh, material)), Vec3::new(0.5, 0.2, 0.3), "point");
    });
}

/// Every layer at once, each strong enough to matter.
fn everything() -> Material {
    with(Material::new(Vec4::new(0.6, 0.5, 0.4, 1.0), 0.3, 0.6), |it| {
        (it.emissive, it.ior) = (Vec3::splat(0.1), 2.2);
        (it.clearcoat, it.clearcoat_roughness) = (1.0, 0.6);
        (it.sheen_color, it.sheen_roughness) = (Vec3::splat(0.8), 0.9);
        (it.transmission, it.thickness) = (0.5, 2.0);
        (it.attenuation_color, it.attenuation_distance) = (Vec3::splat(0.5), 1.0);
        (it.iridescence, it.iridescence_thickness_min) = (0.5, 0.0);
        (it.anisotropy_strength, it.diffuse_transmission) = (0.9, 0.6);
    })
}

#[test]
#[ignore = "needs a Vulkan device"]
fn each_texture_multiplies_its_factor_by_its_channel_through_any_uv_set() {
    use TextureSlot::*;
    // A fifth in the channels that the slot reads, and 1 in the others.
    let [r, g, b, a] =
        [0, 1, 2, 3].map(|at| std::array::from_fn(|i| if i == at { 51 } else { 255 }));
    let (srgb, along) = (encode(Vec3::splat(0.2)), [255, 128, 51, 255]);
    type Edit = fn(&mut Material);
    let cases: [(TextureSlot, Pixel, Edit); 17] = [
        (BaseColor, srgb, |it| it.base_color *= 0.2),
        (MetallicRoughness, g, |it| it.roughness *= 0.2),
        (MetallicRoughness, b, |it| it.metallic *= 0.2),
        (Emissive, srgb, |it| it.emissive *= 0.2),
        (Specular, a, |it| it.specular *= 0.2),
        (SpecularColor, srgb, |it| it.specular_color *= 0.2),
        (Clearcoat, r, |it| it.clearcoat *= 0.2),
        (ClearcoatRoughness, g, |it| it.clearcoat_roughness *= 0.2),
        (SheenColor, srgb, |it| it.sheen_color *= 0.2),
        (SheenRoughness, a, |it| it.sheen_roughness *= 0.2),
        (Transmission, r, |it| it.transmission *= 0.2),
        (Thickness, g, |it| it.thickness *= 0.2),
        (Iridescence, r, |it| it.iridescence *= 0.2),
        (IridescenceThickness, g, |it| it.iridescence_thickness_max *= 0.2),
        (Anisotropy, along, |it| it.anisotropy_strength *= 0.2),
        (DiffuseTransmission, a, |it| it.diffuse_transmission *= 0.2),
        (DiffuseTransmissionColor, srgb, |it| it.diffuse_transmission_color *= 0.2),
    ];
    // Only UV set 7 reaches the texture's right half.
    let mut mesh = backdrop();
    mesh.normals =
        mesh.positions.iter().map(|at| (*at - Vec3::new(16.0, 16.0, -8.0)).normalize()).collect();
    mesh.tangents = vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 4];
    mesh.uv_sets = (0..8).map(|set| vec![Vec2::splat(0.1 + 0.07 * set as f32); 4]).collect();
    let distance = |a: &Picture, b: &Picture| {
        a.rgba8().iter().zip(b.rgba8()).map(|(a, b)| a.abs_diff(*b)).filter(|&gap| gap > 2).count()
    };
    on_device(|rig| {
        rig.view.environment = environment_of(compass);
        let mut draw = |mut content: SceneContent, material: Material| {
            place(&mut content, mesh.clone(), material, 0.0);
            add_sun(&mut content, tilted(40.0), 1.0);
            rig.picture(&mut content)
        };
        let unchanged = draw(SceneContent::new(), everything());
        for (slot, texel, edit) in cases {
            let expected = draw(SceneContent::new(), with(everything(), edit));
            assert!(distance(&expected, &unchanged) > 20, "{slot:?} makes no difference");
            // White textures on other UV sets push the material into the widest shader.
            for others in [0, 7] {
                let (mut content, mut material) = (SceneContent::new(), everything());
                let mut binding = unfiltered(&mut content, texture(2, &[WHITE, texel]));
                let fillers = [
                    BaseColor,
                    MetallicRoughness,
                    Occlusion,
                    Emissive,
                    Specular,
                    SpecularColor,
                    Clearcoat,
                    Thickness,
                ];
                for (set, &other) in (0..others).zip(fillers.iter().filter(|&&other| other != slot))
                {
                    let mut white = unfiltered(&mut content, texture(2, &[WHITE; 2]));
                    white.uv_set = set;
                    material.set_texture(other, Some(white));
                }
                binding.uv_set = 7;
                material.set_texture(slot, Some(binding));
                let differing = distance(&draw(content, material), &expected);
                assert!(differing <= 6, "{slot:?} with {others} others: {differing} values differ");
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_clearcoat_has_a_normal_of_its_own() {
    let texel = [176, 128, 245, 255];
    on_device(|rig| {
        (rig.view.environment, rig.view.exposure) = (environment_of(compass), 20.0);
        let lean = Vec3::from_slice(&texel.map(|byte| f32::from(byte) / 127.5 - 1.0)).normalize();
        for (slot, normal) in [(TextureSlot::Normal, Vec3::Z), (TextureSlot::ClearcoatNormal, lean)]
        {
            let (mut content, mut material) = (SceneContent::new(), matt(Vec3::ZERO));
            material.clearcoat = 1.0;
            set_texel(&mut content, &mut material, slot, texel);
            place(&mut content, facing(Vec3::Z), material, 0.0);
            assert_light(
                middle(rig, &mut content),
                0.8 * compass(Vec3::NEG_Z.reflect(normal)),
                slot,
            );
        }
    });
}
