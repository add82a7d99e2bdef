use crate::Extent;
use crate::id::Identity;
use glam::Vec3;
use half::f16;
use image::codecs::hdr::HdrDecoder;
use image::error::LimitErrorKind;
use image::{DynamicImage, ImageDecoder as _, ImageError, ImageFormat, ImageReader, Limits};
use std::io::{self, BufRead, Cursor, Seek};
use std::path::Path;
use std::sync::{Arc, LazyLock};

/// Why an environment cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EnvironmentError {
    /// The file cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The bytes are in neither of the two formats.
    #[error("it is neither a Radiance (.hdr) nor an OpenEXR (.exr) image")]
    UnknownFormat,
    /// The image is damaged, or uses a part of its format that is not supported.
    #[error("the image cannot be decoded: {0}")]
    Undecodable(String),
    /// The image exceeds [`Environment::MAX_SIZE`].
    #[error(
        "the image is larger than {}x{}",
        Environment::MAX_SIZE.width,
        Environment::MAX_SIZE.height
    )]
    TooLarge,
    /// There are no texels, or not as many as the size needs.
    #[error("an environment needs a size above zero, and one texel for each place in it")]
    Shape,
}

/// Light that arrives from far away, from every direction. Cloning shares it.
///
/// A renderer filters it for the first frame that needs it, and frees the result once every clone
/// is dropped.
#[derive(Clone)]
pub struct Environment(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) identity: Identity,
    /// `None` for a studio.
    pub(crate) panorama: Option<Panorama>,
}

/// An equirectangular image that every device can hold.
pub(crate) struct Panorama {
    pub(crate) extent: Extent,
    pub(crate) texels: Vec<[f16; 4]>,
    /// Turns a texel into radiance. It is above 1 for a sun too bright for half precision.
    pub(crate) scale: f32,
}

impl Environment {
    /// The largest image that is accepted. One wider than 4096 texels is averaged down to that.
    pub const MAX_SIZE: Extent = Extent::new(16_384, 8192);

    /// The built-in studio: white soft boxes in a grey room. It needs no filtering.
    pub fn studio() -> Self {
        static STUDIO: LazyLock<Environment> = LazyLock::new(|| Environment::of(None));
        STUDIO.clone()
    }

    /// The studio with a stronger key light and a darker floor. It models shapes more, and keeps
    /// base colours less. A sun of 2 lux suits it.
    pub fn dramatic_studio() -> Self {
        static STUDIO: LazyLock<Environment> = LazyLock::new(|| Environment::of(None));
        STUDIO.clone()
    }

    pub(crate) fn is_dramatic_studio(&self) -> bool {
        Arc::ptr_eq(&self.0, &Self::dramatic_studio().0)
    }

    /// The same linear radiance from every direction.
    pub fn uniform(radiance: Vec3) -> Self {
        Self::of(Some(Panorama::new(Extent::new(1, 1), &[radiance])))
    }

    /// Reads an equirectangular Radiance (.hdr) file or, with the cargo feature `exr`, an OpenEXR one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, EnvironmentError> {
        Self::read(io::BufReader::new(std::fs::File::open(path)?))
    }

    /// Decodes the bytes of such a file.
    pub fn load_bytes(bytes: &[u8]) -> Result<Self, EnvironmentError> {
        Self::read(Cursor::new(bytes))
    }

    /// An equirectangular image of linear radiance, top row first. The top is +y, the middle +x,
    /// and +z is three quarters of the way across. A negative or non-finite value counts as 0.
    pub fn from_texels(width: u32, height: u32, texels: &[Vec3]) -> Result<Self, EnvironmentError> {
        if width > Self::MAX_SIZE.width || height > Self::MAX_SIZE.height {
            return Err(EnvironmentError::TooLarge);
        }
        if texels.is_empty() || texels.len() != width as usize * height as usize {
            return Err(EnvironmentError::Shape);
        }
        Ok(Self::of(Some(Panorama::new(Extent::new(width, height), texels))))
    }

    fn read(mut source: impl BufRead + Seek) -> Result<Self, EnvironmentError> {
        let mut limits = Limits::no_limits();
        limits.max_image_width = Some(Self::MAX_SIZE.width);
        limits.max_image_height = Some(Self::MAX_SIZE.height);
        // After these comes the name of the program that wrote it: RADIANCE, RGBE or any other.
        let image = if source.fill_buf()?.starts_with(b"#?") {
            HdrDecoder::new_nonstrict(source).and_then(|mut decoder| {
                decoder.set_limits(limits)?;
                DynamicImage::from_decoder(decoder)
            })
        } else {
            let mut reader = ImageReader::new(source).with_guessed_format()?;
            if reader.format() != Some(ImageFormat::OpenExr) {
                return Err(EnvironmentError::UnknownFormat);
            }
            if !cfg!(feature = "exr") {
                let why = "OpenEXR needs the cargo feature `exr`";
                return Err(EnvironmentError::Undecodable(why.into()));
            }
            reader.limits(limits);
            reader.decode()
        };
        let image = image.map_err(|error| match error {
            ImageError::Limits(limit) if limit.kind() == LimitErrorKind::InsufficientMemory => {
                io::Error::from(io::ErrorKind::OutOfMemory).into()
            }
            ImageError::Limits(_) => EnvironmentError::TooLarge,
            other => EnvironmentError::Undecodable(other.to_string()),
        })?;
        let image = image.into_rgb32f();
        Self::from_texels(image.width(), image.height(), bytemuck::cast_slice(image.as_raw()))
    }

    fn of(panorama: Option<Panorama>) -> Self {
        Self(Arc::new(Shared { identity: Identity::default(), panorama }))
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self::studio()
    }
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0.panorama.as_ref().map(|panorama| panorama.extent) {
            Some(Extent { width, height }) => write!(f, "Environment({width}x{height})"),
            None if self.is_dramatic_studio() => f.write_str("Environment(dramatic studio)"),
            None => f.write_str("Environment(studio)"),
        }
    }
}

impl Panorama {
    /// The longest side that Vulkan guarantees.
    const MAX_SIDE: u32 = 4096;
    /// The brightest stored value, with room for rounding in the filters.
    const MAX_TEXEL: f32 = 60_000.0;
    /// Beyond this, one wild texel would cost all the others their precision.
    const MAX_SCALE: f32 = 64.0;

    fn new(source: Extent, texels: &[Vec3]) -> Self {
        let clean = |texel: &Vec3| {
            let finite = Vec3::select(texel.is_finite_mask(), *texel, Vec3::ZERO);
            finite.clamp(Vec3::ZERO, Vec3::splat(Self::MAX_TEXEL * Self::MAX_SCALE))
        };
        let peak = texels.iter().map(clean).fold(Vec3::ZERO, Vec3::max).max_element();
        let scale = (peak / Self::MAX_TEXEL).max(1.0);
        let extent =
            Extent::new(source.width.min(Self::MAX_SIDE), source.height.min(Self::MAX_SIDE));
        // The source texels along one axis that a stored texel covers.
        let span = |index: u32, from: u32, to: u32| {
            (index * from / to) as usize..((index + 1) * from / to) as usize
        };
        let mut stored = Vec::with_capacity(extent.width as usize * extent.height as usize);
        for y in 0..extent.height {
            let rows = span(y, source.height, extent.height);
            stored.extend((0..extent.width).map(|x| {
                let columns = span(x, source.width, extent.width);
                let row = |y: usize| &texels[y * source.width as usize..][columns.clone()];
                let sum: Vec3 = rows.clone().flat_map(row).map(clean).sum();
                let mean = sum / ((rows.len() * columns.len()) as f32 * scale);
                mean.extend(1.0).to_array().map(f16::from_f32)
            }));
        }
        Self { extent, texels: stored, scale }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::{Rgb, Rgb32FImage};

    const FORMATS: &[ImageFormat] = &[
        ImageFormat::Hdr,
        #[cfg(feature = "exr")]
        ImageFormat::OpenExr,
    ];

    fn radiance(environment: &Environment) -> Vec<Vec3> {
        let panorama = environment.0.panorama.as_ref().unwrap();
        let texels = panorama.texels.iter().map(|texel| texel.map(f16::to_f32));
        texels.map(|texel| Vec3::from_slice(&texel) * panorama.scale).collect()
    }

    fn file(format: ImageFormat) -> Vec<u8> {
        let image = Rgb32FImage::from_fn(16, 8, |x, y| Rgb([x as f32, y as f32, 0.5]));
        let mut bytes = Cursor::new(Vec::new());
        DynamicImage::from(image).write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    #[test]
    fn each_format_gives_its_texels() {
        for &format in FORMATS {
            let texels = radiance(&Environment::load_bytes(&file(format)).unwrap());
            assert_eq!((texels.len(), texels[2 * 16 + 5]), (128, Vec3::new(5.0, 2.0, 0.5)));
        }
    }

    #[test]
    fn a_radiance_file_may_be_signed_by_any_program() {
        let bytes = file(ImageFormat::Hdr);
        let expected = radiance(&Environment::load_bytes(&bytes).unwrap());
        for signature in ["#?RGBE", "#?AUTOPANO", "#?RGBE\n#?RADIANCE\nGAMMA=1"] {
            let signed = [signature.as_bytes(), &bytes["#?RADIANCE".len()..]].concat();
            assert_eq!(radiance(&Environment::load_bytes(&signed).unwrap()), expected);
        }
    }

    #[test]
    fn a_file_cut_short_anywhere_is_refused() {
        for &format in FORMATS {
            let bytes = file(format);
            for length in 0..bytes.len() {
                assert!(
                    Environment::load_bytes(&bytes[..length]).is_err(),
                    "{format:?} at {length}"
                );
            }
        }
    }

    #[test]
    fn each_fault_has_its_own_error() {
        use EnvironmentError::*;
        let huge = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 20000 +X 40000\n";
        assert!(matches!(Environment::load_bytes(huge), Err(TooLarge)));
        assert!(matches!(Environment::load_bytes(b"\x89PNG\r\n\x1a\n"), Err(UnknownFormat)));
        assert!(matches!(Environment::load_bytes(b"#?RADIANCE\n\nno size\n"), Err(Undecodable(_))));
        assert!(matches!(Environment::load("no such file.hdr"), Err(Io(_))));
        assert!(matches!(Environment::from_texels(2, 1, &[Vec3::ONE]), Err(Shape)));
        assert!(matches!(Environment::from_texels(0, 0, &[]), Err(Shape)));
    }

    #[test]
    fn negative_and_non_finite_values_count_as_zero() {
        let texels = [Vec3::new(f32::NAN, f32::INFINITY, 2.0), Vec3::new(-1.0, 1.0, 0.0)];
        let environment = Environment::from_texels(2, 1, &texels).unwrap();
        assert_eq!(radiance(&environment), [Vec3::Z * 2.0, Vec3::Y]);
    }

    #[test]
    fn a_sun_beyond_half_precision_keeps_its_brightness() {
        let texels = [Vec3::splat(900_000.0), Vec3::splat(0.25)];
        let found = radiance(&Environment::from_texels(2, 1, &texels).unwrap());
        for (found, given) in found.into_iter().zip(texels) {
            assert!((found / given).abs_diff_eq(Vec3::ONE, 1e-3), "{found} for {given}");
        }
    }

    #[test]
    fn a_wide_image_is_averaged_down() {
        let texels: Vec<_> = (0..8192).map(|x| Vec3::splat((x % 2 * 4) as f32)).collect();
        let environment = Environment::from_texels(8192, 1, &texels).unwrap();
        assert_eq!(radiance(&environment), vec![Vec3::splat(2.0); 4096]);
    }
}
