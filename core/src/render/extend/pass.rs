//! A user's pass, and where in a frame it goes.

use super::{FullscreenProgram, Graph};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

/// Where in a frame a [`Pass`] runs. Those at one point run in the view's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Point {
    /// After the background and the opaque surfaces, so glass and blended ones lie over the result.
    AfterOpaque,
    /// After the whole scene, on its linear light, before bloom and tone mapping.
    AfterScene,
    /// On the finished colours, from 0 to 1 and linear, before the overlay. Draws ignore depth here.
    AfterToneMapping,
}

/// Your own work in each frame of a view. Push it onto [`View::passes`](crate::View::passes).
#[derive(Clone)]
pub struct Pass {
    pub(super) point: Point,
    pub(super) loop_budget: u32,
    pub(super) declare: Arc<dyn Fn(&mut Graph<'_, '_>) + Send + Sync>,
}

impl Pass {
    /// How many turns one invocation may take in all its loops together, unless a pass says otherwise.
    pub const DEFAULT_LOOP_BUDGET: u32 = 4096;
    /// The most that a pass may ask for.
    pub const MAX_LOOP_BUDGET: u32 = 32_768;

    /// A pass that calls `declare` as each frame begins, to say what that frame runs.
    pub fn new(point: Point, declare: impl Fn(&mut Graph<'_, '_>) + Send + Sync + 'static) -> Self {
        Self { point, loop_budget: Self::DEFAULT_LOOP_BUDGET, declare: Arc::new(declare) }
    }

    /// A pass that is one [`Graph::effect`].
    pub fn effect<P>(point: Point, program: P) -> Self
    where
        P: for<'g> FullscreenProgram<'g> + Copy + Send + Sync + 'static,
    {
        Self::new(point, move |graph| graph.effect(program))
    }

    /// The same with another budget of loop turns, from 1 to [`Self::MAX_LOOP_BUDGET`].
    #[must_use]
    pub fn with_loop_budget(self, turns: u32) -> Self {
        Self { loop_budget: turns, ..self }
    }

    pub(in crate::render) fn is_valid(&self) -> bool {
        (1..=Self::MAX_LOOP_BUDGET).contains(&self.loop_budget)
    }
}

impl std::fmt::Debug for Pass {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pass").field("point", &self.point).finish_non_exhaustive()
    }
}

// As a view is. A closure that threads may share has already had to guard what it changes.
impl UnwindSafe for Pass {}
impl RefUnwindSafe for Pass {}
