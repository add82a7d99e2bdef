//! Tickets for pixels on their way to the host, and the buffers behind them.

use super::ReadbackLayout;
use crate::backend::*;
use crate::render::device::{Commands, Gpu, HostBuffer, Serial};
use crate::render::{InputError, Picture};
use std::sync::Arc;

/// Buffers whose tickets are gone are kept for later ones: the latest, and others up to this many bytes.
const MAX_SPARE_BYTES: u64 = 64 << 20;

/// A ticket for pixels that [`Renderer::request_pixels`](crate::Renderer::request_pixels) asked for.
///
/// They stay as they were, whatever is drawn later, and can be read any number of times. Dropping
/// the ticket frees their memory for later tickets, and [`wait_idle`](crate::Renderer::wait_idle)
/// gives that back.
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

impl ReadbackBuffers {
    /// A ticket, and a buffer of `size` bytes for it that the device is not using.
    pub(crate) fn take(
        &mut self,
        gpu: &mut Gpu,
        area: Rect,
        size: u64,
    ) -> DeviceResult<(Readback, &mut ReadbackBuffer)> {
        // The oldest of a fitting size. One whose ticket was dropped unread may still be in use.
        let fits = |it: &ReadbackBuffer| {
            it.is_spare() && (size..=2 * size).contains(&it.buffer.capacity())
        };
        let spares =
            self.0.iter().enumerate().filter_map(|(index, it)| {
                Some((it.as_ref().filter(|it| fits(it))?.submitted, index))
            });
        let best = match spares.min() {
            Some((submitted, index)) => gpu.has_finished(submitted)?.then_some(index),
            None => None,
        };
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
        taken.buffer.reserve_exactly(gpu, "readback", size)?;
        Ok((Readback { lease: taken.lease.clone(), index, area }, taken))
    }

    pub(crate) fn get(&self, ticket: &Readback) -> Result<&ReadbackBuffer, InputError> {
        let found = self.0.get(ticket.index).and_then(Option::as_ref);
        found.filter(|it| Arc::ptr_eq(&it.lease, &ticket.lease)).ok_or(InputError::UnknownReadback)
    }

    /// Frees the spare buffers that are too many, or with `all` every one.
    pub(crate) fn trim(&mut self, all: bool) {
        let latest =
            self.0.iter().flatten().filter(|it| it.is_spare()).map(|it| it.submitted).max();
        let mut room = MAX_SPARE_BYTES;
        for entry in &mut self.0 {
            entry.take_if(|it| {
                if !it.is_spare() || (!all && Some(it.submitted) == latest) {
                    return false;
                }
                // Even a small buffer has a command pool.
                let left = room.checked_sub(it.buffer.capacity().max(1 << 20)).filter(|_| !all);
                room = left.unwrap_or(room);
                left.is_none()
            });
        }
    }
}

impl ReadbackBuffer {
    /// Waits for the copy, and lends the colours.
    pub(crate) fn rgba8<'a>(&self, gpu: &'a mut Gpu) -> DeviceResult<&'a [u8]> {
        Ok(self.layout.rgba8(self.bytes(gpu)?))
    }

    /// Waits for the copy, and overwrites `picture`.
    pub(crate) fn read(
        &self,
        gpu: &mut Gpu,
        extent: Extent,
        picture: &mut Picture,
    ) -> DeviceResult<()> {
        self.layout.decode(self.bytes(gpu)?, extent, picture);
        Ok(())
    }

    fn bytes<'a>(&self, gpu: &'a mut Gpu) -> DeviceResult<&'a [u8]> {
        gpu.wait(self.submitted)?;
        Ok(self.buffer.map(gpu, self.layout.size as usize))
    }

    fn is_spare(&self) -> bool {
        Arc::strong_count(&self.lease) == 1
    }
}
