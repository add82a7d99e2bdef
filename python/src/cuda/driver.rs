//! A device's primary context, which PyTorch and JAX use too, with a stream of our own.

use crate::error::device_failed;
use crate::process;
use cudarc::driver::sys::{self, CUcontext, CUdevice, CUevent, CUresult, CUstream};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use std::ptr::null_mut;

/// From this version on, an event can stand for all the work of a context.
const CONTEXT_EVENTS: i32 = 12_050;

pub(super) fn check(result: CUresult) -> PyResult<()> {
    match result {
        CUresult::CUDA_SUCCESS => Ok(()),
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => Err(PyMemoryError::new_err("CUDA is out of memory")),
        other => Err(device_failed(format!("CUDA failed: {other:?}"))),
    }
}

/// A device's name and UUID.
type Described = (String, Vec<u8>);

/// Each device that CUDA shows, or `None` without its driver.
pub(super) fn devices() -> PyResult<Option<Vec<Described>>> {
    process::check()?;
    // SAFETY: the library is NVIDIA's driver, and each call is given room for what it writes.
    unsafe {
        if !sys::is_culib_present() {
            return Ok(None);
        }
        let mut count = 0;
        if check(sys::cuInit(0)).is_ok() {
            check(sys::cuDeviceGetCount(&mut count))?;
        }
        let describe = |ordinal| {
            let (mut device, mut name, mut uuid) = (0, [0_u8; 256], std::mem::zeroed());
            check(sys::cuDeviceGet(&mut device, ordinal))?;
            check(sys::cuDeviceGetName(name.as_mut_ptr().cast(), 255, device))?;
            check(sys::cuDeviceGetUuid_v2(&mut uuid, device))?;
            let name = std::ffi::CStr::from_bytes_until_nul(&name).unwrap_or_default();
            Ok((name.to_string_lossy().into_owned(), bytemuck::cast_slice(&uuid.bytes).to_vec()))
        };
        (0..count).map(describe).collect::<PyResult<_>>().map(Some)
    }
}

#[pyfunction]
pub(crate) fn cuda_devices(py: Python<'_>) -> PyResult<Option<Vec<Described>>> {
    py.detach(devices)
}

pub(crate) struct Cuda {
    pub(super) ordinal: i32,
    pub(super) stream: CUstream,
    device: CUdevice,
    context: CUcontext,
    has_context_events: bool,
}

// SAFETY: CUDA's driver may be called from any thread, and these handles never change.
unsafe impl Send for Cuda {}
// SAFETY: as above.
unsafe impl Sync for Cuda {}

impl Cuda {
    /// On the device that Vulkan knows by this UUID.
    pub(super) fn new(name: &str, uuid: [u8; 16]) -> PyResult<Self> {
        let ordinal = devices()?.unwrap_or_default().iter().position(|it| it.1 == uuid);
        let ordinal = ordinal.ok_or_else(|| {
            device_failed(format!("the renderer draws on {name}, which is none of CUDA's devices"))
        })? as i32;
        let (mut device, mut context, mut version) = (0, null_mut(), 0);
        // SAFETY: the driver is initialised, and has a device with this ordinal.
        unsafe {
            check(sys::cuDriverGetVersion(&mut version))?;
            check(sys::cuDeviceGet(&mut device, ordinal))?;
            check(sys::cuDevicePrimaryCtxRetain(&mut context, device))?;
        }
        let has_context_events = version >= CONTEXT_EVENTS;
        let mut cuda = Self { ordinal, stream: null_mut(), device, context, has_context_events };
        let (mut stream, flags) = (null_mut(), sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32);
        // SAFETY: the context is current.
        cuda.current(|| check(unsafe { sys::cuStreamCreate(&mut stream, flags) }))?;
        cuda.stream = stream;
        Ok(cuda)
    }

    /// Runs `work` in the context, and leaves the thread with the one that it had.
    pub(super) fn current<T>(&self, work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
        process::check()?;
        // SAFETY: the context is retained.
        check(unsafe { sys::cuCtxPushCurrent_v2(self.context) })?;
        let result = work();
        // SAFETY: it was just pushed.
        check(unsafe { sys::cuCtxPopCurrent_v2(&mut null_mut()) }).and(result)
    }

    /// Runs `work` with an event that lasts for the call. Waits that were queued on it outlive it.
    fn with_event(&self, work: impl FnOnce(CUevent) -> PyResult<()>) -> PyResult<()> {
        self.current(|| {
            let event = new_event()?;
            let result = work(event);
            // SAFETY: nothing else knows of the event.
            check(unsafe { sys::cuEventDestroy_v2(event) }).and(result)
        })
    }

    /// Has our stream wait for all that any stream has been given so far.
    pub(super) fn follow_others(&self) -> PyResult<()> {
        // SAFETY: the handles are live, and the driver has these calls.
        self.with_event(|event| unsafe {
            if !self.has_context_events {
                return check(sys::cuCtxSynchronize());
            }
            check(sys::cuCtxRecordEvent(self.context, event))?;
            check(sys::cuStreamWaitEvent(self.stream, event, 0))
        })
    }

    /// Has whatever any stream is given from now on wait for all that ours has.
    pub(super) fn precede_others(&self) -> PyResult<()> {
        // SAFETY: the handles are live, and the driver has these calls.
        self.with_event(|event| unsafe {
            if !self.has_context_events {
                return check(sys::cuStreamSynchronize(self.stream));
            }
            check(sys::cuEventRecord(event, self.stream))?;
            check(sys::cuCtxWaitEvent(self.context, event))
        })
    }
}

/// In the current context.
pub(super) fn new_event() -> PyResult<CUevent> {
    let (mut event, flags) = (null_mut(), sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32);
    // SAFETY: it only writes the handle.
    check(unsafe { sys::cuEventCreate(&mut event, flags) }).map(|()| event)
}

impl Drop for Cuda {
    fn drop(&mut self) {
        if process::is_forked() {
            return;
        }
        // SAFETY: both are ours. A stream finishes its work before it goes.
        unsafe {
            if !self.stream.is_null() {
                sys::cuStreamDestroy_v2(self.stream);
            }
            sys::cuDevicePrimaryCtxRelease_v2(self.device);
        }
    }
}
