//! PNG, JPEG and WebP images, as RGBA.

use super::context::{Context, allocate, guarded};
use super::error::fault;
use super::image::undecodable;
use super::{LoadError, LoadErrorKind, Result};
use crate::{Texture, TextureFormat};
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};

/// The bytes that decoding will give, from the header.
pub(super) fn decoded_size(bytes: &[u8], context: &Context<'_>) -> Option<u64> {
    let size = guarded("image", || Ok(open(bytes, context)?.0.dimensions()));
    size.ok().map(|(width, height)| TextureFormat::Rgba8.byte_length(width, height))
}

/// With `precise`, an image of 16 bits keeps them.
pub(super) fn decode(bytes: &[u8], precise: bool, context: &Context<'_>) -> Result<Texture> {
    guarded("image", || {
        let (decoder, format) = open(bytes, context)?;
        let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
        let count = (width as usize).saturating_mul(height as usize);
        let [channels, size] = [color.channel_count(), color.bytes_per_pixel()].map(usize::from);
        // PNG is decoded by rows. The others hold their input, and coefficients or whole planes.
        let planes = if format == ImageFormat::Png { 0 } else { 8 * count + bytes.len() };
        if precise && size > channels {
            let mut texels = context.filled(0, count.saturating_mul(8))?;
            decoder.read_image(&mut texels[(8 - size) * count..]).map_err(failed)?;
            to_rgba(texels.as_chunks_mut::<2>().0, channels, [u8::MAX; 2]);
            return Texture::from_levels(width, height, TextureFormat::Rgba16, vec![texels])
                .map_err(undecodable);
        }
        let wide = if size > channels { size * count } else { 0 };
        let _scratch = context.memory.scratch((planes + wide) as u64)?;
        let mut texels = context.filled(0, count.saturating_mul(4))?;
        let tail = &mut texels[(4 - channels) * count..];
        if wide == 0 {
            decoder.read_image(tail).map_err(failed)?;
        } else {
            let mut samples = allocate::<u16>(tail.len())?;
            samples.resize(tail.len(), 0);
            decoder.read_image(bytemuck::cast_slice_mut(&mut samples)).map_err(failed)?;
            let narrow = |sample: u16| ((u32::from(sample) + 128) / 257) as u8;
            tail.iter_mut().zip(samples).for_each(|(byte, sample)| *byte = narrow(sample));
        }
        to_rgba(&mut texels, channels, u8::MAX);
        Texture::from_rgba8(width, height, texels).map_err(undecodable)
    })
}

/// The bytes tell the format, since MIME types and file names are often wrong.
fn open<'a>(
    bytes: &'a [u8],
    context: &Context<'_>,
) -> Result<(impl ImageDecoder + 'a, ImageFormat)> {
    /// For rows and metadata, which may be compressed too.
    const DECODER_BYTES: u64 = 32 << 20;
    let format = match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => format,
        Ok(format) => {
            return Err(undecodable(format_args!("glTF does not allow {format:?} images")));
        }
        Err(_) => return Err(undecodable("the data is not PNG, JPEG, WebP or KTX2")),
    };
    let _copy = context.memory.scratch(bytes.len() as u64)?;
    let mut reader = ImageReader::with_format(std::io::Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(DECODER_BYTES + 2 * bytes.len() as u64);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    context.admit_image(width, height)?;
    Ok((decoder, format))
}

fn failed(error: ImageError) -> LoadError {
    match error {
        ImageError::Limits(_) => {}
        ImageError::IoError(error) if error.kind() == std::io::ErrorKind::OutOfMemory => {}
        other => return undecodable(other),
    }
    fault(LoadErrorKind::OutOfMemory, "not enough memory for the image's decoder")
}

fn to_rgba<T: Copy>(samples: &mut [T], channels: usize, opaque: T) {
    match channels {
        1 => spread(samples, |[gray]| [gray, gray, gray, opaque]),
        2 => spread(samples, |[gray, alpha]| [gray, gray, gray, alpha]),
        3 => spread(samples, |[r, g, b]| [r, g, b, opaque]),
        _ => {}
    }
}

/// Turns the texels of `N` channels at the end of `texels` into RGBA in all of it. A second buffer
/// for each image would cost about as much as decoding.
fn spread<T: Copy, const N: usize>(texels: &mut [T], to_rgba: impl Fn([T; N]) -> [T; 4]) {
    let count = texels.len() / 4;
    for texel in 0..count {
        let from = texels[(4 - N) * count + N * texel..][..N].as_chunks().0[0];
        texels[4 * texel..][..4].copy_from_slice(&to_rgba(from));
    }
}
