//! Loaded models in a renderer.

use crate::fixture::uastc_ktx2;
use crate::{placed, samples};
use fire_backend_mock::{Call, MockConfig};
use fire_core::backend::Format;
use fire_core::{SceneContent, TextureFormat};
use fire_tests::device;
use fire_tests::rig::{Rig, serial_config};
use serde_json::json;

const ORANGE: [u8; 4] = [200, 100, 50, 255];

/// An unlit triangle with a Basis texture, large enough to fill any view down the z axis.
fn basis_backdrop() -> SceneContent {
    let mut file = samples::image_in("KHR_texture_basisu", &uastc_ktx2(ORANGE));
    file.set("/materials/0/extensions/KHR_materials_unlit", json!({}));
    file.set(
        "/nodes/0",
        json!({"mesh": 0, "translation": [-100, -100, 0], "scale": [400, 400, 1]}),
    );
    placed(&file.load()).0
}

#[test]
fn every_sample_can_be_drawn() {
    for (name, file) in samples::all() {
        let mut rig = Rig::empty();
        rig.content = placed(&file.load()).0;
        assert!(!fire_tests::decode::instances(&rig.show()).is_empty(), "{name}");
    }
}

#[test]
fn a_basis_texture_is_transcoded_to_what_the_device_reads() {
    for (readable, uploaded) in [
        (vec![TextureFormat::Bc7], Format::Bc7Srgb),
        (vec![TextureFormat::Astc4x4], Format::Astc4x4Srgb),
        (vec![TextureFormat::Etc2], Format::Etc2Srgb),
        (vec![], Format::Rgba8Srgb),
    ] {
        let mut device = MockConfig::default();
        device.info.compressed_formats = readable;
        let mut rig = Rig::with(device, serial_config());
        rig.content = basis_backdrop();
        rig.show();
        let last_texture =
            rig.probe.events().into_iter().rev().find_map(|event| match event.call {
                Call::CreateImage(image) if image.label == "texture" => Some(image.format),
                _ => None,
            });
        assert_eq!(last_texture, Some(uploaded));
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_basis_texture_shows_its_color() {
    device::assert_picture(&device::render(&mut basis_backdrop()), 1, |_, _| ORANGE);
}
