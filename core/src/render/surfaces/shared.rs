//! Device memory and semaphores that another API, such as CUDA, can import.

use crate::backend::*;
use crate::render::device::{Gpu, Owned};
use crate::render::{Error, InputError};
use std::fs::File;
use std::sync::{Arc, Weak};

/// Device memory that [`Renderer::create_shared_buffer`](crate::Renderer::create_shared_buffer) made.
/// The renderer lets go of it once every clone is dropped and its frames have finished.
#[derive(Clone, Debug)]
pub struct SharedBuffer(Arc<()>);

/// The two timeline semaphores of a target's exchanges, as opaque file descriptors. Both start at 0.
#[derive(Debug)]
#[non_exhaustive]
pub struct SharedSemaphores {
    /// You bring it to a frame's step once the poses are written and the pictures may be overwritten.
    pub ready: File,
    /// The frame brings it to its step when it has finished.
    pub done: File,
}

/// A buffer on the device, with its size.
pub(crate) type SizedBuffer = (BufferHandle, u64);

#[derive(Default)]
pub(crate) struct SharedBuffers(Vec<(Weak<()>, Owned<BufferHandle>, u64)>);

pub(super) fn check_sharing(device: &DeviceInfo) -> DeviceResult<()> {
    let refusal = || DeviceError::Unsupported("sharing memory with other APIs".into());
    device.shares_memory.then_some(()).ok_or_else(refusal)
}

impl SharedBuffers {
    pub(crate) fn create(
        &mut self,
        gpu: &mut Gpu,
        size: u64,
    ) -> Result<(SharedBuffer, Exported), Error> {
        check_sharing(gpu.info())?;
        InputError::check_limit("a shared buffer's size", size, gpu.info().max_storage_range)?;
        self.forget_dropped();
        let (size, lease) = (size.max(1).next_multiple_of(4), Arc::new(()));
        let desc = BufferDesc { label: "shared", size, memory: Memory::Device };
        let (buffer, exported) = gpu.backend.create_shared_buffer(TOKEN, &desc)?;
        self.0.push((Arc::downgrade(&lease), gpu.own(buffer), size));
        Ok((SharedBuffer(lease), exported))
    }

    /// It must hold `needed` bytes.
    pub(crate) fn get(
        &self,
        buffer: &SharedBuffer,
        needed: u64,
    ) -> Result<SizedBuffer, InputError> {
        match self.0.iter().find(|(lease, ..)| lease.as_ptr() == Arc::as_ptr(&buffer.0)) {
            Some((_, handle, size)) if needed <= *size => Ok((**handle, *size)),
            Some(_) => Err(InputError::InvalidBatch("a shared buffer is too small")),
            None => Err(InputError::InvalidBatch("a shared buffer belongs to another renderer")),
        }
    }

    pub(crate) fn forget_dropped(&mut self) {
        self.0.retain(|(lease, ..)| lease.strong_count() > 0);
    }
}
