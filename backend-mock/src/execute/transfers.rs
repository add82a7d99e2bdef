//! Copies, fills and blits.

use super::{Run, texels};
use crate::device::{Texels, Use, Work, compression};
use crate::{CallKind, Violation};
use fire_core::backend::*;
use fire_core::{Extent, Rect};
use std::ops::Range;
const READ: Use = Use::Read(Work::Copy);
const WRITE: Use = Use::Write(Work::Copy);

impl Run<'_> {
    pub(super) fn copy_buffer(&mut self, copy: &BufferCopy) {
        let &BufferCopy { source, source_offset, destination, destination_offset, size, .. } = copy;
        let call = CallKind::CopyBuffer;
        self.device.violations.require(size > 0, call, "a copy is not empty");
        let readable = self.access(source, (source_offset, size), READ, call);
        let computed = readable
            && self.device.buffers[&source].is_computed(&(source_offset..source_offset + size));
        let writable = self.access(destination, (destination_offset, size), WRITE, call);
        if readable && writable {
            self.count_upload(source, size);
            let bytes = self.device.heap.scratch.write(0..size);
            self.device.heap.buffers[&source].read_into(source_offset, bytes);
            let range = destination_offset..destination_offset + size;
            if let Some(buffer) = self.device.buffers.get_mut(&destination) {
                buffer.set_computed(&range, computed);
            }
            if let Some(contents) = self.device.heap.buffers.get_mut(&destination) {
                contents.write(range).copy_from_slice(bytes);
            }
        }
    }

    pub(super) fn fill_buffer(&mut self, buffer: BufferHandle, range: &Range<u64>, value: u32) {
        let call = CallKind::FillBuffer;
        let words = !range.is_empty() && (range.start | range.end).is_multiple_of(4);
        if self.device.violations.require(words, call, "a fill is whole words, and not empty")
            && self.access(buffer, (range.start, range.end - range.start), WRITE, call)
            && let Some(contents) = self.device.heap.buffers.get_mut(&buffer)
        {
            contents.write(range.clone()).as_chunks_mut().0.fill(value.to_le_bytes());
        }
    }

    pub(super) fn copy_to_image(&mut self, source: BufferHandle, offset: u64, to: &ImageLevel) {
        let call = CallKind::CopyToImage;
        let writable = self.use_level(to, ImageState::CopyDestination, call);
        let Some(size) = self.use_packed((source, offset), &to.range, to.extent, READ, call) else {
            return;
        };
        self.count_upload(source, size * to.range.layers.len() as u64);
        let image = self.device.images.get_mut(&to.range.image).filter(|_| writable);
        for (layer, plane) in (0..).zip(image.into_iter().flat_map(|it| it.planes(&to.range))) {
            let (contents, start) = (&self.device.heap.buffers[&source], offset + layer * size);
            // Nothing here runs a shader, so what one wrote has no bytes worth keeping.
            if self.device.buffers[&source].is_computed(&(start..start + size)) {
                plane.texels = Texels::Solid([0.0; 4]);
                continue;
            }
            let bytes = self.device.heap.scratch.write(0..size);
            contents.read_into(start, bytes);
            plane.texels = Texels::Bytes((&*bytes).into());
        }
    }

    pub(super) fn copy_from_image(
        &mut self,
        from: &ImageLevel,
        area: Rect,
        to: BufferHandle,
        offset: u64,
    ) {
        let call = CallKind::CopyFromImage;
        let readable = self.use_level(from, ImageState::CopySource, call);
        let rules = &mut self.device.violations;
        let inside = area.fits(from.extent) && !area.extent.is_empty();
        let whole = area == from.extent.into() || compression(from.range.format).is_none();
        if rules.check(inside, Violation::OutOfRange(from.range.image.into(), call))
            && rules.require(whole, call, "a compressed level is copied whole")
            && let Some(size) = self.use_packed((to, offset), &from.range, area.extent, WRITE, call)
            && let Some(image) = self.device.images.get_mut(&from.range.image).filter(|_| readable)
            && let Some(contents) = self.device.heap.buffers.get_mut(&to)
        {
            for (layer, plane) in (0..).zip(image.planes(&from.range)) {
                let start = offset + layer * size;
                texels::pack(&plane.texels, from, area, contents.write(start..start + size));
            }
        }
    }

    /// Only a solid colour survives: nothing here filters.
    pub(super) fn blit(&mut self, source: &ImageLevel, destination: &ImageLevel) {
        let call = CallKind::Blit;
        let blittable = |level: &ImageLevel| {
            let format = level.range.format;
            !format.is_depth() && compression(format).is_none() && format != Format::R32Uint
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
        let whole = range.levels.len() == 1
            && level.extent == image.extent.mip(range.levels.start)
            && range.format == image.format;
        let single = image.samples == 1;
        self.device.violations.require(single, by, "a copied image has one sample");
        self.device.violations.check(whole, Violation::OutOfRange(range.image.into(), by))
    }

    /// Checks the buffer's end of a copy, and returns the bytes in one layer.
    fn use_packed(
        &mut self,
        (buffer, offset): (BufferHandle, u64),
        range: &ImageRange,
        extent: Extent,
        kind: Use,
        by: CallKind,
    ) -> Option<u64> {
        let rule = "an image's bytes start at a multiple of 16";
        self.device.violations.require(offset.is_multiple_of(16), by, rule);
        let size = range.format.byte_length(extent);
        let all = size.saturating_mul(range.layers.len() as u64);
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
