//! Poses from CUDA and pictures for it, with no copy through the host. The driver is loaded at run time.

mod driver;
mod link;
mod tensor;

pub(crate) use driver::cuda_devices;
pub(crate) use link::{Link, Slab};
pub(crate) use tensor::{Column, CudaTensor, Table};
