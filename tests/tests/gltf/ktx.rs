//! KTX2 images that are not Basis Universal. Formats go by their numbers in Vulkan.

use crate::fixture::{Fixture, ktx2_of};
use fire_core::WarningKind;

const R8: u32 = 9;
const RGBA8: u32 = 37;

/// The texels of each level.
#[track_caller]
fn decode(ktx2: &[u8]) -> Vec<Vec<[u8; 4]>> {
    let model = Fixture::with_image(ktx2).load();
    let (_, texture) = model.assets().textures().next().unwrap();
    texture.levels().map(|level| level.as_chunks().0.to_vec()).collect()
}

#[test]
fn uncompressed_formats_become_rgba() {
    use bytemuck::cast_slice as bytes;
    let texels: [(u32, &[u8], [u8; 4]); 16] = [
        (2, bytes(&[0x1234u16]), [17, 34, 51, 68]),
        (4, bytes(&[0xf800u16 | 3]), [255, 0, 25, 255]),
        (8, bytes(&[0x03e0u16]), [0, 255, 0, 0]),
        (R8, &[9], [9, 0, 0, 255]),
        (16, &[9, 8], [9, 8, 0, 255]),
        (17, &[0, 0x81], [128, 0, 0, 255]),
        (29, &[9, 8, 7], [9, 8, 7, 255]),
        (43, &[9, 8, 7, 6], [9, 8, 7, 6]),
        (44, &[9, 8, 7, 6], [7, 8, 9, 6]),
        (64, bytes(&[1u32 << 30 | 1023]), [255, 0, 0, 85]),
        (91, bytes(&[0u16, 2570, 0x8000, 0xffff]), [0, 10, 128, 255]),
        (97, bytes(&[0x3800u16, 0xbc00, 0x4000, 0x3c00]), [128, 0, 255, 255]),
        (106, bytes(&[0.2f32, 0.4, f32::NAN]), [51, 102, 0, 255]),
        (112, bytes(&[0.2f64]), [51, 0, 0, 255]),
        (122, bytes(&[15u32 << 6 | 14 << 17 | 13 << 27]), [255, 128, 64, 255]),
        (123, bytes(&[16u32 << 27 | 256 | 128 << 9 | 64 << 18]), [255, 128, 64, 255]),
    ];
    for (format, texel, expected) in texels {
        let ktx2 = ktx2_of(format, [3, 2], 0, &[&texel.repeat(6), texel], b"");
        assert_eq!(decode(&ktx2), [vec![expected; 6], vec![expected]], "format {format}");
    }
}

#[test]
fn block_compressed_formats_become_rgba() {
    // The first texel of each has one index, and the others another.
    let bc1 = [0, 0xf8, 0x1f, 0, 1, 0, 0, 0];
    let bc1_with_hole = [0x1f, 0, 0, 0xf8, 3, 0, 0, 0];
    let bc2 = [[0xf3, 255, 255, 255, 255, 255, 255, 255], bc1].concat();
    let (bc4, signed_bc4) = ([200, 100, 1, 0, 0, 0, 0, 0], [127, 0x81, 1, 0, 0, 0, 0, 0]);
    // Mode 11, with a first endpoint of the brightest red.
    let bc6h = (3u128 | 0x3ff << 5).to_le_bytes();
    // Mode 6, with a first endpoint of (20, 40, 60, 80).
    let bc7 = (1u128 << 6 | 10 << 7 | 20 << 21 | 30 << 35 | 40 << 49).to_le_bytes();
    // A colour of (17, 34, 51) plus 2, or for the first texel plus 8.
    let etc = [0x11, 0x22, 0x33, 0, 0, 0, 0, 1];
    // A value of 100 less 3, or for the first texel plus 2.
    let eac = [100, 0x10, 0x80, 0, 0, 0, 0, 0];
    let astc = [0xfc, 0xfd, 255, 255, 255, 255, 255, 255, 9, 9, 8, 8, 7, 7, 6, 6];
    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    let blocks: [(u32, &[u8], _); 16] = [
        (131, &bc1, [blue, red]),
        (131, &bc1_with_hole, [[0, 0, 0, 255], blue]),
        (134, &bc1_with_hole, [[0; 4], blue]),
        (135, &bc2, [[0, 0, 255, 51], red]),
        (137, &[bc4, bc1].concat(), [[0, 0, 255, 100], [255, 0, 0, 200]]),
        (139, &bc4, [[100, 0, 0, 255], [200, 0, 0, 255]]),
        (142, &[signed_bc4; 2].concat(), [[0, 0, 0, 255], [255, 255, 0, 255]]),
        (143, &bc6h, [red; 2]),
        (146, &bc7, [[20, 40, 60, 80]; 2]),
        (147, &etc, [[25, 42, 59, 255], [19, 36, 53, 255]]),
        (149, &[0xf8, 0, 0, 0, 0, 1, 0, 0], [[0; 4], red]),
        (151, &[eac, etc].concat(), [[25, 42, 59, 102], [19, 36, 53, 97]]),
        (153, &eac, [[102, 0, 0, 255], [97, 0, 0, 255]]),
        (156, &[eac; 2].concat(), [[230, 230, 0, 255], [225, 225, 0, 255]]),
        (157, &astc, [[9, 8, 7, 6]; 2]),
        (184, &astc, [[9, 8, 7, 6]; 2]),
    ];
    for (format, block, [first, others]) in blocks {
        let texels = decode(&ktx2_of(format, [4, 3], 0, &[block], b"")).remove(0);
        // A hole's colour is of no account.
        let seen = |texel: [u8; 4]| if texel[3] == 0 { [0; 4] } else { texel };
        assert_eq!((seen(texels[0]), &texels[1..]), (first, &[others; 11][..]), "format {format}");
    }
}

#[test]
fn any_bytes_are_blocks() {
    let mut rng = fastrand::Rng::with_seed(1);
    let noise = Vec::from_iter(std::iter::repeat_with(|| rng.u8(..)).take(128 * 128));
    for format in 131..=184 {
        assert_eq!(decode(&ktx2_of(format, [128; 2], 0, &[&noise], b""))[0].len(), 128 * 128);
    }
}

#[test]
fn blocks_that_overhang_the_image_are_cut() {
    let blocks = [1, 2, 3, 4].map(|value| [value, 0, 0, 0, 0, 0, 0, 0]);
    let texels = decode(&ktx2_of(139, [5, 6], 0, &[blocks.as_flattened()], b"")).remove(0);
    let expected = [[1, 1, 1, 1, 2].repeat(4), [3, 3, 3, 3, 4].repeat(2)].concat();
    assert_eq!(Vec::from_iter(texels.iter().map(|texel| texel[0])), expected);
}

#[test]
fn supercompressed_levels_and_swizzles_are_undone() {
    // A frame of 16 bytes, in one block that repeats a 7.
    let zstandard = [0x28, 0xb5, 0x2f, 0xfd, 0x20, 16, 16 << 3 | 3, 0, 0, 7];
    let zlib = miniz_oxide::deflate::compress_to_vec_zlib(&[7; 16], 6);
    for (scheme, level) in [(2, &zstandard[..]), (3, &zlib)] {
        assert_eq!(decode(&ktx2_of(RGBA8, [2, 2], scheme, &[level], b"")), [[[7; 4]; 4]]);
    }
    let gray = ktx2_of(R8, [1, 1], 0, &[&[9]], b"KTXswizzle\0rrr1\0");
    assert_eq!(decode(&gray), [[[9, 9, 9, 255]]]);
}

#[test]
fn what_cannot_be_decoded_is_told_its_own_cause() {
    let mut cube = ktx2_of(R8, [1, 1], 0, &[&[0; 6]], b"");
    cube[36] = 6;
    for (ktx2, cause) in [
        (ktx2_of(126, [1, 1], 0, &[&[0; 4]], b""), "format D32_SFLOAT is not supported"),
        (ktx2_of(1_000_054_001, [8, 8], 0, &[&[0; 32]], b""), "PVRTC1_4BPP_UNORM_BLOCK"),
        (ktx2_of(1_000_066_000, [4, 4], 0, &[&[0; 16]], b""), "ASTC_4x4_SFLOAT_BLOCK"),
        (ktx2_of(R8, [1, 1], 77, &[&[0]], b""), "supercompression"),
        (ktx2_of(R8, [1, 1], 2, &[&[0; 9]], b""), "cannot be decompressed"),
        (ktx2_of(RGBA8, [2, 2], 0, &[&[0; 15]], b""), "fewer bytes"),
        (cube[..90].to_vec(), "cut short"),
        (cube, "cube map"),
    ] {
        let model = Fixture::with_image(&ktx2)
            .load_warning(&[(WarningKind::UndecodableImage, "/images/0")]);
        assert!(model.warnings()[0].message().contains(cause), "{}", model.warnings()[0]);
    }
}
