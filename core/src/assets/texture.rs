use super::AssetError;
use crate::id::RawId;
use std::sync::Arc;

/// How texels are stored. Whether they are sRGB follows from the material slot that reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureFormat {
    /// Four bytes a texel, with straight alpha.
    Rgba8,
    /// BC7 blocks, which desktop GPUs read.
    Bc7,
    /// ASTC 4x4 blocks, which mobile and Apple GPUs read.
    Astc4x4,
    /// ETC2 RGBA blocks, which mobile GPUs read.
    Etc2,
    /// Four `u16` a texel, in the machine's byte order, for normal maps and other data. A slot for
    /// colours reads only 8 bits of each.
    Rgba16,
}

impl TextureFormat {
    /// The bytes in one image of this size.
    pub fn byte_length(self, width: u32, height: u32) -> u64 {
        let (side, bytes) = match self {
            Self::Rgba8 => (1, 4),
            Self::Rgba16 => (1, 8),
            Self::Bc7 | Self::Astc4x4 | Self::Etc2 => (4, 16),
        };
        (u64::from(width.div_ceil(side)) * u64::from(height.div_ceil(side))).saturating_mul(bytes)
    }

    pub(crate) fn is_compressed(self) -> bool {
        !matches!(self, Self::Rgba8 | Self::Rgba16)
    }
}

/// Makes the same levels in another format, for a device that cannot read the stored one.
pub(crate) type Transcoder = dyn Fn(TextureFormat) -> Result<Vec<Vec<u8>>, String> + Send + Sync;

/// An immutable image, top row first. Cloning shares it.
#[derive(Clone)]
pub struct Texture {
    width: u32,
    height: u32,
    format: TextureFormat,
    levels: Arc<[Vec<u8>]>,
    /// Whether alpha is known to be 1 throughout.
    pub(crate) is_opaque: bool,
    pub(crate) transcoder: Option<Arc<Transcoder>>,
    /// The offscreen target whose frames take the place of `levels` on the device.
    pub(crate) target: Option<RawId>,
}

impl Texture {
    /// An image of RGBA bytes. The renderer makes its mipmaps.
    pub fn from_rgba8(width: u32, height: u32, texels: Vec<u8>) -> Result<Self, AssetError> {
        Self::from_levels(width, height, TextureFormat::Rgba8, vec![texels])
    }

    /// An image with its own mip levels, largest first, each half the size of the one before.
    pub fn from_levels(
        width: u32,
        height: u32,
        format: TextureFormat,
        levels: Vec<Vec<u8>>,
    ) -> Result<Self, AssetError> {
        let most_levels = Self::full_level_count(width, height) as usize;
        if width == 0 || height == 0 || !(1..=most_levels).contains(&levels.len()) {
            return Err(AssetError::TextureShape);
        }
        for (level, bytes) in levels.iter().enumerate() {
            let expected = format.byte_length((width >> level).max(1), (height >> level).max(1));
            if bytes.len() as u64 != expected {
                return Err(AssetError::TextureLength { level, expected, found: bytes.len() });
            }
        }
        // Without an early exit the loop vectorises.
        let common_bits = |bytes: &[u8]| {
            bytes.as_chunks().0.iter().fold(u32::MAX, |all, texel| all & u32::from_le_bytes(*texel))
        };
        let is_opaque = format == TextureFormat::Rgba8 && common_bits(&levels[0]) >> 24 == 0xff;
        Ok(Self {
            width,
            height,
            format,
            levels: levels.into(),
            is_opaque,
            transcoder: None,
            target: None,
        })
    }

    /// The same texture with at most 8 bits a channel.
    pub(crate) fn narrowed(&self) -> Self {
        if self.format != TextureFormat::Rgba16 {
            return self.clone();
        }
        let narrow =
            |sample: &[u8; 2]| ((u32::from(u16::from_ne_bytes(*sample)) + 128) / 257) as u8;
        let levels = self.levels().map(|level| level.as_chunks().0.iter().map(narrow).collect());
        Self { format: TextureFormat::Rgba8, levels: levels.collect(), ..self.clone() }
    }

    /// The alpha of a texel of the largest level, if the host can know it.
    pub(crate) fn alpha(&self, x: usize, y: usize) -> Option<f32> {
        let (bytes, width) =
            (self.levels.first().filter(|_| self.target.is_none())?, self.width as usize);
        match self.format {
            TextureFormat::Rgba8 => Some(f32::from(bytes[4 * (y * width + x) + 3]) / 255.0),
            TextureFormat::Rgba16 => {
                let alpha = bytes.as_chunks().0[4 * (y * width + x) + 3];
                Some(f32::from(u16::from_ne_bytes(alpha)) / 65535.0)
            }
            #[cfg(feature = "ktx2")]
            TextureFormat::Bc7 => {
                let (block, mut texels) = (y / 4 * width.div_ceil(4) + x / 4, [0; 64]);
                bcdec_rs::bc7(&bytes[16 * block..][..16], &mut texels, 16);
                Some(f32::from(texels[16 * (y % 4) + 4 * (x % 4) + 3]) / 255.0)
            }
            _ => None,
        }
    }

    /// One opaque white texel.
    pub(crate) fn white() -> Self {
        Self::from_rgba8(1, 1, vec![u8::MAX; 4]).expect("one texel has four bytes")
    }

    /// Transparent black. Neither side is zero.
    pub(crate) fn clear(width: u32, height: u32) -> Self {
        let texels = vec![0; TextureFormat::Rgba8.byte_length(width, height) as usize];
        Self::from_rgba8(width, height, texels).expect("the texels fit the size")
    }

    /// The width of the largest level.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height of the largest level.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// How the levels are stored.
    pub fn format(&self) -> TextureFormat {
        self.format
    }

    /// Whether [`Renderer::release_cpu_copies`](crate::Renderer::release_cpu_copies) has let go of
    /// the levels.
    pub fn is_released(&self) -> bool {
        self.levels.is_empty()
    }

    /// The same texture without its levels.
    pub(crate) fn released(&self) -> Self {
        Self { levels: Arc::new([]), transcoder: None, ..*self }
    }

    /// The bytes of each stored level, largest first. There are none once the texture is released.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.levels.iter().map(Vec::as_slice)
    }

    pub(crate) fn full_level_count(width: u32, height: u32) -> u32 {
        u32::BITS - width.max(height).leading_zeros()
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { width, height, format, levels, .. } = self;
        write!(f, "Texture({width}x{height} {format:?}, {} levels)", levels.len())
    }
}

/// How neighbouring texels or mip levels are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The closest one is taken.
    Nearest,
    /// They are blended.
    Linear,
}

/// What lies outside a texture's 0 to 1 range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// The texture again, mirrored each time.
    MirroredRepeat,
    /// The edge texel.
    ClampToEdge,
}

/// How a texture is read. The default is trilinear and repeats.
///
/// Where `magnify` and `mipmaps` are both linear, so is minifying, and it is anisotropic too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// Where a texel is larger than a pixel.
    pub magnify: Filter,
    /// Where a texel is smaller than a pixel.
    pub minify: Filter,
    /// Between mip levels, or `None` to read only the largest.
    pub mipmaps: Option<Filter>,
    /// Horizontally.
    pub wrap_u: Wrap,
    /// Vertically.
    pub wrap_v: Wrap,
}

impl Sampler {
    /// One filter and one wrap mode for everything.
    pub const fn new(filter: Filter, mipmaps: Option<Filter>, wrap: Wrap) -> Self {
        Self { magnify: filter, minify: filter, mipmaps, wrap_u: wrap, wrap_v: wrap }
    }
}

impl Default for Sampler {
    fn default() -> Self {
        Self::new(Filter::Linear, Some(Filter::Linear), Wrap::Repeat)
    }
}
