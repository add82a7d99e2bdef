//! A graph's images and buffers. A pass reads through `&` and writes through `&mut`.

use crate::backend::{Extent, ImageDesc};
use std::marker::PhantomData;

/// Makes a lifetime invariant, so that it names one graph and no other can pass for it.
pub(super) type Brand<'g> = PhantomData<fn(&'g ()) -> &'g ()>;

/// An image of one graph.
#[derive(Debug)]
pub struct Image<'g> {
    pub(super) index: usize,
    pub(super) desc: ImageDesc,
    /// The one level that shaders see, for a handle that [`Image::step_down`] lent.
    pub(super) level: Option<u32>,
    pub(super) graph: Brand<'g>,
}

/// A buffer of one graph.
#[derive(Debug)]
pub struct Buffer<'g> {
    pub(super) index: usize,
    pub(super) graph: Brand<'g>,
}

/// One level and layer of an image, for a render pass to draw into.
#[derive(Debug)]
pub struct Attachment<'a, 'g> {
    pub(super) image: &'a mut Image<'g>,
    pub(super) level: u32,
    pub(super) layer: u32,
}

impl<'g> Image<'g> {
    /// Its size, format, levels, layers and samples.
    pub fn desc(&self) -> ImageDesc {
        self.desc
    }

    /// The size of its first level.
    pub fn extent(&self) -> Extent {
        self.desc.extent
    }

    /// Lends the level before `level` to read, and `level` to draw into.
    pub fn step_down(&mut self, level: u32, pass: impl FnOnce(&Image<'g>, Attachment<'_, 'g>)) {
        let desc = ImageDesc { extent: self.desc.extent.mip(level - 1), levels: 1, ..self.desc };
        pass(
            &Image { index: self.index, desc, level: Some(level - 1), graph: PhantomData },
            self.part(level, 0),
        );
    }

    /// One of its levels and layers, to draw into.
    pub fn part(&mut self, level: u32, layer: u32) -> Attachment<'_, 'g> {
        assert!(level < self.desc.levels && layer < self.desc.layers, "the image has no such part");
        Attachment { image: self, level, layer }
    }
}

impl Buffer<'_> {
    /// A second handle, for another set of bindings. Accesses through either count for both.
    pub(crate) fn alias(&self) -> Self {
        Self { index: self.index, graph: PhantomData }
    }
}

impl<'a, 'g> From<&'a mut Image<'g>> for Attachment<'a, 'g> {
    fn from(image: &'a mut Image<'g>) -> Self {
        image.part(0, 0)
    }
}
