//! Passes that copy.

use super::script::Step;
use super::shape::{ImageAccess, ImageUse};
use super::{Attachment, Buffer, Graph, Image};
use crate::backend::{Rect, Stages};
use std::ops::Range;

impl<'g> Graph<'g> {
    /// Scales the first level of `source` into that of `destination`, with a linear filter.
    pub fn copy(&mut self, source: &Image<'g>, destination: &mut Image<'g>) {
        self.blit("copy", (source.index, 0), (destination.index, 0));
    }

    /// Shrinks each level into the next.
    pub fn generate_mipmaps(&mut self, image: &mut Image<'g>) {
        for level in 1..image.desc.levels {
            self.blit("mipmap", (image.index, level - 1), (image.index, level));
        }
    }

    fn blit(&mut self, name: &'static str, source: (usize, u32), destination: (usize, u32)) {
        self.add_pass(name, Step::Blit { source, destination });
        self.access_level(source, ImageUse::CopySource);
        self.access_level(destination, ImageUse::CopyDestination);
    }

    /// Fills all layers of one level from tightly packed texels.
    pub fn copy_to_image(&mut self, source: &Buffer<'g>, destination: &mut Image<'g>, level: u32) {
        self.copy_to_layers(source, (destination.index, level), 0..destination.desc.layers);
    }

    /// The same for one layer.
    pub(crate) fn copy_to_part(&mut self, source: &Buffer<'g>, destination: Attachment<'_, 'g>) {
        let Attachment { image, level, layer } = destination;
        self.copy_to_layers(source, (image.index, level), layer..layer + 1);
    }

    fn copy_to_layers(&mut self, source: &Buffer<'g>, image: (usize, u32), layers: Range<u32>) {
        let step = Step::CopyToImage { buffer: source.index, image, layers: layers.clone() };
        self.add_pass("copy", step);
        self.script.shape.access_buffer(source.index, Stages::COPY, false);
        let (levels, kind) = (image.1..image.1 + 1, ImageUse::CopyDestination);
        self.script.shape.access_image(ImageAccess { image: image.0, levels, layers, kind });
    }

    /// Packs `area` of the first level tightly into `destination` from `offset`, a multiple of 16.
    pub fn copy_to_buffer(
        &mut self,
        source: &Image<'g>,
        area: Rect,
        destination: &mut Buffer<'g>,
        offset: u64,
    ) {
        self.add_pass(
            "copy",
            Step::CopyToBuffer { image: source.index, area, buffer: destination.index, offset },
        );
        self.access_level((source.index, 0), ImageUse::CopySource);
        self.script.shape.access_buffer(destination.index, Stages::COPY, true);
    }

    /// Copies the first `size` bytes of `source` to the start of `destination`.
    pub fn copy_buffer(&mut self, source: &Buffer<'g>, destination: &mut Buffer<'g>, size: u64) {
        self.add_pass(
            "copy",
            Step::CopyBuffer { source: source.index, destination: destination.index, size },
        );
        self.script.shape.access_buffer(source.index, Stages::COPY, false);
        self.script.shape.access_buffer(destination.index, Stages::COPY, true);
    }

    /// Sets every word of the buffer to `value`.
    pub fn fill(&mut self, buffer: &mut Buffer<'g>, value: u32) {
        self.add_pass("fill", Step::Fill { buffer: buffer.index, value });
        self.script.shape.access_buffer(buffer.index, Stages::COPY, true);
    }

    fn access_level(&mut self, (image, level): (usize, u32), kind: ImageUse) {
        let access =
            ImageAccess { levels: level..level + 1, ..self.script.shape.whole(image, kind) };
        self.script.shape.access_image(access);
    }
}
