//! Buffers, and the uses of each that later ones must be ordered against.

use super::Device;
use super::hazards::{Access, Use, Work, overlap};
use crate::memory::Contents;
use crate::{CallKind, Violation};
use fire_core::backend::*;
use std::ops::Range;

#[derive(Debug)]
pub(crate) struct Buffer {
    pub(crate) desc: BufferDesc,
    /// Those that may still be running, and writes that some kind of work cannot see yet.
    accesses: Vec<Access>,
    /// Spans the bytes that shaders may have written, whose values the mock cannot know.
    computed: Option<Range<u64>>,
}

impl Buffer {
    pub(crate) fn is_computed(&self, range: &Range<u64>) -> bool {
        self.computed.as_ref().is_some_and(|computed| overlap(computed, range))
    }

    /// Notes whether the bytes that now fill `range` come from a shader.
    pub(crate) fn set_computed(&mut self, range: &Range<u64>, computed: bool) {
        self.computed = match self.computed.take() {
            Some(old) if computed => Some(hull(&old, range)),
            None if computed => Some(range.clone()),
            old => old.filter(|old| !covers(range, old)),
        };
    }
}

fn covers(outer: &Range<u64>, inner: &Range<u64>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

fn hull(a: &Range<u64>, b: &Range<u64>) -> Range<u64> {
    a.start.min(b.start)..a.end.max(b.end)
}

impl Device {
    pub(crate) fn create_buffer(&mut self, desc: &BufferDesc) -> DeviceResult<BufferHandle> {
        self.check_allocation(desc.label, desc.size)?;
        let contents = Contents::with_room(desc.size).ok_or(DeviceError::OutOfMemory)?;
        self.violations.require(desc.size > 0, CallKind::CreateBuffer, "a buffer is not empty");
        let handle = self.add(BufferHandle::from_raw, desc.label, desc.size);
        let buffer = Buffer { desc: *desc, accesses: Vec::with_capacity(16), computed: None };
        self.buffers.insert(handle, buffer);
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

    pub(crate) fn buffer_barrier(&mut self, barrier: BufferBarrier) {
        let (of_device, rule) =
            (!barrier.from.contains(Stages::HOST), "no barrier waits for the host");
        self.violations.require(of_device, CallKind::BufferBarrier, rule);
        self.barriers.add(barrier);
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
            } else if access.kind.writes()
                && !self.lost
                && let Some(barrier) = self.barriers.missing(access, Work::Host)
            {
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
        let Some(buffer) = self.buffers.get_mut(&handle) else { return false };
        if kind.writes() {
            buffer.set_computed(&range, kind.work() != Work::Copy);
        }
        let (queue, barriers) = (&self.queue, &self.barriers);
        let (serial, step) = (queue.submitted, queue.steps_run);
        let new = Access { range, kind, serial, step, barriers: barriers.count };
        let mappable = buffer.desc.memory != Memory::Device;
        buffer.accesses.retain(|old| {
            let mut readers = Work::ALL.into_iter().filter(|&it| mappable || it != Work::Host);
            let done = queue.is_done(old.serial);
            // Only a wait orders the two queues, which `touch` has checked.
            if !queue.ran(old.serial)
                || done
                    && !(old.kind.writes() && readers.any(|it| barriers.missing(old, it).is_some()))
            {
                return false;
            }
            // Finished work can be overwritten, but only a barrier lets later work read its writes.
            if old.conflicts_with(&new)
                && !(done && kind.writes())
                && let Some(barrier) = barriers.missing(old, kind.work())
            {
                self.violations.report(Violation::MissingBufferBarrier(handle, barrier));
            }
            let superseded = old.kind == kind || done && kind.writes();
            !(superseded && covers(&new.range, &old.range))
        });
        let adjoins = |old: &&mut Access| {
            (old.kind, old.serial, old.barriers) == (kind, serial, new.barriers)
                && (old.step == step || !kind.writes() || kind.work() == Work::Copy)
                && old.range.start.max(new.range.start) <= old.range.end.min(new.range.end)
        };
        match buffer.accesses.iter_mut().rfind(adjoins) {
            Some(old) => old.range = hull(&old.range, &new.range),
            None => buffer.accesses.push(new),
        }
        true
    }
}
