//! Draws [egui] through the [`Overlay`] of the fire renderer.
//!
//! Input is the window's business: with winit, `egui-winit` gathers it.
//!
//! ```
//! let (context, mut painter) = (egui::Context::default(), fire_egui::Painter::new());
//! let mut overlay = fire_core::Overlay::new(); // A view's `overlay`.
//! let mut output = context.run_ui(egui::RawInput::default(), |ui| _ = ui.label("Hello"));
//! painter.paint(&context, &mut output, &mut overlay);
//! ```

#![forbid(unsafe_code)]

pub use egui;

use egui::epaint::{ImageDelta, Primitive};
use egui::{ColorImage, ImageData, TextureFilter, TextureId, TextureOptions, TextureWrapMode};
use fire_core::glam::Vec2;
use fire_core::{Filter, Overlay, OverlayTexture, OverlayVertex, Sampler, Texture, Wrap};
use std::collections::HashMap;
use std::sync::Arc;

static_assertions::assert_impl_all!(Painter: Send, Sync);

/// Turns the output of one egui context into overlays, and keeps its textures.
///
/// It holds nothing of any device, so it outlives a renderer and can serve several.
#[derive(Default)]
pub struct Painter {
    textures: HashMap<TextureId, OverlayTexture>,
    /// The texels of egui's own textures, which it updates a patch at a time.
    images: HashMap<TextureId, Arc<ColorImage>>,
    last_user_id: u64,
}

impl Painter {
    /// A painter that has seen none of its context's output.
    pub fn new() -> Self {
        Self::default()
    }

    /// The id under which egui can show `texture`, such as an offscreen target's.
    pub fn add_texture(&mut self, texture: OverlayTexture) -> TextureId {
        self.last_user_id += 1;
        let id = TextureId::User(self.last_user_id);
        self.textures.insert(id, texture);
        id
    }

    /// Forgets a texture. Shapes that still use it are left out.
    pub fn remove_texture(&mut self, id: TextureId) {
        self.textures.remove(&id);
        self.images.remove(&id);
    }

    /// Takes the shapes and the texture changes out of `output`, and makes them all that `overlay`
    /// holds. Every output of the context must come here. Paint callbacks are left out.
    pub fn paint(
        &mut self,
        context: &egui::Context,
        output: &mut egui::FullOutput,
        overlay: &mut Overlay,
    ) {
        for (id, deltas) in output.textures_delta.set.drain() {
            self.update(id, &deltas);
        }
        overlay.clear();
        overlay.pixels_per_point = output.pixels_per_point;
        let point = |at: egui::Pos2| Vec2::new(at.x, at.y);
        let shapes = std::mem::take(&mut output.shapes);
        for clipped in context.tessellate(shapes, output.pixels_per_point) {
            if let Primitive::Mesh(mesh) = clipped.primitive
                && let Some(texture) = self.textures.get(&mesh.texture_id)
            {
                let vertices = (mesh.vertices.iter())
                    .map(|it| OverlayVertex::new(point(it.pos), point(it.uv), it.color.to_array()));
                let clip = [clipped.clip_rect.min, clipped.clip_rect.max].map(point);
                overlay.add_triangles(vertices, &mesh.indices, Some(texture), Some(clip));
            }
        }
        output.textures_delta.free.drain().for_each(|id| self.remove_texture(id));
    }

    fn update(&mut self, id: TextureId, deltas: &[ImageDelta]) {
        for ImageDelta { image: ImageData::Color(patch), pos, .. } in deltas {
            match (pos, self.images.get_mut(&id)) {
                (None, _) => _ = self.images.insert(id, patch.clone()),
                (Some(corner), Some(image)) => paste(patch, Arc::make_mut(image), *corner),
                (Some(_), None) => {}
            }
        }
        let Some((image, last)) = self.images.get(&id).zip(deltas.last()) else { return };
        let [width, height] = image.resolution().map(|side| side as u32);
        let texels = image.pixels().iter().flat_map(egui::Color32::to_array).collect();
        // An image with no texels shows nothing.
        match Texture::from_rgba8(width, height, texels) {
            Ok(texture) => {
                let texture = OverlayTexture::premultiplied(texture, sampler(last.options));
                self.textures.insert(id, texture)
            }
            Err(_) => self.textures.remove(&id),
        };
    }
}

impl std::fmt::Debug for Painter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Painter").field("textures", &self.textures).finish_non_exhaustive()
    }
}

/// What falls outside `image` is left out.
fn paste(patch: &ColorImage, image: &mut ColorImage, [left, top]: [usize; 2]) {
    let width = image.width().max(1);
    let rows = image.pixels_mut().chunks_mut(width).skip(top);
    for (to, from) in rows.zip(patch.pixels().chunks(patch.width().max(1))) {
        to.iter_mut().skip(left).zip(from).for_each(|(to, from)| *to = *from);
    }
}

fn sampler(options: TextureOptions) -> Sampler {
    let filter = |filter| match filter {
        TextureFilter::Nearest => Filter::Nearest,
        TextureFilter::Linear => Filter::Linear,
    };
    let wrap = match options.wrap_mode {
        TextureWrapMode::ClampToEdge => Wrap::ClampToEdge,
        TextureWrapMode::Repeat => Wrap::Repeat,
        TextureWrapMode::MirroredRepeat => Wrap::MirroredRepeat,
    };
    let mipmaps = options.mipmap_mode.map(filter);
    let mut sampler = Sampler::new(filter(options.magnification), mipmaps, wrap);
    sampler.minify = filter(options.minification);
    sampler
}

#[cfg(test)]
mod tests {
    use super::*;
    use egui::Color32;

    #[test]
    fn a_patch_lands_at_its_corner_and_a_dropped_texture_is_forgotten() {
        let (context, mut painter) = (egui::Context::default(), Painter::new());
        let frame = |painter: &mut Painter| {
            let mut output = context.run_ui(Default::default(), |_| {});
            painter.paint(&context, &mut output, &mut Overlay::new());
        };
        let (old, new, options) = (Color32::RED, Color32::BLUE, TextureOptions::NEAREST);
        let mut handle = context.load_texture("test", ColorImage::filled([3, 2], old), options);
        let id = handle.id();
        frame(&mut painter);
        handle.set_partial([1, 1], ColorImage::filled([2, 1], new), options);
        frame(&mut painter);
        assert_eq!(painter.images[&id].pixels(), [old, old, old, old, new, new]);
        drop(handle);
        frame(&mut painter);
        assert!(!painter.textures.contains_key(&id) && !painter.images.contains_key(&id));
    }
}
