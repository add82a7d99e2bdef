//! What an offscreen frame can give back.

use crate::backend::Extent;
use glam::{Vec3, Vec4};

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

impl Outputs {
    /// Whether any is of the nearest surface, which takes a pass of its own.
    pub(super) fn needs_surfaces(self) -> bool {
        self.depth || self.normals || self.ids
    }
}

/// A frame read back from an offscreen target: its colours, and the [`Outputs`] that its view asked
/// for. Each has one value for each pixel, top row first, with no padding. The default has no pixels.
#[derive(Clone, Default, PartialEq)]
pub struct Picture {
    pub(super) extent: Extent,
    pub(super) rgba8: Vec<u8>,
    pub(super) depth: Option<Vec<f32>>,
    pub(super) normals: Option<Vec<Vec3>>,
    pub(super) ids: Option<Vec<u32>>,
    pub(super) linear_color: Option<Vec<Vec4>>,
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
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({}x{})", self.extent.width, self.extent.height)
    }
}
