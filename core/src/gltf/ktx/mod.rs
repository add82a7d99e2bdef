//! KTX2 images. Basis Universal stays block-compressed, and every other format becomes RGBA.

#[cfg(feature = "basisu")]
mod basis;
mod blocks;
mod texels;

use super::Result;
use super::context::{Context, allocate, guarded};
use super::image::undecodable;
use crate::{Texture, TextureFormat};
use ktx2::dfd::Basic;
use ktx2::{ColorModel, Format, ParseError, Reader, SupercompressionScheme};
use std::borrow::Cow;
use std::io::Read as _;

type Rgba = [u8; 4];

/// Decodes one block into its texels, row by row.
type BlockDecoder = Box<dyn Fn(&[u8], &mut [Rgba])>;

/// How a format stores an image. An uncompressed one has blocks of one texel.
struct Layout {
    block_width: usize,
    block_height: usize,
    block_bytes: usize,
    decode: BlockDecoder,
}

/// About how many bytes decoding will give, from the header.
pub(super) fn decoded_size(bytes: &[u8], context: &Context<'_>) -> Option<u64> {
    let header = ktx2::Header::from_bytes(bytes.first_chunk()?).ok()?;
    context.admit_image(header.pixel_width, header.pixel_height).ok()?;
    let format = header.format.map_or(TextureFormat::Bc7, |_| TextureFormat::Rgba8);
    Some(format.byte_length(header.pixel_width, header.pixel_height))
}

/// With `precise`, an uncompressed image of more than 8 bits gets 16.
pub(super) fn decode(
    bytes: Cow<'_, [u8]>,
    precise: bool,
    context: &Context<'_>,
) -> Result<Texture> {
    // Basis Universal has no Vulkan format.
    if super::container::word(&bytes, 12) == Some(0) {
        #[cfg(feature = "basisu")]
        return basis::decode(bytes.into_owned(), context);
        #[cfg(not(feature = "basisu"))]
        return Err(undecodable("Basis Universal needs the cargo feature `basisu`"));
    }
    guarded("KTX2", || {
        let reader = Reader::new(&*bytes).map_err(|error| match error {
            ParseError::UnexpectedEnd => undecodable("the KTX2 data is cut short"),
            other => undecodable(format_args!("the KTX2 header is damaged: {other}")),
        })?;
        decode_levels(&reader, precise, context)
    })
}

fn decode_levels(reader: &Reader<&[u8]>, precise: bool, context: &Context<'_>) -> Result<Texture> {
    let header = reader.header();
    let (width, height) = (header.pixel_width, header.pixel_height.max(1));
    context.admit_image(width, height)?;
    if header.pixel_depth > 1 || header.layer_count > 1 || header.face_count != 1 {
        return Err(undecodable("the KTX2 image is a cube map, array or volume, not a 2D one"));
    }
    if header.level_count > Texture::full_level_count(width, height) {
        return Err(undecodable("the KTX2 image has more levels than its size allows"));
    }
    let layout = header.format.and_then(Layout::of).ok_or_else(|| {
        let name = header.format.map_or("UNDEFINED".to_owned(), |format| format!("{format:?}"));
        undecodable(format_args!("the KTX2 format {name} is not supported"))
    })?;
    let swizzle = reader.key_value_data().find(|(key, _)| *key == "KTXswizzle");
    let swizzle = swizzle.and_then(|(_, letters)| letters.first_chunk::<4>());
    let wide = header.format.filter(|_| precise).and_then(texels::Wide::of);
    let format = if wide.is_some() { TextureFormat::Rgba16 } else { TextureFormat::Rgba8 };
    let levels = reader.levels().enumerate().map(|(index, level)| {
        let [width, height] = [width, height].map(|side| (side >> index).max(1) as usize);
        let blocks = width.div_ceil(layout.block_width) * height.div_ceil(layout.block_height);
        let length = blocks.saturating_mul(layout.block_bytes);
        let mut texels = context.filled(
            0,
            width.saturating_mul(height).saturating_mul(format.byte_length(1, 1) as usize),
        )?;
        let _scratch = context.memory.scratch(2 * length as u64)?;
        let stored = decompress(level.data, header.supercompression_scheme, length)?;
        if let Some(wide) = &wide {
            let texels = texels.as_chunks_mut::<2>().0.as_chunks_mut().0;
            for (texel, stored) in texels.iter_mut().zip(stored.chunks(layout.block_bytes)) {
                *texel = wide.read(stored).map(u16::to_ne_bytes);
            }
            swizzle.inspect(|letters| apply_swizzle(letters, texels, [[0; 2], [u8::MAX; 2]]));
        } else {
            layout.decode_level(&stored, width, texels.as_chunks_mut().0);
            swizzle
                .inspect(|letters| apply_swizzle(letters, texels.as_chunks_mut().0, [0, u8::MAX]));
        }
        Ok(texels)
    });
    let levels = levels.collect::<Result<_>>()?;
    Texture::from_levels(width, height, format, levels).map_err(undecodable)
}

/// Exactly the `length` bytes that a level's size needs, whatever its stream would give.
fn decompress(
    data: &[u8],
    scheme: Option<SupercompressionScheme>,
    length: usize,
) -> Result<Cow<'_, [u8]>> {
    let damaged = |why: &dyn std::fmt::Display| {
        undecodable(format_args!("a KTX2 level cannot be decompressed: {why}"))
    };
    let bytes: Cow<'_, [u8]> = match scheme {
        None => data.get(..length).unwrap_or(data).into(),
        Some(SupercompressionScheme::Zstandard) => {
            let mut bytes = allocate(length)?;
            let stream = ruzstd::StreamingDecoder::new(data).map_err(|error| damaged(&error))?;
            stream.take(length as u64).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
            bytes.into()
        }
        Some(SupercompressionScheme::ZLIB) => {
            miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(data, length)
                .map_err(|error| damaged(&error))?
                .into()
        }
        Some(other) => {
            let why = format_args!("the KTX2 supercompression {other:?} is not supported here");
            return Err(undecodable(why));
        }
    };
    if bytes.len() < length {
        return Err(undecodable("a KTX2 level has fewer bytes than its size and format need"));
    }
    Ok(bytes)
}

impl Layout {
    /// From the descriptor that the format implies, since writers get the file's own wrong.
    fn of(format: Format) -> Option<Self> {
        let (descriptor, _) = Basic::from_format(format).ok()?;
        let [block_width, block_height, depth, _] =
            descriptor.texel_block_dimensions.map(|side| usize::from(side.get()));
        let decode = match descriptor.color_model? {
            _ if depth > 1 => return None,
            ColorModel::RGBSDA => texels::decoder(&descriptor.sample_information)?,
            _ => blocks::decoder(&descriptor)?,
        };
        let block_bytes = descriptor.bytes_planes[0].into();
        Some(Self { block_width, block_height, block_bytes, decode })
    }

    fn decode_level(&self, stored: &[u8], width: usize, texels: &mut [Rgba]) {
        let mut block = vec![[0; 4]; self.block_width * self.block_height];
        let stored_rows = stored.chunks(width.div_ceil(self.block_width) * self.block_bytes);
        for (stored, rows) in stored_rows.zip(texels.chunks_mut(width * self.block_height)) {
            let lefts = (0..width).step_by(self.block_width);
            for (left, stored) in lefts.zip(stored.chunks(self.block_bytes)) {
                (self.decode)(stored, &mut block);
                for (row, from) in rows.chunks_mut(width).zip(block.chunks(self.block_width)) {
                    row[left..].iter_mut().zip(from).for_each(|(to, from)| *to = *from);
                }
            }
        }
    }
}

/// Grey images are stored as red, with the letters `rrr1`.
fn apply_swizzle<T: Copy>(letters: &[u8; 4], texels: &mut [[T; 4]], [zero, one]: [T; 2]) {
    let source = |channel: usize| b"rgba01".iter().position(|it| *it == letters[channel]);
    let sources = [0, 1, 2, 3].map(|channel| source(channel).unwrap_or(channel));
    for texel in texels {
        let [r, g, b, a] = *texel;
        *texel = sources.map(|source| [r, g, b, a, zero, one][source]);
    }
}

/// A value from 0 to 1 as a byte. Any other is clamped.
fn to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

/// A value from -1 to 1 as a byte, as normal maps store it.
fn signed_to_byte(value: f32) -> u8 {
    to_byte(value * 0.5 + 0.5)
}
