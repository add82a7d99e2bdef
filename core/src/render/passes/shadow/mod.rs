//! The shadow pass: the depth of the scene as each light that casts shadows sees it.

mod fit;
mod receivers;

pub(super) use fit::{Layout, Lookup};

use super::PassContext;
use super::depth::{Casters, DepthMaps};
use super::lens::Lens;
use super::sources::Source;
use crate::backend::{Extent, ViewHandle};
use crate::render::device::Gpu;
use crate::render::target::Viewpoint;
use crate::render::{Error, Shadows};
use crate::{Bounds, LightKind};
use arrayvec::ArrayVec;
use receivers::Receivers;
use std::ops::Range;

/// `lights.wesl` has the same number.
pub(super) const MAX_MAPS: usize =
    Shadows::MAX_DIRECTIONAL_LIGHTS * Shadows::MAX_CASCADES + Shadows::MAX_SPOT_LIGHTS;

#[derive(Default)]
pub(super) struct Shadow {
    layout: Layout,
    /// By layer, how the map is read, and the index of its source.
    lookups: ArrayVec<Lookup, MAX_MAPS>,
    owners: ArrayVec<usize, MAX_MAPS>,
    first_viewpoint: usize,
    /// The importance and index of each source that may get a map.
    candidates: Vec<(f32, usize)>,
    receivers: Receivers,
    maps: DepthMaps,
}

/// What the pass made.
pub(super) struct ShadowMaps<'a> {
    /// An array, ready to be sampled.
    pub(super) view: ViewHandle,
    pub(super) layout: Layout,
    /// By layer.
    pub(super) lookups: &'a [Lookup],
    owners: &'a [usize],
}

impl ShadowMaps<'_> {
    /// The layers of the source with this index, the sharpest first.
    pub(super) fn layers(&self, source: usize) -> Range<u32> {
        let start = self.owners.partition_point(|&owner| owner < source);
        start as u32..self.owners.partition_point(|&owner| owner <= source) as u32
    }
}

impl Shadow {
    /// Chooses the lights that get maps, and appends a viewpoint for each map.
    pub(super) fn plan(
        &mut self,
        settings: Option<Shadows>,
        sources: &[Source],
        seen: (&Lens, Bounds),
        viewpoints: &mut Vec<Viewpoint>,
    ) {
        self.lookups.clear();
        self.owners.clear();
        let Some(settings) = settings.filter(|_| !sources.is_empty()) else { return };
        if !self.receivers.find(&viewpoints[0], seen.1) {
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
                    self.lookups.extend(fit::spot(source, outer_angle, seen, self.layout));
                }
                _ => self.lookups.extend(fit::cascades(
                    source,
                    seen,
                    &self.receivers,
                    &settings,
                    self.layout,
                )),
            }
            self.owners.extend(std::iter::repeat_n(index, self.lookups.len() - self.owners.len()));
        }
        self.first_viewpoint = viewpoints.len();
        viewpoints.extend(
            self.lookups.iter().map(|map| map.viewpoint(seen.0, &self.receivers, self.layout)),
        );
    }

    /// The indices of at most `limit` shadowing sources, of those that `weight` has a value for.
    fn brightest(
        &mut self,
        sources: &[Source],
        limit: usize,
        weight: fn(&Source) -> Option<f32>,
    ) -> impl Iterator<Item = usize> {
        let casting = sources.iter().enumerate().filter(|(_, source)| source.casts_shadow);
        self.candidates.clear();
        self.candidates.extend(casting.filter_map(|(index, source)| {
            Some((weight(source)? * source.strength.element_sum(), index))
        }));
        self.candidates.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        self.candidates.iter().take(limit).map(|&(_, index)| index)
    }

    pub(super) fn compile(
        &mut self,
        context: &mut PassContext<'_>,
    ) -> Result<Option<ShadowMaps<'_>>, Error> {
        if self.lookups.is_empty() {
            if context.view.shadows.is_none() {
                self.release(context.gpu);
            }
            return Ok(None);
        }
        let viewpoints = self.first_viewpoint..self.first_viewpoint + self.lookups.len();
        let extent = Extent::new(self.layout.side, self.layout.side);
        let view = self.maps.draw(context, "shadow", viewpoints, extent, Casters::BlockingLight)?;
        Ok(Some(ShadowMaps {
            view,
            layout: self.layout,
            lookups: &self.lookups,
            owners: &self.owners,
        }))
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.maps.release(gpu);
    }
}
