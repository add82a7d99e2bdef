//! The shadow pass: the depth of the scene as each light that casts shadows sees it.

mod atlas;
mod bulbs;
mod fit;
mod fitter;
mod history;
mod kept;
mod receivers;

pub(super) use bulbs::bulbs_around;
pub(super) use fitter::MAX_SPOT_ANGLE;
pub(crate) use kept::{AtlasSource, KeptAtlases};

use super::DEPTH;
use super::compute::ComputePath;
use super::depth::{Casters, depth_map};
use super::lens::Lens;
use super::light_sources::LightSource;
use super::objects::Objects;
use crate::backend::{DeviceResult, Extent, ImageDesc, ImageUsage};
use crate::render::gpu_scene::GpuScene;
use crate::render::graph::{Graph, Image};
use crate::render::programs::Cascade;
use crate::render::visibility::{CAMERA, Canvas, IgnoredNodes, Viewpoint};
use crate::render::{Shadows, View};
use crate::{Bounds, DrawList};
use atlas::{Atlas, Claim, Pages, Tile};
use fit::{FACES, Layout, ShadowLookup};
use fitter::Fitter;
use history::{History, Map};
use kept::{Loan, Owner, Request};
use receivers::Receivers;

// The shader tells a cube from cascades by their number.
const _: () = assert!(Shadows::MAX_CASCADES < FACES.len());
const _: () = assert!(
    Shadows::MAX_DIRECTIONAL_LIGHTS * Shadows::MAX_CASCADES
        <= fire_shaders::constants::lights::MAX_CASCADES as usize
);

const LABEL: &str = "shadow maps";

/// Which lights have maps, and where those are drawn from.
#[derive(Default)]
pub(super) struct ShadowViews {
    /// By the light's index.
    pub(super) by_light: Vec<LightMaps>,
    /// How the maps of directional lights are read, and those of the others.
    pub(super) cascades: Vec<Cascade>,
    pub(super) lamp_maps: Vec<[u32; 3]>,
    /// Page after page, and for each of them that is a cascade, what its limits follow from.
    maps: Vec<Map>,
    fits: Vec<Option<(ShadowLookup, Layout)>>,
    /// The row in the table of views and the place of each map that is drawn, page after page.
    tiles: Vec<(usize, Tile)>,
    /// Of a page of the atlas.
    side: u32,
    /// The most pages since their side changed. Their number changes as the camera moves, and their
    /// image should not.
    pages: u32,
    claims: Vec<Claim>,
    fitted_to: Bounds,
    receivers: Receivers,
    history: History,
    owner: Owner,
    /// Without one, the atlas is a transient.
    loan: Option<Loan>,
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
    mut compute: Option<&mut ComputePath<'_, 'g>>,
    views: &'a ShadowViews,
) -> Option<(Image<'g>, &'a ShadowViews)> {
    let mut atlas = match &views.loan {
        Some(Loan { image, state, .. }) => {
            graph.import_cached(&image.upgrade().expect("it is lent for this frame"), *state)
        }
        None if views.pages == 0 => return None,
        None => graph.image(LABEL, views.atlas_desc()),
    };
    if views.maps.is_empty() {
        return None;
    }
    // Every page is declared, so that the graph has one shape whichever are stale.
    for page in 0..views.pages {
        let stale = views.stale_tiles(page);
        graph.run_if(!stale.is_empty(), |graph| {
            // One that is skipped stands in with as many tiles as it has maps.
            let stand_in = (CAMERA, atlas.extent().into());
            let tiles = (0..views.maps_on(page).max(1))
                .map(|at| stale.get(at).map_or(stand_in, |&(row, tile)| (row, tile.area)));
            depth_map(
                graph,
                "shadow",
                (objects, compute.as_deref_mut()),
                tiles,
                Casters::BlockingLight,
                (&mut atlas, page),
            );
        });
    }
    Some((atlas, views))
}

impl ShadowViews {
    /// How many maps this frame draws, and how many it has from earlier ones.
    pub(super) fn drawn_and_kept(&self) -> (usize, usize) {
        (self.tiles.len(), self.maps.len() - self.tiles.len())
    }

    /// The row and place of each map of a page, or none if the page need not be drawn.
    fn stale_tiles(&self, page: u32) -> &[(usize, Tile)] {
        let start = |page| self.tiles.partition_point(|(_, tile)| tile.page < page);
        &self.tiles[start(page)..start(page + 1)]
    }

    fn maps_on(&self, page: u32) -> usize {
        let start = |page| self.maps.partition_point(|map| map.tile.page < page);
        start(page + 1) - start(page)
    }

    fn atlas_desc(&self) -> ImageDesc {
        let desc = ImageDesc::new(Extent::new(self.side, self.side), DEPTH);
        ImageDesc { layers: self.pages, ..desc }.used_as(LABEL, ImageUsage::DRAWN_TEXTURE)
    }

    /// Forgets the last frame's maps. `has_shadows` is whether the view may need its atlas again.
    pub(super) fn restart(&mut self, has_shadows: bool, atlases: &mut KeptAtlases) {
        self.cascades.clear();
        self.lamp_maps.clear();
        self.maps.clear();
        self.fits.clear();
        self.tiles.clear();
        self.loan = None;
        if !has_shadows && std::mem::take(&mut self.pages) > 0 {
            self.history = History::default();
            atlases.release(&self.owner);
        }
    }

    /// Appends a viewpoint for each map that no earlier frame has left in the view's atlas.
    pub(super) fn list_stale(
        &mut self,
        view: &View,
        (lens, camera): (&Lens, &Viewpoint),
        draws: &DrawList<'_>,
        scene: &GpuScene,
        source: &mut AtlasSource<'_>,
        views: &mut Vec<Viewpoint>,
    ) -> DeviceResult<()> {
        if self.maps.is_empty() {
            return Ok(());
        }
        let (desc, maps) = (self.atlas_desc(), self.maps.iter().zip(&self.fits));
        if source.could_keep(&desc) {
            let changes = self.history.advance(&self.maps, view, draws, scene);
            let mut request = Request { desc, used: 0, limitable: 0, changes };
            for (map, fit) in maps.clone() {
                request.used |= 1 << map.tile.page;
                request.limitable |= Pages::from(fit.is_some()) << map.tile.page;
            }
            self.loan = source.lend(&mut self.owner, request)?;
        } else {
            source.atlases.release(&self.owner);
        }
        // What does not count in the bounds receives shadows too, and limits must not change those.
        if self.fitted_to != scene.extents.bounds {
            self.receivers.find(camera, scene.extents.bounds);
        }
        let (held, whole) = self.loan.as_ref().map_or((0, 0), |it| (it.held, it.whole));
        self.tiles.reserve(self.maps.len());
        for (Map { viewpoint, tile }, fit) in maps.filter(|(it, _)| held >> it.tile.page & 1 == 0) {
            let fit = fit.filter(|_| whole >> tile.page & 1 == 0);
            let limits = fit.map(|(map, layout)| map.limits(lens, &self.receivers, layout));
            self.tiles.push((views.len(), *tile));
            views.push(Viewpoint { limits, ..viewpoint.clone() });
        }
        Ok(())
    }

    /// Shares the atlas among the lights, and fits their maps to what `camera` sees.
    pub(super) fn fit(
        &mut self,
        view: &View,
        sources: &[LightSource],
        (lens, camera): (&Lens, &Viewpoint),
        bounds: Bounds,
        draws: &DrawList<'_>,
        scene: &GpuScene,
    ) {
        let Some(settings) = view.shadows else { return };
        self.fitted_to = bounds;
        if sources.is_empty() || !self.receivers.find(camera, bounds) {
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
                false => bulbs_around(source.position, draws, scene),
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
                let canvas = camera.canvas.map(|_| Canvas { area: tile.area, pitch: atlas.side() });
                let viewpoint =
                    Viewpoint { ignored: ignored.clone(), canvas, ..map.viewpoint(layout) }
                        .with_detail(tile.area.extent, view.detail_error);
                self.maps.push(Map { viewpoint, tile });
                self.fits.push(source.is_directional().then_some((map, layout)));
                match source.is_directional() {
                    true => self.cascades.push(map.as_cascade(tile.packed())),
                    false => self.lamp_maps.push(map.as_lamp_map(tile.packed())),
                }
            }
        }
        if std::mem::replace(&mut self.side, atlas.side()) != self.side {
            self.pages = 0;
        }
        self.pages = self.pages.max(self.maps.last().map_or(0, |map| map.tile.page + 1));
    }
}
