//! Pixels on their way to the host: the tickets, their buffers, and how those become pictures.

use super::LightEncoding;
use super::offscreen::DrawnFrame;
use crate::backend::*;
use crate::render::device::{Commands, Gpu, HostBuffer, Serial};
use crate::render::{InputError, Picture};
use glam::{Vec3, Vec4};
use half::f16;
use half::slice::HalfFloatSliceExt;
use std::ops::Range;
use std::sync::Arc;

/// Buffers whose tickets are gone are kept for later ones, up to this many bytes in all.
const MAX_SPARE_BYTES: u64 = 64 << 20;

/// A ticket for pixels that [`Renderer::request_pixels`](crate::Renderer::request_pixels) asked for.
///
/// They stay as they were, whatever is drawn later, and can be read any number of times. Dropping
/// the ticket gives their memory back.
#[derive(Debug)]
#[must_use = "the pixels are lost when the ticket is dropped"]
pub struct Readback {
    lease: Arc<()>,
    index: usize,
    area: Rect,
}

impl Readback {
    /// The part of the frame that it holds.
    pub fn area(&self) -> Rect {
        self.area
    }
}

/// Where the images of a [`DrawnFrame`] lie in a buffer.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReadbackLayout {
    pub(crate) ranges: [Option<Range<u64>>; 5],
    pub(crate) size: u64,
    light_encoding: LightEncoding,
}

impl ReadbackLayout {
    pub(crate) fn new(frame: &DrawnFrame, extent: Extent) -> Self {
        let mut size = 0_u64;
        let ranges = frame.images().map(|image| {
            let start = size.next_multiple_of(16);
            size = start + image?.desc().format.byte_length(extent);
            Some(start..size)
        });
        Self { ranges, size, light_encoding: frame.kept.light_encoding }
    }
}

/// What one ticket at a time is served with.
pub(crate) struct ReadbackBuffer {
    /// Shared with the ticket.
    lease: Arc<()>,
    pub(crate) buffer: HostBuffer,
    pub(crate) commands: Commands,
    pub(crate) submitted: Serial,
    pub(crate) layout: ReadbackLayout,
}

#[derive(Default)]
pub(crate) struct ReadbackBuffers(Vec<Option<ReadbackBuffer>>);

impl ReadbackBuffer {
    fn is_spare(&self) -> bool {
        Arc::strong_count(&self.lease) == 1
    }
}

impl ReadbackBuffers {
    /// A ticket, and a buffer of `size` bytes for it that the device is not using.
    pub(crate) fn take(
        &mut self,
        gpu: &mut Gpu,
        area: Rect,
        size: u64,
    ) -> DeviceResult<(Readback, &mut ReadbackBuffer)> {
        let spares = self
            .0
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((index, it.as_ref().filter(|it| it.is_spare())?)));
        let best = spares
            .min_by_key(|(_, it)| (it.buffer.capacity() < size, it.submitted))
            .map(|(index, _)| index);
        let index = best.or_else(|| self.0.iter().position(Option::is_none)).unwrap_or_else(|| {
            self.0.push(None);
            self.0.len() - 1
        });
        let taken = match &mut self.0[index] {
            Some(spare) => spare,
            vacant => {
                let (buffer, commands) =
                    (HostBuffer::cached(), gpu.commands(CommandLevel::Primary)?);
                let (lease, submitted, layout) = Default::default();
                vacant.insert(ReadbackBuffer { lease, buffer, commands, submitted, layout })
            }
        };
        gpu.wait(taken.submitted)?;
        taken.buffer.reserve_exactly(gpu, "readback", size)?;
        Ok((Readback { lease: taken.lease.clone(), index, area }, taken))
    }

    pub(crate) fn get(&self, ticket: &Readback) -> Result<&ReadbackBuffer, InputError> {
        let found = self.0.get(ticket.index).and_then(Option::as_ref);
        found.filter(|it| Arc::ptr_eq(&it.lease, &ticket.lease)).ok_or(InputError::UnknownReadback)
    }

    /// Frees the spare buffers that are too many, or with `all` every one.
    pub(crate) fn trim(&mut self, all: bool) {
        let mut spare_bytes = 0;
        for entry in &mut self.0 {
            entry.take_if(|it| {
                spare_bytes += if it.is_spare() { it.buffer.capacity() } else { 0 };
                it.is_spare() && (all || spare_bytes > MAX_SPARE_BYTES)
            });
        }
    }
}

impl ReadbackBuffer {
    /// Waits for the copy, and lends the colours.
    pub(crate) fn rgba8<'a>(&self, gpu: &'a mut Gpu) -> DeviceResult<&'a [u8]> {
        gpu.wait(self.submitted)?;
        Ok(self
            .buffer
            .map(gpu, self.layout.ranges[0].as_ref().map_or(0, |range| range.end as usize)))
    }

    /// Waits for the copy, and overwrites `picture`, whose memory is used again.
    pub(crate) fn read(
        &self,
        gpu: &mut Gpu,
        extent: Extent,
        picture: &mut Picture,
    ) -> DeviceResult<()> {
        gpu.wait(self.submitted)?;
        let bytes: &[u8] = self.buffer.map(gpu, self.layout.size as usize);
        let [color, depth, normals, ids, light] = self
            .layout
            .ranges
            .clone()
            .map(|range| range.map(|it| &bytes[it.start as usize..it.end as usize]));
        picture.extent = extent;
        color.unwrap_or_default().clone_into(&mut picture.rgba8);
        refill(&mut picture.depth, depth, |out, bytes| {
            out.extend(bytemuck::cast_slice::<_, f32>(bytes))
        });
        refill(&mut picture.ids, ids, |out, bytes| {
            out.extend(bytemuck::cast_slice::<_, u32>(bytes))
        });
        refill(&mut picture.normals, normals, |out: &mut Vec<Vec3>, bytes| {
            widen(bytes, out, |texel| texel.truncate().normalize_or_zero());
        });
        refill(&mut picture.linear_color, light, |out, bytes| {
            widen(bytes, out, |texel| self.layout.light_encoding.color(texel));
        });
        Ok(())
    }
}

fn refill<T>(
    values: &mut Option<Vec<T>>,
    bytes: Option<&[u8]>,
    fill: impl FnOnce(&mut Vec<T>, &[u8]),
) {
    *values = bytes.map(|bytes| {
        let mut values = values.take().unwrap_or_default();
        values.clear();
        fill(&mut values, bytes);
        values
    });
}

/// Appends a value for each texel of four half-precision numbers.
fn widen<T>(bytes: &[u8], out: &mut Vec<T>, value: impl Fn(Vec4) -> T) {
    let (halves, mut wide): (&[f16], _) = (bytemuck::cast_slice(bytes), [0.0; 1024]);
    out.reserve(halves.len() / 4);
    for halves in halves.chunks(wide.len()) {
        let wide = &mut wide[..halves.len()];
        halves.convert_to_f32_slice(wide);
        out.extend(wide.as_chunks().0.iter().map(|&texel| value(Vec4::from_array(texel))));
    }
}

impl LightEncoding {
    fn color(&self, texel: Vec4) -> Vec4 {
        let covered = texel.w.clamp(0.0, 1.0);
        let color = texel.truncate() + (1.0 - covered) * self.missing;
        let color = color.map(|light| if light > 0.0 { light.min(f16::MAX.into()) } else { 0.0 });
        color.extend(if self.transparent { covered } else { 1.0 })
    }
}
