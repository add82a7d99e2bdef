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
        if self.buffer.is_some() && size <= self.capacity {
            return Ok(false);
        }
        let capacity = (size + size / 4 + 1).next_multiple_of(BINDING_ALIGNMENT);
        let buffer = gpu.build(|new| new.buffer(label, capacity, self.memory))?;
        gpu.retire(self.buffer.replace(buffer));
        self.capacity = capacity;
        Ok(true)
    }

    pub(crate) fn capacity(&self) -> u64 {
        self.capacity
    }

    pub(crate) fn handle(&self) -> BufferHandle {
        **self.buffer.as_ref().expect("a buffer is reserved before it is used")
    }

    /// As much of the buffer as a storage binding can span.
    pub(crate) fn storage_binding(&self, gpu: &Gpu) -> Binding {
        Binding::Buffer(self.handle(), 0..self.capacity.min(gpu.info().max_storage_range))
    }

    /// The first `count` values. No running submission may use the buffer.
    pub(crate) fn map<'a, T: bytemuck::Pod>(&self, gpu: &'a mut Gpu, count: usize) -> &'a mut [T] {
        if count == 0 {
            return &mut [];
        }
        let size = (count * size_of::<T>()) as u64;
        bytemuck::cast_slice_mut(gpu.backend.mapped(TOKEN, self.handle(), 0..size))
    }

    pub(crate) fn release(&mut self, gpu: &mut Gpu) {
        gpu.retire(self.buffer.take());
        self.capacity = 0;
    }
}
