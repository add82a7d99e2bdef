//! Images, their views, and the state of each level and layer.

use super::{Device, Serial};
use crate::{CallKind, Limit, Violation};
use fire_core::backend::*;
use fire_core::{Extent, TextureFormat};
use std::sync::Arc;

/// What one level of one layer holds.
#[derive(Clone, Debug, Default)]
pub(crate) enum Texels {
    #[default]
    Undefined,
    /// One linear colour everywhere.
    Solid([f32; 4]),
    Bytes(Arc<[u8]>),
}

#[derive(Clone, Debug)]
pub(crate) struct Plane {
    pub(crate) state: ImageState,
    pub(crate) texels: Texels,
    last_use: Serial,
    /// The step that has written it since its last transition.
    written_in: Option<u64>,
}

/// Whose turn it is with a swapchain's image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tenure {
    /// The presentation engine's.
    Released,
    /// The caller's, once the acquisition's semaphore has been waited for.
    Acquiring,
    /// The caller's, from when this submission, which waited for the semaphore, starts.
    AcquiredBy(Serial),
}

#[derive(Debug)]
pub(crate) struct Image {
    pub(crate) extent: Extent,
    pub(crate) format: Format,
    pub(crate) samples: u32,
    pub(crate) usage: ImageUsage,
    levels: u32,
    layers: u32,
    cube: bool,
    views: Vec<ViewHandle>,
    pub(super) planes: Vec<Plane>,
    /// Only a swapchain's image has one.
    pub(super) tenure: Option<Tenure>,
}

impl Image {
    fn new(extent: Extent, format: Format, levels: u32, layers: u32) -> Self {
        let plane = Plane {
            state: ImageState::Unused,
            texels: Texels::Undefined,
            last_use: 0,
            written_in: None,
        };
        Self {
            extent,
            format,
            samples: 1,
            usage: ImageUsage::default(),
            levels,
            layers,
            cube: false,
            views: Vec::new(),
            planes: vec![plane; levels as usize * layers as usize],
            tenure: None,
        }
    }

    pub(super) fn of_swapchain(extent: Extent, format: Format) -> Self {
        let mut image = Self::new(extent, format, 1, 1);
        image.usage.attachment = true;
        image.tenure = Some(Tenure::Released);
        image
    }

    pub(crate) fn planes(&mut self, range: &ImageRange) -> impl Iterator<Item = &mut Plane> {
        let layers = self.layers;
        let inside = move |index: u32| {
            range.levels.contains(&(index / layers)) && range.layers.contains(&(index % layers))
        };
        (0..).zip(&mut self.planes).filter(move |(index, _)| inside(*index)).map(|(_, it)| it)
    }

    fn allows(&self, state: ImageState) -> bool {
        match state {
            ImageState::Attachment => self.usage.attachment,
            ImageState::Sampled => self.usage.sampled,
            ImageState::Storage => self.usage.storage,
            ImageState::CopySource | ImageState::CopyDestination => self.usage.copied,
            ImageState::Present => self.tenure.is_some(),
            ImageState::Unused | ImageState::Discarded | ImageState::Acquired => false,
        }
    }
}

pub(crate) fn compression(format: Format) -> Option<TextureFormat> {
    match format {
        Format::Bc7Unorm | Format::Bc7Srgb => Some(TextureFormat::Bc7),
        Format::Astc4x4Unorm | Format::Astc4x4Srgb => Some(TextureFormat::Astc4x4),
        Format::Etc2Unorm | Format::Etc2Srgb => Some(TextureFormat::Etc2),
        _ => None,
    }
}

impl Device {
    pub(crate) fn create_image(&mut self, desc: &ImageDesc) -> DeviceResult<ImageHandle> {
        let &ImageDesc { extent, format, levels, layers, cube, samples, usage, .. } = desc;
        let (info, rules, call) = (&self.info, &mut self.violations, CallKind::CreateImage);
        let side = extent.width.max(extent.height);
        let compressed = compression(format);
        let readable = compressed.is_none_or(|format| info.compressed_formats.contains(&format));
        let readable = readable && (format != Format::Rgba16Unorm || info.filters_rgba16);
        rules.limit(readable, Limit::CompressedFormat);
        let sampling = samples.is_power_of_two() && info.sample_counts & samples != 0;
        rules.limit(sampling, Limit::SampleCount);
        let square = layers == 6 && extent.width == extent.height;
        rules.require(!cube || square, call, "a cube has six square layers");
        rules.require(samples == 1 || levels == 1, call, "a multisampled image has one level");
        rules.require(usage != ImageUsage::default(), call, "an image has a use");
        let drawable = compressed.is_none() || !usage.attachment;
        rules.require(drawable, call, "an attachment is not compressed");
        let plain = compressed.is_none() && !format.is_depth() && !format.is_srgb() && samples == 1;
        rules.require(
            plain || !usage.storage,
            call,
            "a storage image has one sample of linear colour",
        );
        let mips = 1..=u32::BITS - side.leading_zeros();
        let shaped = !extent.is_empty() && layers > 0 && mips.contains(&levels);
        if !(rules.limit(side <= info.max_image_side, Limit::ImageSide)
            && rules.limit(layers <= info.max_image_layers, Limit::ImageLayers)
            && rules.require(shaped, call, "an image has texels, layers and at most all mips"))
        {
            return Err(super::refusal());
        }
        let layer: u64 = (0..levels).map(|level| format.byte_length(extent.mip(level))).sum();
        let bytes = layer * u64::from(layers) * u64::from(samples);
        self.check_allocation(desc.label, bytes)?;
        let handle = self.add(ImageHandle::from_raw, desc.label, bytes);
        let image = Image { samples, usage, cube, ..Image::new(extent, format, levels, layers) };
        self.images.insert(handle, image);
        Ok(handle)
    }

    pub(super) fn remove_image(&mut self, handle: ImageHandle) {
        for view in self.images.remove(&handle).into_iter().flat_map(|image| image.views) {
            self.violations.report(Violation::DestroyedBeforeDependent(handle.into(), view.into()));
        }
    }

    pub(crate) fn create_view(&mut self, desc: &ViewDesc) -> ViewHandle {
        let handle = self.add(ViewHandle::from_raw, "", 0);
        self.views.insert(handle, desc.clone());
        if self.has_range(&desc.range, CallKind::CreateView)
            && let Some(image) = self.images.get_mut(&desc.range.image)
        {
            image.views.push(handle);
            let suits = match desc.kind {
                ViewKind::Flat => desc.range.layers.len() == 1,
                ViewKind::Cube => image.cube && desc.range.layers.len() == 6,
                ViewKind::Array => true,
            };
            self.violations.require(suits, CallKind::CreateView, "a view's layers suit its kind");
        }
        handle
    }

    pub(super) fn remove_view(&mut self, view: ViewHandle) {
        let desc = self.views.remove(&view);
        if let Some(image) = desc.and_then(|desc| self.images.get_mut(&desc.range.image)) {
            image.views.retain(|&other| other != view);
        }
    }

    fn has_range(&mut self, range: &ImageRange, by: CallKind) -> bool {
        self.exists(range.image) && {
            let (image, ImageRange { levels, layers, .. }) = (&self.images[&range.image], range);
            self.violations.require(range.format == image.format, by, "a range has its format");
            let inside = levels.end <= image.levels && layers.end <= image.layers;
            let fits = inside && !levels.is_empty() && !layers.is_empty();
            self.violations.check(fits, Violation::OutOfRange(range.image.into(), by))
        }
    }

    /// Notes a use by the latest submission, and says whether the range exists.
    fn touch_range(&mut self, range: &ImageRange, by: CallKind) -> bool {
        self.has_range(range, by) && {
            self.touch(range.image);
            let ours = match self.images[&range.image].tenure {
                None => true,
                Some(Tenure::AcquiredBy(serial)) => {
                    serial <= self.queue.observed || self.queue.awaited_image == Some(range.image)
                }
                Some(Tenure::Released | Tenure::Acquiring) => false,
            };
            self.violations.check(ours, Violation::NotAcquired(range.image));
            true
        }
    }

    pub(crate) fn transition(&mut self, transition: &Transition) {
        let Transition { range, from, to, .. } = transition;
        let known = self.touch_range(range, CallKind::Transition);
        let Some(image) = self.images.get_mut(&range.image).filter(|_| known) else { return };
        let rule = "an image enters only states that its usage allows";
        self.violations.require(image.allows(*to), CallKind::Transition, rule);
        let of_swapchain = image.tenure.is_some();
        for plane in image.planes(range) {
            let discards = match from {
                ImageState::Unused => !of_swapchain && self.queue.is_done(plane.last_use),
                ImageState::Discarded => true,
                ImageState::Acquired => of_swapchain,
                _ => false,
            };
            let (image, expected, found) = (range.image, *from, plane.state);
            let wrong = Violation::WrongImageState { image, expected, found };
            self.violations.check(discards || found == expected, wrong);
            if discards {
                plane.texels = Texels::Undefined;
            }
            (plane.state, plane.last_use) = (*to, self.queue.submitted);
            plane.written_in = None;
        }
    }

    /// Checks a use that needs the state `expected`, and lends the image if the range exists.
    pub(crate) fn use_image(
        &mut self,
        range: &ImageRange,
        expected: ImageState,
        by: CallKind,
    ) -> Option<&mut Image> {
        let known = self.touch_range(range, by);
        let image = self.images.get_mut(&range.image).filter(|_| known)?;
        let (stores, step) = (expected == ImageState::Storage, self.queue.steps_run);
        let writes =
            stores || matches!(expected, ImageState::Attachment | ImageState::CopyDestination);
        for plane in image.planes(range) {
            let (image, found) = (range.image, plane.state);
            if found != expected {
                self.violations.report(Violation::WrongImageState { image, expected, found });
            } else if plane.written_in.is_some_and(|earlier| !stores || earlier != step) {
                // The draws of one pass may share a storage image: no barrier can lie between them.
                self.violations.report(Violation::MissingImageBarrier(image));
            }
            plane.written_in = writes.then_some(step).or(plane.written_in);
            plane.last_use = self.queue.submitted;
        }
        Some(image)
    }
}
