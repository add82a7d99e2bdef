//! The offscreen target that holds the model's picture, drawn again only when it would differ.

use super::document::Document;
use super::settings::{Choices, Settings};
use crate::render::Up;
use fire_backend_vulkan::{Renderer, TargetId};
use fire_core::{Camera, Error, Extent, Filter, OverlayTexture, Sampler, Wrap};

pub struct Picture {
    pub target: TargetId,
    pub texture: egui::TextureId,
    shows: Option<(ViewportState, Choices, u64)>,
    /// The frames that have been drawn since anything changed.
    repeats: usize,
}

/// Where the model is seen from, and at what size.
#[derive(Clone, Copy, PartialEq)]
pub struct ViewportState {
    pub camera: Camera,
    pub extent: Extent,
    pub up: Up,
}

impl Picture {
    pub fn new(renderer: &mut Renderer, painter: &mut fire_egui::Painter) -> Result<Self, Error> {
        let target = renderer.create_offscreen_target(Extent::new(0, 0))?;
        let sampler = Sampler::new(Filter::Nearest, None, Wrap::ClampToEdge);
        let texture = OverlayTexture::new(renderer.target_texture(target)?, sampler);
        Ok(Self { target, texture: painter.add_texture(texture), shows: None, repeats: 0 })
    }

    pub fn outdate(&mut self) {
        self.shows = None;
    }

    /// Draws the picture if it has changed, and then in `repeats` more calls. Returns how many of
    /// those are left, if it drew. What failed is not tried again.
    pub fn draw(
        &mut self,
        renderer: &mut Renderer,
        (document, settings): (&mut Document, &Settings),
        sight: ViewportState,
        repeats: usize,
    ) -> Result<Option<usize>, Error> {
        let wanted = Some((sight, settings.choices.clone(), document.revision()));
        let done = if self.shows == wanted { self.repeats.saturating_add(1) } else { 0 };
        let Some(left) = repeats.checked_sub(done) else { return Ok(None) };
        (self.shows, self.repeats) = (wanted, usize::MAX);
        let view = settings.view(sight.camera, sight.up, document);
        renderer.resize(self.target, sight.extent)?;
        renderer.draw_frame(self.target, &document.freeze(), &view)?;
        self.repeats = done;
        Ok(Some(left))
    }

    /// The picture without the selection's outline, which is part of the interface.
    pub fn read(
        &mut self,
        renderer: &mut Renderer,
        (document, settings): (&mut Document, &Settings),
        sight: ViewportState,
    ) -> Result<fire_core::Picture, Error> {
        let mut view = settings.view(sight.camera, sight.up, document);
        view.outline_width = 0.0;
        self.outdate();
        renderer.draw_frame(self.target, &document.freeze(), &view)?;
        renderer.read_pixels(self.target)
    }
}
