//! From a scene and a table of views to draws: what each view sees, and the packets for that.

mod culling;
mod detail;
mod lists;

pub(super) use culling::Visibility;
pub(super) use lists::{List, ListTables, Lists};

use crate::scene::{Role, Selection};
use crate::{Extent, Rect};
use arrayvec::ArrayVec;
use glam::{Mat4, Vec2, Vec3, Vec4};

/// The camera's row in the table of views.
pub(super) const CAMERA: usize = 0;

/// One row of the table of views: somewhere that objects are drawn from. Culling, the lists and the
/// shaders all index by its row.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Viewpoint {
    pub(super) eye: Vec3,
    /// From world space, less `eye`, to clip space.
    pub(super) projection: Mat4,
    /// Whether things between the eye and the near plane count too, as shadow casters do.
    pub(super) sees_before_near: bool,
    /// More planes, with inward normals and distances from the eye, beyond which nothing matters.
    pub(super) limits: Option<[Vec4; 8]>,
    /// How far past its sides, in clip space, the vertices of a wide line can be and still show.
    pub(super) overscan: Vec2,
    /// The node indices of drawables that it looks through, as a light does through its own bulb.
    pub(super) ignored: IgnoredNodes,
    pub(super) selection: Selection,
    /// Pixels per world unit where clip w is 1, over the error allowed in pixels. Infinite for full
    /// detail.
    pub(super) detail: f32,
    /// Present if the compute path draws it. The host then lists only what that leaves out.
    pub(super) canvas: Option<Canvas>,
}

/// Where in its buffer the compute path draws a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Canvas {
    pub(super) area: Rect,
    /// The pixels in a row of the buffer.
    pub(super) pitch: u32,
}

impl From<Extent> for Canvas {
    /// One that fills its buffer.
    fn from(extent: Extent) -> Self {
        Self { area: extent.into(), pitch: extent.width }
    }
}

pub(super) type IgnoredNodes = ArrayVec<u32, 8>;

impl Viewpoint {
    pub(super) fn new(eye: Vec3, projection: Mat4) -> Self {
        Self {
            eye,
            projection,
            sees_before_near: false,
            limits: None,
            overscan: Vec2::ZERO,
            ignored: IgnoredNodes::new(),
            selection: Selection { layers: u32::MAX, role: Role::Seen },
            detail: f32::INFINITY,
            canvas: None,
        }
    }

    /// Allows levels of detail that stray by `error` pixels in a picture of `extent`.
    pub(super) fn with_detail(self, extent: Extent, error: f32) -> Self {
        let pixels = |row, side: u32| self.projection.row(row).truncate().length() * side as f32;
        let per_unit = pixels(0, extent.width).max(pixels(1, extent.height)) / 2.0;
        Self { detail: if error > 0.0 { per_unit / error } else { f32::INFINITY }, ..self }
    }

    /// The sides of what it sees, in the form of [`Self::limits`]. One at infinity has no normal.
    pub(super) fn planes(&self) -> [Vec4; 6] {
        self.planes_beyond(Vec2::ZERO)
    }

    fn planes_beyond(&self, overscan: Vec2) -> [Vec4; 6] {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.projection.row(row));
        let (x, y) = (x / (1.0 + overscan.x), y / (1.0 + overscan.y));
        [w + x, w - x, w + y, w - y, z, if self.sees_before_near { Vec4::W } else { w - z }]
    }
}
