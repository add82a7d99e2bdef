//! More views in one target.

use super::{InputError, Outputs, View};
use crate::{DrawList, Hit, Rect};
use glam::Vec2;

/// A view of the same scene in a rectangle of the target, such as a minimap or one player's half.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Viewport {
    /// In pixels from the target's top left. What lies outside the target is cropped.
    pub area: Rect,
    /// It can have no outputs and no viewports. Through a transparent background, what is beneath shows.
    pub view: View,
}

impl Viewport {
    /// Shows `view` in `area`.
    pub fn new(area: Rect, view: View) -> Self {
        Self { area, view }
    }

    /// A position in the target's pixels as one in its own, if it is inside.
    pub fn locate(&self, pixel: Vec2) -> Option<Vec2> {
        let own = pixel - Vec2::new(self.area.x as f32, self.area.y as f32);
        (own.cmpge(Vec2::ZERO) & own.cmplt(self.area.extent.as_vec2())).all().then_some(own)
    }

    /// [`View::pick`] at a position in the target's pixels.
    pub fn pick(&self, draws: &DrawList<'_>, pixel: Vec2) -> Option<Hit> {
        self.view.pick(draws, self.area.extent, self.locate(pixel)?)
    }

    pub(super) fn validate(&self) -> Result<(), InputError> {
        InputError::check_view([
            ("viewports inside a viewport", self.view.viewports.is_empty()),
            ("outputs of a viewport", self.view.outputs == Outputs::default()),
        ])?;
        self.view.validate()
    }
}
