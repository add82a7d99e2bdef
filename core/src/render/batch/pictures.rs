//! The pictures of a batch, which lie in one buffer.

use crate::Extent;
use crate::backend::BINDING_ALIGNMENT;
use crate::render::{Outputs, Readback};
use glam::Vec3;
use std::ops::Range;

/// Which bytes of a buffer hold each output of a batch. In each, the pictures follow one another in the
/// order of their cameras, top row first, with no padding.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BatchLayout {
    /// The size of one picture.
    pub extent: Extent,
    /// How many pictures there are.
    pub count: usize,
    /// Four sRGB bytes for each pixel.
    pub rgba8: Range<u64>,
    /// An `f32` for each pixel.
    pub depth: Option<Range<u64>>,
    /// Three `f32` for each pixel.
    pub normals: Option<Range<u64>>,
    /// A `u32` for each pixel.
    pub ids: Option<Range<u64>>,
    /// The bytes of the whole buffer.
    pub size: u64,
}

impl BatchLayout {
    pub(super) fn new(extent: Extent, count: usize, outputs: Outputs) -> Self {
        let pixels =
            (u64::from(extent.width) * u64::from(extent.height)).saturating_mul(count as u64);
        let mut size = 0_u64;
        let mut next = |bytes: u64| {
            let start = size.checked_next_multiple_of(BINDING_ALIGNMENT).unwrap_or(u64::MAX);
            size = start.saturating_add(pixels.saturating_mul(bytes));
            start..size
        };
        let rgba8 = next(4);
        let depth = outputs.depth.then(|| next(4));
        let normals = outputs.normals.then(|| next(12));
        let ids = outputs.ids.then(|| next(4));
        Self { extent, count, rgba8, depth, normals, ids, size }
    }
}

/// A ticket for the pictures that [`Renderer::request_pictures`](crate::Renderer::request_pictures)
/// asked for. They stay as they were until it is dropped, whatever is drawn later.
#[derive(Debug)]
#[must_use = "the pictures are lost when the ticket is dropped"]
pub struct BatchReadback {
    pub(super) ticket: Readback,
    pub(super) layout: BatchLayout,
}

/// A batch's pictures, lent from the memory that the device copied them to. Each output is laid out as
/// [`BatchLayout`] says, and means what it does in a [`Picture`](crate::Picture).
#[derive(Clone, Copy)]
pub struct Pictures<'a> {
    pub(super) layout: &'a BatchLayout,
    pub(super) bytes: &'a [u8],
}

impl<'a> Pictures<'a> {
    /// Their size and number.
    pub fn layout(&self) -> &'a BatchLayout {
        self.layout
    }

    /// The colours.
    pub fn rgba8(&self) -> &'a [u8] {
        self.part(&self.layout.rgba8)
    }

    /// The depths, if the look asked for them.
    pub fn depth(&self) -> Option<&'a [f32]> {
        self.layout.depth.as_ref().map(|range| self.part(range))
    }

    /// The normals, if the look asked for them.
    pub fn normals(&self) -> Option<&'a [Vec3]> {
        self.layout.normals.as_ref().map(|range| self.part(range))
    }

    /// The ids, if the look asked for them.
    pub fn ids(&self) -> Option<&'a [u32]> {
        self.layout.ids.as_ref().map(|range| self.part(range))
    }

    fn part<T: bytemuck::Pod>(&self, range: &Range<u64>) -> &'a [T] {
        bytemuck::cast_slice(&self.bytes[range.start as usize..range.end as usize])
    }
}

impl std::fmt::Debug for Pictures<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let BatchLayout { extent: Extent { width, height }, count, .. } = self.layout;
        write!(f, "Pictures({count} of {width}x{height})")
    }
}
