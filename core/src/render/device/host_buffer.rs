use super::{Gpu, Owned};
use crate::backend::*;

/// A mapped buffer that grows as needed. By default it is for shaders to read, and the CPU must
/// only write it.
#[derive(Debug)]
pub(crate) struct HostBuffer {
    buffer: Option<Owned<BufferHandle>>,
    capacity: u64,
    memory: Memory,
}

impl Default for HostBuffer {
    fn default() -> Self {
        Self { buffer: None, capacity: 0, memory: Memory::Shared }
    }
}

impl HostBuffer {
    /// One that the CPU may also read.
    pub(crate) fn cached() -> Self {
        Self { memory: Memory::Host, ..Self::default() }
    }

    /// Makes room for `size` bytes. Returns whether the buffer is a new one, with nothing in it.
    pub(crate) fn reserve(
        &mut self,
        gpu: &mut Gpu,
        label: &'static str,
        size: u64,
    ) -> DeviceResult<bool> {
        let is_new = self.buffer.is_none() || size > self.capacity;
        if is_new {
            self.reserve_exactly(
                gpu,
                label,
                (size + size / 4 + 1).next_multiple_of(BINDING_ALIGNMENT),
            )?;
        }
        Ok(is_new)
    }

    /// The same for at least one byte, with no room to grow.
    pub(crate) fn reserve_exactly(
        &mut self,
        gpu: &mut Gpu,
        label: &'static str,
        capacity: u64,
    ) -> DeviceResult<()> {
        if capacity <= self.capacity {
            return Ok(());
        }
        self.buffer = Some(gpu.buffer(label, capacity, self.memory)?);
        self.capacity = capacity;
        Ok(())
    }

    pub(crate) fn capacity(&self) -> u64 {
        self.capacity
    }

    pub(crate) fn handle(&self) -> BufferHandle {
        **self.buffer.as_ref().expect("a buffer is reserved before it is used")
    }

    /// The first `count` values. No running submission may use the buffer.
    pub(crate) fn map<'a, T: bytemuck::Pod>(&self, gpu: &'a mut Gpu, count: usize) -> &'a mut [T] {
        if count == 0 {
            return &mut [];
        }
        let size = (count * size_of::<T>()) as u64;
        bytemuck::cast_slice_mut(gpu.backend.mapped(TOKEN, self.handle(), 0..size))
    }
}

/// Mapped buffers that are found by their labels, and kept for as long as each round takes them.
#[derive(Debug, Default)]
pub(crate) struct HostBuffers {
    /// Those that this round has taken come first.
    buffers: Vec<(&'static str, HostBuffer)>,
    taken: usize,
}

impl HostBuffers {
    pub(crate) fn restart(&mut self) {
        self.taken = 0;
    }

    /// A buffer that this round has not had yet: if possible, one that had this label before.
    pub(crate) fn take(&mut self, label: &'static str) -> &mut HostBuffer {
        let found = (self.taken..self.buffers.len()).find(|&index| self.buffers[index].0 == label);
        let index = found.unwrap_or_else(|| {
            self.buffers.push((label, HostBuffer::default()));
            self.buffers.len() - 1
        });
        self.buffers.swap(self.taken, index);
        self.taken += 1;
        &mut self.buffers[self.taken - 1].1
    }

    pub(crate) fn drop_unused(&mut self) {
        self.buffers.truncate(self.taken);
    }
}
