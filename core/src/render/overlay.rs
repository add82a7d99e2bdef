//! The 2D overlay: clipped, textured triangles that any user interface can be drawn with.

use super::InputError;
use crate::id::Identity;
use crate::{Filter, Sampler, Texture, Wrap};
use glam::Vec2;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

/// A corner of an [`Overlay`]'s triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OverlayVertex {
    /// In points, from the top left of the target.
    pub position: Vec2,
    /// From (0, 0) at the top left of the texture to (1, 1) at its bottom right.
    pub uv: Vec2,
    /// sRGB bytes that are already multiplied by the alpha. It tints the texture.
    pub color: [u8; 4],
}

impl OverlayVertex {
    /// A corner.
    pub const fn new(position: Vec2, uv: Vec2, color: [u8; 4]) -> Self {
        Self { position, uv, color }
    }
}

/// An sRGB texture for an [`Overlay`]. Cloning shares it.
///
/// Each renderer uploads it on first use, and frees its copy after the last clone is dropped. To
/// change the texels, make a new one and draw with that.
#[derive(Clone, Debug)]
pub struct OverlayTexture(pub(super) Arc<OverlayTextureData>);

#[derive(Debug)]
pub(super) struct OverlayTextureData {
    pub(super) identity: Identity,
    pub(super) texture: Texture,
    pub(super) sampler: Sampler,
    pub(super) premultiplied: bool,
}

impl OverlayTexture {
    /// From a texture with straight alpha, such as an image file's or
    /// [a target's](super::Renderer::target_texture).
    pub fn new(texture: Texture, sampler: Sampler) -> Self {
        Self::with_alpha(texture, sampler, false)
    }

    /// From a texture whose colour bytes are already multiplied by their alpha, as egui's are.
    pub fn premultiplied(texture: Texture, sampler: Sampler) -> Self {
        Self::with_alpha(texture, sampler, true)
    }

    fn with_alpha(texture: Texture, sampler: Sampler, premultiplied: bool) -> Self {
        let identity = Identity::default();
        Self(Arc::new(OverlayTextureData { identity, texture, sampler, premultiplied }))
    }

    fn white() -> &'static Self {
        static WHITE: LazyLock<OverlayTexture> = LazyLock::new(|| {
            let sampler = Sampler::new(Filter::Nearest, None, Wrap::Repeat);
            OverlayTexture::premultiplied(Texture::white(), sampler)
        });
        &WHITE
    }
}

/// 2D triangles that are drawn over a frame, in the order that they were added.
///
/// They are blended with each other as sRGB values, which is what user interfaces are designed
/// for, and no exposure or tone mapping touches them. Both windings are drawn. An overlay that is
/// cleared and filled again keeps its memory.
///
/// ```
/// use fire_core::glam::Vec2;
/// use fire_core::{Overlay, OverlayVertex};
///
/// let corners = [Vec2::ZERO, Vec2::X * 40.0, Vec2::Y * 40.0];
/// let red = corners.map(|corner| OverlayVertex::new(corner, Vec2::ZERO, [255, 0, 0, 255]));
/// let mut overlay = Overlay::new();
/// overlay.add_triangles(red, &[0, 1, 2], None, None);
/// ```
#[derive(Clone, Debug)]
pub struct Overlay {
    /// The physical pixels in one point: a window's scale factor. It starts as 1.
    pub pixels_per_point: f32,
    pub(super) vertices: Vec<OverlayVertex>,
    pub(super) indices: Vec<u32>,
    pub(super) batches: Vec<Batch>,
}

/// What one call of [`Overlay::add_triangles`] added.
#[derive(Clone, Debug)]
pub(super) struct Batch {
    pub(super) vertices: Range<usize>,
    pub(super) indices: Range<usize>,
    pub(super) texture: OverlayTexture,
    pub(super) clip: [Vec2; 2],
}

impl Overlay {
    /// An overlay with nothing in it, which costs a frame nothing.
    pub const fn new() -> Self {
        Self {
            pixels_per_point: 1.0,
            vertices: Vec::new(),
            indices: Vec::new(),
            batches: Vec::new(),
        }
    }

    /// Removes all triangles.
    pub fn clear(&mut self) {
        self.vertices.clear();
        self.indices.clear();
        self.batches.clear();
    }

    /// Adds a triangle for every three `indices`, which count from the first of these `vertices`.
    /// Nothing is drawn outside `clip`: a top left and a bottom right corner, in points.
    ///
    /// The data is checked when a frame begins.
    pub fn add_triangles(
        &mut self,
        vertices: impl IntoIterator<Item = OverlayVertex>,
        indices: &[u32],
        texture: Option<&OverlayTexture>,
        clip: Option<[Vec2; 2]>,
    ) {
        let (first_vertex, first_index) = (self.vertices.len(), self.indices.len());
        self.vertices.extend(vertices);
        self.indices.extend_from_slice(indices);
        self.batches.push(Batch {
            vertices: first_vertex..self.vertices.len(),
            indices: first_index..self.indices.len(),
            texture: texture.unwrap_or_else(|| OverlayTexture::white()).clone(),
            clip: clip.unwrap_or([Vec2::NEG_INFINITY, Vec2::INFINITY]),
        });
    }

    pub(super) fn validate(&self) -> Result<(), InputError> {
        let scale = self.pixels_per_point;
        let is_finite = |it: &OverlayVertex| (it.position * scale).is_finite() && it.uv.is_finite();
        let is_whole = |batch: &Batch| {
            let indices = &self.indices[batch.indices.clone()];
            indices.len().is_multiple_of(3)
                && indices.iter().all(|&index| (index as usize) < batch.vertices.len())
        };
        InputError::check_view([
            ("overlay scale", scale.is_finite() && scale > 0.0),
            ("overlay vertex", self.vertices.iter().all(is_finite)),
            ("overlay index", self.batches.iter().all(is_whole)),
            ("overlay clip", !self.batches.iter().flat_map(|it| it.clip).any(Vec2::is_nan)),
        ])
    }
}

impl Default for Overlay {
    fn default() -> Self {
        Self::new()
    }
}
