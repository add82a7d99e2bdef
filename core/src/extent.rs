//! The size of a picture, and a part of one.

/// A width and a height in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extent {
    /// From left to right.
    pub width: u32,
    /// From top to bottom.
    pub height: u32,
}

impl Extent {
    /// A size.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// Whether it holds no pixel.
    pub const fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// The width divided by the height.
    pub fn aspect_ratio(self) -> f32 {
        self.width as f32 / self.height as f32
    }

    pub(crate) fn as_vec2(self) -> glam::Vec2 {
        glam::Vec2::new(self.width as f32, self.height as f32)
    }

    /// The size of a mip level of an image of this size.
    #[must_use]
    pub fn mip(self, level: u32) -> Self {
        Self::new((self.width >> level).max(1), (self.height >> level).max(1))
    }
}

/// A rectangle of pixels, measured from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The left edge.
    pub x: u32,
    /// The top edge.
    pub y: u32,
    /// The size.
    pub extent: Extent,
}

impl Rect {
    /// Whether it lies wholly inside a picture of this size.
    pub fn fits(self, picture: Extent) -> bool {
        let fits = |start: u32, length, end| start.checked_add(length).is_some_and(|it| it <= end);
        fits(self.x, self.extent.width, picture.width)
            && fits(self.y, self.extent.height, picture.height)
    }
}

impl From<Extent> for Rect {
    /// All of a picture.
    fn from(extent: Extent) -> Self {
        Self { x: 0, y: 0, extent }
    }
}
