//! Cuts a batch into parts that are drawn one after another in the same memory. No pixel depends on the cut.

use super::lamps::Lamps;
use crate::Extent;
use crate::render::BatchCamera;
use fire_shaders::constants::batch_views::NO_ROW;
use std::ops::Range;

/// A part has as many cameras as fit in this memory, and at least one.
const PART_BYTES: u64 = 96 << 20;

/// Every device's dispatches reach this far, at 8 rows of pixels for each workgroup.
const MAX_CAMERAS: usize = 1024;
const MAX_PIXEL_ROWS: u32 = 8 * 65_535;

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub(super) cameras: Range<usize>,
    /// In the table of views, the maps that it draws.
    pub(super) map_rows: Range<usize>,
}

/// Where the maps of a world or a camera start: in the table of views, and in the buffer of depths.
#[derive(Clone, Copy, Debug)]
pub(super) struct MapPlace {
    pub(super) first_row: u32,
    pub(super) first_map: u32,
}

#[derive(Default)]
pub(super) struct Parts {
    pub(super) parts: Vec<Part>,
    /// A world's index for each run of its cameras within a part.
    pub(super) worlds: Vec<(usize, MapPlace)>,
    /// By camera: its index in `worlds`, and its place in its part.
    pub(super) cameras: Vec<(u32, u32, MapPlace)>,
    /// The rows of the table of views. The cameras' own come first.
    pub(super) rows: usize,
    /// The most that one part has.
    pub(super) most_cameras: usize,
    pub(super) most_maps: u32,
}

/// Of one camera.
pub(super) fn sample_bytes(extent: Extent, samples: u32) -> u64 {
    8 * u64::from(samples) * u64::from(extent.width) * u64::from(extent.height)
}

impl Parts {
    pub(super) fn cut(
        &mut self,
        cameras: &[BatchCamera],
        extent: Extent,
        samples: u32,
        lamps: &Lamps,
    ) {
        self.parts.clear();
        self.worlds.clear();
        self.cameras.clear();
        (self.rows, self.most_cameras, self.most_maps) = (cameras.len(), 0, 0);
        let own_bytes = sample_bytes(extent, samples) + lamps.bytes_of(lamps.camera_maps);
        let most = MAX_CAMERAS.min((MAX_PIXEL_ROWS / extent.height) as usize);
        let mut start = 0;
        while start < cameras.len() {
            let mut bytes = 0;
            let fitting = (start..cameras.len().min(start + most)).take_while(|&index| {
                let is_new = index == start || cameras[index].world != cameras[index - 1].world;
                bytes += own_bytes + if is_new { lamps.bytes_of(lamps.world_maps) } else { 0 };
                bytes <= PART_BYTES
            });
            let end = start + fitting.count().max(1);
            self.add(cameras, start..end, lamps);
            start = end;
        }
    }

    fn add(&mut self, all: &[BatchCamera], cameras: Range<usize>, lamps: &Lamps) {
        let runs = all[cameras.clone()].chunk_by(|a, b| a.world == b.world);
        // The maps of the last part's first world are still at the front of the buffer.
        let kept = self.parts.last().map(|last| all[last.cameras.start].world);
        let (first_row, first_world) = (self.rows, self.worlds.len());
        let mut maps = 0;
        for (index, run) in runs.clone().enumerate() {
            let is_kept = index == 0 && kept == Some(run[0].world);
            let first_row = if is_kept { NO_ROW } else { self.take_rows(lamps.world_maps) };
            self.worlds.push((run[0].world, MapPlace { first_row, first_map: maps }));
            maps += lamps.world_maps;
        }
        let worlds =
            runs.zip(first_world as u32..).flat_map(|(run, at)| run.iter().map(move |_| at));
        for (picture, world) in (0..).zip(worlds) {
            let place = MapPlace { first_row: self.take_rows(lamps.camera_maps), first_map: maps };
            self.cameras.push((world, picture, place));
            maps += lamps.camera_maps;
        }
        self.most_cameras = self.most_cameras.max(cameras.len());
        self.most_maps = self.most_maps.max(maps);
        self.parts.push(Part { cameras, map_rows: first_row..self.rows });
    }

    fn take_rows(&mut self, count: u32) -> u32 {
        self.rows += count as usize;
        self.rows as u32 - count
    }
}
