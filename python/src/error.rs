//! From fire's errors to Python's exceptions.

use fire_core::{Error, InputError};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, create_exception};
use std::fmt::Display;

create_exception!(
    fire_render,
    DeviceError,
    PyRuntimeError,
    "There is no usable device, or it failed."
);
create_exception!(fire_render, LoadError, PyValueError, "A file is not what it should be.");
create_exception!(fire_render, NotInBatchesError, PyValueError, "Only single views can draw this.");

pub(crate) fn invalid(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub(crate) fn device_failed(error: impl Display) -> PyErr {
    DeviceError::new_err(error.to_string())
}

pub(crate) fn drawing_failed(error: impl Into<Error>) -> PyErr {
    use fire_core::DeviceError::{AllocationTooLarge, OutOfMemory};
    match error.into() {
        error @ (Error::Device(OutOfMemory | AllocationTooLarge { .. })
        | Error::InvalidInput(InputError::TooLarge { .. })) => {
            PyMemoryError::new_err(format!("{error}; draw fewer or smaller pictures at a time"))
        }
        Error::InvalidInput(error @ InputError::NotInBatches(_)) => {
            NotInBatchesError::new_err(error.to_string())
        }
        Error::InvalidInput(error) => invalid(error),
        error => device_failed(error),
    }
}
