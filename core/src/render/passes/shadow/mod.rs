//! The shadow pass: the depth of the scene as each light that casts shadows sees it.

mod atlas;
mod bulbs;
mod fit;
mod receivers;

use super::DEPTH;
use super::depth::{Casters, depth_tiles};
use super::lens::Lens;
use super::light_sources::LightSource;
use super::objects::Objects;
use crate::backend::{Extent, ImageDesc};
use crate::render::gpu_scene::GpuScene;
use crate::render::graph::{Graph, Image};
use crate::render::programs::Cascade;
use crate::render::visibility::{CAMERA, IgnoredNodes, Viewpoint};
use crate::render::{Shadows, View};
use crate::{Bounds, DrawList, LightKind};
use arrayvec::ArrayVec;
use atlas::{Atlas, Claim, Tile};
use fit::{FACES, Layout, ShadowLookup};
use receivers::Receivers;

// The shader tells a cube from cascades by their number.
const _: () = assert!(Shadows::MAX_CASCADES < FACES.len());
const _: () = assert!(
    Shadows::MAX_DIRECTIONAL_LIGHTS * Shadows::MAX_CASCADES
        <= fire_shaders::constants::lights::MAX_CASCADES as usize
);

/// A spot light that is wider than this from its axis, in radians, gets the faces of a cube.
const MAX_SPOT_ANGLE: f32 = 1.1;

/// In lux after exposure. The shadows of a fainter light matter less.
const FAINT: f32 = 0.25;

/// Which lights have maps, and where those are drawn from.
#[derive(Default)]
pub(super) struct ShadowViews {
    /// By the light's index.
    pub(super) by_light: Vec<LightMaps>,
    /// How the maps of directional lights are read, and those of the others.
    pub(super) cascades: Vec<Cascade>,
    pub(super) lamp_maps: Vec<[u32; 3]>,
    /// The row in the table of views and the place of each map that is drawn, page after page.
    tiles: Vec<(usize, Tile)>,
    /// Of a page of the atlas.
    side: u32,
    /// The most pages since their side changed. Their number changes as the camera moves, and their
    /// image should not.
    pages: u32,
    claims: Vec<Claim>,
    receivers: Receivers,
}

/// One light's part of the cascades, from its sharpest on, or of the lamp maps: the faces of its
/// cube, or one map.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LightMaps {
    pub(super) first: u32,
    pub(super) count: u32,
    pub(super) layout: Layout,
}

/// Returns the atlas and the views, unless there are none.
pub(super) fn shadow_maps<'a, 'g>(
    graph: &mut Graph<'g>,
    objects: &Objects<'_, 'g>,
    views: &'a ShadowViews,
) -> Option<(Image<'g>, &'a ShadowViews)> {
    let desc = ImageDesc::new(Extent::new(views.side, views.side), DEPTH);
    let mut atlas = (views.pages > 0)
        .then(|| graph.image("shadow maps", ImageDesc { layers: views.pages, ..desc }))?;
    for tiles in views.tiles.chunk_by(|a, b| a.1.page == b.1.page) {
        let pass = graph.render("shadow", [atlas.part(0, tiles[0].1.page)]);
        let tiles = tiles.iter().map(|&(row, tile)| (row, tile.area));
        depth_tiles(pass, objects, tiles, Casters::BlockingLight);
    }
    (!views.tiles.is_empty()).then_some((atlas, views))
}

impl ShadowViews {
    /// Shares the atlas among the lights, and appends a viewpoint for each map.
    pub(super) fn list(
        &mut self,
        view: &View,
        sources: &[LightSource],
        lens: &Lens,
        draws: &DrawList<'_>,
        scene: &GpuScene,
        views: &mut Vec<Viewpoint>,
    ) {
        self.cascades.clear();
        self.lamp_maps.clear();
        self.tiles.clear();
        let Some(settings) = view.shadows else {
            self.pages = 0;
            return;
        };
        let bounds = scene.bounds(draws, view.layers);
        if sources.is_empty() || !self.receivers.find(&views[CAMERA], bounds) {
            return;
        }
        let fitter = Fitter { lens, bounds, receivers: &self.receivers, settings };
        fitter.claim(sources, view.exposure, &mut self.claims);
        let mut atlas = Atlas::share(settings, &mut self.claims);
        self.by_light.clear();
        self.by_light.resize(sources.len(), LightMaps::default());
        for claim in &self.claims {
            let (source, layout) = (&sources[claim.light], atlas.layout(claim.halvings));
            let ignored = match source.is_directional() {
                true => IgnoredNodes::new(),
                false => bulbs::bulbs_around(lens.eye + source.from_eye, draws, scene),
            };
            // Smaller cascades could be more than were claimed.
            let cascades = if claim.halvings == 0 { settings.cascades } else { claim.maps };
            let fitter = Fitter { settings: Shadows { cascades, ..settings }, ..fitter };
            let first =
                if source.is_directional() { self.cascades.len() } else { self.lamp_maps.len() };
            let (first, maps) = (first as u32, fitter.maps(source, layout));
            if !maps.is_empty() {
                self.by_light[claim.light] = LightMaps { first, count: maps.len() as u32, layout };
            }
            for map in maps {
                let Some(map) = map else {
                    self.lamp_maps.push([0; 3]);
                    continue;
                };
                let tile = atlas.take(claim.halvings);
                self.tiles.push((views.len(), tile));
                let viewpoint = map
                    .viewpoint(lens, &self.receivers, layout)
                    .with_detail(Extent::new(layout.side, layout.side), view.detail_error);
                views.push(Viewpoint { ignored: ignored.clone(), ..viewpoint });
                match source.is_directional() {
                    true => self.cascades.push(map.as_cascade(tile.packed())),
                    false => self.lamp_maps.push(map.as_lamp_map(tile.packed())),
                }
            }
        }
        if std::mem::replace(&mut self.side, atlas.side()) != self.side {
            self.pages = 0;
        }
        self.pages = self.pages.max(self.tiles.last().map_or(0, |(_, tile)| tile.page + 1));
    }
}

/// What the maps of one frame are fitted to.
#[derive(Clone, Copy)]
struct Fitter<'a> {
    lens: &'a Lens,
    bounds: Bounds,
    receivers: &'a Receivers,
    settings: Shadows,
}

impl Fitter<'_> {
    /// Lists what the lights that cast shadows need, less those beyond the limit for their kind.
    fn claim(&self, sources: &[LightSource], exposure: f32, claims: &mut Vec<Claim>) {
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
    fn maps(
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
