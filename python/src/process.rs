//! Keeps a forked child away from what it inherited: it has the locks and handles of threads and drivers,
//! but not the threads.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use std::sync::{Mutex, MutexGuard, OnceLock, TryLockError};

static FIRST_USER: OnceLock<u32> = OnceLock::new();

/// Call it before anything that may start or need a thread or a driver.
pub(crate) fn check() -> PyResult<()> {
    if *FIRST_USER.get_or_init(std::process::id) == std::process::id() {
        return Ok(());
    }
    Err(PyRuntimeError::new_err(
        "fire_render was used before this process was forked, and cannot be used in the child; \
         start workers with the 'spawn' method, or use fire_render only after the fork",
    ))
}

/// A value that Python's threads share, and that a forked child neither uses nor destroys.
pub(crate) struct Guarded<T>(Option<Mutex<T>>);

impl<T> Guarded<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Some(Mutex::new(value)))
    }

    /// It waits without the GIL, so other threads run on, and whoever holds it may wait for the GIL.
    pub(crate) fn lock(&self) -> PyResult<MutexGuard<'_, T>> {
        check()?;
        let locked = self.0.as_ref().and_then(|value| match value.try_lock() {
            Err(TryLockError::WouldBlock) => {
                Python::try_attach(|py| value.lock_py_attached(py)).and_then(Result::ok)
            }
            other => other.ok(),
        });
        locked.ok_or_else(|| PyRuntimeError::new_err("an earlier call on this object panicked"))
    }
}

pub(crate) fn is_forked() -> bool {
    FIRST_USER.get().is_some_and(|&first| first != std::process::id())
}

impl<T> Drop for Guarded<T> {
    fn drop(&mut self) {
        if is_forked() {
            std::mem::forget(self.0.take());
        }
    }
}
