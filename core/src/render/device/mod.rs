//! The backend, with what the core keeps beside it: who owns each object, and when it may go.

mod host_buffer;
mod image;
mod timeline;
mod upload;

pub(super) use host_buffer::HostBuffer;
pub(super) use image::Image;
pub(super) use timeline::Serial;
pub(super) use upload::{Upload, Uploader};

use super::Error;
use crate::backend::*;
use rustc_hash::FxHashMap;
use timeline::Timeline;

/// A value made of device objects, which goes back through [`Gpu::retire`].
#[derive(Debug)]
#[must_use = "dropping it leaks its device objects"]
pub(super) struct Owned<T> {
    value: T,
    /// In order of creation.
    resources: Vec<Resource>,
}

impl<T> Owned<T> {
    /// Takes the device objects away, for an owner that is being dropped.
    pub(super) fn disown(&mut self) -> Owned<()> {
        Owned { value: (), resources: std::mem::take(&mut self.resources) }
    }
}

impl<T> std::ops::Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> std::ops::DerefMut for Owned<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

/// A command buffer and the means to record it.
pub(super) struct Commands {
    pub(super) handle: CommandsHandle,
    pub(super) recorder: Box<dyn Recorder>,
}

/// The backend comes last so that `&mut Gpu<B>` coerces to `&mut Gpu`, and all but the thin
/// public layer is compiled once, whatever the backend.
pub(super) struct Gpu<B: ?Sized = dyn Backend> {
    timeline: Timeline,
    pipelines: FxHashMap<PipelineDesc, PipelineHandle>,
    samplers: FxHashMap<SamplerDesc, SamplerHandle>,
    lost: bool,
    bindable_retirements: u64,
    pub(super) backend: B,
}

/// Creates objects for one [`Owned`] value.
pub(super) struct Builder<'a> {
    pub(super) gpu: &'a mut Gpu,
    resources: Vec<Resource>,
}

impl<B> Gpu<B> {
    pub(super) fn new(backend: B) -> Self {
        Self {
            timeline: Timeline::default(),
            pipelines: FxHashMap::default(),
            samplers: FxHashMap::default(),
            lost: false,
            bindable_retirements: 0,
            backend,
        }
    }
}

impl Gpu {
    pub(super) fn info(&self) -> &DeviceInfo {
        self.backend.info()
    }

    /// Runs `call` unless the device is lost, and remembers if it finds that it is.
    pub(super) fn guarded<T>(
        &mut self,
        call: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.lost {
            return Err(DeviceError::DeviceLost.into());
        }
        let result = call(self);
        self.lost |= matches!(result, Err(Error::Device(DeviceError::DeviceLost)));
        result
    }

    /// Builds a value whole or not at all: after an error or a panic, what it has so far is retired.
    pub(super) fn build<T, E>(
        &mut self,
        build: impl FnOnce(&mut Builder<'_>) -> Result<T, E>,
    ) -> Result<Owned<T>, E> {
        let mut builder = Builder { gpu: self, resources: Vec::new() };
        let value = build(&mut builder)?;
        Ok(Owned { value, resources: std::mem::take(&mut builder.resources) })
    }

    /// Destroys values once everything submitted so far has finished.
    pub(super) fn retire<T>(&mut self, values: impl IntoIterator<Item = Owned<T>>) {
        for owned in values {
            let bindable = |it: &Resource| matches!(it, Resource::Buffer(_) | Resource::View(_));
            self.bindable_retirements += u64::from(owned.resources.iter().any(bindable));
            self.timeline.retire(&mut self.backend, owned.resources.into_iter().rev());
        }
    }

    /// Changes whenever a buffer or view is retired, after which its handle may come back.
    pub(super) fn bindable_retirements(&self) -> u64 {
        self.bindable_retirements
    }

    /// Destroys a value at once. The caller has waited for all that uses it.
    pub(super) fn destroy<T>(&mut self, owned: Owned<T>) {
        for resource in owned.resources.into_iter().rev() {
            self.backend.destroy(TOKEN, resource);
        }
    }

    /// The pipeline for `desc`, created on first use and kept.
    pub(super) fn pipeline(&mut self, desc: &PipelineDesc) -> DeviceResult<PipelineHandle> {
        if let Some(&pipeline) = self.pipelines.get(desc) {
            return Ok(pipeline);
        }
        log::debug!("creating a pipeline for {} and {:?}", desc.vertex, desc.fragment);
        let pipeline = self.backend.create_pipeline(TOKEN, desc)?;
        self.pipelines.insert(desc.clone(), pipeline);
        Ok(pipeline)
    }

    /// The sampler for `desc`, created on first use and shared: devices allow only a few thousand.
    pub(super) fn sampler(&mut self, desc: SamplerDesc) -> DeviceResult<SamplerHandle> {
        if let Some(&sampler) = self.samplers.get(&desc) {
            return Ok(sampler);
        }
        let sampler = self.backend.create_sampler(TOKEN, &desc)?;
        self.samplers.insert(desc, sampler);
        Ok(sampler)
    }

    pub(super) fn submit(
        &mut self,
        commands: Option<CommandsHandle>,
        wait: Option<SemaphoreHandle>,
        signal: Option<SemaphoreHandle>,
    ) -> DeviceResult<Serial> {
        self.timeline.submit(&mut self.backend, commands, wait, signal)
    }

    /// Waits for a submission, and destroys what was retired before the next.
    pub(super) fn wait(&mut self, serial: Serial) -> DeviceResult<()> {
        self.timeline.wait(&mut self.backend, serial)
    }

    pub(super) fn last_submitted(&self) -> Serial {
        self.timeline.submitted()
    }

    pub(super) fn wait_for_all(&mut self) -> DeviceResult<()> {
        self.wait(self.last_submitted())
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

    /// Destroys what is left, after [`Self::settle`].
    pub(super) fn shut_down(&mut self) {
        self.timeline.shut_down(&mut self.backend);
        let pipelines = self.pipelines.drain().map(|(_, pipeline)| Resource::from(pipeline));
        let samplers = self.samplers.drain().map(|(_, sampler)| Resource::from(sampler));
        pipelines.chain(samplers).for_each(|resource| self.backend.destroy(TOKEN, resource));
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        self.gpu.retire([Owned { value: (), resources: std::mem::take(&mut self.resources) }]);
    }
}

impl Builder<'_> {
    fn keep<H: Copy + Into<Resource>>(&mut self, handle: H) -> H {
        self.resources.push(handle.into());
        handle
    }

    /// Makes what `owned` holds part of the value being built.
    pub(super) fn absorb<T>(&mut self, owned: Owned<T>) -> T {
        self.resources.extend(owned.resources);
        owned.value
    }

    /// Creates an object that has no method here.
    pub(super) fn create<H: Copy + Into<Resource>>(
        &mut self,
        create: impl FnOnce(&mut dyn Backend) -> DeviceResult<H>,
    ) -> DeviceResult<H> {
        let handle = create(&mut self.gpu.backend)?;
        Ok(self.keep(handle))
    }

    pub(super) fn buffer(
        &mut self,
        label: &'static str,
        size: u64,
        memory: Memory,
    ) -> DeviceResult<BufferHandle> {
        self.create(|backend| backend.create_buffer(TOKEN, &BufferDesc { label, size, memory }))
    }

    pub(super) fn view(&mut self, range: ImageRange, kind: ViewKind) -> DeviceResult<ViewHandle> {
        self.create(|backend| backend.create_view(TOKEN, &ViewDesc { range, kind }))
    }

    pub(super) fn bind_group(
        &mut self,
        label: &'static str,
        layout: BindLayout,
        bindings: &[Binding],
    ) -> DeviceResult<BindGroupHandle> {
        let desc = BindGroupDesc { label, layout, bindings };
        self.create(|backend| backend.create_bind_group(TOKEN, &desc))
    }

    pub(super) fn commands(&mut self, level: CommandLevel) -> DeviceResult<Commands> {
        let (handle, recorder) = self.gpu.backend.create_commands(TOKEN, level)?;
        Ok(Commands { handle: self.keep(handle), recorder })
    }

    pub(super) fn swapchain(&mut self, desc: &SwapchainDesc) -> DeviceResult<Swapchain> {
        let swapchain = self.gpu.backend.create_swapchain(TOKEN, desc)?;
        self.keep(swapchain.handle);
        Ok(swapchain)
    }
}
