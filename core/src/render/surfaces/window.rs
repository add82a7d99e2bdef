//! A window: its surface, and a swapchain that is replaced as a whole.

mod chain;
mod choice;

use crate::backend::*;
use crate::render::device::{Gpu, Image, Serial};
use crate::render::{FrameOutcome, PresentationInfo};
use chain::Chain;

/// What must be done before the next frame, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Repair {
    Nothing,
    NewSwapchain,
    NewSurface,
}

pub(crate) struct Window {
    surface: SurfaceHandle,
    extent: Extent,
    present_mode: PresentMode,
    /// Absent at first, and after a replacement that failed: that retires the old one regardless.
    chain: Option<Chain>,
    generation: u64,
    repair: Repair,
}

impl Window {
    pub(crate) fn new(surface: SurfaceHandle, extent: Extent, present_mode: PresentMode) -> Self {
        Self {
            surface,
            extent,
            present_mode,
            chain: None,
            generation: 0,
            repair: Repair::NewSwapchain,
        }
    }

    pub(crate) fn resize(&mut self, extent: Extent) {
        if std::mem::replace(&mut self.extent, extent) != extent {
            self.outdate();
        }
    }

    pub(crate) fn set_present_mode(&mut self, mode: PresentMode) {
        if std::mem::replace(&mut self.present_mode, mode) != mode {
            self.outdate();
        }
    }

    pub(crate) fn outdate(&mut self) {
        self.repair = self.repair.max(Repair::NewSwapchain);
    }

    pub(crate) fn info(&self) -> Option<PresentationInfo> {
        let (&SwapchainDesc { extent, present_mode, .. }, images) =
            self.chain.as_ref()?.description();
        Some(PresentationInfo { extent, present_mode, images, generation: self.generation })
    }

    pub(crate) fn refresh(
        &mut self,
        gpu: &mut Gpu,
    ) -> DeviceResult<Result<ImageDesc, FrameOutcome>> {
        if self.extent.is_empty() {
            return Ok(Err(FrameOutcome::ZeroSize));
        }
        // A loss is an outcome, but one that cannot be repaired is an error.
        let restoring = self.repair == Repair::NewSurface;
        match self.replace(gpu) {
            Ok(()) => {}
            Err(error) if restoring => {
                if error == DeviceError::SurfaceLost {
                    self.repair = Repair::NewSurface;
                }
                return Err(error);
            }
            Err(error) => return self.surface_outcome(error).map(Err),
        }
        let chain = self.chain.as_ref().filter(|_| self.repair == Repair::Nothing);
        Ok(chain.map(Chain::image_desc).ok_or(FrameOutcome::ZeroSize))
    }

    /// Carries out the repair, unless the surface has no size.
    fn replace(&mut self, gpu: &mut Gpu) -> DeviceResult<()> {
        if self.repair == Repair::Nothing {
            return Ok(());
        }
        if let Some(chain) = &mut self.chain {
            chain.drain(gpu)?;
        }
        if self.repair == Repair::NewSurface {
            gpu.destroy_now(self.chain.take());
            gpu.backend.restore_surface(TOKEN, self.surface)?;
            self.repair = Repair::NewSwapchain;
        }
        let support = gpu.backend.surface_support(TOKEN, self.surface)?;
        let Some(desc) = choice::swapchain(&support, self.surface, self.extent, self.present_mode)?
        else {
            return Ok(());
        };
        // With nothing running, whatever a failure leaves behind is destroyed at once, and so
        // cannot keep the surface from taking the next swapchain.
        gpu.wait_for_all()?;
        let old = self.chain.take();
        let new =
            Chain::new(gpu, SwapchainDesc { replaces: old.as_ref().map(Chain::handle), ..desc });
        gpu.destroy_now(old);
        self.chain = Some(new?);
        self.generation += 1;
        self.repair = Repair::Nothing;
        log::debug!("presenting {:?} as {:?}, {:?}", desc.extent, desc.format, desc.present_mode);
        Ok(())
    }

    pub(super) fn acquire(
        &mut self,
        gpu: &mut Gpu,
        slot: usize,
    ) -> DeviceResult<Result<(), FrameOutcome>> {
        match self.chain().acquire(gpu, slot) {
            Ok(Err(FrameOutcome::OutOfDate)) => {
                self.outdate();
                Ok(Err(FrameOutcome::OutOfDate))
            }
            Ok(acquired) => Ok(acquired),
            Err(error) => self.surface_outcome(error).map(Err),
        }
    }

    pub(super) fn acquired(&self) -> Option<&Image> {
        self.chain.as_ref()?.acquired()
    }

    pub(super) fn submit(
        &mut self,
        gpu: &mut Gpu,
        commands: CommandsHandle,
    ) -> DeviceResult<Serial> {
        self.chain().submit(gpu, commands)
    }

    pub(super) fn present(&mut self, gpu: &mut Gpu) -> DeviceResult<FrameOutcome> {
        let outcome = self.chain().present(gpu).or_else(|error| self.surface_outcome(error))?;
        if outcome != FrameOutcome::Presented {
            self.outdate();
        }
        Ok(outcome)
    }

    pub(super) fn close(self, gpu: &mut Gpu) {
        if let Some(mut chain) = self.chain {
            // A second try gets past a shortage of memory that has ended.
            if let Err(error) = chain.drain(gpu).or_else(|_| chain.drain(gpu)) {
                log::warn!("cannot wait for a window's last frames: {error}");
                gpu.settle();
            }
            gpu.destroy_now(chain);
        }
        gpu.backend.destroy(TOKEN, self.surface.into());
    }

    fn chain(&mut self) -> &mut Chain {
        self.chain.as_mut().expect("a frame goes on only if there was a swapchain when it began")
    }

    fn surface_outcome(&mut self, error: DeviceError) -> DeviceResult<FrameOutcome> {
        if error != DeviceError::SurfaceLost {
            return Err(error);
        }
        self.repair = Repair::NewSurface;
        Ok(FrameOutcome::SurfaceLost)
    }
}
