//! The memory and semaphores that one target shares with CUDA.
//!
//! Our stream takes turns with Vulkan's queue: it copies the poses, signals `ready`, and waits for `done`.

use super::Table;
use super::driver::{Cuda, check, new_event};
use crate::error::drawing_failed;
use cudarc::driver::sys::{self, CUdeviceptr, CUevent, CUexternalMemory, CUexternalSemaphore};
use fire_backend_vulkan::{Renderer, Vulkan};
use fire_core::{Exchange, Pose, SharedBuffer, TargetId};
use pyo3::prelude::*;
use std::fs::File;
use std::mem::zeroed;
use std::ptr::null_mut;
use std::sync::Arc;

/// So many slabs that nobody holds are kept for later frames.
const SPARE_SLABS: usize = 2;

/// CUDA takes the descriptor over if `import` succeeds.
#[cfg(unix)]
fn hand_over(file: File, import: impl FnOnce(i32) -> sys::CUresult) -> PyResult<()> {
    check(import(std::os::fd::AsRawFd::as_raw_fd(&file))).map(|()| std::mem::forget(file))
}

#[cfg(not(unix))]
fn hand_over(_: File, _: impl FnOnce(i32) -> sys::CUresult) -> PyResult<()> {
    unreachable!("only Unix has file descriptors to share")
}

/// A shared buffer, as CUDA sees it. It stays valid after its renderer has gone.
pub(crate) struct Slab {
    buffer: SharedBuffer,
    size: u64,
    memory: CUexternalMemory,
    pub(super) address: CUdeviceptr,
    /// Follows the frame that last drew into it.
    pub(super) drawn: CUevent,
    pub(super) cuda: Arc<Cuda>,
}

// SAFETY: CUDA's driver may be called from any thread, and these handles never change.
unsafe impl Send for Slab {}
// SAFETY: as above.
unsafe impl Sync for Slab {}

impl Slab {
    fn new(cuda: &Arc<Cuda>, renderer: &mut Renderer, size: u64) -> PyResult<Self> {
        let (buffer, exported) = renderer.create_shared_buffer(size).map_err(drawing_failed)?;
        let (memory, address, drawn) = (null_mut(), 0, null_mut());
        let mut slab = Self { buffer, size, memory, address, drawn, cuda: cuda.clone() };
        // SAFETY: the description is that of Vulkan's dedicated allocation, on this very device.
        cuda.current(|| unsafe {
            let mut desc = sys::CUDA_EXTERNAL_MEMORY_HANDLE_DESC {
                type_: sys::CUexternalMemoryHandleType::CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
                handle: zeroed(),
                size: exported.size,
                flags: sys::CUDA_EXTERNAL_MEMORY_DEDICATED,
                reserved: [0; 16],
            };
            hand_over(exported.memory, |descriptor| {
                desc.handle.fd = descriptor;
                sys::cuImportExternalMemory(&mut slab.memory, &desc)
            })?;
            let all = sys::CUDA_EXTERNAL_MEMORY_BUFFER_DESC { size: exported.size, ..zeroed() };
            check(sys::cuExternalMemoryGetMappedBuffer(&mut slab.address, slab.memory, &all))?;
            new_event().map(|event| slab.drawn = event)
        })?;
        Ok(slab)
    }
}

impl Drop for Slab {
    fn drop(&mut self) {
        // SAFETY: no tensor refers to it, and all work that was given one is waited for first. CUDA
        // refuses the null handles of a slab that was never finished.
        _ = self.cuda.current(|| unsafe {
            sys::cuCtxSynchronize();
            sys::cuEventDestroy_v2(self.drawn);
            sys::cuMemFree_v2(self.address);
            check(sys::cuDestroyExternalMemory(self.memory))
        });
    }
}

pub(crate) struct Link {
    cuda: Arc<Cuda>,
    /// Ready and done.
    semaphores: [CUexternalSemaphore; 2],
    step: u64,
    poses: Option<Slab>,
    pictures: Vec<Arc<Slab>>,
}

// SAFETY: CUDA's driver may be called from any thread.
unsafe impl Send for Link {}

impl Link {
    pub(crate) fn new(renderer: &mut Renderer, target: TargetId<Vulkan>) -> PyResult<Self> {
        let device = &renderer.info().device;
        let cuda = Arc::new(Cuda::new(&device.name, device.uuid)?);
        let shared = renderer.share_semaphores(target).map_err(drawing_failed)?;
        let mut link =
            Self { cuda, semaphores: [null_mut(); 2], step: 0, poses: None, pictures: Vec::new() };
        for (semaphore, file) in link.semaphores.iter_mut().zip([shared.ready, shared.done]) {
            use sys::CUexternalSemaphoreHandleType::CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD as TIMELINE;
            // SAFETY: the descriptor is that of a timeline semaphore of this very device.
            let import = |descriptor| unsafe {
                let (type_, handle, flags, reserved) = (TIMELINE, zeroed(), 0, [0; 16]);
                let mut desc =
                    sys::CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC { type_, handle, flags, reserved };
                desc.handle.fd = descriptor;
                sys::cuImportExternalSemaphore(semaphore, &desc)
            };
            link.cuda.current(|| hand_over(file, import))?;
        }
        Ok(link)
    }

    pub(crate) fn cuda(&self) -> Arc<Cuda> {
        self.cuda.clone()
    }

    /// Once this returns, the tables' owners may change or free them, on any stream.
    pub(crate) fn copy_poses(&mut self, renderer: &mut Renderer, tables: &[Table]) -> PyResult<()> {
        let size = tables.first().map_or(0, |it| it.rows * size_of::<Pose>()) as u64;
        let poses = match self.poses.take() {
            Some(poses) => poses,
            None => Slab::new(&self.cuda, renderer, size)?,
        };
        let poses = self.poses.insert(poses);
        let copied = self.cuda.current(|| tables.iter().try_for_each(|it| it.copy_to_poses(poses)));
        self.cuda.precede_others().and(copied)
    }

    /// Memory for pictures that no tensor refers to, and that our stream finds no longer in use.
    pub(crate) fn free_slab(&mut self, renderer: &mut Renderer, size: u64) -> PyResult<Arc<Slab>> {
        let is_free = |slab: &Arc<Slab>| Arc::strong_count(slab) == 1;
        let fits = |slab: &Arc<Slab>| is_free(slab) && (size..=4 * size).contains(&slab.size);
        let found = self.pictures.iter().find(|slab| fits(slab)).cloned();
        let mut spare = 0;
        self.pictures.retain(|slab| {
            spare += usize::from(is_free(slab));
            !is_free(slab) || spare <= SPARE_SLABS
        });
        if let Some(slab) = found {
            // A consumer may have read it on any stream, and not only on the one that it named.
            return self.cuda.follow_others().map(|()| slab);
        }
        let slab = Arc::new(Slab::new(&self.cuda, renderer, size)?);
        self.pictures.insert(0, slab.clone());
        Ok(slab)
    }

    /// Has `submit` give Vulkan a frame that comes after all that our stream has, and before all it will get.
    pub(crate) fn take_turn(
        &mut self,
        with_poses: bool,
        pictures: Option<&Slab>,
        submit: impl FnOnce(Exchange) -> PyResult<()>,
    ) -> PyResult<()> {
        self.step += 1;
        let mut exchange = Exchange::new(self.step);
        exchange.poses = self.poses.as_ref().filter(|_| with_poses).map(|it| it.buffer.clone());
        exchange.pictures = pictures.map(|it| it.buffer.clone());
        let ([ready, done], stream) = (&self.semaphores, self.cuda.stream);
        // SAFETY: the semaphore and the stream are live, and the value rises.
        self.cuda.current(|| unsafe {
            let mut signal: sys::CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS = zeroed();
            signal.params.fence.value = self.step;
            check(sys::cuSignalExternalSemaphoresAsync(ready, &signal, 1, stream))
        })?;
        submit(exchange)?;
        // SAFETY: the handles are live, and a frame that gives this value has been submitted.
        self.cuda.current(|| unsafe {
            let mut wait: sys::CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS = zeroed();
            wait.params.fence.value = self.step;
            check(sys::cuWaitExternalSemaphoresAsync(done, &wait, 1, stream))?;
            pictures.map_or(Ok(()), |slab| check(sys::cuEventRecord(slab.drawn, stream)))
        })
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // SAFETY: only our stream uses the semaphores, and it is waited for first.
        _ = self.cuda.current(|| unsafe {
            sys::cuStreamSynchronize(self.cuda.stream);
            self.semaphores.iter().try_for_each(|&it| check(sys::cuDestroyExternalSemaphore(it)))
        });
    }
}
