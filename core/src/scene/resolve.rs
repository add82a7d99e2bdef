//! Turns pending changes into world transforms and change logs.

use super::branches::BranchWorld;
use super::storage::{Flags, Local};
use super::{CHUNK, ChangeLog, Scene, WorldRows, set_bits};
use crate::Workers;
use crate::revision::Revision;
use glam::Affine3A;
use rustc_hash::FxHashMap;
use std::mem::take;

/// The fewest transforms that are worth waking a thread for.
const GRAIN: usize = 2048;

/// Following child links costs about this many times as much per slot as testing every slot.
const LINK_COST: usize = 16;

impl Scene {
    pub(super) fn resolve(&mut self, workers: &Workers, inherited: &mut Vec<u64>) {
        self.refresh_branches();
        if take(&mut self.any_edited) {
            self.edited_at = Revision::next();
            for (flags, log) in self.flags.iter_mut().zip(&mut self.edits) {
                if flags.edited != 0 {
                    log.record(self.edited_at, take(&mut flags.edited));
                }
            }
        }
        if take(&mut self.any_dirty) {
            self.moved_at = Revision::next();
            if self.flags.iter().any(|flags| flags.dirty & flags.branch != 0) {
                self.resolve_branches(workers);
                self.dirty_children_of_moved_branches(workers, inherited);
            }
            self.resolve_slots(workers);
        }
    }

    fn resolve_branches(&mut self, workers: &Workers) {
        let mut worlds = take(&mut self.branches.worlds);
        for level in self.branches.level_ends.windows(2) {
            let (start, end) = (level[0] as usize, level[1] as usize);
            let (parents, level) = worlds[..end].split_at_mut(start);
            let size = level.len().div_ceil(workers.jobs_for(level.len(), GRAIN));
            let jobs = level.chunks_mut(size).zip(self.branches.list[start..end].chunks(size));
            workers.for_each(jobs, |(worlds, branches)| {
                for (world, branch) in worlds.iter_mut().zip(branches) {
                    let parent = &parents[branch.parent as usize];
                    world.moved = parent.moved || self.flag(branch.slot, |flags| flags.dirty);
                    if world.moved {
                        world.matrix = parent.matrix * self.local_matrix(branch.slot);
                    }
                }
            });
        }
        self.branches.worlds = worlds;
    }

    fn dirty_children_of_moved_branches(&mut self, workers: &Workers, inherited: &mut Vec<u64>) {
        let worlds = &self.branches.worlds;
        let moved = || self.branches.list.iter().zip(worlds).filter(|(_, world)| world.moved);
        let children: usize = moved().map(|(branch, _)| branch.children as usize).sum();
        inherited.clear();
        inherited.resize(self.flags.len(), 0);
        if children * LINK_COST < self.locals.len() {
            for child in moved().flat_map(|(branch, _)| self.child_slots(branch.slot)) {
                inherited[child as usize / CHUNK] |= 1 << (child as usize % CHUNK);
            }
        } else {
            let size = inherited.len().div_ceil(workers.jobs_for(self.locals.len(), 4 * GRAIN));
            workers.for_each(inherited.chunks_mut(size).enumerate(), |(job, masks)| {
                for (chunk, mask) in (job * size..).zip(masks) {
                    *mask = self.children_in_chunk(chunk, |parent| worlds[parent as usize].moved);
                }
            });
        }
        self.flags.iter_mut().zip(inherited).for_each(|(flags, mask)| flags.dirty |= *mask);
    }

    fn resolve_slots(&mut self, workers: &Workers) {
        let dirty: usize = self.flags.iter().map(|flags| flags.dirty.count_ones() as usize).sum();
        let size = self.flags.len().div_ceil(workers.jobs_for(dirty, GRAIN));
        let pass = SlotPass {
            locals: self.locals.as_chunks().0,
            parents: &self.branches.worlds,
            matrices: &self.matrices,
            revision: self.moved_at,
        };
        let worlds = self.worlds.as_chunks_mut().0.chunks_mut(size);
        let jobs = self.flags.chunks_mut(size).zip(self.moves.chunks_mut(size)).zip(worlds);
        workers.for_each(jobs.enumerate(), |(job, ((flags, logs), worlds))| {
            for (chunk, ((flags, log), worlds)) in
                (job * size..).zip(flags.iter_mut().zip(logs).zip(worlds))
            {
                if flags.dirty != 0 {
                    pass.resolve_chunk(chunk, flags, log, worlds);
                }
            }
        });
    }
}

struct SlotPass<'a> {
    locals: &'a [[Local; CHUNK]],
    parents: &'a [BranchWorld],
    matrices: &'a FxHashMap<u32, Affine3A>,
    revision: Revision,
}

impl SlotPass<'_> {
    fn resolve_chunk(
        &self,
        chunk: usize,
        flags: &mut Flags,
        log: &mut ChangeLog,
        worlds: &mut [WorldRows; CHUNK],
    ) {
        let (dirty, locals) = (take(&mut flags.dirty), &self.locals[chunk]);
        log.record(self.revision, dirty);
        let mut place = |bit: usize, local: Affine3A| {
            let parent = &self.parents[locals[bit].parent_branch as usize];
            worlds[bit] = WorldRows::new(&(parent.matrix * local));
        };
        for bit in set_bits(dirty & !flags.matrix) {
            place(bit, locals[bit].transform().to_affine());
        }
        for bit in set_bits(dirty & flags.matrix) {
            place(bit, self.matrices[&((chunk * CHUNK + bit) as u32)]);
        }
    }
}
