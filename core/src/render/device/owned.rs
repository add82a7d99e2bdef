//! Device objects that retire themselves.

use crate::backend::Resource;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Where dropped objects wait for their [`Gpu`](super::Gpu) to collect them.
#[derive(Clone, Debug, Default)]
pub(crate) struct DropQueue(Arc<Mutex<Vec<Resource>>>);

impl DropQueue {
    pub(super) fn lock(&self) -> MutexGuard<'_, Vec<Resource>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A device object. Once it is dropped, it is destroyed when all that was submitted before the next
/// collection has finished. Objects are destroyed in the order in which they were dropped.
#[derive(Debug)]
pub(crate) struct Owned<H: Copy + Into<Resource>> {
    handle: H,
    queue: DropQueue,
}

impl<H: Copy + Into<Resource>> Owned<H> {
    pub(super) fn new(handle: H, queue: &DropQueue) -> Self {
        Self { handle, queue: queue.clone() }
    }

    /// Leaves its destruction to another handle to the device. This one has finished with it.
    pub(crate) fn hand_over(&mut self, queue: &DropQueue) {
        self.queue = queue.clone();
    }
}

impl<H: Copy + Into<Resource>> std::ops::Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H: Copy + Into<Resource>> Drop for Owned<H> {
    fn drop(&mut self) {
        self.queue.lock().push(self.handle.into());
    }
}
