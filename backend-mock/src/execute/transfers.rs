//! Copies and blits.

use super::{Run, texels};
use crate::device::{Texels, Use};
use crate::{CallKind, Violation};
use fire_core::Extent;
use fire_core::backend::*;

impl Run<'_> {
    pub(super) fn copy_buffer(&mut self, copy: &BufferCopy) {
        let &BufferCopy { source, source_offset, destination, destination_offset, size, .. } = copy;
        let call = CallKind::CopyBuffer;
        self.device.violations.require(size > 0, call, "a copy is not empty");
        let readable = self.access(source, (source_offset, size), Use::CopySource, call);
        let writable =
            self.access(destination, (destination_offset, size), Use::CopyDestination, call);
        if readable && writable {
            self.count_upload(source, size);
            let bytes = self.device.heap.scratch.write(0..size);
            self.device.heap.buffers[&source].read_into(source_offset, bytes);
            if let Some(contents) = self.device.heap.buffers.get_mut(&destination) {
                contents
                    .write(destination_offset..destination_offset + size)
                    .copy_from_slice(bytes);
            }
        }
    }

    pub(super) fn copy_to_image(&mut self, source: BufferHandle, offset: u64, to: &ImageLevel) {
        let call = CallKind::CopyToImage;
        let writable = self.use_level(to, ImageState::CopyDestination, call);
        let Some(size) = self.use_packed(source, offset, to, Use::CopySource, call) else { return };
        self.count_upload(source, size * to.range.layers.len() as u64);
        let image = self.device.images.get_mut(&to.range.image).filter(|_| writable);
        for (layer, plane) in (0..).zip(image.into_iter().flat_map(|it| it.planes(&to.range))) {
            let bytes = self.device.heap.scratch.write(0..size);
            self.device.heap.buffers[&source].read_into(offset + layer * size, bytes);
            plane.texels = Texels::Bytes((&*bytes).into());
        }
    }

    pub(super) fn copy_from_image(&mut self, from: &ImageLevel, to: BufferHandle, offset: u64) {
        let call = CallKind::CopyFromImage;
        let readable = self.use_level(from, ImageState::CopySource, call);
        if let Some(size) = self.use_packed(to, offset, from, Use::CopyDestination, call)
            && let Some(image) = self.device.images.get_mut(&from.range.image).filter(|_| readable)
            && let Some(contents) = self.device.heap.buffers.get_mut(&to)
        {
            for (layer, plane) in (0..).zip(image.planes(&from.range)) {
                let start = offset + layer * size;
                texels::pack(&plane.texels, from.range.format, contents.write(start..start + size));
            }
        }
    }

    /// Only a solid colour survives: nothing here filters.
    pub(super) fn blit(&mut self, source: &ImageLevel, destination: &ImageLevel) {
        let call = CallKind::Blit;
        let blittable = |level: &ImageLevel| {
            let format = level.range.format;
            let blocks =
                format.byte_length(Extent::new(1, 1)) == format.byte_length(Extent::new(2, 2));
            !format.is_depth() && !blocks && format != Format::R32Uint
        };
        let suits = blittable(source)
            && blittable(destination)
            && source.range.layers.len() == destination.range.layers.len();
        self.device.violations.require(suits, call, "a blit is between like layers of colour");
        self.use_level(source, ImageState::CopySource, call);
        self.use_level(destination, ImageState::CopyDestination, call);
        let images = &mut self.device.images;
        let first = images
            .get_mut(&source.range.image)
            .and_then(|image| image.planes(&source.range).next().map(|plane| plane.texels.clone()));
        let result = first.filter(|texels| matches!(texels, Texels::Solid(_))).unwrap_or_default();
        if let Some(image) = images.get_mut(&destination.range.image) {
            image.planes(&destination.range).for_each(|plane| plane.texels = result.clone());
        }
    }

    /// Checks a copy's image, and says whether the level exists.
    fn use_level(&mut self, level: &ImageLevel, state: ImageState, by: CallKind) -> bool {
        let range = &level.range;
        let Some(image) = self.device.use_image(range, state, by) else { return false };
        let whole = range.levels.len() == 1 && level.extent == image.extent.mip(range.levels.start);
        let single = image.samples == 1;
        self.device.violations.require(single, by, "a copied image has one sample");
        self.device.violations.check(whole, Violation::OutOfRange(range.image.into(), by))
    }

    /// Checks the buffer's end of a copy, and returns the bytes in one layer.
    fn use_packed(
        &mut self,
        buffer: BufferHandle,
        offset: u64,
        level: &ImageLevel,
        kind: Use,
        by: CallKind,
    ) -> Option<u64> {
        let rule = "an image's bytes start at a multiple of 16";
        self.device.violations.require(offset.is_multiple_of(16), by, rule);
        let size = level.range.format.byte_length(level.extent);
        let all = size.saturating_mul(level.range.layers.len() as u64);
        self.access(buffer, (offset, all), kind, by).then_some(size)
    }

    fn count_upload(&mut self, source: BufferHandle, bytes: u64) {
        if let Some(record) = &mut self.record
            && self.device.buffers[&source].desc.memory != Memory::Device
        {
            record.uploaded_bytes += bytes;
        }
    }
}
