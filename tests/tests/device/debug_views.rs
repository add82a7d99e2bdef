//! Views of one property of the surfaces.

use fire_core::glam::{Vec2, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;

#[test]
#[ignore = "needs a Vulkan device"]
fn each_property_comes_out_as_its_own_bytes_whatever_the_look() {
    let mut content = SceneContent::new();
    let mut mesh = backdrop();
    mesh.normals = vec![Vec3::new(0.6, 0.0, 0.8); 4];
    let mut material = Material::default();
    (material.base_color, material.roughness) = (Vec4::new(decode(200), 1.0, 0.0, 1.0), 0.5);
    let finish = unfiltered(&mut content, texture(1, &[[0, 102, 0, 255]]));
    material.set_texture(TextureSlot::MetallicRoughness, Some(finish));
    place(&mut content, mesh, material, 0.0);
    place(&mut content, rectangle(0..8, 0..SIDE), flat(BLUE), 1.0);
    on_device(|rig| {
        (rig.view.exposure, rig.view.tone_mapping) = (5.0, ToneMapping::Aces);
        for (shown, samples, unlit, lit) in [
            (DebugView::Normals, 1, [128, 128, 255, 255], [204, 128, 230, 255]),
            (DebugView::BaseColor, 4, BLUE, [200, 255, 0, 255]),
            (DebugView::Roughness, 1, WHITE, [51, 51, 51, 255]),
        ] {
            (rig.view.debug_view, rig.view.samples) = (Some(shown), samples);
            assert_picture(&rig.picture(&mut content), 1, |x, _| if x < 8 { unlit } else { lit });
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_wireframe_shows_the_edge_between_coplanar_triangles_but_no_hidden_one() {
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), flat(RED), 0.0);
    place(&mut content, rectangle(20..28, 2..10), flat(RED), -1.0);
    on_device(|rig| {
        rig.view.debug_view = Some(DebugView::Wireframe);
        let picture = rig.picture(&mut content);
        let surface = picture.pixel(2, 2).unwrap();
        for (x, y) in (0..SIDE).flat_map(|x| (0..SIDE).map(move |y| (x, y))) {
            let found = picture.pixel(x, SIDE - 1 - y).unwrap();
            match x.abs_diff(y) {
                0 => assert!(found[0] > surface[0] + 60, "no line at {x}, {y}: {found:?}"),
                1 => {}
                _ => assert_eq!(found, surface, "at {x}, {y}"),
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn every_channel_is_its_factor_times_its_own_texel_however_many_textures_there_are() {
    use {DebugView as V, TextureSlot as S};
    let grey = |byte| [byte, byte, byte, 255];
    let tinted = encode(Vec3::new(decode(204), decode(153), decode(102)) / 2.0);
    // Each factor is a half, and each texel is 204, 153, 102 and 51.
    let channels = [
        (V::Metallic, S::MetallicRoughness, grey(51)),
        (V::Occlusion, S::Occlusion, grey(230)),
        (V::Emission, S::Emissive, tinted),
        (V::Alpha, S::BaseColor, grey(26)),
        (V::Specular, S::Specular, grey(26)),
        (V::SpecularColor, S::SpecularColor, tinted),
        (V::Clearcoat, S::Clearcoat, grey(102)),
        (V::ClearcoatRoughness, S::ClearcoatRoughness, grey(77)),
        (V::SheenColor, S::SheenColor, tinted),
        (V::SheenRoughness, S::SheenRoughness, grey(26)),
        (V::Transmission, S::Transmission, grey(102)),
        (V::Thickness, S::Thickness, grey(153)),
        (V::DiffuseTransmission, S::DiffuseTransmission, grey(26)),
        (V::DiffuseTransmissionColor, S::DiffuseTransmissionColor, tinted),
        (V::Iridescence, S::Iridescence, grey(102)),
        (V::IridescenceThickness, S::IridescenceThickness, grey(60)),
        (V::Anisotropy, S::Anisotropy, grey(51)),
        (V::AnisotropyDirection, S::Anisotropy, [204, 153, 0, 255]),
    ];
    let mut it = Material::new(Vec4::splat(0.5), 0.5, 0.5);
    [it.occlusion_strength, it.specular, it.clearcoat, it.clearcoat_roughness] = [0.5; 4];
    [it.sheen_roughness, it.transmission, it.thickness, it.diffuse_transmission] = [0.5; 4];
    [it.iridescence, it.anisotropy_strength] = [0.5; 2];
    [it.emissive, it.specular_color, it.sheen_color, it.diffuse_transmission_color] =
        [Vec3::splat(0.5); 4];
    it.alpha_mode = AlphaMode::Blend;
    on_device(|rig| {
        for (shown, own, expected) in channels {
            for slots in [vec![own], channels.map(|it| it.1).into()] {
                let (mut content, mut material) = (SceneContent::new(), it.clone());
                let binding = unfiltered(&mut content, texture(1, &[[204, 153, 102, 51]]));
                slots.iter().for_each(|&slot| material.set_texture(slot, Some(binding)));
                if shown != V::Alpha {
                    material.alpha_mode = AlphaMode::Opaque;
                }
                place(&mut content, backdrop(), material, 0.0);
                rig.view.debug_view = Some(shown);
                let found = rig.picture(&mut content).pixel(9, 9).unwrap();
                let is_near = found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1);
                assert!(is_near, "{shown:?} with {} textures is {found:?}", slots.len());
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_tangent_frame_and_the_uv_sets_are_shown_whichever_the_material_reads() {
    let mut content = SceneContent::new();
    let mut mesh = backdrop();
    mesh.tangents = vec![Vec4::new(0.0, 1.0, 0.0, 1.0); 4];
    mesh.normals = vec![Vec3::Z; 4];
    mesh.uv_sets =
        [Vec2::new(0.2, 0.4), Vec2::new(1.6, -0.2), Vec2::ONE].map(|uv| vec![uv; 4]).into();
    let mut bumps = unfiltered(&mut content, texture(1, &[[204, 128, 230, 255]]));
    let mut material = Material::default();
    bumps.uv_set = 2;
    material.set_texture(TextureSlot::Normal, Some(bumps));
    place(&mut content, mesh, material, 0.0);
    on_device(|rig| {
        for (shown, expected) in [
            (DebugView::Uv0, [51, 102, 0, 255]),
            (DebugView::Uv1, [153, 204, 0, 255]),
            (DebugView::GeometryNormals, [128, 128, 255, 255]),
            (DebugView::ClearcoatNormals, [128, 128, 255, 255]),
            (DebugView::Tangents, [128, 255, 128, 255]),
            (DebugView::Bitangents, [0, 128, 128, 255]),
            (DebugView::NormalMap, [204, 128, 230, 255]),
            (DebugView::Normals, [127, 204, 230, 255]),
        ] {
            rig.view.debug_view = Some(shown);
            assert_picture(&rig.picture(&mut content), 1, |_, _| expected);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn vertex_colours_are_shown_without_the_material_and_are_white_where_there_are_none() {
    let mut content = SceneContent::new();
    let mut mesh = backdrop();
    mesh.colors = vec![Vec4::new(decode(200), decode(100), 0.0, 1.0); 4];
    place(&mut content, mesh, flat(BLUE), 0.0);
    place(&mut content, rectangle(0..8, 0..SIDE), flat(RED), 1.0);
    on_device(|rig| {
        rig.view.debug_view = Some(DebugView::VertexColors);
        let expected = |x, _| if x < 8 { WHITE } else { [200, 100, 0, 255] };
        assert_picture(&rig.picture(&mut content), 1, expected);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_branch_that_is_not_debugged_keeps_its_base_colour() {
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), flat(BLUE), 0.0);
    let guide = place(&mut content, rectangle(0..8, 0..SIDE), flat(RED), 1.0);
    let parent = content.scene.add_node(None, Transform::IDENTITY).unwrap();
    content.scene.set_parent(guide, parent).unwrap();
    content.scene.edit_appearance(parent, |it| it.debugged = false).unwrap();
    on_device(|rig| {
        for (shown, others) in [
            (DebugView::VertexColors, WHITE),
            (DebugView::Alpha, WHITE),
            (DebugView::Clearcoat, [0, 0, 0, 255]),
            (DebugView::GeometryNormals, [128, 128, 255, 255]),
        ] {
            rig.view.debug_view = Some(shown);
            assert_picture(&rig.picture(&mut content), 1, |x, _| if x < 8 { RED } else { others });
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_wireframe_over_the_shading_changes_only_the_edges() {
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), flat(RED), 0.0);
    on_device(|rig| {
        rig.view.wireframe = Some(Vec4::new(0.0, 0.0, 1.0, 1.0));
        for background in [Background::Color(Vec3::ZERO), Background::Transparent] {
            rig.view.background = background;
            let picture = rig.picture(&mut content);
            for (x, y) in (0..SIDE).flat_map(|x| (0..SIDE).map(move |y| (x, y))) {
                let found = picture.pixel(x, SIDE - 1 - y).unwrap();
                match x.abs_diff(y) {
                    0 => assert!(found[2] > 120 && found[3] == 255, "at {x}, {y}: {found:?}"),
                    1 => {}
                    _ => assert_eq!(found, RED, "at {x}, {y}"),
                }
            }
        }
    });
}
