//! What an offscreen frame can give back, and how the device's images become it.

use super::device::Image;
use crate::backend::Extent;
use glam::{Vec3, Vec4};
use half::f16;
use half::slice::HalfFloatSliceExt;

/// What a frame on an offscreen target keeps for its [`Picture`], besides the colours. None of it
/// is made, or costs anything, until it is asked for.
///
/// Depth, normals and ids are those of the nearest surface at the centre of each pixel, so they
/// never mix two surfaces. They follow skins, morph targets and alpha masks. Glass is a surface, and
/// so is a blended material wherever its alpha is at least a half.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Outputs {
    /// Keeps [`Picture::depth`].
    pub depth: bool,
    /// Keeps [`Picture::normals`].
    pub normals: bool,
    /// Keeps [`Picture::ids`].
    pub ids: bool,
    /// Keeps [`Picture::linear_color`].
    pub linear_color: bool,
}

/// A frame read back from an offscreen target: its colours, and the [`Outputs`] that its view asked
/// for. Each has one value for each pixel, top row first, with no padding.
#[derive(Clone, PartialEq)]
pub struct Picture {
    extent: Extent,
    rgba8: Vec<u8>,
    depth: Option<Vec<f32>>,
    normals: Option<Vec<Vec3>>,
    ids: Option<Vec<u32>>,
    linear_color: Option<Vec<Vec4>>,
}

impl Picture {
    /// Its size.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// Four sRGB bytes for each pixel.
    pub fn rgba8(&self) -> &[u8] {
        &self.rgba8
    }

    /// The pixel in column `x` of row `y`, or `None` outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[u8; 4]> {
        let index = y as usize * self.extent.width as usize + x as usize;
        self.rgba8.as_chunks().0.get(index).copied().filter(|_| x < self.extent.width)
    }

    /// How far each surface lies in front of the camera, measured along the camera's axis in world
    /// units, which are metres in glTF. It is 0 where there is none.
    pub fn depth(&self) -> Option<&[f32]> {
        self.depth.as_deref()
    }

    /// Unit normals in world space, of the side that is seen, and zero where there is no surface.
    /// They are the mesh's own, before any normal map, or the triangle's if the mesh has none.
    pub fn normals(&self) -> Option<&[Vec3]> {
        self.normals.as_deref()
    }

    /// The ids given by [`Scene::set_output_id`](crate::Scene::set_output_id). It is 0 where there
    /// is no surface, or one without an id.
    pub fn ids(&self) -> Option<&[u32]> {
        self.ids.as_deref()
    }

    /// The light after exposure and before tone mapping, with alpha. Over a transparent background
    /// the colour is premultiplied.
    pub fn linear_color(&self) -> Option<&[Vec4]> {
        self.linear_color.as_deref()
    }

    /// `bytes` holds the images that [`KeptImages::after`] lists, end to end.
    pub(super) fn from_bytes(color: Image, kept: &KeptImages, mut bytes: &[u8]) -> Self {
        let mut next = |image: Image| {
            let texels = &bytes[..image.desc.format.byte_length(image.desc.extent) as usize];
            bytes = &bytes[padded_length(image) as usize..];
            texels
        };
        Self {
            extent: color.desc.extent,
            rgba8: next(color).to_vec(),
            depth: kept.depth.map(|image| values(next(image))),
            normals: kept.normals.map(|image| {
                widened(next(image)).iter().map(|it| it.truncate().normalize_or_zero()).collect()
            }),
            ids: kept.ids.map(|image| values(next(image))),
            linear_color: kept.light.map(|light| {
                widened(next(light.image)).into_iter().map(|texel| light.color(texel)).collect()
            }),
        }
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({}x{})", self.extent.width, self.extent.height)
    }
}

/// The images that hold a frame's [`Outputs`]. They rest in the state `Sampled`.
#[derive(Clone, Copy, Default)]
pub(crate) struct KeptImages {
    pub(super) depth: Option<Image>,
    pub(super) normals: Option<Image>,
    pub(super) ids: Option<Image>,
    pub(super) light: Option<Light>,
}

impl KeptImages {
    /// All that is read back, starting with `color`.
    pub(super) fn after(&self, color: Image) -> impl Iterator<Item = Image> + Clone + use<> {
        let light = self.light.map(|light| light.image);
        [Some(color), self.depth, self.normals, self.ids, light].into_iter().flatten()
    }
}

/// The room that an image takes in a buffer, so that the next is aligned for its copy.
pub(super) fn padded_length(image: Image) -> u64 {
    image.desc.format.byte_length(image.desc.extent).next_multiple_of(16)
}

/// The scene's light, whose alpha is how much of the background is covered.
#[derive(Clone, Copy)]
pub(super) struct Light {
    pub(super) image: Image,
    /// The background's colour, less what stands for it in the image.
    pub(super) missing: Vec3,
    pub(super) transparent: bool,
}

impl Light {
    fn color(&self, texel: Vec4) -> Vec4 {
        let covered = texel.w.clamp(0.0, 1.0);
        let color = texel.truncate() + (1.0 - covered) * self.missing;
        let color = color.map(|light| if light > 0.0 { light.min(f16::MAX.into()) } else { 0.0 });
        color.extend(if self.transparent { covered } else { 1.0 })
    }
}

fn widened(texels: &[u8]) -> Vec<Vec4> {
    let halves: Vec<f16> = values(texels);
    let mut wide = vec![Vec4::ZERO; halves.len() / 4];
    halves.convert_to_f32_slice(bytemuck::cast_slice_mut(&mut wide));
    wide
}

/// The bytes may lie at any address.
fn values<T: bytemuck::Pod>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}
