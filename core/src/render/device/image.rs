use super::{DropQueue, Gpu, Owned};
use crate::backend::*;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// An image with its views. Clones share it, and the last to go retires it.
#[derive(Clone, Debug)]
pub(crate) struct Image(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    /// Of parts of it, made as they are asked for.
    views: Mutex<Vec<(ViewDesc, Owned<ViewHandle>)>>,
    whole: Owned<ViewHandle>,
    /// `None` if it belongs to a swapchain.
    owned: Option<Owned<ImageHandle>>,
    handle: ImageHandle,
    desc: ImageDesc,
}

/// Finds an image for as long as something else keeps it.
pub(crate) struct WeakImage(Weak<Shared>);

impl WeakImage {
    pub(crate) fn upgrade(&self) -> Option<Image> {
        self.0.upgrade().map(Image)
    }
}

impl ImageUsage {
    pub(crate) const NONE: Self =
        Self { attachment: false, sampled: false, storage: false, copied: false };
    pub(crate) const ATTACHMENT: Self = Self { attachment: true, ..Self::NONE };
    pub(crate) const TEXTURE: Self = Self { sampled: true, copied: true, ..Self::NONE };
    pub(crate) const DRAWN_TEXTURE: Self = Self { attachment: true, ..Self::TEXTURE };

    pub(crate) fn with(self, other: Self) -> Self {
        Self {
            attachment: self.attachment || other.attachment,
            sampled: self.sampled || other.sampled,
            storage: self.storage || other.storage,
            copied: self.copied || other.copied,
        }
    }
}

impl ImageDesc {
    /// One level, one layer and one sample, with no label and no use yet.
    pub fn new(extent: Extent, format: Format) -> Self {
        let usage = ImageUsage::NONE;
        Self { label: "", extent, format, levels: 1, layers: 1, cube: false, samples: 1, usage }
    }

    pub(crate) fn used_as(self, label: &'static str, usage: ImageUsage) -> Self {
        Self { label, usage, ..self }
    }

    fn view_of(&self, image: ImageHandle) -> ViewDesc {
        let kind = match self {
            Self { cube: true, .. } => ViewKind::Cube,
            Self { layers: 1, .. } => ViewKind::Flat,
            _ => ViewKind::Array,
        };
        ViewDesc { range: self.range(image, 0..self.levels, 0..self.layers), kind }
    }

    pub(crate) fn range(
        &self,
        image: ImageHandle,
        levels: Range<u32>,
        layers: Range<u32>,
    ) -> ImageRange {
        ImageRange { image, format: self.format, levels, layers }
    }

    pub(crate) fn level(&self, image: ImageHandle, level: u32) -> ImageLevel {
        ImageLevel {
            range: self.range(image, level..level + 1, 0..self.layers),
            extent: self.extent.mip(level),
        }
    }
}

impl ImageRange {
    pub(crate) fn transition(&self, from: ImageState, to: ImageState) -> Transition {
        Transition { range: self.clone(), from, to }
    }
}

impl Image {
    pub(crate) fn new(gpu: &mut Gpu, desc: ImageDesc) -> DeviceResult<Self> {
        let owned = gpu.create(|backend| backend.create_image(TOKEN, &desc))?;
        Self::with_view(gpu, *owned, Some(owned), desc)
    }

    /// Adds views to an image that a swapchain owns.
    pub(crate) fn borrowed(
        gpu: &mut Gpu,
        handle: ImageHandle,
        desc: ImageDesc,
    ) -> DeviceResult<Self> {
        Self::with_view(gpu, handle, None, desc)
    }

    fn with_view(
        gpu: &mut Gpu,
        handle: ImageHandle,
        owned: Option<Owned<ImageHandle>>,
        desc: ImageDesc,
    ) -> DeviceResult<Self> {
        let whole = gpu.create(|backend| backend.create_view(TOKEN, &desc.view_of(handle)))?;
        Ok(Self(Arc::new(Shared { views: Mutex::default(), whole, owned, handle, desc })))
    }

    pub(crate) fn handle(&self) -> ImageHandle {
        self.0.handle
    }

    pub(crate) fn desc(&self) -> &ImageDesc {
        &self.0.desc
    }

    pub(crate) fn downgrade(&self) -> WeakImage {
        WeakImage(Arc::downgrade(&self.0))
    }

    /// The view of all of it.
    pub(crate) fn view(&self) -> ViewHandle {
        *self.0.whole
    }

    pub(crate) fn view_as(&self, gpu: &mut Gpu, desc: ViewDesc) -> DeviceResult<ViewHandle> {
        if desc == self.desc().view_of(self.handle()) {
            return Ok(self.view());
        }
        let mut views = self.0.views.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, view)) = views.iter().find(|(other, _)| *other == desc) {
            return Ok(**view);
        }
        let view = gpu.create(|backend| backend.create_view(TOKEN, &desc))?;
        Ok(*views.push_mut((desc, view)).1)
    }

    pub(crate) fn whole(&self) -> ImageRange {
        self.desc().view_of(self.handle()).range
    }

    pub(crate) fn level(&self, level: u32) -> ImageLevel {
        self.desc().level(self.handle(), level)
    }

    /// As [`Owned::hand_over`], for a new image that has not been cloned or viewed in part.
    pub(crate) fn hand_over(&mut self, queue: &DropQueue) {
        let shared = Arc::get_mut(&mut self.0).expect("a new image has one owner");
        shared.whole.hand_over(queue);
        shared.owned.iter_mut().for_each(|image| image.hand_over(queue));
    }
}
