//! Changing many transforms at once, on all workers.

use super::storage::{Flags, Local, locate};
use super::{CHUNK, NodeId, Scene, SceneError, Transform};
use crate::Workers;
use crate::id::Tag;
use arrayvec::ArrayVec;

/// The fewest nodes that are worth waking a thread for.
const GRAIN: usize = 2048;

/// Some whole chunks of the scene, to write to.
struct Stretch<'a> {
    tag: Tag,
    first_slot: usize,
    locals: &'a mut [Local],
    flags: &'a mut [Flags],
}

/// How far one job got.
#[derive(Clone, Default)]
struct Outcome {
    /// The positions in the list that it left, from the first whose node is outside its stretch.
    left: std::ops::Range<usize>,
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
        self.any_dirty |= !nodes.is_empty();
        let tag = self.identity.tag;
        // The cuts that resolving will make, so that each thread finds its nodes in its cache.
        let chunks = self.flags.len().div_ceil(workers.jobs_for(nodes.len(), GRAIN)).max(1);
        let mut outcomes = ArrayVec::<Outcome, { Workers::MAX_THREADS }>::new();
        let mut start = 0;
        for end_slot in (1..=self.flags.len().div_ceil(chunks)).map(|job| job * chunks * CHUNK) {
            let end = start + nodes[start..].partition_point(|n| (n.0.index as usize) < end_slot);
            outcomes.push(Outcome { left: std::mem::replace(&mut start, end)..end, error: None });
        }
        let stretches = self.locals.chunks_mut(chunks * CHUNK).zip(self.flags.chunks_mut(chunks));
        workers.for_each(
            stretches.zip(&mut outcomes).enumerate(),
            |(job, ((locals, flags), outcome))| {
                let first_slot = job * chunks * CHUNK;
                *outcome = Stretch { tag, first_slot, locals, flags }.update(
                    nodes,
                    outcome.clone(),
                    &update,
                );
            },
        );

        let mut whole =
            Stretch { tag, first_slot: 0, locals: &mut self.locals, flags: &mut self.flags };
        let mut error = None;
        for mut outcome in
            outcomes.into_iter().chain([Outcome { left: start..nodes.len(), error: None }])
        {
            loop {
                outcome = whole.update(nodes, outcome, &update);
                let Some(beyond) = outcome.left.next() else { break };
                outcome.error.get_or_insert(SceneError::UnknownNode(nodes[beyond]));
            }
            error = error.or(outcome.error);
        }
        error.map_or(Ok(()), Err)
    }
}

impl Stretch<'_> {
    fn update(
        &mut self,
        nodes: &[NodeId],
        Outcome { left, mut error }: Outcome,
        update: &impl Fn(usize, &mut Transform),
    ) -> Outcome {
        for (position, &node) in left.clone().zip(&nodes[left.clone()]) {
            let index = (node.0.index as usize).wrapping_sub(self.first_slot);
            let Some(local) = self.locals.get_mut(index) else {
                return Outcome { left: position..left.end, error };
            };
            if local.generation != node.0.generation || node.0.tag != self.tag {
                error.get_or_insert(SceneError::UnknownNode(node));
                continue;
            }
            let mut transform = local.transform();
            update(position, &mut transform);
            match transform.validated() {
                Ok(transform) => {
                    local.set_transform(transform);
                    let (chunk, bit) = locate(index as u32);
                    self.flags[chunk].mark_set_by_parts(bit);
                }
                Err(invalid) => _ = error.get_or_insert(invalid),
            }
        }
        Outcome { left: left.end..left.end, error }
    }
}
