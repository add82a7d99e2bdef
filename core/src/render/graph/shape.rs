//! All of a graph that its plan depends on. Two frames of equal shape share one plan.

use crate::backend::{ImageDesc, ImageState, ImageUsage, Stages};
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Shape {
    pub(super) images: Vec<ImageShape>,
    pub(super) buffers: Vec<BufferShape>,
    pub(super) passes: Vec<PassShape>,
    pub(super) image_accesses: Vec<ImageAccess>,
    pub(super) buffer_accesses: Vec<BufferAccess>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ImageShape {
    pub(super) desc: ImageDesc,
    pub(super) origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Origin {
    Transient,
    /// A transient that is bound, but neither written nor read.
    Placeholder,
    /// A transient whose passes do not run, though the graph keeps memory as if they did.
    StandBy,
    Imported {
        before: ImageState,
        after: ImageState,
    },
    /// Imported, and resting in the state `Sampled`, but a pass that draws a layer finds it unwritten.
    Cached,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BufferShape {
    pub(super) label: &'static str,
    /// `None` if it is imported.
    pub(super) transient_size: Option<u64>,
    /// Whether writing it is no reason for a pass to run.
    pub(super) is_log: bool,
}

impl BufferShape {
    pub(super) fn imported(label: &'static str) -> Self {
        Self { label, transient_size: None, is_log: false }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct PassShape {
    pub(super) name: &'static str,
    pub(super) image_accesses: Range<usize>,
    pub(super) buffer_accesses: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ImageAccess {
    pub(super) image: usize,
    pub(super) levels: Range<u32>,
    pub(super) layers: Range<u32>,
    pub(super) kind: ImageUse,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ImageUse {
    Sampled,
    CopySource,
    /// Some texels are written by a shader.
    Storage,
    /// Drawn over what it holds.
    Attachment,
    /// Drawn with every pixel replaced.
    CoveredAttachment,
    /// Replaced by an attachment's samples when the pass ends.
    Resolve,
    CopyDestination,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BufferAccess {
    pub(super) buffer: usize,
    pub(super) stages: Stages,
    pub(super) writes: bool,
}

impl ImageUse {
    pub(super) fn writes(self) -> bool {
        !matches!(self, Self::Sampled | Self::CopySource)
    }

    /// Whether nothing is left of what the image held.
    pub(super) fn replaces(self) -> bool {
        matches!(self, Self::CoveredAttachment | Self::Resolve | Self::CopyDestination)
    }

    pub(super) fn state(self) -> ImageState {
        match self {
            Self::Sampled => ImageState::Sampled,
            Self::CopySource => ImageState::CopySource,
            Self::Storage => ImageState::Storage,
            Self::Attachment | Self::CoveredAttachment | Self::Resolve => ImageState::Attachment,
            Self::CopyDestination => ImageState::CopyDestination,
        }
    }

    pub(super) fn usage(self) -> ImageUsage {
        let state = self.state();
        ImageUsage {
            attachment: state == ImageState::Attachment,
            sampled: state == ImageState::Sampled,
            storage: state == ImageState::Storage,
            copied: matches!(state, ImageState::CopySource | ImageState::CopyDestination),
        }
    }
}

impl ImageShape {
    pub(super) fn is_imported(&self) -> bool {
        matches!(self.origin, Origin::Imported { .. } | Origin::Cached)
    }

    pub(super) fn first_state(&self) -> ImageState {
        match self.origin {
            Origin::Imported { before, .. } => before,
            Origin::Cached => ImageState::Sampled,
            Origin::Transient | Origin::Placeholder | Origin::StandBy => ImageState::Discarded,
        }
    }

    /// The state that the graph must leave it in.
    pub(super) fn last_state(&self) -> Option<ImageState> {
        match self.origin {
            Origin::Imported { after, .. } => Some(after),
            Origin::Cached => Some(ImageState::Sampled),
            Origin::Transient | Origin::Placeholder | Origin::StandBy => None,
        }
    }

    /// Whether the first pass finds anything in it.
    pub(super) fn starts_written(&self) -> bool {
        self.origin != Origin::Cached
            && !matches!(self.first_state(), ImageState::Discarded | ImageState::Acquired)
    }
}

/// One value for each level and layer of each image.
pub(super) struct BySubresource<T> {
    /// By image, its number of layers and its values, level after level.
    images: Vec<(u32, Vec<T>)>,
}

impl<T: Clone> BySubresource<T> {
    pub(super) fn new(shape: &Shape, value: impl Fn(&ImageShape) -> T) -> Self {
        let values = |it: &ImageShape| vec![value(it); (it.desc.levels * it.desc.layers) as usize];
        Self {
            images: shape.images.iter().map(|image| (image.desc.layers, values(image))).collect(),
        }
    }

    /// The level, layer and value of each that the access covers.
    pub(super) fn of(&mut self, access: &ImageAccess) -> impl Iterator<Item = (u32, u32, &mut T)> {
        let (layers, values) = &mut self.images[access.image];
        let all = (0..).zip(values).map(|(index, value)| (index / *layers, index % *layers, value));
        all.filter(|(level, layer, _)| {
            access.levels.contains(level) && access.layers.contains(layer)
        })
    }
}

impl Shape {
    pub(super) fn clear(&mut self) {
        self.images.clear();
        self.buffers.clear();
        self.passes.clear();
        self.image_accesses.clear();
        self.buffer_accesses.clear();
    }

    pub(super) fn begin_pass(&mut self, name: &'static str) {
        let (images, buffers) = (self.image_accesses.len(), self.buffer_accesses.len());
        self.passes.push(PassShape {
            name,
            image_accesses: images..images,
            buffer_accesses: buffers..buffers,
        });
    }

    /// Adds an access to the last pass, unless that has it already, and returns its index.
    pub(super) fn access_image(&mut self, access: ImageAccess) -> usize {
        let own = &mut self.passes.last_mut().expect("a pass has begun").image_accesses;
        own.clone().find(|&index| self.image_accesses[index] == access).unwrap_or_else(|| {
            self.image_accesses.push(access);
            own.end += 1;
            own.end - 1
        })
    }

    pub(super) fn access_buffer(&mut self, buffer: usize, stages: Stages, writes: bool) {
        let own = &mut self.passes.last_mut().expect("a pass has begun").buffer_accesses;
        let access = BufferAccess { buffer, stages, writes };
        if !self.buffer_accesses[own.clone()].contains(&access) {
            self.buffer_accesses.push(access);
            own.end += 1;
        }
    }

    /// An access to every level and layer.
    pub(super) fn whole(&self, image: usize, kind: ImageUse) -> ImageAccess {
        let ImageDesc { levels, layers, .. } = self.images[image].desc;
        ImageAccess { image, levels: 0..levels, layers: 0..layers, kind }
    }
}
