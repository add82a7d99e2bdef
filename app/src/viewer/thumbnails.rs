//! The model's textures that the interface shows. Each is on the device only while it is in sight.

use fire_core::{Filter, OverlayTexture, RenderAssets, Sampler, TextureId, Wrap};
use fire_egui::Painter;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Thumbnails {
    shown: HashMap<TextureId, egui::TextureId>,
    /// By this frame.
    wanted: HashSet<TextureId>,
}

impl Thumbnails {
    /// `None` in the first frame that asks.
    pub fn get(&mut self, texture: TextureId) -> Option<egui::TextureId> {
        self.wanted.insert(texture);
        self.shown.get(&texture).copied()
    }

    /// Ends a frame. Returns whether the next has more to show.
    pub fn update(&mut self, painter: &mut Painter, assets: &RenderAssets) -> bool {
        let unwanted = self.shown.extract_if(|id, _| !self.wanted.contains(id));
        unwanted.for_each(|(_, shown)| painter.remove_texture(shown));
        let before = self.shown.len();
        let sampler = Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::ClampToEdge);
        for (id, texture) in
            self.wanted.drain().filter_map(|id| Some((id, assets.texture(id).ok()?)))
        {
            let add = || painter.add_texture(OverlayTexture::new(texture.clone(), sampler));
            self.shown.entry(id).or_insert_with(add);
        }
        self.shown.len() > before
    }
}
