//! `KHR_texture_basisu`: KTX2 images, which stay block-compressed.

use crate::gltf::Result;
use crate::gltf::container::word;
use crate::gltf::context::{Context, guarded};
use crate::gltf::image::undecodable;
use crate::{Texture, TextureFormat};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use std::sync::Arc;

/// Transcodes to BC7, which most devices read, and keeps the source for those that do not.
pub(super) fn decode(ktx2: Vec<u8>, context: &Context<'_>) -> Result<Texture> {
    let (width, height) = check_sizes(&ktx2, context)?;
    context.memory.keep(ktx2.len() as u64)?;
    let _scratch = context.memory.scratch(2 * TextureFormat::Bc7.byte_length(width, height))?;
    let levels = transcode(&ktx2, TextureFormat::Bc7)?;
    let mut texture =
        Texture::from_levels(width, height, TextureFormat::Bc7, levels).map_err(undecodable)?;
    texture.transcoder = Some(Arc::new(move |format| {
        transcode(&ktx2, format).map_err(|error| error.message().to_owned())
    }));
    Ok(texture)
}

/// The transcoder allocates whatever the header claims, so the claims are checked first.
fn check_sizes(ktx2: &[u8], context: &Context<'_>) -> Result<(u32, u32)> {
    const GLOBAL_DATA: usize = 64;
    const LEVEL_INDEX: usize = 80;
    let cut_short = || undecodable("the KTX2 data is cut short");
    let field = |offset| word(ktx2, offset).ok_or_else(cut_short);
    let wide_field = |offset| -> Result<u64> {
        Ok(u64::from(field(offset)?) | u64::from(field(offset + 4)?) << 32)
    };
    // An offset and a length, which the transcoder adds unchecked.
    let check_range = |at| -> Result<()> {
        let end = wide_field(at)?.saturating_add(wide_field(at + 8)?);
        (end <= ktx2.len() as u64).then_some(()).ok_or_else(cut_short)
    };
    check_range(GLOBAL_DATA)?;
    let (width, height, levels) = (field(20)?, field(24)?, field(40)?.max(1));
    context.admit_image(width, height)?;
    if field(28)? > 0 || field(32)? > 1 || field(36)? != 1 {
        return Err(undecodable("the KTX2 image is not a plain 2D one"));
    }
    if levels > Texture::full_level_count(width, height) {
        return Err(undecodable("the KTX2 image has more levels than its size allows"));
    }
    for level in 0..levels {
        let (width, height) = ((width >> level).max(1), (height >> level).max(1));
        let bytes = TextureFormat::Bc7.byte_length(width, height);
        let entry = LEVEL_INDEX + 24 * level as usize;
        check_range(entry)?;
        // No Basis codec takes more than 16 bytes a block; the rest is room for its headers.
        if wide_field(entry + 16)? > 2 * bytes + 1024 {
            return Err(undecodable("a KTX2 level is larger than its size allows"));
        }
        context.spend(1, usize::try_from(bytes).unwrap_or(usize::MAX))?;
    }
    Ok((width, height))
}

fn transcode(ktx2: &[u8], format: TextureFormat) -> Result<Vec<Vec<u8>>> {
    let target = match format {
        TextureFormat::Rgba8 => TargetFormat::Rgba32,
        TextureFormat::Rgba16 => return Err(undecodable("Basis Universal has only 8 bits")),
        TextureFormat::Bc7 => TargetFormat::Bc7Rgba,
        TextureFormat::Astc4x4 => TargetFormat::Astc4x4Rgba,
        TextureFormat::Etc2 => TargetFormat::Etc2Rgba,
    };
    guarded("KTX2", || {
        let levels = Transcoder::new(ktx2).and_then(|source| {
            let level = |level| source.transcode(level, target, DecodeFlags::NONE);
            (0..source.level_count()).map(level).collect()
        });
        levels.map_err(|error| {
            undecodable(format_args!("not usable Basis Universal data ({error:?})"))
        })
    })
}
