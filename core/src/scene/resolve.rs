//! Turns pending changes into world transforms and change logs.

use super::lanes::{Affine4, Scattered, quads};
use super::storage::Local;
use super::{CHUNK, Scene, WorldRows, set_bits};
use crate::Workers;
use crate::revision::Revision;
use glam::Affine3A;
use rustc_hash::FxHashMap;
use std::mem::take;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The fewest transforms that are worth waking a thread for.
pub(crate) const GRAIN: usize = 1024;

/// Reaching a chunk, in several tables, costs about as much as this many of its transforms.
const CHUNK_COST: usize = 4;

/// [`GRAIN`] for one level of a hierarchy, whose threads are awake from the level before.
const LEVEL_GRAIN: usize = 256;

/// Following child links costs about this many times as much per node as testing every node.
const LINK_COST: usize = 16;

impl Scene {
    /// How many jobs to cut the chunks into when `count` of them have moved. Every stage of a frame
    /// makes the same cuts, so that each thread finds its nodes in its cache.
    pub(crate) fn jobs_for_moves(&self, count: usize, workers: &Workers) -> usize {
        workers.jobs_for(count + CHUNK_COST * count.min(self.flags.len()), GRAIN)
    }

    pub(super) fn resolve(&mut self, workers: &Workers, inherited: &mut Vec<u32>) {
        self.refresh_branches();
        if take(&mut self.any_edited) {
            self.edited_at = Revision::next();
            for (flags, log) in self.flags.iter_mut().zip(&mut self.edits) {
                if flags.edited != 0 {
                    log.record(self.edited_at, take(&mut flags.edited));
                }
            }
        }
        if self.pending.count == 0 {
            return;
        }
        self.moved_at = Revision::next();
        let children = if self.pending.branches { self.resolve_branches(workers) } else { 0 };
        let test_every_node = children * LINK_COST >= self.locals.len();
        if children > 0 && !test_every_node {
            let branches = self.branches.list.iter().zip(&self.branches.moved);
            let moved = branches.filter(|(_, moved)| **moved);
            inherited.extend(moved.flat_map(|(branch, _)| self.child_indices(branch.node_index)));
            inherited.drain(..).for_each(|child| self.mark_dirty(child));
        }
        let work = take(&mut self.pending).count + if test_every_node { children } else { 0 };
        let work = work.min(self.locals.len());
        self.moves_so_far += work as u64;
        self.resolve_nodes(workers, work, test_every_node);
    }

    /// Returns how many children the branches that moved have.
    fn resolve_branches(&mut self, workers: &Workers) -> usize {
        let (mut worlds, mut moved) =
            (take(&mut self.branches.worlds), take(&mut self.branches.moved));
        let children = AtomicUsize::new(0);
        let grain = if self.locals.len() < 4 * GRAIN { GRAIN } else { LEVEL_GRAIN };
        for level in self.branches.level_ends.windows(2) {
            let (start, end) = (level[0] as usize, level[1] as usize);
            let (parents, worlds) = worlds[..end].split_at_mut(start);
            let (parents_moved, moved) = moved[..end].split_at_mut(start);
            let composer = Composer { locals: &self.locals, parents, matrices: &self.matrices };
            let size = worlds.len().div_ceil(workers.jobs_for(worlds.len(), grain));
            let branches = self.branches.list[start..end].chunks(size);
            let jobs = worlds.chunks_mut(size).zip(moved.chunks_mut(size)).zip(branches);
            workers.for_each(jobs, |((worlds, moved), branches)| {
                let mut count = 0;
                let chunks = worlds.chunks_mut(CHUNK).zip(moved.chunks_mut(CHUNK));
                for ((worlds, moved), branches) in chunks.zip(branches.chunks(CHUNK)) {
                    let (mut dirty, mut matrix) = (0, 0);
                    for (bit, (moved, branch)) in moved.iter_mut().zip(branches).enumerate() {
                        *moved = parents_moved[branch.parent as usize]
                            || self.flag(branch.node_index, |f| f.dirty);
                        count += usize::from(*moved) * branch.children as usize;
                        dirty |= u64::from(*moved) << bit;
                        matrix |=
                            u64::from(self.flag(branch.node_index, |flags| flags.matrix)) << bit;
                    }
                    let node_index = |bit: usize| branches[bit].node_index as usize;
                    composer.compose(quads(dirty & !matrix), node_index, worlds);
                    composer.compose_matrices(dirty & matrix, node_index, worlds);
                }
                children.fetch_add(count, Relaxed);
            });
        }
        (self.branches.worlds, self.branches.moved) = (worlds, moved);
        children.into_inner()
    }

    fn resolve_nodes(&mut self, workers: &Workers, work: usize, test_every_node: bool) {
        let size = self.flags.len().div_ceil(self.jobs_for_moves(work, workers));
        let (parents, parents_moved) = (&self.branches.worlds, &self.branches.moved);
        let composer = Composer { locals: &self.locals, parents, matrices: &self.matrices };
        let revision = self.moved_at;
        let worlds = self.worlds.chunks_mut(size * CHUNK);
        let jobs = self.flags.chunks_mut(size).zip(self.moves.chunks_mut(size)).zip(worlds);
        workers.for_each(jobs.enumerate(), |(job, ((flags, logs), worlds))| {
            let (start, mut scattered) = (job * size * CHUNK, Scattered::default());
            let flush = |scattered: &mut Scattered, worlds: &mut [WorldRows]| {
                scattered
                    .flush(|all| composer.compose(all.iter().copied(), |at| start + at, worlds));
            };
            for (chunk, (flags, log)) in flags.iter_mut().zip(logs).enumerate() {
                let node_index = |bit: usize| start + chunk * CHUNK + bit;
                if test_every_node {
                    for bit in set_bits(flags.alive & !flags.dirty) {
                        let parent = composer.locals[node_index(bit)].parent_branch as usize;
                        flags.dirty |= u64::from(parents_moved[parent]) << bit;
                    }
                }
                if flags.dirty == 0 {
                    continue;
                }
                let dirty = take(&mut flags.dirty);
                log.record(revision, dirty);
                let (own, by_parts) =
                    (&mut worlds.as_chunks_mut::<CHUNK>().0[chunk], dirty & !flags.matrix);
                composer.compose_matrices(dirty & flags.matrix, node_index, own);
                if !Scattered::suits(by_parts) {
                    composer.compose(quads(by_parts), node_index, own);
                } else if scattered.add(chunk * CHUNK, by_parts) {
                    flush(&mut scattered, worlds);
                }
            }
            flush(&mut scattered, worlds);
        });
    }
}

struct Composer<'a> {
    locals: &'a [Local],
    parents: &'a [WorldRows],
    matrices: &'a FxHashMap<u32, Affine3A>,
}

impl Composer<'_> {
    /// Sets the `worlds` that `quads` names from their nodes' parents and local transforms.
    #[inline(always)]
    fn compose(
        &self,
        quads: impl Iterator<Item = [usize; 4]>,
        node_index: impl Fn(usize) -> usize,
        worlds: &mut [WorldRows],
    ) {
        // Siblings usually lie together, so their parent is spread over the lanes once.
        let mut parents = ([u32::MAX; 4], Affine4([[glam::Vec4::ZERO; 4]; 3]));
        for quad in quads {
            let local = |lane: usize| &self.locals[node_index(quad[lane])];
            let [a, b, c, d] = [local(0), local(1), local(2), local(3)];
            let indices = [a.parent_branch, b.parent_branch, c.parent_branch, d.parent_branch];
            if parents.0 != indices {
                let parent = |lane: usize| &self.parents[indices[lane] as usize];
                parents = (indices, Affine4::gather([parent(0), parent(1), parent(2), parent(3)]));
            }
            let locals = Affine4::from_parts([a.vectors(), b.vectors(), c.vectors(), d.vectors()]);
            parents.1.place(&locals, quad, worlds);
        }
    }

    /// The same for the nodes in `mask`, whose local transforms were given as matrices.
    #[inline(always)]
    fn compose_matrices(
        &self,
        mask: u64,
        node_index: impl Fn(usize) -> usize,
        worlds: &mut [WorldRows],
    ) {
        for bit in set_bits(mask) {
            let parent =
                self.parents[self.locals[node_index(bit)].parent_branch as usize].to_affine();
            worlds[bit] = WorldRows::new(&(parent * self.matrices[&(node_index(bit) as u32)]));
        }
    }
}
