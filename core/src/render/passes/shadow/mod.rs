//! The shadow pass: the depth of the scene as each light that casts shadows sees it.

mod fit;
mod receivers;

use super::DEPTH;
use super::depth::{Casters, depth_maps};
use super::lens::Lens;
use super::light_sources::LightSource;
use super::objects::Objects;
use crate::backend::{Extent, ImageDesc};
use crate::render::Shadows;
use crate::render::graph::{Graph, Image};
use crate::render::programs::ShadowLookup;
use crate::render::visibility::{CAMERA, Viewpoint};
use crate::{Bounds, LightKind};
use arrayvec::ArrayVec;
use fit::Layout;
use receivers::Receivers;
use std::ops::Range;

const MAX_MAPS: usize = fire_shaders::constants::lights::MAX_SHADOW_MAPS as usize;
const _: () = assert!(
    Shadows::MAX_DIRECTIONAL_LIGHTS * Shadows::MAX_CASCADES + Shadows::MAX_SPOT_LIGHTS <= MAX_MAPS
);

/// Which lights have maps, and where those are drawn from.
#[derive(Default)]
pub(super) struct ShadowViews {
    pub(super) layout: Layout,
    /// By layer, how the map is read, and the index of its light.
    pub(super) lookups: ArrayVec<ShadowLookup, MAX_MAPS>,
    owners: ArrayVec<usize, MAX_MAPS>,
    /// The first map's row in the table of views.
    first_row: usize,
    /// The most maps since shadows were turned on. Their number changes as the camera moves, and
    /// their image should not.
    layers: u32,
    /// The importance and index of each light that may get a map.
    candidates: Vec<(f32, usize)>,
    receivers: Receivers,
}

/// Returns an array with a layer for each of the views, and those, unless there are none.
pub(super) fn shadow_maps<'a, 'g>(
    graph: &mut Graph<'g>,
    objects: &Objects<'_, 'g>,
    views: &'a ShadowViews,
) -> Option<(Image<'g>, &'a ShadowViews)> {
    let desc = ImageDesc::new(Extent::new(views.layout.side, views.layout.side), DEPTH);
    let mut maps = (views.layers > 0)
        .then(|| graph.image("shadow maps", ImageDesc { layers: views.layers, ..desc }))?;
    let rows = views.first_row..views.first_row + views.lookups.len();
    depth_maps(graph, "shadow", objects, rows, Casters::BlockingLight, &mut maps);
    (!views.lookups.is_empty()).then_some((maps, views))
}

impl ShadowViews {
    /// The layers of the light with this index, the sharpest first.
    pub(super) fn layers_of(&self, light: usize) -> Range<u32> {
        let start = self.owners.partition_point(|&owner| owner < light);
        start as u32..self.owners.partition_point(|&owner| owner <= light) as u32
    }

    /// Chooses the lights that get maps, and appends a viewpoint for each map.
    pub(super) fn list(
        &mut self,
        settings: Option<Shadows>,
        sources: &[LightSource],
        lens: &Lens,
        bounds: Bounds,
        views: &mut Vec<Viewpoint>,
    ) {
        self.lookups.clear();
        self.owners.clear();
        if settings.is_none_or(|settings| settings.resolution != self.layout.side) {
            self.layers = 0;
        }
        let Some(settings) = settings.filter(|_| !sources.is_empty()) else { return };
        if !self.receivers.find(&views[CAMERA], bounds) {
            return;
        }
        self.layout = Layout { side: settings.resolution, filter_radius: settings.filter_radius };
        let mut chosen = ArrayVec::<_, MAX_MAPS>::new();
        chosen.extend(self.brightest(sources, Shadows::MAX_DIRECTIONAL_LIGHTS, |source| {
            source.is_directional().then_some(1.0)
        }));
        chosen.extend(self.brightest(sources, Shadows::MAX_SPOT_LIGHTS, |source| {
            let is_spot = matches!(source.kind, LightKind::Spot { .. });
            is_spot.then(|| source.from_eye.length_squared().recip())
        }));
        chosen.sort_unstable();
        for index in chosen {
            let source = &sources[index];
            match source.kind {
                LightKind::Spot { outer_angle, .. } => {
                    self.lookups.extend(fit::spot(source, outer_angle, lens, bounds, self.layout));
                }
                _ => self.lookups.extend(fit::cascades(
                    source,
                    lens,
                    bounds,
                    &self.receivers,
                    &settings,
                    self.layout,
                )),
            }
            self.owners.extend(std::iter::repeat_n(index, self.lookups.len() - self.owners.len()));
        }
        self.layers = self.layers.max(self.lookups.len() as u32);
        self.first_row = views.len();
        views.extend(
            self.lookups.iter().map(|map| map.viewpoint(lens, &self.receivers, self.layout)),
        );
    }

    /// The indices of at most `limit` shadowing sources, of those that `weight` has a value for.
    fn brightest(
        &mut self,
        sources: &[LightSource],
        limit: usize,
        weight: fn(&LightSource) -> Option<f32>,
    ) -> impl Iterator<Item = usize> {
        let casting = sources.iter().enumerate().filter(|(_, source)| source.casts_shadow);
        self.candidates.clear();
        self.candidates.extend(casting.filter_map(|(index, source)| {
            Some((weight(source)? * source.strength.element_sum(), index))
        }));
        self.candidates.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        self.candidates.iter().take(limit).map(|&(_, index)| index)
    }
}
