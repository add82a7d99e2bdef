//! Buffers, and the hazards between their uses.

use super::{Device, Serial};
use crate::memory::Contents;
use crate::{CallKind, Violation};
use fire_core::backend::*;
use std::ops::Range;

/// What a command does with a buffer's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Draw,
    CopySource,
    CopyDestination,
}

#[derive(Debug)]
struct Access {
    range: Range<u64>,
    kind: Use,
    serial: Serial,
    /// How many barriers came before it.
    barriers: u64,
}

#[derive(Debug)]
pub(crate) struct Buffer {
    pub(crate) desc: BufferDesc,
    /// Those that may still be running, and writes that no barrier has made visible.
    accesses: Vec<Access>,
}

/// Barriers cover all buffers, so numbering them orders every access.
#[derive(Debug, Default)]
pub(crate) struct Barriers {
    count: u64,
    last_before_copies: u64,
    last_after_copies: u64,
    last_between_copies: u64,
}

impl Barriers {
    pub(crate) fn pass(&mut self, barrier: BufferBarrier) {
        self.count += 1;
        match barrier {
            BufferBarrier::BeforeCopies => self.last_before_copies = self.count,
            BufferBarrier::BetweenCopies => self.last_between_copies = self.count,
            _ => self.last_after_copies = self.count,
        }
    }

    fn hides(&self, access: &Access) -> bool {
        access.kind == Use::CopyDestination && access.barriers >= self.last_after_copies
    }

    /// The barrier that is missing between an earlier access and a later use of the same bytes.
    fn missing(&self, earlier: &Access, later: Use) -> Option<BufferBarrier> {
        if later != Use::CopyDestination {
            let is_ordered =
                later == Use::CopySource && earlier.barriers < self.last_between_copies;
            return (self.hides(earlier) && !is_ordered).then_some(BufferBarrier::AfterCopies);
        }
        let last = if earlier.kind == Use::Draw { self.last_before_copies } else { self.count };
        (earlier.barriers >= last).then_some(BufferBarrier::BeforeCopies)
    }
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

impl Device {
    pub(crate) fn create_buffer(&mut self, desc: &BufferDesc) -> DeviceResult<BufferHandle> {
        self.check_budget(desc.size)?;
        let contents = Contents::with_room(desc.size).ok_or(DeviceError::OutOfMemory)?;
        self.violations.require(desc.size > 0, CallKind::CreateBuffer, "a buffer is not empty");
        let handle = self.add(BufferHandle::from_raw, desc.label, desc.size);
        self.buffers.insert(handle, Buffer { desc: *desc, accesses: Vec::with_capacity(16) });
        self.heap.buffers.insert(handle, contents);
        Ok(handle)
    }

    /// Whether the buffer exists and holds `range`.
    pub(crate) fn holds(&mut self, buffer: BufferHandle, range: &Range<u64>, by: CallKind) -> bool {
        self.exists(buffer) && {
            let fits = range.start <= range.end && range.end <= self.buffers[&buffer].desc.size;
            self.violations.check(fits, Violation::OutOfRange(buffer.into(), by))
        }
    }

    /// Checks a mapping, and says whether its bytes exist.
    pub(crate) fn map(&mut self, handle: BufferHandle, range: &Range<u64>) -> bool {
        if !self.holds(handle, range, CallKind::Map) {
            return false;
        }
        let buffer = &self.buffers[&handle];
        let mappable = buffer.desc.memory != Memory::Device;
        self.violations.require(mappable, CallKind::Map, "device memory is never mapped");
        for access in buffer.accesses.iter().filter(|access| overlap(&access.range, range)) {
            if !self.queue.is_done(access.serial) {
                self.violations.report(Violation::MappedInFlight(handle));
            } else if self.barriers.hides(access) && !self.lost {
                let barrier = BufferBarrier::AfterCopies;
                self.violations.report(Violation::MissingBufferBarrier(handle, barrier));
            }
        }
        true
    }

    /// Notes a use by the latest submission, and says whether its bytes exist.
    pub(crate) fn access(
        &mut self,
        handle: BufferHandle,
        range: Range<u64>,
        kind: Use,
        by: CallKind,
    ) -> bool {
        if !self.holds(handle, &range, by) {
            return false;
        }
        self.touch(handle);
        let Some(Buffer { accesses, .. }) = self.buffers.get_mut(&handle) else { return false };
        // Only a fence orders the two queues, which `touch` has checked.
        accesses.retain(|it| {
            self.queue.ran(it.serial) && (!self.queue.is_done(it.serial) || self.barriers.hides(it))
        });
        for earlier in accesses.iter().filter(|earlier| overlap(&earlier.range, &range)) {
            if let Some(barrier) = self.barriers.missing(earlier, kind) {
                self.violations.report(Violation::MissingBufferBarrier(handle, barrier));
            }
        }
        let (serial, barriers) = (self.queue.submitted, self.barriers.count);
        let adjoins = |it: &&mut Access| {
            (it.kind, it.serial, it.barriers) == (kind, serial, barriers)
                && it.range.start.max(range.start) <= it.range.end.min(range.end)
        };
        match accesses.iter_mut().rfind(adjoins) {
            Some(it) => it.range = it.range.start.min(range.start)..it.range.end.max(range.end),
            None => accesses.push(Access { range, kind, serial, barriers }),
        }
        true
    }
}
