//! Block-compressed formats: BC1 to BC7, ETC2, EAC and ASTC.

use super::{BlockDecoder, Rgba, signed_to_byte, to_byte};
use astc_decode::{Footprint, astc_decode_block};
use ktx2::ColorModel;
use ktx2::dfd::{Basic, ChannelTypeQualifiers};
use texture2ddecoder::decode_etc2_a8_block;
use texture2ddecoder::{decode_etc2_rgb_block, decode_etc2_rgba1_block, decode_etc2_rgba8_block};

const OPAQUE_BLACK: Rgba = [0, 0, 0, u8::MAX];

/// `None` for a format that no library here decodes.
pub(super) fn decoder(descriptor: &Basic) -> Option<BlockDecoder> {
    // The channels that the descriptor names tell the formats of one family apart.
    const BC1_WITH_ALPHA: u8 = 1;
    const ETC2_COLOR: u8 = 2;
    let samples = &descriptor.sample_information;
    let first = samples.first()?;
    let signed = first.channel_type_qualifiers.contains(ChannelTypeQualifiers::SIGNED);
    let has_color = samples.iter().any(|sample| sample.channel_type == ETC2_COLOR);
    let [width, height, ..] = descriptor.texel_block_dimensions.map(|side| side.get().into());
    Some(match descriptor.color_model? {
        ColorModel::BC1A if first.channel_type == BC1_WITH_ALPHA => from_rgba(bcdec_rs::bc1),
        ColorModel::BC1A => from_rgba(|stored, bytes, pitch| {
            bcdec_rs::bc1(stored, bytes, pitch);
            bytes.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = u8::MAX);
        }),
        ColorModel::BC2 => from_rgba(bcdec_rs::bc2),
        ColorModel::BC3 => from_rgba(bcdec_rs::bc3),
        ColorModel::BC4 | ColorModel::BC5 => by_channel(move |stored| bc4(stored, signed)),
        ColorModel::BC6H => Box::new(move |stored, texels| bc6h(stored, signed, texels)),
        ColorModel::BC7 => from_rgba(bcdec_rs::bc7),
        ColorModel::ETC2 if !has_color => by_channel(move |stored| eac(stored, signed)),
        ColorModel::ETC2 if samples.len() == 1 => from_bgra(decode_etc2_rgb_block),
        ColorModel::ETC2 if descriptor.bytes_planes[0] == 8 => from_bgra(decode_etc2_rgba1_block),
        ColorModel::ETC2 => from_bgra(decode_etc2_rgba8_block),
        // The library reads no HDR blocks, which only the signed formats hold.
        ColorModel::ASTC if !signed => astc(Footprint::new(width, height)),
        _ => return None,
    })
}

fn from_rgba(decode: fn(&[u8], &mut [u8], usize)) -> BlockDecoder {
    Box::new(move |stored, texels| decode(stored, texels.as_flattened_mut(), 4 * size_of::<Rgba>()))
}

fn from_bgra(decode: fn(&[u8], &mut [u32])) -> BlockDecoder {
    Box::new(move |stored, texels| {
        let mut words = [0; 16];
        decode(stored, &mut words);
        for (texel, [b, g, r, a]) in texels.iter_mut().zip(words.iter().map(|it| it.to_le_bytes()))
        {
            *texel = [r, g, b, a];
        }
    })
}

/// An illegal block becomes magenta, as it does on a GPU.
fn astc(footprint: Footprint) -> BlockDecoder {
    Box::new(move |stored, texels| {
        astc_decode_block(&stored.as_chunks().0[0], footprint, |x, y, texel| {
            texels[(y * footprint.block_width() + x) as usize] = texel;
        });
    })
}

/// For formats that store red, and perhaps green, in eight bytes each.
fn by_channel(decode: impl Fn([u8; 8]) -> [u8; 16] + 'static) -> BlockDecoder {
    Box::new(move |stored, texels| {
        texels.fill(OPAQUE_BLACK);
        for (channel, stored) in stored.as_chunks().0.iter().enumerate() {
            texels.iter_mut().zip(decode(*stored)).for_each(|(texel, it)| texel[channel] = it);
        }
    })
}

fn bc4(stored: [u8; 8], signed: bool) -> [u8; 16] {
    let mut values = [0.0; 16];
    bcdec_rs::bc4_float(&stored, &mut values, 4, signed);
    values.map(if signed { signed_to_byte } else { to_byte })
}

fn bc6h(stored: &[u8], signed: bool, texels: &mut [Rgba]) {
    let mut colors = [[0.0; 3]; 16];
    bcdec_rs::bc6h_float(stored, colors.as_flattened_mut(), 4 * 3, signed);
    for (texel, [r, g, b]) in texels.iter_mut().zip(colors) {
        *texel = [r, g, b, 1.0].map(to_byte);
    }
}

/// To eight bits, an EAC block is ETC2's alpha block. The library's own decoder for EAC reads the
/// indices in the wrong byte order.
fn eac(mut stored: [u8; 8], signed: bool) -> [u8; 16] {
    stored[0] ^= u8::from(signed) << 7;
    let mut words = [0; 16];
    decode_etc2_a8_block(&stored, &mut words);
    words.map(|word| word.to_le_bytes()[3])
}
