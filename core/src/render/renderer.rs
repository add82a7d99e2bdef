//! The public face of a renderer: a thin layer that knows the backend's type.

use super::config::DRAWS_PER_PARTICIPANT;
use super::device::Gpu;
use super::engine::Engine;
use super::extend::{LastingBuffer, ShaderData};
use super::surfaces::{FRAME_SLOTS, Offscreen, Surface, Window};
use super::*;
use crate::backend::{Backend, Extent, MemoryUsage, PresentMode, TOKEN};
use crate::id::RawId;
use crate::{DrawList, NodeId, Rect, RenderAssets, Texture};
use std::marker::PhantomData;

/// A window, an offscreen image or a place for batches, of one [`Renderer`].
pub struct TargetId<B>(pub(super) RawId, PhantomData<fn() -> B>);

/// Draws scenes into any number of windows and offscreen images, on one device.
///
/// Assets are uploaded once for all targets. Dropping the renderer waits for the device and frees
/// everything.
pub struct Renderer<B: Backend> {
    pub(super) engine: Engine,
    info: RendererInfo,
    /// Last, so that it collects all that the engine drops.
    pub(super) gpu: Gpu<B>,
}

impl<B: Backend> Renderer<B> {
    /// A renderer with the default configuration.
    pub fn new(backend: B) -> Result<Self, Error> {
        Self::with_config(backend, RendererConfig::default())
    }

    /// A renderer that works as `config` says.
    pub fn with_config(mut backend: B, config: RendererConfig) -> Result<Self, Error> {
        let info = RendererInfo {
            device: backend.info().clone(),
            threads: config.workers.threads(),
            frame_slots: FRAME_SLOTS,
            draws_per_participant: DRAWS_PER_PARTICIPANT,
        };
        log::info!("drawing on {} ({})", info.device.name, info.device.driver);
        let tuning = Tuning::for_device(config.tuned_for.unwrap_or(info.device.kind));
        let background =
            backend.background(TOKEN).map(|other| Box::new(Gpu::new(other, tuning)) as Box<Gpu>);
        let mut gpu = Gpu::new(backend, tuning);
        let uploads = config.uploads;
        let mut renderer = Self { engine: Engine::new(&mut gpu, background, config)?, info, gpu };
        renderer.set_uploads(uploads)?;
        Ok(renderer)
    }

    /// The device, and the renderer's fixed numbers.
    pub fn info(&self) -> &RendererInfo {
        &self.info
    }

    /// How much device memory the renderer holds, and may hold.
    pub fn memory_usage(&self) -> MemoryUsage {
        self.gpu.backend.memory_usage()
    }

    /// Chooses how later frames turn objects into draw calls.
    pub fn set_draw_mode(&mut self, mode: DrawMode) {
        self.engine.config.draw_mode = mode;
    }

    /// Chooses who records later frames.
    pub fn set_recording(&mut self, recording: Recording) -> Result<(), Error> {
        self.engine.config.recording = recording.validated()?;
        Ok(())
    }

    /// Chooses when later preparations upload new assets.
    ///
    /// The first choice of [`Uploads::Stream`] sets up the background's queue and staging memory,
    /// which takes some milliseconds and can fail. Make it before the frames that must not stall.
    pub fn set_uploads(&mut self, uploads: Uploads) -> Result<(), Error> {
        if uploads != Uploads::Wait {
            self.call(|engine, _| engine.assets.get_ready_to_stream())?;
        }
        self.engine.config.uploads = uploads;
        Ok(())
    }

    /// Adds an image to draw into and read back. It needs no display.
    pub fn create_offscreen_target(&mut self, extent: Extent) -> Result<TargetId<B>, Error> {
        self.call(|engine, gpu| {
            let mut offscreen = Offscreen::default();
            offscreen.resize(gpu, extent)?;
            Ok(TargetId::new(engine.add_target(Surface::Offscreen(offscreen))))
        })
    }

    /// Adds a window of `extent` physical pixels, and keeps it alive. A mode that the window lacks
    /// gives way to the nearest that it has.
    pub fn create_window_target(
        &mut self,
        window: impl Into<B::Window>,
        extent: Extent,
        present_mode: PresentMode,
    ) -> Result<TargetId<B>, Error> {
        self.call(|_, _| Ok(()))?;
        let surface = self.gpu.backend.create_surface(TOKEN, window.into());
        self.call(|engine, _| {
            let window = Window::new(surface?, extent, present_mode);
            Ok(TargetId::new(engine.add_target(Surface::Window(window))))
        })
    }

    /// A texture that shows an offscreen target, for a material or an [`OverlayTexture`]. Its
    /// pixels never leave the device.
    ///
    /// A frame sees the last that was submitted to the target before it began, so a target may show
    /// itself. Until there is one, and on any other renderer, the texture is transparent black.
    /// Once the target is destroyed, it stays as it was last drawn with.
    ///
    /// In an overlay it follows the target's size. In a material it keeps the size that the target
    /// has now, and later frames are scaled to that. It holds colours, so a slot for data, such as
    /// roughness, reads their linear values too.
    pub fn target_texture(&self, target: TargetId<B>) -> Result<Texture, Error> {
        let target_state = self.engine.targets.get(target.0).ok_or(InputError::UnknownTarget)?;
        let image = target_state.offscreen().ok_or(InputError::NotOffscreen)?.image();
        let size = image.map_or(Extent::new(1, 1), |image| image.desc().extent);
        let mut texture = Texture::clear(size.width, size.height);
        texture.target = Some(target.0);
        Ok(texture)
    }

    /// Frees a target. For a window this waits for its last frames, then lets the window go.
    pub fn destroy_target(&mut self, target: TargetId<B>) -> Result<(), Error> {
        self.engine.resident.forget_target(target.0);
        let target = self.engine.targets.remove(target.0).ok_or(InputError::UnknownTarget)?;
        // The rest of it goes at the end of this statement, and is then collected.
        { target }.surface.close(&mut self.gpu);
        self.engine.atlases.forget_dropped();
        self.engine.readbacks.trim(true);
        self.gpu.collect();
        Ok(())
    }

    /// Tells the target its size, which may be zero. Passing the same size again costs nothing. A
    /// window's swapchain is replaced by its next frame; assets stay as they are.
    pub fn resize(&mut self, target: TargetId<B>, extent: Extent) -> Result<(), Error> {
        self.call(|engine, gpu| {
            let target = engine.target(target.0)?;
            match &mut target.surface {
                Surface::Offscreen(offscreen) => offscreen.resize(gpu, extent)?,
                Surface::Window(window) => window.resize(extent),
                Surface::Batch(batch) => batch.resize(extent)?,
            }
            if extent.is_empty() {
                target.forget_images();
                engine.atlases.forget_dropped();
            }
            Ok(())
        })
    }

    /// Chooses when a window's later frames reach the screen.
    pub fn set_present_mode(
        &mut self,
        target: TargetId<B>,
        mode: PresentMode,
    ) -> Result<(), Error> {
        self.window(target).map(|window| window.set_present_mode(mode))
    }

    /// Has a window's next frame replace its swapchain, although nothing seems to have changed.
    pub fn recreate_presentation(&mut self, target: TargetId<B>) -> Result<(), Error> {
        self.window(target).map(Window::outdate)
    }

    /// A window's swapchain, or `None` for an offscreen target and before a window's first frame.
    pub fn presentation(&self, target: TargetId<B>) -> Result<Option<PresentationInfo>, Error> {
        match &self.engine.targets.get(target.0).ok_or(InputError::UnknownTarget)?.surface {
            Surface::Window(window) => Ok(window.info()),
            _ => Ok(None),
        }
    }

    /// Checks what changed in the draw list's dependencies, and uploads what is missing. It returns
    /// at once when nothing changed, and after a failure everything is as it was.
    pub fn prepare(&mut self, draws: &DrawList<'_>) -> Result<Preparation, Error> {
        self.call(|engine, gpu| engine.prepare(gpu, draws))
    }

    /// The nodes of a prepared draw list that are not drawn in full, because their streamed assets
    /// have not arrived.
    pub fn waiting_nodes(&self, draws: &DrawList<'_>) -> Result<Vec<NodeId>, Error> {
        Ok(self.engine.waiting_nodes(draws)?)
    }

    /// Lets go of the vertices and texels of each asset that this renderer has uploaded, and returns
    /// how many assets that was. Their memory is freed once no clone, such as a `Model`, shares it.
    ///
    /// This renderer draws them as before. Another cannot, nor can this one read a texture in a new
    /// way, as colour instead of data for example, until the asset is replaced.
    pub fn release_cpu_copies(&self, assets: &mut RenderAssets) -> usize {
        self.engine.assets.release_cpu_copies(assets)
    }

    /// Starts a frame of a prepared draw list: waits for the target's slot, culls, writes the slot's
    /// data and compiles the [`RecordingInput`]. Whatever is wrong with the caller's data fails
    /// here, before an image is acquired.
    pub fn begin_frame<'frame>(
        &'frame mut self,
        target: TargetId<B>,
        draws: &'frame DrawList<'_>,
        view: &View,
    ) -> Result<Frame<'frame, B, Begun>, Error> {
        let (parts, skip) = self.engine.begin(&mut self.gpu, target.0, draws, view)?;
        Ok(Frame::new(parts, skip))
    }

    /// Prepares, begins, acquires, records, submits and presents.
    pub fn draw_frame(
        &mut self,
        target: TargetId<B>,
        draws: &DrawList<'_>,
        view: &View,
    ) -> Result<FrameOutcome, Error> {
        self.prepare(draws)?;
        self.begin_frame(target, draws, view)?.take_all_steps()
    }

    /// Waits until the target has a frame slot free. Calling this before reading input shortens the
    /// time from that input to the screen. A frame whose scene has changed may still wait for other
    /// targets' frames of that scene.
    pub fn wait_for_slot(&mut self, target: TargetId<B>) -> Result<(), Error> {
        self.call(|engine, gpu| {
            let target = engine.target(target.0)?;
            Ok(gpu.wait(target.slots[target.next_slot].submitted)?)
        })
    }

    /// Waits for everything submitted, and frees whatever was waiting for that.
    pub fn wait_idle(&mut self) -> Result<(), Error> {
        self.call(|engine, gpu| {
            engine.forget_dropped();
            engine.readbacks.trim(true);
            gpu.wait_for_all()?;
            engine.collect_reports(gpu)
        })
    }

    /// Waits for an offscreen target's latest submitted frame, and returns it with the
    /// [`Outputs`] that its view asked for. It is the short form of [`Self::request_pixels`] and
    /// [`Self::wait_pixels`].
    pub fn read_pixels(&mut self, target: TargetId<B>) -> Result<Picture, Error> {
        let picture = self.request_pixels(target).and_then(|ticket| {
            let picture = self.wait_pixels(&ticket)?;
            self.call(|engine, gpu| Ok(engine.target(target.0)?.collect_reports(gpu)?))?;
            Ok(picture)
        });
        self.engine.readbacks.trim(false);
        self.gpu.collect();
        picture
    }

    /// Starts copying an offscreen target's latest submitted frame to the host, with the [`Outputs`]
    /// that its view asked for. It does not wait, and drawing can go on.
    pub fn request_pixels(&mut self, target: TargetId<B>) -> Result<Readback, Error> {
        self.call(|engine, gpu| engine.request_readback(gpu, target.0, None))
    }

    /// The same for a part of the frame.
    pub fn request_rect(&mut self, target: TargetId<B>, rect: Rect) -> Result<Readback, Error> {
        self.call(|engine, gpu| engine.request_readback(gpu, target.0, Some(rect)))
    }

    /// Whether the ticket's pixels have arrived, so that taking them will not wait.
    pub fn poll_pixels(&mut self, ticket: &Readback) -> Result<bool, Error> {
        self.call(|engine, gpu| Ok(gpu.has_finished(engine.readbacks.get(ticket)?.submitted)?))
    }

    /// Waits for the ticket's pixels, and for nothing that was submitted after them.
    pub fn wait_pixels(&mut self, ticket: &Readback) -> Result<Picture, Error> {
        let mut picture = Picture::default();
        self.wait_pixels_into(ticket, &mut picture).map(|()| picture)
    }

    /// The same into a picture whose memory is used again.
    pub fn wait_pixels_into(
        &mut self,
        ticket: &Readback,
        picture: &mut Picture,
    ) -> Result<(), Error> {
        self.call(|engine, gpu| {
            Ok(engine.readbacks.get(ticket)?.read(gpu, ticket.area().extent, picture)?)
        })
    }

    /// The same for the colours alone, into a buffer of exactly four bytes for each pixel.
    pub fn wait_rgba8_into(&mut self, ticket: &Readback, buffer: &mut [u8]) -> Result<(), Error> {
        self.call(|engine, gpu| {
            let pixels = engine.readbacks.get(ticket)?.rgba8(gpu)?;
            if pixels.len() != buffer.len() {
                return Err(InputError::WrongBufferSize {
                    needed: pixels.len(),
                    found: buffer.len(),
                }
                .into());
            }
            buffer.copy_from_slice(pixels);
            Ok(())
        })
    }

    /// Waits for everything submitted, and returns what a lasting buffer holds then.
    pub fn read_buffer<T: ShaderData>(
        &mut self,
        buffer: &LastingBuffer<T>,
    ) -> Result<Vec<T>, Error> {
        self.call(|engine, gpu| {
            engine.resident.read(gpu, (&mut engine.graphs, &mut engine.uploader), buffer)
        })
    }

    /// Runs what `declare` asks for, waits for it, and returns the `size` bytes of the buffer that
    /// `declare` is given.
    #[cfg(feature = "unstable-graph")]
    #[doc(hidden)]
    pub fn run_graph(
        &mut self,
        size: usize,
        declare: impl for<'g> FnOnce(&mut graph::Graph<'g>, &mut graph::Buffer<'g>),
    ) -> Result<Vec<u8>, Error> {
        self.call(|engine, gpu| {
            let (mut result, mut script, mut uploads) =
                (device::HostBuffer::cached(), Default::default(), Default::default());
            result.reserve_exactly(gpu, "result", size as u64)?;
            engine.graphs.compile(gpu, &mut script, &mut uploads, |graph| {
                let mut result = graph.import_buffer("result", &result);
                declare(graph, &mut result);
            })?;
            let mut upload = engine.uploader.begin();
            script.record(upload.recorder(gpu)?)?;
            upload.finish(gpu)?;
            gpu.wait_for_all()?;
            Ok(result.map(gpu, size).to_vec())
        })
    }

    /// Counts and times of the target's latest frame.
    pub fn report(&self, target: TargetId<B>) -> Result<&FrameReport, Error> {
        Ok(&self.engine.targets.get(target.0).ok_or(InputError::UnknownTarget)?.report)
    }

    fn window(&mut self, target: TargetId<B>) -> Result<&mut Window, Error> {
        match &mut self.engine.target(target.0)?.surface {
            Surface::Window(window) => Ok(window),
            _ => Err(InputError::NotWindow.into()),
        }
    }

    pub(super) fn call<T>(
        &mut self,
        call: impl FnOnce(&mut Engine, &mut Gpu) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let gpu: &mut Gpu = &mut self.gpu;
        gpu.guarded(|gpu| call(&mut self.engine, gpu))
    }
}

impl<B: Backend> Frame<'_, B, Begun> {
    pub(super) fn take_all_steps(self) -> Result<FrameOutcome, Error> {
        match self.acquire()? {
            Acquisition::Ready(frame) => frame.record()?.submit()?.present(),
            Acquisition::Skipped(outcome) => Ok(outcome),
        }
    }
}

impl<B: Backend> Drop for Renderer<B> {
    fn drop(&mut self) {
        self.engine.targets.drain().for_each(|target| target.surface.close(&mut self.gpu));
    }
}

impl<B: Backend> std::fmt::Debug for Renderer<B> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").field("info", &self.info).finish_non_exhaustive()
    }
}

impl<B> TargetId<B> {
    pub(super) fn new(id: RawId) -> Self {
        Self(id, PhantomData)
    }
}

// Deriving these would ask the same of the backend.
impl<B> Clone for TargetId<B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B> Copy for TargetId<B> {}

impl<B> PartialEq for TargetId<B> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<B> Eq for TargetId<B> {}

impl<B> std::hash::Hash for TargetId<B> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<B> std::fmt::Debug for TargetId<B> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "TargetId({}v{})", self.0.index, self.0.generation)
    }
}

static_assertions::assert_impl_all!(Engine: Send);
static_assertions::assert_impl_all!(Error: Send, Sync);
static_assertions::assert_impl_all!(RecordingInput<'static>: Send, Sync);
static_assertions::assert_not_impl_any!(RecordingInput<'static>: Clone, Default);
