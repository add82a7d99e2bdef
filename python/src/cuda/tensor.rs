//! Tensors in and out, by DLPack.

use super::Slab;
use super::driver::{Cuda, check};
use crate::error::invalid;
use cudarc::driver::sys;
use dlpark::ffi::{DLDataType, DLDevice, DLManagedTensor, DLManagedTensorVersioned};
use dlpark::metadata::Dynamic;
use dlpark::python::consumer::stream;
use dlpark::python::*;
use dlpark::{DlpackElement, DlpackFlags, Managed, ManagedTensorBase};
use fire_core::{BatchLayout, Pose};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::sync::Arc;

// SAFETY: it names our own stream, on which all reads of an imported tensor are queued.
unsafe impl DlpackStream for Cuda {
    fn as_python_arg(&self, _: Python<'_>, _: DLDevice) -> PyResult<StreamArg> {
        Ok(stream::cuda(self.stream.cast()))
    }

    unsafe fn wait_for_producer(&self, _: DLDevice, _: *mut std::ffi::c_void) -> PyResult<bool> {
        self.follow_others().map(|()| true)
    }
}

/// The first column in a table, the first in a pose, and how many.
pub(crate) type Column = (usize, usize, usize);

/// A caller's tensor of floats, with a row for each body of each world.
pub(crate) struct Table {
    address: u64,
    pub(super) rows: usize,
    /// In floats.
    stride: usize,
    columns: Vec<Column>,
    _owner: ImportedDlpack,
}

impl Table {
    pub(crate) fn import(
        cuda: &Cuda,
        name: &str,
        tensor: &Bound<'_, PyAny>,
        shape: [i64; 3],
        columns: &[Column],
    ) -> PyResult<Self> {
        let request = ImportRequest::new(tensor.as_borrowed())?;
        let device = request.device()?;
        if device.device_id != cuda.ordinal {
            let (found, ours) = (device.device_id, cuda.ordinal);
            return Err(invalid(format!(
                "{name} is on cuda:{found}, and the renderer on cuda:{ours}"
            )));
        }
        let owner = request.import(Some(cuda), None)?;
        let found = owner.validate().map_err(invalid)?;
        if !found.dtype().is::<f32>() {
            return Err(PyTypeError::new_err(format!("{name} must be float32 on the device")));
        }
        if found.shape() != shape {
            return Err(invalid(format!(
                "{name} must have the shape {shape:?}, not {:?}",
                found.shape()
            )));
        }
        let strides = found.strides_or_compact().map_err(invalid)?;
        let [worlds, bodies, width] = shape;
        let stride = match (worlds, bodies) {
            (1, 1) => width,
            (_, 1) => strides[0],
            _ => strides[1],
        };
        if strides[2] != 1 || stride < width || (worlds > 1 && strides[0] != bodies * stride) {
            return Err(invalid(format!(
                "{name} must have evenly spaced rows; make it contiguous"
            )));
        }
        let address = found.data_ptr().addr() as u64 + found.byte_offset();
        let (rows, stride) = ((worlds * bodies) as usize, stride as usize);
        Ok(Self { address, rows, stride, columns: columns.to_vec(), _owner: owner })
    }

    /// In the current context.
    pub(super) fn copy_to_poses(&self, poses: &Slab) -> PyResult<()> {
        const DEVICE: sys::CUmemorytype = sys::CUmemorytype::CU_MEMORYTYPE_DEVICE;
        self.columns.iter().try_for_each(|&(from, to, width)| {
            let is_dense = 4 * width == size_of::<Pose>() && self.stride == width;
            let (bytes, rows) =
                if is_dense { (4 * width * self.rows, 1) } else { (4 * width, self.rows) };
            let copy = sys::CUDA_MEMCPY2D {
                srcXInBytes: 4 * from,
                srcY: 0,
                srcMemoryType: DEVICE,
                srcHost: null(),
                srcDevice: self.address,
                srcArray: null_mut(),
                srcPitch: bytes.max(4 * self.stride),
                dstXInBytes: 4 * to,
                dstY: 0,
                dstMemoryType: DEVICE,
                dstHost: null_mut(),
                dstDevice: poses.address,
                dstArray: null_mut(),
                dstPitch: bytes.max(size_of::<Pose>()),
                WidthInBytes: bytes,
                Height: rows,
            };
            // SAFETY: both have these rows, and CUDA refuses columns that reach past a pitch.
            check(unsafe { sys::cuMemcpy2DAsync_v2(&copy, poses.cuda.stream) })
        })
    }
}

/// Pictures in CUDA memory, for `torch.from_dlpack`, `jax.numpy.from_dlpack` and their like.
///
/// The memory is not drawn into again while this or any tensor made from it lives.
#[pyclass(frozen, module = "fire_render")]
pub(crate) struct CudaTensor {
    slab: Arc<Slab>,
    offset: u64,
    shape: Vec<i64>,
    dtype: DLDataType,
}

impl CudaTensor {
    /// Colour, depth, normals and ids.
    pub(crate) fn all_of(slab: &Arc<Slab>, layout: &BatchLayout) -> [Option<Self>; 4] {
        let BatchLayout { count, extent, .. } = *layout;
        let of = |range: Option<&Range<u64>>, dtype, channels: Option<i64>| {
            let shape = [count as i64, extent.height.into(), extent.width.into()];
            let shape = shape.into_iter().chain(channels).collect();
            Some(Self { slab: slab.clone(), offset: range?.start, shape, dtype })
        };
        [
            of(Some(&layout.rgba8), u8::DTYPE, Some(4)),
            of(layout.depth.as_ref(), f32::DTYPE, None),
            of(layout.normals.as_ref(), f32::DTYPE, Some(3)),
            of(layout.ids.as_ref(), i32::DTYPE, None),
        ]
    }

    fn export<M: ManagedTensorBase>(&self) -> PyResult<Managed<M>> {
        let strides = dlpark::tensor::compact_strides(&self.shape).map_err(invalid)?;
        let prepared =
            Dynamic::new(&self.shape[..], &strides[..]).prepare_as::<M>().map_err(invalid)?;
        let mut tensor = prepared.initialize(self.slab.clone());
        tensor.set_device(self.device()).set_dtype(self.dtype);
        tensor
            .set_data(std::ptr::without_provenance_mut((self.slab.address + self.offset) as usize));
        // SAFETY: the slab holds this shape from the offset on, and the tensor keeps the slab.
        Ok(unsafe { tensor.finish() })
    }
}

impl DlpackExporter for CudaTensor {
    fn device(&self) -> DLDevice {
        DLDevice::cuda(self.slab.cuda.ordinal)
    }

    fn flags(&self) -> DlpackFlags {
        DlpackFlags::empty()
    }

    fn prepare_export(&self, _: Python<'_>, request: &ExportRequest<'_>) -> PyResult<()> {
        // CUDA has the same numbers for its two default streams as DLPack.
        let stream = match request.cuda_stream()? {
            CudaStreamRequest::NoSync => return Ok(()),
            CudaStreamRequest::Omitted | CudaStreamRequest::LegacyDefault => 1,
            CudaStreamRequest::PerThreadDefault => 2,
            CudaStreamRequest::Pointer(stream) => stream,
        };
        let stream = std::ptr::with_exposed_provenance_mut(stream);
        // SAFETY: by DLPack's protocol the stream is a live one of this device, and the event is the slab's.
        self.slab
            .cuda
            .current(|| check(unsafe { sys::cuStreamWaitEvent(stream, self.slab.drawn, 0) }))
    }

    fn export_legacy(&self, _: Python<'_>) -> PyResult<Managed<DLManagedTensor>> {
        self.export()
    }

    fn export_versioned(&self, _: Python<'_>) -> PyResult<Managed<DLManagedTensorVersioned>> {
        self.export()
    }
}

#[pymethods]
impl CudaTensor {
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.shape)
    }

    #[pyo3(signature = (*, stream = None, max_version = None, dl_device = None, copy = None))]
    fn __dlpack__<'py>(
        &self,
        py: Python<'py>,
        stream: Option<&Bound<'py, PyAny>>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(u32, i32)>,
        copy: Option<bool>,
    ) -> PyResult<Py<PyAny>> {
        export_dlpack(self, py, ExportRequest::parse(stream, max_version, dl_device, copy)?)
    }

    fn __dlpack_device__(&self) -> (u32, i32) {
        let DLDevice { device_type, device_id } = self.device();
        (device_type.0, device_id)
    }

    fn __repr__(&self) -> String {
        format!("<CudaTensor {:?} on cuda:{}>", self.shape, self.slab.cuda.ordinal)
    }
}
