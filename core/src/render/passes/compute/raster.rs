//! From the scene to a visibility buffer or a depth map: cull, draw the small triangles, draw the large.

use super::ComputePath;
use crate::backend::Extent;
use crate::render::graph::{Attachment, Buffer, Graph, Launch, SceneState};
use crate::render::programs::{Cull, DepthPyramid, ListHead, ListSize, ListedDraw, QueueHead};
use crate::render::programs::{Rasterize, RasterizeTiles, TriangleBindings};
use crate::render::visibility::CAMERA;
use crate::scene::CHUNK;
use fire_shaders::constants::cull::{MAX_CELLS, TALLY_CAMERA, TALLY_NOTHING};
use fire_shaders::constants::draw_list::DRAW_BITS;
use fire_shaders::constants::features::DEPTHS_ONLY;
use fire_shaders::constants::pyramid::{FIRST_CELL, REDUCTION};
use fire_shaders::constants::tiles::TILE;
use glam::UVec2;
use std::mem::offset_of;
use std::ops::Range;

/// Views share one list while it needs room for no more draws than this.
const SHARED_DRAWS: usize = 1 << 20;

/// The queue of large triangles has an entry for every two pixels, within these numbers.
const QUEUE_ENTRIES: (u64, u64) = (1 << 16, 1 << 20);

/// From this many triangles on, each invocation takes several, and searches the list less often.
const SEVERAL_TURNS: (u64, u32) = (4_000_000, 4);

/// The chunks in one row of the culling's dispatch.
const CHUNKS_ACROSS: usize = 1 << 15;

const TALLY_MAPS: u32 = TALLY_CAMERA + 1;

pub(super) fn list_bytes(draws: usize) -> u64 {
    (draws * size_of::<ListedDraw>()) as u64
}

/// One round of culling and drawing.
struct Round<'a, 'g> {
    /// Of its passes.
    names: [&'static str; 3],
    rows: Range<usize>,
    /// Of the buffer that it draws into.
    extent: Extent,
    samples: u32,
    tallies: u32,
    /// For the second phase of occlusion culling.
    pyramid: Option<&'a Buffer<'g>>,
}

fn both_ways(keys: Buffer<'_>) -> TriangleBindings<'_> {
    TriangleBindings { depths: keys.alias(), keys }
}

fn pixels(extent: Extent) -> u64 {
    u64::from(extent.width) * u64::from(extent.height)
}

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
        let mut nearest = graph.buffer("visibility", 8 * u64::from(samples) * pixels(extent));
        graph.fill(&mut nearest, 0);
        let mut target = both_ways(nearest);
        let round = |pyramid| Round {
            names: ["cull", "raster", "raster_large"],
            rows: CAMERA..CAMERA + 1,
            extent,
            samples,
            tallies: if is_shaded { TALLY_CAMERA } else { TALLY_NOTHING },
            pyramid,
        };
        self.draw(graph, &round(None), &mut target);
        if self.history.is_some() {
            let pyramid = self.pyramid(graph, &target.keys, samples);
            self.draw(graph, &round(Some(&pyramid)), &mut target);
        }
        if samples == 1 {
            self.single_keys = Some(target.keys.alias());
        }
        target.keys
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
        let mut target = both_ways(nearest);
        let countable =
            (1 << (u64::BITS - DRAW_BITS)) / (self.frame.scene.batches.placed_triangles + 1);
        let together = (SHARED_DRAWS / self.tables.count).min(countable as usize).max(1);
        for first in rows.clone().step_by(together) {
            let rows = first..rows.end.min(first + together);
            let (names, tallies) = ([name; 3], TALLY_MAPS);
            let round = Round { names, rows, extent, samples: 1, tallies, pyramid: None };
            self.draw(graph, &round, &mut target);
        }
        graph.copy_to_part(&target.keys, map);
    }

    fn draw(
        &mut self,
        graph: &mut Graph<'g>,
        round: &Round<'_, 'g>,
        target: &mut TriangleBindings<'g>,
    ) {
        for (batch, state) in self.takers(round.samples) {
            if self.class_of(batch).is_none_or(|class| class.is_placed_by_user()) {
                self.draw_share(graph, round, (batch, state), target);
            }
        }
    }

    fn draw_share(
        &mut self,
        graph: &mut Graph<'g>,
        round: &Round<'_, 'g>,
        (batch, mut state): (u32, SceneState<'_, 'g>),
        triangle: &mut TriangleBindings<'g>,
    ) {
        let (shadow, cut) = (round.tallies == TALLY_MAPS, self.has_masks || state.user.is_some());
        state.features |= DEPTHS_ONLY * u32::from(shadow);
        let is_large = self.frame.scene.batches.placed_triangles >= SEVERAL_TURNS.0;
        let turns = if is_large { SEVERAL_TURNS.1 } else { 1 };
        let queue_capacity =
            (pixels(round.extent) / 2).clamp(QUEUE_ENTRIES.0, QUEUE_ENTRIES.1) as u32;
        let canvases = self
            .frame
            .views
            .get(round.rows.clone())
            .into_iter()
            .flatten()
            .filter_map(|it| it.canvas);
        let tiles_of = |Extent { width, height }| width.div_ceil(TILE) * height.div_ceil(TILE);
        let view_tiles = canvases.map(|it| tiles_of(it.area.extent)).max().unwrap_or(1);
        let mut list_head =
            graph.buffer("list's head", size_of::<ListHead>().max(size_of::<ListSize>()) as u64);
        let mut queue_head = graph.buffer("queue's head", size_of::<QueueHead>() as u64);
        graph.fill(&mut list_head, 0);
        graph.fill(&mut queue_head, 0);
        let mut draws =
            graph.buffer("listed draws", list_bytes(self.tables.count * round.rows.len()));
        let mut queue = graph.buffer("large triangles", 16 * u64::from(queue_capacity));
        let (drawables, objects, visibility) = (&self.drawables, &self.objects, &self.views);

        let chunks = self.tables.computed.len();
        let state_of_cull = SceneState { user: None, ..state };
        let history = self.history.as_mut().filter(|_| !shadow);
        let cull = Cull {
            masks: &self.masks,
            occlusion: history.is_some(),
            history,
            // The first phase reads none.
            cells: Some(round.pyramid.unwrap_or(&self.masks)),
            head: &mut list_head,
            draws: &mut draws,
            tally: &mut self.tally,
            drawables,
            objects,
            visibility,
            first_view: round.rows.start as u32,
            first_mask: if shadow { chunks as u32 } else { 0 },
            batch,
            chunk_count: chunks as u32,
            turns,
            is_late: round.pyramid.is_some().into(),
            tallies: round.tallies,
        };
        let nodes =
            [chunks.min(CHUNKS_ACROSS) * CHUNK, chunks.div_ceil(CHUNKS_ACROSS), round.rows.len()];
        graph.compute(
            round.names[0],
            &cull,
            state_of_cull,
            Launch::Invocations(nodes.map(|it| it as u32)),
        );

        for overflow in [false, true] {
            let (head, launch) = match overflow {
                false => (Some(&mut queue_head), Launch::Indirect(&list_head, 0)),
                true => {
                    let offset = offset_of!(QueueHead, overflow_workgroups) as u64;
                    (None, Launch::Indirect(&queue_head, offset))
                }
            };
            let rasterize = Rasterize {
                size: &list_head,
                draws: &draws,
                head,
                queue: Some(&mut queue),
                drawables,
                objects,
                triangle,
                visibility,
                turns,
                queue_capacity,
                view_tiles,
                cut,
                overflow,
            };
            graph.compute(round.names[1 + usize::from(overflow)], &rasterize, state, launch);
        }
        let tiles = RasterizeTiles {
            size: &queue_head,
            queue: &queue,
            drawables,
            objects,
            triangle,
            visibility,
            queue_capacity,
            cut,
        };
        graph.compute(round.names[2], &tiles, state, Launch::Indirect(&queue_head, 0));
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
            graph.compute("pyramid", &program, self.state_for(samples), launch);
            start += if first { 0 } else { size.element_product() };
            size = next;
        }
        levels
    }
}
