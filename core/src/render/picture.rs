use crate::backend::Extent;

/// A frame read back from an offscreen target.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pub(super) extent: Extent,
    pub(super) rgba8: Vec<u8>,
}

impl Picture {
    /// Its size.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// Four sRGB bytes for each pixel, top row first, with no padding.
    pub fn rgba8(&self) -> &[u8] {
        &self.rgba8
    }

    /// The pixel in column `x` of row `y`, or `None` outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[u8; 4]> {
        let index = y as usize * self.extent.width as usize + x as usize;
        self.rgba8.as_chunks().0.get(index).copied().filter(|_| x < self.extent.width)
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({}x{})", self.extent.width, self.extent.height)
    }
}
