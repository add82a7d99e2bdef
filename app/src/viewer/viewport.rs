//! The picture in the window: the mouse moves its camera, and picks what is in it.

use super::axis::Axis;
use super::camera::{self, Lens};
use super::document::Document;
use super::picture::ViewportState;
use super::settings::Settings;
use super::theme;
use egui::emath::GuiRounding;
use egui::{Color32, Event, PointerButton, Pos2, Rect, Response, Sense, Stroke, Ui, pos2};
use fire_core::glam::{BVec3, Vec2, Vec3, Vec4};
use fire_core::{Extent, Orbit, PickOptions, Projection};

/// The points of scrolling that double the size of things.
const SCROLL_TO_DOUBLE: f32 = 200.0;

pub struct Viewport {
    /// Where the picture is, in points.
    pub rect: Rect,
    extent: Extent,
    /// Until the camera is moved there is none, and the model is framed at any size of window.
    orbit: Option<Orbit>,
    /// egui spreads a turn of the wheel over several frames. Framing the model drops the rest of it.
    follows_wheel: bool,
    /// The panel changes it, and the orbit follows.
    pub lens: Lens,
    /// What the flags gave.
    first_lens: Lens,
}

impl Viewport {
    pub fn new(lens: Lens) -> Self {
        let (rect, extent) = (Rect::ZERO, Extent::new(0, 0));
        Self { rect, extent, orbit: None, follows_wheel: false, lens, first_lens: lens }
    }

    pub fn take_in(&mut self, is_reload: bool) {
        self.orbit.take_if(|_| !is_reload);
    }

    pub fn sight(&self, document: &mut Document) -> ViewportState {
        let node = document.camera;
        let own = node.and_then(|node| document.freeze().scene().camera(node).ok().flatten());
        ViewportState {
            camera: own.unwrap_or_else(|| self.free(document).camera()),
            extent: self.extent,
            up: self.lens.up,
        }
    }

    /// Shows the whole of the selection, or else of what is shown, from the present direction.
    pub fn frame(&mut self, document: &mut Document) {
        let isolated = document.isolated().and_then(|it| document.freeze().branch_bounds(it).ok());
        let selection =
            document.selection_bounds().into_iter().chain(isolated).find(|it| !it.is_empty());
        let extent = self.extent;
        match selection {
            Some(bounds) => self.take_hold(document).frame(bounds, extent),
            None => {
                document.refresh_bounds();
                self.take_hold(document).frame(document.hull(), extent);
            }
        }
        self.follows_wheel = false;
    }

    pub fn go_home(&mut self, document: &mut Document) {
        document.refresh_bounds();
        (self.orbit, self.follows_wheel, document.camera) = (None, false, document.home.camera);
        self.lens = Lens { up: self.lens.up, ..self.first_lens };
    }

    /// Looks along an axis, from its positive end or from behind.
    pub fn view_from(&mut self, document: &mut Document, axis: Axis, behind: bool) {
        let (is_framed, extent) = (self.orbit.is_none() && document.camera.is_none(), self.extent);
        let orbit = self.take_hold(document);
        orbit.view_from(if behind { -axis.direction() } else { axis.direction() });
        if is_framed {
            orbit.frame(document.hull(), extent);
        }
    }

    /// Switches the free camera's projection, and leaves any camera of the file's.
    pub fn toggle_orthographic(&mut self, document: &mut Document) {
        if document.camera.is_some() {
            self.take_hold(document);
        }
        self.lens.orthographic ^= true;
    }

    /// The present view, as flags.
    pub fn flags(&self, document: &mut Document) -> String {
        let (orbit, lens) = self.standing(document);
        camera::flags(document, orbit, lens)
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        (document, settings): (&mut Document, &Settings),
        picture: egui::TextureId,
    ) {
        let scale = ui.pixels_per_point();
        self.rect = ui.max_rect().round_to_pixels(scale);
        let size = (self.rect.size() * scale).round();
        self.extent = Extent::new(size.x as u32, size.y as u32);
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        ui.painter().image(picture, self.rect, whole, Color32::WHITE);
        let response =
            ui.interact(self.rect, ui.scope_id().with("picture"), Sense::CLICK | Sense::DRAG);
        self.steer(ui, &response, document);
        self.pick(&response, scale, document, settings);
        self.mark(ui, document);
    }

    fn free(&self, document: &Document) -> Orbit {
        let home = || document.home.orbit(document, self.lens, self.extent);
        let mut orbit = self.orbit.unwrap_or_else(home);
        self.lens.apply(&mut orbit);
        orbit
    }

    /// The orbit and its lens, which see what a camera of the file's does if that is looked through.
    fn standing(&self, document: &mut Document) -> (Orbit, Lens) {
        let (mut orbit, mut lens) = (self.free(document), self.lens);
        if document.camera.is_some() {
            let camera = self.sight(document).camera.fitted(self.extent.aspect_ratio());
            let (mut eye, bounds) = (camera.position(), document.bounds());
            let distance = eye.distance(bounds.center()).max(bounds.half_extents().length() / 4.0);
            let forward = camera.rotation() * Vec3::NEG_Z;
            let target = eye + forward * distance;
            match camera.projection() {
                Projection::Perspective { fov_y, .. } => {
                    (lens.fov, lens.orthographic) = (fov_y.to_degrees(), false);
                }
                // Without perspective, the distance from the eye is the zoom.
                Projection::Orthographic { half_height, .. } => {
                    eye = target - forward * half_height / (orbit.fov_y() / 2.0).tan();
                    lens.orthographic = true;
                }
                _ => {}
            }
            lens.apply(&mut orbit);
            orbit.look_at(eye, target);
        }
        (orbit, lens)
    }

    /// The orbit, to be moved. It takes over from a camera of the file's.
    fn take_hold(&mut self, document: &mut Document) -> &mut Orbit {
        let (orbit, lens) = self.standing(document);
        (self.lens, document.camera) = (lens, None);
        self.orbit.insert(orbit)
    }

    fn steer(&mut self, ui: &Ui, response: &Response, document: &mut Document) {
        let (drag, extent) = (response.drag_delta() * ui.pixels_per_point(), self.extent);
        let drag = Vec2::new(drag.x, drag.y);
        if drag != Vec2::ZERO {
            let turns =
                response.dragged_by(PointerButton::Primary) && !ui.input(|it| it.modifiers.shift);
            let orbit = self.take_hold(document);
            if turns { orbit.turn(drag, extent) } else { orbit.pan(drag, extent) }
        }
        let zooms = |event: &Event| {
            matches!(event, Event::MouseWheel { .. } | Event::Zoom(_) | Event::Touch { .. })
        };
        self.follows_wheel |= ui.input(|it| it.raw.events.iter().any(zooms));
        let zoom =
            ui.input(|it| it.zoom_delta() * (it.smooth_scroll_delta.y / SCROLL_TO_DOUBLE).exp2());
        if self.follows_wheel && response.hovered() && zoom != 1.0 {
            self.take_hold(document).zoom(zoom);
        }
    }

    fn pick(
        &mut self,
        response: &Response,
        scale: f32,
        document: &mut Document,
        settings: &Settings,
    ) {
        let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) else {
            return;
        };
        let (pixel, ViewportState { camera, extent, .. }) =
            ((pointer - self.rect.min) * scale, self.sight(document));
        let sections = settings.sections(document.bounds());
        let (pixel, options) =
            (Vec2::new(pixel.x, pixel.y), PickOptions::new().sections(&sections));
        let hit = document.freeze().pick_with(&camera, extent, pixel, &options);
        document.selected = hit.map(|hit| hit.node);
        if let Some(hit) = hit.filter(|_| response.double_clicked()) {
            let orbit = self.take_hold(document);
            // Without perspective, the distance from the eye is the zoom.
            let eye = match orbit.is_orthographic() {
                true => hit.position + camera.rotation() * Vec3::Z * orbit.distance(),
                false => camera.position(),
            };
            orbit.look_at(eye, hit.position);
        }
        // The panel has been laid out already.
        response.ctx.request_repaint();
    }

    /// Marks the corners of the selection's box, or its origin if it draws nothing.
    fn mark(&self, ui: &Ui, document: &mut Document) {
        let Some((node, bounds)) = document.selected.zip(document.selection_bounds()) else {
            return;
        };
        let matrix = self.sight(document).camera.view_projection(self.extent.aspect_ratio());
        let on_screen = |point: Vec3| {
            let clip: Vec4 = matrix * point.extend(1.0);
            let at =
                self.rect.center() + egui::vec2(clip.x, -clip.y) / clip.w * self.rect.size() / 2.0;
            // Depth is reversed, so this is the near plane.
            (clip.z <= clip.w && at.is_finite()).then_some(at)
        };
        let (painter, stroke) =
            (ui.painter_at(self.rect), Stroke::new(1.0, theme::ACCENT.gamma_multiply(0.7)));
        if bounds.is_empty() {
            let origin = document.freeze().world_transform(node).unwrap_or_default().translation;
            on_screen(origin.into()).map(|at| painter.circle_stroke(at, 5.0, stroke));
            return;
        }
        let corner = |bits: u8| {
            let high = BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
            Vec3::select(high, bounds.max, bounds.min)
        };
        for (bits, axis) in (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, axis))) {
            let (from, to) = (corner(bits), corner(bits).lerp(corner(bits ^ axis), 0.12));
            if let (Some(from), Some(to)) = (on_screen(from), on_screen(to)) {
                painter.line_segment([from, to], stroke);
            }
        }
    }
}
