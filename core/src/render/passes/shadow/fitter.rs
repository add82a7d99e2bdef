//! Which maps each light needs, and how much they matter.

use super::atlas::Claim;
use super::fit::{self, FACES, Layout, ShadowLookup};
use super::receivers::Receivers;
use crate::render::Shadows;
use crate::render::passes::lens::Lens;
use crate::render::passes::light_sources::LightSource;
use crate::{Bounds, LightKind};
use arrayvec::ArrayVec;

/// A spot light that is wider than this from its axis, in radians, gets the faces of a cube.
pub(in crate::render::passes) const MAX_SPOT_ANGLE: f32 = 1.1;

/// In lux after exposure. The shadows of a fainter light matter less.
const FAINT: f32 = 0.25;

/// What the maps of one frame are fitted to.
#[derive(Clone, Copy)]
pub(super) struct Fitter<'a> {
    pub(super) lens: &'a Lens,
    pub(super) bounds: Bounds,
    pub(super) receivers: &'a Receivers,
    pub(super) settings: Shadows,
}

impl Fitter<'_> {
    /// Lists what the lights that cast shadows need, less those beyond the limit for their kind.
    pub(super) fn claim(&self, sources: &[LightSource], exposure: f32, claims: &mut Vec<Claim>) {
        let Shadows { resolution: side, filter_radius, .. } = self.settings;
        claims.clear();
        for (light, source) in sources.iter().enumerate().filter(|(_, it)| it.casts_shadow) {
            let maps = self.maps(source, Layout { side, filter_radius });
            let lux = source.strength.max_element() * exposure;
            let (importance, shown) = match source.is_directional() {
                true => ((lux / FAINT).min(1.0), 1.0),
                // A lamp lights only a part of what a sun does.
                false => (
                    self.share_of_view(source, source.range.min((lux / FAINT).sqrt())).powi(2)
                        / 4.0,
                    self.share_of_view(source, source.range),
                ),
            };
            let least_halvings =
                u32::from(maps.len() == FACES.len()) + (-shown.log2()).min(3.0) as u32;
            let maps = maps.iter().flatten().count() as u32;
            let claim = Claim { light, maps, importance, least_halvings, halvings: 0 };
            claims.extend((maps > 0).then_some(claim));
        }
        let lux_at_eye = |claim: &Claim| {
            let source = &sources[claim.light];
            let distance = if source.is_directional() { 1.0 } else { source.from_eye.length() };
            source.strength.max_element() / (distance * distance)
        };
        claims.sort_unstable_by(|a, b| {
            (b.importance.total_cmp(&a.importance))
                .then_with(|| lux_at_eye(b).total_cmp(&lux_at_eye(a)))
                .then(a.light.cmp(&b.light))
        });
        let mut room =
            [Shadows::MAX_DIRECTIONAL_LIGHTS, Shadows::MAX_SPOT_LIGHTS, Shadows::MAX_POINT_LIGHTS];
        claims.retain(|claim| {
            let left = &mut room[match sources[claim.light].kind {
                LightKind::Directional => 0,
                LightKind::Spot { .. } => 1,
                LightKind::Point => 2,
            }];
            std::mem::replace(left, left.saturating_sub(1)) > 0
        });
    }

    /// How much of the picture's height, at most, a sphere around the light takes up.
    fn share_of_view(&self, source: &LightSource, radius: f32) -> f32 {
        let depth = (self.lens.locate(source.from_eye).z - radius).max(self.lens.near);
        (radius / self.lens.half_size_at(depth).y).min(1.0)
    }

    /// A light's maps, with `None` for a face of its cube that nothing in view lies in.
    pub(super) fn maps(
        &self,
        source: &LightSource,
        layout: Layout,
    ) -> ArrayVec<Option<ShadowLookup>, { FACES.len() }> {
        let Self { lens, bounds, receivers, ref settings } = *self;
        match source.kind {
            LightKind::Directional => {
                fit::cascades(source, lens, bounds, receivers, settings, layout)
                    .into_iter()
                    .map(Some)
                    .collect()
            }
            LightKind::Spot { outer_angle, .. } if outer_angle <= MAX_SPOT_ANGLE => {
                [fit::spot(source, outer_angle, lens, bounds, layout)].into_iter().collect()
            }
            _ => {
                let face = |face| {
                    let is_needed = fit::is_face_in_view(source, face, receivers);
                    is_needed.then(|| fit::cube_face(source, face, lens, bounds, layout))?
                };
                FACES.map(face).into()
            }
        }
    }
}
