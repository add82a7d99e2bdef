//! Sharing an array of square pages among the shadow maps.
//!
//! A map of level `n` is a page halved `n` times. Laid out from the largest to the smallest along a
//! Morton curve, such tiles leave no gaps.

use super::fit::Layout;
use crate::render::Shadows;
use crate::{Extent, Rect};

/// Maps get smaller until they fit in this many pages.
const PAGES: u64 = 8;

/// The least side of a map. Only at this size can maps take more than [`PAGES`].
const MIN_SIDE: u32 = 32;

/// Pages below this size grow, so that a low resolution still leaves each map `FAIR_SIDE` texels.
const MAX_GROWN_SIDE: u32 = 2048;
const FAIR_SIDE: u64 = 64;

/// A bit for each page. The most lights, at the least size, take 13.
pub(super) type Pages = u32;

/// What one light asks of the atlas.
#[derive(Clone, Copy, Debug)]
pub(super) struct Claim {
    /// The light's index.
    pub(super) light: usize,
    pub(super) maps: u32,
    /// From 0 to 1. A light that matters a quarter as much is halved one step earlier.
    pub(super) importance: f32,
    /// How often its maps are halved from the full resolution, if there is room.
    pub(super) least_halvings: u32,
    /// How often they are, once the atlas is shared out.
    pub(super) halvings: u32,
}

/// Where one map lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tile {
    pub(super) page: u32,
    pub(super) area: Rect,
}

impl Tile {
    /// As `ShadowLookup::tile` holds it.
    pub(super) fn packed(self) -> u32 {
        self.area.x | self.area.y << 12 | self.page << 24
    }
}

pub(super) struct Atlas {
    settings: Shadows,
    /// How often a page was doubled from the full resolution.
    doublings: u32,
    /// The most halvings that a map can have.
    deepest: u32,
    /// How much is taken, in maps of the least size.
    used: u64,
}

impl Atlas {
    /// Settles the size of each claim's maps, and sorts the claims in the order in which they must
    /// take their tiles.
    pub(super) fn share(settings: Shadows, claims: &mut [Claim]) -> Self {
        let maps: u64 = claims.iter().map(|claim| u64::from(claim.maps)).sum();
        let deepest = (settings.resolution / MIN_SIDE).ilog2();
        let mut atlas = Self { settings, doublings: 0, deepest, used: 0 };
        while 2 * atlas.side() <= MAX_GROWN_SIDE
            && maps * FAIR_SIDE.pow(2) > PAGES * u64::from(atlas.side()).pow(2)
        {
            atlas.doublings += 1;
        }
        // No map is halved more than this many times before the most important ones are.
        const MAX_LEAD: f32 = 4.0;
        const STEPS_A_HALVING: f32 = 4.0;
        for step in 0..=((MAX_LEAD + deepest as f32) * STEPS_A_HALVING) as u32 {
            let mut needed = 0;
            for claim in claims.iter_mut() {
                let lead = (-0.5 * claim.importance.log2()).min(MAX_LEAD);
                let halvings = (step as f32 / STEPS_A_HALVING - MAX_LEAD + lead) as u32;
                claim.halvings = halvings.max(claim.least_halvings).min(deepest);
                needed += u64::from(claim.maps) * atlas.size_of(claim.halvings);
            }
            if needed <= PAGES * atlas.page_size() {
                break;
            }
        }
        claims.sort_unstable_by_key(|claim| (claim.halvings, claim.light));
        atlas
    }

    /// Of a page, in texels.
    pub(super) fn side(&self) -> u32 {
        self.settings.resolution << self.doublings
    }

    pub(super) fn layout(&self, halvings: u32) -> Layout {
        let Shadows { resolution, filter_radius, .. } = self.settings;
        let side = resolution >> halvings;
        // A smaller filter keeps edges about as soft, and lets no light creep under a wall.
        let least = if side >= 256 { filter_radius.min(2) } else { 1 };
        Layout { side, filter_radius: filter_radius.div_ceil(1 << halvings).max(least) }
    }

    /// The next tile, which is no larger than any before it.
    pub(super) fn take(&mut self, halvings: u32) -> Tile {
        let index = self.used % self.page_size() / self.size_of(halvings);
        let page = (self.used / self.page_size()) as u32;
        self.used += self.size_of(halvings);
        // Each step of the curve picks a quarter. Halves are rounded down, so any side will do.
        let offset = |axis: u32| {
            let levels = halvings + self.doublings;
            let is_far = |level: &u32| index >> (2 * (levels - level) + axis) & 1 != 0;
            (1..=levels).filter(is_far).map(|level| self.side() >> level).sum()
        };
        let side = self.settings.resolution >> halvings;
        Tile { page, area: Rect { x: offset(0), y: offset(1), extent: Extent::new(side, side) } }
    }

    fn size_of(&self, halvings: u32) -> u64 {
        1 << (2 * (self.deepest - halvings))
    }

    fn page_size(&self) -> u64 {
        self.size_of(0) << (2 * self.doublings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claims(count: usize, maps: u32) -> Vec<Claim> {
        let importance = |light| 1.0 / (1 + light % 97) as f32;
        let claim = |light| Claim {
            light,
            maps,
            importance: importance(light),
            least_halvings: 0,
            halvings: 0,
        };
        (0..count).map(claim).collect()
    }

    #[test]
    fn tiles_never_overlap_and_more_important_lights_get_larger_ones() {
        for (resolution, count) in [(256, 5), (256, 200), (1000, 40), (2048, 9), (4095, 150)] {
            let mut claims = claims(count, 6);
            let mut atlas = Atlas::share(Shadows { resolution, ..Shadows::default() }, &mut claims);
            let page = Extent::new(atlas.side(), atlas.side());
            let mut tiles = Vec::<Tile>::new();
            for claim in &claims {
                assert!(
                    claims.iter().all(
                        |it| it.importance <= claim.importance || it.halvings <= claim.halvings
                    )
                );
                for _ in 0..claim.maps {
                    let tile = atlas.take(claim.halvings);
                    assert!(tile.area.fits(page) && u64::from(tile.page) < PAGES, "{tile:?}");
                    let before = |a: Rect, b: Rect| {
                        a.x + a.extent.width <= b.x || a.y + a.extent.height <= b.y
                    };
                    let apart = |it: &Tile| {
                        it.page != tile.page
                            || before(it.area, tile.area)
                            || before(tile.area, it.area)
                    };
                    assert!(tiles.iter().all(apart), "{tile:?}");
                    tiles.push(tile);
                }
            }
            assert!(count < 10 || claims[0].halvings < claims[count - 1].halvings, "{count}");
        }
    }

    #[test]
    fn the_most_lights_fit_in_bounded_memory_at_any_resolution() {
        let count =
            Shadows::MAX_DIRECTIONAL_LIGHTS + Shadows::MAX_SPOT_LIGHTS + Shadows::MAX_POINT_LIGHTS;
        for resolution in [256, 257, 1023, 1025, 2047, 2048, 4096] {
            let mut claims = claims(count, 6);
            let mut atlas = Atlas::share(Shadows { resolution, ..Shadows::default() }, &mut claims);
            let maps = claims.iter().flat_map(|claim| [claim.halvings; 6]);
            let pages = maps.fold(0, |_, halvings| u64::from(atlas.take(halvings).page) + 1);
            let bytes = 4 * pages * u64::from(atlas.side()).pow(2);
            assert!(
                pages <= 13 && bytes <= (208 << 20).max(4 * PAGES * u64::from(resolution).pow(2)),
                "{resolution}"
            );
        }
    }
}
