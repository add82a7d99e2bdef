//! Solid objects as a pass without colour draws them: by mesh, whatever their materials.
//!
//! This is a counting sort of what is visible, so it costs nothing for what is not.

use super::lane::Lane;
use crate::render::gpu_scene::{Batches, MAX_LEVELS, Member, Placement};
use crate::render::visibility::Visibility;
use crate::render::visibility::detail::LevelChooser;
use crate::scene::{CHUNK, set_bits};

/// Jobs take turns at ranges of this many chunks, because what is visible tends to lie together.
const CHUNKS_A_TURN: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Casters {
    by_level: [CountingSort; MAX_LEVELS],
}

#[derive(Debug, Default)]
struct CountingSort {
    found: Vec<Member>,
    /// The depth batch and mesh of each draw.
    draws: Vec<(u32, u32)>,
    /// By mesh, how many were found, and then where the next goes. All are 0 between calls.
    places: Vec<u32>,
}

impl Casters {
    /// Appends one job's share of what the viewpoint sees to the lane of each level of detail.
    pub(super) fn gather(
        &mut self,
        chooser: LevelChooser<'_>,
        visibility: &Visibility,
        viewpoint: usize,
        (job, jobs): (usize, usize),
        lanes: &mut [Lane],
    ) {
        let batches = &chooser.scene.batches;
        for first in (job * CHUNKS_A_TURN..batches.present.len()).step_by(jobs * CHUNKS_A_TURN) {
            for chunk in first..first + CHUNKS_A_TURN {
                for bit in set_bits(visibility.seen_by(viewpoint, chunk)) {
                    let node_index = (chunk * CHUNK + bit) as u32;
                    let Placement { group, mesh } = batches.placement(node_index);
                    let Some(group) = batches.depth_groups[group as usize] else { continue };
                    let level = chooser.level(viewpoint, mesh, node_index);
                    self.by_level[level].count(group, Member { mesh, node_index });
                }
            }
        }
        for (level, (sort, lane)) in self.by_level.iter_mut().zip(lanes).enumerate() {
            sort.drain_into(batches, level, lane);
        }
    }
}

impl CountingSort {
    fn drain_into(&mut self, batches: &Batches, level: usize, lane: &mut Lane) {
        self.draws.sort_unstable_by_key(|&(group, _)| group);
        let mut first_instance = lane.instances.len() as u32;
        for &(group, mesh) in &self.draws {
            let count = std::mem::replace(&mut self.places[mesh as usize], first_instance);
            lane.add_draw(batches, (group, mesh), level, first_instance..first_instance + count);
            first_instance += count;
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
    fn count(&mut self, group: u32, member: Member) {
        if member.mesh as usize >= self.places.len() {
            self.places.resize(member.mesh as usize + 1, 0);
        }
        let count = &mut self.places[member.mesh as usize];
        if *count == 0 {
            self.draws.push((group, member.mesh));
        }
        *count += 1;
        self.found.push(member);
    }
}
