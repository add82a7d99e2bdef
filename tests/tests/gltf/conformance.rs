//! Rules of glTF and its extensions that span the loader and the shaders, mostly as pairs of files
//! that must look alike.

use crate::fixture::{Fixture, encoded, ktx2_of, uastc_ktx2};
use crate::{first_mesh, placed, posed};
use fire_backend_mock::{Call, MockConfig};
use fire_core::backend::Format;
use fire_core::glam::{Quat, Vec3};
use fire_core::*;
use fire_tests::device::{Pixel, Rig, on_device};
use image::ImageFormat::Png;
use serde_json::{Value, json};
use std::f32::consts::FRAC_PI_2;

const SQUARE: [[f32; 3]; 4] =
    [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
const UVS: [[f32; 2]; 4] = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];

fn square(corners: [[f32; 3]; 4], material: Value) -> Fixture {
    let mut file = Fixture::with_positions(&corners);
    file.attribute("NORMAL", &[[0.0f32, 0.0, 1.0]; 4]);
    file.attribute("TEXCOORD_0", &UVS);
    file.indices(&[0u8, 1, 2, 0, 2, 3]).set("/materials/0", material);
    file.primitive()["material"] = 0.into();
    file
}

fn with_texture(mut file: Fixture, image: &[u8]) -> Fixture {
    let view = file.view(image);
    file.set("/images/0/bufferView", view.into()).set("/textures/0/source", json!(0));
    file
}

fn matte(extensions: Value) -> Value {
    json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": extensions})
}

/// A matte square whose normal map leans 45 degrees along the tangent.
fn bumpy(corners: [[f32; 3]; 4]) -> Fixture {
    let mut file = square(corners, matte(json!({})));
    file.set("/materials/0/normalTexture/index", json!(0));
    with_texture(file, &encoded(image::RgbImage::from_pixel(2, 2, [218, 128, 218].into()), Png))
}

/// Shows -1 to 1 from `turn` times +z, before white, with only a sun from the right.
fn picture(rig: &mut Rig, content: &mut SceneContent, turn: Quat) -> Picture {
    let projection = Projection::Orthographic { half_height: 1.0, near: 0.1, far: 20.0 };
    rig.view = View::direct(Camera::new(turn * Vec3::Z * 5.0, turn, projection).unwrap());
    rig.view.environment_intensity = 0.0;
    rig.view.background = Background::Color(Vec3::ONE);
    rig.view.sun = Some(Sun::new(turn * Vec3::new(1.0, 0.0, 1.0), 2.0));
    rig.picture(content)
}

fn middle(rig: &mut Rig, file: &Fixture) -> Pixel {
    picture(rig, &mut placed(&file.load()).0, Quat::IDENTITY).pixel(16, 16).unwrap()
}

#[track_caller]
fn assert_alike(found: Pixel, expected: Pixel) {
    assert!(
        found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2),
        "{found:?} is not {expected:?}"
    );
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_tinted_reflection_dims_the_diffuse_colour_evenly() {
    let mut tinted = matte(json!({"KHR_materials_specular": {"specularColorFactor": [10, 0, 0]}}));
    tinted["pbrMetallicRoughness"]["roughnessFactor"] = json!(0.05);
    let glossy = matte(
        json!({"KHR_materials_pbrSpecularGlossiness": {"specularFactor": [0, 0.4, 0], "glossinessFactor": 0.95}}),
    );
    // 2 lux at 45 degrees, of which 0.6 enters.
    let expected =
        fire_tests::device::encode(Vec3::splat(0.6 * 2f32.sqrt() / std::f32::consts::PI));
    on_device(|rig| {
        [tinted, glossy].map(|it| assert_alike(middle(rig, &square(SQUARE, it)), expected))
    });
}

fn volume() -> Fixture {
    let volume =
        json!({"thicknessFactor": 1, "attenuationColor": [0.25, 1, 1], "attenuationDistance": 1});
    let mut material = matte(json!({
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_specular": {"specularFactor": 0},
        "KHR_materials_volume": volume,
    }));
    material["doubleSided"] = json!(true);
    square(SQUARE, material)
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_volume_is_as_thick_as_its_node_makes_it_however_that_is_turned() {
    let turns = [
        Quat::IDENTITY,
        Quat::from_rotation_y(FRAC_PI_2),
        Quat::from_scaled_axis(Vec3::new(0.5, 0.8, 0.3)),
    ];
    on_device(|rig| {
        for (turn, has_normals) in turns.into_iter().flat_map(|turn| [(turn, true), (turn, false)])
        {
            let mut file = volume();
            file.set("/nodes/0/scale", json!([3, 2, 0.5]))
                .set("/nodes/0/rotation", json!(turn.to_array()));
            if !has_normals {
                file.primitive()["attributes"]["NORMAL"] = Value::Null;
            }
            let seen = picture(rig, &mut placed(&file.load()).0, turn);
            assert_alike(seen.pixel(16, 16).unwrap(), [188, 255, 255, 255]);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn only_thin_glass_can_be_double_sided() {
    let mut file = volume();
    file.set("/nodes/0/rotation", json!([0, 1, 0, 0]));
    file.set("/materials/0/pbrMetallicRoughness/baseColorFactor", json!([1, 0.5, 1, 1]));
    on_device(|rig| {
        assert_eq!(middle(rig, &file), [255; 4]);
        file.set("/materials/0/extensions/KHR_materials_volume/thicknessFactor", json!(0));
        assert_alike(middle(rig, &file), [255, 188, 255, 255]);
    });
}

#[test]
fn each_variant_gets_tangents_along_its_own_uv_set() {
    let mut file = bumpy(SQUARE);
    file.attribute("TEXCOORD_1", &UVS.map(|[u, v]| [1.0 - u, 1.0 - v]));
    file.set("/materials/1/normalTexture", json!({"index": 0, "texCoord": 1}))
        .set("/materials/2", json!({}));
    file.set("/extensions/KHR_materials_variants/variants", json!([{"name": "a"}, {"name": "b"}]));
    let mappings = json!([{"material": 1, "variants": [0]}, {"material": 2, "variants": [1]}]);
    file.primitive()["extensions"] = json!({"KHR_materials_variants": {"mappings": mappings}});
    let (mut content, copy) = placed(&file.load());
    assert_eq!(content.assets.meshes().count(), 2);
    for (variant, x) in [(Some(0), -1.0), (None, 1.0), (Some(0), -1.0), (Some(1), 1.0)] {
        content.select_variant(&copy, variant).unwrap();
        let drawable = content.scene.drawables(copy.node(0).unwrap()).unwrap().next().unwrap();
        let tangent = content.assets.mesh(drawable.mesh).unwrap().data().tangents[0];
        assert!(tangent.truncate().abs_diff_eq(Vec3::X * x, 1e-5), "{variant:?}: {tangent}");
    }
}

#[test]
fn generated_tangents_morph_to_those_of_the_morphed_mesh() {
    const SIDE: u16 = 8;
    let place = |at: u16| [f32::from(at % SIDE), f32::from(at / SIDE)];
    let sheet = |changes: &[(u32, [f32; 3])]| {
        let mut positions: Vec<_> = (0..SIDE * SIDE).map(place).map(|[x, y]| [x, y, 0.0]).collect();
        for &(at, offset) in changes {
            positions[at as usize] =
                (Vec3::from(positions[at as usize]) + Vec3::from(offset)).into();
        }
        let mut file = bumpy(SQUARE);
        file.attribute("POSITION", &positions);
        file.attribute("NORMAL", &vec![[0.0f32, 0.0, 1.0]; positions.len()]);
        file.attribute("TEXCOORD_0", &Vec::from_iter((0..SIDE * SIDE).map(place)));
        let cells = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1);
        file.indices(&Vec::from_iter(
            cells.flat_map(|at| [0, 1, SIDE + 1, 0, SIDE + 1, SIDE].map(|it| at + it)),
        ));
        file
    };
    let changes = [(18, [0.1, 0.4, 0.0]), (45, [0.0, -0.3, 0.2])];
    let expected = first_mesh(&sheet(&changes).load()).tangents;
    for is_sparse in [true, false] {
        let (mut file, mut dense) = (sheet(&[]), [[0.0; 3]; 64]);
        changes.iter().for_each(|&(at, offset)| dense[at as usize] = offset);
        let offsets = if is_sparse { file.sparse(64, &changes) } else { file.accessor(&dense) };
        file.primitive()["targets"] = json!([{"POSITION": offsets}]);
        let mesh = first_mesh(&file.load());
        let target = &mesh.morph_targets[0];
        assert_eq!(target.tangents.len() < 20, is_sparse);
        for (vertex, expected) in expected.iter().enumerate() {
            let at = target.index_of(vertex);
            let found =
                mesh.tangents[vertex].truncate() + at.map_or(Vec3::ZERO, |at| target.tangents[at]);
            assert!(found.abs_diff_eq(expected.truncate(), 1e-3), "{vertex}: {found}, {expected}");
            assert_eq!(at.map_or(Vec3::ZERO, |at| target.positions[at]), dense[vertex].into());
        }
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_normal_map_turns_with_morphed_positions_and_uvs() {
    let turned = SQUARE.map(|[x, y, z]| [-y, x, z]);
    let mut by_positions = bumpy(SQUARE);
    by_positions.morph_target(&SQUARE.map(|[x, y, _]| [-y - x, x - y, 0.0]));
    let mut by_uvs = bumpy(SQUARE);
    let offsets = by_uvs.accessor(&UVS.map(|[u, v]| [1.0 - v - u, u - v]));
    by_uvs.primitive()["targets"] = json!([{"TEXCOORD_0": offsets}]);
    on_device(|rig| {
        let expected = middle(rig, &bumpy(turned));
        assert!(middle(rig, &bumpy(SQUARE))[0] > expected[0] + 30);
        for mut file in [by_positions, by_uvs] {
            assert_alike(middle(rig, file.set("/nodes/0/weights", json!([1]))), expected);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn morphed_colours_are_clamped() {
    let unlit = json!({"pbrMetallicRoughness": {"baseColorFactor": [0.25, 0.25, 0.25, 1]}, "extensions": {"KHR_materials_unlit": {}}});
    let mut file = square(SQUARE, unlit);
    file.attribute("COLOR_0", &[[1.0f32; 3]; 4]);
    // Blue is clamped at the vertices, so that half of it is left between them.
    let offsets =
        file.accessor(&SQUARE.map(|[x, ..]| [1.0, -2.0, if x < 0.0 { -5.0 } else { 0.0 }]));
    file.set("/nodes/0/weights", json!([1])).primitive()["targets"] = json!([{"COLOR_0": offsets}]);
    on_device(|rig| assert_alike(middle(rig, &file), [137, 0, 101, 255]));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn points_and_lines_use_a_normal_map_only_with_tangents() {
    let darkest = |rig: &mut Rig, file: &Fixture| {
        let seen = picture(rig, &mut placed(&file.load()).0, Quat::IDENTITY);
        seen.rgba8().chunks(4).map(|pixel| pixel[0]).min().unwrap()
    };
    on_device(|rig| {
        let [flat, mapped] =
            [square(SQUARE, matte(json!({}))), bumpy(SQUARE)].map(|it| middle(rig, &it)[0]);
        for mode in [0, 3] {
            let mut file = bumpy(SQUARE.map(|[x, y, z]| [0.6 * x + 0.1 * y, 0.7 * y, z]));
            file.primitive()["mode"] = mode.into();
            assert!(darkest(rig, &file).abs_diff(flat) <= 1, "mode {mode}");
            file.attribute("TANGENT", &[[1.0f32, 0.0, 0.0, 1.0]; 4]);
            assert!(darkest(rig, &file).abs_diff(mapped) <= 1, "mode {mode}");
        }
    });
}

#[test]
fn no_clip_changes_an_index_of_refraction_of_zero() {
    for (ior, expected) in [(0.0, 0.0), (1.2, 2.0)] {
        let mut file = square(SQUARE, matte(json!({"KHR_materials_ior": {"ior": ior}})));
        file.channel("/materials/0/extensions/KHR_materials_ior/ior", "STEP", &[0.0], &[[2.0f32]]);
        let (content, copy) = posed(&file.load(), 0.0);
        assert_eq!(content.assets.material(copy.material(0).unwrap()).unwrap().ior, expected);
    }
}

/// A PNG and a KTX2 image whose normal is a third of an 8-bit step from (128, 128, 255).
fn fine_normal_maps() -> [Vec<u8>; 2] {
    const R16G16B16A16_UNORM: u32 = 91;
    let texel = [128 * 257 + 85, 128 * 257, u16::MAX, u16::MAX];
    let png = image::ImageBuffer::from_pixel(2, 2, image::Rgb([texel[0], texel[1], texel[2]]));
    [
        encoded(png, Png),
        ktx2_of(R16G16B16A16_UNORM, [2, 2], 0, &[bytemuck::cast_slice(&[texel; 4])], &[]),
    ]
}

#[test]
fn sixteen_bits_reach_a_device_that_filters_them_but_not_a_slot_for_colours() {
    for (image, filters) in fine_normal_maps().into_iter().zip([true, false]) {
        let mut file = with_texture(bumpy(SQUARE), &image);
        file.set("/materials/0/emissiveTexture/index", json!(0));
        let mut device = MockConfig::default();
        device.info.filters_rgba16 = filters;
        let mut rig = fire_tests::rig::Rig::with(device, fire_tests::rig::serial_config());
        rig.content = placed(&file.load()).0;
        rig.show();
        let formats = rig.probe.events().into_iter().filter_map(|event| match event.call {
            Call::CreateImage(image) if image.label == "texture" && image.extent.width == 2 => {
                Some(image.format)
            }
            _ => None,
        });
        let data = if filters { Format::Rgba16Unorm } else { Format::Rgba8Unorm };
        assert_eq!(Vec::from_iter(formats), [data, Format::Rgba8Srgb]);
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_normal_map_of_sixteen_bits_keeps_them() {
    on_device(|rig| {
        // The scale makes the map lean by 0.65 along x and 0.39 along y. With 8 bits, both are 0.39.
        let normal = Vec3::new(0.6516, 0.3922, 1.0).normalize();
        let light = 2.0 * normal.dot(Vec3::new(1.0, 0.0, 1.0).normalize()) / std::f32::consts::PI;
        for image in fine_normal_maps() {
            let mut file = with_texture(bumpy(SQUARE), &image);
            file.set("/materials/0/normalTexture/scale", json!(100));
            file.set("/materials/0/extensions/KHR_materials_specular/specularFactor", json!(0));
            assert_alike(middle(rig, &file), fire_tests::device::encode(Vec3::splat(light)));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn transparent_texels_lend_no_colour_at_any_distance_but_an_opaque_material_shows_them() {
    const LEAF: Pixel = [60, 200, 40, 255];
    on_device(|rig| {
        for (side, mode) in
            [(4, "MASK"), (4, "BLEND"), (250, "MASK"), (256, "BLEND"), (256, "OPAQUE")]
        {
            let texel =
                |x: u32, y: u32| if (x + y).is_multiple_of(4) { [255, 0, 255, 0] } else { LEAF };
            let image =
                encoded(image::RgbaImage::from_fn(side, side, |x, y| texel(x, y).into()), Png);
            let material = json!({
                "alphaMode": mode,
                "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
                "extensions": {"KHR_materials_unlit": {}},
            });
            let mut content = placed(&with_texture(square(SQUARE, material), &image).load()).0;
            picture(rig, &mut content, Quat::IDENTITY);
            rig.view.background = Background::Transparent;
            let seen = rig.picture(&mut content);
            let shown: Vec<_> =
                seen.rgba8().as_chunks::<4>().0.iter().filter(|pixel| pixel[3] > 50).collect();
            assert!(shown.len() > 500);
            for &[red, green, blue, _] in shown {
                if mode == "OPAQUE" {
                    assert!(red > 130, "{red}");
                } else {
                    assert_alike([red, green, blue, 255], LEAF);
                }
            }
        }
    });
}

#[test]
fn a_blended_basis_texture_without_a_fringe_stays_compressed() {
    let mut file = crate::samples::image_in("KHR_texture_basisu", &uastc_ktx2([9, 99, 9, 128]));
    let mut rig = fire_tests::rig::Rig::empty();
    rig.content = placed(&file.set("/materials/0/alphaMode", json!("BLEND")).load()).0;
    rig.show();
    let is_compressed =
        |call: &Call| matches!(call, Call::CreateImage(image) if image.format == Format::Bc7Srgb);
    assert!(rig.probe.events().iter().any(|event| is_compressed(&event.call)));
}
