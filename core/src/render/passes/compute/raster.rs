//! From the scene to a visibility buffer or a depth map: cull, draw the small triangles, draw the large.

use super::Rasterizer;
use crate::backend::Extent;
use crate::render::graph::{Buffer, Graph, Launch, SceneState};
use crate::render::programs::{Cull, ListHead, ListSize, ListedDraw, QueueHead};
use crate::render::programs::{Rasterize, RasterizeTiles, TriangleBindings};
use crate::scene::CHUNK;
use fire_shaders::constants::cull::TALLY_CAMERA;
use fire_shaders::constants::draw_list::{DRAW_BITS, MAX_GROUPS_DOWN};
use fire_shaders::constants::features::{BODIES, DEPTHS_ONLY};
use fire_shaders::constants::tiles::TILE;
use std::mem::offset_of;
use std::ops::Range;

/// Views share one list while it needs room for no more draws than this.
const SHARED_DRAWS: usize = 1 << 20;

/// The queue of large triangles has an entry for every two pixels, within these numbers.
const QUEUE_ENTRIES: (u64, u64) = (1 << 16, 1 << 20);

/// A batch draws more of its triangles as small ones.
const BATCH_QUEUE_ENTRIES: u64 = 1 << 18;

/// From this many triangles on, each invocation takes several, and searches the list less often.
const SEVERAL_TURNS: (u64, u32) = (4_000_000, 4);

/// The chunks in one row of the culling's dispatch.
const CHUNKS_ACROSS: usize = 1 << 15;

const TALLY_MAPS: u32 = TALLY_CAMERA + 1;

pub(super) fn list_bytes(draws: usize) -> u64 {
    (draws * size_of::<ListedDraw>()) as u64
}

/// One round of culling and drawing.
pub(in crate::render::passes) struct Round<'a, 'g> {
    /// Of its passes.
    pub(super) names: [&'static str; 3],
    pub(super) rows: Range<usize>,
    /// Of the largest view, and the pixels of all together.
    pub(super) extent: Extent,
    pub(super) pixels: u64,
    pub(super) samples: u32,
    pub(super) tallies: u32,
    /// For the second phase of occlusion culling.
    pub(super) pyramid: Option<&'a Buffer<'g>>,
}

impl Round<'_, '_> {
    /// Draws keys.
    pub(in crate::render::passes) fn of_cameras(
        rows: Range<usize>,
        extent: Extent,
        samples: u32,
        tallies: u32,
    ) -> Self {
        let (names, pixels) =
            (["cull", "raster", "raster_large"], pixels(extent) * rows.len() as u64);
        Self { names, rows, extent, pixels, samples, tallies, pyramid: None }
    }

    /// Draws depths.
    pub(in crate::render::passes) fn of_maps(
        name: &'static str,
        rows: Range<usize>,
        extent: Extent,
    ) -> Self {
        Self { names: [name; 3], ..Self::of_cameras(rows, extent, 1, TALLY_MAPS) }
    }
}

pub(super) fn pixels(extent: Extent) -> u64 {
    u64::from(extent.width) * u64::from(extent.height)
}

impl<'g> Rasterizer<'_, 'g> {
    /// Adds what the round's rows see to `target`, each in its canvas.
    pub(in crate::render::passes) fn draw(
        &mut self,
        graph: &mut Graph<'g>,
        round: &Round<'_, 'g>,
        target: &mut Buffer<'g>,
    ) {
        let Some(listable) = SHARED_DRAWS.checked_div(self.tables.count) else { return };
        let countable = (1 << (u64::BITS - DRAW_BITS)) / (self.batches.placed_triangles + 1);
        let together = listable.min(countable as usize).clamp(1, MAX_GROUPS_DOWN as usize);
        let mut target = TriangleBindings { depths: target.alias(), keys: target.alias() };
        for first in round.rows.clone().step_by(together) {
            let round = Round { rows: first..round.rows.end.min(first + together), ..*round };
            for (batch, state) in self.takers(round.samples) {
                if self.class_of(batch).is_none_or(|class| class.is_placed_by_user()) {
                    self.draw_share(graph, &round, (batch, state), &mut target);
                }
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
        let is_large = self.batches.placed_triangles * round.rows.len() as u64 >= SEVERAL_TURNS.0;
        let turns = if is_large { SEVERAL_TURNS.1 } else { 1 };
        let most = if state.features & BODIES == 0 { QUEUE_ENTRIES.1 } else { BATCH_QUEUE_ENTRIES };
        let queue_capacity = (round.pixels / 2).clamp(QUEUE_ENTRIES.0, most) as u32;
        let view_tiles = round.extent.width.div_ceil(TILE) * round.extent.height.div_ceil(TILE);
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
}
