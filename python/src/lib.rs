//! The native part of the Python package `fire-render`. The package checks its arguments and names them,
//! so what is here only carries them to the renderer. `fire_render/_native.pyi` has the types.

mod batch;
mod content;
mod cuda;
mod device;
mod error;
mod pixels;
mod process;
mod view;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::batch::Batch;
    #[pymodule_export]
    use crate::content::{Content, Geometry, Node};
    #[pymodule_export]
    use crate::cuda::{CudaTensor, cuda_devices};
    #[pymodule_export]
    use crate::device::{Device, encode_png, vulkan_devices};
    #[pymodule_export]
    use crate::error::{DeviceError, LoadError, NotInBatchesError};
    #[pymodule_export]
    use crate::view::{Lens, Style};
}
