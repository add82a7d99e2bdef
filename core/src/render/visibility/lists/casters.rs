//! Solid objects as a pass without colour draws them: by mesh, whatever their materials.
//!
//! This is a counting sort of what is visible, so it costs nothing for what is not.

use super::batched::Lane;
use crate::backend::DrawIndexed;
use crate::render::gpu_scene::{Batches, Member};
use crate::scene::{CHUNK, set_bits};

/// Jobs take turns at ranges of this many chunks, because what is visible tends to lie together.
const CHUNKS_A_TURN: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Casters {
    found: Vec<Member>,
    /// The depth batch and mesh of each draw.
    draws: Vec<(u32, u32)>,
    /// By mesh, how many were found, and then where the next goes. All are 0 between calls.
    places: Vec<u32>,
}

impl Casters {
    /// Appends one job's share of what `seen` gives for each chunk.
    pub(super) fn gather(
        &mut self,
        batches: &Batches,
        seen: impl Fn(usize) -> u64,
        (job, jobs): (usize, usize),
        lane: &mut Lane,
    ) {
        self.places.resize(batches.meshes.len(), 0);
        for first in (job * CHUNKS_A_TURN..batches.present.len()).step_by(jobs * CHUNKS_A_TURN) {
            for chunk in first..first + CHUNKS_A_TURN {
                for node_index in set_bits(seen(chunk)).map(|bit| (chunk * CHUNK + bit) as u32) {
                    self.count(batches, node_index);
                }
            }
        }
        self.draws.sort_unstable_by_key(|&(group, _)| group);
        let mut first_instance = lane.instances.len() as u32;
        for run in self.draws.chunk_by(|a, b| a.0 == b.0) {
            for &(_, mesh) in run {
                let draw = batches.meshes[mesh as usize].draw;
                let place = &mut self.places[mesh as usize];
                let instance_count = std::mem::replace(place, first_instance);
                lane.draws.push(DrawIndexed { first_instance, instance_count, ..draw });
                first_instance += instance_count;
            }
            lane.runs.push((run[0].0, lane.draws.len()));
        }
        lane.instances.resize(first_instance as usize, 0);
        for Member { mesh, node_index } in self.found.drain(..) {
            let place = &mut self.places[mesh as usize];
            lane.instances[*place as usize] = node_index;
            *place += 1;
        }
        self.draws.drain(..).for_each(|(_, mesh)| self.places[mesh as usize] = 0);
    }

    #[inline]
    fn count(&mut self, batches: &Batches, node_index: u32) {
        let placement = batches.placement(node_index);
        let Some(group) = batches.depth_groups[placement.group as usize] else { return };
        let count = &mut self.places[placement.mesh as usize];
        if *count == 0 {
            self.draws.push((group, placement.mesh));
        }
        *count += 1;
        self.found.push(Member { mesh: placement.mesh, node_index });
    }
}
