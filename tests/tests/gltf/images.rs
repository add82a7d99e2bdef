//! Image formats and samplers.

use crate::fixture::{Fixture, data_uri, encoded, plain_image, uastc_ktx2};
use crate::samples::image_in;
use fire_core::{Filter, Model, Sampler, Texture, TextureFormat, TextureSlot, WarningKind, Wrap};
use image::ImageFormat;
use png::{BitDepth, ColorType};
use serde_json::json;

fn texture(model: &Model) -> &Texture {
    model.assets().textures().next().unwrap().1
}

fn texels(model: &Model) -> &[u8] {
    texture(model).levels().next().unwrap()
}

#[test]
fn png_of_every_color_type_and_depth_becomes_rgba() {
    use {BitDepth::*, ColorType::*};
    let opaque_gray = |a, b| [a, a, a, 255, b, b, b, 255];
    let rows: [(_, _, &[u8], [u8; 8]); 15] = [
        (Grayscale, One, &[0b0100_0000], opaque_gray(0, 255)),
        (Grayscale, Two, &[0b0110_0000], opaque_gray(85, 170)),
        (Grayscale, Four, &[0x3c], opaque_gray(51, 204)),
        (Grayscale, Eight, &[10, 20], opaque_gray(10, 20)),
        (Grayscale, Sixteen, &[10, 10, 20, 20], opaque_gray(10, 20)),
        (GrayscaleAlpha, Eight, &[1, 2, 3, 4], [1, 1, 1, 2, 3, 3, 3, 4]),
        (GrayscaleAlpha, Sixteen, &[1, 1, 2, 2, 3, 3, 4, 4], [1, 1, 1, 2, 3, 3, 3, 4]),
        (Rgb, Eight, &[1, 2, 3, 4, 5, 6], [1, 2, 3, 255, 4, 5, 6, 255]),
        (Rgb, Sixteen, &[1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6], [1, 2, 3, 255, 4, 5, 6, 255]),
        (Rgba, Eight, &[1, 2, 3, 4, 5, 6, 7, 8], [1, 2, 3, 4, 5, 6, 7, 8]),
        (
            Rgba,
            Sixteen,
            &[1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8],
            [1, 2, 3, 4, 5, 6, 7, 8],
        ),
        (Indexed, One, &[0b1000_0000], [4, 5, 6, 255, 1, 2, 3, 9]),
        (Indexed, Two, &[0b0100_0000], [4, 5, 6, 255, 1, 2, 3, 9]),
        (Indexed, Four, &[0x10], [4, 5, 6, 255, 1, 2, 3, 9]),
        (Indexed, Eight, &[1, 0], [4, 5, 6, 255, 1, 2, 3, 9]),
    ];
    for (color, depth, row, expected) in rows {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
        encoder.set_color(color);
        encoder.set_depth(depth);
        // glTF says to ignore this.
        encoder.set_source_gamma(png::ScaledFloat::new(0.3));
        if color == Indexed {
            encoder.set_palette(vec![1, 2, 3, 4, 5, 6]);
            encoder.set_trns(vec![9]);
        }
        encoder.write_header().unwrap().write_image_data(row).unwrap();
        assert_eq!(texels(&Fixture::with_image(&bytes).load()), expected, "{color:?} {depth:?}");
    }
}

#[test]
fn the_bytes_tell_the_format_whatever_the_mime_type() {
    let gray = encoded(image::GrayImage::from_pixel(8, 8, [90].into()), ImageFormat::Jpeg);
    for (bytes, expected) in [
        (plain_image([200, 100, 50], ImageFormat::Jpeg), [200u8, 100, 50, 255]),
        (plain_image([200, 100, 50], ImageFormat::WebP), [200, 100, 50, 255]),
        (gray, [90, 90, 90, 255]),
    ] {
        let model =
            Fixture::textured(json!({"uri": data_uri(&bytes), "mimeType": "image/png"})).load();
        assert_eq!(texels(&model).len(), 8 * 8 * 4);
        assert!(
            texels(&model).iter().zip(expected.iter().cycle()).all(|(a, b)| a.abs_diff(*b) <= 2)
        );
    }
}

#[test]
fn a_basis_image_stays_block_compressed_with_its_levels() {
    let model = image_in("KHR_texture_basisu", &uastc_ktx2([200, 100, 50, 255])).load();
    let texture = texture(&model);
    assert_eq!(
        (texture.format(), texture.width(), texture.levels().len()),
        (TextureFormat::Bc7, 4, 3)
    );
}

#[test]
fn an_extensions_image_is_preferred_and_the_core_one_is_its_fallback() {
    let mut file = image_in("EXT_texture_webp", &plain_image([1, 1, 1], ImageFormat::WebP));
    file.push("images", json!({"uri": data_uri(&plain_image([2, 2, 2], ImageFormat::Png))}));
    file.set("/textures/0/source", json!(1));
    assert_eq!(texels(&file.load())[0], 1);
    file.set("/images/0", json!({"uri": data_uri(b"RIFF")}));
    assert_eq!(texels(&file.load_warning(&[(WarningKind::UndecodableImage, "/images/0")]))[0], 2);
}

#[test]
fn an_undecodable_image_leaves_its_slot_empty() {
    let (png, ktx2) = (plain_image([1, 2, 3], ImageFormat::Png), uastc_ktx2([0; 4]));
    for bytes in [b"not an image", &png[..png.len() / 2], &ktx2[..ktx2.len() - 1]] {
        let model = Fixture::with_image(bytes)
            .load_warning(&[(WarningKind::UndecodableImage, "/images/0")]);
        assert_eq!(
            model.assets().materials().next().unwrap().1.texture(TextureSlot::BaseColor),
            None
        );
    }
}

#[test]
fn a_range_that_leaves_a_ktx2_image_is_refused_before_the_transcoder_adds_it_up() {
    // The offset and the length of the global data, and of the first and last levels.
    for field in [64, 72, 80, 88, 128, 136] {
        let mut ktx2 = uastc_ktx2([0; 4]);
        ktx2[field..field + 8].fill(0xff);
        let model = Fixture::with_image(&ktx2)
            .load_warning(&[(WarningKind::UndecodableImage, "/images/0")]);
        let warning = model.warnings()[0].to_string();
        assert!(warning.contains("cut short"), "{field}: {warning}");
    }
}

#[test]
fn an_image_is_decoded_once_however_often_it_is_listed_and_never_if_unused() {
    let image = json!({"uri": data_uri(&plain_image([1, 2, 3], ImageFormat::Png))});
    let mut file = Fixture::textured(image.clone());
    file.set("/images/1", image)
        .set("/images/2/uri", json!("absent.png"))
        .set("/textures/1/source", json!(1));
    let model = file.set("/materials/0/occlusionTexture/index", json!(1)).load();
    assert_eq!(model.assets().textures().count(), 1);
    assert_eq!(model.assets().materials().next().unwrap().1.textures().count(), 2);
}

#[test]
fn samplers_keep_their_filters_and_default_to_trilinear_repeat() {
    let sampler_of = |model: Model| {
        model.assets().materials().next().unwrap().1.textures().next().unwrap().1.sampler
    };
    let mut file = Fixture::with_image(&plain_image([0; 3], ImageFormat::Png));
    assert_eq!(sampler_of(file.set("/textures/0/sampler", json!(-1)).load()), Sampler::default());

    file.set("/textures/0/sampler", json!(0));
    file.set(
        "/samplers/0",
        json!({"magFilter": 9728, "minFilter": 9985, "wrapS": 33648, "wrapT": 33071}),
    );
    let Sampler { magnify, minify, mipmaps, wrap_u, wrap_v, .. } = sampler_of(file.load());
    assert_eq!(
        (magnify, minify, mipmaps),
        (Filter::Nearest, Filter::Linear, Some(Filter::Nearest))
    );
    assert_eq!((wrap_u, wrap_v), (Wrap::MirroredRepeat, Wrap::ClampToEdge));

    file.set("/samplers/0", json!({"magFilter": 9987, "minFilter": 9729}));
    let sampler =
        sampler_of(file.load_warning(&[(WarningKind::Repaired, "/samplers/0/magFilter")]));
    assert_eq!(sampler, Sampler::new(Filter::Linear, None, Wrap::Repeat));
}
