//! The frame graph: passes declare what they read and write, and all else is derived.
//!
//! | Step | In | Done |
//! |---|---|---|
//! | Passes declare images, buffers and work | this file, `render`, `program`, `dispatch`, `transfer` | each frame |
//! | Unread passes are dropped; barriers, loads and stores are derived | `plan`, `barriers` | once for each shape |
//! | Transients get memory | `pool` | once for each shape |
//! | Views and bind groups are looked up | `link` | each frame |
//! | The result, a `script`, is recorded | `record` | each frame |
//!
//! Declaring cannot fail: the graph keeps the first error, and compiling returns it.

mod barriers;
mod dispatch;
mod graphviz;
mod handles;
mod link;
mod plan;
mod pool;
mod program;
mod record;
mod render;
mod script;
mod shape;
mod transfer;

pub(crate) use dispatch::{Launch, SceneState, UserMaterial};
pub use handles::{Attachment, Buffer, Image};
pub(crate) use program::Bindable;
pub use program::{Binder, Compute, Condition, Draw, Fullscreen, Program};
pub(crate) use render::{Instances, MeshState};
pub use render::{Raster, RenderPass};
pub(crate) use script::{
    Cached, ListIndex, PacketList, PacketLists, PacketPass, PacketSource, Script,
};

use super::device::{self, Gpu, HostBuffer, HostBuffers};
use super::shader::Pipelines;
use super::{Error, InputError, Tuning};
use crate::backend::{BufferHandle, DeviceInfo, ImageDesc, ImageState, ImageUsage};
use crate::backend::{Extent, Format};
use pool::Pool;
use script::{LinkedBuffer, LinkedImage, Step};
use shape::{BufferShape, ImageShape, Origin};
use std::marker::PhantomData;

/// What all graphs of a renderer share.
#[derive(Default)]
pub(crate) struct Shared {
    pipelines: Pipelines,
    pool: Pool,
}

/// A graph that is being declared. Its handles carry its lifetime, so none outlives it.
pub struct Graph<'g> {
    gpu: &'g mut Gpu,
    shared: &'g mut Shared,
    script: &'g mut Script,
    uploads: &'g mut HostBuffers,
    /// By image. The script keeps only their handles, so that it keeps no memory in use.
    images: &'g mut Vec<Option<device::Image>>,
    error: Option<Error>,
}

impl Shared {
    /// Compiles what `declare` asks for into `script`. No running submission may use `uploads`.
    pub(crate) fn compile<T>(
        &mut self,
        gpu: &mut Gpu,
        script: &mut Script,
        uploads: &mut HostBuffers,
        declare: impl for<'g> FnOnce(&mut Graph<'g>) -> T,
    ) -> Result<T, Error> {
        script.clear();
        uploads.restart();
        let mut images = std::mem::take(&mut script.spare_images);
        let mut graph =
            Graph { gpu, shared: self, script, uploads, images: &mut images, error: None };
        let value = declare(&mut graph);
        let compiled = graph.error.take().map_or_else(|| graph.link(), Err);
        uploads.drop_unused();
        images.clear();
        script.spare_images = images;
        compiled.map(|()| value).inspect_err(|_| script.clear())
    }
}

impl<'g> Graph<'g> {
    /// The device's abilities and limits.
    pub fn device(&self) -> &DeviceInfo {
        self.gpu.info()
    }

    /// The renderer's choices for this kind of device.
    pub(crate) fn tuning(&self) -> Tuning {
        self.gpu.tuning
    }

    /// An image that lasts for this graph. It holds zeros wherever a render pass finds it unwritten.
    pub fn image(&mut self, label: &'static str, desc: ImageDesc) -> Image<'g> {
        let DeviceInfo { max_image_side, max_image_layers, .. } = *self.device();
        let side = desc.extent.width.max(desc.extent.height);
        self.check_limit("an image's longer side", side.into(), max_image_side.into());
        self.check_limit(
            "an image's number of layers",
            desc.layers.into(),
            max_image_layers.into(),
        );
        self.add_image(desc.used_as(label, ImageUsage::NONE), Origin::Transient, None)
    }

    /// Declares passes that this frame does not need but a later one may, and which end in the image
    /// that `declare` returns. They do not run, but their pipelines and memory are made ready.
    pub fn stand_by(&mut self, declare: impl FnOnce(&mut Self) -> Image<'g>) {
        let result = declare(self);
        self.script.shape.images[result.index].origin = Origin::StandBy;
    }

    /// Declares passes that are recorded only if `runs`. The graph has the same shape either way, so
    /// they keep their pipelines, memory and barriers, and any mix of them shares one plan.
    pub(crate) fn run_if(&mut self, runs: bool, declare: impl FnOnce(&mut Self)) {
        let (first, skipped) = (self.script.steps.len(), self.script.skipped.len());
        declare(self);
        let script = &mut *self.script;
        script.skipped.reserve(script.steps.len() - script.skipped.len());
        if !runs {
            script.skipped.truncate(skipped);
            script.skipped.extend(first..script.steps.len());
        }
    }

    /// Fills a binding that the shader declares, and in this frame will not read.
    pub fn placeholder(&mut self, format: Format) -> Image<'g> {
        let desc =
            ImageDesc::new(Extent::new(1, 1), format).used_as("placeholder", ImageUsage::NONE);
        self.add_image(desc, Origin::Placeholder, None)
    }

    /// Has a render pass find `value` instead of zeros wherever the image is unwritten.
    pub fn set_clear_value(&mut self, image: &mut Image<'g>, value: [f32; 4]) {
        self.script.images[image.index].clear = value;
    }

    /// An image that outlives the graph, and rests in the state `Sampled` with its contents.
    pub(crate) fn import(&mut self, image: &device::Image) -> Image<'g> {
        let is_same = |other: &Option<device::Image>| {
            other.as_ref().is_some_and(|it| it.handle() == image.handle())
        };
        if let Some(index) = self.images.iter().position(is_same) {
            return Image { index, desc: *image.desc(), level: None, graph: PhantomData };
        }
        let origin = Origin::Imported { before: ImageState::Sampled, after: ImageState::Sampled };
        self.add_image(*image.desc(), origin, Some(image.clone()))
    }

    /// The same, for an image whose present contents do not matter.
    pub(crate) fn import_to_overwrite(&mut self, image: &device::Image) -> Image<'g> {
        let origin = Origin::Imported { before: ImageState::Discarded, after: ImageState::Sampled };
        self.add_image(*image.desc(), origin, Some(image.clone()))
    }

    /// An image that outlives the graph. Passes write it as they would a transient, all before any
    /// reads it. A layer whose passes [`Self::run_if`] skips keeps what an earlier frame left there.
    pub(crate) fn import_cached(&mut self, image: &device::Image, state: Cached) -> Image<'g> {
        let image = self.add_image(*image.desc(), Origin::Cached, Some(image.clone()));
        self.script.images[image.index].cached = Some(state);
        image
    }

    /// An image that outlives the graph in `kept`, where it is made anew unless one like it is there.
    pub(crate) fn export(
        &mut self,
        kept: &mut Option<device::Image>,
        label: &'static str,
        desc: ImageDesc,
    ) -> Image<'g> {
        let desc = desc.used_as(label, ImageUsage::DRAWN_TEXTURE);
        if kept.as_ref().is_none_or(|image| *image.desc() != desc) {
            let made = device::Image::new(self.gpu, desc);
            *kept = self.or_fail(made);
        }
        match kept {
            Some(image) => self.import_to_overwrite(image),
            None => self.image(label, desc),
        }
    }

    /// The swapchain image that will have been acquired when the script is recorded.
    pub(crate) fn import_acquired(&mut self, desc: ImageDesc) -> Image<'g> {
        let origin = Origin::Imported { before: ImageState::Acquired, after: ImageState::Present };
        self.add_image(desc, origin, None)
    }

    fn add_image(
        &mut self,
        desc: ImageDesc,
        origin: Origin,
        image: Option<device::Image>,
    ) -> Image<'g> {
        self.script.shape.images.push(ImageShape { desc, origin });
        self.script.images.push(LinkedImage::default());
        self.images.push(image);
        Image { index: self.images.len() - 1, desc, level: None, graph: PhantomData }
    }

    /// A buffer of at least `size` bytes that lasts for this graph. A pass must write before any reads.
    pub fn buffer(&mut self, label: &'static str, size: u64) -> Buffer<'g> {
        self.check_limit(label, size, self.device().max_storage_range);
        // Few sizes make few shapes, and let graphs share.
        let step = (size.next_power_of_two() / 4).max(256);
        let size = size.max(1).next_multiple_of(step);
        self.add_buffer(
            BufferShape { label, transient_size: Some(size), is_log: false },
            LinkedBuffer::unknown(size),
        )
    }

    /// A buffer of `count` values that the host writes now. `fill` may only write to them.
    pub fn upload<T: bytemuck::Pod>(
        &mut self,
        label: &'static str,
        count: usize,
        fill: impl FnOnce(&mut [T]),
    ) -> Buffer<'g> {
        let size = (count * size_of::<T>()) as u64;
        self.check_limit(label, size, self.device().max_storage_range);
        let buffer = self.uploads.take(label);
        let mut linked = LinkedBuffer::unknown(size);
        if self.error.is_none() {
            match buffer.reserve(self.gpu, label, size) {
                Ok(_) => {
                    fill(buffer.map(self.gpu, count));
                    linked = LinkedBuffer { handle: buffer.handle(), size: buffer.capacity() };
                }
                Err(error) => self.error = Some(error.into()),
            }
        }
        self.add_buffer(BufferShape::imported(label), linked)
    }

    /// A buffer that outlives the graph. The host and later work see whatever a pass writes to it.
    pub(crate) fn import_buffer(&mut self, label: &'static str, buffer: &HostBuffer) -> Buffer<'g> {
        let (handle, size): (BufferHandle, _) = (buffer.handle(), buffer.capacity());
        self.add_buffer(BufferShape::imported(label), LinkedBuffer { handle, size })
    }

    /// The same for one that several passes may import, each of which gets the same buffer.
    pub(crate) fn import_shared_buffer(
        &mut self,
        label: &'static str,
        handle: BufferHandle,
        size: u64,
    ) -> Buffer<'g> {
        let shape = BufferShape::imported(label);
        let mut known = self.script.shape.buffers.iter().zip(&self.script.buffers);
        match known.position(|(other, linked)| other.label == label && linked.handle == handle) {
            Some(index) => Buffer { index, graph: PhantomData },
            None => self.add_buffer(shape, LinkedBuffer { handle, size }),
        }
    }

    /// Lets a pass be dropped although it writes this imported buffer.
    pub(crate) fn make_log(&mut self, buffer: &Buffer<'g>) {
        self.script.shape.buffers[buffer.index].is_log = true;
    }

    /// Has shaders see just `size` bytes of a buffer, which is otherwise rounded up.
    pub(crate) fn trim(&mut self, buffer: &mut Buffer<'g>, size: u64) {
        self.script.buffers[buffer.index].size = size;
    }

    fn add_buffer(&mut self, shape: BufferShape, linked: LinkedBuffer) -> Buffer<'g> {
        self.script.shape.buffers.push(shape);
        self.script.buffers.push(linked);
        Buffer { index: self.script.buffers.len() - 1, graph: PhantomData }
    }

    /// Starts a pass. The accesses that are declared from now on are its own.
    fn add_pass(&mut self, name: &'static str, step: Step) {
        self.script.shape.begin_pass(name);
        self.script.steps.push(step);
    }

    pub(crate) fn check_limit(&mut self, what: &'static str, size: u64, limit: u64) {
        self.or_fail(InputError::check_limit(what, size, limit));
    }

    pub(crate) fn or_fail<T>(&mut self, result: Result<T, impl Into<Error>>) -> Option<T> {
        result.map_err(|error| _ = self.error.get_or_insert(error.into())).ok()
    }

    /// Makes something on the device, unless the graph has failed already.
    pub(crate) fn create<T, E: Into<Error>>(
        &mut self,
        create: impl FnOnce(&mut Gpu, &mut Pipelines) -> Result<T, E>,
    ) -> Option<T> {
        let made = self.error.is_none().then(|| create(self.gpu, &mut self.shared.pipelines))?;
        self.or_fail(made)
    }
}
