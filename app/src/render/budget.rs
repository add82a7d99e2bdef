//! Bounds the memory of the frames that wait to be written.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

const BYTES: u64 = 512 << 20;

#[derive(Default)]
pub struct Budget {
    taken: Mutex<u64>,
    freed: Condvar,
}

/// Its bytes return when it is dropped.
pub struct Share(Arc<Budget>, u64);

impl Budget {
    /// Waits for room. A frame that is larger than the whole budget waits to be the only one.
    pub fn take(self: &Arc<Self>, bytes: u64) -> Share {
        let taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = self.freed.wait_while(taken, |taken| *taken > 0 && *taken + bytes > BYTES);
        *taken.unwrap_or_else(PoisonError::into_inner) += bytes;
        Share(self.clone(), bytes)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        *self.0.taken.lock().unwrap_or_else(PoisonError::into_inner) -= self.1;
        self.0.freed.notify_all();
    }
}
