//! A texture that belongs to no collection of assets.

use super::texture::{Filled, fit_to_device};
use crate::Texture;
use crate::render::Error;
use crate::render::device::{Gpu, Image, Uploader};

/// Uploads it now, with mipmaps. `unusable` makes the error from the reason why the device cannot have it.
pub(crate) fn upload_texture(
    gpu: &mut Gpu,
    uploader: &mut Uploader,
    (texture, srgb): (&Texture, bool),
    unusable: impl FnOnce(String) -> Error,
) -> Result<Image, Error> {
    let fitted = match texture {
        _ if texture.is_released() => Err("its data was released".to_owned()),
        Texture { target: Some(_), .. } => Err("it shows a target".to_owned()),
        _ => fit_to_device(texture, gpu.info()),
    };
    let (texture, mut upload) = (fitted.map_err(unusable)?, uploader.begin());
    let image = Filled::new(gpu, &mut upload, &texture, srgb, true)?.complete(gpu, &mut upload)?;
    upload.finish(gpu)?;
    Ok(image)
}
