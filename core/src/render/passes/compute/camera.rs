//! What one view has the rasteriser draw: its visibility buffer, with occlusion culling, and its depth maps.

use super::ComputePath;
use super::raster::{Round, pixels};
use crate::backend::Extent;
use crate::render::graph::{Attachment, Buffer, Graph, Launch};
use crate::render::programs::DepthPyramid;
use crate::render::visibility::CAMERA;
use fire_shaders::constants::cull::{MAX_CELLS, TALLY_CAMERA, TALLY_NOTHING};
use fire_shaders::constants::pyramid::{FIRST_CELL, REDUCTION};
use glam::UVec2;
use std::ops::Range;

impl<'g> ComputePath<'_, 'g> {
    /// The camera's visibility buffer. Only the one that is shaded counts in the frame's report.
    pub(super) fn keys(
        &mut self,
        graph: &mut Graph<'g>,
        samples: u32,
        is_shaded: bool,
    ) -> Buffer<'g> {
        if let Some(keys) = self.single_keys.as_ref().filter(|_| samples == 1) {
            return keys.alias();
        }
        let extent = self.frame.extent;
        let mut keys = graph.buffer("visibility", 8 * u64::from(samples) * pixels(extent));
        graph.fill(&mut keys, 0);
        let tallies = if is_shaded { TALLY_CAMERA } else { TALLY_NOTHING };
        let round = Round::of_cameras(CAMERA..CAMERA + 1, extent, samples, tallies);
        self.raster.draw(graph, &round, &mut keys);
        if self.raster.history.is_some() {
            let pyramid = self.pyramid(graph, &keys, samples);
            self.raster.draw(graph, &Round { pyramid: Some(&pyramid), ..round }, &mut keys);
        }
        if samples == 1 {
            self.single_keys = Some(keys.alias());
        }
        keys
    }

    /// Replaces a layer of depths by what these rows of the table of views see, each in its canvas.
    pub(in crate::render::passes) fn depth_map(
        &mut self,
        graph: &mut Graph<'g>,
        name: &'static str,
        rows: Range<usize>,
        (extent, map): (Extent, Attachment<'_, 'g>),
    ) {
        let mut nearest = graph.buffer("depth map", 4 * pixels(extent));
        graph.fill(&mut nearest, 0);
        let canvases = self.frame.views.get(rows.clone()).into_iter().flatten();
        let extents = canvases.filter_map(|it| Some(it.canvas?.area.extent));
        let largest = extents.max_by_key(|&it| pixels(it)).unwrap_or(Extent::new(1, 1));
        let round = Round { pixels: pixels(extent), ..Round::of_maps(name, rows, largest) };
        self.raster.draw(graph, &round, &mut nearest);
        graph.copy_to_part(&nearest, map);
    }

    /// Its levels go on until culling can test the whole picture against the last.
    fn pyramid(&self, graph: &mut Graph<'g>, keys: &Buffer<'g>, samples: u32) -> Buffer<'g> {
        let picture = UVec2::new(self.frame.extent.width, self.frame.extent.height);
        let reduced = |size: UVec2, by: u32| size.map(|side| side.div_ceil(by));
        let sizes = std::iter::successors(Some(reduced(picture, FIRST_CELL)), |&size| {
            (size.max_element() > MAX_CELLS).then(|| reduced(size, REDUCTION))
        });
        let cells: u32 = sizes.clone().map(UVec2::element_product).sum();
        let mut levels = graph.buffer("depth pyramid", 4 * u64::from(cells));
        let (mut size, mut start) = (picture, 0);
        for (level, next) in sizes.enumerate() {
            let first = level == 0;
            let program =
                DepthPyramid { keys: Some(keys), levels: &mut levels, size, start, first };
            let launch = Launch::Invocations([next.x, next.y, 1]);
            graph.compute("pyramid", &program, self.raster.state_for(samples), launch);
            start += if first { 0 } else { size.element_product() };
            size = next;
        }
        levels
    }
}
