//! What follows from a graph's shape alone: which passes run, and what each loads and stores.

use super::barriers::Barriers;
use super::pool::Transients;
use super::shape::{BySubresource, ImageShape, ImageUse, Origin, Shape};

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) shape: Shape,
    pub(super) schedule: Schedule,
    pub(super) barriers: Barriers,
    pub(super) transients: Transients,
    /// What the passes that stand by would use. The pool finds it when they run.
    pub(super) spares: Option<Transients>,
}

#[derive(Debug)]
pub(super) struct Schedule {
    /// The indices of the passes whose results are used, in order.
    pub(super) passes: Vec<usize>,
    /// By image access. `None` for one of a dropped pass, and for a resolve that nothing reads.
    pub(super) effects: Vec<Option<Effect>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Effect {
    /// Whether earlier work has written what it accesses.
    pub(super) finds_contents: bool,
    /// Whether anything reads it after this pass.
    pub(super) is_read_later: bool,
}

impl Schedule {
    /// The passes that make what `is_result` picks, and whatever is written to imported buffers.
    pub(super) fn new(shape: &Shape, is_result: fn(&ImageShape) -> bool) -> Self {
        let mut schedule =
            Self { passes: Vec::new(), effects: vec![None; shape.image_accesses.len()] };
        schedule.keep_used_passes(shape, is_result);
        schedule.find_contents(shape);
        schedule
    }

    /// Goes backwards from what outlives the graph.
    fn keep_used_passes(&mut self, shape: &Shape, is_result: fn(&ImageShape) -> bool) {
        let mut images = BySubresource::new(shape, is_result);
        let mut buffers: Vec<_> =
            shape.buffers.iter().map(|it| it.transient_size.is_none()).collect();
        for (index, pass) in shape.passes.iter().enumerate().rev() {
            let (accesses, effects) = (
                &shape.image_accesses[pass.image_accesses.clone()],
                &mut self.effects[pass.image_accesses.clone()],
            );
            let buffer_accesses = &shape.buffer_accesses[pass.buffer_accesses.clone()];
            let needed: Vec<_> =
                accesses.iter().map(|it| images.of(it).any(|(.., needed)| *needed)).collect();
            let is_used = accesses
                .iter()
                .zip(&needed)
                .any(|(access, &needed)| access.kind.writes() && needed)
                || buffer_accesses
                    .iter()
                    .any(|it| it.writes && buffers[it.buffer] && !shape.buffers[it.buffer].is_log);
            if !is_used {
                continue;
            }
            self.passes.push(index);
            for ((access, is_read_later), effect) in accesses.iter().zip(needed).zip(effects) {
                if is_read_later || access.kind != ImageUse::Resolve {
                    *effect = Some(Effect { finds_contents: false, is_read_later });
                    images.of(access).for_each(|(.., needed)| *needed = !access.kind.replaces());
                }
            }
            buffer_accesses.iter().for_each(|access| buffers[access.buffer] = true);
        }
        self.passes.reverse();
    }

    fn find_contents(&mut self, shape: &Shape) {
        let mut written = BySubresource::new(shape, ImageShape::starts_written);
        for (access, effect) in shape.image_accesses.iter().zip(&mut self.effects) {
            let Some(effect) = effect else { continue };
            effect.finds_contents = written.of(access).any(|(.., written)| *written);
            let ImageShape { desc, origin } = shape.images[access.image];
            if access.kind.writes() {
                written.of(access).for_each(|(.., written)| *written = true);
            } else {
                // Pooled memory would show another frame's pixels.
                let is_defined = effect.finds_contents || origin == Origin::Placeholder;
                assert!(
                    is_defined,
                    "a pass reads the image {:?}, which none has written",
                    desc.label
                );
            }
        }
    }
}
