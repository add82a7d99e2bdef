//! The frame graph as a user's pass sees it: its buffers and images.

use super::resident::{Memory, Step};
use super::scene::Scene;
use super::{FaultLog, Lasting, LastingImage, PassTexture, ProgramError, Resident, ShaderData};
use crate::backend::{self, DeviceResult, Format, ImageDesc, ImageUsage};
use crate::id::Identity;
use crate::render::device::{self, Uploader};
use crate::render::{Error, InputError, gpu_scene, graph};
use crate::user_shader::element_size;
use crate::{Camera, Extent, View};
use std::marker::PhantomData;

/// Of all that users' passes write.
pub(super) const FORMAT: Format = Format::Rgba16Float;

/// Takes down what a pass does in one frame.
///
/// Work runs in the order of the calls, and work whose result nothing uses is dropped. No call fails:
/// the first mistake is kept, and `begin_frame` returns it. Its buffers and images carry the
/// lifetime `'g`, so none outlives the frame.
pub struct Graph<'a, 'g> {
    pub(super) graph: &'a mut graph::Graph<'g>,
    pub(super) scene: Scene<'a, 'g>,
    pub(super) view: &'a View,
    pub(super) resident: &'a mut Resident,
    pub(super) faults: &'a mut FaultLog,
    pub(super) uploader: &'a mut Uploader,
    pub(super) loop_budget: u32,
    /// Zero outside a simulation's step.
    pub(super) step: Step,
}

/// An array of `T` in one frame.
#[derive(Debug)]
pub struct Buffer<'g, T> {
    pub(super) inner: graph::Buffer<'g>,
    len: usize,
    element: PhantomData<fn() -> T>,
}

/// An image in one frame.
#[derive(Debug)]
pub struct Image<'g> {
    pub(super) inner: graph::Image<'g>,
    pub(super) is_texture: bool,
}

impl<'g, T> Buffer<'g, T> {
    pub(super) fn new(inner: graph::Buffer<'g>, len: usize) -> Self {
        Self { inner, len, element: PhantomData }
    }

    /// Its number of elements, which `arrayLength` gives too, unless it is empty.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements. A shader then reads zeros, its writes are lost, and
    /// `arrayLength` gives 1.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl Image<'_> {
    /// Its size.
    pub fn extent(&self) -> Extent {
        self.inner.extent()
    }
}

impl<'g> Graph<'_, 'g> {
    /// The size of the frame.
    pub fn extent(&self) -> Extent {
        self.scene.color.extent()
    }

    /// The view's camera.
    pub fn camera(&self) -> Camera {
        self.view.camera
    }

    /// The view's time, in seconds.
    pub fn time(&self) -> f32 {
        self.view.time
    }

    /// A buffer of `len` zeroed elements, for this frame.
    pub fn buffer<T: ShaderData>(&mut self, len: u32) -> Buffer<'g, T> {
        let size = self.checked_size(len as usize, element_size::<T>()).unwrap_or(4);
        Buffer::new(self.zeroed_buffer(size), len as usize)
    }

    pub(super) fn zeroed_buffer(&mut self, size: u64) -> graph::Buffer<'g> {
        let mut buffer = self.graph.buffer("a pass's buffer", size);
        self.graph.trim(&mut buffer, size);
        self.graph.fill(&mut buffer, 0);
        buffer
    }

    /// A buffer that holds `values`, for this frame.
    pub fn upload<T: ShaderData>(&mut self, values: &[T]) -> Buffer<'g, T> {
        let size = self.checked_size(values.len(), element_size::<T>()).unwrap_or(4);
        let mut buffer =
            self.graph.upload("a pass's upload", size as usize, |bytes: &mut [u8]| {
                bytes.fill(0);
                values
                    .iter()
                    .zip(bytes.chunks_mut(T::SIZE))
                    .for_each(|(value, to)| value.write(to));
            });
        self.graph.trim(&mut buffer, size);
        Buffer::new(buffer, values.len())
    }

    /// Copies as many elements as both buffers have.
    pub fn copy<T: ShaderData>(&mut self, source: &Buffer<'g, T>, destination: &mut Buffer<'g, T>) {
        let size = (source.len.min(destination.len) as u64).saturating_mul(T::SIZE as u64);
        // Two handles to one lasting buffer hold the same already.
        if graph::Bindable::from(&source.inner) != (&destination.inner).into() {
            self.graph.copy_buffer(&source.inner, &mut destination.inner, size);
        }
    }

    /// Zeroes the buffer.
    pub fn clear<T>(&mut self, buffer: &mut Buffer<'g, T>) {
        self.graph.fill(&mut buffer.inner, 0);
    }

    /// A zeroed RGBA16F image, for this frame.
    pub fn image(&mut self, extent: Extent) -> Image<'g> {
        let extent = self.checked_extent(extent).unwrap_or(Extent::new(1, 1));
        let mut inner = self.graph.image("a pass's image", ImageDesc::new(extent, FORMAT));
        // This is dropped if a full-screen program replaces every pixel.
        self.graph.render("clear", [(&mut inner).into()]);
        Image { inner, is_texture: false }
    }

    /// The texture, which is uploaded if this is its first use.
    pub fn texture(&mut self, texture: &PassTexture) -> Image<'g> {
        let (resident, uploader) = (&mut *self.resident, &mut *self.uploader);
        let image = self.graph.create(|gpu, _| {
            let unusable = |cause| InputError::from(ProgramError::UnusableTexture(cause)).into();
            let PassTexture { identity, texture, srgb } = texture;
            let mut upload =
                || gpu_scene::upload_texture(gpu, uploader, (texture, *srgb), unusable);
            resident.memory(identity, || upload().map(Memory::Image)).map(Memory::image)
        });
        let inner = match image {
            Some(image) => self.graph.import(&image),
            None => self.graph.placeholder(FORMAT),
        };
        Image { inner, is_texture: true }
    }

    /// A lasting buffer or image, as earlier frames and passes have left it.
    pub fn lasting<L: Lasting<'g>>(&mut self, resource: &L) -> L::Handle {
        resource.import(self)
    }

    /// The same, after `step` has declared one step of a simulation on it, if one is due.
    ///
    /// Of the targets that show a simulation, the first to draw a new frame steps it, and the others
    /// see that step. A frame that is not submitted takes none. Programs that `step` runs get the
    /// view's time since the last step from `delta_time`.
    pub fn simulate<L: Lasting<'g>>(
        &mut self,
        state: &L,
        step: impl FnOnce(&mut Self, &mut L::Handle),
    ) -> L::Handle {
        let mut handle = state.import(self);
        if let Some(due) = self.resident.take_step(state.name().0, self.view.time) {
            let outer = std::mem::replace(&mut self.step, due);
            step(self, &mut handle);
            self.step = outer;
        }
        handle
    }

    pub(super) fn lasting_buffer(
        &mut self,
        identity: &Identity,
        len: usize,
        element: usize,
    ) -> graph::Buffer<'g> {
        const LABEL: &str = "a lasting buffer";
        let size = self.checked_size(len, element).unwrap_or(4);
        let handle = self.graph.create(|gpu, _| {
            let create = || gpu.buffer(LABEL, size, backend::Memory::Device).map(Memory::Buffer);
            self.resident.memory(identity, create).map(Memory::buffer)
        });
        let Some(handle) = handle else { return self.graph.buffer(LABEL, 4) };
        let mut buffer = self.graph.import_shared_buffer(LABEL, handle, size);
        if self.resident.take_zeroing(identity.tag) {
            self.graph.fill(&mut buffer, 0);
        }
        buffer
    }

    pub(super) fn lasting_image(&mut self, lasting: &LastingImage) -> graph::Image<'g> {
        let extent = self.checked_extent(lasting.extent).unwrap_or(Extent::new(1, 1));
        let usage = ImageUsage { storage: true, ..ImageUsage::DRAWN_TEXTURE };
        let desc = ImageDesc::new(extent, FORMAT).used_as("a lasting image", usage);
        let image = self.graph.create(|gpu, _| -> DeviceResult<_> {
            let create = || device::Image::new(gpu, desc).map(Memory::Image);
            self.resident.memory(&lasting.identity, create).map(Memory::image)
        });
        let Some(image) = image else { return self.graph.placeholder(FORMAT) };
        if !self.resident.take_zeroing(lasting.identity.tag) {
            return self.graph.import(&image);
        }
        let mut image = self.graph.import_to_overwrite(&image);
        self.graph.render("clear", [(&mut image).into()]);
        image
    }

    /// A device cannot bind nothing, so an empty buffer has one element of zeros.
    fn checked_size(&mut self, len: usize, element: usize) -> Option<u64> {
        let size = (len.max(1) as u64).saturating_mul(element as u64);
        let most = self.graph.device().max_storage_range;
        self.or_fail(InputError::check_limit("a buffer's size", size, most).map(|()| size))
    }

    fn checked_extent(&mut self, extent: Extent) -> Option<Extent> {
        let (side, most) = (extent.width.max(extent.height), self.graph.device().max_image_side);
        self.or_fail(if extent.is_empty() {
            Err(ProgramError::Empty("an image"))
        } else {
            Ok(())
        })?;
        self.or_fail(InputError::check_limit("an image's longer side", side.into(), most.into()))?;
        Some(extent)
    }

    pub(super) fn or_fail<T>(&mut self, result: Result<T, impl Into<InputError>>) -> Option<T> {
        self.graph.or_fail(result.map_err(|error| Error::InvalidInput(error.into())))
    }
}

impl std::fmt::Debug for Graph<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Graph").field("point", &self.scene.point).finish_non_exhaustive()
    }
}
