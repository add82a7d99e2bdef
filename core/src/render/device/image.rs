use super::Builder;
use crate::backend::*;

/// An image with a view of all of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Image {
    pub(crate) handle: ImageHandle,
    pub(crate) view: ViewHandle,
    pub(crate) desc: ImageDesc,
}

impl ImageUsage {
    pub(crate) const ATTACHMENT: Self = Self { attachment: true, sampled: false, copied: false };
    pub(crate) const TEXTURE: Self = Self { attachment: false, sampled: true, copied: true };
    pub(crate) const DRAWN_AND_SAMPLED: Self = Self { copied: false, ..Self::ALL };
    pub(crate) const ALL: Self = Self { attachment: true, sampled: true, copied: true };
}

impl ImageDesc {
    /// One level, one layer and one sample.
    pub(crate) fn flat(
        label: &'static str,
        extent: Extent,
        format: Format,
        usage: ImageUsage,
    ) -> Self {
        Self { label, extent, format, levels: 1, layers: 1, cube: false, samples: 1, usage }
    }

    fn whole(&self, image: ImageHandle) -> ImageRange {
        ImageRange { image, format: self.format, levels: 0..self.levels, layers: 0..self.layers }
    }
}

impl ImageRange {
    pub(crate) fn transition(&self, from: ImageState, to: ImageState) -> Transition {
        Transition { range: self.clone(), from, to }
    }
}

impl Image {
    pub(crate) fn whole(&self) -> ImageRange {
        self.desc.whole(self.handle)
    }

    pub(crate) fn level(&self, level: u32) -> ImageLevel {
        let range = ImageRange { levels: level..level + 1, ..self.whole() };
        ImageLevel { range, extent: self.desc.extent.mip(level) }
    }

    /// Shrinks level 0, in the state `CopySource`, into each unused level, which ends the same.
    pub(crate) fn fill_levels(&self, recorder: &mut dyn Recorder) {
        use ImageState::{CopyDestination, CopySource, Unused};
        for level in 1..self.desc.levels {
            let smaller = self.level(level);
            recorder.transition(TOKEN, &[smaller.range.transition(Unused, CopyDestination)]);
            recorder.blit(TOKEN, &self.level(level - 1), &smaller);
            recorder.transition(TOKEN, &[smaller.range.transition(CopyDestination, CopySource)]);
        }
    }
}

impl Builder<'_> {
    pub(crate) fn image(&mut self, desc: ImageDesc) -> DeviceResult<Image> {
        let handle = self.create(|backend| backend.create_image(TOKEN, &desc))?;
        self.viewed(handle, desc)
    }

    /// Adds the view to an image that something else owns.
    pub(crate) fn viewed(&mut self, handle: ImageHandle, desc: ImageDesc) -> DeviceResult<Image> {
        let kind = match desc {
            ImageDesc { cube: true, .. } => ViewKind::Cube,
            ImageDesc { layers: 1, .. } => ViewKind::Flat,
            _ => ViewKind::Array,
        };
        Ok(Image { handle, view: self.view(desc.whole(handle), kind)?, desc })
    }
}
