//! Uncompressed formats, read by the samples of their Khronos data format descriptor.

use super::{BlockDecoder, to_byte};
use half::f16;
use ktx2::dfd::{Basic, ChannelTypeQualifiers as Qualifiers, SampleInformation};
use ktx2::{ColorModel, Format};

/// `None` for a format that holds no colour, such as depth.
pub(super) fn decoder(samples: &[SampleInformation]) -> Option<BlockDecoder> {
    if has_shared_exponent(samples) {
        return Some(Box::new(|stored, texel| texel[0] = shared_exponent(stored)));
    }
    let channels = channels(samples)?;
    Some(Box::new(move |stored, texel| {
        texel[0] = [0, 0, 0, u8::MAX];
        for (channel, sample) in &channels {
            texel[0][*channel] = to_byte(read(sample, stored));
        }
    }))
}

/// Reads a format of more than 8 bits a channel into 16.
pub(super) struct Wide(Vec<(usize, SampleInformation)>);

impl Wide {
    pub(super) fn of(format: Format) -> Option<Self> {
        let (descriptor, _) = Basic::from_format(format).ok()?;
        let samples = &descriptor.sample_information;
        let is_wide = descriptor.color_model == Some(ColorModel::RGBSDA)
            && !has_shared_exponent(samples)
            && samples.iter().any(|sample| sample.bit_length.get() > 8);
        channels(samples).filter(|_| is_wide).map(Self)
    }

    pub(super) fn read(&self, stored: &[u8]) -> [u16; 4] {
        let mut texel = [0, 0, 0, u16::MAX];
        for (channel, sample) in &self.0 {
            texel[*channel] = (read(sample, stored) * 65_535.0 + 0.5) as u16;
        }
        texel
    }
}

fn has_shared_exponent(samples: &[SampleInformation]) -> bool {
    samples.iter().any(|it| it.channel_type_qualifiers.contains(Qualifiers::EXPONENT))
}

/// Each sample with its place in RGBA.
fn channels(samples: &[SampleInformation]) -> Option<Vec<(usize, SampleInformation)>> {
    const ALPHA: u8 = 15;
    let channel = |sample: &SampleInformation| match sample.channel_type {
        channel @ 0..3 => Some((usize::from(channel), *sample)),
        ALPHA => Some((3, *sample)),
        _ => None,
    };
    samples.iter().map(channel).collect()
}

/// Integers count as fractions of their largest value, and signed ones are moved to 0 to 1.
fn read(sample: &SampleInformation, stored: &[u8]) -> f32 {
    let (offset, length) = (usize::from(sample.bit_offset), usize::from(sample.bit_length.get()));
    let bytes = &stored[offset / 8..(offset + length).div_ceil(8)];
    let largest = u64::MAX >> (64 - length);
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let bits = bits >> (offset % 8) & largest;
    let has = |qualifier| sample.channel_type_qualifiers.contains(qualifier);
    if has(Qualifiers::FLOAT) {
        match length {
            64 => f64::from_bits(bits) as f32,
            32 => f32::from_bits(bits as u32),
            16 => f16::from_bits(bits as u16).to_f32(),
            // The floats of 10 and 11 bits are halves without a sign and their lowest bits.
            _ => f16::from_bits((bits as u16) << (15 - length)).to_f32(),
        }
    } else if has(Qualifiers::SIGNED) {
        let value = (bits << (64 - length)).cast_signed() >> (64 - length);
        value as f32 / (largest / 2) as f32 * 0.5 + 0.5
    } else {
        bits as f32 / largest as f32
    }
}

/// `E5B9G9R9`: three mantissas of nine bits, and an exponent with a bias of 15.
fn shared_exponent(stored: &[u8]) -> [u8; 4] {
    let bits = u32::from_le_bytes([stored[0], stored[1], stored[2], stored[3]]);
    let scale = 2f32.powi((bits >> 27).cast_signed() - 15 - 9);
    let [r, g, b] = [0, 9, 18].map(|offset| to_byte((bits >> offset & 0x1ff) as f32 * scale));
    [r, g, b, u8::MAX]
}
