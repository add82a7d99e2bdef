//! The backend, with what the core keeps beside it: objects that retire themselves, uploads, and the
//! serial of each submission.

mod bind_groups;
mod commands;
mod host_buffer;
mod image;
mod mirror;
mod owned;
mod timeline;
mod upload;

pub(super) use bind_groups::Bindings;
pub(super) use commands::*;
pub(super) use host_buffer::{HostBuffer, HostBuffers};
pub(super) use image::{Image, WeakImage};
pub(super) use mirror::Mirror;
pub(super) use owned::{DropQueue, Owned};
pub(super) use timeline::Serial;
pub(super) use upload::{Upload, Uploader};

use super::{Error, Tuning};
use crate::backend::*;
use bind_groups::BindGroupCache;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::time::Duration;
use timeline::Timeline;

/// A backend without its type, for the calls that are too rare to be worth compiling for each.
pub(crate) trait DynBackend: Backend {
    fn create_dyn_commands(
        &mut self,
        level: CommandLevel,
    ) -> DeviceResult<(CommandsHandle, Box<dyn DynRecorder>)>;
}

impl<B: Backend> DynBackend for B {
    fn create_dyn_commands(
        &mut self,
        level: CommandLevel,
    ) -> DeviceResult<(CommandsHandle, Box<dyn DynRecorder>)> {
        let (handle, recorder) = self.create_commands(TOKEN, level)?;
        Ok((handle, Box::new(recorder)))
    }
}

/// One handle to the device. It must be dropped after all that it made.
///
/// The backend comes last so that `&mut Gpu<B>` coerces to `&mut Gpu`, and all but the public layer
/// and the loop over packets is compiled once, whatever the backend.
pub(crate) struct Gpu<B: Backend + ?Sized = dyn DynBackend> {
    pub(super) tuning: Tuning,
    timeline: Timeline,
    dropped: DropQueue,
    samplers: FxHashMap<SamplerDesc, Owned<SamplerHandle>>,
    bind_groups: BindGroupCache,
    lost: bool,
    pub(super) backend: B,
}

impl<B: Backend> Gpu<B> {
    pub(super) fn new(backend: B, tuning: Tuning) -> Self {
        let (timeline, dropped, samplers, bind_groups) = Default::default();
        Self { tuning, timeline, dropped, samplers, bind_groups, lost: false, backend }
    }
}

impl<B: Backend + ?Sized> Gpu<B> {
    /// Retires what was dropped, and destroys what no submission uses any more.
    ///
    /// Commands that use a dropped object must have been submitted by now, or never be.
    pub(super) fn collect(&mut self) {
        let mut dropped = self.dropped.lock();
        self.bind_groups.evict(&dropped, |group| self.timeline.retire(group));
        dropped.drain(..).for_each(|resource| self.timeline.retire(resource));
        drop(dropped);
        while let Some(resource) = self.timeline.pop_unused() {
            self.backend.destroy(TOKEN, resource);
        }
    }

    /// Waits for all work as best it can, for a caller that must go on to destroy things.
    pub(super) fn settle(&mut self) {
        // Waiting can itself run out of memory, which may pass.
        const TRIES: usize = 3;
        for _ in 0..TRIES {
            match self.backend.wait_idle(TOKEN) {
                Ok(()) => return,
                Err(DeviceError::DeviceLost) => return self.lost = true,
                Err(error) => log::error!("cannot wait for the device: {error}"),
            }
        }
    }
}

impl<B: Backend + ?Sized> Drop for Gpu<B> {
    fn drop(&mut self) {
        if self.timeline.submitted() != Serial::default() {
            self.settle();
        }
        self.bind_groups.evict_empty(|group| self.dropped.lock().push(group));
        self.samplers.clear();
        self.timeline.shut_down();
        self.collect();
    }
}

impl Gpu {
    pub(super) fn info(&self) -> &DeviceInfo {
        self.backend.info()
    }

    pub(super) fn drop_queue(&self) -> &DropQueue {
        &self.dropped
    }

    /// Runs `call` unless the device is lost, remembers if it finds that it is, and collects.
    pub(super) fn guarded<T>(
        &mut self,
        call: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.lost {
            return Err(DeviceError::DeviceLost.into());
        }
        let result = call(self);
        self.lost |= matches!(result, Err(Error::Device(DeviceError::DeviceLost)));
        self.collect();
        // So that the next try has all the room there is. If this fails, so will that.
        let is_full = matches!(result, Err(Error::Device(DeviceError::OutOfMemory)));
        if is_full && self.timeline.awaited().is_some() {
            _ = self.wait_for_all();
        }
        result
    }

    /// Collects, and asks the device what it has finished with, without waiting.
    pub(super) fn reclaim(&mut self) -> DeviceResult<()> {
        self.collect();
        while let Some(serial) = self.timeline.awaited()
            && self.has_finished(serial)?
        {
            self.collect();
        }
        Ok(())
    }

    /// Destroys a value's objects at once. The caller has waited for all that uses them, and no
    /// bind group holds any.
    pub(super) fn destroy_now<T>(&mut self, value: T) {
        self.collect();
        drop(value);
        let dropped = std::mem::take(&mut *self.dropped.lock());
        dropped.into_iter().for_each(|resource| self.backend.destroy(TOKEN, resource));
    }

    /// Takes charge of a new object.
    pub(super) fn own<H: Copy + Into<Resource>>(&self, handle: H) -> Owned<H> {
        Owned::new(handle, &self.dropped)
    }

    /// Creates an object that has no method here.
    pub(super) fn create<H: Copy + Into<Resource>>(
        &mut self,
        create: impl FnOnce(&mut dyn Backend) -> DeviceResult<H>,
    ) -> DeviceResult<Owned<H>> {
        create(&mut self.backend).map(|handle| self.own(handle))
    }

    pub(super) fn buffer(
        &mut self,
        label: &'static str,
        size: u64,
        memory: Memory,
    ) -> DeviceResult<Owned<BufferHandle>> {
        self.create(|backend| backend.create_buffer(TOKEN, &BufferDesc { label, size, memory }))
    }

    /// A group that must be dropped before what it binds.
    pub(super) fn bind_group(
        &mut self,
        label: &'static str,
        layout: BindLayout,
        bindings: &[Binding],
    ) -> DeviceResult<Owned<BindGroupHandle>> {
        let desc = BindGroupDesc { label, layout, bindings };
        self.create(|backend| backend.create_bind_group(TOKEN, &desc))
    }

    /// The group with these contents, which lasts until one of them is dropped.
    pub(super) fn cached_bind_group(
        &mut self,
        label: &'static str,
        layout: BindLayout,
        bindings: Bindings,
    ) -> DeviceResult<BindGroupHandle> {
        self.leased_bind_group(label, (layout, bindings), None)
    }

    /// The same for a large one, which also goes some time after `lease` has.
    pub(super) fn leased_bind_group(
        &mut self,
        label: &'static str,
        contents: (BindLayout, Bindings),
        lease: Option<&Arc<()>>,
    ) -> DeviceResult<BindGroupHandle> {
        let retire = |group| self.dropped.lock().push(group);
        self.bind_groups.get(&mut self.backend, label, contents, lease, retire)
    }

    pub(super) fn commands(&mut self, level: CommandLevel) -> DeviceResult<Commands> {
        let (handle, recorder) = self.backend.create_dyn_commands(level)?;
        Ok(Commands { recorder, handle: self.own(handle) })
    }

    /// The sampler for `desc`, created on first use and shared: devices allow only a few thousand.
    pub(super) fn sampler(&mut self, desc: SamplerDesc) -> DeviceResult<SamplerHandle> {
        if !self.samplers.contains_key(&desc) {
            let sampler = self.create(|backend| backend.create_sampler(TOKEN, &desc))?;
            self.samplers.insert(desc, sampler);
        }
        Ok(*self.samplers[&desc])
    }

    /// One that [`Self::sampler`] has made.
    pub(super) fn known_sampler(&self, desc: SamplerDesc) -> SamplerHandle {
        *self.samplers[&desc]
    }

    pub(super) fn submit(
        &mut self,
        commands: Option<CommandsHandle>,
        wait: Option<SemaphoreHandle>,
        signal: Option<SemaphoreHandle>,
    ) -> DeviceResult<Serial> {
        self.timeline.submit(&mut self.backend, commands, [wait, signal], None)
    }

    /// The same for work that takes turns with another API.
    pub(super) fn submit_in_turn(
        &mut self,
        commands: CommandsHandle,
        handshake: Handshake,
    ) -> DeviceResult<Serial> {
        self.timeline.submit(&mut self.backend, Some(commands), [None; 2], Some(handshake))
    }

    /// Waits for all that was submitted up to `serial`, and collects.
    pub(super) fn wait(&mut self, serial: Serial) -> DeviceResult<()> {
        if !self.timeline.wait(&mut self.backend, serial, Duration::MAX)? {
            return Err(DeviceError::Driver("an endless wait timed out".into()));
        }
        self.collect();
        Ok(())
    }

    pub(super) fn has_finished(&mut self, serial: Serial) -> DeviceResult<bool> {
        self.timeline.wait(&mut self.backend, serial, Duration::ZERO)
    }

    pub(super) fn last_submitted(&self) -> Serial {
        self.timeline.submitted()
    }

    pub(super) fn wait_for_all(&mut self) -> DeviceResult<()> {
        self.wait(self.last_submitted())
    }
}
