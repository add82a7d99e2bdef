//! Changing many transforms at once, on all workers.

use super::storage::{Flags, Local, Pending, locate};
use super::{CHUNK, NodeId, Scene, SceneError, Transform};
use crate::Workers;
use crate::id::Tag;
use arrayvec::ArrayVec;
use std::ops::Range;

/// The local transforms of some whole chunks of a scene, to write to.
pub(crate) struct Stretch<'a> {
    tag: Tag,
    first_node: usize,
    locals: &'a mut [Local],
    flags: &'a mut [Flags],
    pending: Pending,
    error: Option<SceneError>,
}

impl Scene {
    /// Calls `update` with the position in `nodes` and the transform of each, and keeps the result.
    ///
    /// The work is shared among `workers` as far as `nodes` is sorted, which nodes added one after
    /// another to a new scene are. A node that is unknown, or whose result is not finite, stays as
    /// it was; all others change, and one such error is returned.
    pub fn update_transforms(
        &mut self,
        nodes: &[NodeId],
        workers: &Workers,
        update: impl Fn(usize, &mut Transform) + Sync,
    ) -> Result<(), SceneError> {
        let node_indices = |node: &NodeId| node.0.index..node.0.index + 1;
        self.write_in_stretches(
            nodes,
            nodes.len(),
            workers,
            node_indices,
            |stretch, position, &node| {
                stretch.update(node, |transform| update(position, transform));
            },
        )
    }

    /// Calls `write` for each item with a stretch that holds its `node_indices`. Items that are sorted by
    /// node run in parallel, and the rest on this thread afterwards. `nodes` is their total size.
    pub(crate) fn write_in_stretches<T: Sync>(
        &mut self,
        items: &[T],
        nodes: usize,
        workers: &Workers,
        node_indices: impl Fn(&T) -> Range<u32> + Sync,
        write: impl Fn(&mut Stretch<'_>, usize, &T) + Sync,
    ) -> Result<(), SceneError> {
        let chunks = self.flags.len().div_ceil(self.jobs_for_moves(nodes, workers)).max(1);
        let (tag, size) = (self.identity.tag, chunks * CHUNK);
        // For each stretch, the items that are still to be written, and what came of the others.
        let mut jobs = ArrayVec::<_, { Workers::MAX_THREADS }>::new();
        let mut start = 0;
        for limit in (1..=self.flags.len().div_ceil(chunks)).map(|job| job * size) {
            let end = start
                + items[start..]
                    .partition_point(|item| (node_indices(item).start as usize) < limit);
            jobs.push((std::mem::replace(&mut start, end)..end, Pending::default(), None));
        }
        let stretches = self.locals.chunks_mut(size).zip(self.flags.chunks_mut(chunks));
        workers.for_each(
            stretches.zip(&mut jobs).enumerate(),
            |(job, ((locals, flags), result))| {
                let (held, mut left) = (job * size..job * size + locals.len(), result.0.clone());
                let mut stretch = Stretch::new(tag, held.start, locals, flags);
                for item in &items[left.clone()] {
                    let Range { start, end } = node_indices(item);
                    if (start as usize) < held.start || end as usize > held.end {
                        break;
                    }
                    write(&mut stretch, left.start, item);
                    left.start += 1;
                }
                *result = (left, stretch.pending, stretch.error);
            },
        );

        let mut whole = Stretch::new(tag, 0, &mut self.locals, &mut self.flags);
        for (left, pending, error) in
            jobs.into_iter().chain([(start..items.len(), Pending::default(), None)])
        {
            self.pending.add(pending);
            whole.error = whole.error.or(error);
            left.for_each(|position| write(&mut whole, position, &items[position]));
        }
        self.pending.add(whole.pending);
        whole.error.map_or(Ok(()), Err)
    }
}

impl<'a> Stretch<'a> {
    fn new(tag: Tag, first_node: usize, locals: &'a mut [Local], flags: &'a mut [Flags]) -> Self {
        Self { tag, first_node, locals, flags, pending: Pending::default(), error: None }
    }

    /// Changes one node's transform, or notes why not.
    #[inline(always)]
    pub(crate) fn update(&mut self, node: NodeId, change: impl FnOnce(&mut Transform)) {
        let index = (node.0.index as usize).wrapping_sub(self.first_node);
        let known =
            |local: &&mut Local| local.generation == node.0.generation && node.0.tag == self.tag;
        let Some(local) = self.locals.get_mut(index).filter(known) else {
            return self.fail(SceneError::UnknownNode(node));
        };
        let mut transform = local.transform();
        change(&mut transform);
        if let Err(error) = local.set_checked(transform) {
            return self.fail(error);
        }
        let (chunk, bit) = locate(index as u32);
        self.flags[chunk].mark_set_by_parts(bit, &mut self.pending);
    }

    #[cold]
    fn fail(&mut self, error: SceneError) {
        self.error.get_or_insert(error);
    }
}
