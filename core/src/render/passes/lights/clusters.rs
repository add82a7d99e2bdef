//! Which lights reach each cell of a grid over the view, after Olsson, Billeter and Assarsson,
//! "Clustered Deferred and Forward Shading" (2012).

use crate::render::passes::lens::Lens;
use fire_shaders::constants::lights::{SLICES, TILES_ACROSS, TILES_DOWN};
use glam::{UVec2, Vec2, Vec3};

pub(super) const TILES: UVec2 = UVec2::new(TILES_ACROSS, TILES_DOWN);
const CELLS: usize = (TILES.x * TILES.y * SLICES) as usize;

/// Slices grow with distance, but the last is at most this many times as deep as the first.
const MAX_GROWTH: f32 = 64.0;

/// The slice at a depth is `log2(depth * scale + offset) * density`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slicing {
    pub(super) scale: f32,
    pub(super) offset: f32,
    pub(super) density: f32,
}

impl Slicing {
    fn new(lens: &Lens, (near, far): (f32, f32)) -> Self {
        let growth = if lens.perspective { (far / near).clamp(2.0, MAX_GROWTH) } else { 2.0 };
        // Slices thinner than the depths are precise would be chosen by rounding.
        let length = (far - near).max(1e-3 * far.abs()).max(1e-30);
        let scale = (growth - 1.0) / length;
        Self { scale, offset: 1.0 - near * scale, density: SLICES as f32 / growth.log2() }
    }

    fn slice_at(&self, depth: f32) -> u32 {
        let slice = (depth * self.scale + self.offset).max(1.0).log2() * self.density;
        (slice as u32).min(SLICES - 1)
    }

    fn start_of(&self, slice: u32) -> f32 {
        ((slice as f32 / self.density).exp2() - self.offset) / self.scale
    }
}

/// The tiles of one slice that one light may reach.
#[derive(Clone, Copy, Debug)]
struct Patch {
    light: u32,
    slice: u32,
    first: UVec2,
    last: UVec2,
}

impl Patch {
    fn rows(&self) -> impl Iterator<Item = std::ops::RangeInclusive<usize>> {
        (self.first.y..=self.last.y).map(|y| {
            let row = (self.slice * TILES.y + y) * TILES.x;
            (row + self.first.x) as usize..=(row + self.last.x) as usize
        })
    }

    fn cells(&self) -> usize {
        (self.last - self.first + 1).element_product() as usize
    }
}

#[derive(Debug, Default)]
pub(super) struct Clusters {
    pub(super) slicing: Slicing,
    /// Where each slice starts, and where the last ends.
    depths: [f32; SLICES as usize + 1],
    patches: Vec<Patch>,
    entries: usize,
    /// Where each cell's list starts, where the last one ends, and then the lists.
    table: Vec<u32>,
}

impl Clusters {
    /// Empties the grid, and spreads it over the `depths` at which there is something to light.
    pub(super) fn restart(&mut self, lens: &Lens, depths: (f32, f32)) {
        self.slicing = Slicing::new(lens, depths);
        self.depths = std::array::from_fn(|slice| self.slicing.start_of(slice as u32));
        self.depths[0] = depths.0;
        self.patches.clear();
        self.entries = 0;
    }

    /// Adds a light that is confined to a sphere, with its centre as [`Lens::locate`] gives it.
    /// Refuses one that fills most of the grid, which is cheaper to put in every list at once.
    pub(super) fn add(&mut self, lens: &Lens, light: u32, center: Vec3, radius: f32) -> bool {
        let before = self.patches.len();
        let [first, last] = [-radius, radius].map(|way| self.slicing.slice_at(center.z + way));
        for slice in first..=last {
            let near = self.depths[slice as usize].max(center.z - radius);
            let far = self.depths[slice as usize + 1].min(center.z + radius);
            if near > far {
                continue;
            }
            let gap = center.z.clamp(near, far) - center.z;
            let widest = (radius * radius - gap * gap).max(0.0).sqrt();
            // As tiles count, y points down.
            let middle = center.truncate() * Vec2::new(1.0, -1.0);
            let axis = 1.0 + lens.middle / lens.half_size * Vec2::new(-1.0, 1.0);
            let tile =
                |at: Vec2, depth| (at / lens.half_size_at(depth) + axis) * TILES.as_vec2() / 2.0;
            let low = tile(middle - widest, near).min(tile(middle - widest, far));
            let high = tile(middle + widest, near).max(tile(middle + widest, far));
            if high.cmpge(Vec2::ZERO).all() && low.cmplt(TILES.as_vec2()).all() {
                let (first, last) = (low.as_uvec2(), high.as_uvec2().min(TILES - 1));
                self.patches.push(Patch { light, slice, first, last });
            }
        }
        let cells: usize = self.patches[before..].iter().map(Patch::cells).sum();
        let fits = cells <= CELLS * 3 / 4;
        match fits {
            true => self.entries += cells,
            false => self.patches.truncate(before),
        }
        fits
    }

    /// The number of words in [`Self::table`].
    pub(super) fn table_length(&self) -> usize {
        if self.entries == 0 { 0 } else { CELLS + 1 + self.entries }
    }

    /// `clusters` in `lights.wesl`, or nothing if no cell has a light.
    pub(super) fn table(&mut self) -> &[u32] {
        self.table.clear();
        self.table.resize(self.table_length(), 0);
        if self.entries == 0 {
            return &self.table;
        }
        for row in self.patches.iter().flat_map(Patch::rows) {
            self.table[row].iter_mut().for_each(|count| *count += 1);
        }
        let mut end = CELLS as u32 + 1;
        for cell in &mut self.table[..=CELLS] {
            end += *cell;
            *cell = end;
        }
        // Filling each list from its end leaves the cell pointing at its start.
        for patch in self.patches.iter().rev() {
            for cell in patch.rows().flatten() {
                self.table[cell] -= 1;
                let at = self.table[cell] as usize;
                self.table[at] = patch.light;
            }
        }
        &self.table
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Camera, Extent, Projection};
    use glam::Quat;

    #[test]
    fn a_cell_lists_every_light_that_reaches_it_and_few_others() {
        let orthographic = Projection::Orthographic { half_height: 20.0, near: -5.0, far: 90.0 };
        let pinhole = Projection::Pinhole {
            focal_length: Vec2::new(900.0, 700.0),
            principal_point: Vec2::new(500.0, 600.0),
            image: Extent::new(1600, 900),
            near: 0.1,
            far: None,
        };
        for projection in [Projection::perspective(1.0, 0.1), orthographic, pinhole] {
            let camera = Camera::new(Vec3::ZERO, Quat::IDENTITY, projection).unwrap();
            let lens = Lens::of(&camera, Extent::new(1600, 900));
            // Points that fill the view evenly, with where they are in the picture.
            let points = (0..20_000_u32).map(|index| {
                let unit =
                    (f64::from(index) * glam::DVec3::new(0.819_172, 0.671_043, 0.549_7)).fract();
                let (pixel, depth) = (unit.truncate().as_vec2(), 0.1 + 60.0 * unit.z as f32);
                let across = (2.0 * pixel - 1.0) * Vec2::new(1.0, -1.0) * lens.half_size_at(depth);
                ((across + lens.middle * depth).extend(depth), pixel)
            });
            let lights: Vec<_> = points.clone().take(500).map(|(at, _)| (at, 2.0)).collect();
            let mut clusters = Clusters::default();
            clusters.restart(&lens, (0.1, 60.1));
            for (light, &(center, radius)) in (0..).zip(&lights) {
                assert!(clusters.add(&lens, light, center, radius));
            }
            let (slicing, table) = (clusters.slicing, clusters.table());
            let (mut listed, mut reached) = (0, 0);
            for (point, pixel) in points {
                let tile = (pixel * TILES.as_vec2()).as_uvec2();
                let cell =
                    ((slicing.slice_at(point.z) * TILES.y + tile.y) * TILES.x + tile.x) as usize;
                let list = &table[table[cell] as usize..table[cell + 1] as usize];
                listed += list.len();
                for (light, (center, radius)) in (0..).zip(&lights) {
                    if point.distance(*center) < *radius {
                        assert!(list.contains(&light), "light {light} at {point}");
                        reached += 1;
                    }
                }
            }
            assert!(reached > 1000, "{reached}");
            assert!(listed < 20_000 * lights.len() / 40, "{listed}");
        }
    }
}
